//! One write in one serializable transaction: check that the row is as it was read, write, read back, commit, publish.

use std::sync::Arc;
use std::time::Duration;

use crisp_api::FieldError;
use crisp_projection::QueryKind;
use crisp_sql::Transaction;
use tokio::time::Instant;

use crate::bindings::Bindings;
use crate::database::Route;
use crate::journal::Edit;
use crate::observation::{Sql, Step, Waiting};
use crate::query::{Bind, PlannedQuery};
use crate::session::{Effect, Session};
use crate::{Error, Key, Resource, Stored, WriteOptions};

/// How often a transaction is run if the database cannot serialize it.
const ATTEMPTS: u32 = 12;

pub(crate) struct Write<'a> {
    pub query: &'a PlannedQuery,
    pub bindings: Bindings<'a>,
    /// Runs next, in the same transaction, with the values of the row that `query` left.
    pub then: Option<&'a PlannedQuery>,
    /// `None` for a statement that writes many objects.
    pub key: Option<&'a Key>,
    /// The state on which the write was decided.
    pub expected: Option<&'a Stored>,
    /// What it stores in the journal.
    pub edit: Option<&'a Edit>,
    /// With no `key`: if it matches no row, it is rolled back as `Raced`.
    pub must_match: bool,
    pub options: WriteOptions<'a>,
}

impl<'a> Write<'a> {
    /// One query, about no particular object.
    pub(crate) fn new(
        query: &'a PlannedQuery,
        bindings: Bindings<'a>,
        options: WriteOptions<'a>,
    ) -> Self {
        let (then, key, expected, edit, must_match) = Default::default();
        Self { query, bindings, then, key, expected, edit, must_match, options }
    }

    /// For a write to `current`, unless that has changed.
    pub(crate) fn to(self, current: &'a Stored) -> Self {
        Self { key: Some(current.encoded().key()), expected: Some(current), ..self }
    }
}

/// The row that a write left, if the projection shows one, and how many rows it changed.
type Committed = (Option<Stored>, u64);

pub(crate) fn removes(query: &PlannedQuery) -> bool {
    matches!(query.kind, QueryKind::Delete | QueryKind::DeleteCollection)
}

impl Resource {
    /// Returns the row that the write left, if the projection shows one.
    pub(crate) async fn commit(&self, write: Write<'_>) -> Result<Option<Stored>, Error> {
        let (_waiting, sql) = (Waiting::begin(), Sql::of_write(write.query, write.then));
        let report = self.plan.database.reporter.write(write.query.kind, sql);
        report.finish(self.attempt_in_turn(&write, sql).await)
    }

    async fn attempt_in_turn(&self, write: &Write<'_>, sql: Sql<'_>) -> Result<Committed, Error> {
        let database = &self.plan.database;
        let transaction = Step::Transaction { sql, datasource: database.pool.label() };
        let turn = match write.key {
            Some(key) => Some(self.plan.commits.wait(key).await),
            None => None,
        };
        let deadline = Instant::now() + write.query.timeout;
        let mut attempt = 1;
        loop {
            let step = database.reporter.step(transaction);
            match step.finish(self.attempt(write).await) {
                Err(Error::Contended(_)) if attempt < ATTEMPTS && Instant::now() < deadline => {
                    let longest_pause = 500 << attempt.min(8);
                    tokio::time::sleep(Duration::from_micros(rand::random_range(0..longest_pause)))
                        .await;
                    attempt += 1;
                }
                // The new row may have been read back beside another of its name: one that no index has refused yet, or
                // one whose deletion is newer than the snapshot.
                Err(Error::Projection(_))
                    if write.query.kind == QueryKind::Create && attempt < 4 =>
                {
                    if let Some(key) = write.key {
                        Box::pin(self.check_absent(key, write.options)).await?;
                    }
                    attempt += 1
                }
                Err(Error::Database(cause)) if !removes(write.query) => {
                    drop(turn);
                    return Err(Box::pin(self.refusal(cause, write)).await);
                }
                result => return result,
            }
        }
    }

    async fn attempt(&self, write: &Write<'_>) -> Result<Committed, Error> {
        if let Some(journal) = self.plan.journal() {
            return Box::pin(self.write_journalled(journal, write)).await;
        }
        let (database, transaction) = (&self.plan.database, Some(Transaction::Serializable));
        let variables = database.variables(&write.bindings)?;
        let mut session =
            database.session(Route::Primary, &variables, transaction, write.query.timeout).await?;
        let before = match write.expected {
            Some(expected) => Some(self.check_unchanged(&mut session, expected, write).await?),
            None => None,
        };
        let mut after = self.run(&mut session, write.query, &write.bindings, write).await?;
        if let Some(query) = write.then {
            after = self.run_next(&mut session, query, after, write).await?;
        }

        // Only a poll can tell whether the list still shows such a row.
        let lingers = self.outlives_its_deletion(&mut session, write).await?;

        let publication = self.plan.feeds.begin_commit().await;
        // Also if the request is dropped while its commit is on the way.
        let outdated =
            self.plan.invalidate_on_drop(write.bindings.namespace.filter(|name| !name.is_empty()));
        match session.commit().await {
            Err(error @ Error::CommitUnknown(_)) => return Err(error),
            Err(refusal) => {
                publication.withdraw();
                return Err(refusal);
            }
            Ok(()) => drop(outdated),
        }
        // A row that was read as this caller may show what others must not see.
        let mut queries =
            [Some(self.lookup_query()), Some(write.query), write.then].into_iter().flatten();
        if !lingers && queries.all(|query| query.caller_parts().next().is_none()) {
            publication.publish(&self.plan, before.as_ref(), after.as_ref());
        }
        Ok((after, session.rows_written))
    }

    async fn outlives_its_deletion(
        &self,
        session: &mut Session<'_>,
        write: &Write<'_>,
    ) -> Result<bool, Error> {
        let last = write.then.unwrap_or(write.query);
        let Some(key) = write.key.filter(|_| last.may_leave_row) else { return Ok(false) };
        match self.look_up(session, key, write.options.caller).await {
            Err(Error::NotFound) => Ok(false),
            found => found.map(|_| true),
        }
    }

    /// `left` is the row that the first query left, if the projection still shows it.
    async fn run_next(
        &self,
        session: &mut Session<'_>,
        query: &PlannedQuery,
        left: Option<Stored>,
        write: &Write<'_>,
    ) -> Result<Option<Stored>, Error> {
        let Some(row) = left else {
            return match self.run(session, query, &write.bindings, write).await {
                Err(Error::NotFound | Error::Stale) => Ok(None),
                result => result,
            };
        };
        let draft = self.draft_of(&row)?;
        self.run(session, query, &self.bindings(&draft, write.options.caller), write).await
    }

    /// Runs one query, and reads the row that it leaves.
    pub(crate) async fn run(
        &self,
        session: &mut Session<'_>,
        query: &PlannedQuery,
        bindings: &Bindings<'_>,
        write: &Write<'_>,
    ) -> Result<Option<Stored>, Error> {
        let effect = session.write(query, bindings).await?;
        // Before the row is read, since a deferred trigger may change it.
        if let Some(statement) = self.plan.journal().and_then(|it| it.sql.check_deferred()) {
            session.tell(statement, &[]).await?;
        }
        let row = match (write.key, effect) {
            (None, effect) if write.must_match && effect.rows() == 0 => return Err(Error::Raced),
            (None, _) => None,
            (Some(key), effect) if effect.rows() == 0 && self.plan.table.is_some() => {
                return Box::pin(self.after_skipped_write(session, query, key, write)).await;
            }
            (_, effect) if effect.rows() == 0 => {
                let is_guarded =
                    bindings.resource_version.is_some() && query.binds(&Bind::ResourceVersion);
                return Err(if is_guarded { Error::Stale } else { Error::NotFound });
            }
            // One object may well be several rows, but not by a WHERE that lacks its name or its namespace.
            (_, effect)
                if effect.rows() > 1
                    && write.expected.is_some()
                    && !self.mapper().is_singled_out_by(query) =>
            {
                let (kind, rows) = (query.kind, effect.rows());
                return Err(Error::Projection(format!(
                    "the {kind} query matched {rows} rows for one object, and was rolled back; bind :name and :namespace in it"
                )));
            }
            (_, effect) if effect.rows() > 1 && self.has_near_miss(write.expected) => {
                return Err(Error::Projection(format!(
                    "the {} query matched several rows, beside one whose key differs only in case or \
                     padding, and was rolled back; compare the key exactly in it",
                    query.kind
                )));
            }
            _ if removes(query) => None,
            // All that a table's statement returns is the key that the database chose.
            (_, Effect::Returned(rows)) if self.plan.table.is_some() => {
                let identity = self.mapper().identity_alone(rows.get(0).ok_or(Error::NotFound)?);
                let identity = identity.map_err(|cause| self.unreadable(cause))?;
                let key = Key { namespace: identity.namespace.into(), name: identity.name.into() };
                Some(self.look_up(session, &key, write.options.caller).await?)
            }
            (Some(key), Effect::Returned(rows)) => {
                let row = self.stored(&Arc::new(rows), 0);
                // As when an integer column takes `007` for 7, where the caller may have no rights.
                if row.as_ref().is_ok_and(|row| row.encoded().key().namespace != key.namespace) {
                    let detail = "the database would store the row in another namespace";
                    let error = FieldError::invalid("metadata.namespace", &*key.namespace, detail);
                    return Err(Error::Invalid(vec![error]));
                }
                Some(row)
            }
            (Some(key), Effect::Matched(_)) => {
                match self.look_up(session, key, write.options.caller).await {
                    // As when an integer key takes `007` for 7.
                    Err(Error::NotFound) if query.kind == QueryKind::Create => {
                        let detail = "the new row could not be read back under this name";
                        return Err(Error::Invalid(vec![FieldError::invalid(
                            "metadata.name",
                            key.name.as_str(),
                            detail,
                        )]));
                    }
                    Err(Error::NotFound) => None,
                    found => Some(found?),
                }
            }
        };
        row.transpose().map_err(|cause| self.unreadable(cause))
    }

    /// A trigger may do a write's work in its place, or drop it. A 404 would say that the row is gone.
    async fn after_skipped_write(
        &self,
        session: &mut Session<'_>,
        query: &PlannedQuery,
        key: &Key,
        write: &Write<'_>,
    ) -> Result<Option<Stored>, Error> {
        // Only then has the name been seen to be free.
        let is_new = self.plan.table.as_ref().is_some_and(|it| it.layout().may_repeat_names());
        match (query.kind, self.look_up(session, key, write.options.caller).await) {
            (QueryKind::Create, Ok(Ok(row))) if is_new => Ok(Some(row)),
            (QueryKind::Delete, Err(Error::NotFound)) if self.plan.journal().is_none() => Ok(None),
            // The statement waited for a transaction that replaced the row.
            (QueryKind::Delete, Ok(Ok(row))) if self.has_moved_on(&row, write.expected)? => {
                Err(Error::Raced)
            }
            (QueryKind::Create, Err(Error::NotFound)) | (_, Ok(_)) => {
                let detail = "a trigger, rule or policy of the database skipped this write";
                Err(Error::Invalid(vec![FieldError::forbidden(FieldError::NO_FIELD, detail)]))
            }
            (_, Err(error)) => Err(error),
        }
    }

    fn has_moved_on(&self, row: &Stored, expected: Option<&Stored>) -> Result<bool, Error> {
        let row = self.as_if_settled(row)?;
        let version = row.encoded().resource_version();
        Ok(self.plan.journal().is_some()
            && expected.is_some_and(|it| it.encoded().resource_version() != version))
    }

    fn has_near_miss(&self, stored: Option<&Stored>) -> bool {
        stored.is_some_and(|it| {
            it.record().is_ok_and(|record| self.mapper().has_near_miss(it.siblings(), record))
        })
    }
}
