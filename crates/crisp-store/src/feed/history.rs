//! Gives changes and receipts their positions, and remembers the latest changes.

use std::collections::VecDeque;
use std::sync::Arc;

use super::entry::{Change, Origin};
use super::row_version;

/// No position is lower.
pub(super) const FIRST_POSITION: u64 = 1 << 62;

pub(super) struct History {
    /// The last number given out. Changes take even numbers and receipts odd ones, so that a receipt that is gone
    /// cannot pass for a change. They start at random, far above any row's counter or clock.
    sequence: u64,
    position: u64,
    changes: VecDeque<Arc<Change>>,
    size: usize,
    /// Every change after this position is remembered.
    complete_after: u64,
}

impl History {
    pub(super) fn new(size: usize) -> Self {
        let start = rand::random_range(FIRST_POSITION..3 << 61) & !1;
        Self {
            sequence: start,
            position: start,
            changes: VecDeque::new(),
            size,
            complete_after: start,
        }
    }

    /// The position of the last change.
    pub(super) fn position(&self) -> u64 {
        self.position
    }

    /// The changes after `position` that are still known.
    pub(super) fn after(&self, position: u64) -> impl Iterator<Item = &Arc<Change>> + Clone {
        self.changes.range(self.changes.partition_point(|change| change.position <= position)..)
    }

    /// Whether `position` is a bookmark of this feed, after which no change has been forgotten.
    pub(super) fn reaches(&self, position: u64) -> bool {
        position.is_multiple_of(2) && (self.complete_after..=self.position).contains(&position)
    }

    pub(super) fn next_receipt(&mut self) -> u64 {
        self.sequence = (self.sequence + 1) | 1;
        self.sequence
    }

    pub(super) fn record(&mut self, change: Change) -> Arc<Change> {
        self.sequence = (self.sequence | 1) + 1;
        self.position = self.sequence;
        let change = Arc::new(Change { position: self.position, ..change });
        self.changes.push_back(change.clone());
        if self.changes.len() > self.size {
            self.complete_after =
                self.changes.pop_front().map_or(self.position, |oldest| oldest.position);
        }
        change
    }

    /// For when the rows have changed in ways that no change describes.
    pub(super) fn break_off(&mut self) {
        self.complete_after = self.position;
    }

    /// The version up to which a client that was sent `version` has had every change. An event of a write may have run
    /// ahead of changes that no poll had read yet.
    ///
    /// `None` if that write came before polls had read any version.
    pub(super) fn polled_through(&self, version: &str) -> Option<Arc<str>> {
        let mark = self.changes.iter().find_map(|change| match (&change.origin, &change.after) {
            (Origin::Write(mark), Some(row)) if row.own_version() == Some(version) => {
                Some(mark.clone())
            }
            _ => None,
        });
        let mark = mark.unwrap_or_else(|| Some(version.into()))?;
        Some(if row_version::is_newer(version, &mark) { mark } else { version.into() })
    }
}
