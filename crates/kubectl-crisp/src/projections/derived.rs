//! What the server has derived from a table, and no projection says.

use crisp_projection::{Projection, StatusSubresource};
use serde::Deserialize;

use super::Stored;
use crate::cluster::Cluster;

#[derive(Deserialize)]
struct ResourceList {
    resources: Vec<Discovered>,
}

#[derive(Deserialize)]
struct Discovered {
    name: String,
    verbs: Vec<String>,
}

/// Takes from discovery whether the table has `/status`, and whether it is small enough to watch. If discovery does
/// not answer, what the projection declares stands.
pub(super) async fn complete(stored: &mut Stored, cluster: &Cluster) {
    let is_served = !stored.served_paths().is_empty();
    let Ok(Projection { spec, .. }) = &mut stored.projection else { return };
    if !is_served || spec.table.is_none() {
        return;
    }
    let resource = &mut spec.resource;
    let group = format!("/apis/{}", resource.group);
    let Ok(Some(list)) = cluster.get::<ResourceList>(&group, &resource.version).await else {
        return;
    };
    let named = |name: &str| list.resources.iter().find(|discovered| discovered.name == name);
    if named(&format!("{}/status", resource.plural)).is_some() {
        resource.subresources.status = Some(StatusSubresource {});
    }
    let verbs = named(&resource.plural).map(|discovered| &discovered.verbs);
    spec.watch.disabled |= verbs.is_some_and(|verbs| verbs.iter().all(|verb| verb != "watch"));
}
