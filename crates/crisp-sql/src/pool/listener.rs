//! Notifications, on a connection that is no part of the pool.
//!
//! A task reads them, and not the caller: a session that is slow to read holds up the server's
//! queue for every other listener.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::shared::Shared;
use crate::{Error, Subscription};

const RECONNECT_DELAY: Duration = Duration::from_secs(5);
/// How long the server may take to accept a subscription, or to answer a ping.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
/// How long silence is taken for a live server with nothing to say.
const PING_INTERVAL: Duration = Duration::from_secs(10);

/// Listens on a channel until it drops, and reconnects by itself.
#[derive(Debug)]
pub struct Listener {
    changes: watch::Receiver<()>,
    task: JoinHandle<()>,
}

impl Listener {
    pub(super) fn start(shared: Arc<Shared>, channel: String) -> Self {
        let (sender, changes) = watch::channel(());
        Self { changes, task: tokio::spawn(run(shared, channel, sender)) }
    }

    /// Returns after one or more notifications, and after each connect, since some may have been
    /// missed. With a driver that has no notifications it never returns. Cancel-safe.
    pub async fn changed(&mut self) {
        if self.changes.changed().await.is_err() {
            std::future::pending().await
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn run(shared: Arc<Shared>, channel: String, changes: watch::Sender<()>) {
    let (datasource, mut warned) = (&shared.label, false);
    let (stats, mut has_connected) = (shared.counters.channel(&channel), false);
    loop {
        let error = match in_time(shared.connector.listen(&channel)).await {
            Ok(None) => return,
            Ok(Some(subscription)) => {
                warned = false;
                let _connected = stats.connected(std::mem::replace(&mut has_connected, true));
                let Err(error) = relay(subscription, &changes).await;
                error
            }
            Err(error) => error,
        };
        if std::mem::replace(&mut warned, true) {
            tracing::debug!(%datasource, channel, %error, "still cannot listen for notifications");
        } else {
            tracing::warn!(%datasource, channel, %error, "cannot listen for notifications");
        }
        sleep(RECONNECT_DELAY).await;
    }
}

async fn relay(
    mut subscription: Box<dyn Subscription>,
    changes: &watch::Sender<()>,
) -> Result<Infallible, Error> {
    loop {
        changes.send_replace(());
        loop {
            match timeout(PING_INTERVAL, subscription.notified()).await {
                Ok(notified) => break notified?,
                Err(_) => in_time(subscription.ping()).await?,
            }
        }
    }
}

async fn in_time<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let silent = |_| Err(Error::unavailable("the database did not answer in time"));
    timeout(ANSWER_TIMEOUT, work).await.unwrap_or_else(silent)
}
