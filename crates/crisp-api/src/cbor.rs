//! CBOR as Kubernetes uses it: JSON's values in another encoding.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ciborium::Value as Cbor;
use serde_json::{Map, Value};

use crate::{Quoted, json};

/// The tag with which every document begins, so that it can be told from JSON.
const SELF_DESCRIBED: [u8; 3] = [0xd9, 0xd9, 0xf7];
const SELF_DESCRIBED_TAG: u64 = 55_799;

/// Marks bytes that JSON spells in base64. Other byte strings are text.
const BASE64_TAG: u64 = 22;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CborError {
    #[error("it is cut short or malformed")]
    Malformed,
    #[error("maps and arrays are nested more than {} levels deep", json::MAX_DEPTH)]
    TooDeep,
    #[error("more follows the first document")]
    TrailingBytes,
    #[error("the key {} is in one map twice", Quoted(.0))]
    DuplicateKey(String),
    #[error("it holds {0}, which JSON cannot")]
    NotJson(&'static str),
}

pub fn read(mut bytes: &[u8]) -> Result<Value, CborError> {
    bytes = bytes.strip_prefix(&SELF_DESCRIBED).unwrap_or(bytes);
    let document = ciborium::de::from_reader_with_recursion_limit(&mut bytes, json::MAX_DEPTH)
        .map_err(|error| match error {
            ciborium::de::Error::RecursionLimitExceeded => CborError::TooDeep,
            _ => CborError::Malformed,
        })?;
    if bytes.is_empty() { to_json(document) } else { Err(CborError::TrailingBytes) }
}

/// Appends `value` as one document.
pub fn write(out: &mut Vec<u8>, value: &Value) {
    out.extend_from_slice(&SELF_DESCRIBED);
    let written = ciborium::into_writer(value, out);
    debug_assert!(written.is_ok(), "any JSON value can be written to a Vec: {written:?}");
}

fn to_json(value: Cbor) -> Result<Value, CborError> {
    Ok(match value {
        Cbor::Null => Value::Null,
        Cbor::Bool(value) => value.into(),
        Cbor::Integer(integer) => i64::try_from(integer)
            .map_err(|_| CborError::NotJson("an integer beyond 64 bits"))?
            .into(),
        Cbor::Float(float) => {
            json::number(float).ok_or(CborError::NotJson("a number that is not finite"))?.into()
        }
        Cbor::Text(_) | Cbor::Bytes(_) => text(value)?.into(),
        Cbor::Tag(BASE64_TAG, bytes) if bytes.is_bytes() => {
            BASE64_STANDARD.encode(bytes.into_bytes().unwrap_or_default()).into()
        }
        // A time's tag adds nothing to its text.
        Cbor::Tag(0 | SELF_DESCRIBED_TAG, content) => to_json(*content)?,
        Cbor::Array(items) => {
            Value::Array(items.into_iter().map(to_json).collect::<Result<_, _>>()?)
        }
        Cbor::Map(entries) => Value::Object(to_fields(entries)?),
        _ => return Err(CborError::NotJson("a tagged value")),
    })
}

fn to_fields(entries: Vec<(Cbor, Cbor)>) -> Result<Map<String, Value>, CborError> {
    let mut fields = Map::new();
    for (key, value) in entries {
        let key = text(key)?;
        if fields.contains_key(&key) {
            return Err(CborError::DuplicateKey(key));
        }
        fields.insert(key, to_json(value)?);
    }
    Ok(fields)
}

/// client-go sends every string, keys too, as bytes.
fn text(value: Cbor) -> Result<String, CborError> {
    match value {
        Cbor::Text(text) => Ok(text),
        Cbor::Bytes(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        _ => Err(CborError::NotJson("a key that is not a string")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_written_reads_back() {
        let (value, mut bytes) =
            (json!({"a": [1, -2, 1.5, i64::MAX, null, true, "é"], "b": {}}), Vec::new());
        write(&mut bytes, &value);
        assert_eq!((&bytes[..3], read(&bytes)), (&SELF_DESCRIBED[..], Ok(value)));
    }

    #[test]
    fn byte_strings_are_text_unless_tagged_as_base64() {
        assert_eq!(read(b"\xa2\x41a\x42hi\x41b\xd6\x42hi"), Ok(json!({"a": "hi", "b": "aGk="})));
    }

    #[test]
    fn bad_input_is_refused_without_overflowing_the_stack() {
        let nested = |levels| [vec![0x81; levels], vec![0]].concat();
        assert!(read(&nested(json::MAX_DEPTH)).is_ok());
        assert_eq!(read(&nested(100_000)), Err(CborError::TooDeep));
        assert_eq!(read(&[vec![0xc0; 100_000], vec![0]].concat()), Err(CborError::TooDeep));
        assert_eq!(read(b"\x9b\xff\xff\xff\xff\xff\xff\xff\xff"), Err(CborError::Malformed));
        assert_eq!(read(b"\x00\x00"), Err(CborError::TrailingBytes));
        assert_eq!(read(b"\xa2\x61a\x00\x41a\x01"), Err(CborError::DuplicateKey("a".to_owned())));
        assert!(matches!(read(b"\xf9\x7e\x00"), Err(CborError::NotJson(_))));
    }
}
