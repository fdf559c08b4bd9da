//! Asks the API server what a user may do.

use std::time::Duration;

use async_trait::async_trait;
use crisp_api::UserInfo;
use crisp_server::{Attributes, Authorizer, Decision, ResourceAttributes, Target};
use k8s_openapi::api::authorization::v1::{
    self as authorization, FieldSelectorAttributes, LabelSelectorAttributes, SubjectAccessReview,
    SubjectAccessReviewSpec,
};
use kube::api::{Api, PostParams};

use crate::Cluster;
use crate::request::ask;
use crate::review_cache::{Key, ReviewCache};

const CACHED_DECISIONS: usize = 8192;

/// Authorizes requests by SubjectAccessReview.
pub struct AccessReviews {
    api: Api<SubjectAccessReview>,
    cache: ReviewCache<Decision>,
    allowed_ttl: Duration,
    denied_ttl: Duration,
}

impl AccessReviews {
    /// Decisions are remembered for their TTL. A review that fails is not, and allows nothing.
    pub fn new(cluster: &Cluster, allowed_ttl: Duration, denied_ttl: Duration) -> Self {
        let cache = ReviewCache::new(CACHED_DECISIONS);
        Self { api: Api::all(cluster.client.clone()), cache, allowed_ttl, denied_ttl }
    }

    async fn decide(&self, attributes: Attributes<'_>) -> Decision {
        let key = Key::of(&(attributes.user, attributes.verb, attributes.target));
        self.cache.get(key, || self.review(attributes)).await
    }

    async fn review(&self, attributes: Attributes<'_>) -> (Decision, Duration) {
        let question =
            SubjectAccessReview { spec: spec(attributes), ..SubjectAccessReview::default() };
        match ask(self.api.create(&PostParams::default(), &question))
            .await
            .map(|review| review.status)
        {
            Ok(Some(status)) if status.allowed && status.denied != Some(true) => {
                (Decision::Allow, self.allowed_ttl)
            }
            Ok(status) => {
                let reason = status.and_then(|status| status.reason).unwrap_or_default();
                (Decision::Deny { reason }, self.denied_ttl)
            }
            Err(cause) => {
                tracing::error!(%cause, "a SubjectAccessReview failed, so the request is refused");
                (Decision::Failed, Duration::ZERO)
            }
        }
    }
}

#[async_trait]
impl Authorizer for AccessReviews {
    async fn authorize(&self, attributes: Attributes<'_>) -> Decision {
        if let Some(wider) = widened(attributes)
            && self.decide(wider).await == Decision::Allow
        {
            return Decision::Allow;
        }
        self.decide(attributes).await
    }
}

/// A question whose allow answers many requests from one cache entry, if there is one.
fn widened(attributes: Attributes<'_>) -> Option<Attributes<'_>> {
    let Target::Resource(resource) = attributes.target else { return None };
    // A webhook might refuse a direct caller one name; the aggregator has asked that.
    let name = if attributes.through_front_proxy { "" } else { resource.name };
    // A selector can only narrow a request.
    let wider = ResourceAttributes { name, field_selector: "", label_selector: "", ..resource };
    (wider != resource).then_some(Attributes { target: Target::Resource(wider), ..attributes })
}

fn spec(Attributes { user, verb, target, .. }: Attributes<'_>) -> SubjectAccessReviewSpec {
    let mut spec = question_about(user);
    match target {
        Target::Path(path) => {
            spec.non_resource_attributes =
                Some(authorization::NonResourceAttributes { path: given(path), verb: given(verb) });
        }
        Target::Resource(resource) => {
            spec.resource_attributes = Some(authorization::ResourceAttributes {
                verb: given(verb),
                group: given(resource.group),
                version: given(resource.version),
                namespace: given(resource.namespace),
                resource: given(resource.resource),
                subresource: given(resource.subresource),
                name: given(resource.name),
                field_selector: field_selector(resource.field_selector),
                label_selector: label_selector(resource.label_selector),
            });
        }
    }
    spec
}

/// A review of `user`, which has yet to say what the user wants.
pub(crate) fn question_about(user: &UserInfo) -> SubjectAccessReviewSpec {
    SubjectAccessReviewSpec {
        user: given(&user.name),
        uid: given(&user.uid),
        groups: Some(user.groups.clone()),
        extra: Some(user.extra.clone()),
        ..SubjectAccessReviewSpec::default()
    }
}

/// An empty field is left out.
pub(crate) fn given(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

pub(crate) fn field_selector(text: &str) -> Option<FieldSelectorAttributes> {
    Some(FieldSelectorAttributes { raw_selector: Some(given(text)?), requirements: None })
}

pub(crate) fn label_selector(text: &str) -> Option<LabelSelectorAttributes> {
    Some(LabelSelectorAttributes { raw_selector: Some(given(text)?), requirements: None })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_review_names_the_selectors_only_after_one_without_them() {
        let resource = ResourceAttributes {
            name: "a",
            field_selector: "metadata.name=a",
            label_selector: "team=b",
            ..ResourceAttributes::default()
        };
        let (user, target) = (&UserInfo::default(), Target::Resource(resource));
        let direct = Attributes { user, verb: "list", target, through_front_proxy: false };
        let asked = |attributes| json!(spec(attributes).resource_attributes);
        let exact = json!({
            "verb": "list",
            "name": "a",
            "fieldSelector": {"rawSelector": "metadata.name=a"},
            "labelSelector": {"rawSelector": "team=b"},
        });
        assert_eq!(asked(direct), exact);
        assert_eq!(asked(widened(direct).unwrap()), json!({"verb": "list", "name": "a"}));
        let widest = widened(Attributes { through_front_proxy: true, ..direct }).unwrap();
        assert_eq!(asked(widest), json!({"verb": "list"}));
        assert!(widened(widest).is_none());
    }
}
