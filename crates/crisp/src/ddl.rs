//! `crisp ddl`: the SQL that journals need. It reads the database and changes nothing.

mod role;
mod script;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use crisp_projection::files::{self, FileProjection};
use crisp_sql::{Dsn, DsnError, OpenError, Pool, PoolOptions};
use tokio::time::Instant;
use tracing::level_filters::LevelFilter;

pub(crate) use self::script::installation;
use crate::console::{self, FAILED, OutputError, UNUSABLE, say};
use crate::init::{DatabaseFlags, InitError};
use crate::{Registry, logging, process};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

const AFTER_HELP: &str = "\
crisp runs no DDL itself. Give the output to the database's own client, or to a migration tool. \
It is safe to run twice.

Examples:
  crisp ddl --dsn shop.db projections | sqlite3 shop.db
  crisp ddl --dsn-env DATABASE_URL --role crisp projections |
      psql -v ON_ERROR_STOP=1 \"$DATABASE_URL\"";

/// Print the SQL that installs the journal for projections with table.journal
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP, mut_group("database", |group| group.required(true)))]
pub(crate) struct Args {
    /// Projection files, directories to search for .yaml and .yml files, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print what removes their journals, with all the metadata in them
    #[arg(long)]
    drop: bool,
    /// Add the least grants that crisp needs, for this role (on MySQL, USER or USER@HOST)
    #[arg(long, value_name = "ROLE", conflicts_with = "drop")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    role: Option<String>,
    #[command(flatten)]
    database: DatabaseFlags,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum DdlError {
    #[error(transparent)]
    Flags(#[from] InitError),
    #[error(transparent)]
    Dsn(#[from] DsnError),
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error("cannot read the database: {0}")]
    Database(#[from] crisp_sql::Error),
    #[error("cannot tell what is installed: {0}; give a DSN whose role may read crisp_kinds")]
    Unreadable(crisp_sql::Error),
    #[error("nothing is printed, for the reasons above")]
    Refused,
    #[error("nothing is printed, since a path cannot be read")]
    UnreadablePath,
    #[error(
        "none of these projections has a journal; \
         set table.journal: true, or write them with crisp init --journal"
    )]
    NoJournal,
    #[error("this database has no roles; leave out --role")]
    NoRoles,
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error("cannot start: {0}")]
    Process(#[from] io::Error),
}

impl process::Failure for DdlError {
    fn exit_status(&self) -> u8 {
        match self {
            Self::Flags(cause) => cause.exit_status(),
            Self::Dsn(_) | Self::UnreadablePath | Self::NoRoles | Self::Output(_) => UNUSABLE,
            _ => FAILED,
        }
    }
}

pub(crate) fn run(args: &Args, registry: &Registry) -> ExitCode {
    logging::init(LevelFilter::WARN, logging::LogFormat::Text);
    process::run_until_killed::<DdlError>(async {
        Ok(console::print(script(args, registry).await?)?)
    })
}

async fn script(args: &Args, registry: &Registry) -> Result<String, DdlError> {
    let (projections, dsn) = (load(args, registry)?, args.database.dsn()?);
    let script = async |pool: &Pool| match args.drop {
        true => script::removal(pool, &projections).await,
        false => installation(pool, &projections, args.role.as_deref()).await,
    };
    with_pool(&dsn, registry, script).await
}

pub(crate) async fn with_pool<T>(
    dsn: &Dsn,
    registry: &Registry,
    read: impl AsyncFnOnce(&Pool) -> Result<T, DdlError>,
) -> Result<T, DdlError> {
    let pools = registry.pools(&[]);
    let pool = pools.open(registry.dialect_of(dsn)?.name, dsn, PoolOptions::default())?;
    drop(pool.acquire(Instant::now() + CONNECT_TIMEOUT).await?);
    let found = read(&pool).await;
    pools.close().await;
    found
}

/// Those that give `table`. A fault in any file stops all, since the script would be incomplete.
fn load(args: &Args, registry: &Registry) -> Result<Vec<FileProjection>, DdlError> {
    let loaded = files::load(&args.paths, &registry.capabilities());
    let faults = loaded.faults();
    faults.iter().for_each(|fault| say(fault));
    if loaded.has_unreadable_path() {
        return Err(DdlError::UnreadablePath);
    }
    if !faults.is_empty() {
        return Err(DdlError::Refused);
    }
    Ok(loaded.projections.into_iter().filter(|it| it.projection.spec.table.is_some()).collect())
}
