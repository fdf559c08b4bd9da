//! Roles from `rbac` whose group nothing serves, with their bindings.

use std::collections::HashSet;

use k8s_openapi::api::rbac::v1::RoleRef;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;

use super::{Leftover, Object};
use crate::api_service::ApiService;
use crate::cluster::Cluster;
use crate::error::Error;
use crate::grants::{GROUP_LABEL, group_label};
use crate::output::Output;
use crate::projections::Stored;

const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";

#[derive(Deserialize)]
pub(super) struct Role {
    metadata: ObjectMeta,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Binding {
    metadata: ObjectMeta,
    role_ref: RoleRef,
}

/// The ClusterRoles that have the label.
pub(super) async fn list(cluster: &Cluster) -> Result<Vec<Role>, Error> {
    let roles = cluster.list(&format!("{RBAC}/clusterroles"), GROUP_LABEL).await;
    roles.map_err(Error::during("list ClusterRoles"))
}

pub(super) async fn leftovers(
    cluster: &Cluster,
    mut roles: Vec<Role>,
    projections: &[Stored],
    services: &[ApiService],
    output: &mut Output<'_>,
) -> Result<Vec<Leftover>, Error> {
    let in_use = labels_in_use(projections, services);
    roles.retain(|role| !in_use.contains(role.group()));
    // Projections from files, behind an APIService that the operator made, show in no other way.
    for service in services.iter().filter(|s| s.is_remote() && s.is_available() == Some(true)) {
        for role in roles.extract_if(.., |role| role.group() == group_label(service.group())) {
            let (role, service) = (role.metadata.name.unwrap_or_default(), service.name());
            output.note(format_args!("{role} is kept: the APIService {service} is available."));
        }
    }
    let bindings = if roles.is_empty() { Vec::new() } else { list_bindings(cluster).await? };
    let leftover = |role: Role| Leftover {
        why: format!("nothing serves {}", role.group()),
        bindings: bindings.iter().filter(|b| b.refers_to(&role)).map(Binding::object).collect(),
        object: Object {
            kind: "clusterrole",
            collection: format!("{RBAC}/clusterroles"),
            metadata: role.metadata,
        },
    };
    Ok(roles.into_iter().map(leftover).collect())
}

fn labels_in_use<'a>(projections: &'a [Stored], services: &'a [ApiService]) -> HashSet<&'a str> {
    let declared = projections.iter().filter_map(|stored| Some(&*stored.declared.as_ref()?.group));
    // An edit that has not taken effect leaves the earlier group served.
    let paths = projections.iter().flat_map(Stored::served_paths);
    let served = paths.filter_map(|path| path.split('/').nth(2));
    let routed = services.iter().filter(|s| s.is_managed() && s.is_available() != Some(false));
    declared.chain(served).chain(routed.map(ApiService::group)).map(group_label).collect()
}

async fn list_bindings(cluster: &Cluster) -> Result<Vec<Binding>, Error> {
    let mut bindings = Vec::new();
    for resource in ["clusterrolebindings", "rolebindings"] {
        let listed = cluster.list::<Binding>(&format!("{RBAC}/{resource}"), "").await;
        bindings.extend(listed.map_err(Error::during(format!("list {resource}")))?);
    }
    Ok(bindings)
}

impl Role {
    fn group(&self) -> &str {
        let label = self.metadata.labels.as_ref().and_then(|labels| labels.get(GROUP_LABEL));
        label.map_or("", String::as_str)
    }
}

impl Binding {
    fn refers_to(&self, role: &Role) -> bool {
        self.role_ref.kind == "ClusterRole"
            && Some(&self.role_ref.name) == role.metadata.name.as_ref()
    }

    fn object(&self) -> Object {
        let (kind, collection) = match &self.metadata.namespace {
            Some(namespace) => {
                ("rolebinding", format!("{RBAC}/namespaces/{namespace}/rolebindings"))
            }
            None => ("clusterrolebinding", format!("{RBAC}/clusterrolebindings")),
        };
        Object { kind, collection, metadata: self.metadata.clone() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_api_service_that_is_not_judged_yet_keeps_its_roles_and_itself() {
        let labels = json!({"app.kubernetes.io/managed-by": "kube-crisp"});
        let service = json!({"metadata": {"name": "v1.new.example.com", "labels": labels}});
        let services = vec![serde_json::from_value(service).unwrap()];
        assert_eq!(labels_in_use(&[], &services), HashSet::from(["new.example.com"]));
        assert!(crate::prune::api_services::leftovers(services, &[]).is_empty());
    }
}
