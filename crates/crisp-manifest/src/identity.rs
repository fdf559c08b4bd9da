//! What tells one object from another.

use std::fmt;

pub(crate) const RBAC_GROUP: &str = "rbac.authorization.k8s.io";
/// Flux has a Kustomization too, in a group of its own, which is an object like any other.
pub(crate) const KUSTOMIZE_GROUP: &str = "kustomize.config.k8s.io";

/// Displays as `Cache.kv.example.org`, or `Secret` in the core group.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GroupKind {
    /// Empty for the core group.
    pub(crate) group: String,
    pub(crate) kind: String,
}

impl GroupKind {
    pub(crate) fn new(group: &str, kind: &str) -> Self {
        Self { group: group.to_owned(), kind: kind.to_owned() }
    }

    /// Whether `Kind` or `Kind.group` means this kind.
    /// Case counts for nothing, and a bare kind is of any group.
    pub(crate) fn is_selected_by(&self, selector: &str) -> bool {
        let (kind, group) = selector.split_once('.').unwrap_or((selector, &self.group));
        kind.eq_ignore_ascii_case(&self.kind) && group.eq_ignore_ascii_case(&self.group)
    }
}

impl fmt::Display for GroupKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.group.as_str() {
            "" => f.write_str(&self.kind),
            group => write!(f, "{}.{group}", self.kind),
        }
    }
}

/// Displays as `Deployment/shop/web`, or `Namespace/shop`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ObjectId {
    pub(crate) group_kind: GroupKind,
    /// Empty if the kind has no namespaces.
    pub(crate) namespace: String,
    /// Empty if the object has none, as with `generateName`.
    pub(crate) name: String,
}

impl ObjectId {
    pub(crate) fn new(group: &str, kind: &str, namespace: &str, name: &str) -> Self {
        let group_kind = GroupKind::new(group, kind);
        Self { group_kind, namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub(crate) fn is(&self, group: &str, kind: &str) -> bool {
        self.group_kind.kind == kind && self.group_kind.group == group
    }

    /// `shop/web`, or `shop` with no namespace.
    pub(crate) fn qualified_name(&self) -> String {
        let name = if self.name.is_empty() { "(unnamed)" } else { &self.name };
        match self.namespace.as_str() {
            "" => name.to_owned(),
            namespace => format!("{namespace}/{name}"),
        }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.group_kind.kind, self.qualified_name())
    }
}

/// The group and the version.
/// No version has a dot, so `kv.example.org` is a group with an empty version.
pub(crate) fn split_api_version(api_version: &str) -> (&str, &str) {
    match api_version.split_once('/') {
        Some(parts) => parts,
        None if api_version.contains('.') => (api_version, ""),
        None => ("", api_version),
    }
}
