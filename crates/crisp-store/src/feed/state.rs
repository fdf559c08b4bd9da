//! What a feed knows: the rows, their recent changes, and who is listening. It does no I/O.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crisp_sql::Limits;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use super::entry::{Change, Entry, Origin};
use super::poll::{Polled, Tombstone};
use super::receipts::{self, Listed, Place, Receipts, Shown};
use super::row_version;
use super::schedule::{Intervals, Missed, Schedule};
use crate::reads::SharedReads;
use crate::{Error, Key};

/// A watcher that is this many changes behind is closed rather than waited for.
const MAX_BACKLOG: usize = 50_000;

/// How long watchers wait in silence for polls to work again.
const MAX_OUTAGE: Duration = Duration::from_mins(1);

/// No position is lower.
pub(super) const FIRST_POSITION: u64 = 1 << 62;

pub(super) type Objects = BTreeMap<Key, Arc<Entry>>;
pub(super) type Batch = Arc<[Arc<Change>]>;
pub(super) type PollWaiter = oneshot::Sender<Result<(), Error>>;

/// A watcher's end of a feed.
pub(super) struct Subscription {
    pub batches: mpsc::UnboundedReceiver<Result<Batch, Error>>,
    pub backlog: Arc<AtomicUsize>,
}

struct Subscriber {
    batches: mpsc::UnboundedSender<Result<Batch, Error>>,
    backlog: Arc<AtomicUsize>,
}

/// What the poller is to do next.
pub(super) enum Step {
    /// Poll, in full unless there is a `since`, and tell the waiters how it went.
    Poll {
        since: Option<Arc<str>>,
        waiters: Vec<PollWaiter>,
    },
    SleepUntil(Instant),
    Stop,
}

pub(super) struct FeedState {
    /// The last number given out. Changes take even numbers and receipts odd ones, so that a receipt that is gone
    /// cannot pass for a change. They start at random, far above any row's counter or clock.
    sequence: u64,
    position: u64,
    /// Complete only once `primed`.
    objects: Objects,
    primed: bool,
    history: VecDeque<Arc<Change>>,
    history_size: usize,
    /// The history holds every change after this position.
    complete_after: u64,
    receipts: Receipts,
    subscribers: Vec<Subscriber>,
    waiters: Vec<PollWaiter>,
    /// While a poll runs, the keys written since it began, of which it may hold an older state.
    written_during_poll: Option<HashSet<Key>>,
    schedule: Schedule,
    failing_since: Option<Instant>,
    used: Instant,
    closed: bool,
}

impl FeedState {
    pub(super) fn new(history_size: usize, poll_limits: Limits, intervals: Intervals) -> Self {
        let start = rand::random_range(FIRST_POSITION..3 << 61) & !1;
        Self {
            sequence: start,
            position: start,
            objects: Objects::new(),
            primed: false,
            history: VecDeque::new(),
            history_size,
            complete_after: start,
            receipts: Receipts::new(poll_limits),
            subscribers: Vec::new(),
            waiters: Vec::new(),
            written_during_poll: None,
            schedule: Schedule::new(intervals),
            failing_since: None,
            used: Instant::now(),
            closed: false,
        }
    }

    /// The position of the last change.
    pub(super) fn position(&self) -> u64 {
        self.position
    }

    pub(super) fn objects(&self) -> &Objects {
        &self.objects
    }

    /// Whether polls are keeping the objects up to date.
    pub(super) fn is_live(&self) -> bool {
        self.primed && self.failing_since.is_none() && self.is_watched()
    }

    pub(super) fn is_watched(&self) -> bool {
        self.subscribers.iter().any(|subscriber| !subscriber.batches.is_closed())
    }

    pub(super) fn is_idle(&self) -> bool {
        self.subscribers.is_empty()
            && self.waiters.is_empty()
            && self.used.elapsed() >= receipts::LIFETIME
    }

    /// The changes after `position` that are still known.
    pub(super) fn changes_after(
        &self,
        position: u64,
    ) -> impl Iterator<Item = &Arc<Change>> + Clone {
        self.history.range(self.history.partition_point(|change| change.position <= position)..)
    }

    /// Whether `position` is a bookmark of this feed, after which no change has been forgotten.
    pub(super) fn can_resume_from(&self, position: u64) -> bool {
        self.primed
            && position.is_multiple_of(2)
            && (self.complete_after..=self.position).contains(&position)
    }

    pub(super) fn issue_receipt(&mut self, start: u64, place: Place, page: &Arc<Shown>) -> u64 {
        self.used = Instant::now();
        self.sequence = (self.sequence + 1) | 1;
        self.receipts.issue(self.sequence, start, place, page);
        self.sequence
    }

    pub(super) fn add_page(&mut self, receipt: u64, place: Place, page: &Arc<Shown>) {
        self.used = Instant::now();
        self.receipts.add_page(receipt, place, page);
    }

    pub(super) fn receipt(&self, position: u64) -> Option<Listed> {
        self.receipts.get(position)
    }

    pub(super) fn subscribe(&mut self) -> Result<Subscription, Error> {
        if self.closed {
            return Err(Error::Closed);
        }
        let ((sender, receiver), backlog) =
            (mpsc::unbounded_channel(), Arc::<AtomicUsize>::default());
        self.subscribers.push(Subscriber { batches: sender, backlog: backlog.clone() });
        Ok(Subscription { batches: receiver, backlog })
    }

    /// Asks for a poll that begins after now.
    pub(super) fn request_poll(&mut self) -> oneshot::Receiver<Result<(), Error>> {
        let (sender, receiver) = oneshot::channel();
        self.waiters.extend((!self.closed).then_some(sender));
        receiver
    }

    /// Notes that there is something that only a poll can report.
    pub(super) fn note(&mut self, missed: Missed) {
        self.schedule.note(missed);
    }

    /// The version up to which a client that was sent `version` has had every change. An event of a write may run
    /// ahead of changes that no poll had read yet.
    ///
    /// `None` if that write came before polls had read any version.
    pub(super) fn polled_through(&self, version: &str) -> Option<Arc<str>> {
        let mark = self.history.iter().find_map(|change| match (&change.origin, &change.after) {
            (Origin::Write(mark), Some(row)) if row.own_version() == Some(version) => {
                Some(mark.clone())
            }
            _ => None,
        });
        let mark = mark.unwrap_or_else(|| Some(version.into()))?;
        Some(if row_version::is_newer(version, &mark) { mark } else { version.into() })
    }

    pub(super) fn close(&mut self) {
        self.closed = true;
        self.subscribers.clear();
        self.waiters.clear();
    }

    pub(super) fn next_step(&mut self) -> Step {
        let now = Instant::now();
        if !self.subscribers.is_empty() || !self.waiters.is_empty() {
            self.used = now;
        }
        self.subscribers.retain(|subscriber| !subscriber.batches.is_closed());
        self.receipts.evict();
        let tidy_up = now + receipts::LIFETIME / 3;
        let due = self.schedule.due().unwrap_or(now);
        if self.closed {
            Step::Stop
        } else if !self.waiters.is_empty() || (!self.subscribers.is_empty() && due <= now) {
            let is_full = !self.waiters.is_empty() || self.schedule.is_full_poll_due();
            let since = self.schedule.since().filter(|_| !is_full);
            self.schedule.begin(since.is_none());
            self.written_during_poll = Some(HashSet::new());
            Step::Poll { since, waiters: std::mem::take(&mut self.waiters) }
        } else {
            Step::SleepUntil(if self.subscribers.is_empty() { tidy_up } else { due.min(tidy_up) })
        }
    }

    /// Takes in what a poll found. Cached reads go before any watcher hears of a change.
    pub(super) fn apply_poll(&mut self, polled: Polled, reads: &SharedReads) {
        let written = self.written_during_poll.take().unwrap_or_default();
        let (is_full, rows, mut gone) = match polled {
            Polled::Changed { rows, tombstones } => (false, rows, tombstones),
            Polled::All(rows) => {
                let gone = self.objects.keys().filter(|key| !rows.contains_key(key));
                let gone = gone.map(|key| Tombstone { key: key.clone(), row: None }).collect();
                (true, rows, gone)
            }
        };
        self.move_mark(is_full, &rows, &gone, &written);
        self.schedule.end(is_full, true);
        self.failing_since = None;

        gone.retain(|tombstone| self.is_buried(tombstone, &rows));
        let buried: HashSet<Key> = gone.iter().map(|tombstone| tombstone.key.clone()).collect();
        let gone = gone
            .into_iter()
            .map(|Tombstone { key, row }| (key, None, row.map_or(Origin::Poll, Origin::Tombstone)));
        let rows = rows
            .into_iter()
            .filter(|(key, _)| !buried.contains(key))
            .map(|(key, row)| (key, Some(row), Origin::Poll));
        let is_news = |(key, row, _): &(Key, Option<Arc<Entry>>, Origin)| {
            !written.contains(key) && self.objects.get(key) != row.as_ref()
        };
        let mut news: Vec<_> = gone.chain(rows).filter(is_news).collect();
        if !std::mem::replace(&mut self.primed, true) {
            news.into_iter().for_each(|(key, row, _)| drop(self.replace(&key, row)));
            self.complete_after = self.position;
            return;
        }

        let namespaces: HashSet<&str> =
            news.iter().map(|(key, ..)| key.namespace.as_str()).collect();
        namespaces.into_iter().for_each(|namespace| reads.invalidate(Some(namespace)));
        // Oldest first, for a client that resumes from the version of its last event.
        news.sort_by_cached_key(|(_, row, origin)| {
            let row = if let Origin::Tombstone(row) = origin { Some(row) } else { row.as_ref() };
            row.map(|row| row.own_version().map(row_version::sort_key))
        });
        let changes = news
            .into_iter()
            .filter_map(|(key, row, origin)| self.observe(key, row, origin))
            .collect();
        self.broadcast(changes);
    }

    /// A tombstone of an earlier row by the same name is no news.
    fn is_buried(&self, tombstone: &Tombstone, polled: &Objects) -> bool {
        let live = polled.get(&tombstone.key).or(self.objects.get(&tombstone.key));
        match tombstone
            .row
            .as_ref()
            .and_then(|row| row.own_version())
            .zip(live.and_then(|row| row.own_version()))
        {
            // A row in the same snapshot may have been made again within one tick of the clock.
            Some((deleted, live)) if polled.contains_key(&tombstone.key) => {
                row_version::is_newer(deleted, live)
            }
            Some((deleted, live)) => !row_version::is_newer(live, deleted),
            None => !polled.contains_key(&tombstone.key),
        }
    }

    /// A row that was written during the poll is passed over. If the poll may have had the newer state of it, the mark
    /// stays, so that the next poll reads that again.
    fn move_mark(
        &mut self,
        is_full: bool,
        rows: &Objects,
        gone: &[Tombstone],
        written: &HashSet<Key>,
    ) {
        let is_outdated = |key: &Key, row: &Entry| {
            let versions = row
                .own_version()
                .zip(self.objects.get(key).and_then(|written| written.own_version()));
            versions.is_some_and(|(polled, written)| !row_version::is_newer(polled, written))
        };
        let tombstones = || gone.iter().filter_map(|tombstone| tombstone.row.as_ref());
        let mut polled = rows.values().chain(tombstones());
        if polled.any(|row| written.contains(row.key()) && !is_outdated(row.key(), row))
            || gone.iter().any(|tombstone| {
                written.contains(&tombstone.key) && self.objects.contains_key(&tombstone.key)
            })
        {
            return;
        }
        // A full poll starts afresh, since a restore can take versions back.
        let previous = self.schedule.mark.as_deref().filter(|_| !is_full);
        let versions = rows.values().chain(tombstones()).filter_map(|row| row.own_version());
        self.schedule.mark =
            row_version::highest(previous.into_iter().chain(versions)).map(Arc::from);
    }

    /// Watchers outlast a short outage, and a failed resync. Of any other failure they are told, so that none waits in
    /// silence.
    pub(super) fn fail_poll(&mut self, was_full: bool, error: &Error) {
        self.written_during_poll = None;
        self.schedule.end(was_full, false);
        if was_full && self.schedule.since().is_some() {
            return;
        }
        let outage = self.failing_since.get_or_insert_with(Instant::now).elapsed();
        if !error.is_transient() || outage >= MAX_OUTAGE {
            self.subscribers
                .drain(..)
                .for_each(|subscriber| drop(subscriber.batches.send(Err(error.clone()))));
        }
    }

    /// Takes in a committed write. `before` is itself news if plain SQL changed the row since the last poll.
    ///
    /// Returns false for a row that no poll has shown: it may be one that only `get` finds, so a poll must tell.
    pub(super) fn apply_write(
        &mut self,
        key: Key,
        before: Option<Arc<Entry>>,
        after: Option<Arc<Entry>>,
    ) -> bool {
        if self.primed && before.is_some() && !self.objects.contains_key(&key) {
            return false;
        }
        if let Some(written) = &mut self.written_during_poll {
            written.insert(key.clone());
        }
        let origin = Origin::Write(self.schedule.mark.clone());
        let missed = if self.primed {
            self.observe(key.clone(), before, origin.clone())
        } else {
            self.replace(&key, before);
            None
        };
        let changes = missed.into_iter().chain(self.observe(key.clone(), after, origin)).collect();
        self.broadcast(changes);
        // Until a poll is under way, rows would only pile up.
        if !self.primed && self.written_during_poll.is_none() {
            self.objects.remove(&key);
        }
        true
    }

    fn replace(&mut self, key: &Key, row: Option<Arc<Entry>>) -> Option<Arc<Entry>> {
        match row {
            Some(row) => self.objects.insert(key.clone(), row),
            None => self.objects.remove(key),
        }
    }

    fn observe(
        &mut self,
        key: Key,
        after: Option<Arc<Entry>>,
        origin: Origin,
    ) -> Option<Arc<Change>> {
        if self.objects.get(&key) == after.as_ref() {
            return None;
        }
        let before = self.replace(&key, after.clone());
        self.sequence = (self.sequence | 1) + 1;
        self.position = self.sequence;
        let change = Arc::new(Change { position: self.position, key, before, after, origin });
        self.history.push_back(change.clone());
        if self.history.len() > self.history_size {
            self.complete_after =
                self.history.pop_front().map_or(self.position, |oldest| oldest.position);
        }
        Some(change)
    }

    fn broadcast(&mut self, batch: Batch) {
        if !batch.is_empty() {
            self.subscribers.retain(|subscriber| {
                subscriber.backlog.fetch_add(batch.len(), Ordering::Relaxed) < MAX_BACKLOG
                    && subscriber.batches.send(Ok(batch.clone())).is_ok()
            });
        }
    }
}
