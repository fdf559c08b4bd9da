//! Refusals of `spec.table` that need no catalogue.

use std::collections::HashSet;

use crisp_api::{document::FieldPath, names};

use super::{Refusals, resource::kind_faults};
use crate::{Capabilities, Mapping, ProjectionSpec, Queries, Scope, Table};

/// Refuses a projection that says in neither way where its rows are, and what only a table can use.
pub(super) fn check_without(spec: &ProjectionSpec, found: &mut Refusals) {
    let or_table = "or give spec.table in place of queries and mapping";
    if spec.queries == Queries::default() {
        found.add("spec.queries.list.sql", format!("is required; {or_table}"));
    }
    if spec.mapping == Mapping::default() {
        found.add(
            "spec.mapping.name",
            format!("set exactly one of name and nameColumns, {or_table}"),
        );
    }
    if spec.watch.max_objects.is_some() {
        found.add("spec.watch.maxObjects", "needs spec.table; a list query has maxRows");
    }
    check_retention(spec, found);
}

pub(super) fn check(
    spec: &ProjectionSpec,
    table: &Table,
    capabilities: &Capabilities,
    found: &mut Refusals,
) {
    let (at, driver) = (FieldPath::from("spec.table"), &spec.data_source.driver);
    found.require_support("spec.table", driver, capabilities, |d| d.table_sql.is_some());
    found.require(at.key("name"), &table.name);
    check_nothing_is_hand_written(spec, found);
    check_namespace(table, spec.resource.scope, &at, found);
    check_columns(table, &at, found);
    for (key, column) in &table.labels {
        found.add_faults(at.key("labels").key(key), key, names::qualified_name);
        found.require(at.key("labels").key(key), column);
    }
    for (column, reference) in &table.references {
        found.add_faults(
            at.key("references").key(column).key("kind"),
            &reference.kind,
            kind_faults,
        );
    }
    if table.journal {
        found.require_support("spec.table.journal", driver, capabilities, |d| d.journal);
    }
    check_retention(spec, found);
}

fn check_nothing_is_hand_written(spec: &ProjectionSpec, found: &mut Refusals) {
    let message = "cannot be given beside spec.table, which derives it; \
                   remove it, or write the table out with crisp init --expand";
    let hand_written = [
        ("spec.queries", spec.queries != Queries::default()),
        ("spec.mapping", spec.mapping != Mapping::default()),
        ("spec.watch.query", spec.watch.query.is_some()),
    ];
    for (field, _) in hand_written.into_iter().filter(|(_, is_set)| *is_set) {
        found.add(field, message);
    }
    for (index, version) in spec.resource.versions.iter().enumerate() {
        if version.mapping.is_some() {
            found.add(format!("spec.resource.versions[{index}].mapping"), message);
        }
    }
}

fn check_retention(spec: &ProjectionSpec, found: &mut Refusals) {
    if spec.watch.retention.is_some() && !spec.table.as_ref().is_some_and(|table| table.journal) {
        found.add("spec.watch.retention", "needs table.journal; remove it");
    }
}

fn check_namespace(table: &Table, scope: Scope, at: &FieldPath, found: &mut Refusals) {
    let column = at.key("namespaceColumn");
    match (scope, &table.namespace_column) {
        (Scope::Namespaced, None) => found.add(column, "required when the scope is Namespaced"),
        (Scope::Cluster, Some(_)) => {
            found.add(column, "not allowed when the scope is Cluster; remove it");
        }
        _ => {}
    }
    let (prefix, has_column) = (&table.namespace_prefix, table.namespace_column.is_some());
    check_prefix(prefix.as_deref(), has_column, &at.key("namespacePrefix"), found);
}

pub(super) fn check_prefix(
    prefix: Option<&str>,
    has_column: bool,
    at: &FieldPath,
    found: &mut Refusals,
) {
    match prefix {
        Some(_) if !has_column => found.add(at, "needs a column for the namespace"),
        Some(prefix) if !names::is_dns_label(&format!("{prefix}0")) => {
            let remedy = "use lower-case letters, digits and '-', as in tenant-";
            found.add(at, format!("no namespace can start with {prefix:?}; {remedy}"));
        }
        _ => {}
    }
}

fn check_columns(table: &Table, at: &FieldPath, found: &mut Refusals) {
    let exposed = table.columns.as_deref().unwrap_or_default();
    let lists: [(&str, Vec<&String>); 3] = [
        ("keyColumns", table.key_columns.iter().collect()),
        ("columns", exposed.iter().map(|exposed| &exposed.column).collect()),
        ("statusColumns", table.status_columns.iter().flatten().collect()),
    ];
    for (field, columns) in lists {
        let mut seen = HashSet::new();
        for (index, column) in columns.into_iter().enumerate() {
            found.require(at.key(field).index(index), column);
            if !seen.insert(column) {
                found.add(at.key(field).index(index), format!("{column:?} is listed twice"));
            }
        }
    }
    for (index, exposed) in exposed.iter().enumerate() {
        let is_path = |field: &&String| field.is_empty() || field.contains(['.', '[', '\\']);
        if let Some(field) = exposed.field.as_ref().filter(is_path) {
            let message = format!("{field:?} is not the name of one field, such as unitPrice");
            found.add(at.key("columns").index(index).key("field"), message);
        }
    }
}
