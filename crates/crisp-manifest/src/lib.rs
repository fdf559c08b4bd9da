//! Vendors schemas, and checks, builds and applies manifests.
//!
//! Each command is a struct of arguments whose `run` takes a [`Host`] and gives an [`Exit`].

mod annotation;
mod apply;
mod authoring;
mod backends;
mod build;
mod checks;
mod exit;
mod expansion;
mod fields;
mod finding;
mod host;
mod identity;
mod input;
mod kinds;
mod manifest;
mod network;
mod options;
mod plan;
mod quota;
mod references;
mod report;
mod review;
mod sealed;
mod secret_sources;
mod selector;
mod set;
mod sops;
mod store;
mod traits;
mod vendor;
mod vet;
mod workload;
mod written;

pub use apply::Apply;
pub use build::Build;
pub use exit::Exit;
pub use host::Host;
pub use kinds::built_in::is_built_in_resource;
pub use vendor::Vendor;
pub use vet::Vet;
