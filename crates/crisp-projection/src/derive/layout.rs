//! The columns that a table is served from, and the part that each plays.

use crate::journal::Journal;
use crate::relation::{Column, ColumnType, Source};
use crate::{TableSql, TableWrite, ValueType, dialect::is_computed};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub sql: TableSql,
    /// Quoted, with its schema if it needs one.
    pub table: String,
    /// Those that are read, in the table's order.
    pub columns: Vec<TableColumn>,
    pub journal: Option<Journal>,
    /// These four are places in `columns`.
    pub(super) key: Vec<usize>,
    pub(super) namespace: Option<usize>,
    pub(super) order: Vec<usize>,
    pub(super) created: Option<usize>,
    pub(super) updated: Option<Column>,
    pub(super) lock: Option<Column>,
    pub(super) is_unique: bool,
    pub(super) has_children: bool,
    /// What follows `INSERT` and `UPDATE`.
    pub(super) on_conflict: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableColumn {
    pub column: Column,
    /// Its name in a result, in the mapping and as a parameter.
    pub alias: String,
    pub section: Section,
    /// The dotted path of its value in an object.
    pub path: Option<String>,
    /// As a field reads it, or each item if it is an array.
    pub value_type: ValueType,
    /// As a name, a namespace, a label or a reference reads it.
    pub key_type: ValueType,
    pub is_reference: bool,
    /// Part of the key, or the namespace.
    pub is_identity: bool,
    /// The database computes it.
    pub is_read_only: bool,
}

/// Where a column shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Spec,
    Status,
    /// Only as a label.
    Labels,
    /// Only as the namespace or the time of creation.
    Metadata,
}

impl Layout {
    /// In the order of the name's parts.
    pub fn key(&self) -> impl Iterator<Item = &TableColumn> {
        self.key.iter().map(|index| &self.columns[*index])
    }

    pub fn namespace(&self) -> Option<&TableColumn> {
        self.namespace.map(|index| &self.columns[index])
    }

    /// The namespace and the key.
    pub fn identity(&self) -> impl Iterator<Item = &TableColumn> {
        self.columns.iter().filter(|column| column.is_identity)
    }

    /// What pages are sorted by: a unique index's columns, if the key has one.
    pub fn order(&self) -> impl Iterator<Item = &TableColumn> {
        self.order.iter().map(|index| &self.columns[*index])
    }

    /// Each column that is a field, with its path.
    pub fn fields(&self) -> impl Iterator<Item = (&TableColumn, &str)> {
        self.columns.iter().filter_map(|column| Some((column, column.path.as_deref()?)))
    }

    /// The names under `status` that have a column.
    pub fn status_fields(&self) -> impl Iterator<Item = &str> {
        self.fields().filter_map(|(_, path)| path.strip_prefix("status.")?.split('.').next())
    }

    /// The part of the key that the database chooses.
    pub fn assigned_key(&self) -> Option<&TableColumn> {
        let is_counted = |it: &&TableColumn| matches!(it.column.source, Source::Assigned { .. });
        self.key().find(is_counted).or_else(|| self.key().find(|it| is_computed(&it.column)))
    }

    /// Whether an index keeps two rows from having one name.
    pub fn is_unique(&self) -> bool {
        self.is_unique
    }

    /// Whether the database would take a second row of one name.
    pub fn may_repeat_names(&self) -> bool {
        !self.is_unique || self.has_children
    }

    /// Whether two rows may be equal in [`Layout::order`]. An index may tell apart what the column's collation does not.
    pub fn may_tie(&self) -> bool {
        let is_loose = |it: &TableColumn| it.column.collation.as_ref().is_some_and(|it| !it.exact);
        self.may_repeat_names() || self.order().any(is_loose)
    }

    pub(crate) fn created(&self) -> Option<&TableColumn> {
        self.created.map(|index| &self.columns[index])
    }

    pub(super) fn bookkeeping(&self) -> impl Iterator<Item = &Column> {
        self.created().map(|it| &it.column).into_iter().chain(&self.updated).chain(&self.lock)
    }

    /// The columns to which such a write may give a client's values.
    pub fn written_by(&self, write: TableWrite) -> impl Iterator<Item = &TableColumn> {
        self.columns.iter().filter(move |column| match write {
            _ if column.is_read_only => false,
            TableWrite::Create => column.is_identity || column.section != Section::Metadata,
            _ => column.changed_by() == Some(write),
        })
    }
}

impl TableColumn {
    /// The write that a change of its value is, if it can change.
    pub fn changed_by(&self) -> Option<TableWrite> {
        match self.section {
            _ if self.is_identity => None,
            Section::Spec => Some(TableWrite::Update),
            Section::Status => Some(TableWrite::Status),
            Section::Labels => Some(TableWrite::Metadata),
            Section::Metadata => None,
        }
    }

    /// Whether it names a row, its own or another.
    pub(crate) fn is_key(&self) -> bool {
        self.is_identity || self.is_reference
    }

    /// Whether `null` is a value of its field, which may be required, and not the lack of one.
    pub(super) fn has_json_null(&self) -> bool {
        self.column.column_type == ColumnType::Json && !self.column.nullable
    }

    pub fn is_array(&self) -> bool {
        matches!(self.column.column_type, ColumnType::Array(_))
    }
}

pub(super) fn value_type(column_type: &ColumnType) -> ValueType {
    match column_type {
        ColumnType::Boolean => ValueType::Boolean,
        ColumnType::Integer { .. } => ValueType::Integer,
        ColumnType::Float { .. } => ValueType::Number,
        ColumnType::Json => ValueType::Json,
        ColumnType::Bytes => ValueType::Bytes,
        ColumnType::Date => ValueType::Date,
        ColumnType::Timestamp { .. } => ValueType::Timestamp,
        ColumnType::Array(item) => value_type(item),
        ColumnType::Decimal
        | ColumnType::Text { .. }
        | ColumnType::Enum(_)
        | ColumnType::Uuid
        | ColumnType::Any
        | ColumnType::Other => ValueType::String,
    }
}

pub(super) fn key_type(column_type: &ColumnType, sql: TableSql, is_key: bool) -> ValueType {
    match column_type {
        ColumnType::Json | ColumnType::Array(_) => ValueType::String,
        // Two spellings of one time are two keys.
        ColumnType::Date | ColumnType::Timestamp { .. } if is_key && sql.keeps_times_as_text() => {
            ValueType::String
        }
        other => value_type(other),
    }
}
