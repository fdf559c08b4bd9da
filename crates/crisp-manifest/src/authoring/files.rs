//! The files that authoring kinds name.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::manifest::Manifest;

/// Reads each once.
pub(crate) struct Files<'a> {
    /// What a file that standard input names is relative to.
    directory: &'a Path,
    read: Mutex<HashMap<PathBuf, Arc<[u8]>>>,
}

pub(super) struct NamedFile {
    /// As reports name it.
    pub(super) name: String,
    pub(super) path: PathBuf,
    pub(super) bytes: Arc<[u8]>,
}

impl<'a> Files<'a> {
    pub(crate) fn new(directory: &'a Path) -> Self {
        Self { directory, read: Mutex::default() }
    }

    /// `written` is relative to the file of `author`.
    pub(super) fn read(&self, author: &Manifest, written: &str) -> Result<NamedFile, String> {
        let origin = author.origin();
        let folder = origin.file().and_then(Path::parent).unwrap_or(self.directory);
        let shown = Path::new(origin.file_name()).parent().unwrap_or(Path::new("")).join(written);
        let name = shown.display().to_string();
        let unreadable = |cause: io::Error| format!("{name} cannot be read: {cause}");
        let path = folder.join(written).canonicalize().map_err(unreadable)?;
        if !path.is_file() {
            return Err(format!("{name} is not a file"));
        }
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = match read.get(&path) {
            Some(bytes) => bytes.clone(),
            None => crisp_files::read(&path).map_err(unreadable)?.into(),
        };
        read.insert(path.clone(), bytes.clone());
        Ok(NamedFile { name, path, bytes })
    }

    /// Tells whether a file of the input is one of these.
    /// It is then a part of its author, and no manifest.
    pub(crate) fn into_test(self) -> impl FnMut(&Path) -> bool {
        let read = self.read.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut last = (PathBuf::new(), false);
        move |path| {
            if !read.is_empty() && last.0 != path {
                last =
                    (path.into(), path.canonicalize().is_ok_and(|real| read.contains_key(&real)));
            }
            last.1
        }
    }
}
