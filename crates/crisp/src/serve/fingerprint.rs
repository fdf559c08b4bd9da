//! Tells cheaply whether the YAML files of a tree have changed.
//!
//! The tree is polled. Change notifications would miss network and container mounts, and need care
//! for a folder or a symlink that is swapped, which is how ConfigMaps and git-sync update.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crisp_projection::files;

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
        // The root counts too: it may be one file of any name, or be missing.
        let found = files::yaml_files(root).into_iter().flatten();
        let paths = found.chain((!root.is_dir()).then(|| root.to_owned()));
        Self(
            paths
                .map(|path| {
                    let state = fs::metadata(&path).ok().as_ref().map(FileState::of);
                    (path, state)
                })
                .collect(),
        )
    }
}

impl FileState {
    fn of(file: &Metadata) -> Self {
        Self {
            identity: (file.dev(), file.ino()),
            length: file.len(),
            changed: (file.ctime(), file.ctime_nsec()),
        }
    }
}
