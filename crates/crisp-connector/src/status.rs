//! What an object reports, and what a manager must remember across restarts.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::model::Field;
use crate::model::field::{boolean, integer, text, text_list};

/// The fields of every kind's status, other than `conditions`. The two digests differ from one
/// object to the next, and so between runs of a test.
pub(crate) const COMMON: &[Field] = &[
    integer("observedGeneration"),
    text("externalRef"),
    text_list("appliedFields"),
    text("pendingOperation"),
    text_list("pendingFields"),
    boolean("pendingCreation"),
    text("appliedDigest"),
    text("passwordDigest"),
    text("connectionSecret"),
];

/// For a kind whose names Google assigns: tells the resource from a later one of the same name.
pub(crate) const CONTENT_DIGEST: &str = "contentDigest";

/// The message that goes with [`Reason::Unmanaged`].
pub(crate) const UNMANAGED: &str = "no manager serves this namespace; \
    give it a valid ConfigConnectorContext, or put the ConfigConnector in cluster mode";

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Status {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) conditions: Vec<Condition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) observed_generation: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) external_ref: Option<String>,
    /// The fields that return to their defaults if they leave the spec.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) applied_fields: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pending_operation: Option<String>,
    /// Those of `applied_fields` that stay only if the pending operation does not fail.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) pending_fields: Vec<String>,
    /// From before the request that creates the resource until the work that follows it is done.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) pending_creation: bool,
    /// Of what was last applied, while drift correction is off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) applied_digest: Option<String>,
    /// Of the password that Google is known to have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) password_digest: Option<String>,
    /// The Secret that was last written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) connection_secret: Option<String>,
    /// The kind's own fields.
    #[serde(flatten)]
    pub(crate) observed: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Condition {
    pub(crate) r#type: String,
    pub(crate) status: String,
    pub(crate) reason: String,
    pub(crate) message: String,
    pub(crate) last_transition_time: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    UpToDate,
    Updating,
    Deleting,
    UpdateFailed,
    DeleteFailed,
    DependencyNotFound,
    DependencyNotReady,
    DependencyInvalid,
    ManagementConflict,
    UnsupportedField,
    InvalidSpec,
    ImmutableField,
    ConnectionSecretFailed,
    Unmanaged,
}

impl Reason {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::UpToDate => "UpToDate",
            Self::Updating => "Updating",
            Self::Deleting => "Deleting",
            Self::UpdateFailed => "UpdateFailed",
            Self::DeleteFailed => "DeleteFailed",
            Self::DependencyNotFound => "DependencyNotFound",
            Self::DependencyNotReady => "DependencyNotReady",
            Self::DependencyInvalid => "DependencyInvalid",
            Self::ManagementConflict => "ManagementConflict",
            Self::UnsupportedField => "UnsupportedField",
            Self::InvalidSpec => "InvalidSpec",
            Self::ImmutableField => "ImmutableField",
            Self::ConnectionSecretFailed => "ConnectionSecretFailed",
            Self::Unmanaged => "Unmanaged",
        }
    }
}

/// The longest message of a condition, in bytes.
const MESSAGE_LIMIT: usize = 8192;

impl Status {
    /// The status in an object's JSON. One that another program left in another shape is empty.
    pub(crate) fn of(object: &Value) -> Self {
        Self::deserialize(&object["status"]).unwrap_or_default()
    }

    pub(crate) fn ready(&self) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.r#type == "Ready")
    }

    pub(crate) fn has_reason(&self, reason: Reason) -> bool {
        self.ready().is_some_and(|ready| ready.reason == reason.name())
    }

    /// Sets the one condition. Its time moves only when it turns True or False.
    pub(crate) fn set_ready(&mut self, reason: Reason, message: &str) {
        let status = if reason == Reason::UpToDate { "True" } else { "False" };
        let last_transition_time = match self.ready() {
            Some(ready) if ready.status == status => ready.last_transition_time.clone(),
            _ => format!("{:.0}", jiff::Timestamp::now()),
        };
        self.conditions = vec![Condition {
            r#type: "Ready".to_owned(),
            status: status.to_owned(),
            reason: reason.name().to_owned(),
            message: message[..message.floor_char_boundary(MESSAGE_LIMIT)].to_owned(),
            last_transition_time,
        }];
    }
}
