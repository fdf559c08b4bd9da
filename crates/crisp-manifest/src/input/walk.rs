//! From PATHs to the bytes of their files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crisp_files::{Search, Unreadable, is_stdin, real_path};
use rayon::prelude::*;

use crate::exit::Fatal;
use crate::host::Host;

const STDIN_NAME: &str = "<stdin>";
const MANIFESTS: Search = Search { skipped_directories: &["cue.mod"], ..Search::YAML_AND_JSON };

pub(crate) struct RawFile {
    /// As reports name it.
    pub(crate) name: String,
    /// `None` for standard input and a URL.
    pub(crate) path: Option<PathBuf>,
    pub(crate) bytes: Vec<u8>,
    /// It was not asked for by name, so it may be no manifest.
    pub(crate) was_found: bool,
}

/// The files in the order of `paths`, each directory sorted.
/// One that is reached twice is read once.
pub(crate) fn read_files(
    paths: &[impl AsRef<Path>],
    host: &mut Host,
) -> Result<Vec<RawFile>, Fatal> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for path in paths.iter().map(AsRef::as_ref) {
        if !is_stdin(path) {
            let mut found = find(path, host)?;
            found.retain(|file| seen.insert(file.path.as_deref().map(real_path)));
            files.extend(found);
        } else if seen.insert(None) {
            let bytes = crisp_files::read_stream(&mut host.stdin);
            let bytes = bytes.map_err(|cause| Fatal::unreadable(STDIN_NAME, &cause))?;
            files.push(RawFile {
                name: STDIN_NAME.to_owned(),
                path: None,
                bytes,
                was_found: false,
            });
        }
    }
    let read: Vec<_> = files.into_par_iter().map(fill).collect();
    read.into_iter().collect()
}

/// The files that an argument stands for, still empty.
fn find(argument: &Path, host: &Host) -> Result<Vec<RawFile>, Fatal> {
    let root = host.resolve(argument);
    let name = |path: &Path| {
        let below = path.strip_prefix(&root).into_iter().flatten();
        let shown = below.fold(argument.to_owned(), |shown, part| shown.join(part));
        let short = shown.strip_prefix(".").ok().filter(|short| *short != Path::new(""));
        short.unwrap_or(&shown).display().to_string()
    };
    let files = MANIFESTS.expand(&root).into_iter().map(|found| match found {
        Ok(path) => {
            let (name, was_found) = (name(&path), path != root);
            Ok(RawFile { name, path: Some(path), bytes: Vec::new(), was_found })
        }
        Err(Unreadable { path, cause }) => Err(Fatal::unreadable(name(&path), &cause)),
    });
    files.collect()
}

fn fill(file: RawFile) -> Result<RawFile, Fatal> {
    let Some(path) = &file.path else { return Ok(file) };
    let bytes = crisp_files::read(path).map_err(|cause| Fatal::unreadable(&file.name, &cause))?;
    Ok(RawFile { bytes, ..file })
}
