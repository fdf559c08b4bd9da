//! Label selectors of built-in kinds: that they are valid, and that a workload's finds its own
//! pods.

use crisp_api::document::FieldPath;
use crisp_api::{FieldError, names};
use serde_json::Value;

use super::fault::Fault;
use crate::fields::{entries, items, keys, text};
use crate::finding::Check;
use crate::manifest::Manifest;
use crate::selector;

const OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];

/// A `LabelSelector`, wherever it stands.
pub(super) fn validate(selector: &Value, path: &FieldPath) -> Vec<Fault> {
    let mut faults = validate_labels(&selector["matchLabels"], &path.key("matchLabels"));
    for (path, term) in entries(selector, path, "matchExpressions") {
        if let Some(key) = term["key"].as_str() {
            faults.extend(invalid(&path.key("key"), key, names::qualified_name(key)));
        }
        let Some(operator) = term["operator"].as_str() else { continue };
        let (field, has_values) = (path.key("values"), !items(&term["values"]).is_empty());
        let (field, error) = match (operator, has_values) {
            ("In" | "NotIn", true) | ("Exists" | "DoesNotExist", false) => continue,
            ("In" | "NotIn", false) => {
                let detail = "must be specified when `operator` is 'In' or 'NotIn'";
                (field.clone(), FieldError::required(field.to_string(), detail))
            }
            ("Exists" | "DoesNotExist", true) => {
                let detail = "may not be specified when `operator` is 'Exists' or 'DoesNotExist'";
                (field.clone(), FieldError::forbidden(field.to_string(), detail))
            }
            _ => {
                let field = path.key("operator");
                (field.clone(), FieldError::not_supported(field.to_string(), operator, &OPERATORS))
            }
        };
        faults.push(Fault::at(Check::Selector, field, &error));
    }
    faults
}

/// What the object's own kind demands of `spec.selector`.
pub(super) fn of_kind(object: &Manifest, value: &Value) -> Vec<Fault> {
    let (kind, spec) = (&object.id().group_kind, &value["spec"]);
    let (selector, labels) = (&spec["selector"], &spec["template"]["metadata"]["labels"]);
    if !selector.is_object() {
        return Vec::new();
    }
    let field = FieldPath::from("spec.selector");
    let is_empty = keys(&selector["matchLabels"]).next().is_none()
        && items(&selector["matchExpressions"]).is_empty();
    let matches = match (kind.group.as_str(), kind.kind.as_str()) {
        ("", "Service") => return validate_labels(selector, &field),
        ("", "ReplicationController") => selector::has_all(selector, labels),
        ("apps", _) if is_empty => {
            let message = "selector is empty; give it matchLabels that the pods have".to_owned();
            return vec![Fault::new(Check::Selector, field, message)];
        }
        ("apps", _) => selector::matches(selector, labels),
        // Otherwise the server adds labels of its own to both.
        ("batch", "Job") if spec["manualSelector"] == true => selector::matches(selector, labels),
        _ => true,
    };
    if matches || !spec["template"].is_object() || !validate(selector, &field).is_empty() {
        return Vec::new();
    }
    let pairs: Vec<_> = keys(labels).map(|key| format!("{key}={}", text(&labels[key]))).collect();
    let pairs = if pairs.is_empty() { "none".to_owned() } else { pairs.join(", ") };
    let message = format!("selector does not match the pod labels ({pairs})");
    vec![Fault::new(Check::Selector, field, message)]
}

fn validate_labels(labels: &Value, path: &FieldPath) -> Vec<Fault> {
    let mut faults = Vec::new();
    for key in keys(labels) {
        let (field, value) = (path.key(key), text(&labels[key]));
        faults.extend(invalid(&field, key, names::qualified_name(key)));
        faults.extend(invalid(&field, value, names::label_value(value)));
    }
    faults
}

fn invalid(field: &FieldPath, value: &str, reasons: Vec<String>) -> impl Iterator<Item = Fault> {
    reasons.into_iter().map(move |reason| {
        let error = FieldError::invalid(field.to_string(), value, reason);
        Fault::at(Check::Selector, field.clone(), &error)
    })
}
