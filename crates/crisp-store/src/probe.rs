//! One value of an object, for a table's cell or a field selector, taken from its column where there is one.

use std::cell::OnceCell;

use crisp_api::document;
use crisp_api::jsonpath::{JsonPath, JsonPathError};
use serde_json::Value;

use crate::mapper::{Mapper, RowMetadata};
use crate::record::Record;

#[derive(Debug)]
pub(crate) struct Probe {
    path: JsonPath,
    shortcut: Option<Shortcut>,
}

#[derive(Debug)]
enum Shortcut {
    Name,
    Namespace,
    CreationTimestamp,
    Label(String),
    Field(usize),
}

/// An object that has just been encoded, or was earlier.
pub(crate) struct Subject<'a> {
    pub json: &'a [u8],
    row: Option<(&'a Mapper, Record<'a>, &'a RowMetadata<'a>)>,
    /// Parsed at most once, and only for a path that no column answers.
    tree: OnceCell<Value>,
}

impl<'a> Subject<'a> {
    pub(crate) fn of_row(
        json: &'a [u8],
        mapper: &'a Mapper,
        record: Record<'a>,
        metadata: &'a RowMetadata<'a>,
    ) -> Self {
        Self { json, row: Some((mapper, record, metadata)), tree: OnceCell::new() }
    }

    pub(crate) fn of_json(json: &'a [u8]) -> Self {
        Self { json, row: None, tree: OnceCell::new() }
    }
}

impl Probe {
    pub(crate) fn compile(path: &str, mapper: &Mapper) -> Result<Self, JsonPathError> {
        let path = JsonPath::parse(path)?;
        let shortcut = path.fields().and_then(|fields| match fields.as_slice() {
            ["metadata", "name"] => Some(Shortcut::Name),
            ["metadata", "namespace"] => Some(Shortcut::Namespace),
            ["metadata", "creationTimestamp"] => Some(Shortcut::CreationTimestamp),
            ["metadata", "labels", key] => Some(Shortcut::Label((*key).to_owned())),
            _ => mapper.field_at(&fields).map(Shortcut::Field),
        });
        Ok(Self { path, shortcut })
    }

    /// `Null` if the object has nothing there.
    pub(crate) fn value(&self, subject: &Subject<'_>) -> Value {
        let Some((shortcut, (mapper, record, metadata))) = self.shortcut.as_ref().zip(subject.row)
        else {
            let parse =
                || document::read_json(subject.json).map(|parsed| parsed.value).unwrap_or_default();
            return self.path.first(subject.tree.get_or_init(parse)).cloned().unwrap_or_default();
        };
        match shortcut {
            Shortcut::Name => metadata.identity.name.as_ref().into(),
            Shortcut::Namespace => {
                Some(metadata.identity.namespace.as_ref()).filter(|name| !name.is_empty()).into()
            }
            Shortcut::CreationTimestamp => {
                metadata.creation_timestamp.map(|time| time.to_string()).into()
            }
            Shortcut::Label(key) => metadata.label(key).into(),
            Shortcut::Field(index) => mapper.field_value(record, *index).into(),
        }
    }

    /// The value as a selector compares it.
    pub(crate) fn text(&self, subject: &Subject<'_>) -> String {
        match self.value(subject) {
            Value::Null => String::new(),
            Value::String(text) => text,
            value => value.to_string(),
        }
    }
}
