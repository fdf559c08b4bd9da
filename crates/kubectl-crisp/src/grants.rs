//! What projections serve, in RBAC's terms, and the names of the roles that grant it.

use crisp_projection::{Capabilities, Claim, Projection, Scope, Verb, name_conflicts};
use futures_util::StreamExt;
use serde::de::IgnoredAny;

use crate::cluster::{Cluster, in_parallel};
use crate::output::Output;
use crate::projections::{Found, Stored, derived};

pub(crate) const DEFAULT_PREFIX: &str = "kube-crisp";
pub(crate) const GROUP_LABEL: &str = "crisp.kubecrisp.io/projected-group";
const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const MAX_LABEL_VALUE: usize = 63;

/// In the order in which people write rules.
pub(crate) const VERBS: [Verb; 8] = [
    Verb::Get,
    Verb::List,
    Verb::Watch,
    Verb::Create,
    Verb::Update,
    Verb::Patch,
    Verb::Delete,
    Verb::DeleteCollection,
];

/// Each group's two roles.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    View,
    Edit,
}

impl Tier {
    pub(crate) fn of(verb: Verb) -> Self {
        if matches!(verb, Verb::Get | Verb::List | Verb::Watch) { Self::View } else { Self::Edit }
    }

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::View => "view",
            Self::Edit => "edit",
        }
    }

    pub(crate) fn role_name(self, prefix: &str, group: &str) -> String {
        format!("{prefix}:{group}:{}", self.as_str())
    }
}

/// The value of [`GROUP_LABEL`]. A group may be longer than a label's value, and is then cut.
pub(crate) fn group_label(group: &str) -> &str {
    group.get(..MAX_LABEL_VALUE).unwrap_or(group).trim_end_matches(['.', '-'])
}

/// A resource, or one of its subresources.
pub(crate) struct Served {
    pub(crate) projection: String,
    pub(crate) group: String,
    pub(crate) plural: String,
    pub(crate) subresource: Option<&'static str>,
    pub(crate) scope: Scope,
    /// Never empty, and in the order of [`VERBS`].
    pub(crate) verbs: Vec<Verb>,
}

impl Served {
    /// `orders` or `orders/status`.
    pub(crate) fn resource(&self) -> String {
        self.with_subresource(&self.plural)
    }

    /// `orders.example.com` or `orders.example.com/status`.
    pub(crate) fn qualified(&self) -> String {
        self.with_subresource(&format!("{}.{}", self.plural, self.group))
    }

    fn with_subresource(&self, name: &str) -> String {
        self.subresource.map_or_else(|| name.to_owned(), |sub| format!("{name}/{sub}"))
    }
}

/// By group and plural, each resource before its subresources.
fn served_by(projections: &[Projection]) -> Vec<Served> {
    let mut all = Vec::new();
    for Projection { metadata, spec, .. } in projections {
        let verbs = spec.verbs();
        let places =
            [(None, verbs.resource), (Some("status"), verbs.status), (Some("scale"), verbs.scale)];
        for (subresource, verbs) in places.into_iter().filter(|(_, verbs)| !verbs.is_empty()) {
            all.push(Served {
                projection: metadata.name.clone(),
                group: spec.resource.group.clone(),
                plural: spec.resource.plural.clone(),
                subresource,
                scope: spec.resource.scope,
                verbs: VERBS.into_iter().filter(|verb| verbs.contains(verb)).collect(),
            });
        }
    }
    all.sort_by(|a, b| (&a.group, &a.plural).cmp(&(&b.group, &b.plural)));
    all
}

pub(crate) fn served_in_files(projections: &[Projection], output: &mut Output) -> Vec<Served> {
    derived::warn_of_unknown_verbs(projections, output);
    served_by(projections)
}

/// What the projections that were not chosen declare.
pub(crate) fn declared_by_others(found: &Found) -> Vec<Served> {
    served_by(&Vec::from_iter(found.others.iter().filter_map(|it| it.projection.clone().ok())))
}

/// What the chosen projections serve.
pub(crate) async fn served_in_cluster(
    found: &Found,
    cluster: &Cluster,
    output: &mut Output<'_>,
) -> Vec<Served> {
    let owners = owners_of_their_names(found, output);
    let owners = without_namesakes_of_crds(owners, cluster, output).await;
    served_by(&derived::with_served_verbs(&owners, cluster, output).await)
}

/// RBAC knows no versions, so a rule for one of these would open the CRD's objects.
/// For a caller who may not read CRDs, there is only the server's word.
async fn without_namesakes_of_crds<'a>(
    projections: Vec<(&'a Stored, &'a Projection)>,
    cluster: &Cluster,
    output: &mut Output<'_>,
) -> Vec<(&'a Stored, &'a Projection)> {
    let name_of =
        |it: &Projection| format!("{}.{}", it.spec.resource.plural, it.spec.resource.group);
    let names: Vec<String> = projections.iter().map(|(_, it)| name_of(it)).collect();
    let lookups = names.iter().map(|name| cluster.get::<IgnoredAny>(CRDS, name));
    let answers: Vec<_> = in_parallel(lookups).collect().await;
    let mut kept = Vec::new();
    for ((stored, projection), answer) in projections.into_iter().zip(answers) {
        let (name, crd) = (&stored.name, name_of(projection));
        match answer {
            Ok(Some(_)) => output.warning(format_args!(
                "{name}: left out: its rules would open the objects of the CRD {crd}; \
                 choose another group or plural"
            )),
            Err(cause) if !cause.is_forbidden() => {
                output
                    .error(format_args!("{name}: left out: cannot look for a CRD {crd}: {cause}"));
            }
            _ => kept.push((stored, projection)),
        }
    }
    kept
}

/// Whoever writes a projection picks its group and plural, so one whose names belong to something
/// else is left out: its rules would open that instead.
fn owners_of_their_names<'a>(
    found: &'a Found,
    output: &mut Output,
) -> Vec<(&'a Stored, &'a Projection)> {
    let mut contenders: Vec<(&Stored, &Projection)> = Vec::new();
    for stored in &found.chosen {
        let Some(projection) = stored.readable(output) else { continue };
        if let Some(refusal) = name_refusal(projection) {
            output.error(format_args!("{}: left out: {refusal}", stored.name));
        } else if let Some(reason) = server_bar(stored) {
            let name = &stored.name;
            output.warning(format_args!("{name}: left out: the server reports {reason}"));
        } else {
            contenders.push((stored, projection));
        }
    }
    let chosen = contenders.len();
    contenders.extend(found.others.iter().filter_map(|o| Some((o, o.projection.as_ref().ok()?))));
    let claims = contenders.iter().map(|(stored, projection)| Claim {
        projection: &stored.name,
        resource: &projection.spec.resource,
        serving: (!stored.served_paths().is_empty()).then_some(&projection.spec.resource),
        created: stored.created,
    });
    let lost = name_conflicts(&claims.collect::<Vec<_>>());
    let mut winners = Vec::new();
    for ((stored, projection), lost) in contenders.into_iter().zip(lost).take(chosen) {
        match lost.first() {
            Some(refusal) => output.warning(format_args!("{}: left out: {refusal}", stored.name)),
            None => winners.push((stored, projection)),
        }
    }
    winners
}

/// Other refusals are the server's to judge: it may have drivers that this program has not.
fn name_refusal(projection: &Projection) -> Option<crisp_projection::Refusal> {
    let names = ["spec.resource.group".into(), "spec.resource.plural".into()];
    let refusals = projection.refusals(&Capabilities::built_in());
    refusals.into_iter().find(|refusal| names.contains(&refusal.field))
}

/// The reason for which the server denies a projection its names. One that merely fails to compile
/// has none, so that roles can be applied before the table exists.
fn server_bar(stored: &Stored) -> Option<&str> {
    const BARS: [&str; 4] =
        ["GroupAlreadyServed", "ResourceSharedWithCRD", "GroupNotAllowed", "NameReservedByFile"];
    let conditions = &stored.status.as_ref().ok()?.conditions;
    conditions.iter().map(|condition| &*condition.reason).find(|reason| BARS.contains(reason))
}

#[cfg(test)]
mod tests {
    use crisp_api::names::is_label_value;

    use super::*;

    #[test]
    fn every_group_gives_a_valid_label() {
        for length in 50..=63 {
            let group = format!("{}.x--y.example.com", "a".repeat(length));
            let label = group_label(&group);
            assert!(is_label_value(label) && label.len() >= 61 && group.starts_with(label));
        }
        assert_eq!(group_label("shop.example.com"), "shop.example.com");
    }
}
