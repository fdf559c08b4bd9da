//! The checks of a finished set: each object alone, on all cores, and then objects beside each
//! other.

mod data_loss;
mod duplicates;
mod keys;
mod kinds;
mod links;
mod monitors;
mod near_names;
mod object;
mod rbac_rules;
mod secret_sources;

use crisp_projection::Capabilities;
use rayon::prelude::*;

use crate::annotation::{self, IGNORE};
use crate::expansion::{Authored, Became};
use crate::finding::{Check, Finding};
use crate::identity::RBAC_GROUP;
use crate::kinds::Surroundings;
use crate::manifest::Manifest;
use crate::review::{Purpose, Request};
use crate::set::Set;
use crate::written::annotation_field;

pub(crate) struct Outcome {
    pub(crate) findings: Vec<Finding>,
    /// For each of the set's objects, whether it met a schema.
    pub(crate) checked: Vec<bool>,
    pub(crate) assumed_external: usize,
}

struct Context<'a> {
    set: &'a Set,
    previous: &'a Set,
    request: &'a Request<'a>,
    capabilities: &'a Capabilities,
}

impl Outcome {
    pub(crate) fn unchecked(set: &Set) -> Self {
        let checked = vec![false; set.objects().len()];
        Self { findings: Vec::new(), checked, assumed_external: 0 }
    }
}

pub(crate) fn run(
    set: &Set,
    previous: &Set,
    surroundings: &Surroundings,
    request: &Request,
) -> Outcome {
    let context = Context { set, previous, request, capabilities: &surroundings.capabilities };
    let (checked, found): (Vec<bool>, Vec<Vec<Finding>>) =
        set.objects().par_iter().map(|object| context.check_alone(object)).unzip();
    let mut findings: Vec<Finding> = found.into_iter().flatten().collect();
    // These leave no object whose metadata would be checked in their place.
    for Authored { declaration, became, is_recorded, .. } in &set.declared.authored {
        if !is_recorded && !matches!(became, Became::Objects(_) | Became::Nothing) {
            object::check_declaration(declaration, &mut findings);
            check_ignored_ids(declaration, &mut findings);
        }
    }
    kinds::check(&context, &surroundings.store, &mut findings);
    object::check_projection_names(set, &mut findings);
    duplicates::check(&context, &mut findings);
    let assumed_external = links::check(&context, &mut findings);
    monitors::check(set, &mut findings);
    secret_sources::check(&context, &mut findings);
    data_loss::check(&context, &mut findings);
    Outcome { findings, checked, assumed_external }
}

impl Context<'_> {
    /// Whether the object met a schema, and what is wrong with it.
    fn check_alone(&self, object: &Manifest) -> (bool, Vec<Finding>) {
        if self.request.skips(object) {
            return (false, Vec::new());
        }
        let mut findings = Vec::new();
        let checked = object::check(object, self, &mut findings);
        if object.is(RBAC_GROUP, "Role") || object.is(RBAC_GROUP, "ClusterRole") {
            rbac_rules::check(object, &mut findings);
        }
        check_ignored_ids(object, &mut findings);
        (checked, findings)
    }

    fn is_closed(&self) -> bool {
        self.request.options.closed
    }

    fn is_for_apply(&self) -> bool {
        matches!(self.request.purpose, Purpose::Apply(_))
    }

    /// The objects are on their way to a cluster.
    fn is_for_build_or_apply(&self) -> bool {
        !matches!(self.request.purpose, Purpose::Vet)
    }
}

fn check_ignored_ids(object: &Manifest, findings: &mut Vec<Finding>) {
    let unknown =
        annotation::ids(object.annotation(IGNORE)).filter_map(|id| Check::from_id(id).err());
    findings
        .extend(unknown.map(|it| object.warning(Check::Metadata, annotation_field(IGNORE), it)));
}
