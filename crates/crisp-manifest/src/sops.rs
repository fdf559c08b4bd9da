//! Files that SOPS encrypted to age recipients.
//! They are decrypted in memory, and no error quotes a value.

mod cipher;
mod keys;
mod marks;
mod metadata;
mod shamir;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use crisp_api::document::{self, FieldPath, Node, Position, ReadError};
use crisp_api::go;
use ring::digest;
use serde_json::Value;

pub(crate) use self::keys::AgeKeys;
pub(crate) use self::marks::{
    any_value, has_metadata, is_ciphertext, is_comment, is_encrypted, is_masked, quotes_ciphertext,
    remove_metadata,
};
use self::metadata::Metadata;
use crate::fields::as_text;

const METADATA_KEY: &str = "sops";

/// Each message follows the name of the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum SopsError {
    #[error("{0}: this is not YAML or JSON, the only formats of SOPS that crisp reads")]
    Unparseable(Position),
    #[error("it is not encrypted; run `sops encrypt --in-place` on it")]
    NotEncrypted,
    #[error("it holds {0} documents; keep one map of keys, or one Secret, in it")]
    SeveralDocuments(usize),
    #[error("{0} is not a single value; the file must be a flat map of keys, or a Secret")]
    NotFlat(FieldPath),
    #[error("it has no keys; the file must be a flat map of keys, or a Secret with some")]
    NoKeys,
    #[error("its kind is not Secret; the file must be a flat map of keys, or a Secret")]
    NoSecret,
    #[error("{0} is not base64; move it to stringData")]
    NotBase64(FieldPath),
    #[error("{0} is not text; keep binary values in base64, under the data of a Secret")]
    NotText(FieldPath),
    #[error("sops.{0} is not what SOPS writes; restore the file, or encrypt it again")]
    Metadata(&'static str),
    #[error(
        "it has no age recipient, and crisp decrypts with age only; \
         add one with `sops rotate --add-age`"
    )]
    NoAgeRecipient,
    #[error("{0}")]
    Keys(String),
    #[error("no age key in {sources} decrypts it; it needs the key of {recipients}")]
    WrongKey { sources: String, recipients: String },
    #[error(
        "{0} cannot be decrypted: it was changed, moved or added without SOPS; \
         restore the file and use `sops edit`"
    )]
    Tampered(FieldPath),
    #[error(
        "MAC mismatch: it was changed or reordered without SOPS; \
         restore the file and use `sops edit`"
    )]
    Mac,
}

/// As `sops.hash` spells it.
pub(crate) fn hash(encrypted: &[u8]) -> String {
    format!("sha256:{}", hex(digest::digest(&digest::SHA256, encrypted).as_ref()))
}

/// The file of a ManagedSecret: a flat map, or a Secret.
#[derive(Clone, Debug)]
pub(crate) struct SecretFile {
    document: Node,
    /// As SOPS encrypted it.
    unmerged: Vec<Node>,
}

impl SecretFile {
    /// Needs no key.
    pub(crate) fn parse(encrypted: &[u8]) -> Result<Self, SopsError> {
        let unparseable = |error: ReadError| SopsError::Unparseable(error.position);
        let documents = document::read_documents(encrypted).map_err(unparseable)?;
        let unmerged = document::read_unmerged(encrypted).map_err(unparseable)?;
        let file = match documents.as_slice() {
            [document] if has_metadata(document) => Self { document: document.clone(), unmerged },
            [] | [_] => return Err(SopsError::NotEncrypted),
            several => return Err(SopsError::SeveralDocuments(several.len())),
        };
        let value = file.document.to_value();
        let nested = file.entries(&value).find(|it| it.value.is_object() || it.value.is_array());
        let kind = &value["kind"];
        match nested.map(|entry| entry.path()) {
            _ if file.is_object() && kind != "Secret" && !is_masked(kind) => {
                Err(SopsError::NoSecret)
            }
            Some(path) => Err(SopsError::NotFlat(path)),
            None if file.keys().is_empty() => Err(SopsError::NoKeys),
            None => Ok(file),
        }
    }

    /// The Secret's keys, sorted.
    pub(crate) fn keys(&self) -> Vec<String> {
        let value = self.document.to_value();
        let mut keys: Vec<String> = self.entries(&value).map(|it| it.key.to_owned()).collect();
        keys.sort();
        keys.dedup();
        keys
    }

    /// The keys whose values SOPS left in the clear, since its rules did not choose them.
    pub(crate) fn clear_keys(&self) -> BTreeSet<String> {
        let value = self.document.to_value();
        let is_clear = |value: &Value| !value.is_null() && value != "" && !is_masked(value);
        self.entries(&value).filter(|it| is_clear(it.value)).map(|it| it.key.to_owned()).collect()
    }

    /// Each key's bytes, once the MAC is found right.
    pub(crate) fn decrypt(&self, keys: &AgeKeys) -> Result<BTreeMap<String, Vec<u8>>, SopsError> {
        let plain = decrypt(&self.unmerged, keys)?.pop().unwrap_or_default();
        self.entries(&plain).map(|entry| Ok((entry.key.to_owned(), entry.bytes()?))).collect()
    }

    /// By default SOPS encrypts `kind` too, so a Secret is known by its shape.
    fn is_object(&self) -> bool {
        ["apiVersion", "kind"].iter().all(|key| self.document.get(key).is_some())
    }

    /// `stringData` comes last, so it wins as it does in the API server.
    fn entries<'a>(&self, value: &'a Value) -> impl Iterator<Item = Entry<'a>> {
        let sections: &[_] =
            if self.is_object() { &[Some("data"), Some("stringData")] } else { &[None] };
        sections.iter().flat_map(move |&section| {
            let fields = section.map_or(value, |name| &value[name]).as_object();
            (fields.into_iter().flatten())
                .filter(move |(key, _)| section.is_some() || *key != METADATA_KEY)
                .map(move |(key, value)| Entry { section, key, value })
        })
    }
}

struct Entry<'a> {
    section: Option<&'static str>,
    key: &'a str,
    value: &'a Value,
}

impl Entry<'_> {
    fn path(&self) -> FieldPath {
        FieldPath::from(self.section.unwrap_or_default()).key(self.key)
    }

    fn bytes(&self) -> Result<Vec<u8>, SopsError> {
        let text = if self.value.is_null() { String::new() } else { as_text(self.value) };
        if self.section != Some("data") {
            return Ok(text.into_bytes());
        }
        go::decode_base64(&text).ok_or_else(|| SopsError::NotBase64(self.path()))
    }
}

/// Decrypts the documents of a file or a stream, and verifies their MACs. The result has one value
/// for each, without `sops`. One that is not encrypted passes as it is.
///
/// The documents are unmerged, and the values merged.
/// A MAC covers all the documents that were encrypted together, so none of them may be left out.
pub(crate) fn decrypt(documents: &[Node], keys: &AgeKeys) -> Result<Vec<Value>, SopsError> {
    let mut plain = Vec::new();
    for together in documents.chunk_by(|one, next| mac_of(one) == mac_of(next)) {
        match together.first().filter(|first| has_metadata(first)) {
            Some(first) => plain.extend(tree::decrypt(together, &Metadata::of(first)?, keys)?),
            None => plain.extend(together.iter().map(Node::to_value)),
        }
    }
    Ok(plain)
}

fn mac_of(document: &Node) -> Option<&str> {
    document.get(METADATA_KEY)?.get("mac")?.as_str()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
