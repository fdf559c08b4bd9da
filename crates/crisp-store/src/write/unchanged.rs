//! Whether a write that was decided on one state of a row still holds for the present one.
//!
//! The check is a second read rather than a `:resourceVersion` guard, since a statement may have no guard and another
//! program may change a row without its version. `FOR UPDATE` would lock nothing through many views.

use crisp_projection::QueryKind;
use crisp_projection::derive::TableColumn;

use super::Draft;
use super::table::is_same;
use crate::record::ColumnId;
use crate::session::Session;
use crate::table::TablePlan;
use crate::transaction::{Write, removes};
use crate::{Error, Resource, Stored};

/// After this many races, the row is taken to hold a value that differs on every read, such as an
/// age. It could never be written if all of it had to stand still, so only what clients write must.
const RACES_OF_A_VOLATILE_ROW: u32 = 4;

impl Resource {
    /// Returns the row as it is now.
    pub(crate) async fn check_unchanged(
        &self,
        session: &mut Session<'_>,
        expected: &Stored,
        write: &Write<'_>,
    ) -> Result<Stored, Error> {
        let (options, before) = (write.options, expected.encoded());
        let current = match self.look_up(session, before.key(), options.caller).await {
            Ok(Ok(current)) => current,
            Ok(Err(_)) | Err(Error::NotFound) => return Err(Error::Raced),
            Err(error) => return Err(error),
        };
        // A row that came from a list may be spelled differently, and be the same object.
        if current.record()?.same_as(&expected.record()?)
            || (removes(write.query) && current.encoded().json() == before.json())
        {
            return Ok(current);
        }
        let is_volatile = || {
            let has_version = current.encoded().resource_version() == before.resource_version();
            Ok::<_, Error>(
                options.races >= RACES_OF_A_VOLATILE_ROW
                    && (has_version || !options.names_version)
                    && self.differ_only_in_what_is_read(&current, expected, write)?,
            )
        };
        let still_holds = current.encoded().uid() == before.uid()
            && (self.is_redone_alike(&current, write) == Some(true) || is_volatile()?);
        if still_holds { Ok(current) } else { Err(Error::Raced) }
    }

    /// Whether the request, if it began now, would run the same statement. Otherwise a column that
    /// the application changes all the time would keep clients from all the others.
    fn is_redone_alike(&self, current: &Stored, write: &Write<'_>) -> Option<bool> {
        // The journal must first give the change a version.
        let is_simple = write.then.is_none() && self.plan.journal().is_none();
        let object = write.options.redo.filter(|_| is_simple)?(current)?;
        let (is_update, is_terminating) =
            (!removes(write.query), object.metadata.deletion_timestamp.is_some());
        let (again, now) = (self.unmap(object, Some(current)).ok()?, self.draft_of(current).ok()?);
        // Then the request might also delete the row, or would run nothing.
        if is_update && (is_terminating || again.values == now.values) {
            return Some(false);
        }
        let is_covered =
            |(index, (new, old))| is_same(new, old) || write.query.binds_column(ColumnId(index));
        Some(
            write.query.binds_alike(&write.bindings, &self.bindings(&again, write.options.caller))
                && again.values.iter().zip(&now.values).enumerate().all(is_covered),
        )
    }

    /// Whether all that any request can write is the same in both. Then no write through the API
    /// has come between them, and `write` overwrites nothing that it did not see.
    fn differ_only_in_what_is_read(
        &self,
        left: &Stored,
        right: &Stored,
        write: &Write<'_>,
    ) -> Result<bool, Error> {
        let (left, right) = (self.draft_of(left)?, self.draft_of(right)?);
        let (ours, theirs) = (&left.object.metadata, &right.object.metadata);
        if ours.finalizers != theirs.finalizers
            || ours.deletion_timestamp != theirs.deletion_timestamp
        {
            return Ok(false);
        }
        if let Some(table) = &self.plan.table {
            return Ok(self.have_same_writable_parts(table, &left, &right));
        }
        let updates = [QueryKind::Update, QueryKind::UpdateStatus].map(|it| self.plan.query(it));
        let [left, right] = [&left, &right].map(|it| self.bindings(it, write.options.caller));
        Ok(updates
            .into_iter()
            .flatten()
            .chain([write.query])
            .all(|it| it.binds_alike(&left, &right)))
    }

    fn have_same_writable_parts(&self, table: &TablePlan, left: &Draft, right: &Draft) -> bool {
        let allows = |write| self.plan.spec.table.iter().any(|it| it.allows(write));
        let is_writable =
            |it: &&TableColumn| !it.is_read_only && it.changed_by().is_some_and(allows);
        let mut writable = table.layout().columns.iter().filter(is_writable);
        writable.all(|column| is_same(self.value_of(column, left), self.value_of(column, right)))
            && self.journalled(table, left) == self.journalled(table, right)
    }
}
