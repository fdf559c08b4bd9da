//! Projections from files and directory trees. This is the only module here that reads files.

mod manifest;
mod source;

use std::{
    collections::{HashMap, hash_map::Entry},
    io,
    path::{Path, PathBuf},
};

use crisp_api::document::{self, Node, ReadError};
use crisp_files::{Search, Unreadable, is_stdin};

pub use self::source::{Problem, Source};
use crate::{Capabilities, Claim, KIND, Projection, Refusal, name_conflicts};

/// All that was found, each list in the order of reading.
#[derive(Debug, Default)]
pub struct Loaded {
    /// Those with no offline refusal. Their names are distinct.
    pub projections: Vec<FileProjection>,
    /// Each of these fails alone.
    pub invalid: Vec<InvalidProjection>,
    /// While there is one of these, nobody knows which projections the files are meant to hold.
    pub errors: Vec<FileError>,
    /// Paths that were asked for and hold nothing to read.
    pub empty: Vec<EmptyPath>,
}

impl Loaded {
    /// A line for each fault that a path or a projection has by itself.
    pub fn faults(&self) -> Vec<String> {
        let errors = self.errors.iter().map(ToString::to_string);
        let empty = self.empty.iter().map(ToString::to_string);
        let problems = self.invalid.iter().flat_map(|invalid| &invalid.problems);
        errors.chain(empty).chain(problems.map(ToString::to_string)).collect()
    }

    pub fn has_unreadable_path(&self) -> bool {
        self.errors.iter().any(|error| matches!(error, FileError::Unreadable { .. }))
    }

    /// Each projection, with the names that it would lose to another if all were served together.
    pub fn with_conflicts(&self) -> impl Iterator<Item = (&FileProjection, Vec<Problem>)> {
        let claims = self.projections.iter().map(|FileProjection { projection, .. }| Claim {
            projection: &projection.metadata.name,
            resource: &projection.spec.resource,
            serving: None,
            created: None,
        });
        let lost = name_conflicts(&claims.collect::<Vec<_>>());
        self.projections.iter().zip(lost).map(|(file, lost)| {
            (file, lost.iter().map(|refusal| file.source.locate(refusal)).collect())
        })
    }
}

#[derive(Clone, Debug)]
pub struct FileProjection {
    pub projection: Projection,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub struct InvalidProjection {
    /// Its name, too. The later of two with one name is invalid, and the first may be valid.
    pub source: Source,
    /// Never empty; in the order of their lines.
    pub problems: Vec<Problem>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    #[error("{path}: cannot be read: {cause}")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{path}: {cause}")]
    Unparseable { path: PathBuf, cause: ReadError },
}

impl FileError {
    pub fn path(&self) -> &Path {
        let (Self::Unreadable { path, .. } | Self::Unparseable { path, .. }) = self;
        path
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EmptyPath {
    #[error("{0}: the file holds no {KIND}")]
    File(PathBuf),
    #[error("{0}: the directory holds no .yaml or .yml file")]
    Directory(PathBuf),
}

/// Reads each path: a file whatever its name, or a tree's `.yaml` and `.yml` files in lexical
/// order. `-` is standard input. A file that is reached twice is read once.
pub fn load(paths: &[impl AsRef<Path>], capabilities: &Capabilities) -> Loaded {
    let mut loader = Loader::new(capabilities);
    for path in paths.iter().map(AsRef::as_ref) {
        if is_stdin(path) || !path.is_dir() {
            if loader.read_once(path) == Some(0) {
                loader.loaded.empty.push(EmptyPath::File(path.to_owned()));
            }
            continue;
        }
        let found = yaml_files(path);
        if found.is_empty() {
            loader.loaded.empty.push(EmptyPath::Directory(path.to_owned()));
        }
        for file in found {
            match file {
                Ok(file) => _ = loader.read_once(&file),
                Err(error) => loader.loaded.errors.push(error),
            }
        }
    }
    loader.loaded
}

/// The files of a tree that [`load`] reads, in its order, with an error in the place of whatever
/// cannot be looked at.
pub fn yaml_files(root: &Path) -> Vec<Result<PathBuf, FileError>> {
    let unreadable = |Unreadable { path, cause }| FileError::Unreadable { path, cause };
    Search::YAML.files(root).into_iter().map(|found| found.map_err(unreadable)).collect()
}

/// Like [`load`], for files that are only in memory. Each path is for messages.
pub fn load_texts<'a>(
    files: impl IntoIterator<Item = (&'a Path, &'a str)>,
    capabilities: &Capabilities,
) -> Loaded {
    let mut loader = Loader::new(capabilities);
    for (path, text) in files {
        loader.add_file(path, parse(path, text.as_bytes()));
    }
    loader.loaded
}

struct Loader<'a> {
    capabilities: &'a Capabilities,
    loaded: Loaded,
    /// What `read_once` answered, by the file's real path.
    counts: HashMap<PathBuf, Option<usize>>,
    /// Where each name was first used.
    names: HashMap<String, String>,
}

impl<'a> Loader<'a> {
    fn new(capabilities: &'a Capabilities) -> Self {
        Self {
            capabilities,
            loaded: Loaded::default(),
            counts: HashMap::new(),
            names: HashMap::new(),
        }
    }

    /// How many projections the file holds, valid or not, if it can be read.
    fn read_once(&mut self, path: &Path) -> Option<usize> {
        let real_path = crisp_files::real_path(path);
        if let Some(count) = self.counts.get(&real_path) {
            return *count;
        }
        let count = self.add_file(path, read_objects(path));
        self.counts.insert(real_path, count);
        count
    }

    fn add_file(&mut self, path: &Path, objects: Result<Vec<Node>, FileError>) -> Option<usize> {
        let objects = objects.map_err(|error| self.loaded.errors.push(error)).ok()?;
        let ours = objects.into_iter().filter(manifest::is_meant_as_projection);
        Some(ours.map(|node| self.add(Source::new(path, node))).count())
    }

    fn add(&mut self, source: Source) {
        let (projection, mut refusals) = manifest::read(source.node(), self.capabilities);
        let name_field = "metadata.name".into();
        match source.name().map(|name| self.names.entry(name.to_owned())) {
            Some(Entry::Occupied(first)) => {
                let message = format!("the name is already used at {}", first.get());
                refusals.push(Refusal { field: name_field, message });
            }
            Some(Entry::Vacant(entry)) => {
                entry.insert(format!("{}:{}", source.file().display(), source.line(&name_field)));
            }
            None => {}
        }
        match projection {
            Some(projection) if refusals.is_empty() => {
                self.loaded.projections.push(FileProjection { projection, source });
            }
            _ => {
                let mut problems: Vec<Problem> =
                    refusals.iter().map(|r| source.locate(r)).collect();
                problems.sort_by_key(|problem| problem.line);
                self.loaded.invalid.push(InvalidProjection { source, problems });
            }
        }
    }
}

fn read_objects(path: &Path) -> Result<Vec<Node>, FileError> {
    let bytes = crisp_files::read_argument(path)
        .map_err(|cause| FileError::Unreadable { path: path.into(), cause })?;
    parse(path, &bytes)
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Vec<Node>, FileError> {
    document::read_objects(bytes)
        .map_err(|cause| FileError::Unparseable { path: path.into(), cause })
}
