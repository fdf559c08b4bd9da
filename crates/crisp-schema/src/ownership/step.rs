//! One step of the path to a field.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crisp_api::{Quoted, Shown, json};
use serde_json::{Map, Value};

use super::go_text::{self, Plain, joined};

/// A step, held as its one spelling in FieldsV1: `f:name`, `k:{"key":1}`, `v:"value"` or `i:0`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Step(String);

/// Text that is not FieldsV1.
#[derive(Debug)]
pub(super) struct Unreadable;

impl Step {
    pub(super) fn field(name: &str) -> Self {
        Self(["f:", name].concat())
    }

    /// The item of a map list that has these keys.
    pub(super) fn keyed(keys: &BTreeMap<&str, &Value>) -> Self {
        Self(format!("k:{}", go_text::step_json(keys)))
    }

    /// The item of a set.
    pub(super) fn valued(value: &Value) -> Self {
        Self(format!("v:{}", go_text::step_json(value)))
    }

    /// `None` for a kind of step that a later Kubernetes may add.
    pub(super) fn parse(text: &str) -> Result<Option<Self>, Unreadable> {
        let (prefix, rest) = text.split_at_checked(2).ok_or(Unreadable)?;
        let document = || {
            let mut value: Value = serde_json::from_str(rest).map_err(|_| Unreadable)?;
            json::normalize_numbers(&mut value);
            Ok(value)
        };
        Ok(Some(match prefix {
            "f:" => Self(text.to_owned()),
            "v:" => Self::valued(&document()?),
            "k:" => {
                let keys = document().ok().filter(Value::is_object).ok_or(Unreadable)?;
                Self(format!("k:{}", go_text::step_json(&keys)))
            }
            "i:" => Self(format!("i:{}", rest.parse::<i64>().map_err(|_| Unreadable)?)),
            _ if prefix.ends_with(':') => return Ok(None),
            _ => return Err(Unreadable),
        }))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn field_name(&self) -> Option<&str> {
        self.0.strip_prefix("f:")
    }

    /// What the step says, for the messages that show it.
    pub(super) fn meaning(&self) -> Meaning<'_> {
        let (prefix, rest) = self.0.split_at(2);
        match prefix {
            "f:" => Meaning::Field(rest),
            "k:" => Meaning::Keys(serde_json::from_str(rest).unwrap_or_default()),
            "v:" => Meaning::Value(serde_json::from_str(rest).unwrap_or_default()),
            _ => Meaning::Index(rest.parse().unwrap_or_default()),
        }
    }
}

pub(super) enum Meaning<'a> {
    Field(&'a str),
    Keys(Map<String, Value>),
    Value(Value),
    Index(i64),
}

/// The API server reads the numbers of a stored step as floats, so a million prints as `1e+06`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numbers {
    AsSent,
    AsStored,
}

impl Meaning<'_> {
    /// `.name`, `[key=1]`, `[="value"]` or `[0]`.
    pub(super) fn text(&self, numbers: Numbers) -> String {
        match self {
            Self::Field(name) => format!(".{name}"),
            Self::Keys(keys) => {
                let keys = keys.iter().map(|(name, key)| format!("{name}={}", text(key, numbers)));
                format!("[{}]", joined(keys, ","))
            }
            Self::Value(value) => format!("[={}]", text(value, numbers)),
            Self::Index(index) => format!("[{index}]"),
        }
    }

    /// The order in which messages list steps.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Field(left), Self::Field(right)) => left.cmp(right),
            (Self::Keys(left), Self::Keys(right)) => left
                .iter()
                .zip(right)
                .map(|(left, right)| left.0.cmp(right.0).then_with(|| order(left.1, right.1)))
                .find(|order| order.is_ne())
                .unwrap_or_else(|| left.len().cmp(&right.len())),
            (Self::Value(left), Self::Value(right)) => order(left, right),
            (Self::Index(left), Self::Index(right)) => left.cmp(right),
            _ => self.rank().cmp(&other.rank()),
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Field(_) => 0,
            Self::Keys(_) => 1,
            Self::Value(_) => 2,
            Self::Index(_) => 3,
        }
    }
}

fn text(value: &Value, numbers: Numbers) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::String(text) => Quoted(text).to_string(),
        Value::Number(number) if numbers == Numbers::AsStored => {
            Shown(&number.as_f64().into()).to_string()
        }
        Value::Bool(_) | Value::Number(_) => Plain(value).to_string(),
        Value::Array(items) => {
            format!("[{}]", joined(items.iter().map(|item| text(item, numbers)), ","))
        }
        Value::Object(fields) => joined(
            fields.iter().map(|(name, field)| format!("{name}={}", text(field, numbers))),
            "",
        ),
    }
}

fn order(left: &Value, right: &Value) -> Ordering {
    let rank = |value: &Value| match value {
        Value::Number(_) => 0,
        Value::String(_) => 1,
        Value::Bool(_) => 2,
        Value::Array(_) => 3,
        Value::Object(_) => 4,
        Value::Null => 5,
    };
    let number = |value: &Value| value.as_f64().unwrap_or_default();
    rank(left)
        .cmp(&rank(right))
        .then_with(|| number(left).total_cmp(&number(right)))
        .then_with(|| left.as_str().cmp(&right.as_str()))
        .then_with(|| left.as_bool().cmp(&right.as_bool()))
}
