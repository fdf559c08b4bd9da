//! Gets that one user makes at the same moment go to the database in one round trip.
//!
//! For a quick statement, waking the database costs as much as the work. A batch is only ever a
//! shortcut: after any failure or delay, each of its gets runs alone.

use std::future::poll_fn;
use std::task::Poll;
use std::time::Duration;

use crisp_projection::{QueryKind, ResultFormat};
use crisp_sql::{Rows, UserQueue, Value};
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::Read;
use crate::Error;
use crate::database::Route;
use crate::observation::{Sql, Step};
use crate::plan::Plan;
use crate::query::PlannedQuery;
use crate::record::ResultSet;

/// With more, the server and the database would work in turns, and not side by side.
const MOST_FOLLOWERS: usize = 3;
/// Statements that take longer are better run side by side, on connections of their own.
const QUICK: Duration = Duration::from_millis(1);
/// How long a batch may take, and how long slow ones may take in all with no quick one between.
const PATIENCE: Duration = Duration::from_millis(100);
const REST: Duration = Duration::from_secs(10);

pub(super) struct Batches(Mutex<State>);

struct State {
    pace: Pace,
    /// Each has a leader, who holds a connection and is about to send it.
    open: Vec<Batch>,
    opened: u64,
}

/// Whether batches are worth their while.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pace {
    /// Until a get after this time is quick.
    Apart(Instant),
    Together {
        wasted: Duration,
    },
}

/// What a batch's gets have in common, since they share a transaction.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Party {
    user: UserQueue,
    route: Route,
}

struct Batch {
    number: u64,
    party: Party,
    followers: Followers,
}

#[derive(Default)]
struct Followers {
    values: Vec<Vec<Value>>,
    answers: Vec<oneshot::Sender<Rows>>,
}

impl Default for Batches {
    fn default() -> Self {
        Self(Mutex::new(State { pace: Pace::Apart(Instant::now()), open: Vec::new(), opened: 0 }))
    }
}

impl Pace {
    fn after_a_lone_get(self, started: Instant, ended: Instant) -> Self {
        match self {
            Self::Apart(until) if until <= started && ended - started < QUICK => {
                Self::Together { wasted: Duration::ZERO }
            }
            _ => self,
        }
    }

    fn after_a_batch(self, succeeded: bool, started: Instant, ended: Instant) -> Self {
        let Self::Together { wasted } = self else { return self };
        let wasted = Some(ended - started).filter(|took| *took >= QUICK).map(|took| took + wasted);
        match wasted.unwrap_or_default() {
            wasted if succeeded && wasted < PATIENCE => Self::Together { wasted },
            _ => Self::Apart(ended + REST),
        }
    }
}

impl Batches {
    fn follow(&self, party: Party, values: &[Value]) -> Option<oneshot::Receiver<Rows>> {
        let mut state = self.0.lock();
        let Batch { followers, .. } = state
            .open
            .iter_mut()
            .find(|batch| batch.party == party && batch.followers.values.len() < MOST_FOLLOWERS)?;
        let (answer, rows) = oneshot::channel();
        followers.values.push(values.to_vec());
        followers.answers.push(answer);
        Some(rows)
    }

    /// Lets the gets that are ready to run join a new batch. It waits for no other.
    async fn gather(&self, party: Party) -> Followers {
        let Some(open) = self.open(party) else { return Followers::default() };
        // Tokio's own `yield_now` would wait for a turn of its I/O driver.
        let mut has_yielded = false;
        poll_fn(|cx| {
            if std::mem::replace(&mut has_yielded, true) {
                return Poll::Ready(());
            }
            cx.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
        open.close()
    }

    fn open(&self, party: Party) -> Option<Open<'_>> {
        let mut state = self.0.lock();
        if matches!(state.pace, Pace::Apart(_)) {
            return None;
        }
        state.opened += 1;
        let number = state.opened;
        state.open.push(Batch { number, party, followers: Followers::default() });
        Some(Open { batches: self, number })
    }

    fn pace(&self, next: impl FnOnce(Pace) -> Pace) {
        let mut state = self.0.lock();
        state.pace = next(state.pace);
    }
}

/// A leader's hold on its batch. If it is dropped, the followers run alone.
struct Open<'a> {
    batches: &'a Batches,
    number: u64,
}

impl Open<'_> {
    fn close(&self) -> Followers {
        let mut state = self.batches.0.lock();
        let place = state.open.iter().position(|batch| batch.number == self.number);
        place.map(|place| state.open.remove(place).followers).unwrap_or_default()
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.close();
    }
}

impl Read {
    /// Its query, if it is a get that takes one prepared statement and no transaction.
    pub(super) fn batchable<'a>(&self, plan: &'a Plan) -> Option<&'a PlannedQuery> {
        let database = &plan.database;
        let is_plain = self.kind == QueryKind::Get
            && self.variables.is_empty()
            && database.prepared
            && !database.statement_timeout
            && database.journal.is_none();
        let has_time_to_spare = |query: &PlannedQuery| query.timeout >= 10 * PATIENCE;
        let query = plan.query(self.kind).filter(|_| is_plain)?;
        (query.format == ResultFormat::Rows && has_time_to_spare(query)).then_some(query)
    }

    /// `None` if it was in a batch that came to nothing.
    pub(super) async fn in_a_batch(
        &self,
        plan: &Plan,
        query: &PlannedQuery,
        route: Route,
    ) -> Result<Option<ResultSet>, Error> {
        let (database, batches) = (&plan.database, &plan.reads.batches);
        let party = Party { user: self.caller, route };
        if let Some(rows) = batches.follow(party, &self.values) {
            let (sql, datasource) = (Sql::of_statement(&query.last), database.datasource(route));
            let step = database.reporter.step(Step::Query { sql, datasource });
            let Ok(rows) = rows.await else {
                step.withdraw();
                return Ok(None);
            };
            step.succeed();
            return Ok(Some(ResultSet::new(rows, &database.columns)));
        }
        let mut session = database.session(route, &self.variables, None, query.timeout).await?;
        let followers = if session.takes_batches() {
            batches.gather(party).await
        } else {
            Followers::default()
        };
        let started = Instant::now();
        if followers.values.is_empty() {
            let rows = session.fetch(query, &self.values, self.limits).await?;
            batches.pace(|pace| pace.after_a_lone_get(started, Instant::now()));
            return Ok(Some(rows));
        }
        let results = session.read_each(query, &self.values, &followers.values, PATIENCE).await;
        batches.pace(|pace| pace.after_a_batch(results.is_ok(), started, Instant::now()));
        let mut results = results.into_iter().flatten();
        let own = results.next();
        for (answer, rows) in followers.answers.into_iter().zip(results) {
            drop(answer.send(rows));
        }
        match own {
            Some(rows) => Ok(Some(ResultSet::new(rows, &database.columns))),
            // The connection has survived, and the leader keeps its turn.
            None if session.takes_batches() => {
                session.fetch(query, &self.values, self.limits).await.map(Some)
            }
            None => Ok(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOGETHER: Pace = Pace::Together { wasted: Duration::ZERO };

    #[test]
    fn batches_begin_with_a_quick_get_after_their_rest() {
        let (now, brief) = (Instant::now(), QUICK / 2);
        let resting = TOGETHER.after_a_batch(false, now, now);
        assert_eq!(resting.after_a_batch(true, now, now + brief), resting);
        assert_eq!(resting.after_a_lone_get(now, now + brief), resting);
        assert_eq!(resting.after_a_lone_get(now + REST, now + REST + QUICK), resting);
        assert_eq!(resting.after_a_lone_get(now + REST, now + REST + brief), TOGETHER);
    }

    #[test]
    fn slow_batches_end_them_unless_a_quick_one_comes_between() {
        let now = Instant::now();
        let after = |pace: Pace, took| pace.after_a_batch(true, now, now + took);
        let slow = PATIENCE / 2;
        assert_eq!([slow, QUICK / 2, slow, QUICK / 2].into_iter().fold(TOGETHER, after), TOGETHER);
        assert_eq!([slow, slow].into_iter().fold(TOGETHER, after), Pace::Apart(now + slow + REST));
    }

    #[tokio::test]
    async fn only_the_leaders_user_and_route_follow_and_a_dropped_leader_lets_them_go() {
        let batches = Batches::default();
        let party = Party { user: UserQueue::of("ada"), route: Route::Primary };
        assert!(batches.open(party).is_none());
        batches.pace(|_| TOGETHER);
        let open = batches.open(party).unwrap();
        assert!(batches.follow(Party { user: UserQueue::of("bo"), ..party }, &[]).is_none());
        assert!(batches.follow(Party { route: Route::Replica, ..party }, &[]).is_none());
        let followers = Vec::from_iter(std::iter::from_fn(|| batches.follow(party, &[])));
        assert_eq!(followers.len(), MOST_FOLLOWERS);
        drop(open);
        for rows in followers {
            assert!(rows.await.is_err());
        }
    }
}
