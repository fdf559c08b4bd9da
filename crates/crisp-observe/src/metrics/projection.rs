//! The series that a projection's observations add to.

use std::time::Duration;

use crisp_store::observation::{Change, Eviction, Observation, Observed, QueryResult, Role};
use prometheus::{Histogram, HistogramVec, IntCounter, Result, exponential_buckets};

use super::requests::RequestSeries;
use super::set::Set;

const ROW_BUCKETS: [f64; 8] = [1.0, 10.0, 100.0, 500.0, 1000.0, 5000.0, 10_000.0, 50_000.0];
const NO_LABELS: &[&str] = &[];

pub(crate) struct ProjectionSeries {
    pub(super) set: Set,
    pub(super) requests: RequestSeries,
    cache: CacheSeries,
    watch: WatchSeries,
    query: QuerySeries,
}

impl ProjectionSeries {
    pub(super) fn new(observed: &Observed) -> Result<Self> {
        let mut set = Set::default();
        let requests = RequestSeries::new(&mut set)?;
        set.label("resource", &observed.resource);
        let (cache, watch) = (CacheSeries::new(&mut set)?, WatchSeries::new(&mut set)?);
        set.label("projection", &observed.projection);
        Ok(Self { query: QuerySeries::new(&mut set)?, set, requests, cache, watch })
    }

    pub(crate) fn count(&self, observation: &Observation<'_>) {
        let Self { cache, watch, query, .. } = self;
        match *observation {
            Observation::Request { verb, result, rows, waited, .. } => {
                query.count(verb.as_str(), result, rows, waited);
            }
            Observation::PollQuery { tombstones, result, rows, waited } => {
                query.count(
                    if tombstones { "watchDeleted" } else { "watch" },
                    result,
                    rows,
                    waited,
                );
            }
            Observation::Shed => query.shed.inc(),
            Observation::Coalesced => query.coalesced.inc(),
            Observation::Routed(Role::Primary) => query.primary.inc(),
            Observation::Routed(Role::Replica) => query.replica.inc(),
            Observation::ReplicaFallback => query.replica_fallback.inc(),
            Observation::RowsOmitted { unmappable, out_of_namespace } => {
                query.unmappable.inc_by(unmappable as u64);
                query.out_of_namespace.inc_by(out_of_namespace as u64);
            }
            Observation::CacheRead { hit: true } => cache.hits.inc(),
            Observation::CacheRead { hit: false } => cache.misses.inc(),
            Observation::CacheEvicted { reason, entries } => {
                cache.evictions(reason).inc_by(entries as u64)
            }
            Observation::Poll { incremental, result, duration } => {
                watch.count_poll(incremental, result, duration)
            }
            Observation::Event(change) => watch.events(change).inc(),
            Observation::MissedEvents(count) => watch.missed.inc_by(count as u64),
            Observation::Notified => watch.notifications.inc(),
            Observation::DatabaseReplay => watch.replays.inc(),
            _ => {}
        }
    }
}

/// One for each value of `label`. All start at 0, so that `increase` sees the first event.
fn counters<const N: usize>(
    set: &mut Set,
    name: &str,
    help: &str,
    label: &str,
    values: [&str; N],
) -> Result<[IntCounter; N]> {
    let counters = set.counters(name, help, &[label])?;
    Ok(values.map(|value| counters.with_label_values(&[value])))
}

struct QuerySeries {
    duration: HistogramVec,
    rows: HistogramVec,
    shed: IntCounter,
    coalesced: IntCounter,
    unmappable: IntCounter,
    out_of_namespace: IntCounter,
    replica_fallback: IntCounter,
    primary: IntCounter,
    replica: IntCounter,
}

impl QuerySeries {
    fn new(set: &mut Set) -> Result<Self> {
        let [primary, replica] = counters(
            set,
            "kube_crisp_query_routed_total",
            "Reads sent to a database.",
            "role",
            ["primary", "replica"],
        )?;
        Ok(Self {
            duration: set.histograms(
                "kube_crisp_query_duration_seconds",
                "How long a request or a poll waited for the database.",
                &["verb", "result"],
                exponential_buckets(0.0005, 2.0, 15)?,
            )?,
            rows: set.histograms(
                "kube_crisp_query_rows",
                "Rows that a successful request or poll read, or that a write changed.",
                &["verb"],
                ROW_BUCKETS.to_vec(),
            )?,
            shed: set.counter(
                "kube_crisp_query_shed_total",
                "Queries turned away by maxConcurrentQueries.",
            )?,
            coalesced: set
                .counter("kube_crisp_query_coalesced_total", "Reads that joined an equal one.")?,
            unmappable: set.counter(
                "kube_crisp_query_rows_unmappable_total",
                "Rows skipped because they make no object.",
            )?,
            out_of_namespace: set.counter(
                "kube_crisp_query_rows_out_of_namespace_total",
                "Rows withheld because they are in another namespace than was asked for.",
            )?,
            replica_fallback: set.counter(
                "kube_crisp_query_replica_fallback_total",
                "Reads that the primary took over from the replica.",
            )?,
            primary,
            replica,
        })
    }

    fn count(&self, verb: &str, result: QueryResult, rows: u64, waited: Duration) {
        self.duration
            .with_label_values(&[verb, result_label(result)])
            .observe(waited.as_secs_f64());
        if result == QueryResult::Success {
            self.rows.with_label_values(&[verb]).observe(rows as f64);
        }
    }
}

pub(crate) fn result_label(result: QueryResult) -> &'static str {
    match result {
        QueryResult::Success => "success",
        QueryResult::NotFound => "not_found",
        QueryResult::Timeout => "timeout",
        QueryResult::Unavailable => "unavailable",
        QueryResult::Shed => "shed",
        QueryResult::Invalid => "invalid",
        QueryResult::Conflict => "conflict",
        QueryResult::Contended => "contended",
        QueryResult::Error => "error",
    }
}

struct CacheSeries {
    hits: IntCounter,
    misses: IntCounter,
    expired: IntCounter,
    full: IntCounter,
    invalidated: IntCounter,
}

impl CacheSeries {
    fn new(set: &mut Set) -> Result<Self> {
        let [hits, misses] = counters(
            set,
            "kube_crisp_cache_reads_total",
            "Reads that looked in the cache.",
            "result",
            ["hit", "miss"],
        )?;
        let [expired, full, invalidated] = counters(
            set,
            "kube_crisp_cache_evictions_total",
            "Results that left the cache.",
            "reason",
            ["expired", "full", "invalidated"],
        )?;
        Ok(Self { hits, misses, expired, full, invalidated })
    }

    fn evictions(&self, reason: Eviction) -> &IntCounter {
        match reason {
            Eviction::Expired => &self.expired,
            Eviction::Full => &self.full,
            Eviction::Invalidated => &self.invalidated,
        }
    }
}

struct WatchSeries {
    poll_duration: Histogram,
    full_polls: IntCounter,
    incremental_polls: IntCounter,
    shed_polls: IntCounter,
    failed_polls: IntCounter,
    added: IntCounter,
    modified: IntCounter,
    deleted: IntCounter,
    missed: IntCounter,
    notifications: IntCounter,
    replays: IntCounter,
}

impl WatchSeries {
    fn new(set: &mut Set) -> Result<Self> {
        let [full_polls, incremental_polls] = counters(
            set,
            "kube_crisp_watch_polls_total",
            "Polls.",
            "mode",
            ["full", "incremental"],
        )?;
        let [shed_polls, failed_polls] = counters(
            set,
            "kube_crisp_watch_poll_errors_total",
            "Polls that gave no result.",
            "reason",
            ["shed", "failed"],
        )?;
        let [added, modified, deleted] = counters(
            set,
            "kube_crisp_watch_events_total",
            "Changes offered to watchers, each counted once.",
            "type",
            ["ADDED", "MODIFIED", "DELETED"],
        )?;
        let poll_duration = set.histograms(
            "kube_crisp_watch_poll_duration_seconds",
            "How long a poll took.",
            NO_LABELS,
            exponential_buckets(0.001, 2.0, 14)?,
        )?;
        Ok(Self {
            poll_duration: poll_duration.get_metric_with_label_values(NO_LABELS)?,
            full_polls,
            incremental_polls,
            shed_polls,
            failed_polls,
            added,
            modified,
            deleted,
            missed: set.counter(
                "kube_crisp_watch_missed_events_total",
                "Changes that only a full resync found.",
            )?,
            notifications: set.counter(
                "kube_crisp_watch_notifications_total",
                "How often the database announced changes.",
            )?,
            replays: set.counter(
                "kube_crisp_watch_database_replays_total",
                "Watches that resumed from what the database holds.",
            )?,
        })
    }

    fn count_poll(&self, incremental: bool, result: QueryResult, duration: Duration) {
        if incremental { &self.incremental_polls } else { &self.full_polls }.inc();
        self.poll_duration.observe(duration.as_secs_f64());
        match result {
            QueryResult::Success => {}
            QueryResult::Shed => self.shed_polls.inc(),
            _ => self.failed_polls.inc(),
        }
    }

    fn events(&self, change: Change) -> &IntCounter {
        match change {
            Change::Added => &self.added,
            Change::Modified => &self.modified,
            Change::Deleted => &self.deleted,
        }
    }
}
