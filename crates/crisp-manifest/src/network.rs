//! `--network-policies`: lets the pods of a custom resource reach the Services that its spec names.

mod addresses;
mod isolation;

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Value, json};

use self::isolation::{Direction, Isolation};
use crate::expansion::Declared;
use crate::fields::{items, text};
use crate::finding::{Check, Finding};
use crate::identity::ObjectId;
use crate::kinds::Kinds;
use crate::manifest::Manifest;
use crate::traits::Network;
use crate::{options, sops};

const GROUP: &str = "networking.k8s.io";
const KIND: &str = "NetworkPolicy";
const NAMESPACE_LABEL: &str = "kubernetes.io/metadata.name";

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub(crate) struct NetworkOptions {
    /// Add the NetworkPolicies that network traits call for, where the input isolates the pods
    /// already
    #[arg(long)]
    network_policies: bool,
    /// Also open selfScrapes ports to this namespace; may be repeated
    #[arg(long, value_name = "NS", requires = "network_policies")]
    #[arg(value_parser = options::namespace)]
    scrape_from: Vec<String>,
}

/// Pods, by namespace and labels.
struct Pods<'a> {
    namespace: &'a str,
    labels: &'a Value,
}

struct Generator<'a> {
    options: &'a NetworkOptions,
    /// The spec of each Service that has a selector, by namespace and name.
    services: HashMap<(&'a str, &'a str), &'a Value>,
    isolation: Isolation<'a>,
}

/// Puts each object's policies just before it.
/// One that the input has already, from an earlier build, is kept.
pub(crate) fn add_policies(
    objects: &mut Vec<Manifest>,
    declared: &Declared,
    kinds: &Kinds,
    options: &NetworkOptions,
    findings: &mut Vec<Finding>,
) {
    if !options.network_policies {
        return;
    }
    let generator = Generator::new(objects, options);
    let mut known: HashSet<ObjectId> =
        objects.iter().filter(|it| it.is(GROUP, KIND)).map(|it| it.id().clone()).collect();
    let mut made = Vec::new();
    for object in objects.iter() {
        let network = declared.traits.of(object).network.filter(|it| it.terminates());
        let policies = network.map(|it| generator.policies(object, &it, &kinds.defaulted(object)));
        let mut policies = policies.transpose().unwrap_or_else(|message| {
            findings.push(object.error(Check::Authoring, "", message));
            None
        });
        policies.iter_mut().for_each(|all| all.retain(|it| known.insert(it.id().clone())));
        made.push(policies.unwrap_or_default());
    }
    let each = std::mem::take(objects).into_iter().zip(made);
    objects.extend(each.flat_map(|(object, policies)| policies.into_iter().chain([object])));
}

impl<'a> Generator<'a> {
    fn new(objects: &'a [Manifest], options: &'a NetworkOptions) -> Self {
        let services = objects.iter().filter(|object| object.is("", "Service"));
        let services =
            services.map(|it| ((&*it.id().namespace, &*it.id().name), &it.value()["spec"]));
        let has_selector =
            |spec: &Value| spec["selector"].as_object().is_some_and(|it| !it.is_empty());
        let services =
            services.filter(|(_, spec)| has_selector(spec) && spec["type"] != "ExternalName");
        Self { options, services: services.collect(), isolation: Isolation::of(objects) }
    }

    fn policies(
        &self,
        object: &Manifest,
        network: &Network,
        defaulted: &Value,
    ) -> Result<Vec<Manifest>, String> {
        let labels = network
            .pod_labels(defaulted)
            .map_err(|cause| format!("network.podSelector: {cause}"))?;
        let namespace = network.pod_namespace.as_ref().unwrap_or(&object.id().namespace);
        if namespace.is_empty() {
            return Err(
                "the object has no namespace for its pods; set network.podNamespace".to_owned()
            );
        }
        let own = Pods { namespace, labels: &json!(labels) };
        let mut addresses = BTreeSet::new();
        addresses::find(&defaulted["spec"], &mut addresses);

        let (mut policies, mut egress) = (Vec::new(), Vec::new());
        for (namespace, name) in addresses {
            let Some(service) = self.services.get(&(namespace, name)) else { continue };
            let (theirs, ports) =
                (Pods { namespace, labels: &service["selector"] }, target_ports(service));
            // A rule with no ports would open them all.
            if !ports.is_empty() {
                egress.push(json!({"to": [theirs.peer()], "ports": ports}));
                let rules = json!([{"from": [own.peer()], "ports": ports}]);
                policies.extend(self.allow(
                    object,
                    &format!("to-{name}"),
                    &theirs,
                    Direction::Ingress,
                    &rules,
                ));
            }
        }
        if !egress.is_empty() {
            egress.push(json!({
                "ports": [{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP"}],
            }));
            policies.extend(self.allow(object, "egress", &own, Direction::Egress, &egress.into()));
        }
        if !self.options.scrape_from.is_empty() && !network.self_scrapes.is_empty() {
            let from =
                self.options.scrape_from.iter().map(|it| json!({"namespaceSelector": by_name(it)}));
            let ports =
                network.self_scrapes.iter().map(|port| json!({"port": port, "protocol": "TCP"}));
            let rules =
                json!([{"from": from.collect::<Value>(), "ports": ports.collect::<Value>()}]);
            policies.extend(self.allow(object, "scrape", &own, Direction::Ingress, &rules));
        }
        Ok(policies)
    }

    /// Policies that give the `rules` to those of the `pods` that are isolated in that direction.
    fn allow(
        &self,
        object: &Manifest,
        purpose: &str,
        pods: &Pods,
        direction: Direction,
        rules: &Value,
    ) -> Vec<Manifest> {
        let policies = self.isolation.isolated(pods, direction).into_iter().map(|selector| {
            let mut policy = object.derive(&json!({
                "apiVersion": format!("{GROUP}/v1"),
                "kind": KIND,
                "metadata": {
                    "name": name(object.id(), purpose, &selector), "namespace": pods.namespace,
                },
                "spec": {
                    "podSelector": selector,
                    "policyTypes": [direction.name()],
                    direction.field(): rules,
                },
            }));
            policy.redirect("", object, "kind");
            policy
        });
        policies.collect()
    }
}

impl Pods<'_> {
    fn peer(&self) -> Value {
        json!({
            "namespaceSelector": by_name(self.namespace),
            "podSelector": {"matchLabels": self.labels},
        })
    }
}

fn by_name(namespace: &str) -> Value {
    json!({"matchLabels": {NAMESPACE_LABEL: namespace}})
}

fn target_ports(service: &Value) -> Vec<Value> {
    let mut ports = Vec::new();
    for port in items(&service["ports"]) {
        let target = &port["targetPort"];
        let number =
            if target.is_null() || *target == 0 || target == "" { &port["port"] } else { target };
        let protocol = Some(text(&port["protocol"])).filter(|it| !it.is_empty()).unwrap_or("TCP");
        let port = json!({"port": number, "protocol": protocol});
        if !number.is_null() && !ports.contains(&port) {
            ports.push(port);
        }
    }
    ports
}

/// As in `cache-main-egress-1a2b3c4d`.
/// The digest tells apart what the words do not, such as namespaces.
fn name(id: &ObjectId, purpose: &str, selector: &Value) -> String {
    let narrowing = selector.get("matchExpressions").map(Value::to_string).unwrap_or_default();
    let digest = sops::hash(
        format!("{} {} {purpose} {narrowing}", id.group_kind, id.qualified_name()).as_bytes(),
    );
    let words = format!("{}-{}-{purpose}", id.group_kind.kind, id.name).to_ascii_lowercase();
    let words: String =
        words.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(200).collect();
    format!("{words}-{}", &digest["sha256:".len()..][..8])
}
