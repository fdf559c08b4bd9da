//! Why the store could not do what it was asked.

use crisp_api::{FieldError, FieldSelectorError};
use crisp_sql::ErrorKind;

/// A failed read or write. `Display` is safe to show to a client; the database's own words are in `source`.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the object does not exist")]
    NotFound,
    #[error("another row has the same value in a unique key{}", .0.as_ref().map(place).unwrap_or_default())]
    AlreadyExists(Option<crisp_sql::Error>),
    /// Nothing was written, and the write can be decided again on the new state.
    #[error("the object changed after it was read")]
    Raced,
    /// The statement's own `:resourceVersion` guard matched no row.
    #[error("the object has been modified")]
    Stale,
    #[error(
        "a foreign key{} forbids it: another row refers to this one, or this one refers to a row that is missing",
        place(.0)
    )]
    ForeignKey(#[source] crisp_sql::Error),
    #[error("the database could not order this request with others; try again")]
    Contended(#[source] crisp_sql::Error),
    #[error("{}", FieldError::join(.0))]
    Invalid(Vec<FieldError>),
    #[error("the object would take more than 6 MiB in the database")]
    TooLarge,
    #[error("more than {0} objects are selected; narrow the selectors, or set a limit")]
    TooMany(usize),
    #[error(transparent)]
    Selector(#[from] FieldSelectorError),
    #[error("continue key is not valid: {0}")]
    BadToken(&'static str),
    #[error("too old resource version: {0}; list again, and watch from the list's version")]
    Expired(String),
    #[error("the database did not answer within the query's timeout")]
    Timeout(#[source] crisp_sql::Error),
    #[error("the database is unavailable")]
    Unavailable(#[source] crisp_sql::Error),
    #[error(
        "the database did not confirm the commit, which may or may not have happened; read the object to see"
    )]
    CommitUnknown(#[source] crisp_sql::Error),
    #[error("{0}")]
    Busy(&'static str),
    #[error("the projection is paused")]
    Paused,
    #[error("the projection is being reloaded")]
    Closed,
    /// The projection's SQL or mapping does not fit the data.
    #[error("{0}")]
    Projection(String),
    #[error("the database refused the projection's statement; the server's log has its message")]
    Database(#[source] crisp_sql::Error),
}

/// The constraint or column, if the database names one.
fn place(cause: &crisp_sql::Error) -> String {
    cause.constraint().or(cause.column()).map(|name| format!(" ({name})")).unwrap_or_default()
}

impl Error {
    /// For the log: the database's own words, if it had any.
    pub fn logged(&self) -> String {
        std::error::Error::source(self).map_or_else(|| self.to_string(), ToString::to_string)
    }

    /// Whether the same request may succeed shortly, with nothing mended.
    pub(crate) fn is_transient(&self) -> bool {
        matches!(self, Self::Contended(_) | Self::Timeout(_) | Self::Unavailable(_) | Self::Busy(_))
    }
}

impl From<crisp_sql::Error> for Error {
    fn from(cause: crisp_sql::Error) -> Self {
        match cause.kind() {
            ErrorKind::UniqueViolation => Self::AlreadyExists(Some(cause)),
            ErrorKind::ForeignKeyViolation => Self::ForeignKey(cause),
            ErrorKind::Serialization => Self::Contended(cause),
            ErrorKind::Timeout => Self::Timeout(cause),
            ErrorKind::Unavailable => Self::Unavailable(cause),
            ErrorKind::CommitUnknown => Self::CommitUnknown(cause),
            _ => Self::Database(cause),
        }
    }
}
