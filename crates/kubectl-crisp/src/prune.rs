//! `kubectl crisp prune`: what projections that are gone have left behind.
//!
//! Every listing is complete before anything is deleted, and whatever may be in use is kept.
//! Candidates are listed before projections, so that one made meanwhile is not seen alone.

mod api_services;
mod roles;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::api_service::{API_SERVICES, ApiService};
use crate::cli::Switch;
use crate::cluster::Cluster;
use crate::error::Error;
use crate::kubeconfig::Connection;
use crate::output::{Output, counted};
use crate::projections::{self, Stored};

const EXAMPLES: &str = "\
Without --delete, nothing is changed.

Examples:
  kubectl crisp prune
  kubectl crisp prune --delete
  kubectl crisp prune --apiservices";

/// List the roles from `rbac` whose API group is no longer served
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Delete what is listed
    #[arg(long, switch())]
    delete: bool,
    /// List instead crisp's APIServices that are unavailable and that no projection declares
    #[arg(long, switch())]
    apiservices: bool,
}

/// An object to delete, and those that must go before it.
struct Leftover {
    object: Object,
    why: String,
    bindings: Vec<Object>,
}

struct Object {
    /// As kubectl spells it: `clusterrole`.
    kind: &'static str,
    collection: String,
    metadata: ObjectMeta,
}

impl Object {
    /// `kind/name`, with `-n namespace` if it has one: the arguments of a `kubectl get`.
    fn title(&self) -> String {
        let title = format!("{}/{}", self.kind, self.metadata.name.as_deref().unwrap_or_default());
        match &self.metadata.namespace {
            Some(namespace) => format!("{title} -n {namespace}"),
            None => title,
        }
    }
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    output: &mut Output<'_>,
) -> Result<(), Error> {
    let cluster = Cluster::connect(connection).await?;
    let roles = if args.apiservices { Vec::new() } else { roles::list(&cluster).await? };
    let services: Vec<ApiService> =
        cluster.list(API_SERVICES, "").await.map_err(Error::during("list APIServices"))?;
    let projections = match projections::list(&cluster).await {
        // An uninstall that took the CRD is just when a dead APIService is left. Roles get no such
        // allowance, because nothing would make them again.
        Err(Error::NotInstalled) if args.apiservices => Vec::new(),
        Err(Error::NotInstalled) => return Err(Error::RolesWithoutCrd),
        listed => listed?,
    };
    check_all_are_placed(&projections, args.delete, output)?;
    let (leftovers, noun) = if args.apiservices {
        api_services::warn_of_declared(&services, &projections, output);
        (api_services::leftovers(services, &projections), "APIService")
    } else {
        (roles::leftovers(&cluster, roles, &projections, &services, output).await?, "ClusterRole")
    };

    for Leftover { object, why, bindings } in &leftovers {
        output.line(format_args!("{} ({why})", object.title()));
        bindings.iter().for_each(|binding| output.line(format_args!("  {}", binding.title())));
    }
    let summary = |leftovers: &[&Leftover]| match leftovers.iter().map(|l| l.bindings.len()).sum() {
        0 => counted(leftovers.len(), noun),
        bindings => {
            format!("{} and {}", counted(leftovers.len(), noun), counted(bindings, "binding"))
        }
    };
    if leftovers.is_empty() {
        output.note("Nothing to prune.");
    } else if args.delete {
        let deleted = delete_all(&cluster, &leftovers, output).await;
        output.note(format_args!("Deleted {}.", summary(&deleted)));
    } else {
        let all: Vec<&Leftover> = leftovers.iter().collect();
        output.note(format_args!("--delete would remove {}.", summary(&all)));
    }
    Ok(())
}

/// A projection whose group cannot be read may be the user of anything.
fn check_all_are_placed(all: &[Stored], delete: bool, output: &mut Output) -> Result<(), Error> {
    for Stored { name, .. } in all.iter().filter(|stored| stored.declared.is_none()) {
        if delete {
            return Err(Error::UnknownGroup(name.clone()));
        }
        output.warning(format_args!(
            "{name}: its group cannot be read, so it may use what is listed"
        ));
    }
    Ok(())
}

/// Returns those that are wholly gone.
async fn delete_all<'a>(
    cluster: &Cluster,
    leftovers: &'a [Leftover],
    output: &mut Output<'_>,
) -> Vec<&'a Leftover> {
    let mut deleted = Vec::new();
    for leftover in leftovers {
        let mut unbound = true;
        for binding in &leftover.bindings {
            unbound &= delete(cluster, binding, output).await;
        }
        // A role stays while a binding does, or the next run would not find that binding.
        if unbound && delete(cluster, &leftover.object, output).await {
            deleted.push(leftover);
        }
    }
    deleted
}

async fn delete(cluster: &Cluster, object: &Object, output: &mut Output<'_>) -> bool {
    let outcome = cluster.delete(&object.collection, &object.metadata).await;
    if let Err(cause) = &outcome {
        output.error(format_args!("cannot delete {}: {cause}", object.title()));
    }
    outcome.is_ok()
}
