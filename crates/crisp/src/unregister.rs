//! `crisp unregister`: the chart's last hook, which removes what the server registered.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use crisp_api::duration;
use crisp_cluster::{Cluster, ConnectError, Leftovers, RequestError};
use tokio::time::{Instant, sleep};

use crate::console::{FAILED, UNUSABLE};
use crate::{logging, process};

const PAUSE: Duration = Duration::from_millis(500);
/// The hook's grants are new, and an APIService whose server has just gone keeps changing.
const ATTEMPTS: usize = 10;
/// The status that a shell gives to a command that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;

const EXAMPLE: &str = "\
Example:
  crisp unregister --service-name kube-crisp-apiserver --service-namespace kube-crisp \\
      --pod-selector app.kubernetes.io/name=crisp --pod-timeout 1m";

/// Delete the APIServices and webhook configuration that a removed server made
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLE)]
pub(crate) struct Args {
    /// The Service that they lead to
    #[arg(long, value_name = "NAME")]
    service_name: String,
    /// That Service's namespace
    #[arg(long, value_name = "NAME")]
    service_namespace: String,
    /// The labels of the server's pods, which could register again while they run
    #[arg(long, value_name = "SELECTOR")]
    pod_selector: String,
    /// How long to wait for those pods to end
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    pod_timeout: Duration,
    /// The cluster [default: the pod's own]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
enum UnregisterError {
    #[error("there is no cluster; pass --kubeconfig")]
    NoCluster,
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error(
        "{0}. Finish with: kubectl delete apiservices,validatingwebhookconfigurations \
         -l app.kubernetes.io/managed-by=kube-crisp"
    )]
    Request(#[from] RequestError),
    #[error("cannot start: {0}")]
    Process(#[from] io::Error),
}

impl process::Failure for UnregisterError {
    fn exit_status(&self) -> u8 {
        if matches!(self, Self::NoCluster | Self::Connect(_)) { UNUSABLE } else { FAILED }
    }
}

pub(crate) fn run(args: &Args) -> ExitCode {
    logging::init(logging::level(0), logging::LogFormat::Text);
    // As a container's first process, it gets only the signals that it listens for.
    let mut was_interrupted = false;
    let status = process::run(async |mut signals| {
        let outcome = signals.interrupt(unregister(args)).await;
        was_interrupted = outcome.is_none();
        outcome.unwrap_or(Ok(()))
    });
    if was_interrupted { ExitCode::from(INTERRUPTED) } else { status }
}

async fn unregister(args: &Args) -> Result<(), UnregisterError> {
    let cluster = match &args.kubeconfig {
        Some(path) => Cluster::from_kubeconfig(path).await?,
        None => Cluster::from_service_account()?.ok_or(UnregisterError::NoCluster)?,
    };
    let leftovers = Leftovers::of_service(&cluster, &args.service_namespace, &args.service_name);
    // Namespaces cannot finish deleting until this is done, so it does not wait for the pods.
    persist(async || leftovers.remove().await).await?;

    tracing::info!("waiting for the server's pods to end");
    let began = Instant::now();
    while persist(async || leftovers.any_pod_runs(&args.pod_selector).await).await? {
        if began.elapsed() >= args.pod_timeout {
            tracing::warn!("a pod has outlived its grace period; going on without it");
            break;
        }
        sleep(PAUSE).await;
    }
    for object in persist(async || leftovers.remove().await).await? {
        tracing::warn!(
            "the {object} leads to the removed Service, but crisp did not make it; \
             delete it yourself"
        );
    }
    Ok(())
}

async fn persist<T>(request: impl AsyncFn() -> Result<T, RequestError>) -> Result<T, RequestError> {
    for _ in 1..ATTEMPTS {
        if let Ok(answer) = request().await {
            return Ok(answer);
        }
        sleep(PAUSE).await;
    }
    request().await
}
