//! The pages that receipts name, with each row held about once.
//!
//! Equal pages are one. A page that differs in a few rows from an earlier one in its place holds only those, so a
//! table that is listed while it changes does not fill the memory with copies.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::part::Part;
use crate::record::ResultSet;

/// A page is held whole if more than one in so many of its rows are new.
const ROWS_FOR_A_NEW_ONE: usize = 4;

/// The rows that one page of a list showed.
#[derive(Debug)]
pub(crate) struct Shown {
    pub rows: Arc<ResultSet>,
    pub indexes: Vec<usize>,
    /// The hash of each object.
    pub contents: Vec<u64>,
}

impl Shown {
    /// Of the objects, in any order.
    pub(crate) fn hash(&self) -> u64 {
        self.contents.iter().fold(0, |sum, content| sum.wrapping_add(*content))
    }

    pub(super) fn size(&self) -> usize {
        self.rows.heap_size() + self.indexes.len() * (size_of::<usize>() + size_of::<u64>())
    }
}

/// A list, and how many of its rows come before the page.
pub(super) type Spot = (u64, u64);

#[derive(Debug)]
enum Form {
    Whole {
        rows: Arc<Part>,
        contents: Vec<u64>,
        spot: Spot,
    },
    /// It counts as a use of the page whose hash is `base`.
    Changed {
        base: u64,
        unchanged: Arc<Part>,
        new: Arc<Part>,
    },
}

#[derive(Debug)]
struct Kept {
    form: Form,
    bytes: usize,
    uses: usize,
}

#[derive(Debug, Default)]
pub(super) struct Pages {
    by_hash: HashMap<u64, Kept>,
    /// The hash of the latest whole page in each spot.
    bases: HashMap<Spot, u64>,
    bytes: usize,
}

impl Pages {
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Returns the hash by which it is read and released.
    pub(super) fn keep(&mut self, spot: Spot, page: &Shown) -> u64 {
        let hash = page.hash();
        if let Some(kept) = self.by_hash.get_mut(&hash) {
            kept.uses += 1;
            return hash;
        }
        let (form, bytes) = self.as_change(spot, page).unwrap_or_else(|| {
            self.bases.insert(spot, hash);
            let rows = Part::new(Arc::clone(&page.rows), page.indexes.clone());
            (Form::Whole { rows, contents: page.contents.clone(), spot }, page.size())
        });
        self.bytes += bytes;
        self.by_hash.insert(hash, Kept { form, bytes, uses: 1 });
        hash
    }

    /// With its size.
    fn as_change(&mut self, spot: Spot, page: &Shown) -> Option<(Form, usize)> {
        let base = *self.bases.get(&spot)?;
        let kept = self.by_hash.get_mut(&base)?;
        let Form::Whole { rows: earlier, contents, .. } = &kept.form else { return None };
        let [before, now]: [HashSet<&u64>; 2] =
            [contents, &page.contents].map(|contents| contents.iter().collect());
        let new = page.indexes.iter().zip(&page.contents).filter(|(_, it)| !before.contains(it));
        let new: Vec<_> = new.map(|(index, _)| *index).collect();
        if new.len() * ROWS_FOR_A_NEW_ONE > page.indexes.len() {
            return None;
        }
        kept.uses += 1;
        let unchanged = earlier.only(contents.iter().map(|content| now.contains(content)));
        let rows = page.rows.only(&new);
        let bytes = unchanged.own_size() + rows.heap_size();
        let new = Part::new(Arc::new(rows), (0..new.len()).collect());
        Some((Form::Changed { base, unchanged, new }, bytes))
    }

    /// Together they hold the page's rows, in no order.
    pub(super) fn parts(&self, hash: u64) -> Option<Vec<Arc<Part>>> {
        Some(match &self.by_hash.get(&hash)?.form {
            Form::Whole { rows, .. } => vec![Arc::clone(rows)],
            Form::Changed { unchanged, new, .. } => vec![Arc::clone(unchanged), Arc::clone(new)],
        })
    }

    pub(super) fn release(&mut self, hash: u64) {
        let Some(kept) = self.by_hash.get_mut(&hash) else { return };
        kept.uses -= 1;
        if kept.uses > 0 {
            return;
        }
        let Some(Kept { form, bytes, .. }) = self.by_hash.remove(&hash) else { return };
        self.bytes -= bytes;
        match form {
            Form::Changed { base, .. } => self.release(base),
            Form::Whole { spot, .. } if self.bases.get(&spot) == Some(&hash) => {
                self.bases.remove(&spot);
            }
            Form::Whole { .. } => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use crisp_sql::{Cell, Rows};

    use super::super::entry::Entry;
    use super::*;
    use crate::record::{ColumnId, Gaps, Position, Record};

    fn page(numbers: impl Iterator<Item = i64>) -> Arc<Shown> {
        let (mut rows, mut contents) =
            (Rows::new(["n", "pad"].map(String::from).into()), Vec::new());
        for number in numbers {
            rows.push(Cell::Int(number));
            rows.push(Cell::Text(&[b'x'; 300]));
            contents.push(xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes()));
        }
        let indexes = (0..rows.len()).collect();
        Arc::new(Shown {
            rows: Arc::new(ResultSet::from_parts(
                rows,
                vec![Position { value: 0, json: 0 }],
                Gaps::Rows(Vec::new()),
            )),
            indexes,
            contents,
        })
    }

    fn numbers(pages: &Pages, hash: u64) -> Vec<i64> {
        let entry = |record: Record<'_>| {
            let number = crate::scalar::integer(record.cell(ColumnId(0)))?;
            Some(Arc::new(Entry::example("a", number.try_into().ok()?)))
        };
        let entries = pages.parts(hash).unwrap().into_iter().flat_map(|part| part.entries(entry));
        let mut numbers: Vec<i64> =
            entries.map(|entry| entry.own_version().unwrap().parse().unwrap()).collect();
        numbers.sort_unstable();
        numbers
    }

    #[test]
    fn rows_are_let_go_once_a_watch_has_made_entries_of_them() {
        let (mut pages, shown) = (Pages::default(), page(0..100));
        let first = pages.keep((7, 0), &shown);
        let second = pages.keep((7, 0), &page(2..101));
        assert_eq!(Arc::strong_count(&shown.rows), 2);
        assert_eq!(numbers(&pages, second), Vec::from_iter(2..101));
        assert_eq!(Arc::strong_count(&shown.rows), 1);
        assert_eq!(numbers(&pages, first), Vec::from_iter(0..100));
    }

    #[test]
    fn a_page_that_changed_little_costs_little_and_outlives_the_one_that_it_shares_with() {
        let mut pages = Pages::default();
        let first = pages.keep((7, 0), &page(0..1000));
        let whole = pages.bytes();
        let second = pages.keep((7, 0), &page(5..1003));
        assert!(pages.bytes() < whole + whole / 10);
        let third = pages.keep((7, 0), &page(900..2000));
        assert!(pages.bytes() > 2 * whole);
        assert_eq!(numbers(&pages, first), Vec::from_iter(0..1000));

        pages.release(first);
        assert_eq!(numbers(&pages, second), Vec::from_iter(5..1003));
        assert_eq!(numbers(&pages, third), Vec::from_iter(900..2000));
        pages.release(second);
        pages.release(third);
        assert!(pages.bytes() == 0 && pages.by_hash.is_empty() && pages.bases.is_empty());
    }
}
