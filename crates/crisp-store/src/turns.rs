//! Lets this process's writes to one object queue here, rather than collide in the database.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use crate::Key;

type Queue = tokio::sync::Mutex<()>;

#[derive(Default)]
pub(crate) struct Turns(Mutex<HashMap<Key, Weak<Queue>>>);

impl Turns {
    /// The turn lasts until the guard drops.
    pub(crate) async fn wait(&self, key: &Key) -> OwnedMutexGuard<()> {
        let queue = {
            let mut queues = self.0.lock();
            queues.retain(|_, queue| queue.strong_count() > 0);
            let queue = queues.get(key).and_then(Weak::upgrade).unwrap_or_default();
            queues.insert(key.clone(), Arc::downgrade(&queue));
            queue
        };
        queue.lock_owned().await
    }
}
