//! The seam between pools and databases.
//!
//! A driver speaks its database's protocol and nothing else. Deadlines, the state of a
//! transaction and the choice between reuse and closing belong to the pool, once for all drivers.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use crisp_projection::Dialect;
use jiff::Timestamp;
use tokio::time::Instant;

use crate::{Dsn, DsnError, Error, Limits, Passwords, RelationReader, Rows, Value};

/// How many prepared statements a built-in driver keeps on a connection.
pub(crate) const STATEMENT_CACHE_CAPACITY: usize = 256;
/// How long a driver waits for the end of a result that is over its limits. Usually one row was
/// too many, and the connection can be kept; otherwise the statement is cancelled.
pub(crate) const SURPLUS_PATIENCE: Duration = Duration::from_millis(20);

/// One run of one statement.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Call<'a> {
    /// With the dialect's own placeholders.
    pub sql: &'a str,
    pub values: &'a [Value],
    /// Whether to cache the statement. Without, nothing outlives the call on the server, which is
    /// what a transaction-mode pooler needs.
    pub prepared: bool,
    pub deadline: Instant,
}

impl<'a> Call<'a> {
    /// One that is not [`prepared`](Self::prepared).
    pub fn new(sql: &'a str, values: &'a [Value], deadline: Instant) -> Self {
        Self { sql, values, prepared: false, deadline }
    }

    #[must_use]
    pub fn with_prepared(self, prepared: bool) -> Self {
        Self { prepared, ..self }
    }
}

/// Takes a result in parts, so that it is never held whole.
pub trait Sink: Sync {
    fn take(&self, rows: Rows);
}

/// What a statement would return.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    pub columns: Arc<[String]>,
}

impl Description {
    pub fn new(columns: Arc<[String]>) -> Self {
        Self { columns }
    }
}

/// A driver refuses a kind that it does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transaction {
    /// Its statements may share a snapshot, but none may miss what was committed before the first.
    ReadOnly,
    /// Read-only, with one snapshot for all its statements.
    ///
    /// To PostgreSQL's snapshot, a table that a later `ALTER TABLE` has rewritten is empty.
    ReadSnapshot,
    /// `BEGIN IMMEDIATE` on SQLite.
    Serializable,
    /// Each statement sees the latest commits, and a read locks nothing. `BEGIN IMMEDIATE` on SQLite.
    ///
    /// Its locks do not outlive a lost client: a server ends the session after ten seconds of silence.
    ReadCommitted,
}

impl Transaction {
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::ReadOnly | Self::ReadSnapshot)
    }
}

/// For [`Transaction::ReadCommitted`].
pub(crate) const LONGEST_SILENCE: Duration = Duration::from_secs(10);

/// What holds for the rest of one transaction. `Debug` shows no variable's value.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Settings {
    /// Names and values. On MySQL, `app.tenant` is the user variable `@app_tenant`.
    pub variables: Vec<(String, String)>,
    /// How long the server lets each statement run. `None` is the session's own limit.
    pub statement_timeout: Option<Duration>,
}

impl Settings {
    pub fn new(variables: Vec<(String, String)>, statement_timeout: Option<Duration>) -> Self {
        Self { variables, statement_timeout }
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.variables.iter().map(|(name, _)| name).collect();
        f.debug_struct("Settings")
            .field("variables", &names)
            .field("statement_timeout", &self.statement_timeout)
            .finish()
    }
}

/// The least protection that a DSN accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// A file or a Unix socket.
    Local,
    /// The network, possibly in the clear.
    Plain,
    /// TLS, with no check of the server's name.
    Encrypted,
    /// TLS, with the server's certificate and name verified.
    Verified,
}

/// A kind of database.
pub trait Driver: Send + Sync + 'static {
    fn dialect(&self) -> Dialect;

    /// Whether `dsn` is meant for this driver, for commands that are given nothing else. An error says that it is,
    /// and that it names no database.
    fn recognises(&self, _dsn: &Dsn) -> Result<bool, DsnError> {
        Ok(false)
    }

    /// Parses a DSN, without contacting the database.
    fn connector(&self, dsn: &Dsn) -> Result<Box<dyn Connector>, DsnError>;

    /// Likewise, for a projection with `auth`, which [`Dialect::auth`] must allow. Every connection
    /// that the connector opens logs in with a password fetched for it, whatever the DSN holds.
    /// The pool uses the connector only if its transport is [`Transport::Verified`].
    fn connector_with_passwords(
        &self,
        _dsn: &Dsn,
        _passwords: Passwords,
    ) -> Result<Box<dyn Connector>, DsnError> {
        Err(DsnError::invalid("login", "this driver takes no auth; put the password in the DSN"))
    }
}

/// One database. It lives as long as its pool.
#[async_trait]
pub trait Connector: Send + Sync + 'static {
    fn transport(&self) -> Transport;

    async fn connect(&self) -> Result<Box<dyn Connection>, Error>;

    /// Whether connecting now would create the database.
    fn would_create_database(&self) -> bool {
        false
    }

    /// `None` if the driver cannot describe tables, so that projections must bring their own SQL.
    /// Only a built-in connector has a reader; one that wraps it passes that on.
    fn relation_reader(&self) -> Option<RelationReader> {
        None
    }

    /// The time that `text` is in the database's own JSON, if a column that holds it is read as a time.
    fn time_in_json(&self, _text: &str) -> Option<Timestamp> {
        None
    }

    /// A new session that listens on `channel`, or `None` if the database has no notifications.
    async fn listen(&self, _channel: &str) -> Result<Option<Box<dyn Subscription>>, Error> {
        Ok(None)
    }
}

/// A session that listens on one channel. It is dropped after any error.
#[async_trait]
pub trait Subscription: Send + 'static {
    /// Waits for a notification. Must be cancel-safe.
    async fn notified(&mut self) -> Result<(), Error>;

    /// One round trip. A notification that comes meanwhile is kept for `notified`.
    async fn ping(&mut self) -> Result<(), Error>;
}

/// One session with a database.
///
/// The pool drops a call's future at its deadline. After that, or once [`Connection::is_usable`]
/// is false, it calls only [`Connection::abort`]. So a cancellation that comes late finds no
/// other statement to hit.
#[async_trait]
pub trait Connection: Send + 'static {
    /// Prepares a statement, and does not run it.
    async fn describe(&mut self, sql: &str) -> Result<Description, Error>;

    async fn query(&mut self, call: Call<'_>, limits: Limits) -> Result<Rows, Error>;

    /// May give `sink` a long result's first rows while the rest arrive, and returns the others.
    /// Limits count all. By default it gives none, so a driver that wraps another sees every row.
    #[doc(hidden)]
    async fn query_in_parts(
        &mut self,
        call: Call<'_>,
        limits: Limits,
        _sink: &dyn Sink,
    ) -> Result<Rows, Error> {
        self.query(call, limits).await
    }

    /// Whether `query_each` takes one round trip.
    #[doc(hidden)]
    fn takes_batches(&self) -> bool {
        false
    }

    /// The results of `call`, and of its statement with each of `others`.
    #[doc(hidden)]
    async fn query_each(
        &mut self,
        _call: Call<'_>,
        _others: &[Vec<Value>],
        _limits: Limits,
    ) -> Result<Vec<Rows>, Error> {
        Err(Error::other("this driver takes no batches"))
    }

    /// Returns the number of rows matched, and discards any that the statement returns.
    async fn execute(&mut self, call: Call<'_>) -> Result<u64, Error>;

    /// May be put off until the next statement.
    async fn begin(&mut self, transaction: Transaction) -> Result<(), Error>;

    /// Applies `settings` until the open transaction ends, however it ends. May be put off until
    /// the next statement.
    async fn configure(&mut self, settings: &Settings) -> Result<(), Error> {
        if *settings == Settings::default() {
            return Ok(());
        }
        Err(Error::other("this driver has no session variables and no statement timeout"))
    }

    async fn commit(&mut self) -> Result<(), Error>;

    /// Succeeds if no transaction is open, too.
    async fn rollback(&mut self) -> Result<(), Error>;

    /// One round trip.
    async fn ping(&mut self) -> Result<(), Error>;

    /// Whether the server may have gone away during `idle`, so that only a ping can tell.
    fn needs_ping(&mut self, _idle: Duration) -> bool {
        true
    }

    /// False once the session is lost, or was left in the middle of a result.
    fn is_usable(&self) -> bool;

    /// Whether a transaction is open, by `begin` or by a statement's own doing, or has left
    /// settings that `rollback` must clear.
    fn in_transaction(&self) -> bool;

    /// How many statements it keeps prepared, for a gauge.
    fn prepared_statements(&self) -> usize {
        0
    }

    /// Stops whatever runs on the server, and ends the session.
    async fn abort(self: Box<Self>);

    /// Ends an idle session.
    async fn close(self: Box<Self>);
}
