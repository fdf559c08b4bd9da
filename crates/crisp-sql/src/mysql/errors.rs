//! MySQL's error numbers, as the classes of [`ErrorKind`].

use crisp_projection::relation::RelationName;
use mysql_async::{DriverError, ServerError};

use crate::{Error, ErrorKind, Violation, echo};

pub(super) fn classify(error: mysql_async::Error) -> Error {
    match error {
        mysql_async::Error::Server(error) => of_server(&error),
        mysql_async::Error::Driver(DriverError::PacketTooLarge) => {
            Error::other("a value or a row is larger than max_allowed_packet")
        }
        mysql_async::Error::Driver(DriverError::NoClientSslFlagFromServer) => {
            Error::unavailable("the server does not offer TLS")
        }
        mysql_async::Error::Driver(
            error @ (DriverError::StmtParamsMismatch { .. }
            | DriverError::StmtParamsNumberExceedsLimit { .. }
            | DriverError::MixedParams
            | DriverError::Params(_)),
        ) => Error::other(error.to_string()),
        other => {
            let cause = crisp_api::root_cause(&other);
            Error::unavailable(format!("the connection to the database failed: {cause}"))
        }
    }
}

/// Whether the session can go on after `error`.
pub(super) fn leaves_session_usable(error: &mysql_async::Error) -> bool {
    let mysql_async::Error::Server(error) = error else { return false };
    // After a failover, a server that has become read-only keeps its old connections.
    let read_only = matches!(error.code, 1290 | 1792 | 1836);
    !read_only && !error.state.starts_with("08") && kind(error) != ErrorKind::Unavailable
}

/// The server has lost a prepared statement, or given up on re-preparing it. It did not run.
pub(super) fn means_stale_statement(error: &mysql_async::Error) -> bool {
    matches!(error, mysql_async::Error::Server(ServerError { code: 1243 | 1615, .. }))
}

fn kind(error: &ServerError) -> ErrorKind {
    let invalid = ErrorKind::InvalidValue;
    match error.code {
        1022 | 1062 | 1169 | 1586 => ErrorKind::UniqueViolation,
        1216 | 1217 | 1451 | 1452 => ErrorKind::ForeignKeyViolation,
        1020 | 1213 | 1412 | 3101 => ErrorKind::Serialization,
        1205 | 1317 | 1969 | 3024 => ErrorKind::Timeout,
        1048 | 1263 | 1364 => invalid(Violation::NotNull),
        1369 | 3819 | 4025 => invalid(Violation::Check),
        1153 | 1406 => invalid(Violation::TooLong),
        1264 | 1441 | 1690 => invalid(Violation::OutOfRange),
        1265 | 1292 | 1300 | 1366 | 1367 | 1411 | 1525 | 3140 | 3141 | 3146 | 3156 | 3854
        | 3988 => invalid(Violation::Malformed),
        // MariaDB's 3988: a value has a character that the column's character set lacks.
        1267 if error.message.contains("COERCIBLE") => invalid(Violation::Malformed),
        1040 | 1053 | 1927 | 3169 | 4031 => ErrorKind::Unavailable,
        _ if error.state.starts_with("08") => ErrorKind::Unavailable,
        _ => ErrorKind::Other,
    }
}

fn of_server(error: &ServerError) -> Error {
    let (kind, message) = (kind(error), error.message.as_str());
    // A quoted value comes first, and may hold anything, so the last mention counts.
    let after = |lead: &str| Some(quoted_name(message.rsplit_once(lead)?.1));
    let (column, constraint) = match kind {
        ErrorKind::UniqueViolation => (None, after(" for key ")),
        // MariaDB names a column's own check, such as that of the JSON type, `table.column`.
        ErrorKind::InvalidValue(Violation::Check) if checks_a_column(message) => {
            (after("CONSTRAINT "), None)
        }
        ErrorKind::ForeignKeyViolation | ErrorKind::InvalidValue(Violation::Check) => {
            (None, after("CONSTRAINT ").or_else(|| after("Check constraint ")))
        }
        ErrorKind::InvalidValue(Violation::NotNull) => {
            (after("Column ").or_else(|| after("Field ")), None)
        }
        // A message that ends with its value names no column, whatever the value says.
        ErrorKind::InvalidValue(_) if message.ends_with('\'') => (None, None),
        ErrorKind::InvalidValue(_) => (after(" for column "), None),
        _ => (None, None),
    };
    let verbatim = quotes_values(error).then_some(message);
    let shown = verbatim.map_or_else(|| message.to_owned(), echo::without_values);
    let place = verbatim.and(column.or(constraint)).map(|name| format!(" for {name}"));
    Error::new(kind, format!("{shown}{} (error {})", place.unwrap_or_default(), error.code))
        .with_verbatim(verbatim)
        .with_table(checked_table(message))
        .with_column(column)
        .with_constraint(constraint)
}

fn quotes_values(error: &ServerError) -> bool {
    match kind(error) {
        ErrorKind::InvalidValue(Violation::NotNull | Violation::Check | Violation::TooLong) => {
            false
        }
        ErrorKind::InvalidValue(_) | ErrorKind::UniqueViolation => true,
        // A duplicate that a foreign key's action would make, or a data exception.
        _ => matches!(error.code, 1761 | 1762) || error.state.starts_with("22"),
    }
}

/// Only MariaDB names it, since only there can two tables have checks of one name.
fn checked_table(message: &str) -> Option<RelationName> {
    let table = message.strip_prefix("CONSTRAINT ")?.rsplit_once(" failed for `")?.1;
    let (schema, name) = table.strip_suffix('`')?.split_once("`.`")?;
    Some(RelationName { schema: schema.to_owned(), name: name.to_owned() })
}

fn checks_a_column(message: &str) -> bool {
    let name = message.strip_prefix("CONSTRAINT `").and_then(|rest| rest.split_once('`'));
    name.is_some_and(|(name, _)| name.contains('.'))
}

/// The last part of the name that starts `text`: `'name'`, `'table.name'` or `` `table`.`name` ``.
fn quoted_name(text: &str) -> &str {
    let last = text.split_once("` ").map_or(text, |(name, _)| name).rsplit("`.").next();
    let name = last.unwrap_or(text).trim_start_matches(['\'', '`']);
    let name = name.split(['\'', '`']).next().unwrap_or(name);
    name.rsplit('.').next().unwrap_or(name)
}
