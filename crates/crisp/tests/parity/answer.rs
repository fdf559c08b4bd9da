//! What one side answered, decoded so that it can be compared.

use std::collections::BTreeMap;
use std::io::Read;

use ciborium::Value as Cbor;
use crisp_api::document::read_value;
use flate2::read::GzDecoder;
use http::HeaderMap;
use serde::Serialize;
use serde_json::{Map, Value, json};

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Answer {
    /// 0 if the connection failed.
    pub code: u16,
    pub content_type: String,
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, Vec<String>>,
    /// A stream is a list of its events, and what cannot be decoded is text.
    pub body: Value,
}

impl Answer {
    pub(crate) fn new(code: u16, headers: &HeaderMap, body: &[u8], compared: &[String]) -> Self {
        let all = |name: &str| -> Vec<String> {
            let values = headers.get_all(name).iter();
            values.map(|value| String::from_utf8_lossy(value.as_bytes()).into()).collect()
        };
        let mut unzipped = Vec::new();
        let is_zipped = all("Content-Encoding") == ["gzip"]
            && GzDecoder::new(body).read_to_end(&mut unzipped).is_ok();
        let body = if is_zipped { &unzipped } else { body };
        let content_type = all("Content-Type").join(", ");
        Self {
            code,
            body: decode(&content_type, body)
                .unwrap_or_else(|| String::from_utf8_lossy(body).into()),
            content_type,
            warnings: all("Warning"),
            headers: compared.iter().map(|name| (name.clone(), all(name))).collect(),
        }
    }

    pub(crate) fn broken(cause: &str) -> Self {
        Self { body: cause.into(), ..Self::default() }
    }

    /// The text in which `says` is sought.
    pub(crate) fn words(&self) -> String {
        let message = self.body["message"].as_str().unwrap_or_default();
        let warnings = self.warnings.join("\n");
        format!("{message}\n{warnings}\n{}\n{}", warnings.replace("\\\"", "\""), self.body)
    }
}

fn decode(content_type: &str, mut body: &[u8]) -> Option<Value> {
    let mut values = Vec::new();
    match content_type.split(';').next()? {
        "application/json" => {
            let stream = serde_json::Deserializer::from_slice(body).into_iter();
            values = stream.collect::<Result<_, _>>().ok()?;
        }
        "application/yaml" => values.push(read_value(body).ok()?.value),
        "application/cbor" | "application/cbor-seq" => {
            while !body.is_empty() {
                values.push(from_cbor(ciborium::from_reader(&mut body).ok()?)?);
            }
        }
        _ => return None,
    }
    Some(if values.len() == 1 { values.remove(0) } else { values.into() })
}

/// Kubernetes writes most strings as byte strings, and reads both kinds alike.
fn from_cbor(value: Cbor) -> Option<Value> {
    const SELF_DESCRIBED: u64 = 55799;
    Some(match value {
        Cbor::Null => Value::Null,
        Cbor::Bool(value) => value.into(),
        Cbor::Integer(value) => i64::try_from(value).ok()?.into(),
        Cbor::Float(value) => value.into(),
        Cbor::Text(text) => text.into(),
        Cbor::Bytes(bytes) => String::from_utf8(bytes).ok()?.into(),
        Cbor::Array(items) => items.into_iter().map(from_cbor).collect::<Option<Value>>()?,
        Cbor::Map(entries) => {
            let entry =
                |(key, value)| Some((from_cbor(key)?.as_str()?.to_owned(), from_cbor(value)?));
            entries.into_iter().map(entry).collect::<Option<Map<_, _>>>()?.into()
        }
        Cbor::Tag(SELF_DESCRIBED, inner) => from_cbor(*inner)?,
        Cbor::Tag(tag, inner) => json!({"tag": tag, "value": from_cbor(*inner)?}),
        _ => return None,
    })
}
