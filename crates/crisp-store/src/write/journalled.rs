//! What a write to a journalled table stores beside the row.

use crisp_api::{FieldError, Object, ObjectMeta};
use crisp_projection::TableWrite;
use crisp_projection::journal::column;
use crisp_sql::Value;

use super::Draft;
use crate::Resource;
use crate::journal::{Edit, Metadata};
use crate::mapper::LAST_APPLIED;
use crate::table::TablePlan;

impl Resource {
    /// `None` without a journal. `unchanged` is the object as it is stored, if it is.
    pub(super) fn edit(
        &self,
        table: &TablePlan,
        draft: &Draft,
        unchanged: Option<&Draft>,
    ) -> Option<Edit> {
        table.layout().journal.as_ref()?;
        let (metadata, old) =
            (self.journalled(table, draft), unchanged.map(|it| self.journalled(table, it)));
        let raises_generation = old.is_some_and(|old| {
            old.deleted != metadata.deleted
                || (old.status != metadata.status && self.verbs().status.is_empty())
        });
        Some(Edit { metadata, raises_generation, is_alone: false })
    }

    /// What the write changes in the record and `table.writable` does not allow.
    pub(super) fn forbidden_edits(
        &self,
        table: &TablePlan,
        draft: &Draft,
        unchanged: Option<&Draft>,
    ) -> Vec<FieldError> {
        let Some(spec) = self.plan.spec.table.as_ref().filter(|spec| spec.journal) else {
            return Vec::new();
        };
        let mut changes = Vec::new();
        match unchanged {
            Some(unchanged) => {
                let fields = changed_metadata(&draft.object, &unchanged.object, |key| {
                    self.mapper().label_column(key).is_some()
                });
                changes.extend(fields.map(|field| (field, TableWrite::Metadata)));
                let by = if self.verbs().status.is_empty() {
                    TableWrite::Update
                } else {
                    TableWrite::Status
                };
                let status = |draft| self.journalled(table, draft).status;
                changes.extend((status(draft) != status(unchanged)).then_some(("status", by)));
            }
            // Nobody could remove it again.
            None if !draft.object.metadata.finalizers.is_empty() => {
                changes.push(("metadata.finalizers", TableWrite::Metadata));
            }
            None => {}
        }
        let forbidden = changes.into_iter().filter(|(_, write)| !spec.allows(*write));
        forbidden.map(|(field, write)| not_writable(field, write)).collect()
    }

    pub(super) fn journalled(&self, table: &TablePlan, draft: &Draft) -> Metadata {
        let text = |name| match self
            .plan
            .database
            .columns
            .id(name)
            .and_then(|id| draft.values.get(id.0))
        {
            Some(Value::Text(text)) if text != "null" => Some(text.clone()),
            _ => None,
        };
        Metadata::of(|name| match name {
            column::DELETED => {
                draft.object.metadata.deletion_timestamp.map(|time| time.to_string())
            }
            column::STATUS => text(name).and_then(|status| without_columns(status, table)),
            _ => text(name),
        })
    }
}

pub(super) fn not_writable(field: impl Into<String>, write: TableWrite) -> FieldError {
    FieldError::forbidden(
        field.into(),
        format!("the projection's table.writable does not include {write}"),
    )
}

fn changed_metadata(
    new: &Object,
    old: &Object,
    has_column: impl Fn(&str) -> bool,
) -> impl Iterator<Item = &'static str> {
    let (new, old) = (&new.metadata, &old.metadata);
    let labels =
        |it: &ObjectMeta| it.labels.clone().into_iter().filter(|(key, _)| !has_column(key));
    // `kubectl apply` changes that annotation with any field, so it is no write of metadata.
    let annotations =
        |it: &ObjectMeta| it.annotations.clone().into_iter().filter(|(key, _)| key != LAST_APPLIED);
    let fields = [
        ("metadata.labels", labels(new).ne(labels(old))),
        ("metadata.annotations", annotations(new).ne(annotations(old))),
        ("metadata.generateName", new.generate_name != old.generate_name),
        ("metadata.finalizers", new.finalizers != old.finalizers),
        ("metadata.ownerReferences", new.owner_references != old.owner_references),
    ];
    fields.into_iter().filter_map(|(field, differs)| differs.then_some(field))
}

/// The journal copies no value of the table.
fn without_columns(status: String, table: &TablePlan) -> Option<String> {
    let mut fields = table.layout().status_fields().peekable();
    let parsed =
        fields.peek().and_then(|_| serde_json::from_str::<serde_json::Map<_, _>>(&status).ok());
    let Some(mut parsed) = parsed else { return Some(status) };
    fields.for_each(|field| drop(parsed.remove(field)));
    (!parsed.is_empty()).then(|| serde_json::Value::Object(parsed).to_string())
}
