//! How a command ends.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use crisp_kubeconfig::ConfigError;

use crate::store::StoreError;

/// A command's exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// There are errors, or warnings under `--strict`.
    Findings = 1,
    /// Bad usage, a source that cannot be read, or no objects.
    Usage = 2,
    ApplyFailed = 3,
    ApplyTimedOut = 4,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// What stops a command with [`Exit::Usage`]. It names the place, the cause and the remedy.
#[derive(Debug)]
pub(crate) struct Fatal {
    pub(crate) message: String,
    /// Lines that follow the message.
    pub(crate) details: Vec<String>,
}

impl Fatal {
    pub(crate) fn new(message: String) -> Self {
        Self { message, details: Vec::new() }
    }

    pub(crate) fn unreadable(source: impl Display, cause: &io::Error) -> Self {
        Self::new(format!("{source}: cannot be read: {cause}"))
    }
}

impl From<ConfigError> for Fatal {
    fn from(error: ConfigError) -> Self {
        Self::new(error.to_string())
    }
}

impl From<StoreError> for Fatal {
    fn from(error: StoreError) -> Self {
        Self::new(error.to_string())
    }
}
