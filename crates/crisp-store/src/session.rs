//! Runs a projection's queries on one connection.

mod unplanned;

use std::time::Duration;

use crisp_projection::{QueryKind, ResultFormat};
use crisp_sql::{
    Call, Cell, ErrorKind, Lease, Limits, Rows, Seat, Settings, Sink, Transaction, Value,
};
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::bindings::Bindings;
use crate::database::{Database, Route, Variables};
use crate::journal::settle_read;
use crate::observation::{Sql, Step};
use crate::query::{PlannedQuery, PlannedStatement};
use crate::record::{Columns, ResultSet};
use crate::{Error, json_array, scalar};

/// One connection, until one deadline. Dropping it rolls back what was not committed.
pub(crate) struct Session<'a> {
    database: &'a Database,
    datasource: &'a str,
    lease: Lease,
    deadline: Instant,
    transaction: Option<Transaction>,
    /// The journal's plans suit tables of any size, until the transaction ends.
    keeps_plans: bool,
    /// What each of its transactions begins with.
    variables: Variables,
    timeout: Duration,
    /// The most that one query has changed.
    pub rows_written: u64,
    _slot: Option<Seat>,
}

/// A query with its values.
pub(crate) struct Reading<'a> {
    query: &'a PlannedQuery,
    values: &'a [Value],
    limits: Limits,
    /// It is a list that reads the journal's tables, if there are any.
    follows_journal: bool,
    sink: Option<&'a dyn Sink>,
}

impl<'a> Reading<'a> {
    pub(crate) fn of(query: &'a PlannedQuery, values: &'a [Value]) -> Self {
        let follows_journal = query.kind == QueryKind::List;
        Self { query, values, limits: query.limits, follows_journal, sink: None }
    }

    /// Its plan can be kept, however the journal grows.
    pub(crate) fn without_journal(query: &'a PlannedQuery, values: &'a [Value]) -> Self {
        Self { follows_journal: false, ..Self::of(query, values) }
    }
}

struct Parts<F>(Mutex<F>);

impl<F: FnMut(Rows) + Send> Sink for Parts<F> {
    fn take(&self, rows: Rows) {
        (self.0.lock())(rows);
    }
}

/// What the last statement of a write gave.
pub(crate) enum Effect {
    Returned(ResultSet),
    Matched(u64),
}

impl Effect {
    pub(crate) fn rows(&self) -> u64 {
        match self {
            Self::Returned(rows) => rows.len() as u64,
            Self::Matched(count) => *count,
        }
    }
}

impl<'a> Session<'a> {
    pub(crate) async fn open(
        database: &'a Database,
        route: Route,
        lease: Lease,
        slot: Option<Seat>,
        transaction: Option<Transaction>,
        variables: &Variables,
        timeout: Duration,
    ) -> Result<Self, Error> {
        let mut session = Self {
            database,
            datasource: database.datasource(route),
            lease,
            deadline: Instant::now() + timeout,
            transaction: None,
            keeps_plans: false,
            variables: variables.clone(),
            timeout,
            rows_written: 0,
            _slot: slot,
        };
        session.begin(transaction).await?;
        Ok(session)
    }

    /// Settings last for a transaction, so with any, even a single read gets one.
    async fn begin(&mut self, transaction: Option<Transaction>) -> Result<(), Error> {
        let has_settings = self.database.statement_timeout || !self.variables.is_empty();
        self.transaction = transaction.or(has_settings.then_some(Transaction::ReadOnly));
        if let Some(transaction) = self.transaction {
            self.lease.begin(transaction, self.deadline).await?;
            self.configure(self.variables.clone(), self.timeout).await?;
        }
        Ok(())
    }

    /// Rolls back what is open, and starts over with a new deadline.
    pub(crate) async fn begin_anew(
        &mut self,
        transaction: Option<Transaction>,
    ) -> Result<(), Error> {
        self.lease.rollback().await;
        self.keeps_plans = false;
        self.deadline = Instant::now() + self.timeout;
        self.begin(transaction).await
    }

    pub(crate) fn columns(&self) -> &Columns {
        &self.database.columns
    }

    pub(crate) fn transaction(&self) -> Option<Transaction> {
        self.transaction
    }

    /// Gives what follows in the transaction a timeout of its own.
    pub(crate) async fn restart_clock(&mut self, timeout: Duration) -> Result<(), Error> {
        self.timeout = timeout;
        self.configure(Variables::new(), timeout).await
    }

    async fn configure(&mut self, variables: Variables, timeout: Duration) -> Result<(), Error> {
        let statement_timeout = self.database.statement_timeout.then_some(timeout);
        // The database gets the time to report its own timeout, which leaves the connection usable.
        let grace = statement_timeout
            .map(|_| (timeout / 10).clamp(Duration::from_millis(100), Duration::from_secs(1)));
        self.deadline = Instant::now() + timeout + grace.unwrap_or_default();
        if statement_timeout.is_some() || !variables.is_empty() {
            self.lease
                .configure(&Settings::new(variables, statement_timeout), self.deadline)
                .await?;
        }
        Ok(())
    }

    pub(crate) async fn commit(&mut self) -> Result<(), Error> {
        Ok(self.lease.commit(self.deadline).await?)
    }

    /// Ends a read, so that the connection is ready for the next at once.
    pub(crate) async fn end(mut self) {
        self.lease.rollback().await;
    }

    /// Runs the query's last statement for its rows.
    pub(crate) async fn fetch(
        &mut self,
        query: &PlannedQuery,
        values: &[Value],
        limits: Limits,
    ) -> Result<ResultSet, Error> {
        let reading = Reading { limits, ..Reading::of(query, values) };
        let mut rows = self.read(&reading).await?;
        let Database { columns, keyset_column, journal, .. } = self.database;
        // A write sees to that itself.
        if let Some(journal) =
            journal.as_ref().filter(|_| self.transaction != Some(Transaction::ReadCommitted))
        {
            rows = Box::pin(settle_read(self, journal, rows, &reading)).await?;
        }
        match query.format {
            ResultFormat::Rows => Ok(ResultSet::new(rows, columns)),
            ResultFormat::JsonArray => {
                json_array::unpack(&rows, columns, keyset_column.as_deref(), |text| {
                    self.database.pool.time_in_json(text).map(Cell::Time)
                })
                .map_err(|problem| Error::Projection(format!("the {} query {problem}", query.kind)))
            }
        }
    }

    /// Gives `take` the same rows in parts, where the driver can, so that they are never held whole.
    pub(crate) async fn fetch_in_parts(
        &mut self,
        query: &PlannedQuery,
        values: &[Value],
        mut take: impl FnMut(&ResultSet) + Send,
    ) -> Result<(), Error> {
        let Database { columns, journal, .. } = self.database;
        if journal.is_some() || query.format != ResultFormat::Rows {
            return self.fetch(query, values, query.limits).await.map(|rows| take(&rows));
        }
        let sink = Parts(Mutex::new(|rows| take(&ResultSet::new(rows, columns))));
        let rest = self.read(&Reading { sink: Some(&sink), ..Reading::of(query, values) }).await?;
        sink.take(rest);
        Ok(())
    }

    pub(crate) async fn count(
        &mut self,
        query: &PlannedQuery,
        values: &[Value],
    ) -> Result<i64, Error> {
        let rows = self.read(&Reading::of(query, values)).await?;
        let only = rows.get(0).filter(|_| rows.len() == 1 && rows.columns().len() == 1);
        let count = only.and_then(|row| scalar::integer(row.cell(0)));
        count.ok_or_else(|| {
            Error::Projection("the count query must return one row with one integer".to_owned())
        })
    }

    /// Runs every statement of a write. The session is in a transaction.
    pub(crate) async fn write(
        &mut self,
        query: &PlannedQuery,
        bindings: &Bindings<'_>,
    ) -> Result<Effect, Error> {
        for statement in &query.leading {
            self.execute(statement, bindings).await?;
        }
        let effect = if query.last.returns_rows {
            let limits = Limits::new(usize::MAX, query.limits.max_bytes);
            Effect::Returned(self.fetch(query, &values(&query.last, bindings)?, limits).await?)
        } else {
            Effect::Matched(self.execute(&query.last, bindings).await?)
        };
        self.rows_written = self.rows_written.max(effect.rows());
        Ok(effect)
    }

    async fn execute(
        &mut self,
        statement: &PlannedStatement,
        bindings: &Bindings<'_>,
    ) -> Result<u64, Error> {
        let values = values(statement, bindings)?;
        let (sql, datasource) = (Sql::of_statement(statement), self.datasource);
        let step = self.database.reporter.step(Step::Exec { sql, datasource });
        let matched = step.finish(self.lease.execute(self.call(statement, &values)).await);
        Ok(matched.inspect_err(|cause| self.note(cause))?)
    }

    /// The rows as the statement gives them.
    pub(crate) async fn read(&mut self, reading: &Reading<'_>) -> Result<Rows, Error> {
        let &Reading { query, values, limits, follows_journal, sink } = reading;
        let beyond = |amount: String, field| {
            let (kind, place) = (query.kind, query.kind.field());
            Error::Projection(format!(
                "the {kind} query returns more than {amount}; ask for less, or raise {place}.{field}"
            ))
        };
        let (sql, datasource) = (Sql::of_statement(&query.last), self.datasource);
        let step = self.database.reporter.step(Step::Query { sql, datasource });
        let mut call = self.call(&query.last, values);
        let is_list = matches!(query.kind, QueryKind::List | QueryKind::Count | QueryKind::Watch);
        call.prepared &= !(is_list && self.database.plans_lists_afresh);
        call.prepared &= !(follows_journal && self.plans_go_stale());
        let rows = step.finish(match sink {
            Some(sink) => self.lease.query_in_parts(call, limits, sink).await,
            None => self.lease.query(call, limits).await,
        });
        rows.inspect_err(|cause| self.note(cause)).map_err(|cause| match cause.kind() {
            ErrorKind::TooManyRows => beyond(format!("{} rows", query.limits.max_rows), "maxRows"),
            ErrorKind::TooManyBytes => {
                beyond(format!("{} bytes", query.limits.max_bytes), "maxBytes")
            }
            _ => cause.into(),
        })
    }

    pub(crate) fn takes_batches(&self) -> bool {
        self.lease.takes_batches()
    }

    /// The rows for `values`, and then for each of `others`.
    pub(crate) async fn read_each(
        &mut self,
        query: &PlannedQuery,
        values: &[Value],
        others: &[Vec<Value>],
        patience: Duration,
    ) -> Result<Vec<Rows>, crisp_sql::Error> {
        let (sql, datasource) = (Sql::of_statement(&query.last), self.datasource);
        let step = self.database.reporter.step(Step::Query { sql, datasource });
        let mut call = self.call(&query.last, values);
        call.deadline = call.deadline.min(Instant::now() + patience);
        step.finish(self.lease.query_each(call, others, query.limits).await)
    }

    fn note(&self, failure: &crisp_sql::Error) {
        self.database.alarm.iter().for_each(|alarm| alarm.consider(failure));
    }

    fn call<'b>(&self, statement: &'b PlannedStatement, values: &'b [Value]) -> Call<'b> {
        Call::new(&statement.sql, values, self.deadline).with_prepared(self.database.prepared)
    }
}

fn values(statement: &PlannedStatement, bindings: &Bindings<'_>) -> Result<Vec<Value>, Error> {
    statement.binds.iter().map(|bind| bindings.value(bind)).collect()
}
