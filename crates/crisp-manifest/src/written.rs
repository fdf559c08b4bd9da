//! Reads what users write in authoring kinds and their annotations into types.

mod forms;

use crisp_api::document::{self, FieldPath};
use serde::de::DeserializeOwned;

pub(crate) use self::forms::{ListOr, OneOrMany, TextOr};
use crate::finding::{Check, Finding};
use crate::manifest::Manifest;

/// The rules that one object breaks, each with its field.
#[derive(Debug, Default)]
pub(crate) struct Faults(pub(crate) Vec<(FieldPath, String)>);

impl Faults {
    pub(crate) fn add(&mut self, field: impl Into<FieldPath>, message: impl Into<String>) {
        self.0.push((field.into(), message.into()));
    }

    /// Takes over the faults of the structure that the annotation `name` holds.
    pub(crate) fn add_within(&mut self, name: &str, inner: Self) {
        for (field, message) in inner.0 {
            match field.segments() {
                [] => self.add(annotation_field(name), message),
                _ => self.add(annotation_field(name), format!("{field}: {message}")),
            }
        }
    }

    pub(crate) fn findings(self, object: &Manifest) -> impl Iterator<Item = Finding> {
        self.0.into_iter().map(|(field, message)| object.error(Check::Authoring, field, message))
    }
}

pub(crate) fn annotation_field(name: &str) -> FieldPath {
    FieldPath::from("metadata.annotations").key(name)
}

/// Reports every field that does not fit, and then gives nothing.
pub(crate) fn decode<T: DeserializeOwned>(json: &[u8], faults: &mut Faults) -> Option<T> {
    let documents = document::read_documents(json);
    let Ok([node]) = documents.as_deref() else {
        faults.add("", "the value is not JSON");
        return None;
    };
    let errors = match node.decode() {
        Ok(value) => return Some(value),
        Err(undecodable) => undecodable.errors,
    };
    faults.0.extend(errors.into_iter().map(|error| (error.field, error.message)));
    None
}

/// The annotation `name` holds `text`: a JSON list, or words with commas between them.
pub(crate) fn list(name: &str, text: Option<&str>, faults: &mut Faults) -> Vec<String> {
    let text = text.unwrap_or_default().trim();
    if !text.starts_with('[') {
        let words = text.split([',', '\n']).map(str::trim).filter(|word| !word.is_empty());
        return words.map(str::to_owned).collect();
    }
    let mut inner = Faults::default();
    let words = decode(text.as_bytes(), &mut inner);
    faults.add_within(name, inner);
    words.unwrap_or_default()
}

/// The annotation `name` holds `text`: `true` or `false`.
pub(crate) fn flag(name: &str, text: Option<&str>, faults: &mut Faults) -> Option<bool> {
    let flag = text?.parse().ok();
    if flag.is_none() {
        faults
            .add(annotation_field(name), format!("{:?} is neither \"true\" nor \"false\"", text?));
    }
    flag
}
