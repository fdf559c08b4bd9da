//! A feed's task: it polls while anyone watches, and ends once the feed has been idle for a while.

use std::error::Error as _;
use std::sync::Arc;

use tokio::time::{Instant, timeout_at};

use super::notifications::Listening;
use super::state::Step;
use super::{Feed, poll};
use crate::Error;
use crate::plan::Plan;

pub(super) async fn run(plan: Arc<Plan>, feed: Arc<Feed>) {
    let mut poller = Poller { plan, feed, listening: None, failures: [None, None] };
    loop {
        let step = poller.feed.state.lock().next_step();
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
    /// Why the last incremental and the last full poll failed, so that only a change is logged.
    failures: [Option<String>; 2],
}

impl Poller {
    async fn sleep_until(&mut self, time: Instant) {
        let notify =
            self.plan.spec.watch.notify.as_ref().filter(|_| self.feed.state.lock().is_watched());
        self.listening =
            notify.map(|notify| self.plan.feeds.notifications.listen(&self.plan, &notify.channel));
        drop(timeout_at(time, self.feed.wake.notified()).await);
    }

    async fn poll(&mut self, since: Option<&str>) -> Result<(), Error> {
        let mut polled = poll::read(&self.plan, &self.feed, since).await;
        self.log_change(since.is_none(), polled.as_ref().err());
        // After a bulk change, all the rows may be fewer than the changes.
        if since.is_some() && polled.as_ref().is_err_and(|error| !error.is_transient()) {
            polled = poll::read(&self.plan, &self.feed, None).await;
        }
        let polled =
            polled.inspect_err(|error| self.feed.state.lock().fail_poll(since.is_none(), error))?;
        self.plan.feeds.let_commits_land().await;
        self.feed.state.lock().apply_poll(polled, &self.plan.reads);
        Ok(())
    }

    fn log_change(&mut self, is_full: bool, error: Option<&Error>) {
        let failure = error
            .map(|error| error.source().map_or_else(|| error.to_string(), ToString::to_string));
        let (projection, mode) = (&self.plan.name, if is_full { "full" } else { "incremental" });
        let last = &mut self.failures[usize::from(is_full)];
        match &failure {
            _ if failure == *last => {}
            Some(cause) => tracing::warn!(projection, mode, cause, "the watch cannot poll"),
            None => tracing::info!(projection, mode, "the watch polls again"),
        }
        *last = failure;
    }
}
