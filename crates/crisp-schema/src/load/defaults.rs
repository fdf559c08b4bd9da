//! A default must be a value that a client could have sent: nothing in it is pruned, and it is
//! valid.

use crisp_api::FieldError;
use crisp_api::document::FieldPath;
use serde_json::{Map, Value, json};

use super::Errors;
use crate::findings::Findings;
use crate::place::Place;
use crate::structural::{Structural, is_resource_field};
use crate::{embedded, keywords, prune, rules};

/// A step from an embedded resource down into its metadata: a field, or else an item.
type Step<'a> = Option<&'a str>;

pub(super) fn check(root: &Structural, errors: &mut Errors) {
    walk(root, &FieldPath::default(), &[], errors);
}

/// As in the API server, defaults under `additionalProperties` are not checked.
fn walk<'a>(node: &'a Structural, at: &FieldPath, steps: &[Step<'a>], errors: &mut Errors) {
    if let Some(default) = &node.default {
        let is_root = at.segments().is_empty();
        for error in faults(node, default, steps, is_root) {
            let message =
                if error.field == FieldError::NO_FIELD { error.body() } else { error.to_string() };
            errors.add(at.key("default"), message);
        }
    }
    let further = |step: Step<'a>| {
        let enters = node.embedded_resource && step.is_some_and(is_resource_field);
        if enters || !steps.is_empty() { [steps, &[step]].concat() } else { Vec::new() }
    };
    if let Some(items) = &node.items {
        walk(items, &at.key("items"), &further(None), errors);
    }
    for (name, property) in &node.properties {
        walk(property, &at.key("properties").key(name), &further(Some(name)), errors);
    }
}

fn faults(node: &Structural, default: &Value, steps: &[Step], is_root: bool) -> Vec<FieldError> {
    let mut faults = match steps {
        [] => shape_faults(node, default, is_root),
        _ => metadata_fault(default, steps).into_iter().collect(),
    };
    if faults.is_empty() {
        faults = keywords::check(node, default, None, keywords::Subject::Default);
    }
    // It must pass both when an object is created and when it is left alone.
    for old in [Some(default), None] {
        if faults.is_empty() {
            faults = rules::check(node, default, old, rules::Ratcheting::Off).errors;
        }
    }
    faults
}

fn shape_faults(node: &Structural, default: &Value, is_root: bool) -> Vec<FieldError> {
    let (mut value, mut faults) = (default.clone(), Findings::default());
    if !prune::unknown_fields(node, &mut value, is_root).is_empty() {
        faults.add(|| {
            FieldError::invalid(
                FieldError::NO_FIELD,
                default.clone(),
                "must not have unknown fields",
            )
        });
    }
    match embedded::coerce(node, &mut value, &Place::Root, &mut Findings::default()) {
        Ok(()) => embedded::check(node, &value, &Place::Root, &mut faults),
        Err(fault) => faults.add(|| *fault),
    }
    if let Some(fields) = value.as_object().filter(|_| is_root && !node.embedded_resource) {
        embedded::check_resource(fields, &Place::Root, &mut faults);
    }
    faults.into_vec()
}

/// Tries the default in its place in an otherwise valid resource.
fn metadata_fault(default: &Value, steps: &[Step]) -> Option<FieldError> {
    let wrap = |inner: Value, step: &Step| match step {
        Some(name) => json!({*name: inner}),
        None => json!([inner]),
    };
    let Value::Object(given) = steps.iter().rev().fold(default.clone(), wrap) else { return None };
    let mut resource: Map<_, _> = [("apiVersion", "validation/v1"), ("kind", "Validation")]
        .map(|(name, text)| (name.into(), text.into()))
        .into_iter()
        .collect();
    resource.extend(given);
    let mut faults = Findings::default();
    match embedded::coerce_resource(&mut resource, &Place::Root, &mut Findings::default()) {
        Ok(()) => embedded::check_resource(&resource, &Place::Root, &mut faults),
        Err(fault) => faults.add(|| *fault),
    }
    let faults = faults.into_vec();
    (!faults.is_empty()).then(|| {
        let detail = format!("must result in valid metadata: {}", FieldError::join(&faults));
        FieldError::invalid(FieldError::NO_FIELD, default.clone(), detail)
    })
}
