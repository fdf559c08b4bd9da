//! PgBouncer in transaction mode.

use std::path::Path;
use std::sync::OnceLock;

use rustix::process::Signal;

use super::postgres::{hand_over, server_command};
use super::{Database, Place, Postgres};
use crate::{Process, janitor, packages, server};

/// A pooler in transaction mode, without TLS, in front of [`Postgres::shared`]. Any role with a
/// SCRAM password can log in.
#[derive(Debug)]
pub struct PgBouncer {
    postgres: &'static Postgres,
    port: u16,
    _process: Process,
}

impl PgBouncer {
    /// The pooler that the tests of this binary share.
    pub fn shared() -> Option<&'static Self> {
        static SHARED: OnceLock<PgBouncer> = OnceLock::new();
        let (bin, postgres) = (packages::PGBOUNCER.bin()?, Postgres::shared()?);
        Some(SHARED.get_or_init(|| Self::create(bin, postgres)))
    }

    /// A new, empty database. Its DSN leads through the pooler, and [`Database::query`] does not.
    pub fn database(&self) -> Database {
        let mut database = self.postgres.database();
        if let Place::Postgres(endpoint) = &mut database.place {
            endpoint.pooler_port = Some(self.port);
        }
        database
    }

    fn create(bin: &Path, postgres: &'static Postgres) -> Self {
        let folder = janitor::folder("pgbouncer");
        hand_over(&folder);
        let users = format!("\"postgres\" \"{}\"\n", postgres.password());
        hand_over(&janitor::write(&folder, "users.txt", &users));
        let (port, process) = server::on_free_port(|port| {
            let settings = include_str!("pgbouncer.ini")
                .replace("$SERVER_PORT", &postgres.port().to_string())
                .replace("$PORT", &port.to_string());
            hand_over(&janitor::write(&folder, "pgbouncer.ini", &settings));
            let mut pgbouncer = server_command(bin, "pgbouncer", &folder);
            let process = Process::start(pgbouncer.arg("pgbouncer.ini"), "", Signal::KILL);
            process.try_wait_for(|| process.stderr().find("process up"))?;
            Ok(process)
        });
        Self { postgres, port, _process: process }
    }
}
