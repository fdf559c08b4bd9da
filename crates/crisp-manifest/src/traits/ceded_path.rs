//! A field that a controller may take over, in any of the spellings that Kubernetes' tools print.

use crisp_api::document::{FieldPath, Segment};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::annotation::CEDE;
use crate::fields::items;
use crate::written::{self, Faults, annotation_field};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct CededPath {
    written: String,
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
enum Part {
    /// What stands between two dots. A key may have dots, and is then several of these.
    Word(String),
    /// `["a.b"]`, `[2]` or a part of a JSON pointer: one key, or one index.
    Exact(String),
    /// `*`, `[*]` or `[]`.
    Any,
    Items(ItemSelector),
}

/// `port=80,protocol="TCP"`, or `="value"` in a set.
#[derive(Clone, Debug)]
pub(crate) struct ItemSelector(Vec<(String, Value)>);

impl CededPath {
    /// Those of the annotation, which is a JSON list or has commas between them.
    pub(super) fn list(text: Option<&str>, faults: &mut Faults) -> Vec<Self> {
        let paths = match text.unwrap_or_default().trim() {
            json if json.starts_with('[') => written::list(CEDE, text, faults),
            words => split(words, &[',', '\n']).map(String::from).collect(),
        };
        let parsed = paths.into_iter().map(|path| {
            Self::try_from(path).map_err(|cause| faults.add(annotation_field(CEDE), cause))
        });
        parsed.flatten().collect()
    }

    /// Whether `field` of `object` is at or under this path.
    pub(crate) fn covers(&self, object: &Value, field: &FieldPath) -> bool {
        let mut parts = self.parts.clone();
        // A Secret is sent with all its values in `data`.
        if let Some(Part::Word(first) | Part::Exact(first)) = parts.first_mut()
            && first == "stringData"
            && object["kind"] == "Secret"
        {
            "data".clone_into(first);
        }
        let (mut rest, mut value) = (parts.as_slice(), object);
        for segment in field.segments() {
            let (taken, inner) = match segment {
                Segment::Key(key) => (parts_of_key(rest, key), &value[key]),
                Segment::Index(at) => (parts_of_item(rest, items(value), *at), &value[*at]),
            };
            match taken.map(|count| &rest[count..]) {
                None => return false,
                Some([]) => return true,
                Some(after) => (rest, value) = (after, inner),
            }
        }
        false
    }
}

/// How many of the leading parts spell the key.
fn parts_of_key(parts: &[Part], key: &str) -> Option<usize> {
    match parts.first()? {
        Part::Any => Some(1),
        Part::Exact(exact) => (exact == key).then_some(1),
        _ => key.split('.').try_fold(0, |count, word| {
            matches!(parts.get(count)?, Part::Word(it) if it == word).then_some(count + 1)
        }),
    }
}

/// A path that names no item passes through them all.
fn parts_of_item(parts: &[Part], items: &[Value], index: usize) -> Option<usize> {
    match parts.first()? {
        Part::Any => Some(1),
        Part::Items(selector) => selector.select(items).contains(&index).then_some(1),
        Part::Word(text) | Part::Exact(text) => match text.parse::<usize>() {
            Ok(wanted) => (wanted == index).then_some(1),
            Err(_) => Some(0),
        },
    }
}

impl TryFrom<String> for CededPath {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        match parse(written.trim()).filter(|parts| !parts.is_empty()) {
            Some(parts) => Ok(Self { written, parts }),
            None => Err(format!(
                "{written:?} is not a field path; write one such as spec.replicas or \
                 spec.ports[port=80].name"
            )),
        }
    }
}

impl From<CededPath> for String {
    fn from(path: CededPath) -> Self {
        path.written
    }
}

fn parse(path: &str) -> Option<Vec<Part>> {
    if let Some(pointer) = path.strip_prefix('/') {
        let part = |text: &str| match text {
            "" => None,
            "*" => Some(Part::Any),
            _ => Some(Part::Exact(text.replace("~1", "/").replace("~0", "~"))),
        };
        return pointer.split('/').map(part).collect();
    }
    let path = path.strip_prefix('$').unwrap_or(path);
    let dotted = if path.starts_with(['.', '[']) { path.to_owned() } else { format!(".{path}") };
    let (mut rest, mut parts) = (dotted.as_str(), Vec::new());
    while !rest.is_empty() {
        let (part, after) = match rest.strip_prefix('[') {
            Some(inside) => {
                let end = separators(inside, &[']']).next()?;
                (bracket(inside[..end].trim())?, &inside[end + 1..])
            }
            None => {
                let text = rest.strip_prefix('.')?;
                let (text, after) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
                (word(text)?, after)
            }
        };
        parts.push(part);
        rest = after;
    }
    Some(parts)
}

fn word(text: &str) -> Option<Part> {
    let is_stray = |it: char| it.is_whitespace() || "]{}\"'\\,=*".contains(it);
    match text {
        "*" => Some(Part::Any),
        _ if text.is_empty() || text.contains(is_stray) => None,
        _ => Some(Part::Word(text.to_owned())),
    }
}

fn bracket(inside: &str) -> Option<Part> {
    match inside {
        "" | "*" => Some(Part::Any),
        _ if inside.parse::<usize>().is_ok() => Some(Part::Exact(inside.to_owned())),
        _ if inside.starts_with(['"', '\'']) => Some(Part::Exact(scalar(inside)?.as_str()?.into())),
        _ => ItemSelector::parse(inside).map(Part::Items),
    }
}

impl ItemSelector {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let pair = |pair: &str| {
            let (key, value) = pair.split_once('=')?;
            let is_name = key.trim().chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
            Some((key.trim().to_owned(), scalar(value.trim()).filter(|_| is_name)?))
        };
        let pairs: Vec<_> = split(text, &[',']).map(pair).collect::<Option<_>>()?;
        (!pairs.is_empty()).then_some(Self(pairs))
    }

    /// The indexes of the items that it means.
    pub(crate) fn select(&self, items: &[Value]) -> Vec<usize> {
        let matching = |may_lack: bool| {
            let has = |item: &Value, (key, value): &(String, Value)| match key.as_str() {
                "" => item == value,
                key => item[key] == *value || may_lack && item.is_object() && item[key].is_null(),
            };
            let is_meant = |at: &usize| self.0.iter().all(|pair| has(&items[*at], pair));
            (0..items.len()).filter(is_meant).collect::<Vec<_>>()
        };
        // A key that an item lacks has its default on the server.
        Some(matching(false)).filter(|found| !found.is_empty()).unwrap_or_else(|| matching(true))
    }
}

/// JSON, text in single quotes, or a bare word.
fn scalar(text: &str) -> Option<Value> {
    let quoted = text.strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
    let bare = Some(text).filter(|it| !it.is_empty() && !it.contains(['"', '\'', '=']));
    serde_json::from_str(text).ok().or_else(|| quoted.or(bare).map(Value::from))
}

/// The pieces that are not empty, trimmed.
fn split<'a>(text: &'a str, marks: &'a [char]) -> impl Iterator<Item = &'a str> {
    let mut start = 0;
    let ends = separators(text, marks).chain([text.len()]);
    let pieces = ends.map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim());
    pieces.filter(|piece| !piece.is_empty())
}

/// Where the marks stand outside quotes and brackets.
fn separators<'a>(text: &'a str, marks: &'a [char]) -> impl Iterator<Item = usize> {
    let (mut quote, mut is_escaped, mut depth) = (None, false, 0_usize);
    text.char_indices().filter_map(move |(at, character)| {
        match (quote, character) {
            _ if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = Some(open).filter(|open| *open != character),
            _ if depth == 0 && marks.contains(&character) => return Some(at),
            (_, '"' | '\'') => quote = Some(character),
            (_, '[') => depth += 1,
            (_, ']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_inside_a_selector_stay_and_what_is_no_path_is_a_fault() {
        let mut faults = Faults::default();
        let list = "a.b, .ports[port=80,name=\"x],y\"].c\n/d";
        let paths = CededPath::list(Some(list), &mut faults).into_iter().map(String::from);
        assert_eq!(Vec::from_iter(paths), ["a.b", ".ports[port=80,name=\"x],y\"].c", "/d"]);
        assert!(faults.0.is_empty());
        for path in ["", "$", "/", "a..b", "a.", "a b", "a[", "a]", "a[b]", "a[0]b", "{.a}", "a*"] {
            assert!(CededPath::try_from(path.to_owned()).is_err(), "{path}");
        }
        assert!(CededPath::try_from("a[?(@.name==\"b\")]".to_owned()).is_err());
    }
}
