//! `crisp crd`: prints the CustomResourceProjection CRD.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use crisp_api::document;
use crisp_projection::Capabilities;

/// Print the CustomResourceDefinition of projections, as YAML
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  crisp crd | kubectl apply --server-side -f -")]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args, capabilities: &Capabilities) -> ExitCode {
    let yaml = document::to_yaml(&crisp_projection::crd(capabilities));
    match io::stdout().write_all(yaml.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            _ = writeln!(io::stderr(), "cannot write the CRD: {error}");
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    }
}
