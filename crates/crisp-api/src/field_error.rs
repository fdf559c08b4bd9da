//! One fault in one field of an object: a cause of a 422.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Quoted, Shown};

/// The class of a fault, which a `Status` gives as the cause's reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CauseType {
    FieldValueNotFound,
    FieldValueRequired,
    FieldValueDuplicate,
    FieldValueInvalid,
    FieldValueNotSupported,
    FieldValueForbidden,
    FieldValueTooLong,
    FieldValueTooMany,
    FieldValueTypeInvalid,
    FieldManagerConflict,
    ResourceVersionTooLarge,
    NamespaceTerminating,
    InternalError,
}

impl CauseType {
    fn summary(self) -> &'static str {
        match self {
            Self::FieldValueNotFound => "Not found",
            Self::FieldValueRequired => "Required value",
            Self::FieldValueDuplicate => "Duplicate value",
            Self::FieldValueInvalid | Self::FieldValueTypeInvalid => "Invalid value",
            Self::FieldValueNotSupported => "Unsupported value",
            Self::FieldValueForbidden => "Forbidden",
            Self::FieldValueTooLong => "Too long",
            Self::FieldValueTooMany => "Too many",
            Self::FieldManagerConflict => "Conflict",
            Self::ResourceVersionTooLarge => "Too large resource version",
            Self::NamespaceTerminating => "Namespace terminating",
            Self::InternalError => "Internal error",
        }
    }
}

/// Displays as the API server words it: `spec.size: Invalid value: 0: must be positive`.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldError {
    pub cause: CauseType,
    pub field: String,
    /// The offending value, where the message shows it.
    pub value: Option<Value>,
    pub detail: String,
}

impl FieldError {
    /// What the API server writes for the field of a fault that has none.
    pub const NO_FIELD: &str = "<nil>";

    pub fn new(
        cause: CauseType,
        field: impl Into<String>,
        value: Option<Value>,
        detail: impl Into<String>,
    ) -> Self {
        Self { cause, field: field.into(), value, detail: detail.into() }
    }

    pub fn invalid(
        field: impl Into<String>,
        value: impl Into<Value>,
        detail: impl Into<String>,
    ) -> Self {
        Self::new(CauseType::FieldValueInvalid, field, Some(value.into()), detail)
    }

    pub fn required(field: impl Into<String>, detail: impl Into<String>) -> Self {
        Self::new(CauseType::FieldValueRequired, field, None, detail)
    }

    pub fn forbidden(field: impl Into<String>, detail: impl Into<String>) -> Self {
        Self::new(CauseType::FieldValueForbidden, field, None, detail)
    }

    pub fn too_long(field: impl Into<String>, max_bytes: usize) -> Self {
        let unit = if max_bytes == 1 { "byte" } else { "bytes" };
        Self::new(
            CauseType::FieldValueTooLong,
            field,
            None,
            format!("may not be more than {max_bytes} {unit}"),
        )
    }

    pub fn not_supported(
        field: impl Into<String>,
        value: impl Into<Value>,
        supported: &[impl AsRef<str>],
    ) -> Self {
        let supported: Vec<_> =
            supported.iter().map(|value| Quoted(value.as_ref()).to_string()).collect();
        let detail = format!("supported values: {}", supported.join(", "));
        Self::new(CauseType::FieldValueNotSupported, field, Some(value.into()), detail)
    }

    /// The message without the field in front.
    pub fn body(&self) -> String {
        let mut body = self.cause.summary().to_owned();
        if let Some(value) = &self.value {
            body += &format!(": {}", Shown(value));
        }
        if !self.detail.is_empty() {
            body += ": ";
            body += &self.detail;
        }
        body
    }

    /// Several errors as one message, each once.
    pub fn join(errors: &[Self]) -> String {
        let mut seen = std::collections::HashSet::new();
        let messages: Vec<_> =
            errors.iter().map(Self::to_string).filter(|text| seen.insert(text.clone())).collect();
        match messages.as_slice() {
            [only] => only.clone(),
            _ => format!("[{}]", messages.join(", ")),
        }
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.body())
    }
}

impl std::error::Error for FieldError {}
