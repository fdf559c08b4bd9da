//! Where objects were written.
//! Only the text is kept: a document is read again when a finding needs a line.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crisp_api::document::{self, FieldPath, Node, Position, ReadError, ReadErrorKind, Segment};

use super::RawFile;

pub(super) const START: Position = Position { line: 1, column: 1 };

#[derive(Debug)]
pub(super) struct SourceFile {
    name: String,
    path: Option<PathBuf>,
    /// Its place in the order of reading.
    rank: usize,
    pub(super) text: String,
}

impl SourceFile {
    /// The error says why the bytes are no text; the file then holds what can be made of them.
    pub(super) fn decode(raw: RawFile, rank: usize) -> (Arc<Self>, Option<ReadError>) {
        let RawFile { name, path, bytes, .. } = raw;
        let (text, fault) = match document::decode_text(&bytes) {
            // Most files need no change, and so no copy.
            Ok(Cow::Borrowed(text)) if text.len() == bytes.len() => {
                (String::from_utf8(bytes).unwrap_or_default(), None)
            }
            Ok(text) => (text.into_owned(), None),
            Err(fault) => (String::from_utf8_lossy(&bytes).replace('\0', ""), Some(fault)),
        };
        (Arc::new(Self { name, path, rank, text }), fault)
    }
}

/// The text between two `---` lines.
#[derive(Debug)]
pub(super) struct Document {
    file: Arc<SourceFile>,
    range: Range<usize>,
    lines_before: usize,
    helm_source: Option<Arc<str>>,
    /// Several, if the text is JSON values in a row.
    roots: OnceLock<Vec<Node>>,
    may_be_shown: OnceLock<bool>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Document {
    pub(super) fn new(
        file: &Arc<SourceFile>,
        range: Range<usize>,
        lines_before: usize,
        helm_source: Option<Arc<str>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            file: file.clone(),
            range,
            lines_before,
            helm_source,
            roots: OnceLock::new(),
            may_be_shown: OnceLock::new(),
            line_starts: OnceLock::new(),
        })
    }

    pub(super) fn whole(file: &Arc<SourceFile>) -> Arc<Self> {
        Self::new(file, 0..file.text.len(), 0, None)
    }

    pub(super) fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    /// `position` counts from the document's start.
    pub(super) fn place(self: &Arc<Self>, position: Position) -> Place {
        let line = position.line + self.lines_before;
        Place { document: self.clone(), line, column: position.column }
    }

    /// Where a position, counted from the document's start, is in its text.
    pub(super) fn offset(&self, position: Position) -> Option<usize> {
        let start = self.line(position.line)?.start;
        let (at, _) = self.text()[start..].char_indices().nth(position.column.checked_sub(1)?)?;
        Some(start + at)
    }

    /// Where a line, counted from the document's start, is in its text.
    fn line(&self, number: usize) -> Option<Range<usize>> {
        let text = self.text();
        let starts = self.line_starts.get_or_init(|| {
            [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        Some(*starts.get(number.checked_sub(1)?)?..*starts.get(number).unwrap_or(&text.len()))
    }

    /// The reader's words, with the file's line numbers.
    pub(super) fn explain(&self, error: &ReadError) -> String {
        let ReadErrorKind::Syntax(message) = &error.kind else { return error.kind.to_string() };
        let hint = message.rsplit_once("; line ").and_then(|(cause, hint)| {
            let (line, hint) = hint.split_once(' ')?;
            Some((cause, line.parse::<usize>().ok()? + self.lines_before, hint))
        });
        match hint {
            Some((cause, line, hint)) => format!("{cause}; line {line} {hint}"),
            None => format!("{message}{}", self.likely_cause(message)),
        }
    }

    fn likely_cause(&self, message: &str) -> &'static str {
        let text = self.text();
        if text.lines().any(|line| line.starts_with("<<<<<<< ")) {
            "; resolve the merge conflict that <<<<<<< marks"
        } else if text.contains("{{") && !message.contains("template") {
            "; if this is a template, render it and pipe the result in"
        } else {
            ""
        }
    }

    /// Judged by the text, so that it holds for a document that cannot be read, too.
    fn may_be_shown(&self) -> bool {
        *self.may_be_shown.get_or_init(|| {
            let text = self.text();
            let names_the_kind = text.match_indices("Secret").any(|(at, word)| {
                let rest = &text[at + word.len()..];
                rest.starts_with("List") || !rest.starts_with(char::is_alphanumeric)
            });
            text.contains("apiVersion") && !names_the_kind && !text.contains("stringData")
        })
    }
}

/// Where an object starts. Two are equal if they are the same place.
#[derive(Clone)]
pub(crate) struct Origin {
    document: Arc<Document>,
    root: usize,
    /// From the root to the object, through lists and maps.
    pub(crate) path: FieldPath,
}

impl Origin {
    pub(super) fn new(document: &Arc<Document>, root: usize, path: FieldPath) -> Self {
        Self { document: document.clone(), root, path }
    }

    /// The file on disk, or `None` for standard input and a URL.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.document.file.path.as_deref()
    }

    /// The file as reports name it.
    pub(crate) fn file_name(&self) -> &str {
        &self.document.file.name
    }

    pub(crate) fn node(&self) -> Option<&Node> {
        self.path.segments().iter().try_fold(self.root()?, |node, segment| match segment {
            Segment::Key(key) => node.get(key),
            Segment::Index(index) => node.as_list()?.get(*index),
        })
    }

    pub(crate) fn start(&self) -> Place {
        self.locate(&FieldPath::default())
    }

    pub(crate) fn locate(&self, field: &FieldPath) -> Place {
        let path = self.path.segments().iter().chain(field.segments()).cloned().collect();
        self.document.place(self.root().map_or(START, |root| root.locate(&path)))
    }

    /// Whether the two are in one list or map of objects.
    pub(crate) fn shares_root(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.document, &other.document) && self.root == other.root
    }

    /// The whole document around the object.
    fn root(&self) -> Option<&Node> {
        let read = || document::read_documents(self.document.text().as_bytes()).unwrap_or_default();
        self.document.roots.get_or_init(read).get(self.root)
    }

    /// That document with its merge keys unresolved, as SOPS sees it.
    pub(crate) fn unmerged_root(&self) -> Option<Node> {
        let text = self.document.text();
        if !text.contains("<<") {
            return self.root().cloned();
        }
        document::read_unmerged(text.as_bytes()).ok()?.into_iter().nth(self.root)
    }

    fn key(&self) -> (usize, usize, &FieldPath) {
        (Arc::as_ptr(&self.document).addr(), self.root, &self.path)
    }
}

impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Origin {}

impl std::hash::Hash for Origin {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// Leaves out the text, which may hold Secrets.
impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.start())
    }
}

/// A line and column of a file. Displays as `app.yaml:31:9`.
#[derive(Clone)]
pub(crate) struct Place {
    document: Arc<Document>,
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl Place {
    pub(crate) fn file_name(&self) -> &str {
        &self.document.file.name
    }

    /// The template that Helm's `# Source:` comment names.
    pub(crate) fn helm_source(&self) -> Option<&str> {
        self.document.helm_source.as_deref()
    }

    /// Orders places as they were read.
    pub(crate) fn rank(&self) -> (usize, &str, usize, usize) {
        (self.document.file.rank, self.file_name(), self.line, self.column)
    }

    /// The line's text, unless its document may hold a Secret.
    pub(crate) fn excerpt(&self) -> Option<&str> {
        let document = Some(&self.document).filter(|document| document.may_be_shown())?;
        let line = document.line(self.line - document.lines_before)?;
        Some(document.text()[line].trim_end_matches(['\r', '\n']))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file_name(), self.line, self.column)
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
