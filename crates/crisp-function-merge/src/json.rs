//! Between an encoded `google.protobuf.Struct` and JSON.
//!
//! prost's own `Struct` stops at 33 levels of JSON, which a CRD or a dashboard can exceed.

use crisp_api::json::{self, MAX_DEPTH};
use crisp_merge::{Data, Object};
use prost::bytes::Bytes;

use crate::wire::{self, Invalid, Payload, Strings};

/// The one field of a `Struct`, and of a `ListValue`.
const ELEMENT: usize = 1;
// The fields of a `Struct`'s entry.
const KEY: usize = 1;
const VALUE: usize = 2;
// The fields of a `Value`.
const NULL: usize = 1;
const NUMBER: usize = 2;
const STRING: usize = 3;
const BOOL: usize = 4;
const STRUCT: usize = 5;
const LIST: usize = 6;

/// For a guess at the room that a `Struct` needs, which spares most of the copies of growing.
const TYPICAL_ENTRY_BYTES: usize = 48;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Malformed {
    #[error("objects and lists are nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("it is not a valid encoding of a google.protobuf.Struct")]
    Encoding,
}

impl From<Invalid> for Malformed {
    fn from(_: Invalid) -> Self {
        Self::Encoding
    }
}

pub(crate) fn decode(object: &[u8]) -> Result<Data<'_>, Malformed> {
    Decoder::of(object).object(object, 1)
}

/// Its methods take a part of the message, and how deep that is.
struct Decoder<'a> {
    strings: Strings<'a>,
}

impl<'a> Decoder<'a> {
    fn of(message: &'a [u8]) -> Self {
        Self { strings: Strings::of(message) }
    }

    fn object(&mut self, object: &[u8], depth: usize) -> Result<Data<'a>, Malformed> {
        let mut count = 0;
        for_each_element(object, depth, |_| {
            count += 1;
            Ok(())
        })?;
        let mut entries = Vec::with_capacity(count);
        for_each_element(object, depth, |entry| {
            self.entry(entry, depth).map(|(key, value)| entries.push((key.into(), value)))
        })?;
        Ok(Data::Object(Object::new(entries)))
    }

    fn list(&mut self, list: &[u8], depth: usize) -> Result<Data<'a>, Malformed> {
        let mut items = Vec::new();
        for_each_element(list, depth, |value| {
            let mut item = Data::Null;
            self.value(value, depth, &mut item).map(|()| items.push(item))
        })?;
        Ok(Data::Array(items))
    }

    #[inline]
    fn entry(&mut self, mut entry: &[u8], depth: usize) -> Result<(&'a str, Data<'a>), Malformed> {
        let (mut key, mut value) = ("", Data::Null);
        while !entry.is_empty() {
            match wire::take_field(&mut entry)? {
                (KEY, Payload::Bytes(bytes)) => key = self.strings.read(bytes)?,
                (VALUE, Payload::Bytes(bytes)) => self.value(bytes, depth, &mut value)?,
                (KEY | VALUE, _) => return Err(Malformed::Encoding),
                _ => {}
            }
        }
        Ok((key, value))
    }

    /// A `Value` that has no kind leaves `data` as it is.
    #[inline]
    fn value(
        &mut self,
        mut value: &[u8],
        depth: usize,
        data: &mut Data<'a>,
    ) -> Result<(), Malformed> {
        while !value.is_empty() {
            *data = match wire::take_field(&mut value)? {
                (NULL, Payload::Varint(_)) => Data::Null,
                (NUMBER, Payload::Double(it)) => json::number(it).map_or(Data::Null, Data::Number),
                (STRING, Payload::Bytes(bytes)) => Data::String(self.strings.read(bytes)?.into()),
                (BOOL, Payload::Varint(it)) => Data::Bool(it != 0),
                // Protobuf would join the two. No encoder splits a value.
                (STRUCT, _) if matches!(data, Data::Object(_)) => return Err(Malformed::Encoding),
                (LIST, _) if matches!(data, Data::Array(_)) => return Err(Malformed::Encoding),
                (STRUCT, Payload::Bytes(object)) => self.object(object, depth + 1)?,
                (LIST, Payload::Bytes(list)) => self.list(list, depth + 1)?,
                (NULL..=LIST, _) => return Err(Malformed::Encoding),
                _ => continue,
            };
        }
        Ok(())
    }
}

fn for_each_element(
    mut message: &[u8],
    depth: usize,
    mut visit: impl FnMut(&[u8]) -> Result<(), Malformed>,
) -> Result<(), Malformed> {
    if depth > MAX_DEPTH {
        return Err(Malformed::TooDeep);
    }
    while !message.is_empty() {
        match wire::take_field(&mut message)? {
            (ELEMENT, Payload::Bytes(element)) => visit(element)?,
            (ELEMENT, _) => return Err(Malformed::Encoding),
            _ => {}
        }
    }
    Ok(())
}

/// Anything but an object is encoded as an empty one.
pub(crate) fn encode(object: &Data) -> Bytes {
    let mut out = Vec::new();
    if let Data::Object(fields) = object {
        put_struct(&mut out, fields);
    }
    out.into()
}

/// `object` with `key` set, and its other fields as they were.
pub(crate) fn with_field(object: &[u8], key: &str, value: &Data) -> Result<Bytes, Malformed> {
    let (mut out, mut decoder) = (Vec::with_capacity(object.len()), Decoder::of(object));
    for_each_element(object, 1, |entry| {
        if decoder.entry(entry, 1)?.0 != key {
            wire::put_bytes(&mut out, ELEMENT, entry);
        }
        Ok(())
    })?;
    put_entry(&mut out, key, value);
    Ok(out.into())
}

fn put_struct(out: &mut Vec<u8>, fields: &Object<Data>) {
    out.reserve(fields.iter().len() * TYPICAL_ENTRY_BYTES);
    fields.iter().for_each(|(key, value)| put_entry(out, key, value));
}

fn put_entry(out: &mut Vec<u8>, key: &str, value: &Data) {
    wire::put_message(out, ELEMENT, |out| {
        wire::put_bytes(out, KEY, key.as_bytes());
        put_value(out, VALUE, value);
    });
}

fn put_value(out: &mut Vec<u8>, number: usize, value: &Data) {
    wire::put_message(out, number, |out| match value {
        Data::Null => wire::put_integer(out, NULL, 0),
        Data::Bool(it) => wire::put_integer(out, BOOL, usize::from(*it)),
        Data::Number(it) => wire::put_double(out, NUMBER, it.as_f64().unwrap_or_default()),
        Data::String(text) => wire::put_bytes(out, STRING, text.as_bytes()),
        Data::Object(fields) => wire::put_message(out, STRUCT, |out| put_struct(out, fields)),
        Data::Array(items) => wire::put_message(out, LIST, |out| {
            items.iter().for_each(|item| put_value(out, ELEMENT, item));
        }),
    });
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use prost_types::Struct;
    use serde_json::{Value, json};

    use super::*;
    use crate::fuzzing;

    fn encoded(value: Value) -> Bytes {
        encode(&value.into())
    }

    fn decoded(bytes: &[u8]) -> Value {
        decode(bytes).unwrap().into()
    }

    fn mixed() -> Value {
        json!({"": null, "a": [0, -1, 2.5, "", "é", false, [], {}], "b": {"c": true}})
    }

    #[test]
    fn json_makes_the_round_trip_up_to_the_limit_of_depth() {
        let nested = |depth| (1..depth).fold(json!({}), |inner, _| json!({"a": inner}));
        for value in [mixed(), nested(MAX_DEPTH)] {
            assert_eq!(decoded(&encoded(value.clone())), value);
        }
        assert!(matches!(decode(&encoded(nested(MAX_DEPTH + 1))), Err(Malformed::TooDeep)));
    }

    #[test]
    fn prost_reads_and_writes_the_same_where_a_length_gains_a_byte() {
        for length in (100..140).chain(16_360..16_400) {
            let value = json!({"long": ["x".repeat(length)], "mixed": mixed()});
            let theirs = Struct::decode(encoded(value.clone())).unwrap();
            assert_eq!(decoded(&theirs.encode_to_vec()), value);
        }
    }

    #[test]
    fn a_damaged_struct_is_refused_or_read_as_prost_reads_it() {
        let whole = encoded(mixed());
        for at in 0..whole.len() {
            let cut = &whole[..at];
            assert_eq!(decode(cut).is_ok(), Struct::decode(cut).is_ok(), "{cut:?}");
            for byte in 0..=u8::MAX {
                fuzzing::protobuf_struct(&[cut, &[byte], &whole[at + 1..]].concat());
            }
        }
    }

    #[test]
    fn a_split_value_and_a_field_number_out_of_range_are_refused() {
        let two_lists = b"\x0a\x0a\x12\x08\x32\x02\x0a\x00\x32\x02\x0a\x00";
        let two_objects = b"\x0a\x0a\x12\x04\x2a\x02\x0a\x00\x12\x02\x2a\x00";
        for bytes in [&two_lists[..], two_objects, b"\x80\x80\x80\x80\x10\x00"] {
            assert!(matches!(decode(bytes), Err(Malformed::Encoding)), "{bytes:?}");
        }
    }

    #[test]
    fn a_string_may_not_end_inside_a_character_that_the_next_tag_completes() {
        // The key is `\xc3`, and `\xa0\x01` is the tag of an unknown field.
        assert!(decode(b"\x0a\x06\x0a\x01\xc3\xa0\x01\x00").is_err());
        assert_eq!(decoded(b"\x0a\x06\x0a\x01k\xa0\x01\x00"), json!({"k": null}));
    }

    #[test]
    fn keys_come_in_any_order_the_last_wins_and_unknown_fields_are_skipped() {
        let (first, last) = (encoded(json!({"b": 1, "c": 2})), encoded(json!({"a": 3, "b": 4})));
        let bytes = [&first[..], b"\x10\x01\x1d1234\x22\x01x", &last].concat();
        assert_eq!(decode(&bytes).unwrap(), json!({"a": 3, "b": 4, "c": 2}).into());
        let set = with_field(&bytes, "b", &Data::Null).unwrap();
        assert_eq!(decoded(&set), json!({"a": 3, "b": null, "c": 2}));
    }
}
