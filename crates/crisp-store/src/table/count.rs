//! The count behind a first page's `remainingItemCount`.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::plan::Plan;
use crate::reads::{Count, Fetched, Freshness, Read, ReadKey};

/// To count further would cost more than the page.
pub(super) const MOST_COUNTED: i64 = 20_000;
const REMEMBERED_FOR: Duration = Duration::from_secs(60);
const MOST_REMEMBERED: usize = 64;

/// Counts a table's lists, but not those that lately proved too long.
#[derive(Clone, Default)]
pub(super) struct Counter {
    too_long_until: Arc<Mutex<HashMap<ReadKey, Instant>>>,
}

impl Counter {
    /// It runs once it is awaited. The page is good without it, so a busy database is no error.
    pub(super) fn count(&self, plan: &Arc<Plan>, read: Read, freshness: Freshness) -> Count {
        let (counter, plan) = (self.clone(), Arc::clone(plan));
        let count = async move {
            let key = read.key();
            if counter.is_too_long(&key) {
                return Ok(None);
            }
            let total = match plan.find_or_run(read, freshness).await {
                Ok(Fetched { count: Some(count), .. }) => count.await?,
                Err(error) if !error.is_transient() => return Err(error),
                _ => None,
            };
            if total.is_some_and(|total| total > MOST_COUNTED) {
                counter.remember(key);
                return Ok(None);
            }
            Ok(total)
        };
        count.boxed().shared()
    }

    fn is_too_long(&self, key: &ReadKey) -> bool {
        self.too_long_until.lock().get(key).is_some_and(|until| *until > Instant::now())
    }

    fn remember(&self, key: ReadKey) {
        let (mut lists, now) = (self.too_long_until.lock(), Instant::now());
        lists.retain(|_, until| *until > now);
        if lists.len() < MOST_REMEMBERED {
            lists.insert(key, now + REMEMBERED_FOR);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_long_list_is_counted_again_after_a_while_and_another_at_once() {
        let (counter, [long, other]) = (Counter::default(), [[1], [2]].map(ReadKey::from));
        counter.remember(long.clone());
        assert!(counter.is_too_long(&long) && !counter.is_too_long(&other));
        tokio::time::advance(REMEMBERED_FOR).await;
        assert!(!counter.is_too_long(&long));
    }
}
