//! Reads the journal's events, each with its row if that is still as the event left it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crisp_projection::relation::ColumnType;
use crisp_sql::{Cell, Row, Rows, Transaction, Value};

use super::record::{Digests, Event, EventKind, Head, Metadata, Record, bytes, integer, text};
use super::settle::by_key;
use super::{BATCH, Journal};
use crate::Error;
use crate::feed::Entry;
use crate::plan::Plan;
use crate::record::ResultSet;

pub(super) type Labels = BTreeMap<String, String>;

/// An event, ready for any watcher.
#[derive(Debug)]
pub(super) struct Change {
    pub version: i64,
    pub kind: EventKind,
    pub content: Content,
    /// What a `DELETED` shows: the identity, the key's fields, and what the event kept of the metadata.
    pub remains: Entry,
    /// The stored labels before and after, if they differ.
    pub relabelled: Option<[Labels; 2]>,
}

#[derive(Debug)]
pub(super) enum Content {
    Row(Entry),
    /// The row has changed again, and a later event will show it.
    Superseded,
    /// It is gone, or cannot be mapped.
    None,
}

/// The changes after one version, through another.
#[derive(Debug)]
pub(super) struct Batch {
    pub after: i64,
    pub through: i64,
    pub changes: Vec<Change>,
    /// There were no more when it was read.
    pub is_last: bool,
}

impl Batch {
    pub(super) fn heap_size(&self) -> usize {
        let content = |change: &Change| {
            if let Content::Row(row) = &change.content { row.heap_size() } else { 0 }
        };
        self.changes.iter().map(|change| change.remains.heap_size() + content(change)).sum()
    }
}

impl Journal {
    /// `Error::Expired` if the journal never issued `after`, or no longer has all that followed.
    pub(super) async fn changes(&self, plan: &Plan, after: i64) -> Result<Batch, Error> {
        loop {
            if let Some(batch) = self.changes_in_a_snapshot(plan, after).await? {
                return Ok(batch);
            }
        }
    }

    /// `None` if it lacks a row that exists, as it does once a migration has rewritten the table.
    async fn changes_in_a_snapshot(&self, plan: &Plan, after: i64) -> Result<Option<Batch>, Error> {
        let mut session = plan.own_session(Some(Transaction::ReadSnapshot)).await?;
        session.keep_plans();
        let head = Head::of(&session.ask(&self.sql.head(), &[]).await?)?;
        let expired = || Error::Expired(after.to_string());
        if !(head.oldest..=head.version).contains(&after) {
            session.end().await;
            return Err(expired());
        }
        let stored = session.ask(&self.sql.events(BATCH + 1), &[Value::Int(after)]).await?;
        let mut events: Vec<_> = stored.iter().map(event).collect();
        if events.first().is_some_and(|(event, _)| event.record.version == after) {
            events.remove(0);
        } else if after != head.oldest {
            session.end().await;
            return Err(expired());
        }
        let through = events.last().map_or(after, |(event, _)| event.record.version);
        let recent: BTreeMap<i64, Rows> = self
            .recent
            .lock()
            .range(after..=through)
            .map(|(version, row)| (*version, row.clone()))
            .collect();
        let unknown = events
            .iter()
            .filter(|(it, is_current)| *is_current && !recent.contains_key(&it.record.version));
        let keys: Vec<_> = unknown.map(|(event, _)| event.key.clone()).collect();
        let rows = self.rows(&mut session, &keys).await?;
        let found = by_key(&rows);
        let missing: Vec<_> =
            keys.into_iter().filter(|key| !found.contains_key(&key[..])).collect();
        if !missing.is_empty() {
            session.begin_anew(None).await?;
            let later = self.rows(&mut session, &missing).await?;
            let later = by_key(&later);
            if missing.iter().any(|key| later.contains_key(&key[..])) {
                return Ok(None);
            }
        }
        session.end().await;

        let change = |(event, is_current): (Event, bool)| {
            let content = match (recent.get(&event.record.version), found.get(&event.key[..])) {
                _ if event.kind == EventKind::Deleted => Content::None,
                (Some(row), _) => content(plan, row.clone()),
                _ if !is_current => Content::Superseded,
                (None, Some(row)) => content(plan, alone(&rows, *row)),
                (None, None) => Content::None,
            };
            self.change(plan, event, content, &head)
        };
        let changes = events.into_iter().filter_map(change).collect();
        Ok(Some(Batch { after, through, changes, is_last: through >= head.version }))
    }

    /// `None` for a row whose key gives no name.
    fn change(
        &self,
        plan: &Plan,
        mut event: Event,
        content: Content,
        head: &Head,
    ) -> Option<Change> {
        let labels = |json: Option<&str>| {
            json.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default()
        };
        let after = event.record.metadata.labels.as_deref();
        let relabelled =
            event.old_labels.as_deref().map(|before| [labels(Some(before)), labels(after)]);
        if event.kind != EventKind::Deleted {
            event.record.metadata.labels = event.old_labels;
        }
        let remains = self.remains(plan, &event.key, &event.record, head).or_else(|| {
            // The watcher must lose the object, whatever was stored of it.
            self.remains(
                plan,
                &event.key,
                &Record { metadata: Metadata::default(), ..event.record.clone() },
                head,
            )
        })?;
        Some(Change {
            version: event.record.version,
            kind: event.kind,
            content,
            remains,
            relabelled,
        })
    }

    fn remains(&self, plan: &Plan, key: &[u8], record: &Record, head: &Head) -> Option<Entry> {
        let (parts, columns) = (self.sql.read_key(key)?, plan.database.columns.all());
        let mut row = Rows::new(columns.iter().map(|column| column.name.clone()).collect());
        for column in columns {
            row.push(match parts.iter().find(|(part, _)| part.alias == column.name) {
                Some((part, value)) if part.column.column_type == ColumnType::Bytes => {
                    Cell::Bytes(value)
                }
                Some((_, value)) => Cell::Text(value),
                None => record.cell(&column.name, head).unwrap_or(Cell::Null),
            });
        }
        entry(plan, row)
    }
}

/// With whether the row is still as it left it.
fn event(row: Row<'_>) -> (Event, bool) {
    let event = Event {
        key: bytes(row.cell(0)).to_vec(),
        kind: EventKind::of(bytes(row.cell(1))),
        old_labels: text(row.cell(2)),
        record: Record::of(row, 4, Digests::default()),
    };
    (event, integer(row.cell(3)) == 1)
}

fn alone(rows: &Rows, row: Row<'_>) -> Rows {
    let mut one = Rows::new(rows.columns().clone());
    row.cells().for_each(|cell| one.push(cell));
    one
}

fn content(plan: &Plan, row: Rows) -> Content {
    entry(plan, row).map_or(Content::None, Content::Row)
}

fn entry(plan: &Plan, row: Rows) -> Option<Entry> {
    Entry::of(plan, ResultSet::new(row, &plan.database.columns).get(0)?).ok()
}

pub(super) type SharedBatch = Arc<Batch>;
