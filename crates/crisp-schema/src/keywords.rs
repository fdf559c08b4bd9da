//! Checks a value against the OpenAPI keywords of its schema.
//!
//! A first pass only counts faults, so a valid object costs no text and no look at the stored one.
//! A second pass, if there were any, passes over what is unchanged and words the rest.

mod fault;
mod junctors;
mod scalars;

use std::collections::HashSet;

use crisp_api::FieldError;
use serde_json::{Map, Value};

use self::fault::Fault;
use crate::correlation::{OldItems, is_unchanged};
use crate::findings::Findings;
use crate::place::Place;
use crate::structural::{AdditionalProperties, Structural};

/// What the value under check is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    Object,
    /// Its messages name fields from `status` down.
    Status,
    /// The API server holds one to every format, and not to int-or-string.
    Default,
}

pub(crate) fn check(
    node: &Structural,
    value: &Value,
    old: Option<&Value>,
    subject: Subject,
) -> Vec<FieldError> {
    let mut checker = Checker { subject, faults: 0, errors: None };
    checker.value(node, value, None, &Place::Root);
    if checker.faults == 0 {
        return Vec::new();
    }
    checker = Checker { subject, faults: 0, errors: Some(Findings::default()) };
    checker.value(node, value, old, &Place::Root);
    let (mut errors, mut seen) = (checker.errors.unwrap_or_default().into_vec(), HashSet::new());
    errors.retain(|error| seen.insert(error.to_string()));
    errors
}

/// How much of a schema applied to a value. Of alternatives that all fail, the highest is reported.
type Score = usize;

struct Checker {
    subject: Subject,
    faults: usize,
    /// `None` while faults are only counted.
    errors: Option<Findings<FieldError>>,
}

impl Checker {
    fn report(&mut self, at: &Place, fault: Fault) {
        self.faults += 1;
        if let Some(errors) = &mut self.errors {
            errors.add(|| {
                fault.into_error(at, (self.subject == Subject::Status).then_some("status"))
            });
        }
    }

    fn value(
        &mut self,
        node: &Structural,
        value: &Value,
        old: Option<&Value>,
        at: &Place,
    ) -> Score {
        if old.is_some_and(|old| is_unchanged(node, value, old)) {
            return 0;
        }
        let mut score = self.value_type(node, value, at);
        if !value.is_null() {
            score += 4 + self.junctors(&node.validations, value, at);
        }
        score += match value {
            Value::String(text) => self.string(&node.validations, text, at),
            Value::Number(number) => self.number(&node.validations, number, at),
            Value::Array(items) => self.list(node, items, old, at),
            _ => 0,
        };
        self.enumeration(&node.validations.allowed, value, at);
        if let Value::Object(fields) = value {
            score += self.object(node, fields, old, at);
        }
        score
    }

    fn list(
        &mut self,
        node: &Structural,
        items: &[Value],
        old: Option<&Value>,
        at: &Place,
    ) -> Score {
        let mut score = 2;
        if let Some(child) = &node.items {
            let old_items = OldItems::new(node, old);
            for (index, item) in items.iter().enumerate() {
                let old = old_items.as_ref().and_then(|old_items| old_items.partner(item));
                score += self.value(child, item, old, &Place::Index(at, index));
            }
        }
        let count = items.len();
        if let Some(min) = node.validations.items.missed(count) {
            self.report(at, Fault::TooFew { count, min, of: "items" });
        }
        if let Some(max) = node.validations.items.exceeded(count) {
            self.report(at, Fault::TooMany { count, max });
        }
        score
    }

    fn object(
        &mut self,
        node: &Structural,
        fields: &Map<String, Value>,
        old: Option<&Value>,
        at: &Place,
    ) -> Score {
        let count = fields.len();
        if let Some(min) = node.validations.properties.missed(count) {
            self.report(at, Fault::TooFew { count, min, of: "properties" });
        }
        if let Some(max) = node.validations.properties.exceeded(count) {
            self.report(at, Fault::TooMany { count, max });
        }
        let mut score = 1;
        for (name, value) in fields {
            let (child, place) = match (node.properties.get(name), &node.additional_properties) {
                (Some(child), _) => (child, Place::Field(at, name)),
                (None, AdditionalProperties::Schema(child)) => (&**child, Place::Key(at, name)),
                (None, AdditionalProperties::Forbidden) => {
                    self.report(at, Fault::ForbiddenProperty(name));
                    continue;
                }
                (None, _) => continue,
            };
            let is_ratcheted = !(at.is_root() && matches!(name.as_str(), "apiVersion" | "kind"));
            let old = old.filter(|_| is_ratcheted).and_then(|old| old.get(name));
            score += self.value(child, value, old, &place);
        }
        for name in &node.validations.required {
            if !fields.contains_key(name) {
                self.report(&Place::Field(at, name), Fault::Required);
            }
        }
        score
    }
}
