//! The built-in kinds that hold a pod template.

use crisp_api::document::FieldPath;
use serde_json::Value;

use crate::fields::entries;
use crate::manifest::Manifest;

const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

/// A workload's template, or a Pod itself.
pub(crate) struct PodTemplate<'a> {
    /// From the object to the template; empty for a Pod.
    pub(crate) path: FieldPath,
    pub(crate) labels: &'a Value,
    pub(crate) spec: &'a Value,
}

impl<'a> PodTemplate<'a> {
    /// The keys that lead from the object to its template, if its kind has one.
    pub(crate) fn keys(object: &Manifest) -> Option<&'static [&'static str]> {
        let kind = &object.id().group_kind;
        Some(match (kind.group.as_str(), kind.kind.as_str()) {
            ("", "Pod") => &[],
            ("", "PodTemplate") => &["template"],
            ("", "ReplicationController")
            | ("apps", "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet")
            | ("batch", "Job") => &["spec", "template"],
            ("batch", "CronJob") => &["spec", "jobTemplate", "spec", "template"],
            _ => return None,
        })
    }

    pub(crate) fn at(keys: &[&str], object: &'a Value) -> Self {
        let template = keys.iter().fold(object, |value, key| &value[key]);
        let path = keys.iter().fold(FieldPath::default(), |path, key| path.key(key));
        Self { path, labels: &template["metadata"]["labels"], spec: &template["spec"] }
    }

    /// Containers of every sort, each with its path from the object.
    pub(crate) fn containers(&self) -> impl Iterator<Item = (FieldPath, &'a Value)> {
        CONTAINER_LISTS
            .into_iter()
            .flat_map(|list| entries(self.spec, &self.path.key("spec"), list))
    }
}
