//! A client's watch, from whichever source its projection has.

use std::sync::Arc;
use std::time::Duration;

use crisp_api::UserInfo;
use tokio::time::{Instant, Interval, MissedTickBehavior};

use crate::feed::PolledWatch;
use crate::journal::JournalWatch;
use crate::plan::Plan;
use crate::{Error, Resource, WatchEvent, WatchRequest};

/// How long watchers wait in silence for the database.
pub(crate) const MAX_OUTAGE: Duration = Duration::from_mins(1);
/// After a batch, so that many watchers get their events in fewer and larger writes, and leave
/// time for requests.
pub(crate) const PAUSE_PER_WATCHER: Duration = Duration::from_micros(50);

pub struct Watch(Source);

enum Source {
    Polls(PolledWatch),
    Journal(JournalWatch),
}

impl Resource {
    /// Starts a watch. `Error::Expired` means that the client has to list again.
    pub async fn watch(
        &self,
        request: WatchRequest,
        caller: &Arc<UserInfo>,
    ) -> Result<Watch, Error> {
        self.plan.refuse_if_paused()?;
        Ok(Watch(match self.plan.exact_journal() {
            Some(journal) => {
                Source::Journal(JournalWatch::start(self, journal, request, caller).await?)
            }
            None => Source::Polls(self.watch_polls(request, caller).await?),
        }))
    }
}

impl Watch {
    /// The next events, at least one. `None` ends the watch: the projection was reloaded, or the watcher fell too far
    /// behind. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Option<Result<Vec<WatchEvent>, Error>> {
        match &mut self.0 {
            Source::Polls(watch) => watch.next().await,
            Source::Journal(watch) => watch.next().await,
        }
    }

    /// A bookmark at the events returned so far, if the watcher takes bookmarks.
    pub fn bookmark(&self) -> Option<WatchEvent> {
        match &self.0 {
            Source::Polls(watch) => watch.bookmark(),
            Source::Journal(watch) => watch.bookmark(),
        }
    }
}

impl Plan {
    /// `None` if the watcher gets no bookmarks.
    pub(crate) fn bookmark_timer(&self, is_allowed: bool) -> Option<Interval> {
        let interval = self.spec.watch.bookmark_interval().filter(|_| is_allowed)?;
        let mut timer = tokio::time::interval_at(Instant::now() + interval, interval);
        timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Some(timer)
    }

    /// Ends every watch, and refuses new ones.
    pub(crate) fn close_watches(&self) {
        self.feeds.close();
        self.journal().inspect(|journal| journal.close());
    }
}

/// Never ends without a timer.
pub(crate) async fn bookmark_is_due(timer: &mut Option<Interval>) {
    match timer {
        Some(timer) => drop(timer.tick().await),
        None => std::future::pending().await,
    }
}
