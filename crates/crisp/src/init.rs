//! `crisp init`: a projection for each table of a database.
//! `crisp serve --dsn` serves the same ones.

mod bookkeeping;
mod columns;
mod credentials;
mod database;
mod database_flags;
mod earlier;
mod flags;
mod frameworks;
mod kinds;
mod manifest;
mod nouns;
mod output;
mod pattern;
mod plan;
mod printer_columns;
mod report;
mod selection;
mod words;
mod writes;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use crisp_projection::files::{self, Loaded};
use crisp_sql::{Dsn, DsnError, OpenError, RelationError};
use tracing::level_filters::LevelFilter;

pub(crate) use self::database_flags::DatabaseFlags;
use self::earlier::Earlier;
pub(crate) use self::flags::TableFlags;
use self::plan::Plan;
use crate::console::{FAILED, OutputError, UNUSABLE, say};
use crate::{Registry, logging, process};

const AFTER_HELP: &str = "\
It only reads the database. All that it leaves out is reported on standard error, with the reason.

Examples:
  crisp init --dsn shop.db -o projections
  crisp init --dsn-env DATABASE_URL --table 'order*' --namespace-column tenant --writable";

/// Write a projection for each table of a database
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP, mut_group("database", |group| group.required(true)))]
pub(crate) struct Args {
    /// Write a file for each table into this folder, keeping any that is there
    /// [default: -, which is standard output]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    tables: TableFlags,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum InitError {
    // Its name may be a DSN that was given by mistake.
    #[error("the variable that --dsn-env names is not set, or empty; export the DSN in it")]
    NoDsn,
    #[error(transparent)]
    Dsn(#[from] DsnError),
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error("cannot connect to the database: {0}")]
    Connect(crisp_sql::Error),
    #[error("cannot read the database's catalogue: {0}")]
    Catalogue(#[from] RelationError),
    #[error("--table {pattern:?} matches no table or view; {remedy}")]
    NoMatch { pattern: String, remedy: String },
    #[error("no table has the column {0:?}; check --namespace-column")]
    NoNamespaceColumn(String),
    #[error("{flag}: {message}")]
    Flag { flag: &'static str, message: String },
    #[error(
        "the database has no table that this role can see; \
         check the DSN's database and the role's grants"
    )]
    NoTables,
    #[error("no table can be served, for the reasons above")]
    NothingServed,
    #[error("--table names {0}, which cannot be served, for the reason above")]
    Missed(String),
    #[error(
        "cannot tell which tables {} serves already; mend the files above, or use another -o",
        .0.display()
    )]
    FaultyFolder(PathBuf),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error("cannot start: {0}")]
    Process(#[from] io::Error),
}

impl process::Failure for InitError {
    fn exit_status(&self) -> u8 {
        match self {
            Self::NoDsn
            | Self::Dsn(_)
            | Self::Flag { .. }
            | Self::Write { .. }
            | Self::Output(_) => UNUSABLE,
            _ => FAILED,
        }
    }
}

pub(crate) fn run(args: &Args, registry: &Registry) -> ExitCode {
    logging::init(LevelFilter::WARN, logging::LogFormat::Text);
    process::run_until_killed::<InitError>(async {
        let dsn = args.tables.dsn()?;
        let folder = args.output.as_deref().filter(|path| !crisp_files::is_stdin(path));
        let earlier = folder.map(|it| earlier::read(it, &registry.capabilities()));
        let earlier = earlier.unwrap_or_default();
        let plan = survey(&dsn, &args.tables, &earlier.projections, registry).await?;
        plan.omissions.iter().for_each(|omission| say(&format!("left out {omission}")));
        plan.warnings.iter().for_each(|warning| say(&format!("warning: {warning}")));
        plan.outlines.iter().flat_map(|outline| outline.lines()).for_each(say);
        if plan.drafts.is_empty() {
            return Err(InitError::NothingServed);
        }
        match folder {
            None => output::print(&plan.drafts)?,
            Some(folder) => output::write(folder, &plan.drafts, &earlier.faults)?,
        }
        plan.missed.is_empty().then_some(()).ok_or(InitError::Missed(plan.missed.join(", ")))
    })
}

/// The database that the flags name, and the projections that `crisp init` would write for it.
pub(crate) async fn projections(
    flags: &TableFlags,
    registry: &Registry,
) -> Result<(Dsn, Loaded), InitError> {
    if flags.secret.is_some() {
        tracing::warn!("--secret has no effect: the server has the DSN, and reads no Secret");
    }
    let dsn = flags.dsn()?;
    let plan = survey(&dsn, flags, &[], registry).await?;
    plan.omissions.iter().for_each(|omission| tracing::warn!("left out {omission}"));
    plan.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    if plan.drafts.is_empty() {
        return Err(InitError::NothingServed);
    }
    let texts = plan.drafts.iter().map(|draft| (draft.file.as_path(), draft.text.as_str()));
    Ok((dsn, files::load_texts(texts, &registry.capabilities())))
}

async fn survey(
    dsn: &Dsn,
    flags: &TableFlags,
    earlier: &[Earlier],
    registry: &Registry,
) -> Result<Plan, InitError> {
    let database = database::read(dsn, &flags.tables, registry).await?;
    if database.relations.is_empty() {
        return Err(InitError::NoTables);
    }
    plan::plan(&database, flags, earlier, &registry.capabilities())
}
