//! The typed form of one schema's own keywords.

use crisp_api::json;
use crisp_cel::Regex;
use serde_json::Value;

use super::keywords::{
    EMBEDDED_RESOURCE, INT_OR_STRING, Keywords, LIST_MAP_KEYS, LIST_TYPE, MAP_TYPE,
    PRESERVE_UNKNOWN_FIELDS, integer,
};
use super::{Errors, Patterns};
use crate::formats::Format;
use crate::structural::{Count, ListType, MapType, Structural, Type, ValueValidations};

impl Keywords<'_> {
    fn texts(&self, name: &str) -> Vec<String> {
        self.list(name).iter().filter_map(Value::as_str).map(str::to_owned).collect()
    }

    fn count(&self, min: &str, max: &str) -> Count {
        Count { min: self.get(min).and_then(integer), max: self.get(max).and_then(integer) }
    }

    fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)], errors: &mut Errors) -> Option<T> {
        let word = self.text(name).filter(|_| self.is_set(name))?;
        let choice = choices.iter().find(|(choice, _)| *choice == word);
        if choice.is_none() {
            let supported: Vec<_> = choices.iter().map(|(choice, _)| *choice).collect();
            errors.not_supported(self.at.key(name), word, &supported);
        }
        choice.map(|(_, value)| *value)
    }

    /// The node without its children, branches and rules.
    pub(super) fn node(&self, patterns: Option<&Patterns>, errors: &mut Errors) -> Box<Structural> {
        self.check_forbidden(errors);
        let list_types =
            [("atomic", ListType::Atomic), ("set", ListType::Set), ("map", ListType::Map)];
        let map_types = [("atomic", MapType::Atomic), ("granular", MapType::Granular)];
        Box::new(Structural {
            value_type: self.choice("type", &Type::ALL.map(|each| (each.name(), each)), errors),
            list_type: self.choice(LIST_TYPE, &list_types, errors),
            list_map_keys: self.texts(LIST_MAP_KEYS),
            map_type: self.choice(MAP_TYPE, &map_types, errors),
            preserve_unknown_fields: self.is_set(PRESERVE_UNKNOWN_FIELDS),
            embedded_resource: self.is_set(EMBEDDED_RESOURCE),
            int_or_string: self.is_set(INT_OR_STRING),
            nullable: self.is_set("nullable"),
            default: self.get("default").map(normalized),
            validations: self.validations(patterns, errors),
            ..Structural::default()
        })
    }

    fn validations(
        &self,
        patterns: Option<&Patterns>,
        errors: &mut Errors,
    ) -> Box<ValueValidations> {
        let number = |name| self.get(name).and_then(Value::as_f64);
        Box::new(ValueValidations {
            format: self.text("format").filter(|name| !name.is_empty()).map(Format::new),
            allowed: self.list("enum").iter().map(normalized).collect(),
            minimum: number("minimum"),
            maximum: number("maximum"),
            exclusive_minimum: self.is_set("exclusiveMinimum"),
            exclusive_maximum: self.is_set("exclusiveMaximum"),
            multiple_of: number("multipleOf"),
            length: self.count("minLength", "maxLength"),
            pattern: self.pattern(patterns, errors),
            items: self.count("minItems", "maxItems"),
            properties: self.count("minProperties", "maxProperties"),
            required: self.texts("required"),
            ..ValueValidations::default()
        })
    }

    fn pattern(&self, patterns: Option<&Patterns>, errors: &mut Errors) -> Option<Regex> {
        let source = self.text("pattern")?;
        let refuse = |error: &_| {
            let detail = format!("must be a valid regular expression, but isn't: {error}");
            errors.invalid(self.at.key("pattern"), source, &detail);
        };
        let known = patterns.and_then(|all| all.borrow().get(source).cloned());
        let regex = known.or_else(|| Regex::new(source).inspect_err(refuse).ok())?;
        patterns.inspect(|all| drop(all.borrow_mut().insert(source.to_owned(), regex.clone())));
        Some(regex)
    }

    fn check_forbidden(&self, errors: &mut Errors) {
        if self.text("type") == Some("null") {
            let detail = "type cannot be set to null, use nullable as an alternative";
            errors.forbidden(self.at.key("type"), detail);
        }
        if self.is_set("uniqueItems") {
            let detail =
                "uniqueItems cannot be set to true since the runtime complexity becomes quadratic";
            errors.forbidden(self.at.key("uniqueItems"), detail);
        }
        if !self.list("items").is_empty() {
            errors
                .forbidden(self.at.key("items"), "items must be a schema object and not an array");
        }
        let additional = self.get("additionalProperties");
        if self.is_set("properties") && additional.is_some_and(|additional| additional != true) {
            let detail = "additionalProperties and properties are mutual exclusive";
            errors.forbidden(self.at.key("additionalProperties"), detail);
        }
        if self.flag(PRESERVE_UNKNOWN_FIELDS) == Some(false) {
            errors.invalid(
                self.at.key(PRESERVE_UNKNOWN_FIELDS),
                false,
                "must be true or undefined",
            );
        }
    }
}

/// A CRD is stored as JSON, where a whole float becomes an integer.
fn normalized(value: &Value) -> Value {
    let mut value = value.clone();
    json::normalize_numbers(&mut value);
    value
}
