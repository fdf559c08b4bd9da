//! `kubectl crisp rbac`: ClusterRoles with exactly the verbs that are served.

use std::collections::BTreeMap;

use clap::ValueEnum;
use crisp_projection::Scope;
use k8s_openapi::api::rbac::v1::{ClusterRole, PolicyRule};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::json;

use crate::cli::Switch;
use crate::cluster::Cluster;
use crate::error::Error;
use crate::grants::{self, DEFAULT_PREFIX, GROUP_LABEL, Served, Tier, group_label};
use crate::kubeconfig::Connection;
use crate::output::{Output, counted};
use crate::projections::{self, Found, Selection, Stored};
use crate::scopes::{self, CLUSTER_SUFFIX};

const EXAMPLES: &str = "\
Each API group gets PREFIX:GROUP:view, and PREFIX:GROUP:edit if it can be written. \
Editors need both.

Examples:
  kubectl crisp rbac | kubectl apply -f -
  kubectl crisp rbac -f projections/ --aggregate > roles.yaml";

/// Print ClusterRoles that grant exactly the verbs that projections serve
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The format
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
    /// The first part of each role's name
    #[arg(long, value_name = "PREFIX", default_value = DEFAULT_PREFIX, value_parser = prefix)]
    name_prefix: String,
    /// Label the roles so that the cluster's own view, edit and admin roles include them
    #[arg(long, switch())]
    aggregate: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Yaml,
    Json,
}

fn prefix(text: &str) -> Result<String, &'static str> {
    let fits = |c: char| c.is_ascii_graphic() && !matches!(c, '/' | '%');
    if text.is_empty() || !text.chars().all(fits) {
        return Err("use one or more printable ASCII characters, without spaces, / or %");
    }
    Ok(text.to_owned())
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    output: &mut Output<'_>,
) -> Result<(), Error> {
    let served = if let Some(projections) = args.selection.read_files()? {
        grants::served_in_files(&projections, output)
    } else {
        let cluster = Cluster::connect(connection).await?;
        let found = projections::find(&cluster, &args.selection.names, output).await?;
        let served = grants::served_in_cluster(&found, &cluster, output).await;
        warn_of_partial_groups(&found, &served, &args.name_prefix, output);
        served
    };
    let roles = roles(&served, args);
    match args.output {
        Format::Json => output.json(&json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleList",
            "items": roles,
        })),
        Format::Yaml => {
            for (index, role) in roles.iter().enumerate() {
                if index > 0 {
                    output.line("---");
                }
                output.yaml(&json!(role));
            }
        }
    }
    if !roles.is_empty() {
        let kinds = served.iter().filter(|served| served.subresource.is_none()).count();
        let (roles, kinds) = (counted(roles.len(), "ClusterRole"), counted(kinds, "resource"));
        output.note(format_args!("{roles} for {kinds}."));
    }
    note_mixed_scopes(&served, &args.name_prefix, output);
    Ok(())
}

fn note_mixed_scopes(served: &[Served], prefix: &str, output: &mut Output) {
    for kinds in served.chunk_by(|a, b| a.group == b.group) {
        if kinds.iter().any(|kind| kind.scope != kinds[0].scope) {
            scopes::advise(kinds, &kinds[0].group, prefix, output);
        }
    }
}

/// A role covers a whole group, so applying one that was made from a part takes the rest away.
fn warn_of_partial_groups(found: &Found, served: &[Served], prefix: &str, output: &mut Output) {
    let is_meant_for_cluster_scope =
        prefix.ends_with(CLUSTER_SUFFIX) && served.iter().all(|it| it.scope == Scope::Cluster);
    let belongs = |other: &&Stored| {
        let scope = other.projection.as_ref().map(|it| it.spec.resource.scope);
        !(is_meant_for_cluster_scope && scope == Ok(Scope::Namespaced))
    };
    let others = found.others.iter().filter(belongs);
    let unreadable = found.chosen.iter().filter(|stored| stored.projection.is_err());
    for declared in others.chain(unreadable).filter_map(|s| s.declared.as_ref()) {
        let in_group = || served.iter().filter(|served| served.group == declared.group);
        if in_group().next().is_some() && in_group().all(|s| s.plural != declared.plural) {
            output.warning(format_args!(
                "{} is not in its group's roles; applying them takes away any access that they \
                 gave to it",
                declared.resource(),
            ));
        }
    }
}

fn roles(served: &[Served], args: &Args) -> Vec<ClusterRole> {
    let groups = served.chunk_by(|a, b| a.group == b.group);
    groups
        .flat_map(|group| [Tier::View, Tier::Edit].map(|t| role(group, t, args)))
        .flatten()
        .collect()
}

/// `None` if the group serves none of the tier's verbs.
fn role(served: &[Served], tier: Tier, args: &Args) -> Option<ClusterRole> {
    let group = &served.first()?.group;
    let mut labels = BTreeMap::from([(GROUP_LABEL.to_owned(), group_label(group).to_owned())]);
    if args.aggregate {
        let key = format!("rbac.authorization.k8s.io/aggregate-to-{}", tier.as_str());
        labels.insert(key, "true".to_owned());
    }
    let rules = rules(served, tier);
    (!rules.is_empty()).then(|| ClusterRole {
        metadata: ObjectMeta {
            name: Some(tier.role_name(&args.name_prefix, group)),
            labels: Some(labels),
            ..ObjectMeta::default()
        },
        rules: Some(rules),
        aggregation_rule: None,
    })
}

/// Resources with equal verbs share a rule.
fn rules(served: &[Served], tier: Tier) -> Vec<PolicyRule> {
    let mut rules: Vec<PolicyRule> = Vec::new();
    for served in served {
        let verbs = served.verbs.iter().filter(|verb| Tier::of(**verb) == tier);
        let verbs: Vec<String> = verbs.map(ToString::to_string).collect();
        match rules.iter_mut().find(|rule| rule.verbs == verbs) {
            Some(rule) => rule.resources.get_or_insert_default().push(served.resource()),
            None if verbs.is_empty() => {}
            None => rules.push(PolicyRule {
                api_groups: Some(vec![served.group.clone()]),
                resources: Some(vec![served.resource()]),
                verbs,
                ..PolicyRule::default()
            }),
        }
    }
    rules
}
