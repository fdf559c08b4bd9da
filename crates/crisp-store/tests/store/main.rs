//! One suite, run on every database.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here should fail the test")]

#[macro_use]
mod support;

mod batches;
mod cockroach;
mod incremental;
mod journal;
mod loading;
mod paging;
mod races;
mod reads;
mod sharing;
mod tables;
mod watches;
mod write_binds;
mod writes;
