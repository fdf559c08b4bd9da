//! `PubSubSubscription`.

use serde_json::{Value, json};

use super::{GROUP, PubSub};
use crate::adapter::Answer;
use crate::google::GoogleError;
use crate::identity::{NAME, PROJECT};
use crate::kinds::targets::TOPIC;
use crate::mapper::{Change, path};
use crate::model::field::*;
use crate::model::{Kind, Names};

const NAMES: Names =
    Names { group: GROUP, kind: "PubSubSubscription", plural: "pubsubsubscriptions" };

pub(crate) static KIND: Kind = Kind {
    names: &NAMES,
    short_names: &["gcppubsubsubscription", "gcppubsubsubscriptions"],
    spec: SPEC,
    status: &[],
    annotations: &[],
    labels: Some("labels"),
    identity: &[PROJECT, ("subscriptions", NAME)],
    adapter: &PubSub { kind: &KIND, noun: "subscription", inspect, tolerates },
};

const DEFAULT_TTL: &str = "2678400s";

const SPEC: &[Field] = &[
    RESOURCE_ID,
    reference("topicRef", &TOPIC).rest("topic").required().immutable(),
    text("filter").may_be_empty().immutable(),
    boolean("enableMessageOrdering").immutable(),
    integer("ackDeadlineSeconds").unset(Unset::Integer(10)),
    duration("messageRetentionDuration").unset(Unset::Text("604800s")),
    object("expirationPolicy", &[duration("ttl").unset(Unset::Text(DEFAULT_TTL))])
        .wire(Wire::Complete),
    boolean("retainAckedMessages"),
    boolean("enableExactlyOnceDelivery"),
    object(
        "retryPolicy",
        &[
            duration("minimumBackoff").unset(Unset::Text("10s")),
            duration("maximumBackoff").unset(Unset::Text("600s")),
        ],
    )
    .wire(Wire::Switch)
    .unset(Unset::Removed),
    object(
        "deadLetterPolicy",
        &[
            reference("deadLetterTopicRef", &TOPIC).rest("deadLetterTopic"),
            integer("maxDeliveryAttempts").unset(Unset::Integer(5)),
        ],
    )
    .unset(Unset::Removed),
    object("pushConfig", PUSH_CONFIG).unset(Unset::Removed),
];

const PUSH_CONFIG: &[Field] = &[
    text("pushEndpoint").may_be_empty(),
    text_map("attributes"),
    object("oidcToken", &[text("serviceAccountEmail"), text("audience").may_be_empty()])
        .unset(Unset::Removed),
    object("noWrapper", &[boolean("writeMetadata")]).wire(Wire::Switch).unset(Unset::Removed),
];

fn inspect(live: &mut Value) -> Answer<()> {
    if live["detached"] == true {
        return Err(GoogleError::Unusable(
            "the subscription was detached from its topic, and gets no messages; delete this \
             object and apply it again"
                .to_owned(),
        ));
    }
    if live["topic"] == "_deleted-topic_" {
        return Err(GoogleError::Unusable(
            "the subscription's topic was deleted, and no topic can take its place; take what \
             messages you need, then delete this object and apply it again"
                .to_owned(),
        ));
    }
    // No policy means the default one, while an empty one means never.
    if live["expirationPolicy"].is_null() {
        live["expirationPolicy"] = json!({"ttl": DEFAULT_TTL});
    }
    Ok(())
}

/// Google adds the attribute `x-goog-version` by itself, and takes a count of 0 for the default.
fn tolerates(change: &Change, live: &Value) -> bool {
    let chosen = |attributes: &Value| {
        let mut attributes = attributes.as_object().cloned().unwrap_or_default();
        attributes.remove("x-goog-version");
        attributes
    };
    let current = path::get(live, &change.rest);
    match change.field.unset {
        Unset::Integer(default) => change.value == 0 && current == default,
        _ => change.rest == "pushConfig.attributes" && chosen(&change.value) == chosen(current),
    }
}
