//! Running statements in a session.
//!
//! Every call is one write and one round trip. Values are text, so a statement can be bound
//! before its description is known, and `BEGIN` and settings ride with the next statement.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::BytesMut;
use postgres_protocol::message::frontend;
use tokio::time::timeout;

use super::connect::Canceller;
use super::errors::ServerError;
use super::preamble::{Preamble, Setting, setting};
use super::requests::{UNNAMED, bind_and_execute, parse_and_describe, write_preamble};
use super::statements::{Statement, Statements};
use super::values::{self, Shape};
use super::wire::{Body, Wire, malformed, tag, unsendable};
use crate::driver::{LONGEST_SILENCE, SURPLUS_PATIENCE};
use crate::{
    Call, Connection, Description, Error, ErrorKind, Limits, Rows, Settings, Sink, Transaction,
    Value,
};

/// How long a silent socket is taken for a live server. A firewall drops one without a word.
const TRUSTED_IDLE: Duration = Duration::from_secs(1);
/// Within this of an answer, a look at the socket would tell no more than the answer did.
const JUST_HEARD: Duration = Duration::from_micros(500);
/// A cancellation that overtakes its statement is ignored, so it is repeated.
const CANCEL_INTERVAL: Duration = Duration::from_millis(250);
/// How many cancellations wait for the statement to end before we hang up as well.
const PATIENT_CANCELS: usize = 4;

pub(super) struct PostgresConnection {
    wire: Wire,
    canceller: Canceller,
    statements: Statements,
    preamble: Preamble,
    /// What each transaction starts with.
    standing: Vec<Setting>,
    /// The transaction has a statement timeout of its own.
    timed: bool,
    /// What the server last said.
    in_transaction: bool,
    /// The server has answered all that it was sent.
    ready: bool,
    /// A statement has changed a setting that decoding relies on, or found the server read-only.
    spoiled: bool,
}

#[derive(Clone, Copy)]
struct Request<'a> {
    sql: &'a str,
    values: &'a [Value],
    /// Values for further runs of the statement.
    others: &'a [Vec<Value>],
    prepared: bool,
    /// `None` discards the rows.
    wanted: Option<Wanted<'a>>,
}

impl<'a> Request<'a> {
    fn of(call: Call<'a>, limits: Option<Limits>) -> Self {
        let Call { sql, values, prepared, .. } = call;
        let wanted = limits.map(|limits| Wanted { limits, sink: None });
        Self { sql, values, others: &[], prepared, wanted }
    }
}

/// What becomes of a result's rows.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    limits: Limits,
    sink: Option<&'a dyn Sink>,
}

/// What the server answered, up to `ReadyForQuery`.
#[derive(Default)]
struct Answer {
    /// How many statements of the preamble have yet to complete.
    preamble: usize,
    statement: Option<Arc<Statement>>,
    /// The statement got as far as running.
    bound: bool,
    /// How many runs have yet to complete before the last.
    runs_ahead: usize,
    earlier_results: Vec<Rows>,
    rows: Option<Rows>,
    count: u64,
    error: Option<ServerError>,
}

impl Answer {
    fn checked(mut self) -> Result<Self, Error> {
        self.error.take().map_or(Ok(self), |error| Err(error.into()))
    }

    fn columns(&self) -> Arc<[String]> {
        self.statement.as_ref().map_or_else(Arc::default, |s| Arc::clone(&s.shape.columns))
    }

    fn take_rows(&mut self) -> Rows {
        self.rows.take().unwrap_or_else(|| Rows::new(self.columns()))
    }
}

impl PostgresConnection {
    pub(super) fn new(wire: Wire, canceller: Canceller, statements: Statements) -> Self {
        let (preamble, standing, timed) = (Preamble::default(), Vec::new(), false);
        let (in_transaction, ready, spoiled) = (false, true, false);
        Self {
            wire,
            canceller,
            statements,
            preamble,
            standing,
            timed,
            in_transaction,
            ready,
            spoiled,
        }
    }

    pub(super) fn set_in_each_transaction(&mut self, name: &str, value: &str) {
        self.standing.push(setting(name, value));
    }

    fn take_preamble(&mut self) -> Preamble {
        let mut preamble = std::mem::take(&mut self.preamble);
        if !self.in_transaction {
            preamble.start_with(&self.standing);
        }
        preamble
    }

    pub(super) fn into_wire(self) -> Wire {
        self.wire
    }

    /// Runs any number of statements, and discards their rows.
    pub(super) async fn simple_query(&mut self, sql: &str) -> Result<(), Error> {
        self.compose(|out| frontend::query(sql, out).map_err(unsendable))?;
        self.exchange(Answer::default(), UNNAMED, None).await?.checked().map(drop)
    }

    pub(super) async fn ask(&mut self, sql: &str) -> Result<Rows, Error> {
        let wanted = Some(Wanted { limits: Limits::NONE, sink: None });
        let request = Request { sql, values: &[], others: &[], prepared: false, wanted };
        Ok(self.run(request).await?.take_rows())
    }

    /// Runs a statement, preparing it again if the cached one proves stale. That shows at
    /// binding, before anything has run.
    async fn run(&mut self, request: Request<'_>) -> Result<Answer, Error> {
        let (preamble, mid_transaction) = (self.take_preamble(), self.in_transaction);
        let cached = request.prepared.then(|| self.statements.get(request.sql)).flatten();
        let was_cached = cached.is_some();
        let answer = self.attempt(request, &preamble, cached).await?;
        let at_binding = was_cached && answer.preamble == 0 && !answer.bound;
        let Some(error) = answer.error.as_ref().filter(|_| at_binding) else {
            return answer.checked();
        };
        // A value may also be refused for a type that its column no longer has.
        let stale = error.means_stale_statement();
        if !stale && !error.is_data_exception() {
            return answer.checked();
        }
        self.statements.remove(request.sql);
        if stale {
            self.statements.schema_changed();
        }
        if mid_transaction {
            let again = |error: Error| error.with_kind(ErrorKind::Serialization);
            return answer.checked().map_err(|error| if stale { again(error) } else { error });
        }
        self.rollback().await?;
        let answer = self.attempt(request, &preamble, None).await?;
        if answer.bound && !stale {
            self.statements.schema_changed();
        }
        answer.checked()
    }

    async fn attempt(
        &mut self,
        request: Request<'_>,
        preamble: &Preamble,
        cached: Option<Arc<Statement>>,
    ) -> Result<Answer, Error> {
        let keep = cached.is_none() && request.prepared && self.statements.is_enabled();
        let new_name = if keep { Statements::name_for(request.sql) } else { String::new() };
        self.compose(|out| {
            write_preamble(preamble, out)?;
            if cached.is_none() {
                parse_and_describe(&new_name, request.sql, out)?;
            }
            let name = cached.as_ref().map_or(&new_name, |statement| &statement.name);
            bind_and_execute(name, request.values, out)?;
            request.others.iter().try_for_each(|values| bind_and_execute(name, values, out))?;
            frontend::sync(out);
            Ok(())
        })?;
        let (preamble, runs_ahead) = (preamble.statements().count(), request.others.len());
        let answer = Answer { preamble, runs_ahead, statement: cached, ..Answer::default() };
        let answer = self.exchange(answer, &new_name, request.wanted).await;
        match &answer {
            Ok(Answer { statement: Some(statement), bound: true, .. }) if keep => {
                self.statements.insert(request.sql, Arc::clone(statement));
            }
            _ if keep => self.statements.unwanted.push(new_name),
            _ => {}
        }
        answer
    }

    /// Queues all of a request's messages, or none.
    fn compose(
        &mut self,
        write: impl FnOnce(&mut BytesMut) -> Result<(), Error>,
    ) -> Result<(), Error> {
        write(&mut self.wire.output).inspect_err(|_| self.wire.output.clear())
    }

    /// Sends what is queued and reads the answer. A statement that it describes gets `name`.
    async fn exchange(
        &mut self,
        mut answer: Answer,
        name: &str,
        wanted: Option<Wanted<'_>>,
    ) -> Result<Answer, Error> {
        self.close_unwanted_first()?;
        self.ready = false;
        self.wire.send().await?;
        let result = self.receive(&mut answer, name, wanted).await;
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::TooManyRows) {
            let rest = &mut Answer::default();
            let _ = timeout(SURPLUS_PATIENCE, self.receive(rest, UNNAMED, None)).await;
        }
        self.wire.trim();
        result.map(|()| answer)
    }

    /// Only ahead of a statement, since that may reuse the name, and has the `Sync` to end on.
    fn close_unwanted_first(&mut self) -> Result<(), Error> {
        const SIMPLE_QUERY: u8 = b'Q';
        if self.statements.unwanted.is_empty() || self.wire.output.first() == Some(&SIMPLE_QUERY) {
            return Ok(());
        }
        let request = self.wire.output.split();
        for name in self.statements.unwanted.drain(..) {
            frontend::close(b'S', &name, &mut self.wire.output).map_err(unsendable)?;
        }
        self.wire.output.extend_from_slice(&request);
        Ok(())
    }

    async fn receive(
        &mut self,
        answer: &mut Answer,
        name: &str,
        wanted: Option<Wanted<'_>>,
    ) -> Result<(), Error> {
        loop {
            let (tag, length) = self.wire.peek().await?;
            if let (tag::DATA_ROW, Some(Wanted { limits, sink }), 0) =
                (tag, wanted, answer.preamble)
            {
                let shape = &answer.statement.as_ref().ok_or_else(malformed)?.shape;
                if length > shape.longest_row(limits.max_bytes) {
                    return Err(limits.too_many_bytes());
                }
                let rows = answer.rows.get_or_insert_with(|| Rows::new(Arc::clone(&shape.columns)));
                shape.push_row(self.wire.body(length).await?, rows)?;
                limits.check(rows)?;
                // Rows may keep coming for as long as the sink takes, and other tasks must run.
                if sink.is_some_and(|sink| rows.hand_over(sink)) {
                    tokio::task::yield_now().await;
                }
                continue;
            }
            let mut body = self.wire.body(length).await?;
            let described = |shape| Some(Arc::new(Statement { name: name.to_owned(), shape }));
            match tag {
                tag::READY_FOR_QUERY => {
                    self.in_transaction = body.array()? != *b"I";
                    self.ready = true;
                    return Ok(());
                }
                tag::BIND_COMPLETE => answer.bound = answer.preamble == 0,
                tag::COMMAND_COMPLETE if answer.preamble > 0 => answer.preamble -= 1,
                tag::COMMAND_COMPLETE if answer.runs_ahead > 0 => {
                    let rows = answer.take_rows();
                    answer.earlier_results.push(rows);
                    answer.runs_ahead -= 1;
                }
                tag::COMMAND_COMPLETE => answer.count = row_count(body.string()?),
                tag::ROW_DESCRIPTION => answer.statement = described(Shape::parse(body)?),
                tag::NO_DATA => answer.statement = described(Shape::default()),
                tag::ERROR => match ServerError::parse(body) {
                    error if error.fatal => return Err(error.into()),
                    error => {
                        self.spoiled |= error.means_read_only();
                        answer.error = Some(error);
                    }
                },
                tag::PARAMETER_STATUS => self.spoiled |= spoils_decoding(body)?,
                tag::PARSE_COMPLETE
                | tag::CLOSE_COMPLETE
                | tag::PARAMETER_DESCRIPTION
                | tag::DATA_ROW
                | tag::EMPTY_QUERY
                | tag::NOTICE
                | tag::NOTIFICATION => {}
                _ => return Err(Error::other("COPY to or from the client is not supported")),
            }
        }
    }
}

/// The number that ends a command tag such as `INSERT 0 3`.
fn row_count(command: &[u8]) -> u64 {
    let count = command.rsplit(|byte| *byte == b' ').next().and_then(values::integer);
    count.map_or(0, i64::unsigned_abs)
}

fn spoils_decoding(mut status: Body<'_>) -> Result<bool, Error> {
    Ok(match (status.string()?, status.string()?) {
        (b"DateStyle", style) => !style.starts_with(b"ISO"),
        (b"client_encoding", encoding) => encoding != b"UTF8",
        _ => false,
    })
}

#[async_trait]
impl Connection for PostgresConnection {
    async fn describe(&mut self, sql: &str) -> Result<Description, Error> {
        let preamble = self.take_preamble();
        self.compose(|out| {
            write_preamble(&preamble, out)?;
            parse_and_describe(UNNAMED, sql, out).map(|()| frontend::sync(out))
        })?;
        let answer = self.exchange(Answer::default(), UNNAMED, None).await?.checked()?;
        Ok(Description { columns: answer.columns() })
    }

    async fn query(&mut self, call: Call<'_>, limits: Limits) -> Result<Rows, Error> {
        Ok(self.run(Request::of(call, Some(limits))).await?.take_rows())
    }

    async fn query_in_parts(
        &mut self,
        call: Call<'_>,
        limits: Limits,
        sink: &dyn Sink,
    ) -> Result<Rows, Error> {
        let wanted = Some(Wanted { limits, sink: Some(sink) });
        Ok(self.run(Request { wanted, ..Request::of(call, None) }).await?.take_rows())
    }

    fn takes_batches(&self) -> bool {
        self.statements.is_enabled()
    }

    async fn query_each(
        &mut self,
        call: Call<'_>,
        others: &[Vec<Value>],
        limits: Limits,
    ) -> Result<Vec<Rows>, Error> {
        let mut answer = self.run(Request { others, ..Request::of(call, Some(limits)) }).await?;
        let last = answer.take_rows();
        answer.earlier_results.push(last);
        Ok(answer.earlier_results)
    }

    async fn execute(&mut self, call: Call<'_>) -> Result<u64, Error> {
        Ok(self.run(Request::of(call, None)).await?.count)
    }

    async fn begin(&mut self, transaction: Transaction) -> Result<(), Error> {
        self.timed = false;
        self.preamble.begin = Some(match transaction {
            Transaction::ReadOnly => "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY",
            Transaction::ReadSnapshot => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
            Transaction::Serializable => "BEGIN ISOLATION LEVEL SERIALIZABLE",
            Transaction::ReadCommitted => "BEGIN ISOLATION LEVEL READ COMMITTED",
        });
        if transaction == Transaction::ReadCommitted {
            let limit = (
                "idle_in_transaction_session_timeout".to_owned(),
                LONGEST_SILENCE.as_millis().to_string(),
            );
            self.preamble.configure(&Settings { variables: vec![limit], statement_timeout: None });
        }
        Ok(())
    }

    async fn configure(&mut self, settings: &Settings) -> Result<(), Error> {
        if std::mem::replace(&mut self.timed, settings.statement_timeout.is_some()) && !self.timed {
            self.preamble.restore_timeout(&self.standing);
        }
        self.preamble.configure(settings);
        Ok(())
    }

    async fn commit(&mut self) -> Result<(), Error> {
        // A deferred trigger may read them.
        if self.in_transaction && self.preamble.has_settings() {
            return self.ask("COMMIT").await.map(drop);
        }
        self.preamble = Preamble::default();
        if self.in_transaction { self.simple_query("COMMIT").await } else { Ok(()) }
    }

    async fn rollback(&mut self) -> Result<(), Error> {
        self.preamble = Preamble::default();
        if self.in_transaction { self.simple_query("ROLLBACK").await } else { Ok(()) }
    }

    async fn ping(&mut self) -> Result<(), Error> {
        self.simple_query("-- ping").await
    }

    fn needs_ping(&mut self, idle: Duration) -> bool {
        idle > TRUSTED_IDLE
            || self.wire.has_unread()
            || (idle > JUST_HEARD && !self.wire.is_quiet())
    }

    fn is_usable(&self) -> bool {
        // A spoiled session may still finish its transaction.
        self.ready && (!self.spoiled || self.in_transaction)
    }

    fn prepared_statements(&self) -> usize {
        self.statements.len()
    }

    fn in_transaction(&self) -> bool {
        self.in_transaction || self.preamble.begin.is_some() || self.preamble.has_settings()
    }

    /// Hanging up is not enough: the server would notice only once it had something to say.
    /// Nor does it come first: a pooler forgets whose statement it was, and cancels nothing.
    async fn abort(mut self: Box<Self>) {
        if self.ready {
            return self.close().await;
        }
        let sent_whole = self.wire.output.is_empty();
        for attempt in 0.. {
            if let Err(error) = self.canceller.cancel().await {
                return tracing::debug!(%error, "could not cancel a statement");
            }
            let ended = async {
                if sent_whole && attempt < PATIENT_CANCELS {
                    let _ = self.wire.skip_to(tag::READY_FOR_QUERY).await;
                }
                self.wire.stop_sending().await;
                self.wire.closed().await;
            };
            if timeout(CANCEL_INTERVAL, ended).await.is_ok() {
                return;
            }
        }
    }

    async fn close(mut self: Box<Self>) {
        frontend::terminate(&mut self.wire.output);
        if self.wire.send().await.is_ok() {
            self.wire.stop_sending().await;
        }
    }
}
