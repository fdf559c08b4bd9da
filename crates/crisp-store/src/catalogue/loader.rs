//! Takes declarations to served plans.
//!
//! Each projection is checked against its database in a task of its own, and is served as soon as
//! its own answer is in, so a slow database holds up no other.

use std::collections::BTreeMap;
use std::sync::Arc;

use crisp_api::Time;
use crisp_projection::{Refusal, Safeguards};
use tokio::sync::OwnedMutexGuard;
use tokio::task::{AbortHandle, JoinSet};

use super::check::{Finding, Known, Rounds, check};
use super::contest::{self, Entrant};
use super::outages::Outages;
use super::{Catalogue, Declaration, Definition, Loaded, Outcome, State, Trust};
use crate::plan::Plan;
use crate::table::Facts;
use crate::verify::Verdict;

/// What decides between projections that want the same names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seniority {
    /// `None` for a file, which counts as older than any cluster object.
    pub created: Option<Time>,
    /// Other replicas serve it as declared, so a replica that has just started must let it win too.
    pub served_elsewhere: bool,
}

/// The sole right to change what a [`Catalogue`] serves.
pub struct Loader {
    pub(super) catalogue: Arc<Catalogue>,
    pub(super) books: OwnedMutexGuard<Books>,
}

#[derive(Default)]
pub(super) struct Books {
    entries: BTreeMap<String, Entry>,
    serving: BTreeMap<String, Loaded>,
    checks: JoinSet<(Arc<Plan>, Finding)>,
    outages: Outages,
}

/// A declaration, and how far it has come.
struct Entry {
    definition: Result<Arc<Definition>, Vec<Refusal>>,
    seniority: Seniority,
    safeguards: Safeguards,
    compiled: Result<Loaded, Vec<Refusal>>,
    /// The database's last word on `compiled`.
    verdict: Option<Verdict>,
    check: Option<Check>,
    rounds: Rounds,
}

/// Ends the task when it drops.
struct Check(AbortHandle);

impl Drop for Check {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Loader {
    /// Adds or replaces a projection. Only one that differs from the last is compiled.
    pub fn declare(&mut self, Declaration { name, definition }: Declaration, seniority: Seniority) {
        let definition = definition.map(Arc::new);
        let Books { entries, serving, checks, .. } = &mut *self.books;
        let known = entries.get(&name);
        if known.is_some_and(|known| known.definition == definition) {
            return;
        }
        // An edit that is taken back, or a Secret that returns, finds its plan still in service.
        let in_service =
            serving.get(&name).filter(|old| definition.as_ref() == Ok(&old.definition)).cloned();
        // A pause leaves the database alone, and need not change what the kind looks like.
        let is_paused = definition
            .as_ref()
            .is_ok_and(|it| it.projection.spec.paused && it.projection.spec.table.is_some());
        let facts = serving.get(&name).filter(|_| is_paused).and_then(Loaded::facts);
        let compile = |facts| compile(&self.catalogue, &definition, facts);
        let compiled = in_service.clone().or_else(|| compile(Some(facts?)).ok());
        let mut entry = Entry {
            seniority: Seniority {
                served_elsewhere: seniority.served_elsewhere && known.is_none(),
                ..seniority
            },
            safeguards: (definition.as_ref().map(|it| Safeguards::of(&it.projection.spec)))
                .unwrap_or_default(),
            verdict: in_service
                .as_ref()
                .filter(|old| old.trust == Trust::Confirmed)
                .map(|_| Verdict::Fits),
            compiled: compiled.map_or_else(|| compile(None), Ok),
            definition,
            check: None,
            rounds: Rounds::new(),
        };
        entry.start_check(checks);
        entries.insert(name, entry);
    }

    /// Makes the safeguards of a projection that was declared with an error, such as a typo or a missing Secret, hold
    /// for what is still served.
    pub fn heed(&mut self, name: &str, safeguards: Safeguards) {
        if let Some(entry) = self.books.entries.get_mut(name) {
            entry.safeguards = safeguards;
        }
    }

    /// Removes the projections whose names `is_declared` denies.
    pub fn retain(&mut self, is_declared: impl Fn(&str) -> bool) {
        self.books.entries.retain(|name, _| is_declared(name));
        // Another that takes the name before the next publication has nothing to fall back on.
        for (name, loaded) in &mut self.books.serving {
            if !is_declared(name) {
                loaded.trust = Trust::Withdrawn;
            }
        }
    }

    /// Looks again at whatever a database refused or could not check, and at tables that may have changed.
    pub fn retry(&mut self) {
        let Books { entries, checks, .. } = &mut *self.books;
        for entry in entries.values_mut() {
            // A DSN may name files, which may have appeared.
            if entry.compiled.as_ref().is_err_and(|refusals| refusals.iter().any(is_about_source)) {
                entry.compiled = compile(&self.catalogue, &entry.definition, None);
            }
            entry.start_check(checks);
        }
    }

    /// Asks each database in use whether it still answers.
    pub fn probe(&mut self) {
        let Books { serving, outages, .. } = &mut *self.books;
        outages.probe(serving.values().map(|loaded| &*loaded.plan));
    }

    /// Whether a projection still waits for its database's first answer.
    pub fn is_loading(&self) -> bool {
        self.books.entries.values().any(Entry::is_loading)
    }

    /// Waits until a database has said something that may change the outcomes. It is cancel-safe.
    pub async fn progress(&mut self) {
        let books = &mut *self.books;
        tokio::select! {
            Some(finished) = books.checks.join_next() => books.record(finished.ok(), &self.catalogue),
            () = books.outages.changed() => {}
            () = self.catalogue.bell.notified() => books.heed_alarms(),
        }
        while let Some(finished) = books.checks.try_join_next() {
            books.record(finished.ok(), &self.catalogue);
        }
    }

    pub(super) async fn finish_checks(&mut self) {
        while let Some(finished) = self.books.checks.join_next().await {
            self.books.record(finished.ok(), &self.catalogue);
        }
    }

    /// Serves what can be served now, and says what became of each projection, by name.
    /// One that is still loading has no outcome, and goes on serving what it did.
    pub fn publish(&mut self) -> Vec<Outcome> {
        self.settle(false)
    }

    /// As [`Loader::publish`], but what is still loading is served unchecked. At the start that is
    /// better than 404, which would tell the garbage collector that the rows are gone.
    pub fn publish_unchecked(&mut self) -> Vec<Outcome> {
        self.settle(true)
    }

    fn settle(&mut self, serve_unchecked: bool) -> Vec<Outcome> {
        let Books { entries, serving, outages, .. } = &mut *self.books;
        let mut entrants: Vec<_> = (entries.iter())
            .map(|(name, entry)| Entrant {
                name,
                seniority: entry.seniority,
                attempt: entry.attempt(serving.get(name)),
                is_waiting: entry.is_loading() && !serve_unchecked,
                may_fall_back: serving.get(name).is_some_and(|old| entry.may_fall_back_on(old)),
            })
            .collect();
        let mut winners = contest::settle(&mut entrants, serving);
        for (name, winner) in &mut winners {
            if let Some(guarded) =
                entries.get(name).and_then(|it| it.guard(winner, &self.catalogue))
            {
                *winner = guarded;
            }
        }
        let outcomes: Vec<_> = (entrants.into_iter().zip(entries.values()))
            .filter(|(entrant, entry)| !entrant.is_waiting && !entry.is_loading())
            .map(|(entrant, entry)| entry.outcome(winners.get(entrant.name), entrant, outages))
            .collect();
        self.catalogue.publish(serving, &winners);
        for (name, old) in std::mem::replace(serving, winners) {
            // Its feeds are closed for good, so it needs a new plan to be served again.
            if !serving.get(&name).is_some_and(|new| new.has_plan(&old.plan))
                && let Some(entry) = entries.get_mut(&name).filter(|it| it.has_plan(&old.plan))
            {
                entry.compiled = compile(&self.catalogue, &entry.definition, old.facts());
                entry.check = None;
            }
        }
        for outcome in &outcomes {
            if let Some(entry) = entries.get_mut(&outcome.name) {
                entry.seniority.served_elsewhere = false;
            }
        }
        outcomes
    }
}

impl Books {
    /// `None` for a check that was ended, since its projection has changed.
    fn record(&mut self, finished: Option<(Arc<Plan>, Finding)>, catalogue: &Catalogue) {
        let Some((plan, finding)) = finished else { return };
        let Some(entry) = self.entries.get_mut(&plan.name).filter(|it| it.has_plan(&plan)) else {
            return;
        };
        entry.check = None;
        match finding {
            Finding::Verdict(verdict) => entry.verdict = Some(verdict),
            Finding::Changed(facts) => match compile(catalogue, &entry.definition, Some(facts)) {
                Ok(loaded) => {
                    (entry.compiled, entry.verdict) = (Ok(loaded), None);
                    entry.spawn_check(Known::Table, &mut self.checks);
                }
                // The old plan stays, so that the table is looked at again.
                Err(refusals) => entry.verdict = Some(Verdict::Refused(refusals)),
            },
        }
    }

    /// Looks at the tables whose statements have failed.
    fn heed_alarms(&mut self) {
        let fitting =
            self.entries.values_mut().filter(|it| matches!(it.verdict, Some(Verdict::Fits)));
        fitting.for_each(|entry| entry.start_check(&mut self.checks));
    }
}

impl Entry {
    fn is_loading(&self) -> bool {
        self.compiled.is_ok() && self.verdict.is_none()
    }

    fn has_plan(&self, plan: &Arc<Plan>) -> bool {
        self.compiled.as_ref().is_ok_and(|loaded| loaded.has_plan(plan))
    }

    fn start_check(&mut self, checks: &mut JoinSet<(Arc<Plan>, Finding)>) {
        let Ok(Loaded { plan, .. }) = &self.compiled else { return };
        if self.check.as_ref().is_some_and(|check| !check.0.is_finished()) {
            return;
        }
        if !matches!(self.verdict, Some(Verdict::Fits)) {
            self.spawn_check(Known::Nothing, checks);
        } else if plan.database.alarm.as_ref().is_some_and(|alarm| self.rounds.take_turn(alarm)) {
            self.spawn_check(Known::Statements, checks);
        }
    }

    fn spawn_check(&mut self, known: Known, checks: &mut JoinSet<(Arc<Plan>, Finding)>) {
        let Ok(Loaded { plan, definition, .. }) = self.compiled.clone() else { return };
        self.check = Some(Check(checks.spawn(async move {
            let finding = check(&plan, &definition, known).await;
            (plan, finding)
        })));
    }

    /// What it would serve if no other had its names.
    fn attempt(&self, previous: Option<&Loaded>) -> Result<Loaded, Vec<Refusal>> {
        let loaded = self.compiled.clone()?;
        match &self.verdict {
            Some(Verdict::Fits) => Ok(Loaded { trust: Trust::Confirmed, ..loaded }),
            Some(Verdict::Refused(refusals)) => Err(refusals.clone()),
            // The database is out of reach for both, and the edit may turn out to be broken.
            Some(Verdict::Unreachable(cause))
                if previous.is_some_and(|old| {
                    old.trust == Trust::Confirmed && old.definition.dsn == loaded.definition.dsn
                }) =>
            {
                let message = format!("the change waits until the database can check it: {cause}");
                Err(vec![Refusal::new(DATA_SOURCE, message)])
            }
            Some(Verdict::Unreachable(_)) | None => {
                Ok(Loaded { trust: Trust::Unchecked, ..loaded })
            }
        }
    }

    /// One that no database has checked is still better than 404, unless it is the one that is refused.
    /// What the database has against its successor, it may well have against it too.
    fn may_fall_back_on(&self, earlier: &Loaded) -> bool {
        match earlier.trust {
            Trust::Confirmed => true,
            Trust::Unchecked => {
                !matches!(self.verdict, Some(Verdict::Refused(_)))
                    && self.definition.as_ref() != Ok(&earlier.definition)
            }
            Trust::Withdrawn => false,
        }
    }

    /// An earlier configuration with the safeguards of this one, if it lacks any.
    fn guard(&self, earlier: &Loaded, catalogue: &Catalogue) -> Option<Loaded> {
        let spec = self.safeguards.added_to(&earlier.definition.projection.spec)?;
        let mut definition = Definition::clone(&earlier.definition);
        definition.projection.spec = spec;
        let guarded = compile(catalogue, &Ok(Arc::new(definition)), earlier.facts()).ok()?;
        Some(Loaded { trust: earlier.trust, ..guarded })
    }

    fn outcome(&self, serving: Option<&Loaded>, entrant: Entrant, outages: &Outages) -> Outcome {
        let of_primary = match &self.verdict {
            Some(Verdict::Unreachable(cause)) => Some(cause.to_string()),
            _ => serving.and_then(|loaded| outages.of_primary(&loaded.plan)).cloned(),
        };
        let connected = of_primary.is_none() && (serving.is_some() || self.verdict.is_some());
        let unreachable =
            of_primary.map(|cause| format!("cannot connect: {cause}")).or_else(|| {
                let cause = outages.of_replica(&serving?.plan)?;
                Some(format!("cannot connect to the read replica: {cause}"))
            });
        let mut notices = serving.map(|loaded| loaded.notices.to_vec()).unwrap_or_default();
        notices.extend(
            serving
                .and_then(|loaded| loaded.plan.journal())
                .into_iter()
                .flat_map(|it| it.notices()),
        );
        let state = match (serving, &entrant.attempt) {
            (Some(_), Ok(_)) => State::Serving,
            (Some(_), Err(_)) => State::ServingPrevious,
            (None, _) => State::Failed,
        };
        if state == State::Serving {
            notices.extend(unreachable.iter().map(|cause| Refusal::new(DATA_SOURCE, cause)));
        }
        let mut refusals = entrant.attempt.err().unwrap_or_default();
        if serving.is_some_and(|it| it.plan.spec.paused) && !self.safeguards.is_paused {
            refusals.push(Refusal::new("spec.paused", "stays in force until an edit is accepted"));
        }
        Outcome {
            name: entrant.name.to_owned(),
            state,
            refusals,
            notices,
            served_paths: serving.map(|loaded| served_paths(&loaded.plan)).unwrap_or_default(),
            connected,
            unreachable,
            table: serving.and_then(|loaded| loaded.table.clone()),
        }
    }
}

const DATA_SOURCE: &str = "spec.dataSource";

fn is_about_source(refusal: &Refusal) -> bool {
    refusal.field.starts_with(&DATA_SOURCE.into())
}

fn compile(
    catalogue: &Catalogue,
    definition: &Result<Arc<Definition>, Vec<Refusal>>,
    facts: Option<Arc<Facts>>,
) -> Result<Loaded, Vec<Refusal>> {
    let definition = definition.clone()?;
    let plan = catalogue.compile(&definition, facts)?;
    tracing::debug!(projection = plan.name, "compiled");
    Ok(Loaded::new(definition, plan))
}

fn served_paths(plan: &Plan) -> Vec<String> {
    let resource = &plan.spec.resource;
    let path = |version: &str| format!("/apis/{}/{version}/{}", resource.group, resource.plural);
    plan.versions.iter().map(|version| path(&version.name)).collect()
}
