//! The registry of drivers.

use std::sync::Arc;

use crisp_projection::Dialect;

use crate::{Driver, Dsn, DsnError};

/// The drivers that projections can name.
#[derive(Clone, Default)]
pub struct Drivers(Vec<Arc<dyn Driver>>);

impl Drivers {
    /// `postgres`, `cockroach`, `mysql` and `sqlite`.
    pub fn built_in() -> Self {
        Self(vec![
            Arc::new(crate::postgres::Postgres(Dialect::POSTGRES)),
            Arc::new(crate::postgres::Postgres(Dialect::COCKROACH)),
            Arc::new(crate::mysql::MySql),
            Arc::new(crate::sqlite::Sqlite),
        ])
    }

    /// Adds a driver, in place of any with the same name.
    pub fn register(&mut self, driver: Arc<dyn Driver>) {
        let dialect = driver.dialect();
        self.0.retain(|known| known.dialect().name != dialect.name);
        self.0.push(driver);
    }

    pub fn get(&self, name: &str) -> Option<&Arc<dyn Driver>> {
        self.0.iter().find(|driver| driver.dialect().name == name)
    }

    /// The dialect of the first driver that recognises `dsn`.
    pub fn dialect_of(&self, dsn: &Dsn) -> Result<Dialect, DsnError> {
        for driver in &self.0 {
            if driver.recognises(dsn)? {
                return Ok(driver.dialect());
            }
        }
        let remedy = "write postgres://user@host/database, mysql://user@host/database, \
                      or the path of a SQLite file that exists";
        Err(DsnError::invalid("form", remedy))
    }

    pub fn dialects(&self) -> Vec<Dialect> {
        self.0.iter().map(|driver| driver.dialect()).collect()
    }
}
