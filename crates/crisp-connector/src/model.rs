//! The description of a kind. Validation, the mapper, the CRDs and `check` are all made from it.

pub(crate) mod annotations;
mod deletion_policy;
pub(crate) mod field;
mod problems;
mod references;

use kube::api::{ApiResource, GroupVersionKind};

pub(crate) use self::deletion_policy::misplaced_policies;
pub(crate) use self::field::{Field, Shape};
pub(crate) use self::problems::{Fault, Problem, fits, spec_problems};
pub(crate) use self::references::Reference;
use crate::adapter::Adapter;

/// The version of every kind.
pub(crate) const VERSION: &str = "v1beta1";

/// What the API server calls a kind.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Names {
    pub(crate) group: &'static str,
    pub(crate) kind: &'static str,
    pub(crate) plural: &'static str,
}

impl Names {
    pub(crate) fn resource(&self) -> ApiResource {
        let version = if self.group.is_empty() { "v1" } else { VERSION };
        let kind = GroupVersionKind::gvk(self.group, version, self.kind);
        ApiResource::from_gvk_with_plural(&kind, self.plural)
    }
}

/// A namespaced kind whose objects each stand for one resource in Google Cloud.
pub(crate) struct Kind {
    pub(crate) names: &'static Names,
    pub(crate) short_names: &'static [&'static str],
    /// Every supported field.
    pub(crate) spec: &'static [Field],
    /// What it reports beyond [`crate::status::COMMON`] and `conditions`.
    pub(crate) status: &'static [Field],
    /// The annotations that it takes beyond those of every kind.
    pub(crate) annotations: &'static [&'static str],
    /// Where the resource keeps its labels, if it has any.
    pub(crate) labels: Option<&'static str>,
    /// The collections in `status.externalRef`, each with the field that names its member.
    pub(crate) identity: &'static [(&'static str, &'static str)],
    pub(crate) adapter: &'static dyn Adapter,
}

/// What a reference points at.
#[derive(Debug)]
pub(crate) struct Target {
    pub(crate) names: &'static Names,
    /// What `external` holds, for messages.
    pub(crate) form: &'static str,
    /// Turns an `external`, an `externalRef`, a `selfLink` or Google's own spelling into the one
    /// that is sent and compared. Its second argument is the referring object's project.
    pub(crate) spell: fn(&str, &str) -> Option<String>,
}
