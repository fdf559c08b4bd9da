//! All that a command takes from its process, as a value.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use crisp_api::printable;
use crisp_projection::Capabilities;

use crate::exit::{Exit, Fatal};

/// A command's streams, working directory and environment.
pub struct Host<'a> {
    pub stdin: Box<dyn Read + Send + 'a>,
    pub stdout: Box<dyn Write + Send + 'a>,
    pub stderr: Box<dyn Write + Send + 'a>,
    pub stdout_is_terminal: bool,
    pub stderr_is_terminal: bool,
    /// Relative paths start here.
    pub directory: PathBuf,
    pub environment: BTreeMap<OsString, OsString>,
    /// The drivers and credential providers that projections may name.
    pub capabilities: Capabilities,
}

impl Host<'_> {
    /// Those of this process.
    pub fn of_process(capabilities: Capabilities) -> Self {
        Self {
            stdin: Box::new(io::stdin()),
            stdout: Box::new(io::stdout()),
            stderr: Box::new(io::stderr()),
            stdout_is_terminal: io::stdout().is_terminal(),
            stderr_is_terminal: io::stderr().is_terminal(),
            directory: std::env::current_dir().unwrap_or_else(|_| ".".into()),
            environment: std::env::vars_os().collect(),
            capabilities,
        }
    }

    /// An empty variable counts as unset.
    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        let value = self.environment.get(OsStr::new(name))?;
        (!value.is_empty()).then_some(value)
    }

    /// Where a path from the command line leads.
    pub(crate) fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.directory.join(path)
    }

    /// `given` by `--root`, else the nearest directory upward with `.crisp` or `cue.mod`, else this
    /// one.
    pub(crate) fn root(&self, given: Option<&Path>) -> PathBuf {
        let is_root = |path: &&Path| path.join(".crisp").is_dir() || path.join("cue.mod").is_dir();
        match given {
            Some(root) => self.resolve(root),
            None => self.directory.ancestors().find(is_root).unwrap_or(&self.directory).to_owned(),
        }
    }

    pub(crate) fn allows_colour(&self) -> bool {
        self.variable("NO_COLOR").is_none() && self.variable("TERM") != Some(OsStr::new("dumb"))
    }

    /// Writes to stdout, through a buffer. A reader that has gone away is no error.
    pub(crate) fn print(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Fatal> {
        match buffered(&mut self.stdout, write) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Fatal::new(format!("cannot write the output: {error}")))
            }
            _ => Ok(()),
        }
    }

    /// Writes to stderr, where a failure has nowhere to be told.
    pub(crate) fn tell(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        _ = buffered(&mut self.stderr, write);
    }

    /// Tells what the user should know and what is no finding, a line each.
    pub(crate) fn note(&mut self, notes: impl IntoIterator<Item = String>) {
        self.tell(|out| {
            notes.into_iter().try_for_each(|it| writeln!(out, "note: {}", printable(&it)))
        });
    }

    /// The end of every command's `run`.
    pub(crate) fn conclude(&mut self, outcome: Result<Exit, Fatal>) -> Exit {
        outcome.unwrap_or_else(|Fatal { message, details }| {
            self.tell(|out| {
                writeln!(out, "error: {}", printable(&message))?;
                details.iter().try_for_each(|line| writeln!(out, "  {}", printable(line)))
            });
            Exit::Usage
        })
    }
}

fn buffered(
    stream: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::new(stream);
    write(&mut out)?;
    out.flush()
}
