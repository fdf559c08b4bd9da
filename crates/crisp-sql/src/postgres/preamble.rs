//! What waits to be sent ahead of a transaction's next statement.

use crate::{Settings, Value};

#[derive(Default)]
pub(super) struct Preamble {
    pub(super) begin: Option<&'static str>,
    /// Names and values by turns.
    settings: Vec<Value>,
}

impl Preamble {
    /// `timed` says that the transaction has a timeout from earlier settings.
    pub(super) fn configure(&mut self, settings: &Settings, timed: bool) {
        for (name, value) in &settings.variables {
            self.settings.extend([Value::Text(name.clone()), Value::Text(value.clone())]);
        }
        let timeout = match settings.statement_timeout {
            // Zero would mean no limit.
            Some(limit) => Value::Text(limit.as_millis().clamp(1, i32::MAX as u128).to_string()),
            // Back to the session's own.
            None if timed => Value::Null,
            None => return,
        };
        self.settings.extend([Value::Text("statement_timeout".to_owned()), timeout]);
    }

    pub(super) fn has_settings(&self) -> bool {
        !self.settings.is_empty()
    }

    /// Each statement with its values. There is one for each setting, so that their number has
    /// no limit and their order is certain.
    pub(super) fn statements(&self) -> impl Iterator<Item = (&str, &[Value])> {
        const SET: &str = "SELECT pg_catalog.set_config($1, $2, true)";
        let begin = self.begin.map(|begin| (begin, &[][..]));
        begin.into_iter().chain(self.settings.chunks(2).map(|pair| (SET, pair)))
    }
}
