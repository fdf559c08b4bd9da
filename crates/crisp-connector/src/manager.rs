//! The `manager` command: watches, a queue, and passes over the objects that are due.
//!
//! It needs to get, list and watch the seven kinds and those that references name, everywhere; its
//! Namespace, the ConfigConnector and its contexts. In its own scope it patches the seven kinds and
//! their status, creates core Events, and gets, lists, watches, creates and updates Secrets.

pub(crate) mod cache;
mod index;
mod queue;
mod watch;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::join_all;
use kube::Client;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use self::cache::{Cache, NAMESPACE, SECRET};
use self::queue::Queue;
use crate::cli::{Outcome, shutdown_signal};
use crate::google::{self, Endpoint};
use crate::kinds::KINDS;
use crate::model::Names;
use crate::observation::{Observation, Observer};
use crate::service::{self, Service};
use crate::{cluster, core_kinds, credentials};

#[derive(Debug, clap::Args)]
pub(crate) struct Flags {
    /// The cluster to serve. Without it, the one that this pod runs in
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Reconcile this namespace only
    #[arg(long, value_name = "NAMESPACE", value_parser = service::namespace)]
    scoped_namespace: Option<String>,
    /// Send every request for Google here, and do not look for credentials
    #[arg(long, value_name = "URL")]
    gcp_endpoint: Option<Endpoint>,
    #[command(flatten)]
    credentials: credentials::Flags,
    #[command(flatten)]
    service: service::Flags,
}

pub(crate) async fn run(flags: Flags) -> Outcome {
    let shutdown = shutdown_signal()?;
    let client = cluster::connect(flags.kubeconfig.as_deref()).await?;
    let credentials = flags.credentials.open(flags.gcp_endpoint.is_none())?;
    let lease = service::manager_name(flags.scoped_namespace.as_deref());
    let service = Service::start(flags.service, &client, &lease).await?;
    let observer = service.observer();
    let google = google::Client::new(flags.gcp_endpoint, credentials, Arc::clone(&observer))?;
    let work = Manager::serve(client, google, flags.scoped_namespace, observer, shutdown.clone());
    service.lead(&shutdown, work).await
}

/// What all passes share.
pub(crate) struct Manager {
    pub(crate) client: Client,
    pub(crate) google: google::Client,
    pub(crate) cache: Mutex<Cache>,
    pub(crate) observer: Observer,
    /// The one namespace that it serves, unless it serves them all.
    pub(crate) scope: Option<String>,
    /// The kinds that are watched because a reference has named one.
    referenced: Mutex<HashSet<&'static Names>>,
}

impl Manager {
    /// Reconciles until `shutdown`, then gives the running passes a few seconds to end. Dropping
    /// the future stops them at once, which is as safe as a crash.
    pub(crate) async fn serve(
        client: Client,
        google: google::Client,
        scope: Option<String>,
        observer: Observer,
        shutdown: CancellationToken,
    ) {
        let (queue, waker) = Queue::new();
        let cache = Mutex::new(Cache::new(scope.clone(), waker));
        let referenced = Mutex::default();
        let manager = Arc::new(Self { client, google, cache, observer, scope, referenced });
        // A pass that knew only part of the cluster could miss a pause or a rival.
        if shutdown.run_until_cancelled(manager.watch_all()).await.is_some() {
            (manager.observer)(Observation::Synced);
            tracing::info!(namespace = manager.scope, "reconciling");
            queue.run(manager, shutdown).await;
        }
    }

    /// Returns once each kind has been listed.
    async fn watch_all(self: &Arc<Self>) {
        let scope = self.scope.as_deref();
        let mut watched = vec![
            (&NAMESPACE, None, scope),
            (&SECRET, scope, None),
            (&core_kinds::CONNECTOR, None, Some(core_kinds::CONNECTOR_NAME)),
            (&core_kinds::CONTEXT, scope, Some(core_kinds::CONTEXT_NAME)),
        ];
        watched.extend(KINDS.iter().map(|kind| (kind.names, None, None)));
        let start = |(names, namespace, name)| watch::start(self, names, namespace, name);
        join_all(Vec::from_iter(watched.into_iter().map(start))).await;
    }

    /// Lets changes to objects of another controller's kind wake those that refer to them.
    pub(crate) fn watch_referenced(self: &Arc<Self>, names: &'static Names) {
        if self.referenced.lock().insert(names) {
            drop(watch::start(self, names, None, None));
        }
    }
}
