//! When an object's next pass is due.

use std::time::Duration;

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const LAST_BACKOFF: Duration = Duration::from_secs(120);
const FIRST_POLL: Duration = Duration::from_millis(100);
const LAST_POLL: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Retry {
    Now,
    /// Something is under way.
    Poll,
    /// Something failed.
    Backoff,
    /// When drift is next looked for.
    Interval,
}

#[derive(Default)]
pub(super) struct Pace {
    failures: i32,
    polls: i32,
}

impl Pace {
    pub(super) fn delay(&mut self, retry: Retry, interval: Option<Duration>) -> Option<Duration> {
        let grown = |first: Duration, factor: f64, count: &mut i32, last: Duration| {
            *count = (*count + 1).min(30);
            first.mul_f64(factor.powi(*count - 1)).min(last)
        };
        match retry {
            Retry::Now => Some(Duration::ZERO),
            Retry::Poll => {
                let delay = grown(FIRST_POLL, 1.5, &mut self.polls, LAST_POLL);
                // So that those who wait for one instance do not come back together.
                Some(delay.mul_f64(rand::random_range(0.75..=1.0)))
            }
            // Polls that lead up to each failure do not reset the backoff.
            Retry::Backoff => {
                self.polls = 0;
                let delay = grown(FIRST_BACKOFF, 2.0, &mut self.failures, LAST_BACKOFF);
                // So that those whom one quota refused do not come back in waves.
                Some(delay.mul_f64(rand::random_range(0.75..=1.0)))
            }
            Retry::Interval => {
                *self = Self::default();
                interval.map(|interval| interval.mul_f64(rand::random_range(0.5..=1.5)))
            }
        }
    }

    /// A new operation is polled quickly at first.
    pub(super) fn restart_polls(&mut self) {
        self.polls = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_back_off_to_two_minutes_until_a_success() {
        let mut pace = Pace::default();
        let mut fail = |_| pace.delay(Retry::Backoff, None).unwrap().as_secs_f64();
        let delays: Vec<_> = (0..1000).map(&mut fail).collect();
        let longest = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0].into_iter().chain([120.0; 993]);
        for (delay, longest) in delays.iter().zip(longest) {
            assert!((0.75 * longest..=longest).contains(delay), "{delay} for {longest}");
        }
        let last = &delays[7..];
        assert!(last.iter().any(|delay| *delay < 100.0) && last.iter().any(|delay| *delay > 110.0));
        assert_eq!(pace.delay(Retry::Interval, None), None);
        assert!(pace.delay(Retry::Backoff, None).unwrap() <= FIRST_BACKOFF);
    }

    #[test]
    fn the_interval_is_spread_by_half() {
        let delay = |_| Pace::default().delay(Retry::Interval, Some(Duration::from_secs(600)));
        let seconds: Vec<_> = (0..1000).filter_map(delay).map(|it| it.as_secs()).collect();
        assert!((300..400).contains(seconds.iter().min().unwrap()));
        assert!((800..=900).contains(seconds.iter().max().unwrap()));
    }
}
