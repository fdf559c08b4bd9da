//! One user's turn with a connection: its deadlines, and the state of its transaction.

use std::fmt;
use std::pin::Pin;

use crisp_projection::{Dialect, Statement};
use tokio::time::{Instant, timeout_at};

use super::shared::{CLEAN_UP_TIMEOUT, Held};
use crate::{
    Call, Connection, Description, Error, ErrorKind, Limits, Rows, Settings, Sink, Transaction,
    Value,
};

type Work<'a, T> = Pin<Box<dyn Future<Output = Result<T, Error>> + Send + 'a>>;

/// A connection, until this drops.
///
/// A call that passes its deadline, or whose future is dropped, is cancelled on the server, and
/// ends the lease. After any error inside a transaction, only a rollback is left: the databases
/// disagree on how much of it survives. Dropping the lease rolls back too.
pub struct Lease {
    held: Option<Held>,
    state: State,
    dialect: Dialect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Autocommit,
    InTransaction,
    Failed,
}

impl Lease {
    pub(super) fn new(held: Held, dialect: Dialect) -> Self {
        Self { held: Some(held), state: State::Autocommit, dialect }
    }

    pub(crate) fn dialect(&self) -> &Dialect {
        &self.dialect
    }

    /// Prepares a statement, and does not run it.
    pub async fn describe(&mut self, sql: &str, deadline: Instant) -> Result<Description, Error> {
        let mut turn = self.turn(deadline)?;
        let result = within(deadline, turn.connection()?.describe(sql)).await;
        turn.finish(result)
    }

    /// Runs a statement for its rows. One with RETURNING counts as a write.
    pub async fn query(&mut self, call: Call<'_>, limits: Limits) -> Result<Rows, Error> {
        let mut turn = self.turn(call.deadline)?;
        let result = within(call.deadline, turn.connection()?.query(call, limits)).await;
        let result = turn.finish(result);
        let writes = || Statement::parse(call.sql, &self.dialect).has_returning();
        result.map_err(|error| if writes() { self.of_write(error) } else { error })
    }

    /// Runs a read. The result holds only the rows that `sink` was not given while they arrived.
    #[doc(hidden)]
    pub async fn query_in_parts(
        &mut self,
        call: Call<'_>,
        limits: Limits,
        sink: &dyn Sink,
    ) -> Result<Rows, Error> {
        let mut turn = self.turn(call.deadline)?;
        let rest = turn.connection()?.query_in_parts(call, limits, sink);
        let rest = within(call.deadline, rest).await;
        turn.finish(rest)
    }

    /// Whether [`Lease::query_each`] takes one round trip.
    #[doc(hidden)]
    pub fn takes_batches(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.session.connection.takes_batches())
    }

    /// Runs a read with its own values, and then with each of `others`. `limits` hold for each result.
    #[doc(hidden)]
    pub async fn query_each(
        &mut self,
        call: Call<'_>,
        others: &[Vec<Value>],
        limits: Limits,
    ) -> Result<Vec<Rows>, Error> {
        let mut turn = self.turn(call.deadline)?;
        let results = turn.connection()?.query_each(call, others, limits);
        let results = within(call.deadline, results).await;
        turn.finish(results)
    }

    /// Runs a statement for the number of rows that it matched, changed or not.
    pub async fn execute(&mut self, call: Call<'_>) -> Result<u64, Error> {
        let mut turn = self.turn(call.deadline)?;
        let result = within(call.deadline, turn.connection()?.execute(call)).await;
        turn.finish(result).map_err(|error| self.of_write(error))
    }

    /// Opens a transaction. A driver may send it with the next statement, and fail there.
    pub async fn begin(&mut self, kind: Transaction, deadline: Instant) -> Result<(), Error> {
        if self.state != State::Autocommit {
            return Err(Error::other("a transaction is already open"));
        }
        let mut turn = self.turn(deadline)?;
        let result = within(deadline, turn.connection()?.begin(kind)).await;
        turn.finish(result)?;
        self.state = State::InTransaction;
        Ok(())
    }

    /// Applies `settings` for the rest of the open transaction. A later call replaces the timeout
    /// and the variables that it names. A driver may send them with the next statement, and fail
    /// there.
    pub async fn configure(&mut self, settings: &Settings, deadline: Instant) -> Result<(), Error> {
        if self.state == State::Autocommit {
            return Err(Error::other("no transaction is open"));
        }
        let mut turn = self.turn(deadline)?;
        let result = within(deadline, turn.connection()?.configure(settings)).await;
        turn.finish(result)
    }

    /// Ends the transaction. After any error but `CommitUnknown`, nothing was committed.
    pub async fn commit(&mut self, deadline: Instant) -> Result<(), Error> {
        if self.state == State::Autocommit {
            return Err(Error::other("no transaction is open"));
        }
        let result = self.send_commit(deadline).await;
        match result {
            Ok(()) => self.state = State::Autocommit,
            Err(_) => self.rollback().await,
        }
        result
    }

    async fn send_commit(&mut self, deadline: Instant) -> Result<(), Error> {
        let mut turn = self.turn(deadline)?;
        let result = within(deadline, turn.connection()?.commit()).await;
        turn.finish(result).map_err(|error| match error.kind() {
            ErrorKind::Unavailable | ErrorKind::Timeout => {
                error.with_kind(ErrorKind::CommitUnknown)
            }
            _ => error,
        })
    }

    /// Ends the transaction, if one is open. If that fails, the connection closes.
    pub async fn rollback(&mut self) {
        if std::mem::replace(&mut self.state, State::Autocommit) == State::Autocommit {
            return;
        }
        let mut turn = Turn { lease: self, finished: false };
        let Ok(connection) = turn.connection() else { return };
        let result = within(Instant::now() + CLEAN_UP_TIMEOUT, connection.rollback()).await;
        turn.finished = matches!(result, Some(Ok(())));
    }

    /// Refuses a call that must not be sent.
    fn turn(&mut self, deadline: Instant) -> Result<Turn<'_>, Error> {
        if self.state == State::Failed {
            return Err(Error::other("an earlier statement of the transaction failed"));
        }
        if Instant::now() >= deadline {
            self.fail();
            return Err(Error::new(ErrorKind::Timeout, "timed out before the statement was sent"));
        }
        Ok(Turn { lease: self, finished: false })
    }

    fn fail(&mut self) {
        if self.state == State::InTransaction {
            self.state = State::Failed;
        }
    }

    /// Outside a transaction, a write whose answer is lost may have committed.
    fn of_write(&self, error: Error) -> Error {
        if self.state == State::Autocommit && error.kind() == ErrorKind::Unavailable {
            return error.with_kind(ErrorKind::CommitUnknown);
        }
        error
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(held) = self.held.take() {
            held.release();
        }
    }
}

impl fmt::Debug for Lease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Lease").field(&self.state).finish()
    }
}

/// A call in flight. Unless it finishes, its statement is cancelled and its connection closed.
struct Turn<'a> {
    lease: &'a mut Lease,
    finished: bool,
}

impl Turn<'_> {
    fn connection(&mut self) -> Result<&mut dyn Connection, Error> {
        match &mut self.lease.held {
            Some(held) => Ok(&mut *held.session.connection),
            None => Err(Error::unavailable("the connection was closed after an earlier failure")),
        }
    }

    fn finish<T>(mut self, result: Option<Result<T, Error>>) -> Result<T, Error> {
        let Some(result) = result else {
            return Err(Error::new(ErrorKind::Timeout, "timed out waiting for the database"));
        };
        self.finished = self.connection().is_ok_and(|connection| connection.is_usable());
        if result.is_err() {
            self.lease.fail();
        }
        result
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if !self.finished
            && let Some(held) = self.lease.held.take()
        {
            self.lease.fail();
            held.abort();
        }
    }
}

async fn within<T>(deadline: Instant, work: Work<'_, T>) -> Option<Result<T, Error>> {
    timeout_at(deadline, work).await.ok()
}
