//! The newest changes of a watched journal, read once for all its watchers. One that lags reads for itself.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep};

use super::changes::SharedBatch;
use super::record::{EventKind, integer, not_installed};
use super::{Journal, heads};
use crate::observation::{self, Observation, QueryResult};
use crate::plan::Plan;
use crate::watch::{MAX_OUTAGE, PAUSE_PER_WATCHER};
use crate::{Error, scalar};

/// The older batches go once all take more than this.
const MAX_BYTES: usize = 8 << 20;
const MAX_BATCHES: usize = 1024;

const RETRY: Duration = Duration::from_millis(250);

/// Its task runs for as long as anyone holds it.
pub(crate) struct Tail {
    pub(super) plan: Arc<Plan>,
    pub(super) state: watch::Sender<State>,
    wake: Arc<Notify>,
    /// Entries wait for a poll or a notification. Settling each as it comes would take a core from a busy application.
    may_settle: AtomicBool,
    /// The newest version that a watcher began with. The journal has it, unless a restore lost it.
    promised: AtomicI64,
}

#[derive(Default)]
pub(super) struct State {
    /// Each begins where the one before ends.
    batches: VecDeque<SharedBatch>,
    bytes: usize,
    pub end: i64,
    pub failure: Option<Error>,
}

impl State {
    fn start(&self) -> i64 {
        self.batches.front().map_or(self.end, |batch| batch.after)
    }

    /// `None` if changes after `version` have been dropped, or if it lies among them and is none of theirs.
    pub(super) fn after(&self, version: i64) -> Option<Vec<SharedBatch>> {
        let first = self.batches.partition_point(|batch| batch.through <= version);
        let is_placed = (self.batches.get(first))
            .is_none_or(|batch| batch.after == version || self.vouches_for(version));
        (version >= self.start() && is_placed)
            .then(|| self.batches.range(first..).cloned().collect())
    }

    /// Whether it shows that the journal issued `version`.
    pub(super) fn vouches_for(&self, version: i64) -> bool {
        version == self.start()
            || (self.batches.get(self.batches.partition_point(|batch| batch.through < version)))
                .is_some_and(|batch| batch.changes.iter().any(|change| change.version == version))
    }

    fn push(&mut self, batch: SharedBatch) {
        (self.end, self.bytes) = (batch.through, self.bytes + batch.heap_size());
        self.batches.push_back(batch);
        while self.batches.len() > 1 && (self.bytes > MAX_BYTES || self.batches.len() > MAX_BATCHES)
        {
            self.bytes -= self.batches.pop_front().map_or(0, |batch| batch.heap_size());
        }
    }
}

impl Journal {
    /// The running tail, or a new one that begins after `version`.
    pub(crate) fn tail(&self, plan: &Arc<Plan>, version: i64) -> Arc<Tail> {
        let mut known = self.tail.lock();
        if let Some(tail) = known.upgrade().filter(|tail| tail.is_running()) {
            tail.promised.fetch_max(version, SeqCst);
            return tail;
        }
        self.recent.lock().clear();
        let state = watch::Sender::new(State { end: version, ..State::default() });
        let tail = Arc::new(Tail {
            plan: plan.clone(),
            state,
            wake: Arc::default(),
            may_settle: true.into(),
            promised: version.into(),
        });
        *known = Arc::downgrade(&tail);
        drop(known);
        self.heads.follow(&tail, self.sql.heads());
        tokio::spawn(run(Arc::downgrade(&tail), plan.clone(), tail.wake.clone()));
        if plan.feeds.is_closed() {
            self.close();
        }
        tail
    }

    pub(super) fn running_tail(&self) -> Option<Arc<Tail>> {
        self.tail.lock().upgrade().filter(|tail| tail.is_running())
    }

    pub(crate) fn close(&self) {
        self.running_tail().inspect(|tail| tail.fail(Error::Closed));
    }

    pub(crate) fn watchers(&self) -> usize {
        self.running_tail().map_or(0, |tail| tail.state.receiver_count())
    }
}

impl Tail {
    /// Has it read the new versions.
    pub(super) fn wake(&self) {
        self.wake.notify_one();
    }

    /// Has it settle the entries too.
    pub(super) fn poll(&self) {
        self.may_settle.store(true, SeqCst);
        self.wake();
    }

    pub(super) fn promised(&self) -> i64 {
        self.promised.load(SeqCst)
    }

    pub(crate) fn is_running(&self) -> bool {
        self.state.borrow().failure.is_none()
    }

    pub(super) fn end(&self) -> i64 {
        self.state.borrow().end
    }

    pub(super) fn kind(&self) -> Option<i64> {
        self.plan.journal().map(|journal| journal.sql.id())
    }

    pub(super) fn interval(&self) -> Duration {
        let watch = &self.plan.spec.watch;
        watch.poll_interval.map_or(heads::INTERVAL, |_| watch.poll_interval())
    }

    fn fail(&self, error: Error) {
        self.state.send_modify(|state| state.failure = Some(error));
        self.wake();
    }

    /// Settles one batch if it may, and reads one. Returns whether there may be more to read.
    async fn step(&self, journal: &Journal) -> Result<bool, Error> {
        let (may_settle, promised) = (self.may_settle.swap(false, SeqCst), self.promised());
        let mut session = self.plan.own_session(None).await?;
        let backlog = session.ask(&journal.sql.backlog(), &[]).await?;
        let backlog = backlog.get(0).ok_or_else(not_installed)?;
        let (mut version, newest) = (integer(backlog.cell(0)), scalar::integer(backlog.cell(1)));
        if version < promised {
            return Err(Error::Expired(promised.to_string()));
        }
        if let Some(newest) = newest.filter(|_| may_settle) {
            let progress = journal.settle_oldest(&mut session, newest).await?;
            version = progress.version;
            if !progress.is_through {
                self.poll();
            }
        }
        session.end().await;
        if version == self.end() {
            return Ok(false);
        }
        self.plan.invalidate(None);
        if journal.is_scoped {
            self.state.send_modify(|state| state.end = version);
            self.plan.feeds.note_changes();
            return Ok(false);
        }
        let batch = journal.changes(&self.plan, self.end()).await?;
        journal.recent.lock().retain(|version, _| *version > batch.through);
        for change in &batch.changes {
            self.plan.report(Observation::Event(match change.kind {
                EventKind::Added => observation::Change::Added,
                EventKind::Modified => observation::Change::Modified,
                EventKind::Deleted => observation::Change::Deleted,
            }));
        }
        let has_more = !batch.is_last;
        if batch.through > batch.after {
            self.state.send_modify(|state| state.push(Arc::new(batch)));
        }
        Ok(has_more)
    }
}

impl Drop for Tail {
    fn drop(&mut self) {
        self.wake();
    }
}

async fn run(weak: Weak<Tail>, plan: Arc<Plan>, wake: Arc<Notify>) {
    let Some(journal) = plan.journal() else { return };
    let mut listener =
        plan.spec.watch.notify.as_ref().map(|it| plan.database.pool.listen(&it.channel));
    let mut failing_since = None;
    while let Some(tail) = weak.upgrade().filter(|tail| tail.is_running()) {
        let started = Instant::now();
        let outcome = tail.step(journal).await;
        let (result, duration) = (QueryResult::of(&outcome), started.elapsed());
        plan.report(Observation::Poll { incremental: true, result, duration });
        let pause = PAUSE_PER_WATCHER
            .saturating_mul(tail.state.receiver_count().try_into().unwrap_or(u32::MAX));
        match &outcome {
            Ok(_) => failing_since = None,
            Err(error) => {
                if failing_since.is_none() {
                    let cause = error.logged();
                    tracing::warn!(
                        projection = plan.name,
                        cause,
                        "the watch cannot read the journal"
                    );
                }
                let outage = failing_since.get_or_insert_with(Instant::now).elapsed();
                if !error.is_transient() || outage >= MAX_OUTAGE {
                    return tail.fail(error.clone());
                }
                tail.poll();
            }
        }
        drop(tail);
        // A timer cannot wait for less than a millisecond.
        if pause >= Duration::from_millis(1) {
            sleep(pause).await;
        }
        let notified = async {
            match &mut listener {
                Some(listener) => listener.changed().await,
                None => std::future::pending().await,
            }
        };
        match outcome {
            Ok(true) => {}
            Ok(false) => tokio::select! {
                () = wake.notified() => {}
                () = notified => {
                    plan.report(Observation::Notified);
                    weak.upgrade().inspect(|tail| tail.may_settle.store(true, SeqCst));
                }
            },
            Err(_) => sleep(RETRY).await,
        }
    }
}
