//! A projection's pools and limits, and the settings under which its queries run.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use crisp_projection::Refusal;
use crisp_sql::{ErrorKind, Pool, Seat, Seats, Transaction, UserQueue, Value};
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::bindings::Bindings;
use crate::journal::Journal;
use crate::observation::{Observation, Reporter, Step};
use crate::query::Bind;
use crate::record::Columns;
use crate::session::Session;
use crate::table::Alarm;
use crate::{Error, query_slots};

/// How long a replica may take to give a connection, before the primary is asked.
const REPLICA_PATIENCE: Duration = Duration::from_secs(2);
const REPLICA_REST: Duration = Duration::from_secs(10);

/// The session variables of one request, by name.
pub(crate) type Variables = Vec<(String, String)>;

pub(crate) struct Database {
    pub pool: Pool,
    pub replica: Option<Replica>,
    pub prepared: bool,
    /// One hand-written statement serves pages, selectors and polls. After a few that read every row,
    /// PostgreSQL would keep a plan that does so for all.
    pub plans_lists_afresh: bool,
    pub statement_timeout: bool,
    pub variables: Vec<(String, Bind)>,
    pub slots: Option<Seats>,
    pub concurrency_limit: Option<usize>,
    pub reporter: Reporter,
    /// For a table.
    pub alarm: Option<Alarm>,
    pub journal: Option<Journal>,
    pub columns: Arc<Columns>,
    pub keyset_column: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Primary,
    Replica,
}

pub(crate) struct Replica {
    pub pool: Pool,
    resting_until: Mutex<Instant>,
}

impl Replica {
    pub(crate) fn new(pool: Pool) -> Self {
        Self { pool, resting_until: Mutex::new(Instant::now()) }
    }

    pub(crate) fn is_worth_trying(&self) -> bool {
        *self.resting_until.lock() <= Instant::now()
    }

    pub(crate) fn leave_alone(&self, projection: &str, cause: &impl Display) {
        let now = Instant::now();
        if std::mem::replace(&mut *self.resting_until.lock(), now + REPLICA_REST) <= now {
            tracing::warn!(
                projection,
                cause = cause.to_string(),
                "the replica does not answer; reading from the primary"
            );
        }
    }
}

impl Database {
    /// For a check that must leave nothing behind, if connecting would create a database.
    pub(crate) fn refusal_to_create(&self) -> Option<Refusal> {
        let field = if self.pool.would_create_database() {
            "spec.dataSource.secretRef"
        } else if self.replica.as_ref().is_some_and(|it| it.pool.would_create_database()) {
            "spec.dataSource.readSecretRef"
        } else {
            return None;
        };
        Some(Refusal::new(field, "the database file does not exist; create it, or mend the DSN"))
    }

    /// A variable with no value in this request is the empty string.
    pub(crate) fn variables(&self, bindings: &Bindings<'_>) -> Result<Variables, Error> {
        let text = |value| if let Value::Text(text) = value { text } else { String::new() };
        self.variables
            .iter()
            .map(|(name, bind)| Ok((name.clone(), text(bindings.value(bind)?))))
            .collect()
    }

    pub(crate) fn datasource(&self, route: Route) -> &str {
        let replica = self.replica.as_ref().filter(|_| route == Route::Replica);
        replica.map_or(&self.pool, |replica| &replica.pool).label()
    }

    /// Takes a connection.
    pub(crate) async fn session(
        &self,
        route: Route,
        variables: &Variables,
        transaction: Option<Transaction>,
        timeout: Duration,
    ) -> Result<Session<'_>, Error> {
        let acquiring =
            self.reporter.step(Step::Acquire { concurrency_limit: self.concurrency_limit });
        let slot = self.slot(timeout).await?;
        let started = Instant::now();
        let lease = match self.replica.as_ref().filter(|_| route == Route::Replica) {
            Some(replica) => {
                replica.pool.acquire(started + REPLICA_PATIENCE.min(timeout)).await.map_err(
                    |cause| match cause.kind() {
                        ErrorKind::Timeout => Error::Contended(cause),
                        _ => Error::Unavailable(cause),
                    },
                )?
            }
            None => self.pool.acquire(started + timeout).await?,
        };
        acquiring.succeed();
        Session::open(self, route, lease, slot, transaction, variables, timeout).await
    }

    async fn slot(&self, timeout: Duration) -> Result<Option<Seat>, Error> {
        let Some(slots) = &self.slots else { return Ok(None) };
        let slot = query_slots::take(slots, timeout).await;
        slot.map(Some).inspect_err(|_| self.reporter.report(Observation::Shed))
    }

    /// Whether a query of `user`'s may be waiting behind others of theirs.
    pub(crate) fn is_crowded_by(&self, user: UserQueue) -> bool {
        self.slots.as_ref().is_some_and(|slots| slots.are_crowded_by(user))
            || self.pool.is_crowded_by(user)
            || self.replica.as_ref().is_some_and(|replica| replica.pool.is_crowded_by(user))
    }
}
