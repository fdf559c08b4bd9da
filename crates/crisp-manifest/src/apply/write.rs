//! Applies one object.

use serde_json::Value;

use super::cluster::{Answer, Cluster, Refusal, WriteOptions};
use super::{Settings, cede, takeover};
use crate::plan::Plan;
use crate::sealed::Decrypted;
use crate::set::Set;
use crate::traits::CededPath;

/// A controller may take a further field between two tries.
const MAX_CESSIONS: usize = 5;

/// All that stays the same through a rollout.
pub(super) struct Context<'a> {
    pub(super) set: &'a Set,
    pub(super) plan: &'a Plan<'a>,
    pub(super) decrypted: Decrypted,
    pub(super) cluster: Cluster,
    pub(super) settings: Settings,
    /// `--strict`.
    pub(super) is_strict: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    Created,
    Configured,
    Unchanged,
    Skipped,
}

impl Outcome {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Configured => "configured",
            Self::Unchanged => "unchanged",
            Self::Skipped => "skipped",
        }
    }
}

pub(super) struct Written {
    pub(super) outcome: Outcome,
    pub(super) answer: Answer,
    /// The fields that were left to another manager.
    pub(super) ceded: Vec<String>,
    /// Why `kubectl apply` still owns fields of it, if it does.
    pub(super) sharing: Option<Sharing>,
}

pub(super) enum Sharing {
    NotTakenOver,
    /// Only a real run can take over.
    DryRun,
}

impl Sharing {
    pub(super) fn warning(&self) -> &'static str {
        match self {
            Self::NotTakenOver => {
                "kubectl apply manages it too, so a field that has left the manifest stays; \
                 take over with --force-conflicts, and no cede"
            }
            Self::DryRun => {
                "a dry run cannot take over from kubectl apply; \
                 the real run also removes those of its fields that the manifest lacks"
            }
        }
    }
}

impl Context<'_> {
    pub(super) async fn write(
        &self,
        path: &str,
        mut object: Value,
        cede: &[CededPath],
    ) -> Result<Written, Refusal> {
        // Only the report needs it, so a user who may write and not read is not held up.
        let before = self.cluster.get_if_allowed(path).await?;
        let Settings { dry_run, force_conflicts, .. } = self.settings;
        let mut options = WriteOptions { dry_run, force: force_conflicts && cede.is_empty() };
        // Taking all of kubectl's fields would take the ceded ones too.
        let takeover = before.as_ref().filter(|_| options.force).and_then(takeover::patch);
        if let Some(patch) = takeover.as_ref().filter(|_| !dry_run) {
            self.cluster.merge(path, patch).await?;
        }
        let (mut ceded, mut cessions) = (Vec::new(), 0);
        let answer = loop {
            let refusal = match self.cluster.apply(path, &object, options).await {
                Ok(answer) => break answer,
                Err(refusal) if options.force || refusal.conflicts().next().is_none() => {
                    return Err(refusal);
                }
                Err(conflict) => conflict,
            };
            let removed = cede::remove_ceded(&mut object, refusal.conflicts(), cede);
            cessions += 1;
            match (removed.is_empty(), force_conflicts) {
                (false, _) if cessions <= MAX_CESSIONS => {
                    ceded.extend(removed.iter().map(ToString::to_string))
                }
                (true, true) => options.force = true,
                _ => return Err(refusal),
            }
        };
        let outcome = match before.map(content) {
            _ if answer.is_new => Outcome::Created,
            Some(before) if before == content(answer.object.clone()) => Outcome::Unchanged,
            _ => Outcome::Configured,
        };
        let sharing = match takeover {
            Some(_) => dry_run.then_some(Sharing::DryRun),
            None => takeover::is_kubectls(&answer.object).then_some(Sharing::NotTakenOver),
        };
        Ok(Written { outcome, answer, ceded, sharing })
    }
}

/// Without what a controller may change between two requests.
fn content(mut object: Value) -> Value {
    object.as_object_mut().map(|fields| fields.remove("status"));
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|field, _| !matches!(field.as_str(), "resourceVersion" | "managedFields"));
    }
    object
}
