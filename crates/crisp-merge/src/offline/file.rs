//! The objects of one file.

use std::fmt::Display;

use crisp_api::document::{self, Node, Tagged};
use serde_json::Value;

pub(super) const TAG: &str =
    "a value starts with !, so its first word is dropped as a YAML tag; put the value in quotes";

/// A file that is not YAML or JSON, or does not hold what it was given for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FileError(pub(super) String);

#[derive(Debug)]
pub struct File {
    /// For messages.
    pub(super) name: String,
    pub(super) objects: Vec<Node>,
    pub(super) tagged: Vec<Tagged>,
}

impl File {
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, FileError> {
        let objects =
            document::read_objects(bytes).map_err(|cause| FileError(format!("{name}: {cause}")))?;
        let file = Self { name: name.to_owned(), objects, tagged: document::dropped_tags(bytes) };
        if let Some(Tagged { line, .. }) = file.tagged.iter().find(|it| it.is_empty) {
            return Err(file.error(format_args!("line {line}: {TAG}")));
        }
        match file.objects.iter().flat_map(Node::duplicate_keys).next() {
            Some((field, at)) => Err(file.error(format_args!(
                "line {}: {field} is written twice; remove one, or put --- between documents",
                at.line
            ))),
            None => Ok(file),
        }
    }

    /// The composite resource that it holds.
    pub fn composite(&self) -> Result<Value, FileError> {
        let node = self.only("composite resource", |_| true)?;
        let composite = node.to_value();
        // Anything else would pass for a cluster-scoped composite, which may read anywhere.
        let metadata = &composite["metadata"];
        let cause = match (composite["kind"].as_str(), &metadata["namespace"]) {
            (None, _) => "it has no kind",
            (Some("Composition" | "CompositeResourceDefinition" | "Merge"), _) => "see its kind",
            _ if !metadata.is_object() => "it has no metadata",
            (_, Value::Null | Value::String(_)) => return Ok(composite),
            _ => "metadata.namespace is not a string; put it in quotes",
        };
        let line = node.position().line;
        Err(self.error(format_args!("line {line}: this is not a composite resource: {cause}")))
    }

    /// Its one object that is `wanted`.
    pub(super) fn only(&self, what: &str, wanted: fn(&Node) -> bool) -> Result<&Node, FileError> {
        let mut found = self.objects.iter().filter(|node| wanted(node));
        match (found.next(), found.next()) {
            (Some(node), None) => Ok(node),
            (None, _) => Err(self.error(format_args!("the file holds no {what}"))),
            (_, Some(second)) => Err(self.error(format_args!(
                "line {}: a second document starts here; the file must hold one {what}",
                second.position().line
            ))),
        }
    }

    pub(super) fn error(&self, message: impl Display) -> FileError {
        FileError(format!("{}: {message}", self.name))
    }
}

/// The string at `key`, unless it is empty.
pub(super) fn text<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    node.get(key)?.as_str().filter(|text| !text.is_empty())
}
