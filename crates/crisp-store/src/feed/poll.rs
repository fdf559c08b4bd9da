//! One read of the primary for a feed: all rows, or the rows and tombstones since a version.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crisp_api::{Quoted, names};
use crisp_projection::{OnUnmappableRow, QueryKind};
use crisp_sql::Transaction;

use super::Feed;
use super::entry::Entry;
use super::rows::Objects;
use crate::bindings::Bindings;
use crate::database::Route;
use crate::observation::{Observation, QueryResult};
use crate::plan::Plan;
use crate::query::PlannedQuery;
use crate::record::{Record, ResultSet};
use crate::session::Session;
use crate::{Error, Key};

/// How much longer than the interval an incremental poll may take.
const INCREMENTAL_GRACE: Duration = Duration::from_secs(5);

pub(super) struct Tombstone {
    pub key: Key,
    /// The whole row, if the query gives it.
    pub row: Option<Arc<Entry>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PollKind {
    Incremental,
    Full,
}

impl PollKind {
    pub(super) fn from_since(since: Option<&str>) -> Self {
        since.map_or(Self::Full, |_| Self::Incremental)
    }

    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Incremental => "incremental",
            Self::Full => "full",
        }
    }
}

pub(super) struct Polled {
    pub kind: PollKind,
    pub rows: Objects,
    pub tombstones: Vec<Tombstone>,
}

impl Polled {
    /// The rows, and the tombstones that are whole.
    pub(super) fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.rows
            .values()
            .chain(self.tombstones.iter().filter_map(|tombstone| tombstone.row.as_ref()))
    }
}

pub(super) async fn read(plan: &Plan, feed: &Feed, since: Option<&str>) -> Result<Polled, Error> {
    let started = Instant::now();
    let polled = read_changes(plan, feed, since).await;
    let (result, duration) = (QueryResult::of(&polled), started.elapsed());
    plan.report(Observation::Poll { incremental: since.is_some(), result, duration });
    polled
}

async fn read_changes(plan: &Plan, feed: &Feed, since: Option<&str>) -> Result<Polled, Error> {
    let query = plan.query(plan.feeds.poll_query).unwrap_or(&plan.list);
    let deleted = plan.query(QueryKind::WatchDeleted).filter(|_| since.is_some());
    let limit = |timeout: Duration| {
        since.map_or(timeout, |_| timeout.min(plan.spec.watch.poll_interval() + INCREMENTAL_GRACE))
    };
    // In one snapshot, or a tombstone could move the mark past a row that was not there to be read.
    let snapshot = deleted.map(|_| Transaction::ReadSnapshot);
    let started = Instant::now();
    let session = plan
        .database
        .session(Route::Primary, &feed.variables, snapshot, limit(query.timeout))
        .await;
    if session.is_err() {
        report(plan, query, QueryResult::of(&session), 0, started.elapsed());
    }
    let mut session = session?;
    let (mut found, mut mapped) = (Found::default(), Ok(()));
    let take = |rows: &ResultSet| {
        if mapped.is_ok() {
            mapped = found.add(plan, feed, rows);
        }
    };
    fetch(&mut session, plan, feed, query, since, take).await?;
    let Found { objects, mut tombstones } = found;
    if let Some(deleted) = deleted {
        session.restart_clock(limit(deleted.timeout)).await?;
        let take = |rows: &ResultSet| {
            tombstones.extend(rows.iter().filter_map(|row| tombstone(plan, row)));
        };
        fetch(&mut session, plan, feed, deleted, since, take).await?;
    }
    session.end().await;
    mapped?;
    Ok(Polled {
        kind: PollKind::from_since(since),
        rows: objects.into_iter().collect(),
        tombstones,
    })
}

async fn fetch(
    session: &mut Session<'_>,
    plan: &Plan,
    feed: &Feed,
    query: &PlannedQuery,
    since: Option<&str>,
    mut take: impl FnMut(&ResultSet) + Send,
) -> Result<(), Error> {
    let anywhere = Bindings::new(&plan.versions[0].mapper, feed.caller.as_deref());
    let bindings = Bindings { limit: Some(query.unpaged_limit()), since, ..anywhere };
    let (started, mut count, mut mapping) = (Instant::now(), 0, Duration::ZERO);
    let counted = |rows: &ResultSet| {
        let arrived = Instant::now();
        count += rows.len();
        take(rows);
        mapping += arrived.elapsed();
    };
    let outcome = session.fetch_in_parts(query, &query.values(&bindings)?, counted).await;
    let waited = started.elapsed().saturating_sub(mapping);
    report(plan, query, QueryResult::of(&outcome), outcome.as_ref().map_or(0, |()| count), waited);
    outcome
}

fn report(plan: &Plan, query: &PlannedQuery, result: QueryResult, rows: usize, waited: Duration) {
    let tombstones = query.kind == QueryKind::WatchDeleted;
    plan.report(Observation::PollQuery { tombstones, result, rows: rows as u64, waited });
}

/// A row that cannot be mapped has left the list, so it counts as a tombstone.
#[derive(Default)]
struct Found {
    objects: Vec<(Key, Arc<Entry>)>,
    tombstones: Vec<Tombstone>,
}

impl Found {
    fn add(&mut self, plan: &Plan, feed: &Feed, rows: &ResultSet) -> Result<(), Error> {
        let must_map = plan.versions[0].mapper.on_unmappable_row() == OnUnmappableRow::Fail;
        let mut scratch = Vec::new();
        for record in rows.iter() {
            match feed.known.entry(plan, record, &mut scratch) {
                Ok(entry) => self.objects.push((entry.key().clone(), entry)),
                // A column that the table has lost must not read as the deletion of every row.
                Err(cause) if must_map || rows.lacks_a_column() => {
                    // The watchers may be confined to another namespace than the row's.
                    tracing::warn!(projection = plan.name, %cause, "a polled row cannot be mapped");
                    return Err(Error::Projection(format!(
                        "a row cannot be mapped because of column {}",
                        Quoted(&cause.column)
                    )));
                }
                Err(_) => {
                    plan.report(Observation::RowsOmitted { unmappable: 1, out_of_namespace: 0 });
                    self.tombstones.extend(tombstone(plan, record));
                }
            }
        }
        Ok(())
    }
}

/// `None` for a row whose name no object can have had.
fn tombstone(plan: &Plan, record: Record<'_>) -> Option<Tombstone> {
    let identity = plan.versions[0].mapper.identity_alone(record).ok()?;
    let key = Key { namespace: identity.namespace.into(), name: identity.name.into() };
    let is_valid = names::is_dns_subdomain(&key.name)
        && (key.namespace.is_empty() || names::is_dns_label(&key.namespace));
    is_valid.then(|| Tombstone { key, row: Entry::of(plan, record).ok().map(Arc::new) })
}
