//! Quick checks of crisp-schema. The parity suite compares far more with a real API server.
#![allow(clippy::unwrap_used, reason = "helpers of tests may fail them too")]

mod decoding;
mod limits;
mod loading;
mod validating;

use crisp_api::document;
use crisp_schema::{Part, Prior, Schema};
use serde_json::{Value, json};

fn yaml(text: &str) -> Value {
    document::read_value(text.as_bytes()).unwrap().value
}

/// The schema of an object whose `spec` has the given one.
fn with_spec(spec: Value) -> Value {
    json!({"type": "object", "properties": {"spec": spec}})
}

fn compile(spec: &str) -> Schema {
    Schema::compile(&with_spec(yaml(spec))).unwrap()
}

/// The errors of a write of `spec`, over `old` if there is one.
fn errors(schema: &Schema, spec: Value, old: Option<Value>) -> Vec<String> {
    let old = old.map(|old| json!({"spec": old}));
    let found =
        schema.validate(&json!({"spec": spec}), old.as_ref(), Part::Whole, Prior::default());
    found.errors.iter().map(ToString::to_string).collect()
}
