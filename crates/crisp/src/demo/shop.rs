//! The demo's folder: a database and its projections. What is already there is never replaced.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crisp_sql::Dsn;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, TransactionBehavior};

use super::DemoError;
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
    pub(super) fn open(folder: &Path) -> Result<Self, DemoError> {
        // The printed commands must work from any other folder.
        let folder = std::path::absolute(folder).map_err(ServeError::file("find", folder))?;
        let _lock = claim_folder(&folder)?;
        let shop = Self {
            database: folder.join("films.db"),
            projections: folder.join("projections"),
            folder,
        };
        shop.stock().map_err(|cause| DemoError::Database { path: shop.database.clone(), cause })?;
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

    /// Fills the database, if it has no tables at all.
    fn stock(&self) -> rusqlite::Result<()> {
        let mut connection = Connection::open(&self.database)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if transaction.query_row("select count(*) = 0 from sqlite_schema", [], |row| row.get(0))? {
            transaction.execute_batch(SCHEMA)?;
        }
        transaction.commit()
    }
}
