//! The database, the network and the replicas of a run, and what can go wrong with each.

use std::thread;
use std::time::Duration;

use crisp_testbed::{Database, MySql, Postgres, Proxy, wait_until};
use rand::RngExt;
use rand::rngs::StdRng;

use super::ledger::Ledger;
use super::replica::Replica;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    KillCrisp,
    RestartDatabase,
    /// Loses what was on its way, so a commit may never arrive.
    StallAndCut,
    /// The database runs a write statement, and no commit follows.
    CutBeforeCommit,
    /// The database commits, and crisp never hears of it.
    CutAfterCommit,
    /// Another program keeps SQLite's write lock for a while.
    LockDatabase,
}

/// A database server that the run has to itself.
pub(super) enum Server {
    Postgres(Box<Postgres>),
    MySql(Box<MySql>),
    Sqlite,
}

pub(super) struct Site {
    pub(super) replicas: [Replica; 2],
    pub(super) ledger: Ledger,
    /// One for each replica. SQLite has none.
    proxies: Vec<Proxy>,
    server: Server,
}

impl Site {
    pub(super) fn new(server: Server) -> Self {
        let ledger = Ledger::new(match &server {
            Server::Postgres(server) => server.database(),
            Server::MySql(server) => server.database(),
            Server::Sqlite => Database::sqlite(),
        });
        let (database, mut proxies) = (&ledger.database, Vec::new());
        let replicas = [(); 2].map(|()| {
            let dsn = if matches!(server, Server::Sqlite) {
                database.dsn_with("_pragma=synchronous(off)")
            } else {
                let proxy = Proxy::in_front_of(database);
                let dsn = database.dsn_through(&proxy);
                proxies.push(proxy);
                dsn
            };
            Replica::start(ledger.serve_through(&dsn))
        });
        Self { replicas, ledger, proxies, server }
    }

    pub(super) fn faults(&self) -> &'static [Fault] {
        use Fault::*;
        match self.server {
            Server::Sqlite => &[KillCrisp, LockDatabase],
            _ => &[KillCrisp, RestartDatabase, StallAndCut, CutBeforeCommit, CutAfterCommit],
        }
    }

    /// Returns once the fault has struck and all is running again. The writers must be at work.
    pub(super) fn strike(&self, fault: Fault, random: &mut StdRng) {
        let victim = random.random_range(0..self.replicas.len());
        let outage = Duration::from_millis(random.random_range(50..600));
        match fault {
            Fault::KillCrisp => self.replicas[victim].crash(|| thread::sleep(outage)),
            Fault::RestartDatabase => match &self.server {
                Server::Postgres(server) => server.restart(),
                Server::MySql(server) => server.restart(),
                Server::Sqlite => unreachable!("SQLite has no server"),
            },
            Fault::StallAndCut => {
                self.proxies[victim].stall();
                thread::sleep(outage);
                self.proxies[victim].cut();
                self.proxies[victim].resume();
            }
            // Only a write's values hold the quoted tokens of a trace.
            Fault::CutBeforeCommit => self.cut_a_few_times_after(victim, "\"api"),
            Fault::CutAfterCommit => self.cut_a_few_times_after(victim, "COMMIT"),
            Fault::LockDatabase => {
                let connection = rusqlite::Connection::open(self.ledger.database.dsn()).unwrap();
                wait_until("SQLite's lock", || connection.execute_batch("begin exclusive").ok());
                thread::sleep(outage);
            }
        }
    }

    fn cut_a_few_times_after(&self, victim: usize, bytes: &str) {
        let proxy = &self.proxies[victim];
        for _ in 0..5 {
            proxy.cut_after(bytes);
            wait_until(&format!("crisp to send {bytes}"), || (!proxy.is_armed()).then_some(()));
        }
    }
}
