//! What was left out, and why.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Omission {
    /// Such as `column password`, or `delete`.
    what: String,
    reason: String,
}

impl Omission {
    pub(super) fn new(what: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { what: what.into(), reason: reason.into() }
    }

    /// The same, said outside its table's file.
    pub(super) fn of(&self, table: &str) -> Self {
        Self::new(format!("{} of {table}", self.what), &self.reason)
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.what, self.reason)
    }
}
