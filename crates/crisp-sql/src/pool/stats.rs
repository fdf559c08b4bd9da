//! What a pool counts, for whoever asks.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A pool's connections at one moment, and its counts since it opened.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStats {
    pub idle: usize,
    /// Leased, or being opened, checked or closed.
    pub in_use: usize,
    /// How often all connections were in use when one was asked for.
    pub waits: u64,
    pub waited: Duration,
    pub closed_for_max_idle: u64,
    pub closed_for_max_idle_time: u64,
    pub closed_for_max_lifetime: u64,
    /// On all connections together, each as of its last use.
    pub prepared_statements: usize,
    /// The channels that are being listened on.
    pub channels: Vec<ChannelStats>,
}

/// The listeners on one channel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChannelStats {
    pub name: String,
    /// Whether all of them are.
    pub connected: bool,
    pub reconnects: u64,
}

/// The limit that a connection was closed for.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    Idle,
    IdleTime,
    Lifetime,
}

#[derive(Default)]
pub(super) struct Counters {
    waits: AtomicU64,
    waited_nanoseconds: AtomicU64,
    closed: [AtomicU64; 3],
    prepared_statements: Arc<AtomicUsize>,
    channels: Mutex<BTreeMap<String, Weak<Channel>>>,
}

/// Each listener holds one reference.
#[derive(Default)]
pub(super) struct Channel {
    connected: AtomicUsize,
    reconnects: AtomicU64,
}

impl Counters {
    pub(super) fn closed(&self, limit: Limit) {
        self.closed[limit as usize].fetch_add(1, Ordering::Relaxed);
    }

    /// Counts a wait that lasts until the result drops.
    pub(super) fn wait(&self) -> impl Send {
        self.waits.fetch_add(1, Ordering::Relaxed);
        Wait(self, Instant::now())
    }

    pub(super) fn statement_share(&self) -> Share {
        Share { total: Arc::clone(&self.prepared_statements), own: 0 }
    }

    pub(super) fn channel(&self, name: &str) -> Arc<Channel> {
        let mut channels = self.channels.lock();
        channels.retain(|_, channel| channel.strong_count() > 0);
        let channel = channels.get(name).and_then(Weak::upgrade).unwrap_or_default();
        channels.insert(name.to_owned(), Arc::downgrade(&channel));
        channel
    }

    pub(super) fn stats(&self, idle: usize, in_use: usize) -> PoolStats {
        let closed = |limit: Limit| self.closed[limit as usize].load(Ordering::Relaxed);
        let channel = |(name, channel): (&String, &Weak<Channel>)| {
            let (listeners, channel) = (channel.strong_count(), channel.upgrade()?);
            Some(ChannelStats {
                name: name.clone(),
                connected: channel.connected.load(Ordering::Relaxed) >= listeners,
                reconnects: channel.reconnects.load(Ordering::Relaxed),
            })
        };
        PoolStats {
            idle,
            in_use,
            waits: self.waits.load(Ordering::Relaxed),
            waited: Duration::from_nanos(self.waited_nanoseconds.load(Ordering::Relaxed)),
            closed_for_max_idle: closed(Limit::Idle),
            closed_for_max_idle_time: closed(Limit::IdleTime),
            closed_for_max_lifetime: closed(Limit::Lifetime),
            prepared_statements: self.prepared_statements.load(Ordering::Relaxed),
            channels: self.channels.lock().iter().filter_map(channel).collect(),
        }
    }
}

struct Wait<'a>(&'a Counters, Instant);

impl Drop for Wait<'_> {
    fn drop(&mut self) {
        let nanoseconds = self.1.elapsed().as_nanos().try_into().unwrap_or(u64::MAX);
        self.0.waited_nanoseconds.fetch_add(nanoseconds, Ordering::Relaxed);
    }
}

/// One connection's part of a total, which it takes along when it drops.
pub(super) struct Share {
    total: Arc<AtomicUsize>,
    own: usize,
}

impl Share {
    pub(super) fn set(&mut self, own: usize) {
        if own != self.own {
            self.total.fetch_add(own.wrapping_sub(self.own), Ordering::Relaxed);
            self.own = own;
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set(0);
    }
}

impl Channel {
    /// Counts one listener as connected until the result drops.
    pub(super) fn connected(&self, again: bool) -> impl Send {
        self.reconnects.fetch_add(again.into(), Ordering::Relaxed);
        self.connected.fetch_add(1, Ordering::Relaxed);
        Connected(self)
    }
}

struct Connected<'a>(&'a Channel);

impl Drop for Connected<'_> {
    fn drop(&mut self) {
        self.0.connected.fetch_sub(1, Ordering::Relaxed);
    }
}
