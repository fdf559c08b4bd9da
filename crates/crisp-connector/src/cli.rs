//! The command line.

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use crisp_api::printable;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::{check, crds, google, logging, manager, mock, operator};

/// The exit code when a path or a stream cannot be used.
pub(crate) const UNUSABLE: u8 = 2;

/// How a command ends. An error is printed after `error: `, and the exit code is then 1.
pub(crate) type Outcome = Result<ExitCode, Box<dyn Error + Send + Sync>>;

/// Unlike `eprintln!`, it does not panic if nobody listens.
pub(crate) fn report(error: &str) {
    let _ = writeln!(io::stderr(), "error: {}", printable(error));
}

/// Writes a command's data, or reports why it cannot. A reader that has gone away is no failure.
#[must_use]
pub(crate) fn print(data: &str) -> bool {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(data.as_bytes()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            report(&format!("cannot write the output: {cause}"));
            false
        }
        _ => true,
    }
}

const EXAMPLES: &str = "\
Examples:
  crisp-connector check manifests/
  crisp-connector manager --kubeconfig cluster.yaml --scoped-namespace shop";

const MANAGER_EXAMPLES: &str = "\
Examples:
  crisp-connector manager --kubeconfig cluster.yaml --credentials-file key.json
  crisp-connector manager --kubeconfig cluster.yaml --gcp-endpoint http://127.0.0.1:8085";

const OPERATOR_EXAMPLES: &str = "\
Example:
  crisp-connector operator --kubeconfig cluster.yaml --manager-image IMAGE";

const CRDS_EXAMPLES: &str = "\
Example:
  crisp-connector crds | kubectl apply --server-side -f -";

const CHECK_EXAMPLES: &str = "\
Examples:
  crisp-connector check manifests/
  kubectl get gcp -A -o yaml | crisp-connector check -";

const MOCK_EXAMPLES: &str = "\
Example:
  crisp-connector mock --address 127.0.0.1:8085";

/// Reconciles Config Connector manifests for Cloud SQL, Cloud Storage and Pub/Sub
#[derive(Parser)]
#[command(name = "crisp-connector", version, after_help = EXAMPLES)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    /// How much to log. From 4, each request to Google and each pass
    #[arg(short = 'v', long = "v", value_name = "LEVEL", default_value_t = 0, global = true)]
    verbosity: u32,
}

#[derive(Subcommand)]
enum Command {
    /// Reconcile the cluster's objects against Google Cloud
    #[command(after_help = MANAGER_EXAMPLES)]
    Manager(manager::Flags),
    /// Keep a manager running for the cluster, or for each namespace with a context
    #[command(after_help = OPERATOR_EXAMPLES)]
    Operator(operator::Flags),
    /// Print the CustomResourceDefinitions
    #[command(after_help = CRDS_EXAMPLES)]
    Crds,
    /// List what is not supported in existing manifests
    #[command(after_help = CHECK_EXAMPLES)]
    Check(check::Flags),
    /// Serve a stand-in for Google's APIs on loopback
    #[command(after_help = MOCK_EXAMPLES)]
    Mock(mock::Flags),
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let CommandLine { command, verbosity } = CommandLine::parse();
    logging::init(verbosity);
    // It fails only if the embedding program has chosen a provider.
    let _ = google::crypto_provider().install_default();
    execute(command).unwrap_or_else(|error| {
        report(&error.to_string());
        ExitCode::FAILURE
    })
}

fn execute(command: Command) -> Outcome {
    // The work is waiting, and each further thread would keep a heap of its own.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let outcome = runtime.block_on(async {
        match command {
            Command::Manager(flags) => manager::run(flags).await,
            Command::Operator(flags) => operator::run(flags).await,
            Command::Crds => crds::run(),
            Command::Check(flags) => check::run(&flags),
            Command::Mock(flags) => mock::run(flags).await,
        }
    });
    runtime.shutdown_background();
    outcome
}

/// A token that SIGTERM and SIGINT cancel.
pub(crate) fn shutdown_signal() -> std::io::Result<CancellationToken> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let shutdown = CancellationToken::new();
    let token = shutdown.clone();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        token.cancel();
    });
    Ok(shutdown)
}
