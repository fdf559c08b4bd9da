//! The CEL type through which a rule sees its schema's values.

use crisp_cel::{Field, ListKind, Shape};

use crate::formats::Format;
use crate::structural::{ListType, Structural, Type, is_resource_field};

/// `None` if the schema does not say what its values are. A field like that is hidden from rules.
pub(crate) fn of(node: &Structural, is_root: bool) -> Option<Shape> {
    named(node, "selfType", is_root)
}

fn named(node: &Structural, name: &str, is_root: bool) -> Option<Shape> {
    if node.int_or_string {
        return Some(Shape::IntOrString);
    }
    Some(match node.value_type? {
        Type::Boolean => Shape::Bool,
        Type::Integer => Shape::Int,
        Type::Number => Shape::Double,
        Type::String => match node.validations.format.as_ref().map(Format::name) {
            Some("byte") => Shape::Bytes,
            Some("date") => Shape::Date,
            Some("date-time") => Shape::DateTime,
            Some("duration") => Shape::Duration,
            _ => Shape::String,
        },
        Type::Array => {
            let kind = match node.list_type {
                Some(ListType::Set) => ListKind::Set,
                Some(ListType::Map) => ListKind::Map(node.list_map_keys.clone()),
                Some(ListType::Atomic) | None => ListKind::Atomic,
            };
            Shape::list(named(node.items.as_ref()?, &format!("{name}.@idx"), false)?, kind)
        }
        Type::Object => match node.additional_properties.schema() {
            Some(values) => Shape::map(named(values, &format!("{name}.@elem"), false)?),
            None => object(node, name, is_root || node.embedded_resource),
        },
    })
}

fn object(node: &Structural, name: &str, is_resource: bool) -> Shape {
    let is_implied = is_resource && !declares_resource_fields(node);
    let mut fields = Vec::new();
    for (key, property) in &node.properties {
        if !(is_implied && is_resource_field(key)) {
            let key_name = crisp_cel::escape(key).unwrap_or(key.into());
            let shape = named(property, &format!("{name}.{key_name}"), false);
            fields.extend(shape.map(|shape| Field::new(key, shape)));
        }
    }
    if is_implied {
        let text = |key| Field::new(key, Shape::String);
        let metadata =
            Shape::object(format!("{name}.metadata"), ["name", "generateName"].map(text));
        fields.extend([text("apiVersion"), text("kind"), Field::new("metadata", metadata)]);
    }
    Shape::object(name, fields)
}

/// Only a schema that declares all that a rule can always see may show more of its metadata.
fn declares_resource_fields(node: &Structural) -> bool {
    let has_texts = |node: &Structural, names: [&str; 2]| {
        let type_of = |name| node.properties.get(name).and_then(|field| field.value_type);
        names.map(type_of) == [Some(Type::String); 2]
    };
    has_texts(node, ["apiVersion", "kind"])
        && (node.properties.get("metadata"))
            .is_some_and(|metadata| has_texts(metadata, ["name", "generateName"]))
}
