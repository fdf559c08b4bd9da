//! `spec.resource`: the kind that clients see.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::unless_empty;
use crate::Mapping;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Resource {
    pub group: String,
    pub version: String,
    pub kind: String,
    #[serde(default, deserialize_with = "unless_empty")]
    pub list_kind: Option<String>,
    pub plural: String,
    #[serde(default, deserialize_with = "unless_empty")]
    pub singular: Option<String>,
    #[serde(default)]
    pub short_names: Vec<String>,
    #[serde(default)]
    pub categories: Vec<String>,
    pub scope: Scope,
    pub schema: Option<Value>,
    pub schema_from: Option<SchemaFrom>,
    #[serde(default)]
    pub additional_printer_columns: Vec<PrinterColumn>,
    #[serde(default)]
    pub selectable_fields: Vec<SelectableField>,
    #[serde(default)]
    pub subresources: Subresources,
    #[serde(default)]
    pub conversion: Conversion,
    #[serde(default)]
    pub versions: Vec<Version>,
}

impl Resource {
    pub fn singular(&self) -> String {
        self.singular.clone().unwrap_or_else(|| self.kind.to_lowercase())
    }

    pub fn list_kind(&self) -> String {
        self.list_kind.clone().unwrap_or_else(|| format!("{}List", self.kind))
    }

    pub fn is_namespaced(&self) -> bool {
        self.scope == Scope::Namespaced
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Scope {
    Namespaced,
    Cluster,
}

/// The CRD whose schema is borrowed.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SchemaFrom {
    pub name: String,
    /// The CRD's storage version if not set.
    #[serde(default, deserialize_with = "unless_empty")]
    pub version: Option<String>,
    /// See [`ProjectionSpec::lend_schemas`](crate::ProjectionSpec::lend_schemas).
    #[serde(skip)]
    pub(crate) lent: Option<Arc<Value>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PrinterColumn {
    pub name: String,
    /// `integer`, `number`, `string`, `boolean` or `date`.
    pub r#type: String,
    pub json_path: String,
    #[serde(default)]
    pub format: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub priority: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SelectableField {
    pub json_path: String,
    #[serde(default, deserialize_with = "unless_empty")]
    pub column: Option<String>,
}

impl SelectableField {
    /// The field as a selector spells it: `spec.topic` for `.spec.topic`.
    pub fn selector(&self) -> &str {
        self.json_path.strip_prefix('.').unwrap_or(&self.json_path)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subresources {
    pub status: Option<StatusSubresource>,
    pub scale: Option<ScaleSubresource>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatusSubresource {}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ScaleSubresource {
    pub spec_replicas_path: String,
    pub status_replicas_path: String,
    #[serde(default, deserialize_with = "unless_empty")]
    pub label_selector_path: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Conversion {
    /// Every served version maps the same columns, with the same types and roles.
    #[default]
    RoundTrip,
    None,
}

/// A version besides the main one.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Version {
    pub name: String,
    pub served: Option<bool>,
    pub schema: Option<Value>,
    pub schema_from: Option<SchemaFrom>,
    pub mapping: Option<Mapping>,
    #[serde(default)]
    pub additional_printer_columns: Vec<PrinterColumn>,
}

impl Version {
    pub fn served(&self) -> bool {
        self.served.unwrap_or(true)
    }
}
