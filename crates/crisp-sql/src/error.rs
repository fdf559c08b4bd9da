//! Failures, in classes that mean the same on every database.

use std::fmt;
use std::sync::Arc;

use crisp_projection::relation::RelationName;

/// What a caller can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    UniqueViolation,
    ForeignKeyViolation,
    /// The transaction changed nothing and may be run again: a serialisation failure, a deadlock,
    /// a busy SQLite file, or a schema change that overtook it.
    Serialization,
    /// The deadline passed. A write outside a transaction may have committed just before.
    Timeout,
    /// Unreachable, starting, full, refusing the login, or lost. Nothing was committed.
    Unavailable,
    /// Lost or timed out during a commit, or lost during a write outside a transaction, which is
    /// its own commit. It must not be sent again.
    CommitUnknown,
    InvalidValue(Violation),
    TooManyRows,
    TooManyBytes,
    Other,
}

/// Why the database refused a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Violation {
    NotNull,
    Check,
    TooLong,
    OutOfRange,
    /// No member of the enum, bad syntax or encoding, a NUL, or the wrong type.
    Malformed,
}

/// A failed call. `Display` is the database's own message, without the values that it quotes. It
/// is for the log and for refusals at load, and not for API clients.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    details: Arc<Details>,
}

#[derive(Clone, Default)]
struct Details {
    message: String,
    verbatim: Option<String>,
    column: Option<String>,
    constraint: Option<String>,
    table: Option<RelationName>,
}

impl Error {
    /// `message` reaches the log, so it should hold no value.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, details: Arc::new(Details { message: message.into(), ..Details::default() }) }
    }

    /// Adds the message as the database gave it, if that quotes values. crisp looks in it for the
    /// value that was refused, and does not log it.
    #[must_use]
    pub fn with_verbatim(mut self, message: Option<&str>) -> Self {
        Arc::make_mut(&mut self.details).verbatim = message.map(str::to_owned);
        self
    }

    #[must_use]
    pub fn with_column(mut self, column: Option<&str>) -> Self {
        Arc::make_mut(&mut self.details).column = column.map(str::to_owned);
        self
    }

    #[must_use]
    pub fn with_constraint(mut self, constraint: Option<&str>) -> Self {
        Arc::make_mut(&mut self.details).constraint = constraint.map(str::to_owned);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The message with any values that it quotes. Never log it.
    pub fn verbatim(&self) -> &str {
        self.details.verbatim.as_ref().unwrap_or(&self.details.message)
    }

    /// The column at fault, where the database names one.
    pub fn column(&self) -> Option<&str> {
        self.details.column.as_deref()
    }

    /// The constraint at fault, where the database names one.
    pub fn constraint(&self) -> Option<&str> {
        self.details.constraint.as_deref()
    }

    /// The table of the constraint.
    pub(crate) fn table(&self) -> Option<&RelationName> {
        self.details.table.as_ref()
    }

    pub(crate) fn with_table(mut self, table: Option<RelationName>) -> Self {
        Arc::make_mut(&mut self.details).table = table;
        self
    }

    pub(crate) fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    pub(crate) fn other(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Other, message)
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.details.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Error").field(&self.kind).field(&self.details.message).finish()
    }
}

impl std::error::Error for Error {}
