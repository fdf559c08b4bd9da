//! A custom resource on the server's write path: prune, default, and validate as a create or an
//! update.

use crisp_api::document::{FieldPath, Segment};
use crisp_api::{FieldError, json};
use crisp_schema::{Faults, Part, Prior, Schema};
use serde_json::Value;

use super::fault::{Fault, resolve};
use super::{built_in, metadata};
use crate::finding::{Check, Level};
use crate::kinds::Version;
use crate::manifest::Manifest;

const STATUS: &str = "status";

/// `value` is the object's, and `previous` its copy in the last release.
pub(super) fn check(
    object: &Manifest,
    mut value: Value,
    previous: Option<&Manifest>,
    version: &Version,
    schema: &Schema,
) -> Vec<Fault> {
    let unknown = match schema.prune(&mut value) {
        Ok(unknown) => unknown,
        Err(error) => return vec![Fault::of(Check::Metadata, &error, &object.to_value())],
    };
    schema.apply_defaults(&mut value);
    let mut faults = Vec::new();
    let mut prior = Prior::default();
    match metadata::decode(value["metadata"].take(), object.id()) {
        Some((metadata, has_unknown_fields)) => {
            prior.metadata = metadata.validate();
            // Only a create looks at the prefix.
            prior.metadata.retain(|it| previous.is_none() || it.field != "metadata.generateName");
            value["metadata"] = json::to_value(&metadata);
            if has_unknown_fields {
                faults = built_in::misfits_in_metadata(object);
            }
        }
        None => {
            faults = built_in::misfits_in_metadata(object);
            value["metadata"] = serde_json::json!({"name": object.id().name});
        }
    }

    let old = previous.map(|previous| stored(previous, &value, schema));
    if let Some(fields) = value.as_object_mut() {
        if version.has_status {
            fields.remove(STATUS);
            let kept = old.as_ref().and_then(|old| old.get(STATUS));
            fields.extend(kept.map(|status| (STATUS.to_owned(), status.clone())));
        }
        if let Some(scale) = &version.scale {
            prior.scale = scale.faults(fields, Part::Whole);
        }
    }
    faults.extend(classify(schema.faults(&value, old.as_ref(), Part::Whole, prior), object));
    if !unknown.is_empty() {
        let written = object.to_value();
        faults.extend(unknown.iter().map(|name| unknown_field(name, &written, version.document())));
    }
    faults
}

/// The last release's object as the server would read it back, in the version of `new`.
fn stored(previous: &Manifest, new: &Value, schema: &Schema) -> Value {
    let mut old = previous.to_value();
    _ = schema.prune(&mut old);
    schema.apply_defaults(&mut old);
    old["apiVersion"] = new["apiVersion"].clone();
    if let Some((metadata, _)) = metadata::decode(old["metadata"].take(), previous.id()) {
        old["metadata"] = json::to_value(&metadata);
    }
    old
}

fn classify(faults: Faults, object: &Manifest) -> Vec<Fault> {
    let Faults { metadata, values, embedded, repeats, rules, warnings } = faults;
    let were_rules_run = rules.first().is_none_or(|error| error.value != Some(Value::Null));
    let by_check = [
        (Check::Metadata, metadata),
        (Check::Schema, values),
        (Check::Metadata, embedded),
        (Check::ListUnique, repeats),
        (if were_rules_run { Check::Cel } else { Check::Schema }, rules),
    ];
    let errors: Vec<(Check, FieldError)> = (by_check.into_iter())
        .flat_map(|(check, errors)| errors.into_iter().map(move |error| (check, error)))
        .collect();
    if errors.is_empty() && warnings.is_empty() {
        return Vec::new();
    }
    let written = object.to_value();
    // A rule that fails on a value which the last release had too.
    let excused = warnings.into_iter().map(|warning| {
        let (name, body) = warning.split_once(": ").unwrap_or_default();
        let (field, message) = match name {
            crisp_api::FieldError::NO_FIELD => (FieldPath::default(), body.to_owned()),
            _ => (resolve(name, &written), warning.clone()),
        };
        Fault::new(Check::Cel, field, message).at_level(Level::Warning)
    });
    errors.iter().map(|(check, error)| Fault::of(*check, error, &written)).chain(excused).collect()
}

fn unknown_field(name: &str, written: &Value, schema: &Value) -> Fault {
    let field = resolve(name, written);
    let way = field.segments().split_last().map_or(&[][..], |(_, way)| way);
    let parent = way.iter().fold(schema, |schema, segment| match segment {
        Segment::Key(key) => {
            schema["properties"].get(key).unwrap_or(&schema["additionalProperties"])
        }
        Segment::Index(_) => &schema["items"],
    });
    let known = parent["properties"].as_object().into_iter().flat_map(|fields| fields.keys());
    Fault::unknown_field(field, name.to_owned(), known)
}
