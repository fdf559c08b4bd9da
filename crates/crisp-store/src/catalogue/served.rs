//! What requests are routed by.

use std::collections::BTreeMap;
use std::sync::Arc;

use crisp_projection::GroupVersion;

use super::Loaded;
use crate::Resource;

/// The resources of one moment. It never changes, so a request holds no lock.
#[derive(Debug, Default)]
pub struct Served {
    /// Sorted by group, version and plural.
    resources: Vec<Resource>,
    digests: BTreeMap<GroupVersion, u64>,
}

impl Served {
    pub fn resources(&self) -> &[Resource] {
        &self.resources
    }

    /// For each group version, a number that changes with its discovery and OpenAPI documents.
    pub fn digests(&self) -> &BTreeMap<GroupVersion, u64> {
        &self.digests
    }

    pub(super) fn of<'a>(projections: impl Iterator<Item = &'a Loaded>) -> Self {
        let mut served = Self::default();
        for Loaded { plan, digest, .. } in projections {
            for index in 0..plan.versions.len() {
                let resource = Resource { plan: Arc::clone(plan), index };
                let sum = served.digests.entry(resource.group_version()).or_default();
                *sum = sum.wrapping_add(*digest);
                served.resources.push(resource);
            }
        }
        served.resources.sort_by(|left, right| address(left).cmp(&address(right)));
        served
    }

    pub fn find(&self, group: &str, version: &str, plural: &str) -> Option<&Resource> {
        let found = self
            .resources
            .binary_search_by(|resource| address(resource).cmp(&(group, version, plural)));
        self.resources.get(found.ok()?)
    }
}

fn address(resource: &Resource) -> (&str, &str, &str) {
    (&resource.definition().group, resource.version(), &resource.definition().plural)
}
