//! A pass's writes to its own object.

use k8s_openapi::api::core::v1::Event;
use kube::api::{DynamicObject, Patch, PatchParams, PostParams};
use kube::{Api, Resource, ResourceExt};
use serde_json::{Value, json};

use super::{Pass, Stop};
use crate::cluster::{RequestError, ask};
use crate::status::Reason;

pub(crate) const FINALIZER: &str = "cnrm.cloud.google.com/finalizer";
/// Config Connector's second finalizer, which nothing else would remove.
const DELETION_DEFENDER: &str = "cnrm.cloud.google.com/deletion-defender";
const MANAGER: &str = "crisp-connector";

fn patch_params() -> PatchParams {
    PatchParams { field_manager: Some(MANAGER.to_owned()), ..PatchParams::default() }
}

impl Pass<'_> {
    pub(super) fn spec(&self) -> &Value {
        &self.object.data["spec"]
    }

    pub(super) fn uid(&self) -> &str {
        self.object.metadata.uid.as_deref().unwrap_or_default()
    }

    pub(super) fn set_ready(&mut self, reason: Reason, message: &str) {
        if self.status.ready().is_none_or(|it| it.reason != reason.name() || it.message != message)
        {
            match reason {
                Reason::UpToDate
                | Reason::Updating
                | Reason::Deleting
                | Reason::DependencyNotReady => {
                    tracing::info!("{}: {}: {message}", self.key, reason.name());
                }
                _ => tracing::warn!("{}: {}: {message}", self.key, reason.name()),
            }
        }
        self.status.set_ready(reason, message);
        self.status.observed_generation = self.object.metadata.generation;
    }

    /// Stores the status if it differs. Returns whether the object is still what this pass read.
    pub(super) async fn save_status(&mut self) -> Result<bool, RequestError> {
        let status = json!(self.status);
        if status == self.object.data["status"] || status == json!({}) {
            return Ok(true);
        }
        // Only the uid is a condition: an operation's name must be kept even if the spec has moved on.
        let steps = json!([
            {"op": "test", "path": "/metadata/uid", "value": self.uid()},
            {"op": "add", "path": "/status", "value": status},
        ]);
        let patch =
            Patch::<()>::Json(serde_json::from_value(steps).map_err(kube::Error::SerdeError)?);
        let stored = match ask(self.api.patch_status(&self.key.name, &patch_params(), &patch)).await
        {
            Err(error) if error.code == Some(404) => return Ok(false),
            answer => answer?,
        };
        let inputs = |it: &DynamicObject| (it.metadata.generation, it.annotations().clone());
        let is_current = inputs(&stored) == inputs(&self.object);
        if is_current {
            self.object = stored;
        }
        Ok(is_current)
    }

    /// Like [`Pass::save_status`], for a pass that must not go on with an outdated object.
    pub(super) async fn checkpoint(&mut self) -> Result<(), Stop> {
        if self.save_status().await? { Ok(()) } else { Err(Stop::stale()) }
    }

    /// Applies a merge patch, unless the object has changed since it was read.
    pub(super) async fn patch(&mut self, mut patch: Value) -> Result<(), RequestError> {
        patch["metadata"]["resourceVersion"] = self.object.resource_version().into();
        self.object =
            ask(self.api.patch(&self.key.name, &patch_params(), &Patch::Merge(patch))).await?;
        Ok(())
    }

    pub(super) fn has_finalizer(&self) -> bool {
        self.object.finalizers().iter().any(|name| name == FINALIZER)
    }

    pub(super) async fn add_finalizer(&mut self) -> Result<(), RequestError> {
        if self.has_finalizer() {
            return Ok(());
        }
        let finalizers = [self.object.finalizers(), &[FINALIZER.to_owned()]].concat();
        self.patch(json!({"metadata": {"finalizers": finalizers}})).await
    }

    pub(super) async fn remove_finalizers(&mut self) -> Result<(), RequestError> {
        let mut others = self.object.finalizers().to_vec();
        others.retain(|name| name != FINALIZER && name != DELETION_DEFENDER);
        if others == self.object.finalizers() {
            return Ok(());
        }
        match self.patch(json!({"metadata": {"finalizers": others}})).await {
            Err(error) if error.code == Some(404) => Ok(()),
            answer => answer,
        }
    }

    /// Logs a warning, and records it as an Event if it can.
    pub(super) async fn warn(&self, reason: &str, message: &str) {
        tracing::warn!("{}: {reason}: {message}", self.key);
        self.record_event("Warning", reason, message).await;
    }

    /// Like [`Pass::warn`], for what is in order.
    pub(super) async fn inform(&self, reason: &str, message: &str) {
        tracing::info!("{}: {reason}: {message}", self.key);
        self.record_event("Normal", reason, message).await;
    }

    async fn record_event(&self, r#type: &str, reason: &str, message: &str) {
        let now = serde_json::from_value(json!(format!("{:.0}", jiff::Timestamp::now()))).ok();
        let mut event = Event {
            involved_object: self.object.object_ref(&self.key.names.resource()),
            type_: Some(r#type.to_owned()),
            reason: Some(reason.to_owned()),
            message: Some(message.to_owned()),
            reporting_component: Some(MANAGER.to_owned()),
            count: Some(1),
            first_timestamp: now.clone(),
            last_timestamp: now,
            ..Event::default()
        };
        event.metadata.generate_name = Some(format!("{MANAGER}-"));
        let events = Api::namespaced(self.manager.client.clone(), &self.key.namespace);
        if let Err(error) = ask(events.create(&PostParams::default(), &event)).await {
            tracing::warn!("{}: cannot record an event: {error}", self.key);
        }
    }
}
