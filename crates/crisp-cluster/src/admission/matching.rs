//! Whether a webhook, a policy or a binding is about a request, and at which version.

use crisp_api::Status;
use crisp_server::{AdmissionRequest, Review};
use serde::Deserialize;
use serde_json::Value;

use super::lifecycle::namespace_of;
use crate::Namespaces;

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Criteria {
    #[serde(alias = "rules")]
    resource_rules: Vec<Rule>,
    exclude_resource_rules: Vec<Rule>,
    match_policy: MatchPolicy,
    namespace_selector: Selector,
    object_selector: Selector,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
enum MatchPolicy {
    Exact,
    #[default]
    #[serde(other)]
    Equivalent,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Rule {
    operations: Vec<String>,
    api_groups: Vec<String>,
    api_versions: Vec<String>,
    resources: Vec<String>,
    resource_names: Vec<String>,
    scope: Option<String>,
}

/// A `meta/v1` LabelSelector.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Selector {
    match_labels: std::collections::BTreeMap<String, String>,
    match_expressions: Vec<Requirement>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Requirement {
    key: String,
    operator: String,
    values: Vec<String>,
}

impl Criteria {
    /// A webhook without rules matches nothing, where a binding without them matches everything.
    pub(super) fn has_rules(&self) -> bool {
        !self.resource_rules.is_empty()
    }

    /// The version at which the request is to be shown, if it matches.
    pub(super) async fn select(
        &self,
        namespaces: &Namespaces,
        review: &Review,
    ) -> Result<Option<String>, Status> {
        let version = match self.has_rules() {
            true => self.matching_version(&self.resource_rules, review),
            false => Some(review.request.version.clone()),
        };
        if version.is_none()
            || self.matching_version(&self.exclude_resource_rules, review).is_some()
            || !self.selects_object(review)
        {
            return Ok(None);
        }
        if !self.namespace_selector.is_empty()
            && let Some(namespace) = namespace_of(namespaces, review).await?
        {
            let label = |key: &str| Some(namespace.metadata.labels.as_ref()?.get(key)?.as_str());
            return Ok(version.filter(|_| self.namespace_selector.matches(label)));
        }
        Ok(version)
    }

    fn matching_version(&self, rules: &[Rule], review: &Review) -> Option<String> {
        let request = &review.request;
        let mut rules = rules.iter().filter(|rule| rule.matches_any_version(request));
        if rules.clone().any(|rule| lists(&rule.api_versions, &request.version)) {
            return Some(request.version.clone());
        }
        let equivalent = |rule: &Rule| {
            review.objects.versions().into_iter().find(|version| lists(&rule.api_versions, version))
        };
        rules.find_map(equivalent).filter(|_| self.match_policy == MatchPolicy::Equivalent)
    }

    fn selects_object(&self, review: &Review) -> bool {
        let selects = |object: &Value| {
            let labels = &object["metadata"]["labels"];
            !object.is_null() && self.object_selector.matches(|key| labels[key].as_str())
        };
        let objects = review.objects.own();
        selects(&objects.object) || selects(&objects.old_object)
    }
}

impl Rule {
    fn matches_any_version(&self, request: &AdmissionRequest) -> bool {
        let names_resource = |pattern: &String| {
            let (resource, subresource) = pattern.split_once('/').unwrap_or((pattern, ""));
            (resource == "*" || resource == request.resource)
                && (subresource == "*" || subresource == request.subresource)
        };
        let scope = if request.namespace.is_empty() { "Cluster" } else { "Namespaced" };
        lists(&self.api_groups, &request.group)
            && lists(&self.operations, request.operation.as_str())
            && self.resources.iter().any(names_resource)
            && self.scope.as_deref().is_none_or(|wanted| wanted == "*" || wanted == scope)
            && (self.resource_names.is_empty() || self.resource_names.contains(&request.name))
    }
}

fn lists(patterns: &[String], value: &str) -> bool {
    patterns.iter().any(|pattern| pattern == "*" || pattern == value)
}

impl Selector {
    fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    pub(super) fn matches<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        let holds = |Requirement { key, operator, values }: &Requirement| {
            let is_listed =
                label(key).is_some_and(|label| values.iter().any(|value| value == label));
            match operator.as_str() {
                "In" => is_listed,
                "NotIn" => !is_listed,
                "Exists" => label(key).is_some(),
                _ => label(key).is_none(),
            }
        };
        self.match_labels.iter().all(|(key, value)| label(key) == Some(value))
            && self.match_expressions.iter().all(holds)
    }
}
