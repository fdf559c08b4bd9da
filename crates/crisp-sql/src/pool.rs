//! Connection pools, shared by all who name the same database.

mod lease;
mod listener;
mod options;
mod shared;
mod upkeep;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Weak};

use crisp_projection::Dialect;
use parking_lot::Mutex;
use tokio::time::Instant;

pub use self::lease::Lease;
pub use self::listener::Listener;
pub use self::options::PoolOptions;
use self::shared::{Shared, Tasks};
use crate::{Drivers, Dsn, DsnError, Error, Transport};

/// Every open pool of a process.
pub struct Pools {
    drivers: Drivers,
    open: Mutex<HashMap<(String, Dsn), Weak<Shared>>>,
    tasks: Tasks,
}

impl Pools {
    pub fn new(drivers: Drivers) -> Self {
        Self { drivers, open: Mutex::default(), tasks: Tasks::default() }
    }

    pub fn drivers(&self) -> &Drivers {
        &self.drivers
    }

    /// A handle on the pool for `driver` and `dsn`. Nothing is sent to the database yet.
    ///
    /// A pool takes the largest sizes and the shortest times that its live handles ask for, and
    /// closes when the last of them drops.
    pub fn open(&self, driver: &str, dsn: &Dsn, options: PoolOptions) -> Result<Pool, DsnError> {
        let key = (driver.to_owned(), dsn.clone());
        let mut open = self.open.lock();
        open.retain(|_, shared| shared.strong_count() > 0);
        if let Some(shared) = open.get(&key).and_then(Weak::upgrade)
            && shared.join(options)
        {
            return Ok(Pool(Arc::new(Handle { shared, options })));
        }
        let found = self.drivers.get(driver).ok_or_else(|| self.unknown_driver(driver))?;
        let connector = found.connector(dsn)?;
        let label = label(driver, dsn);
        if connector.transport() == Transport::Plain {
            tracing::warn!(
                datasource = %label,
                "the DSN does not insist on TLS, so rows may cross the network unencrypted"
            );
        }
        let shared = Arc::new(Shared::new(label, found.dialect(), connector, self.tasks.clone()));
        shared.join(options);
        open.insert(key, Arc::downgrade(&shared));
        Ok(Pool(Arc::new(Handle { shared, options })))
    }

    /// Closes every pool, and waits for cancellations and goodbyes that are under way.
    /// A lease that is still out keeps working, and its connection closes when it drops.
    pub async fn close(&self) {
        let open = std::mem::take(&mut *self.open.lock());
        for shared in open.values().filter_map(Weak::upgrade) {
            shared.close();
        }
        self.tasks.finished().await;
    }

    fn unknown_driver(&self, name: &str) -> DsnError {
        let known: Vec<_> = self.drivers.dialects().iter().map(|d| d.name.to_string()).collect();
        DsnError::UnknownDriver { name: name.to_owned(), known: known.join(", ") }
    }
}

fn label(driver: &str, dsn: &Dsn) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, dsn.expose().as_bytes());
    let prefix = digest.as_ref().first_chunk().copied().unwrap_or_default();
    format!("{driver}#{:08x}", u32::from_be_bytes(prefix))
}

/// The connections to one database.
#[derive(Clone)]
pub struct Pool(Arc<Handle>);

struct Handle {
    shared: Arc<Shared>,
    options: PoolOptions,
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.shared.leave(self.options);
    }
}

/// A pool's connections at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStats {
    pub idle: usize,
    /// Leased, or being opened, checked or closed.
    pub in_use: usize,
}

impl Pool {
    /// A name that is safe to show: the driver, `#`, and 8 hex digits of the DSN's SHA-256.
    pub fn label(&self) -> &str {
        &self.0.shared.label
    }

    pub fn dialect(&self) -> Dialect {
        self.0.shared.dialect
    }

    pub fn transport(&self) -> Transport {
        self.0.shared.connector.transport()
    }

    pub fn stats(&self) -> PoolStats {
        self.0.shared.stats()
    }

    /// A live connection. The error is `Timeout` if all stay in use until the deadline, and
    /// `Unavailable` if the database refuses or does not answer by then.
    pub async fn acquire(&self, deadline: Instant) -> Result<Lease, Error> {
        Ok(Lease::new(self.0.shared.acquire(deadline).await?, self.dialect()))
    }

    /// Starts to listen on `channel`, whose case counts. It needs a Tokio runtime.
    pub fn listen(&self, channel: &str) -> Listener {
        Listener::start(Arc::clone(&self.0.shared), channel.to_owned())
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pool").field(&self.label()).finish()
    }
}
