//! Finds where two answers differ.

use std::fmt;

use serde_json::Value;

/// How much of a value a report shows.
const SHOWN_CHARACTERS: usize = 400;

#[derive(Debug, PartialEq)]
pub(crate) struct Difference {
    pub path: String,
    pub reference: Option<Value>,
    pub crisp: Option<Value>,
}

pub(crate) fn differences(reference: &Value, crisp: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    descend("", Some(reference), Some(crisp), &mut found);
    found
}

fn descend(
    path: &str,
    reference: Option<&Value>,
    crisp: Option<&Value>,
    found: &mut Vec<Difference>,
) {
    let inner = |key: &dyn fmt::Display| {
        if path.is_empty() { key.to_string() } else { format!("{path}.{key}") }
    };
    match (reference, crisp) {
        _ if reference == crisp => {}
        (Some(Value::Object(left)), Some(Value::Object(right))) => {
            for key in left.keys().chain(right.keys().filter(|key| !left.contains_key(*key))) {
                descend(&inner(key), left.get(key), right.get(key), found);
            }
        }
        (Some(Value::Array(left)), Some(Value::Array(right))) if left.len() == right.len() => {
            for (index, (left, right)) in left.iter().zip(right).enumerate() {
                descend(&inner(&index), Some(left), Some(right), found);
            }
        }
        _ => found.push(Difference {
            path: path.to_owned(),
            reference: reference.cloned(),
            crisp: crisp.cloned(),
        }),
    }
}

/// A string without its quotes, and anything else as JSON.
pub(crate) fn plain(value: Option<&Value>) -> String {
    match value {
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
        None => "absent".to_owned(),
    }
}

pub(crate) fn abridged(text: &str) -> String {
    let text = text.replace('\n', "\\n");
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut left, mut right) = (plain(self.reference.as_ref()), plain(self.crisp.as_ref()));
        // Long values are shown from shortly before they part.
        let alike =
            left.chars().zip(right.chars()).take_while(|(left, right)| left == right).count();
        if alike > SHOWN_CHARACTERS / 2 {
            for text in [&mut left, &mut right] {
                *text =
                    "...".chars().chain(text.chars().skip(alike - SHOWN_CHARACTERS / 4)).collect();
            }
        }
        let (path, left, right) = (&self.path, abridged(&left), abridged(&right));
        if left.len() + right.len() < 60 {
            write!(formatter, "{path}: CRD {left}, crisp {right}")
        } else {
            write!(formatter, "{path}\n      CRD   {left}\n      crisp {right}")
        }
    }
}

#[test]
fn a_difference_is_found_at_its_path() {
    use serde_json::json;
    let found =
        differences(&json!({"a": [1, {"b": null}], "c": 1}), &json!({"a": [1, {}], "c": 1.0}));
    let found: Vec<String> = found.iter().map(ToString::to_string).collect();
    assert_eq!(found, ["a.1.b: CRD null, crisp absent", "c: CRD 1, crisp 1.0"]);
}
