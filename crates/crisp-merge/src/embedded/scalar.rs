//! What a scalar in embedded YAML means. Numbers are as in a manifest, so `0644` is octal.

use crisp_api::document;
use granit_parser::{ScalarStyle, Tag};
use serde_json::Value;

const YAML_TAGS: &str = "tag:yaml.org,2002:";

/// Whether YAML itself gives `tag` a meaning, and not an application.
pub(super) fn is_standard(tag: &Tag) -> bool {
    let others = ["binary", "merge", "timestamp"];
    tag.is_yaml_core_schema()
        || tag.suffix_in_namespace(YAML_TAGS).is_some_and(|name| others.contains(&&*name))
}

/// `None` for what would not be written back with its meaning: `.inf`, or a tag such as `!Ref`.
pub(super) fn resolve(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Option<Value> {
    let Some(tag) = tag else {
        return if style == ScalarStyle::Plain { plain(text) } else { Some(text.into()) };
    };
    match &*tag.suffix_in_namespace(YAML_TAGS)? {
        "str" | "timestamp" => Some(text.into()),
        "null" => plain(text).filter(Value::is_null),
        "bool" => plain(text).filter(Value::is_boolean),
        "int" | "float" => plain(text).filter(Value::is_number),
        _ => None,
    }
}

fn plain(text: &str) -> Option<Value> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ if is_not_finite(text) => return None,
        _ => number(text).unwrap_or_else(|| text.into()),
    })
}

fn is_not_finite(text: &str) -> bool {
    matches!(text, ".nan" | ".NaN" | ".NAN")
        || matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF")
}

fn number(text: &str) -> Option<Value> {
    let is_numeric = |c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.');
    if !text.starts_with(is_numeric) || text.contains(char::is_whitespace) {
        return None;
    }
    if let Some(whole) = text.parse::<u64>().ok().filter(|_| !text.starts_with(['0', '+'])) {
        return Some(whole.into());
    }
    document::read_value(text.as_bytes()).ok().map(|read| read.value).filter(Value::is_number)
}
