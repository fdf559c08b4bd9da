//! Serves SQL rows as Kubernetes custom resources.
//!
//! This is the whole `crisp` command. A program that adds a database registers its driver and
//! calls [`run`]:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let drivers = crisp::Drivers::built_in();
//!     // drivers.register(Arc::new(MyDriver));
//!     crisp::run(drivers)
//! }
//! ```

mod cli;
mod crd;
mod demo;
mod logging;
mod process;
mod serve;
mod validate;

use std::process::ExitCode;

use crisp_projection::Capabilities;
pub use crisp_sql::Drivers;

/// Runs the command that the process's arguments name, with these database drivers.
///
/// It makes its own Tokio runtime, so call it from a plain `main`.
pub fn run(drivers: Drivers) -> ExitCode {
    cli::parse(std::env::args_os().collect()).run(drivers)
}

/// What projections may ask for.
fn capabilities(drivers: &Drivers) -> Capabilities {
    Capabilities { dialects: drivers.dialects(), ..Capabilities::built_in() }
}
