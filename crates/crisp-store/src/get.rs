//! Reads one object.

use std::sync::Arc;

use crisp_api::{Object, Quoted, UserInfo, names};
use crisp_projection::QueryKind;
use crisp_sql::{Cell, ErrorKind, Rows, Value};

use crate::bindings::Bindings;
use crate::mapper::{Unmappable, cell_of};
use crate::query::PlannedQuery;
use crate::reads::{Freshness, Read};
use crate::record::{Record, ResultSet};
use crate::session::Session;
use crate::{EncodedObject, Error, Key, Resource, scalar};

/// An object together with the row that it was read from, which a write compares and binds.
#[derive(Clone, Debug)]
pub struct Stored {
    rows: Arc<ResultSet>,
    index: usize,
    encoded: EncodedObject,
}

impl Stored {
    pub fn encoded(&self) -> &EncodedObject {
        &self.encoded
    }

    pub(crate) fn into_encoded(self) -> EncodedObject {
        self.encoded
    }

    /// Any column of its row, mapped or not.
    pub(crate) fn cell(&self, column: &str) -> Cell<'_> {
        self.rows.paging_key(self.index, column).unwrap_or(Cell::Null)
    }

    pub(crate) fn alone(&self) -> Rows {
        self.rows.alone(self.index)
    }

    /// All that its query returned: without a `get`, the list.
    pub(crate) fn siblings(&self) -> &ResultSet {
        &self.rows
    }

    pub(crate) fn record(&self) -> Result<Record<'_>, Error> {
        self.rows.get(self.index).ok_or(Error::NotFound)
    }
}

impl Resource {
    /// Reads the object from the primary database, as a write needs it.
    pub async fn get(&self, key: &Key, caller: &UserInfo) -> Result<Stored, Error> {
        self.read(key, caller, Freshness::Fresh).await
    }

    /// Only the primary can say that an object is not there, since the garbage collector acts on that.
    pub async fn read(
        &self,
        key: &Key,
        caller: &UserInfo,
        mut freshness: Freshness,
    ) -> Result<Stored, Error> {
        self.plan.refuse_if_paused()?;
        self.mapper().split_name(&key.name).ok_or(Error::NotFound)?;
        loop {
            let read =
                Read::new(&self.plan, self.lookup_query(), &self.lookup_bindings(key, caller))?;
            let fetched = self
                .plan
                .read(read, freshness)
                .await
                .map_err(|error| self.blame_key(error, key))?;
            match self.pick(&fetched.rows, key) {
                Err(Error::NotFound) if !fetched.is_fresh => freshness = Freshness::Fresh,
                picked => return picked?.map_err(|cause| unmappable(key, &cause)),
            }
        }
    }

    /// The object as a tree, to be changed and written.
    pub fn object(&self, stored: &Stored) -> Result<Object, Error> {
        let (mapper, record) = (self.mapper(), stored.record()?);
        let metadata =
            mapper.identity(record).and_then(|identity| mapper.metadata(record, identity));
        let object = metadata.and_then(|metadata| mapper.object(record, metadata));
        let mut object = object.map_err(|cause| unmappable(stored.encoded.key(), &cause))?;
        object.metadata.resource_version = stored.encoded.resource_version().to_owned();
        Ok(object)
    }

    pub(crate) fn lookup_query(&self) -> &PlannedQuery {
        self.plan.query(QueryKind::Get).unwrap_or(&self.plan.list)
    }

    fn lookup_bindings<'a>(&'a self, key: &'a Key, caller: &'a UserInfo) -> Bindings<'a> {
        let query = self.lookup_query();
        Bindings {
            namespace: Some(key.namespace.as_str()).filter(|namespace| !namespace.is_empty()),
            name: Some(&key.name),
            limit: (query.kind == QueryKind::List).then(|| query.unpaged_limit()),
            ..Bindings::new(self.mapper(), Some(caller))
        }
    }

    /// Reads the object inside a write's transaction.
    pub(crate) async fn look_up(
        &self,
        session: &mut Session<'_>,
        key: &Key,
        caller: &UserInfo,
    ) -> Result<Result<Stored, Unmappable>, Error> {
        let query = self.lookup_query();
        let values = query.values(&self.lookup_bindings(key, caller))?;
        let rows = session
            .fetch(query, &values, query.limits)
            .await
            .map_err(|error| self.blame_key(error, key))?;
        self.pick(&Arc::new(rows), key)
    }

    /// No row has a key that the database cannot even compare with its own.
    fn blame_key(&self, error: Error, key: &Key) -> Error {
        let Error::Database(cause) = &error else { return error };
        let parts = self.mapper().split_name(&key.name).into_iter().flatten();
        let mut values =
            parts.map(|(_, part)| part).chain(self.mapper().namespace_value(&key.namespace));
        let is_to_blame = is_about(cause, &key.namespace)
            || is_about(cause, &key.name)
            || values.any(|value| quotes(cause, &value))
            || !names::is_dns_subdomain(&key.name);
        if is_to_blame { Error::NotFound } else { error }
    }

    /// Finds the row with exactly this key, whatever else the database takes for equal to it.
    fn pick(&self, rows: &Arc<ResultSet>, key: &Key) -> Result<Result<Stored, Unmappable>, Error> {
        let (query, mapper) = (self.lookup_query(), self.mapper());
        let searches_list = query.kind == QueryKind::List;
        let mut found = Vec::new();
        for record in rows.iter() {
            match mapper.identity(record) {
                Ok(identity)
                    if identity.name == key.name && identity.namespace == key.namespace =>
                {
                    found.push(record.index());
                }
                Err(cause) if !searches_list || record.missing_column().is_some() => {
                    return Ok(Err(cause));
                }
                _ => {}
            }
        }
        match found.as_slice() {
            [] => Err(Error::NotFound),
            [index] if searches_list || rows.len() == 1 => Ok(self.stored(rows, *index)),
            _ => {
                let (kind, name) = (query.kind, Quoted(&key.name));
                Err(Error::Projection(format!(
                    "the {kind} query returns several rows for {name}, and must return one"
                )))
            }
        }
    }

    pub(crate) fn stored(&self, rows: &Arc<ResultSet>, index: usize) -> Result<Stored, Unmappable> {
        let record = rows
            .get(index)
            .ok_or(Unmappable { column: String::new(), problem: "has no row".into() })?;
        Ok(Stored {
            encoded: self.plan.encoded(self.version_plan(), record)?,
            rows: rows.clone(),
            index,
        })
    }
}

pub(crate) fn unmappable(key: &Key, cause: &Unmappable) -> Error {
    Error::Projection(format!("the row of {} cannot be mapped: {cause}", Quoted(&key.name)))
}

/// Whether the database refused a value that it was given, in any database's words.
pub(crate) fn quotes(cause: &crisp_sql::Error, value: &Value) -> bool {
    let (Some(text), ErrorKind::InvalidValue(_)) = (scalar::text(cell_of(value)), cause.kind())
    else {
        return false;
    };
    let message = cause.verbatim();
    is_about(cause, &text)
        || message.contains(&format!(": \"{text}\""))
        || message.contains(&format!(" value: '{text}'"))
        // MySQL does not quote text that the column's character set cannot hold.
        || (!text.is_ascii() && message.contains("collation"))
}

/// Whether the database refused `value` itself, as a name that an integer key cannot hold.
///
/// A statement may also trip over a stored value. That must not pass for "no such row", on which the garbage collector
/// deletes what the row owns, so the message has to quote the value or a whole part of it.
pub(crate) fn is_about(cause: &crisp_sql::Error, value: &str) -> bool {
    if !matches!(cause.kind(), ErrorKind::InvalidValue(_)) || value.is_empty() {
        return false;
    }
    let message = cause.verbatim();
    let quoted =
        message.rsplit(['"', '«', '»', '„', '“', '”']).nth(1).map(str::trim).unwrap_or_default();
    // A statement may cast one part of a name, as `split_part(:name, '-', 2)::int` does.
    let is_part = !quoted.is_empty() && value.split(['-', '.']).any(|part| part == quoted);
    value.contains('\0')
        || is_part
        || quoted == value
        || message.ends_with(&format!(": \"{value}\""))
}

#[cfg(test)]
mod tests {
    use crisp_sql::Violation;

    use super::*;

    #[test]
    fn a_stored_value_that_will_not_cast_is_not_blamed_on_the_name() {
        let refused = |text: &str| {
            let message = format!("invalid input syntax for type integer: \"{text}\"");
            is_about(
                &crisp_sql::Error::new(ErrorKind::InvalidValue(Violation::Malformed), message),
                "order-10x",
            )
        };
        assert!(refused("order-10x") && refused("10x"));
        assert!(!refused("-") && !refused("o") && !refused("") && !refused("n/a"));
    }
}
