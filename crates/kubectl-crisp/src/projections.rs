//! The projections that a command is about: a cluster's, or those in files.

pub(crate) mod derived;
mod files;
mod stored;

use std::path::PathBuf;

use clap::ValueHint;
use crisp_api::suggest;
use crisp_projection::Projection;
use serde_json::value::RawValue;

pub(crate) use self::stored::{Declared, Stored};
use crate::cluster::Cluster;
use crate::error::Error;
use crate::output::Output;

const PROJECTIONS: &str = "/apis/crisp.kubecrisp.io/v1alpha1/customresourceprojections";

#[derive(clap::Args)]
pub(crate) struct Selection {
    /// Projections in the cluster, by name or as PLURAL.GROUP [default: all]
    #[arg(value_name = "NAME")]
    pub(crate) names: Vec<String>,
    /// Read projections from this file or directory, and not from the cluster; may be repeated
    #[arg(short, long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    #[arg(conflicts_with = "names")]
    filename: Vec<PathBuf>,
}

impl Selection {
    /// `None` if the cluster's projections are meant.
    pub(crate) fn read_files(&self) -> Result<Option<Vec<Projection>>, Error> {
        (!self.filename.is_empty()).then(|| files::read(&self.filename)).transpose()
    }
}

/// A cluster's projections, by name.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) chosen: Vec<Stored>,
    /// Those that were not asked for, if the caller may list them.
    pub(crate) others: Vec<Stored>,
    /// The caller may not list them.
    pub(crate) hides_others: bool,
}

pub(crate) async fn list(cluster: &Cluster) -> Result<Vec<Stored>, Error> {
    match cluster.list::<Box<RawValue>>(PROJECTIONS, "").await {
        Ok(items) => Ok(items.iter().map(|item| Stored::read(item)).collect()),
        Err(cause) if cause.is_not_found() => Err(Error::NotInstalled),
        Err(cause) => Err(Error::during("list projections")(cause)),
    }
}

/// The projections with these names, or all if there are no names.
pub(crate) async fn find(
    cluster: &Cluster,
    names: &[String],
    output: &mut Output<'_>,
) -> Result<Found, Error> {
    let mut hides_others = false;
    let mut all = match list(cluster).await {
        Err(absence @ Error::NotInstalled) if names.is_empty() => {
            output.warning(absence);
            return Ok(Found::default());
        }
        Err(Error::Request { cause, .. }) if cause.is_forbidden() && !names.is_empty() => {
            hides_others = true;
            get_each(cluster, names).await?
        }
        listed => listed?,
    };
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all.dedup_by(|a, b| a.name == b.name);
    let known = || all.iter().map(|stored| &stored.name);
    // A projection's own name outranks another's resource.
    let is_called = |stored: &Stored, name: &String| {
        stored.name == *name || (stored.declares(name) && known().all(|known| known != name))
    };
    if let Some(name) = names.iter().find(|name| !all.iter().any(|it| is_called(it, name))) {
        let remedy = match suggest::nearest(name, known()) {
            Some(nearest) => format!("did you mean {nearest:?}?"),
            None => "`kubectl get crp` lists them, and -f reads a file".to_owned(),
        };
        return Err(Error::NoSuchProjection { name: name.clone(), remedy });
    }
    if all.is_empty() {
        output.note("The cluster has no projections.");
    }
    let called = all.iter().filter(|stored| names.iter().any(|name| is_called(stored, name)));
    let called: Vec<String> = called.map(|stored| stored.name.clone()).collect();
    let (chosen, others) =
        all.into_iter().partition(|stored| names.is_empty() || called.contains(&stored.name));
    Ok(Found { chosen, others, hides_others })
}

async fn get_each(cluster: &Cluster, names: &[String]) -> Result<Vec<Stored>, Error> {
    let mut found = Vec::new();
    for name in names {
        let item = cluster.get::<Box<RawValue>>(PROJECTIONS, name).await;
        let item = item.map_err(Error::during(format!("get the projection {name:?}")))?;
        found.extend(item.map(|item| Stored::read(&item)));
    }
    Ok(found)
}
