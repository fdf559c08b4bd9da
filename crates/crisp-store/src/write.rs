//! Writes objects. What may be written has been decided by the caller; this makes it happen, or not at all.

mod journalled;
mod spelling;
mod table;
mod unbound;
mod unchanged;
mod unmapped;

use crisp_api::{Object, Time, UserInfo};
use crisp_projection::QueryKind;
use crisp_sql::Value;

use crate::bindings::Bindings;
use crate::mapper::Previous;
use crate::query::{Bind, PlannedQuery};
use crate::transaction::Write;
use crate::{EncodedObject, Error, Key, ListRequest, Resource, Selection, Stored};

/// Twice the largest request, since field ownership repeats an object's keys.
const MAX_ROW_BYTES: usize = 6 << 20;

/// Decides a request again, on a row that has changed. `None` if it would now be refused.
pub type Redo<'a> = &'a (dyn Fn(&Stored) -> Option<Object> + Sync);

#[derive(Clone, Copy)]
pub struct WriteOptions<'a> {
    pub caller: &'a UserInfo,
    /// Check all that can be checked without the write, and change nothing.
    pub dry_run: bool,
    /// The client named the version that it means to change.
    pub names_version: bool,
    /// The request is conditional on more of the object than its finalizers.
    pub tests_content: bool,
    /// How often this request has already got [`Error::Raced`].
    pub races: u32,
    /// Lets a write through if it would be the same on the row as it is. It runs in the transaction,
    /// so it must not wait.
    pub redo: Option<Redo<'a>>,
    /// The name was made from `generateName`, so the database may choose another.
    pub name_is_generated: bool,
}

impl<'a> WriteOptions<'a> {
    pub fn new(caller: &'a UserInfo) -> Self {
        Self {
            caller,
            dry_run: false,
            names_version: false,
            tests_content: false,
            races: 0,
            redo: None,
            name_is_generated: false,
        }
    }
}

/// The object as it is after a write.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Written {
    pub object: EncodedObject,
    /// About what was not stored, or not as it was given.
    pub warnings: Vec<String>,
}

/// An object, its values by column, and the version of the row that it replaces.
pub(crate) struct Draft {
    object: Object,
    values: Vec<Value>,
    stored_version: Option<String>,
    warnings: Vec<String>,
}

impl Draft {
    /// Aliases, defaults and repeated patches could otherwise grow a row until no list can hold it.
    fn check_size(&self, before: Option<&Self>) -> Result<(), Error> {
        let size = |draft: &Self| -> usize {
            draft
                .values
                .iter()
                .map(|value| if let Value::Text(text) = value { text.len() } else { 0 })
                .sum()
        };
        if size(self) > before.map_or(0, size).max(MAX_ROW_BYTES) {
            Err(Error::TooLarge)
        } else {
            Ok(())
        }
    }
}

/// A digest always moves, so only a mapped version can cause this.
fn unmoved_version(old: &Stored, new: &Stored) -> Option<String> {
    let (old, new) = (old.encoded(), new.encoded());
    (old.resource_version() == new.resource_version() && old.json() != new.json()).then(|| {
        "the object changed but its resourceVersion did not, so a stale write could overwrite this one; \
         make every update change the mapped column, or remove mapping.resourceVersion"
            .to_owned()
    })
}

/// `object` as one that is terminating, and waits for `finalizers`.
fn held(mut object: Object, finalizers: &[String], now: Time) -> Object {
    let metadata = &mut object.metadata;
    metadata.finalizers = finalizers.to_vec();
    if metadata.deletion_timestamp.is_none() {
        // With hand-written SQL only a dry run shows these, and the database sets the real ones.
        (metadata.deletion_timestamp, metadata.deletion_grace_period_seconds) =
            (Some(now), Some(0));
        metadata.generation = metadata.generation.map(|generation| generation.saturating_add(1));
    }
    object
}

impl Resource {
    /// Queues behind this process's other edits of the object, so that they do not race. Hold the result from before
    /// the read until after the write. Correctness does not depend on it.
    pub async fn wait_for_turn(&self, key: &Key) -> impl Send + use<> {
        self.plan.edits.wait(key).await
    }

    /// `object` has its name, namespace and uid.
    pub async fn create(
        &self,
        object: Object,
        options: WriteOptions<'_>,
    ) -> Result<Written, Error> {
        let query = self.write_query(QueryKind::Create)?;
        if let Some(table) = &self.plan.table {
            return self.insert_row(table, object, options).await;
        }
        let mut draft = self.draft(object, None)?;
        draft.check_size(None)?;
        self.check_finalizers(query, &draft, &[])?;
        let key = Key {
            namespace: draft.object.metadata.namespace.clone(),
            name: draft.object.metadata.name.clone(),
        };
        let bindings = self.bindings(&draft, options.caller);
        if options.dry_run {
            query.values(&bindings)?;
            self.check_absent(&key, options).await?;
            draft.warnings.extend(self.unbound_metadata(query, &draft, None));
            return Ok(self.unstored(draft));
        }
        let stored =
            self.commit(Write { key: Some(&key), ..Write::new(query, bindings, options) }).await?;
        draft.warnings.extend(self.unbound_metadata(query, &draft, stored.as_ref()));
        Ok(self.written(stored, draft))
    }

    pub(crate) async fn check_absent(
        &self,
        key: &Key,
        options: WriteOptions<'_>,
    ) -> Result<(), Error> {
        match self.get(key, options.caller).await {
            Ok(_) => Err(Error::AlreadyExists(None)),
            Err(Error::NotFound) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Replaces `current` with `object`, unless its row has changed since it was read. A terminating object that
    /// loses its last finalizer is deleted in the same transaction.
    pub async fn update(
        &self,
        current: &Stored,
        object: Object,
        options: WriteOptions<'_>,
    ) -> Result<Written, Error> {
        if let Some(table) = &self.plan.table {
            return self.update_row(table, QueryKind::Update, current, object, options).await;
        }
        let metadata = &object.metadata;
        let is_released = self.stores_finalizers()
            && metadata.deletion_timestamp.is_some()
            && metadata.finalizers.is_empty()
            && !self.object(current)?.metadata.finalizers.is_empty();
        let then = self.plan.query(QueryKind::Delete).filter(|_| is_released);
        self.replace(current, object, self.write_query(QueryKind::Update)?, then, options).await
    }

    /// Like [`Resource::update`], for a write to `/status`.
    pub async fn update_status(
        &self,
        current: &Stored,
        object: Object,
        options: WriteOptions<'_>,
    ) -> Result<Written, Error> {
        if let Some(table) = &self.plan.table {
            return self.update_row(table, QueryKind::UpdateStatus, current, object, options).await;
        }
        let query = self
            .write_query(QueryKind::UpdateStatus)
            .or_else(|_| self.write_query(QueryKind::Update))?;
        self.replace(current, object, query, None, options).await
    }

    /// Makes `current` a terminating object that waits for `finalizers`.
    pub async fn hold(
        &self,
        current: &Stored,
        finalizers: Vec<String>,
        options: WriteOptions<'_>,
    ) -> Result<Written, Error> {
        let (object, now) = (self.object(current)?, Time::now());
        let keeps_finalizers = object.metadata.finalizers == finalizers;
        let is_marked = object.metadata.deletion_timestamp.is_some();
        let object = held(object, &finalizers, now);
        if let Some(table) = &self.plan.table {
            let redo = |row: &Stored| Some(held(options.redo?(row)?, &finalizers, now));
            let options = WriteOptions { redo: Some(&redo), ..options };
            return self.update_row(table, QueryKind::MarkDeleted, current, object, options).await;
        }
        let options = WriteOptions { redo: None, ..options };
        let (update, mark) =
            (self.write_query(QueryKind::Update)?, self.write_query(QueryKind::MarkDeleted)?);
        let (query, then) = match (is_marked, keeps_finalizers) {
            (true, _) => (update, None),
            (false, true) => (mark, None),
            (false, false) => (update, Some(mark)),
        };
        self.replace(current, object, query, then, options).await
    }

    async fn replace(
        &self,
        current: &Stored,
        object: Object,
        query: &PlannedQuery,
        then: Option<&PlannedQuery>,
        options: WriteOptions<'_>,
    ) -> Result<Written, Error> {
        let (mut draft, unchanged) = (self.draft(object, Some(current))?, self.draft_of(current)?);
        draft.check_size(Some(&unchanged))?;
        self.check_finalizers(query, &draft, &unchanged.object.metadata.finalizers)?;
        draft.warnings.extend(self.unbound_changes(query, &draft, &unchanged));
        let bindings = self.bindings(&draft, options.caller);
        let statement_values = query.values(&bindings)?;
        // As for a CRD, a write that changes nothing gets no new version, and so wakes no controller.
        if then.is_none()
            && query.kind != QueryKind::MarkDeleted
            && draft.values == unchanged.values
            && statement_values == query.values(&self.bindings(&unchanged, options.caller))?
        {
            return Ok(Written { object: current.encoded().clone(), warnings: draft.warnings });
        }
        if options.dry_run {
            return Ok(self.unstored(draft));
        }
        let stored =
            self.commit(Write { then, ..Write::new(query, bindings, options).to(current) }).await?;
        let is_deleted = then.is_some_and(|then| then.kind == QueryKind::Delete);
        draft.warnings.extend(stored.as_ref().and_then(|new| unmoved_version(current, new)));
        Ok(if is_deleted { self.unstored(draft) } else { self.written(stored, draft) })
    }

    fn check_finalizers(
        &self,
        query: &PlannedQuery,
        draft: &Draft,
        held: &[String],
    ) -> Result<(), Error> {
        let finalizers = &draft.object.metadata.finalizers;
        if finalizers.is_empty() || finalizers == held {
            return Ok(());
        }
        self.mapper().check_finalizers_are_bound(query).map_err(|error| Error::Invalid(vec![error]))
    }

    /// Removes `current`, unless its row has changed since it was read.
    pub async fn delete(&self, current: &Stored, options: WriteOptions<'_>) -> Result<(), Error> {
        let query = self.write_query(QueryKind::Delete)?;
        let draft = self.draft_of(current)?;
        if !options.dry_run {
            let bindings = self.bindings(&draft, options.caller);
            self.commit(Write::new(query, bindings, options).to(current)).await?;
        }
        Ok(())
    }

    /// Whether the `deleteCollection` statement removes just what `request` lists.
    pub fn can_delete_at_once(&self, request: &ListRequest) -> bool {
        let selection = &request.selection;
        self.plan.query(QueryKind::DeleteCollection).is_some_and(|query| {
            !self.mapper().stores_finalizers()
                && request.limit.is_none()
                && request.continue_token.is_none()
                && selection.fields.is_empty()
                && (!self.definition().is_namespaced() || query.binds(&Bind::Namespace))
                && (selection.labels.is_empty() || query.binds(&Bind::LabelSelector))
        })
    }

    /// Runs the `deleteCollection` statement, where [`Resource::can_delete_at_once`] allows it. `listed` is what the
    /// selection held just now.
    pub async fn delete_at_once(
        &self,
        selection: &Selection,
        listed: &[Stored],
        options: WriteOptions<'_>,
    ) -> Result<(), Error> {
        let query = self.write_query(QueryKind::DeleteCollection)?;
        let bindings = || Bindings {
            namespace: Some(selection.namespace.as_deref().unwrap_or_default()),
            selectors: Some(selection),
            ..Bindings::new(self.mapper(), Some(options.caller))
        };
        // The database may take a namespace that lists nothing, such as `007`, for another.
        if options.dry_run || listed.is_empty() {
            return Ok(());
        }
        let write = |must_match| Write { must_match, ..Write::new(query, bindings(), options) };
        // To a transaction that waited behind PostgreSQL's rewrite of the table, the table is empty.
        match self.commit(write(true)).await {
            Err(Error::Raced) => self.commit(write(false)).await.map(drop),
            result => result.map(drop),
        }
    }

    fn write_query(&self, kind: QueryKind) -> Result<&PlannedQuery, Error> {
        self.plan.refuse_if_paused()?;
        self.plan
            .query(kind)
            .ok_or_else(|| Error::Projection(format!("the projection has no {kind} query")))
    }

    /// For what a client sent.
    fn draft(&self, object: Object, current: Option<&Stored>) -> Result<Draft, Error> {
        let mut draft = self.unmap(object, current)?;
        draft.warnings.extend(self.unmapped_fields(&draft.object.content));
        Ok(draft)
    }

    fn unmap(&self, object: Object, current: Option<&Stored>) -> Result<Draft, Error> {
        let previous = current
            .map(|stored| Ok::<_, Error>((stored.record()?, self.object(stored)?)))
            .transpose()?;
        let stores_as_bound = self.plan.database.pool.dialect().stores_as_bound;
        let previous = previous.as_ref().map(|(record, object)| Previous {
            record: *record,
            object,
            stores_as_bound,
        });
        let unmapped = self.mapper().unmap(&object, previous).map_err(Error::Invalid)?;
        let stored_version =
            previous.and_then(|old| self.mapper().stored_version(old.record)).map(Into::into);
        Ok(Draft { object, values: unmapped.values, stored_version, warnings: unmapped.warnings })
    }

    /// The draft that would write `stored` back as it is.
    pub(crate) fn draft_of(&self, stored: &Stored) -> Result<Draft, Error> {
        self.unmap(self.object(stored)?, Some(stored))
    }

    pub(crate) fn bindings<'a>(&'a self, draft: &'a Draft, caller: &'a UserInfo) -> Bindings<'a> {
        Bindings {
            namespace: Some(&draft.object.metadata.namespace),
            name: Some(&draft.object.metadata.name),
            resource_version: draft.stored_version.as_deref(),
            written: Some((&draft.object, &draft.values)),
            ..Bindings::new(self.mapper(), Some(caller))
        }
    }

    fn written(&self, stored: Option<Stored>, mut draft: Draft) -> Written {
        match stored {
            Some(stored) => Written { object: stored.into_encoded(), warnings: draft.warnings },
            None => {
                draft.warnings.push(
                    "the write is committed, but the projection no longer shows a row by this name"
                        .into(),
                );
                self.unstored(draft)
            }
        }
    }

    fn unstored(&self, mut draft: Draft) -> Written {
        self.mapper().drop_unstored(&mut draft.object.metadata);
        self.mapper().show_key(&mut draft.object, &draft.values);
        Written { object: EncodedObject::unstored(&draft.object), warnings: draft.warnings }
    }
}
