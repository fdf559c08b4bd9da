//! What is wrong with a manifest, as far as the manifest alone can tell.

use std::fmt;

use crisp_api::{names, suggest};
use serde_json::{Map, Value};

use super::annotations::{self, Annotations};
use super::field::{PASSWORD, REFERENCE, Wire};
use super::{Field, Kind, Shape, Target};
use crate::mapper::wire;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Unsupported,
    Invalid,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    pub(crate) fault: Fault,
    /// Such as `spec.cors[0].origin` or `metadata.annotations[KEY]`.
    pub(crate) path: String,
    /// Follows the path in a sentence. It never quotes a password.
    pub(crate) message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.path, self.message)
    }
}

impl Kind {
    /// Every unsupported or invalid annotation and field. A missing `spec` is `Value::Null`.
    pub(crate) fn problems(&self, annotations: &Annotations, spec: &Value) -> Vec<Problem> {
        let of_annotations =
            annotations.iter().filter_map(|(key, value)| annotations::problem(self, key, value));
        let mut found = Found(of_annotations.collect());
        found.0.extend(spec_problems(self.spec, spec));
        if matches!(spec["resourceID"].as_str(), Some("." | "..")) {
            found.invalid("spec.resourceID", "is not a name");
        }
        found.0
    }
}

/// Every unsupported or invalid field. A missing `spec` is `Value::Null`.
pub(crate) fn spec_problems(fields: &[Field], spec: &Value) -> Vec<Problem> {
    let (mut found, empty) = (Found(Vec::new()), Value::Object(Map::new()));
    found.object(fields, if spec.is_null() { &empty } else { spec }, "spec");
    found.0
}

/// Whether a manifest could hold `value` in `field`.
pub(crate) fn fits(field: &Field, value: &Value) -> bool {
    let mut found = Found(Vec::new());
    found.value(field, value, "");
    found.0.is_empty()
}

pub(super) fn unsupported(hint: Option<&str>) -> String {
    match hint {
        Some(hint) => format!("is not supported (did you mean {hint}?)"),
        None => "is not supported".to_owned(),
    }
}

pub(super) fn not_among(value: &str, choices: &[&str]) -> Option<String> {
    (!choices.contains(&value)).then(|| format!("is {value:?}; use one of {}", choices.join(", ")))
}

struct Found(Vec<Problem>);

impl Found {
    fn invalid(&mut self, path: &str, message: impl Into<String>) {
        let (path, message) = (path.to_owned(), message.into());
        self.0.push(Problem { fault: Fault::Invalid, path, message });
    }

    fn object(&mut self, fields: &[Field], value: &Value, path: &str) {
        let Some(members) = value.as_object() else {
            return self.invalid(path, "must be an object");
        };
        for name in members.keys().filter(|name| fields.iter().all(|field| field.name != *name)) {
            let path = format!("{path}.{name}");
            let message = match path.as_str() {
                "spec.deletionPolicy" => {
                    format!("is not supported; use the annotation {}", annotations::DELETION_POLICY)
                }
                "spec.bucketPolicyOnly" => unsupported(Some("uniformBucketLevelAccess")),
                _ => unsupported(suggest::nearest(name, fields.iter().map(|it| it.name))),
            };
            self.0.push(Problem { fault: Fault::Unsupported, path, message });
        }
        for field in fields {
            let (member, path) = (&value[field.name], format!("{path}.{}", field.name));
            if field.is_required && (member.is_null() || member == "") {
                self.invalid(&path, "is required");
            } else if !member.is_null() {
                self.value(field, member, &path);
            }
        }
    }

    fn value(&mut self, field: &Field, value: &Value, path: &str) {
        match (field.shape, value) {
            (Shape::Object(fields), _) => self.object(fields, value, path),
            (Shape::Reference(target), _) => self.reference(target, value, path),
            (Shape::Password, _) => self.password(value, path),
            (Shape::List(fields), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.object(fields, item, &format!("{path}[{index}]"));
                }
            }
            _ => {
                if let Some(complaint) = complaint(field, value) {
                    self.invalid(path, complaint);
                }
            }
        }
    }

    fn reference(&mut self, target: &Target, value: &Value, path: &str) {
        let before = self.0.len();
        self.object(REFERENCE, value, path);
        if self.0.len() > before {
            return;
        }
        let part = |name: &str| value[name].as_str().filter(|text| !text.is_empty());
        match (part("name"), part("namespace"), part("external")) {
            (Some(name), namespace, None) => {
                self.name(name, &format!("{path}.name"));
                if namespace.is_some_and(|namespace| !names::is_dns_label(namespace)) {
                    self.invalid(&format!("{path}.namespace"), "is not a namespace's name");
                }
            }
            (None, None, Some(external)) => {
                if (target.spell)(external, "project").is_none() {
                    let message = format!("is {external:?}; write {}", target.form);
                    self.invalid(&format!("{path}.external"), message);
                }
            }
            _ => {
                self.invalid(path, "must hold either name (with an optional namespace) or external")
            }
        }
    }

    fn password(&mut self, value: &Value, path: &str) {
        // With a comma and no quotes, a part of the password becomes a field's name.
        let is_known = |name: &String| PASSWORD.iter().any(|field| field.name == name);
        if value.as_object().is_some_and(|members| !members.keys().all(is_known)) {
            let message = "has a field other than value and valueFrom; put a password in quotes";
            let (path, message) = (path.to_owned(), message.to_owned());
            return self.0.push(Problem { fault: Fault::Unsupported, path, message });
        }
        self.object(PASSWORD, value, path);
        if value.is_object() && value["value"].is_null() == value["valueFrom"].is_null() {
            self.invalid(path, "must hold either value or valueFrom");
        } else if value["value"] == "" {
            self.invalid(&format!("{path}.value"), "is empty");
        }
        if let Some(name) = value["valueFrom"]["secretKeyRef"]["name"].as_str() {
            self.name(name, &format!("{path}.valueFrom.secretKeyRef.name"));
        }
    }

    fn name(&mut self, name: &str, path: &str) {
        if !names::is_dns_subdomain(name) {
            self.invalid(path, "is not the name of a Kubernetes object");
        }
    }
}

/// What is wrong with a value that has no fields of its own.
fn complaint(field: &Field, value: &Value) -> Option<String> {
    let expected = match (field.shape, value) {
        (Shape::Choice(choices), Value::String(text)) => return not_among(text, choices),
        (Shape::Text, Value::String(text)) => return text_complaint(field.wire, text),
        (Shape::Boolean, Value::Bool(_)) => return None,
        (Shape::Integer, _) if value.as_i64().is_some_and(|number| number >= 0) => return None,
        (Shape::TextList, Value::Array(items)) if items.iter().all(Value::is_string) => {
            return None;
        }
        (Shape::TextMap, Value::Object(map)) if map.values().all(Value::is_string) => return None,
        (Shape::Text, Value::Bool(_) | Value::Number(_)) => "a string; put it in quotes",
        (Shape::Text | Shape::Choice(_), _) => "a string",
        (Shape::Boolean, _) => "true or false",
        (Shape::Integer, _) => "a whole number, 0 or more",
        (Shape::TextList, _) => "a list of strings",
        (Shape::TextMap, _) => "a map of strings",
        _ => "a list",
    };
    Some(format!("must be {expected}"))
}

fn text_complaint(wire: Wire, text: &str) -> Option<String> {
    let example = match wire {
        _ if text.is_empty() => return None,
        Wire::Duration if wire::seconds(text).is_none() => "seconds, such as 600s",
        Wire::Time if text.parse::<jiff::Timestamp>().is_err() => {
            "a time, such as 2030-01-31T12:00:00Z"
        }
        _ => return None,
    };
    Some(format!("is {text:?}; write {example}"))
}
