//! `crisp merge`: reads the files and rows that `crisp_merge::offline` works on,
//! and prints its report.

mod files;
mod rows;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use crisp_merge::offline::{self, FileError, Report, Steps};

use self::rows::Rows;
use crate::Registry;
use crate::console::{self, FAILED, UNUSABLE, say};

const AFTER_HELP: &str = "\
Targets go to standard output; conditions, warnings and explanations go to standard error.
Exit status: 0 on success, 1 if the merge is fatal, \
2 for a wrong flag or a file that cannot be read.

Examples:
  crisp merge --composite composite.yaml --composition composition.yaml --resources layers --explain
  kubectl get configmaps -n shop -o yaml |
      crisp merge --composite composite.yaml --input merge.yaml --resources -
  ACCOUNTS_DB_DSN=accounts.db crisp merge --composite composite.yaml --input merge.yaml \\
      --projection-dir projections";

/// Merge resources and rows as the Crossplane function would, without a cluster
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP, group = clap::ArgGroup::new("steps").required(true))]
pub(crate) struct Args {
    /// The composite resource
    #[arg(long, value_name = "FILE")]
    composite: PathBuf,
    /// One Merge
    #[arg(long, value_name = "FILE", group = "steps")]
    input: Option<PathBuf>,
    /// A Composition, whose Merge steps run in order
    #[arg(long, value_name = "FILE", group = "steps")]
    composition: Option<PathBuf>,
    /// Run only this step of the Composition
    #[arg(long, value_name = "NAME", conflicts_with = "input")]
    step: Option<String>,
    /// The sources: a file, a directory of .yaml, .yml and .json files, or - for standard input;
    /// may be repeated
    #[arg(long, value_name = "PATH")]
    resources: Vec<PathBuf>,
    /// Projections, whose kinds are read from their databases, with each DSN from the environment
    #[arg(long, value_name = "DIR")]
    projection_dir: Option<PathBuf>,
    /// Say which source each value came from
    #[arg(long)]
    explain: bool,
    /// The format of the targets
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

/// What stops a run before its first step.
#[derive(Debug, thiserror::Error)]
enum MergeError {
    #[error("{path}: cannot be read: {cause}")]
    Unreadable { path: String, cause: io::Error },
    #[error(transparent)]
    File(#[from] FileError),
    #[error("standard input can be read only once; give - to one flag")]
    StdinTwice,
    #[error("--projection-dir cannot be used, for the reasons above")]
    Projections,
}

pub(crate) fn run(args: &Args, registry: &Registry) -> ExitCode {
    let report = match report(args, registry) {
        Ok(report) => report,
        Err(error) => {
            say(&format!("error: {error}"));
            return ExitCode::from(UNUSABLE);
        }
    };
    let targets = match args.output {
        Format::Yaml => report.to_yaml(),
        Format::Json => report.to_json(),
    };
    let printed = console::print(targets);
    report.notes.iter().for_each(|note| say(note));
    report.errors.iter().for_each(|error| say(&format!("error: {error}")));
    match printed {
        Err(error) => error.report(),
        Ok(()) if report.errors.is_empty() => ExitCode::SUCCESS,
        Ok(()) => ExitCode::from(FAILED),
    }
}

fn report(args: &Args, registry: &Registry) -> Result<Report, MergeError> {
    // The flags' group sees to it that there is one.
    let steps = args.input.as_ref().or(args.composition.as_ref()).unwrap_or(&args.composite);
    let paths = args.resources.iter().chain([&args.composite, steps]);
    if paths.filter(|path| crisp_files::is_stdin(path)).count() > 1 {
        return Err(MergeError::StdinTwice);
    }
    let composite = files::read(&args.composite)?.composite()?;
    let steps = match (files::read(steps)?, &args.input) {
        (file, Some(_)) => Steps::of_input(&file)?,
        (file, None) => Steps::of_composition(&file, args.step.as_deref())?,
    };
    let resources = files::resources(&args.resources)?;
    let rows = args.projection_dir.as_ref().map(|it| Rows::load(it, registry)).transpose()?;
    Ok(offline::run(&composite, &steps, &resources, args.explain, |it| rows.as_ref()?.get(it)))
}
