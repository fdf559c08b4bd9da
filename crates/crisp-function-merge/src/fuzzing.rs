//! The fuzz target that compares our reader and writer of a `Struct` with prost's.

use crisp_merge::Data;
use prost::Message;
use prost_types::value::Kind;
use prost_types::{Struct, Value as StructValue};
use serde_json::Value;

use crate::json::{decode, encode, with_field};

/// Ours may refuse a spelling that no encoder writes, such as a group, but never reads another value.
pub fn protobuf_struct(bytes: &[u8]) {
    if let Ok(theirs) = Struct::decode(bytes) {
        let canonical = theirs.encode_to_vec();
        assert_eq!(decode(&canonical).ok().map(Value::from), Some(object(theirs)));
    }
    let Ok(ours) = decode(bytes) else { return };
    let written = encode(&ours);
    let mut value = Value::from(ours);
    assert_both_read(bytes, &value);
    assert_both_read(&written, &value);

    let changed = with_field(bytes, "a", &Data::Bool(true)).unwrap_or_default();
    value["a"] = true.into();
    assert_both_read(&changed, &value);
}

fn assert_both_read(bytes: &[u8], expected: &Value) {
    assert_eq!(decode(bytes).ok().map(Value::from).as_ref(), Some(expected));
    match Struct::decode(bytes) {
        Ok(theirs) => assert_eq!(&object(theirs), expected),
        // Ours reads deeper than prost does.
        Err(error) => assert!(error.to_string().contains("recursion limit"), "{error}"),
    }
}

fn object(object: Struct) -> Value {
    object.fields.into_iter().map(|(key, it)| (key, value(it))).collect()
}

fn value(it: StructValue) -> Value {
    match it.kind {
        None | Some(Kind::NullValue(_)) => Value::Null,
        Some(Kind::NumberValue(it)) => crisp_api::json::number(it).into(),
        Some(Kind::StringValue(it)) => it.into(),
        Some(Kind::BoolValue(it)) => it.into(),
        Some(Kind::StructValue(it)) => object(it),
        Some(Kind::ListValue(it)) => it.values.into_iter().map(value).collect(),
    }
}
