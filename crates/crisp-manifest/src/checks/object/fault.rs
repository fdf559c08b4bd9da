//! A finding in the making, and the way from the API server's name for a field to its place in the
//! text.

use crisp_api::document::{FieldPath, Segment};
use crisp_api::{FieldError, suggest};
use serde_json::Value;

use crate::fields::lookup;
use crate::finding::{Check, Finding, Level};
use crate::manifest::Manifest;
use crate::sops;

const RULES_NOT_RUN: &str = "some validation rules were not checked";

pub(super) struct Fault {
    pub(super) check: Check,
    pub(super) level: Level,
    pub(super) field: FieldPath,
    /// The field as the message spells it.
    name: String,
    message: String,
}

impl Fault {
    pub(super) fn new(check: Check, field: FieldPath, message: String) -> Self {
        Self { check, level: Level::Error, name: field.to_string(), field, message }
    }

    /// In the server's words, of a field that is known.
    pub(super) fn at(check: Check, field: FieldPath, error: &FieldError) -> Self {
        let (name, message) = match error.field.as_str() {
            FieldError::NO_FIELD | "" => (String::new(), error.body()),
            name => (name.to_owned(), error.to_string()),
        };
        Self { check, level: Level::Error, field, name, message }
    }

    /// In the server's words, of a field that is to be found in the object as it was `written`.
    pub(super) fn of(check: Check, error: &FieldError, written: &Value) -> Self {
        // What `oneOf` and its like say of a field starts with its name in quotes.
        let quoted = error.detail.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let name = match (error.field.as_str(), quoted) {
            (FieldError::NO_FIELD, Some((name, _))) if check == Check::Schema => name,
            (FieldError::NO_FIELD, _) => "",
            (name, _) => name,
        };
        let mut field = resolve(name, written);
        if check == Check::Metadata {
            field = with_culprit(field, error, written);
        }
        Self::at(check, field, error)
    }

    /// `name` is how the server spells the field, and `known` are those that could stand in its
    /// place.
    pub(super) fn unknown_field<'a>(
        field: FieldPath,
        name: String,
        known: impl IntoIterator<Item = &'a String>,
    ) -> Self {
        let mut message = format!("unknown field \"{name}\"");
        if let Some(Segment::Key(key)) = field.segments().last()
            && let Some(nearest) = suggest::nearest(key, known)
        {
            message += &format!("; did you mean {nearest:?}?");
        }
        Self { name, ..Self::new(Check::UnknownField, field, message) }
    }

    #[must_use]
    pub(super) fn at_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// It says only that other faults kept the CEL rules from running.
    pub(super) fn only_follows(&self) -> bool {
        self.name.is_empty() && self.message.contains(RULES_NOT_RUN)
    }

    /// Whether it judges a value that SOPS encrypted, of which nothing is known.
    pub(super) fn rests_on_ciphertext(&self, written: &Value) -> bool {
        let Some(value) = lookup(written, &self.field) else { return false };
        let judges_parts = matches!(self.check, Check::Cel | Check::Selector | Check::Definition)
            || self.name.is_empty();
        match self.check {
            Check::UnknownField => false,
            _ if self.only_follows() => true,
            _ if judges_parts => sops::any_value(value, &sops::is_masked),
            _ => sops::is_masked(value),
        }
    }

    pub(super) fn into_finding(self, object: &Manifest) -> Finding {
        let finding = Finding::about(object, self.check, self.level, &self.field, self.message);
        Finding { path: self.name, ..finding }
    }
}

/// Reads `spec.limits[example.com/gpu]` or `spec.limits.example.com/gpu`.
/// Keys may hold dots, so the object decides.
pub(super) fn resolve(mut name: &str, mut value: &Value) -> FieldPath {
    let mut segments = Vec::new();
    while let Some((segment, inner, rest)) = step(name, value) {
        segments.push(segment);
        (name, value) = (rest, inner);
    }
    segments.extend_from_slice(FieldPath::from(name).segments());
    segments.into_iter().collect()
}

/// The first segment of `name` that `value` has, what it leads to, and the rest of the name.
fn step<'n, 'v>(name: &'n str, value: &'v Value) -> Option<(Segment, &'v Value, &'n str)> {
    if name.is_empty() {
        return None;
    }
    let member = |key: &str, rest: &'n str| match value {
        Value::Array(items) => {
            let index = key.parse().ok()?;
            Some((Segment::Index(index), items.get(index)?, rest))
        }
        _ => Some((Segment::Key(key.to_owned()), value.as_object()?.get(key)?, rest)),
    };
    if let Some(name) = name.strip_prefix('[') {
        return name.match_indices(']').find_map(|(end, _)| member(&name[..end], &name[end + 1..]));
    }
    let name = name.strip_prefix('.').unwrap_or(name);
    let ends = name.match_indices(['.', '[']).map(|(end, _)| end).chain([name.len()]);
    ends.rev().find_map(|end| member(&name[..end], &name[end..]))
}

/// The server blames all of `metadata.labels` for one key or value.
fn with_culprit(field: FieldPath, error: &FieldError, written: &Value) -> FieldPath {
    let Some(blamed) = &error.value else { return field };
    let Some(Value::Object(entries)) = lookup(written, &field) else { return field };
    match entries.iter().find(|(key, value)| blamed == key.as_str() || blamed == *value) {
        Some((key, _)) => field.key(key),
        None => field,
    }
}
