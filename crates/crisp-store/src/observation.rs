//! What the store tells of its work, as values. Metrics, spans, audit annotations and logs subscribe.
//!
//! No [`Observation`] holds a bound value, a row or a DSN, so no subscriber can leak one.

mod reporter;
mod sql;
mod tally;

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crisp_projection::Verb;

pub(crate) use self::reporter::Reporter;
pub use self::sql::Sql;
pub use self::tally::Remainder;
pub(crate) use self::tally::{Waiting, count_read};

/// Subscribes to the projections of a [`Catalogue`](crate::Catalogue).
pub trait Observer: Send + Sync {
    /// Called for each compilation, also one that is then refused. The result lives as long as the plan.
    fn projection(&self, observed: Observed) -> Option<Arc<dyn ProjectionObserver>>;
}

/// Subscribes to one projection.
pub trait ProjectionObserver: Any + Send + Sync {
    /// Runs on the task that did the work, perhaps under a lock: it must not wait or call the store.
    fn observe(&self, observation: &Observation<'_>);

    /// Whether to time each [`Step`]. Asked once.
    fn wants_steps(&self) -> bool;
}

/// What holds for a projection until it is compiled again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Observed {
    pub projection: String,
    /// `plural.group`.
    pub resource: String,
    pub driver: String,
    /// The label of the primary's pool.
    pub datasource: String,
    /// It maps no `resourceVersion`.
    pub is_unversioned: bool,
    pub is_cached: bool,
    /// It has an update that does not bind `:resourceVersion`.
    pub has_unguarded_update: bool,
}

/// Something that happened to a projection.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Observation<'a> {
    /// A request other than a watch has ended.
    Request {
        verb: Verb,
        result: QueryResult,
        /// Read by a get or a list, or changed by a write.
        rows: u64,
        started: Instant,
        /// The part of it that was spent waiting for the database.
        waited: Duration,
    },
    /// A write's transaction has ended.
    Write {
        /// The request's, or else the statement's.
        verb: &'static str,
        sql: Sql<'a>,
        /// `None` if it is not known whether the transaction committed.
        rows: Option<u64>,
    },
    /// A part of a request has ended, after its own parts.
    Step {
        step: Step<'a>,
        started: Instant,
        succeeded: bool,
    },
    /// No slot of `maxConcurrentQueries` came free in time.
    Shed,
    /// A read joined an equal one.
    Coalesced,
    Routed(Role),
    /// A read went to the primary because the replica failed, or had failed lately.
    ReplicaFallback,
    /// A list or a poll skipped rows.
    RowsOmitted {
        unmappable: usize,
        out_of_namespace: usize,
    },
    CacheRead {
        hit: bool,
    },
    CacheEvicted {
        reason: Eviction,
        entries: usize,
    },
    /// A poll's query has ended.
    PollQuery {
        tombstones: bool,
        result: QueryResult,
        rows: u64,
        waited: Duration,
    },
    /// A poll has ended.
    Poll {
        incremental: bool,
        result: QueryResult,
        duration: Duration,
    },
    /// A change entered a feed. It counts once, however many watch that feed.
    Event(Change),
    /// Changes that only a full resync found.
    MissedEvents(usize),
    /// The database announced a change.
    Notified,
    /// A watch resumed from what the database holds.
    DatabaseReplay,
}

/// How a request or a poll ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryResult {
    Success,
    NotFound,
    /// Also if it was dropped before its end.
    Timeout,
    Unavailable,
    Shed,
    /// The request itself was refused.
    Invalid,
    Conflict,
    /// The database could not order it with others.
    Contended,
    Error,
}

/// A part of a request.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// The wait for a slot and a connection.
    Acquire {
        concurrency_limit: Option<usize>,
    },
    Query {
        sql: Sql<'a>,
        datasource: &'a str,
    },
    Exec {
        sql: Sql<'a>,
        datasource: &'a str,
    },
    /// One attempt at a write.
    Transaction {
        sql: Sql<'a>,
        datasource: &'a str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Primary,
    Replica,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Eviction {
    Expired,
    Full,
    Invalidated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Added,
    Modified,
    Deleted,
}

/// What a projection holds at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Readings {
    pub cache_entries: usize,
    pub watchers: usize,
    /// The last full resync of an incremental watch failed.
    pub resync_failing: bool,
}
