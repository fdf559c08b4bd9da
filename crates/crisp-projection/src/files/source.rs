//! Where a projection was written, so that any refusal, however late, can point at its line.

use std::{
    collections::BTreeSet,
    fmt,
    path::{Path, PathBuf},
};

use crisp_api::document::{FieldPath, Node};

use crate::{GroupVersion, Refusal, Safeguards};

#[derive(Clone, Debug)]
pub struct Source {
    file: PathBuf,
    node: Node,
}

impl Source {
    pub(super) fn new(file: &Path, node: Node) -> Self {
        Self { file: file.to_owned(), node }
    }

    pub(super) fn node(&self) -> &Node {
        &self.node
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The projection's name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.node.get("metadata")?.get("name")?.as_str().filter(|name| !name.is_empty())
    }

    /// Those that the projection declares, even if it is invalid.
    pub fn group_versions(&self) -> BTreeSet<GroupVersion> {
        GroupVersion::declared_in(&self.node)
    }

    /// Likewise.
    pub fn safeguards(&self) -> Safeguards {
        Safeguards::declared_in(&self.node)
    }

    /// The line of the field, or of the closest one around it if it is not written.
    pub fn line(&self, field: &FieldPath) -> usize {
        self.node.locate(field).line
    }

    pub fn locate(&self, refusal: &Refusal) -> Problem {
        Problem {
            file: self.file.clone(),
            name: self.name().map(String::from),
            line: self.line(&refusal.field),
            refusal: refusal.clone(),
        }
    }
}

/// Displays on one line, as `<file>: <name>: line <n>: <field>: <message>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub file: PathBuf,
    pub name: Option<String>,
    pub line: usize,
    pub refusal: Refusal,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name.as_deref().unwrap_or("(unnamed)");
        let text = format!("{}: {name}: line {}: {}", self.file.display(), self.line, self.refusal);
        // Names and keys are the user's, and may not start a line of their own in a log.
        f.write_str(&crisp_api::printable(&text))
    }
}

impl std::error::Error for Problem {}
