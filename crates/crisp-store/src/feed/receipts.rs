//! What recent lists showed, so that a watch from one can be sent exactly what that list lacks.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crisp_sql::Limits;
use tokio::time::Instant;

use super::pages::{Pages, Shown};
use super::part::Part;

/// How long after its last page a list can be watched from.
pub(super) const LIFETIME: Duration = Duration::from_secs(90);

/// Beyond this, or twice the largest list, the oldest receipts go early.
const MAX_BYTES: usize = 32 << 20;

/// A rough cost of the bookkeeping for one page.
const PAGE_OVERHEAD: usize = 160;

/// Where a page stands in its list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// A hash of the caller and the selection. A token is the client's word, and must not reach another's receipt.
    pub list: u64,
    pub rows_before: u64,
    /// `None` on the last page.
    pub rows_after: Option<u64>,
}

/// What is known of a list.
pub(super) enum Listed {
    /// The feed's position before the first page was read, and the pages.
    Whole { start: u64, pages: Vec<Arc<Part>> },
    /// The client may hold rows that this process knows nothing of: another replica served a page, or the list is
    /// larger than a poll can be.
    InPart,
}

#[derive(Debug)]
struct Receipt {
    start: u64,
    pages: Vec<(Place, u64)>,
    rows: usize,
    bytes: usize,
    expires: Instant,
}

#[derive(Debug)]
pub(super) struct Receipts {
    by_position: BTreeMap<u64, Receipt>,
    pages: Pages,
    /// How many pages the receipts name.
    named: usize,
    largest: usize,
    poll_limits: Limits,
}

impl Receipts {
    pub(super) fn new(poll_limits: Limits) -> Self {
        Self {
            by_position: BTreeMap::new(),
            pages: Pages::default(),
            named: 0,
            largest: 0,
            poll_limits,
        }
    }

    pub(super) fn issue(&mut self, position: u64, start: u64, place: Place, page: &Shown) {
        let receipt =
            Receipt { start, pages: Vec::new(), rows: 0, bytes: 0, expires: Instant::now() };
        self.by_position.insert(position, receipt);
        self.append(position, place, page);
    }

    /// Does nothing unless the page follows one of the same list. A page that is asked for again replaces itself and
    /// those after it.
    pub(super) fn add_page(&mut self, position: u64, place: Place, page: &Shown) {
        let Some(receipt) = self.by_position.get_mut(&position) else { return };
        let leads_here = |(earlier, _): &(Place, u64)| {
            earlier.list == place.list && earlier.rows_after == Some(place.rows_before)
        };
        if let Some(previous) = receipt.pages.iter().rposition(leads_here) {
            let replaced = receipt.pages.split_off(previous + 1);
            self.release(replaced);
            self.append(position, place, page);
        }
    }

    fn append(&mut self, position: u64, place: Place, page: &Shown) {
        let Some(receipt) = self.by_position.get_mut(&position) else { return };
        receipt.expires = Instant::now() + LIFETIME;
        receipt.rows += page.indexes.len();
        receipt.bytes += page.size();
        // Buffers have room to spare, which the limit on values does not count.
        if receipt.rows > self.poll_limits.max_rows
            || receipt.bytes / 2 > self.poll_limits.max_bytes
        {
            let pages = std::mem::take(&mut receipt.pages);
            return self.release(pages);
        }
        receipt.pages.push((place, self.pages.keep((place.list, place.rows_before), page)));
        self.largest = self.largest.max(receipt.bytes);
        self.named += 1;
        self.evict();
    }

    pub(super) fn get(&self, position: u64) -> Option<Listed> {
        let Receipt { start, pages, .. } = self.by_position.get(&position)?;
        // Clients ask for one row to get just a version, and mean to read no further.
        if !pages.last().is_some_and(|(last, _)| matches!(last.rows_after, None | Some(1))) {
            return Some(Listed::InPart);
        }
        let parts: Vec<_> =
            pages.iter().map(|(_, hash)| self.pages.parts(*hash)).collect::<Option<_>>()?;
        Some(Listed::Whole { start: *start, pages: parts.concat() })
    }

    pub(super) fn evict(&mut self) {
        let now = Instant::now();
        loop {
            let bytes = self.pages.bytes() + self.named * PAGE_OVERHEAD;
            let is_full = bytes > MAX_BYTES.max(2 * self.largest + MAX_BYTES / 8);
            let oldest = self
                .by_position
                .first_entry()
                .filter(|oldest| is_full || oldest.get().expires <= now);
            let Some(oldest) = oldest else { return };
            let pages = oldest.remove().pages;
            self.release(pages);
        }
    }

    fn release(&mut self, pages: Vec<(Place, u64)>) {
        self.named -= pages.len();
        pages.into_iter().for_each(|(_, hash)| self.pages.release(hash));
    }
}
