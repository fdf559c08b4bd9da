//! `rbac-rule`: verbs and built-in resources that no request will ever name.
//! The server stores them without a word.

use crisp_api::document::FieldPath;
use crisp_api::suggest;
use serde_json::Value;

use crate::fields::{entries, items, text};
use crate::finding::{Check, Finding};
use crate::kinds::built_in;
use crate::manifest::Manifest;

const VERBS: &str = "get list watch create update patch delete deletecollection \
    approve attest bind escalate impersonate proxy sign use \
    request-serviceaccounts-token-audience unsafe-delete-ignore-read-errors";
/// A rule for URLs takes these too.
const URL_VERBS: &str = "head post put options";

/// Authorizers are asked about these, or Kubernetes's own roles name them, and discovery does not
/// list them.
const UNLISTED: [(&str, &str); 4] = [
    (
        "",
        "users groups endpoints/restricted nodes/checkpoint nodes/configz nodes/healthz \
         nodes/log nodes/metrics nodes/pods nodes/spec nodes/stats",
    ),
    ("authentication.k8s.io", "uids userextras users groups serviceaccounts nodes"),
    (
        "certificates.k8s.io",
        "signers certificatesigningrequests/nodeclient certificatesigningrequests/selfnodeclient",
    ),
    ("apps", "deployments/rollback"),
];

pub(super) fn check(role: &Manifest, findings: &mut Vec<Finding>) {
    let value = role.to_value();
    for (at, rule) in entries(&value, &FieldPath::default(), "rules") {
        let is_for_urls = !items(&rule["nonResourceURLs"]).is_empty();
        let verbs = entries(rule, &at, "verbs")
            .filter_map(|(field, verb)| Some((field, verb_fault(verb.as_str()?, is_for_urls)?)));
        let resources = entries(rule, &at, "resources").filter_map(|(field, resource)| {
            Some((field, resource_fault(resource.as_str()?, items(&rule["apiGroups"]))?))
        });
        let groups = entries(rule, &at, "apiGroups")
            .filter_map(|(field, group)| Some((field, group_fault(group.as_str()?)?)));
        let faults = groups.chain(verbs).chain(resources);
        findings
            .extend(faults.map(|(field, message)| role.warning(Check::RbacRule, field, message)));
    }
}

/// A built-in group, written as an `apiVersion` or as kubectl takes it.
fn group_fault(group: &str) -> Option<String> {
    let meant = match group {
        "core" | "v1" => "",
        _ => group.strip_prefix("v1.").or_else(|| group.strip_suffix("/v1"))?,
    };
    is_built_in(meant).then(|| format!("there is no group {group:?}; did you mean {meant:?}?"))
}

fn is_built_in(group: &str) -> bool {
    built_in::entries().any(|entry| entry.group == group)
}

fn verb_fault(verb: &str, is_for_urls: bool) -> Option<String> {
    let verbs =
        VERBS.split_whitespace().chain(URL_VERBS.split_whitespace().filter(|_| is_for_urls));
    let is_impersonation = verb.starts_with("impersonate:") || verb.starts_with("impersonate-on:");
    if verb == "*" || is_impersonation || verbs.clone().any(|known| known == verb) {
        return None;
    }
    Some(format!("unknown verb {verb:?}{}", suggest::did_you_mean(verb, verbs)))
}

/// A rule may list several groups and the resources of them all, so one group that has it will do.
fn resource_fault(resource: &str, groups: &[Value]) -> Option<String> {
    let groups: Vec<&str> = groups.iter().map(text).collect();
    let wanted = match resource.split_once('/') {
        Some((plural @ "userextras", _) | (plural @ "*", _) | (plural, "finalizers" | "*")) => {
            plural
        }
        _ => resource,
    };
    if wanted == "*" || groups.is_empty() || !groups.iter().copied().all(is_built_in) {
        return None;
    }
    let known: Vec<String> = groups.iter().flat_map(|group| resources_of(group)).collect();
    if known.iter().any(|known| known == wanted) {
        return None;
    }
    let remedy = match built_in::entries().find(|entry| entry.plural == wanted) {
        Some(entry) => format!("; it is in the group {:?}", entry.group),
        None => suggest::did_you_mean(wanted, &known),
    };
    let groups: Vec<_> =
        groups.iter().map(|it| if it.is_empty() { "the core group" } else { it }).collect();
    let verb = if groups.len() == 1 { "has" } else { "have" };
    Some(format!("{} {verb} no {resource:?}{remedy}", groups.join(" and ")))
}

fn resources_of(group: &str) -> Vec<String> {
    let mut resources = Vec::new();
    for entry in built_in::entries().filter(|entry| entry.group == group) {
        resources.push(entry.plural.clone());
        resources.extend(entry.subresources.iter().map(|name| format!("{}/{name}", entry.plural)));
    }
    let unlisted = UNLISTED.iter().filter(|(of, _)| *of == group);
    resources.extend(unlisted.flat_map(|(_, names)| names.split_whitespace().map(String::from)));
    resources
}
