//! What the cluster is to be told of the projections.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crisp_cluster::{Bar, Report, Standing};
use crisp_projection::{Refusal, RequiredSchema, Resource};
use crisp_store::{Catalogue, Outcome, State};

use super::Tracked;
use super::sources::{Origin, Survey};

pub(super) fn of(
    survey: &Survey,
    tracked: &BTreeMap<String, Tracked>,
    outcomes: Vec<Outcome>,
    catalogue: &Catalogue,
) -> Report {
    let served = catalogue.served();
    let mut outcomes: BTreeMap<_, _> =
        outcomes.into_iter().map(|it| (it.name.clone(), it)).collect();
    let mut standings = BTreeMap::new();
    for (name, origin) in &survey.declared {
        let is_barred =
            origin.projection().is_ok_and(|it| !catalogue.allows_group(&it.spec.resource.group));
        let standing = Standing {
            name: name.clone(),
            resource: declared_resource(origin),
            revision: origin.revision(),
            group_versions: if is_barred {
                BTreeSet::new()
            } else {
                origin.group_versions().clone()
            },
            required_schema: tracked.get(name).and_then(|it| it.required_schema.clone()),
            bar: is_barred.then_some(Bar::GroupNotAllowed),
            outcome: outcomes.remove(name),
        };
        standings.insert(name.as_str(), standing);
    }
    // A last good configuration may be of another group version than the one that is declared now.
    for resource in served.resources() {
        if let Some(standing) = standings.get_mut(resource.projection()) {
            standing.resource = full_name(resource.definition());
            standing.group_versions.insert(resource.group_version());
        }
    }
    let shadowed = survey.shadowed.iter().map(|(name, origin)| shadowed(name, origin, catalogue));
    Report {
        served: served.digests().clone(),
        projections: standings.into_values().chain(shadowed).collect(),
        is_complete: survey.is_complete(),
    }
}

fn declared_resource(origin: &Origin) -> String {
    origin.projection().map(|it| full_name(&it.spec.resource)).unwrap_or_default()
}

fn full_name(resource: &Resource) -> String {
    format!("{}.{}", resource.plural, resource.group)
}

/// Only an object has a status to hold it.
pub(super) fn required_schema(
    origin: &Origin,
    catalogue: &Catalogue,
) -> Option<Arc<RequiredSchema>> {
    let Origin::Cluster(_) = origin else { return None };
    let spec = &origin.projection().ok()?.spec;
    let dialect = catalogue.capabilities().dialect(&spec.data_source.driver)?;
    Some(Arc::new(spec.required_schema(dialect)))
}

fn shadowed(name: &str, origin: &Origin, catalogue: &Catalogue) -> Standing {
    let message = "a projection in --projection-dir has this name; rename one of them";
    let outcome = Outcome {
        name: name.to_owned(),
        state: State::Failed,
        refusals: vec![Refusal::new("metadata.name", message)],
        notices: Vec::new(),
        served_paths: Vec::new(),
        connected: false,
        unreachable: None,
        table: None,
    };
    Standing {
        name: name.to_owned(),
        resource: declared_resource(origin),
        revision: origin.revision(),
        group_versions: BTreeSet::new(),
        required_schema: required_schema(origin, catalogue),
        bar: Some(Bar::NameReservedByFile),
        outcome: Some(outcome),
    }
}
