//! Cuts a YAML stream at its `---` lines, as kubectl does, so that each document is read and fails
//! alone.

use std::sync::Arc;

use super::source::{Document, SourceFile};

/// A line's offset, and how many come before it.
#[derive(Clone, Copy, Default)]
struct Line {
    offset: usize,
    index: usize,
}

pub(super) fn split(file: &Arc<SourceFile>) -> Vec<Arc<Document>> {
    let mut documents = Vec::new();
    let (mut start, mut here) = (Line::default(), Line::default());
    let mut helm_source: Option<Arc<str>> = None;
    // Directives, such as `%YAML 1.1`, belong to the document that follows.
    let mut directives: Option<Line> = None;
    let mut has_content = false;
    for line in file.text.split_inclusive('\n') {
        if is_separator(line) {
            let end = directives.take().unwrap_or(here);
            if end.offset > start.offset {
                let range = start.offset..end.offset;
                documents.push(Document::new(file, range, start.index, helm_source.take()));
            }
            (start, has_content) = (end, false);
        } else if let Some(source) = line.strip_prefix("# Source: ").filter(|_| !has_content) {
            helm_source = Some(source.trim().into());
        } else if line.starts_with('%') {
            directives.get_or_insert(here);
        } else if !matches!(line.trim_ascii_start().bytes().next(), None | Some(b'#')) {
            (directives, has_content) = (None, true);
        }
        here = Line { offset: here.offset + line.len(), index: here.index + 1 };
    }
    documents.push(Document::new(file, start.offset..here.offset, start.index, helm_source));
    documents
}

fn is_separator(line: &str) -> bool {
    let rest = line.strip_prefix("---");
    rest.is_some_and(|rest| rest.bytes().next().is_none_or(|next| next.is_ascii_whitespace()))
}
