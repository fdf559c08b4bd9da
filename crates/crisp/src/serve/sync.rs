//! Keeps the catalogue equal to the declared projections, and tells what becomes of each.

mod log;
mod report;
mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use crisp_cluster::Report;
use crisp_projection::{GroupVersion, RequiredSchema};
use crisp_server::Health;
use crisp_store::{Catalogue, Declaration, Loader, Outcome, State};
use tokio::sync::watch;
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};

pub(super) use self::sources::Sources;

use self::log::Log;
use self::sources::{Origin, Survey};
use super::references::References;

/// For tables that were missing, and databases that were out of reach or may have become so.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);
/// How long the start waits for a silent database.
const START_PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Syncer {
    catalogue: Arc<Catalogue>,
    loader: Loader,
    health: Arc<Health>,
    sources: Sources,
    /// By name, what the loader has been given.
    tracked: BTreeMap<String, Tracked>,
    log: Log,
    reports: watch::Sender<Arc<Report>>,
}

struct Tracked {
    origin: Origin,
    /// `None` if the projection could not be read.
    references: Option<References>,
    required_schema: Option<Arc<RequiredSchema>>,
    /// The last that it had, which stands while an edit loads.
    state: Option<State>,
}

impl Syncer {
    /// Returns once all that is declared has been loaded.
    pub(super) async fn start(
        catalogue: Arc<Catalogue>,
        health: Arc<Health>,
        sources: Sources,
    ) -> Self {
        let (loader, (tracked, log, reports)) = (catalogue.loader().await, Default::default());
        let mut syncer = Self { catalogue, loader, health, sources, tracked, log, reports };
        let mut survey = syncer.declare().await;
        while !survey.is_enough_to_start() {
            syncer.log.note(&survey, &[]);
            syncer.sources.changed().await;
            survey = syncer.declare().await;
        }
        let loading = async {
            while syncer.loader.is_loading() {
                syncer.loader.progress().await;
            }
        };
        let _ = timeout(START_PATIENCE, loading).await;
        let outcomes = syncer.loader.publish_unchecked();
        syncer.tell(&survey, outcomes);
        syncer
    }

    pub(super) fn reports(&self) -> watch::Receiver<Arc<Report>> {
        self.reports.subscribe()
    }

    /// Follows the sources and the databases, for ever.
    pub(super) async fn follow(mut self) {
        let mut retries = interval_at(Instant::now() + RETRY_INTERVAL, RETRY_INTERVAL);
        retries.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                () = self.sources.changed() => {}
                () = self.loader.progress() => {}
                _ = retries.tick() => self.retry(),
            }
            let survey = self.declare().await;
            let outcomes = self.loader.publish();
            self.tell(&survey, outcomes);
        }
    }

    fn retry(&mut self) {
        self.loader.retry();
        // Only a status would show the answer.
        if self.tracked.values().any(|it| matches!(it.origin, Origin::Cluster(_))) {
            self.loader.probe();
        }
    }

    /// Gives the loader whatever has changed.
    async fn declare(&mut self) -> Survey {
        let mut survey = self.sources.survey();
        self.tracked.retain(|name, old| {
            survey.declared.get(name).is_some_and(|origin| origin.succeeds(&old.origin))
        });
        self.loader.retain(|name| self.tracked.contains_key(name));
        for (name, origin) in &survey.declared {
            let references = match origin.projection().map(|it| self.sources.references(it)) {
                Ok(None) => {
                    survey.awaited.insert(name.clone());
                    continue;
                }
                known => known.ok().flatten(),
            };
            match self.tracked.get_mut(name) {
                Some(old) if old.origin.has_spec_of(origin) && old.references == references => {
                    old.origin = origin.clone();
                }
                _ => {
                    self.load(name, origin, references);
                    // Compiling takes a while, and this thread also serves requests.
                    tokio::task::yield_now().await;
                }
            }
        }
        survey
    }

    fn load(&mut self, name: &str, origin: &Origin, references: Option<References>) {
        let definition = match (origin.projection(), references.clone()) {
            (Ok(projection), Some(references)) => references.define(projection, &self.catalogue),
            (unread, _) => Err(unread.err().unwrap_or_default().to_vec()),
        };
        self.loader.declare(Declaration { name: name.to_owned(), definition }, origin.seniority());
        self.loader.heed(name, origin.safeguards());
        let tracked = Tracked {
            origin: origin.clone(),
            references,
            required_schema: report::required_schema(origin, &self.catalogue),
            state: self.tracked.get(name).and_then(|old| old.state),
        };
        self.tracked.insert(name.to_owned(), tracked);
    }

    /// Tells the readiness checks, the log and the cluster.
    fn tell(&mut self, survey: &Survey, mut outcomes: Vec<Outcome>) {
        // Such an outcome is that of an earlier spec.
        outcomes.retain(|outcome| !survey.awaited.contains(&outcome.name));
        for outcome in &outcomes {
            if let Some(tracked) = self.tracked.get_mut(&outcome.name) {
                tracked.state = Some(outcome.state);
            }
        }
        self.catalogue.set_incomplete(in_doubt(survey, &outcomes));
        let any_failed = self.tracked.values().any(|it| it.state == Some(State::Failed));
        self.health.projections_synced(!any_failed && !survey.has_rejects());
        self.log.note(survey, &outcomes);
        let report = report::of(survey, &self.tracked, outcomes, &self.catalogue);
        if **self.reports.borrow() != report {
            self.reports.send_replace(Arc::new(report));
        }
    }
}

/// Where another replica may serve a kind that this one does not: an edit that is loading or
/// refused here may add one, and one that no database has checked may be dropped at any moment.
fn in_doubt(survey: &Survey, outcomes: &[Outcome]) -> BTreeSet<GroupVersion> {
    let settled = outcomes.iter().filter(|it| it.state == State::Serving && it.connected);
    let settled: BTreeSet<_> = settled.map(|it| &it.name).collect();
    let others = survey.declared.iter().filter(|(name, _)| !settled.contains(name));
    others.flat_map(|(_, origin)| origin.group_versions()).cloned().collect()
}
