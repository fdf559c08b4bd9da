//! One row as a feed holds it.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::mapper::Unmappable;
use crate::plan::Plan;
use crate::record::Record;
use crate::{EncodedObject, Key};

/// A row, encoded in every served version that can map it.
#[derive(Debug)]
pub(crate) struct Entry {
    /// The first version that maps the row, which gives its key.
    first: Arc<EncodedObject>,
    versions: Box<[Option<Arc<EncodedObject>>]>,
    /// Of all that any version shows, so it also tells a change that left the row's version alone.
    fingerprint: u64,
    /// Its version is a column's, and no digest.
    is_versioned: bool,
}

impl Entry {
    pub(crate) fn of(plan: &Plan, record: Record<'_>) -> Result<Self, Unmappable> {
        let encoded: Vec<_> = plan
            .versions
            .iter()
            .map(|version| plan.encoded(version, record).map(Arc::new))
            .collect();
        let first = encoded.iter().find(|object| object.is_ok()).unwrap_or(&encoded[0]).clone()?;
        let versions: Box<[_]> = encoded.into_iter().map(Result::ok).collect();
        let fingerprint = versions
            .iter()
            .flatten()
            .fold(0, |seed, object| xxh3_64_with_seed(object.json(), seed));
        let is_versioned = plan.versions[0].mapper.stored_version(record).is_some();
        Ok(Self { first, versions, fingerprint, is_versioned })
    }

    pub(super) fn key(&self) -> &Key {
        self.first.key()
    }

    /// Roughly.
    pub(crate) fn heap_size(&self) -> usize {
        self.versions.iter().flatten().map(|object| 512 + object.json().len()).sum()
    }

    pub(super) fn own_version(&self) -> Option<&str> {
        self.is_versioned.then(|| self.first.resource_version())
    }

    pub(crate) fn in_version(&self, index: usize) -> Option<&Arc<EncodedObject>> {
        self.versions.get(index)?.as_ref()
    }
}

#[cfg(test)]
impl Entry {
    pub(super) fn example(name: &str, version: u32) -> Self {
        let mut object = crisp_api::Object::default();
        (object.metadata.name, object.metadata.resource_version) =
            (name.into(), version.to_string());
        let first = Arc::new(EncodedObject::unstored(&object));
        Self {
            versions: [Some(first.clone())].into(),
            first,
            fingerprint: version.into(),
            is_versioned: true,
        }
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

/// One row's passage from one state to the next. `None` is no row.
#[derive(Debug)]
pub(super) struct Change {
    pub position: u64,
    pub key: Key,
    pub before: Option<Arc<Entry>>,
    pub after: Option<Arc<Entry>>,
    pub origin: Origin,
}

impl Change {
    /// The row that its event shows, unless that is the one from before.
    pub(super) fn shown(&self) -> Option<&Arc<Entry>> {
        if let Origin::Tombstone(row) = &self.origin { Some(row) } else { self.after.as_ref() }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Origin {
    /// A poll, or a write that waited for one.
    Poll,
    /// A tombstone that holds the whole row.
    Tombstone(Arc<Entry>),
    /// A write through this process, while polls had read up to this mark.
    Write(Option<Arc<str>>),
}
