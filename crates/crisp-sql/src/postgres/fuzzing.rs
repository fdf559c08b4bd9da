//! What `scripts/fuzz` checks of PostgreSQL's DSNs and messages.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::{Bytes, BytesMut};
use tokio::io::{AsyncRead, ReadBuf};

use super::config::Config;
use super::connect::Canceller;
use super::connection::PostgresConnection;
use super::statements::Statements;
use super::subscription::PostgresSubscription;
use super::values::{self, Shape};
use super::wire::{Body, Stream, Wire};
use super::{auth, dsn};
use crate::{Call, Cell, Connection, Dsn, DsnError, Limits, Rows, Subscription, Value};

const LIMITS: Limits = Limits { max_rows: 4, max_bytes: 256 };

fn config(text: &str) -> Result<Config, DsnError> {
    Config::parse(&Dsn::new(text), |name| (name == "USER").then(|| "u".to_owned()))
}

pub(crate) fn parse(text: &str) -> Result<(), DsnError> {
    dsn::recognises(text);
    let keys = dsn::parse(Dsn::new(text).expose())?;
    // For a host that is left out, the machine's own sockets would be looked for.
    if keys.get("host").is_none_or(|hosts| hosts.split(',').any(|it| it.trim().is_empty())) {
        return Ok(());
    }
    config(text).map(drop)
}

pub(crate) fn password_reads_back(password: &str, escaped: &str) {
    let quoted = password.replace('\\', r"\\").replace('\'', r"\'");
    let keys = [("database", "db"), ("host", "host"), ("password", password), ("user", "u")];
    let keys = dsn::Keys::from(keys.map(|(key, value)| (key.to_owned(), value.to_owned())));
    for text in [
        format!("postgres://u:{escaped}@host/db"),
        format!("postgres://u@host/db?password={escaped}"),
        format!("password='{quoted}' user=u host=host dbname=db"),
    ] {
        assert!(dsn::recognises(&text), "{text}");
        assert_eq!(dsn::parse(&text).as_ref(), Ok(&keys), "{text}");
    }
}

/// A server's answers mean the same however the network splits them.
pub fn postgres_messages(bytes: &[u8]) {
    let Ok(runtime) = tokio::runtime::Builder::new_current_thread().enable_time().build() else {
        std::process::abort()
    };
    let [whole, split] = [usize::MAX, 1 + bytes.len() % 7].map(|size| {
        runtime.block_on(outcomes(Pieces { rest: Bytes::copy_from_slice(bytes), size }))
    });
    assert_eq!(whole, split);
    values_agree_with_other_readers(bytes);
}

/// What a login, a listener and a few statements each make of `answers`.
async fn outcomes(answers: Pieces) -> Vec<String> {
    let wire = || Wire::new(Stream::Memory(tokio::io::join(answers.clone(), tokio::io::sink())));
    let mut outcomes = Vec::new();

    let Ok(config) = config("host=db.invalid password=secret") else { std::process::abort() };
    let login = auth::log_in(&mut wire(), &config, &config.hosts[0]).await;
    outcomes.push(format!("{:?}", login.map_err(|refusal| refusal.error)));

    let heard = async { PostgresSubscription::start(wire(), "channel").await?.notified().await };
    outcomes.push(format!("{:?}", heard.await));

    let statements = Statements::new(1, Arc::default());
    let mut connection = PostgresConnection::new(wire(), Canceller::unreachable(), statements);
    let deadline = tokio::time::Instant::now();
    let call = Call::new("select", &[], deadline).with_prepared(true);
    // The second finds the statement cached.
    for _ in 0..2 {
        let cells = |rows: Rows| {
            assert!(rows.len() <= LIMITS.max_rows);
            format!("{:?}", Vec::from_iter(rows.iter().flat_map(|row| row.cells())))
        };
        outcomes.push(format!("{:?}", connection.query(call, LIMITS).await.map(cells)));
    }
    let batch = connection.query_each(call, &[Vec::new()], LIMITS).await;
    outcomes.push(format!("{:?}", batch.map(|all| Vec::from_iter(all.iter().map(Rows::len)))));
    outcomes.push(format!("{:?}", (connection.execute(call).await, connection.is_usable())));
    outcomes
}

fn values_agree_with_other_readers(bytes: &[u8]) {
    const BYTEA: i32 = 17;
    const INT8: i32 = 20;
    const TIMESTAMPTZ: i32 = 1184;
    let (value, mut sent) = (Value::Bytes(bytes.to_vec()), BytesMut::new());
    values::encode(&value, &mut sent);
    assert_eq!(decoded(BYTEA, &sent), Some(value));

    let text = String::from_utf8_lossy(bytes);
    if let Some(Value::Int(number)) = decoded(INT8, bytes) {
        assert_eq!(text.parse::<i64>(), Ok(number));
    }
    if let (Some(Value::Time(ours)), Ok(theirs)) = (decoded(TIMESTAMPTZ, bytes), text.parse()) {
        assert_eq!(Cell::Time(ours), Cell::Time(theirs));
    }
}

/// `text` as the only value of a row.
fn decoded(oid: i32, text: &[u8]) -> Option<Value> {
    let description = [&b"\0\x01a\0"[..], &[0; 6], &oid.to_be_bytes(), &[0; 8]].concat();
    let row = [&b"\0\x01"[..], &u32::try_from(text.len()).ok()?.to_be_bytes(), text].concat();
    let shape = Shape::parse(Body(&description)).ok()?;
    let mut rows = Rows::new(Arc::clone(&shape.columns));
    shape.push_row(Body(&row), &mut rows).ok()?;
    Some(rows.get(0)?.cell(0).to_value())
}

/// Bytes that arrive `size` at a time.
#[derive(Clone)]
pub(super) struct Pieces {
    rest: Bytes,
    size: usize,
}

impl AsyncRead for Pieces {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let count = self.size.min(self.rest.len()).min(buffer.remaining());
        buffer.put_slice(&self.rest.split_to(count));
        Poll::Ready(Ok(()))
    }
}
