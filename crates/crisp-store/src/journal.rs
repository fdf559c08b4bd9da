//! A journalled table at run time. [`crisp_projection::journal`] has the tables and their terms.
//!
//! A row is read together with its record and its newest entry. With no entry, the record's version is that of the
//! content. With one, the row is read again under the kind's lock, and exactly the entries that this read saw are
//! settled. So one version has one content on every replica, and no transaction of the application is waited for.

mod advance;
mod changes;
mod heads;
mod inspect;
mod lens;
mod outcome;
mod record;
mod settle;
mod tail;
mod unjoined;
mod upkeep;
mod watch;
mod write;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, Weak};

use crisp_projection::Refusal;
use crisp_projection::derive::{Layout, TableColumn};
use crisp_projection::journal::Journal as Statements;
use crisp_projection::relation::ColumnType;
use crisp_sql::{Rows, Transaction, Value};
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

pub(crate) use self::heads::Heads;
pub(crate) use self::record::Metadata;
pub(crate) use self::settle::settle_read;
pub(crate) use self::tail::Tail;
pub(crate) use self::unjoined::Unjoined;
pub(crate) use self::watch::JournalWatch;
pub(crate) use self::write::Edit;
use crate::bindings::Bindings;
use crate::database::Route;
use crate::plan::Plan;
use crate::session::Session;
use crate::{Error, table};

/// How many keys or events one statement is about.
const BATCH: usize = 256;

/// How many settled rows wait for the tail at most.
const MAX_RECENT: usize = 4 * BATCH;

pub(crate) struct Journal {
    pub sql: Statements,
    layout: Layout,
    /// Whether the rows that a read finds depend on its session. Its watches are then polled, so that they report no
    /// row that they have not shown.
    pub is_scoped: bool,
    heads: Arc<Heads>,
    tail: Mutex<Weak<Tail>>,
    /// Rows that this process has settled, by version. The table may have moved on before the tail reads it.
    recent: Mutex<BTreeMap<i64, Rows>>,
    /// From the last inspection.
    notices: Mutex<Vec<Refusal>>,
    upkeep: OnceLock<AbortOnDropHandle<()>>,
}

/// The text of a row's key.
type RowKey = Vec<u8>;

impl Journal {
    pub(crate) fn new(sql: Statements, layout: Layout, is_scoped: bool, heads: Arc<Heads>) -> Self {
        let (tail, recent, notices, upkeep) = Default::default();
        Self { sql, layout, is_scoped, heads, tail, recent, notices, upkeep }
    }

    fn bind_key(&self, key: &[u8]) -> Value {
        if self.sql.has_binary_keys() {
            Value::Bytes(key.to_vec())
        } else {
            Value::Text(String::from_utf8_lossy(key).into_owned())
        }
    }

    /// The values that find the row with this key.
    fn key_values(&self, key: &[u8]) -> Option<Vec<Value>> {
        Some(self.sql.read_key(key)?.into_iter().map(typed).collect())
    }

    /// Hands committed versions to the tail, if anyone watches.
    fn publish(&self, rows: Vec<(i64, Rows)>) {
        let Some(tail) = self.tail.lock().upgrade() else { return };
        if !self.is_scoped {
            let mut recent = self.recent.lock();
            recent.extend(rows);
            while recent.len() > MAX_RECENT {
                recent.pop_last();
            }
        }
        tail.wake();
    }
}

impl Plan {
    pub(crate) fn journal(&self) -> Option<&Journal> {
        self.database.journal.as_ref()
    }

    /// The journal, if lists and watches take their versions from it.
    pub(crate) fn exact_journal(&self) -> Option<&Journal> {
        self.journal().filter(|journal| !journal.is_scoped)
    }

    /// A version of the journal that covers all that was committed before now.
    pub(crate) async fn list_version(&self) -> Result<i64, Error> {
        let (journal, mut session) =
            (self.journal().ok_or(Error::Closed)?, self.own_session(None).await?);
        let version = journal.catch_up(&mut session).await?;
        session.end().await;
        Ok(version)
    }

    /// For work that is no caller's.
    async fn own_session(&self, transaction: Option<Transaction>) -> Result<Session<'_>, Error> {
        let variables = self.database.variables(&Bindings::new(&self.versions[0].mapper, None))?;
        self.database.session(Route::Primary, &variables, transaction, table::TIMEOUT).await
    }
}

/// MySQL would compare a large integer with text as floats, and SQLite a boolean as text.
fn typed((column, bytes): (&TableColumn, Vec<u8>)) -> Value {
    let text = || String::from_utf8_lossy(&bytes).into_owned();
    match column.column.column_type {
        ColumnType::Bytes => Value::Bytes(bytes),
        ColumnType::Boolean => Value::Bool(!matches!(&bytes[..], b"0" | b"false")),
        ColumnType::Integer { .. } => (text().parse().map(Value::Int))
            .or_else(|_| text().parse().map(Value::UInt))
            .unwrap_or_else(|_| Value::Text(text())),
        _ => Value::Text(text()),
    }
}
