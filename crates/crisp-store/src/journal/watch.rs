//! One client's watch of a journal: a version, and how to get what follows it.

use std::sync::Arc;

use crisp_api::UserInfo;
use tokio::sync::watch;
use tokio::time::Interval;

use super::changes::SharedBatch;
use super::lens::Lens;
use super::tail::State;
use super::{Journal, Tail};
use crate::observation::Observation;
use crate::watch::bookmark_is_due;
use crate::{Error, ListRequest, Resource, WatchEvent, WatchRequest, WatchStart};

/// How many of the initial objects are read at once.
const PAGE: usize = 500;

pub(crate) struct JournalWatch {
    lens: Lens,
    /// Kept for its task.
    _tail: Arc<Tail>,
    news: watch::Receiver<State>,
    /// All changes up to here have been reported.
    version: i64,
    initial: Option<Initial>,
    unsent: Vec<WatchEvent>,
    /// `None` if the watcher gets no bookmarks.
    bookmark_timer: Option<Interval>,
}

/// The objects that are still to be sent as `ADDED`.
struct Initial {
    caller: Arc<UserInfo>,
    continue_token: Option<String>,
    ends_with_bookmark: bool,
}

impl JournalWatch {
    pub(crate) async fn start(
        resource: &Resource,
        journal: &Journal,
        request: WatchRequest,
        caller: &Arc<UserInfo>,
    ) -> Result<Self, Error> {
        let plan = &resource.plan;
        let lens = Lens::new(resource.clone(), resource.filter(request.selection)?);
        let (version, tail_start, first) = match &request.start {
            WatchStart::After(text) => {
                let version = text.parse().map_err(|_| Error::Expired(text.clone()))?;
                match journal.running_tail().filter(|tail| tail.state.borrow().vouches_for(version))
                {
                    Some(_) => (version, version, None),
                    None => {
                        let first = journal.changes(plan, version).await?;
                        plan.report(Observation::DatabaseReplay);
                        (version, plan.list_version().await?, Some(Arc::new(first)))
                    }
                }
            }
            _ => plan.list_version().await.map(|version| (version, version, None))?,
        };
        let initial = match request.start {
            WatchStart::Initial { end_with_bookmark, .. } => Some(Initial {
                caller: caller.clone(),
                continue_token: None,
                ends_with_bookmark: end_with_bookmark,
            }),
            _ => None,
        };
        let tail = journal.tail(plan, tail_start);
        if !tail.is_running() {
            return Err(Error::Closed);
        }
        let mut watch = Self {
            lens,
            news: tail.state.subscribe(),
            _tail: tail,
            version,
            initial,
            unsent: Vec::new(),
            bookmark_timer: plan.bookmark_timer(request.allow_bookmarks),
        };
        watch.take_in(first.as_slice());
        Ok(watch)
    }

    /// As [`Watch::next`](crate::Watch::next).
    pub(crate) async fn next(&mut self) -> Option<Result<Vec<WatchEvent>, Error>> {
        while self.unsent.is_empty() {
            match self.advance().await {
                Ok(()) => {}
                Err(Error::Closed) => return None,
                Err(error) => return Some(Err(error)),
            }
        }
        Some(Ok(std::mem::take(&mut self.unsent)))
    }

    /// None before the initial objects are all sent, since a client would resume from it without the rest.
    pub(crate) fn bookmark(&self) -> Option<WatchEvent> {
        let is_due = self.bookmark_timer.is_some() && self.initial.is_none();
        is_due.then(|| self.bookmark_event(false))
    }

    fn bookmark_event(&self, ends_initial_events: bool) -> WatchEvent {
        WatchEvent::Bookmark { resource_version: self.version.unsigned_abs(), ends_initial_events }
    }

    async fn advance(&mut self) -> Result<(), Error> {
        let known = {
            let state = self.news.borrow_and_update();
            state.failure.clone().map_or_else(|| Ok(state.after(self.version)), Err)?
        };
        if self.initial.is_some() {
            return self.read_initial_page().await;
        }
        let plan = &self.lens.resource.plan;
        match known {
            Some(batches) if batches.is_empty() => self.wait().await,
            // One batch at a time would do, but would cost a watcher that has fallen behind a write for each.
            Some(batches) => self.take_in(&batches),
            None => {
                let journal = plan.journal().ok_or(Error::Closed)?;
                let batch = journal.changes(plan, self.version).await?;
                // Only a restore leaves the journal with less than the tail has had.
                if batch.through == self.version {
                    return Err(Error::Expired(self.version.to_string()));
                }
                self.take_in(&[Arc::new(batch)]);
            }
        }
        Ok(())
    }

    async fn wait(&mut self) {
        tokio::select! {
            _ = self.news.changed() => {}
            () = bookmark_is_due(&mut self.bookmark_timer) => self.unsent.extend(self.bookmark()),
        }
    }

    fn take_in(&mut self, batches: &[SharedBatch]) {
        for batch in batches {
            let news = batch.changes.iter().filter(|change| change.version > self.version);
            self.unsent.extend(news.filter_map(|change| self.lens.event(change)));
            self.version = self.version.max(batch.through);
        }
    }

    async fn read_initial_page(&mut self) -> Result<(), Error> {
        let Some(initial) = &mut self.initial else { return Ok(()) };
        let request = ListRequest {
            selection: self.lens.filter.selection.clone(),
            limit: Some(PAGE),
            continue_token: initial.continue_token.clone(),
            ..ListRequest::default()
        };
        let (page, objects) = self.lens.resource.list_stored(request, &initial.caller).await?;
        self.unsent
            .extend(objects.into_iter().map(|it| WatchEvent::Added(Arc::new(it.into_encoded()))));
        initial.continue_token = page.continue_token;
        if let Some(done) = self.initial.take_if(|initial| initial.continue_token.is_none())
            && (done.ends_with_bookmark || self.bookmark_timer.is_some())
        {
            self.unsent.push(self.bookmark_event(done.ends_with_bookmark));
        }
        Ok(())
    }
}
