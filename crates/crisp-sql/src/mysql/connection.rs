//! Running statements in a session.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use hashlink::LruCache;
use mysql_async::consts::StatusFlags;
use mysql_async::prelude::Queryable;
use mysql_async::{Column, Conn, Params, Statement};
use tokio::time::{Instant, timeout};

use super::connect::Killer;
use super::dates::Dates;
use super::dsn::Config;
use super::errors::{classify, leaves_session_usable, means_stale_statement};
use super::values;
use crate::driver::{LONGEST_SILENCE, STATEMENT_CACHE_CAPACITY, SURPLUS_PATIENCE};
use crate::{Call, Connection, Description, Error, Limits, Rows, Settings, Transaction, Value};

pub(super) struct MySqlConnection {
    conn: Conn,
    config: Arc<Config>,
    killer: Killer,
    infers_types: bool,
    statements: LruCache<String, Prepared>,
    /// The user variables to clear when the transaction ends, quoted.
    variables: BTreeSet<String>,
    /// The session's own `wait_timeout` is to be put back when the transaction ends.
    is_impatient: bool,
    in_transaction: bool,
    usable: bool,
}

struct Prepared {
    statement: Statement,
    columns: Arc<[String]>,
    /// Only where the server infers no types, and once a value has called for it.
    dates: Option<Dates>,
}

impl Prepared {
    fn wants_time(&self, placeholder: usize) -> bool {
        let inferred = self.statement.params().get(placeholder).map(Column::column_type);
        inferred.is_some_and(values::is_date)
            || self.dates.as_ref().is_some_and(|dates| dates.includes(placeholder))
    }
}

/// The rows, unless they were discarded, and the number matched or returned.
type Outcome = (Rows, u64);

enum Failure {
    Database(mysql_async::Error),
    /// With whether the rest of the result was read.
    Limit(Error, bool),
}

impl From<mysql_async::Error> for Failure {
    fn from(error: mysql_async::Error) -> Self {
        Self::Database(error)
    }
}

impl MySqlConnection {
    pub(super) fn new(conn: Conn, config: Arc<Config>, killer: Killer, infers_types: bool) -> Self {
        let statements = LruCache::new(STATEMENT_CACHE_CAPACITY);
        let variables = BTreeSet::new();
        Self {
            conn,
            config,
            killer,
            infers_types,
            statements,
            variables,
            is_impatient: false,
            in_transaction: false,
            usable: true,
        }
    }

    /// Notes the state that a call has left the session in.
    fn settle<T>(&mut self, result: Result<T, impl Into<Failure>>) -> Result<T, Error> {
        // An error carries no status, so the earlier one stands.
        if let Some(ok) = self.conn.last_ok_packet() {
            self.in_transaction = ok.status_flags().contains(StatusFlags::SERVER_STATUS_IN_TRANS);
        }
        result.map_err(|failure| match failure.into() {
            Failure::Database(error) => {
                self.usable &= leaves_session_usable(&error);
                classify(error)
            }
            Failure::Limit(error, drained) => {
                self.usable &= drained;
                error
            }
        })
    }

    async fn simple_query(&mut self, sql: &str) -> Result<(), Error> {
        let result = self.conn.query_drop(sql).await;
        self.settle(result)
    }

    /// User variables outlive a transaction, so they are cleared in the same round trip. That
    /// comes first, so that no error can follow a commit.
    async fn end_transaction(&mut self, sql: &str) -> Result<(), Error> {
        let mut script = String::new();
        if self.is_impatient {
            script += "SET SESSION wait_timeout = @crisp_wait_timeout; ";
        }
        if !self.variables.is_empty() {
            script += &(set_each(&self.variables, "NULL") + "; ");
        }
        self.simple_query(&(script + sql)).await?;
        self.is_impatient = false;
        self.variables.clear();
        Ok(())
    }

    async fn run(&mut self, call: Call<'_>, limits: Option<Limits>) -> Result<Outcome, Error> {
        let mut result = self.attempt(call, limits).await;
        if matches!(&result, Err(Failure::Database(error)) if means_stale_statement(error)) {
            result = self.attempt(call, limits).await;
        }
        self.settle(result)
    }

    async fn attempt(
        &mut self,
        call: Call<'_>,
        limits: Option<Limits>,
    ) -> Result<Outcome, Failure> {
        let cached = call.prepared.then(|| self.statements.remove_entry(call.sql)).flatten();
        let (sql, mut prepared) = match cached {
            Some(entry) => entry,
            None => {
                let statement = self.conn.prep(call.sql).await?;
                (call.sql.to_owned(), Prepared { statement, columns: Arc::default(), dates: None })
            }
        };
        let result = self.fetch(&mut prepared, call, limits).await;
        let stale = match &result {
            Err(Failure::Database(error)) if leaves_session_usable(error) => {
                means_stale_statement(error)
            }
            Err(Failure::Database(_) | Failure::Limit(_, false)) => return result,
            _ => false,
        };
        let unwanted = if call.prepared && !stale {
            let full = self.statements.len() >= self.statements.capacity();
            let oldest = full.then(|| self.statements.remove_lru()).flatten();
            self.statements.insert(sql, prepared);
            oldest.map(|(_, oldest)| oldest)
        } else {
            Some(prepared)
        };
        if let Some(unwanted) = unwanted {
            // The statement's own result stands, whatever becomes of the session.
            self.usable &= self.conn.close(unwanted.statement).await.is_ok();
        }
        result
    }

    async fn fetch(
        &mut self,
        prepared: &mut Prepared,
        call: Call<'_>,
        limits: Option<Limits>,
    ) -> Result<Outcome, Failure> {
        let known = self.infers_types || prepared.dates.as_ref().is_some_and(Dates::is_fresh);
        if !known && call.values.iter().any(values::spells_instant) {
            prepared.dates = Some(Dates::find(&mut self.conn, call.sql).await?);
        }
        let config = &self.config;
        let encode =
            |(index, value)| values::encode(value, prepared.wants_time(index), &config.zone);
        let params = Params::from(call.values.iter().enumerate().map(encode).collect::<Vec<_>>());
        let mut result = self.conn.exec_iter(&prepared.statement, params).await?;
        // The server prepares again by itself after a schema change, so the columns may differ.
        let columns = result.columns().unwrap_or_default();
        if !has_names(&columns, &prepared.columns, config) {
            prepared.columns = names(&columns, config);
        }
        let mut count = if columns.is_empty() { result.affected_rows() } else { 0 };
        let (mut rows, mut scratch) = (Rows::new(Arc::clone(&prepared.columns)), Vec::new());
        while let Some(row) = result.next().await? {
            count += 1;
            let Some(limits) = limits else { continue };
            for (index, column) in columns.iter().enumerate() {
                let value = row.as_ref(index).unwrap_or(&mysql_async::Value::NULL);
                values::push(value, column, config, &mut scratch, &mut rows);
            }
            if let Err(error) = limits.check(&rows) {
                let drained = timeout(SURPLUS_PATIENCE, result.drop_result()).await;
                return Err(Failure::Limit(error, matches!(drained, Ok(Ok(())))));
            }
        }
        // A procedure's further results, and any error among them.
        result.drop_result().await?;
        Ok((rows, count))
    }
}

fn user_variable(name: &str) -> String {
    format!("@`{}`", name.replace('.', "_").replace('`', "``"))
}

fn set_each<'a>(variables: impl IntoIterator<Item = &'a String>, value: &str) -> String {
    let assignments: Vec<_> =
        variables.into_iter().map(|name| format!("{name} = {value}")).collect();
    format!("SET {}", assignments.join(", "))
}

fn names(columns: &[Column], config: &Config) -> Arc<[String]> {
    let name = |column: &Column| match column.table_str() {
        table if config.columns_with_alias && !table.is_empty() => {
            format!("{table}.{}", column.name_str())
        }
        _ => column.name_str().into_owned(),
    };
    columns.iter().map(name).collect()
}

fn has_names(columns: &[Column], known: &[String], config: &Config) -> bool {
    if config.columns_with_alias {
        return *names(columns, config) == *known;
    }
    columns.iter().map(Column::name_ref).eq(known.iter().map(String::as_bytes))
}

#[async_trait]
impl Connection for MySqlConnection {
    async fn describe(&mut self, sql: &str) -> Result<Description, Error> {
        let statement = self.conn.prep(sql).await;
        let statement = self.settle(statement)?;
        let columns = names(&statement.columns(), &self.config);
        let closed = self.conn.close(statement).await;
        self.settle(closed).map(|()| Description { columns })
    }

    async fn query(&mut self, call: Call<'_>, limits: Limits) -> Result<Rows, Error> {
        self.run(call, Some(limits)).await.map(|(rows, _)| rows)
    }

    async fn execute(&mut self, call: Call<'_>) -> Result<u64, Error> {
        self.run(call, None).await.map(|(_, count)| count)
    }

    async fn begin(&mut self, transaction: Transaction) -> Result<(), Error> {
        let sql = match transaction {
            Transaction::ReadOnly | Transaction::ReadSnapshot => {
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION READ ONLY"
            }
            Transaction::Serializable => {
                "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; START TRANSACTION"
            }
            Transaction::ReadCommitted => &format!(
                "SET @crisp_wait_timeout = @@session.wait_timeout, SESSION wait_timeout = {}; \
                 SET TRANSACTION ISOLATION LEVEL READ COMMITTED; START TRANSACTION",
                LONGEST_SILENCE.as_secs()
            ),
        };
        self.is_impatient = transaction == Transaction::ReadCommitted;
        // The isolation level alone would be left for the next user.
        self.simple_query(sql).await.inspect_err(|_| self.usable = false)
    }

    async fn configure(&mut self, settings: &Settings) -> Result<(), Error> {
        if settings.statement_timeout.is_some() {
            return Err(Error::other("the mysql driver has no statement timeout"));
        }
        if settings.variables.is_empty() {
            return Ok(());
        }
        let split =
            |(name, value): &(String, String)| (user_variable(name), Value::Text(value.clone()));
        let (names, values): (Vec<_>, Vec<_>) = settings.variables.iter().map(split).unzip();
        // A variable and a column cannot be compared if their collations differ, unless one is binary.
        let value = match self.config.collation {
            Some(_) => "?",
            None => "CONVERT(? USING utf8mb4) COLLATE utf8mb4_bin",
        };
        let sql = set_each(&names, value);
        self.variables.extend(names);
        let call = Call::new(&sql, &values, Instant::now());
        self.run(call, None).await.map(drop)
    }

    async fn commit(&mut self) -> Result<(), Error> {
        self.end_transaction("COMMIT AND NO CHAIN NO RELEASE").await
    }

    async fn rollback(&mut self) -> Result<(), Error> {
        self.end_transaction("ROLLBACK AND NO CHAIN NO RELEASE").await
    }

    async fn ping(&mut self) -> Result<(), Error> {
        let result = self.conn.ping().await;
        self.settle(result)
    }

    fn is_usable(&self) -> bool {
        self.usable
    }

    fn prepared_statements(&self) -> usize {
        self.statements.len()
    }

    fn in_transaction(&self) -> bool {
        self.in_transaction || self.is_impatient || !self.variables.is_empty()
    }

    async fn abort(self: Box<Self>) {
        if let Err(error) = self.killer.kill().await {
            tracing::debug!(%error, "could not cancel a statement");
        }
        self.close().await;
    }

    async fn close(self: Box<Self>) {
        let _ = self.conn.disconnect().await;
    }
}
