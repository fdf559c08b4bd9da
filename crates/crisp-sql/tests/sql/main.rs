//! The drivers and the pool, against real databases.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here should fail the test")]

#[macro_use]
mod support;

mod cancellation;
mod credentials;
mod errors;
mod listening;
mod mysql;
mod outage;
mod pool;
mod pooler;
mod postgres_login;
mod postgres_values;
mod relations;
mod settings;
mod sqlite;
mod statements;
mod transactions;
