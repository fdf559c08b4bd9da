//! A built-in object against its bundled types. As in Go, null means unset.

use std::collections::HashSet;
use std::sync::LazyLock;

use crisp_api::document::{FieldPath, Segment};
use crisp_api::quantity::Quantity;
use crisp_api::{CauseType, FieldError, Object, formats, go};
use serde_json::{Map, Value, json};

use super::fault::Fault;
use super::{metadata, selectors};
use crate::finding::{Check, Level};
use crate::kinds::built_in::{self, Form, Type, Types};
use crate::manifest::Manifest;

/// Every kind has the same metadata, and this one has little else.
static CONFIG_MAP: LazyLock<Option<Types>> =
    LazyLock::new(|| built_in::entries().find(|entry| entry.kind == "ConfigMap")?.unpack().ok());

/// Server-side apply refuses a keyed list with repeats, which other writes let pass.
pub(super) fn check(
    object: &Manifest,
    value: &Value,
    types: &Types,
    for_apply: bool,
) -> Vec<Fault> {
    let mut walk = Walk::new(object, types);
    walk.repeat_level = if for_apply { Level::Error } else { Level::Warning };
    walk.value(0, value);
    let mut faults = walk.faults;
    if let Some((metadata, _)) = metadata::decode(value["metadata"].clone(), object.id()) {
        let errors = metadata::validate_built_in(&metadata, object.id());
        faults.extend(errors.iter().map(|error| Fault::of(Check::Metadata, error, value)));
    }
    faults.extend(selectors::of_kind(object, value));
    faults
}

/// The wrong types and unknown fields in any object's own metadata.
pub(super) fn misfits_in_metadata(object: &Manifest) -> Vec<Fault> {
    let Some(types) = CONFIG_MAP.as_ref() else { return Vec::new() };
    let only_metadata = json!({"metadata": object.to_value()["metadata"].take()});
    let mut walk = Walk::new(object, types);
    walk.value(0, &only_metadata);
    walk.faults.retain(|fault| matches!(fault.check, Check::Metadata | Check::UnknownField));
    walk.faults
}

#[derive(Clone, Copy, PartialEq)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

struct Walk<'a> {
    types: &'a [Type],
    way: Vec<Step<'a>>,
    is_secret: bool,
    is_in_metadata: bool,
    repeat_level: Level,
    faults: Vec<Fault>,
}

impl<'a> Walk<'a> {
    fn new(object: &Manifest, types: &'a Types) -> Self {
        let (is_secret, repeat_level) = (object.is("", "Secret"), Level::Warning);
        Self {
            types: &types.0,
            way: Vec::new(),
            is_secret,
            is_in_metadata: false,
            repeat_level,
            faults: Vec::new(),
        }
    }

    fn value(&mut self, type_index: usize, value: &'a Value) {
        let Some(expected) = self.types.get(type_index).filter(|_| !value.is_null()) else {
            return;
        };
        if let Some(detail) = misfit(expected.form, value) {
            let in_metadata = self.is_in_metadata || expected.form == Form::Metadata;
            let check = if in_metadata { Check::Metadata } else { Check::Schema };
            // A number may not look as it was written: `1.0` is 1, and `0755` is 493.
            let is_respelled = expected.form == Form::String && value.is_number();
            let shown = !(self.is_secret || is_respelled || value.is_object() || value.is_array());
            let value = shown.then(|| value.clone());
            let cause = CauseType::FieldValueTypeInvalid;
            return self.report(check, |field| FieldError::new(cause, field, value, detail));
        }
        match value {
            Value::Object(fields) => {
                let was_in_metadata = self.is_in_metadata;
                self.is_in_metadata |= expected.form == Form::Metadata;
                self.object(expected, fields, value);
                self.is_in_metadata = was_in_metadata;
            }
            Value::Array(items) => self.list(expected, items),
            Value::String(text) if !expected.choices.is_empty() => self.choice(expected, text),
            _ => {}
        }
    }

    fn inside(&mut self, step: Step<'a>, visit: impl FnOnce(&mut Self)) {
        self.way.push(step);
        visit(self);
        self.way.pop();
    }

    fn object(&mut self, expected: &'a Type, fields: &'a Map<String, Value>, whole: &Value) {
        for (key, value) in fields {
            if self.is_secret && !self.is_in_metadata && !crate::secret_sources::is_valid_key(key) {
                let message = "a key here is not valid; does its colon lack a space?".to_owned();
                self.faults.push(Fault::new(Check::Schema, self.path(), message));
                continue;
            }
            self.inside(Step::Key(key), |walk| match (&expected.fields, expected.inner) {
                (Some(known), _) => match known.get(key) {
                    Some(field_type) => walk.value(*field_type, value),
                    None => {
                        let (field, name) = (walk.path(), walk.path().to_string());
                        walk.faults.push(Fault::unknown_field(field, name, known.keys()));
                    }
                },
                (None, Some(inner)) => walk.value(inner, value),
                (None, None) => {}
            });
        }
        if self.is_in_status() {
            return;
        }
        for key in expected.required.iter().filter(|key| whole[key].is_null()) {
            self.inside(Step::Key(key), |walk| {
                walk.report(Check::Schema, |field| FieldError::required(field, ""));
            });
        }
        match expected.form {
            Form::Selector => self.faults.extend(selectors::validate(whole, &self.path())),
            Form::Metadata if self.way.len() > 1 => self.embedded_metadata(whole),
            _ => {}
        }
    }

    fn list(&mut self, expected: &Type, items: &'a [Value]) {
        let Some(inner) = expected.inner else { return };
        let keys = expected.keys.as_ref().filter(|_| items.len() > 1 && !self.is_in_status());
        let mut seen = HashSet::new();
        for (index, item) in items.iter().enumerate() {
            self.inside(Step::Index(index), |walk| {
                walk.value(inner, item);
                let Some(keys) = keys else { return };
                let part = |(key, default): (&String, &Value)| {
                    let value = item.get(key).filter(|value| !value.is_null());
                    (key.clone(), value.unwrap_or(default).clone())
                };
                let identity = match keys.len() {
                    0 => item.clone(),
                    _ => Value::Object(keys.iter().map(part).collect()),
                };
                if let Some(identity) = seen.replace(identity) {
                    walk.repeat(identity);
                }
            });
        }
    }

    fn repeat(&mut self, identity: Value) {
        let (field, cause) = (self.path(), CauseType::FieldValueDuplicate);
        let error = FieldError::new(cause, field.to_string(), Some(identity), "");
        self.faults.push(Fault::at(Check::ListUnique, field, &error).at_level(self.repeat_level));
    }

    fn choice(&mut self, expected: &Type, text: &str) {
        let is_listed = expected.choices.iter().any(|choice| choice == text);
        if !is_listed && !text.is_empty() && !self.is_in_status() {
            self.report(Check::Schema, |field| {
                FieldError::not_supported(field, text, &expected.choices)
            });
        }
    }

    /// A template's labels and annotations. The server does not look at the rest.
    fn embedded_metadata(&mut self, metadata: &Value) {
        let metadata =
            json!({"labels": metadata["labels"], "annotations": metadata["annotations"]});
        let template = json!({"metadata": metadata});
        let Ok(decoded) = Object::decode(template.clone()) else { return };
        for error in decoded.object.metadata.validate_embedded() {
            let inner = Fault::of(Check::Metadata, &error, &template).field;
            let path = self.path();
            let field = path.segments().iter().chain(inner.segments().iter().skip(1)).cloned();
            let name = error.field.replacen("metadata", &path.to_string(), 1);
            let error = FieldError { field: name, ..error };
            self.faults.push(Fault::at(Check::Metadata, field.collect(), &error));
        }
    }

    /// The server decodes a status and then drops it, so only its types and names matter.
    fn is_in_status(&self) -> bool {
        self.way.contains(&Step::Key("status"))
    }

    fn report(&mut self, check: Check, error: impl FnOnce(String) -> FieldError) {
        let field = self.path();
        let error = error(field.to_string());
        self.faults.push(Fault::at(check, field, &error));
    }

    fn path(&self) -> FieldPath {
        let segment = |step: &Step| match *step {
            Step::Key(key) => Segment::Key(key.to_owned()),
            Step::Index(index) => Segment::Index(index),
        };
        self.way.iter().map(segment).collect()
    }
}

/// What the value should have been, with the remedy if YAML's reading of it is the likely cause.
fn misfit(form: Form, value: &Value) -> Option<String> {
    let is_int32 = || value.as_i64().is_some_and(|number| i32::try_from(number).is_ok());
    let is_text = |fits: fn(&str) -> bool| value.as_str().is_some_and(fits);
    let (fits, expected) = match form {
        Form::Any => return None,
        Form::Array => (value.is_array(), "a list"),
        Form::Object | Form::Metadata | Form::Selector => (value.is_object(), "an object"),
        Form::Boolean => (value.is_boolean(), "true or false"),
        Form::String => (value.is_string(), "a string"),
        Form::Number => (value.is_number(), "a number"),
        Form::Integer => (value.is_i64(), "an integer"),
        Form::Int32 => (is_int32(), "an integer of 32 bits"),
        Form::IntOrString => (value.is_string() || is_int32(), "an integer or a string"),
        Form::Bytes => (is_text(|text| go::decode_base64(text).is_some()), "base64"),
        Form::Time => (
            is_text(|text| formats::parse_rfc3339(text).is_ok()),
            "a time, such as 2024-05-01T09:00:00Z",
        ),
        Form::Quantity => (
            value.is_number() || is_text(|text| text.trim().parse::<Quantity>().is_ok()),
            "a quantity, such as 100m, 64Mi or 1G",
        ),
    };
    if fits {
        return None;
    }
    let remedy = match (form, value) {
        (Form::String, Value::Bool(_)) => {
            "; put it in quotes, since YAML reads y, n, yes, no, on and off as booleans"
        }
        (Form::String, Value::Number(_)) => "; put it in quotes",
        (Form::Boolean | Form::Integer | Form::Int32 | Form::Number, Value::String(text))
            if text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok() =>
        {
            "; write it without quotes"
        }
        (Form::Array, _) => "; start each item with \"- \"",
        _ => "",
    };
    Some(format!("must be {expected}{remedy}"))
}
