//! Finds and reads the case files.

use std::fs;
use std::path::{Path, PathBuf};

use crisp_api::document::{Node, read_documents};
use serde_json::Value;

use crate::format::{Document, Origin, WrittenCase};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/parity/cases");

/// Parts of paths, each perhaps with a line. None selects everything.
pub(crate) struct Filter(Vec<(String, Option<usize>)>);

impl Filter {
    pub(crate) fn new(text: &str) -> Self {
        let term = |term: &str| match term.rsplit_once(':') {
            Some((path, line)) => (path.to_owned(), Some(line.parse().expect("a line number"))),
            None => (term.to_owned(), None),
        };
        Self(text.split(',').map(term).collect())
    }

    /// The lines asked for in a file, where `None` is all of them.
    fn lines_in(&self, file: &str) -> Vec<Option<usize>> {
        self.0.iter().filter(|(path, _)| file.contains(path)).map(|(_, line)| *line).collect()
    }
}

pub(crate) fn read(filter: &Filter) -> Vec<Document> {
    let mut paths: Vec<PathBuf> = filter.0.iter().map(|(path, _)| path.into()).collect();
    paths.retain(|path| path.is_absolute());
    collect(Path::new(CASES), &mut paths);
    paths.sort();
    paths.dedup();
    let mut documents = Vec::new();
    for path in paths {
        let file = path.strip_prefix(CASES).unwrap_or(&path).display().to_string();
        let lines = filter.lines_in(&file);
        if !lines.is_empty() {
            let bytes = fs::read(&path).unwrap_or_else(|error| panic!("{file}: {error}"));
            documents.extend(parse(&file, &bytes, &lines));
        }
    }
    documents
}

pub(crate) fn parse(file: &str, bytes: &[u8], lines: &[Option<usize>]) -> Vec<Document> {
    let nodes = read_documents(bytes).unwrap_or_else(|error| panic!("{file}: {error}"));
    nodes.iter().map(|node| document(file, node, lines)).collect()
}

fn document(file: &str, node: &Node, lines: &[Option<usize>]) -> Document {
    if let Some((key, position)) = node.duplicate_keys().first() {
        panic!("{file}:{}: {key} is given twice", position.line);
    }
    let (Value::Object(mut head), Some(nodes)) =
        (node.to_value(), node.get("cases").and_then(Node::as_list))
    else {
        panic!("{file}:{}: a document needs a list of cases", node.position().line)
    };
    head.remove("cases");
    let mut cases = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let line = node.position().line;
        let Value::Object(mut keys) = node.to_value() else { panic!("{file}:{line}: not a case") };
        let name = keys.remove("name").and_then(|name| Some(name.as_str()?.to_owned()));
        if lines.iter().any(|wanted| wanted.is_none_or(|wanted| wanted == line)) {
            let origin = Origin { file: file.to_owned(), line, name: name.unwrap_or_default() };
            cases.push(WrittenCase { origin, index, keys });
        }
    }
    Document { head, cases }
}

fn collect(folder: &Path, paths: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            collect(&path, paths);
        } else if path.extension().is_some_and(|extension| extension == "yaml") {
            paths.push(path);
        }
    }
}
