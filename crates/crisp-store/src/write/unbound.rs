//! Warnings of values that have a column, and that the statement does not bind.

use crisp_projection::QueryKind;
use crisp_sql::Value;

use super::Draft;
use crate::mapper::LAST_APPLIED;
use crate::query::PlannedQuery;
use crate::record::ColumnId;
use crate::{Resource, Stored};

impl Resource {
    /// Warns of the new values that `query` has no use for. One that was merely left out is no request to change it,
    /// and a write to `/status` may be only a signal.
    pub(super) fn unbound_changes(
        &self,
        query: &PlannedQuery,
        draft: &Draft,
        unchanged: &Draft,
    ) -> Vec<String> {
        if query.kind != QueryKind::Update {
            return Vec::new();
        }
        let values = draft.values.iter().zip(&unchanged.values).enumerate();
        let changed = values
            .filter(|(_, (new, old))| new != old && **new != Value::Null)
            .map(|(index, _)| ColumnId(index));
        changed
            .filter_map(|column| self.unbound(query, column))
            .map(|(_, warning)| warning)
            .collect()
    }

    /// Warns of the metadata of a new object that `query` has no use for, unless `stored` has it all the same.
    pub(super) fn unbound_metadata(
        &self,
        query: &PlannedQuery,
        draft: &Draft,
        stored: Option<&Stored>,
    ) -> Vec<String> {
        let metadata = &draft.object.metadata;
        let is_given = |path: &str| match path {
            "metadata.labels" => !metadata.labels.is_empty(),
            "metadata.annotations" => metadata.annotations.keys().any(|key| key != LAST_APPLIED),
            "metadata.ownerReferences" => !metadata.owner_references.is_empty(),
            _ => false,
        };
        let is_empty = |value: &Value| matches!(value, Value::Text(text) if text == "{}");
        let values = draft.values.iter().enumerate();
        let filled = values.filter(|(_, value)| **value != Value::Null && !is_empty(value));
        let warning = |(index, value): (usize, &Value)| {
            let (path, warning) = self.unbound(query, ColumnId(index))?;
            let is_kept = || {
                let kept = stored.and_then(|row| self.draft_of(row).ok());
                kept.is_some_and(|kept| kept.values.get(index) == Some(value))
            };
            (is_given(&path) && !is_kept()).then_some(warning)
        };
        filled.filter_map(warning).collect()
    }

    /// What `column` stores, and a warning, unless `query` binds that in one way or another.
    fn unbound(&self, query: &PlannedQuery, column: ColumnId) -> Option<(String, String)> {
        let name = self.plan.database.columns.name(column);
        let path = self.mapper().path_of(name).filter(|_| !query.binds_column(column))?;
        let overlaps = |field: &[String]| {
            self.mapper()
                .place_of(field)
                .iter()
                .zip(path.split('.'))
                .all(|(left, right)| left == right)
        };
        if query.fields().any(overlaps) {
            return None;
        }
        let kind = query.kind;
        let warning = format!(
            "the change to {path} was not stored: the projection's {kind} query does not bind :{name}"
        );
        Some((path, warning))
    }
}
