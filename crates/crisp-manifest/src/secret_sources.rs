//! Where each key of a Secret comes from.

use std::collections::{BTreeMap, HashSet};

use crisp_api::document::FieldPath;
use crisp_api::suggest;
use serde::{Deserialize, Serialize};

use crate::annotation::{CLASSIFICATION, PLAIN_KEYS, ROTATION, SECRET_SOURCES};
use crate::fields::{keys, text};
use crate::manifest::Manifest;
use crate::sops;
use crate::written::{self, Faults, annotation_field};

pub(crate) const SERVICE_ACCOUNT_TOKEN: &str = "kubernetes.io/service-account-token";
pub(crate) const OPAQUE: &str = "Opaque";
/// The last wins, as in the API server.
pub(crate) const SECTIONS: [&str; 2] = ["data", "stringData"];

const CONFIGURATION: &str = "configuration";
const ROTATIONS: [&str; 4] = ["manual", "automated", "ephemeral", "immutable"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SecretSource {
    Inline,
    Sops,
    /// A SecretRef promises it.
    External,
    /// Kubernetes fills it in, as in a service-account token.
    Controller,
    /// It is no credential.
    Plain,
}

/// One key of a Secret, which may have no value yet.
#[derive(Debug)]
pub(crate) struct SecretKey {
    pub(crate) source: SecretSource,
    /// Where it is written.
    pub(crate) field: FieldPath,
}

/// Every key that the Secret will have, as far as the input says.
pub(crate) fn of(secret: &Manifest) -> BTreeMap<String, SecretKey> {
    let (value, ignored) = (secret.to_value(), &mut Faults::default());
    let secret_type = text(&value["type"]);
    let recorded = recorded(secret, ignored);
    let mut all = BTreeMap::new();
    let mut add = |key: &str, source, field| {
        let source = if is_public(secret_type, key) { SecretSource::Plain } else { source };
        all.insert(key.to_owned(), SecretKey { source, field });
    };
    if secret_type == SERVICE_ACCOUNT_TOKEN && recorded.is_empty() {
        add("token", SecretSource::Controller, "type".into());
    }
    for (key, source) in &recorded {
        add(key, *source, annotation_field(SECRET_SOURCES).key(key));
    }
    let plain = written::list(PLAIN_KEYS, secret.annotation(PLAIN_KEYS), ignored);
    let plain: HashSet<&str> = plain.iter().map(String::as_str).collect();
    // What `build --decrypt` pipes on came from SOPS. In a file, a clear value is inline whatever
    // it claims.
    let is_piped = secret.origin().file().is_none();
    let is_sealed = sops::is_encrypted(secret.json());
    for section in SECTIONS {
        for key in keys(&value[section]) {
            // SOPS leaves an empty value as it is.
            let text = &value[section][key];
            let is_encrypted = is_sealed && (sops::is_masked(text) || text == "");
            let source = if plain.contains(key) {
                SecretSource::Plain
            } else if is_encrypted || is_piped && recorded.get(key) == Some(&SecretSource::Sops) {
                SecretSource::Sops
            } else {
                SecretSource::Inline
            };
            add(key, source, FieldPath::from(section).key(key));
        }
    }
    all
}

/// Whether the Secret says that none of it is a credential.
pub(crate) fn is_configuration(secret: &Manifest) -> bool {
    secret.annotation(CLASSIFICATION) == Some(CONFIGURATION)
}

/// Whether the key is no credential, whoever supplies it.
pub(crate) fn is_public(secret_type: &str, key: &str) -> bool {
    matches!(
        (secret_type, key),
        (_, "tls.crt" | "ca.crt") | ("kubernetes.io/basic-auth", "username")
    )
}

/// A slip such as `{password:hunter2}` makes a value part of its key, so only a valid key may be
/// shown.
pub(crate) fn is_valid_key(key: &str) -> bool {
    crisp_api::names::is_config_map_key(key)
}

/// The rules of a ManagedSecret, for a Secret that states the same in annotations.
pub(crate) fn check_annotations(secret: &Manifest, faults: &mut Faults) {
    recorded(secret, faults);
    let plain = written::list(PLAIN_KEYS, secret.annotation(PLAIN_KEYS), faults);
    if !plain.is_empty() {
        let value = secret.to_value();
        let has_value =
            |key: &str| SECTIONS.iter().any(|section| value[section].get(key).is_some());
        for key in plain.iter().filter(|key| !has_value(key)) {
            faults.add(annotation_field(PLAIN_KEYS), format!("{key:?} has no value"));
        }
    }
    let [classification, rotation] =
        [CLASSIFICATION, ROTATION].map(|name| (annotation_field(name), secret.annotation(name)));
    check_words(classification, rotation, faults);
}

/// Each is a field and what it says.
pub(crate) fn check_words(
    classification: (FieldPath, Option<&str>),
    rotation: (FieldPath, Option<&str>),
    faults: &mut Faults,
) {
    for ((field, word), choices) in [(classification, &[CONFIGURATION][..]), (rotation, &ROTATIONS)]
    {
        if let Some(word) = word.filter(|word| !choices.contains(word)) {
            faults.add(
                field,
                format!("unsupported value {word:?}; {}", suggest::remedy(word, choices)),
            );
        }
    }
}

fn recorded(secret: &Manifest, faults: &mut Faults) -> BTreeMap<String, SecretSource> {
    let mut inner = Faults::default();
    let text = secret.annotation(SECRET_SOURCES);
    let sources = text.and_then(|text| written::decode(text.as_bytes(), &mut inner));
    faults.add_within(SECRET_SOURCES, inner);
    sources.unwrap_or_default()
}
