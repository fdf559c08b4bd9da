//! The order that follows from what objects are and what they name.

use std::collections::HashMap;
use std::sync::LazyLock;

use rayon::prelude::*;

use super::Item;
use super::graph::Edge;
use super::nodes::{self, Nodes};
use super::requirements::Requirements;
use crate::backends::Backends;
use crate::fields::{items, text};
use crate::identity::{GroupKind, ObjectId, RBAC_GROUP};
use crate::kinds;
use crate::manifest::Manifest;
use crate::references;
use crate::secret_sources::SERVICE_ACCOUNT_TOKEN;
use crate::set::Set;
use crate::workload::PodTemplate;

const API_SERVICE: (&str, &str) = ("apiregistration.k8s.io", "APIService");
const ADMISSION_GROUP: &str = "admissionregistration.k8s.io";
/// A larger group gets a barrier, so that edges grow with its size plus its followers, and not
/// times them.
const MAX_DIRECT: usize = 16;

/// In tiers, the most needed first: where an object lives, what it names, and what it had better
/// wait for.
pub(super) fn edges<'a>(
    set: &'a Set,
    nodes: &mut Nodes<'a>,
    requirements: &Requirements,
) -> [Vec<Edge>; 3] {
    let names: Vec<Vec<ObjectId>> = set.objects().par_iter().map(names).collect();
    let named = named(set, &names, nodes, requirements);
    let mut homes = Edges { all: Vec::new(), nodes };
    homes.follow_namespaces(set);
    homes.follow_providers(set);
    let mut advisable = Edges { all: Vec::new(), nodes: homes.nodes };
    advisable.follow_grants(set, &names);
    advisable.follow_backends(set);
    [homes.all, named, advisable.all]
}

/// Besides its references, a pod has the default ServiceAccount, and a token is for one.
fn names(object: &Manifest) -> Vec<ObjectId> {
    let mut names: Vec<_> = references::of(object).into_iter().map(|it| it.target).collect();
    let account = |name: &str| ObjectId::new("", "ServiceAccount", &object.id().namespace, name);
    if PodTemplate::keys(object).is_some() && !names.iter().any(is_account) {
        names.push(account("default"));
    } else if object.is("", "Secret") {
        let secret = object.to_value();
        let owner =
            secret["metadata"]["annotations"]["kubernetes.io/service-account.name"].as_str();
        names.extend(owner.filter(|_| secret["type"] == SERVICE_ACCOUNT_TOKEN).map(account));
    }
    names
}

fn is_account(id: &ObjectId) -> bool {
    id.is("", "ServiceAccount")
}

fn named<'a>(
    set: &'a Set,
    names: &[Vec<ObjectId>],
    nodes: &mut Nodes<'a>,
    requirements: &Requirements,
) -> Vec<Edge> {
    let first_copy = |id: &ObjectId| set.positions(id).first().copied();
    let mut edges = Vec::new();
    let (mut refs, mut reflected) = (HashMap::<&ObjectId, Vec<usize>>::new(), HashMap::new());
    for (index, secret) in set.declared.secret_refs.iter().enumerate() {
        let node = nodes::of_secret_ref(set, index);
        refs.entry(&secret.id).or_default().push(node);
        edges.extend(first_copy(&secret.id).map(|defined| (node, defined)));
        if secret.reflect {
            reflected.entry(&secret.id.name).or_insert((node, secret));
        }
    }
    for (node, id) in
        names.iter().enumerate().flat_map(|(node, ids)| ids.iter().map(move |id| (node, id)))
    {
        let defined = first_copy(id);
        let is_undeclared = defined.is_none() && id.is("", "Secret") && !refs.contains_key(id);
        if let Some(&(source, secret)) = reflected.get(&id.name).filter(|_| is_undeclared) {
            let mirror = nodes.add_mirror(id.clone(), secret, source);
            let before = requirements.before(source).chain(first_copy(&secret.id));
            edges.extend(before.map(|before| (mirror, before)));
            refs.insert(id, vec![mirror]);
        }
        let before = defined.into_iter().chain(refs.get(id).into_iter().flatten().copied());
        edges.extend(before.map(|before| (node, before)));
    }
    edges
}

struct Edges<'n, 'a> {
    all: Vec<Edge>,
    nodes: &'n mut Nodes<'a>,
}

impl Edges<'_, '_> {
    /// A large group is replaced by its barrier when it is first followed.
    fn follow(&mut self, node: usize, group: Option<&mut Vec<usize>>) {
        let Some(group) = group else { return };
        if group.len() > MAX_DIRECT {
            let barrier = self.nodes.add_barrier();
            self.all.extend(group.drain(..).map(|member| (barrier, member)));
            group.push(barrier);
        }
        self.all.extend(group.iter().map(|member| (node, *member)));
    }

    fn follow_namespaces(&mut self, set: &Set) {
        for node in 0..self.nodes.len() {
            let namespace = match self.nodes.item(node) {
                Item::Object(object) => &object.id().namespace,
                Item::SecretRef(id, _) => &id.namespace,
                Item::CrdRef(_) | Item::Barrier => continue,
            };
            let defined = set.positions(&ObjectId::new("", "Namespace", "", namespace)).first();
            self.all.extend(defined.filter(|_| !namespace.is_empty()).map(|at| (node, *at)));
        }
    }

    fn follow_providers(&mut self, set: &Set) {
        let mut by_kind = HashMap::<GroupKind, Vec<usize>>::new();
        let mut by_version = HashMap::<(&str, &str), Vec<usize>>::new();
        for (node, object) in set.objects().iter().enumerate() {
            if kinds::is_definition(object) {
                let kind = kinds::defined_kind(&object.to_value());
                kind.into_iter().for_each(|kind| by_kind.entry(kind).or_default().push(node));
            } else if object.is(API_SERVICE.0, API_SERVICE.1) {
                let spec = &object.value()["spec"];
                by_version
                    .entry((text(&spec["group"]), text(&spec["version"])))
                    .or_default()
                    .push(node);
            }
        }
        let refs = set.declared.crd_refs.iter().enumerate();
        let refs = refs.map(|(index, crd)| (nodes::of_crd_ref(set, index), crd));
        for (node, crd) in refs.clone() {
            self.follow(node, by_kind.get_mut(&crd.kind.group_kind));
            self.follow(
                node,
                by_version.get_mut(&(&*crd.kind.group_kind.group, &*crd.default_version)),
            );
        }
        refs.for_each(|(node, crd)| {
            by_kind.entry(crd.kind.group_kind.clone()).or_default().push(node)
        });
        for (node, object) in set.objects().iter().enumerate() {
            let kind = &object.id().group_kind;
            self.follow(node, by_kind.get_mut(kind));
            self.follow(node, by_version.get_mut(&(&*kind.group, object.version())));
        }
    }

    /// Pods follow their namespace's quotas and their ServiceAccount's bindings.
    fn follow_grants(&mut self, set: &Set, names: &[Vec<ObjectId>]) {
        let mut quotas = HashMap::<&str, Vec<usize>>::new();
        let mut bindings = HashMap::<&ObjectId, Vec<usize>>::new();
        for (node, object) in set.objects().iter().enumerate() {
            if object.is("", "ResourceQuota") {
                quotas.entry(&object.id().namespace).or_default().push(node);
            } else if object.id().group_kind.group == RBAC_GROUP {
                let accounts = names[node].iter().filter(|id| is_account(id));
                accounts.for_each(|account| bindings.entry(account).or_default().push(node));
            }
        }
        for (node, object) in set.objects().iter().enumerate() {
            if PodTemplate::keys(object).is_some() {
                self.follow(node, quotas.get_mut(object.id().namespace.as_str()));
                let account = names[node].iter().find(|id| is_account(id));
                self.follow(node, account.and_then(|account| bindings.get_mut(account)));
            }
        }
    }

    /// What the API server will call follows its Service, and the workloads behind that.
    fn follow_backends(&mut self, set: &Set) {
        let backends = LazyLock::new(|| Backends::of(set.objects()));
        let mut behind = HashMap::new();
        for (node, object) in set.objects().iter().enumerate() {
            for service in called_services(object) {
                let Some(&at) = set.positions(&service).first() else { continue };
                let group = behind.entry(at).or_insert_with(|| {
                    let selector = &set.objects()[at].value()["spec"]["selector"];
                    let workloads = backends.selected_by(&service.namespace, selector);
                    workloads.map(|(at, _)| at).chain([at]).collect::<Vec<_>>()
                });
                self.follow(node, Some(group));
            }
        }
    }
}

fn called_services(object: &Manifest) -> Vec<ObjectId> {
    let kind = &object.id().group_kind;
    let services = if object.is(API_SERVICE.0, API_SERVICE.1) {
        vec![&object.value()["spec"]["service"]]
    } else if kind.group == ADMISSION_GROUP && kind.kind.ends_with("WebhookConfiguration") {
        let webhooks = items(&object.value()["webhooks"]).iter();
        webhooks.map(|webhook| &webhook["clientConfig"]["service"]).collect()
    } else {
        Vec::new()
    };
    let id = |it: &serde_json::Value| {
        ObjectId::new("", "Service", text(&it["namespace"]), text(&it["name"]))
    };
    services.into_iter().map(id).collect()
}
