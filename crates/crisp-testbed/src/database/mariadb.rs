//! A MariaDB server.

use std::sync::OnceLock;

use super::mysql::{Flavour, MySql};
use crate::packages;

/// Starts MariaDB, which is handled as any [`MySql`] server, and has the `mysql` driver.
#[derive(Debug)]
pub enum MariaDb {}

impl MariaDb {
    /// The server that the tests of this binary share. Never stop it.
    pub fn shared() -> Option<&'static MySql> {
        static SHARED: OnceLock<MySql> = OnceLock::new();
        let bin = packages::MARIADB.bin()?;
        Some(SHARED.get_or_init(|| MySql::create(bin, Flavour::MariaDb)))
    }

    /// A server of the caller's own, which ends when dropped.
    pub fn start() -> Option<MySql> {
        packages::MARIADB.bin().map(|bin| MySql::create(bin, Flavour::MariaDb))
    }
}
