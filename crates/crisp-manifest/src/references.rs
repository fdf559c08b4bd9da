//! The Secrets, ConfigMaps, roles and ServiceAccounts that an object names.

use crisp_api::document::FieldPath;
use serde_json::Value;

use crate::fields::{entries, text};
use crate::finding::{Check, Finding};
use crate::identity::{ObjectId, RBAC_GROUP};
use crate::manifest::Manifest;
use crate::sops::is_masked;
use crate::workload::PodTemplate;

pub(crate) const PROJECTION_GROUP: &str = "crisp.kubecrisp.io";
const DEFAULT_DSN_KEY: &str = "dsn";

#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub(crate) target: ObjectId,
    /// Where the target's name is written.
    pub(crate) path: FieldPath,
    /// The keys that the target must have, each with where it is written.
    pub(crate) keys: Vec<(String, FieldPath)>,
    pub(crate) need: Need,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Required,
    Optional,
    /// A pod starts without it, if the registry allows.
    PullSecret,
}

/// All that `object` names.
pub(crate) fn of(object: &Manifest) -> Vec<Reference> {
    References::of(object).all
}

/// What an object names, and what it fails to.
pub(crate) struct References<'a> {
    pub(crate) object: &'a Manifest,
    pub(crate) all: Vec<Reference>,
    /// About references that could name nothing, and that the API server refuses.
    pub(crate) flaws: Vec<Finding>,
}

impl<'a> References<'a> {
    /// It builds a tree only for the kinds that can name something, and keeps none.
    pub(crate) fn of(object: &'a Manifest) -> Self {
        let mut found = Self { object, all: Vec::new(), flaws: Vec::new() };
        if let Some(keys) = PodTemplate::keys(object) {
            found.in_pod(&PodTemplate::at(keys, &object.to_value()));
        } else if object.is(RBAC_GROUP, "RoleBinding")
            || object.is(RBAC_GROUP, "ClusterRoleBinding")
        {
            found.in_binding(&object.to_value());
        } else if object.is(PROJECTION_GROUP, crisp_projection::KIND) {
            found.in_projection(&object.to_value());
        }
        // What has no name, or no namespace to be in, is among the flaws, or breaks its schema.
        found.all.retain(|Reference { target, .. }| {
            let is_placed = !target.namespace.is_empty() || target.is(RBAC_GROUP, "ClusterRole");
            is_placed && !target.name.is_empty()
        });
        found
    }

    fn namespace(&self) -> &'a str {
        &self.object.id().namespace
    }

    fn add(&mut self, target: ObjectId, path: FieldPath, need: Need) {
        self.all.push(Reference { target, path, keys: Vec::new(), need });
    }

    fn require(&mut self, check: Check, field: FieldPath, remedy: &str) {
        self.flaws.push(self.object.error(check, field, format!("Required value; {remedy}")));
    }

    /// The `kind` and `name` of a binding's role or subject.
    /// If either is absent, the schema says so.
    fn check_party(&mut self, check: Check, party: &Value, path: &FieldPath, kinds: &[&str]) {
        let kind = party["kind"].as_str().filter(|_| !is_masked(&party["kind"]));
        if let Some(kind) = kind.filter(|kind| !kinds.contains(kind)) {
            let message = format!("unsupported value {kind:?}; use {}", kinds.join(" or "));
            self.flaws.push(self.object.error(check, path.key("kind"), message));
        }
        if party["name"] == "" {
            self.require(check, path.key("name"), "give a name");
        }
    }

    fn in_pod(&mut self, pod: &PodTemplate) {
        for (path, container) in pod.containers() {
            for (path, variable) in entries(container, &path, "env") {
                let (from, path) = (&variable["valueFrom"], path.key("valueFrom"));
                self.source("Secret", from, &path, ["secretKeyRef", "name"]);
                self.source("ConfigMap", from, &path, ["configMapKeyRef", "name"]);
            }
            for (path, from) in entries(container, &path, "envFrom") {
                self.source("Secret", from, &path, ["secretRef", "name"]);
                self.source("ConfigMap", from, &path, ["configMapRef", "name"]);
            }
        }
        let spec = pod.path.key("spec");
        for (path, volume) in entries(pod.spec, &spec, "volumes") {
            self.source("Secret", volume, &path, ["secret", "secretName"]);
            self.source("ConfigMap", volume, &path, ["configMap", "name"]);
            for (path, source) in entries(&volume["projected"], &path.key("projected"), "sources") {
                self.source("Secret", source, &path, ["secret", "name"]);
                self.source("ConfigMap", source, &path, ["configMap", "name"]);
            }
        }
        for (path, secret) in entries(pod.spec, &spec, "imagePullSecrets") {
            let target = ObjectId::new("", "Secret", self.namespace(), text(&secret["name"]));
            self.add(target, path.key("name"), Need::PullSecret);
        }
        let spellings = ["serviceAccountName", "serviceAccount"];
        if let Some(field) = spellings.into_iter().find(|field| !text(&pod.spec[field]).is_empty())
        {
            let target =
                ObjectId::new("", "ServiceAccount", self.namespace(), text(&pod.spec[field]));
            self.add(target, spec.key(field), Need::Required);
        }
    }

    /// `parent[field]` names its target at `name`, and may have a `key`, `items` and `optional`.
    fn source(&mut self, kind: &str, parent: &Value, path: &FieldPath, [field, name]: [&str; 2]) {
        let Some(source) = parent.get(field).filter(|it| it.is_object()) else { return };
        let path = path.key(field);
        if is_unset(&source[name]) {
            self.require(Check::RefMissing, path.key(name), &format!("name the {kind}"));
        }
        let holders = [(path.clone(), source)].into_iter().chain(entries(source, &path, "items"));
        let keys = holders
            .filter_map(|(path, holder)| Some((holder["key"].as_str()?.into(), path.key("key"))));
        self.all.push(Reference {
            target: ObjectId::new("", kind, self.namespace(), text(&source[name])),
            path: path.key(name),
            keys: keys.collect(),
            need: if source["optional"] == true { Need::Optional } else { Need::Required },
        });
    }

    fn in_binding(&mut self, binding: &Value) {
        let (kind, name) = (text(&binding["roleRef"]["kind"]), text(&binding["roleRef"]["name"]));
        let namespace = if kind == "Role" { self.namespace() } else { "" };
        let role = ObjectId::new(RBAC_GROUP, kind, namespace, name);
        self.add(role, "roleRef.name".into(), Need::Required);
        let is_cluster_wide = self.namespace().is_empty();
        let kinds: &[&str] =
            if is_cluster_wide { &["ClusterRole"] } else { &["Role", "ClusterRole"] };
        self.check_party(Check::RbacRole, &binding["roleRef"], &"roleRef".into(), kinds);
        for (path, subject) in entries(binding, &FieldPath::default(), "subjects") {
            self.check_party(
                Check::RbacSubject,
                subject,
                &path,
                &["ServiceAccount", "User", "Group"],
            );
            if subject["kind"] == "ServiceAccount" {
                if is_cluster_wide && is_unset(&subject["namespace"]) {
                    let remedy = "a ClusterRoleBinding has no namespace to lend it";
                    self.require(Check::RbacSubject, path.key("namespace"), remedy);
                }
                let target = self.namespaced("ServiceAccount", subject);
                self.add(target, path.key("name"), Need::Required);
            }
        }
    }

    fn in_projection(&mut self, projection: &Value) {
        let (source, path) =
            (&projection["spec"]["dataSource"], FieldPath::from("spec.dataSource"));
        let mut key = DEFAULT_DSN_KEY;
        for (field, key_field) in [("secretRef", "dsnKey"), ("readSecretRef", "readDsnKey")] {
            let written = source[key_field].as_str().filter(|key| !key.is_empty());
            key = written.unwrap_or(key);
            let key_path = path.key(if written.is_some() { key_field } else { field });
            self.all.push(Reference {
                target: self.namespaced("Secret", &source[field]),
                path: path.key(field).key("name"),
                keys: vec![(key.to_owned(), key_path)],
                need: Need::Required,
            });
        }
    }

    /// From a `name` and an optional `namespace`.
    fn namespaced(&self, kind: &str, reference: &Value) -> ObjectId {
        let namespace = reference["namespace"].as_str().filter(|namespace| !namespace.is_empty());
        ObjectId::new("", kind, namespace.unwrap_or(self.namespace()), text(&reference["name"]))
    }
}

fn is_unset(name: &Value) -> bool {
    name.is_null() || name == ""
}

/// The Secret that a well-known controller makes of the object.
pub(crate) fn produced_secret(object: &Manifest) -> Option<ObjectId> {
    let id = object.id();
    let (pointer, default) = match (id.group_kind.group.as_str(), id.group_kind.kind.as_str()) {
        ("cert-manager.io", "Certificate") => ("/spec/secretName", ""),
        ("external-secrets.io", "ExternalSecret") => ("/spec/target/name", id.name.as_str()),
        ("bitnami.com", "SealedSecret") => {
            return Some(ObjectId::new("", "Secret", &id.namespace, &id.name));
        }
        _ => return None,
    };
    let value = object.to_value();
    let name = value.pointer(pointer).map(text).filter(|name| !name.is_empty());
    Some(ObjectId::new("", "Secret", &id.namespace, name.unwrap_or(default)))
}
