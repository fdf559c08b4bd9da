//! One write to a journalled table: the row's statement, its record and its event, in one transaction.
//!
//! The row is locked before the kind, and whoever has the kind's lock waits for no row, so neither crisp nor the
//! application can deadlock over the two. A write of metadata alone needs no lock on the row: whatever commits later
//! gets a later version. Updates that have no version yet merge into the write's event.

use std::sync::Arc;

use crisp_projection::QueryKind;
use crisp_projection::journal::column;
use crisp_sql::{Cell, Row, Rows, Transaction};

use super::Journal;
use super::advance::{Entries, Sight, Subject};
use super::record::{Head, Metadata, Record, bytes, text};
use super::settle::{Settling, digest};
use crate::database::Route;
use crate::record::ResultSet;
use crate::session::Session;
use crate::transaction::Write;
use crate::{Error, Resource, Stored, WriteOptions};

/// Above any version or generation, with room to count on.
const UNISSUED: Cell<'static> = Cell::Int(i64::MAX / 2);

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
            before = self.checked_row(settling.session, write).await?;
            after = before.clone();
        } else {
            journal.lock_row(&mut session, write).await?;
            before = self.checked_row(&mut session, write).await?;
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

    /// The row, if the write still holds for it.
    async fn checked_row(
        &self,
        session: &mut Session<'_>,
        write: &Write<'_>,
    ) -> Result<Option<Stored>, Error> {
        let Some(expected) = write.expected else { return Ok(None) };
        self.check_unchanged(session, expected, write).await.map(Some)
    }

    /// The row as a request may judge it. While changes to it have no version yet, it shows a version and a generation
    /// that no client has seen, so no precondition on the old ones passes.
    pub(crate) fn as_if_settled(&self, stored: &Stored) -> Result<Stored, Error> {
        if self.plan.journal().is_none() || !is_pending(stored) {
            return Ok(stored.clone());
        }
        let read = stored.alone();
        let mut row = Rows::new(read.columns().clone());
        for (name, cell) in read.columns().iter().zip(read.get(0).iter().flat_map(Row::cells)) {
            let is_counted = [column::VERSION, column::GENERATION].contains(&name.as_str());
            row.push(if is_counted { UNISSUED } else { cell });
        }
        let row = Arc::new(ResultSet::new(row, &self.plan.database.columns));
        self.stored(&row, 0).map_err(|it| self.unreadable(it))
    }
}

fn is_pending(stored: &Stored) -> bool {
    stored.cell(column::PENDING) != Cell::Null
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
                if !is_undisturbed(write, before, record, &subject.entries, &settling.head) {
                    return Err(Error::Raced);
                }
                if !is_pending(before) {
                    record.digests.spec = Some(self.spec_digest(before));
                }
            }
            if subject.sight == Sight::Newer && before.is_some_and(is_pending) {
                // The next read settles them.
                return Err(Error::Raced);
            } else if subject.sight == Sight::Newer {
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

/// Whether nothing has happened since `before` was read that the write should have seen. `entries` hold its own too.
fn is_undisturbed(
    write: &Write<'_>,
    before: &Stored,
    record: &Record,
    entries: &Entries,
    head: &Head,
) -> bool {
    let is_kept = |name| record.cell(name, head).map(text) == Some(text(before.cell(name)));
    // Readers may give updates their versions meanwhile.
    let is_same_object = || is_kept(column::BORN) && column::METADATA.into_iter().all(is_kept);
    if write.query.kind != QueryKind::Delete {
        return match is_pending(before) {
            true => is_same_object() && !entries.replaces(),
            false => is_kept(column::VERSION),
        };
    }
    // A delete has no lock until it runs, so its check may have missed an update.
    let WriteOptions { redo, names_version, tests_content, .. } = write.options;
    let ignores_content = redo.is_some() && !names_version && !tests_content;
    entries.is_one_deletion()
        && match ignores_content {
            true => is_same_object(),
            false => is_kept(column::VERSION) && !entries.has_updates(),
        }
}

fn apply(edit: Option<&Edit>, subject: &mut Subject) {
    subject.metadata = edit.map(|edit| edit.metadata.clone());
    subject.raises_generation = edit.is_some_and(|edit| edit.raises_generation);
}
