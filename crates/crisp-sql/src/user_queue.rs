//! Whose turn a query waits for, at a pool and at a projection's limit.
//!
//! The queue travels with the task, since few of the paths to a database know a caller.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

tokio::task_local! {
    static CURRENT: UserQueue;
}

/// One user's queue. The default is the one that all other work shares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UserQueue(pub(crate) u64);

impl UserQueue {
    pub fn of(user: &str) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(HASHER.hash_one(user))
    }

    pub fn current() -> Self {
        CURRENT.try_with(|queue| *queue).unwrap_or_default()
    }

    /// Runs `work` so that its queries wait in this queue.
    pub fn scope<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        CURRENT.scope(self, work)
    }
}
