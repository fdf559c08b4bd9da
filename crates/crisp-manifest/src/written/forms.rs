//! Fields that may be written in two forms.
//!
//! Serde's untagged enums would lose the place and the cause of a fault in either form.

use std::fmt;
use std::marker::PhantomData;

use crisp_api::document::FieldPath;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// A list, or else another form.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum ListOr<Item, Other> {
    List(Vec<Item>),
    Other(Other),
}

pub(crate) type OneOrMany<T> = ListOr<T, T>;

impl<T> OneOrMany<T> {
    pub(crate) fn as_slice(&self) -> &[T] {
        match self {
            Self::List(items) => items,
            Self::Other(item) => std::slice::from_ref(item),
        }
    }

    /// Each item with its field, where `field` holds them all.
    pub(crate) fn entries(&self, field: FieldPath) -> impl Iterator<Item = (FieldPath, &T)> {
        self.as_slice().iter().enumerate().map(move |(index, item)| match self {
            Self::List(_) => (field.index(index), item),
            Self::Other(_) => (field.clone(), item),
        })
    }
}

/// A string, or else an object.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum TextOr<Object> {
    Text(String),
    Object(Object),
}

struct Forms<T>(PhantomData<T>);

impl<'de, I: Deserialize<'de>, O: Deserialize<'de>> Deserialize<'de> for ListOr<I, O> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Forms::<Self>(PhantomData))
    }
}

impl<'de, I: Deserialize<'de>, O: Deserialize<'de>> Visitor<'de> for Forms<ListOr<I, O>> {
    type Value = ListOr<I, O>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an item or a list of them")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(ListOr::List)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        O::deserialize(text.into_deserializer()).map(ListOr::Other)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        O::deserialize(MapAccessDeserializer::new(fields)).map(ListOr::Other)
    }
}

impl<'de, O: Deserialize<'de>> Deserialize<'de> for TextOr<O> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Forms::<Self>(PhantomData))
    }
}

impl<'de, O: Deserialize<'de>> Visitor<'de> for Forms<TextOr<O>> {
    type Value = TextOr<O>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or an object")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(TextOr::Text(text.to_owned()))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        O::deserialize(MapAccessDeserializer::new(fields)).map(TextOr::Object)
    }
}
