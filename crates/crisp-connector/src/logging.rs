//! The log: one line an event, on standard error.

use crisp_api::printable;
use tracing::Level;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::debug_fn;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

pub(crate) fn init(verbosity: u32) {
    let fields = debug_fn(|writer, field, value| {
        let value = printable(&format!("{value:?}"));
        match field.name() {
            "message" => write!(writer, "{value}"),
            name => write!(writer, "{name}={value}"),
        }
    });
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .fmt_fields(fields.delimited(" "));
    // Libraries log headers and bodies, which hold tokens and passwords.
    let level = if verbosity < 4 { Level::INFO } else { Level::DEBUG };
    let own = Targets::new().with_target("crisp", level);
    let _ = tracing_subscriber::registry().with(lines).with(own).try_init();
}
