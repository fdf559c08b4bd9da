//! Reads the YAML or JSON inside a string.
//!
//! This is an application's file and not a manifest, so `crisp_api::document` would misread it:
//! here `no` is a string, and a key that is written out wins over one from `<<`.

mod scalar;

use std::collections::HashMap;

use crisp_api::document::{self, MAX_DEPTH};
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle};
use serde_json::{Map, Value};

use self::scalar::is_standard;

/// Aliases may add this many times the length of a source's text, or `MIN_ALIAS_BYTES` if more.
const ALIAS_FACTOR: usize = 100;
const MIN_ALIAS_BYTES: usize = 1 << 20;
/// A value costs far more memory than its text.
const MAX_ALIAS_VALUES: usize = 1 << 18;

/// Why a text stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unparsed {
    #[error("it is empty, or only comments; write {{}} for an empty mapping")]
    Blank,
    #[error("it is not a mapping")]
    NoMapping,
    #[error("it is not valid as one YAML or JSON document with no key written twice")]
    Malformed,
    #[error("it holds a tag, an infinity or a NaN, which could not be written back")]
    Unwritable,
    #[error("it is nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("its aliases expand too far; write the values out")]
    TooManyAliases,
}

/// Reads the values of one source, which share what aliases may add.
pub(crate) struct Reader {
    allowance: Size,
}

#[derive(Clone, Copy, Default)]
struct Size {
    bytes: usize,
    values: usize,
    depth: usize,
}

impl Reader {
    pub(crate) fn for_text_of(length: usize) -> Self {
        let bytes = length.saturating_mul(ALIAS_FACTOR).max(MIN_ALIAS_BYTES);
        Self { allowance: Size { bytes, values: MAX_ALIAS_VALUES, depth: MAX_DEPTH } }
    }

    pub(crate) fn mapping(&mut self, text: &str) -> Result<Value, Unparsed> {
        let text = without_bom(text);
        if !text.contains([':', '{', '?', '#']) {
            return Err(if text.trim().is_empty() { Unparsed::Blank } else { Unparsed::NoMapping });
        }
        // JSON allows a few characters, and long keys, that YAML does not.
        if looks_like_json(text)
            && let Ok(parsed) = document::read_json(text.as_bytes())
        {
            let is_sound = parsed.duplicate_fields.is_empty();
            return is_sound.then_some(parsed.value).ok_or(Unparsed::Malformed);
        }
        let (documents, is_writable) = self.documents(text)?;
        let mut documents = documents.into_iter().filter(|it| !it.is_null());
        match (documents.next(), documents.next()) {
            (None, _) => Err(Unparsed::Blank),
            (_, Some(_)) => Err(Unparsed::Malformed),
            (Some(mapping @ Value::Object(_)), _) if is_writable => Ok(mapping),
            (Some(Value::Object(_)), _) => Err(Unparsed::Unwritable),
            _ => Err(Unparsed::NoMapping),
        }
    }

    /// And whether they can be written back with their meaning.
    fn documents(&mut self, text: &str) -> Result<(Vec<Value>, bool), Unparsed> {
        let options = granit_parser::options! {
            emit_comments: false,
            block_scalar_eof_without_line_feed: true,
            flow_nesting_limit: MAX_DEPTH,
            block_nesting_limit: MAX_DEPTH,
        };
        let (documents, open, anchors) = Default::default();
        let mut builder =
            Builder { documents, open, anchors, allowance: &mut self.allowance, is_writable: true };
        for event in Parser::new_from_str_with_options(text, options) {
            let (event, _) = event.map_err(|error| match error.kind() {
                ErrorKind::RecursionLimitExceeded => Unparsed::TooDeep,
                _ => Unparsed::Malformed,
            })?;
            builder.accept(event)?;
        }
        Ok((builder.documents, builder.is_writable))
    }
}

pub(crate) fn looks_like_json(text: &str) -> bool {
    without_bom(text).trim_ascii_start().starts_with('{')
}

fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

struct Builder<'a> {
    documents: Vec<Value>,
    /// The collections whose end is still to come, outermost first.
    open: Vec<Open>,
    anchors: HashMap<usize, (Value, Size)>,
    allowance: &'a mut Size,
    is_writable: bool,
}

struct Open {
    anchor: usize,
    size: Size,
    children: Children,
}

enum Children {
    List(Vec<Value>),
    Mapping { fields: Map<String, Value>, merged: Vec<Value>, key: Option<Key> },
}

enum Key {
    Merge,
    Name(String),
}

impl Builder<'_> {
    fn accept(&mut self, event: Event) -> Result<(), Unparsed> {
        if let Event::Scalar(.., Some(tag))
        | Event::SequenceStart(.., Some(tag))
        | Event::MappingStart(.., Some(tag)) = &event
        {
            self.is_writable &= is_standard(tag);
        }
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                let size = Size { bytes: text.len() + 1, values: 1, depth: 0 };
                let value = match self.open.last_mut().map(|open| &mut open.children) {
                    Some(Children::Mapping { key: key @ None, .. }) => {
                        if text == "<<" && style == ScalarStyle::Plain {
                            *key = Some(Key::Merge);
                            return Ok(());
                        }
                        Some(Value::String(text.into_owned()))
                    }
                    _ => scalar::resolve(&text, style, tag.as_deref()),
                };
                self.is_writable &= value.is_some();
                self.add(value.unwrap_or_else(|| "".into()), size, anchor)
            }
            Event::Alias(anchor) => {
                let (value, size) = self.anchors.get(&anchor).ok_or(Unparsed::Malformed)?;
                if self.open.len() + size.depth > self.allowance.depth {
                    return Err(Unparsed::TooDeep);
                }
                let (value, size) = (self.allowance.copy(value, *size)?, *size);
                self.add(value, size, 0)
            }
            Event::SequenceStart(_, anchor, _) => self.begin(Children::List(Vec::new()), anchor),
            Event::MappingStart(_, anchor, _) => {
                let (fields, merged, key) = Default::default();
                self.begin(Children::Mapping { fields, merged, key }, anchor)
            }
            Event::SequenceEnd | Event::MappingEnd => match self.open.pop() {
                Some(Open { anchor, size, children }) => self.add(children.finish()?, size, anchor),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn begin(&mut self, children: Children, anchor: usize) -> Result<(), Unparsed> {
        self.open.push(Open { anchor, size: Size { bytes: 2, values: 1, depth: 1 }, children });
        if self.open.len() > self.allowance.depth { Err(Unparsed::TooDeep) } else { Ok(()) }
    }

    fn add(&mut self, value: Value, size: Size, anchor: usize) -> Result<(), Unparsed> {
        if anchor != 0 {
            self.anchors.insert(anchor, (self.allowance.copy(&value, size)?, size));
        }
        let Some(Open { size: total, children, .. }) = self.open.last_mut() else {
            self.documents.push(value);
            return Ok(());
        };
        total.bytes += size.bytes;
        total.values += size.values;
        total.depth = total.depth.max(size.depth + 1);
        children.push(value)
    }
}

impl Size {
    /// Copies `value`, if this allowance has room for it.
    fn copy(&mut self, value: &Value, size: Self) -> Result<Value, Unparsed> {
        self.bytes = self.bytes.checked_sub(size.bytes).ok_or(Unparsed::TooManyAliases)?;
        self.values = self.values.checked_sub(size.values).ok_or(Unparsed::TooManyAliases)?;
        Ok(value.clone())
    }
}

impl Children {
    fn push(&mut self, value: Value) -> Result<(), Unparsed> {
        match self {
            Self::List(items) => items.push(value),
            Self::Mapping { fields, merged, key } => match (key.take(), value) {
                (None, Value::String(name)) => *key = Some(Key::Name(name)),
                (None, Value::Array(_) | Value::Object(_)) => return Err(Unparsed::Malformed),
                (None, aliased) => *key = Some(Key::Name(aliased.to_string())),
                (Some(Key::Merge), Value::Array(mappings)) => merged.extend(mappings),
                (Some(Key::Merge), mapping) => merged.push(mapping),
                (Some(Key::Name(name)), value) => {
                    if fields.insert(name, value).is_some() {
                        return Err(Unparsed::Malformed);
                    }
                }
            },
        }
        Ok(())
    }

    fn finish(self) -> Result<Value, Unparsed> {
        match self {
            Self::List(items) => Ok(Value::Array(items)),
            Self::Mapping { mut fields, merged, .. } => {
                for mapping in merged {
                    let Value::Object(mapping) = mapping else {
                        return Err(Unparsed::Malformed);
                    };
                    for (key, value) in mapping {
                        fields.entry(key).or_insert(value);
                    }
                }
                Ok(Value::Object(fields))
            }
        }
    }
}
