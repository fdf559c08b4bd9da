//! The server's errors, and their SQLSTATEs as the classes of [`ErrorKind`].

use crisp_projection::relation::RelationName;

use super::wire::Body;
use crate::{Error, ErrorKind, Violation, echo};

/// An `ErrorResponse`, less its DETAIL, which quotes whole rows.
#[derive(Default)]
pub(super) struct ServerError {
    pub(super) code: String,
    /// The server is ending the session.
    pub(super) fatal: bool,
    message: String,
    column: Option<String>,
    constraint: Option<String>,
    schema: Option<String>,
    table: Option<String>,
    /// A written row fails a policy, which has the code of a missing grant.
    breaks_policy: bool,
}

impl ServerError {
    pub(super) fn parse(mut body: Body<'_>) -> Self {
        let mut error = Self::default();
        while let Ok([field, value @ ..]) = body.string() {
            let text = || String::from_utf8_lossy(value).into_owned();
            match field {
                b'S' | b'V' => error.fatal |= matches!(value, b"FATAL" | b"PANIC"),
                b'C' => error.code = text(),
                b'M' => error.message = text(),
                b'c' => error.column = Some(text()),
                b'n' => error.constraint = Some(text()),
                b's' => error.schema = Some(text()),
                b't' => error.table = Some(text()),
                b'R' => error.breaks_policy = value == b"ExecWithCheckOptions",
                _ => {}
            }
        }
        error
    }

    /// Whether, as the answer to binding a cached statement, this says that the statement is
    /// gone or no longer fits the schema.
    pub(super) fn means_stale_statement(&self) -> bool {
        const NO_PRIVILEGE: &str = "42501";
        let code = self.code.as_str();
        matches!(code, "0A000" | "26000") || (code.starts_with("42") && code != NO_PRIVILEGE)
    }

    /// After a failover, a server that has become a standby may keep its old connections.
    pub(super) fn means_read_only(&self) -> bool {
        self.code == "25006"
    }

    pub(super) fn is_data_exception(&self) -> bool {
        self.code.starts_with("22")
    }

    fn kind(&self) -> ErrorKind {
        let invalid = ErrorKind::InvalidValue;
        match self.code.as_str() {
            _ if self.fatal => ErrorKind::Unavailable,
            "23505" => ErrorKind::UniqueViolation,
            // The second is `ON DELETE RESTRICT`, since PostgreSQL 18.
            "23503" | "23001" => ErrorKind::ForeignKeyViolation,
            "40001" | "40P01" => ErrorKind::Serialization,
            "40003" | "08007" => ErrorKind::CommitUnknown,
            "57014" | "55P03" => ErrorKind::Timeout,
            "53300" | "57P01" | "57P02" | "57P03" => ErrorKind::Unavailable,
            "23502" | "22004" => invalid(Violation::NotNull),
            "23514" | "23P01" | "44000" => invalid(Violation::Check),
            "42501" if self.breaks_policy => invalid(Violation::Check),
            "22001" | "22026" => invalid(Violation::TooLong),
            "54000" if self.message.starts_with("index row") => invalid(Violation::TooLong),
            "22003" | "22008" | "22009" | "22015" => invalid(Violation::OutOfRange),
            // Division by zero, a sequence at its end and a bad LIMIT are no value's fault.
            "22012" | "2200H" | "2201W" | "2201X" => ErrorKind::Other,
            _ if self.is_data_exception() => invalid(Violation::Malformed),
            _ => ErrorKind::Other,
        }
    }
}

impl From<ServerError> for Error {
    fn from(error: ServerError) -> Self {
        let (kind, message) = (error.kind(), error.message.as_str());
        // The messages of the other classes quote only names.
        let verbatim = error.is_data_exception().then_some(message);
        let shown = verbatim.map_or_else(|| message.to_owned(), echo::without_values);
        let table =
            error.schema.zip(error.table).map(|(schema, name)| RelationName { schema, name });
        Self::new(kind, format!("{shown} (SQLSTATE {})", error.code))
            .with_verbatim(verbatim)
            .with_table(table)
            .with_column(error.column.as_deref())
            .with_constraint(error.constraint.as_deref())
    }
}
