//! The pieces of a derived statement that databases spell differently.

use crate::relation::{Collation, Column, ColumnType, Source};

/// The SQL in which a table's statements are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableSql {
    Postgres,
    MySql,
    Sqlite,
}

impl TableSql {
    pub fn quote(self, identifier: &str) -> String {
        match self {
            Self::MySql => format!("`{}`", identifier.replace('`', "``")),
            Self::Postgres | Self::Sqlite => format!("\"{}\"", identifier.replace('"', "\"\"")),
        }
    }

    /// A role as `GRANT` names it, or `None` if there are no roles. MySQL's may be `user@host`.
    pub fn role(self, name: &str) -> Option<String> {
        match (self, name.rsplit_once('@')) {
            (Self::Sqlite, _) => None,
            (Self::MySql, Some((user, host))) => {
                Some([user, host].map(|part| self.quote(part.trim_matches('\''))).join("@"))
            }
            _ => Some(self.quote(name)),
        }
    }

    /// Whether a time is text, so that a key or a bookkeeping column may be any text.
    pub(crate) fn keeps_times_as_text(self) -> bool {
        self == Self::Sqlite
    }

    /// Whether a boolean column may hold a 2, which would be written back as 1.
    pub(crate) fn rounds_booleans(self) -> bool {
        self == Self::MySql
    }

    pub(crate) fn has_returning(self) -> bool {
        self != Self::MySql
    }

    /// Whether `(a, b) > (x, y)` is a range of an index.
    pub(crate) fn seeks_by_row(self) -> bool {
        self != Self::MySql
    }

    /// What to select for the column at `place`.
    pub(crate) fn read(self, column: &Column, place: &str, is_key: bool) -> String {
        match (self, &column.column_type) {
            (Self::Postgres, ColumnType::Text { padded: true, .. }) => {
                format!("CAST({place} AS text)")
            }
            // The session's time zone would shift it.
            (Self::MySql, ColumnType::Timestamp { zoned: true }) => {
                let instant = format!(
                    "CONCAT(TIMESTAMPADD(MICROSECOND, UNIX_TIMESTAMP({place}) * 1000000, \
                     '1970-01-01 00:00:00'))"
                );
                // The zero date is no instant, but a page can only go on after one.
                match is_key {
                    true => instant,
                    false => format!("IF(UNIX_TIMESTAMP({place}) = 0, CONCAT({place}), {instant})"),
                }
            }
            // The DSN's `loc` would.
            (Self::MySql, ColumnType::Date) => format!("CONCAT({place})"),
            // Without its declared type, it is read in the spelling that finds it again.
            (Self::Sqlite, ColumnType::Date | ColumnType::Timestamp { .. }) if is_key => {
                format!("+{place}")
            }
            _ => place.to_owned(),
        }
    }

    /// What to store, or to compare the column with, for the value of `parameter`.
    pub(crate) fn value(self, column: &Column, parameter: &str, is_key: bool) -> String {
        let as_sql_time = || format!("REPLACE(REPLACE({parameter}, 'T', ' '), 'Z', '')");
        match (self, &column.column_type) {
            (Self::MySql, ColumnType::Timestamp { zoned: true }) => {
                format!("CONVERT_TZ({}, '+00:00', @@session.time_zone)", as_sql_time())
            }
            // Beside a `BIT`, bytes would be read as decimal digits.
            (Self::MySql, ColumnType::Bytes) if column.declared_type.starts_with("bit") => {
                format!("CAST(CONV(HEX({parameter}), 16, 10) AS UNSIGNED)")
            }
            // As `CURRENT_TIMESTAMP` spells it, so that the application's comparisons hold.
            (Self::Sqlite, ColumnType::Timestamp { .. }) if !is_key => as_sql_time(),
            _ => parameter.to_owned(),
        }
    }

    /// The column as something that sorts as it compares. MySQL sorts an enum by position, and
    /// compares it as text.
    pub(crate) fn sortable(self, column: &Column, place: &str) -> String {
        let is_listed = ["enum(", "set("].iter().any(|it| column.declared_type.starts_with(it));
        if self == Self::MySql && is_listed { format!("CONCAT({place})") } else { place.to_owned() }
    }

    /// The text of what was `read`, empty for NULL, which equals only the same characters.
    pub(crate) fn exact_text(self, read: &str) -> String {
        match self {
            Self::Postgres => format!("concat({read}) COLLATE \"C\""),
            Self::MySql => format!("CAST(COALESCE(CONVERT({read} USING utf8mb4), '') AS BINARY)"),
            Self::Sqlite => format!("COALESCE(CAST({read} AS TEXT), '') COLLATE BINARY"),
        }
    }

    /// The database's own `=`, which an index can answer.
    pub(crate) fn equals(self, column: &Column, place: &str, value: &str, is_key: bool) -> String {
        match (self, &column.column_type) {
            // Any number but 0 reads as true.
            (Self::MySql, ColumnType::Boolean) => format!("({place} <> 0) = {value}"),
            (Self::Sqlite, ColumnType::Boolean) => {
                format!("({place} NOT IN (0, 'f', 'F', 'false', 'False', 'FALSE')) = {value}")
            }
            (Self::Sqlite, ColumnType::Date | ColumnType::Timestamp { .. }) if !is_key => {
                format!("julianday({place}) = julianday({value})")
            }
            (Self::Sqlite, ColumnType::Bytes) => {
                format!("{place} IN ({value}, CAST({value} AS TEXT))")
            }
            // Nothing converts the text to the type in which the value happens to be stored.
            (Self::Sqlite, ColumnType::Any) => format!(
                "{place} IN ({value}, CAST({value} AS BLOB), \
                 CASE CAST(CAST({value} AS NUMERIC) AS TEXT) \
                 WHEN {value} THEN CAST({value} AS NUMERIC) END)"
            ),
            _ => format!("{place} = {value}"),
        }
    }

    /// The present, for a bookkeeping column. One without a zone is in UTC, as it is read.
    pub(crate) fn now(self, column: &Column) -> &'static str {
        match (self, column.column_type == ColumnType::Timestamp { zoned: true }) {
            (Self::Postgres, true) => "now()",
            (Self::Postgres, false) => "now() AT TIME ZONE 'UTC'",
            (Self::MySql, true) => "CURRENT_TIMESTAMP(6)",
            (Self::MySql, false) => "UTC_TIMESTAMP(6)",
            (Self::Sqlite, _) => "strftime('%Y-%m-%d %H:%M:%f', 'now')",
        }
    }

    /// The end of an INSERT that gives no value. For an empty list, MySQL would want a grant on
    /// every column.
    pub(crate) fn all_defaults(self, assigned_key: Option<&Column>) -> String {
        match (self, assigned_key) {
            (Self::MySql, Some(key)) => format!("({}) VALUES (NULL)", self.quote(&key.name)),
            (Self::MySql, None) => "() VALUES ()".to_owned(),
            _ => "DEFAULT VALUES".to_owned(),
        }
    }

    /// What an INSERT gives for `value`, or for the column's default if that is NULL.
    pub(crate) fn or_default(self, column: &Column, value: &str) -> String {
        let default = match (self, &column.source) {
            (_, Source::Assigned { sequence: Some(sequence), .. }) => {
                format!("nextval({})", string(sequence))
            }
            // The catalogue may have a constant without its quotes, and `DEFAULT()` takes nothing
            // else.
            (Self::MySql, Source::Default(_)) if !is_computed(column) => {
                format!("DEFAULT({})", self.quote(&column.name))
            }
            (Self::MySql, Source::Default(default)) => mysql_expression(default),
            (_, Source::Default(default)) => default.clone(),
            _ => return value.to_owned(),
        };
        match self {
            Self::Postgres => {
                // A cast to `bit(n)` would cut a value that is too long.
                let is_bits =
                    column.declared_type.starts_with("bit") && column.declared_type.ends_with(')');
                let r#type = if is_bits { "varbit" } else { &column.declared_type };
                format!("COALESCE(CAST({value} AS {type}), {default})")
            }
            Self::MySql | Self::Sqlite => format!("COALESCE({value}, {default})"),
        }
    }

    /// Where an INSERT returns nothing: what it gives to draw the column's default, and what has
    /// that value afterwards.
    pub(crate) fn remembered_default(self, column: &Column) -> Option<[String; 2]> {
        const VARIABLE: &str = "@crisp_key";
        let Source::Default(default) = &column.source else { return None };
        // A variable's collation is as binding as a column's, so the two would clash.
        let value =
            column.collation.as_ref().map_or(VARIABLE.to_owned(), |Collation { name, .. }| {
                let character_set = self.quote(name.split('_').next().unwrap_or_default());
                format!("CONVERT({VARIABLE} USING {character_set}) COLLATE {}", self.quote(name))
            });
        Some([format!("({VARIABLE} := {})", mysql_expression(default)), value])
    }

    /// Gives 1 if the column's sequence has yet to reach `parameter`. The counters of MySQL and
    /// SQLite skip what was inserted by hand. A role may fill an identity column and yet not read
    /// its sequence; then the rows must tell.
    pub(crate) fn sequence_check(
        self,
        column: &Column,
        table: &str,
        parameter: &str,
    ) -> Option<String> {
        let Source::Assigned { sequence: Some(sequence), .. } = &column.source else { return None };
        Some(format!(
            include_str!("sequence_reached.sql"),
            value = parameter,
            column = self.quote(&column.name),
            table = table,
            sequence = string(sequence),
        ))
    }
}

/// Whether the column's default is a call, which may give each row another value.
pub(crate) fn is_computed(column: &Column) -> bool {
    let Source::Default(default) = &column.source else { return false };
    let is_name = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c));
    default.split_once('(').is_some_and(|(function, _)| is_name(function))
        || default.to_ascii_lowercase().starts_with("current_")
}

/// MySQL's catalogue escapes the quotes in a default.
fn mysql_expression(default: &str) -> String {
    default.replace("\\'", "'")
}

fn string(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
