//! Reads objects that may break their schema: what has the wrong type counts as absent.

use crisp_api::document::{FieldPath, Segment};
use serde_json::Value;

/// The string, or an empty one for anything else. The schema's check reports a wrong type.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The string, or else the value's JSON.
pub(crate) fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// The items of a list, or none for anything else.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The keys of an object, or none for anything else.
pub(crate) fn keys(value: &Value) -> impl Iterator<Item = &str> {
    value.as_object().into_iter().flat_map(|fields| fields.keys().map(String::as_str))
}

/// The keys and strings of a map such as `labels`.
pub(crate) fn pairs(map: &Value) -> impl Iterator<Item = (&str, &str)> {
    map.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), text(value)))
}

/// The items of the list `parent[list]`, each with its path. `path` leads to `parent`.
pub(crate) fn entries<'a>(
    parent: &'a Value,
    path: &FieldPath,
    list: &str,
) -> impl Iterator<Item = (FieldPath, &'a Value)> + use<'a> {
    let path = path.key(list);
    items(&parent[list]).iter().enumerate().map(move |(index, item)| (path.index(index), item))
}

pub(crate) fn lookup<'a>(value: &'a Value, path: &FieldPath) -> Option<&'a Value> {
    path.segments().iter().try_fold(value, |value, segment| match segment {
        Segment::Key(key) => value.get(key),
        Segment::Index(index) => value.get(index),
    })
}

pub(crate) fn lookup_mut<'a>(value: &'a mut Value, path: &FieldPath) -> Option<&'a mut Value> {
    path.segments().iter().try_fold(value, |value, segment| match segment {
        Segment::Key(key) => value.get_mut(key),
        Segment::Index(index) => value.get_mut(index),
    })
}

/// The field, made if it is absent. `None` if `parent` is neither an object nor null.
pub(crate) fn field<'a>(parent: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    (parent.is_object() || parent.is_null()).then(|| &mut parent[key])
}
