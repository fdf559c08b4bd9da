//! The first thing that happens to a step: its write, or a first look at what it refers to.

use std::time::{Duration, Instant};

use super::{Rollout, Wait};
use crate::annotation::CEDE;
use crate::apply::Stop;
use crate::apply::cluster::Refusal;
use crate::apply::discovery::object_path;
use crate::apply::payload::{Payload, Secrets};
use crate::apply::probe::{self, Probe};
use crate::apply::projection::ProjectionVigil;
use crate::apply::takeover::KUBECTL;
use crate::apply::vigil::{Verdict, Vigil};
use crate::apply::write::{Outcome, Written};
use crate::identity::{GroupKind, ObjectId, RBAC_GROUP};
use crate::kinds::{defined_kind, is_definition};
use crate::manifest::Manifest;
use crate::plan::Item;
use crate::references::{self, PROJECTION_GROUP};

/// How long a write is tried again while its failure may pass, as when a webhook is starting.
const PATIENCE: Duration = Duration::from_secs(30);
/// A changed CRD stays `Established`, so nothing tells when every API server has taken up its new
/// schema.
const SETTLING: Duration = Duration::from_secs(3);

impl<'a> Rollout<'a, '_> {
    /// `since` is the time of the first try.
    pub(super) async fn start(&mut self, step: usize, since: Instant) -> Result<(), Stop> {
        let context = self.context;
        let mut wait = Wait { probe: None, secrets: Secrets::default(), since, due: since };
        let verdict = match &context.plan.steps[step].item {
            Item::Barrier => {
                self.schedule.finish(step);
                return Ok(());
            }
            Item::Object(object) => match self.write(step, object, &mut wait).await {
                Ok(verdict) => verdict,
                // With no answer, or none for this user, the next object would fare the same.
                Err(refusal) if matches!(refusal.code, 0 | 401) => {
                    let verdict = self.refused(step, object, &refusal, &wait);
                    return self.settle(step, wait, verdict);
                }
                Err(refusal) => self.refused(step, object, &refusal, &wait),
            },
            // The review has held the ref against the Secret that a real run would write.
            Item::SecretRef(id, _) if context.settings.dry_run && context.set.get(id).is_some() => {
                Verdict::Ready
            }
            Item::SecretRef(id, wanted) => {
                wait.probe
                    .insert(Probe::Secret(id, wanted))
                    .look(&context.cluster, &wait.secrets)
                    .await
            }
            Item::CrdRef(wanted) => {
                let probe = Probe::Kind(&wanted.kind.group_kind, &wanted.default_version);
                wait.probe.insert(probe).look(&context.cluster, &wait.secrets).await
            }
        };
        match verdict {
            Verdict::Pending(awaited) if context.settings.dry_run => {
                if matches!(context.plan.steps[step].item, Item::Object(_)) {
                    self.outcomes.insert(step, Outcome::Skipped);
                }
                let what = format!("skipped: it would wait for {awaited}");
                self.progress.event(self.name(step), &what);
                self.finish(step);
                Ok(())
            }
            Verdict::Failed(message) if context.settings.dry_run => {
                if let Item::Object(object) = context.plan.steps[step].item {
                    self.unapplied.insert(object.id());
                }
                self.failures.push(format!("{} {message}", self.name(step)));
                self.finish(step);
                Ok(())
            }
            verdict => self.settle(step, wait, verdict),
        }
    }

    /// A pending verdict with no probe in `wait` means that nothing is written yet.
    async fn write(
        &mut self,
        step: usize,
        manifest: &'a Manifest,
        wait: &mut Wait<'a>,
    ) -> Result<Verdict, Refusal> {
        let (context, id, version) = (self.context, manifest.id(), manifest.version());
        let Some(resource) = self.discovery.find(&id.group_kind, version, &context.cluster).await?
        else {
            return Ok(Verdict::Pending(probe::unserved(&id.group_kind, version)));
        };
        // The scope of an aggregated kind may not have been known until now.
        let namespace = if resource.namespaced { id.namespace.clone() } else { String::new() };
        if let Some(needed) = self.unapplied_need(step, manifest, &namespace) {
            return Ok(Verdict::Pending(needed.to_string()));
        }
        let path = object_path(&ObjectId { namespace, ..id.clone() }, version, &resource.name);
        let rendered = context.plan.render(&context.plan.steps[step]).unwrap_or_default();
        let Payload { object, secrets } = Payload::new(manifest, rendered, &context.decrypted);
        wait.secrets = secrets;
        let traits = context.set.declared.traits.of(manifest);
        let written = context.write(&path, object, &traits.cede).await?;
        self.record(step, id, &written, &wait.secrets);
        if context.settings.dry_run {
            return Ok(Verdict::Ready);
        }
        let (object, now) = (&written.answer.object, Instant::now());
        wait.since = now;
        if manifest.is(PROJECTION_GROUP, crisp_projection::KIND) {
            let vigil = ProjectionVigil::new(object, context.is_strict, now);
            let probe = wait.probe.insert(Probe::Projection { path, vigil });
            return Ok(probe.look(&context.cluster, &wait.secrets).await);
        }
        if resource.has_status && traits.readiness.is_none() && object["status"].is_null() {
            self.note_unawaited(&id.group_kind, written.outcome);
        }
        let mut vigil = Vigil::new(&id.group_kind, traits.readiness, object, now);
        let verdict = wait.secrets.redact_status(vigil.judge(object, now), object);
        wait.probe = Some(Probe::Object { path, vigil });
        Ok(verdict)
    }

    /// A new custom resource has no status yet, and so is ready by convention whatever becomes of
    /// it.
    fn note_unawaited(&mut self, kind: &'a GroupKind, outcome: Outcome) {
        let is_custom = !self.context.set.kinds.is_built_in(kind);
        if is_custom && outcome == Outcome::Created && self.unawaited.insert(kind) {
            let remedy = "to wait for it, give the kind a readiness";
            self.progress.tell(&format!(
                "note: a new {kind} has no status yet, and counts as ready; {remedy}"
            ));
        }
    }

    /// In a dry run: the object's namespace if it is not there, or its kind's definition if that
    /// would change.
    fn unapplied_need(
        &self,
        step: usize,
        manifest: &Manifest,
        namespace: &str,
    ) -> Option<&'a ObjectId> {
        let home = self.unapplied.get(&ObjectId::new("", "Namespace", "", namespace)).copied();
        home.or_else(|| {
            self.new_definition(step, manifest).filter(|_| self.context.settings.dry_run)
        })
    }

    /// The definition of the object's kind, if this run creates or changes it.
    fn new_definition(&self, step: usize, manifest: &Manifest) -> Option<&'a ObjectId> {
        let (steps, kind) = (&self.context.plan.steps, &manifest.id().group_kind);
        let defines_it = |it: &Manifest| defined_kind(it.value()).as_ref() == Some(kind);
        let mut changed = steps[step]
            .after
            .iter()
            .filter(|it| self.outcomes.get(*it) != Some(&Outcome::Unchanged));
        changed.find_map(|before| match steps[*before].item {
            Item::Object(object) if is_definition(object) && defines_it(object) => {
                Some(object.id())
            }
            _ => None,
        })
    }

    fn record(&mut self, step: usize, id: &'a ObjectId, written: &Written, secrets: &Secrets) {
        for warning in &written.answer.warnings {
            self.progress.warn(id, &secrets.redact(warning));
        }
        if let Some(sharing) = &written.sharing {
            self.progress.warn(id, sharing.warning());
        }
        let ceded = match written.ceded.as_slice() {
            [] => String::new(),
            fields => format!(", ceding {}", fields.join(", ")),
        };
        self.progress.event(id, &format!("{}{ceded} {}", written.outcome.word(), self.suffix()));
        self.outcomes.insert(step, written.outcome);
        if self.context.settings.dry_run && written.outcome == Outcome::Created {
            self.unapplied.insert(id);
        }
    }

    /// In a dry run: the object that would have been created, and for lack of which this one is
    /// refused.
    fn unapplied_cause(&self, object: &Manifest, refusal: &Refusal) -> Option<&'a ObjectId> {
        // To see that a binding grants no more than its author has, the server reads the role.
        if refusal.is_not_found() {
            let mut roles = references::of(object).into_iter().map(|it| it.target);
            let role = roles.find(|target| target.group_kind.group == RBAC_GROUP)?;
            return self.unapplied.get(&role).copied();
        }
        let is_in_reach = |id: &ObjectId| ["", &object.id().namespace].contains(&&*id.namespace);
        self.unapplied.iter().copied().filter(|id| is_in_reach(id) && refusal.misses(id)).min()
    }

    fn refused(&self, step: usize, object: &Manifest, refusal: &Refusal, wait: &Wait) -> Verdict {
        if let Some(needed) = self.unapplied_cause(object, refusal) {
            return Verdict::Pending(needed.to_string());
        }
        let is_conflict = refusal.conflicts().next().is_some();
        // A Secret's conflict names keys and no value, and a blank there would give a value away.
        let answer = match is_conflict && object.is("", "Secret") {
            true => refusal.message.clone(),
            false => wait.secrets.redact(&refusal.message),
        };
        let waited = wait.since.elapsed();
        let may_be_early = matches!(refusal.code, 400 | 404 | 422 | 500)
            && self.new_definition(step, object).is_some();
        let may_pass =
            refusal.is_passing() && waited < PATIENCE || may_be_early && waited < SETTLING;
        if may_pass && !self.context.settings.dry_run {
            return Verdict::Pending(format!("the server to take it ({answer})"));
        }
        let remedy = match is_conflict {
            true if answer.contains(KUBECTL) => {
                ". To take over from kubectl apply, run once with --force-conflicts.".to_owned()
            }
            true => format!(
                ". Drop those fields, list them as they are spelt here in the annotation {CEDE}, \
                 or take them with --force-conflicts."
            ),
            false => String::new(),
        };
        let answer = answer.replace(":\n- ", ": ").replace("\n- ", ", ").replace('\n', "; ");
        let place = object.origin().start();
        Verdict::Failed(format!("failed: {answer}{remedy} ({place})"))
    }
}
