//! Where the projections go.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::InitError;
use super::earlier::Fault;
use super::plan::Draft;
use crate::console::{self, OutputError, say};

/// As one stream of documents.
pub(super) fn print(drafts: &[Draft]) -> Result<(), OutputError> {
    let texts: Vec<_> = drafts.iter().map(|draft| draft.text.as_str()).collect();
    console::print(texts.join("---\n"))
}

/// Adds those that the folder lacks.
pub(super) fn write(folder: &Path, drafts: &[Draft], faults: &[Fault]) -> Result<(), InitError> {
    // A faulty file is taken to serve the table that it is named for. Any other may hide a table's
    // columns, which a second projection would show.
    let is_placed = |fault: &&Fault| drafts.iter().any(|draft| draft.file == fault.file);
    let unplaced = Vec::from_iter(faults.iter().filter(|fault| !is_placed(fault)));
    if !unplaced.is_empty() {
        unplaced.iter().for_each(|fault| say(&fault.message));
        return Err(InitError::FaultyFolder(folder.to_owned()));
    }
    for draft in drafts {
        let (path, table) = (folder.join(&draft.file), &draft.table);
        say(&match write_new(folder, draft)? {
            true => format!("wrote {} for {table}", path.display()),
            false => format!("left out {table}: {} exists, and is kept as it is", path.display()),
        });
    }
    Ok(())
}

/// False if something has that name already.
/// A server that follows the folder sees all of the file or none.
fn write_new(folder: &Path, draft: &Draft) -> Result<bool, InitError> {
    let path = folder.join(&draft.file);
    let write = || {
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .permissions(fs::Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        file.write_all(draft.text.as_bytes())?;
        match file.persist_noclobber(&path) {
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            other => other.map(|_| true).map_err(|failure| failure.error),
        }
    };
    write().map_err(|cause| InitError::Write { path: path.clone(), cause })
}
