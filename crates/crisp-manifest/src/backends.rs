//! Finds the workloads whose pods have given labels.

use std::collections::HashMap;

use serde_json::Value;

use crate::fields::pairs;
use crate::manifest::Manifest;
use crate::selector;
use crate::workload::PodTemplate;

pub(crate) struct Backends {
    /// Each workload's place among the objects, and the labels of its pods.
    pods: Vec<(usize, Value)>,
    /// Places in `pods`, by namespace, key and value.
    by_label: HashMap<[String; 3], Vec<usize>>,
}

impl Backends {
    pub(crate) fn of(objects: &[Manifest]) -> Self {
        let mut this = Self { pods: Vec::new(), by_label: HashMap::new() };
        for (at, object) in objects.iter().enumerate() {
            let Some(keys) = PodTemplate::keys(object) else { continue };
            let labels = PodTemplate::at(keys, &object.to_value()).labels.clone();
            for label in index_keys(&object.id().namespace, &labels) {
                this.by_label.entry(label).or_default().push(this.pods.len());
            }
            this.pods.push((at, labels));
        }
        this
    }

    /// As for a Service, an empty selector selects none.
    /// Only those with its rarest label are looked at.
    pub(crate) fn selected_by(
        &self,
        namespace: &str,
        wanted: &Value,
    ) -> impl Iterator<Item = (usize, &Value)> {
        let holders = index_keys(namespace, wanted)
            .map(|label| self.by_label.get(&label).map_or(&[][..], Vec::as_slice));
        let candidates = holders.min_by_key(|holders| holders.len()).unwrap_or_default();
        let pods = candidates.iter().map(|at| (self.pods[*at].0, &self.pods[*at].1));
        pods.filter(move |(_, labels)| selector::has_all(wanted, labels))
    }
}

fn index_keys(namespace: &str, labels: &Value) -> impl Iterator<Item = [String; 3]> {
    pairs(labels).map(move |(key, value)| [namespace, key, value].map(str::to_owned))
}
