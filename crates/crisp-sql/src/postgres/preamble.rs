//! What waits to be sent ahead of the next statement.

use crate::{Settings, Value};

const STATEMENT_TIMEOUT: &str = "statement_timeout";

/// A name and a value.
pub(super) type Setting = [Value; 2];

pub(super) fn setting(name: &str, value: &str) -> Setting {
    [name, value].map(|text| Value::Text(text.to_owned()))
}

#[derive(Default)]
pub(super) struct Preamble {
    pub(super) begin: Option<&'static str>,
    settings: Vec<Setting>,
}

impl Preamble {
    pub(super) fn configure(&mut self, settings: &Settings) {
        self.settings.extend(settings.variables.iter().map(|(name, value)| setting(name, value)));
        if let Some(limit) = settings.statement_timeout {
            // Zero would mean no limit.
            let millis = limit.as_millis().clamp(1, i32::MAX as u128);
            self.settings.push(setting(STATEMENT_TIMEOUT, &millis.to_string()));
        }
    }

    /// Goes back to the timeout that is among `standing`, or else to the session's own.
    pub(super) fn restore_timeout(&mut self, standing: &[Setting]) {
        let name = Value::Text(STATEMENT_TIMEOUT.to_owned());
        let standing = standing.iter().find(|[known, _]| *known == name).cloned();
        self.settings.push(standing.unwrap_or([name, Value::Null]));
    }

    /// Puts `standing` first, so that the transaction's own settings prevail.
    pub(super) fn start_with(&mut self, standing: &[Setting]) {
        self.settings.splice(..0, standing.iter().cloned());
    }

    pub(super) fn has_settings(&self) -> bool {
        !self.settings.is_empty()
    }

    /// Each statement with its values. There is one for each setting, so that their number has
    /// no limit and their order is certain. Without `BEGIN`, they last until the next `Sync`.
    pub(super) fn statements(&self) -> impl Iterator<Item = (&str, &[Value])> {
        const SET: &str = "SELECT pg_catalog.set_config($1, $2, true)";
        let begin = self.begin.map(|begin| (begin, &[][..]));
        begin.into_iter().chain(self.settings.iter().map(|setting| (SET, &setting[..])))
    }
}
