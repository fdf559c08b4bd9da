//! What the `/scale` subresource demands of every object that is written.

use crisp_api::{FieldError, Shown, go};
use crisp_schema::Part;
use serde_json::{Map, Value};

use crate::ScaleSubresource;

impl ScaleSubresource {
    /// What would keep an object with these top-level fields from having a Scale.
    pub fn faults(&self, content: &Map<String, Value>, part: Part) -> Vec<FieldError> {
        let wanted = count_fault(content, &self.spec_replicas_path).filter(|_| part == Part::Whole);
        let observed = count_fault(content, &self.status_replicas_path);
        let selector =
            self.label_selector_path.as_ref().and_then(|path| selector_fault(content, path));
        [wanted, observed, selector].into_iter().flatten().collect()
    }
}

fn count_fault(content: &Map<String, Value>, path: &str) -> Option<FieldError> {
    let (count, detail) = match at(content, path) {
        Err(detail) => (0, detail),
        Ok(value) => match value?.as_i64() {
            None => (0, accessor_error(path, value?, "int64")),
            Some(count @ ..0) => (count, "should be a non-negative integer".to_owned()),
            Some(count) if count <= i32::MAX.into() => return None,
            Some(count) => (count, format!("should be less than or equal to {}", i32::MAX)),
        },
    };
    Some(FieldError::invalid(path, count, detail))
}

fn selector_fault(content: &Map<String, Value>, path: &str) -> Option<FieldError> {
    let detail = match at(content, path) {
        Err(detail) => detail,
        Ok(value) => accessor_error(path, value.filter(|value| !value.is_string())?, "string"),
    };
    Some(FieldError::invalid(path, "", detail))
}

/// The value, unless it is absent or null. The error says what on the way to it is no object.
fn at<'a>(content: &'a Map<String, Value>, path: &str) -> Result<Option<&'a Value>, String> {
    let names: Vec<&str> = path.trim_start_matches('.').split('.').collect();
    let mut value = content.get(names[0]);
    for (depth, name) in names.iter().enumerate().skip(1) {
        value = match value {
            None | Some(Value::Null) => return Ok(None),
            Some(Value::Object(fields)) => fields.get(*name),
            Some(other) => {
                let reached = format!(".{}", names[..=depth].join("."));
                return Err(accessor_error(&reached, other, "map[string]interface{}"));
            }
        };
    }
    Ok(value.filter(|value| !value.is_null()))
}

fn accessor_error(path: &str, value: &Value, expected: &str) -> String {
    let (shown, found) = (printed(value), go::type_name(value));
    format!("{path} accessor error: {shown} is of the type {found}, expected {expected}")
}

/// As Go's `%v`.
fn printed(value: &Value) -> String {
    match value {
        Value::Null => "<nil>".to_owned(),
        Value::String(text) => text.clone(),
        Value::Bool(_) | Value::Number(_) => Shown(value).to_string(),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(printed)).join(" ")),
        Value::Object(fields) => {
            let pairs = fields.iter().map(|(key, value)| format!("{key}:{}", printed(value)));
            format!("map[{}]", Vec::from_iter(pairs).join(" "))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_of_the_wrong_type_is_shown_as_go_prints_it() {
        let value = json!([1_500_000.5, 1_500_000, {"a": null, "b": "c"}]);
        assert_eq!(printed(&value), "[1.5000005e+06 1500000 map[a:<nil> b:c]]");
    }
}
