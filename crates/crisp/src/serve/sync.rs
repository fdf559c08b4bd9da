//! Keeps the catalogue equal to the declared projections, and logs what changes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use crisp_projection::files::Problem;
use crisp_server::Health;
use crisp_store::{Catalogue, Declaration, Definition, Outcome, State};
use tokio::time::sleep;

use super::dsn::DsnSource;
use super::tree::{Declared, ProjectionSet, Readings};

/// Takes up rotated Secrets, and tables that were missing.
const RESYNC_INTERVAL: Duration = Duration::from_secs(10);

pub(super) struct Syncer {
    catalogue: Arc<Catalogue>,
    health: Arc<Health>,
    readings: Readings,
    dsns: DsnSource,
    /// What was last logged of each projection. The nameless ones share the empty name.
    logged: BTreeMap<String, BTreeSet<Line>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Line {
    Error(String),
    Warning(String),
    Info(String),
}

impl Syncer {
    pub(super) fn new(
        catalogue: Arc<Catalogue>,
        health: Arc<Health>,
        readings: Readings,
        dsns: DsnSource,
    ) -> Self {
        Self { catalogue, health, readings, dsns, logged: BTreeMap::new() }
    }

    /// Syncs on each new reading and at intervals, for ever.
    pub(super) async fn follow(mut self) {
        loop {
            tokio::select! {
                Ok(()) = self.readings.changed() => {}
                () = sleep(RESYNC_INTERVAL) => {}
            }
            self.sync().await;
        }
    }

    pub(super) async fn sync(&mut self) {
        let set = Arc::clone(&self.readings.borrow_and_update());
        let valid = set.by_name.values().filter_map(|declared| declared.projection.as_ref().ok());
        let sources: Vec<_> = valid.map(|projection| &projection.spec.data_source).collect();
        self.dsns.refresh(&sources).await;
        let declarations =
            set.by_name.iter().map(|(name, declared)| self.declare(name, declared)).collect();
        let outcomes = self.catalogue.sync(declarations).await;
        let any_failed = outcomes.iter().any(|outcome| matches!(outcome.state, State::Failed));
        self.health.projections_synced(!any_failed && set.nameless.is_empty());
        self.log_changes(&set, &outcomes);
    }

    fn declare(&self, name: &str, declared: &Declared) -> Declaration {
        let definition = declared.projection.clone().and_then(|projection| {
            let (dsn, read_dsn) =
                self.dsns.resolve(&projection.spec.data_source).map_err(|refusal| vec![refusal])?;
            Ok(Definition { projection, dsn, read_dsn })
        });
        Declaration { name: name.to_owned(), definition }
    }

    fn log_changes(&mut self, set: &ProjectionSet, outcomes: &[Outcome]) {
        let report = |outcome: &Outcome| {
            Some((outcome.name.clone(), lines(outcome, set.by_name.get(&outcome.name)?)))
        };
        let mut reports: BTreeMap<_, _> = outcomes.iter().filter_map(report).collect();
        reports.insert(
            String::new(),
            set.nameless.iter().map(|problem| Line::Error(describe(problem))).collect(),
        );
        for (name, lines) in &reports {
            for line in lines.difference(&self.logged.remove(name).unwrap_or_default()) {
                match line {
                    Line::Error(text) => tracing::error!("{text}"),
                    Line::Warning(text) => tracing::warn!("{text}"),
                    Line::Info(text) => tracing::info!("{text}"),
                }
            }
        }
        for name in std::mem::replace(&mut self.logged, reports).keys() {
            tracing::info!("projection {name} is removed");
        }
    }
}

fn lines(outcome: &Outcome, Declared { source, .. }: &Declared) -> BTreeSet<Line> {
    let name = &outcome.name;
    let paths = outcome.served_paths.join(", ");
    let state = match outcome.state {
        State::Serving if outcome.connected => {
            Line::Info(format!("projection {name} is serving {paths}"))
        }
        State::Serving => Line::Warning(format!(
            "projection {name} cannot reach its database; {paths} answers 503 until it can"
        )),
        State::ServingPrevious => {
            Line::Warning(format!("projection {name} keeps its last good configuration"))
        }
        State::Failed => Line::Warning(format!("projection {name} is not served")),
    };
    let refusals =
        outcome.refusals.iter().map(|refusal| Line::Error(describe(&source.locate(refusal))));
    let notices =
        outcome.notices.iter().map(|notice| Line::Warning(describe(&source.locate(notice))));
    refusals.chain(notices).chain([state]).collect()
}

fn describe(Problem { file, name, line, refusal }: &Problem) -> String {
    format!("{}:{line}: {}: {refusal}", file.display(), name.as_deref().unwrap_or("(unnamed)"))
}
