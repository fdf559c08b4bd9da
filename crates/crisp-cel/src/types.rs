//! The types that the checker reasons about.

use std::{fmt, sync::Arc};

use crate::ObjectType;

/// A CEL type. It prints as the API server prints it in a compile error.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Type {
    /// Any type, decided at run time.
    Dyn,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Timestamp,
    Duration,
    List(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    Optional(Arc<Type>),
    Object(Arc<ObjectType>),
    /// A type that only functions can look into, such as `kubernetes.URL`.
    Opaque(&'static str),
    /// The type of a type, such as that of the expression `int`.
    Meta(Arc<Type>),
    /// In a function's signature: any type, the same wherever the number is the same.
    Parameter(usize),
    /// The type of an expression that has been refused, which fits anywhere.
    #[doc(hidden)]
    Error,
}

impl Type {
    pub fn list(item: Type) -> Self {
        Self::List(Arc::new(item))
    }

    pub fn map(key: Type, value: Type) -> Self {
        Self::Map(Arc::new(key), Arc::new(value))
    }

    pub fn optional(value: Type) -> Self {
        Self::Optional(Arc::new(value))
    }

    pub(crate) fn is_dyn_or_error(&self) -> bool {
        matches!(self, Self::Dyn | Self::Error)
    }

    /// The same type with `change` applied to each type directly inside it.
    pub(crate) fn map_inner(&self, mut change: impl FnMut(&Type) -> Type) -> Type {
        match self {
            Self::List(item) => Self::list(change(item)),
            Self::Map(key, value) => Self::map(change(key), change(value)),
            Self::Optional(value) => Self::optional(change(value)),
            Self::Meta(inner) => Self::Meta(Arc::new(change(inner))),
            _ => self.clone(),
        }
    }

    /// The name that `type(x)` has at run time, where parameters are forgotten.
    pub(crate) fn runtime_name(&self) -> &str {
        match self {
            Self::Dyn | Self::Parameter(_) => "dyn",
            Self::Null => "null_type",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Timestamp => "google.protobuf.Timestamp",
            Self::Duration => "google.protobuf.Duration",
            Self::List(_) => "list",
            Self::Map(..) => "map",
            Self::Optional(_) => "optional_type",
            Self::Object(object) => object.name(),
            Self::Opaque(name) => name,
            Self::Meta(_) => "type",
            Self::Error => "!error!",
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Timestamp => f.write_str("timestamp"),
            Self::Duration => f.write_str("duration"),
            Self::List(item) => write!(f, "list({item})"),
            Self::Map(key, value) => write!(f, "map({key}, {value})"),
            Self::Optional(value) => write!(f, "optional_type({value})"),
            Self::Meta(inner) if **inner == Self::Error => f.write_str("type"),
            Self::Meta(inner) => write!(f, "type({inner})"),
            Self::Parameter(number) => write!(f, "_var{number}"),
            _ => f.write_str(self.runtime_name()),
        }
    }
}
