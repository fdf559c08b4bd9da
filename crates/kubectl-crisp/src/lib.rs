//! `kubectl crisp`: grants access to projections, and says why one is not served.
//!
//! It reads projections and asks the API server. It opens no database and no Secret.

mod api_service;
mod can_i;
mod cli;
mod cluster;
mod completion;
mod error;
mod grants;
mod output;
mod projections;
mod prune;
mod rbac;
mod schema;
mod scopes;
mod status;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use crisp_kubeconfig as kubeconfig;

use crate::output::Output;

/// kubectl runs a program of this name to complete the plugin's arguments.
const COMPLETER_NAME: &str = "kubectl_complete-crisp";

/// Runs the command that `arguments` name. The first of them is the program's own name.
///
/// It makes its own Tokio runtime, so call it from outside one.
pub fn run(
    arguments: impl IntoIterator<Item: Into<OsString>>,
    stdout: &mut dyn Write,
    stderr: &mut dyn Write,
) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let mut output = Output::new(stdout, stderr);
    match arguments.split_first() {
        Some((program, words)) if is_completer(Path::new(program)) => {
            completion::run(words, &mut output);
        }
        _ => cli::run(arguments, &mut output),
    }
    output.finish()
}

fn is_completer(program: &Path) -> bool {
    program.file_stem().is_some_and(|name| name.eq_ignore_ascii_case(COMPLETER_NAME))
}

fn block_on<T>(work: impl Future<Output = Result<T, error::Error>>) -> Result<T, error::Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A blocked name lookup must not hold up the exit.
    runtime.shutdown_background();
    outcome
}
