//! Reads that need not be fresh: equal ones share a query, a replica may answer, and answers may be cached.
//!
//! What is shared is a statement's rows. Each request filters and encodes them for itself.

mod batch;
mod count;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use crisp_projection::QueryKind;
use crisp_sql::{Limits, UserQueue, Value};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared, ready};
use parking_lot::Mutex;
use tokio::time::Instant;

use self::batch::Batches;
pub(crate) use self::count::Count;
use crate::Error;
use crate::bindings::Bindings;
use crate::database::{Route, Variables};
use crate::journal::Unjoined;
use crate::observation::{Eviction, Observation, Role, Waiting, count_read};
use crate::plan::Plan;
use crate::query::PlannedQuery;
use crate::record::ResultSet;

const CACHE_ENTRIES: usize = 1024;
const LARGEST_CACHED_BATCH: usize = 512 << 10;

/// How old an answer may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Freshness {
    /// From the cache, if the projection has one.
    #[default]
    Any,
    /// From a query that is running now, perhaps on a replica.
    Recent,
    /// From a query of its own, on the primary.
    Fresh,
}

/// All that a result depends on.
pub(crate) struct Read {
    kind: QueryKind,
    /// In place of the plan's query.
    built: Option<Box<Built>>,
    values: Vec<Value>,
    limits: Limits,
    /// The `count` query's values, to run if the result has more rows than this.
    count: Option<(usize, Vec<Value>)>,
    variables: Variables,
    namespace: Option<String>,
    /// It decides no result, only which batch a get may join.
    caller: UserQueue,
}

/// A query that was built for one request.
pub(crate) struct Built {
    pub query: PlannedQuery,
    /// A quicker way to its result.
    pub unjoined: Option<Unjoined>,
}

#[derive(Clone)]
pub(crate) struct Fetched {
    pub rows: Arc<ResultSet>,
    pub count: Option<Count>,
    /// The primary gave it, to a query that began after the request.
    pub is_fresh: bool,
}

type Query = BoxFuture<'static, Result<Fetched, Error>>;
pub(crate) type ReadKey = Arc<[u8]>;

struct Cached {
    fetched: Fetched,
    namespace: Option<String>,
    expires: Instant,
}

/// A query that equal reads may join.
struct InFlight {
    number: u64,
    /// The queue in which it waits for a connection.
    user: UserQueue,
    query: WeakShared<Query>,
}

#[derive(Default)]
pub(crate) struct SharedReads {
    state: Mutex<State>,
    batches: Batches,
}

#[derive(Default)]
struct State {
    /// A write empties it, so a query that is still here began after every write.
    in_flight: HashMap<ReadKey, InFlight>,
    started: u64,
    cache: HashMap<ReadKey, Cached>,
}

impl Read {
    pub(crate) fn new(
        plan: &Plan,
        query: &PlannedQuery,
        bindings: &Bindings<'_>,
    ) -> Result<Self, Error> {
        Ok(Self {
            kind: query.kind,
            built: None,
            values: query.values(bindings)?,
            limits: query.limits,
            count: None,
            variables: plan.database.variables(bindings)?,
            namespace: bindings.namespace.map(str::to_owned),
            caller: bindings.caller.map(|it| UserQueue::of(&it.name)).unwrap_or_default(),
        })
    }

    /// Makes it the read of a page of `size` rows.
    pub(crate) fn paged(
        mut self,
        plan: &Plan,
        size: usize,
        bindings: &Bindings<'_>,
    ) -> Result<Self, Error> {
        // The row that only shows that more exist does not count.
        self.limits.max_rows += usize::from(size == self.limits.max_rows);
        self.count = plan
            .query(QueryKind::Count)
            .map(|count| Ok::<_, Error>((size, count.values(bindings)?)))
            .transpose()?;
        Ok(self)
    }

    /// A table's page, or its count.
    pub(crate) fn built(plan: &Plan, built: Built, bindings: &Bindings<'_>) -> Result<Self, Error> {
        let read = Self::new(plan, &built.query, bindings)?;
        Ok(Self { built: Some(Box::new(built)), ..read })
    }

    /// The whole read as bytes, not a hash of it: two callers must never get each other's rows.
    pub(crate) fn key(&self) -> ReadKey {
        let mut key = Vec::with_capacity(128);
        let mut push = |tag: u8, bytes: &[u8]| {
            key.push(tag);
            key.extend_from_slice(&bytes.len().to_le_bytes());
            key.extend_from_slice(bytes);
        };
        push(self.kind as u8, &self.limits.max_rows.to_le_bytes());
        push(
            self.namespace.is_some().into(),
            self.namespace.as_deref().unwrap_or_default().as_bytes(),
        );
        push(
            self.count.is_some().into(),
            &self.count.as_ref().map_or(0, |(size, _)| *size).to_le_bytes(),
        );
        push(0, self.built.as_ref().map_or("", |built| &built.query.last.sql).as_bytes());
        self.variables.iter().for_each(|(_, value)| push(0, value.as_bytes()));
        for value in self.values.iter().chain(self.count.iter().flat_map(|(_, values)| values)) {
            match value {
                Value::Null => push(0, &[]),
                Value::Bool(value) => push(1, &[u8::from(*value)]),
                Value::Int(value) => push(2, &value.to_le_bytes()),
                Value::UInt(value) => push(3, &value.to_le_bytes()),
                Value::Float(value) => push(4, &value.to_le_bytes()),
                Value::Text(value) => push(5, value.as_bytes()),
                Value::Bytes(value) => push(6, value),
                Value::Time(value) => push(7, &value.as_nanosecond().to_le_bytes()),
            }
        }
        key.into()
    }

    async fn run(&self, plan: &Arc<Plan>, route: Route) -> Result<Fetched, Error> {
        plan.report(Observation::Routed(match route {
            Route::Primary => Role::Primary,
            Route::Replica => Role::Replica,
        }));
        let is_fresh = route == Route::Primary;
        if let Some(count) = self.count.clone() {
            let (rows, count) = Box::pin(self.with_count(plan, route, count)).await?;
            // A replica's failure is to be made up for, and the cache must keep no connection.
            if !is_fresh || plan.spec.cache_ttl().is_some() {
                count.clone().await?;
            }
            return Ok(Fetched { rows: Arc::new(rows), count: Some(count), is_fresh });
        }
        if let Some(query) = self.batchable(plan)
            && let Some(rows) = self.in_a_batch(plan, query, route).await?
        {
            return Ok(Fetched { rows: Arc::new(rows), count: None, is_fresh });
        }
        let (query, unjoined) = match self.built.as_deref() {
            Some(Built { query, unjoined }) => (query, unjoined.as_ref()),
            None => (plan.query(self.kind).unwrap_or(&plan.list), None),
        };
        let mut session =
            plan.database.session(route, &self.variables, None, query.timeout).await?;
        let (mut rows, mut count) = (None, None);
        if let Some(unjoined) = unjoined {
            rows = Some(Box::pin(unjoined.fetch(&mut session, query, &self.values)).await?);
        } else if self.kind == QueryKind::Count {
            count =
                Some(ready(Ok(Some(session.count(query, &self.values).await?))).boxed().shared());
        } else {
            rows = Some(session.fetch(query, &self.values, self.limits).await?);
        }
        session.end().await;
        Ok(Fetched { rows: Arc::new(rows.unwrap_or_else(ResultSet::empty)), count, is_fresh })
    }

    async fn run_anywhere(&self, plan: &Arc<Plan>) -> Result<Fetched, Error> {
        if let Some(replica) =
            plan.database.replica.as_ref().filter(|replica| replica.is_worth_trying())
        {
            match self.run(plan, Route::Replica).await {
                Err(Error::Unavailable(cause)) => replica.leave_alone(&plan.name, &cause),
                // A replica cancels a query that is in the way of its replay.
                Err(Error::Contended(_)) => {}
                Err(error @ Error::Timeout(_)) => {
                    replica.leave_alone(&plan.name, &error);
                    return Err(error);
                }
                fetched => return fetched,
            }
        }
        if plan.database.replica.is_some() {
            plan.report(Observation::ReplicaFallback);
        }
        self.run(plan, Route::Primary).await
    }
}

impl Plan {
    pub(crate) async fn read(
        self: &Arc<Self>,
        read: Read,
        freshness: Freshness,
    ) -> Result<Fetched, Error> {
        let _waiting = Waiting::begin();
        self.find_or_run(read, freshness).await.inspect(|fetched| count_read(fetched.rows.len()))
    }

    /// Adds nothing to the request's rows and wait.
    pub(crate) async fn find_or_run(
        self: &Arc<Self>,
        read: Read,
        freshness: Freshness,
    ) -> Result<Fetched, Error> {
        if freshness == Freshness::Fresh {
            return read.run(self, Route::Primary).await;
        }
        let key = read.key();
        let (query, is_own) = {
            let mut state = self.reads.state.lock();
            if freshness == Freshness::Any && self.spec.cache_ttl().is_some() {
                let cached = state.cache.get(&key).filter(|cached| cached.expires > Instant::now());
                self.report(Observation::CacheRead { hit: cached.is_some() });
                if let Some(cached) = cached {
                    return Ok(Fetched { is_fresh: false, ..cached.fetched.clone() });
                }
            }
            // To join a flooder's query would be to wait, and to be shed, with the flood.
            let is_worth_joining = |other: &&InFlight| {
                other.user == UserQueue::current() || !self.database.is_crowded_by(other.user)
            };
            let other = state.in_flight.get(&key).filter(is_worth_joining);
            match other.and_then(|other| other.query.upgrade()) {
                Some(query) => (query, false),
                None => (self.start(&mut state, key, read), true),
            }
        };
        if !is_own {
            self.report(Observation::Coalesced);
        }
        query.await.map(|fetched| Fetched { is_fresh: fetched.is_fresh && is_own, ..fetched })
    }

    /// The query runs for as long as any request waits for it.
    fn start(self: &Arc<Self>, state: &mut State, key: ReadKey, read: Read) -> Shared<Query> {
        state.started += 1;
        let flight = Flight { plan: self.clone(), key: key.clone(), number: state.started };
        let query = async move {
            let fetched = read.run_anywhere(&flight.plan).await?;
            // A long list would otherwise end up in memory after all.
            let is_batch = read.built.is_some() && fetched.rows.heap_size() > LARGEST_CACHED_BATCH;
            if let Some(ttl) = flight.plan.spec.cache_ttl().filter(|_| !is_batch) {
                flight.cache(&fetched, read.namespace, ttl);
            }
            Ok(fetched)
        };
        let (number, user) = (state.started, UserQueue::current());
        let query = user.scope(query).boxed().shared();
        state
            .in_flight
            .extend(query.downgrade().map(|query| (key, InFlight { number, user, query })));
        query
    }

    pub(crate) fn invalidate_on_drop<'a>(&'a self, namespace: Option<&'a str>) -> impl Send {
        struct Invalidation<'a>(&'a Plan, Option<&'a str>);
        impl Drop for Invalidation<'_> {
            fn drop(&mut self) {
                self.0.invalidate(self.1);
            }
        }
        Invalidation(self, namespace)
    }

    /// Forgets what a change in `namespace`, or else anywhere, may have outdated.
    pub(crate) fn invalidate(&self, namespace: Option<&str>) {
        let mut state = self.reads.state.lock();
        state.in_flight.clear();
        self.evict(&mut state, Eviction::Invalidated, |_, cached| {
            cached.namespace.as_deref().zip(namespace).is_none_or(|(own, changed)| own == changed)
        });
    }

    fn evict(&self, state: &mut State, reason: Eviction, goes: impl Fn(&ReadKey, &Cached) -> bool) {
        let entries = state.cache.extract_if(|key, cached| goes(key, cached)).count();
        if entries > 0 {
            self.report(Observation::CacheEvicted { reason, entries });
        }
    }

    pub(crate) fn cache_entries(&self) -> usize {
        self.reads.state.lock().cache.len()
    }
}

/// A query's entry among those in flight, which goes when the query ends or is dropped.
struct Flight {
    plan: Arc<Plan>,
    key: ReadKey,
    number: u64,
}

impl Flight {
    fn is_listed_in(&self, state: &State) -> bool {
        state.in_flight.get(&self.key).is_some_and(|listed| listed.number == self.number)
    }

    fn cache(&self, fetched: &Fetched, namespace: Option<String>, ttl: Duration) {
        let (mut state, now) = (self.plan.reads.state.lock(), Instant::now());
        if !self.is_listed_in(&state) {
            return;
        }
        self.plan.evict(&mut state, Eviction::Expired, |_, cached| cached.expires <= now);
        if state.cache.len() >= CACHE_ENTRIES {
            let oldest = state
                .cache
                .iter()
                .min_by_key(|(_, cached)| cached.expires)
                .map(|(key, _)| key.clone());
            self.plan.evict(&mut state, Eviction::Full, |key, _| Some(key) == oldest.as_ref());
        }
        state.cache.insert(
            self.key.clone(),
            Cached { fetched: fetched.clone(), namespace, expires: now + ttl },
        );
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        let mut state = self.plan.reads.state.lock();
        if self.is_listed_in(&state) {
            state.in_flight.remove(&self.key);
        }
    }
}
