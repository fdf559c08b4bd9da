//! Remembers the API server's reviews for a while.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use ring::digest::{Context, SHA256};
use tokio::sync::OnceCell;
use tokio::time::Instant;

/// A question's SHA-256, so that entries are small whatever is asked, and hold no token.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key([u8; 32]);

impl Key {
    /// `Hash` feeds unequal values as unequal bytes, lengths and variants included.
    pub(crate) fn of(question: &impl Hash) -> Self {
        let mut digest = Digest(Context::new(&SHA256));
        question.hash(&mut digest);
        let mut key = [0; 32];
        key.copy_from_slice(digest.0.finish().as_ref());
        Self(key)
    }
}

struct Digest(Context);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0
            .clone()
            .finish()
            .as_ref()
            .iter()
            .take(8)
            .fold(0, |sum, &byte| sum << 8 | u64::from(byte))
    }
}

/// An answer and when it runs out, or the review that will give them.
type Slot<V> = Arc<OnceCell<(V, Instant)>>;

/// Holds at most `capacity` answers, in two generations: when the young one is full the old one
/// is dropped, and an answer that is used moves to the young one.
pub(crate) struct ReviewCache<V> {
    generation_size: usize,
    generations: Mutex<Generations<V>>,
}

struct Generations<V> {
    young: HashMap<Key, Slot<V>>,
    old: HashMap<Key, Slot<V>>,
}

impl<V: Clone> ReviewCache<V> {
    pub(crate) fn new(capacity: usize) -> Self {
        let generations = Generations { young: HashMap::new(), old: HashMap::new() };
        Self { generation_size: capacity / 2, generations: Mutex::new(generations) }
    }

    /// The remembered answer, or that of `review`, which also says how long it holds. Callers
    /// that ask while a review is under way share it.
    pub(crate) async fn get<F: Future<Output = (V, Duration)>>(
        &self,
        key: Key,
        review: impl FnOnce() -> F,
    ) -> V {
        let slot = self.slot(key);
        if let Some((answer, _)) = slot.get() {
            return answer.clone();
        }
        // Boxed so that a hit does not carry the room for a whole HTTP request.
        let reviewed = Box::pin(slot.get_or_init(|| async {
            let (answer, lifetime) = review().await;
            (answer, Instant::now() + lifetime)
        }));
        reviewed.await.0.clone()
    }

    fn slot(&self, key: Key) -> Slot<V> {
        let now = Instant::now();
        let usable = |slot: &Slot<V>| slot.get().is_none_or(|(_, expiry)| now < *expiry);
        let mut generations = self.generations.lock();
        if let Some(slot) = generations.young.get(&key).filter(|slot| usable(slot)) {
            return Arc::clone(slot);
        }
        let slot = generations.old.remove(&key).filter(usable).unwrap_or_default();
        if generations.young.len() >= self.generation_size {
            generations.old = std::mem::take(&mut generations.young);
        }
        generations.young.insert(key, Arc::clone(&slot));
        slot
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEN_SECONDS: Duration = Duration::from_secs(10);

    async fn ask(cache: &ReviewCache<u32>, question: u32, answer: u32, lifetime: Duration) -> u32 {
        let review = async || {
            tokio::task::yield_now().await;
            (answer, lifetime)
        };
        cache.get(Key::of(&question), review).await
    }

    #[tokio::test(start_paused = true)]
    async fn an_answer_is_kept_for_its_lifetime_only() {
        let cache = ReviewCache::new(8);
        assert_eq!(ask(&cache, 0, 1, TEN_SECONDS).await, 1);
        tokio::time::advance(Duration::from_secs(9)).await;
        assert_eq!(ask(&cache, 0, 2, TEN_SECONDS).await, 1);
        tokio::time::advance(Duration::from_secs(1)).await;
        assert_eq!(ask(&cache, 0, 3, Duration::ZERO).await, 3);
        assert_eq!(ask(&cache, 0, 4, Duration::ZERO).await, 4);
    }

    #[tokio::test]
    async fn callers_at_the_same_time_share_one_review() {
        let cache = ReviewCache::new(8);
        assert_eq!(
            tokio::join!(ask(&cache, 0, 1, Duration::ZERO), ask(&cache, 0, 2, Duration::ZERO)),
            (1, 1)
        );
    }

    #[tokio::test(start_paused = true)]
    async fn a_flood_of_questions_neither_grows_the_cache_nor_evicts_a_busy_answer() {
        let cache = ReviewCache::new(8);
        for question in 1..100 {
            assert_eq!(ask(&cache, 0, question, TEN_SECONDS).await, 1);
            ask(&cache, question, 0, TEN_SECONDS).await;
            let generations = cache.generations.lock();
            assert!(generations.young.len() + generations.old.len() <= 8);
        }
    }

    #[test]
    fn moving_a_boundary_changes_the_key() {
        assert!(Key::of(&("ab", "c")) != Key::of(&("a", "bc")));
        assert!(Key::of(&(vec!["a", "b"], vec!["c"])) != Key::of(&(vec!["a"], vec!["b", "c"])));
    }
}
