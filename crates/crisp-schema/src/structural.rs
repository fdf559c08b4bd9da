//! A CRD's schema as a typed tree.

use std::collections::BTreeMap;

use serde_json::Value;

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
    pub(crate) validations: ValueValidations,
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
    pub(crate) required: Vec<String>,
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
}
