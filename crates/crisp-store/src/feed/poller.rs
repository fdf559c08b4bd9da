//! A feed's task: it polls while anyone watches, and ends once the feed has been idle for a while.

use std::pin::pin;
use std::sync::Arc;

use tokio::time::{Instant, sleep_until, timeout_at};

use super::notifications::Listening;
use super::poll::{PollKind, Polled};
use super::state::Step;
use super::{Feed, poll};
use crate::Error;
use crate::journal::Tail;
use crate::observation::Observation;
use crate::plan::Plan;

pub(super) async fn run(plan: Arc<Plan>, feed: Arc<Feed>) {
    let mut poller = Poller { plan, feed, listening: None, tail: None, failures: [None, None] };
    loop {
        let step = poller.feed.state.lock().next_step(poller.plan.feeds.role());
        match step {
            Step::Poll { since, waiters } => {
                let outcome = poller.poll(since.as_deref()).await;
                waiters.into_iter().for_each(|waiter| drop(waiter.send(outcome.clone())));
            }
            Step::SleepUntil(_) if poller.plan.feeds.retire(&poller.feed) => return,
            Step::SleepUntil(time) => poller.sleep_until(time).await,
            Step::Stop => return,
        }
    }
}

struct Poller {
    plan: Arc<Plan>,
    feed: Arc<Feed>,
    /// Only while someone watches.
    listening: Option<Listening>,
    /// Likewise, if there is a journal. It has the feeds poll whenever that has news.
    tail: Option<Arc<Tail>>,
    /// Why the last incremental and the last full poll failed, so that only a change is logged.
    failures: [Option<String>; 2],
}

impl Poller {
    async fn sleep_until(&mut self, time: Instant) {
        let (is_watched, journal) = (self.feed.state.lock().is_watched(), self.plan.journal());
        self.tail = journal.filter(|_| is_watched).map(|journal| journal.tail(&self.plan, 0));
        let notify =
            self.plan.spec.watch.notify.as_ref().filter(|_| is_watched && journal.is_none());
        self.listening =
            notify.map(|notify| self.plan.feeds.notifications.listen(&self.plan, &notify.channel));
        drop(timeout_at(time, self.feed.wake.notified()).await);
    }

    async fn poll(&mut self, since: Option<&str>) -> Result<(), Error> {
        let kind = PollKind::from_since(since);
        let mut polled = self.read(since).await;
        self.log_change(kind, polled.as_ref().err());
        // After a bulk change, all the rows may be fewer than the changes.
        if since.is_some() && polled.as_ref().is_err_and(|error| !error.is_transient()) {
            polled = self.read(None).await;
        }
        if let Ok(first) = &polled
            && self.feed.state.lock().restart_if_in_doubt(first)
        {
            polled = self.read(since.filter(|_| first.kind == kind)).await;
        }
        let polled = polled.inspect_err(|error| self.feed.state.lock().fail_poll(kind, error))?;
        let missed = self.feed.state.lock().apply_poll(polled, &self.plan);
        if missed > 0 {
            self.plan.report(Observation::MissedEvents(missed));
            let projection = &self.plan.name;
            tracing::debug!(
                projection,
                missed,
                "a full poll found changes that incremental ones miss"
            );
        }
        Ok(())
    }

    async fn read(&self, since: Option<&str>) -> Result<Polled, Error> {
        let mut reading = pin!(async {
            let polled = poll::read(&self.plan, &self.feed, since).await?;
            self.plan.feeds.let_commits_land().await;
            Ok(polled)
        });
        loop {
            self.feed.state.lock().release_overdue_writes();
            let due = self.feed.state.lock().next_release();
            let is_due = async {
                match due {
                    Some(time) => sleep_until(time).await,
                    None => self.feed.wake.notified().await,
                }
            };
            tokio::select! {
                biased;
                polled = &mut reading => return polled,
                () = is_due => {}
            }
        }
    }

    fn log_change(&mut self, kind: PollKind, error: Option<&Error>) {
        let failure = error.map(Error::logged);
        let (projection, mode) = (&self.plan.name, kind.as_str());
        let last = &mut self.failures[kind as usize];
        match &failure {
            _ if failure == *last => {}
            Some(cause) => tracing::warn!(projection, mode, cause, "the watch cannot poll"),
            None => tracing::info!(projection, mode, "the watch polls again"),
        }
        *last = failure;
    }
}
