//! How far an object has come, by the conventions that kubectl and kstatus follow.

use serde_json::Value;

use crate::fields::{items, text};
use crate::identity::GroupKind;
use crate::kinds::{CRD_GROUP, CRD_KIND};

#[derive(Debug, PartialEq)]
pub(super) enum State<'a> {
    Ready,
    /// What it is waited for, after the words "waiting for".
    Pending(String),
    Failed(Failure<'a>),
}

#[derive(Debug, PartialEq)]
pub(super) struct Failure<'a> {
    /// It follows the object's name.
    pub(super) message: String,
    pub(super) condition: Option<&'a Value>,
    /// No change of the spec ends it, so its age is of no account.
    pub(super) is_final: bool,
}

pub(super) const UNOBSERVED: &str = "its controller to see the new spec";

/// Claims may bind only once a pod uses them, and a Service may never get an address.
pub(super) fn is_awaited(kind: &GroupKind) -> bool {
    !(kind.group.is_empty() && matches!(&*kind.kind, "PersistentVolumeClaim" | "Service"))
}

pub(super) fn deletion(object: &Value) -> Option<Failure<'static>> {
    let message = "failed: it is being deleted. Apply again once it has gone.".to_owned();
    let failure = Failure { message, condition: None, is_final: true };
    (!object["metadata"]["deletionTimestamp"].is_null()).then_some(failure)
}

pub(super) fn state<'a>(kind: &GroupKind, object: &'a Value) -> State<'a> {
    let (spec, status) = (&object["spec"], &object["status"]);
    let wanted = spec["replicas"].as_i64().unwrap_or(1);
    match (&*kind.group, &*kind.kind) {
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet")
            if status["observedGeneration"].as_i64().unwrap_or(0) == 0 =>
        {
            State::Pending(UNOBSERVED.to_owned())
        }
        ("apps", "Deployment") => deployment(object, wanted),
        ("apps", "StatefulSet") => {
            let held_back = spec["updateStrategy"]["rollingUpdate"]["partition"].as_i64();
            let updated = rolled(spec, wanted.saturating_sub(held_back.unwrap_or(0)));
            let goals =
                [("updatedReplicas", updated, "updated"), ("readyReplicas", wanted, "ready")];
            replicas(object, wanted, &goals)
        }
        ("apps", "DaemonSet") => {
            let nodes = count(status, "desiredNumberScheduled");
            let updated = ("updatedNumberScheduled", rolled(spec, nodes), "updated");
            pods(status, &[updated, ("numberAvailable", nodes, "available")])
        }
        ("apps", "ReplicaSet") | ("", "ReplicationController") => {
            replicas(object, wanted, &[("availableReplicas", wanted, "available")])
        }
        ("batch", "Job") => job(object),
        ("", "Pod") => pod(object),
        (CRD_GROUP, CRD_KIND) => match condition(object, "NamesAccepted", "False") {
            Some(refused) => failed(refused, false),
            None => needs(object, "Established"),
        },
        _ => other(object),
    }
}

fn deployment(object: &Value, wanted: i64) -> State<'_> {
    let progressing = find(object, "Progressing");
    if let Some(late) = progressing.filter(|it| it["reason"] == "ProgressDeadlineExceeded") {
        return failed(late, false);
    }
    let goals =
        [("updatedReplicas", wanted, "updated"), ("availableReplicas", wanted, "available")];
    replicas(object, wanted, &goals)
}

/// The goals are met, and no more pods are left than are wanted.
fn replicas(object: &Value, wanted: i64, goals: &[(&str, i64, &str)]) -> State<'static> {
    let status = &object["status"];
    let old = count(status, "replicas").saturating_sub(wanted);
    match pods(status, goals) {
        State::Ready if old > 0 => State::Pending(format!("old pods to end: {old} left")),
        State::Pending(awaited) => {
            let cause = condition(object, "ReplicaFailure", "True").map(quote);
            State::Pending(awaited + &cause.unwrap_or_default())
        }
        state => state,
    }
}

/// How many pods a rollout replaces by itself.
fn rolled(spec: &Value, pods: i64) -> i64 {
    if spec["updateStrategy"]["type"] == "OnDelete" { 0 } else { pods }
}

/// Each goal is a field of the status, the number that it must reach, and a word for it.
fn pods(status: &Value, goals: &[(&str, i64, &str)]) -> State<'static> {
    let unmet = goals.iter().find(|(field, wanted, _)| count(status, field) < *wanted);
    unmet.map_or(State::Ready, |(field, wanted, word)| {
        State::Pending(format!("its rollout: {} of {wanted} pods {word}", count(status, field)))
    })
}

fn job(object: &Value) -> State<'_> {
    match ["Failed", "FailureTarget"].iter().find_map(|name| condition(object, name, "True")) {
        Some(failure) => failed(failure, true),
        None if object["spec"]["suspend"] == true => State::Ready,
        None => needs(object, "Complete"),
    }
}

fn pod(object: &Value) -> State<'_> {
    match text(&object["status"]["phase"]) {
        "Succeeded" => State::Ready,
        "Failed" => {
            let message =
                sentence(format!("failed: status.phase is Failed{}", quote(&object["status"])));
            State::Failed(Failure { message, condition: None, is_final: true })
        }
        _ => needs(object, "Ready"),
    }
}

fn other(object: &Value) -> State<'_> {
    if let Some(stalled) = condition(object, "Stalled", "True") {
        return failed(stalled, false);
    }
    if let Some(busy) = condition(object, "Reconciling", "True") {
        return State::Pending(format!("its controller to finish{}", quote(busy)));
    }
    match find(object, "Ready") {
        Some(_) => needs(object, "Ready"),
        None if is_stale(object, witness(object)) => State::Pending(UNOBSERVED.to_owned()),
        None => State::Ready,
    }
}

fn needs(object: &Value, name: &str) -> State<'static> {
    match find(object, name) {
        Some(found) if is_stale(object, found) => State::Pending(UNOBSERVED.to_owned()),
        Some(found) if found["status"] == "True" => State::Ready,
        found => State::Pending(format!(
            "condition {name} to be True{}",
            found.map(quote).unwrap_or_default()
        )),
    }
}

fn failed(condition: &Value, is_final: bool) -> State<'_> {
    let (name, status) = (text(&condition["type"]), text(&condition["status"]));
    let message = sentence(format!("failed: condition {name} is {status}{}", quote(condition)));
    State::Failed(Failure { message, condition: Some(condition), is_final })
}

/// Ends it with a full stop, unless its quote has one.
fn sentence(text: String) -> String {
    if text.ends_with(".)") { text } else { text + "." }
}

/// The generation that a status or a condition describes, if it says.
pub(super) fn observed_generation(part: &Value) -> Option<i64> {
    let observed = &part["observedGeneration"];
    observed.as_i64().or_else(|| observed.as_str()?.parse().ok())
}

/// What dates the fields of the status: the status itself, or else its newest condition.
pub(super) fn witness(object: &Value) -> &Value {
    let status = &object["status"];
    let newest = items(&status["conditions"]).iter().max_by_key(|it| observed_generation(it));
    newest.filter(|_| observed_generation(status).is_none()).unwrap_or(status)
}

pub(super) fn is_stale(object: &Value, part: &Value) -> bool {
    let generations = observed_generation(part).zip(object["metadata"]["generation"].as_i64());
    generations.is_some_and(|(observed, current)| observed < current)
}

pub(super) fn find<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    items(&object["status"]["conditions"]).iter().find(|found| found["type"] == name)
}

fn condition<'a>(object: &'a Value, name: &str, status: &str) -> Option<&'a Value> {
    find(object, name).filter(|found| found["status"] == status)
}

/// ` (Reason: message)`, or nothing.
pub(super) fn quote(condition: &Value) -> String {
    let parts = ["reason", "message"].map(|field| text(&condition[field]));
    match parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ") {
        none if none.is_empty() => none,
        both => format!(" ({both})"),
    }
}

fn count(status: &Value, field: &str) -> i64 {
    status[field].as_i64().unwrap_or(0)
}
