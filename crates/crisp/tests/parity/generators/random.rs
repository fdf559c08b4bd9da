//! The choices that a generator makes.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

pub(super) struct Random(StdRng);

impl Random {
    pub(super) fn new(seed: u64, document: u64) -> Self {
        Self(StdRng::seed_from_u64(seed.rotate_left(32) ^ document))
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.0.random_range(0..bound)
    }

    /// Both ends are included.
    pub(super) fn between(&mut self, low: i64, high: i64) -> i64 {
        self.0.random_range(low..=high)
    }

    pub(super) fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
