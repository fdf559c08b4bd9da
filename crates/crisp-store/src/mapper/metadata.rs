//! A row's metadata, checked, and borrowed from the row where it can be.

use std::borrow::Cow;
use std::collections::HashMap;

use crisp_api::{OwnerReference, Time, names};
use crisp_sql::Cell;
use serde::Deserialize;
use sha1::{Digest, Sha1};
use uuid::Uuid;

use super::{Identity, Mapper, StringMap, Unmappable, managers};
use crate::record::{ColumnId, Record};
use crate::scalar::{self, Text};

/// Part of the stored format: objects are owned by uid, so a derived one must never change.
const UID_NAMESPACE: Uuid = uuid::uuid!("f7a47b7a-1aac-529a-9f96-1ce9215164ae");

/// Part of the stored format: the journal keeps `generateName` among the annotations, under a key that none can have.
pub(super) const GENERATE_NAME: &str = ":generateName";

/// Sorted by key.
pub(crate) type Pairs<'a> = Vec<(Cow<'a, str>, Cow<'a, str>)>;

pub(crate) struct RowMetadata<'a> {
    pub identity: Identity<'a>,
    pub generate_name: Option<Cow<'a, str>>,
    pub uid: Uid<'a>,
    /// `None` if the row has no version of its own, and takes a digest.
    pub resource_version: Option<Cow<'a, str>>,
    pub creation_timestamp: Option<Time>,
    pub deletion_timestamp: Option<Time>,
    pub generation: Option<i64>,
    pub labels: Pairs<'a>,
    pub annotations: Pairs<'a>,
    pub finalizers: Vec<String>,
    pub owner_references: Vec<OwnerReference>,
    /// A JSON array, or nothing.
    pub managed_fields: Vec<u8>,
}

pub(crate) enum Uid<'a> {
    Stored(Cow<'a, str>),
    Derived([u8; uuid::fmt::Hyphenated::LENGTH]),
}

impl Uid<'_> {
    pub(crate) fn as_str(&self) -> &str {
        match self {
            Self::Stored(text) => text,
            Self::Derived(text) => std::str::from_utf8(text).unwrap_or_default(),
        }
    }
}

impl RowMetadata<'_> {
    pub(crate) fn label(&self, key: &str) -> Option<&str> {
        self.labels.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_ref())
    }
}

impl Mapper {
    pub(crate) fn metadata<'a>(
        &'a self,
        record: Record<'a>,
        identity: Identity<'a>,
    ) -> Result<RowMetadata<'a>, Unmappable> {
        self.check_identity(&identity)?;
        let creation_timestamp = self
            .optional(record, self.creation_timestamp, scalar::time, "is not a time")
            .or_else(|fault| if self.lenient { Ok(None) } else { Err(fault) })?;
        let [uid_time, creation_timestamp] = self
            .origin
            .as_ref()
            .map_or([creation_timestamp; 2], |it| it.times(record, creation_timestamp));
        let stored_uid = self
            .uid
            .and_then(|column| scalar::text(record.cell(column)))
            .filter(|uid| !uid.is_empty());
        let is_key = |key: &str| key == GENERATE_NAME || names::is_annotation_key(key);
        let mut annotations = self.pairs(record, &self.annotations, is_key, |_| true)?;
        let generate_name = annotations.iter().position(|(key, _)| key == GENERATE_NAME);
        Ok(RowMetadata {
            generate_name: generate_name.map(|place| annotations.remove(place).1),
            uid: stored_uid.map_or_else(|| self.derive_uid(&identity, uid_time), Uid::Stored),
            identity,
            resource_version: self.stored_version(record),
            creation_timestamp,
            deletion_timestamp: self.optional(
                record,
                self.deletion_timestamp,
                scalar::time,
                "is not a time",
            )?,
            generation: self.optional(
                record,
                self.generation,
                scalar::integer,
                "is not an integer",
            )?,
            labels: self.pairs(
                record,
                &self.labels,
                names::is_qualified_name,
                names::is_label_value,
            )?,
            annotations,
            finalizers: self.parse(record, self.finalizers, "is not a JSON array of strings")?,
            owner_references: self.owners(record)?,
            managed_fields: self.managers(record)?,
        })
    }

    fn derive_uid(&self, identity: &Identity<'_>, created: Option<Time>) -> Uid<'static> {
        // As `Uuid::new_v5`, whose SHA-1 does not use the processor's instructions for it.
        let mut seed = Vec::with_capacity(160);
        seed.extend_from_slice(UID_NAMESPACE.as_bytes());
        for part in
            [&self.uid_prefix, identity.namespace.as_ref(), "/", identity.name.as_ref(), "/"]
        {
            seed.extend_from_slice(part.as_bytes());
        }
        match created.filter(|_| !self.has_stable_uid) {
            Some(time) => scalar::write_bare_time(&mut seed, time),
            None => seed.extend_from_slice(b"0001-01-01T00:00:00Z"),
        }
        let (digest, mut text) = (Sha1::digest(&seed), [0; uuid::fmt::Hyphenated::LENGTH]);
        let uid = uuid::Builder::from_sha1_bytes(std::array::from_fn(|place| digest[place]));
        uid.as_uuid().hyphenated().encode_lower(&mut text);
        Uid::Derived(text)
    }

    fn optional<T>(
        &self,
        record: Record<'_>,
        column: Option<ColumnId>,
        read: impl Fn(Cell<'_>) -> Option<T>,
        problem: &'static str,
    ) -> Result<Option<T>, Unmappable> {
        match column.map(|column| (column, record.cell(column))) {
            None | Some((_, Cell::Null)) => Ok(None),
            Some((column, cell)) => read(cell).map(Some).ok_or_else(|| self.fault(column, problem)),
        }
    }

    /// Reads a JSON column, in which NULL, blank and `null` are all empty.
    fn parse<'a, T: Deserialize<'a> + Default>(
        &self,
        record: Record<'a>,
        column: Option<ColumnId>,
        problem: &'static str,
    ) -> Result<T, Unmappable> {
        let Some(column) = column else { return Ok(T::default()) };
        let parsed = match record.cell(column) {
            Cell::Null => Some(None),
            Cell::Text(text) | Cell::Bytes(text) if text.trim_ascii().is_empty() => Some(None),
            Cell::Text(text) | Cell::Bytes(text) => serde_json::from_slice::<Option<T>>(text).ok(),
            _ => None,
        };
        parsed.map(Option::unwrap_or_default).ok_or_else(|| self.fault(column, problem))
    }

    fn pairs<'a>(
        &self,
        record: Record<'a>,
        map: &'a StringMap,
        is_key: fn(&str) -> bool,
        is_value: fn(&str) -> bool,
    ) -> Result<Pairs<'a>, Unmappable> {
        let mut pairs = Pairs::new();
        for (key, column) in &map.by_key {
            match self.text(record, *column).filter(|value| !value.is_empty()) {
                Some(value) if is_value(&value) => pairs.push((key.into(), value)),
                Some(_) => {
                    return Err(
                        self.fault(*column, format!("is no valid value for the label {key}"))
                    );
                }
                None => {}
            }
        }
        let Some(column) = map.from else { return Ok(pairs) };
        let stored: HashMap<Text, Option<Text>> =
            self.parse(record, map.from, "is not a JSON object of strings")?;
        let overlaid = pairs.len();
        for (Text(key), value) in stored {
            let Some(Text(value)) =
                value.filter(|_| pairs[..overlaid].iter().all(|(name, _)| *name != key))
            else {
                continue;
            };
            if !is_key(&key) || !is_value(&value) {
                return Err(self
                    .fault(column, "holds a key or a label value that Kubernetes does not allow"));
            }
            pairs.push((key, value));
        }
        pairs.sort_unstable();
        Ok(pairs)
    }

    fn owners(&self, record: Record<'_>) -> Result<Vec<OwnerReference>, Unmappable> {
        let problem =
            "is not a JSON array of owner references, each with apiVersion, kind, name and uid";
        let owners: Vec<OwnerReference> = self.parse(record, self.owner_references, problem)?;
        match self.owner_references {
            Some(column) if !owners.iter().all(OwnerReference::is_complete) => {
                Err(self.fault(column, problem))
            }
            _ => Ok(owners),
        }
    }

    fn managers(&self, record: Record<'_>) -> Result<Vec<u8>, Unmappable> {
        let Some(column) = self.managed_fields else { return Ok(Vec::new()) };
        managers::as_answered(&scalar::text(record.cell(column)).unwrap_or_default())
            .ok_or_else(|| self.fault(column, "is not a JSON array of managed fields"))
    }
}
