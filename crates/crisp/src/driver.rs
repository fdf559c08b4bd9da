//! What a database driver is written against. Start with [`Driver`].
//!
//! An ability that is added later comes as a method with a default, or as a field of [`Dialect`]
//! that [`Dialect::minimal`] leaves off, so a driver that lacks it compiles and runs as before.

pub use crisp_projection::{BackslashEscapes, Dialect, LexerRules, Placeholder};
pub use crisp_sql::{
    Call, Cell, Connection, Connector, Description, Driver, Dsn, DsnError, Error, ErrorKind,
    Limits, Passwords, RelationReader, Row, RowIter, Rows, Settings, Subscription, Transaction,
    Transport, Value, Violation,
};
pub use jiff::Timestamp;
pub use tokio::time::Instant;
