//! One ordered stream of changes for each projection, fed by polls and by this process's own writes.
//!
//! A row's version is no place in that stream: rows share timestamps, and commit out of order. So lists and bookmarks
//! carry a *position*. A bookmark's names an event. A list's names a *receipt* of what the list showed, and a watch
//! from it is sent the difference between that and a fresh poll. A list therefore needs no poll, and loses nothing
//! even if it saw a row that no poll ever did.

mod catch_up;
mod entry;
mod poller;
mod receipts;
mod state;
mod watch;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crisp_api::UserInfo;
use crisp_projection::QueryKind;
use parking_lot::Mutex;
use tokio::sync::{Notify, RwLock, RwLockReadGuard};

use self::entry::Entry;
pub(crate) use self::receipts::Shown;
use self::state::FeedState;
pub use self::watch::{Watch, WatchEvent, WatchRequest, WatchStart};
use crate::paging::Token;
use crate::plan::Plan;
use crate::query::{CallerPart, PlannedQuery};
use crate::{Error, Stored};

/// How many feeds of one projection may be polled at once.
const MAX_WATCHED_FEEDS: usize = 100;

/// The parts of a caller that the rows depend on. Callers with equal ones share a feed.
type Audience = Vec<Option<String>>;

/// A projection's feeds: one, unless its SQL depends on who asks.
pub(crate) struct Feeds {
    poll_query: QueryKind,
    caller_parts: Vec<CallerPart>,
    feeds: Mutex<HashMap<Audience, Arc<Feed>>>,
    /// Shared from a write's commit to its publication, and exclusive while a poll is applied. So no poll reports a
    /// write before the write itself does.
    commits: RwLock<()>,
    closed: AtomicBool,
}

struct Feed {
    audience: Audience,
    /// For whom to poll, if the rows depend on it.
    caller: Option<Arc<UserInfo>>,
    state: Mutex<FeedState>,
    /// Tells the poller that the state has changed.
    wake: Notify,
}

impl Feeds {
    pub(crate) fn new(list: &PlannedQuery, watch: Option<&PlannedQuery>) -> Self {
        // A watch must not show what a list hides, so a watch query that knows less about the caller is passed over.
        let watch = watch.filter(|watch| {
            list.caller_parts().all(|part| watch.caller_parts().any(|own| own == part))
        });
        let poll = watch.unwrap_or(list);
        Self {
            poll_query: poll.kind,
            caller_parts: poll.caller_parts().collect(),
            feeds: Mutex::default(),
            commits: RwLock::default(),
            closed: AtomicBool::new(false),
        }
    }

    /// Ends every watch, and refuses new ones.
    pub(crate) fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
        for feed in self.feeds.lock().drain().map(|(_, feed)| feed) {
            feed.state.lock().close();
            feed.wake.notify_one();
        }
    }

    fn open(&self, plan: &Arc<Plan>, caller: &Arc<UserInfo>) -> Result<Arc<Feed>, Error> {
        let audience: Audience = self.caller_parts.iter().map(|part| part.of(caller)).collect();
        let mut feeds = self.feeds.lock();
        if self.closed.load(Ordering::SeqCst) {
            return Err(Error::Closed);
        }
        let feed = feeds.entry(audience).or_insert_with_key(|audience| {
            let feed = Arc::new(Feed {
                audience: audience.clone(),
                caller: (!audience.is_empty()).then(|| caller.clone()),
                state: Mutex::new(FeedState::new(plan.spec.watch.history_size())),
                wake: Notify::new(),
            });
            tokio::spawn(poller::run(plan.clone(), feed.clone()));
            feed
        });
        Ok(feed.clone())
    }

    fn open_for_watch(&self, plan: &Arc<Plan>, caller: &Arc<UserInfo>) -> Result<Arc<Feed>, Error> {
        let feed = self.open(plan, caller)?;
        let is_other_and_watched =
            |other: &&Arc<Feed>| !Arc::ptr_eq(other, &feed) && other.state.lock().is_watched();
        if self.feeds.lock().values().filter(is_other_and_watched).count() >= MAX_WATCHED_FEEDS {
            return Err(Error::Busy(
                "too many different callers are watching this resource; try again",
            ));
        }
        Ok(feed)
    }

    /// Forgets an idle feed, unless a request still holds it.
    fn retire(&self, feed: &Arc<Feed>) -> bool {
        let mut feeds = self.feeds.lock();
        // The map holds one, and the poller the other.
        let is_unused = Arc::strong_count(feed) <= 2 && feed.state.lock().is_idle();
        if is_unused {
            feeds.remove(&feed.audience);
        }
        is_unused
    }

    /// To be called before the list reads its rows.
    pub(crate) fn begin_list(&self, plan: &Arc<Plan>, caller: &Arc<UserInfo>) -> Listing {
        let feed = if plan.spec.watch.disabled { None } else { self.open(plan, caller).ok() };
        Listing(feed.map(|feed| {
            let start = feed.state.lock().position();
            (feed, start)
        }))
    }

    /// To be called just before a write commits.
    pub(crate) async fn begin_commit(&self) -> Publication<'_> {
        Publication { feeds: self, published: false, _commit: self.commits.read().await }
    }
}

/// A list in progress: its feed, and that feed's position before the rows were read.
pub(crate) struct Listing(Option<(Arc<Feed>, u64)>);

impl Listing {
    /// Records what a page showed, and returns the list's version.
    pub(crate) fn finish(self, page: &Arc<Shown>, token: Option<&Token>) -> u64 {
        let first_page = token.and_then(|token| Some((token.version?, token.consumed)));
        match (self.0, first_page) {
            (Some((feed, _)), Some((version, consumed))) => {
                feed.state.lock().add_page(version, consumed, page);
                version
            }
            (Some((feed, start)), None) => feed.state.lock().issue_receipt(start, page),
            (None, Some((version, _))) => version,
            // Nothing can be watched from it, but it still changes with the content.
            (None, None) => (page.hash >> 1).max(1),
        }
    }
}

/// A write that is being committed. If it is dropped unpublished, the feeds poll to learn what became of it.
pub(crate) struct Publication<'a> {
    feeds: &'a Feeds,
    published: bool,
    _commit: RwLockReadGuard<'a, ()>,
}

impl Publication<'_> {
    pub(crate) fn publish(mut self, plan: &Plan, before: Option<&Stored>, after: Option<&Stored>) {
        // What other callers see of this write, only their own polls can tell.
        let Some(feed) = self.feeds.feeds.lock().get(&Audience::new()).cloned() else { return };
        let entry =
            |stored: Option<&Stored>| Entry::of(plan, stored?.record().ok()?).ok().map(Arc::new);
        let (before, after) = (entry(before), entry(after));
        let Some(key) = after.as_ref().or(before.as_ref()).map(|entry| entry.key().clone()) else {
            return;
        };
        // The old name of a renamed row is left to a poll.
        self.published = before.as_ref().is_none_or(|before| *before.key() == key);
        feed.state.lock().apply_write(key, before.filter(|_| self.published), after);
    }
}

impl Drop for Publication<'_> {
    fn drop(&mut self) {
        if !self.published {
            for feed in self.feeds.feeds.lock().values() {
                feed.state.lock().mark_stale();
                feed.wake.notify_one();
            }
        }
    }
}
