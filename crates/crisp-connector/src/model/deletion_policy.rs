//! Wishes to keep a resource that are written where they have no effect.

use std::collections::BTreeMap;

use crisp_api::suggest;
use serde_json::Value;

use super::annotations::{self, Annotations, DELETION_POLICY};
use super::{Fault, Problem};

/// Each annotation, label and field that looks like one, unless the real annotation settles the
/// matter. `problems` are the object's.
pub(crate) fn misplaced_policies(
    annotations: &Annotations,
    labels: &BTreeMap<String, String>,
    spec: &Value,
    problems: &[Problem],
) -> Vec<Problem> {
    if annotations.contains_key(DELETION_POLICY) || spec["deletionPolicy"] == "ABANDON" {
        return Vec::new();
    }
    let annotations = annotations.iter().map(|(key, it)| (annotations::path(key), key, &**it));
    let labels = labels.iter().map(|(key, it)| (format!("metadata.labels[{key}]"), key, &**it));
    let fields = spec.as_object().into_iter().flatten();
    let fields = fields.filter_map(|(key, it)| Some((format!("spec.{key}"), key, it.as_str()?)));
    let keeps = |(path, key, value): &(String, &String, &str)| {
        let name = key.rsplit('/').next().unwrap_or(key);
        let is_like_policy = suggest::nearest(name, ["deletion-policy"]).is_some();
        let is_unsupported =
            problems.iter().any(|it| it.fault == Fault::Unsupported && it.path == *path);
        if value.eq_ignore_ascii_case("abandon") {
            is_like_policy || is_unsupported
        } else {
            is_like_policy && is_unsupported && !value.eq_ignore_ascii_case("delete")
        }
    };
    let message = format!(
        "is no deletion policy, but may be meant as one, so a deletion waits; set the annotation \
         {DELETION_POLICY} to abandon or to delete"
    );
    let policies = annotations.chain(labels).chain(fields).filter(keeps).map(|(path, ..)| path);
    let protections = problems.iter().filter(|it| asks_for_protection(it, spec));
    let found = policies.chain(protections.map(|problem| problem.path.clone()));
    found.map(|path| Problem { fault: Fault::Invalid, path, message: message.clone() }).collect()
}

/// A misspelled or misplaced `deletionProtectionEnabled: true`.
fn asks_for_protection(problem: &Problem, spec: &Value) -> bool {
    let Some(field) = problem.path.strip_prefix("spec.") else { return false };
    let name = field.rsplit('.').next().unwrap_or(field);
    let is_like_protection = name.to_lowercase().contains("protect")
        || suggest::nearest(name, ["deletionProtectionEnabled"]).is_some();
    let value = field.split('.').fold(spec, |value, name| &value[name]);
    problem.fault == Fault::Unsupported && is_like_protection && *value == true
}
