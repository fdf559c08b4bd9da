//! An object that is encoded once and may be sent many times.

use bytes::Bytes;
use crisp_api::{Object, json};

use crate::Key;
use crate::mapper::{RowMetadata, Spans};
use crate::scalar::Text;

/// An object as JSON, beside what selectors test.
#[derive(Clone, Debug)]
pub struct EncodedObject {
    json: Bytes,
    spans: Spans,
    key: Key,
    /// The uid, the version, each label's key and value, and the selectable fields.
    texts: Texts,
    labels: usize,
}

const UID: usize = 0;
const RESOURCE_VERSION: usize = 1;
const FIRST_LABEL: usize = 2;

/// Short strings in one allocation, since a feed keeps them for every row.
#[derive(Clone, Debug)]
struct Texts {
    joined: Box<str>,
    ends: Box<[usize]>,
}

impl Texts {
    fn new<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Self {
        let mut joined = String::with_capacity(texts.clone().map(str::len).sum());
        let ends = texts.map(|text| {
            joined.push_str(text);
            joined.len()
        });
        Self { ends: ends.collect(), joined: joined.into() }
    }

    /// Empty past the last.
    fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).and_then(|before| self.ends.get(before)).unwrap_or(&0);
        self.ends.get(index).map_or("", |end| &self.joined[*start..*end])
    }
}

impl EncodedObject {
    pub(crate) fn new(
        json: Vec<u8>,
        spans: Spans,
        metadata: &RowMetadata<'_>,
        selectable: &[String],
    ) -> Self {
        let identity = &metadata.identity;
        let version = serde_json::from_slice(&json[spans.resource_version.clone()]);
        let version = version.map(|Text(version)| version).unwrap_or_default();
        let labels = metadata.labels.iter().flat_map(|(key, value)| [&**key, &**value]);
        let texts = [metadata.uid.as_str(), &version].into_iter().chain(labels);
        Self {
            texts: Texts::new(texts.chain(selectable.iter().map(String::as_str))),
            json: json.into_boxed_slice().into(),
            spans,
            key: Key { namespace: identity.namespace.to_string(), name: identity.name.to_string() },
            labels: metadata.labels.len(),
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
            texts: Texts::new([&*metadata.uid, &metadata.resource_version].into_iter()),
            labels: 0,
        }
    }

    pub fn json(&self) -> &Bytes {
        &self.json
    }

    pub fn key(&self) -> &Key {
        &self.key
    }

    pub fn uid(&self) -> &str {
        self.texts.get(UID)
    }

    pub fn resource_version(&self) -> &str {
        self.texts.get(RESOURCE_VERSION)
    }

    pub(crate) fn spans(&self) -> &Spans {
        &self.spans
    }

    pub(crate) fn label(&self, key: &str) -> Option<&str> {
        let mut places = (FIRST_LABEL..).step_by(2).take(self.labels);
        places.find(|place| self.texts.get(*place) == key).map(|place| self.texts.get(place + 1))
    }

    pub(crate) fn selectable(&self, index: usize) -> &str {
        self.texts.get(FIRST_LABEL + 2 * self.labels + index)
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
        let text = |index| if index == RESOURCE_VERSION { version } else { self.texts.get(index) };
        let texts = Texts::new((0..self.texts.ends.len()).map(text));
        Self { json: json.into(), spans, texts, key: self.key.clone(), labels: self.labels }
    }
}
