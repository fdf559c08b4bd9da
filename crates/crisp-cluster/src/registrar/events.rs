//! The Event that marks a projection's change of state.

use crisp_projection::{Condition, ConditionStatus, ProjectionStatus};
use k8s_openapi::api::core::v1::{Event, EventSource};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::Resource;
use kube::api::ObjectMeta;

use super::conditions::{NOT_REGISTERED, shortened};
use crate::ProjectionObject;
use crate::service::MANAGER;

/// Where Kubernetes keeps the Events of cluster-scoped objects.
pub(super) const NAMESPACE: &str = "default";
const MAX_MESSAGE_BYTES: usize = 1024;

/// For the replica that has just replaced the object's status with `next`, which only one can.
pub(super) fn of_change(object: &ProjectionObject, next: &ProjectionStatus) -> Option<Event> {
    let now = state(next)?;
    let is_serving = now.status == ConditionStatus::True;
    // Each edit that fails is news, even for the same reason.
    let is_old = |before: &Condition| {
        before.reason == now.reason
            && (is_serving || before.observed_generation == now.observed_generation)
    };
    if state(&object.status).is_some_and(is_old) {
        return None;
    }
    let time = Some(Time(Timestamp::now()));
    Some(Event {
        metadata: ObjectMeta {
            generate_name: Some(format!("{}-", object.name())),
            ..ObjectMeta::default()
        },
        involved_object: object.object_ref(&()),
        type_: Some(if is_serving { "Normal" } else { "Warning" }.to_owned()),
        reason: Some(now.reason.clone()),
        message: Some(shortened(&now.message, MAX_MESSAGE_BYTES)),
        source: Some(EventSource { component: Some(MANAGER.to_owned()), host: None }),
        count: Some(1),
        first_timestamp: time.clone(),
        last_timestamp: time,
        ..Event::default()
    })
}

/// `Ready`, or `Registered` if that is why it is not.
fn state(status: &ProjectionStatus) -> Option<&Condition> {
    let ready = status.condition(Condition::READY)?;
    status
        .condition(Condition::REGISTERED)
        .filter(|_| ready.reason == NOT_REGISTERED)
        .or(Some(ready))
}
