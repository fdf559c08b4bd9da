//! `data-loss`: holders of data that the last release had, and that a tool which prunes would now
//! delete.

use std::collections::HashSet;

use serde_json::Value;

use super::Context;
use crate::fields::{items, text};
use crate::finding::{Check, Finding};
use crate::manifest::Manifest;
use crate::set::Set;

pub(super) fn check(context: &Context, findings: &mut Vec<Finding>) {
    let (set, previous) = (context.set, context.previous.objects());
    if previous.is_empty() {
        return;
    }
    // A kind that only the last release knows to be cluster-scoped has a namespace in this one's
    // ids.
    let ids = set.objects().iter().map(Manifest::id);
    let of_unknown_scope = ids.filter(|id| set.kinds.is_namespaced(&id.group_kind).is_none());
    let of_unknown_scope: HashSet<_> =
        of_unknown_scope.map(|id| (&id.group_kind, &id.name)).collect();
    for object in previous.iter().filter(|it| it.idle_helm_hook().is_none()) {
        let id = object.id();
        let is_kept =
            id.namespace.is_empty() && of_unknown_scope.contains(&(&id.group_kind, &id.name));
        match set.get(id) {
            Some(new) if id.is("apps", "StatefulSet") => abandoned_claims(object, new, findings),
            None if !is_kept && holds_data(object, context) => {
                let message = format!("{id} would lose its data: it is no longer in the input");
                findings.push(object.error(Check::DataLoss, "", message));
            }
            _ => {}
        }
    }
}

/// The claims stay, but no pod would mount them again.
fn abandoned_claims(old: &Manifest, new: &Manifest, findings: &mut Vec<Finding>) {
    let kept = claim_templates(new);
    for name in claim_templates(old).iter().filter(|name| !kept.contains(name)) {
        let message =
            format!("the claim template {name:?} is gone, so its data would be left behind");
        findings.push(new.warning(Check::DataLoss, "spec.volumeClaimTemplates", message));
    }
}

fn claim_templates(stateful_set: &Manifest) -> Vec<String> {
    let name = |template: &Value| text(&template["metadata"]["name"]).to_owned();
    items(&stateful_set.to_value()["spec"]["volumeClaimTemplates"]).iter().map(name).collect()
}

/// Either release may be the one that says so of the kind.
fn holds_data(object: &Manifest, context: &Context) -> bool {
    let is_declared = |set: &Set| set.declared.traits.of(object).holds_data == Some(true);
    object.is("", "PersistentVolumeClaim")
        || object.is("", "PersistentVolume")
        || object.is("apps", "StatefulSet") && !claim_templates(object).is_empty()
        || is_declared(context.previous)
        || is_declared(context.set)
}
