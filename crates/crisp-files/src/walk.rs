//! Finds the files of a tree.
//!
//! A mounted ConfigMap keeps its files in a dot directory and shows them through symlinks. So
//! links are followed, dot directories are not entered, and nothing is visited twice.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{is_stdin, real_path};

/// Emacs's lock files and macOS's resource forks end as the file beside them does.
const DEBRIS_PREFIXES: [&str; 2] = [".#", "._"];

/// Which files of a tree a command reads.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// In lower case, with the dot.
    pub endings: &'static [&'static str],
    /// Beside those that start with a dot.
    pub skipped_directories: &'static [&'static str],
}

/// A part of a tree that cannot be looked at.
#[derive(Debug)]
pub struct Unreadable {
    pub path: PathBuf,
    pub cause: io::Error,
}

impl Search {
    pub const YAML: Self = Self { endings: &[".yaml", ".yml"], skipped_directories: &[] };
    pub const YAML_AND_JSON: Self = Self { endings: &[".yaml", ".yml", ".json"], ..Self::YAML };

    /// What an argument stands for: a directory for its [files](Self::files), all else for itself.
    pub fn expand(self, path: &Path) -> Vec<Result<PathBuf, Unreadable>> {
        if path.is_dir() && !is_stdin(path) { self.files(path) } else { vec![Ok(path.to_owned())] }
    }

    /// The regular files at any depth, in the order of their names' bytes.
    /// A pipe or a device is passed over, since reading one may never end.
    pub fn files(self, root: &Path) -> Vec<Result<PathBuf, Unreadable>> {
        let (mut found, mut visited) = (Vec::new(), HashSet::new());
        let mut pending = vec![root.to_owned()];
        while let Some(path) = pending.pop() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let (may_read, may_enter) = (self.reads(&name), path == root || self.enters(&name));
            let mut is_new = || visited.insert(real_path(&path));
            match fs::metadata(&path) {
                Ok(it) if it.is_dir() && may_enter && is_new() => match entries(&path) {
                    Ok(entries) => pending.extend(entries.into_iter().rev()),
                    Err(cause) => found.push(Err(Unreadable { path, cause })),
                },
                Ok(it) if it.is_file() && may_read && is_new() => found.push(Ok(path)),
                // What is forbidden may be a directory.
                Err(cause)
                    if may_read || may_enter && cause.kind() == io::ErrorKind::PermissionDenied =>
                {
                    found.push(Err(Unreadable { path, cause }));
                }
                _ => {}
            }
        }
        found
    }

    fn reads(self, name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        self.endings.iter().any(|ending| name.ends_with(ending))
            && !DEBRIS_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    }

    fn enters(self, name: &str) -> bool {
        !name.starts_with('.') && !self.skipped_directories.contains(&name)
    }
}

fn entries(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory)?.map(|entry| Ok(entry?.path()));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}
