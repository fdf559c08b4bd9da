//! An object that is encoded once and may be sent many times.

use bytes::Bytes;
use crisp_api::{Object, json};

use crate::Key;
use crate::mapper::{RowMetadata, Spans};

/// An object as JSON, beside what selectors test.
#[derive(Clone, Debug)]
pub struct EncodedObject {
    json: Bytes,
    spans: Spans,
    key: Key,
    uid: String,
    resource_version: String,
    labels: Vec<(String, String)>,
    selectable: Vec<String>,
}

impl EncodedObject {
    pub(crate) fn new(
        json: Vec<u8>,
        spans: Spans,
        metadata: &RowMetadata<'_>,
        selectable: Vec<String>,
    ) -> Self {
        let identity = &metadata.identity;
        Self {
            resource_version: serde_json::from_slice(&json[spans.resource_version.clone()])
                .unwrap_or_default(),
            json: json.into_boxed_slice().into(),
            spans,
            key: Key { namespace: identity.namespace.to_string(), name: identity.name.to_string() },
            uid: metadata.uid.as_str().to_owned(),
            labels: metadata
                .labels
                .iter()
                .map(|(key, value)| (key.to_string(), value.to_string()))
                .collect(),
            selectable,
        }
    }

    /// An object that no row holds, such as the answer to a dry run.
    pub(crate) fn unstored(object: &Object) -> Self {
        let mut out = json::to_vec(
            &serde_json::json!({"apiVersion": object.api_version, "kind": object.kind}),
        );
        out.pop();
        out.extend_from_slice(b",\"metadata\":");
        let start = out.len();
        json::write(&mut out, &object.metadata);
        let spans = Spans { metadata: start..out.len(), ..Spans::default() };
        for (key, value) in &object.content {
            out.push(b',');
            json::write_string(&mut out, key);
            out.push(b':');
            json::write(&mut out, value);
        }
        out.push(b'}');
        let metadata = &object.metadata;
        Self {
            json: out.into(),
            spans,
            key: Key { namespace: metadata.namespace.clone(), name: metadata.name.clone() },
            uid: metadata.uid.clone(),
            resource_version: metadata.resource_version.clone(),
            labels: Vec::new(),
            selectable: Vec::new(),
        }
    }

    pub fn json(&self) -> &Bytes {
        &self.json
    }

    pub fn key(&self) -> &Key {
        &self.key
    }

    pub fn uid(&self) -> &str {
        &self.uid
    }

    pub fn resource_version(&self) -> &str {
        &self.resource_version
    }

    pub(crate) fn spans(&self) -> &Spans {
        &self.spans
    }

    pub(crate) fn label(&self, key: &str) -> Option<&str> {
        self.labels.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub(crate) fn selectable(&self, index: usize) -> &str {
        self.selectable.get(index).map_or("", String::as_str)
    }

    /// The same content under another version.
    pub(crate) fn at_version(&self, version: &str) -> Self {
        let old = &self.spans.resource_version;
        let mut json = self.json[..old.start].to_vec();
        json::write_string(&mut json, version);
        let resource_version = old.start..json.len();
        let metadata =
            self.spans.metadata.start..self.spans.metadata.end - old.len() + resource_version.len();
        json.extend_from_slice(&self.json[old.end..]);
        let spans = Spans { metadata, resource_version };
        Self { json: json.into(), spans, resource_version: version.to_owned(), ..self.clone() }
    }
}
