//! Builds trees from the YAML parser's events, with a stack of its own rather than recursion.

use std::{collections::HashMap, sync::Arc};

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError, Tag};

use super::{
    MAX_DEPTH, MERGE_KEY, Node, Position, ReadError, ReadErrorKind,
    node::{Content, Entry},
    scalar::Scalar,
};

/// Aliases may add this many times the length of the text, or `MIN_ALIAS_BYTES` if that is more.
const ALIAS_FACTOR: usize = 100;
const MIN_ALIAS_BYTES: usize = 1 << 20;
/// A value costs far more memory than text, so aliases may add only so many, as in kubectl.
const MIN_ALIAS_VALUES: usize = 1 << 20;

/// What becomes of the key `<<`.
#[derive(Clone, Copy)]
pub(super) enum Merges {
    Resolve,
    Keep,
}

/// The documents of `text` that are not empty. `start` is where the text begins in its file.
pub(super) fn read(
    text: &str,
    start: Position,
    merges: Merges,
    max_alias_bytes: usize,
) -> Result<Vec<Node>, ReadError> {
    let options = granit_parser::options! {
        emit_comments: false,
        block_scalar_eof_without_line_feed: true,
        // YAML stops keys at 1024 characters, but JSON does not.
        simple_key_max_lookahead: 1 << 16,
        flow_nesting_limit: MAX_DEPTH,
        block_nesting_limit: MAX_DEPTH,
    };
    let mut builder = Builder::new(text.len(), merges);
    builder.allowance.bytes = builder.allowance.bytes.min(max_alias_bytes);
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) =
            event.map_err(|error| fault(&error, text).at(position(*error.marker(), start)))?;
        let position = position(span.start, start);
        builder.accept(event, position).map_err(|kind| kind.at(position))?;
    }
    Ok(builder.documents)
}

fn position(marker: Marker, start: Position) -> Position {
    let first_column = if marker.line() <= 1 { start.column } else { 1 };
    Position {
        line: start.line + marker.line().saturating_sub(1),
        column: first_column + marker.col(),
    }
}

fn fault(error: &ScanError, text: &str) -> ReadErrorKind {
    let hint = match error.kind() {
        ErrorKind::RecursionLimitExceeded => return ReadErrorKind::TooDeep,
        ErrorKind::TabNotAllowed
        | ErrorKind::TabInBlockIndentation
        | ErrorKind::TabAtBlockScalarStart
        | ErrorKind::TabInIndentation
        | ErrorKind::TabInPlainScalar => Some("indent YAML with spaces".to_owned()),
        _ => pasted_text_hint(text, error.marker().line()),
    };
    ReadErrorKind::Syntax(
        hint.map_or_else(|| error.info(), |hint| format!("{}; {hint}", error.info())),
    )
}

/// What text copied from a web page or a chat brings along. The parser may trip two lines later.
fn pasted_text_hint(text: &str, error_line: usize) -> Option<String> {
    let mut lines = text.lines().zip(1..).take(error_line).skip(error_line.saturating_sub(3));
    lines.find_map(|(line, number): (&str, usize)| {
        let (found, remedy) = match line.trim_start() {
            code if code.starts_with("```") => ("a Markdown fence", "remove it"),
            code if code.starts_with("//") || code.starts_with("/*") => {
                ("a comment that neither YAML nor JSON allows", "start it with #")
            }
            _ if line.contains('\u{a0}') => ("a no-break space", "use a plain one"),
            _ => return None,
        };
        Some(format!("line {number} has {found}; {remedy}"))
    })
}

/// The size of a value with its aliases written out.
#[derive(Clone, Copy, Default)]
struct Size {
    bytes: usize,
    values: usize,
    depth: usize,
}

/// An object or list whose end is still to come.
struct Open {
    position: Position,
    anchor: usize,
    size: Size,
    children: Children,
}

enum Children {
    List(Vec<Node>),
    Object { fields: Fields, key: Option<Key> },
}

enum Key {
    Merge,
    Name(Arc<str>, Position),
}

struct Builder {
    documents: Vec<Node>,
    open: Vec<Open>,
    anchors: HashMap<usize, (Node, Size)>,
    /// What aliases may still add, over the whole text.
    allowance: Size,
    merges: Merges,
}

impl Builder {
    fn new(text_length: usize, merges: Merges) -> Self {
        let allowance = Size {
            bytes: text_length.saturating_mul(ALIAS_FACTOR).max(MIN_ALIAS_BYTES),
            values: (text_length / 8).max(MIN_ALIAS_VALUES),
            depth: MAX_DEPTH,
        };
        Self { documents: Vec::new(), open: Vec::new(), anchors: HashMap::new(), allowance, merges }
    }

    fn accept(&mut self, event: Event, position: Position) -> Result<(), ReadErrorKind> {
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.scalar(&text, style, tag.as_deref(), anchor, position)
            }
            Event::Alias(anchor) => self.alias(anchor, position),
            Event::SequenceStart(_, anchor, _) => {
                self.begin(Children::List(Vec::new()), anchor, position)
            }
            Event::MappingStart(_, anchor, _) => self.begin(
                Children::Object { fields: Fields::default(), key: None },
                anchor,
                position,
            ),
            Event::SequenceEnd | Event::MappingEnd => self.end(),
            _ => Ok(()),
        }
    }

    fn scalar(
        &mut self,
        text: &str,
        style: ScalarStyle,
        tag: Option<&Tag>,
        anchor: usize,
        position: Position,
    ) -> Result<(), ReadErrorKind> {
        let scalar = Scalar::resolve(text, style, tag).map_err(ReadErrorKind::Syntax)?;
        let size = Size { bytes: text.len() + 1, values: 1, depth: 0 };
        let content = match self.open.last_mut().map(|open| &mut open.children) {
            Some(Children::Object { key: key @ None, .. }) => {
                let may_merge =
                    tag.map_or(style == ScalarStyle::Plain, |tag| tag.suffix() == "merge");
                if may_merge && text == "<<" {
                    *key = Some(match self.merges {
                        Merges::Resolve => Key::Merge,
                        Merges::Keep => Key::Name(MERGE_KEY.into(), position),
                    });
                    return Ok(());
                }
                scalar.into_key().map(|key| Content::String(key.into()))
            }
            _ => scalar.into_value(),
        };
        self.add(Node { position, content: content.map_err(ReadErrorKind::Syntax)? }, size, anchor)
    }

    fn alias(&mut self, anchor: usize, position: Position) -> Result<(), ReadErrorKind> {
        let (node, size) = self.anchors.get(&anchor).cloned().ok_or_else(|| {
            ReadErrorKind::Syntax("an alias may not be inside the value that it names".into())
        })?;
        let left = &mut self.allowance;
        left.bytes = left.bytes.checked_sub(size.bytes).ok_or(ReadErrorKind::TooManyAliases)?;
        left.values = left.values.checked_sub(size.values).ok_or(ReadErrorKind::TooManyAliases)?;
        if self.open.len() + size.depth > left.depth {
            return Err(ReadErrorKind::TooDeep);
        }
        self.add(Node { position, ..node }, size, 0)
    }

    fn begin(
        &mut self,
        children: Children,
        anchor: usize,
        position: Position,
    ) -> Result<(), ReadErrorKind> {
        if self.open.len() == MAX_DEPTH {
            return Err(ReadErrorKind::TooDeep);
        }
        let size = Size { bytes: 2, values: 1, depth: 1 };
        self.open.push(Open { position, anchor, size, children });
        Ok(())
    }

    fn end(&mut self) -> Result<(), ReadErrorKind> {
        let Some(Open { position, anchor, size, children }) = self.open.pop() else {
            return Ok(());
        };
        let content = match children {
            Children::List(items) => Content::List(items.into()),
            Children::Object { fields, .. } => Content::object(fields.entries),
        };
        self.add(Node { position, content }, size, anchor)
    }

    fn add(&mut self, node: Node, size: Size, anchor: usize) -> Result<(), ReadErrorKind> {
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), size));
        }
        let Some(parent) = self.open.last_mut() else {
            self.documents.extend(Some(node).filter(|node| !node.is_null()));
            self.anchors = HashMap::new();
            return Ok(());
        };
        parent.size.bytes += size.bytes;
        parent.size.values += size.values;
        parent.size.depth = parent.size.depth.max(size.depth + 1);
        match &mut parent.children {
            Children::List(items) => items.push(node),
            Children::Object { fields, key } => match key.take() {
                None => *key = Some(Key::Name(key_text(&node)?, node.position)),
                Some(Key::Merge) => fields.merge(&node)?,
                Some(Key::Name(key, position)) => {
                    fields.set(Entry { key, position, value: node, repeated: false }, true);
                }
            },
        }
        Ok(())
    }
}

fn key_text(node: &Node) -> Result<Arc<str>, ReadErrorKind> {
    match &node.content {
        Content::String(text) => Ok(text.clone()),
        Content::Bool(_) | Content::Number(_) => Ok(node.to_value().to_string().into()),
        _ => Err(ReadErrorKind::Syntax(
            "a key must be a string; if this is a template's {{ }}, render it or put it in quotes"
                .into(),
        )),
    }
}

#[derive(Default)]
struct Fields {
    entries: Vec<Entry>,
    /// For each key, its place in `entries`, and whether this object spells it out itself.
    seen: HashMap<Arc<str>, (usize, bool)>,
}

impl Fields {
    fn set(&mut self, mut entry: Entry, spelled_out: bool) {
        if let Some((index, spelled_out_before)) = self.seen.get_mut(&entry.key) {
            entry.repeated |= spelled_out && *spelled_out_before;
            *spelled_out_before |= spelled_out;
            self.entries[*index] = entry;
        } else {
            self.seen.insert(entry.key.clone(), (self.entries.len(), spelled_out));
            self.entries.push(entry);
        }
    }

    /// As in kubectl, and unlike in the YAML specification, a merge replaces the keys above it.
    fn merge(&mut self, source: &Node) -> Result<(), ReadErrorKind> {
        for object in source.as_list().unwrap_or(std::slice::from_ref(source)).iter().rev() {
            let Content::Object(entries) = &object.content else {
                return Err(ReadErrorKind::Syntax(
                    "<< takes an object or a list of objects".into(),
                ));
            };
            for entry in &entries.written {
                self.set(entry.clone(), false);
            }
        }
        Ok(())
    }
}
