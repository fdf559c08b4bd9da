//! An `audit.k8s.io/v1` Event.

use std::collections::BTreeMap;
use std::net::IpAddr;

use crisp_api::{Quoted, UserInfo};
use crisp_server::{Arrival, RequestInfo, ResourceRequest};
use http::header::USER_AGENT;
use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::policy::{Level, Stage};

/// Headers are cut to this many characters.
const MAX_HEADER_LENGTH: usize = 1024;

/// The parameters whose values are compared with columns.
const BOUND_PARAMETERS: [&str; 3] = ["labelSelector", "fieldSelector", "continue"];

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Event {
    kind: &'static str,
    api_version: &'static str,
    pub level: Level,
    #[serde(rename = "auditID")]
    audit_id: String,
    pub stage: Stage,
    #[serde(rename = "requestURI")]
    request_uri: String,
    pub verb: String,
    pub user: User,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impersonated_user: Option<User>,
    #[serde(rename = "sourceIPs", skip_serializing_if = "Vec::is_empty")]
    source_ips: Vec<IpAddr>,
    #[serde(skip_serializing_if = "String::is_empty")]
    user_agent: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object_ref: Option<ObjectReference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_status: Option<ResponseStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_object: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_object: Option<Box<RawValue>>,
    #[serde(serialize_with = "micro_time")]
    request_received_timestamp: Timestamp,
    #[serde(serialize_with = "micro_time")]
    pub stage_timestamp: Timestamp,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct User {
    #[serde(skip_serializing_if = "String::is_empty")]
    username: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    uid: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    extra: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ObjectReference {
    resource: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    namespace: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    uid: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    api_group: String,
    api_version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    resource_version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    subresource: String,
}

#[derive(Clone, Debug, Default, Serialize, serde::Deserialize)]
#[serde(default)]
pub(super) struct ResponseStatus {
    pub metadata: serde_json::Map<String, serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<serde_json::Value>,
    pub code: u16,
}

fn micro_time<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{time:.6}"))
}

impl Event {
    pub(super) fn of(arrival: &Arrival<'_>) -> Self {
        let (verb, object_ref) = match arrival.info {
            RequestInfo::Resource(request) => {
                (request.verb.as_str().to_owned(), Some(ObjectReference::of(request)))
            }
            RequestInfo::NonResource(request) => {
                (request.method.as_str().to_ascii_lowercase(), None)
            }
        };
        Self {
            kind: "Event",
            api_version: "audit.k8s.io/v1",
            audit_id: header_text(arrival.audit_id.as_bytes()),
            request_uri: arrival.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
            verb,
            source_ips: source_ips(arrival),
            user_agent: arrival
                .headers
                .get(USER_AGENT)
                .map(|value| header_text(value.as_bytes()))
                .unwrap_or_default(),
            object_ref,
            request_received_timestamp: Timestamp::now(),
            ..Self::default()
        }
    }

    /// Takes the values of selectors and continue tokens out of the URI.
    pub(super) fn redact_uri(&mut self) {
        let Some((path, query)) = self.request_uri.split_once('?') else { return };
        let redact = |pair: &str| match form_urlencoded::parse(pair.as_bytes()).next() {
            Some((key, value)) if BOUND_PARAMETERS.contains(&&*key) && !value.is_empty() => {
                format!("{key}=REDACTED")
            }
            _ => pair.to_owned(),
        };
        self.request_uri =
            format!("{path}?{}", query.split('&').map(redact).collect::<Vec<_>>().join("&"));
    }

    /// The line of `--audit-log-format=legacy`.
    pub(super) fn legacy_line(&self) -> String {
        let groups = |user: &User| {
            user.groups.iter().map(|group| Quoted(group).to_string()).collect::<Vec<_>>().join(",")
        };
        let or = |text: &str, absent: &str| if text.is_empty() { absent } else { text }.to_owned();
        let (impersonated, object) = (self.impersonated_user.as_ref(), self.object_ref.as_ref());
        let fields = [
            ("id", self.audit_id.clone()),
            ("stage", format!("{:?}", self.stage)),
            ("ip", self.source_ips.first().map_or("<unknown>".to_owned(), ToString::to_string)),
            ("method", self.verb.clone()),
            ("user", or(&self.user.username, "<none>")),
            ("groups", or(&groups(&self.user), "<none>")),
            ("as", or(impersonated.map_or("", |user| &user.username), "<self>")),
            ("asgroups", or(&impersonated.map(groups).unwrap_or_default(), "<lookup>")),
            ("user-agent", self.user_agent.clone()),
            ("namespace", or(object.map_or("", |object| &object.namespace), "<none>")),
            ("uri", self.request_uri.clone()),
            (
                "response",
                self.response_status
                    .as_ref()
                    .map_or("<deferred>".to_owned(), |status| status.code.to_string()),
            ),
        ];
        let fields = fields.map(|(name, value)| format!("{name}={}", Quoted(&value)));
        format!("{} AUDIT: {}", self.request_received_timestamp, fields.join(" "))
    }
}

impl From<&UserInfo> for User {
    fn from(user: &UserInfo) -> Self {
        let UserInfo { name, uid, groups, extra } = user.clone();
        Self { username: name, uid, groups, extra }
    }
}

impl ObjectReference {
    fn of(request: &ResourceRequest) -> Self {
        Self {
            resource: request.resource.clone(),
            namespace: request.namespace.clone().unwrap_or_default(),
            name: request.authorized_name().unwrap_or_default().into_owned(),
            api_group: request.group.clone(),
            api_version: request.version.clone(),
            subresource: request.subresource.clone().unwrap_or_default(),
            ..Self::default()
        }
    }

    /// Adds what only the body says, such as the name of a new object.
    pub(super) fn complete_from(&mut self, object: &serde_json::Value) {
        for (field, key) in [
            (&mut self.namespace, "namespace"),
            (&mut self.name, "name"),
            (&mut self.uid, "uid"),
            (&mut self.resource_version, "resourceVersion"),
        ] {
            if field.is_empty() {
                *field =
                    header_text(object["metadata"][key].as_str().unwrap_or_default().as_bytes());
            }
        }
    }
}

fn header_text(bytes: &[u8]) -> String {
    let mut text = String::from_utf8_lossy(bytes).into_owned();
    if let Some((end, _)) = text.char_indices().nth(MAX_HEADER_LENGTH) {
        text.replace_range(end.., "...TRUNCATED");
    }
    text
}

/// Only the last is the server's own knowledge.
fn source_ips(arrival: &Arrival<'_>) -> Vec<IpAddr> {
    let header =
        |name| arrival.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let mut addresses: Vec<IpAddr> =
        header("x-forwarded-for").split(',').filter_map(|text| text.trim().parse().ok()).collect();
    let real = header("x-real-ip").parse().ok().filter(|address| !addresses.contains(address));
    addresses.extend(real);
    let peer = arrival.peer.filter(|peer| addresses.last() != Some(peer));
    addresses.extend(peer);
    addresses
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selector_is_redacted_however_it_is_spelled() {
        let request_uri =
            "/a?limit=5&label%53elector=x%3Dy&fieldSelector=a=b&continue=&continue=z".to_owned();
        let mut event = Event { request_uri, ..Event::default() };
        event.redact_uri();
        assert_eq!(
            event.request_uri,
            "/a?limit=5&labelSelector=REDACTED&fieldSelector=REDACTED&continue=&continue=REDACTED"
        );
    }
}
