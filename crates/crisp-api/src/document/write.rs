//! YAML that kubectl, and the reader beside this, read back as the same value.

use serde_json::Value;

pub fn to_yaml(value: &Value) -> String {
    // JSON is YAML too.
    serde_saphyr::to_string(value).unwrap_or_else(|_| format!("{value}\n"))
}
