//! The objects that SOPS encrypted, whole or in part, and their values in the clear.
//!
//! The review sees no value but those of [`structure`], so that no finding can quote one.

#![expect(clippy::mutable_key_type, reason = "an origin's caches are no part of its identity")]

mod structure;

use std::collections::{HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use crisp_api::document::FieldPath;
use serde_json::{Value, json};

use crate::authoring::{self, SealedKeys};
use crate::exit::Fatal;
use crate::fields::{field, lookup, lookup_mut, text};
use crate::input::Origin;
use crate::manifest::Manifest;
use crate::set::Set;
use crate::sops::{self, AgeKeys};

const NO_METADATA: &str = "it has encrypted values, and its document has no sops field; \
    give crisp the file as SOPS wrote it";
const HIDDEN_LIST: &str = "the kind of this list is encrypted too; \
    encrypt its items as documents, or use --encrypted-regex";

/// The encrypted objects as they were read. One MAC covers a whole file, so those that expansion
/// replaces or drops are needed too.
pub(crate) struct Sealed {
    origins: Vec<Origin>,
    keys: AgeKeys,
    /// Once they are decrypted.
    documents: Option<HashMap<Origin, Value>>,
}

/// It has no `Debug`, so that no value can reach a log.
#[derive(Default)]
pub(crate) struct Decrypted {
    documents: HashMap<Origin, Value>,
    /// The keys that each ManagedSecret takes from its file.
    files: HashMap<Origin, Vec<(String, Vec<u8>)>>,
}

/// Whether the object is of no use until it is decrypted.
pub(crate) fn is_sealed(object: &Manifest, set: &Set) -> bool {
    // SOPS marks each document of a file, also one in which it found nothing to encrypt.
    let has_masked_values = || {
        let mut value = object.to_value();
        sops::remove_metadata(&mut value);
        sops::any_value(&value, &sops::is_masked)
    };
    is_ours_to_decrypt(object) && has_masked_values()
        || object.is("", "Secret") && set.declared.sealed.contains_key(object.origin())
}

/// A SopsSecret goes to the cluster as it is, for its operator to decrypt.
fn is_ours_to_decrypt(object: &Manifest) -> bool {
    sops::is_encrypted(object.json()) && !object.is("isindir.github.com", "SopsSecret")
}

impl Sealed {
    /// Decrypts in `objects` what the review and the order rest on, if any of it is encrypted.
    pub(crate) fn prepare(objects: &mut [Manifest], keys: AgeKeys) -> Result<Self, Fatal> {
        let mut encrypted: Vec<_> =
            objects.iter_mut().filter(|it| sops::is_encrypted(it.json())).collect();
        let ours = encrypted.iter().filter(|it| is_ours_to_decrypt(it));
        let files: HashSet<_> = ours.map(|it| it.origin().file_name()).collect();
        let origins = encrypted.iter().map(|it| it.origin());
        let origins: Vec<_> =
            origins.filter(|it| files.contains(&it.file_name())).cloned().collect();
        encrypted.retain(|object| is_ours_to_decrypt(object) && structure::may_be_hidden(object));
        if encrypted.is_empty() {
            return Ok(Self { origins, keys, documents: None });
        }
        let documents = decrypt_documents(&origins, &keys)?;
        for object in encrypted {
            let Some(clear) = documents.get(object.origin()) else { continue };
            if text(&clear["kind"]).ends_with("List") && clear["items"].is_array() {
                return Err(failure(object.origin(), HIDDEN_LIST));
            }
            let fields = structure::fields(&object.derive(clear));
            object.edit(|value| {
                remove_comments(value);
                fields.iter().for_each(|field| _ = reveal_field(value, clear, field));
            });
        }
        Ok(Self { origins, keys, documents: Some(documents) })
    }

    /// Decrypts all that the set needs, verifying each hash and MAC.
    pub(crate) fn decrypt(self, set: &Set) -> Result<Decrypted, Fatal> {
        let mut files = HashMap::new();
        for origin in set.of_kind("", "Secret").map(Manifest::origin) {
            let Some(sealed) = set.declared.sealed.get(origin) else { continue };
            let values = open(sealed, &self.keys)
                .map_err(|cause| failure(origin, format!("{}: {cause}", sealed.file_name)))?;
            files.insert(origin.clone(), values);
        }
        let mut documents = match self.documents {
            Some(documents) => documents,
            None => decrypt_documents(&self.origins, &self.keys)?,
        };
        // A ManagedSecret has in its spec what its Secret has at the top.
        let authors = set.declared.authored.iter().map(|it| &it.declaration);
        for author in authors.filter(|it| authoring::is_managed_secret(it)) {
            documents.entry(author.origin().clone()).and_modify(|it| *it = it["spec"].take());
        }
        Ok(Decrypted { documents, files })
    }
}

impl Decrypted {
    /// Completes `rendered`, the object as the plan gives it.
    pub(crate) fn fill(&self, object: &Manifest, rendered: &mut Value) {
        // A policy that was made for the object has its origin too.
        if is_ours_to_decrypt(object) {
            sops::remove_metadata(rendered);
            if let Some(clear) = self.documents.get(object.origin()) {
                remove_comments(rendered);
                reveal(rendered, clear);
            }
        }
        for (key, bytes) in self.files.get(object.origin()).into_iter().flatten() {
            let (section, value) = match str::from_utf8(bytes) {
                Ok(text) => ("stringData", json!(text)),
                Err(_) => ("data", json!(BASE64_STANDARD.encode(bytes))),
            };
            let slot = field(rendered, section).and_then(|section| field(section, key));
            slot.into_iter().for_each(|slot| slot.clone_from(&value));
        }
    }
}

fn decrypt_documents(origins: &[Origin], keys: &AgeKeys) -> Result<HashMap<Origin, Value>, Fatal> {
    let mut all = HashMap::new();
    for file in origins.chunk_by(|one, next| one.file_name() == next.file_name()) {
        // The items of a list are encrypted as one document.
        let documents: Vec<&[Origin]> = file.chunk_by(Origin::shares_root).collect();
        let roots = documents.iter().map(|objects| {
            let root = objects[0].unmerged_root().filter(sops::has_metadata);
            root.ok_or_else(|| failure(&objects[0], NO_METADATA))
        });
        let roots: Vec<_> = roots.collect::<Result<_, _>>()?;
        let clear = sops::decrypt(&roots, keys).map_err(|cause| failure(&file[0], cause))?;
        for (objects, mut root) in documents.into_iter().zip(clear) {
            for origin in objects {
                let object = lookup_mut(&mut root, &origin.path).map(Value::take);
                all.insert(origin.clone(), object.ok_or_else(|| failure(origin, NO_METADATA))?);
            }
        }
    }
    Ok(all)
}

fn failure(origin: &Origin, cause: impl std::fmt::Display) -> Fatal {
    Fatal::new(format!("{}: cannot decrypt: {cause}", origin.start()))
}

fn open(sealed: &SealedKeys, keys: &AgeKeys) -> Result<Vec<(String, Vec<u8>)>, String> {
    if !sealed.has_right_hash {
        return Err("sops.hash is not its hash".to_owned());
    }
    let values = sealed.file.decrypt(keys).map_err(|cause| cause.to_string())?;
    Ok(values.into_iter().filter(|(key, _)| sealed.keys.contains(key)).collect())
}

/// `None` if there is no such field.
fn reveal_field(value: &mut Value, clear: &Value, field: &FieldPath) -> Option<()> {
    reveal(lookup_mut(value, field)?, lookup(clear, field)?);
    Some(())
}

/// Only ciphertext is replaced, so what expansion added stays.
fn reveal(value: &mut Value, clear: &Value) {
    match value {
        Value::Object(fields) => fields.iter_mut().for_each(|(key, it)| reveal(it, &clear[key])),
        Value::Array(items) => {
            items.iter_mut().enumerate().for_each(|(at, it)| reveal(it, &clear[at]))
        }
        _ if sops::is_masked(value) => value.clone_from(clear),
        _ => {}
    }
}

/// The decrypted lists have none, so they would shift the indexes.
fn remove_comments(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(remove_comments),
        Value::Array(items) => {
            items.retain(|item| !item.as_str().is_some_and(sops::is_comment));
            items.iter_mut().for_each(remove_comments);
        }
        _ => {}
    }
}
