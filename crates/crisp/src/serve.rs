//! `crisp serve`: puts the server together, runs it, and shuts it down in order.

mod admission;
mod audit_flags;
mod ca_bundle;
mod certificate;
mod client_trust;
mod complaint;
mod controller;
mod controller_flags;
mod credential_flags;
mod delegation;
mod dsn;
mod error;
mod fairness;
mod files;
mod fingerprint;
mod flag_forms;
mod flags;
mod idle_flags;
mod inert_flags;
mod leadership;
mod listener;
mod mode;
mod references;
mod self_signed;
mod standalone;
mod states;
mod sync;
mod tables;
mod telemetry;
mod tree;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use crisp_cluster::{SecretRules, Secrets};
use crisp_observe::Telemetry;
use crisp_server::{Api, ApiOptions, Health, Server, ServerConfig};
use crisp_sql::Dsn;
use crisp_store::{Catalogue, CatalogueOptions};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

pub(crate) use self::certificate::CERTIFICATE_FILE;
pub(crate) use self::credential_flags::TOKEN_FILE_DIR;
pub(crate) use self::error::ServeError;
pub(crate) use self::files::{claim_folder, write_private};
pub(crate) use self::flags::Flags;
pub(crate) use self::references::define_from_environment;
pub(crate) use self::standalone::Access;

use self::certificate::Certificate;
use self::client_trust::ClientTrust;
use self::controller::Controller;
use self::delegation::Delegation;
use self::dsn::DsnSource;
use self::flag_forms::items;
use self::leadership::Leadership;
use self::mode::Mode;
use self::sync::Syncer;
use self::tree::Readings;
use crate::{Registry, logging, process};

/// How often certificates and CAs are looked at.
const FILE_POLL_INTERVAL: Duration = Duration::from_secs(1);
const CLOSE_WATCHES_INTERVAL: Duration = Duration::from_millis(200);
pub(crate) const CLOSE_POOLS_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) fn run(flags: &Flags, registry: &Registry) -> ExitCode {
    logging::init(logging::level(flags.verbosity), flags.telemetry.logging_format);
    process::run(async |mut signals| {
        let Some(started) = signals.interrupt(Running::start(flags, registry)).await else {
            return Ok(());
        };
        let mut running = started?;
        if let Some(failure) = signals.interrupt(running.failure()).await {
            signals.interrupt(running.shut_down()).await;
            return Err(failure);
        }
        tracing::info!("shutting down; a second signal ends the process at once");
        signals.interrupt(running.shut_down()).await.ok_or(ServeError::Interrupted)
    })
}

/// A server that has loaded its projections.
pub(crate) struct Running {
    /// Set if it is standalone.
    pub(crate) access: Option<Access>,
    server: Server,
    health: Arc<Health>,
    catalogue: Arc<Catalogue>,
    telemetry: Arc<Telemetry>,
    /// They keep projections, Secrets and certificates fresh.
    followers: JoinSet<()>,
    /// They write statuses, APIServices and the webhook's configuration.
    writers: JoinSet<()>,
    leadership: Leadership,
    shutdown_delay: Duration,
}

impl Running {
    async fn start(flags: &Flags, registry: &Registry) -> Result<Self, ServeError> {
        if flags.tables.names_database() {
            check(flags, true)?;
            let (dsn, readings) = tables::read(flags, registry).await?;
            return Self::assemble(flags, registry, None, DsnSource::Fixed(dsn), readings).await;
        }
        let delegation = Delegation::discover(&flags.cluster).await?;
        check(flags, delegation.is_none())?;
        let dsns = match &delegation {
            _ if flags.projections.local_dsn_from_env => DsnSource::Environment,
            Some(delegation) => {
                let rules = SecretRules {
                    namespaces: flags.projections.secret_namespaces(),
                    require_opt_in: flags.projections.require_datasource_optin,
                };
                DsnSource::Secrets(Box::new(Secrets::watch(&delegation.main, rules)))
            }
            None => {
                return Err(ServeError::Flags(
                    "there is no cluster to read Secrets from; \
                     pass --local-dsn-from-env to take DSNs from the environment, or --kubeconfig",
                ));
            }
        };
        let readings = read_projections(flags, registry, delegation.is_none())?;
        Self::assemble(flags, registry, delegation, dsns, readings).await
    }

    /// Serves one database with no cluster, even in a pod.
    pub(crate) async fn start_alone(
        flags: &Flags,
        registry: &Registry,
        dsn: Dsn,
    ) -> Result<Self, ServeError> {
        let readings = read_projections(flags, registry, true)?;
        Self::assemble(flags, registry, None, DsnSource::Fixed(dsn), readings).await
    }

    async fn assemble(
        flags: &Flags,
        registry: &Registry,
        delegation: Option<Delegation>,
        dsns: DsnSource,
        readings: Readings,
    ) -> Result<Self, ServeError> {
        let standalone = delegation.is_none();
        let election = flags.leader.election(delegation.as_ref().map(|found| &found.main))?;
        let client_trust =
            ClientTrust::load(flags, delegation.as_ref().map(|found| &found.authentication))
                .await?;
        let listener = listener::listen(&flags.serving, standalone)?;
        let address = listener.local_addr()?;
        let (certificate, mode) = match delegation {
            Some(delegation) => (
                Certificate::load(&flags.serving, flags.serving.cert_dir.get())?,
                Mode::Delegated(delegation.into()),
            ),
            None => {
                let folder = standalone::cert_dir(&flags.serving)?;
                let certificate = Certificate::load(&flags.serving, Some(&folder))?;
                let access =
                    Access::prepare(&folder, listener::reachable(address), certificate.chain())?;
                (certificate, Mode::Standalone(access))
            }
        };

        let options = CatalogueOptions {
            max_open_connections: flags.projections.max_open_conns_per_datasource,
            group_suffixes: items(&flags.projections.projection_group_suffixes),
            is_standalone: matches!(mode, Mode::Standalone(_)),
        };
        let catalogue =
            Catalogue::new(registry.pools(&flags.credentials.token_file_dirs()), options);
        let telemetry = telemetry::start(&flags.telemetry, &catalogue).await?;
        let health = Arc::new(Health::new(flags.projections.require_all_projections));
        let (authentication, authorization) = mode.checks(flags, Arc::clone(&client_trust.trust));
        let min_request_timeout = Duration::from_secs(flags.limits.min_request_timeout);
        let options = ApiOptions { standalone, min_request_timeout };
        let api = Api::new(Arc::clone(&catalogue), authorization.clone(), options);
        let controller = Controller::new(flags, mode.cluster(), &certificate)?;
        let limits = flags.limits.limits();
        let mut config = ServerConfig {
            certificate: Arc::clone(&certificate.serving),
            tls: flags.serving.tls(),
            authentication,
            authorization,
            flow_control: flags.fairness.flow_control(mode.cluster(), &limits).await?,
            limits,
            health: Arc::clone(&health),
            handler: Arc::new(mode.admit(flags, api)),
            observer: Some(telemetry.clone()),
            shutdown_send_retry_after: flags.limits.shutdown_send_retry_after,
        };
        controller.add_webhook(flags, &mut config, &catalogue, &dsns);
        // Liveness is answered while the first sync waits for slow databases.
        let server = Server::start(listener, config)
            .map_err(|cause| ServeError::Tls { what: "the --tls flags".to_owned(), cause })?;
        let sources = controller.sources(readings, dsns);
        let syncer = Syncer::start(Arc::clone(&catalogue), Arc::clone(&health), sources).await;

        let access = match mode {
            Mode::Standalone(access) => Some(access),
            Mode::Delegated(_) => None,
        };
        if let Some(access) = &access {
            access.write_kubeconfig(certificate.chain())?;
            tracing::info!("standalone; use kubectl --kubeconfig={}", access.kubeconfig.display());
        }
        tracing::info!("serving on https://{address}");
        let leadership = Leadership::contend(election, &catalogue, telemetry.registry());
        let mut followers = JoinSet::new();
        followers.spawn(states::follow(
            Arc::clone(&telemetry),
            syncer.reports(),
            controller.unrouted(),
        ));
        let writers = controller.start_writing(syncer.reports());
        followers.spawn(syncer.follow());
        followers.spawn(client_trust.follow());
        followers.spawn(certificate::follow(certificate, access.clone()));
        let shutdown_delay = flags.limits.shutdown_delay_duration;
        Ok(Self {
            access,
            server,
            health,
            catalogue,
            telemetry,
            followers,
            writers,
            leadership,
            shutdown_delay,
        })
    }

    /// Waits for a task to panic. The replica would then look ready,
    /// and serve what is no longer true.
    async fn failure(&mut self) -> ServeError {
        loop {
            tokio::select! {
                Some(ended) = self.followers.join_next() => if ended.is_err() { break },
                Some(ended) = self.writers.join_next() => if ended.is_err() { break },
                else => std::future::pending().await,
            }
        }
        ServeError::TaskFailed
    }

    /// Fails readiness, serves on for the delay, drains, and only then closes the pools.
    pub(crate) async fn shut_down(mut self) {
        self.health.begin_shutdown();
        // An uninstall deletes what they would make again.
        self.writers.shutdown().await;
        sleep(self.shutdown_delay).await;
        self.leadership.resign();
        self.followers.shutdown().await;
        // A watch that was being admitted when the drain began opens after the first call.
        let close_watches = async {
            loop {
                self.catalogue.close_watches();
                sleep(CLOSE_WATCHES_INTERVAL).await;
            }
        };
        tokio::select! {
            biased;
            () = self.server.drain() => {}
            () = close_watches => {}
        }
        telemetry::flush(&self.telemetry).await;
        let _ = timeout(CLOSE_POOLS_TIMEOUT, self.catalogue.pools().close()).await;
        self.leadership.released().await;
    }
}

/// Refuses flags that cannot work, and logs those that do nothing.
fn check(flags: &Flags, standalone: bool) -> Result<(), ServeError> {
    flags.admission.check(standalone)?;
    if standalone
        && flags.projections.projection_dir.get().is_none()
        && !flags.tables.names_database()
    {
        return Err(ServeError::Flags(
            "there is nothing to serve; pass --projection-dir or --dsn, or try `crisp demo`",
        ));
    }
    flags.inert.log();
    if standalone && flags.cluster.authorization_always_allow_paths.is_some() {
        tracing::warn!(
            "--authorization-always-allow-paths has no effect standalone: \
             only the health paths are open"
        );
    }
    idle_flags::log(flags, standalone);
    Ok(())
}

fn read_projections(
    flags: &Flags,
    registry: &Registry,
    standalone: bool,
) -> Result<Readings, ServeError> {
    let readings = match flags.projections.projection_dir.get() {
        Some(root) => tree::follow(root.to_owned(), registry.capabilities())?,
        None => watch::channel(Arc::default()).1,
    };
    if readings.borrow().is_empty() {
        if !flags.projections.watch_projections {
            return Err(ServeError::Flags(
                "--watch-projections=false needs a --projection-dir that holds a projection",
            ));
        }
        if standalone {
            tracing::warn!("there is no projection to serve yet");
        }
    }
    Ok(readings)
}
