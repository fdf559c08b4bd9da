//! The two streams and the exit statuses, which every command uses alike.

use std::io::{self, Write};
use std::process::ExitCode;

use crisp_api::printable;

/// The command ran, and what it was given is at fault.
pub(crate) const FAILED: u8 = 1;
/// The command line is wrong, or a path or a stream cannot be used.
pub(crate) const UNUSABLE: u8 = 2;

#[derive(Debug, thiserror::Error)]
#[error("cannot write the output: {0}")]
pub(crate) struct OutputError(io::Error);

impl OutputError {
    /// Says so, and gives the exit status.
    pub(crate) fn report(self) -> ExitCode {
        say(&format!("error: {self}"));
        ExitCode::from(UNUSABLE)
    }
}

/// Writes a command's data. A reader that has gone away is no failure.
pub(crate) fn print(data: impl AsRef<[u8]>) -> Result<(), OutputError> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(data.as_ref()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(OutputError(cause)),
        _ => Ok(()),
    }
}

/// Ends a command that has nothing left to do but print `data`.
pub(crate) fn finish_with(data: impl AsRef<[u8]>) -> ExitCode {
    print(data).map_or_else(OutputError::report, |()| ExitCode::SUCCESS)
}

/// Writes one line on standard error, whatever `text` holds.
pub(crate) fn say(text: &str) {
    let _ = io::stderr().write_all((printable(text) + "\n").as_bytes());
}
