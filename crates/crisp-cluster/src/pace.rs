//! Spaces out a request that keeps being needed, because it fails or another undoes it.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// After this long with no need for it, the pauses start short again.
const CALM: Duration = Duration::from_mins(1);

#[derive(Debug)]
pub(crate) struct Pace {
    next: Instant,
    pause: Duration,
}

impl Pace {
    pub(crate) fn new() -> Self {
        Self::after(Duration::ZERO)
    }

    pub(crate) fn after(wait: Duration) -> Self {
        Self { next: Instant::now() + wait, pause: SHORTEST_PAUSE }
    }

    /// Whether to send it now. Each turn doubles the pause before the next.
    pub(crate) fn take_turn(&mut self) -> bool {
        let now = Instant::now();
        if now < self.next {
            return false;
        }
        let pause = if now > self.next + CALM { SHORTEST_PAUSE } else { self.pause };
        *self = Self { next: now + pause, pause: (pause * 2).min(LONGEST_PAUSE) };
        true
    }

    pub(crate) async fn wait_for_turn(&mut self) {
        while !self.take_turn() {
            sleep_until(self.next).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn pauses_double_up_to_a_limit_and_a_calm_resets_them() {
        let (mut pace, start) = (Pace::new(), Instant::now());
        let mut turns = Vec::new();
        while turns.len() < 9 {
            if pace.take_turn() {
                turns.push(start.elapsed().as_millis());
            }
            tokio::time::advance(SHORTEST_PAUSE).await;
        }
        assert_eq!(turns, [0, 250, 750, 1750, 3750, 7750, 15750, 30750, 45750]);
        tokio::time::advance(2 * CALM).await;
        assert!(pace.take_turn());
        tokio::time::advance(SHORTEST_PAUSE).await;
        assert!(pace.take_turn());
    }
}
