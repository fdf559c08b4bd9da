//! Refusals of a mapped field that its version's schema would not keep.
//!
//! Reads are not pruned but writes are, so such a field would read well and then be written as
//! NULL.

use crisp_api::suggest;
use serde_json::Value;

use super::Refusals;
use crate::schema_fields::{field_schema, keeps_any_key};
use crate::{Mapping, ParameterSource, ProjectionSpec, Refusal, ValueType};

const OBJECT_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

pub(super) fn check(spec: &ProjectionSpec, found: &mut Refusals) {
    for version in spec.served_versions() {
        let fields = spec.mapping_field(&version).key("fields");
        let schema = version.schema.filter(|schema| schema.is_object());
        for (index, field) in version.mapping.fields.iter().enumerate() {
            let fault = shape_fault(&field.path)
                .or_else(|| root_fault(&field.path))
                .or_else(|| pruning_fault(&field.path, field.r#type, schema?, version.name));
            if let Some(fault) = fault {
                found.add(fields.index(index).key("path"), fault);
            }
        }
    }
}

impl ProjectionSpec {
    /// A notice for each parameter `from: Field` that is always NULL in a write through some version.
    pub fn pruned_parameters(&self) -> Vec<Refusal> {
        let mut notices = Vec::new();
        for (kind, query) in self.all_queries() {
            let parameters = query.parameters.iter().enumerate();
            for (index, it) in parameters.filter(|(_, it)| it.from == ParameterSource::Field) {
                let versions = self.served_versions().into_iter();
                let mut versions = versions.filter(|version| !self.maps(&it.path, version.mapping));
                let fault = versions.find_map(|version| {
                    pruning_fault(&it.path, it.r#type, version.schema?, version.name)
                });
                let field = format!("{}.parameters[{index}].path", kind.field());
                let fault = fault.filter(|_| root_fault(&it.path).is_none());
                notices.extend(fault.map(|it| Refusal::new(field, format!("binds NULL: {it}"))));
            }
        }
        notices
    }

    /// Whether `mapping` has the column that the main one has at or above `path`.
    fn maps(&self, path: &str, mapping: &Mapping) -> bool {
        let holds = |field: &str| format!("{path}.").starts_with(&format!("{field}."));
        let mut holders = self.mapping.fields.iter().filter(|field| holds(&field.path));
        holders.any(|main| mapping.fields.iter().any(|own| own.column == main.column))
    }
}

pub(super) fn shape_fault(path: &str) -> Option<String> {
    let fault = if path.split('.').any(str::is_empty) {
        "has an empty segment"
    } else if path.contains(['[', '\\']) {
        "has an index or an escape"
    } else {
        return None;
    };
    Some(format!("the path {path:?} {fault}; write field names joined by dots, such as spec.title"))
}

fn root_fault(path: &str) -> Option<String> {
    let root = path.split('.').next().filter(|root| OBJECT_FIELDS.contains(root))?;
    let remedy = "map names, labels and other metadata with the mapping's own fields";
    Some(format!("the path {path:?} is under {root}, which the server owns; {remedy}"))
}

fn pruning_fault(
    path: &str,
    value_type: ValueType,
    mut schema: &Value,
    version: &str,
) -> Option<String> {
    for segment in path.split('.') {
        let is_embedded =
            schema["x-kubernetes-embedded-resource"] == true && OBJECT_FIELDS.contains(&segment);
        schema = match field_schema(schema, segment) {
            _ if is_embedded => return None,
            Some(inner) => inner,
            _ if keeps_any_key(schema) => return None,
            _ => {
                let properties =
                    schema["properties"].as_object().into_iter().flat_map(|p| p.keys());
                return Some(format!(
                    "the schema of {version} has no property {segment:?}, so writes would prune \
                     {path}{}",
                    suggest::did_you_mean(segment, properties),
                ));
            }
        };
    }
    let keeps_keys = keeps_any_key(schema)
        || schema["additionalProperties"].is_object()
        || schema["properties"].as_object().is_some_and(|properties| !properties.is_empty());
    (value_type == ValueType::Json && schema["type"] == "object" && !keeps_keys).then(|| {
        format!(
            "the schema of {version} makes {path} an object with no properties, so writes would \
             prune every key; give it properties, additionalProperties or \
             x-kubernetes-preserve-unknown-fields"
        )
    })
}
