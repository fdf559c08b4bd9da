//! Label selectors as objects spell them.

use serde_json::Value;

use crate::fields::{items, pairs, text};

/// Whether `matchLabels` and `matchExpressions` hold of `labels`. An empty selector matches all.
pub(crate) fn matches(selector: &Value, labels: &Value) -> bool {
    has_all(&selector["matchLabels"], labels)
        && items(&selector["matchExpressions"]).iter().all(|term| holds(term, labels))
}

/// Whether `labels` has every pair of `wanted`, as for a Service's selector.
pub(crate) fn has_all(wanted: &Value, labels: &Value) -> bool {
    pairs(wanted).all(|(key, value)| labels.get(key).map(text) == Some(value))
}

fn holds(term: &Value, labels: &Value) -> bool {
    let label = labels.get(text(&term["key"]));
    let is_listed = label.is_some_and(|label| items(&term["values"]).contains(label));
    match text(&term["operator"]) {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "Exists" => label.is_some(),
        "DoesNotExist" => label.is_none(),
        _ => false,
    }
}
