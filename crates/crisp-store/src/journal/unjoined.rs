//! Reads a page's rows and their records with two statements, and joins them here.
//!
//! That takes PostgreSQL half as long as its own join, for which it may also read every record of the kind.

use crisp_projection::journal::column;
use crisp_sql::{Cell, Rows, Value};

use super::record::{bytes, integer, place};
use crate::Error;
use crate::query::PlannedQuery;
use crate::record::ResultSet;
use crate::session::{Reading, Session};

/// What the join adds to a row, in this order. [`column::METADATA`] follows.
const ADDED: [&str; 6] = [
    column::PENDING,
    column::INSTALLED,
    column::VERSION,
    column::BORN,
    column::SEED,
    column::GENERATION,
];

/// The places of a record's columns. Its key is first.
const VERSION: usize = 1;
const BORN: usize = 2;
const SEED: usize = 3;
const GENERATION: usize = 4;
const METADATA: usize = 5;

pub(crate) struct Unjoined {
    /// It takes the values of the read with the join.
    pub rows: PlannedQuery,
    pub records: PlannedQuery,
}

impl Unjoined {
    /// What `joined` would give. It is left to that if a row has changes to settle, or changes between the two.
    pub(crate) async fn fetch(
        &self,
        session: &mut Session<'_>,
        joined: &PlannedQuery,
        values: &[Value],
    ) -> Result<ResultSet, Error> {
        match self.read(session, values).await? {
            Some(rows) => Ok(ResultSet::new(rows, session.columns())),
            None => session.fetch(joined, values, joined.limits).await,
        }
    }

    async fn read(
        &self,
        session: &mut Session<'_>,
        values: &[Value],
    ) -> Result<Option<Rows>, Error> {
        let rows = session.read(&Reading::without_journal(&self.rows, values)).await?;
        let Some(first) = rows.get(0) else { return Ok(Some(Rows::new(columns(&rows).collect()))) };
        let key = place(&rows, column::KEY);
        let keys = text_array(rows.iter().map(|row| bytes(row.cell(key))));
        let values = [keys, first.cell(place(&rows, column::HEAD)).to_value()];
        let records = session.read(&Reading::of(&self.records, &values)).await?;
        Ok(join(&rows, key, &records))
    }
}

fn columns(rows: &Rows) -> impl Iterator<Item = String> {
    let added = ADDED.into_iter().chain(column::METADATA).map(str::to_owned);
    rows.columns().iter().cloned().chain(added)
}

fn text_array<'a>(items: impl Iterator<Item = &'a [u8]>) -> Value {
    let mut array = b"{".to_vec();
    for item in items {
        array.push(b'"');
        for byte in item {
            array.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
            array.push(*byte);
        }
        array.extend_from_slice(b"\",");
    }
    crisp_api::json::close(&mut array, b'}');
    Cell::Text(&array).to_value()
}

fn join(rows: &Rows, key: usize, records: &Rows) -> Option<Rows> {
    let of_kind = records.iter().rfind(|record| record.cell(0) == Cell::Null)?;
    let [base, installed, resets] = [VERSION, BORN, GENERATION].map(|at| integer(of_kind.cell(at)));
    let keyed = records.iter().filter(|record| record.cell(0) != Cell::Null);
    let mut keyed: Vec<_> = keyed.map(|record| (bytes(record.cell(0)), record)).collect();
    keyed.sort_unstable_by_key(|(key, _)| *key);
    // Rows often come in the order of their keys' text.
    let mut next = 0;
    let mut find = |wanted: &[u8]| {
        if keyed.get(next).is_none_or(|(key, _)| *key != wanted) {
            next = keyed.binary_search_by_key(&wanted, |(key, _)| key).ok()?;
        }
        next += 1;
        Some(keyed[next - 1].1)
    };
    let mut joined = Rows::new(columns(rows).collect());
    for row in rows {
        let record = find(bytes(row.cell(key)));
        let stored = |place| record.map_or(Cell::Null, |record| record.cell(place));
        let generation = record.map_or(1, |record| integer(record.cell(GENERATION)));
        let added: [_; ADDED.len()] = [
            Cell::Null,
            Cell::Int(installed),
            Cell::Int(integer(stored(VERSION)).max(base)),
            stored(BORN),
            stored(SEED),
            Cell::Int(generation + resets),
        ];
        row.cells().chain(added).for_each(|cell| joined.push(cell));
        (METADATA..METADATA + column::METADATA.len()).for_each(|at| joined.push(stored(at)));
    }
    Some(joined)
}
