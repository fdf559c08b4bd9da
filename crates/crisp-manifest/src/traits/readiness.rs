//! When an object is ready, and the states from which it will never be.

use std::fmt;
use std::sync::Arc;

use crisp_api::document::FieldPath;
use crisp_api::jsonpath::{JsonPath, JsonPathError};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fields::{as_text, items, text};
use crate::written::{Faults, OneOrMany};

/// Displays as what is awaited: `condition Serving to be True`.
#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Readiness {
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<Condition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    equals: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_equals: Option<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    failed: Vec<FailedState>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Condition {
    r#type: String,
    /// YAML reads a bare `True` as a boolean.
    status: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct FailedState {
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<Condition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    equals: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<OneOrMany<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    rejected: bool,
}

/// What a readiness or a failed state asks of an object.
enum Test<'a> {
    Condition(&'a Condition),
    Equals(&'a str, &'a Value),
    NotEquals(&'a str, &'a Value),
}

/// A failed state that an object is in.
#[derive(Debug, PartialEq)]
pub(crate) struct Failure<'a> {
    /// It follows the object's name: `failed: status.phase is NoDisk. Pick another class.`
    pub(crate) message: String,
    /// The entry of `status.conditions` that matched, which may say how old it is.
    pub(crate) condition: Option<&'a Value>,
}

impl Readiness {
    /// Whether the status is as new as the spec is for the caller to judge.
    pub(crate) fn is_met(&self, object: &Value) -> bool {
        match self.test() {
            Some(Test::Condition(wanted)) => wanted.find(object).is_some(),
            Some(Test::Equals(path, wanted)) => has_value(path, object, wanted),
            Some(Test::NotEquals(path, other)) => !has_value(path, object, other),
            None => false,
        }
    }

    fn test(&self) -> Option<Test<'_>> {
        let Self { condition, path, equals, not_equals, .. } = self;
        Test::of(condition.as_ref(), path.as_deref(), equals.as_ref(), not_equals.as_ref())
    }

    /// The entry of `status.conditions` that makes the object ready.
    pub(crate) fn condition<'a>(&self, object: &'a Value) -> Option<&'a Value> {
        self.condition.as_ref()?.find(object)
    }

    /// The failed states that match, in the order of writing.
    pub(crate) fn failures<'a>(&self, object: &'a Value) -> impl Iterator<Item = Failure<'a>> {
        self.failed.iter().filter_map(move |state| state.failure(object))
    }

    pub(super) fn checked(self, field: &FieldPath, faults: &mut Faults) -> Option<Arc<Self>> {
        let before = faults.0.len();
        match self.test() {
            Some(test) => test.check(field, faults),
            None => {
                faults.add(field, "give one of condition, path with equals, or path with notEquals")
            }
        }
        for (index, state) in self.failed.iter().enumerate() {
            state.check(&field.key("failed").index(index), faults);
        }
        (faults.0.len() == before).then(|| Arc::new(self))
    }
}

impl fmt::Display for Readiness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.test() {
            Some(Test::Condition(wanted)) => {
                write!(f, "condition {} to be {}", wanted.r#type, as_text(&wanted.status))
            }
            Some(Test::Equals(path, wanted)) => write!(f, "{path} to be {}", as_text(wanted)),
            Some(Test::NotEquals(path, other)) => write!(f, "{path} not to be {}", as_text(other)),
            None => Ok(()),
        }
    }
}

impl<'a> Test<'a> {
    /// `None` unless the fields spell exactly one form, as those of a checked trait do.
    fn of(
        condition: Option<&'a Condition>,
        path: Option<&'a str>,
        equals: Option<&'a Value>,
        not_equals: Option<&'a Value>,
    ) -> Option<Self> {
        match (condition, path, equals, not_equals) {
            (Some(condition), None, None, None) => Some(Self::Condition(condition)),
            (None, Some(path), Some(value), None) => Some(Self::Equals(path, value)),
            (None, Some(path), None, Some(value)) => Some(Self::NotEquals(path, value)),
            _ => None,
        }
    }

    fn check(&self, field: &FieldPath, faults: &mut Faults) {
        match self {
            Self::Condition(condition) => condition.check(&field.key("condition"), faults),
            Self::Equals(path, value) | Self::NotEquals(path, value) => {
                check_path(path, &field.key("path"), faults);
                if !is_scalar(value) {
                    faults.add(field, "compare with one string, number or boolean");
                }
            }
        }
    }
}

impl Condition {
    fn find<'a>(&self, object: &'a Value) -> Option<&'a Value> {
        items(&object["status"]["conditions"]).iter().find(|found| {
            text(&found["type"]) == self.r#type
                && as_text(&found["status"]).eq_ignore_ascii_case(&as_text(&self.status))
                && self.reason.as_deref().is_none_or(|reason| text(&found["reason"]) == reason)
        })
    }

    fn check(&self, field: &FieldPath, faults: &mut Faults) {
        if self.r#type.is_empty() {
            faults.add(field.key("type"), "name the condition, such as Ready");
        }
        if !is_scalar(&self.status) {
            faults.add(field.key("status"), "give one value, such as \"True\"");
        }
    }
}

impl FailedState {
    fn failure<'a>(&self, object: &'a Value) -> Option<Failure<'a>> {
        let mut quotes = Vec::<String>::new();
        let (state, condition) = if let Some(wanted) = &self.condition {
            let found = wanted.find(object)?;
            quotes.extend(["reason", "message"].map(|field| text(&found[field]).to_owned()));
            (format!("condition {} is {}", wanted.r#type, as_text(&found["status"])), Some(found))
        } else {
            let (path, wanted) = (self.path.as_deref()?, self.equals.as_ref()?);
            let found = read(path, object).filter(|_| has_value(path, object, wanted))?;
            (format!("{path} is {found}"), None)
        };
        for path in self.message.iter().flat_map(OneOrMany::as_slice) {
            quotes.extend(read(path, object).filter(|quote| !quotes.contains(quote)));
        }
        quotes.retain(|quote| !quote.is_empty());
        let verdict = if self.rejected { "spec rejected" } else { "failed" };
        let quoted =
            if quotes.is_empty() { String::new() } else { format!(" ({})", quotes.join(": ")) };
        let hint = self.hint.as_ref().map(|hint| format!(" {}", hint.trim())).unwrap_or_default();
        Some(Failure { message: format!("{verdict}: {state}{quoted}.{hint}"), condition })
    }

    fn check(&self, field: &FieldPath, faults: &mut Faults) {
        match Test::of(self.condition.as_ref(), self.path.as_deref(), self.equals.as_ref(), None) {
            Some(Test::Condition(_)) if self.rejected => {
                faults.add(field.key("rejected"), "only a state with a path can be rejected");
            }
            Some(test) => test.check(field, faults),
            None => faults.add(field, "give either condition, or path with equals"),
        }
        for (field, path) in self.message.iter().flat_map(|it| it.entries(field.key("message"))) {
            check_path(path, &field, faults);
        }
    }
}

fn check_path(path: &str, field: &FieldPath, faults: &mut Faults) {
    let remedy = "write one such as status.phase";
    match parse(path) {
        Err(cause) => faults.add(field, format!("{path:?} is not a path ({cause}); {remedy}")),
        Ok(_) if path.trim_matches(['.', ' ']).is_empty() => {
            faults.add(field, format!("the path is empty; {remedy}"));
        }
        Ok(_) => {}
    }
}

fn parse(path: &str) -> Result<JsonPath, JsonPathError> {
    JsonPath::parse(&format!(".{}", path.strip_prefix('.').unwrap_or(path)))
}

fn read(path: &str, object: &Value) -> Option<String> {
    parse(path).ok()?.first(object).filter(|found| !found.is_null()).map(as_text)
}

/// YAML reads a bare `True` as a boolean, which so matches in any case.
fn has_value(path: &str, object: &Value, wanted: &Value) -> bool {
    read(path, object).is_some_and(|found| match wanted {
        Value::Bool(_) => found.eq_ignore_ascii_case(&as_text(wanted)),
        _ => found == as_text(wanted),
    })
}

fn is_scalar(value: &Value) -> bool {
    value.is_string() || value.is_number() || value.is_boolean()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn readiness(written: Value) -> Readiness {
        serde_json::from_value(written).unwrap()
    }

    #[test]
    fn values_compare_as_text_and_an_absent_one_equals_nothing() {
        let object = json!({"status": {"replicas": 3, "up": "true", "conditions": [
            {"type": "Ready", "status": "False"}, {"type": "Serving", "status": "True"},
        ]}});
        for (written, is_met) in [
            (json!({"path": "status.replicas", "equals": "3"}), true),
            (json!({"path": ".status.up", "equals": true}), true),
            (json!({"path": "status.conditions[1].status", "equals": true}), true),
            (json!({"path": "status.replicas", "equals": 4}), false),
            (json!({"path": "status.phase", "equals": ""}), false),
            (json!({"path": "status.phase", "notEquals": "Pending"}), true),
            (json!({"path": "status.replicas", "notEquals": 3}), false),
            (json!({"condition": {"type": "Serving", "status": true}}), true),
            (json!({"condition": {"type": "Ready", "status": "True"}}), false),
            (json!({"condition": {"type": "Gone", "status": "False"}}), false),
        ] {
            assert_eq!(readiness(written.clone()).is_met(&object), is_met, "{written}");
        }
    }

    #[test]
    fn a_failure_quotes_the_status_and_gives_the_hint() {
        let readiness = readiness(json!({"path": "status.phase", "equals": "Up", "failed": [
            {"path": "status.phase", "equals": "NoDisk", "hint": "Pick another class."},
            {
                "path": "status.phase",
                "equals": "Bad",
                "rejected": true,
                "message": ["status.why", "status.no"],
            },
            {"condition": {"type": "Ready", "status": "False", "reason": "Denied"}},
        ]}));
        let failure = |status: Value| {
            readiness.failures(&json!({"status": status})).next().map(|failure| failure.message)
        };
        let not_ready = |reason| {
            let ready =
                json!({"type": "Ready", "status": "False", "reason": reason, "message": "no"});
            json!({"conditions": [ready]})
        };
        assert_eq!(
            failure(json!({"phase": "NoDisk"})).unwrap(),
            "failed: status.phase is NoDisk. Pick another class."
        );
        assert_eq!(
            failure(json!({"phase": "Bad", "why": "too big"})).unwrap(),
            "spec rejected: status.phase is Bad (too big)."
        );
        assert_eq!(
            failure(not_ready("Denied")).unwrap(),
            "failed: condition Ready is False (Denied: no)."
        );
        assert_eq!(failure(not_ready("Starting")), None);
    }
}
