//! How JSON is seen from CEL: the part of a schema that decides types and values.

use std::{borrow::Cow, sync::Arc};

use crate::Type;

/// The typed view through which a rule reads JSON. Cloning is cheap.
///
/// [`Shape::cel_type`] gives the type to declare, and [`crate::Value::view`] the value to pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Shape {
    /// JSON without a schema: objects are maps, and whole numbers are `int`.
    Dyn,
    Bool,
    Int,
    /// `type: number`: a `double`, even when written `1`.
    Double,
    String,
    /// `format: byte`: base64, seen as `bytes`.
    Bytes,
    /// `format: date`, seen as a timestamp.
    Date,
    /// `format: date-time`, seen as a timestamp.
    DateTime,
    /// `format: duration`, seen as a duration.
    Duration,
    /// `x-kubernetes-int-or-string`, which is checked as `dyn`.
    IntOrString,
    List(Arc<ListShape>),
    /// `additionalProperties`: a map from strings.
    Map(Arc<Shape>),
    Object(Arc<ObjectType>),
}

/// The items of a list, and what makes two of them the same.
#[derive(Debug)]
pub struct ListShape {
    pub(crate) items: Shape,
    pub(crate) kind: ListKind,
}

/// `x-kubernetes-list-type`. Sets and maps are equal in any order, and `+` merges them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListKind {
    Atomic,
    Set,
    /// With `x-kubernetes-list-map-keys`, as JSON spells them.
    Map(Vec<String>),
}

/// An object with declared fields. Two object types are the same when their names are.
#[derive(Debug)]
pub struct ObjectType {
    name: String,
    /// Sorted by key.
    fields: Vec<Field>,
}

/// One property of an object.
#[derive(Clone, Debug)]
pub struct Field {
    pub(crate) key: String,
    pub(crate) shape: Shape,
    /// The escaped key, if a rule can select the field.
    pub(crate) name: Option<String>,
}

impl Shape {
    pub fn list(items: Shape, kind: ListKind) -> Self {
        Self::List(Arc::new(ListShape { items, kind }))
    }

    pub fn map(values: Shape) -> Self {
        Self::Map(Arc::new(values))
    }

    /// An object whose type is called `name` in compile errors.
    pub fn object(name: impl Into<String>, fields: impl IntoIterator<Item = Field>) -> Self {
        let mut fields: Vec<Field> = fields.into_iter().collect();
        fields.sort_by(|left, right| left.key.cmp(&right.key));
        Self::Object(Arc::new(ObjectType { name: name.into(), fields }))
    }

    /// The type of the values that are seen through this shape.
    pub fn cel_type(&self) -> Type {
        match self {
            Self::Dyn | Self::IntOrString => Type::Dyn,
            Self::Bool => Type::Bool,
            Self::Int => Type::Int,
            Self::Double => Type::Double,
            Self::String => Type::String,
            Self::Bytes => Type::Bytes,
            Self::Date | Self::DateTime => Type::Timestamp,
            Self::Duration => Type::Duration,
            Self::List(list) => Type::list(list.items.cel_type()),
            Self::Map(values) => Type::map(Type::String, values.cel_type()),
            Self::Object(object) => Type::Object(object.clone()),
        }
    }
}

impl Field {
    /// The property `key`, as JSON spells it. Rules select it by its [`escape`]d name.
    pub fn new(key: impl Into<String>, shape: Shape) -> Self {
        let key = key.into();
        Self { name: escape(&key).map(Cow::into_owned), key, shape }
    }
}

impl ObjectType {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub(crate) fn by_key(&self, key: &str) -> Option<&Field> {
        let index = self.fields.binary_search_by(|field| field.key.as_str().cmp(key)).ok()?;
        self.fields.get(index)
    }

    /// The field that a rule calls `name`. A reserved word may be written with or without escape.
    pub(crate) fn by_name(&self, name: &str) -> Option<&Field> {
        if name.contains("__") {
            self.fields.iter().find(|field| field.name.as_deref() == Some(name))
        } else {
            self.by_key(name)
        }
    }
}

impl PartialEq for ObjectType {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Words that cannot name a variable.
pub(crate) const RESERVED: [&str; 21] = [
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];

/// The name by which a rule selects the property `key`, or `None` if it has none.
pub fn escape(key: &str) -> Option<Cow<'_, str>> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-' | '/');
    if key.is_empty() || key.starts_with(|c: char| c.is_ascii_digit()) || !key.chars().all(allowed)
    {
        return None;
    }
    if RESERVED.contains(&key) {
        return Some(format!("__{key}__").into());
    }
    if !key.contains(['.', '-', '/']) && !key.contains("__") {
        return Some(key.into());
    }
    let escaped = key.replace("__", "__underscores__");
    Some(escaped.replace('.', "__dot__").replace('-', "__dash__").replace('/', "__slash__").into())
}
