//! One field of a spec or a status, and its place in Google's REST resource.

use super::Target;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    /// The dotted path in the resource, from the enclosing field's. `None` if it is not sent.
    pub(crate) rest: Option<&'static str>,
    pub(crate) wire: Wire,
    pub(crate) unset: Unset,
    pub(crate) is_required: bool,
    pub(crate) is_immutable: bool,
    /// Whether `unset` is sent when the resource is created.
    pub(crate) is_creation_default: bool,
    /// Whether `state-into-spec: merge` fills it.
    pub(crate) is_merged: bool,
    /// Whether Google keeps an empty text. Elsewhere it puts its default in that place.
    pub(crate) may_be_empty: bool,
}

/// What a manifest holds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Text,
    Choice(&'static [&'static str]),
    Boolean,
    Integer,
    TextList,
    TextMap,
    Object(&'static [Field]),
    /// A list of objects, which is compared and replaced whole.
    List(&'static [Field]),
    /// An object with the fields of [`REFERENCE`].
    Reference(&'static Target),
    /// An object with the fields of [`PASSWORD`].
    Password,
}

/// How Google spells or compares a value, where that differs from the manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wire {
    Plain,
    /// An integer in a string.
    Int64,
    /// An integer of which zero means something else than nothing.
    ZeroCounts,
    /// Seconds, such as `1.5s`.
    Duration,
    /// An RFC 3339 time.
    Time,
    Caseless,
    /// A list whose order means nothing.
    Set,
    /// A choice whose first value is true and second false. The third is left out.
    Tristate,
    /// An object that turns something on by being there, even empty.
    Switch,
    /// An object in which a field that is left out is set to nothing, rather than left alone.
    Complete,
    /// A password that is sent only with the request that creates the resource.
    CreationOnly,
}

/// What a field returns to when it is dropped from the spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unset {
    /// False, empty or left out. For an object, each of its fields decides.
    Empty,
    /// It has no default to return to, so it stays as it is.
    Kept,
    /// An object that is removed whole.
    Removed,
    Text(&'static str),
    Integer(i64),
    True,
}

pub(crate) const REFERENCE: &[Field] = &[text("name"), text("namespace"), text("external")];

pub(crate) const PASSWORD: &[Field] = &[
    text("value"),
    object(
        "valueFrom",
        &[object("secretKeyRef", &[text("name").required(), text("key").required()]).required()],
    ),
];

pub(crate) const RESOURCE_ID: Field = text("resourceID").immutable().not_sent();

const fn field(name: &'static str, shape: Shape) -> Field {
    Field {
        name,
        shape,
        rest: Some(name),
        wire: Wire::Plain,
        unset: Unset::Empty,
        is_required: false,
        is_immutable: false,
        is_creation_default: false,
        is_merged: true,
        may_be_empty: false,
    }
}

pub(crate) const fn text(name: &'static str) -> Field {
    field(name, Shape::Text)
}

pub(crate) const fn duration(name: &'static str) -> Field {
    text(name).wire(Wire::Duration)
}

pub(crate) const fn choice(name: &'static str, values: &'static [&'static str]) -> Field {
    field(name, Shape::Choice(values))
}

pub(crate) const fn boolean(name: &'static str) -> Field {
    field(name, Shape::Boolean)
}

pub(crate) const fn integer(name: &'static str) -> Field {
    field(name, Shape::Integer)
}

pub(crate) const fn int64(name: &'static str) -> Field {
    integer(name).wire(Wire::Int64)
}

pub(crate) const fn text_list(name: &'static str) -> Field {
    field(name, Shape::TextList)
}

pub(crate) const fn text_map(name: &'static str) -> Field {
    field(name, Shape::TextMap)
}

pub(crate) const fn object(name: &'static str, fields: &'static [Field]) -> Field {
    field(name, Shape::Object(fields))
}

pub(crate) const fn list(name: &'static str, fields: &'static [Field]) -> Field {
    field(name, Shape::List(fields))
}

pub(crate) const fn reference(name: &'static str, target: &'static Target) -> Field {
    field(name, Shape::Reference(target))
}

pub(crate) const fn password(name: &'static str) -> Field {
    field(name, Shape::Password).never_merged()
}

impl Field {
    pub(crate) const fn rest(self, path: &'static str) -> Self {
        Self { rest: Some(path), ..self }
    }

    pub(crate) const fn not_sent(self) -> Self {
        Self { rest: None, ..self }
    }

    pub(crate) const fn wire(self, wire: Wire) -> Self {
        Self { wire, ..self }
    }

    pub(crate) const fn unset(self, unset: Unset) -> Self {
        Self { unset, ..self }
    }

    /// Like [`Field::unset`], and a new resource is given the value too.
    pub(crate) const fn created_with(self, unset: Unset) -> Self {
        Self { unset, is_creation_default: true, ..self }
    }

    pub(crate) const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub(crate) const fn may_be_empty(self) -> Self {
        Self { may_be_empty: true, ..self }
    }

    pub(crate) const fn immutable(self) -> Self {
        Self { is_immutable: true, ..self }
    }

    pub(crate) const fn never_merged(self) -> Self {
        Self { is_merged: false, ..self }
    }
}

/// The field at a dotted path that leads through objects only.
pub(crate) fn find(fields: &'static [Field], path: &str) -> Option<&'static Field> {
    let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
    let field = fields.iter().find(|field| field.name == name)?;
    match (rest, field.shape) {
        (None, _) => Some(field),
        (Some(rest), Shape::Object(fields)) => find(fields, rest),
        (Some(_), _) => None,
    }
}
