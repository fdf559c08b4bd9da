//! What the operator watches.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::StreamExt;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::{ClusterRoleBinding, RoleBinding};
use kube::api::{ApiResource, DynamicObject};
use kube::runtime::reflector::Store;
use kube::runtime::reflector::store::Writer;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, ResourceExt};
use serde_json::Value;
use tokio::sync::Notify;

use super::workloads::MANAGED_BY;
use crate::cluster::{RequestError, api};
use crate::core_kinds::{CONFIG_CONNECTOR, CONFIG_CONNECTOR_CONTEXT};
use crate::kinds::KINDS;
use crate::service::SYSTEM_NAMESPACE;

pub(super) struct Cache {
    pub(super) resource: ApiResource,
    pub(super) store: Store<DynamicObject>,
}

impl Cache {
    pub(super) fn api(&self, client: &Client, namespace: Option<&str>) -> Api<DynamicObject> {
        api(client, &self.resource, namespace)
    }

    /// In the order of their namespaces and names.
    pub(super) fn objects(&self) -> Vec<Arc<DynamicObject>> {
        let mut objects = self.store.state();
        objects.sort_by(|a, b| place(a).cmp(&place(b)));
        objects
    }
}

/// An object's namespace and name.
pub(super) fn place(object: &DynamicObject) -> (Option<&str>, &str) {
    (object.metadata.namespace.as_deref(), object.metadata.name.as_deref().unwrap_or_default())
}

pub(super) struct Caches {
    pub(super) connectors: Cache,
    pub(super) contexts: Cache,
    /// One for each kind, with little more than each object's name and condition.
    pub(super) resources: Vec<Cache>,
    pub(super) accounts: Cache,
    pub(super) bindings: Cache,
    pub(super) cluster_bindings: Cache,
    pub(super) deployments: Cache,
    change: Arc<Notify>,
}

impl Caches {
    pub(super) fn start(client: &Client) -> Self {
        let change = Arc::new(Notify::new());
        let watch = |resource: ApiResource, namespace, config, trim| {
            let api = api(client, &resource, namespace);
            let writer = Writer::new(resource.clone());
            let store = writer.as_reader();
            tokio::spawn(follow(api, config, trim, writer, Arc::clone(&change)));
            Cache { resource, store }
        };
        let whole: Trim = |object| object.metadata.managed_fields = None;
        let all = |resource, trim| watch(resource, None, watcher::Config::default(), trim);
        let ours = watcher::Config::default().labels(&format!("{}={}", MANAGED_BY.0, MANAGED_BY.1));
        let own = |resource, namespace| watch(resource, namespace, ours.clone(), whole);
        Self {
            connectors: all(CONFIG_CONNECTOR.names.resource(), whole),
            contexts: all(CONFIG_CONNECTOR_CONTEXT.names.resource(), whole),
            resources: KINDS.iter().map(|kind| all(kind.names.resource(), outline)).collect(),
            accounts: own(ApiResource::erase::<ServiceAccount>(&()), Some(SYSTEM_NAMESPACE)),
            bindings: own(ApiResource::erase::<RoleBinding>(&()), None),
            cluster_bindings: own(ApiResource::erase::<ClusterRoleBinding>(&()), None),
            deployments: own(ApiResource::erase::<Deployment>(&()), Some(SYSTEM_NAMESPACE)),
            change,
        }
    }

    /// Of what the operator makes, in the order in which it is made.
    pub(super) fn workloads(&self) -> [&Cache; 4] {
        [&self.accounts, &self.cluster_bindings, &self.bindings, &self.deployments]
    }

    pub(super) async fn synced(&self) {
        let others = [&self.connectors, &self.contexts].into_iter().chain(&self.resources);
        for cache in others.chain(self.workloads()) {
            // Its writer is never dropped.
            let _ = cache.store.wait_until_ready().await;
        }
    }

    /// Returns at once if anything has changed since it last returned.
    pub(super) async fn changed(&self) {
        self.change.notified().await;
    }

    /// How many objects of the reconciled kinds each namespace has.
    pub(super) fn object_counts(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for object in self.resources.iter().flat_map(|cache| cache.store.state()) {
            *counts.entry(object.namespace().unwrap_or_default()).or_default() += 1;
        }
        counts
    }
}

type Trim = fn(&mut DynamicObject);

/// Leaves, as `data`, the `Ready` reason for the present generation. Specs hold passwords.
fn outline(object: &mut DynamicObject) {
    let status = &object.data["status"];
    let is_current = status["observedGeneration"].as_i64() == object.metadata.generation;
    object.data = if is_current { status["conditions"][0]["reason"].clone() } else { Value::Null };
    let metadata = &mut object.metadata;
    (metadata.annotations, metadata.labels, metadata.managed_fields) = (None, None, None);
}

async fn follow(
    api: Api<DynamicObject>,
    config: watcher::Config,
    trim: Trim,
    writer: Writer<DynamicObject>,
    change: Arc<Notify>,
) {
    let path = api.resource_url().to_owned();
    let mut events = watcher(api, config).default_backoff().modify(trim).reflect(writer).boxed();
    let mut logged = None;
    while let Some(event) = events.next().await {
        match event {
            Ok(watcher::Event::Init) => {}
            Ok(_) => {
                logged = None;
                change.notify_one();
            }
            Err(error) => {
                let Some(cause) = RequestError::of_watch(error) else { continue };
                if logged.as_ref() != Some(&cause) {
                    tracing::warn!(%path, %cause, "cannot watch; are the CRDs and roles of manifests/connector installed?");
                }
                logged = Some(cause);
            }
        }
    }
}
