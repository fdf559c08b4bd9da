//! Which requests a FlowSchema covers, and which of them are one flow.

use crisp_api::UserInfo;
use crisp_server::{NonResourceRequest, RequestInfo, ResourceRequest};
use k8s_openapi::api::flowcontrol::v1::{
    FlowSchemaSpec, NonResourcePolicyRule, PolicyRulesWithSubjects, ResourcePolicyRule, Subject,
};

const ANY: &str = "*";
const DEFAULT_PRECEDENCE: i32 = 1000;

pub(super) struct Rules {
    /// The lowest is tried first.
    pub(super) precedence: i32,
    distinguisher: Distinguisher,
    rules: Vec<PolicyRulesWithSubjects>,
}

enum Distinguisher {
    None,
    ByUser,
    ByNamespace,
}

impl Rules {
    pub(super) fn new(spec: &FlowSchemaSpec) -> Self {
        let distinguisher = match spec.distinguisher_method.as_ref().map(|method| &*method.type_) {
            Some("ByUser") => Distinguisher::ByUser,
            Some("ByNamespace") => Distinguisher::ByNamespace,
            _ => Distinguisher::None,
        };
        let precedence = spec.matching_precedence.unwrap_or(DEFAULT_PRECEDENCE);
        Self { precedence, distinguisher, rules: spec.rules.clone().unwrap_or_default() }
    }

    pub(super) fn cover(&self, user: &UserInfo, request: &RequestInfo) -> bool {
        let is_for_user = |rule: &&PolicyRulesWithSubjects| {
            rule.subjects.iter().any(|subject| covers_user(subject, user))
        };
        self.rules.iter().filter(is_for_user).any(|rule| match request {
            RequestInfo::Resource(request) => {
                rule.resource_rules.iter().flatten().any(|rule| covers_resource(rule, request))
            }
            RequestInfo::NonResource(request) => {
                rule.non_resource_rules.iter().flatten().any(|rule| covers_path(rule, request))
            }
        })
    }

    pub(super) fn distinguisher<'a>(
        &self,
        user: &'a UserInfo,
        request: &'a RequestInfo,
    ) -> &'a str {
        match (&self.distinguisher, request) {
            (Distinguisher::ByUser, _) => &user.name,
            (Distinguisher::ByNamespace, RequestInfo::Resource(request)) => {
                request.namespace.as_deref().unwrap_or_default()
            }
            _ => "",
        }
    }
}

/// Only the member that `kind` names is set.
fn covers_user(subject: &Subject, user: &UserInfo) -> bool {
    match subject {
        Subject { user: Some(wanted), .. } => wanted.name == ANY || wanted.name == user.name,
        Subject { group: Some(group), .. } => {
            group.name == ANY || user.groups.contains(&group.name)
        }
        Subject { service_account: Some(wanted), .. } => {
            let account = user.name.strip_prefix("system:serviceaccount:");
            account.and_then(|account| account.split_once(':')).is_some_and(|(namespace, name)| {
                namespace == wanted.namespace && (wanted.name == ANY || wanted.name == name)
            })
        }
        _ => false,
    }
}

fn covers_resource(rule: &ResourcePolicyRule, request: &ResourceRequest) -> bool {
    let is_resource = |listed: &str| match &request.subresource {
        Some(subresource) => {
            listed.split_once('/') == Some((request.resource.as_str(), subresource.as_str()))
        }
        None => listed == request.resource,
    };
    let in_scope = match &request.namespace {
        Some(namespace) => {
            lists(rule.namespaces.as_deref().unwrap_or_default(), |n| n == namespace)
        }
        None => rule.cluster_scope == Some(true),
    };
    in_scope
        && lists(&rule.verbs, |verb| verb == request.verb.as_str())
        && lists(&rule.api_groups, |group| group == request.group)
        && lists(&rule.resources, is_resource)
}

/// Unlike in RBAC, a URL covers what is below it even without a final `/*`.
fn covers_path(rule: &NonResourcePolicyRule, request: &NonResourceRequest) -> bool {
    let is_at_or_above = |url: &str| {
        let parent = url.strip_suffix('*').unwrap_or(url);
        let rest = request.path.strip_prefix(parent.strip_suffix('/').unwrap_or(parent));
        url == request.path || rest.is_some_and(|rest| rest.starts_with('/'))
    };
    lists(&rule.verbs, |verb| verb.eq_ignore_ascii_case(request.method.as_str()))
        && lists(&rule.non_resource_urls, is_at_or_above)
}

fn lists(items: &[String], is_wanted: impl Fn(&str) -> bool) -> bool {
    items.iter().any(|item| item == ANY || is_wanted(item))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn flows_are_told_apart_by_user_by_namespace_or_not_at_all() {
        let user = UserInfo { name: "ann".to_owned(), ..UserInfo::default() };
        let path = "/apis/g/v1/namespaces/east/things".parse().unwrap();
        let request = RequestInfo::parse(&Default::default(), &path);
        for (method, expected) in [
            (json!({"type": "ByUser"}), "ann"),
            (json!({"type": "ByNamespace"}), "east"),
            (json!(null), ""),
        ] {
            let spec =
                json!({"priorityLevelConfiguration": {"name": "l"}, "distinguisherMethod": method});
            let rules = Rules::new(&serde_json::from_value(spec).unwrap());
            assert_eq!(rules.distinguisher(&user, &request), expected);
        }
    }
}
