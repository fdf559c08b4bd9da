//! Finds and reads the files that a command is given, so that every command does it alike.

mod walk;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crisp_api::document::MAX_FILE_BYTES;

pub use self::walk::{Search, Unreadable};

/// Whether the path is `-`.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The same for every way to one file. A pipe, as from `<(helm template .)`, has only its own.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Like [`read`], and `-` is standard input.
pub fn read_argument(path: &Path) -> io::Result<Vec<u8>> {
    if is_stdin(path) { read_stream(io::stdin()) } else { read(path) }
}

/// Reads a file or a pipe to its end, or fails beyond [`MAX_FILE_BYTES`].
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    check_length(file.metadata()?.len())?;
    read_stream(file)
}

/// Like [`read`], for what is open already.
pub fn read_stream(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    check_length(source.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)? as u64)?;
    bytes.shrink_to_fit();
    Ok(bytes)
}

fn check_length(length: u64) -> io::Result<()> {
    if length <= MAX_FILE_BYTES as u64 {
        return Ok(());
    }
    let message = format!("it is larger than {} MiB; split it", MAX_FILE_BYTES >> 20);
    Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
}
