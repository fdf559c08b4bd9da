//! Refusals of a mapping's columns and keys, and of mappings that disagree.

use std::collections::BTreeSet;

use crisp_api::{document::FieldPath, names};

use super::{Refusals, binds::RESERVED, is_identifier, table::check_prefix};
use crate::{ColumnRole, Conversion, MappedColumn, Mapping, NameEncoding, ProjectionSpec, Scope};

pub(super) fn check(spec: &ProjectionSpec, found: &mut Refusals) {
    for version in spec.served_versions() {
        let (mapping, at) = (version.mapping, spec.mapping_field(&version));
        check_identity(mapping, spec.resource.scope, &at, found);
        check_columns(mapping, &at, found);
        check_types(mapping, &at, found);
        check_finalizers(mapping, spec, &at, found);
        if spec.resource.conversion == Conversion::RoundTrip {
            check_round_trip(spec, mapping, &at, found);
        }
    }
    for (index, field) in spec.resource.selectable_fields.iter().enumerate() {
        if let Some(column) = field.column.as_deref()
            && (is_reserved(column) || matches!(column, "name" | "namespace"))
        {
            found.add(format!("spec.resource.selectableFields[{index}].column"), reserved(column));
        }
    }
}

fn check_identity(mapping: &Mapping, scope: Scope, at: &FieldPath, found: &mut Refusals) {
    let is_composite = !mapping.name_columns.is_empty();
    found.require_one(at, ("name", mapping.name.is_some()), ("nameColumns", is_composite));
    let separator = mapping.name_separator();
    if is_composite && !names::is_dns_subdomain(&format!("a{separator}a")) {
        let message =
            format!("{separator:?} cannot be part of an object's name; use \"-\" or \".\"");
        found.add(at.key("nameSeparator"), message);
    }
    if mapping.name_encoding == NameEncoding::Reversible && !matches!(separator, "-" | ".") {
        found.add(
            at.key("nameSeparator"),
            "has no effect, since reversible names are joined by dots",
        );
    }
    let (prefix, has_column) = (mapping.namespace_prefix.as_deref(), mapping.namespace.is_some());
    check_prefix(prefix, has_column, &at.key("namespacePrefix"), found);
    match (scope, &mapping.namespace) {
        (Scope::Namespaced, None) => {
            found
                .add(at.key("namespace"), "required when the scope is Namespaced; name its column");
        }
        (Scope::Cluster, Some(_)) => {
            found.add(at.key("namespace"), "not allowed when the scope is Cluster; remove it");
        }
        _ => {}
    }
}

fn check_columns(mapping: &Mapping, mapping_field: &FieldPath, found: &mut Refusals) {
    for MappedColumn { column, role } in mapping.columns() {
        let at = role.field(mapping_field);
        if column.trim().is_empty() {
            found.add(&at, "the column may not be empty");
        } else if is_reserved(column) {
            found.add(&at, reserved(column));
        }
        match role {
            ColumnRole::Label(key) => found.add_faults(at, key, names::qualified_name),
            ColumnRole::Annotation(key) if !names::is_annotation_key(key) => {
                found.add_faults(at, key, names::qualified_name);
            }
            _ => {}
        }
    }
}

fn check_types(mapping: &Mapping, at: &FieldPath, found: &mut Refusals) {
    let typed = || {
        let names = mapping.name_columns().iter().chain(&mapping.namespace);
        names.chain(mapping.labels.values()).chain(mapping.annotations.values())
    };
    for column in mapping.column_types.keys().filter(|column| typed().all(|it| it != *column)) {
        let fault = "gives no name, namespace, label or annotation; a field has a type of its own";
        found.add(at.key("columnTypes").key(column), format!("column {column:?} {fault}"));
    }
    for (index, field) in mapping.fields.iter().enumerate() {
        if field.array && field.reference {
            found.add(at.key("fields").index(index).key("reference"), "an array is no reference");
        }
    }
}

/// Whether `:column` would be that column, and nothing else.
pub(crate) fn is_free_bind_name(column: &str) -> bool {
    is_identifier(column) && !is_reserved(column) && !matches!(column, "name" | "namespace")
}

fn is_reserved(column: &str) -> bool {
    RESERVED.contains(&column) || column.starts_with("label_")
}

fn reserved(column: &str) -> String {
    format!("the column name {column:?} is reserved for a built-in parameter; alias it in the SQL")
}

fn check_finalizers(
    mapping: &Mapping,
    spec: &ProjectionSpec,
    at: &FieldPath,
    found: &mut Refusals,
) {
    let needs = [
        ("mapping.deletionTimestamp", mapping.deletion_timestamp.is_some()),
        ("queries.markDeleted", spec.queries.mark_deleted.is_some()),
        ("queries.update", spec.queries.update.is_some()),
    ];
    let missing: Vec<&str> =
        needs.iter().filter(|(_, set)| !set).map(|(field, _)| *field).collect();
    if mapping.finalizers.is_some() && !missing.is_empty() {
        found.add(at.key("finalizers"), format!("finalizers also need {}", missing.join(" and ")));
    }
}

fn check_round_trip(
    spec: &ProjectionSpec,
    mapping: &Mapping,
    at: &FieldPath,
    found: &mut Refusals,
) {
    let (main, own) = (uses(&spec.mapping), uses(mapping));
    let lacking = main.difference(&own).map(|column| format!("lacks {column}"));
    let added = own.difference(&main).map(|column| format!("adds {column}"));
    let differences: Vec<String> = lacking.chain(added).collect();
    if !differences.is_empty() {
        let message = format!(
            "does not round-trip with {}: it {}; map the same columns in the same way, \
             or set resource.conversion to None",
            spec.resource.version,
            differences.join(", "),
        );
        found.add(at, message);
    }
}

/// What a mapping does with each column, leaving out where in the object the value goes.
fn uses(mapping: &Mapping) -> BTreeSet<String> {
    let describe = |MappedColumn { column, role }| match role {
        ColumnRole::Name | ColumnRole::NamePart(0) => format!("{column:?} as the name"),
        ColumnRole::NamePart(index) => format!("{column:?} as part {} of the name", index + 1),
        ColumnRole::Metadata(field) => format!("{column:?} as {field}"),
        ColumnRole::Label(_) => format!("{column:?} as a label"),
        ColumnRole::Annotation(_) => format!("{column:?} as an annotation"),
        ColumnRole::Field(_, value_type) => format!("{column:?} as a field of type {value_type}"),
    };
    mapping.columns().into_iter().map(describe).collect()
}
