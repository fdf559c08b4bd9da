//! A projection's status, from what one replica makes of it.

use crisp_api::document::Segment;
use crisp_projection::ConditionStatus::{False, True, Unknown};
use crisp_projection::{Condition, ConditionStatus, ProjectionStatus, Refusal};
use crisp_store::{Outcome, State};

use super::api_service::Registration;
use super::crds::Clash;
use super::{Bar, Standing};

pub(crate) const SERVING_PREVIOUS: &str = "ServingPreviousConfiguration";
pub(super) const NOT_REGISTERED: &str = "NotRegistered";
/// The type of a condition that is there only while it is False.
pub(super) const CLEAR_OF_CRDS: &str = "ClearOfCRDs";
/// Well within what the CRD allows.
const MAX_MESSAGE_BYTES: usize = 8192;

/// With no times. `registration` is `None` if APIServices are not managed.
pub(super) fn status(
    standing: &Standing,
    outcome: &Outcome,
    registration: Option<Registration>,
    clash: Option<&Clash>,
) -> ProjectionStatus {
    let observed_generation = standing.revision.as_ref().and_then(|it| it.generation);
    let registered = registration.map(|registration| registered(registration, clash));
    let table = outcome.table.as_deref();
    let too_large = table.and_then(|table| table.too_large_to_watch.clone());
    let derived = table.map(|table| &table.required_schema);
    let findings = [
        (Condition::READY, Some(ready(standing.bar, outcome, registered.as_ref()))),
        (Condition::SCHEMA_RESOLVED, Some(schema_resolved(standing.bar, outcome))),
        (Condition::DATA_SOURCE_CONNECTED, Some(connected(outcome))),
        (Condition::REGISTERED, registered),
        (CLEAR_OF_CRDS, clash.map(clashing)),
        (Condition::WATCHABLE, too_large.map(|why| Finding(False, "TableTooLarge", why))),
    ];
    let conditions = findings.into_iter().filter_map(|(r#type, finding)| {
        let Finding(status, reason, message) = finding?;
        Some(Condition {
            r#type: r#type.to_owned(),
            status,
            reason: reason.to_owned(),
            message: shortened(&message, MAX_MESSAGE_BYTES),
            last_transition_time: None,
            observed_generation,
        })
    });
    ProjectionStatus {
        observed_generation,
        served_paths: outcome.served_paths.clone(),
        required_schema: derived.or(standing.required_schema.as_deref()).cloned(),
        conditions: conditions.collect(),
    }
}

/// A condition's status, reason and message.
struct Finding(ConditionStatus, &'static str, String);

fn ready(bar: Option<Bar>, outcome: &Outcome, registered: Option<&Finding>) -> Finding {
    let refusals = joined(&outcome.refusals);
    match (outcome.state, bar, registered) {
        (State::ServingPrevious, ..) => Finding(False, SERVING_PREVIOUS, refusals),
        (_, Some(Bar::NameReservedByFile), _) => Finding(False, "NameReservedByFile", refusals),
        (_, Some(Bar::GroupNotAllowed), _) => Finding(False, "GroupNotAllowed", refusals),
        (State::Failed, ..) => Finding(False, "CompilationFailed", refusals),
        (_, _, Some(Finding(False, _, message))) => Finding(False, NOT_REGISTERED, message.clone()),
        _ => {
            // An outage has a condition of its own.
            let is_news = |it: &&Refusal| Some(&it.message) != outcome.unreachable.as_ref();
            let notices = outcome.notices.iter().filter(is_news);
            let notices: String = notices.map(|notice| format!("; note {notice}")).collect();
            Finding(
                True,
                "Serving",
                format!("serving {}{notices}", outcome.served_paths.join(", ")),
            )
        }
    }
}

fn schema_resolved(bar: Option<Bar>, outcome: &Outcome) -> Finding {
    let is_about_schema = |refusal: &&Refusal| {
        let is_schema = |it: &Segment| matches!(it, Segment::Key(key) if key.starts_with("schema"));
        refusal.field.starts_with(&"spec.resource".into())
            && refusal.field.segments().iter().any(is_schema)
    };
    match joined(outcome.refusals.iter().filter(is_about_schema)) {
        _ if bar == Some(Bar::NameReservedByFile) => not_checked(),
        faults if faults.is_empty() => {
            Finding(True, "SchemaAccepted", "the schema is valid".into())
        }
        faults => Finding(False, "SchemaRejected", faults),
    }
}

fn connected(outcome: &Outcome) -> Finding {
    match &outcome.unreachable {
        Some(cause) => Finding(False, "Unreachable", cause.clone()),
        None if outcome.connected => Finding(True, "Connected", "the database answers".into()),
        None => not_checked(),
    }
}

fn clashing(clash: &Clash) -> Finding {
    let reason = if clash.shares_resource { "ResourceSharedWithCRD" } else { "CRDShadowed" };
    Finding(False, reason, clash.message.clone())
}

fn registered(registration: Registration, clash: Option<&Clash>) -> Finding {
    match registration {
        Registration::Routed => Finding(True, "Routed", "the aggregator routes it here".into()),
        Registration::Pending(message) => Finding(Unknown, "Pending", message),
        Registration::NotRouted(message) => Finding(False, "NotRouted", message),
        Registration::GroupAlreadyServed(message) => {
            let remedy = match clash {
                Some(Clash { shares_resource: true, .. }) => "choose another group",
                _ => "choose another group or version",
            };
            Finding(False, "GroupAlreadyServed", format!("{message}; {remedy}"))
        }
    }
}

fn not_checked() -> Finding {
    Finding(Unknown, "NotChecked", "the projection was refused before this could be checked".into())
}

fn joined<'a>(refusals: impl IntoIterator<Item = &'a Refusal>) -> String {
    refusals.into_iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

pub(super) fn shortened(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    format!("{}...", &text[..text.floor_char_boundary(max_bytes - 3)])
}
