//! The Crossplane function that merges resources. It never contacts the API server.

mod call;
mod flags;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod json;
mod proto;
mod server;
mod wire;

use std::io::{self, Write};
use std::process::ExitCode;

use tokio::signal::unix::{SignalKind, signal};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

pub use self::flags::Flags;
pub use self::server::{ServeError, Server};

/// Serves until SIGTERM or SIGINT.
pub fn run(flags: &Flags) -> ExitCode {
    // Each call decides whether to write debug lines. Libraries log bodies, which hold Secrets.
    let own = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::DEBUG);
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(io::stderr);
    _ = tracing_subscriber::registry().with(lines.log_internal_errors(false)).with(own).try_init();

    // A call is short and never waits, so handing it to another thread would only add to its cost.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.map_err(ServeError::from).and_then(|runtime| runtime.block_on(serve(flags))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn serve(flags: &Flags) -> Result<(), ServeError> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let server = Server::bind(flags).await?;
    if flags.insecure {
        tracing::warn!("--insecure: there is no TLS, and anyone may call");
    }
    tracing::info!("serving on {}", server.address()?);
    let shutdown = async {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("shutting down");
    };
    server.serve(shutdown).await
}
