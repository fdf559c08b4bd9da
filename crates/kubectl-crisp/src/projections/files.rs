//! `-f`: projections from files. Whatever `crisp validate` refuses is refused here.

use std::path::{Path, PathBuf};

use crisp_projection::files::{self, Loaded};
use crisp_projection::{Capabilities, KIND, Projection};

use crate::error::Error;

/// All the projections by name, or else all the faults.
pub(super) fn read(paths: &[PathBuf]) -> Result<Vec<Projection>, Error> {
    let loaded = files::load(paths, &Capabilities::built_in());
    let mut faults = loaded.faults();
    faults.extend(loaded.with_conflicts().flat_map(|(_, lost)| lost).map(|it| it.to_string()));
    if faults.is_empty() {
        let bare = paths.iter().filter(|path| is_bare_directory(path, &loaded));
        faults
            .extend(bare.map(|path| format!("{}: the directory holds no {KIND}", path.display())));
    }
    if !faults.is_empty() {
        return Err(Error::Files { faults, unreadable: loaded.has_unreadable_path() });
    }
    let mut projections: Vec<_> = loaded.projections.into_iter().map(|f| f.projection).collect();
    projections.sort_by(|a, b| a.metadata.name.cmp(&b.metadata.name));
    Ok(projections)
}

fn is_bare_directory(path: &Path, loaded: &Loaded) -> bool {
    path.is_dir()
        && !loaded.projections.iter().any(|file| file.source.file().starts_with(path))
        // Its files may have been read first under another spelling of their paths.
        && files::load(&[path], &Capabilities::built_in()).projections.is_empty()
}
