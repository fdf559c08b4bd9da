//! Finds the objects in a document: itself, or those in its `List`s, arrays and maps.

use crisp_api::document::{FieldPath, Node};
use crisp_api::suggest;
use serde_json::{Map, Value};

use crate::fields::text;
use crate::identity::KUSTOMIZE_GROUP;
use crate::sops;

const TYPE_FIELDS: [&str; 2] = ["apiVersion", "kind"];

pub(super) enum Item<'a> {
    Object(&'a Value),
    Other { has_api_version: bool, fault: String },
}

type Visitor<'v> = dyn FnMut(FieldPath, Item) + 'v;

/// The `apiVersion` and `kind` that the items of a typed list, such as a `PodList`, may leave
/// unsaid.
type ItemType<'a> = Option<[&'a str; 2]>;

pub(super) fn visit(root: &Node, visitor: &mut Visitor) {
    let field = |name| root.get(name).and_then(Node::as_str).unwrap_or_default();
    let is_list = field("kind").ends_with("List");
    let (path, items) = match root.get("items").and_then(Node::as_list) {
        Some(items) if is_list => (FieldPath::from("items"), Some(items)),
        _ => (FieldPath::default(), root.as_list()),
    };
    // One item at a time, so that a long list is never a tree twice over.
    let Some(items) = items else { return visit_value(root.to_value(), path, None, visitor) };
    for (index, item) in items.iter().enumerate() {
        let item_type = item_type(field("apiVersion"), field("kind"));
        visit_value(item.to_value(), path.index(index), item_type, visitor);
    }
}

fn item_type<'a>(api_version: &'a str, list_kind: &'a str) -> ItemType<'a> {
    let kind = list_kind.strip_suffix("List").filter(|kind| !kind.is_empty())?;
    Some([api_version, kind])
}

fn visit_value(value: Value, path: FieldPath, implied: ItemType, visitor: &mut Visitor) {
    let mut fields = match value {
        Value::Null => return,
        Value::Array(items) => return visit_items(items, &path, None, visitor),
        Value::Object(fields) => fields,
        _ => {
            let fault = "expected an object with apiVersion and kind, found a single value".into();
            return visitor(path, Item::Other { has_api_version: false, fault });
        }
    };
    // It is what SOPS makes of an empty document.
    if fields.len() == 1
        && fields.contains_key("sops")
        && sops::remove_metadata(&mut fields.clone().into())
    {
        return;
    }
    for (name, text) in TYPE_FIELDS.into_iter().zip(implied.into_iter().flatten()) {
        fields.entry(name).or_insert_with(|| text.into());
    }
    if let Some(items) = take_items(&mut fields) {
        let [api_version, kind] = TYPE_FIELDS.map(|name| fields.get(name).map_or("", text));
        visit_items(items, &path.key("items"), item_type(api_version, kind), visitor);
    } else if is_map_of_objects(&fields) {
        let mut members = Value::Object(fields);
        // SOPS's own section is no member.
        sops::remove_metadata(&mut members);
        for (key, value) in members.as_object_mut().into_iter().flatten() {
            visit_value(value.take(), path.key(key), None, visitor);
        }
    } else if let Some(fault) = type_fault(&fields) {
        let has_api_version = has_api_version(&fields);
        visitor(path, Item::Other { has_api_version, fault });
    } else {
        visitor(path, Item::Object(&Value::Object(fields)));
    }
}

fn visit_items(items: Vec<Value>, path: &FieldPath, implied: ItemType, visitor: &mut Visitor) {
    for (index, item) in items.into_iter().enumerate() {
        visit_value(item, path.index(index), implied, visitor);
    }
}

fn take_items(fields: &mut Map<String, Value>) -> Option<Vec<Value>> {
    if !text(fields.get("kind")?).ends_with("List") {
        return None;
    }
    match fields.get_mut("items")? {
        Value::Null => Some(Vec::new()),
        Value::Array(items) => Some(std::mem::take(items)),
        _ => None,
    }
}

/// Other tools have the field too: Kustomize, Helm in a `Chart.yaml`, and some as a number.
fn has_api_version(fields: &Map<String, Value>) -> bool {
    let Some(version) = fields.get("apiVersion") else { return false };
    let is_chart = fields.contains_key("name") && !fields.contains_key("metadata");
    !text(version).starts_with(KUSTOMIZE_GROUP)
        && (fields.contains_key("kind") || version.is_string() && !is_chart)
}

/// One whole manifest among the members will do, so that a faulty member is reported and hides no
/// other.
fn is_map_of_objects(fields: &Map<String, Value>) -> bool {
    let is_typed =
        fields.contains_key("apiVersion") || fields.get("kind").is_some_and(Value::is_string);
    let mut members = fields.values().filter(|value| !value.is_null()).peekable();
    let are_objects = (fields.is_empty() || members.peek().is_some()) && members.all(holds_objects);
    !is_typed && (are_objects || fields.values().any(is_manifest))
}

fn holds_objects(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(holds_objects) || items.iter().any(is_manifest),
        Value::Object(fields) => {
            fields.get("apiVersion").is_some_and(Value::is_string) || is_map_of_objects(fields)
        }
        _ => false,
    }
}

/// A reference, such as a chart's values may hold, has no `metadata`.
fn is_manifest(value: &Value) -> bool {
    TYPE_FIELDS.iter().all(|name| value[name].is_string()) && value["metadata"].is_object()
}

fn type_fault(fields: &Map<String, Value>) -> Option<String> {
    TYPE_FIELDS.into_iter().find_map(|name| match fields.get(name) {
        Some(Value::String(text)) if !text.is_empty() => None,
        Some(_) => Some(format!("{name} must be a string that is not empty")),
        None => Some(match suggest::nearest(name, fields.keys()) {
            Some(written) => format!("the object has no {name}; is {written:?} a slip for it?"),
            None => format!("the object has no {name}; every manifest needs apiVersion and kind"),
        }),
    })
}
