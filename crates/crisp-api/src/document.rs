//! The one reader of YAML and JSON, for files and request bodies alike.
//!
//! A document means here what it means to kubectl and the API server, which is YAML 1.1 with
//! quirks. No published reader agrees with them, so only the events come from a library.

mod decode;
mod decode_error;
mod encoding;
mod json;
mod node;
mod path;
mod scalar;
mod tags;
mod write;
mod yaml;

use serde_json::Value;

use self::yaml::Merges;
pub use self::{
    decode::Undecodable,
    decode_error::DecodeError,
    encoding::decode_text,
    json::read_json,
    node::{Node, Position},
    path::{FieldPath, Segment},
    tags::{Tagged, dropped_tags},
    write::to_yaml,
};
pub use crate::json::MAX_DEPTH;

/// The largest file that a command reads.
pub const MAX_FILE_BYTES: usize = 256 << 20;
/// What [`read_unmerged`] calls the merge key, so that it differs from a key `"<<"` in quotes.
pub const MERGE_KEY: &str = "\0<<";
/// The API server stops listing duplicate fields here too.
const MAX_DUPLICATES: usize = 100;
/// A tree shares what an alias repeats, but a value copies it. No object can be this large.
const MAX_ALIAS_BYTES_OF_A_VALUE: usize = 8 << 20;

/// A request body.
#[derive(Clone, Debug, PartialEq)]
pub struct Parsed {
    /// Of two fields with one name, this holds the last.
    pub value: Value,
    /// As a "duplicate field" warning spells them: `spec.ports[0].name`.
    pub duplicate_fields: Vec<String>,
}

/// Input that is not YAML or JSON, or that is over a limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{position}: {kind}")]
pub struct ReadError {
    pub position: Position,
    pub kind: ReadErrorKind,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadErrorKind {
    #[error("{0}")]
    Syntax(String),
    #[error("the text is not {0}; save it as UTF-8")]
    Encoding(&'static str),
    #[error("objects and lists are nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("aliases expand to far more than the document itself; write the values out")]
    TooManyAliases,
    #[error("the input is larger than {} MiB; split it", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("a second document starts here; send one at a time")]
    SeveralDocuments,
}

impl ReadErrorKind {
    fn at(self, position: Position) -> ReadError {
        ReadError { position, kind: self }
    }
}

/// Reads one YAML or JSON document. Input that holds none is `null`.
pub fn read_value(bytes: &[u8]) -> Result<Parsed, ReadError> {
    if bytes.trim_ascii_start().starts_with(b"{")
        && let Ok(parsed) = read_json(bytes)
    {
        return Ok(parsed);
    }
    match read_stream(bytes, Merges::Resolve, MAX_ALIAS_BYTES_OF_A_VALUE)?.as_slice() {
        [] => Ok(Parsed { value: Value::Null, duplicate_fields: Vec::new() }),
        [node] => Ok(Parsed {
            value: node.to_value(),
            duplicate_fields: node.duplicate_keys().iter().map(|(at, _)| at.to_string()).collect(),
        }),
        [_, second, ..] => Err(ReadErrorKind::SeveralDocuments.at(second.position())),
    }
}

/// Reads every document of a YAML stream, or of JSON values in a row. Empty ones are left out.
pub fn read_documents(bytes: &[u8]) -> Result<Vec<Node>, ReadError> {
    read_stream(bytes, Merges::Resolve, usize::MAX)
}

/// Like [`read_documents`], but each `<<` stays a field, as it does in SOPS. See [`MERGE_KEY`].
pub fn read_unmerged(bytes: &[u8]) -> Result<Vec<Node>, ReadError> {
    read_stream(bytes, Merges::Keep, usize::MAX)
}

fn read_stream(
    bytes: &[u8],
    merges: Merges,
    max_alias_bytes: usize,
) -> Result<Vec<Node>, ReadError> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(ReadErrorKind::TooLarge.at(Position::START));
    }
    let text = decode_text(bytes)?;
    let Some(parts) = json::split_stream(&text) else {
        return yaml::read(&text, Position::START, merges, max_alias_bytes);
    };
    let mut documents = Vec::new();
    let mut start = Position::START;
    for part in parts {
        let (space, object) = part.split_at(part.len() - part.trim_ascii_start().len());
        documents.extend(yaml::read(
            &json::as_yaml(object),
            start.after(space),
            merges,
            max_alias_bytes,
        )?);
        start = start.after(part);
    }
    Ok(documents)
}

/// Reads a file of manifests: its documents, with each `List` replaced by its items.
pub fn read_objects(bytes: &[u8]) -> Result<Vec<Node>, ReadError> {
    let mut objects = Vec::new();
    for document in read_documents(bytes)? {
        unwrap_lists(document, &mut objects);
    }
    Ok(objects)
}

fn unwrap_lists(node: Node, objects: &mut Vec<Node>) {
    let item_kind = node.get("kind").and_then(Node::as_str).and_then(|k| k.strip_suffix("List"));
    let items = match (item_kind, node.get("items")) {
        (Some(_), Some(items)) if items.is_null() => Some(&[][..]),
        (Some(_), Some(items)) => items.as_list(),
        _ => node.as_list(),
    };
    let Some(items) = items else { return objects.push(node) };
    for item in items.iter().filter(|item| !item.is_null()) {
        // The items of a typed list, such as a `PodList`, may leave their type unsaid.
        let typed = match (item_kind, node.get("apiVersion").and_then(Node::as_str)) {
            (Some(kind), Some(version)) if !kind.is_empty() => {
                item.with_default("apiVersion", version).with_default("kind", kind)
            }
            _ => item.clone(),
        };
        unwrap_lists(typed, objects);
    }
}

#[cfg(test)]
mod tests;
