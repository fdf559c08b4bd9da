//! The references that a spec holds.

use serde_json::Value;

use super::{Field, Kind, Shape, Target};

pub(crate) struct Reference {
    /// From the spec, as a JSON pointer.
    pub(crate) pointer: String,
    /// For messages, such as `spec.topicRef`.
    pub(crate) path: String,
    pub(crate) target: &'static Target,
}

impl Kind {
    pub(crate) fn references(&self, spec: &Value) -> Vec<Reference> {
        let mut found = Vec::new();
        collect(self.spec, spec, ("", "spec"), &mut found);
        found
    }
}

fn collect(fields: &[Field], object: &Value, at: (&str, &str), found: &mut Vec<Reference>) {
    for field in fields.iter().filter(|field| !object[field.name].is_null()) {
        let (name, value) = (field.name, &object[field.name]);
        let (pointer, path) = (format!("{}/{name}", at.0), format!("{}.{name}", at.1));
        match field.shape {
            Shape::Reference(target) => found.push(Reference { pointer, path, target }),
            Shape::Object(members) => collect(members, value, (&pointer, &path), found),
            Shape::List(members) => {
                for (index, item) in value.as_array().into_iter().flatten().enumerate() {
                    let (pointer, path) =
                        (format!("{pointer}/{index}"), format!("{path}[{index}]"));
                    collect(members, item, (&pointer, &path), found);
                }
            }
            _ => {}
        }
    }
}
