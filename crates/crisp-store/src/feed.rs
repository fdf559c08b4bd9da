//! One ordered stream of changes for each projection, fed by polls and by this process's own writes.
//!
//! A row's version is no place in that stream: rows share timestamps, and commit out of order. So lists and bookmarks
//! carry a *position*. A bookmark's names an event. A list's names a *receipt* of what the list showed, and a watch
//! from it is sent the difference between that and a fresh poll. A list therefore needs no poll, and loses nothing
//! even if it saw a row that no poll ever did.

mod catch_up;
mod entry;
mod held;
mod history;
mod known;
mod notifications;
mod pages;
mod part;
mod poll;
mod poller;
mod receipts;
mod replay;
mod row_version;
mod rows;
mod schedule;
mod state;
mod subscribers;
mod watch;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crisp_api::UserInfo;
use crisp_projection::{QueryKind, ResultFormat};
use crisp_sql::Limits;
use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedRwLockReadGuard, RwLock};

pub(crate) use self::entry::Entry;
use self::held::Committed;
use self::known::Known;
use self::notifications::Notifications;
pub(crate) use self::pages::Shown;
pub(crate) use self::receipts::Place;
use self::schedule::{Intervals, Missed, Role};
use self::state::FeedState;
use self::subscribers::Backlog;
pub(crate) use self::watch::PolledWatch;
pub use self::watch::{WatchEvent, WatchRequest, WatchStart};
use crate::bindings::Bindings;
use crate::database::Variables;
use crate::observation::Readings;
use crate::plan::Plan;
use crate::query::{Bind, CallerPart, PlannedQuery};
use crate::{Error, Stored};

/// How many feeds of one projection may be polled at once.
const MAX_WATCHED_FEEDS: usize = 100;

/// Beyond this many feeds a list opens no new one, and cannot be watched from.
const MAX_FEEDS: usize = 1000;

/// The parts of a caller, and the session variables, that the rows depend on. Equal ones share a feed.
type Audience = Vec<Option<String>>;

#[derive(Clone, Copy)]
enum Purpose {
    List,
    Watch,
}

/// What is the same for all of a projection's feeds.
#[derive(Clone, Copy)]
struct Settings {
    poll_limits: Limits,
    intervals: Intervals,
    history_size: usize,
    /// The poll query binds `:since`.
    is_incremental: bool,
    /// Both watch queries are in use, so a watch can resume from an object's version.
    has_tombstones: bool,
}

/// A projection's feeds: one, unless its SQL depends on who asks.
pub(crate) struct Feeds {
    poll_query: QueryKind,
    settings: Settings,
    backlog: Backlog,
    is_follower: AtomicBool,
    notifications: Notifications,
    caller_parts: Vec<CallerPart>,
    feeds: Mutex<HashMap<Audience, Arc<Feed>>>,
    /// Shared by each write from its commit to its publication.
    unpublished: Mutex<Arc<RwLock<()>>>,
    closed: AtomicBool,
}

struct Feed {
    audience: Audience,
    /// For whom to poll, if the rows depend on it.
    caller: Option<Arc<UserInfo>>,
    variables: Variables,
    state: Mutex<FeedState>,
    known: Known,
    /// Tells the poller that the state has changed.
    wake: Notify,
}

impl Feeds {
    pub(crate) fn polls_the_list(&self) -> bool {
        self.poll_query == QueryKind::List
    }

    pub(crate) fn new(
        spec: &crisp_projection::Watch,
        list: &PlannedQuery,
        others: &HashMap<QueryKind, PlannedQuery>,
    ) -> Self {
        // A watch must not show what a list hides, so watch queries that know less about the caller are passed over.
        let (watch, deleted) =
            (others.get(&QueryKind::Watch), others.get(&QueryKind::WatchDeleted));
        let is_scoped = |query: &PlannedQuery| {
            list.caller_parts().all(|part| query.caller_parts().any(|own| own == part))
        };
        let watch = watch.filter(|watch| is_scoped(watch) && deleted.is_none_or(is_scoped));
        let poll = watch.unwrap_or(list);
        let settings = Settings {
            poll_limits: match poll.format {
                ResultFormat::Rows => poll.limits,
                ResultFormat::JsonArray => Limits::new(usize::MAX, poll.limits.max_bytes),
            },
            intervals: Intervals {
                poll: spec.poll_interval(),
                // With notifications, polls are the safety net, which every replica needs alike.
                follower_poll: match spec.notify {
                    Some(_) => spec.poll_interval(),
                    None => spec.follower_poll_interval(),
                },
                resync: spec.full_resync_interval(),
            },
            history_size: spec.history_size(),
            is_incremental: watch.is_some_and(|watch| watch.binds(&Bind::Since)),
            has_tombstones: watch.and(deleted).is_some(),
        };
        Self {
            poll_query: poll.kind,
            settings,
            backlog: Backlog::default(),
            is_follower: AtomicBool::new(false),
            caller_parts: [poll]
                .into_iter()
                .chain(deleted)
                .flat_map(PlannedQuery::caller_parts)
                .collect(),
            notifications: Notifications::default(),
            feeds: Mutex::default(),
            unpublished: Mutex::default(),
            closed: AtomicBool::new(false),
        }
    }

    pub(crate) fn set_leader(&self, is_leader: bool) {
        self.is_follower.store(!is_leader, Ordering::Relaxed);
        self.feeds.lock().values().for_each(|feed| feed.wake.notify_one());
    }

    /// Nothing shows whether the policy that session variables drive covers the tombstones too. A poll may use them,
    /// since it deletes only what it has shown.
    fn can_replay(&self, feed: &Feed) -> bool {
        self.settings.has_tombstones && feed.audience.len() == self.caller_parts.len()
    }

    /// Those of them that are about watches.
    pub(crate) fn readings(&self) -> Readings {
        let mut readings = Readings::default();
        for feed in self.feeds.lock().values() {
            let state = feed.state.lock();
            readings.watchers += state.watchers();
            readings.resync_failing |= state.is_resync_failing();
        }
        readings
    }

    fn role(&self) -> Role {
        if self.is_follower.load(Ordering::Relaxed) { Role::Follower } else { Role::Leader }
    }

    /// Ends every watch, and refuses new ones.
    pub(crate) fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
        for feed in self.feeds.lock().drain().map(|(_, feed)| feed) {
            feed.state.lock().close();
            feed.wake.notify_one();
        }
    }

    fn open(
        &self,
        plan: &Arc<Plan>,
        caller: &Arc<UserInfo>,
        request: &Bindings<'_>,
        purpose: Purpose,
    ) -> Result<Arc<Feed>, Error> {
        let variables = plan.database.variables(request)?;
        let per_request = plan
            .database
            .variables
            .iter()
            .zip(&variables)
            .filter(|((_, bind), _)| !matches!(bind, Bind::Constant(_)));
        let of_caller = self.caller_parts.iter().map(|part| part.of(caller));
        let audience: Audience =
            of_caller.chain(per_request.map(|(_, (_, value))| Some(value.clone()))).collect();
        let mut feeds = self.feeds.lock();
        if self.closed.load(Ordering::SeqCst) {
            return Err(Error::Closed);
        }
        let others = feeds.values().filter(|other| other.audience != audience);
        let is_full = match purpose {
            Purpose::List => others.count() >= MAX_FEEDS,
            Purpose::Watch => {
                others.filter(|other| other.state.lock().is_attended()).count() >= MAX_WATCHED_FEEDS
            }
        };
        if is_full {
            return Err(Error::Busy(
                "too many different callers are watching this resource; try again",
            ));
        }
        let feed = feeds.entry(audience).or_insert_with_key(|audience| {
            let feed = Arc::new(Feed {
                audience: audience.clone(),
                caller: (!audience.is_empty()).then(|| caller.clone()),
                variables,
                state: Mutex::new(FeedState::new(
                    self.settings,
                    self.backlog.clone(),
                    plan.database.reporter.clone(),
                )),
                known: Known::new(),
                wake: Notify::new(),
            });
            tokio::spawn(poller::run(plan.clone(), feed.clone()));
            feed
        });
        Ok(feed.clone())
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::SeqCst)
    }

    /// Has every watched feed poll soon.
    pub(crate) fn note_changes(&self) {
        self.note(Missed::Changes);
    }

    fn note(&self, missed: Missed) {
        for feed in self.feeds.lock().values() {
            feed.state.lock().note(missed);
            feed.wake.notify_one();
        }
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
    pub(crate) fn begin_list(
        &self,
        plan: &Arc<Plan>,
        caller: &Arc<UserInfo>,
        request: &Bindings<'_>,
    ) -> Listing {
        let open = || self.open(plan, caller, request, Purpose::List).ok();
        let feed = (!plan.spec.watch.disabled).then(open).flatten();
        Listing(feed.map(|feed| {
            let start = feed.state.lock().history.position();
            (feed, start)
        }))
    }

    /// To be called just before a write commits.
    pub(crate) async fn begin_commit(&self) -> Publication<'_> {
        let commits = self.unpublished.lock().clone();
        Publication { feeds: self, is_settled: false, _commit: commits.read_owned().await }
    }

    /// Waits until each commit under way is published, so that no poll reports a write before the write itself does.
    /// Later commits take a new lock: one of them may hold the rows that an earlier one is waiting for.
    async fn let_commits_land(&self) {
        let earlier = std::mem::take(&mut *self.unpublished.lock());
        drop(earlier.write().await);
    }
}

/// A list in progress: its feed, and that feed's position before the rows were read.
#[derive(Default)]
pub(crate) struct Listing(Option<(Arc<Feed>, u64)>);

impl Listing {
    /// Records what a page showed, and returns the list's version.
    /// `version` is the first page's, unless this is it.
    pub(crate) fn finish(self, version: Option<u64>, place: Place, page: &Shown) -> u64 {
        match (self.0, version) {
            (Some((feed, _)), Some(version)) => {
                feed.state.lock().add_page(version, place, page);
                version
            }
            (Some((feed, start)), None) => feed.state.lock().issue_receipt(start, place, page),
            (None, Some(version)) => version,
            // Nothing can be watched from it, but it still changes with the content.
            (None, None) => (page.hash() >> 1).max(1),
        }
    }
}

/// A write that is being committed. If it is dropped unpublished, the feeds poll to learn what became of it.
pub(crate) struct Publication<'a> {
    feeds: &'a Feeds,
    is_settled: bool,
    _commit: OwnedRwLockReadGuard<()>,
}

impl Publication<'_> {
    /// For a commit that is known not to have happened.
    pub(crate) fn withdraw(mut self) {
        self.is_settled = true;
    }

    pub(crate) fn publish(mut self, plan: &Plan, before: Option<&Stored>, after: Option<&Stored>) {
        // If the list depends on the caller, only each caller's own poll can tell what it sees of this write.
        let Some(feed) = self.feeds.feeds.lock().get(&Audience::new()).cloned() else { return };
        let entry =
            |stored: Option<&Stored>| Entry::of(plan, stored?.record().ok()?).ok().map(Arc::new);
        let (before, after) = (entry(before), entry(after));
        let Some(key) = after.as_ref().or(before.as_ref()).map(|entry| entry.key().clone()) else {
            return;
        };
        // A renamed row is left to a poll.
        if before.as_ref().is_none_or(|before| *before.key() == key) {
            self.is_settled = feed.state.lock().apply_write(Committed { key, before, after });
            if self.feeds.settings.has_tombstones {
                feed.wake.notify_one();
            }
        }
    }
}

impl Drop for Publication<'_> {
    fn drop(&mut self) {
        if !self.is_settled {
            self.feeds.note(Missed::Anything);
        }
    }
}
