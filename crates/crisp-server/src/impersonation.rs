//! `Impersonate-*` headers (`kubectl --as`): each part of the new identity must be authorized.

use std::sync::{Arc, LazyLock};

use crisp_api::{Status, UserInfo};
use http::{HeaderMap, HeaderName};

use crate::authorization::{Attributes, Authorization, ResourceAttributes, Target};
use crate::front_proxy::IdentityHeaders;
use crate::identity::{Caller, authenticated};

const AUTHENTICATION_GROUP: &str = "authentication.k8s.io";

static HEADERS: LazyLock<IdentityHeaders> = LazyLock::new(|| IdentityHeaders {
    username: vec![HeaderName::from_static("impersonate-user")],
    uid: vec![HeaderName::from_static("impersonate-uid")],
    group: vec![HeaderName::from_static("impersonate-group")],
    extra_prefixes: vec![HeaderName::from_static("impersonate-extra-")],
});

pub(crate) fn is_requested(headers: &HeaderMap) -> bool {
    headers.keys().any(|name| name.as_str().starts_with("impersonate-"))
}

/// The caller that `user` asks to be, if it may.
pub(crate) async fn impersonate(
    authorization: &Authorization,
    user: &UserInfo,
    headers: &HeaderMap,
) -> Result<Caller, Status> {
    let mut wanted = HEADERS
        .read(headers)
        .map_err(|_| Status::bad_request("an Impersonate header is not UTF-8"))?;
    if wanted.name.is_empty() {
        return Err(Status::bad_request(
            "impersonation needs a user: set the Impersonate-User header",
        ));
    }
    for part in parts(&wanted) {
        let target = Target::Resource(part);
        authorization
            .check(Attributes { user, verb: "impersonate", target, through_front_proxy: false })
            .await?;
    }
    if let Some((namespace, _)) = service_account(&wanted.name)
        && wanted.groups.is_empty()
    {
        wanted.groups = vec![
            "system:serviceaccounts".to_owned(),
            format!("system:serviceaccounts:{namespace}"),
        ];
    }
    Ok(Caller::direct(Arc::new(authenticated(wanted))))
}

/// The resources on which becoming `wanted` takes the verb `impersonate`.
fn parts(wanted: &UserInfo) -> Vec<ResourceAttributes<'_>> {
    let core =
        |resource, name| ResourceAttributes { resource, name, ..ResourceAttributes::default() };
    let detail = |resource, name| ResourceAttributes {
        group: AUTHENTICATION_GROUP,
        version: "v1",
        ..core(resource, name)
    };
    let mut parts = vec![match service_account(&wanted.name) {
        Some((namespace, name)) => {
            ResourceAttributes { namespace, ..core("serviceaccounts", name) }
        }
        None => core("users", &wanted.name),
    }];
    parts.extend(wanted.groups.iter().map(|group| core("groups", group)));
    for (key, values) in &wanted.extra {
        parts.extend(
            values.iter().map(|value| ResourceAttributes {
                subresource: key,
                ..detail("userextras", value)
            }),
        );
    }
    if !wanted.uid.is_empty() {
        parts.push(detail("uids", &wanted.uid));
    }
    parts
}

/// The namespace and name of the service account that `user` is.
fn service_account(user: &str) -> Option<(&str, &str)> {
    let (namespace, name) = user.strip_prefix("system:serviceaccount:")?.split_once(':')?;
    (!namespace.is_empty() && !name.is_empty() && !name.contains(':')).then_some((namespace, name))
}
