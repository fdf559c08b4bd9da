//! Reads an `openAPIV3Schema` into a [`Structural`], and refuses what a CRD refuses.

mod branches;
mod defaults;
mod keywords;
mod lists;
mod node;
mod rules;
mod structure;

use std::cell::RefCell;
use std::collections::HashMap;

use crisp_api::FieldError;
use crisp_api::document::FieldPath;
use crisp_cel::Regex;
use serde_json::Value;

use self::keywords::Keywords;
use crate::SchemaError;
use crate::structural::{AdditionalProperties, ListType, Structural, is_resource_field};

/// How many schemas may lie within each other. Every walk recurses no deeper than this, or than the
/// object.
const MAX_DEPTH: usize = 128;

pub(crate) fn load(schema: &Value, is_stored: bool) -> Result<Structural, Vec<SchemaError>> {
    let mut errors = Errors(Vec::new());
    let patterns = Patterns::default();
    let context = Context { is_stored, patterns: Some(&patterns), ..Context::default() };
    let root = read(schema, &FieldPath::default(), context, &mut errors);
    if errors.0.is_empty() {
        defaults::check(&root, &mut errors);
    }
    if errors.0.is_empty() { Ok(*root) } else { Err(errors.0) }
}

/// A pattern over Unicode takes megabytes, so equal ones share their automaton.
type Patterns = RefCell<HashMap<String, Regex>>;

/// What a node's ancestors mean for it.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    role: Role,
    depth: usize,
    /// Whether an API server has already accepted the schema.
    is_stored: bool,
    /// Whether the node is at or under the `apiVersion`, `kind` or `metadata` of a resource.
    in_resource_field: bool,
    /// Why the node may have no default.
    no_default: Option<&'static str>,
    /// The outermost list above the node whose items have no stored partner.
    uncorrelated_list: Option<&'a FieldPath>,
    patterns: Option<&'a Patterns>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    Root,
    Field,
    Item,
    /// At or under `allOf`, `anyOf`, `oneOf` or `not`.
    Branch,
}

impl Context<'_> {
    fn child(self, role: Role) -> Self {
        let role = if self.role == Role::Branch { Role::Branch } else { role };
        Self { role, depth: self.depth + 1, ..self }
    }

    fn property(self, parent: &Structural, name: &str) -> Self {
        let mut child = self.child(Role::Field);
        let is_root = self.role == Role::Root;
        child.in_resource_field |= is_resource_field(name) && (is_root || parent.embedded_resource);
        if is_root && is_resource_field(name) {
            child.no_default = Some(match name {
                "apiVersion" => "in top-level apiVersion",
                "kind" => "in top-level kind",
                _ => "in top-level metadata",
            });
        }
        child
    }
}

/// Boxed, to keep the frames of this recursion small.
fn read(schema: &Value, at: &FieldPath, context: Context, errors: &mut Errors) -> Box<Structural> {
    if context.depth > MAX_DEPTH {
        errors.add(at.clone(), format!("schemas may nest {MAX_DEPTH} levels deep at most"));
        return Box::default();
    }
    let before = errors.0.len();
    let Some(keywords) = Keywords::new(schema, at, errors) else { return Box::default() };
    let mut node = keywords.node(context.patterns, errors);
    read_children(&mut node, &keywords, context, errors);
    branches::read(&mut node, &keywords, context, errors);
    if context.role == Role::Branch {
        branches::check_branch(&keywords, errors);
        return node;
    }
    structure::check(&node, &keywords, context, errors);
    lists::check(&node, &keywords, errors);
    // A rule over a broken schema would only repeat its faults as type errors.
    let is_sound = errors.0[before..].iter().all(rules::is_about_rule);
    node.rules = rules::read(&node, &keywords, context, is_sound, errors);
    node.has_rules |= !node.rules.is_empty();
    node
}

fn read_children(
    node: &mut Structural,
    keywords: &Keywords,
    context: Context,
    errors: &mut Errors,
) {
    let at = keywords.at;
    for (name, schema) in keywords.properties() {
        let child =
            read(schema, &at.key("properties").key(name), context.property(node, name), errors);
        node.has_rules |= child.has_rules;
        node.properties.insert(name.clone(), *child);
    }
    node.additional_properties = match keywords.get("additionalProperties") {
        None => AdditionalProperties::Absent,
        Some(Value::Bool(true)) => AdditionalProperties::Any,
        Some(Value::Bool(false)) => AdditionalProperties::Forbidden,
        Some(schema) => {
            let mut context = context.child(Role::Field);
            if context.in_resource_field {
                context.no_default =
                    Some("inside additionalProperties applying to object metadata");
            }
            let child = read(schema, &at.key("additionalProperties"), context, errors);
            node.has_rules |= child.has_rules;
            AdditionalProperties::Schema(child)
        }
    };
    if let Some(schema) = keywords.get("items").filter(|items| items.is_object()) {
        let mut context = context.child(Role::Item);
        if node.list_type != Some(ListType::Map) {
            context.uncorrelated_list = context.uncorrelated_list.or(Some(at));
        }
        let child = read(schema, &at.key("items"), context, errors);
        node.has_rules |= child.has_rules;
        node.items = Some(child);
    }
}

/// Refusals, worded as the API server words a CRD's.
struct Errors(Vec<SchemaError>);

impl Errors {
    fn add(&mut self, path: FieldPath, message: impl Into<String>) {
        self.0.push(SchemaError { path, message: message.into() });
    }

    fn required(&mut self, path: FieldPath, detail: &str) {
        self.add(path, FieldError::required("", detail).body());
    }

    fn forbidden(&mut self, path: FieldPath, detail: &str) {
        self.add(path, FieldError::forbidden("", detail).body());
    }

    fn invalid(&mut self, path: FieldPath, value: impl Into<Value>, detail: &str) {
        self.add(path, FieldError::invalid("", value, detail).body());
    }

    fn not_supported(&mut self, path: FieldPath, value: &str, supported: &[&str]) {
        self.add(path, FieldError::not_supported("", value, supported).body());
    }

    /// Refuses a keyword that is absent, or has another value than it must.
    fn must_be(&mut self, keywords: &Keywords, name: &str, expected: &str, detail: &str) {
        match keywords.text(name) {
            Some(text) if text == expected => {}
            None | Some("") => self.required(keywords.at.key(name), detail),
            Some(text) => self.invalid(keywords.at.key(name), text, detail),
        }
    }
}
