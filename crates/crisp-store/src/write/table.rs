//! Writes to a table, whose statements name only the columns that the request gives or changes.

use crisp_api::{FieldError, Object};
use crisp_projection::derive::{Section, TableColumn};
use crisp_projection::{QueryKind, TableWrite};
use crisp_sql::Value;

use super::journalled::not_writable;
use super::{Draft, WriteOptions, Written};
use crate::database::Route;
use crate::query::{Bind, PlannedQuery};
use crate::table::TablePlan;
use crate::transaction::Write;
use crate::{Error, Key, Resource, Stored};

impl Resource {
    /// Whether the database chooses the name of an object that comes with `generateName`.
    pub fn assigns_names(&self) -> bool {
        self.plan.table.as_ref().is_some_and(|table| table.layout().assigned_key().is_some())
    }

    pub(super) async fn insert_row(
        &self,
        table: &TablePlan,
        mut object: Object,
        options: WriteOptions<'_>,
    ) -> Result<Written, Error> {
        let (layout, metadata) = (table.layout(), &mut object.metadata);
        let key = Key { namespace: metadata.namespace.clone(), name: metadata.name.clone() };
        let assigned = layout.assigned_key().filter(|_| options.name_is_generated);
        if assigned.is_some() {
            metadata.name.clear();
        }
        let mut draft = self.draft(object, None)?;
        draft.object.metadata.name.clone_from(&key.name);
        draft.check_size(None)?;
        let is_given = |column: &&TableColumn| *self.value_of(column, &draft) != Value::Null;
        if let Some(column) = assigned.filter(is_given) {
            let detail = "the database chooses it for a generateName; leave out one of the two";
            return Err(Error::Invalid(vec![FieldError::forbidden(self.field_of(column), detail)]));
        }
        let forbidden = self.forbidden_edits(table, &draft, None);
        if !forbidden.is_empty() {
            return Err(Error::Invalid(forbidden));
        }
        let ignored = layout.columns.iter().filter(|it| it.is_read_only && !it.is_identity);
        let ignored: Vec<_> = ignored.filter(is_given).map(|it| self.not_stored(it)).collect();
        let columns: Vec<_> = layout.written_by(TableWrite::Create).filter(is_given).collect();
        draft.warnings.extend(ignored);
        for column in &columns {
            self.check_sequence(table, column, &draft, options).await?;
        }
        if assigned.is_none() && (options.dry_run || layout.may_repeat_names()) {
            self.check_absent(&key, options).await?;
        }
        if options.dry_run {
            return Ok(self.unstored(draft));
        }

        let (leading, last) = match assigned {
            Some(_) => layout.insert_for_key(&columns),
            None => (None, layout.insert(&columns)),
        };
        let query = &self.statement(QueryKind::Create, leading.as_slice(), &last);
        let bindings = self.bindings(&draft, options.caller);
        let (key, edit) = (Some(&key), self.edit(table, &draft, None));
        let write = Write { key, edit: edit.as_ref(), ..Write::new(query, bindings, options) };
        let stored = self.commit(write).await?;
        draft.warnings.extend(self.respellings(table, &draft.object, None, stored.as_ref()));
        Ok(self.written(stored, draft))
    }

    pub(super) async fn update_row(
        &self,
        table: &TablePlan,
        kind: QueryKind,
        current: &Stored,
        object: Object,
        options: WriteOptions<'_>,
    ) -> Result<Written, Error> {
        self.plan.refuse_if_paused()?;
        let (mut draft, unchanged) = (self.draft(object, Some(current))?, self.draft_of(current)?);
        draft.check_size(Some(&unchanged))?;
        let (mut columns, mut forbidden) =
            (Vec::new(), self.forbidden_edits(table, &draft, Some(&unchanged)));
        for column in &table.layout().columns {
            let value = self.value_of(column, &draft);
            match column.changed_by().filter(|_| !column.is_read_only) {
                _ if is_same(value, self.value_of(column, &unchanged)) => {}
                None if *value == Value::Null => {}
                None => draft.warnings.push(self.not_stored(column)),
                Some(write) if self.plan.spec.table.iter().any(|it| it.allows(write)) => {
                    columns.push(column);
                }
                Some(write) => forbidden.push(not_writable(self.field_of(column), write)),
            }
        }
        if !forbidden.is_empty() {
            return Err(Error::Invalid(forbidden));
        }
        let (new, old) = (&draft.object.metadata, &unchanged.object.metadata);
        let loses_last_finalizer = new.finalizers.is_empty() && !old.finalizers.is_empty();
        if loses_last_finalizer && old.deletion_timestamp.is_some() {
            let redo =
                |row: &Stored| options.redo?(row).filter(|it| it.metadata.finalizers.is_empty());
            let options = WriteOptions { redo: options.redo.and(Some(&redo)), ..options };
            self.delete(current, options).await?;
            return Ok(self.unstored(draft));
        }
        let mut edit = self.edit(table, &draft, Some(&unchanged));
        let is_edited =
            edit.as_ref().is_some_and(|it| it.metadata != self.journalled(table, &unchanged));
        let before = Some(&unchanged.object);
        if columns.is_empty() && !is_edited {
            draft.warnings.extend(self.respellings(table, &draft.object, before, Some(current)));
            return Ok(Written { object: current.encoded().clone(), warnings: draft.warnings });
        }
        if options.dry_run {
            // A key's field that was left out is no change.
            let raises = columns.iter().any(|column| column.section == Section::Spec)
                || edit.is_some_and(|edit| edit.raises_generation);
            let generation = unchanged.object.metadata.generation;
            draft.object.metadata.generation = generation.map(|old| old + i64::from(raises));
            return Ok(self.unstored(draft));
        }
        let sql = match edit.as_mut().zip(self.plan.journal()).filter(|_| columns.is_empty()) {
            // It is what the audit shows.
            Some((edit, journal)) => {
                edit.is_alone = true;
                journal.sql.store_records(1)
            }
            None => table.layout().update(&columns),
        };
        let query = &self.statement(kind, &[], &sql);
        let bindings = self.bindings(&draft, options.caller);
        let write =
            Write { edit: edit.as_ref(), ..Write::new(query, bindings, options).to(current) };
        let stored = self.commit(write).await?;
        draft.warnings.extend(self.respellings(table, &draft.object, before, stored.as_ref()));
        Ok(self.written(stored, draft))
    }

    /// A number that the sequence has yet to reach would one day fail the application's own insert.
    async fn check_sequence(
        &self,
        table: &TablePlan,
        column: &TableColumn,
        draft: &Draft,
        options: WriteOptions<'_>,
    ) -> Result<(), Error> {
        let Some(sql) = table.layout().sequence_check(column) else { return Ok(()) };
        let (query, database) = (self.statement(QueryKind::Count, &[], &sql), &self.plan.database);
        let bindings = self.bindings(draft, options.caller);
        let variables = database.variables(&bindings)?;
        let mut session = database.session(Route::Primary, &variables, None, query.timeout).await?;
        let unreached = session.count(&query, &query.values(&bindings)?).await?;
        session.end().await;
        if unreached == 0 {
            return Ok(());
        }
        let remedy = if column.is_identity { "use metadata.generateName" } else { "leave it out" };
        let detail = format!(
            "the column's sequence has yet to reach this number, so a later insert would collide with it; {remedy}"
        );
        let value = column.is_identity.then(|| draft.object.metadata.name.as_str().into());
        let cause = crisp_api::CauseType::FieldValueInvalid;
        let field = self.mapper().path_of(&column.alias).unwrap_or_default();
        Err(Error::Invalid(vec![FieldError::new(cause, field, value, detail)]))
    }

    fn statement(&self, kind: QueryKind, leading: &[String], last: &str) -> PlannedQuery {
        self.plan.built(kind, leading, last, |name| match name {
            "namespace" => Bind::Namespace,
            alias => {
                Bind::Column { selectable: None, column: self.plan.database.columns.id(alias) }
            }
        })
    }

    pub(super) fn value_of<'a>(&self, column: &TableColumn, draft: &'a Draft) -> &'a Value {
        let id = self.plan.database.columns.id(&column.alias);
        id.and_then(|id| draft.values.get(id.0)).unwrap_or(&Value::Null)
    }

    fn field_of(&self, column: &TableColumn) -> String {
        column.path.clone().or_else(|| self.mapper().path_of(&column.alias)).unwrap_or_default()
    }

    fn not_stored(&self, column: &TableColumn) -> String {
        let (field, name) = (self.field_of(column), &column.column.name);
        format!("the change to {field} was not stored: column {name:?} is not for clients to write")
    }
}

/// NaN is the same as itself.
pub(super) fn is_same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Float(left), Value::Float(right)) => left.to_bits() == right.to_bits(),
        _ => left == right,
    }
}
