//! One client's watch: where it starts, and its events.

use std::borrow::Cow;
use std::sync::Arc;

use crisp_api::{Quoted, UserInfo};
use futures_util::FutureExt;
use tokio::time::Interval;

use super::catch_up::Lens;
use super::part::Part;
use super::receipts::Listed;
use super::rows::Objects;
use super::state::FeedState;
use super::subscribers::Subscription;
use super::{Feed, Purpose, row_version};
use crate::selection::Filter;
use crate::watch::bookmark_is_due;
use crate::{EncodedObject, Error, Key, ListRequest, Resource, Selection, Shape};

#[derive(Clone, Debug)]
pub struct WatchRequest {
    pub selection: Selection,
    pub start: WatchStart,
    pub allow_bookmarks: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WatchStart {
    /// Every object as `Added`. `fresh` asks for a read of the database even if a recent poll is at hand.
    Initial { fresh: bool, end_with_bookmark: bool },
    /// Only what changes from now on.
    Now,
    /// The version of a list or a bookmark; or an object's, for a watch of its name or a projection with tombstones.
    After(String),
}

#[derive(Clone, Debug)]
pub enum WatchEvent {
    Added(Arc<EncodedObject>),
    Modified(Arc<EncodedObject>),
    Deleted(Arc<EncodedObject>),
    Bookmark { resource_version: u64, ends_initial_events: bool },
}

impl WatchEvent {
    fn object(&self) -> Option<&Arc<EncodedObject>> {
        match self {
            Self::Added(object) | Self::Modified(object) | Self::Deleted(object) => Some(object),
            Self::Bookmark { .. } => None,
        }
    }
}

pub(crate) struct PolledWatch {
    lens: Lens,
    subscription: Subscription,
    pending: Vec<WatchEvent>,
    /// All changes up to here have been reported.
    position: u64,
    /// `None` if the watcher gets no bookmarks.
    bookmark_timer: Option<Interval>,
    _order: Option<Arc<()>>,
}

/// A watcher's place in a feed, and the events that take it there.
pub(super) struct Joined {
    subscription: Subscription,
    position: u64,
    pub events: Vec<WatchEvent>,
}

impl Joined {
    /// The events since it joined.
    pub(super) fn take_arrived(&mut self, lens: &Lens) -> Result<Vec<WatchEvent>, Error> {
        let batches = self.subscription.receive().now_or_never();
        let batches =
            batches.map_or(Ok(Vec::new()), |batches| batches.unwrap_or(Err(Error::Closed)))?;
        let mut events = Vec::new();
        for change in batches.iter().flat_map(|batch| &batch.changes) {
            lens.report_change(change, &mut events);
            self.position = change.position;
        }
        Ok(events)
    }
}

impl Resource {
    pub(crate) async fn watch_polls(
        &self,
        request: WatchRequest,
        caller: &Arc<UserInfo>,
    ) -> Result<PolledWatch, Error> {
        let lens = Lens { version: self.index, filter: self.filter(request.selection)? };
        let feed = self.plan.feeds.open(
            &self.plan,
            caller,
            &self.list_bindings(&lens.filter.selection, caller),
            Purpose::Watch,
        )?;
        let _joining = feed.state.lock().begin_joining();
        let bookmark_timer = self.plan.bookmark_timer(request.allow_bookmarks);
        let _order = bookmark_timer.is_none().then(|| feed.state.lock().keep_order());
        let mut joined = match &request.start {
            WatchStart::Initial { fresh, .. } => {
                self.refresh(&feed, &lens, *fresh, caller).await?;
                feed.join(|state| Ok(lens.difference(&Objects::new(), state.objects())))?
            }
            WatchStart::Now => {
                self.refresh(&feed, &lens, true, caller).await?;
                feed.join(|_| Ok(Vec::new()))?
            }
            WatchStart::After(version) => self.resume(&feed, &lens, version, caller).await?,
        };

        let ends_initial_events =
            matches!(request.start, WatchStart::Initial { end_with_bookmark: true, .. });
        if ends_initial_events || (bookmark_timer.is_some() && !joined.events.is_empty()) {
            joined.events.push(WatchEvent::Bookmark {
                resource_version: joined.position,
                ends_initial_events,
            });
        }
        let Joined { subscription, position, events } = joined;
        Ok(PolledWatch { lens, subscription, pending: events, position, bookmark_timer, _order })
    }

    /// Polls if need be. A first poll that finds nothing is checked against a list.
    async fn refresh(
        &self,
        feed: &Feed,
        lens: &Lens,
        always: bool,
        caller: &Arc<UserInfo>,
    ) -> Result<(), Error> {
        let was_live = feed.state.lock().is_live();
        if always || !was_live {
            feed.poll().await?;
        }
        if was_live || !feed.state.lock().objects().is_empty() {
            return Ok(());
        }
        match self.any_listed(&lens.filter, caller).await {
            Some(key) => self.check_polls_find(feed, &key, caller).await,
            None => Ok(()),
        }
    }

    async fn any_listed(&self, filter: &Filter, caller: &Arc<UserInfo>) -> Option<Key> {
        let selection = filter.selection.clone();
        let request = ListRequest { selection, limit: Some(1), ..ListRequest::default() };
        // Watchers that start together share this read, and an empty collection needs no other.
        let mut shown = Vec::new();
        self.list(request.clone(), caller, Shape::Object, &mut shown).await.ok()?;
        if shown.is_empty() {
            return None;
        }
        let (_, objects) = self.list_stored(request, caller).await.ok()?;
        Some(objects.first()?.encoded().key().clone())
    }

    async fn resume(
        &self,
        feed: &Feed,
        lens: &Lens,
        version: &str,
        caller: &UserInfo,
    ) -> Result<Joined, Error> {
        let expired = || Error::Expired(version.to_owned());
        let position = version.parse().unwrap_or(0);
        let receipt = feed.state.lock().receipt(position);
        match receipt {
            Some(Listed::Whole { start, pages }) => {
                return self.resume_from_list(feed, lens, start, &pages, caller).await;
            }
            // If the collection is too large to poll, saying so is of more use than having it listed again.
            Some(Listed::InPart) => return feed.poll().await.and(Err(expired())),
            None => {}
        }
        if let Some(joined) = self.resume_from_bookmark(feed, lens, position).await? {
            return Ok(joined);
        }
        let selection = &lens.filter.selection;
        let namespace =
            selection.only_namespace().or((!self.definition().is_namespaced()).then_some(""));
        if let Some((namespace, name)) = namespace.zip(selection.only_name()) {
            let key = Key { namespace: namespace.to_owned(), name: name.to_owned() };
            feed.poll().await?;
            let joined = feed
                .join(|state| resume_one_object(state, lens, &key, version).ok_or_else(expired));
            if !matches!(joined, Err(Error::Expired(_))) {
                return joined;
            }
        }
        self.replay(feed, lens, version).await?.ok_or_else(expired)
    }

    async fn resume_from_bookmark(
        &self,
        feed: &Feed,
        lens: &Lens,
        position: u64,
    ) -> Result<Option<Joined>, Error> {
        let is_known = feed.state.lock().can_resume_from(position);
        // While nobody watched, writes may have run ahead of the polls.
        let needs_poll =
            is_known && self.plan.feeds.settings.has_tombstones && !feed.state.lock().is_live();
        if needs_poll {
            feed.poll().await?;
        }
        let mut state = feed.state.lock();
        if !state.can_resume_from(position) {
            return Ok(None);
        }
        let mut events = Vec::new();
        state.history.after(position).for_each(|change| lens.report_change(change, &mut events));
        feed.subscribe(&mut state, self.in_resumable_order(events)).map(Some)
    }

    /// With tombstones, a client may resume from the version of any of them.
    pub(super) fn in_resumable_order(&self, events: Vec<WatchEvent>) -> Vec<WatchEvent> {
        if !self.plan.feeds.settings.has_tombstones {
            return events;
        }
        row_version::in_order(events, |event| {
            let object = event.object();
            (object.map(|object| object.key()), object.map(|object| object.resource_version()))
        })
    }

    async fn resume_from_list(
        &self,
        feed: &Feed,
        lens: &Lens,
        start: u64,
        pages: &[Arc<Part>],
        caller: &UserInfo,
    ) -> Result<Joined, Error> {
        let mut scratch = Vec::new();
        let entries = pages.iter().flat_map(|page| {
            page.entries(|record| feed.known.entry(&self.plan, record, &mut scratch).ok())
        });
        let listed: Objects = entries.map(|entry| (entry.key().clone(), entry)).collect();
        let catch_up = |state: &FeedState| {
            let (mut view, mut events) = (Cow::Borrowed(&listed), Vec::new());
            if state.history.after(start).next().is_some() {
                lens.replay(view.to_mut(), state.history.after(start), &mut events);
            }
            (events, lens.difference(&view, state.objects()))
        };

        // Where the list and a running feed agree, no poll is needed to tell which of them is the newer.
        {
            let mut state = feed.state.lock();
            if let Some((events, difference)) = state.is_live().then(|| catch_up(&state))
                && difference.is_empty()
            {
                return feed.subscribe(&mut state, self.in_resumable_order(events));
            }
        }
        feed.poll().await?;
        let mut unpolled = None;
        let joined = feed.join(|state| {
            let (events, difference) = catch_up(state);
            unpolled = difference.iter().find_map(|event| match event {
                WatchEvent::Deleted(object) if !state.objects().contains_key(object.key()) => {
                    Some(object.key().clone())
                }
                _ => None,
            });
            Ok(self.in_resumable_order([events, difference].concat()))
        })?;
        if let Some(key) = unpolled {
            self.check_polls_find(feed, &key, caller).await?;
        }
        Ok(joined)
    }

    /// A statement that gives nothing for a NULL bind would otherwise show the collection as empty.
    async fn check_polls_find(
        &self,
        feed: &Feed,
        key: &Key,
        caller: &UserInfo,
    ) -> Result<(), Error> {
        if !self.eludes_polls(feed, key, caller).await? {
            return Ok(());
        }
        Err(Error::Projection(format!(
            "{} is listed, but a poll does not return it; the {} query must return all rows when its binds are NULL",
            Quoted(&key.name),
            self.plan.feeds.poll_query
        )))
    }

    /// Asks several times, since a row may also come and go between the two reads.
    async fn eludes_polls(&self, feed: &Feed, key: &Key, caller: &UserInfo) -> Result<bool, Error> {
        for _ in 0..3 {
            if !self.is_listed(key, caller).await? {
                return Ok(false);
            }
            feed.poll().await?;
            if feed.state.lock().objects().contains_key(key) {
                return Ok(false);
            }
        }
        self.is_listed(key, caller).await
    }
}

/// A row's version places a watcher exactly if that row is all that it watches.
fn resume_one_object(
    state: &FeedState,
    lens: &Lens,
    key: &Key,
    version: &str,
) -> Option<Vec<WatchEvent>> {
    let is_at_version =
        |row| lens.sees(row).is_some_and(|object| object.resource_version() == version);
    let changes = state.history.after(0).filter(|change| change.key == *key);
    let mut since = changes.skip_while(|change| !is_at_version(change.before.as_ref())).peekable();
    let current = state.objects().get(key);
    match since.peek().and_then(|change| change.before.clone()) {
        Some(known) => {
            let (mut view, mut events) = (Objects::from([(key.clone(), known)]), Vec::new());
            lens.replay(&mut view, since, &mut events);
            lens.report(view.get(key), current, &mut events);
            Some(events)
        }
        None => is_at_version(current).then(Vec::new),
    }
}

impl Feed {
    /// Waits for a poll that begins after now.
    pub(super) async fn poll(&self) -> Result<(), Error> {
        let done = self.state.lock().request_poll();
        self.wake.notify_one();
        done.await.unwrap_or(Err(Error::Closed))
    }

    /// Subscribes in the very state from which `catch_up` takes its events.
    pub(super) fn join(
        &self,
        catch_up: impl FnOnce(&FeedState) -> Result<Vec<WatchEvent>, Error>,
    ) -> Result<Joined, Error> {
        let mut state = self.state.lock();
        let events = catch_up(&state)?;
        self.subscribe(&mut state, events)
    }

    fn subscribe(&self, state: &mut FeedState, events: Vec<WatchEvent>) -> Result<Joined, Error> {
        let joined =
            Joined { subscription: state.subscribe()?, position: state.history.position(), events };
        self.wake.notify_one();
        Ok(joined)
    }
}

impl PolledWatch {
    pub(crate) async fn next(&mut self) -> Option<Result<Vec<WatchEvent>, Error>> {
        while self.pending.is_empty() {
            let batches = tokio::select! {
                batches = self.subscription.receive() => batches?,
                () = bookmark_is_due(&mut self.bookmark_timer) => return Some(Ok(self.bookmark().into_iter().collect())),
            };
            let batches = match batches {
                Ok(batches) => batches,
                Err(error) => return Some(Err(error)),
            };
            for change in batches.iter().flat_map(|batch| &batch.changes) {
                self.lens.report_change(change, &mut self.pending);
                self.position = change.position;
            }
            // A client resumes from the last version that it saw, and a row's would not place it.
            if !self.pending.is_empty() {
                self.pending.extend(self.bookmark());
            }
        }
        Some(Ok(std::mem::take(&mut self.pending)))
    }

    pub(crate) fn bookmark(&self) -> Option<WatchEvent> {
        let bookmark =
            WatchEvent::Bookmark { resource_version: self.position, ends_initial_events: false };
        self.bookmark_timer.as_ref().map(|_| bookmark)
    }
}
