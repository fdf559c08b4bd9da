//! What list types and map types ask of a schema.

use std::collections::HashSet;

use crisp_api::document::FieldPath;
use serde_json::Value;

use super::Errors;
use super::keywords::{Keywords, LIST_MAP_KEYS, LIST_TYPE, MAP_TYPE};
use crate::structural::{ListType, MapType, Structural, Type};

pub(super) fn check(node: &Structural, keywords: &Keywords, errors: &mut Errors) {
    for (extension, expected) in [(MAP_TYPE, "object"), (LIST_TYPE, "array")] {
        if keywords.is_set(extension) {
            let detail = format!("must be {expected} if {extension} is specified");
            errors.must_be(keywords, "type", expected, &detail);
        }
    }
    if !node.list_map_keys.is_empty() {
        errors.must_be(
            keywords,
            LIST_TYPE,
            "map",
            &format!("must be map if {LIST_MAP_KEYS} is non-empty"),
        );
    }
    let list_type = match node.list_type {
        Some(ListType::Set) => {
            check_set(node, keywords, errors);
            "set"
        }
        Some(ListType::Map) => {
            check_map(node, keywords.at, errors);
            "map"
        }
        Some(ListType::Atomic) | None => return,
    };
    if node.items.as_ref().is_some_and(|items| items.nullable) {
        let detail = format!("cannot be nullable when {LIST_TYPE} is {list_type}");
        errors.forbidden(keywords.at.key("items").key("nullable"), &detail);
    }
}

fn check_set(node: &Structural, keywords: &Keywords, errors: &mut Errors) {
    let Some((items, schema)) = node.items.as_ref().zip(keywords.get("items")) else { return };
    let extension = match items.value_type {
        Some(Type::Array) if items.list_type.is_some_and(|kind| kind != ListType::Atomic) => {
            LIST_TYPE
        }
        Some(Type::Object) if items.map_type != Some(MapType::Atomic) => MAP_TYPE,
        _ => return,
    };
    let detail = format!("must be atomic as item of a list with {LIST_TYPE}=set");
    errors.invalid(
        keywords.at.key("items").key(extension),
        Value::clone(&schema[extension]),
        &detail,
    );
}

fn check_map(node: &Structural, at: &FieldPath, errors: &mut Errors) {
    let keys = &node.list_map_keys;
    if keys.is_empty() {
        errors.required(at.key(LIST_MAP_KEYS), &format!("must not be empty if {LIST_TYPE} is map"));
    }
    let Some(items) = &node.items else {
        return errors
            .required(at.key("items"), &format!("must have a schema if {LIST_TYPE} is map"));
    };
    if items.value_type != Some(Type::Object) {
        let detail = format!("must be object if parent array's {LIST_TYPE} is map");
        return errors.invalid(at.key("items").key("type"), items.type_name(), &detail);
    }
    if !keys.iter().all(|key| items.properties.contains_key(key)) {
        let detail = "entries must all be names of item properties";
        errors.invalid(at.key(LIST_MAP_KEYS), keys.clone(), detail);
    }
    if keys.iter().collect::<HashSet<_>>().len() < keys.len() {
        errors.invalid(at.key(LIST_MAP_KEYS), keys.clone(), "must not contain duplicate entries");
    }
    for (name, key) in items.properties.iter().filter(|(name, _)| keys.contains(name)) {
        let is_required = items.validations.required.contains(name);
        check_key(key, is_required, &at.key("items").key("properties").key(name), errors);
    }
}

fn check_key(key: &Structural, is_required: bool, at: &FieldPath, errors: &mut Errors) {
    if matches!(key.value_type, Some(Type::Array | Type::Object)) {
        let detail = format!("must be a scalar type if parent array's {LIST_TYPE} is map");
        errors.invalid(at.key("type"), key.type_name(), &detail);
    }
    let because = format!("this property is in {LIST_MAP_KEYS}, so it");
    if !is_required && key.default.is_none() {
        let detail = format!("{because} must have a default or be a required property");
        errors.required(at.key("default"), &detail);
    }
    if key.nullable {
        errors.forbidden(at.key("nullable"), &format!("{because} cannot be nullable"));
    }
}
