//! Turns the database's refusal of a write into a cause that names the field.
//!
//! The database's own words may quote other rows, so the client gets ours.

use std::collections::BTreeSet;
use std::time::Duration;

use crisp_api::{CauseType, FieldError};
use crisp_projection::Statement;
use crisp_projection::relation::{Column, ColumnType, Source};
use crisp_sql::{ErrorKind, Value, Violation};
use tokio::time::Instant;

use crate::mapper::{Unmappable, cell_of};
use crate::record::ColumnId;
use crate::transaction::Write;
use crate::{Error, Resource, scalar};

/// After this long, the answer goes out without a field.
const CATALOGUE_PATIENCE: Duration = Duration::from_secs(2);

impl Resource {
    /// A refusal of the submitted values is the client's to mend. The write has given its connection back.
    pub(crate) async fn refusal(&self, cause: crisp_sql::Error, write: &Write<'_>) -> Error {
        let ErrorKind::InvalidValue(violation) = cause.kind() else {
            return Error::Database(cause);
        };
        let (cause_type, problem) = match violation {
            Violation::NotNull => (CauseType::FieldValueRequired, "the database requires a value"),
            Violation::Check => {
                (CauseType::FieldValueInvalid, "a check in the database refuses the values")
            }
            Violation::TooLong => {
                (CauseType::FieldValueTooLong, "a value is too long for the database")
            }
            Violation::OutOfRange => {
                (CauseType::FieldValueInvalid, "a value is out of the database's range")
            }
            _ => (CauseType::FieldValueInvalid, "a value does not fit its type in the database"),
        };
        let column = self.column_at_fault(&cause, write).await;
        let remedy = match column.filter(|_| violation == Violation::NotNull) {
            Some(id) if write.expected.is_some() && self.has_default(id, write).await => {
                "; the column's default applies only to a new row, so give the value"
            }
            _ => "",
        };
        let field =
            column.and_then(|id| self.mapper().path_of(self.plan.database.columns.name(id)));
        let column =
            cause.column().filter(|_| field.is_none()).map(|column| format!(" (column {column})"));
        let place =
            cause.constraint().map(|constraint| format!(" (constraint {constraint})")).or(column);
        let detail = format!("{problem}{}{remedy}", place.unwrap_or_default());
        let field = field.as_deref().unwrap_or(FieldError::NO_FIELD);
        Error::Invalid(vec![FieldError::new(cause_type, field, None, detail)])
    }

    /// A row that could be neither read nor deleted through the API is not committed.
    pub(crate) fn unreadable(&self, cause: Unmappable) -> Error {
        let detail = format!("the row could not be read back: {cause}");
        match self.mapper().path_of(&cause.column) {
            Some(field) => Error::Invalid(vec![FieldError::new(
                CauseType::FieldValueInvalid,
                field,
                None,
                detail,
            )]),
            None => Error::Projection(detail),
        }
    }

    async fn column_at_fault(
        &self,
        cause: &crisp_sql::Error,
        write: &Write<'_>,
    ) -> Option<ColumnId> {
        if let Some(column) = cause.column() {
            return self.mapped(column);
        }
        let (pool, deadline) = (&self.plan.database.pool, Instant::now() + CATALOGUE_PATIENCE);
        if let Ok(Some(column)) = pool.checked_column(cause, deadline).await {
            return self.mapped(&column);
        }
        let (_, values) = write.bindings.written?;
        let mut suspects = BTreeSet::new();
        if cause.constraint().is_none() {
            suspects.extend((0..values.len()).filter(|at| is_quoted(&values[*at], cause)));
        }
        if suspects.is_empty() && blames_a_type(cause) {
            for column in self.declared_columns(write, deadline).await {
                let at = self.mapped(&column.name).map(|id| id.0);
                let is_suspect =
                    |at: &usize| values.get(*at).is_some_and(|it| is_refused(it, &column, cause));
                suspects.extend(at.filter(is_suspect));
            }
        }
        suspects.pop_first().filter(|_| suspects.is_empty()).map(ColumnId)
    }

    async fn has_default(&self, id: ColumnId, write: &Write<'_>) -> bool {
        let columns = self.declared_columns(write, Instant::now() + CATALOGUE_PATIENCE).await;
        let mut defaulted = columns.iter().filter(|it| matches!(it.source, Source::Default(_)));
        defaulted.any(|column| self.mapped(&column.name) == Some(id))
    }

    /// By its name in the database.
    fn mapped(&self, column: &str) -> Option<ColumnId> {
        let alias = self.plan.table.as_ref().map_or(Some(column), |table| table.alias_of(column));
        self.plan.database.columns.id(alias?)
    }

    /// Those of the tables that the write names.
    async fn declared_columns(&self, write: &Write<'_>, deadline: Instant) -> Vec<Column> {
        if let Some(table) = &self.plan.table {
            return table.layout().columns.iter().map(|it| it.column.clone()).collect();
        }
        let (pool, mut tables, mut columns) =
            (&self.plan.database.pool, BTreeSet::new(), Vec::new());
        for statement in write.query.statements() {
            tables.extend(Statement::parse(&statement.sql, &pool.dialect()).tables().to_vec());
        }
        for table in tables {
            columns.extend(
                pool.relation(&table, deadline).await.into_iter().flat_map(|it| it.columns),
            );
        }
        columns
    }
}

/// PostgreSQL names no column for a value that it cannot read, but it quotes the value, or a NUL in it.
fn is_quoted(value: &Value, cause: &crisp_sql::Error) -> bool {
    let message = cause.verbatim();
    match value {
        Value::Text(text) if text.contains('\0') => message.contains("0x00"),
        Value::Text(text) if message.contains("Unicode escape") => text.contains("\\u0000"),
        Value::Text(text) => message.contains(&format!("\"{text}\"")),
        Value::Int(integer) => message.contains(&format!("\"{integer}\"")),
        _ => false,
    }
}

/// For a value beyond a declared size, or one that a domain refuses, PostgreSQL names only the type.
fn blames_a_type(cause: &crisp_sql::Error) -> bool {
    matches!(cause.kind(), ErrorKind::InvalidValue(Violation::TooLong | Violation::OutOfRange))
        || cause.verbatim().contains("domain ")
}

/// Whether `value` in `column` would explain `cause`.
fn is_refused(value: &Value, column: &Column, cause: &crisp_sql::Error) -> bool {
    let text = scalar::text(cell_of(value));
    match (cause.kind(), &column.column_type) {
        (ErrorKind::InvalidValue(Violation::TooLong), ColumnType::Text { max_length, .. }) => {
            let length = text.map_or(0, |text| text.trim_end_matches(' ').chars().count());
            max_length.is_some_and(|most| length > most as usize)
        }
        (ErrorKind::InvalidValue(Violation::OutOfRange), ColumnType::Decimal) => {
            text.is_some_and(|text| overflows(&text, &column.declared_type) == Some(true))
        }
        (kind, _) => {
            text.is_none() == (kind == ErrorKind::InvalidValue(Violation::NotNull))
                && cause.verbatim().contains(&format!("domain {} ", column.declared_type))
        }
    }
}

/// Whether `number`, once rounded, has more digits before the point than `numeric(precision,scale)` has.
fn overflows(number: &str, declared_type: &str) -> Option<bool> {
    let (precision, scale) = declared_type.split_once('(')?.1.strip_suffix(')')?.split_once(',')?;
    let (precision, scale) = (precision.parse::<i32>().ok()?, scale.parse::<i32>().ok()?);
    let least =
        10_f64.powi(precision.checked_sub(scale)?) - 10_f64.powi(scale.checked_neg()?) / 2.0;
    Some(number.trim().parse::<f64>().ok()?.abs() >= least)
}
