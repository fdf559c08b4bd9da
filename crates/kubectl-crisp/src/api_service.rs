//! What the aggregator says of a group version.

use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::{
    APIService, APIServiceCondition,
};

pub(crate) const API_SERVICES: &str = "/apis/apiregistration.k8s.io/v1/apiservices";

#[derive(serde::Deserialize)]
pub(crate) struct ApiService(pub(crate) APIService);

impl ApiService {
    pub(crate) fn name(&self) -> &str {
        self.0.metadata.name.as_deref().unwrap_or_default()
    }

    /// The API server insists on the name `<version>.<group>`.
    pub(crate) fn group(&self) -> &str {
        self.name().split_once('.').map_or("", |(_, group)| group)
    }

    /// Whether crisp made it.
    pub(crate) fn is_managed(&self) -> bool {
        let labels = self.0.metadata.labels.as_ref();
        let manager = labels.and_then(|labels| labels.get("app.kubernetes.io/managed-by"));
        manager.is_some_and(|manager| manager == "kube-crisp")
    }

    /// Whether it leads to another server, and not to the API server's own kinds or CRDs.
    pub(crate) fn is_remote(&self) -> bool {
        self.0.spec.as_ref().is_some_and(|spec| spec.service.is_some())
    }

    /// `None` until the aggregator has judged it.
    pub(crate) fn is_available(&self) -> Option<bool> {
        match self.availability()?.status.as_str() {
            "True" => Some(true),
            "False" => Some(false),
            _ => None,
        }
    }

    pub(crate) fn reason(&self) -> &str {
        self.availability().and_then(|condition| condition.reason.as_deref()).unwrap_or_default()
    }

    pub(crate) fn message(&self) -> &str {
        self.availability().and_then(|condition| condition.message.as_deref()).unwrap_or_default()
    }

    fn availability(&self) -> Option<&APIServiceCondition> {
        let conditions = self.0.status.as_ref()?.conditions.as_ref()?;
        conditions.iter().find(|condition| condition.type_ == "Available")
    }
}
