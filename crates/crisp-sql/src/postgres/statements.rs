//! The prepared statements of one connection.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use hashlink::LruCache;

use super::values::Shape;

/// Counts the schema changes that a pool's connections have run into. When one finds a stale
/// statement, all prepare anew, so a transaction that is run again does not meet the next one.
pub(super) type SchemaEpoch = Arc<AtomicU64>;

pub(super) struct Statement {
    pub(super) name: String,
    pub(super) shape: Shape,
}

pub(super) struct Statements {
    by_sql: LruCache<String, Arc<Statement>>,
    /// Names to close on the server, ahead of the next statement.
    pub(super) unwanted: Vec<String>,
    epoch: SchemaEpoch,
    seen_epoch: u64,
}

impl Statements {
    pub(super) fn new(capacity: usize, epoch: SchemaEpoch) -> Self {
        let seen_epoch = epoch.load(Ordering::Relaxed);
        Self { by_sql: LruCache::new(capacity), unwanted: Vec::new(), epoch, seen_epoch }
    }

    pub(super) fn len(&self) -> usize {
        self.by_sql.len()
    }

    pub(super) fn is_enabled(&self) -> bool {
        self.by_sql.capacity() > 0
    }

    /// A digest of the text. Were it a counter, a pooler that mixes sessions could run another
    /// client's statement of the same name.
    pub(super) fn name_for(sql: &str) -> String {
        let digest = ring::digest::digest(&ring::digest::SHA256, sql.as_bytes());
        let mut name = "crisp_".to_owned();
        for byte in digest.as_ref().iter().take(12) {
            let _ = write!(name, "{byte:02x}");
        }
        name
    }

    pub(super) fn get(&mut self, sql: &str) -> Option<Arc<Statement>> {
        let epoch = self.epoch.load(Ordering::Relaxed);
        if std::mem::replace(&mut self.seen_epoch, epoch) != epoch {
            self.unwanted.extend(self.by_sql.drain().map(|(_, old)| old.name.clone()));
        }
        self.by_sql.get(sql).cloned()
    }

    pub(super) fn insert(&mut self, sql: &str, statement: Arc<Statement>) {
        if self.by_sql.len() >= self.by_sql.capacity() {
            self.unwanted.extend(self.by_sql.remove_lru().map(|(_, old)| old.name.clone()));
        }
        self.by_sql.insert(sql.to_owned(), statement);
    }

    pub(super) fn remove(&mut self, sql: &str) {
        self.unwanted.extend(self.by_sql.remove(sql).map(|old| old.name.clone()));
    }

    pub(super) fn schema_changed(&self) {
        self.epoch.fetch_add(1, Ordering::Relaxed);
    }
}
