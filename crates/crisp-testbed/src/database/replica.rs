//! A PostgreSQL streaming replica.

use super::{Database, Place, Postgres};
use crate::wait_until;

/// A hot standby, from [`Postgres::replica`]. It ends when dropped.
#[derive(Debug)]
pub struct Replica {
    /// The primary's maintenance database.
    pub(super) primary: Database,
    pub(super) server: Postgres,
}

impl Replica {
    /// The read-only copy of one of the primary's databases. One that is newer than the replica
    /// is there after [`Replica::catch_up`].
    pub fn database(&self, original: &Database) -> Database {
        let place = Place::Postgres(self.server.endpoint.clone());
        Database { name: original.name.clone(), place }
    }

    /// Waits until all that the primary has committed can be read here. Replay must be running.
    pub fn catch_up(&self) {
        let position = &self.primary.query("select pg_current_wal_flush_lsn()")[0][0];
        let replayed = format!("select pg_last_wal_replay_lsn() >= '{position}'");
        self.wait_for("the replica to catch up", &replayed);
    }

    /// Stops replay: reads go on, and see nothing that is committed from now on.
    pub fn pause(&self) {
        self.server.maintenance_database().execute("select pg_wal_replay_pause()");
        self.wait_for("replay to pause", "select pg_get_wal_replay_pause_state() = 'paused'");
    }

    /// Resumes replay, and catches up.
    pub fn resume(&self) {
        self.server.maintenance_database().execute("select pg_wal_replay_resume()");
        self.catch_up();
    }

    /// Shuts down, closing every connection.
    pub fn stop(&self) {
        self.server.stop();
    }

    /// Stops if running, then starts with the same port and data. That ends a pause.
    pub fn restart(&self) {
        self.server.restart();
    }

    fn wait_for(&self, what: &str, condition: &str) {
        let database = self.server.maintenance_database();
        wait_until(what, || (database.query(condition) == [["t"]]).then_some(()));
    }
}
