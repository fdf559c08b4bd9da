//! Turns changes of rows into one watcher's events, and brings a watcher from what it has to what the feed has.

use std::collections::HashMap;
use std::sync::Arc;

use super::entry::{Change, Entry, Origin};
use super::rows::Objects;
use crate::selection::Filter;
use crate::{EncodedObject, Key, WatchEvent};

/// The version and the selectors through which a watcher sees the rows.
#[derive(Debug)]
pub(super) struct Lens {
    pub version: usize,
    pub filter: Filter,
}

type Seen<'a> = Option<&'a Arc<EncodedObject>>;

impl Lens {
    pub(super) fn sees<'a>(&self, row: Option<&'a Arc<Entry>>) -> Seen<'a> {
        row?.in_version(self.version).filter(|object| self.filter.admits(object))
    }

    fn sees_alike(&self, left: Option<&Arc<Entry>>, right: Option<&Arc<Entry>>) -> bool {
        self.sees(left).map(|object| object.json()) == self.sees(right).map(|object| object.json())
    }

    /// Appends the events that take a watcher from `before` to `after`.
    pub(super) fn report(
        &self,
        before: Option<&Arc<Entry>>,
        after: Option<&Arc<Entry>>,
        events: &mut Vec<WatchEvent>,
    ) {
        match (self.sees(before), self.sees(after)) {
            (None, None) => {}
            (None, Some(new)) => events.push(WatchEvent::Added(new.clone())),
            (Some(old), Some(new)) if old.uid() != new.uid() => {
                events.extend([WatchEvent::Deleted(old.clone()), WatchEvent::Added(new.clone())]);
            }
            (Some(old), Some(new)) if old.json() == new.json() => {}
            (Some(_), Some(new)) => events.push(WatchEvent::Modified(new.clone())),
            (Some(old), None) => events.push(WatchEvent::Deleted(
                match after.and_then(|row| row.in_version(self.version)) {
                    Some(unselected) => Arc::new(old.at_version(unselected.resource_version())),
                    None => old.clone(),
                },
            )),
        }
    }

    pub(super) fn report_change(&self, change: &Change, events: &mut Vec<WatchEvent>) {
        let last = if let Origin::Tombstone(row) = &change.origin {
            row.in_version(self.version)
        } else {
            None
        };
        match last.filter(|_| self.sees(change.before.as_ref()).is_some()) {
            Some(last) => events.push(WatchEvent::Deleted(last.clone())),
            None => self.report(change.before.as_ref(), change.after.as_ref(), events),
        }
    }

    /// Replays the changes since a list began onto what it showed, leaving out those that it had seen.
    ///
    /// A row that the list showed in none of its known states is left alone, since those may all be older.
    pub(super) fn replay<'a>(
        &self,
        view: &mut Objects,
        changes: impl Iterator<Item = &'a Arc<Change>> + Clone,
        events: &mut Vec<WatchEvent>,
    ) {
        // For each key, the position of the first state that equals the list's.
        let mut seen_through: HashMap<&Key, u64> = HashMap::new();
        for change in changes.clone() {
            let listed = view.get(&change.key);
            if self.sees_alike(listed, change.before.as_ref()) {
                seen_through.entry(&change.key).or_insert(change.position - 1);
            } else if self.sees_alike(listed, change.after.as_ref()) {
                seen_through.entry(&change.key).or_insert(change.position);
            }
        }
        for change in changes.filter(|change| {
            seen_through.get(&change.key).is_some_and(|seen| change.position > *seen)
        }) {
            let before = match &change.after {
                Some(after) => view.insert(change.key.clone(), after.clone()),
                None => view.remove(&change.key),
            };
            self.report(before.as_ref(), change.after.as_ref(), events);
        }
    }

    /// The events that turn `view` into `objects`: deletions first, each group in key order.
    pub(super) fn difference(&self, view: &Objects, objects: &Objects) -> Vec<WatchEvent> {
        let mut events = Vec::new();
        for (_, gone) in view.iter().filter(|(key, _)| !objects.contains_key(key)) {
            self.report(Some(gone), None, &mut events);
        }
        for (key, row) in objects {
            self.report(view.get(key), Some(row), &mut events);
        }
        events
    }
}
