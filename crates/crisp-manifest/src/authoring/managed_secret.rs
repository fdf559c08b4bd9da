//! `ManagedSecret`: a Secret whose values are inline or in a SOPS file.

use std::collections::{BTreeMap, BTreeSet};

use crisp_api::document::{FieldPath, Segment};
use crisp_api::go;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Expansion, Files, Meaning, annotate, check_secret_key};
use crate::annotation::{CLASSIFICATION, PLAIN_KEYS, ROTATION, SECRET_SOURCES};
use crate::manifest::Manifest;
use crate::secret_sources::{
    self, OPAQUE, SECTIONS, SERVICE_ACCOUNT_TOKEN, SecretSource, is_valid_key,
};
use crate::sops::{self, SecretFile};
use crate::written::{Faults, annotation_field};

const BAD_KEY: &str = "a key here is not valid; use letters, digits, '-', '_' and '.', \
    and put a space after its colon";
const NO_VALUE: &str = "a key here has no value; give it one, or quote the value that has a comma";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Spec {
    r#type: Option<String>,
    immutable: Option<bool>,
    #[serde(default)]
    string_data: Map<String, Value>,
    #[serde(default)]
    data: Map<String, Value>,
    sops: Option<Sops>,
    keys: Option<Vec<String>>,
    #[serde(default)]
    plain_keys: Vec<String>,
    classification: Option<String>,
    rotation: Option<String>,
    #[serde(default)]
    requires: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sops {
    file: String,
    hash: Option<String>,
}

/// The values that a Secret takes from a SOPS file.
/// They are decrypted from the bytes that were hashed.
#[derive(Debug)]
pub(crate) struct SealedKeys {
    /// As reports name it.
    pub(crate) file_name: String,
    pub(crate) file: SecretFile,
    pub(crate) has_right_hash: bool,
    pub(crate) keys: BTreeSet<String>,
}

pub(super) fn expand(author: &Manifest, files: &Files, faults: &mut Faults) -> Option<Expansion> {
    let Some(spec) = super::spec::<Spec>(author, faults) else {
        faults.0.iter_mut().for_each(hide_value);
        return None;
    };
    if let Some((section, fault)) =
        spec.sections().find_map(|(section, values)| Some((section, key_fault(values)?)))
    {
        faults.add(FieldPath::from("spec").key(section), fault);
        return None;
    }
    spec.check(faults);
    let mut sealed = match &spec.sops {
        Some(sops) => Some(sops.open(author, files, faults)?),
        None => None,
    };
    let mut sources = spec.sources(sealed.as_ref(), faults);
    if let Some(sealed) = &mut sealed {
        sealed.keys.retain(|key| sources.get(key) == Some(&SecretSource::Sops));
    }
    // Such a value is as open to a reader of the repository as an inline one.
    let clear = sealed.as_ref().map(|sealed| sealed.file.clear_keys()).unwrap_or_default();
    let is_open = |key: &String| spec.is_inline(key) || clear.contains(key);
    for key in spec.plain_keys.iter().filter(|key| !is_open(key)) {
        faults
            .add("spec.plainKeys", format!("{key:?} has no value; only inline keys can be plain"));
    }
    let plain: BTreeSet<&String> = spec.plain_keys.iter().collect();
    for (key, source) in &mut sources {
        if clear.contains(key) {
            *source = SecretSource::Inline;
        } else if spec.is_encrypted_in_place(key) {
            *source = SecretSource::Sops;
        }
        let is_public = secret_sources::is_public(spec.secret_type(), key);
        if is_public && *source != SecretSource::Controller || plain.contains(key) && is_open(key) {
            *source = SecretSource::Plain;
        }
    }
    let secret = spec.secret(author, &sources);
    let meaning = match sealed.filter(|sealed| !sealed.keys.is_empty()) {
        Some(sealed) => Meaning::Sealed(Box::new(secret), sealed),
        None => Meaning::Objects(vec![secret]),
    };
    Some(Expansion { meaning, requires: spec.requires })
}

/// Such a key may be a part of a credential, so nothing goes on that could name it.
fn key_fault(values: &Map<String, Value>) -> Option<&'static str> {
    if !values.keys().all(|key| is_valid_key(key)) {
        return Some(BAD_KEY);
    }
    values.values().any(Value::is_null).then_some(NO_VALUE)
}

/// A misplaced value may be a credential.
fn hide_value((field, message): &mut (FieldPath, String)) {
    if let [parent @ .., Segment::Key(key)] = field.segments()
        && !is_valid_key(key)
    {
        (*field, *message) = (parent.iter().cloned().collect(), BAD_KEY.to_owned());
    }
    if let Some(at) = message.find(", found the ") {
        message.truncate(at);
    }
}

impl Spec {
    fn secret_type(&self) -> &str {
        self.r#type.as_deref().unwrap_or(OPAQUE)
    }

    fn sections(&self) -> impl Iterator<Item = (&str, &Map<String, Value>)> {
        SECTIONS.into_iter().zip([&self.data, &self.string_data])
    }

    fn is_inline(&self, key: &str) -> bool {
        self.sections().any(|(_, values)| values.contains_key(key))
    }

    fn is_encrypted_in_place(&self, key: &str) -> bool {
        let value = self.string_data.get(key).or(self.data.get(key));
        value.and_then(Value::as_str).is_some_and(sops::is_ciphertext)
    }

    fn check(&self, faults: &mut Faults) {
        for (section, values) in self.sections() {
            for (key, value) in values {
                let field = FieldPath::from("spec").key(section).key(key);

                match value {
                    Value::String(text) if sops::is_ciphertext(text) => {}
                    Value::String(text)
                        if section == "data" && go::decode_base64(text).is_none() =>
                    {
                        faults.add(field, "the value is not base64; move it to stringData");
                    }
                    Value::String(_) => {}
                    _ => faults.add(field, "the value must be a string; put it in quotes"),
                }
            }
        }
        secret_sources::check_words(
            ("spec.classification".into(), self.classification.as_deref()),
            ("spec.rotation".into(), self.rotation.as_deref()),
            faults,
        );
    }

    fn sources(
        &self,
        sealed: Option<&SealedKeys>,
        faults: &mut Faults,
    ) -> BTreeMap<String, SecretSource> {
        let in_file = sealed.into_iter().flat_map(|sealed| &sealed.keys);
        let inline = self.sections().flat_map(|(_, values)| values.keys());
        let mut sources: BTreeMap<_, _> =
            in_file.map(|key| (key.clone(), SecretSource::Sops)).collect();
        sources.extend(inline.map(|key| (key.clone(), SecretSource::Inline)));

        let is_token = self.secret_type() == SERVICE_ACCOUNT_TOKEN;
        let listed: BTreeSet<&String> = self.keys.iter().flatten().collect();
        if is_token && listed.is_empty() {
            faults.add("spec.keys", "list the keys that Kubernetes fills in, such as token");
        }
        if self.keys.is_some() {
            sources.retain(|key, source| listed.contains(key) || *source == SecretSource::Inline);
            for key in sources.keys().filter(|key| !listed.contains(key)) {
                faults.add(
                    "spec.keys",
                    format!("{key:?} is inline but not listed; add it, or drop keys"),
                );
            }
        }
        for key in listed {
            if is_token {
                sources.entry(key.clone()).or_insert(SecretSource::Controller);
            } else if !sources.contains_key(key) {
                let remedy = "give it in stringData, data or the SOPS file";
                faults.add("spec.keys", format!("{key:?} has no value; {remedy}"));
            }
        }
        for (key, _) in sources.iter().filter(|(_, source)| **source == SecretSource::Sops) {
            check_secret_key(key, "spec.sops.file", faults);
        }
        sources
    }

    fn secret(&self, author: &Manifest, sources: &BTreeMap<String, SecretSource>) -> Manifest {
        let mut value = super::output(author, "v1", "Secret", &author.id().name);
        value["type"] = self.secret_type().into();
        if let Some(immutable) = self.immutable {
            value["immutable"] = immutable.into();
        }
        for (section, values) in self.sections().filter(|(_, values)| !values.is_empty()) {
            value[section] = values.clone().into();
        }
        let plain = (!self.plain_keys.is_empty()).then(|| json!(self.plain_keys).to_string());
        for (name, text) in [
            (SECRET_SOURCES, Some(json!(sources).to_string())),
            (PLAIN_KEYS, plain),
            (CLASSIFICATION, self.classification.clone()),
            (ROTATION, self.rotation.clone()),
        ] {
            text.into_iter().for_each(|text| annotate(&mut value, name, text));
        }
        let mut secret = super::derive(author, &value);
        for field in ["type", "immutable", "data", "stringData"] {
            secret.redirect(field, author, FieldPath::from("spec").key(field));
        }
        let unwritten = if self.sops.is_some() { "spec.sops" } else { "spec.keys" };
        secret.redirect(annotation_field(SECRET_SOURCES), author, unwritten);
        secret
    }
}

impl Sops {
    /// Needs no key: SOPS leaves the names in the clear.
    fn open(&self, author: &Manifest, files: &Files, faults: &mut Faults) -> Option<SealedKeys> {
        let opened = files.read(author, &self.file).and_then(|named| {
            let file = SecretFile::parse(&named.bytes)
                .map_err(|cause| format!("{}: {cause}", named.name))?;
            Ok((named, file))
        });
        let (named, file) = opened.map_err(|cause| faults.add("spec.sops.file", cause)).ok()?;
        let (name, hash) = (named.name, sops::hash(&named.bytes));
        let has_right_hash = self.hash.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(&hash));
        if self.hash.is_none() {
            faults.add("spec.sops.hash", format!("Required value; the hash of {name} is {hash}"));
        } else if !has_right_hash {
            let remedy = "if the change is meant, write that here";
            faults.add("spec.sops.hash", format!("{name} has another hash, {hash}; {remedy}"));
        }
        let keys = file.keys().into_iter().collect();
        Some(SealedKeys { file_name: name, file, has_right_hash, keys })
    }
}
