//! What `apply` needs beyond a clean review, found out before the first write.

use crisp_api::printable;

use super::Stop;
use super::cluster::Cluster;
use super::discovery::Discovery;
use crate::exit::Exit;
use crate::fields::text;
use crate::host::Host;
use crate::manifest::Manifest;
use crate::set::Set;

const DEFAULT: &str = "default";

/// The review knows the built-in kinds of one release, and the cluster may be of another.
pub(super) async fn check(set: &Set, cluster: &Cluster) -> Result<Discovery, Stop> {
    let (mut discovery, mut errors) = (Discovery::default(), Vec::new());
    for object in set.objects() {
        let (id, version) = (object.id(), object.version());
        let fault = if id.name.is_empty() {
            "server-side apply needs metadata.name, and generateName will not do".to_owned()
        } else if set.kinds.is_built_in(&id.group_kind)
            && discovery.find(&id.group_kind, version, cluster).await?.is_none()
        {
            format!(
                "the cluster does not serve {} {version}; see `kubectl api-resources`",
                id.group_kind
            )
        } else {
            continue;
        };
        errors.push(format!("{}: {id}: {fault}", object.origin().start()));
    }
    if errors.is_empty() {
        Ok(discovery)
    } else {
        Err(Stop { exit: Exit::Findings, errors, notes: Vec::new() })
    }
}

/// kubectl and Helm take the namespace of the kubeconfig's context, so their users expect that here
/// too.
pub(super) fn tell_destination(set: &Set, cluster: &Cluster, host: &mut Host) {
    if host.stderr_is_terminal {
        host.tell(|out| writeln!(out, "applying to {}", cluster.address));
    }
    let is_defaulted = |object: &&Manifest| {
        object.id().namespace == DEFAULT
            && text(&object.to_value()["metadata"]["namespace"]).is_empty()
    };
    let unused = printable(&cluster.namespace);
    if unused != DEFAULT
        && let Some(first) = set.objects().iter().find(is_defaulted)
    {
        let id = printable(&first.id().to_string());
        let cause =
            format!("the context's namespace, {unused}, is not used; for that, pass -n {unused}");
        host.tell(|out| writeln!(out, "warning: {id}: {cause}"));
    }
}
