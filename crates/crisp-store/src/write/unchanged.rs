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
        let found = match self.look_up(session, before.key(), options.caller).await {
            Ok(Ok(found)) => found,
            Ok(Err(_)) | Err(Error::NotFound) => return Err(Error::Raced),
            Err(error) => return Err(error),
        };
        let current = self.as_if_settled(&found)?;
        // A row that came from a list may be spelled differently, and be the same object.
        if current.record()?.same_as(&expected.record()?)
            || (removes(write.query) && current.encoded().json() == before.json())
        {
            return Ok(found);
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
        if still_holds { Ok(found) } else { Err(Error::Raced) }
    }

    /// Whether the request, if it began now, would run the same statement. Otherwise a column that
    /// the application changes all the time would keep clients from all the others.
    fn is_redone_alike(&self, current: &Stored, write: &Write<'_>) -> Option<bool> {
        let object = write.options.redo.filter(|_| write.then.is_none())?(current)?;
        let (again, now) = (self.unmap(object, Some(current)).ok()?, self.draft_of(current).ok()?);
        if !write.query.binds_alike(&write.bindings, &self.bindings(&again, write.options.caller)) {
            return Some(false);
        }
        let is_covered = |id: ColumnId| {
            let values = again.values.get(id.0).zip(now.values.get(id.0));
            values.is_none_or(|(new, old)| is_same(new, old)) || write.query.binds_column(id)
        };
        if let Some(table) = self.plan.table.as_ref().filter(|_| self.plan.journal().is_some()) {
            let columns = table.layout().columns.iter();
            let mut ids = columns.filter_map(|it| self.plan.database.columns.id(&it.alias));
            return Some(ids.all(is_covered) && self.is_edited_alike(table, &again, &now, write));
        }
        // Then the request might also delete the row, or would run nothing.
        let is_terminating = again.object.metadata.deletion_timestamp.is_some();
        let takes_another_way =
            !removes(write.query) && (is_terminating || again.values == now.values);
        Some(!takes_another_way && (0..again.values.len()).map(ColumnId).all(is_covered))
    }

    /// Whether `again` would leave the journal's record as `write` does.
    fn is_edited_alike(
        &self,
        table: &TablePlan,
        again: &Draft,
        now: &Draft,
        write: &Write<'_>,
    ) -> bool {
        write.edit.zip(self.edit(table, again, Some(now))).is_none_or(|(ours, redone)| {
            ours.metadata == redone.metadata && ours.raises_generation == redone.raises_generation
        })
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
