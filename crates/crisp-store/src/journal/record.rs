//! What the journal stores, as values.

use std::sync::Arc;

use crisp_projection::journal::column;
use crisp_sql::{Cell, Row, Rows, Value};

use super::RowKey;
use crate::mapper::cell_of;
use crate::{Error, scalar};

/// The kind's row.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Head {
    /// The newest that was issued.
    pub version: i64,
    /// The oldest that a watch can start from.
    pub oldest: i64,
    /// No row's is lower.
    pub base: i64,
    /// How often changes may have been missed. Each time raises every generation.
    pub resets: i64,
    /// The database's, in microseconds.
    pub clock: i64,
}

impl Head {
    pub(super) fn of(rows: &Rows) -> Result<Self, Error> {
        let row = rows.get(0).ok_or_else(not_installed)?;
        let [version, oldest, base, resets, clock] =
            std::array::from_fn(|at| integer(row.cell(at)));
        Ok(Self { version, oldest, base, resets, clock })
    }
}

pub(super) fn not_installed() -> Error {
    Error::Projection(
        "the table's journal is missing or broken; run what crisp ddl prints".to_owned(),
    )
}

/// What clients write, as JSON text, or an RFC 3339 time for the deletion.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Metadata {
    pub deleted: Option<String>,
    pub labels: Option<String>,
    pub annotations: Option<String>,
    pub finalizers: Option<String>,
    pub owners: Option<String>,
    pub managers: Option<String>,
    pub status: Option<String>,
}

impl Metadata {
    /// `text` is asked for each of [`column::METADATA`].
    pub(crate) fn of(text: impl FnMut(&'static str) -> Option<String>) -> Self {
        let [deleted, labels, annotations, finalizers, owners, managers, status] =
            column::METADATA.map(text);
        Self { deleted, labels, annotations, finalizers, owners, managers, status }
    }

    fn texts(&self) -> [Option<&str>; 7] {
        let Self { deleted, labels, annotations, finalizers, owners, managers, status } = self;
        [deleted, labels, annotations, finalizers, owners, managers, status].map(Option::as_deref)
    }
}

/// Digests of a row, by which its next change is judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Digests {
    pub spec: Option<i64>,
    pub links: Option<i64>,
}

/// The default is that of a row that is older than the journal and has not changed.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Record {
    pub version: i64,
    pub born: Option<i64>,
    pub seed: Value,
    /// Less the kind's resets.
    pub generation: i64,
    pub metadata: Metadata,
    pub digests: Digests,
}

impl Default for Record {
    fn default() -> Self {
        let (metadata, digests) = Default::default();
        Self { version: 0, born: None, seed: Value::Null, generation: 1, metadata, digests }
    }
}

impl Record {
    /// Reads the columns from `first` on.
    pub(super) fn of(row: Row<'_>, first: usize, digests: Digests) -> Self {
        let mut cells = row.cells().skip(first);
        let mut next = || cells.next().unwrap_or(Cell::Null);
        Self {
            version: integer(next()),
            born: scalar::integer(next()),
            seed: next().to_value(),
            generation: integer(next()),
            metadata: Metadata::of(|_| text(next())),
            digests,
        }
    }

    /// In the order that [`Record::of`] reads.
    pub(super) fn values(&self) -> impl Iterator<Item = Value> {
        let own = [
            Value::Int(self.version),
            number(self.born),
            self.seed.clone(),
            Value::Int(self.generation),
        ];
        own.into_iter().chain(self.metadata.texts().map(string))
    }

    pub(super) fn shown_version(&self, head: &Head) -> i64 {
        self.version.max(head.base)
    }

    /// What a read gives in the column `name`, if that is the record's.
    pub(super) fn cell(&self, name: &str, head: &Head) -> Option<Cell<'_>> {
        Some(match name {
            column::PENDING => Cell::Null,
            column::VERSION => Cell::Int(self.shown_version(head)),
            column::BORN => self.born.map_or(Cell::Null, Cell::Int),
            column::SEED => cell_of(&self.seed),
            column::GENERATION => Cell::Int(self.generation + head.resets),
            _ => {
                let place = column::METADATA.iter().position(|it| *it == name)?;
                self.metadata.texts()[place].map_or(Cell::Null, |text| Cell::Text(text.as_bytes()))
            }
        })
    }

    /// Appends `row` to `rows` as it would be read with this record.
    pub(super) fn push_with(&self, row: Row<'_>, head: &Head, rows: &mut Rows) {
        for (name, cell) in Arc::clone(rows.columns()).iter().zip(row.cells()) {
            rows.push(self.cell(name, head).unwrap_or(cell));
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EventKind {
    Added,
    Modified,
    Deleted,
}

impl EventKind {
    pub(super) fn letter(self) -> &'static str {
        match self {
            Self::Added => "a",
            Self::Modified => "m",
            Self::Deleted => "d",
        }
    }

    pub(super) fn of(letter: &[u8]) -> Self {
        match letter {
            b"a" => Self::Added,
            b"d" => Self::Deleted,
            _ => Self::Modified,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Event {
    pub key: RowKey,
    pub kind: EventKind,
    /// The stored labels from before, if the event changed them.
    pub old_labels: Option<String>,
    /// All of it for a deletion. Otherwise its metadata is only the labels, and only if they changed.
    pub record: Record,
}

pub(super) fn integer(cell: Cell<'_>) -> i64 {
    scalar::integer(cell).unwrap_or_default()
}

pub(super) fn text(cell: Cell<'_>) -> Option<String> {
    scalar::text(cell).map(Into::into)
}

pub(super) fn bytes(cell: Cell<'_>) -> &[u8] {
    if let Cell::Text(bytes) | Cell::Bytes(bytes) = cell { bytes } else { &[] }
}

pub(super) fn number(number: Option<i64>) -> Value {
    number.map_or(Value::Null, Value::Int)
}

pub(super) fn string(text: Option<&str>) -> Value {
    text.map_or(Value::Null, |text| Value::Text(text.to_owned()))
}

/// Where a result has the column `name`. Past the end if nowhere, where a row has NULL.
pub(super) fn place(rows: &Rows, name: &str) -> usize {
    rows.columns().iter().rposition(|column| column == name).unwrap_or(usize::MAX)
}
