//! Answers an expression's `authorizer` checks by SubjectAccessReview.

use crisp_api::UserInfo;
use crisp_cel::{AccessAnswer, AccessQuestion};
use k8s_openapi::api::authorization::v1::{
    NonResourceAttributes, ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec,
};
use kube::api::PostParams;
use kube::{Api, Client};

use crate::access_review::{field_selector, given, label_selector, question_about};
use crate::request::ask;

/// A review that fails allows nothing, and is an error that the expression can see.
pub(super) async fn answer(
    client: &Client,
    caller: &UserInfo,
    question: &AccessQuestion,
) -> AccessAnswer {
    let review = SubjectAccessReview { spec: spec(caller, question), ..Default::default() };
    let api: Api<SubjectAccessReview> = Api::all(client.clone());
    match ask(api.create(&PostParams::default(), &review)).await {
        Ok(review) => {
            let status = review.status.unwrap_or_default();
            AccessAnswer {
                allowed: status.allowed,
                reason: status.reason.unwrap_or_default(),
                error: status.evaluation_error.unwrap_or_default(),
            }
        }
        Err(cause) => {
            tracing::error!(%cause, "a SubjectAccessReview for an admission expression failed");
            AccessAnswer { error: cause.to_string(), ..AccessAnswer::default() }
        }
    }
}

fn spec(caller: &UserInfo, question: &AccessQuestion) -> SubjectAccessReviewSpec {
    let user = match &question.service_account {
        None => caller.clone(),
        Some((namespace, name)) => UserInfo {
            name: format!("system:serviceaccount:{namespace}:{name}"),
            groups: vec![
                "system:serviceaccounts".to_owned(),
                format!("system:serviceaccounts:{namespace}"),
            ],
            ..UserInfo::default()
        },
    };
    let verb = given(&question.verb);
    let resource = question.path.is_empty().then(|| ResourceAttributes {
        verb: verb.clone(),
        group: given(&question.group),
        version: given("*"),
        resource: given(&question.resource),
        subresource: given(&question.subresource),
        namespace: given(&question.namespace),
        name: given(&question.name),
        field_selector: field_selector(&question.field_selector),
        label_selector: label_selector(&question.label_selector),
    });
    SubjectAccessReviewSpec {
        resource_attributes: resource,
        non_resource_attributes: given(&question.path)
            .map(|path| NonResourceAttributes { path: Some(path), verb }),
        ..question_about(&user)
    }
}
