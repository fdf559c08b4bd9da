//! Keys that are written twice in one object.

use std::sync::Arc;

use crisp_api::document::{self, FieldPath, Node, Position, Segment};
use serde_json::Value;

use super::source::Document;
use crate::fields::lookup;
use crate::finding::{Check, Finding};
use crate::manifest::Manifest;
use crate::secret_sources::is_valid_key;

/// `objects` are those found in `root`, which is the document's root of that `index`.
pub(super) fn find(
    document: &Arc<Document>,
    index: usize,
    root: &Node,
    objects: &[Manifest],
) -> Vec<Finding> {
    let repeats = root.duplicate_keys();
    if repeats.is_empty() {
        return Vec::new();
    }
    let earlier =
        without_repeats(document, &repeats).and_then(|roots| roots.into_iter().nth(index));
    let finding = |(path, position): &(FieldPath, Position)| {
        let Some(Segment::Key(key)) = path.segments().last() else { return None };
        let is_in_repeat =
            repeats.iter().any(|(other, _)| other != path && path.starts_with(other));
        let owner = objects.iter().find(|object| path.starts_with(&object.origin().path));
        // A comma in a password that has no quotes makes a key of its rest, which has no value.
        let is_secret = owner.is_some_and(|it| it.id().group_kind.kind.ends_with("Secret"))
            && (!is_valid_key(key) || lookup(&root.to_value(), path).is_none_or(Value::is_null));
        let named = if is_secret { "a key".to_owned() } else { format!("key {key:?}") };
        let mut message = match earlier.as_ref().filter(|_| !is_in_repeat) {
            Some(root) => {
                format!("{named} repeats line {}", document.place(root.locate(path)).line)
            }
            None => format!("{named} repeats an earlier one"),
        };
        if key == "apiVersion" && path.segments().len() == 1 {
            message += "; is a --- missing between two objects?";
        }
        Some(match owner.filter(|_| !is_secret) {
            Some(object) => {
                let field = &path.segments()[object.origin().path.segments().len()..];
                object.error(Check::Parse, field.iter().cloned().collect::<FieldPath>(), message)
            }
            None => Finding::unreadable(document.place(*position), message),
        })
    };
    repeats.iter().filter_map(finding).collect()
}

/// The reader keeps the last of equal keys.
/// With that one renamed, it shows where the one before is.
fn without_repeats(document: &Document, repeats: &[(FieldPath, Position)]) -> Option<Vec<Node>> {
    let offsets = repeats.iter().map(|(_, position)| document.offset(*position));
    let mut offsets: Vec<usize> = offsets.collect::<Option<_>>()?;
    offsets.sort_unstable();
    let mut text = document.text().to_owned();
    for offset in offsets.into_iter().rev() {
        let quote = usize::from(text[offset..].starts_with(['"', '\'']));
        text.insert_str(offset + quote, "again-");
    }
    document::read_documents(text.as_bytes()).ok()
}
