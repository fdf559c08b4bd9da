//! Asks the cluster about the kinds that the input uses, and about no others: a large cluster's
//! CRDs together take hundreds of megabytes.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use super::cluster::{Cluster, REQUEST_TIMEOUT, REQUESTS_AT_ONCE, Refusal};
use super::discovery::{self, Resource, encode};
use crate::fields::{items, text};
use crate::identity::GroupKind;
use crate::kinds::{ClusterKinds, KindRef, built_in, defined_kind};
use crate::manifest::Manifest;
use crate::references::PROJECTION_GROUP;

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const PROJECTIONS: &str = "/apis/crisp.kubecrisp.io/v1alpha1/customresourceprojections";

/// Few and short, since a cluster that is down should be told of soon.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
/// `--timeout` may be shorter than a healthy cluster takes to answer.
const MIN_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn kinds(
    objects: &[Manifest],
    cluster: &Cluster,
    timeout: Duration,
) -> Result<ClusterKinds, Refusal> {
    let tries = async {
        for pause in PAUSES {
            match ask(objects, cluster).await {
                Err(refusal) if refusal.is_passing() => tokio::time::sleep(pause).await,
                outcome => return outcome,
            }
        }
        ask(objects, cluster).await
    };
    let limit = timeout.clamp(MIN_TIMEOUT, REQUEST_TIMEOUT);
    tokio::time::timeout(limit, tries).await.unwrap_or_else(|_| Err(cluster.silence(limit)))
}

async fn ask(objects: &[Manifest], cluster: &Cluster) -> Result<ClusterKinds, Refusal> {
    let in_use: BTreeSet<&GroupKind> =
        objects.iter().map(|object| &object.id().group_kind).collect();
    let custom: BTreeSet<_> = in_use.into_iter().filter(|it| !is_built_in(it)).collect();
    let discovered = discover(&custom, cluster).await?;

    let names = discovered.iter().map(|kind| format!("{}.{}", kind.plural, kind.group_kind.group));
    let mut definitions = crds(names.collect(), cluster).await?;
    if definitions.len() < custom.len() {
        definitions.extend(projections(&custom, cluster).await?);
    }
    let written =
        objects.iter().filter(|object| object.is(PROJECTION_GROUP, crisp_projection::KIND));
    let lenders = written.map(Manifest::value).chain(&definitions).flat_map(lenders).collect();
    definitions.extend(crds(lenders, cluster).await?);
    Ok(ClusterKinds { definitions, discovered })
}

fn is_built_in(kind: &GroupKind) -> bool {
    built_in::entries().any(|entry| entry.kind == kind.kind && entry.group == kind.group)
}

async fn discover(
    kinds: &BTreeSet<&GroupKind>,
    cluster: &Cluster,
) -> Result<Vec<KindRef>, Refusal> {
    let all = cluster.get("/apis").await?.unwrap_or_default();
    let groups = items(&all["groups"]).iter();
    let wanted = groups.filter(|group| kinds.iter().any(|kind| group["name"] == kind.group));
    let versions = wanted.flat_map(|group| {
        items(&group["versions"]).iter().map(|it| (text(&group["name"]), text(&it["version"])))
    });
    let lookups = versions.map(async |(group, version)| {
        match discovery::resources(group, version, cluster).await {
            // An aggregated server that is down may be what this input mends.
            Err(refusal) if refusal.code == 503 => Ok((group, version, Vec::new())),
            found => found.map(|resources| (group, version, resources)),
        }
    });
    let found: Vec<_> = stream::iter(lookups).buffered(REQUESTS_AT_ONCE).try_collect().await?;
    let kind_ref = |kind: &&GroupKind| {
        let served = found.iter().filter(|(group, ..)| *group == kind.group);
        let served = served.filter_map(|(_, version, resources)| {
            Some(((*version).to_owned(), resources.iter().find(|it| it.kind == kind.kind)?))
        });
        let (versions, resources): (Vec<String>, Vec<&Resource>) = served.unzip();
        let resource = resources.first()?;
        let (plural, namespaced) = (resource.name.clone(), resource.namespaced);
        Some(KindRef { group_kind: (*kind).clone(), plural, versions, namespaced })
    };
    Ok(kinds.iter().filter_map(kind_ref).collect())
}

/// A user who may not read definitions can still apply: the server then does the checking.
async fn crds(names: BTreeSet<String>, cluster: &Cluster) -> Result<Vec<Value>, Refusal> {
    let each = names
        .iter()
        .map(async |name| cluster.get_if_allowed(&format!("{CRDS}/{}", encode(name))).await);
    let found: Vec<_> = stream::iter(each).buffered(REQUESTS_AT_ONCE).try_collect().await?;
    Ok(found.into_iter().flatten().collect())
}

async fn projections(
    kinds: &BTreeSet<&GroupKind>,
    cluster: &Cluster,
) -> Result<Vec<Value>, Refusal> {
    let list = cluster.get_if_allowed(PROJECTIONS).await?.unwrap_or_default();
    let is_wanted = |it: &&Value| defined_kind(it).is_some_and(|kind| kinds.contains(&kind));
    Ok(items(&list["items"]).iter().filter(is_wanted).cloned().collect())
}

/// The CRDs that a projection borrows its schemas from.
fn lenders(projection: &Value) -> impl Iterator<Item = String> {
    let resource = &projection["spec"]["resource"];
    let holders = [resource].into_iter().chain(items(&resource["versions"]));
    holders.filter_map(|holder| holder["schemaFrom"]["name"].as_str().map(String::from))
}
