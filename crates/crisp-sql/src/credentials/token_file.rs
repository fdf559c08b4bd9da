//! `token-file`: a password that something else keeps fresh in a file.
//!
//! Whoever writes a projection chooses the file and the server that it is sent to. So only files
//! under the operator's folders are read, and the pod's own token is not among them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{self, Component, Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

use super::{CredentialError, CredentialProvider, Login, OptionError, Password, PasswordSource};

const PATH: &str = "path";
const FLAG: &str = "--credential-token-file-dirs";
const MAX_BYTES: usize = 64 << 10;

/// The provider `token-file`.
pub struct TokenFile {
    folders: Arc<[PathBuf]>,
}

impl TokenFile {
    /// Reads files in these folders and below. With none, it refuses every path.
    pub fn new(folders: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        let folders = folders.into_iter().filter_map(|folder| path::absolute(folder).ok());
        Self { folders: folders.map(|folder| normalized(&folder)).collect() }
    }

    fn check(&self, path: &Path) -> Result<(), String> {
        if !path.is_absolute() {
            return Err("give the absolute path of the file that holds the token".to_owned());
        }
        if self.folders.is_empty() {
            return Err(format!("the server reads no token files; name a folder in {FLAG}"));
        }
        let plain = normalized(path);
        if !self.folders.iter().any(|folder| plain.starts_with(folder) && plain != *folder) {
            let folders = &self.folders;
            return Err(format!(
                "{path:?} is outside {FLAG}; put the file under one of {folders:?}"
            ));
        }
        Ok(())
    }
}

impl CredentialProvider for TokenFile {
    fn name(&self) -> &str {
        "token-file"
    }

    fn option_names(&self) -> &[&str] {
        &[PATH]
    }

    fn source(
        &self,
        options: &BTreeMap<String, String>,
    ) -> Result<Box<dyn PasswordSource>, OptionError> {
        let path = Path::new(options.get(PATH).map_or("", String::as_str));
        self.check(path).map_err(|message| OptionError::new(PATH, message))?;
        if !path.exists() {
            tracing::warn!(?path, "the token file is not there yet; connections fail until it is");
        }
        Ok(Box::new(Source { path: path.into(), folders: Arc::clone(&self.folders) }))
    }
}

/// Resolves `..` by the text alone.
fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

#[derive(Clone)]
struct Source {
    path: Arc<Path>,
    folders: Arc<[PathBuf]>,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("leads outside {FLAG} through a symbolic link; add the folder that it leads to")]
    Escapes,
    #[error("is not a regular file")]
    NotAFile,
    #[error("is larger than 64 KiB")]
    TooLarge,
    #[error("is empty")]
    Empty,
    #[error("is not UTF-8 text without NUL")]
    NotText,
}

#[async_trait]
impl PasswordSource for Source {
    async fn password(&self, _: &Login) -> Result<Password, CredentialError> {
        let source = self.clone();
        let reading = tokio::task::spawn_blocking(move || match source.read() {
            // The kubelet swaps a link and removes the old folder, maybe just as it was resolved.
            Err(Fault::Unreadable(cause)) if cause.kind() == io::ErrorKind::NotFound => {
                source.read()
            }
            other => other,
        });
        let read = reading.await.unwrap_or_else(|cause| Err(Fault::Unreadable(cause.into())));
        read.map_err(|fault| CredentialError::new(format!("{:?} {fault}", self.path)))
    }
}

impl Source {
    fn read(&self) -> Result<Password, Fault> {
        let file = self.path.canonicalize()?;
        let mut folders = self.folders.iter().filter_map(|folder| folder.canonicalize().ok());
        if !folders.any(|folder| file.starts_with(folder)) {
            return Err(Fault::Escapes);
        }
        // Before it is opened, since opening a pipe would wait for a writer.
        if !fs::symlink_metadata(&file)?.is_file() {
            return Err(Fault::NotAFile);
        }
        let mut bytes = Vec::new();
        File::open(file)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_BYTES {
            return Err(Fault::TooLarge);
        }
        let text = String::from_utf8(bytes).map_err(|_| Fault::NotText)?;
        match text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(&text) {
            "" => Err(Fault::Empty),
            token if token.contains('\0') => Err(Fault::NotText),
            token => Ok(Password::new(token)),
        }
    }
}
