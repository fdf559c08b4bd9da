//! What a feed knows: the rows, their recent changes, and who is listening. It does no I/O.

use std::collections::HashSet;
use std::sync::Arc;

use tokio::sync::oneshot;
use tokio::time::Instant;

use super::entry::Change;
use super::held::Committed;
use super::history::History;
use super::pages::Shown;
use super::poll::{PollKind, Polled};
use super::receipts::{self, Listed, Place, Receipts};
use super::rows::{Objects, Rows};
use super::schedule::{Missed, Role, Schedule};
use super::subscribers::{Backlog, Subscribers, Subscription};
use super::{Settings, row_version};
use crate::Error;
use crate::observation::{self, Observation, Reporter};
use crate::plan::Plan;
use crate::watch::MAX_OUTAGE;

pub(super) type PollWaiter = oneshot::Sender<Result<(), Error>>;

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

/// Held by a watcher until it has subscribed.
pub(super) type Joining = Arc<()>;

pub(super) struct FeedState {
    settings: Settings,
    rows: Rows,
    pub history: History,
    receipts: Receipts,
    subscribers: Subscribers,
    joining: Joining,
    /// Held by each watcher that gets no bookmarks.
    unmarked: Arc<()>,
    waiters: Vec<PollWaiter>,
    schedule: Schedule,
    failing_since: Option<Instant>,
    used: Instant,
    closed: bool,
    reporter: Reporter,
}

impl FeedState {
    pub(super) fn new(settings: Settings, backlog: Backlog, reporter: Reporter) -> Self {
        Self {
            settings,
            rows: Rows::default(),
            history: History::new(settings.history_size),
            receipts: Receipts::new(settings.poll_limits),
            subscribers: Subscribers::new(backlog),
            joining: Joining::default(),
            unmarked: Arc::default(),
            waiters: Vec::new(),
            schedule: Schedule::new(settings.intervals),
            failing_since: None,
            used: Instant::now(),
            closed: false,
            reporter,
        }
    }

    pub(super) fn objects(&self) -> &Objects {
        &self.rows.objects
    }

    /// Whether polls are keeping the objects up to date.
    pub(super) fn is_live(&self) -> bool {
        self.rows.is_primed && self.failing_since.is_none() && self.is_watched()
    }

    pub(super) fn is_watched(&self) -> bool {
        !self.subscribers.is_empty()
    }

    pub(super) fn watchers(&self) -> usize {
        self.subscribers.count()
    }

    pub(super) fn is_resync_failing(&self) -> bool {
        self.is_watched() && self.since().is_some() && self.schedule.has_full_poll_failed()
    }

    pub(super) fn is_attended(&self) -> bool {
        self.is_watched() || Arc::strong_count(&self.joining) > 1
    }

    pub(super) fn is_idle(&self) -> bool {
        !self.is_attended() && self.waiters.is_empty() && self.used.elapsed() >= receipts::LIFETIME
    }

    pub(super) fn can_resume_from(&self, position: u64) -> bool {
        self.rows.is_primed && self.history.reaches(position)
    }

    pub(super) fn issue_receipt(&mut self, start: u64, place: Place, page: &Shown) -> u64 {
        self.used = Instant::now();
        let receipt = self.history.next_receipt();
        self.receipts.issue(receipt, start, place, page);
        receipt
    }

    pub(super) fn add_page(&mut self, receipt: u64, place: Place, page: &Shown) {
        self.used = Instant::now();
        self.receipts.add_page(receipt, place, page);
    }

    pub(super) fn receipt(&self, position: u64) -> Option<Listed> {
        self.receipts.get(position)
    }

    pub(super) fn begin_joining(&self) -> Joining {
        self.joining.clone()
    }

    /// For a watcher that resumes from its last event's version, so that no event may overtake an older change.
    pub(super) fn keep_order(&self) -> Arc<()> {
        self.unmarked.clone()
    }

    pub(super) fn subscribe(&mut self) -> Result<Subscription, Error> {
        if self.closed { Err(Error::Closed) } else { Ok(self.subscribers.add()) }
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

    pub(super) fn close(&mut self) {
        self.closed = true;
        self.subscribers.close(None);
        self.waiters.clear();
    }

    pub(super) fn next_step(&mut self, role: Role) -> Step {
        let now = Instant::now();
        self.subscribers.forget_departed();
        self.receipts.evict();
        self.release_overdue_writes();
        if self.is_attended() {
            self.used = now;
        }
        let due = match (self.waiters.is_empty(), self.is_watched()) {
            (false, _) => Some(now),
            (true, true) => Some(self.schedule.due(role)),
            (true, false) => None,
        };
        if self.closed {
            Step::Stop
        } else if due.is_some_and(|due| due <= now) {
            let wants_full = !self.waiters.is_empty() || self.schedule.is_full_poll_due();
            let since = self.since().filter(|_| !wants_full || self.schedule.is_behind());
            self.schedule.begin(PollKind::from_since(since.as_deref()));
            self.rows.begin_poll();
            let waiters =
                if since.is_none() { std::mem::take(&mut self.waiters) } else { Vec::new() };
            Step::Poll { since, waiters }
        } else {
            let tidy_up = now + receipts::LIFETIME / 3;
            Step::SleepUntil(due.into_iter().chain(self.next_release()).fold(tidy_up, Instant::min))
        }
    }

    pub(super) fn mark(&self) -> Option<Arc<str>> {
        self.rows.mark.clone()
    }

    /// The `:since` of an incremental poll, if one is possible.
    fn since(&self) -> Option<Arc<str>> {
        self.mark().filter(|_| self.settings.is_incremental)
    }

    /// Whether to read again rather than guess. If so, the poll begins anew.
    pub(super) fn restart_if_in_doubt(&mut self, polled: &Polled) -> bool {
        let is_in_doubt = self.rows.is_in_doubt(polled);
        if is_in_doubt {
            self.rows.begin_poll();
        }
        is_in_doubt
    }

    /// Takes in what a poll found. Cached reads go before any watcher hears of a change.
    ///
    /// Returns how many of the changes no incremental poll would have found.
    pub(super) fn apply_poll(&mut self, polled: Polled, plan: &Plan) -> usize {
        let kind = polled.kind;
        let resync_since = self.since().filter(|_| kind == PollKind::Full);
        let written: HashSet<_> = self.rows.held.keys().cloned().collect();
        let changes = self.rows.apply_poll(polled);
        self.schedule.succeed(kind);
        if self.since().is_some() {
            self.schedule.plan_resync();
        }
        self.failing_since = None;
        if !std::mem::replace(&mut self.rows.is_primed, true) {
            self.history.break_off();
        }

        let namespaces: HashSet<&str> =
            changes.iter().map(|change| change.key.namespace.as_str()).collect();
        namespaces.into_iter().for_each(|namespace| plan.invalidate(Some(namespace)));
        let polled = changes.iter().filter(|change| !written.contains(&change.key));
        let missed = resync_since
            .map_or(0, |since| polled.filter(|change| self.is_below(&since, change)).count());
        self.announce(changes);
        missed
    }

    fn is_below(&self, mark: &str, change: &Change) -> bool {
        match &change.after {
            Some(row) => row.own_version().is_none_or(|own| !row_version::is_newer(own, mark)),
            None => !self.settings.has_tombstones,
        }
    }

    /// Watchers outlast a short outage, and a failed resync. Of any other failure they are told, so that none waits in
    /// silence.
    pub(super) fn fail_poll(&mut self, kind: PollKind, error: &Error) {
        self.rows.abandon_poll();
        self.schedule.fail(kind);
        if self.rows.held.due().is_some() {
            self.schedule.retry_soon();
        }
        let is_resync = kind == PollKind::Full && self.since().is_some();
        if is_resync {
            self.schedule.fall_behind();
            self.schedule.plan_resync();
        }
        if is_resync && !error.is_transient() {
            return;
        }
        let outage = self.failing_since.get_or_insert_with(Instant::now).elapsed();
        if !is_resync && (!error.is_transient() || outage >= MAX_OUTAGE) {
            self.subscribers.close(Some(error));
        }
    }

    /// Takes in a committed write, or returns false if only a poll can report it.
    pub(super) fn apply_write(&mut self, write: Committed) -> bool {
        if !self.rows.can_take(&write) {
            return false;
        }
        if self.settings.has_tombstones && self.is_attended() {
            self.rows.held.hold(write);
            self.schedule.hurry();
        } else {
            self.release_overdue_writes();
            let changes = self.rows.apply_write(write);
            self.announce(changes);
        }
        true
    }

    /// When the held writes are to go ahead of a slow poll. While polls fail or order must be kept, they wait.
    pub(super) fn next_release(&self) -> Option<Instant> {
        let may_overtake = self.failing_since.is_none() && Arc::strong_count(&self.unmarked) == 1;
        self.rows.held.due().filter(|_| may_overtake)
    }

    /// With nobody to run ahead of, all are overdue.
    pub(super) fn release_overdue_writes(&mut self) {
        if !self.is_attended() || self.next_release().is_some_and(|due| due <= Instant::now()) {
            let writes = self.rows.held.release_all().into_iter();
            let changes = writes.flat_map(|write| self.rows.apply_write(write)).collect();
            self.announce(changes);
        }
    }

    fn announce(&mut self, changes: Vec<Change>) {
        for change in &changes {
            self.reporter.report(Observation::Event(match (&change.before, &change.after) {
                (None, _) => observation::Change::Added,
                (_, None) => observation::Change::Deleted,
                _ => observation::Change::Modified,
            }));
        }
        let changes = changes.into_iter().map(|change| self.history.record(change)).collect();
        self.subscribers.send(changes);
    }
}

#[cfg(test)]
mod tests {
    use super::super::entry::Entry;
    use super::super::schedule::Intervals;
    use super::*;

    #[tokio::test]
    async fn no_write_overtakes_a_slow_poll_while_a_watcher_has_no_bookmarks() {
        let settings = Settings {
            poll_limits: crisp_sql::Limits::new(10, 1000),
            intervals: Intervals { poll: MAX_OUTAGE, follower_poll: MAX_OUTAGE, resync: None },
            history_size: 10,
            is_incremental: true,
            has_tombstones: true,
        };
        let mut state = FeedState::new(settings, Backlog::default(), Default::default());
        let (_joining, order) = (state.begin_joining(), state.keep_order());
        let row = Arc::new(Entry::example("a", 1));
        state.apply_write(Committed { key: row.key().clone(), before: None, after: Some(row) });
        assert_eq!(state.next_release(), None);
        drop(order);
        assert!(state.next_release().is_some());
    }
}
