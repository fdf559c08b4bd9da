//! `crisp validate`: all that the server would refuse without asking a database or a cluster.

use std::path::PathBuf;
use std::process::ExitCode;

use crisp_api::printable;
use crisp_projection::files::{self, FileProjection, Loaded};
use crisp_projection::{Capabilities, Resource};

use crate::console::{self, FAILED, UNUSABLE, say};

const AFTER_HELP: &str = "\
Exit status: 0 if all is valid, 1 if something is not, 2 if a path cannot be read.

Example:
  crisp validate examples/pagila";

/// Check projection files, without a database or a cluster
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// Files, directories to search for .yaml and .yml files, or - for standard input;
    /// all are checked as one set
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

pub(crate) fn run(args: &Args, capabilities: &Capabilities) -> ExitCode {
    let loaded = files::load(&args.paths, capabilities);
    let (valid, complaints) = judge(&loaded);
    let printed = console::print(report(&valid, complaints.is_empty()));
    complaints.iter().for_each(|complaint| say(complaint));
    match printed {
        Err(error) => error.report(),
        Ok(()) if loaded.has_unreadable_path() => ExitCode::from(UNUSABLE),
        Ok(()) if complaints.is_empty() => ExitCode::SUCCESS,
        Ok(()) => ExitCode::from(FAILED),
    }
}

/// The projections that would be served, and a line for each fault.
fn judge(loaded: &Loaded) -> (Vec<&FileProjection>, Vec<String>) {
    let (mut valid, mut complaints) = (Vec::new(), loaded.faults());
    for (file, lost) in loaded.with_conflicts() {
        complaints.extend(lost.iter().map(ToString::to_string));
        if lost.is_empty() {
            valid.push(file);
        }
    }
    (valid, complaints)
}

fn report(valid: &[&FileProjection], all_passed: bool) -> String {
    let lines = valid.iter().map(|FileProjection { projection, source }| {
        let (file, name) = (source.file().display(), &projection.metadata.name);
        let Resource { plural, group, version, .. } = &projection.spec.resource;
        printable(&format!("ok  {file}: {name} ({plural}.{group}/{version})")) + "\n"
    });
    let count = all_passed.then(|| format!("\n{} projection(s) validated\n", valid.len()));
    lines.chain(count).collect()
}
