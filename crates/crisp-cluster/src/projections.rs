//! The cluster's CustomResourceProjections.

use std::collections::BTreeSet;
use std::sync::Arc;

use crisp_api::{Time, document};
use crisp_projection::{
    API_VERSION, Condition, GroupVersion, KIND, Projection, ProjectionStatus, Refusal, Safeguards,
};
use crisp_store::Seniority;
use k8s_openapi::ClusterResourceScope;
use k8s_openapi::apimachinery::pkg::apis::meta::v1 as meta;
use kube::Api;
use kube::api::ObjectMeta;
use kube::runtime::watcher;
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use crate::informer::{Informer, any_changed, inform};
use crate::registrar::SERVING_PREVIOUS;
use crate::{Cluster, RequestError};

pub(crate) const GROUP: &str = "crisp.kubecrisp.io";
pub(crate) const VERSION: &str = "v1alpha1";
pub(crate) const PLURAL: &str = "customresourceprojections";

/// A projection in the cluster. Any object reads as one, so that a bad one fails alone.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Stored")]
pub struct ProjectionObject {
    pub(crate) metadata: ObjectMeta,
    pub(crate) status: ProjectionStatus,
    pub projection: Arc<Result<Projection, Vec<Refusal>>>,
    pub group_versions: BTreeSet<GroupVersion>,
    pub safeguards: Safeguards,
}

/// The client's parser gives up on a whole list at 128 levels. So a schema stays text here, and the
/// managed fields, which nest as deeply, are skipped.
#[derive(Deserialize)]
struct Stored {
    #[serde(default)]
    metadata: Identity,
    spec: Option<Box<RawValue>>,
    status: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identity {
    name: Option<String>,
    uid: Option<String>,
    resource_version: Option<String>,
    generation: Option<i64>,
    creation_timestamp: Option<meta::Time>,
}

impl From<Identity> for ObjectMeta {
    fn from(identity: Identity) -> Self {
        let Identity { name, uid, resource_version, generation, creation_timestamp } = identity;
        Self { name, uid, resource_version, generation, creation_timestamp, ..Self::default() }
    }
}

impl From<Stored> for ProjectionObject {
    fn from(Stored { metadata, spec, status }: Stored) -> Self {
        let name = json!(metadata.name.as_deref().unwrap_or_default());
        let spec = spec.as_deref().map_or("null", RawValue::get);
        let text = format!(r#"{{"metadata":{{"name":{name}}},"spec":{spec}}}"#);
        let node = match document::read_documents(text.as_bytes()) {
            Ok(mut nodes) => nodes.pop().ok_or_else(|| "is missing".to_owned()),
            Err(cause) => Err(cause.to_string()),
        };
        let group_versions = node.as_ref().map(GroupVersion::declared_in).unwrap_or_default();
        let safeguards = node.as_ref().map(Safeguards::declared_in).unwrap_or_default();
        let projection = node.map_err(|cause| vec![Refusal::new("spec", cause)]).and_then(|node| {
            let refusal = |error: document::DecodeError| Refusal::new(error.field, error.message);
            node.decode().map_err(|failed| failed.errors.into_iter().map(refusal).collect())
        });
        let status = status.and_then(|it| serde_json::from_str(it.get()).ok()).unwrap_or_default();
        Self {
            metadata: metadata.into(),
            status,
            projection: Arc::new(projection),
            group_versions,
            safeguards,
        }
    }
}

impl ProjectionObject {
    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn revision(&self) -> Revision {
        let uid = self.metadata.uid.clone().unwrap_or_default();
        Revision { uid, generation: self.metadata.generation }
    }

    pub fn seniority(&self) -> Seniority {
        let status = &self.status;
        let is_current = status.observed_generation == self.metadata.generation
            && status.condition(Condition::READY).is_some_and(|it| it.reason != SERVING_PREVIOUS);
        Seniority {
            created: self.metadata.creation_timestamp.as_ref().map(|time| Time::from(time.0)),
            served_elsewhere: is_current && !status.served_paths.is_empty(),
        }
    }
}

/// One spec of one object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    pub uid: String,
    pub generation: Option<i64>,
}

impl k8s_openapi::Resource for ProjectionObject {
    const API_VERSION: &str = API_VERSION;
    const GROUP: &str = GROUP;
    const KIND: &str = KIND;
    const VERSION: &str = VERSION;
    const URL_PATH_SEGMENT: &str = PLURAL;
    type Scope = ClusterResourceScope;
}

impl k8s_openapi::Metadata for ProjectionObject {
    type Ty = ObjectMeta;

    fn metadata(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn metadata_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

/// Why the cluster's projections are not known.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ListError {
    #[error("the API server has yet to list the projections")]
    Pending,
    #[error(
        "the CRD {PLURAL}.{GROUP} is not installed, so the cluster has no projections; \
         install it with `crisp crd | kubectl apply -f -`, or pass --watch-projections=false"
    )]
    NoCrd,
    #[error(
        "cannot list the cluster's projections: {0}; \
         grant get, list and watch on {PLURAL}.{GROUP}, or pass --watch-projections=false"
    )]
    Forbidden(RequestError),
}

/// A live copy of them all.
#[derive(Clone)]
pub struct Projections(pub(crate) Informer<ProjectionObject>);

impl Projections {
    pub fn watch(cluster: &Cluster) -> Self {
        let api = Api::all(cluster.client.clone());
        Self(inform(api, watcher::Config::default(), "the cluster's projections"))
    }

    /// While the API server cannot be reached, the last that were seen.
    pub fn list(&self) -> Result<Vec<Arc<ProjectionObject>>, ListError> {
        let known = self.0.borrow();
        match (&known.objects, &known.failure) {
            (Some(objects), _) => Ok(objects.values().cloned().collect()),
            (None, Some(cause)) if cause.is_not_found() => Err(ListError::NoCrd),
            (None, Some(cause)) if cause.is_forbidden() => Err(ListError::Forbidden(cause.clone())),
            (None, _) => Err(ListError::Pending),
        }
    }

    pub async fn changed(&mut self) {
        any_changed([&mut self.0]).await;
    }
}

#[cfg(test)]
mod tests {
    use kube::core::{ObjectList, WatchEvent};

    use super::*;

    #[test]
    fn a_deeply_nested_projection_fails_alone() {
        let deep = format!("{}1{}", r#"{"a":"#.repeat(1000), "}".repeat(1000));
        let metadata = format!(r#"{{"name":"deep","managedFields":[{{"fieldsV1":{deep}}}]}}"#);
        let object = format!(r#"{{"metadata":{metadata},"spec":{deep}}}"#);
        let list = format!(r#"{{"metadata":{{}},"items":[{object}]}}"#);
        let list: ObjectList<ProjectionObject> = serde_json::from_str(&list).unwrap();
        assert!(list.items[0].name() == "deep" && list.items[0].projection.is_err());
        let event = format!(r#"{{"type":"ADDED","object":{object}}}"#);
        let event: WatchEvent<ProjectionObject> = serde_json::from_str(&event).unwrap();
        assert!(matches!(event, WatchEvent::Added(added) if added.name() == "deep"));
    }
}
