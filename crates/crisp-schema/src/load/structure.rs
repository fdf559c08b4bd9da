//! What makes a schema structural: every value has a type, and metadata stays the server's.

use super::keywords::{
    EMBEDDED_RESOURCE, Keywords, LIST_MAP_KEYS, PRESERVE_UNKNOWN_FIELDS, VALIDATIONS,
};
use super::{Context, Errors, Role};
use crate::structural::{Structural, Type};

pub(super) fn check(node: &Structural, keywords: &Keywords, context: Context, errors: &mut Errors) {
    let at = keywords.at;
    check_type(node, keywords, context.role, errors);
    if node.value_type == Some(Type::Array)
        && node.items.is_none()
        && keywords.list("items").is_empty()
    {
        errors.required(at.key("items"), "must be specified");
    }
    for name in [PRESERVE_UNKNOWN_FIELDS, EMBEDDED_RESOURCE] {
        if node.int_or_string && keywords.is_set(name) {
            errors.invalid(
                at.key(name),
                true,
                "must be false if x-kubernetes-int-or-string is true",
            );
        }
    }
    if let Some(place) = context.no_default.filter(|_| node.default.is_some()) {
        errors.forbidden(at.key("default"), &format!("must not be set {place}"));
    }
    if node.embedded_resource {
        check_embedded(node, keywords, context, errors);
    }
    if context.role == Role::Root {
        check_root(node, keywords, errors);
    }
    if node.embedded_resource || context.role == Role::Root {
        check_resource_fields(node, keywords, errors);
    }
}

fn check_type(node: &Structural, keywords: &Keywords, role: Role, errors: &mut Errors) {
    if node.embedded_resource {
        let detail = "must be object if x-kubernetes-embedded-resource is true";
        errors.must_be(keywords, "type", "object", detail);
    } else if !keywords.is_set("type") && !node.int_or_string && !node.preserve_unknown_fields {
        let detail = match role {
            Role::Root => "must not be empty at the root",
            Role::Item => "must not be empty for specified array items",
            Role::Field | Role::Branch => "must not be empty for specified object fields",
        };
        errors.required(keywords.at.key("type"), detail);
    }
}

fn check_embedded(node: &Structural, keywords: &Keywords, context: Context, errors: &mut Errors) {
    let at = keywords.at;
    if context.in_resource_field {
        errors.forbidden(at.key(EMBEDDED_RESOURCE), "must not be used inside of resource meta");
    }
    if keywords.is_set("additionalProperties") {
        let detail = "must not be used if x-kubernetes-embedded-resource is set";
        errors.forbidden(at.key("additionalProperties"), detail);
    }
    if !node.preserve_unknown_fields && node.properties.is_empty() {
        let detail = format!(
            "must not be empty if {EMBEDDED_RESOURCE} is true without {PRESERVE_UNKNOWN_FIELDS}"
        );
        errors.required(at.key("properties"), &detail);
    }
}

fn check_root(node: &Structural, keywords: &Keywords, errors: &mut Errors) {
    let at = keywords.at;
    if keywords.is_set("type") {
        errors.must_be(keywords, "type", "object", "must be object at the root");
    }
    if node.nullable {
        errors.forbidden(at.key("nullable"), "nullable cannot be true at the root");
    }
    if keywords.is_set("additionalProperties") {
        errors.forbidden(at.key("additionalProperties"), "must not be used at the root");
    }
    let Some((name, schema)) = keywords.properties().find(|(name, _)| *name == "metadata") else {
        return;
    };
    let at = at.key("properties").key(name);
    let metadata = Keywords::unchecked(schema, &at);
    let is_harmless =
        |name| matches!(name, "type" | "properties" | "default" | "example" | "externalDocs");
    if !metadata.names_set().all(is_harmless)
        || ["required", LIST_MAP_KEYS, VALIDATIONS].iter().any(|name| metadata.get(name).is_some())
        || metadata.properties().any(|(name, _)| name != "name" && name != "generateName")
    {
        let detail = "must not specify anything other than name and generateName, \
            but metadata is implicitly specified";
        errors.forbidden(at.clone(), detail);
    }
}

fn check_resource_fields(node: &Structural, keywords: &Keywords, errors: &mut Errors) {
    for (name, expected) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        if let Some(found) = node.properties.get(name).map(Structural::type_name)
            && found != expected
        {
            let at = keywords.at.key("properties").key(name).key("type");
            errors.invalid(at, found, &format!("must be {expected}"));
        }
    }
}
