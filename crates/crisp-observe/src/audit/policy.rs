//! An `audit.k8s.io/v1` Policy: how much to record of which requests.

use crisp_api::document::FieldPath;
use crisp_api::{UserInfo, names};
use crisp_server::{RequestInfo, ResourceRequest};
use serde::{Deserialize, Serialize};

use crate::ConfigError;
use crate::config::ConfigFile;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Level {
    #[default]
    None,
    Metadata,
    Request,
    RequestResponse,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Stage {
    #[default]
    RequestReceived,
    ResponseStarted,
    ResponseComplete,
    Panic,
}

/// Rules, of which the first that matches a request decides.
///
/// Unknown fields are refused: a rule with a misspelled condition would match every request.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Policy {
    #[serde(rename = "apiVersion")]
    _api_version: String,
    #[serde(rename = "kind")]
    _kind: String,
    #[serde(default, rename = "metadata")]
    _metadata: serde_json::Value,
    #[serde(default)]
    rules: Vec<Rule>,
    #[serde(default)]
    omit_stages: Vec<Stage>,
    #[serde(default)]
    omit_managed_fields: bool,
}

/// An empty list is no condition.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Rule {
    level: Level,
    #[serde(default)]
    users: Vec<String>,
    #[serde(default)]
    user_groups: Vec<String>,
    #[serde(default)]
    verbs: Vec<String>,
    #[serde(default)]
    resources: Vec<GroupResources>,
    #[serde(default)]
    namespaces: Vec<String>,
    #[serde(default, rename = "nonResourceURLs")]
    non_resource_urls: Vec<String>,
    #[serde(default)]
    omit_stages: Vec<Stage>,
    omit_managed_fields: Option<bool>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct GroupResources {
    group: String,
    resources: Vec<String>,
    resource_names: Vec<String>,
}

/// What the policy says of one request.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Treatment {
    pub level: Level,
    pub omit_stages: Vec<Stage>,
    pub omit_managed_fields: bool,
}

impl Policy {
    /// Reads a policy file.
    pub fn parse(bytes: &[u8]) -> Result<Self, ConfigError> {
        let file = ConfigFile::read(bytes, "Policy", &["audit.k8s.io/v1"])?;
        let (policy, rules): (Self, _) = (file.decode()?, FieldPath::from("rules"));
        if policy.rules.is_empty() {
            return Err(
                file.fault(&rules, "there is none; `- level: Metadata` records every request")
            );
        }
        let mut faults = policy.rules.iter().enumerate();
        match faults.find_map(|(index, rule)| rule.fault(&rules.index(index))) {
            Some((field, message)) => Err(file.fault(&field, message)),
            None => Ok(policy),
        }
    }

    pub(super) fn treatment(&self, user: &UserInfo, verb: &str, info: &RequestInfo) -> Treatment {
        let rule = self.rules.iter().find(|rule| rule.matches(user, verb, info));
        rule.map_or_else(Treatment::default, |rule| Treatment {
            level: rule.level,
            omit_stages: [&self.omit_stages[..], &rule.omit_stages].concat(),
            omit_managed_fields: rule.omit_managed_fields.unwrap_or(self.omit_managed_fields),
        })
    }
}

fn allows(list: &[String], test: impl FnMut(&String) -> bool) -> bool {
    list.is_empty() || list.iter().any(test)
}

impl Rule {
    fn is_about_resources(&self) -> bool {
        !self.resources.is_empty() || !self.namespaces.is_empty()
    }

    fn fault(&self, at: &FieldPath) -> Option<(FieldPath, &'static str)> {
        let urls = at.key("nonResourceURLs");
        if self.is_about_resources() && !self.non_resource_urls.is_empty() {
            return Some((
                urls,
                "a rule with resources or namespaces cannot have these; write two rules",
            ));
        }
        let is_bad = |url: &String| {
            url != "*"
                && (!url.starts_with('/') || url.strip_suffix('*').unwrap_or(url).contains('*'))
        };
        if let Some(index) = self.non_resource_urls.iter().position(is_bad) {
            return Some((
                urls.index(index),
                "write a path that starts with /, with a * only at its end",
            ));
        }
        self.resources.iter().enumerate().find_map(|(index, entry)| {
            let at = at.key("resources").index(index);
            if !matches!(entry.group.as_str(), "" | "*") && !names::is_dns_subdomain(&entry.group) {
                Some((at.key("group"), "write an API group without its version"))
            } else if entry.resources.is_empty() && !entry.resource_names.is_empty() {
                Some((at.key("resourceNames"), "say in `resources` what these are names of"))
            } else {
                None
            }
        })
    }

    fn matches(&self, user: &UserInfo, verb: &str, info: &RequestInfo) -> bool {
        allows(&self.users, |name| *name == user.name)
            && allows(&self.user_groups, |group| user.groups.contains(group))
            && allows(&self.verbs, |own| own == verb)
            && match info {
                RequestInfo::Resource(request) => {
                    let namespace = request.namespace.as_deref().unwrap_or_default();
                    self.non_resource_urls.is_empty()
                        && allows(&self.namespaces, |own| own == namespace)
                        && (self.resources.is_empty()
                            || self.resources.iter().any(|entry| entry.matches(request)))
                }
                RequestInfo::NonResource(request) => {
                    !self.is_about_resources()
                        && allows(&self.non_resource_urls, |url| {
                            url.strip_suffix('*').map_or(*url == request.path, |prefix| {
                                request.path.starts_with(prefix)
                            })
                        })
                }
            }
    }
}

impl GroupResources {
    fn matches(&self, request: &ResourceRequest) -> bool {
        let (resource, subresource) = (request.resource.as_str(), request.subresource.as_deref());
        let is_named = |pattern: &String| match pattern.split_once('/') {
            None => pattern == "*" || (pattern == resource && subresource.is_none()),
            Some((own, "*")) => own == resource,
            Some((own, own_subresource)) => {
                (own == "*" || own == resource) && subresource == Some(own_subresource)
            }
        };
        (self.group == "*" || self.group == request.group)
            && allows(&self.resources, is_named)
            && allows(&self.resource_names, |name| {
                request.authorized_name().as_deref() == Some(name)
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faulty_policy_is_refused_with_its_place() {
        for (rest, expected) in [
            ("", "rules: there is none"),
            ("rules: [{level: All}]", "rules[0].level"),
            ("rules: [{users: [a]}]", "rules[0].level"),
            ("rules: [{level: None, user: [a]}]", "users"),
            ("rules: [{level: None, omitStages: [Done]}]", "rules[0].omitStages[0]"),
            (
                "rules: [{level: None, nonResourceURLs: [healthz]}]",
                "nonResourceURLs[0]: write a path",
            ),
            (
                "rules: [{level: None, nonResourceURLs: ['/a*/b']}]",
                "nonResourceURLs[0]: write a path",
            ),
            ("rules: [{level: None, nonResourceURLs: [/a], namespaces: [a]}]", "write two rules"),
            ("rules: [{level: None, resources: [{group: apps/v1}]}]", "resources[0].group"),
            ("rules: [{level: None, resources: [{resourceNames: [a]}]}]", "resourceNames: say"),
            ("rules: [{level: None, level: Request}]", "given twice"),
            ("rules: [{level: None}]\n---\nrules: []", "2 documents"),
        ] {
            let text = format!("apiVersion: audit.k8s.io/v1\nkind: Policy\n{rest}");
            let error = Policy::parse(text.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(expected), "{rest}: {error}");
        }
        let error = Policy::parse(b"kind: Policy\napiVersion: audit.k8s.io/v1beta1").unwrap_err();
        assert!(error.to_string().ends_with("apiVersion: write audit.k8s.io/v1"), "{error}");
    }
}
