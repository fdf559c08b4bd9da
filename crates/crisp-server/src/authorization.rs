//! Whether a caller may do what it asks.

use std::sync::Arc;

use async_trait::async_trait;
use crisp_api::{Status, UserInfo};

use crate::identity::{AUTHENTICATED, Caller, MASTERS, in_group};
use crate::{RequestInfo, Verb};

/// The question put to an [`Authorizer`].
#[derive(Clone, Copy, Debug)]
pub struct Attributes<'a> {
    pub user: &'a UserInfo,
    pub verb: &'a str,
    pub target: Target<'a>,
    /// A front proxy sent the request, so the cluster has already judged this very question.
    pub through_front_proxy: bool,
}

/// What a verb is done to.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Target<'a> {
    Resource(ResourceAttributes<'a>),
    Path(&'a str),
}

/// A resource as RBAC sees it. What does not apply is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ResourceAttributes<'a> {
    pub group: &'a str,
    pub version: &'a str,
    pub namespace: &'a str,
    pub resource: &'a str,
    pub subresource: &'a str,
    pub name: &'a str,
    /// What a list, a watch or a deletion of many is limited to. RBAC ignores both.
    pub field_selector: &'a str,
    pub label_selector: &'a str,
}

/// An [`Authorizer`]'s answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    Allow,
    /// The reason, which may be empty, is shown to the caller.
    Deny {
        reason: String,
    },
    /// No answer could be had. The request is not served.
    Failed,
}

/// Decides what callers outside `system:masters` may do.
#[async_trait]
pub trait Authorizer: Send + Sync {
    async fn authorize(&self, attributes: Attributes<'_>) -> Decision;
}

/// For a server with no cluster to ask: whoever is authenticated may do anything as themselves.
pub struct AllowAuthenticated;

#[async_trait]
impl Authorizer for AllowAuthenticated {
    async fn authorize(&self, attributes: Attributes<'_>) -> Decision {
        // Otherwise any certificate could read the rows of SQL that is scoped to another caller.
        if attributes.verb == "impersonate" {
            Decision::Deny {
                reason: format!("without a cluster only the group {MASTERS} may impersonate"),
            }
        } else if in_group(attributes.user, AUTHENTICATED) {
            Decision::Allow
        } else {
            Decision::Deny { reason: String::new() }
        }
    }
}

/// How requests are authorized.
#[derive(Clone)]
pub struct Authorization {
    pub authorizer: Arc<dyn Authorizer>,
    /// Non-resource paths that need no decision. One that ends in `*` is a prefix.
    pub always_allow_paths: Vec<String>,
}

impl Authorization {
    pub(crate) async fn check_request(
        &self,
        caller: &Caller,
        info: &RequestInfo,
    ) -> Result<(), Status> {
        let (name, method);
        let (verb, target) = match info {
            RequestInfo::Resource(request) => {
                name = request.authorized_name();
                let selects =
                    matches!(request.verb, Verb::List | Verb::Watch | Verb::DeleteCollection);
                let [field_selector, label_selector] =
                    [&request.field_selector, &request.label_selector]
                        .map(|it| it.as_deref().filter(|_| selects).unwrap_or_default());
                let resource = ResourceAttributes {
                    group: &request.group,
                    version: &request.version,
                    namespace: request.namespace.as_deref().unwrap_or_default(),
                    resource: &request.resource,
                    subresource: request.subresource.as_deref().unwrap_or_default(),
                    name: name.as_deref().unwrap_or_default(),
                    field_selector,
                    label_selector,
                };
                (request.verb.as_str(), Target::Resource(resource))
            }
            RequestInfo::NonResource(request) if self.always_allows(&request.path) => return Ok(()),
            RequestInfo::NonResource(request) => {
                method = request.method.as_str().to_ascii_lowercase();
                (method.as_str(), Target::Path(&request.path))
            }
        };
        self.check(Attributes {
            user: &caller.user,
            verb,
            target,
            through_front_proxy: caller.through_front_proxy,
        })
        .await
    }

    /// For a question that a request's own verb and path do not ask.
    pub async fn check(&self, attributes: Attributes<'_>) -> Result<(), Status> {
        if in_group(attributes.user, MASTERS) {
            return Ok(());
        }
        match self.authorizer.authorize(attributes).await {
            Decision::Allow => Ok(()),
            Decision::Deny { reason } => Err(forbidden(attributes, &reason)),
            // Not 403, which clients take for final; the API server answers the same.
            Decision::Failed => {
                Err(Status::internal("the request could not be authorized; see the server's log"))
            }
        }
    }

    fn always_allows(&self, path: &str) -> bool {
        let path = path.trim_start_matches('/');
        self.always_allow_paths.iter().map(|allowed| allowed.trim_start_matches('/')).any(
            |allowed| {
                allowed.strip_suffix('*').map_or(allowed == path, |prefix| path.starts_with(prefix))
            },
        )
    }
}

/// The API server's wording, which scripts match.
fn forbidden(attributes: Attributes<'_>, reason: &str) -> Status {
    let (user, verb) = (&attributes.user.name, attributes.verb);
    let reason = if reason.is_empty() { String::new() } else { format!(": {reason}") };
    match attributes.target {
        Target::Path(path) => Status::forbidden(
            "",
            "",
            "",
            format!("User {user:?} cannot {verb} path {path:?}{reason}"),
        ),
        Target::Resource(ResourceAttributes {
            group,
            namespace,
            resource,
            subresource,
            name,
            ..
        }) => {
            let what = if subresource.is_empty() {
                resource.to_owned()
            } else {
                format!("{resource}/{subresource}")
            };
            let scope = match namespace {
                "" => "at the cluster scope".to_owned(),
                namespace => format!("in the namespace {namespace:?}"),
            };
            let message = format!(
                "User {user:?} cannot {verb} resource {what:?} in API group {group:?} \
                 {scope}{reason}"
            );
            Status::forbidden(group, resource, name, message)
        }
    }
}
