#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests may fail them too")]

mod conflicts;
mod crd;
mod files;
mod format;
mod naming;
mod refusals;
mod statement;

use crisp_api::document;
use crisp_projection::Projection;
use serde_json::{Value, json};

const TICKETS: &str = include_str!("tickets.yaml");

fn yaml(text: &str) -> Value {
    document::read_value(text.as_bytes()).unwrap().value
}

/// The tickets projection, with a merge patch applied to its spec.
fn manifest(patch: &Value) -> Value {
    let mut manifest = yaml(TICKETS);
    json_patch::merge(&mut manifest, &json!({"spec": patch}));
    manifest
}

fn tickets(patch: &str) -> Projection {
    serde_json::from_value(manifest(&yaml(patch))).unwrap()
}
