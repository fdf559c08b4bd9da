//! One write to a journalled table: the row's statement, its record and its event, in one transaction.
//!
//! The row is locked before the kind, and whoever has the kind's lock waits for no row, so neither crisp nor the
//! application can deadlock over the two. A write of metadata alone needs no lock on the row: whatever commits later
//! gets a later version.

use std::sync::Arc;

use crisp_projection::QueryKind;
use crisp_projection::journal::column;
use crisp_sql::{Cell, Rows, Transaction};

use super::Journal;
use super::advance::{Sight, Subject};
use super::record::{Metadata, bytes};
use super::settle::{Settling, digest};
use crate::database::Route;
use crate::record::ResultSet;
use crate::session::Session;
use crate::transaction::Write;
use crate::{Error, Resource, Stored};

/// What a write does to the record.
#[derive(Debug)]
pub(crate) struct Edit {
    pub metadata: Metadata,
    pub raises_generation: bool,
    /// The write has no statement for the row.
    pub is_alone: bool,
}

impl Resource {
    /// Returns the row as the write left it, and how many it changed.
    pub(crate) async fn write_journalled(
        &self,
        journal: &Journal,
        write: &Write<'_>,
    ) -> Result<(Option<Stored>, u64), Error> {
        let (database, transaction) = (&self.plan.database, Some(Transaction::ReadCommitted));
        let variables = database.variables(&write.bindings)?;
        let mut session =
            database.session(Route::Primary, &variables, transaction, write.query.timeout).await?;
        let (mut settling, before, after);
        if write.edit.is_some_and(|edit| edit.is_alone) {
            settling = Settling::lock(&mut session, journal).await?;
            before = self.settled_row(settling.session, write).await?;
            after = before.clone();
        } else {
            journal.lock_row(&mut session, write).await?;
            before = self.settled_row(&mut session, write).await?;
            after = self.run(&mut session, write.query, &write.bindings, write).await?;
            settling = Settling::lock(&mut session, journal).await?;
        }
        journal.settle_write(&mut settling, write, before.as_ref(), after.as_ref()).await?;
        let settled = settling
            .last_settled()
            .map(|row| Arc::new(ResultSet::new(row.clone(), &database.columns)));
        let after = settled
            .map(|row| self.stored(&row, 0))
            .transpose()
            .map_err(|it| self.unreadable(it))?;

        // Also if the request is dropped while its commit is on the way.
        let _outdated =
            self.plan.invalidate_on_drop(write.bindings.namespace.filter(|name| !name.is_empty()));
        settling.commit().await?;
        Ok((after, 1))
    }

    /// The row, if it is as the write expects it and nothing that happened to it is still to get a version.
    async fn settled_row(
        &self,
        session: &mut Session<'_>,
        write: &Write<'_>,
    ) -> Result<Option<Stored>, Error> {
        let Some(expected) = write.expected else { return Ok(None) };
        let current = self.check_unchanged(session, expected, write).await?;
        if current.cell(column::PENDING) == Cell::Null {
            Ok(Some(current))
        } else {
            Err(Error::Raced)
        }
    }
}

impl Journal {
    /// Only for an update: a role that may only delete cannot lock a row.
    async fn lock_row(&self, session: &mut Session<'_>, write: &Write<'_>) -> Result<(), Error> {
        let expected = write.expected.filter(|_| write.query.kind != QueryKind::Delete);
        let values = expected.and_then(|row| self.key_values(bytes(row.cell(column::KEY))));
        if let Some((sql, values)) = self.sql.lock_row(&self.layout).zip(values) {
            session.ask(&sql, &values).await?;
        }
        Ok(())
    }

    async fn settle_write(
        &self,
        settling: &mut Settling<'_, '_>,
        write: &Write<'_>,
        before: Option<&Stored>,
        after: Option<&Stored>,
    ) -> Result<(), Error> {
        let is_deletion = write.query.kind == QueryKind::Delete;
        let has_triggers_to_follow = !self.sql.settles_at_once();
        let Some(row) = after.or(before.filter(|_| is_deletion && has_triggers_to_follow)) else {
            return Ok(());
        };
        let rows = after.map_or_else(|| Rows::new(Arc::default()), Stored::alone);
        let mut subjects = settling.look(&[bytes(row.cell(column::KEY)).to_vec()], &rows).await?;
        for subject in &mut subjects {
            if let Some(before) = before.filter(|_| has_triggers_to_follow) {
                let record = subject.record.get_or_insert_default();
                let is_only_write = Cell::Int(record.shown_version(&settling.head))
                    == before.cell(column::VERSION)
                    && (!is_deletion || subject.entries.is_one_deletion());
                if !is_only_write {
                    return Err(Error::Raced);
                }
                record.digests.spec = Some(self.spec_digest(before));
            }
            if subject.sight == Sight::Newer {
                return Err(Error::Busy(
                    "the journal has yet to catch up with this row; try again",
                ));
            }
            apply(write.edit, subject);
        }
        settling.advance(&mut subjects, &rows).await
    }

    fn spec_digest(&self, stored: &Stored) -> i64 {
        let row = stored.alone();
        digest(self.spec_places(&row).into_iter().filter_map(|at| Some(row.get(0)?.cell(at))))
    }
}

fn apply(edit: Option<&Edit>, subject: &mut Subject) {
    subject.metadata = edit.map(|edit| edit.metadata.clone());
    subject.raises_generation = edit.is_some_and(|edit| edit.raises_generation);
}
