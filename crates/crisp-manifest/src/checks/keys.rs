//! The keys that the input's Secrets and ConfigMaps have, or are promised to have.

use std::collections::{BTreeSet, HashMap};

use crisp_api::document::FieldPath;
use rayon::prelude::*;

use crate::annotation::SECRET_SOURCES;
use crate::fields::keys;
use crate::finding::{Check, Finding, Level};
use crate::identity::ObjectId;
use crate::manifest::Manifest;
use crate::references::produced_secret;
use crate::secret_sources::{self, SECTIONS, SERVICE_ACCOUNT_TOKEN};
use crate::set::Set;

/// More than these are not listed in a message.
const MAX_LISTED_KEYS: usize = 20;

pub(super) struct Holders {
    by_id: HashMap<ObjectId, Holder>,
    /// By name, those that a controller mirrors into every namespace.
    reflected: HashMap<String, Holder>,
}

/// All the copies and declarations of one Secret or ConfigMap.
#[derive(Default)]
pub(super) struct Holder {
    keys: BTreeSet<String>,
    /// Those of `keys` that no message may show.
    valueless: BTreeSet<String>,
    /// A controller adds keys of its own choice.
    is_open: bool,
    /// A SecretRef lists its keys, so they are known, and an empty list is meant.
    is_declared: bool,
}

impl Holders {
    pub(super) fn new(set: &Set) -> Self {
        let mut by_id = HashMap::<ObjectId, Holder>::new();
        let mut reflected = HashMap::<String, Holder>::new();
        let objects: Vec<_> =
            set.of_kind("", "Secret").chain(set.of_kind("", "ConfigMap")).collect();
        let holders: Vec<_> = objects.par_iter().map(|object| Holder::of(object)).collect();
        for (object, holder) in objects.into_iter().zip(holders) {
            by_id.entry(object.id().clone()).or_default().merge(holder);
        }
        for id in set.objects().iter().filter_map(produced_secret) {
            by_id.entry(id).or_default().is_open = true;
        }
        for secret in &set.declared.secret_refs {
            let keys = secret.keys.iter().cloned();
            let declared =
                || Holder { keys: keys.clone().collect(), is_declared: true, ..Holder::default() };
            by_id.entry(secret.id.clone()).or_default().merge(declared());
            if secret.reflect {
                reflected.entry(secret.id.name.clone()).or_default().merge(declared());
            }
        }
        Self { by_id, reflected }
    }

    pub(super) fn get(&self, id: &ObjectId) -> Option<&Holder> {
        self.by_id.get(id).or_else(|| self.reflected.get(&id.name).filter(|_| id.is("", "Secret")))
    }

    /// The keys that a SecretRef promises, and that the input's own Secret lacks.
    pub(super) fn broken_contracts(&self, set: &Set) -> Vec<Finding> {
        let mut findings = Vec::new();
        for secret in set.declared.secret_refs.iter().filter(|it| set.get(&it.id).is_some()) {
            let is_open = self.get(&secret.id).is_some_and(|holder| holder.is_open);
            let mut defined = Holder { is_open, ..Holder::default() };
            set.copies(&secret.id).for_each(|copy| defined.merge(Holder::of(copy)));
            for (index, key) in secret.keys.iter().enumerate() {
                let Some((level, message)) = defined.lacks(&secret.id, key) else { continue };
                let field = FieldPath::from("spec.keys").index(index);
                findings
                    .push(secret.declaration.error(Check::RefKey, field, message).at_level(level));
            }
        }
        findings
    }
}

impl Holder {
    fn of(object: &Manifest) -> Self {
        if object.is("", "Secret") {
            let keys = secret_sources::of(object).into_keys().collect();
            let is_open = object.annotation(SECRET_SOURCES).is_none()
                && object.to_value()["type"] == SERVICE_ACCOUNT_TOKEN;
            return Self { keys, valueless: valueless_keys(object), is_open, is_declared: false };
        }
        let value = object.to_value();
        let keys = keys(&value["data"]).chain(keys(&value["binaryData"])).map(String::from);
        Self { keys: keys.collect(), ..Self::default() }
    }

    fn merge(&mut self, mut other: Self) {
        self.keys.append(&mut other.keys);
        self.valueless.append(&mut other.valueless);
        self.is_open |= other.is_open;
        self.is_declared |= other.is_declared;
    }

    /// The complaint, if `id`, which this is, is known to lack the key.
    pub(super) fn lacks(&self, id: &ObjectId, key: &str) -> Option<(Level, String)> {
        let are_known = self.is_declared || !self.is_open;
        let keys = Some(&self.keys).filter(|keys| are_known && !keys.contains(key))?;
        let mut listed: Vec<&str> =
            keys.iter().map(|key| self.shown(key)).take(MAX_LISTED_KEYS).collect();
        if keys.len() > MAX_LISTED_KEYS {
            let nearest = crisp_api::suggest::nearest(key, keys);
            listed.extend(
                nearest.map(|key| self.shown(key)).filter(|nearest| !listed.contains(nearest)),
            );
            listed.push("...");
        }
        let (level, has) = match (listed.is_empty(), self.is_declared) {
            (false, _) => (Level::Error, format!("has: {}", listed.join(", "))),
            (true, true) => (Level::Error, "its SecretRef lists none".to_owned()),
            (true, false) => (Level::Warning, "it is empty; something must fill it".to_owned()),
        };
        Some((level, format!("{} {} has no key {key:?} ({has})", id.group_kind.kind, id.name)))
    }

    fn shown<'k>(&self, key: &'k str) -> &'k str {
        match key {
            _ if !secret_sources::is_valid_key(key) => "(not a valid key)",
            _ if self.valueless.contains(key) => "(a key with no value)",
            _ => key,
        }
    }
}

/// YAML reads `{password: correct,horse}` as two keys, so one with no value may be a part of a
/// credential.
pub(super) fn valueless_keys(secret: &Manifest) -> BTreeSet<String> {
    let value = secret.to_value();
    let entries = SECTIONS.iter().filter_map(|section| value[section].as_object()).flatten();
    entries.filter(|(_, value)| value.is_null()).map(|(key, _)| key.clone()).collect()
}
