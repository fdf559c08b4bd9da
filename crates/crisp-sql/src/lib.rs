//! Database drivers and connection pools.
//!
//! [`Pools`] opens a [`Pool`] for a driver's name and a [`Dsn`]. A pool lends a connection as a
//! [`Lease`], which runs statements under a deadline and returns [`Rows`]. Another crate adds a
//! database by implementing [`Driver`] and registering it with [`Drivers`], and a source of
//! passwords with [`CredentialProvider`] and [`CredentialProviders`].

mod credentials;
mod driver;
mod drivers;
mod dsn;
mod echo;
mod error;
#[cfg(fuzzing)]
pub mod fuzzing;
mod mysql;
mod pem;
mod pool;
mod postgres;
mod relations;
mod rows;
mod seats;
mod sqlite;
mod time;
mod tokens;
mod user_queue;
mod value;

pub use credentials::{
    CredentialError, CredentialProvider, CredentialProviders, Login, OptionError, Password,
    PasswordSource, Passwords, TokenFile,
};
pub use driver::{
    Call, Connection, Connector, Description, Driver, Settings, Sink, Subscription, Transaction,
    Transport,
};
pub use drivers::Drivers;
pub use dsn::{Dsn, DsnError};
pub use error::{Error, ErrorKind, Violation};
pub use pool::{ChannelStats, Lease, Listener, OpenError, Pool, PoolOptions, PoolStats, Pools};
pub use relations::{ListedRelation, RelationError, RelationReader};
pub use rows::{Limits, Row, RowIter, Rows};
pub use seats::{Seat, Seats};
pub use user_queue::UserQueue;
pub use value::{Cell, Value};
