//! From a spec to Google's resource and back, by a kind's fields. It does no I/O.

mod merge;
pub(crate) mod path;
#[cfg(test)]
mod tests;
pub(crate) mod wire;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

pub(crate) use self::merge::unset_fields;
use crate::model::field::{self, Unset, Wire};
use crate::model::{Field, Kind, Shape};

pub(crate) const MANAGED_LABEL: &str = "managed-by-cnrm";
const LABELS: Field = field::text_map("labels");
const LABELS_PATH: &str = "metadata.labels";

/// A value that one place in the resource should have.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// In the manifest, such as `spec.settings.diskSize`.
    pub(crate) path: String,
    /// In the resource, such as `settings.dataDiskSizeGb`.
    pub(crate) rest: String,
    pub(crate) field: &'static Field,
    /// In Google's spelling. Null removes it.
    pub(crate) value: Value,
    /// Whether the field left the spec, and this is its default.
    is_reset: bool,
}

impl Change {
    /// Its entry in `status.appliedFields`, if it has one.
    pub(crate) fn applied_field(&self) -> Option<&String> {
        (!self.is_reset && self.path != LABELS_PATH).then_some(&self.path)
    }

    /// Notes that Google has made it. Whatever took the place of a dropped field is its default.
    pub(crate) fn record_reset(&self, applied: &mut BTreeSet<String>) {
        applied.retain(|path| !(self.is_reset && path::is_within(path, &self.path)));
    }

    fn is_needed(&self, live: &Value) -> bool {
        let current = path::get(live, &self.rest);
        if self.field.wire == Wire::Switch {
            return current.is_null() != self.value.is_null();
        }
        wire::canonical(self.field, current) != wire::canonical(self.field, &self.value)
    }
}

/// `resource` with the changes made.
pub(crate) fn changed<'a>(
    mut resource: Value,
    changes: impl IntoIterator<Item = &'a Change>,
) -> Value {
    for change in changes {
        path::set(&mut resource, &change.rest, change.value.clone());
    }
    resource
}

/// What an object asks for.
pub(crate) struct Desired<'a> {
    kind: &'static Kind,
    spec: &'a Value,
    unmanaged: &'a [String],
    /// Each field that is set, and the labels.
    settings: Vec<Change>,
    creation_defaults: Vec<Change>,
}

impl<'a> Desired<'a> {
    /// `spec` must be valid, with each reference replaced by its spelling.
    pub(crate) fn new(
        kind: &'static Kind,
        spec: &'a Value,
        labels: &BTreeMap<String, String>,
        unmanaged: &'a [String],
    ) -> Self {
        let (settings, creation_defaults) = Default::default();
        let mut desired = Self { kind, spec, unmanaged, settings, creation_defaults };
        desired.collect(kind.spec, spec, ("spec", ""), false);
        if let Some(rest) = kind.labels {
            let mut labels = labels.clone();
            labels.retain(|key, _| !key.contains('/'));
            labels.insert(MANAGED_LABEL.to_owned(), "true".to_owned());
            let (path, rest, value) = (LABELS_PATH.to_owned(), rest.to_owned(), json!(labels));
            desired.settings.push(Change { path, rest, field: &LABELS, value, is_reset: false });
        }
        desired
    }

    fn collect(&mut self, fields: &'static [Field], spec: &Value, at: (&str, &str), is_all: bool) {
        for field in fields {
            let Some(rest) = field.rest else { continue };
            let (path, rest) = (path::join(at.0, field.name), path::join(at.1, rest));
            let value = Some(&spec[field.name]).filter(|it| *it != "" || field.may_be_empty);
            let value = value.unwrap_or(&Value::Null);
            let change = |value| Change {
                path: path.clone(),
                rest: rest.clone(),
                field,
                value,
                is_reset: false,
            };
            match field.shape {
                Shape::Password => {}
                Shape::Object(members) => {
                    if field.wire == Wire::Switch && !value.is_null() {
                        self.settings.push(change(json!({})));
                    }
                    let is_all = field.wire == Wire::Complete && !value.is_null();
                    self.collect(members, value, (&path, &rest), is_all);
                }
                _ if !value.is_null() || is_all => {
                    self.settings.push(change(wire::encode(field, value)));
                }
                _ if field.is_creation_default => {
                    self.creation_defaults.push(change(wire::default(field)));
                }
                _ => {}
            }
        }
    }

    /// The request that creates the resource, unmanaged fields included.
    pub(crate) fn body(&self) -> Value {
        changed(json!({}), self.creation_defaults.iter().chain(&self.settings))
    }

    pub(crate) fn is_managed(&self, path: &str) -> bool {
        !self.unmanaged.iter().any(|unmanaged| path::is_within(path, unmanaged))
    }

    fn managed(&self) -> impl Iterator<Item = &Change> {
        self.settings.iter().filter(|setting| self.is_managed(&setting.path))
    }

    /// What `status.appliedFields` holds once the resource is as desired.
    pub(crate) fn applied_fields(&self) -> BTreeSet<String> {
        let paths = self.managed().map(|setting| &setting.path);
        paths.filter(|path| *path != LABELS_PATH).cloned().collect()
    }

    /// Changes whenever something that is compared does.
    pub(crate) fn digest(&self) -> String {
        digest(
            &[&json!(Vec::from_iter(self.managed().map(|it| (&it.path, &it.value)))).to_string()],
        )
    }

    /// What must change in `live`, given the fields that were applied before.
    pub(crate) fn changes(&self, live: &Value, applied: &BTreeSet<String>) -> Vec<Change> {
        let current = self.applied_fields();
        let dropped = applied.difference(&current).filter(|path| self.is_managed(path));
        let mut changes: Vec<_> = dropped.filter_map(|path| self.reset(path)).collect();
        changes.dedup_by(|one, other| one.path == other.path);
        changes.extend(self.managed().cloned());
        changes.retain(|it| it.is_needed(live) && !self.kind.adapter.tolerates(it, live));
        changes
    }

    /// The change that undoes a dropped field, or the object that went with it.
    fn reset(&self, dropped: &str) -> Option<Change> {
        let (mut fields, mut spec) = (self.kind.spec, self.spec);
        let (mut path, mut rest) = ("spec".to_owned(), String::new());
        for name in dropped.split('.').skip(1) {
            let field = fields.iter().find(|field| field.name == name)?;
            (path, rest) = (path::join(&path, name), path::join(&rest, field.rest?));
            spec = &spec[name];
            let is_removed = field.unset == Unset::Removed
                && spec.is_null()
                && !self.unmanaged.iter().any(|unmanaged| path::is_within(unmanaged, &path));
            match field.shape {
                Shape::Object(members) if !is_removed => fields = members,
                _ if field.unset == Unset::Kept => return None,
                _ => {
                    let value = wire::default(field);
                    return Some(Change { path, rest, field, value, is_reset: true });
                }
            }
        }
        None
    }
}

/// 128 bits of SHA-256, in hexadecimal.
pub(crate) fn digest(parts: &[&str]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, parts.join("\0").as_bytes());
    digest.as_ref().iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}
