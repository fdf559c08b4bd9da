//! The least that an object of a built-in kind takes from a quota, beyond being counted itself.

use std::collections::HashMap;

use serde_json::Value;

use super::{Amount, Usage};
use crate::fields::{items, text};
use crate::identity::{ObjectId, split_api_version};
use crate::manifest::Manifest;
use crate::set::Set;
use crate::workload::PodTemplate;

/// What other objects of the input say about a workload.
pub(super) struct Neighbours<'a> {
    set: &'a Set,
    /// By workload, the least `minReplicas` of its autoscalers.
    min_replicas: HashMap<ObjectId, i64>,
    /// The ordinals of claims that are named as a StatefulSet's are, by namespace and the rest of
    /// the name.
    numbered_claims: HashMap<(&'a str, &'a str), Vec<i64>>,
}

impl<'a> Neighbours<'a> {
    pub(super) fn of(set: &'a Set) -> Self {
        let mut min_replicas = HashMap::new();
        for autoscaler in set.of_kind("autoscaling", "HorizontalPodAutoscaler") {
            let value = autoscaler.to_value();
            let (target, least) =
                (&value["spec"]["scaleTargetRef"], count(&value["spec"]["minReplicas"]));
            let (group, _) = split_api_version(target["apiVersion"].as_str().unwrap_or("apps/v1"));
            let namespace = &autoscaler.id().namespace;
            let id = ObjectId::new(group, text(&target["kind"]), namespace, text(&target["name"]));
            min_replicas.entry(id).and_modify(|known| *known = least.min(*known)).or_insert(least);
        }
        let mut numbered_claims = HashMap::<_, Vec<i64>>::new();
        for ObjectId { namespace, name, .. } in
            set.of_kind("", "PersistentVolumeClaim").map(Manifest::id)
        {
            if let Some((stem, ordinal)) = name.rsplit_once('-') {
                let ordinals = numbered_claims.entry((namespace.as_str(), stem)).or_default();
                ordinals.extend(ordinal.parse::<i64>());
            }
        }
        Self { set, min_replicas, numbered_claims }
    }

    pub(super) fn usage(&self, object: &Manifest) -> Usage {
        let id = object.id();
        if id.is("", "PersistentVolumeClaim") {
            return Usage::of_claim(&object.to_value());
        }
        if id.is("", "Service") {
            return of_service(&object.to_value()["spec"]);
        }
        let Some(keys) = PodTemplate::keys(object) else { return Usage::default() };
        let value = object.to_value();
        let owners = items(&value["metadata"]["ownerReferences"]);
        let has_ended = matches!(text(&value["status"]["phase"]), "Succeeded" | "Failed");
        if has_ended || owners.iter().any(|owner| self.is_counted(owner, &id.namespace)) {
            return Usage::default();
        }
        let pods = self.pods(id, &value["spec"]);
        let mut usage = of_pod(PodTemplate::at(keys, &value).spec).times(pods);
        for template in items(&value["spec"]["volumeClaimTemplates"]) {
            // A claim that the input provides is counted as itself.
            let stem = format!("{}-{}", text(&template["metadata"]["name"]), id.name);
            let provided = self.numbered_claims.get(&(id.namespace.as_str(), stem.as_str()));
            let provided = provided.into_iter().flatten().filter(|ordinal| **ordinal < pods);
            let to_make = provided.fold(pods, |left, _| left - 1);
            usage.add_all(&Usage::of_claim(template).times(to_make));
        }
        usage
    }

    /// Whether the owner is a controller whose pods the input accounts for, as in an export of a
    /// namespace.
    fn is_counted(&self, owner: &Value, namespace: &str) -> bool {
        let (group, _) = split_api_version(text(&owner["apiVersion"]));
        let (kind, name) = (text(&owner["kind"]), text(&owner["name"]));
        let has = |kind, name| self.set.get(&ObjectId::new(group, kind, namespace, name)).is_some();
        // A Deployment names its ReplicaSets after itself.
        let deployment = name.rsplit_once('-').filter(|_| kind == "ReplicaSet");
        owner["controller"] == true
            && (has(kind, name) || deployment.is_some_and(|(name, _)| has("Deployment", name)))
    }

    fn pods(&self, id: &ObjectId, spec: &Value) -> i64 {
        match id.group_kind.kind.as_str() {
            "Pod" => 1,
            "Job" if spec["suspend"] == true => 0,
            "Job" => {
                count(&spec["parallelism"]).min(spec["completions"].as_i64().unwrap_or(i64::MAX))
            }
            // An autoscaler leaves such a workload alone.
            _ if spec["replicas"] == 0 => 0,
            "Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => {
                self.min_replicas.get(id).copied().unwrap_or_else(|| count(&spec["replicas"]))
            }
            _ => 0,
        }
    }
}

fn count(written: &Value) -> i64 {
    written.as_i64().unwrap_or(1)
}

fn of_pod(spec: &Value) -> Usage {
    let mut usage = Usage::of_pod(items(&spec["containers"]));
    for volume in items(&spec["volumes"]) {
        if let Some(template) = volume["ephemeral"].get("volumeClaimTemplate") {
            usage.add_all(&Usage::of_claim(template));
        }
    }
    usage
}

fn of_service(spec: &Value) -> Usage {
    let mut usage = Usage::default();
    let is_balancer = spec["type"] == "LoadBalancer";
    if is_balancer {
        usage.add("services.loadbalancers", Amount::ONE);
    }
    let allocates =
        spec["type"] == "NodePort" || is_balancer && spec["allocateLoadBalancerNodePorts"] != false;
    for port in items(&spec["ports"]) {
        if allocates || is_balancer && port["nodePort"].as_i64().is_some_and(|port| port > 0) {
            usage.add("services.nodeports", Amount::ONE);
        }
    }
    usage
}
