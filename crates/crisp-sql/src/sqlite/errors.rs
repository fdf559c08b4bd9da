//! SQLite's result codes, as the classes of [`ErrorKind`].

use rusqlite::ffi;

use crate::{Error, ErrorKind, Violation};

pub(super) fn classify(error: rusqlite::Error) -> Error {
    match error {
        rusqlite::Error::SqliteFailure(code, message) => {
            of_code(code.extended_code.get(), &message.unwrap_or_else(|| code.to_string()))
        }
        // Its `Display` would repeat the whole statement.
        rusqlite::Error::SqlInputError { error, msg, .. } => {
            of_code(error.extended_code.get(), &msg)
        }
        other => Error::other(other.to_string()),
    }
}

fn of_code(code: i32, message: &str) -> Error {
    let invalid = ErrorKind::InvalidValue;
    let kind = match (code, code & 0xff) {
        (
            ffi::SQLITE_CONSTRAINT_UNIQUE
            | ffi::SQLITE_CONSTRAINT_PRIMARYKEY
            | ffi::SQLITE_CONSTRAINT_ROWID,
            _,
        ) => ErrorKind::UniqueViolation,
        (ffi::SQLITE_CONSTRAINT_FOREIGNKEY, _) => ErrorKind::ForeignKeyViolation,
        // `ON DELETE RESTRICT` reports itself as a trigger.
        (ffi::SQLITE_CONSTRAINT_TRIGGER, _) if message.starts_with("FOREIGN KEY") => {
            ErrorKind::ForeignKeyViolation
        }
        (ffi::SQLITE_CONSTRAINT_NOTNULL, _) => invalid(Violation::NotNull),
        (ffi::SQLITE_CONSTRAINT_CHECK, _) => invalid(Violation::Check),
        (ffi::SQLITE_CONSTRAINT_DATATYPE, _) | (_, ffi::SQLITE_MISMATCH) => {
            invalid(Violation::Malformed)
        }
        (_, ffi::SQLITE_TOOBIG) => invalid(Violation::TooLong),
        (_, ffi::SQLITE_BUSY | ffi::SQLITE_LOCKED) => ErrorKind::Serialization,
        (_, ffi::SQLITE_INTERRUPT) => ErrorKind::Timeout,
        (_, ffi::SQLITE_CANTOPEN | ffi::SQLITE_IOERR) => ErrorKind::Unavailable,
        _ if message == "malformed JSON" => invalid(Violation::Malformed),
        _ if message == "integer overflow" => invalid(Violation::OutOfRange),
        _ => ErrorKind::Other,
    };
    Error::new(kind, message)
        .with_column(column(message))
        .with_constraint(message.strip_prefix("CHECK constraint failed: "))
}

/// The column of a message that ends in a single `table.column`.
fn column(message: &str) -> Option<&str> {
    let qualified = message
        .strip_prefix("NOT NULL constraint failed: ")
        .or_else(|| message.strip_prefix("UNIQUE constraint failed: "))
        .or_else(|| Some(message.strip_prefix("cannot store ")?.split_once(" column ")?.1))?;
    let (_table, column) = qualified.split_once('.')?;
    (!column.contains(", ")).then_some(column)
}
