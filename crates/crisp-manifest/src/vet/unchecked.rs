//! The kinds that are provided, and so earn no finding, but have no schema at hand.

use std::collections::BTreeMap;

use crate::identity::ObjectId;
use crate::manifest::Manifest;
use crate::review::Request;
use crate::set::Set;

const NO_SCHEMA: &str = "no schema is at hand; pass its CRD with --crds, or vendor it";

/// One for each such kind and version, with the cause and the remedy.
pub(super) fn notes(set: &Set, request: &Request) -> Vec<String> {
    let mut kinds = BTreeMap::new();
    for object in set.objects() {
        if set.kinds.version_of(object).is_none() && !request.skips(object) {
            kinds.entry((&object.id().group_kind, object.version())).or_insert(object);
        }
    }
    let note = |((kind, version), object)| {
        Some(format!("{kind} {version} is unchecked: {}", cause(set, object)?))
    };
    kinds.into_iter().filter_map(note).collect()
}

/// `None` where `kind-unknown` or `kind-version` has said it.
fn cause(set: &Set, object: &Manifest) -> Option<String> {
    let (kind, name) = (&object.id().group_kind, object.version());
    let versions = set.kinds.definitions(kind).iter().flat_map(|definition| &definition.versions);
    let mut versions = versions.filter(|it| it.served && it.name == name).peekable();
    let service = format!("{name}.{}", kind.group);
    let service = ObjectId::new("apiregistration.k8s.io", "APIService", "", &service);
    let is_provided = versions.peek().is_some() || set.get(&service).is_some();
    is_provided.then(|| versions.find_map(|it| it.lack()).unwrap_or_else(|| NO_SCHEMA.to_owned()))
}
