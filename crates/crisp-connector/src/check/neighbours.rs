//! What there is to say about a manifest, given the others in the input.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::findings::{Finding, Severity};
use crate::google::text_of;
use crate::kinds::KINDS;
use crate::model::annotations::{DELETION_POLICY, PROJECT_ID};

#[derive(Default)]
pub(super) struct Neighbours {
    /// The namespace and name of each instance that would be deleted with its object.
    deletable_instances: HashSet<(String, String)>,
    /// The name of the first object to stand for each resource.
    holders: HashMap<String, String>,
}

impl Neighbours {
    pub(super) fn of(objects: impl IntoIterator<Item = Value>) -> Self {
        let mut neighbours = Self::default();
        for object in objects {
            let (namespace, name) = place(&object);
            let is_protected = object["spec"]["settings"]["deletionProtectionEnabled"] == true;
            if object["kind"] == "SQLInstance" && !is_protected && !is_abandoned(&object) {
                neighbours.deletable_instances.insert((namespace.to_owned(), name.to_owned()));
            }
            if let Some(resource) = resource(&object) {
                neighbours.holders.entry(resource).or_insert_with(|| name.to_owned());
            }
        }
        neighbours
    }

    pub(super) fn findings(&self, object: &Value) -> impl Iterator<Item = Finding> {
        self.conflict(object).into_iter().chain(self.exposure(object))
    }

    fn conflict(&self, object: &Value) -> Option<Finding> {
        let holder = self.holders.get(&resource(object)?).filter(|it| *it != place(object).1)?;
        let message = format!("names the same resource as {holder}, and only one can manage it");
        Some(Finding::new(Severity::Warning, "spec.resourceID", message))
    }

    fn exposure(&self, object: &Value) -> Option<Finding> {
        let reference = &object["spec"]["instanceRef"];
        let namespace = reference["namespace"].as_str().unwrap_or(place(object).0);
        let instance = (namespace.to_owned(), reference["name"].as_str()?.to_owned());
        let is_kept = object["kind"] == "SQLDatabase" && is_abandoned(object);
        (is_kept && self.deletable_instances.contains(&instance)).then(|| {
            let message = "names an instance whose deletion would take this abandoned database \
                           with it; abandon or protect the instance too";
            Finding::new(Severity::Warning, "spec.instanceRef", message)
        })
    }
}

fn place(object: &Value) -> (&str, &str) {
    (text_of(&object["metadata"], "namespace"), text_of(&object["metadata"], "name"))
}

fn is_abandoned(object: &Value) -> bool {
    object["metadata"]["annotations"][DELETION_POLICY] == "abandon"
        || object["spec"]["deletionPolicy"] == "ABANDON"
}

/// Equal for two objects in one namespace that spell the same resource in the same way.
fn resource(object: &Value) -> Option<String> {
    let kind = KINDS.iter().find(|kind| object["kind"] == kind.names.kind)?;
    let ((namespace, name), spec) = (place(object), &object["spec"]);
    let name = crate::core_kinds::setting(spec, "resourceID").unwrap_or(name);
    let project = &object["metadata"]["annotations"][PROJECT_ID];
    let parents = kind.identity.iter().filter_map(|(_, field)| field.strip_prefix("spec."));
    let parents = parents.filter(|&field| field != "resourceID").map(|field| spec[field].clone());
    Some(format!("{} {namespace} {project} {} {name}", kind.names.kind, Value::from_iter(parents)))
}
