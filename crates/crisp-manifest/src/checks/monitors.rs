//! `monitor-port`: a ServiceMonitor that names a port which its Services lack scrapes nothing.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use crate::fields::{entries, items, pairs, text};
use crate::finding::{Check, Finding};
use crate::manifest::Manifest;
use crate::selector;
use crate::set::Set;

pub(super) fn check(set: &Set, findings: &mut Vec<Finding>) {
    let monitors: Vec<_> = set.of_kind("monitoring.coreos.com", "ServiceMonitor").collect();
    if monitors.is_empty() {
        return;
    }
    let services = Services::new(set);
    for monitor in monitors {
        let spec = &monitor.value()["spec"];
        let selected = services.selected_by(spec, &monitor.id().namespace);
        if selected.is_empty() {
            continue;
        }
        let ports = selected.iter().flat_map(|service| items(&service.value()["spec"]["ports"]));
        let names: BTreeSet<&str> = ports.filter_map(|port| port["name"].as_str()).collect();
        for (at, endpoint) in entries(spec, &"spec".into(), "endpoints") {
            let port = text(&endpoint["port"]);
            if !port.is_empty() && !names.contains(port) {
                let has = match Vec::from_iter(names.iter().copied()).as_slice() {
                    [] => "no port has a name".to_owned(),
                    names => format!("has: {}", names.join(", ")),
                };
                let message = format!("no selected Service has port {port:?} ({has})");
                findings.push(monitor.warning(Check::MonitorPort, at.key("port"), message));
            }
        }
    }
}

/// Indexed, so that a monitor looks at few that it does not select.
#[derive(Default)]
struct Services<'a> {
    all: Vec<&'a Manifest>,
    by_namespace: HashMap<&'a str, Vec<&'a Manifest>>,
    by_label: HashMap<(&'a str, &'a str), Vec<&'a Manifest>>,
}

impl<'a> Services<'a> {
    fn new(set: &'a Set) -> Self {
        let mut services = Self::default();
        for service in set.of_kind("", "Service") {
            services.all.push(service);
            services.by_namespace.entry(&service.id().namespace).or_default().push(service);
            for pair in pairs(labels(service)) {
                services.by_label.entry(pair).or_default().push(service);
            }
        }
        services
    }

    fn selected_by(&self, spec: &'a Value, own_namespace: &'a str) -> Vec<&'a Manifest> {
        let (selector, is_anywhere) = (&spec["selector"], spec["namespaceSelector"]["any"] == true);
        let listed = items(&spec["namespaceSelector"]["matchNames"]);
        let is_at_home = !is_anywhere && listed.is_empty();
        let by_label = pairs(&selector["matchLabels"]).map(|pair| self.by_label.get(&pair));
        let by_namespace = is_at_home.then(|| self.by_namespace.get(own_namespace));
        let lists = by_label.chain(by_namespace).map(|list| list.map_or(&[][..], Vec::as_slice));
        let candidates = lists.min_by_key(|list| list.len()).unwrap_or(&self.all);
        let is_selected = |service: &&Manifest| {
            let namespace = service.id().namespace.as_str();
            let is_in_reach = is_anywhere
                || is_at_home && namespace == own_namespace
                || listed.iter().any(|name| name == namespace);
            is_in_reach && selector::matches(selector, labels(service))
        };
        candidates.iter().copied().filter(is_selected).collect()
    }
}

fn labels(service: &Manifest) -> &Value {
    &service.value()["metadata"]["labels"]
}
