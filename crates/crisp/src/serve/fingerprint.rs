//! Tells cheaply whether the YAML files of a tree have changed.
//!
//! The tree is polled. Change notifications would miss network and container mounts, and need care
//! for a folder or a symlink that is swapped, which is how ConfigMaps and git-sync update.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The state of each file, after symlinks; `None` for one that cannot be looked at.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Fingerprint(BTreeMap<PathBuf, Option<FileState>>);

#[derive(Debug, PartialEq, Eq)]
struct FileState {
    identity: (u64, u64),
    length: u64,
    /// Unlike the time of modification, `cp -p` cannot set this back.
    changed: (i64, i64),
}

impl Fingerprint {
    pub(super) fn of(root: &Path) -> Self {
        let (mut files, mut entered) = (BTreeMap::new(), HashSet::new());
        let mut pending = vec![root.to_owned()];
        while let Some(path) = pending.pop() {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
            match fs::metadata(&path) {
                Ok(folder) if folder.is_dir() => {
                    let hidden = path != root && name.starts_with('.');
                    if !hidden && entered.insert(identity(&folder)) {
                        pending.extend(
                            fs::read_dir(&path)
                                .into_iter()
                                .flatten()
                                .flatten()
                                .map(|entry| entry.path()),
                        );
                    }
                }
                found if path == root || name.ends_with(".yaml") || name.ends_with(".yml") => {
                    files.insert(path, found.ok().as_ref().map(FileState::of));
                }
                _ => {}
            }
        }
        Self(files)
    }
}

impl FileState {
    fn of(file: &Metadata) -> Self {
        Self {
            identity: identity(file),
            length: file.len(),
            changed: (file.ctime(), file.ctime_nsec()),
        }
    }
}

fn identity(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}
