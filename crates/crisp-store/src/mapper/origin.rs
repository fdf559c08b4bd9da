//! When a journalled row came to be, which gives its uid and its time of creation.

use crisp_api::Time;
use crisp_projection::journal::column;
use jiff::Timestamp;
use jiff::tz::Offset;

use crate::record::{ColumnId, Columns, Record};
use crate::scalar;

#[derive(Debug)]
pub(super) struct Origin {
    born: ColumnId,
    seed: ColumnId,
    installed: ColumnId,
}

impl Origin {
    pub(super) fn among(columns: &Columns) -> Option<Self> {
        let [born, seed, installed] =
            [column::BORN, column::SEED, column::INSTALLED].map(|it| columns.id(it));
        Some(Self { born: born?, seed: seed?, installed: installed? })
    }

    /// The time that the uid derives from, and the time of creation. `own` is the row's `createdColumn`.
    ///
    /// No two rows are born at one version. A row that is older than the journal keeps the uid that it had.
    pub(super) fn times(&self, record: Record<'_>, own: Option<Time>) -> [Option<Time>; 2] {
        let micros = |id| scalar::integer(record.cell(id));
        let (born, seed) = (micros(self.born), scalar::time(record.cell(self.seed)));
        let first_seen = || time(born.or(micros(self.installed))? / 1_000_000 * 1_000_000);
        [born.and_then(time).or(seed).or(own), own.or(seed).or_else(first_seen)]
    }
}

fn time(micros: i64) -> Option<Time> {
    Some(Time::from_utc(Offset::UTC.to_datetime(Timestamp::from_microsecond(micros).ok()?)))
}
