//! `status`: what the server made of a projection in a cluster.

use std::fmt;

use crisp_api::Time;
use serde::{Deserialize, Serialize};

use crate::RequiredSchema;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProjectionStatus {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// `/apis/<group>/<version>/<plural>` for each version that is being served.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub served_paths: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required_schema: Option<RequiredSchema>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

impl ProjectionStatus {
    pub fn condition(&self, r#type: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.r#type == r#type)
    }
}

/// Type and reason are text, so that one release can read what another wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    pub r#type: String,
    pub status: ConditionStatus,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_transition_time: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}

impl Condition {
    pub const READY: &str = "Ready";
    pub const SCHEMA_RESOLVED: &str = "SchemaResolved";
    pub const DATA_SOURCE_CONNECTED: &str = "DataSourceConnected";
    pub const REGISTERED: &str = "Registered";
    /// Present, and false, only while a table is too large to watch.
    pub const WATCHABLE: &str = "Watchable";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ConditionStatus {
    True,
    False,
    Unknown,
}

impl fmt::Display for ConditionStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
