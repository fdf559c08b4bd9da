//! Reads files, directories and standard input.

use std::io;
use std::path::{Path, PathBuf};

use crisp_files::{Search, Unreadable, is_stdin};
use crisp_merge::offline::{File, Resources};

use super::MergeError;
use crate::console::say;

pub(super) fn read(path: &Path) -> Result<File, MergeError> {
    let name = if is_stdin(path) { Path::new("standard input") } else { path };
    let bytes = crisp_files::read_argument(path).map_err(unreadable(name))?;
    Ok(File::parse(&name.to_string_lossy(), &bytes)?)
}

pub(super) fn resources(paths: &[PathBuf]) -> Result<Resources, MergeError> {
    let mut resources = Resources::default();
    for found in paths.iter().flat_map(|path| Search::YAML_AND_JSON.expand(path)) {
        let file = found.map_err(|Unreadable { path, cause }| unreadable(&path)(cause))?;
        resources.add(read(&file)?)?.iter().for_each(|warning| say(warning));
    }
    Ok(resources)
}

pub(super) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> MergeError {
    |cause| MergeError::Unreadable { path: path.display().to_string(), cause }
}
