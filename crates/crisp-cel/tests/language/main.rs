//! The language, through the crate's public interface.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test that panics has failed")]

mod embedding;
mod fixture;
mod limits;
mod recorded;
