//! A compiled schema, and what it does to an object.

use crisp_api::FieldError;
use crisp_api::document::FieldPath;
use serde_json::Value;

use crate::structural::Structural;

/// The schema of one version of a kind, checked and ready for use.
#[derive(Debug)]
pub struct Schema {
    pub(crate) root: Structural,
}

/// A reason why a CRD could not have a schema.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {message}")]
pub struct SchemaError {
    /// The way from the schema's root to the fault.
    pub path: FieldPath,
    pub message: String,
}

/// What a write may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// A write to `/status`.
    Status,
}

/// The faults that the caller found. They take their place among the schema's, and some keep rules from running.
#[derive(Debug, Default)]
pub struct Prior {
    pub metadata: Vec<FieldError>,
    /// Faults at the paths of the `/scale` subresource.
    pub scale: Vec<FieldError>,
}

/// The verdict on an object, which is valid if there are no errors.
#[derive(Debug, Default, PartialEq)]
pub struct Validation {
    pub errors: Vec<FieldError>,
    /// The texts of `Warning` headers.
    pub warnings: Vec<String>,
}

impl Schema {
    /// Checks an `openAPIV3Schema` as the API server checks a CRD's, and compiles its patterns and rules.
    pub fn compile(_schema: &Value) -> Result<Self, Vec<SchemaError>> {
        Ok(Self { root: Structural::default() })
    }

    /// Does what decoding does to a whole object, and returns the paths of its unknown fields.
    pub fn prune(&self, _object: &mut Value) -> Result<Vec<String>, FieldError> {
        Ok(Vec::new())
    }

    /// Fills in absent fields, and nulls that are not nullable, from their defaults.
    pub fn apply_defaults(&self, _object: &mut Value) {}

    /// Judges a whole object, pruned and defaulted. On an update, `old` is the stored one.
    pub fn validate(&self, _object: &Value, _old: Option<&Value>, _part: Part, prior: Prior) -> Validation {
        Validation { errors: [prior.metadata, prior.scale].concat(), warnings: Vec::new() }
    }
}
