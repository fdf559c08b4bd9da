//! What a manager and the operator share as processes: a lease, health checks and metrics.

mod listener;
mod metrics;

use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;

use crisp_lease::{ApiServer, Election};
use kube::Client;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use self::listener::Routes;
use self::metrics::Metrics;
use crate::cli::Outcome;
use crate::cluster::RequestError;
use crate::observation::Observer;

/// Where the operator, the managers and their leases are.
pub(crate) const SYSTEM_NAMESPACE: &str = "cnrm-system";

#[derive(Debug, clap::Args)]
#[group(id = "service")]
pub(crate) struct Flags {
    /// Work only while holding a Lease, and exit on losing it
    #[arg(long)]
    enable_leader_election: bool,
    /// The Lease's name [default: that of the Deployment which the command runs in]
    #[arg(long, value_name = "NAME", requires = "enable_leader_election", value_parser = lease_name)]
    leader_election_name: Option<String>,
    /// The Lease's namespace [default: cnrm-system]
    #[arg(long, value_name = "NAME", requires = "enable_leader_election", value_parser = namespace)]
    leader_election_namespace: Option<String>,
    /// Serve /healthz and /readyz there; :PORT is every address
    #[arg(long, value_name = "IP:PORT", value_parser = listener::parse_address)]
    health_probe_bind_address: Option<SocketAddr>,
    /// Serve /metrics there; :PORT is every address
    #[arg(long, value_name = "IP:PORT", value_parser = listener::parse_address)]
    metrics_bind_address: Option<SocketAddr>,
}

pub(crate) fn namespace(text: &str) -> Result<String, &'static str> {
    let is_name = crisp_api::names::is_dns_label(text);
    is_name.then(|| text.to_owned()).ok_or("write a namespace's name, such as team-a")
}

fn lease_name(name: &str) -> Result<String, &'static str> {
    let is_valid = crisp_api::names::is_dns_subdomain(name);
    is_valid.then(|| name.to_owned()).ok_or("use lowercase letters, digits, - and .")
}

/// The name of a manager's Deployment, and of its lease.
pub(crate) fn manager_name(namespace: Option<&str>) -> String {
    format!("crisp-connector-manager{}", namespace.map(|it| format!("-{it}")).unwrap_or_default())
}

pub(crate) struct Service {
    election: Option<Election>,
    metrics: Arc<Metrics>,
}

impl Service {
    /// Opens the listeners that `flags` ask for.
    pub(crate) async fn start(flags: Flags, client: &Client, lease: &str) -> Result<Self, String> {
        let metrics = Arc::new(Metrics::new().map_err(|error| error.to_string())?);
        metrics.set_leading(!flags.enable_leader_election);
        let (health, scrape) = (flags.health_probe_bind_address, flags.metrics_bind_address);
        let mut addresses: Vec<_> = health.into_iter().chain(scrape).collect();
        addresses.dedup();
        for address in addresses {
            let routes =
                Routes { health: health == Some(address), metrics: scrape == Some(address) };
            listener::start(address, routes, Arc::clone(&metrics)).await?;
        }
        let election = flags.enable_leader_election.then(|| {
            let describe = |error| RequestError::from(error).message;
            let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "crisp-connector".to_owned());
            Election::new(
                ApiServer { client: client.clone(), describe },
                flags.leader_election_namespace.as_deref().unwrap_or(SYSTEM_NAMESPACE),
                flags.leader_election_name.as_deref().unwrap_or(lease),
                format!("{host}_{}", uuid::Uuid::new_v4()),
            )
        });
        Ok(Self { election, metrics })
    }

    pub(crate) fn observer(&self) -> Observer {
        let metrics = Arc::clone(&self.metrics);
        Arc::new(move |observation| metrics.observe(observation))
    }

    /// Runs `work`, which must end after `shutdown`, once the lease is ours. The lease is released
    /// only when it has ended. If the lease is lost, the process must end: others may begin 5 s later.
    pub(crate) async fn lead(
        self,
        shutdown: &CancellationToken,
        work: impl Future<Output = ()>,
    ) -> Outcome {
        let Some(election) = self.election else {
            work.await;
            return Ok(ExitCode::SUCCESS);
        };
        let lease = election.lease().to_owned();
        tracing::info!(%lease, "waiting for the lease");
        let ((announce, mut leads), done) = (watch::channel(false), CancellationToken::new());
        let contest = tokio::spawn(election.run(done.clone().cancelled_owned(), move |leading| {
            self.metrics.set_leading(leading);
            announce.send_replace(leading);
        }));
        if shutdown.run_until_cancelled(leads.changed()).await.is_some() {
            tokio::select! {
                biased;
                _ = leads.changed() => {
                    return Err(format!("lost the lease {lease}; stopping, so that no two work at once").into());
                }
                () = work => {}
            }
        }
        done.cancel();
        contest.await?;
        Ok(ExitCode::SUCCESS)
    }
}
