//! The plugin, alone and under real kubectl, against a real API server.
//! No crisp server runs here: the tests that need one are in `crates/crisp/tests/cli/plugin.rs`.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a failure here should fail the test"
)]

mod can_i;
mod command_line;
mod completion;
mod files;
mod kubeconfig;
mod prune;
mod rbac;
mod status;
mod support;
mod tables;
mod unreadable;
