//! Reads files, directories and standard input.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use crisp_files::{Search, Unreadable, is_stdin, real_path};
use crisp_merge::offline::{File, Resources};

use super::MergeError;
use crate::console::say;

pub(super) fn read(path: &Path) -> Result<File, MergeError> {
    let name = if is_stdin(path) { Path::new("<stdin>") } else { path };
    let bytes = crisp_files::read_argument(path).map_err(unreadable(name))?;
    Ok(File::parse(&name.to_string_lossy(), &bytes)?)
}

/// A file that is reached twice is read once.
pub(super) fn resources(paths: &[PathBuf]) -> Result<Resources, MergeError> {
    let (mut resources, mut seen) = (Resources::default(), HashSet::new());
    for found in paths.iter().flat_map(|path| Search::YAML_AND_JSON.expand(path)) {
        let file = found.map_err(|Unreadable { path, cause }| unreadable(&path)(cause))?;
        if seen.insert(real_path(&file)) {
            resources.add(read(&file)?)?.iter().for_each(|warning| say(warning));
        }
    }
    Ok(resources)
}

pub(super) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> MergeError {
    |cause| MergeError::Unreadable { path: path.display().to_string(), cause }
}
