//! `--logging-format=json`: one object a line, with the keys of Kubernetes' components.

use std::fmt;
use std::time::SystemTime;

use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

pub(super) struct JsonLines;

impl<S, N> FormatEvent<S, N> for JsonLines
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        _: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let mut fields = Fields::default();
        event.record(&mut fields);
        writeln!(writer, "{}", fields.into_line(*event.metadata().level()))
    }
}

/// An error that no subscriber has seen.
pub(super) fn error_line(message: &str) -> String {
    Fields(Map::from_iter([("msg".to_owned(), message.into())])).into_line(Level::ERROR)
}

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Fields {
    fn insert(&mut self, field: &Field, value: impl Into<Value>) {
        let name = if field.name() == "message" { "msg" } else { field.name() };
        self.0.insert(name.to_owned(), value.into());
    }

    fn into_line(mut self, level: Level) -> String {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        self.0.insert("ts".to_owned(), (now.as_micros() as f64 / 1000.0).into());
        self.0.insert("level".to_owned(), level.as_str().to_ascii_lowercase().into());
        // In Kubernetes' logs, an error is a line without a verbosity.
        let verbosity = match level {
            Level::ERROR => None,
            Level::DEBUG => Some(4),
            Level::TRACE => Some(6),
            _ => Some(0),
        };
        self.0.extend(verbosity.map(|verbosity: u8| ("v".to_owned(), verbosity.into())));
        Value::Object(self.0).to_string()
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.insert(field, format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.insert(field, value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.insert(field, value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.insert(field, value);
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.insert(field, value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.insert(field, value);
    }
}
