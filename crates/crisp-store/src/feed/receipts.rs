//! What recent lists showed, so that a watch from one can be sent exactly what that list lacks.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use crate::record::ResultSet;

/// How long after its last page a list can be watched from.
pub(super) const LIFETIME: Duration = Duration::from_secs(90);

/// Beyond this, the oldest receipts go early. Lists of unchanged rows share their pages, and cost next to nothing.
const MAX_BYTES: usize = 32 << 20;

/// Kept whatever their size, so that a large collection can be watched at all.
const MIN_RECEIPTS: usize = 4;

/// A rough cost of the bookkeeping for one page.
const PAGE_OVERHEAD: usize = 160;

/// The rows that one page of a list showed.
#[derive(Debug)]
pub(crate) struct Shown {
    pub rows: Arc<ResultSet>,
    pub indexes: Vec<usize>,
    /// Of the objects, in any order.
    pub hash: u64,
}

impl Shown {
    fn size(&self) -> usize {
        self.rows.heap_size() + self.indexes.capacity() * size_of::<usize>()
    }
}

#[derive(Debug)]
struct Receipt {
    /// The feed's position before the first page was read.
    start: u64,
    /// Each page's hash, after the number of rows before it. A page that is asked for again replaces itself.
    pages: Vec<(u64, u64)>,
    expires: Instant,
}

#[derive(Debug, Default)]
pub(super) struct Receipts {
    by_position: BTreeMap<u64, Receipt>,
    /// By hash, each with the number of its uses.
    pages: HashMap<u64, (Arc<Shown>, usize)>,
    bytes: usize,
}

impl Receipts {
    pub(super) fn issue(&mut self, position: u64, start: u64, page: &Arc<Shown>) {
        self.by_position
            .insert(position, Receipt { start, pages: Vec::new(), expires: Instant::now() });
        self.add_page(position, 0, page);
    }

    /// Does nothing if the list began elsewhere, or too long ago.
    pub(super) fn add_page(&mut self, position: u64, rows_before: u64, page: &Arc<Shown>) {
        let Some(receipt) = self.by_position.get_mut(&position) else { return };
        receipt.expires = Instant::now() + LIFETIME;
        let replaced: Vec<_> =
            receipt.pages.extract_if(.., |(before, _)| *before == rows_before).collect();
        receipt.pages.push((rows_before, page.hash));
        let (_, uses) = self.pages.entry(page.hash).or_insert_with(|| (page.clone(), 0));
        self.bytes += PAGE_OVERHEAD + if *uses == 0 { page.size() } else { 0 };
        *uses += 1;
        self.release(replaced);
        self.evict();
    }

    /// The position before the list, and its pages.
    pub(super) fn get(&self, position: u64) -> Option<(u64, Vec<Arc<Shown>>)> {
        let receipt = self.by_position.get(&position)?;
        let pages = receipt
            .pages
            .iter()
            .map(|(_, hash)| self.pages.get(hash).map(|(page, _)| page.clone()));
        Some((receipt.start, pages.collect::<Option<_>>()?))
    }

    pub(super) fn evict(&mut self) {
        let now = Instant::now();
        loop {
            let is_full = self.bytes > MAX_BYTES && self.by_position.len() > MIN_RECEIPTS;
            let oldest = self
                .by_position
                .first_entry()
                .filter(|oldest| is_full || oldest.get().expires <= now);
            let Some(oldest) = oldest else { return };
            let pages = oldest.remove().pages;
            self.release(pages);
        }
    }

    fn release(&mut self, pages: Vec<(u64, u64)>) {
        for (_, hash) in pages {
            self.bytes -= PAGE_OVERHEAD;
            let Some((page, uses)) = self.pages.get_mut(&hash) else { continue };
            *uses -= 1;
            if *uses == 0 {
                self.bytes -= page.size();
                self.pages.remove(&hash);
            }
        }
    }
}
