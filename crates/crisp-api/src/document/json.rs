//! Strict JSON, read straight into a `Value`.

use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value, map::Entry};

use super::{
    FieldPath, MAX_DEPTH, MAX_DUPLICATES, Parsed, Position, ReadError, ReadErrorKind, Segment,
    scalar::float_number,
};

/// Reads one JSON value in UTF-8, and nothing after it.
pub fn read_json(bytes: &[u8]) -> Result<Parsed, ReadError> {
    let mut findings = Findings::default();
    let mut deserializer = serde_json::Deserializer::from_slice(bytes);
    deserializer.disable_recursion_limit();
    let seed = ValueAt { place: Place::Root, depth: 0, findings: &mut findings };
    match seed.deserialize(&mut deserializer).and_then(|value| deserializer.end().map(|()| value)) {
        Ok(value) => Ok(Parsed { value, duplicate_fields: findings.duplicates }),
        Err(error) => {
            let text = error.to_string();
            let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
            let kind = if findings.too_deep {
                ReadErrorKind::TooDeep
            } else {
                ReadErrorKind::Syntax(cause.into())
            };
            Err(kind.at(Position { line: error.line().max(1), column: error.column().max(1) }))
        }
    }
}

/// If `text` is JSON objects in a row, as `jq` writes them: each, with the space before it.
pub(super) fn split_stream(text: &str) -> Option<Vec<&str>> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let (mut parts, mut start) = (Vec::new(), 0);
    while text[start..].trim_ascii_start().starts_with('{') {
        stream.next()?.ok()?;
        parts.push(&text[start..stream.byte_offset()]);
        start = stream.byte_offset();
    }
    text[start..].trim_ascii().is_empty().then_some(parts)
}

/// Valid JSON is YAML, but for a few characters that a YAML string may hold only as escapes.
pub(super) fn as_yaml(json: &str) -> String {
    let mut yaml = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => {
                yaml.push_str(&format!("\\u{:04x}", u32::from(character)));
            }
            _ => yaml.push(character),
        }
    }
    yaml
}

/// Many repeats under a long key would otherwise take quadratic time.
const MAX_PATH_BYTES: usize = 4 << 20;

#[derive(Default)]
struct Findings {
    duplicates: Vec<String>,
    /// Of all the paths that were spelled out, repeats included.
    path_bytes: usize,
    too_deep: bool,
}

/// A path that lives on the stack, and costs nothing until a duplicate needs it.
enum Place<'a> {
    Root,
    Key(&'a Place<'a>, &'a str),
    Index(&'a Place<'a>, usize),
}

impl Place<'_> {
    fn path(&self) -> FieldPath {
        let (mut place, mut segments) = (self, Vec::new());
        loop {
            let (parent, segment) = match place {
                Self::Root => return segments.into_iter().rev().collect(),
                Self::Key(parent, key) => (parent, Segment::Key((*key).to_owned())),
                Self::Index(parent, index) => (parent, Segment::Index(*index)),
            };
            segments.push(segment);
            place = parent;
        }
    }
}

impl Findings {
    fn note_duplicate(&mut self, place: &Place) {
        if self.duplicates.len() < MAX_DUPLICATES && self.path_bytes < MAX_PATH_BYTES {
            let path = place.path().to_string();
            self.path_bytes += path.len();
            if !self.duplicates.contains(&path) {
                self.duplicates.push(path);
            }
        }
    }
}

struct ValueAt<'a> {
    place: Place<'a>,
    depth: usize,
    findings: &'a mut Findings,
}

impl ValueAt<'_> {
    fn depth_inside<E: de::Error>(&mut self) -> Result<usize, E> {
        self.findings.too_deep = self.depth == MAX_DEPTH;
        if self.findings.too_deep { Err(E::custom("too deep")) } else { Ok(self.depth + 1) }
    }
}

impl<'de> DeserializeSeed<'de> for ValueAt<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for ValueAt<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(i64::try_from(number).map_or_else(|_| (number as f64).into(), Value::from))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Value, E> {
        float_number(number).map(Value::Number).ok_or_else(|| E::custom("number out of range"))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut access: A) -> Result<Value, A::Error> {
        let depth = self.depth_inside()?;
        let mut items = Vec::new();
        loop {
            let place = Place::Index(&self.place, items.len());
            match access.next_element_seed(ValueAt { place, depth, findings: self.findings })? {
                Some(item) => items.push(item),
                None => return Ok(Value::Array(items)),
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<Value, A::Error> {
        let depth = self.depth_inside()?;
        let mut object = Map::new();
        while let Some(key) = access.next_key::<String>()? {
            let entry = object.entry(key);
            let place = Place::Key(&self.place, entry.key());
            if matches!(entry, Entry::Occupied(_)) {
                self.findings.note_duplicate(&place);
            }
            let value =
                access.next_value_seed(ValueAt { place, depth, findings: self.findings })?;
            *entry.or_insert(Value::Null) = value;
        }
        Ok(Value::Object(object))
    }
}
