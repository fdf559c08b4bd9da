//! The store's end of the seam. Work that is dropped half done is reported too, by guards.

use std::sync::Arc;
use std::time::Instant;

use crisp_projection::QueryKind;

use super::{Observation, Observed, Observer, ProjectionObserver, Readings, Sql, Step, tally};
use crate::plan::Plan;
use crate::query::Bind;
use crate::{Error, Resource};

#[derive(Clone, Default)]
pub(crate) struct Reporter {
    observer: Option<Arc<dyn ProjectionObserver>>,
    wants_steps: bool,
}

impl Reporter {
    pub(crate) fn report(&self, observation: Observation<'_>) {
        if let Some(observer) = &self.observer {
            observer.observe(&observation);
        }
    }

    /// Times a step until the result drops.
    pub(crate) fn step<'a>(&'a self, step: Step<'a>) -> StepGuard<'a> {
        StepGuard { reporter: self, step, started: self.wants_steps.then(Instant::now), ok: false }
    }

    /// Reports a write when the result drops.
    pub(crate) fn write<'a>(&'a self, kind: QueryKind, sql: Sql<'a>) -> WriteGuard<'a> {
        WriteGuard { reporter: self, kind, sql, rows: None }
    }
}

pub(crate) struct StepGuard<'a> {
    reporter: &'a Reporter,
    step: Step<'a>,
    started: Option<Instant>,
    ok: bool,
}

impl StepGuard<'_> {
    pub(crate) fn succeed(mut self) {
        self.ok = true;
    }

    /// Reports nothing.
    pub(crate) fn withdraw(mut self) {
        self.started = None;
    }

    pub(crate) fn finish<T, E>(mut self, result: Result<T, E>) -> Result<T, E> {
        self.ok = result.is_ok();
        result
    }
}

impl Drop for StepGuard<'_> {
    fn drop(&mut self) {
        if let Some(started) = self.started {
            self.reporter.report(Observation::Step {
                step: self.step,
                started,
                succeeded: self.ok,
            });
        }
    }
}

pub(crate) struct WriteGuard<'a> {
    reporter: &'a Reporter,
    kind: QueryKind,
    sql: Sql<'a>,
    rows: Option<u64>,
}

impl WriteGuard<'_> {
    /// `result` has the number of rows that the write changed.
    pub(crate) fn finish<T>(mut self, result: Result<(T, u64), Error>) -> Result<T, Error> {
        self.rows = match &result {
            Ok((_, rows)) => Some(*rows),
            Err(Error::CommitUnknown(_)) => None,
            Err(_) => Some(0),
        };
        tally::wrote(self.rows.unwrap_or(0), matches!(result, Err(Error::Contended(_))));
        result.map(|(value, _)| value)
    }
}

impl Drop for WriteGuard<'_> {
    fn drop(&mut self) {
        let of_statement = match self.kind {
            QueryKind::Create => "create",
            QueryKind::Delete | QueryKind::MarkDeleted => "delete",
            QueryKind::DeleteCollection => "deletecollection",
            _ => "update",
        };
        let verb = tally::verb().map_or(of_statement, |verb| verb.as_str());
        self.reporter.report(Observation::Write { verb, sql: self.sql, rows: self.rows });
    }
}

impl Plan {
    pub(crate) fn observed_by(mut self, observer: Option<&Arc<dyn Observer>>) -> Self {
        let observer = observer.and_then(|observer| observer.projection(self.observed()));
        let wants_steps = observer.as_ref().is_some_and(|observer| observer.wants_steps());
        self.database.reporter = Reporter { observer, wants_steps };
        self
    }

    pub(crate) fn report(&self, observation: Observation<'_>) {
        self.database.reporter.report(observation);
    }

    fn observed(&self) -> Observed {
        let (resource, pool) = (&self.spec.resource, &self.database.pool);
        Observed {
            projection: self.name.clone(),
            resource: format!("{}.{}", resource.plural, resource.group),
            driver: pool.dialect().name.to_string(),
            datasource: pool.label().to_owned(),
            is_unversioned: self.spec.mapping.resource_version.is_none(),
            is_cached: self.spec.cache_ttl().is_some(),
            has_unguarded_update: self.journal().is_none()
                && [QueryKind::Update, QueryKind::UpdateStatus]
                    .into_iter()
                    .filter_map(|kind| self.query(kind))
                    .any(|query| !query.binds(&Bind::ResourceVersion)),
        }
    }
}

impl Resource {
    /// What [`Observer::projection`] returned for this resource's projection.
    pub fn observer(&self) -> Option<&dyn ProjectionObserver> {
        self.plan.database.reporter.observer.as_deref()
    }

    /// They are the same for all versions of a projection.
    pub fn readings(&self) -> Readings {
        let polled = self.plan.feeds.readings();
        let watchers =
            polled.watchers + self.plan.journal().map_or(0, |journal| journal.watchers());
        Readings { cache_entries: self.plan.cache_entries(), watchers, ..polled }
    }
}
