//! Runs a projection's queries on its pool, within its limits.

use std::sync::Arc;
use std::time::Duration;

use crisp_projection::ResultFormat;
use crisp_sql::{Call, ErrorKind, Lease, Limits, Pool, Transaction, Value};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use crate::bindings::Bindings;
use crate::query::{PlannedQuery, PlannedStatement};
use crate::record::{Columns, ResultSet};
use crate::{Error, json_array, scalar};

/// How long a request waits for one of `maxConcurrentQueries` before it is shed.
const SLOT_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct Database {
    pub pool: Pool,
    pub prepared: bool,
    pub slots: Option<Semaphore>,
    pub columns: Arc<Columns>,
    pub keyset_column: Option<String>,
}

/// One connection, until one deadline. Dropping it rolls back what was not committed.
pub(crate) struct Session<'a> {
    database: &'a Database,
    lease: Lease,
    deadline: Instant,
    _slot: Option<SemaphorePermit<'a>>,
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

impl Database {
    pub(crate) async fn session(&self, timeout: Duration) -> Result<Session<'_>, Error> {
        let slot = match &self.slots {
            Some(slots) => {
                let slot = tokio::time::timeout(SLOT_WAIT, slots.acquire())
                    .await
                    .ok()
                    .and_then(Result::ok);
                Some(slot.ok_or(Error::Busy(
                    "too many queries of this resource are in flight; try again",
                ))?)
            }
            None => None,
        };
        let deadline = Instant::now() + timeout;
        Ok(Session {
            database: self,
            lease: self.pool.acquire(deadline).await?,
            deadline,
            _slot: slot,
        })
    }
}

impl Session<'_> {
    /// Gives what follows a timeout of its own.
    pub(crate) fn restart_clock(&mut self, timeout: Duration) {
        self.deadline = Instant::now() + timeout;
    }

    pub(crate) async fn begin(&mut self, kind: Transaction) -> Result<(), Error> {
        Ok(self.lease.begin(kind, self.deadline).await?)
    }

    pub(crate) async fn commit(&mut self) -> Result<(), Error> {
        Ok(self.lease.commit(self.deadline).await?)
    }

    pub(crate) async fn rollback(&mut self) {
        self.lease.rollback().await;
    }

    /// Runs the query's last statement for its rows.
    pub(crate) async fn fetch(
        &mut self,
        query: &PlannedQuery,
        bindings: &Bindings<'_>,
        limits: Limits,
    ) -> Result<ResultSet, Error> {
        let rows = self.rows(query, bindings, limits).await?;
        let Database { columns, keyset_column, .. } = self.database;
        match query.format {
            ResultFormat::Rows => Ok(ResultSet::new(rows, columns)),
            ResultFormat::JsonArray => json_array::unpack(&rows, columns, keyset_column.as_deref())
                .map_err(|problem| {
                    Error::Projection(format!("the {} query {problem}", query.kind))
                }),
        }
    }

    pub(crate) async fn count(
        &mut self,
        query: &PlannedQuery,
        bindings: &Bindings<'_>,
    ) -> Result<i64, Error> {
        let rows = self.rows(query, bindings, query.limits).await?;
        let only = rows.get(0).filter(|_| rows.len() == 1 && rows.columns().len() == 1);
        let count = only.and_then(|row| scalar::integer(row.cell(0)));
        count.ok_or_else(|| {
            Error::Projection("the count query must return one row with one integer".to_owned())
        })
    }

    /// Runs every statement of a write. The caller has begun a transaction.
    pub(crate) async fn write(
        &mut self,
        query: &PlannedQuery,
        bindings: &Bindings<'_>,
    ) -> Result<Effect, Error> {
        for statement in &query.leading {
            self.execute(statement, bindings).await?;
        }
        if query.last.returns_rows {
            let limits = Limits { max_rows: usize::MAX, ..query.limits };
            self.fetch(query, bindings, limits).await.map(Effect::Returned)
        } else {
            self.execute(&query.last, bindings).await.map(Effect::Matched)
        }
    }

    async fn execute(
        &mut self,
        statement: &PlannedStatement,
        bindings: &Bindings<'_>,
    ) -> Result<u64, Error> {
        let values = values(statement, bindings)?;
        Ok(self.lease.execute(self.call(statement, &values)).await?)
    }

    async fn rows(
        &mut self,
        query: &PlannedQuery,
        bindings: &Bindings<'_>,
        limits: Limits,
    ) -> Result<crisp_sql::Rows, Error> {
        let values = values(&query.last, bindings)?;
        let beyond = |amount: String, field| {
            let (kind, place) = (query.kind, query.kind.field());
            Error::Projection(format!(
                "the {kind} query returns more than {amount}; ask for less, or raise {place}.{field}"
            ))
        };
        self.lease.query(self.call(&query.last, &values), limits).await.map_err(|cause| match cause
            .kind()
        {
            ErrorKind::TooManyRows => beyond(format!("{} rows", query.limits.max_rows), "maxRows"),
            ErrorKind::TooManyBytes => {
                beyond(format!("{} bytes", query.limits.max_bytes), "maxBytes")
            }
            _ => cause.into(),
        })
    }

    fn call<'a>(&self, statement: &'a PlannedStatement, values: &'a [Value]) -> Call<'a> {
        Call {
            sql: &statement.sql,
            values,
            prepared: self.database.prepared,
            deadline: self.deadline,
        }
    }
}

fn values(statement: &PlannedStatement, bindings: &Bindings<'_>) -> Result<Vec<Value>, Error> {
    statement.binds.iter().map(|bind| bindings.value(bind)).collect()
}
