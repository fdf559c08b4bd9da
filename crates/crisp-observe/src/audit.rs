//! Audit events, by the API server's policy files and in its format.

mod backend;
mod event;
mod log_file;
mod policy;
mod record;
mod webhook;

use std::io;
use std::time::Duration;

use futures_util::future::join_all;

use self::backend::Backend;
pub use self::backend::{BackendOptions, LogFormat, Mode, Truncation};
use self::log_file::Log;
pub use self::log_file::{LogTarget, Rotation};
pub use self::policy::Policy;
pub(crate) use self::record::AuditedRequest;
pub use self::webhook::Post;
use self::webhook::Webhook;
use crate::Metrics;
use crate::metrics::AuditSeries;

/// A policy, and where its events go.
pub struct Audit {
    policy: Policy,
    backends: Vec<Backend>,
    series: AuditSeries,
}

impl Audit {
    pub fn new(policy: Policy, metrics: &Metrics) -> Self {
        Self { policy, backends: Vec::new(), series: metrics.audit.clone() }
    }

    /// Also writes events as lines. It needs a Tokio runtime.
    pub fn add_log(
        &mut self,
        target: LogTarget,
        format: LogFormat,
        options: BackendOptions,
    ) -> io::Result<()> {
        let lost = self.series.errors.with_label_values(&["log"]);
        let backend =
            Backend::start("audit events for the log", format, options, lost, Log::open(target)?);
        self.backends.push(backend);
        Ok(())
    }

    /// Also posts events, as an `EventList`. It needs a Tokio runtime.
    pub fn add_webhook(&mut self, post: Post, initial_backoff: Duration, options: BackendOptions) {
        let (lost, sink) =
            (self.series.errors.with_label_values(&["webhook"]), Webhook { post, initial_backoff });
        self.backends.push(Backend::start(
            "audit events for the webhook",
            LogFormat::Json,
            options,
            lost,
            sink,
        ));
    }

    pub(crate) async fn flush(&self) {
        join_all(self.backends.iter().map(|backend| backend.queue.flush())).await;
    }
}
