//! Keeps the trusted client CAs equal to the flags' files and, for what they leave out,
//! the cluster's.

use std::path::Path;
use std::sync::Arc;

use crisp_cluster::{Cluster, PublishedTrust};
use crisp_server::{FrontProxyConfig, Trust, TrustConfig};
use tokio::sync::watch;
use tokio::time::sleep;

use super::complaint::Complaint;
use super::flag_forms::items;
use super::flags::{ClientCertificateFlags, Flags};
use super::{FILE_POLL_INTERVAL, ServeError, files};

pub(super) struct ClientTrust {
    pub(super) trust: Arc<Trust>,
    flags: ClientCertificateFlags,
    lookup: Option<PublishedTrust>,
    published: TrustConfig,
    applied: TrustConfig,
}

impl ClientTrust {
    pub(super) async fn load(flags: &Flags, cluster: Option<&Cluster>) -> Result<Self, ServeError> {
        let given = &flags.client_certificates;
        let has_front_proxy = given.requestheader_client_ca_file.get().is_some();
        let complete = has_front_proxy && given.client_ca_file.get().is_some();
        let lookup = cluster
            .filter(|_| !complete && !flags.cluster.authentication_skip_lookup)
            .map(PublishedTrust::new);
        let published = match &lookup {
            Some(lookup) => match lookup.read().await {
                Err(cause) if flags.cluster.authentication_tolerate_lookup_failure => {
                    tracing::warn!("{cause}; going on without the cluster's client CAs for now");
                    TrustConfig::default()
                }
                read => read?,
            },
            None => TrustConfig::default(),
        };
        let mut this = Self {
            trust: Arc::default(),
            flags: given.clone(),
            lookup,
            published,
            applied: TrustConfig::default(),
        };
        this.apply()?;
        if cluster.is_some() && this.applied.front_proxy.is_none() {
            tracing::warn!(
                "no front-proxy CA is known, so requests through the aggregator get 401"
            );
        }
        Ok(this)
    }

    /// Applies every change, for ever.
    pub(super) async fn follow(mut self) {
        let (publish, mut published) = watch::channel(self.published.clone());
        let lookup = self.lookup.take();
        let watch_cluster = async {
            if let Some(lookup) = lookup {
                lookup.follow(|config| drop(publish.send_replace(config))).await;
            }
        };
        let apply = async {
            let mut complaint = Complaint::default();
            loop {
                tokio::select! {
                    _ = published.changed() => {
                        self.published = published.borrow_and_update().clone();
                    }
                    () = sleep(FILE_POLL_INTERVAL) => {}
                }
                if complaint.note(self.apply(), "keeping the client CAs as they were") == Some(true)
                {
                    tracing::info!("loaded new client CAs");
                }
            }
        };
        tokio::join!(watch_cluster, apply);
    }

    /// Says whether anything changed.
    fn apply(&mut self) -> Result<bool, ServeError> {
        let flags = &self.flags;
        let mut config = self.published.clone();
        if let Some(path) = flags.client_ca_file.get() {
            config.client_ca = Some(files::read(path)?);
        }
        if let Some(path) = flags.requestheader_client_ca_file.get() {
            config.front_proxy = Some(FrontProxyConfig {
                ca: files::read(path)?,
                allowed_names: items(&flags.requestheader_allowed_names),
                username_headers: items(&flags.requestheader_username_headers),
                uid_headers: items(&flags.requestheader_uid_headers),
                group_headers: items(&flags.requestheader_group_headers),
                extra_header_prefixes: items(&flags.requestheader_extra_headers_prefix),
            });
        }
        if config == self.applied {
            return Ok(false);
        }
        self.trust
            .set(&config)
            .map_err(|cause| ServeError::Tls { what: self.culprit(&config), cause })?;
        self.applied = config;
        Ok(true)
    }

    /// Names the half of `config` that cannot be used.
    fn culprit(&self, config: &TrustConfig) -> String {
        let source = |path: Option<&Path>| {
            path.map_or("the cluster".to_owned(), |path| path.display().to_string())
        };
        let clients_only = TrustConfig { client_ca: config.client_ca.clone(), front_proxy: None };
        match Trust::default().set(&clients_only) {
            Err(_) => format!("the client CA from {}", source(self.flags.client_ca_file.get())),
            Ok(()) => format!(
                "the front proxy from {}",
                source(self.flags.requestheader_client_ca_file.get())
            ),
        }
    }
}
