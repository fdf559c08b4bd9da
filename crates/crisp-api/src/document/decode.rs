//! Reads a [`Node`] into a serde type, and reports every field that does not fit.
//!
//! Serde stops at the first fault. So each fault is noted, its field is set aside (or read under
//! the name that was probably meant), and the document is read again.

use std::collections::{HashMap, HashSet};

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Error, IntoDeserializer, Unexpected, Visitor,
};

use super::{
    DecodeError, FieldPath, Node, Segment,
    decode_error::{Cause, Details, Fault},
    node::{Content, Entry},
};

const MAX_ERRORS: usize = 50;

/// A document that does not fit its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Undecodable<T> {
    /// Never empty.
    pub errors: Vec<DecodeError>,
    /// The value without the faulty fields, if nothing with a structure of its own was lost.
    /// It is good for finding further faults, and for nothing else.
    pub remainder: Option<T>,
}

#[derive(Default)]
struct Repairs {
    skipped: HashSet<FieldPath>,
    renamed: HashMap<FieldPath, &'static str>,
    /// The fields that the renamed ones stand for.
    meant: HashSet<FieldPath>,
}

impl Node {
    /// As in Kubernetes, a struct's field that is `null` counts as absent.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Undecodable<T>> {
        let (mut repairs, mut errors) = (Repairs::default(), Vec::new());
        let mut lost_structure = false;
        while errors.len() < MAX_ERRORS {
            let path = FieldPath::default();
            let Details { cause, message, field } =
                match T::deserialize(Reader { node: self, path, repairs: &repairs }) {
                    Ok(value) if errors.is_empty() => return Ok(value),
                    Ok(value) => {
                        let remainder = Some(value).filter(|_| !lost_structure);
                        return Err(Undecodable { errors, remainder });
                    }
                    Err(Fault(details)) => *details,
                };
            let at = field.unwrap_or_default();
            let field = if let Cause::Missing(name) = cause { at.key(name) } else { at.clone() };
            // A field that is missing only because it was set aside has been reported already.
            let was_set_aside = matches!(cause, Cause::Missing(_))
                && (repairs.skipped.contains(&field) || repairs.meant.contains(&field));
            if !was_set_aside {
                errors.push(DecodeError { position: self.locate(&field), field, message });
            }
            if let Cause::Unknown { nearest: Some(name) } = cause
                && let Some(meant) = self.vacant_sibling(&at, name)
                && repairs.meant.insert(meant)
            {
                repairs.renamed.insert(at, name);
                continue;
            }
            lost_structure |= self.has_structure_at(&at);
            if at.segments().is_empty() || !repairs.skipped.insert(at) {
                break;
            }
        }
        Err(Undecodable { errors, remainder: None })
    }

    /// The path of the field `name` beside the one at `path`, unless it is written.
    fn vacant_sibling(&self, path: &FieldPath, name: &str) -> Option<FieldPath> {
        let (_, parent) = path.segments().split_last()?;
        let sibling = parent.iter().cloned().collect::<FieldPath>().key(name);
        self.descend(sibling.segments()).is_none().then_some(sibling)
    }

    fn has_structure_at(&self, path: &FieldPath) -> bool {
        let is_item = matches!(path.segments().last(), Some(Segment::Index(_)));
        let content = self.descend(path.segments()).map(|node| &node.content);
        is_item || matches!(content, Some(Content::List(_) | Content::Object(_)))
    }

    fn descend(&self, segments: &[Segment]) -> Option<&Self> {
        segments.iter().try_fold(self, |node, segment| match segment {
            Segment::Key(key) => node.get(key),
            Segment::Index(index) => node.as_list()?.get(*index),
        })
    }
}

struct Reader<'a> {
    node: &'a Node,
    path: FieldPath,
    repairs: &'a Repairs,
}

impl<'a> Reader<'a> {
    fn child(&self, node: &'a Node, path: FieldPath) -> Option<Self> {
        let skipped = self.repairs.skipped.contains(&path);
        (!skipped).then_some(Self { node, path, repairs: self.repairs })
    }

    fn visit_object<V: Visitor<'a>>(
        &self,
        known: &'a [&'a str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let entries = self.node.entries().iter();
        visitor.visit_map(Fields { object: self, entries, known, value: None })
    }

    fn mismatch(&self, expected: &dyn de::Expected) -> Fault {
        let found = match &self.node.content {
            Content::Null => Unexpected::Unit,
            Content::Bool(value) => Unexpected::Bool(*value),
            Content::Number(number) => (number.as_i64())
                .map_or(Unexpected::Float(number.as_f64().unwrap_or_default()), Unexpected::Signed),
            Content::String(text) => Unexpected::Str(text),
            Content::List(_) => Unexpected::Seq,
            Content::Object(_) => Unexpected::Map,
        };
        Fault::invalid_type(found, expected)
    }
}

impl<'de> de::Deserializer<'de> for Reader<'de> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let result = match &self.node.content {
            Content::Null => visitor.visit_unit(),
            Content::Bool(value) => visitor.visit_bool(*value),
            Content::Number(number) => match number.as_i64() {
                Some(integer) => visitor.visit_i64(integer),
                None => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            Content::String(text) => visitor.visit_borrowed_str(text),
            Content::List(items) => {
                visitor.visit_seq(Items { list: &self, items: items.iter().enumerate() })
            }
            Content::Object(_) => self.visit_object(&[], visitor),
        };
        result.map_err(|fault| fault.at(&self.path))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let result = match self.node.content {
            Content::Object(_) => self.visit_object(fields, visitor),
            _ => Err(self.mismatch(&visitor)),
        };
        result.map_err(|fault| fault.at(&self.path))
    }

    /// Kubernetes has only enums that are words.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let result = match self.node.as_str() {
            Some(word) => visitor.visit_enum(word.into_deserializer()),
            None => Err(self.mismatch(&format!("one of {}", variants.join(", ")).as_str())),
        };
        result.map_err(|fault| fault.at(&self.path))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map identifier
    }
}

struct Items<'a, 'de> {
    list: &'a Reader<'de>,
    items: std::iter::Enumerate<std::slice::Iter<'de, Node>>,
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let list = self.list;
        let item = self.items.find_map(|(index, node)| list.child(node, list.path.index(index)));
        item.map(|item| seed.deserialize(item)).transpose()
    }
}

struct Fields<'a, 'de> {
    object: &'a Reader<'de>,
    entries: std::slice::Iter<'de, Entry>,
    known: &'de [&'de str],
    value: Option<Reader<'de>>,
}

impl<'de> de::MapAccess<'de> for Fields<'_, 'de> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        for entry in self.entries.by_ref() {
            let path = self.object.path.key(&entry.key);
            let key = self.object.repairs.renamed.get(&path).copied().unwrap_or(&entry.key);
            if entry.value.is_null() && self.known.contains(&key) {
                continue;
            }
            let Some(value) = self.object.child(&entry.value, path) else { continue };
            let key =
                seed.deserialize(key.into_deserializer()).map_err(|f: Fault| f.at(&value.path));
            self.value = Some(value);
            return key.map(Some);
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self.value.take().ok_or_else(|| Fault::custom("a value has no key"))?)
    }
}
