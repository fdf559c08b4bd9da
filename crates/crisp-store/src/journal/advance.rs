//! What a row's entries make of its record. It does no I/O.

use super::RowKey;
use super::record::{Digests, Event, EventKind, Head, Metadata, Record};

/// A row's entries, in sum.
#[derive(Clone, Debug, Default)]
pub(super) struct Entries {
    pub ids: Vec<i64>,
    inserts: usize,
    deletes: usize,
    updates: usize,
    /// The operations of the oldest and the newest that a trigger made.
    first: Option<u8>,
    last: Option<u8>,
}

impl Entries {
    /// In the order of their ids.
    pub(super) fn add(&mut self, id: i64, operation: u8) {
        self.ids.push(id);
        *match operation {
            b'i' => &mut self.inserts,
            b'd' => &mut self.deletes,
            b'u' => &mut self.updates,
            _ => return,
        } += 1;
        self.first.get_or_insert(operation);
        self.last = Some(operation);
    }

    /// Whether there is one deletion, and no insert.
    pub(super) fn is_one_deletion(&self) -> bool {
        (self.inserts, self.deletes) == (0, 1)
    }

    pub(super) fn has_updates(&self) -> bool {
        self.updates > 0
    }

    /// Whether a row under this key, if one is left, is another than before.
    pub(super) fn replaces(&self) -> bool {
        self.inserts + self.deletes > 0
    }
}

/// What a read under the lock found of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sight {
    /// As the entries left it.
    Seen(Digests),
    /// It has more entries than are settled now.
    Newer,
    /// It is gone, or hidden by a policy.
    Unseen,
}

/// A row that is being settled.
#[derive(Clone, Debug)]
pub(super) struct Subject {
    pub key: RowKey,
    pub record: Option<Record>,
    pub entries: Entries,
    pub sight: Sight,
    /// What a write through the API stores.
    pub metadata: Option<Metadata>,
    /// For a change that the spec's digest does not show.
    pub raises_generation: bool,
}

/// Issues versions.
pub(super) struct Counter {
    head: Head,
    pub events: Vec<Event>,
}

impl Counter {
    pub(super) fn new(head: Head) -> Self {
        Self { head, events: Vec::new() }
    }

    pub(super) fn newest(&self) -> i64 {
        self.events.last().map_or(self.head.version, |event| event.record.version)
    }

    /// The clock keeps a restored database from issuing a lost version again.
    pub(super) fn next(&self) -> i64 {
        (self.newest() + 1).max(self.head.clock)
    }

    fn issue(
        &mut self,
        key: &RowKey,
        kind: EventKind,
        record: &mut Record,
        old_labels: Option<String>,
    ) {
        record.version = self.next();
        let metadata = match kind {
            EventKind::Deleted => record.metadata.clone(),
            _ => Metadata {
                labels: old_labels.as_ref().and(record.metadata.labels.clone()),
                ..Metadata::default()
            },
        };
        let record = Record { metadata, seed: record.seed.clone(), ..*record };
        self.events.push(Event { key: key.clone(), kind, old_labels, record });
    }

    fn newborn(&self) -> Record {
        Record { born: Some(self.next()), generation: 1 - self.head.resets, ..Record::default() }
    }
}

impl Subject {
    /// Leaves the record as the entries make it, or none if the row is gone.
    pub(super) fn advance(&mut self, counter: &mut Counter) {
        let (existed, exists) = (self.existed(), self.exists());
        let is_replaced = self.entries.replaces();
        let mut kept = existed.then(|| self.record.take().unwrap_or_default());
        let ended = kept.take_if(|_| is_replaced || !exists);
        let passed_through = (!existed && !exists && is_replaced).then(|| counter.newborn());
        if let Some(mut record) = ended.or(passed_through) {
            counter.issue(&self.key, EventKind::Deleted, &mut record, None);
        }
        self.record = match kept {
            Some(record) => Some(self.modify(record, counter)),
            None if exists => Some(self.add(is_replaced, counter)),
            None => None,
        };
    }

    /// One statement that shifts keys may insert a key before it deletes it, so a row that is seen decides.
    fn exists(&self) -> bool {
        match (self.sight, self.entries.last) {
            (Sight::Seen(_), _) | (Sight::Newer, None) => true,
            (_, last) => last.is_some_and(|operation| operation != b'd'),
        }
    }

    fn existed(&self) -> bool {
        let Entries { inserts, deletes, first, .. } = self.entries;
        self.record.is_some()
            || match (self.sight, first) {
                // The comparison found a row with no record, unless this is a write of metadata alone.
                (_, None) => self.entries.ids.is_empty(),
                (Sight::Seen(_), _) => inserts <= deletes,
                (_, Some(first)) => first != b'i',
            }
    }

    /// A row that no trigger announced may have been listed already, so it keeps the uid that it had then.
    fn add(&mut self, is_inserted: bool, counter: &mut Counter) -> Record {
        let mut record = if is_inserted { counter.newborn() } else { Record::default() };
        record.metadata = self.metadata.take().unwrap_or_default();
        if let Sight::Seen(digests) = self.sight {
            record.digests = digests;
        }
        counter.issue(&self.key, EventKind::Added, &mut record, None);
        record
    }

    fn modify(&mut self, mut record: Record, counter: &mut Counter) -> Record {
        let digests = match self.sight {
            Sight::Seen(digests) => digests,
            Sight::Newer => record.digests,
            Sight::Unseen => Digests::default(),
        };
        let is_relinked =
            record.digests.links.zip(digests.links).is_some_and(|(old, new)| old != new);
        let is_updated = self.entries.has_updates() || is_relinked;
        let has_other_spec = self.sight != Sight::Newer
            && (digests.spec.is_none() || digests.spec != record.digests.spec);
        record.generation += i64::from(self.raises_generation || (is_updated && has_other_spec));
        record.digests = digests;
        let metadata = self.metadata.take().filter(|new| *new != record.metadata);
        // A watcher passes over the last event of a row that has any entry, so each entry must bring another.
        if self.entries.ids.is_empty() && !is_updated && metadata.is_none() {
            return record;
        }
        let old = metadata.map(|new| std::mem::replace(&mut record.metadata, new));
        let old_labels = old.map(|old| old.labels).filter(|old| *old != record.metadata.labels);
        let old_labels = old_labels.map(|labels| labels.unwrap_or_else(|| "{}".to_owned()));
        counter.issue(&self.key, EventKind::Modified, &mut record, old_labels);
        record
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEEN: Sight = Sight::Seen(Digests { spec: Some(1), links: Some(0) });

    fn settle(record: Option<Record>, operations: &str, sight: Sight) -> (String, Option<Record>) {
        let mut entries = Entries::default();
        operations.bytes().zip(1..).for_each(|(operation, id)| entries.add(id, operation));
        let mut subject = Subject {
            key: Vec::new(),
            record,
            entries,
            sight,
            metadata: None,
            raises_generation: false,
        };
        let mut counter = Counter::new(Head { version: 10, clock: 5, ..Head::default() });
        subject.advance(&mut counter);
        let versions = counter.events.iter().map(|event| event.record.version);
        assert!(versions.eq((11..).take(counter.events.len())));
        (counter.events.iter().map(|event| event.kind.letter()).collect(), subject.record)
    }

    #[test]
    fn entries_become_the_events_of_their_net_effect() {
        let cases = [
            ("uu", SEEN, "m"),
            ("iu", SEEN, "a"),
            ("ui", SEEN, "a"),
            ("di", SEEN, "da"),
            ("id", SEEN, "da"),
            ("id", Sight::Unseen, "d"),
            ("ud", Sight::Unseen, "d"),
            ("i", Sight::Unseen, "a"),
            ("c", SEEN, "a"),
            ("c", Sight::Unseen, ""),
        ];
        for (operations, sight, events) in cases {
            assert_eq!(settle(None, operations, sight).0, events, "{operations} {sight:?}");
        }
        assert_eq!(settle(Some(Record::default()), "c", Sight::Unseen).0, "d");
        assert_eq!(settle(Some(Record::default()), "c", SEEN).0, "m");
    }

    #[test]
    fn the_generation_rises_needlessly_only_once() {
        let first = settle(None, "u", SEEN).1;
        let second = settle(first.clone(), "u", SEEN).1;
        let other = Sight::Seen(Digests { spec: Some(2), links: Some(0) });
        let third = settle(second.clone(), "u", other).1;
        assert_eq!([first, second, third].map(|record| record.unwrap().generation), [2, 2, 3]);
    }
}
