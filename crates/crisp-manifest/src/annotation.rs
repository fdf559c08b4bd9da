//! The annotations by which a plain object states what an authoring kind would.

use crisp_api::document::FieldPath;
use serde_json::Value;

use crate::fields::text;
use crate::finding::Check;
use crate::manifest::Manifest;
use crate::sops::is_ciphertext;

/// The API group of the authoring kinds.
pub(crate) const GROUP: &str = "build.kubecrisp.io";
pub(crate) const PREFIX: &str = "build.kubecrisp.io/";

/// The ids of the checks that leave this object alone, with commas between them.
pub(crate) const IGNORE: &str = "build.kubecrisp.io/ignore";
pub(crate) const REQUIRES: &str = "build.kubecrisp.io/requires";
/// `"true"` on an object or its Namespace: its kind must say whether it holds data.
pub(crate) const STATEFUL: &str = "build.kubecrisp.io/stateful";

pub(crate) const SECRET_SOURCES: &str = "build.kubecrisp.io/secret-sources";
pub(crate) const PLAIN_KEYS: &str = "build.kubecrisp.io/plain-keys";
pub(crate) const CLASSIFICATION: &str = "build.kubecrisp.io/classification";
pub(crate) const ROTATION: &str = "build.kubecrisp.io/rotation";

pub(crate) const READINESS: &str = "build.kubecrisp.io/readiness";
pub(crate) const HOLDS_DATA: &str = "build.kubecrisp.io/holds-data";
pub(crate) const USES_AT_LEAST: &str = "build.kubecrisp.io/uses-at-least";
pub(crate) const NETWORK: &str = "build.kubecrisp.io/network";
pub(crate) const CEDE: &str = "build.kubecrisp.io/cede";

/// The refs that the object depends on.
pub(crate) const SECRET_REFS: &str = "build.kubecrisp.io/secret-refs";
pub(crate) const CRD_REFS: &str = "build.kubecrisp.io/crd-refs";

pub(crate) const ALL: [&str; 14] = [
    IGNORE,
    REQUIRES,
    STATEFUL,
    SECRET_SOURCES,
    PLAIN_KEYS,
    CLASSIFICATION,
    ROTATION,
    READINESS,
    HOLDS_DATA,
    USES_AT_LEAST,
    NETWORK,
    CEDE,
    SECRET_REFS,
    CRD_REFS,
];

/// The object's annotations that have our prefix. One that SOPS encrypted says nothing yet.
pub(crate) fn of(object: &Value) -> impl Iterator<Item = (String, String)> {
    (object["metadata"]["annotations"].as_object().into_iter().flatten())
        .filter(|(key, value)| key.starts_with(PREFIX) && !is_ciphertext(text(value)))
        .filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())))
}

/// The ids in an `ignore` annotation.
pub(crate) fn ids(ignore: Option<&str>) -> impl Iterator<Item = &str> {
    ignore.unwrap_or_default().split(',').map(str::trim).filter(|id| !id.is_empty())
}

/// Whether the object, or an author of the field, names the check in `ignore`.
pub(crate) fn ignores(object: &Manifest, field: &FieldPath, check: Check) -> bool {
    let of_authors = object.authors(field).map(|author| author.ignore.as_deref());
    of_authors.chain([object.annotation(IGNORE)]).flat_map(ids).any(|id| id == check.id())
}
