//! Connection pools, shared by all who name the same database.

mod identity;
mod lease;
mod listener;
mod options;
mod shared;
mod stats;
mod upkeep;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Weak};

use crisp_projection::{Auth, Capabilities, Dialect};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::Instant;

use self::identity::Identity;
pub use self::identity::OpenError;
pub use self::lease::Lease;
pub use self::listener::Listener;
pub use self::options::PoolOptions;
use self::shared::{Shared, Tasks};
pub use self::stats::{ChannelStats, PoolStats};
use crate::{
    Connector, CredentialProviders, Driver, Drivers, Dsn, Error, RelationReader, Transport,
    UserQueue,
};

/// Every open pool of a process.
pub struct Pools {
    drivers: Drivers,
    providers: CredentialProviders,
    open: Mutex<HashMap<Identity, Weak<Shared>>>,
    tasks: Tasks,
}

impl Pools {
    pub fn new(drivers: Drivers) -> Self {
        Self {
            drivers,
            providers: CredentialProviders::default(),
            open: Mutex::default(),
            tasks: Tasks::default(),
        }
    }

    #[must_use]
    pub fn with_providers(self, providers: CredentialProviders) -> Self {
        Self { providers, ..self }
    }

    /// What the registered drivers and providers let a projection ask for.
    pub fn capabilities(&self) -> Capabilities {
        Capabilities {
            dialects: self.drivers.dialects(),
            credential_providers: self.providers.names(),
        }
    }

    /// A handle on the pool for `driver` and `dsn`. Nothing is sent to the database yet.
    ///
    /// A pool takes the largest sizes and the shortest times that its live handles ask for, and
    /// closes when the last of them drops.
    pub fn open(&self, driver: &str, dsn: &Dsn, options: PoolOptions) -> Result<Pool, OpenError> {
        self.open_with_auth(driver, dsn, None, options)
    }

    /// Like [`Pools::open`]. With `auth`, each connection's password comes from that provider.
    pub fn open_with_auth(
        &self,
        driver: &str,
        dsn: &Dsn,
        auth: Option<&Auth>,
        options: PoolOptions,
    ) -> Result<Pool, OpenError> {
        let key = Identity { driver: driver.to_owned(), dsn: dsn.clone(), auth: auth.cloned() };
        let mut open = self.open.lock();
        open.retain(|_, shared| shared.strong_count() > 0);
        if let Some(shared) = open.get(&key).and_then(Weak::upgrade)
            && shared.join(options)
        {
            return Ok(Pool(Arc::new(Handle { shared, options })));
        }
        let found = self.drivers.get(driver).ok_or_else(|| self.unknown_driver(driver))?;
        let connector = self.connector(&**found, &key)?;
        let label = key.label();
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

    /// Each open pool's, with its label.
    pub fn stats(&self) -> Vec<(String, PoolStats)> {
        let open: Vec<_> = self.open.lock().values().filter_map(Weak::upgrade).collect();
        let open = open.iter().filter(|shared| !shared.state.lock().closed);
        open.map(|shared| (shared.label.clone(), shared.stats())).collect()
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

    fn connector(
        &self,
        driver: &dyn Driver,
        identity: &Identity,
    ) -> Result<Box<dyn Connector>, OpenError> {
        let Identity { dsn, auth, .. } = identity;
        let Some(auth) = auth else { return Ok(driver.connector(dsn)?) };
        let connector = driver.connector_with_passwords(dsn, self.providers.passwords(auth)?)?;
        match connector.transport() {
            Transport::Verified => Ok(connector),
            _ => Err(OpenError::Unverified),
        }
    }

    fn unknown_driver(&self, name: &str) -> OpenError {
        let known: Vec<_> = self.drivers.dialects().iter().map(|d| d.name).collect();
        OpenError::UnknownDriver { name: name.to_owned(), known: known.join(", ") }
    }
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

impl Pool {
    /// A name that is safe to show: the driver, `#`, and 8 hex digits of the SHA-256 of the DSN
    /// and any `auth`.
    pub fn label(&self) -> &str {
        &self.0.shared.label
    }

    pub fn dialect(&self) -> Dialect {
        self.0.shared.dialect
    }

    /// See [`Connector::time_in_json`].
    pub fn time_in_json(&self, text: &str) -> Option<Timestamp> {
        self.0.shared.connector.time_in_json(text)
    }

    pub fn transport(&self) -> Transport {
        self.0.shared.connector.transport()
    }

    /// Whether a first connection would create the database, as it does a missing SQLite file.
    pub fn would_create_database(&self) -> bool {
        self.0.shared.connector.would_create_database()
    }

    pub fn stats(&self) -> PoolStats {
        self.0.shared.stats()
    }

    /// Whether all connections are in use, and `user` holds or awaits several.
    pub fn is_crowded_by(&self, user: UserQueue) -> bool {
        self.0.shared.slots.are_crowded_by(user)
    }

    /// A live connection. The error is `Timeout` if all stay in use until the deadline, and
    /// `Unavailable` if the database refuses or does not answer by then.
    pub async fn acquire(&self, deadline: Instant) -> Result<Lease, Error> {
        Ok(Lease::new(self.0.shared.acquire(deadline).await?, self.dialect()))
    }

    pub(crate) fn relation_reader(&self) -> Result<RelationReader, Error> {
        let reader = self.0.shared.connector.relation_reader();
        reader.ok_or_else(|| {
            Error::other("this driver cannot describe tables; write queries and a mapping")
        })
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
