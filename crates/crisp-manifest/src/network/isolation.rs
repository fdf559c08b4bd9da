//! Which pods the input's NetworkPolicies isolate. To select any other pod would cut its traffic.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{GROUP, KIND, Pods};
use crate::backends::Backends;
use crate::fields::{items, pairs, text};
use crate::manifest::Manifest;
use crate::selector;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    Ingress,
    Egress,
}

impl Direction {
    pub(super) fn name(self) -> &'static str {
        if self == Self::Ingress { "Ingress" } else { "Egress" }
    }

    pub(super) fn field(self) -> &'static str {
        if self == Self::Ingress { "ingress" } else { "egress" }
    }

    /// With the API server's default for `policyTypes`.
    fn is_isolated_by(self, spec: &Value) -> bool {
        match items(&spec["policyTypes"]) {
            [] => self == Self::Ingress || !items(&spec["egress"]).is_empty(),
            types => types.iter().any(|name| name == self.name()),
        }
    }
}

/// A namespace, a direction, and one of a selector's `matchLabels` if it has any.
type Key<'a> = (&'a str, Direction, Option<(&'a str, &'a str)>);

pub(super) struct Isolation<'a> {
    selectors: HashMap<Key<'a>, Vec<&'a Value>>,
    backends: Backends,
}

impl<'a> Isolation<'a> {
    pub(super) fn of(objects: &'a [Manifest]) -> Self {
        let mut selectors = HashMap::<Key, Vec<&Value>>::new();
        for policy in objects.iter().filter(|object| object.is(GROUP, KIND)) {
            let spec = &policy.value()["spec"];
            let label = pairs(&spec["podSelector"]["matchLabels"]).next();
            for direction in [Direction::Ingress, Direction::Egress] {
                if direction.is_isolated_by(spec) {
                    let key = (policy.id().namespace.as_str(), direction, label);
                    selectors.entry(key).or_default().push(&spec["podSelector"]);
                }
            }
        }
        Self { selectors, backends: Backends::of(objects) }
    }

    /// Selectors for as many of the pods as are known to be isolated: all of them, or else the
    /// input's workloads among them that a policy selects by further labels.
    pub(super) fn isolated(&self, pods: &Pods, direction: Direction) -> Vec<Value> {
        if self.matching(pods, direction).any(|it| takes_in_all(it, pods.labels)) {
            return vec![json!({"matchLabels": pods.labels})];
        }
        let mut narrowed = Vec::new();
        for (_, labels) in self.backends.selected_by(pods.namespace, pods.labels) {
            let workload = Pods { namespace: pods.namespace, labels };
            let found = self.matching(&workload, direction).next().map(|it| both(pods.labels, it));
            narrowed.extend(found.filter(|found| !narrowed.contains(found)));
        }
        narrowed
    }

    /// The selectors of policies that would isolate a pod with just these labels.
    fn matching<'s>(
        &'s self,
        pods: &Pods<'s>,
        direction: Direction,
    ) -> impl Iterator<Item = &'s Value> {
        let Pods { namespace, labels: own } = *pods;
        let selectors: &HashMap<Key<'s>, _> = &self.selectors;
        let keys = [None].into_iter().chain(pairs(own).map(Some));
        let candidates =
            keys.filter_map(move |label| selectors.get(&(namespace, direction, label)));
        candidates.flatten().copied().filter(move |it| selector::matches(it, own))
    }
}

/// A selector that matches `labels` matches every pod that has them, unless it rests on a label's
/// absence.
fn takes_in_all(selector: &Value, labels: &Value) -> bool {
    items(&selector["matchExpressions"]).iter().all(|term| labels.get(text(&term["key"])).is_some())
}

/// Given its own result, as from an earlier build, it gives the same again.
fn both(own: &Value, selector: &Value) -> Value {
    let terms = pairs(&selector["matchLabels"])
        .filter(|(key, value)| own[key] != *value)
        .map(|(key, value)| json!({"key": key, "operator": "In", "values": [value]}))
        .chain(items(&selector["matchExpressions"]).iter().cloned());
    json!({"matchLabels": own, "matchExpressions": terms.collect::<Value>()})
}
