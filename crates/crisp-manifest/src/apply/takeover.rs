//! Takes over from `kubectl apply`. Until its fields are crisp's, those that left the manifest
//! stay, and a change to any other is a conflict.

use serde_json::{Value, json};

use super::cluster::FIELD_MANAGER;
use crate::fields::items;

pub(super) const KUBECTL: &str = "kubectl-client-side-apply";

pub(super) fn is_kubectls(object: &Value) -> bool {
    items(&object["metadata"]["managedFields"]).iter().any(|entry| is_of(entry, KUBECTL, "Update"))
}

/// The merge patch that gives kubectl's fields to crisp.
/// It holds only for this version of the object.
pub(super) fn patch(object: &Value) -> Option<Value> {
    let mut entries = items(&object["metadata"]["managedFields"]).to_vec();
    let mut taken = entries.remove(entries.iter().position(|it| is_of(it, KUBECTL, "Update"))?);
    match entries.iter_mut().find(|it| is_of(it, FIELD_MANAGER, "Apply")) {
        Some(ours) if ours["apiVersion"] != taken["apiVersion"] => return None,
        Some(ours) => unite(&mut ours["fieldsV1"], &taken["fieldsV1"]),
        None => {
            (taken["manager"], taken["operation"]) = (FIELD_MANAGER.into(), "Apply".into());
            entries.push(taken);
        }
    }
    let version = &object["metadata"]["resourceVersion"];
    Some(json!({"metadata": {"resourceVersion": version, "managedFields": entries}}))
}

fn is_of(entry: &Value, manager: &str, operation: &str) -> bool {
    entry["manager"] == manager && entry["operation"] == operation && entry["subresource"].is_null()
}

fn unite(set: &mut Value, other: &Value) {
    let Some(fields) = set.as_object_mut() else { return };
    for (name, inner) in other.as_object().into_iter().flatten() {
        unite(fields.entry(name).or_insert_with(|| json!({})), inner);
    }
}
