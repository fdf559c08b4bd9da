//! What a feed knows: the rows, their recent changes, and who is listening. It does no I/O.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crisp_sql::Limits;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use super::entry::{Change, Entry};
use super::receipts::{self, Listed, Place, Receipts, Shown};
use crate::{Error, Key};

/// A watcher that is this many changes behind is closed rather than waited for.
const MAX_BACKLOG: usize = 50_000;

/// How long watchers wait in silence for polls to work again.
const MAX_OUTAGE: Duration = Duration::from_mins(1);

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
    /// Poll, and tell these how it went.
    Poll(Vec<PollWaiter>),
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
    /// When the last poll ended, unless a write is known to have outdated it.
    polled: Option<Instant>,
    failing_since: Option<Instant>,
    used: Instant,
    closed: bool,
}

impl FeedState {
    pub(super) fn new(history_size: usize, poll_limits: Limits) -> Self {
        let start = rand::random_range(1 << 62..3 << 61) & !1;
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
            polled: None,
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

    /// Notes that something was written that only a poll can report.
    pub(super) fn mark_stale(&mut self) {
        self.polled = None;
    }

    pub(super) fn close(&mut self) {
        self.closed = true;
        self.subscribers.clear();
        self.waiters.clear();
    }

    pub(super) fn next_step(&mut self, poll_interval: Duration) -> Step {
        let now = Instant::now();
        if !self.subscribers.is_empty() || !self.waiters.is_empty() {
            self.used = now;
        }
        self.subscribers.retain(|subscriber| !subscriber.batches.is_closed());
        self.receipts.evict();
        let tidy_up = now + receipts::LIFETIME / 3;
        let due = self.polled.map_or(now, |polled| polled + poll_interval);
        if self.closed {
            Step::Stop
        } else if !self.waiters.is_empty() || (!self.subscribers.is_empty() && due <= now) {
            self.polled = Some(now);
            self.written_during_poll = Some(HashSet::new());
            Step::Poll(std::mem::take(&mut self.waiters))
        } else {
            Step::SleepUntil(if self.subscribers.is_empty() { tidy_up } else { due.min(tidy_up) })
        }
    }

    /// Takes in all the rows, as a poll found them.
    pub(super) fn apply_poll(&mut self, mut polled: Objects) {
        self.failing_since = None;
        for key in self.end_poll() {
            match self.objects.get(&key) {
                Some(written) => polled.insert(key, written.clone()),
                None => polled.remove(&key),
            };
        }
        if !std::mem::replace(&mut self.primed, true) {
            self.objects = polled;
            self.complete_after = self.position;
            return;
        }
        let gone: Vec<Key> =
            self.objects.keys().filter(|key| !polled.contains_key(key)).cloned().collect();
        let observed = gone
            .into_iter()
            .map(|key| (key, None))
            .chain(polled.into_iter().map(|(key, row)| (key, Some(row))));
        let changes = observed.filter_map(|(key, row)| self.observe(key, row)).collect();
        self.broadcast(changes);
    }

    /// Watchers outlast a short outage. Of any other failure they are told, so that none waits in silence.
    pub(super) fn fail_poll(&mut self, error: &Error) {
        self.end_poll();
        let outage = self.failing_since.get_or_insert_with(Instant::now).elapsed();
        if !error.is_transient() || outage >= MAX_OUTAGE {
            self.subscribers
                .drain(..)
                .for_each(|subscriber| drop(subscriber.batches.send(Err(error.clone()))));
        }
    }

    fn end_poll(&mut self) -> HashSet<Key> {
        self.polled = self.polled.map(|_| Instant::now());
        self.written_during_poll.take().unwrap_or_default()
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
        let missed = if self.primed {
            self.observe(key.clone(), before)
        } else {
            self.replace(&key, before);
            None
        };
        let changes = missed.into_iter().chain(self.observe(key.clone(), after)).collect();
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

    fn observe(&mut self, key: Key, after: Option<Arc<Entry>>) -> Option<Arc<Change>> {
        if self.objects.get(&key) == after.as_ref() {
            return None;
        }
        let before = self.replace(&key, after.clone());
        self.sequence = (self.sequence | 1) + 1;
        self.position = self.sequence;
        let change = Arc::new(Change { position: self.position, key, before, after });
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
