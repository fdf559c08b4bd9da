//! The seven authoring kinds. Each module turns one into what it stands for.

pub(crate) mod annotations;
pub(crate) mod checks;
mod crd;
mod crd_ref;
mod files;
mod intents;
mod managed_secret;
pub(crate) mod recorded;
mod role_set;
mod secret_ref;
pub(crate) mod secret_use;

use crisp_api::document::FieldPath;
use crisp_api::suggest;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

pub(crate) use self::crd_ref::CrdRef;
pub(crate) use self::files::Files;
pub(crate) use self::managed_secret::SealedKeys;
pub(crate) use self::secret_ref::SecretRef;
use self::secret_use::SecretUse;
use crate::annotation;
use crate::fields::field;
use crate::manifest::Manifest;
use crate::secret_sources::{self, SECTIONS};
use crate::sops;
use crate::written::{self, Faults};

const VERSION: &str = "v1alpha1";
const KINDS: [&str; 7] =
    ["ManagedSecret", "SecretRef", "SecretUse", "CRD", "CRDRef", "RoleSet", "ClusterRoleSet"];

/// What an object of an authoring kind stands for.
pub(crate) enum Meaning {
    Objects(Vec<Manifest>),
    /// A Secret, some of whose values are still in a SOPS file.
    Sealed(Box<Manifest>, SealedKeys),
    SecretRef(Box<SecretRef>),
    CrdRef(Box<CrdRef>),
    SecretUse(SecretUse),
}

pub(crate) struct Expansion {
    pub(crate) meaning: Meaning,
    pub(crate) requires: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document<Spec> {
    #[serde(rename = "apiVersion")]
    _api_version: String,
    #[serde(rename = "kind")]
    _kind: String,
    #[serde(rename = "metadata")]
    _metadata: Map<String, Value>,
    spec: Spec,
}

pub(crate) fn is_authored(object: &Manifest) -> bool {
    object.id().group_kind.group == annotation::GROUP
}

pub(crate) fn is_managed_secret(object: &Manifest) -> bool {
    object.is(annotation::GROUP, "ManagedSecret")
}

/// `None` if its faults leave nothing to make.
pub(crate) fn expand(
    author: &mut Manifest,
    files: &Files,
    faults: &mut Faults,
) -> Option<Expansion> {
    let kind = author.id().group_kind.kind.clone();
    if author.version() != VERSION {
        faults.add("apiVersion", format!("use {}/{VERSION}", annotation::GROUP));
    }
    if author.id().name.is_empty() {
        faults.add("metadata.name", "Required value");
        return None;
    }
    if sops::is_encrypted(author.json()) && !unseal(author) {
        let remedy = "encrypt it with --encrypted-regex '^(data|stringData)$'";
        faults.add("", format!("only a ManagedSecret's values may be encrypted; {remedy}"));
        return None;
    }
    let home = author.id().namespace.clone();
    if matches!(kind.as_str(), "CRD" | "CRDRef" | "ClusterRoleSet") {
        author.forget_namespace();
    }
    match kind.as_str() {
        "ManagedSecret" => managed_secret::expand(author, files, faults),
        "SecretRef" => secret_ref::expand(author, faults),
        "SecretUse" => secret_use::expand(author, faults),
        "CRD" => crd::expand(author, files, faults),
        "CRDRef" => crd_ref::expand(author, faults),
        "RoleSet" | "ClusterRoleSet" => role_set::expand(author, &home, faults),
        _ => {
            let remedy = suggest::remedy(&kind, &KINDS);
            faults.add("kind", format!("there is no authoring kind {kind:?}; {remedy}"));
            None
        }
    }
}

/// Drops SOPS's own section, and says whether all but the values of a Secret can be read.
fn unseal(author: &mut Manifest) -> bool {
    author.edit(sops::remove_metadata);
    let mut value = author.to_value();
    if let Some(spec) = value["spec"].as_object_mut() {
        spec.retain(|name, _| !SECTIONS.contains(&name.as_str()));
    }
    !sops::any_value(&value["spec"], &sops::is_masked)
}

fn spec<Spec: DeserializeOwned>(author: &Manifest, faults: &mut Faults) -> Option<Spec> {
    written::decode::<Document<Spec>>(author.json(), faults).map(|document| document.spec)
}

/// An object with the author's metadata, under `name`.
fn output(author: &Manifest, api_version: &str, kind: &str, name: &str) -> Value {
    let mut metadata = author.to_value()["metadata"].take();
    metadata["name"] = name.into();
    if let Some(fields) = metadata.as_object_mut().filter(|_| author.id().namespace.is_empty()) {
        fields.remove("namespace");
    }
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata})
}

/// `value` as an object of the set, with no namespace if its author has none.
fn derive(author: &Manifest, value: &Value) -> Manifest {
    let mut object = author.derive(value);
    object.redirect("", author, "");
    if author.id().namespace.is_empty() {
        object.forget_namespace();
    }
    object
}

/// Metadata of the wrong shape is left for its own check to report.
pub(crate) fn annotate(object: &mut Value, name: &str, value: impl Into<Value>) {
    let annotations = field(object, "metadata").and_then(|metadata| field(metadata, "annotations"));
    if let Some(annotation) = annotations.and_then(|annotations| field(annotations, name)) {
        *annotation = value.into();
    }
}

fn check_secret_key(key: &str, field: impl Into<FieldPath>, faults: &mut Faults) {
    if !secret_sources::is_valid_key(key) {
        let rule = "use letters, digits, '-', '_' and '.'";
        faults.add(field, format!("{key:?} cannot be a Secret's key; {rule}"));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize)]
enum Scope {
    Namespaced,
    Cluster,
}
