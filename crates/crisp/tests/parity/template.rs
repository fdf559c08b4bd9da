//! Fills in the `$(...)` expressions of a case, for one side.

use std::collections::HashMap;

use serde_json::{Map, Value};

pub(crate) const ABSENT: &str = "$(absent)";
const JSON_OPENS: &str = "$(json ";

/// What names stand for: the case's own, and the answers saved so far.
#[derive(Default)]
pub(crate) struct Variables(HashMap<String, Value>);

impl Variables {
    pub(crate) fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.to_owned(), value.into());
    }

    /// An expression that means nothing here is left as it is.
    pub(crate) fn text(&self, template: &str) -> String {
        let (mut filled, mut rest) = (String::new(), template);
        while let Some((before, after)) = rest.split_once("$(") {
            filled.push_str(before);
            let known = after
                .split_once(')')
                .and_then(|(inner, after)| Some((self.evaluate(inner)?, after)));
            let (value, after) = known.unwrap_or(("$(".into(), after));
            filled.push_str(&value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            rest = after;
        }
        filled + rest
    }

    pub(crate) fn value(&self, template: &Value) -> Value {
        match template {
            Value::String(text) => {
                let only = text.strip_prefix("$(").and_then(|text| text.strip_suffix(')'));
                let only = only.filter(|inner| !inner.contains(')'));
                only.and_then(|inner| self.evaluate(inner))
                    .unwrap_or_else(|| self.text(text).into())
            }
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => {
                let fields = fields.iter().map(|(key, field)| (self.text(key), self.value(field)));
                Value::Object(fields.collect())
            }
            other => other.clone(),
        }
    }

    fn evaluate(&self, expression: &str) -> Option<Value> {
        if let Some(arguments) = expression.strip_prefix("repeat ") {
            let (count, text) = arguments.split_once(' ')?;
            return Some(text.repeat(count.parse().ok()?).into());
        }
        let mut segments = expression.split('.');
        let root = self.0.get(segments.next()?)?;
        let pointer: String = segments.flat_map(|segment| ["/", segment]).collect();
        root.pointer(&pointer).cloned()
    }
}

/// Merges objects, and unlike a merge patch keeps a `null`.
pub(crate) fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            for (key, value) in top {
                overlay(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, top) => *base = top,
    }
}

pub(crate) fn without_absent(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_absent).collect(),
        Value::Object(fields) => {
            let present = fields.into_iter().filter(|(_, field)| field != ABSENT);
            Value::Object(
                present.map(|(key, field)| (key, without_absent(field))).collect::<Map<_, _>>(),
            )
        }
        other => other,
    }
}

/// JSON, with each `$(json TEXT)` replaced by its text.
pub(crate) fn to_json(value: &Value) -> String {
    let list = |parts: Vec<String>| parts.join(",");
    match value {
        Value::String(text) => {
            let literal = text.strip_prefix(JSON_OPENS).and_then(|text| text.strip_suffix(')'));
            literal.map_or_else(|| value.to_string(), str::to_owned)
        }
        Value::Array(items) => format!("[{}]", list(items.iter().map(to_json).collect())),
        Value::Object(fields) => {
            let field = |(key, field): (&String, _)| {
                format!("{}:{}", Value::from(key.as_str()), to_json(field))
            };
            format!("{{{}}}", list(fields.iter().map(field).collect()))
        }
        other => other.to_string(),
    }
}
