//! SQLite, through rusqlite.
//!
//! SQLite blocks, so each connection has a thread of its own. On a shared pool of threads, one
//! locked file could hold up every other database.

mod dsn;
mod errors;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod relations;
mod session;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use async_trait::async_trait;
use crisp_projection::Dialect;
use tokio::sync::oneshot;

use self::session::{Database, Session, Statement};
use crate::{
    Call, Connection, Connector, Description, Driver, Dsn, DsnError, Error, Limits, RelationReader,
    Rows, Transaction, Transport,
};

/// SQLite recurses over expressions, views and triggers, and expects a main thread's stack.
const STACK_SIZE: usize = 8 << 20;
/// How long a connection may be idle before a ping checks that its file was not replaced.
const TRUSTED_IDLE: Duration = Duration::from_secs(1);

pub(crate) struct Sqlite;

impl Driver for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect::SQLITE
    }

    fn recognises(&self, dsn: &Dsn) -> Result<bool, DsnError> {
        dsn::recognises(dsn.expose())
    }

    fn connector(&self, dsn: &Dsn) -> Result<Box<dyn Connector>, DsnError> {
        let config = dsn::parse(dsn.expose())?;
        Ok(Box::new(SqliteConnector(Arc::new(Database::new(config)))))
    }
}

struct SqliteConnector(Arc<Database>);

#[async_trait]
impl Connector for SqliteConnector {
    fn relation_reader(&self) -> Option<RelationReader> {
        Some(RelationReader(&relations::Reader))
    }

    fn transport(&self) -> Transport {
        Transport::Local
    }

    fn would_create_database(&self) -> bool {
        self.0.would_be_created()
    }

    async fn connect(&self) -> Result<Box<dyn Connection>, Error> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let (report_open, opened) = oneshot::channel();
        let (running, ended) = oneshot::channel::<()>();
        let stop = StopOnDrop(Arc::default());
        let (database, stopped) = (Arc::clone(&self.0), Arc::clone(&stop.0));
        let thread = std::thread::Builder::new().name("sqlite".to_owned()).stack_size(STACK_SIZE);
        let work = move || {
            match Session::open(&database, &stopped) {
                Ok(mut session) => {
                    let _ = report_open.send(Ok(()));
                    queue.into_iter().for_each(|job| job(&mut session));
                }
                Err(error) => drop(report_open.send(Err(error))),
            }
            drop(running);
        };
        thread
            .spawn(work)
            .map_err(|error| Error::unavailable(format!("cannot start a thread: {error}")))?;
        opened.await.map_err(|_| thread_ended())??;
        Ok(Box::new(SqliteConnection {
            stop,
            jobs,
            ended,
            in_transaction: false,
            statements: 0,
            usable: true,
        }))
    }
}

type Job = Box<dyn FnOnce(&mut Session) + Send>;

/// Interrupts the session's thread for good. Unlike `sqlite3_interrupt`, a flag also stops a
/// statement that has yet to start, and one that waits for a lock.
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

struct SqliteConnection {
    stop: StopOnDrop,
    jobs: mpsc::Sender<Job>,
    ended: oneshot::Receiver<()>,
    in_transaction: bool,
    statements: usize,
    usable: bool,
}

impl SqliteConnection {
    async fn on_thread<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Session) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (reply, answer) = oneshot::channel();
        self.usable = false;
        let job = move |session: &mut Session| {
            let result = work(session);
            let _ = reply.send((result, session.in_transaction(), session.prepared_statements()));
        };
        self.jobs.send(Box::new(job)).map_err(|_| thread_ended())?;
        let (result, in_transaction, statements) = answer.await.map_err(|_| thread_ended())?;
        (self.usable, self.in_transaction, self.statements) = (true, in_transaction, statements);
        result
    }
}

fn thread_ended() -> Error {
    Error::unavailable("the SQLite connection has ended")
}

#[async_trait]
impl Connection for SqliteConnection {
    async fn describe(&mut self, sql: &str) -> Result<Description, Error> {
        let sql = sql.to_owned();
        self.on_thread(move |session| session.describe(&sql)).await
    }

    async fn query(&mut self, call: Call<'_>, limits: Limits) -> Result<Rows, Error> {
        let statement = Statement::from(call);
        self.on_thread(move |session| session.query(&statement, limits)).await
    }

    async fn execute(&mut self, call: Call<'_>) -> Result<u64, Error> {
        let statement = Statement::from(call);
        self.on_thread(move |session| session.execute(&statement)).await
    }

    async fn begin(&mut self, transaction: Transaction) -> Result<(), Error> {
        self.on_thread(move |session| session.begin(transaction)).await
    }

    async fn commit(&mut self) -> Result<(), Error> {
        self.on_thread(|session| session.commit()).await
    }

    async fn rollback(&mut self) -> Result<(), Error> {
        self.on_thread(|session| session.rollback()).await
    }

    async fn ping(&mut self) -> Result<(), Error> {
        self.on_thread(|session| session.check_file()).await
    }

    fn needs_ping(&mut self, idle: Duration) -> bool {
        idle > TRUSTED_IDLE
    }

    fn is_usable(&self) -> bool {
        self.usable
    }

    fn prepared_statements(&self) -> usize {
        self.statements
    }

    fn in_transaction(&self) -> bool {
        self.in_transaction
    }

    async fn abort(self: Box<Self>) {
        self.close().await;
    }

    async fn close(self: Box<Self>) {
        let Self { stop, jobs, ended, .. } = *self;
        drop((stop, jobs));
        let _ = ended.await;
    }
}
