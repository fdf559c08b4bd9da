//! The rows as a feed has shown them, and the changes that polls and writes make to that.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::entry::{Change, Entry, Origin};
use super::held::{Committed, HeldWrite, HeldWrites};
use super::poll::{PollKind, Polled, Tombstone};
use super::row_version;
use crate::Key;

pub(super) type Objects = BTreeMap<Key, Arc<Entry>>;

#[derive(Default)]
pub(super) struct Rows {
    /// Complete only once `is_primed`.
    pub objects: Objects,
    pub is_primed: bool,
    /// The highest version that polls have read. Writes never move it.
    pub mark: Option<Arc<str>>,
    pub held: HeldWrites,
    /// While a poll runs, the keys written since it began, of which it may hold an older state.
    written_during_poll: Option<HashSet<Key>>,
}

impl Rows {
    pub(super) fn begin_poll(&mut self) {
        self.written_during_poll = Some(HashSet::new());
        self.held.begin_poll();
    }

    pub(super) fn abandon_poll(&mut self) {
        self.written_during_poll = None;
    }

    /// False for a row that no poll has shown: it may be one that only `get` finds, so a poll must tell.
    pub(super) fn can_take(&self, write: &Committed) -> bool {
        !self.is_primed
            || write.before.is_none()
            || self.objects.contains_key(&write.key)
            || self.held.keys().any(|key| *key == write.key)
    }

    /// Takes in a write that does not wait for a poll.
    pub(super) fn apply_write(
        &mut self,
        Committed { key, before, after }: Committed,
    ) -> Vec<Change> {
        if let Some(written) = &mut self.written_during_poll {
            written.insert(key.clone());
        }
        let origin = Origin::Write(self.mark.clone());
        let missed = self.set(key.clone(), before, origin.clone()).filter(|_| self.is_primed);
        let changes = missed.into_iter().chain(self.set(key.clone(), after, origin)).collect();
        // Until a poll is under way, rows would only pile up.
        if !self.is_primed && self.written_during_poll.is_none() {
            self.objects.remove(&key);
        }
        changes
    }

    /// Whether the poll lacks a row that was written while it ran, and may have been read before or after that.
    pub(super) fn is_in_doubt(&self, polled: &Polled) -> bool {
        let mark = self.mark_after(polled);
        self.held.iter().any(|held| !held.runs_ahead_of(mark.as_deref()) && doubts(polled, held))
    }

    /// Takes in what a poll found, and the held writes that it has caught up with. Oldest first, for a client that
    /// resumes from the version of its last event.
    pub(super) fn apply_poll(&mut self, mut polled: Polled) -> Vec<Change> {
        let mut written = self.written_during_poll.take().unwrap_or_default();
        let mark = self.mark_after(&polled);
        let released = self.held.release_through(mark.as_deref());
        let keys = |is: fn(&Polled, &HeldWrite) -> bool| -> HashSet<Key> {
            let matching = released.iter().filter(|held| is(&polled, held));
            matching.map(|held| held.write.key.clone()).collect()
        };
        written.extend(keys(doubts));
        let outdated = keys(is_outdated_by);

        let mut changes = Vec::new();
        for HeldWrite { write, .. } in released {
            changes.extend(self.set(write.key.clone(), write.before, Origin::Poll));
            changes.extend(self.set(write.key, write.after, Origin::Poll));
        }
        if polled.kind == PollKind::Full {
            let gone = self.objects.keys().filter(|key| !polled.rows.contains_key(key));
            polled.tombstones = gone.map(|key| Tombstone { key: key.clone(), row: None }).collect();
        }
        if !self.may_pass_over_news(&polled, &written) {
            self.mark = mark;
        }
        changes.extend(self.bury(&mut polled, &written));
        let is_current = |key: &Key| !written.contains(key) && !outdated.contains(key);
        let rows = polled.rows.into_iter().filter(|(key, _)| is_current(key));
        changes.extend(rows.filter_map(|(key, row)| self.set(key, Some(row), Origin::Poll)));
        if self.is_primed { in_version_order(changes) } else { Vec::new() }
    }

    /// Takes in the tombstones, and drops the polled rows that they outdate. The deletion of a row whose write is
    /// still held is above the mark, and is left to the next poll.
    fn bury(&mut self, polled: &mut Polled, written: &HashSet<Key>) -> Vec<Change> {
        let held: HashSet<Key> = self.held.keys().cloned().collect();
        let mut tombstones = std::mem::take(&mut polled.tombstones);
        tombstones.retain(|tombstone| self.is_buried(tombstone, &polled.rows));
        let mut changes = Vec::new();
        for Tombstone { key, row } in tombstones {
            polled.rows.remove(&key);
            if !written.contains(&key) && !held.contains(&key) {
                changes.extend(self.set(key, None, row.map_or(Origin::Poll, Origin::Tombstone)));
            }
        }
        changes
    }

    /// A full poll starts afresh, since a restore can take versions back.
    fn mark_after(&self, polled: &Polled) -> Option<Arc<str>> {
        let previous = self.mark.as_deref().filter(|_| polled.kind == PollKind::Incremental);
        let versions = polled.entries().filter_map(|row| row.own_version());
        row_version::highest(previous.into_iter().chain(versions)).map(Arc::from)
    }

    /// Rows that were written during the poll are passed over. If the poll may have had the newer state of one, the
    /// mark must stay, so that the next poll reads that again.
    fn may_pass_over_news(&self, polled: &Polled, written: &HashSet<Key>) -> bool {
        let is_outdated = |row: &Entry| {
            let written = self.objects.get(row.key()).and_then(|written| written.own_version());
            row.own_version()
                .zip(written)
                .is_some_and(|(polled, written)| !row_version::is_newer(polled, written))
        };
        polled.entries().any(|row| written.contains(row.key()) && !is_outdated(row))
            || polled.tombstones.iter().any(|Tombstone { key, .. }| {
                written.contains(key) && self.objects.contains_key(key)
            })
    }

    /// A tombstone of an earlier row by the same name is no news.
    fn is_buried(&self, tombstone: &Tombstone, polled: &Objects) -> bool {
        let live = polled.get(&tombstone.key).or(self.objects.get(&tombstone.key));
        let deleted = tombstone.row.as_ref().and_then(|row| row.own_version());
        match deleted.zip(live.and_then(|row| row.own_version())) {
            // A row in the same snapshot may have been made again within one tick of the clock.
            Some((deleted, live)) if polled.contains_key(&tombstone.key) => {
                row_version::is_newer(deleted, live)
            }
            Some((deleted, live)) => !row_version::is_newer(live, deleted),
            None => !polled.contains_key(&tombstone.key),
        }
    }

    /// The change has yet to be given its position.
    fn set(&mut self, key: Key, after: Option<Arc<Entry>>, origin: Origin) -> Option<Change> {
        if self.objects.get(&key) == after.as_ref() {
            return None;
        }
        let before = match &after {
            Some(row) => self.objects.insert(key.clone(), row.clone()),
            None => self.objects.remove(&key),
        };
        Some(Change { position: 0, key, before, after, origin })
    }
}

/// The poll says that the row is gone, and may have been read before or after the write.
fn doubts(polled: &Polled, held: &HeldWrite) -> bool {
    let Committed { key, after, .. } = &held.write;
    let has_tombstone = || polled.tombstones.iter().any(|tombstone| tombstone.key == *key);
    !held.precedes_poll
        && after.is_some()
        && !polled.rows.contains_key(key)
        && (polled.kind == PollKind::Full || has_tombstone())
}

/// The poll's row may be from before the write.
fn is_outdated_by(polled: &Polled, held: &HeldWrite) -> bool {
    let polled = polled.rows.get(&held.write.key).and_then(|row| row.own_version());
    let versions = polled.zip(held.write.version());
    !held.precedes_poll
        && !versions.is_some_and(|(polled, written)| row_version::is_newer(polled, written))
}

/// A deletion with no version goes as early as it can.
fn in_version_order(changes: Vec<Change>) -> Vec<Change> {
    row_version::in_order(changes, |change| {
        (Some(&change.key), change.shown().map(|row| row.own_version().unwrap_or_default()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(version: u32) -> Option<Arc<Entry>> {
        Some(Arc::new(Entry::example("a", version)))
    }

    fn key() -> Key {
        row(0).unwrap().key().clone()
    }

    fn polled(kind: PollKind, row: Option<Arc<Entry>>, tombstone: Option<Arc<Entry>>) -> Polled {
        let tombstones = tombstone.map(|row| Tombstone { key: key(), row: Some(row) });
        Polled {
            kind,
            rows: row.map(|row| (key(), row)).into_iter().collect(),
            tombstones: tombstones.into_iter().collect(),
        }
    }

    /// With `a` at version 5.
    fn primed() -> Rows {
        let mut rows = Rows::default();
        rows.apply_poll(polled(PollKind::Full, row(5), None));
        rows.is_primed = true;
        rows
    }

    fn versions(changes: &[Change]) -> Vec<Option<&str>> {
        changes.iter().map(|change| change.after.as_ref()?.own_version()).collect()
    }

    #[test]
    fn a_tombstone_does_not_bury_a_row_made_again_within_one_tick() {
        let mut rows = primed();
        rows.held.hold(Committed { key: key(), before: row(5), after: None });
        rows.begin_poll();
        rows.held.hold(Committed { key: key(), before: None, after: row(7) });
        let before_the_create = polled(PollKind::Incremental, None, row(7));
        assert!(rows.is_in_doubt(&before_the_create));
        assert_eq!(versions(&rows.apply_poll(before_the_create)), [None, Some("7")]);
    }

    #[test]
    fn a_poll_does_not_report_a_deletion_before_the_writes_that_it_holds_back() {
        let mut rows = primed();
        rows.begin_poll();
        rows.held.hold(Committed { key: key(), before: row(5), after: row(12) });
        rows.held.hold(Committed { key: key(), before: row(12), after: None });
        assert!(rows.apply_poll(polled(PollKind::Full, None, None)).is_empty());
        rows.begin_poll();
        assert_eq!(
            versions(&rows.apply_poll(polled(PollKind::Full, None, None))),
            [Some("12"), None]
        );
    }
}
