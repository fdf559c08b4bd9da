//! Rows as a mapping sees them: by mapped column, whatever the order in which a statement returns them.

use std::sync::Arc;

use crisp_projection::{ColumnRole, Mapping, ValueType};
use crisp_sql::{Cell, Row, Rows};

/// A mapped column's place in [`Columns`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ColumnId(pub usize);

#[derive(Debug)]
pub(crate) struct Column {
    pub name: String,
    /// Some field reads it as `json`.
    pub holds_json: bool,
    pub is_version: bool,
}

/// The columns that any served version maps.
#[derive(Debug, Default)]
pub(crate) struct Columns(Vec<Column>);

impl Columns {
    pub(crate) fn of<'a>(mappings: impl IntoIterator<Item = &'a Mapping>) -> Self {
        let mut columns = Self::default();
        for mapped in mappings.into_iter().flat_map(Mapping::columns) {
            let holds_json = matches!(mapped.role, ColumnRole::Field(_, ValueType::Json));
            let is_version = mapped.role == ColumnRole::Metadata("resourceVersion");
            match columns.0.iter_mut().find(|column| column.name == mapped.column) {
                Some(column) => {
                    column.holds_json |= holds_json;
                    column.is_version |= is_version;
                }
                None => {
                    columns.0.push(Column {
                        name: mapped.column.to_owned(),
                        holds_json,
                        is_version,
                    });
                }
            }
        }
        columns
    }

    pub(crate) fn id(&self, name: &str) -> Option<ColumnId> {
        self.0.iter().position(|column| column.name == name).map(ColumnId)
    }

    pub(crate) fn name(&self, id: ColumnId) -> &str {
        self.0.get(id.0).map_or("", |column| &column.name)
    }

    pub(crate) fn all(&self) -> &[Column] {
        &self.0
    }
}

/// Where a result has one mapped column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    pub value: usize,
    /// Where it stands as JSON text. Only a `JSONArray` result has that apart.
    pub json: usize,
}

/// The rows of one statement, with the mapped columns located.
#[derive(Debug)]
pub(crate) struct ResultSet {
    rows: Rows,
    positions: Vec<Position>,
    /// The rows that lack a mapped column, in order, each with the first that it lacks.
    gaps: Gaps,
}

#[derive(Debug)]
pub(crate) enum Gaps {
    EveryRow(ColumnId),
    Rows(Vec<(usize, ColumnId)>),
}

impl ResultSet {
    pub(crate) fn new(rows: Rows, columns: &Columns) -> Self {
        let mut gaps = Gaps::Rows(Vec::new());
        let mut positions = Vec::with_capacity(columns.0.len());
        for (index, column) in columns.0.iter().enumerate() {
            let position = last_named(&rows, &column.name);
            if position.is_none() && matches!(gaps, Gaps::Rows(_)) {
                gaps = Gaps::EveryRow(ColumnId(index));
            }
            let position = position.unwrap_or(usize::MAX);
            positions.push(Position { value: position, json: position });
        }
        Self { rows, positions, gaps }
    }

    pub(crate) fn from_parts(rows: Rows, positions: Vec<Position>, gaps: Gaps) -> Self {
        Self { rows, positions, gaps }
    }

    pub(crate) fn empty() -> Self {
        Self::new(Rows::new(Arc::default()), &Columns::default())
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn get(&self, index: usize) -> Option<Record<'_>> {
        Some(Record { set: self, row: self.rows.get(index)?, index })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Record<'_>> {
        self.rows.iter().enumerate().map(|(index, row)| Record { set: self, row, index })
    }

    /// Whether the statement itself no longer returns a mapped column.
    pub(crate) fn lost_a_column(&self) -> bool {
        matches!(self.gaps, Gaps::EveryRow(_))
    }

    /// Whether every row lacks one, for whatever reason.
    pub(crate) fn lacks_a_column(&self) -> bool {
        match &self.gaps {
            Gaps::EveryRow(_) => true,
            Gaps::Rows(gaps) => !gaps.is_empty() && gaps.len() == self.len(),
        }
    }

    pub(crate) fn heap_size(&self) -> usize {
        self.rows.heap_size()
    }

    /// One row with all its columns, mapped or not.
    pub(crate) fn alone(&self, index: usize) -> Rows {
        let mut one = Rows::new(self.rows.columns().clone());
        self.rows.get(index).iter().flat_map(Row::cells).for_each(|cell| one.push(cell));
        one
    }

    /// A copy of some rows, which lack no mapped column.
    pub(crate) fn only(&self, indexes: &[usize]) -> Self {
        Self::from_parts(self.rows.only(indexes), self.positions.clone(), Gaps::Rows(Vec::new()))
    }

    /// The value of any result column, mapped or not, as paging binds it.
    pub(crate) fn paging_key(&self, index: usize, column: &str) -> Option<Cell<'_>> {
        Some(self.rows.get(index)?.key(last_named(&self.rows, column)?))
    }
}

fn last_named(rows: &Rows, name: &str) -> Option<usize> {
    rows.columns().iter().rposition(|column| column == name)
}

fn write_cell(cell: Cell<'_>, out: &mut Vec<u8>) {
    let (tag, number, bytes): (u8, u64, &[u8]) = match cell {
        Cell::Null => (0, 0, &[]),
        Cell::Bool(value) => (1, value.into(), &[]),
        Cell::Int(value) => (2, value.cast_unsigned(), &[]),
        Cell::UInt(value) => (3, value, &[]),
        Cell::Float(value) => (4, value.to_bits(), &[]),
        Cell::Text(text) => (5, text.len() as u64, text),
        Cell::Bytes(bytes) => (6, bytes.len() as u64, bytes),
        Cell::Time(time) => (7, 0, &time.as_nanosecond().to_le_bytes()),
    };
    out.push(tag);
    out.extend_from_slice(&number.to_le_bytes());
    out.extend_from_slice(bytes);
}

/// One row of a [`ResultSet`].
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    set: &'a ResultSet,
    row: Row<'a>,
    index: usize,
}

impl<'a> Record<'a> {
    pub(crate) fn index(&self) -> usize {
        self.index
    }

    #[inline]
    pub(crate) fn cell(&self, id: ColumnId) -> Cell<'a> {
        self.set.positions.get(id.0).map_or(Cell::Null, |position| self.row.cell(position.value))
    }

    /// The cell in the database's own spelling.
    pub(crate) fn stored_cell(&self, id: ColumnId) -> Cell<'a> {
        self.set.positions.get(id.0).map_or(Cell::Null, |position| self.row.key(position.value))
    }

    /// The cell as a `json` field reads it.
    #[inline]
    pub(crate) fn json_cell(&self, id: ColumnId) -> Cell<'a> {
        self.set.positions.get(id.0).map_or(Cell::Null, |position| self.row.cell(position.json))
    }

    pub(crate) fn missing_column(&self) -> Option<ColumnId> {
        match &self.set.gaps {
            Gaps::EveryRow(column) => Some(*column),
            Gaps::Rows(gaps) => {
                gaps.binary_search_by_key(&self.index, |(row, _)| *row).ok().map(|at| gaps[at].1)
            }
        }
    }

    /// Appends bytes that two records share only if a mapping reads them alike.
    pub(crate) fn write_content(&self, out: &mut Vec<u8>) {
        out.push(self.missing_column().is_some().into());
        for Position { value, json } in &self.set.positions {
            write_cell(self.row.cell(*value), out);
            if json != value {
                out.push(u8::MAX);
                write_cell(self.row.cell(*json), out);
            }
        }
    }

    /// Whether every mapped column holds the same value in both, to the digit.
    pub(crate) fn same_as(&self, other: &Record<'_>) -> bool {
        (0..self.set.positions.len()).map(ColumnId).all(|id| {
            match (self.cell(id), other.cell(id)) {
                (Cell::Float(left), Cell::Float(right)) => left.to_bits() == right.to_bits(),
                (left, right) => left == right,
            }
        })
    }
}
