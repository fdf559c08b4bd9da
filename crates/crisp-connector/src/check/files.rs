//! The files that paths stand for.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use crisp_files::{Search, Unreadable, is_stdin, read_argument, real_path};

/// Each file with its content, in the order of their names. One that is reached twice is read once.
pub(super) fn read(paths: &[PathBuf]) -> Vec<(PathBuf, io::Result<Vec<u8>>)> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        let found = Search::YAML_AND_JSON.expand(path);
        if found.is_empty() {
            let cause = io::Error::other("there is no .yaml, .yml or .json file in it");
            files.push((path.clone(), Err(cause)));
        }
        files.extend(found.into_iter().filter_map(|found| match found {
            Ok(file) if !seen.insert(real_path(&file)) => None,
            Ok(file) => {
                let content = read_argument(&file);
                Some((if is_stdin(&file) { "<stdin>".into() } else { file }, content))
            }
            Err(Unreadable { path, cause }) => Some((path, Err(cause))),
        }));
    }
    files
}
