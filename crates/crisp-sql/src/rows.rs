//! A result set, in blocks of rows. A block is two allocations: fixed-size slots, and one arena for text and bytes.
//!
//! One pair for the whole result would be copied each time it doubled, and leave holes as large as itself.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;

use crate::time::UnixTime;
use crate::{Cell, Error, ErrorKind, Sink};

/// What a value of fixed size counts towards [`Limits::max_bytes`].
const SCALAR_BYTES: usize = 8;
/// So few that the allocator gives a block's memory to any small object afterwards.
const ROWS_IN_A_BLOCK: usize = 16;
const LARGEST_COPIED_BLOCK: usize = 64 << 10;
const BLOCKS_IN_A_PART: usize = 16;

/// Bounds on one result. Beyond them a query fails; it is never cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    pub max_rows: usize,
    /// Text and bytes count by their length, and any other value as 8.
    pub max_bytes: usize,
}

impl Limits {
    pub const NONE: Self = Self { max_rows: usize::MAX, max_bytes: usize::MAX };

    pub const fn new(max_rows: usize, max_bytes: usize) -> Self {
        Self { max_rows, max_bytes }
    }

    /// For drivers to call after each row.
    #[inline]
    pub fn check(&self, rows: &Rows) -> Result<(), Error> {
        if rows.handed_over + rows.len() > self.max_rows {
            let message = format!("the result has more than {} rows", self.max_rows);
            Err(Error::new(ErrorKind::TooManyRows, message))
        } else if rows.counted_bytes > self.max_bytes {
            Err(self.too_many_bytes())
        } else {
            Ok(())
        }
    }

    pub(crate) fn too_many_bytes(&self) -> Error {
        let message = format!("the result has more than {} bytes", self.max_bytes);
        Error::new(ErrorKind::TooManyBytes, message)
    }
}

/// Sixteen bytes. No database sends a single value of 4 GiB.
#[derive(Clone, Copy)]
enum Slot {
    Null,
    Bool(bool),
    Int(i64),
    UInt(u64),
    Float(f64),
    Text {
        start: usize,
        len: u32,
    },
    Bytes {
        start: usize,
        len: u32,
    },
    Time {
        second: i64,
        nanosecond: i32,
    },
    /// A time that the database keeps as text, in a spelling that matters when it compares.
    SpelledTime {
        start: usize,
        len: u32,
    },
}

#[derive(Clone, Default)]
struct Block {
    slots: Vec<Slot>,
    arena: Vec<u8>,
}

impl Block {
    #[inline]
    fn stored(&self, start: usize, len: u32) -> &[u8] {
        self.arena.get(start..start + len as usize).unwrap_or_default()
    }

    #[inline]
    fn cell(&self, slot: Slot) -> Cell<'_> {
        match slot {
            Slot::Null => Cell::Null,
            Slot::Bool(value) => Cell::Bool(value),
            Slot::Int(value) => Cell::Int(value),
            Slot::UInt(value) => Cell::UInt(value),
            Slot::Float(value) => Cell::Float(value),
            Slot::Text { start, len } => Cell::Text(self.stored(start, len)),
            Slot::Bytes { start, len } => Cell::Bytes(self.stored(start, len)),
            Slot::Time { second, nanosecond } => {
                Timestamp::new(second, nanosecond).map_or(Cell::Null, Cell::Time)
            }
            Slot::SpelledTime { start, len } => {
                let text = self.stored(start, len);
                let time = UnixTime::parse(text).and_then(UnixTime::timestamp);
                time.map_or(Cell::Text(text), Cell::Time)
            }
        }
    }
}

/// The rows of one result. `Debug` shows no content.
#[derive(Clone)]
pub struct Rows {
    columns: Arc<[String]>,
    full: Vec<Block>,
    last: Block,
    counted_bytes: usize,
    /// How many earlier rows a [`Sink`] has taken.
    handed_over: usize,
}

impl Rows {
    pub fn new(columns: Arc<[String]>) -> Self {
        Self { columns, full: Vec::new(), last: Block::default(), counted_bytes: 0, handed_over: 0 }
    }

    /// Appends a cell. Rows fill from left to right, and count once they are complete.
    #[inline]
    pub fn push(&mut self, cell: Cell<'_>) {
        let slot = match cell {
            Cell::Text(text) => {
                let (start, len) = self.store(text);
                return self.push_slot(Slot::Text { start, len });
            }
            Cell::Bytes(bytes) => {
                let (start, len) = self.store(bytes);
                return self.push_slot(Slot::Bytes { start, len });
            }
            Cell::Null => Slot::Null,
            Cell::Bool(value) => Slot::Bool(value),
            Cell::Int(value) => Slot::Int(value),
            Cell::UInt(value) => Slot::UInt(value),
            Cell::Float(value) => Slot::Float(value),
            Cell::Time(time) => {
                Slot::Time { second: time.as_second(), nanosecond: time.subsec_nanosecond() }
            }
        };
        self.counted_bytes += SCALAR_BYTES;
        self.push_slot(slot);
    }

    #[inline]
    fn push_slot(&mut self, slot: Slot) {
        self.last.slots.push(slot);
        if self.last.slots.len() == ROWS_IN_A_BLOCK * self.columns.len() {
            self.begin_block();
        }
    }

    /// A copy has no room to spare, and leaves the buffers to the next rows.
    #[cold]
    fn begin_block(&mut self) {
        if self.last.arena.len() > LARGEST_COPIED_BLOCK {
            return self.full.push(std::mem::take(&mut self.last));
        }
        self.full.push(self.last.clone());
        self.last.slots.clear();
        self.last.arena.clear();
    }

    /// Appends a time, as RFC 3339 text if no [`Timestamp`] can hold it.
    #[inline]
    pub(crate) fn push_time(&mut self, time: UnixTime) {
        match time.timestamp() {
            Some(time) => self.push(Cell::Time(time)),
            None => self.push(Cell::Text(time.distant_rfc3339().as_bytes())),
        }
    }

    /// Appends text that reads as a time if it is one, and keeps its spelling.
    pub(crate) fn push_spelled_time(&mut self, text: &[u8]) {
        match UnixTime::parse(text) {
            Some(time) if time.timestamp().is_none() => self.push_time(time),
            _ => {
                let (start, len) = self.store(text);
                self.push_slot(Slot::SpelledTime { start, len });
            }
        }
    }

    /// Gives `sink` the complete blocks, or returns false if there are too few.
    #[inline]
    pub(crate) fn hand_over(&mut self, sink: &dyn Sink) -> bool {
        if self.full.len() < BLOCKS_IN_A_PART {
            return false;
        }
        let full = std::mem::take(&mut self.full);
        self.handed_over += full.len() * ROWS_IN_A_BLOCK;
        sink.take(Self { full, ..Self::new(Arc::clone(&self.columns)) });
        true
    }

    /// Makes room for the first row, with `bytes` of text. Often it is the only one.
    #[inline]
    pub(crate) fn reserve_row(&mut self, bytes: usize) {
        if self.last.slots.capacity() == 0 {
            self.last.slots.reserve(self.columns.len());
            self.last.arena.reserve(bytes);
        }
    }

    #[inline]
    fn store(&mut self, bytes: &[u8]) -> (usize, u32) {
        let start = self.last.arena.len();
        self.last.arena.extend_from_slice(bytes);
        self.counted_bytes += bytes.len();
        (start, u32::try_from(bytes.len()).unwrap_or(u32::MAX))
    }

    /// The column names. Runs of a cached statement on one connection share one `Arc`.
    pub fn columns(&self) -> &Arc<[String]> {
        &self.columns
    }

    #[inline]
    pub fn len(&self) -> usize {
        let in_last = self.last.slots.len().checked_div(self.columns.len()).unwrap_or(0);
        self.full.len() * ROWS_IN_A_BLOCK + in_last
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Row<'_>> {
        let (number, width) = (index / ROWS_IN_A_BLOCK, self.columns.len());
        let block = if number == self.full.len() { &self.last } else { self.full.get(number)? };
        let start = index % ROWS_IN_A_BLOCK * width;
        Some(Row { block, slots: block.slots.get(start..start + width.max(1))? })
    }

    #[inline]
    pub fn iter(&self) -> RowIter<'_> {
        RowIter { rows: self, indexes: 0..self.len() }
    }

    /// A copy of the rows at `indexes`.
    #[must_use]
    #[doc(hidden)]
    pub fn only(&self, indexes: &[usize]) -> Self {
        let mut copy = Self::new(Arc::clone(&self.columns));
        for Row { block, slots } in indexes.iter().filter_map(|index| self.get(*index)) {
            for slot in slots {
                match *slot {
                    Slot::SpelledTime { start, len } => {
                        copy.push_spelled_time(block.stored(start, len))
                    }
                    slot => copy.push(block.cell(slot)),
                }
            }
        }
        copy
    }

    /// The memory that these rows hold, in bytes.
    #[doc(hidden)]
    pub fn heap_size(&self) -> usize {
        let size = |it: &Block| it.slots.capacity() * size_of::<Slot>() + it.arena.capacity();
        self.full.iter().chain([&self.last]).map(size).sum()
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rows").field("columns", &self.columns).field("len", &self.len()).finish()
    }
}

impl<'a> IntoIterator for &'a Rows {
    type Item = Row<'a>;
    type IntoIter = RowIter<'a>;

    fn into_iter(self) -> RowIter<'a> {
        self.iter()
    }
}

/// The iterator of [`Rows::iter`].
#[derive(Clone)]
pub struct RowIter<'a> {
    rows: &'a Rows,
    indexes: std::ops::Range<usize>,
}

impl<'a> Iterator for RowIter<'a> {
    type Item = Row<'a>;

    #[inline]
    fn next(&mut self) -> Option<Row<'a>> {
        self.rows.get(self.indexes.next()?)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Row<'a>> {
        self.rows.get(self.indexes.nth(n)?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indexes.size_hint()
    }
}

impl DoubleEndedIterator for RowIter<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.rows.get(self.indexes.next_back()?)
    }
}

impl ExactSizeIterator for RowIter<'_> {}

/// One row of [`Rows`].
#[derive(Clone, Copy)]
pub struct Row<'a> {
    block: &'a Block,
    slots: &'a [Slot],
}

impl<'a> Row<'a> {
    /// The cell at `index`, or `Null` past the end.
    #[inline]
    pub fn cell(&self, index: usize) -> Cell<'a> {
        self.slots.get(index).map_or(Cell::Null, |slot| self.block.cell(*slot))
    }

    /// The cell to bind when paging by this column. It differs from [`Row::cell`] where a time is
    /// stored as text (SQLite): only the stored spelling compares correctly with the other rows.
    #[doc(hidden)]
    pub fn key(&self, index: usize) -> Cell<'a> {
        match self.slots.get(index) {
            Some(&Slot::SpelledTime { start, len }) => Cell::Text(self.block.stored(start, len)),
            _ => self.cell(index),
        }
    }

    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell<'a>> + Clone + use<'a> {
        let block = self.block;
        self.slots.iter().map(move |slot| block.cell(*slot))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_come_back_as_pushed() {
        let before_1970 = "1969-12-31T23:59:59.25Z".parse().unwrap();
        let cells = [Cell::Text(b"ab"), Cell::Time(before_1970), Cell::Bytes(b"\0"), Cell::Null];
        let mut rows = Rows::new(["a".to_owned(), "b".to_owned()].into());
        cells.into_iter().for_each(|cell| rows.push(cell));
        assert_eq!(rows.iter().flat_map(|row| row.cells()).collect::<Vec<_>>(), cells);
        assert_eq!(rows.get(0).unwrap().cell(2), Cell::Null);
        assert!(rows.get(2).is_none() && rows.get(usize::MAX).is_none());
        assert_eq!(size_of::<Slot>(), 16);
    }

    #[test]
    fn rows_are_found_across_blocks() {
        for count in [ROWS_IN_A_BLOCK - 1, ROWS_IN_A_BLOCK, 2 * ROWS_IN_A_BLOCK + 1] {
            let mut rows = Rows::new(["a".to_owned(), "b".to_owned()].into());
            let texts: Vec<_> = (0..count).map(|index| index.to_string()).collect();
            for text in &texts {
                rows.push(Cell::Null);
                rows.push(Cell::Text(text.as_bytes()));
            }
            let expected = || texts.iter().map(|text| Cell::Text(text.as_bytes()));
            assert!(rows.len() == count && rows.get(count).is_none());
            assert!(rows.iter().map(|row| row.cell(1)).eq(expected()));
            assert!(
                rows.only(&[count - 1])
                    .iter()
                    .map(|row| row.cell(1))
                    .eq(expected().skip(count - 1))
            );
        }
    }
}
