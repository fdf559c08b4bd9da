//! A CRD's schema as a typed tree.

use std::collections::BTreeMap;

use crisp_cel::Regex;
use serde_json::Value;

use crate::formats::Format;
use crate::rules::Rule;

/// One node of a schema. The branches of `allOf`, `anyOf`, `oneOf` and `not` are nodes too.
#[derive(Debug, Default)]
pub(crate) struct Structural {
    /// Absent where any value will do: with `int_or_string` or `preserve_unknown_fields`.
    pub(crate) value_type: Option<Type>,
    pub(crate) properties: BTreeMap<String, Structural>,
    pub(crate) additional_properties: AdditionalProperties,
    pub(crate) items: Option<Box<Structural>>,
    /// Absent means atomic.
    pub(crate) list_type: Option<ListType>,
    pub(crate) list_map_keys: Vec<String>,
    /// Absent means granular.
    pub(crate) map_type: Option<MapType>,
    pub(crate) preserve_unknown_fields: bool,
    pub(crate) embedded_resource: bool,
    pub(crate) int_or_string: bool,
    pub(crate) nullable: bool,
    pub(crate) default: Option<Value>,
    pub(crate) validations: Box<ValueValidations>,
    pub(crate) rules: Vec<Rule>,
    /// Whether this node or one below it has rules, so that a walk may skip the rest.
    pub(crate) has_rules: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Array,
    Boolean,
    Integer,
    Number,
    Object,
    String,
}

#[derive(Debug, Default)]
pub(crate) enum AdditionalProperties {
    #[default]
    Absent,
    /// `additionalProperties: true`
    Any,
    /// `additionalProperties: false`
    Forbidden,
    Schema(Box<Structural>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ListType {
    Atomic,
    Map,
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MapType {
    Atomic,
    Granular,
}

/// The keywords that narrow a node's values and leave its shape alone.
#[derive(Debug, Default)]
pub(crate) struct ValueValidations {
    pub(crate) format: Option<Format>,
    pub(crate) allowed: Vec<Value>,
    pub(crate) minimum: Option<f64>,
    pub(crate) maximum: Option<f64>,
    pub(crate) exclusive_minimum: bool,
    pub(crate) exclusive_maximum: bool,
    pub(crate) multiple_of: Option<f64>,
    pub(crate) length: Count,
    pub(crate) pattern: Option<Regex>,
    pub(crate) items: Count,
    pub(crate) properties: Count,
    pub(crate) required: Vec<String>,
    pub(crate) all_of: Vec<Structural>,
    pub(crate) any_of: Vec<Structural>,
    pub(crate) one_of: Vec<Structural>,
    pub(crate) not: Option<Structural>,
}

/// Limits on the number of characters, items or properties. A CRD may give negative ones.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Count {
    pub(crate) min: Option<i64>,
    pub(crate) max: Option<i64>,
}

impl Type {
    pub(crate) const ALL: [Self; 6] =
        [Self::Array, Self::Boolean, Self::Integer, Self::Number, Self::Object, Self::String];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Array => "array",
            Self::Boolean => "boolean",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Object => "object",
            Self::String => "string",
        }
    }
}

impl Count {
    /// The lower limit, if `count` is under it.
    pub(crate) fn missed(self, count: usize) -> Option<i64> {
        self.min.filter(|&min| (count as i64) < min)
    }

    /// The upper limit, if `count` is over it.
    pub(crate) fn exceeded(self, count: usize) -> Option<i64> {
        self.max.filter(|&max| count as i64 > max)
    }
}

impl AdditionalProperties {
    pub(crate) fn schema(&self) -> Option<&Structural> {
        match self {
            Self::Schema(schema) => Some(schema),
            _ => None,
        }
    }
}

impl Structural {
    /// The schema of an object's field: its property, or else that of a map's values.
    pub(crate) fn field(&self, name: &str) -> Option<&Structural> {
        self.properties.get(name).or_else(|| self.additional_properties.schema())
    }

    /// The `type` keyword, or nothing.
    pub(crate) fn type_name(&self) -> &'static str {
        self.value_type.map_or("", Type::name)
    }
}

/// Whether every resource has this field, whatever its schema says.
pub(crate) fn is_resource_field(name: &str) -> bool {
    matches!(name, "apiVersion" | "kind" | "metadata")
}
