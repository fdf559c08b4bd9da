//! The demo's folder: a database and its projections. What is already there is never replaced.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crisp_projection::files;
use crisp_sql::Dsn;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, TransactionBehavior};

use super::DemoError;
use crate::Registry;
use crate::ddl::{self, DdlError};
use crate::serve::{ServeError, claim_folder, write_private};

const SCHEMA: &str = include_str!("schema.sql");
const PROJECTIONS: [(&str, &str); 2] =
    [("films.yaml", include_str!("films.yaml")), ("rentals.yaml", include_str!("rentals.yaml"))];
const NOT_IN_A_URI_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/');

pub(super) struct Shop {
    pub(super) folder: PathBuf,
    pub(super) database: PathBuf,
    pub(super) projections: PathBuf,
}

impl Shop {
    pub(super) async fn open(folder: &Path, registry: &Registry) -> Result<Self, DemoError> {
        // The printed commands must work from any other folder.
        let folder = std::path::absolute(folder).map_err(ServeError::file("find", folder))?;
        let _lock = claim_folder(&folder)?;
        let shop = Self {
            database: folder.join("films.db"),
            projections: folder.join("projections"),
            folder,
        };
        shop.stock().map_err(|cause| shop.failure(cause))?;
        let script = shop.journal_script(registry).await?;
        shop.connect()
            .and_then(|database| database.execute_batch(&script))
            .map_err(|cause| shop.failure(cause))?;
        fs::create_dir_all(&shop.projections)
            .map_err(ServeError::file("create", &shop.projections))?;
        for (name, text) in PROJECTIONS {
            let path = shop.projections.join(name);
            if !path.exists() {
                write_private(&path, text)?;
            }
        }
        Ok(shop)
    }

    pub(super) fn dsn(&self) -> Dsn {
        let path = percent_encode(self.database.as_os_str().as_bytes(), NOT_IN_A_URI_PATH);
        Dsn::new(format!("file://{path}?_pragma=foreign_keys(1)"))
    }

    /// Changes a film as any other program would.
    pub(super) fn set_copies(&self, film: &str, copies: u32) -> Result<(), DemoError> {
        let update = |database: Connection| {
            database.execute("update films set copies = ?2 where slug = ?1", (film, copies))
        };
        self.connect().and_then(update).map(drop).map_err(|cause| self.failure(cause))
    }

    fn connect(&self) -> rusqlite::Result<Connection> {
        Connection::open(&self.database)
    }

    fn failure(&self, cause: rusqlite::Error) -> DemoError {
        DemoError::Database { path: self.database.clone(), cause }
    }

    /// What `crisp ddl` prints for the demo's own projections.
    async fn journal_script(&self, registry: &Registry) -> Result<String, DdlError> {
        let texts = PROJECTIONS.map(|(name, text)| (Path::new(name), text));
        let projections = files::load_texts(texts, &registry.capabilities()).projections;
        ddl::with_pool(&self.dsn(), registry, async |pool| {
            ddl::installation(pool, &projections, None).await
        })
        .await
    }

    /// Fills the database, if it has no tables at all.
    fn stock(&self) -> rusqlite::Result<()> {
        let mut connection = self.connect()?;
        connection.pragma_update(None, "journal_mode", "wal")?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if transaction.query_row("select count(*) = 0 from sqlite_schema", [], |row| row.get(0))? {
            transaction.execute_batch(SCHEMA)?;
        }
        transaction.commit()
    }
}
