//! The sizes and times of a pool.

use std::time::Duration;

/// A time of `None` or zero is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PoolOptions {
    /// At least one.
    pub max_open: usize,
    pub max_idle: usize,
    /// The age at which a connection retires, once it is idle.
    pub max_lifetime: Option<Duration>,
    pub max_idle_time: Option<Duration>,
    /// How often an idle connection is pinged.
    pub keep_alive: Option<Duration>,
}

impl Default for PoolOptions {
    fn default() -> Self {
        Self {
            max_open: 10,
            max_idle: 10,
            max_lifetime: Some(Duration::from_secs(30 * 60)),
            max_idle_time: None,
            keep_alive: Some(Duration::from_secs(30)),
        }
    }
}

impl PoolOptions {
    /// Far more than any database takes, and within what a semaphore can count.
    const MOST_CONNECTIONS: usize = 1 << 20;

    /// The options that serve all of `wishes`.
    pub(super) fn merged(wishes: &[Self]) -> Self {
        let largest = |size: fn(&Self) -> usize| wishes.iter().map(size).max().unwrap_or(0);
        let shortest = |time: fn(&Self) -> Option<Duration>| {
            wishes.iter().filter_map(time).filter(|time| !time.is_zero()).min()
        };
        Self {
            max_open: largest(|wish| wish.max_open).clamp(1, Self::MOST_CONNECTIONS),
            max_idle: largest(|wish| wish.max_idle),
            max_lifetime: shortest(|wish| wish.max_lifetime),
            max_idle_time: shortest(|wish| wish.max_idle_time),
            keep_alive: shortest(|wish| wish.keep_alive),
        }
    }

    /// How often to look at idle connections for the times to hold.
    pub(super) fn upkeep_interval(&self) -> Duration {
        let times = [self.max_lifetime, self.max_idle_time, self.keep_alive];
        let shortest = times.into_iter().flatten().min().unwrap_or(Duration::MAX);
        (shortest / 4).clamp(Duration::from_millis(5), Duration::from_secs(1))
    }
}
