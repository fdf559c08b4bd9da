//! The log: one line an event, on standard error.

mod json;

use std::sync::OnceLock;

use crisp_api::printable;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::debug_fn;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use self::json::JsonLines;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

static FORMAT: OnceLock<LogFormat> = OnceLock::new();

/// What Kubernetes' `-v` shows: from 4 each request and write, from 6 everything.
pub(crate) fn level(verbosity: u32) -> LevelFilter {
    match verbosity {
        0..4 => LevelFilter::INFO,
        4..6 => LevelFilter::DEBUG,
        _ => LevelFilter::TRACE,
    }
}

/// Starts logging, unless the program that embeds crisp has done so.
pub(crate) fn init(level: LevelFilter, format: LogFormat) {
    let is_json = *FORMAT.get_or_init(|| format) == LogFormat::Json;
    let fields = debug_fn(|writer, field, value| {
        if field.name() != "message" {
            write!(writer, "{field}=")?;
        }
        writer.write_str(&printable(&format!("{value:?}")))
    });
    let text = tracing_subscriber::fmt::layer()
        .fmt_fields(fields.delimited(" "))
        .with_target(false)
        .with_writer(std::io::stderr)
        .log_internal_errors(false);
    let json = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .event_format(JsonLines);
    // Libraries log headers and bodies, which hold tokens and Secrets.
    let own_crates = Targets::new().with_target("crisp", level);
    let lines = tracing_subscriber::registry()
        .with((!is_json).then_some(text))
        .with(is_json.then_some(json));
    let _ = lines.with(own_crates).try_init();
}

/// The line that says why the process ends.
pub(crate) fn fatal_line(error: &str) -> String {
    match FORMAT.get() {
        Some(LogFormat::Json) => json::error_line(error),
        _ => format!("error: {}", printable(error)),
    }
}
