//! Puts metrics, traces and audit together from their flags.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use crisp_cluster::AuditWebhook;
use crisp_observe::{Audit, ConfigError, Metrics, Policy, Subscribers, Telemetry};
use crisp_store::Catalogue;
use tokio::time::timeout;

use super::ServeError;
use super::audit_flags::AuditFlags;
use super::flag_forms::{FlagForms, PathFlag};
use crate::logging::LogFormat;

/// How long a shutdown waits for a webhook or a collector that does not answer.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, Args)]
#[command(next_help_heading = "Logs and traces")]
pub(super) struct TelemetryFlags {
    /// How the log on standard error is written
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub(super) logging_format: LogFormat,
    /// Export spans as this TracingConfiguration says
    #[arg(long, path = "FILE")]
    tracing_config_file: PathFlag,
    #[command(flatten)]
    audit: AuditFlags,
}

pub(super) async fn start(
    flags: &TelemetryFlags,
    catalogue: &Arc<Catalogue>,
) -> Result<Arc<Telemetry>, ServeError> {
    let (metrics, mut subscribers) = (Arc::new(Metrics::new()?), Subscribers::default());
    subscribers.audit = audit(&flags.audit, &metrics).await?.map(Arc::new);
    if let Some(path) = flags.tracing_config_file.get() {
        add_tracer(&mut subscribers, path)?;
    }
    Ok(Arc::new(Telemetry::new(Arc::clone(catalogue), metrics, subscribers)))
}

pub(super) async fn flush(telemetry: &Telemetry) {
    if timeout(FLUSH_TIMEOUT, telemetry.flush()).await.is_err() {
        tracing::error!("stopping with audit events or spans that could not be delivered");
    }
}

#[cfg(feature = "traces")]
fn add_tracer(subscribers: &mut Subscribers, path: &Path) -> Result<(), ServeError> {
    let configuration = read(path, crisp_observe::TracingConfiguration::parse)?;
    subscribers.tracer = Some(Arc::new(crisp_observe::Tracer::start(configuration)));
    Ok(())
}

#[cfg(not(feature = "traces"))]
fn add_tracer(_: &mut Subscribers, _: &Path) -> Result<(), ServeError> {
    tracing::warn!("--tracing-config-file has no effect: this build lacks the feature `traces`");
    Ok(())
}

async fn audit(flags: &AuditFlags, metrics: &Metrics) -> Result<Option<Audit>, ServeError> {
    let (log, webhook) = (flags.audit_log_path.get(), flags.audit_webhook_config_file.get());
    let policy = flags.audit_policy_file.get().map(|path| read(path, Policy::parse)).transpose()?;
    let mut audit = match (policy, log.or(webhook)) {
        (Some(policy), Some(_)) => Audit::new(policy, metrics),
        (None, None) => return Ok(None),
        (Some(_), None) => {
            tracing::warn!(
                "nothing is audited: the policy needs --audit-log-path or \
                 --audit-webhook-config-file"
            );
            return Ok(None);
        }
        (None, Some(_)) => {
            tracing::warn!("nothing is audited: there is no --audit-policy-file");
            return Ok(None);
        }
    };
    if let Some((path, target)) = log.zip(flags.log_target()) {
        let opened = audit.add_log(target, flags.audit_log_format, flags.backends.log);
        opened.map_err(ServeError::file("open the audit log", path))?;
    }
    if let Some(path) = webhook {
        let webhook = AuditWebhook::from_kubeconfig(path).await?;
        audit.add_webhook(
            Box::new(move |json| Box::pin(webhook.clone().post(json))),
            flags.audit_webhook_initial_backoff,
            flags.backends.webhook,
        );
    }
    Ok(Some(audit))
}

fn read<T>(path: &Path, parse: fn(&[u8]) -> Result<T, ConfigError>) -> Result<T, ServeError> {
    let bytes = crisp_files::read(path).map_err(ServeError::file("read", path))?;
    parse(&bytes).map_err(|cause| ServeError::Config { path: path.to_owned(), cause })
}
