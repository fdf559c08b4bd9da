//! The Events that mark a projection's changes of state.

use crisp_projection::{Condition, ConditionStatus, ProjectionStatus};
use k8s_openapi::api::core::v1::{Event, EventSource};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::Resource;
use kube::api::ObjectMeta;

use super::conditions::{CLEAR_OF_CRDS, NOT_REGISTERED, shortened};
use crate::ProjectionObject;
use crate::service::MANAGER;

/// Where Kubernetes keeps the Events of cluster-scoped objects.
pub(super) const NAMESPACE: &str = "default";
const MAX_MESSAGE_BYTES: usize = 1024;

/// For the replica that has just replaced the object's status with `next`, which only one can.
pub(super) fn of_change(object: &ProjectionObject, next: &ProjectionStatus) -> Vec<Event> {
    let before = &object.status;
    let news = [new_state(before, next), new_connection(before, next), new_clash(before, next)];
    news.into_iter().flatten().map(|condition| event(object, condition)).collect()
}

fn new_state<'a>(before: &ProjectionStatus, next: &'a ProjectionStatus) -> Option<&'a Condition> {
    let now = state(next)?;
    let is_serving = now.status == ConditionStatus::True;
    // Each edit that fails is news, even for the same reason.
    let is_old = |before: &Condition| {
        before.reason == now.reason
            && (is_serving || before.observed_generation == now.observed_generation)
    };
    (!state(before).is_some_and(is_old)).then_some(now)
}

/// The start of an outage, or its end.
fn new_connection<'a>(
    before: &ProjectionStatus,
    next: &'a ProjectionStatus,
) -> Option<&'a Condition> {
    let now = next.condition(Condition::DATA_SOURCE_CONNECTED)?;
    let was_down =
        before.condition(&now.r#type).is_some_and(|it| it.status == ConditionStatus::False);
    let news = if was_down { ConditionStatus::True } else { ConditionStatus::False };
    (now.status == news).then_some(now)
}

fn new_clash<'a>(before: &ProjectionStatus, next: &'a ProjectionStatus) -> Option<&'a Condition> {
    let now = next.condition(CLEAR_OF_CRDS)?;
    before.condition(CLEAR_OF_CRDS).is_none_or(|it| it.message != now.message).then_some(now)
}

fn event(object: &ProjectionObject, now: &Condition) -> Event {
    let is_good = now.status == ConditionStatus::True;
    let time = Some(Time(Timestamp::now()));
    Event {
        metadata: ObjectMeta {
            generate_name: Some(format!("{}-", object.name())),
            ..ObjectMeta::default()
        },
        involved_object: object.object_ref(&()),
        type_: Some(if is_good { "Normal" } else { "Warning" }.to_owned()),
        reason: Some(now.reason.clone()),
        message: Some(shortened(&now.message, MAX_MESSAGE_BYTES)),
        source: Some(EventSource { component: Some(MANAGER.to_owned()), host: None }),
        count: Some(1),
        first_timestamp: time.clone(),
        last_timestamp: time,
        ..Event::default()
    }
}

/// `Ready`, or `Registered` if that is why it is not.
fn state(status: &ProjectionStatus) -> Option<&Condition> {
    let ready = status.condition(Condition::READY)?;
    status
        .condition(Condition::REGISTERED)
        .filter(|_| ready.reason == NOT_REGISTERED)
        .or(Some(ready))
}
