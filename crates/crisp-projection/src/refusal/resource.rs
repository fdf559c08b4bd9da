//! Refusals under `spec.resource`.

use std::collections::HashSet;

use crisp_api::{document::FieldPath, jsonpath::JsonPath, names, suggest};
use serde_json::Value;

use super::Refusals;
use crate::{PrinterColumn, Resource, SchemaFrom, conflicts::is_at_or_under, format::GROUP};

const RESERVED_GROUPS: [&str; 6] = ["apps", "batch", "autoscaling", "policy", "extensions", GROUP];
const RESERVED_DOMAINS: [&str; 2] = ["k8s.io", "kubernetes.io"];
const COLUMN_TYPES: [&str; 5] = ["integer", "number", "string", "boolean", "date"];
const COLUMN_FORMATS: [&str; 8] =
    ["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];

/// With `derives_schema`, the main version need not give one.
pub(super) fn check(resource: &Resource, derives_schema: bool, found: &mut Refusals) {
    let at = FieldPath::from("spec.resource");
    check_group(&resource.group, found);
    check_names(resource, &at, found);
    if !derives_schema || resource.schema.is_some() || resource.schema_from.is_some() {
        check_schema(resource.schema.as_ref(), resource.schema_from.as_ref(), &at, found);
    }
    check_printer_columns(&resource.additional_printer_columns, &at, found);

    found.add_faults(at.key("version"), &resource.version, version_faults);
    let mut declared = HashSet::from([&resource.version]);
    for (index, version) in resource.versions.iter().enumerate() {
        let at = at.key("versions").index(index);
        found.add_faults(at.key("name"), &version.name, version_faults);
        if !declared.insert(&version.name) {
            found.add(at.key("name"), format!("version {:?} is declared twice", version.name));
        }
        check_schema(version.schema.as_ref(), version.schema_from.as_ref(), &at, found);
        check_printer_columns(&version.additional_printer_columns, &at, found);
    }
}

fn check_group(group: &str, found: &mut Refusals) {
    found.add_faults("spec.resource.group", group, names::dns_subdomain);
    if RESERVED_GROUPS.contains(&group) || RESERVED_DOMAINS.iter().any(|d| is_at_or_under(group, d))
    {
        let remedy = "use one under a domain of your own, such as shop.example.com";
        found.add("spec.resource.group", format!("the group {group:?} is reserved; {remedy}"));
    }
}

fn check_names(resource: &Resource, at: &FieldPath, found: &mut Refusals) {
    found.add_faults(at.key("kind"), &resource.kind, kind_faults);
    if let Some(list_kind) = &resource.list_kind {
        found.add_faults(at.key("listKind"), list_kind, kind_faults);
        if *list_kind == resource.kind {
            found.add(at.key("listKind"), "must differ from kind");
        }
    }
    found.add_faults(at.key("plural"), &resource.plural, resource_name_faults);
    if let Some(singular) = &resource.singular {
        found.add_faults(at.key("singular"), singular, resource_name_faults);
    }
    for (index, name) in resource.short_names.iter().enumerate() {
        found.add_faults(at.key("shortNames").index(index), name, resource_name_faults);
    }
}

fn check_schema(
    schema: Option<&Value>,
    from: Option<&SchemaFrom>,
    at: &FieldPath,
    found: &mut Refusals,
) {
    found.require_one(at, ("schema", schema.is_some()), ("schemaFrom", from.is_some()));
    if schema.is_some_and(|schema| !schema.is_object()) {
        found.add(at.key("schema"), "must be an object: an OpenAPI v3 schema, as in a CRD");
    }
    if let Some(from) = from {
        found.require(at.key("schemaFrom").key("name"), &from.name);
    }
}

fn check_printer_columns(columns: &[PrinterColumn], parent: &FieldPath, found: &mut Refusals) {
    for (index, column) in columns.iter().enumerate() {
        let at = parent.key("additionalPrinterColumns").index(index);
        found.require(at.key("name"), &column.name);
        found.add_faults(at.key("type"), &column.r#type, |word| choice_faults(word, &COLUMN_TYPES));
        if !column.format.is_empty() {
            found.add_faults(at.key("format"), &column.format, |word| {
                choice_faults(word, &COLUMN_FORMATS)
            });
        }
        found.add_faults(at.key("jsonPath"), &column.json_path, json_path_faults);
    }
}

fn json_path_faults(path: &str) -> Vec<String> {
    if !path.starts_with('.') {
        return vec!["must be a JSON path that starts with a dot, such as .spec.title".into()];
    }
    JsonPath::parse(path).err().iter().map(ToString::to_string).collect()
}

fn choice_faults(word: &str, choices: &[&str]) -> Vec<String> {
    unless(choices.contains(&word), &suggest::remedy(word, choices))
}

pub(super) fn kind_faults(kind: &str) -> Vec<String> {
    let fits = kind.len() <= 63
        && kind.starts_with(|c: char| c.is_ascii_uppercase())
        && kind.bytes().all(|byte| byte.is_ascii_alphanumeric());
    unless(
        fits,
        "must be at most 63 letters and digits, and start with a capital, such as OrderLine",
    )
}

fn resource_name_faults(name: &str) -> Vec<String> {
    let fits = name.len() <= 63
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    unless(fits, "must be at most 63 lower-case letters and digits, and start with a letter")
}

fn version_faults(version: &str) -> Vec<String> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let fits = version.strip_prefix('v').is_some_and(|rest| {
        match rest.split_once("alpha").or_else(|| rest.split_once("beta")) {
            Some((major, minor)) => is_number(major) && is_number(minor),
            None => is_number(rest),
        }
    });
    unless(fits && version.len() <= 63, "must look like v1, v2beta1 or v1alpha3")
}

fn unless(fits: bool, rule: &str) -> Vec<String> {
    if fits { Vec::new() } else { vec![rule.to_owned()] }
}
