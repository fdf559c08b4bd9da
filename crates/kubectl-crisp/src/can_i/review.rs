//! Asks the cluster's authorizer, about the caller or about someone else.

use crisp_projection::{Scope, Verb};
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SubjectAccessReviewStatus};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::cluster::{Cluster, RequestError};
use crate::error::Error;
use crate::grants::Served;

const SELF_REVIEWS: &str = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
const REVIEWS: &str = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
const AUTHENTICATED: &str = "system:authenticated";
const UNAUTHENTICATED: &str = "system:unauthenticated";

pub(super) enum Reviewer {
    Caller(Cluster),
    Other { cluster: Cluster, user: String, groups: Vec<String> },
}

#[derive(Deserialize)]
struct Review {
    status: SubjectAccessReviewStatus,
}

impl Reviewer {
    /// A caller who may not create SubjectAccessReviews impersonates the user, as kubectl does.
    pub(super) async fn of_user(
        cluster: Cluster,
        user: &str,
        groups: &[String],
    ) -> Result<Self, Error> {
        let question = json!({"resourceAttributes": {
            "verb": "create",
            "group": "authorization.k8s.io",
            "resource": "subjectaccessreviews",
        }});
        let may_review = ask(&cluster, SELF_REVIEWS, question).await;
        if may_review.map_err(Error::during("review access"))? {
            return Ok(Self::Other {
                cluster,
                user: user.to_owned(),
                groups: all_groups(user, groups),
            });
        }
        // The API server adds the implicit groups, but a ServiceAccount's only if none is named.
        let named =
            if groups.is_empty() { Vec::new() } else { [groups, &account_groups(user)].concat() };
        Ok(Self::Caller(cluster.impersonating(user, &named)?))
    }

    pub(super) async fn allows(
        &self,
        served: &Served,
        verb: Verb,
        namespace: &str,
    ) -> Result<bool, Error> {
        let attributes = ResourceAttributes {
            group: Some(served.group.clone()),
            resource: Some(served.plural.clone()),
            subresource: served.subresource.map(String::from),
            namespace: (served.scope == Scope::Namespaced).then(|| namespace.to_owned()),
            verb: Some(verb.to_string()),
            ..ResourceAttributes::default()
        };
        let answer = match self {
            Self::Caller(cluster) => {
                ask(cluster, SELF_REVIEWS, json!({"resourceAttributes": attributes})).await
            }
            Self::Other { cluster, user, groups } => {
                let spec =
                    json!({"resourceAttributes": attributes, "user": user, "groups": groups});
                ask(cluster, REVIEWS, spec).await
            }
        };
        answer.map_err(Error::during("review access"))
    }
}

async fn ask(cluster: &Cluster, reviews: &str, spec: Value) -> Result<bool, RequestError> {
    let review: Review = cluster.create(reviews, &json!({"spec": spec})).await?;
    Ok(review.status.allowed)
}

/// The named groups, and those that authentication would add.
fn all_groups(user: &str, named: &[String]) -> Vec<String> {
    let mut groups = [named, &account_groups(user)].concat();
    if !groups.iter().any(|group| group == AUTHENTICATED || group == UNAUTHENTICATED) {
        groups
            .push(if user == "system:anonymous" { UNAUTHENTICATED } else { AUTHENTICATED }.into());
    }
    groups
}

fn account_groups(user: &str) -> Vec<String> {
    match user.split(':').collect::<Vec<_>>()[..] {
        ["system", "serviceaccount", namespace, _] => {
            vec!["system:serviceaccounts".into(), format!("system:serviceaccounts:{namespace}")]
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::all_groups;

    #[test]
    fn a_user_has_the_groups_that_authentication_would_add() {
        assert_eq!(all_groups("ada", &["staff".into()]), ["staff", "system:authenticated"]);
        assert_eq!(all_groups("system:anonymous", &[]), ["system:unauthenticated"]);
        assert_eq!(
            all_groups("system:serviceaccount:shop:till", &[]),
            ["system:serviceaccounts", "system:serviceaccounts:shop", "system:authenticated"]
        );
    }
}
