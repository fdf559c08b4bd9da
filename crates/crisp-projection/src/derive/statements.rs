//! A table's statements, as SQL with `:name` parameters. No value and no unquoted identifier is
//! ever part of the text.
//!
//! A column's parameter is its alias, and the namespace's is `:namespace`.

use std::fmt;

use super::{Layout, TableColumn};
use crate::relation::{Column, ColumnType, Source};

/// How a read names the table.
const ALIAS: &str = "t";

/// A read, in parts that can be added to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Select {
    pub columns: Vec<String>,
    /// The table, as `t`.
    pub from: String,
    /// What is joined to each row.
    pub joins: String,
    /// All must hold.
    pub conditions: Vec<String>,
    pub order: Vec<String>,
    pub limit: Option<String>,
}

impl Select {
    /// Counts the rows that it would read with `limit`. No condition may be about what is joined.
    pub fn counted(self, limit: i64) -> Self {
        let Self { from, conditions, .. } = self;
        let (columns, limit) = (vec!["1 AS one".to_owned()], Some(limit.to_string()));
        let rows = Self { columns, from, conditions, limit, ..Self::default() };
        let from = format!("({rows}) AS counted");
        Self { columns: vec!["count(*)".to_owned()], from, ..Self::default() }
    }
}

impl fmt::Display for Select {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SELECT {}\nFROM {}{}", self.columns.join(", "), self.from, self.joins)?;
        if !self.conditions.is_empty() {
            write!(f, "\nWHERE {}", self.conditions.join(" AND "))?;
        }
        if !self.order.is_empty() {
            write!(f, "\nORDER BY {}", self.order.join(", "))?;
        }
        self.limit.iter().try_for_each(|limit| write!(f, "\nLIMIT {limit}"))
    }
}

/// A test of one column in a read. The first three are NULL, and so fail, where the column is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison<'a> {
    /// With a parameter that holds a value of the column's type.
    Equals(&'a str),
    Above(&'a str),
    Below(&'a str),
    /// With a parameter that holds any text.
    ReadsAs(&'a str),
    /// NULL, or the empty text.
    IsAbsent,
    IsNull,
}

impl Layout {
    /// Every row that has a key, in no order.
    pub fn select(&self) -> Select {
        let keyed = self.order().filter(|column| column.column.nullable);
        let select = Select {
            columns: self.columns.iter().map(|it| self.selected(it, &self.in_read(it))).collect(),
            from: format!("{} AS {ALIAS}", self.table),
            conditions: keyed.map(|it| format!("{} IS NOT NULL", self.in_read(it))).collect(),
            ..Select::default()
        };
        self.journal.iter().fold(select, |select, journal| journal.join(select))
    }

    /// One object's row.
    pub fn get(&self) -> Select {
        Select { conditions: self.one_row(|column| self.in_read(column)), ..self.select() }
    }

    /// Finds a row if there are more than `count`, and reads no further.
    pub fn beyond(&self, count: usize) -> String {
        format!("SELECT 1 FROM {} LIMIT 1 OFFSET {count}", self.table)
    }

    pub fn condition(&self, column: &TableColumn, comparison: Comparison<'_>) -> String {
        let place = self.in_read(column);
        match comparison {
            Comparison::Equals(parameter) => self.equals(column, &place, parameter),
            Comparison::Above(parameter) => format!("{place} > {parameter}"),
            Comparison::Below(parameter) => format!("{place} < {parameter}"),
            Comparison::ReadsAs(parameter) => {
                format!("{} = {parameter}", self.text(column, &place))
            }
            Comparison::IsAbsent if may_be_empty(&column.column) => {
                format!("{} = ''", self.text(column, &place))
            }
            Comparison::IsAbsent | Comparison::IsNull => format!("{place} IS NULL"),
        }
    }

    /// What a page is sorted by for this column.
    pub fn sorted(&self, column: &TableColumn) -> String {
        self.sql.sortable(&column.column, &self.in_read(column))
    }

    /// The rows that sort after the one whose columns have the values of these parameters.
    pub fn after(&self, key: &[(&TableColumn, String)]) -> String {
        let (places, values): (Vec<_>, Vec<_>) =
            key.iter().map(|(it, parameter)| (self.sorted(it), self.value(it, parameter))).unzip();
        if key.len() > 1 && self.sql.seeks_by_row() {
            return format!("({}) > ({})", places.join(", "), values.join(", "));
        }
        places.iter().zip(&values).rfold(String::new(), |later, (place, value)| {
            if later.is_empty() {
                format!("{place} > {value}")
            } else {
                format!("({place} > {value} OR {place} = {value} AND {later})")
            }
        })
    }

    /// Leaves every other column to its default, and starts the bookkeeping.
    pub fn insert(&self, columns: &[&TableColumn]) -> String {
        self.insert_with(columns, |column| self.stored(column))
    }

    pub(super) fn insert_with(
        &self,
        columns: &[&TableColumn],
        value: impl Fn(&TableColumn) -> String,
    ) -> String {
        let mut given: Vec<_> = columns.iter().map(|it| (&it.column, value(it))).collect();
        let times = self.created().map(|it| &it.column).into_iter().chain(&self.updated);
        let lock = self.lock.iter().filter(|column| column.source == Source::None);
        for (column, start) in
            times.map(|it| (it, self.sql.now(it))).chain(lock.map(|it| (it, "0")))
        {
            if column.source != Source::Generated && given.iter().all(|(it, _)| *it != column) {
                given.push((column, start.to_owned()));
            }
        }
        if given.is_empty() {
            let key = self.assigned_key().map(|key| &key.column);
            return format!(
                "INSERT{} INTO {} {}",
                self.on_conflict,
                self.table,
                self.sql.all_defaults(key)
            );
        }
        let overrides =
            given.iter().any(|(it, _)| matches!(it.source, Source::Assigned { always: true, .. }));
        let overriding = if overrides { " OVERRIDING SYSTEM VALUE" } else { "" };
        let (names, values): (Vec<_>, Vec<_>) =
            given.into_iter().map(|(column, value)| (self.sql.quote(&column.name), value)).unzip();
        let (table, names, values) = (&self.table, names.join(", "), values.join(", "));
        format!("INSERT{} INTO {table} ({names}){overriding}\nVALUES ({values})", self.on_conflict)
    }

    /// One statement or two, of which the last returns the new row's key and namespace.
    pub fn insert_for_key(&self, columns: &[&TableColumn]) -> (Option<String>, String) {
        let key: Vec<_> = self.identity().map(|it| self.selected(it, &self.in_write(it))).collect();
        let key = key.join(", ");
        let Some(assigned) = self.assigned_key().filter(|_| !self.sql.has_returning()) else {
            return (None, format!("{}\nRETURNING {key}", self.insert(columns)));
        };
        let (insert, chosen) = match self.sql.remembered_default(&assigned.column) {
            None => (self.insert(columns), "LAST_INSERT_ID()".to_owned()),
            Some([drawn, chosen]) => {
                let value =
                    |it: &TableColumn| if it == assigned { drawn.clone() } else { self.stored(it) };
                // Last, since a default may use other columns.
                (self.insert_with(&[columns, &[assigned]].concat(), value), chosen)
            }
        };
        // A counter's value is unique by itself.
        let is_counted = matches!(assigned.column.source, Source::Assigned { .. });
        let (table, assigned) = (&self.table, self.in_write(assigned));
        let others = self.identity().filter(|it| !is_counted && columns.contains(it));
        let others = others.map(|it| self.equals(it, &self.in_write(it), &self.parameter(it)));
        let conditions: Vec<_> = others.chain([format!("{assigned} = {chosen}")]).collect();
        (Some(insert), format!("SELECT {key} FROM {table} WHERE {}", conditions.join(" AND ")))
    }

    /// Gives 1 if the sequence of `column` has yet to reach the column's parameter. `None` if it
    /// has none.
    pub fn sequence_check(&self, column: &TableColumn) -> Option<String> {
        self.sql.sequence_check(&column.column, &self.table, &self.parameter(column))
    }

    /// Sets these columns of one object's row, and keeps up the bookkeeping.
    pub fn update(&self, columns: &[&TableColumn]) -> String {
        self.update_with(columns, |column| self.stored(column))
    }

    pub(super) fn update_with(
        &self,
        columns: &[&TableColumn],
        value: impl Fn(&TableColumn) -> String,
    ) -> String {
        let name = |column: &Column| self.sql.quote(&column.name);
        let given = columns.iter().map(|it| (&it.column, value(it)));
        let updated = self.updated.iter().map(|it| (it, self.sql.now(it).to_owned()));
        let lock = self.lock.iter().map(|it| (it, format!("COALESCE({}, 0) + 1", name(it))));
        let assignments: Vec<_> = (given.chain(updated).chain(lock))
            .map(|(column, value)| format!("{} = {value}", name(column)))
            .collect();
        let (on_conflict, table) = (self.on_conflict, &self.table);
        format!(
            "UPDATE{on_conflict} {table}\nSET {}\n{}",
            assignments.join(", "),
            self.of_one_row()
        )
    }

    pub fn delete(&self) -> String {
        format!("DELETE FROM {}\n{}", self.table, self.of_one_row())
    }

    fn of_one_row(&self) -> String {
        format!("WHERE {}", self.one_row(|column| self.in_write(column)).join(" AND "))
    }

    fn one_row(&self, place: impl Fn(&TableColumn) -> String) -> Vec<String> {
        let namespace = self.namespace().map(|column| (column, ":namespace".to_owned()));
        let key = self.key().map(|column| (column, format!(":{}", column.alias)));
        (namespace.into_iter().chain(key))
            .map(|(column, parameter)| self.equals(column, &place(column), &parameter))
            .collect()
    }

    /// Uses an index, and yet takes no near miss that the column's collation would.
    fn equals(&self, column: &TableColumn, place: &str, parameter: &str) -> String {
        let value = self.value(column, parameter);
        let equals = self.sql.equals(&column.column, place, &value, column.is_key());
        let is_loose = column.column.collation.as_ref().is_some_and(|collation| !collation.exact);
        if is_loose && column.column.column_type != ColumnType::Any {
            format!("{equals} AND {} = {parameter}", self.text(column, place))
        } else {
            equals
        }
    }

    fn text(&self, column: &TableColumn, place: &str) -> String {
        self.sql.exact_text(&self.sql.read(&column.column, place, column.is_key()))
    }

    fn selected(&self, column: &TableColumn, place: &str) -> String {
        let read = self.sql.read(&column.column, place, column.is_key());
        format!("{read} AS {}", self.sql.quote(&column.alias))
    }

    fn value(&self, column: &TableColumn, parameter: &str) -> String {
        self.sql.value(&column.column, parameter, column.is_key())
    }

    pub(super) fn stored(&self, column: &TableColumn) -> String {
        self.value(column, &self.parameter(column))
    }

    pub(super) fn parameter(&self, column: &TableColumn) -> String {
        let is_namespace = self.namespace().is_some_and(|it| it.alias == column.alias);
        format!(":{}", if is_namespace { "namespace" } else { &column.alias })
    }

    fn in_read(&self, column: &TableColumn) -> String {
        format!("{ALIAS}.{}", self.in_write(column))
    }

    pub(super) fn in_write(&self, column: &TableColumn) -> String {
        self.sql.quote(&column.column.name)
    }
}

fn may_be_empty(column: &Column) -> bool {
    use ColumnType::{Any, Enum, Other, Text};
    matches!(column.column_type, Text { .. } | Enum(_) | Any | Other)
}
