//! Some rows that a list showed, as a receipt keeps them.
//!
//! They are kept as they were read, which costs the list nothing. A watch needs them as entries, most of which the
//! feed has too, so these then take their place.

use std::sync::Arc;

use parking_lot::Mutex;

use super::entry::Entry;
use crate::record::{Record, ResultSet};

/// Rows are kept if their entries are more times as large.
const MOST_GROWTH: usize = 3;

#[derive(Clone, Debug)]
enum Source {
    Rows(Arc<ResultSet>),
    /// One for each of those rows, if it can be mapped.
    Entries(Arc<[Option<Arc<Entry>>]>),
}

#[derive(Debug)]
pub(super) struct Part {
    source: Arc<Mutex<Source>>,
    indexes: Vec<usize>,
}

impl Part {
    pub(super) fn new(rows: Arc<ResultSet>, indexes: Vec<usize>) -> Arc<Self> {
        Arc::new(Self { source: Arc::new(Mutex::new(Source::Rows(rows))), indexes })
    }

    /// Those of its rows for which `verdicts` is true. They are not copied.
    pub(super) fn only(&self, verdicts: impl Iterator<Item = bool>) -> Arc<Self> {
        let wanted = self.indexes.iter().zip(verdicts).filter(|(_, is_wanted)| *is_wanted);
        let indexes = wanted.map(|(index, _)| *index).collect();
        Arc::new(Self { source: Arc::clone(&self.source), indexes })
    }

    /// Without the rows themselves.
    pub(super) fn own_size(&self) -> usize {
        self.indexes.capacity() * size_of::<usize>()
    }

    pub(super) fn entries(
        &self,
        mut entry: impl FnMut(Record<'_>) -> Option<Arc<Entry>>,
    ) -> Vec<Arc<Entry>> {
        let (source, indexes) = (self.source.lock().clone(), self.indexes.iter());
        let entries = match source {
            Source::Entries(entries) => entries,
            // A selector has left few of them.
            Source::Rows(rows) if 2 * self.indexes.len() < rows.len() => {
                return indexes.filter_map(|index| entry(rows.get(*index)?)).collect();
            }
            Source::Rows(rows) => {
                let entries: Arc<[_]> = rows.iter().map(entry).collect();
                // The receipt may outlive the feed's use of them, and is charged for the rows.
                let size: usize = entries.iter().flatten().map(|entry| entry.heap_size()).sum();
                if size <= MOST_GROWTH * rows.heap_size() {
                    *self.source.lock() = Source::Entries(Arc::clone(&entries));
                }
                entries
            }
        };
        indexes.filter_map(|index| entries.get(*index)?.clone()).collect()
    }
}
