//! The blocking side of a SQLite connection.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hashlink::LruCache;
use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::types::{Null, ValueRef};

use super::dsn::Config;
use super::errors::classify;
use crate::driver::STATEMENT_CACHE_CAPACITY;
use crate::{Call, Cell, Description, Error, Limits, Rows, Transaction, Value};

const DEFAULT_BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// Virtual machine steps between looks at the stop flag.
const STEPS_BETWEEN_CHECKS: i32 = 1000;

/// What the connections of one pool share.
pub(super) struct Database {
    config: Config,
    /// Keeps an in-memory database alive while the pool has no connection. The lock also takes
    /// opens in turn: two that switch a file to WAL at once fail without waiting.
    anchor: Mutex<Option<rusqlite::Connection>>,
}

impl Database {
    pub(super) fn new(config: Config) -> Self {
        Self { config, anchor: Mutex::new(None) }
    }

    pub(super) fn would_be_created(&self) -> bool {
        let file = self.config.creates.as_deref();
        file.is_some_and(|file| !file.exists() && file.parent().is_some_and(Path::is_dir))
    }

    fn open(&self, stop: &AtomicBool) -> Result<rusqlite::Connection, Error> {
        let mut anchor = loop {
            match self.anchor.try_lock_for(Duration::from_millis(50)) {
                Some(anchor) => break anchor,
                None if stop.load(Ordering::Relaxed) => return Err(super::thread_ended()),
                None => {}
            }
        };
        // rusqlite's message would hold the path.
        let open = || {
            rusqlite::Connection::open(&self.config.uri).map_err(|_| {
                Error::unavailable(
                    "cannot open the database file; check that its folder exists, and its permissions",
                )
            })
        };
        if self.config.in_memory && anchor.is_none() {
            *anchor = Some(open()?);
        }
        let connection = open()?;
        self.configure(&connection).map_err(classify)?;
        Ok(connection)
    }

    fn configure(&self, connection: &rusqlite::Connection) -> rusqlite::Result<()> {
        // Otherwise a misspelt "column" is a string, and no error.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DDL, false)?;
        // The bundled build departs from SQLite's own default.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false)?;
        connection.busy_timeout(DEFAULT_BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(STATEMENT_CACHE_CAPACITY);
        for pragma in &self.config.pragmas {
            let mut statement = connection.prepare(&format!("PRAGMA {pragma}"))?;
            let mut rows = statement.raw_query();
            while rows.next()?.is_some() {}
        }
        Ok(())
    }
}

/// A [`Call`] that can cross to the session's thread.
pub(super) struct Statement {
    sql: String,
    values: Vec<Value>,
    prepared: bool,
}

impl From<Call<'_>> for Statement {
    fn from(call: Call<'_>) -> Self {
        Self { sql: call.sql.to_owned(), values: call.values.to_vec(), prepared: call.prepared }
    }
}

pub(super) struct Session {
    connection: rusqlite::Connection,
    database: Arc<Database>,
    columns: LruCache<String, Arc<[String]>>,
    file: Option<u64>,
    read_only: bool,
}

impl Session {
    pub(super) fn open(database: &Arc<Database>, stop: &Arc<AtomicBool>) -> Result<Self, Error> {
        let mut connection = database.open(stop)?;
        obey_stop(&mut connection, stop).map_err(classify)?;
        Ok(Self {
            file: file_identity(&connection),
            connection,
            database: Arc::clone(database),
            columns: LruCache::new(STATEMENT_CACHE_CAPACITY),
            read_only: false,
        })
    }

    /// Those that return rows. rusqlite does not tell what its cache holds.
    pub(super) fn prepared_statements(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn in_transaction(&self) -> bool {
        !self.connection.is_autocommit()
    }

    /// Fails if the file was deleted or replaced, as by a restore: this session has the old one.
    pub(super) fn check_file(&self) -> Result<(), Error> {
        if file_identity(&self.connection) == self.file {
            return Ok(());
        }
        Err(Error::unavailable("the database file was replaced"))
    }

    pub(super) fn describe(&self, sql: &str) -> Result<Description, Error> {
        // Only running something makes SQLite notice another connection's schema change.
        self.connection.execute_batch("SELECT 1 FROM sqlite_schema LIMIT 0").map_err(classify)?;
        let statement = self.connection.prepare(sql).map_err(classify)?;
        Ok(Description { columns: column_names(&statement) })
    }

    pub(super) fn query(&mut self, call: &Statement, limits: Limits) -> Result<Rows, Error> {
        let known = self.columns.get(&call.sql).cloned();
        let rows = self.with_bound(call, |statement| fetch(statement, known.as_ref(), limits))?;
        if call.prepared && !known.is_some_and(|known| Arc::ptr_eq(&known, rows.columns())) {
            self.columns.insert(call.sql.clone(), Arc::clone(rows.columns()));
        }
        Ok(rows)
    }

    pub(super) fn execute(&self, call: &Statement) -> Result<u64, Error> {
        self.with_bound(call, |statement| {
            let (before, reads) = (self.connection.total_changes(), statement.readonly());
            let (mut rows, mut returned) = (statement.raw_query(), 0);
            while rows.next().map_err(classify)?.is_some() {
                returned += 1;
            }
            // `changes` is that of an earlier statement if this one is no INSERT, UPDATE or DELETE.
            let changed = !reads && self.connection.total_changes() != before;
            Ok(returned.max(if changed { self.connection.changes() } else { 0 }))
        })
    }

    pub(super) fn begin(&mut self, transaction: Transaction) -> Result<(), Error> {
        self.read_only = transaction.is_read_only();
        self.run(match transaction {
            Transaction::ReadOnly | Transaction::ReadSnapshot => "BEGIN",
            _ if self.database.config.exclusive => "BEGIN EXCLUSIVE",
            Transaction::Serializable | Transaction::ReadCommitted => "BEGIN IMMEDIATE",
        })
    }

    pub(super) fn commit(&self) -> Result<(), Error> {
        self.run("COMMIT")
    }

    pub(super) fn rollback(&self) -> Result<(), Error> {
        if self.in_transaction() { self.run("ROLLBACK") } else { Ok(()) }
    }

    fn run(&self, sql: &str) -> Result<(), Error> {
        let mut statement = self.connection.prepare_cached(sql).map_err(classify)?;
        statement.raw_execute().map(drop).map_err(classify)
    }

    fn with_bound<T>(
        &self,
        call: &Statement,
        work: impl FnOnce(&mut rusqlite::Statement<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (mut cached, mut fresh);
        let statement = if call.prepared {
            cached = self.connection.prepare_cached(&call.sql).map_err(classify)?;
            &mut *cached
        } else {
            fresh = self.connection.prepare(&call.sql).map_err(classify)?;
            &mut fresh
        };
        if self.read_only && self.in_transaction() && !statement.readonly() {
            return Err(Error::other("cannot write in a read-only transaction"));
        }
        let (wanted, given) = (statement.parameter_count(), call.values.len());
        if wanted != given {
            let message = format!("the statement has {wanted} placeholders for {given} values");
            return Err(Error::other(message));
        }
        for (index, value) in call.values.iter().enumerate() {
            self.bind(statement, index + 1, value).map_err(classify)?;
        }
        work(statement)
    }

    fn bind(&self, to: &mut rusqlite::Statement, at: usize, value: &Value) -> rusqlite::Result<()> {
        match value {
            Value::Null => to.raw_bind_parameter(at, Null),
            Value::Bool(value) => to.raw_bind_parameter(at, value),
            Value::Int(value) => to.raw_bind_parameter(at, value),
            Value::UInt(value) => match i64::try_from(*value) {
                Ok(value) => to.raw_bind_parameter(at, value),
                Err(_) => to.raw_bind_parameter(at, value.to_string()),
            },
            Value::Float(value) => to.raw_bind_parameter(at, value),
            Value::Text(text) => to.raw_bind_parameter(at, text),
            Value::Bytes(bytes) => to.raw_bind_parameter(at, bytes),
            Value::Time(time) => to.raw_bind_parameter(at, self.spell(*time)),
        }
    }

    /// As `CURRENT_TIMESTAMP` does, so that the two compare.
    fn spell(&self, time: Timestamp) -> String {
        let offset = if self.database.config.time_with_offset { "+00:00" } else { "" };
        format!("{}{offset}", time.strftime("%Y-%m-%d %H:%M:%S%.f"))
    }
}

/// Makes running statements and waits for a lock end once `stop` is set.
fn obey_stop(
    connection: &mut rusqlite::Connection,
    stop: &Arc<AtomicBool>,
) -> rusqlite::Result<()> {
    let stopped = Arc::clone(stop);
    connection
        .progress_handler(STEPS_BETWEEN_CHECKS, Some(move || stopped.load(Ordering::Relaxed)))?;
    let stopped = Arc::clone(stop);
    connection.commit_hook(Some(move || stopped.load(Ordering::Relaxed)))?;
    let milliseconds: u32 = connection.query_row("PRAGMA busy_timeout", [], |row| row.get(0))?;
    let patience = Duration::from_millis(milliseconds.into());
    let (stopped, mut since) = (Arc::clone(stop), Instant::now());
    connection.busy_handler(Some(move |tries: i32| {
        if tries == 0 {
            since = Instant::now();
        }
        let retry = since.elapsed() < patience && !stopped.load(Ordering::Relaxed);
        if retry {
            std::thread::sleep(Duration::from_micros(100 << tries.clamp(0, 6)));
        }
        retry
    }))
}

#[cfg(unix)]
fn file_identity(connection: &rusqlite::Connection) -> Option<u64> {
    use std::os::unix::fs::MetadataExt;
    Some(std::fs::metadata(connection.path()?).ok()?.ino())
}

/// Elsewhere an open file cannot be replaced.
#[cfg(not(unix))]
fn file_identity(_: &rusqlite::Connection) -> Option<u64> {
    None
}

fn column_names(statement: &rusqlite::Statement<'_>) -> Arc<[String]> {
    statement.column_names().map(str::to_owned).collect()
}

fn fetch(
    statement: &mut rusqlite::Statement<'_>,
    known: Option<&Arc<[String]>>,
    limits: Limits,
) -> Result<Rows, Error> {
    // Columns are read after the first step, which prepares again if the schema has changed.
    let empty = |statement: &rusqlite::Statement<'_>| {
        let same = known.filter(|known| statement.column_names().eq(known.iter()));
        Rows::new(same.cloned().unwrap_or_else(|| column_names(statement)))
    };
    let mut source = statement.raw_query();
    let Some(first) = source.next().map_err(classify)? else {
        drop(source);
        return Ok(empty(statement));
    };
    let mut rows = empty(first.as_ref());
    let times: Vec<_> = first.as_ref().columns().map(|c| declares_time(c.decl_type())).collect();
    push_row(&mut rows, first, &times, limits)?;
    while let Some(row) = source.next().map_err(classify)? {
        push_row(&mut rows, row, &times, limits)?;
    }
    Ok(rows)
}

fn declares_time(declared: Option<&str>) -> bool {
    let name = declared.and_then(|declared| declared.split('(').next()).unwrap_or_default().trim();
    ["DATE", "DATETIME", "TIMESTAMP"].iter().any(|time| name.eq_ignore_ascii_case(time))
}

fn push_row(
    rows: &mut Rows,
    row: &rusqlite::Row<'_>,
    times: &[bool],
    limits: Limits,
) -> Result<(), Error> {
    for (index, &is_time) in times.iter().enumerate() {
        match row.get_ref(index).map_err(classify)? {
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) if bytes.len() > limits.max_bytes => {
                return Err(limits.too_many_bytes());
            }
            ValueRef::Null => rows.push(Cell::Null),
            ValueRef::Integer(value) => rows.push(Cell::Int(value)),
            ValueRef::Real(value) => rows.push(Cell::Float(value)),
            ValueRef::Text(text) if is_time => rows.push_spelled_time(text),
            ValueRef::Text(text) => rows.push(Cell::Text(text)),
            ValueRef::Blob(bytes) => rows.push(Cell::Bytes(bytes)),
        }
    }
    limits.check(rows)
}
