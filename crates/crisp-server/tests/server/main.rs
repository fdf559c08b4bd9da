//! The front of the server, over real TLS, with a handler that only tells what it was given.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a failure here should fail the test"
)]

mod authorization;
mod health;
mod identity;
mod limits;
mod support;
mod transport;
