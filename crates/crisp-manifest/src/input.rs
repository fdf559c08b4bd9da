//! Reads PATHs into objects, with all files and all their documents in parallel.

mod documents;
mod flatten;
mod repeats;
mod source;
mod walk;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crisp_api::document::{self, Node, Position, ReadError, ReadErrorKind};
use rayon::prelude::*;

pub(crate) use self::source::{Origin, Place};
pub(crate) use self::walk::{RawFile, read_files};
use self::{
    flatten::Item,
    source::{Document, SourceFile},
};
use crate::exit::Fatal;
use crate::finding::{Finding, Level};
use crate::host::Host;
use crate::identity::{KUSTOMIZE_GROUP, ObjectId};
use crate::manifest::Manifest;

/// The reader bounds what aliases add to each document, and these what they add to a file of many.
const ALIAS_FACTOR: usize = 100;
const MIN_ALIAS_BYTES: usize = 2 << 20;

/// Objects in the order of reading, and the `parse` findings.
#[derive(Debug, Default)]
pub(crate) struct Input {
    pub(crate) objects: Vec<Manifest>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) passed_over: Vec<PassedOver>,
    /// Some document has an `apiVersion`, whether or not it could be read.
    has_api_version: bool,
}

/// A file that was found in a directory, and holds no manifest.
#[derive(Debug)]
pub(crate) struct PassedOver {
    pub(crate) file: String,
    /// It has `kind` and `metadata`, so its `apiVersion` may have been forgotten or mistyped.
    pub(crate) resembles_a_manifest: bool,
}

impl Input {
    /// Each path is a file, a directory or `-`. `namespace` stands in for a missing one.
    pub(crate) fn read(
        paths: &[impl AsRef<std::path::Path>],
        namespace: &str,
        host: &mut Host,
    ) -> Result<Self, Fatal> {
        Ok(Self::parse(read_files(paths, host)?, namespace))
    }

    pub(crate) fn parse(files: Vec<RawFile>, namespace: &str) -> Self {
        let files = files.into_par_iter().enumerate();
        Self::join(files.map(|(rank, file)| Self::of_file(file, rank, namespace)).collect())
    }

    fn join(parts: Vec<Self>) -> Self {
        let mut all = Self::default();
        all.objects.reserve(parts.iter().map(|part| part.objects.len()).sum());
        for part in parts {
            all.objects.extend(part.objects);
            all.findings.extend(part.findings);
            all.passed_over.extend(part.passed_over);
            all.has_api_version |= part.has_api_version;
        }
        all
    }

    fn of_file(raw: RawFile, rank: usize, namespace: &str) -> Self {
        let (name, was_found) = (raw.name.clone(), raw.was_found);
        let (file, fault) = SourceFile::decode(raw, rank);
        // UTF-16 with no mark still shows the word, so that it is refused and not passed over.
        if was_found && !file.text.contains("apiVersion") {
            return Self::pass_over(name, &file.text);
        }
        let mut input = match fault {
            Some(error) => Self::unreadable(&Document::whole(&file), &error),
            None => Self::of_text(&file, namespace),
        };
        if was_found {
            let is_ours = |id: &ObjectId| id.group_kind.group != KUSTOMIZE_GROUP;
            input.objects.retain(|object| is_ours(object.id()));
            input.findings.retain(|it| it.subject.as_ref().is_none_or(|it| is_ours(&it.id)));
        }
        if was_found && !input.has_api_version { Self::pass_over(name, &file.text) } else { input }
    }

    fn pass_over(file: String, text: &str) -> Self {
        let is_typed = |root: &Node| {
            root.get("metadata").is_some()
                && root.get("kind").and_then(Node::as_str).is_some_and(|it| it != "Kustomization")
        };
        let resembles_a_manifest = text.contains("metadata")
            && document::read_documents(text.as_bytes()).is_ok_and(|it| it.iter().any(is_typed));
        Self { passed_over: vec![PassedOver { file, resembles_a_manifest }], ..Self::default() }
    }

    fn of_text(file: &Arc<SourceFile>, namespace: &str) -> Self {
        let allowance = file.text.len().saturating_mul(ALIAS_FACTOR).max(MIN_ALIAS_BYTES);
        let size = AtomicUsize::new(0);
        let is_over = || size.load(Ordering::Relaxed) > allowance;
        let documents = documents::split(file).into_par_iter().filter(|_| !is_over());
        let parts = documents.map(|document| {
            let part = Self::of_document(&document, namespace);
            let bytes = part.objects.iter().map(|object| object.json().len()).sum();
            size.fetch_add(bytes, Ordering::Relaxed);
            part
        });
        let parts = parts.collect();
        if is_over() {
            let error = ReadError { position: source::START, kind: ReadErrorKind::TooManyAliases };
            return Self::unreadable(&Document::whole(file), &error);
        }
        Self::join(parts)
    }

    fn of_document(document: &Arc<Document>, namespace: &str) -> Self {
        let roots = match document::read_documents(document.text().as_bytes()) {
            Ok(roots) => roots,
            Err(error) => return Self::unreadable(document, &error),
        };
        let mut input = Self::default();
        for (index, root) in roots.iter().enumerate() {
            let first = input.objects.len();
            flatten::visit(root, &mut |path, item| {
                let origin = Origin::new(document, index, path);
                match item {
                    Item::Object(value) => {
                        input.has_api_version = true;
                        input.objects.push(Manifest::new(value, namespace, origin));
                    }
                    Item::Other { has_api_version, fault } => {
                        input.has_api_version |= has_api_version;
                        input.findings.push(Finding::unreadable(origin.start(), fault));
                    }
                }
            });
            input.findings.extend(repeats::find(document, index, root, &input.objects[first..]));
        }
        if !input.objects.is_empty() {
            input.findings.extend(dropped_tags(document));
        }
        input
    }

    fn unreadable(document: &Arc<Document>, error: &ReadError) -> Self {
        let finding = Finding::unreadable(document.place(error.position), document.explain(error));
        let has_api_version = document.text().contains("apiVersion");
        Self { findings: vec![finding], has_api_version, ..Self::default() }
    }
}

/// It may be a password, so no word of it is quoted.
fn dropped_tags(document: &Arc<Document>) -> impl Iterator<Item = Finding> {
    let message =
        "a value starts with !, so its first word is dropped as a YAML tag; put it in quotes";
    document::dropped_tags(document.text().as_bytes()).into_iter().map(|tagged| {
        let place = document.place(Position { line: tagged.line, column: 1 });
        Finding::unreadable(place, message.to_owned()).at_level(Level::Warning)
    })
}
