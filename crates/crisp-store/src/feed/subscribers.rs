//! Hands a feed's changes to its watchers. A slow watcher is closed, never waited for.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use super::entry::Change;
use crate::Error;
use crate::watch::PAUSE_PER_WATCHER;

/// A watcher that is this many changes behind is closed.
const MAX_BACKLOG: usize = 50_000;

/// With this many changes waiting in all of a projection's feeds, a watcher is allowed only its feed's share.
const MAX_PROJECTION_BACKLOG: usize = 200_000;
const SHARE_OF_PROJECTION_BACKLOG: usize = MAX_PROJECTION_BACKLOG / super::MAX_WATCHED_FEEDS;

const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// How many of a projection's changes some watcher has yet to take.
#[derive(Clone, Default)]
pub(super) struct Backlog(Arc<AtomicUsize>);

/// Changes that all watchers share.
pub(super) struct Batch {
    pub changes: Vec<Arc<Change>>,
    backlog: Backlog,
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.backlog.0.fetch_sub(self.changes.len(), Ordering::Relaxed);
    }
}

#[derive(Default)]
struct Mailbox {
    contents: Mutex<Contents>,
    arrival: Notify,
}

#[derive(Default)]
struct Contents {
    batches: Vec<Arc<Batch>>,
    changes: usize,
    pause: Duration,
    is_closed: bool,
    failure: Option<Error>,
}

/// A watcher's end of a feed.
pub(super) struct Subscription {
    mailbox: Arc<Mailbox>,
    paused_until: Option<Instant>,
}

impl Subscription {
    /// All that has arrived, or `None` at the end. Dropping the future loses nothing.
    pub(super) async fn receive(&mut self) -> Option<Result<Vec<Arc<Batch>>, Error>> {
        if let Some(time) = self.paused_until {
            sleep_until(time).await;
            self.paused_until = None;
        }
        loop {
            {
                let mut contents = self.mailbox.contents.lock();
                if std::mem::take(&mut contents.changes) > 0 {
                    self.paused_until =
                        (contents.pause >= SHORTEST_PAUSE).then(|| Instant::now() + contents.pause);
                    return Some(Ok(std::mem::take(&mut contents.batches)));
                }
                if contents.is_closed {
                    return contents.failure.take().map(Err);
                }
            }
            self.mailbox.arrival.notified().await;
        }
    }
}

pub(super) struct Subscribers {
    mailboxes: Vec<Weak<Mailbox>>,
    backlog: Backlog,
}

impl Subscribers {
    pub(super) fn new(backlog: Backlog) -> Self {
        Self { mailboxes: Vec::new(), backlog }
    }

    pub(super) fn add(&mut self) -> Subscription {
        let mailbox = Arc::<Mailbox>::default();
        self.mailboxes.push(Arc::downgrade(&mailbox));
        Subscription { mailbox, paused_until: None }
    }

    pub(super) fn count(&self) -> usize {
        self.mailboxes.iter().filter(|mailbox| mailbox.strong_count() > 0).count()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.mailboxes.iter().all(|mailbox| mailbox.strong_count() == 0)
    }

    pub(super) fn forget_departed(&mut self) {
        self.mailboxes.retain(|mailbox| mailbox.strong_count() > 0);
    }

    pub(super) fn send(&mut self, changes: Vec<Arc<Change>>) {
        if changes.is_empty() {
            return;
        }
        let waiting = self.backlog.0.fetch_add(changes.len(), Ordering::Relaxed);
        let allowed = if waiting < MAX_PROJECTION_BACKLOG {
            MAX_BACKLOG
        } else {
            SHARE_OF_PROJECTION_BACKLOG
        };
        let batch = Arc::new(Batch { changes, backlog: self.backlog.clone() });
        let crowd = u32::try_from(self.mailboxes.len()).unwrap_or(u32::MAX);
        let pause = (PAUSE_PER_WATCHER * crowd).min(LONGEST_PAUSE);
        self.mailboxes.retain(|mailbox| {
            let Some(mailbox) = mailbox.upgrade() else { return false };
            let mut contents = mailbox.contents.lock();
            if contents.changes < allowed {
                contents.changes += batch.changes.len();
                contents.batches.push(batch.clone());
                contents.pause = pause;
            } else {
                *contents = Contents { is_closed: true, ..Contents::default() };
            }
            mailbox.arrival.notify_one();
            !contents.is_closed
        });
    }

    /// Ends each watch, after what it has been sent.
    pub(super) fn close(&mut self, failure: Option<&Error>) {
        for mailbox in self.mailboxes.drain(..).filter_map(|mailbox| mailbox.upgrade()) {
            let mut contents = mailbox.contents.lock();
            (contents.is_closed, contents.failure) = (true, failure.cloned());
            mailbox.arrival.notify_one();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::entry::Origin;
    use super::*;
    use crate::Key;

    fn changes(count: usize) -> Vec<Arc<Change>> {
        let key = Key { namespace: String::new(), name: "a".to_owned() };
        let change = Change { position: 0, key, before: None, after: None, origin: Origin::Poll };
        std::iter::repeat_n(Arc::new(change), count).collect()
    }

    #[tokio::test]
    async fn slow_watchers_of_many_feeds_share_one_limit() {
        let backlog = Backlog::default();
        let mut feeds: Vec<_> = (0..5).map(|_| Subscribers::new(backlog.clone())).collect();
        let mut slow: Vec<_> = feeds.iter_mut().map(Subscribers::add).collect();
        feeds.iter_mut().for_each(|feed| feed.send(changes(MAX_PROJECTION_BACKLOG / 5)));
        let mut prompt = feeds[0].add();

        feeds.iter_mut().for_each(|feed| feed.send(changes(1)));
        assert!(slow[0].receive().await.is_none());
        assert_eq!(prompt.receive().await.unwrap().unwrap().len(), 1);
        // Closing one made room for the others.
        assert_eq!(slow[1].receive().await.unwrap().unwrap().len(), 2);
    }
}
