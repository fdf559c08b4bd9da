//! The client and front-proxy CAs that the API server publishes for aggregated servers.

use std::collections::BTreeMap;
use std::pin::pin;
use std::time::Duration;

use crisp_server::{FrontProxyConfig, TrustConfig};
use futures_util::StreamExt;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{Api, ListParams, WatchEvent, WatchParams};
use tokio::time::{sleep, timeout};

use crate::cluster::{Cluster, RequestError, ask};

const NAMESPACE: &str = "kube-system";
const NAME: &str = "extension-apiserver-authentication";
const WATCH_SECONDS: u32 = 240;
/// A watch that outlasts its own timeout is on a dead connection.
const WATCH_DEADLINE: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 15);
const REWATCH_AFTER: Duration = Duration::from_secs(2);

/// Why the published CAs cannot be had.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LookupError {
    #[error("cannot read the ConfigMap {NAMESPACE}/{NAME}: {0}")]
    Request(#[from] RequestError),
    #[error("{0} in the ConfigMap {NAMESPACE}/{NAME} is not a JSON array of strings")]
    Malformed(&'static str),
}

/// The ConfigMap `kube-system/extension-apiserver-authentication`.
pub struct PublishedTrust {
    api: Api<ConfigMap>,
}

impl PublishedTrust {
    pub fn new(cluster: &Cluster) -> Self {
        Self { api: Api::namespaced(cluster.client.clone(), NAMESPACE) }
    }

    /// What it says now. If it does not exist, no certificate is trusted.
    pub async fn read(&self) -> Result<TrustConfig, LookupError> {
        let config_map = ask(self.api.get_opt(NAME)).await?;
        parse(&config_map.and_then(|found| found.data).unwrap_or_default())
    }

    /// Calls `changed` with each version, for ever; a version may repeat. While the ConfigMap is
    /// unreadable or gone, `changed` is not called, so that the last version stays in force.
    pub async fn follow(&self, mut changed: impl FnMut(TrustConfig)) {
        let mut reported = None;
        loop {
            let failure =
                timeout(WATCH_DEADLINE, self.watch(&mut changed)).await.unwrap_or(Ok(())).err();
            if let Some(cause) = failure.as_ref().filter(|_| failure != reported) {
                tracing::warn!(%cause, "changes to the cluster's client CAs are not seen for now");
            }
            reported = failure;
            sleep(REWATCH_AFTER).await;
        }
    }

    async fn watch(&self, changed: &mut impl FnMut(TrustConfig)) -> Result<(), LookupError> {
        // A watch that starts with the current state fails on etcd 3.4, so a list comes first.
        let only_ours = format!("metadata.name={NAME}");
        let list = ask(self.api.list(&ListParams::default().fields(&only_ours))).await?;
        for found in list.items {
            changed(parse(&found.data.unwrap_or_default())?);
        }
        let version = list.metadata.resource_version.unwrap_or_default();
        let parameters = WatchParams::default().fields(&only_ours).timeout(WATCH_SECONDS);
        let mut events = pin!(ask(self.api.watch(&parameters, &version)).await?);
        while let Some(event) = events.next().await {
            match event.map_err(RequestError::from)? {
                WatchEvent::Added(found) | WatchEvent::Modified(found) => {
                    changed(parse(&found.data.unwrap_or_default())?)
                }
                WatchEvent::Deleted(_) | WatchEvent::Bookmark(_) => {}
                WatchEvent::Error(status) => {
                    return Err(RequestError::from(kube::Error::Api(status)).into());
                }
            }
        }
        Ok(())
    }
}

fn parse(data: &BTreeMap<String, String>) -> Result<TrustConfig, LookupError> {
    let text = |key| data.get(key).filter(|text| !text.trim().is_empty());
    let list = |key| match text(key) {
        Some(json) => serde_json::from_str::<Option<Vec<String>>>(json)
            .map(Option::unwrap_or_default)
            .map_err(|_| LookupError::Malformed(key)),
        None => Ok(Vec::new()),
    };
    let front_proxy = match text("requestheader-client-ca-file") {
        Some(ca) => Some(FrontProxyConfig {
            ca: ca.clone(),
            allowed_names: list("requestheader-allowed-names")?,
            username_headers: list("requestheader-username-headers")?,
            uid_headers: list("requestheader-uid-headers")?,
            group_headers: list("requestheader-group-headers")?,
            extra_header_prefixes: list("requestheader-extra-headers-prefix")?,
        }),
        None => None,
    };
    Ok(TrustConfig { client_ca: text("client-ca-file").cloned(), front_proxy })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unreadable_allowed_names_are_not_taken_for_any_name() {
        let data = [
            ("requestheader-client-ca-file", "PEM"),
            ("requestheader-allowed-names", "front-proxy"),
        ];
        let data = data.map(|(key, value)| (key.to_owned(), value.to_owned())).into();
        assert_eq!(parse(&data), Err(LookupError::Malformed("requestheader-allowed-names")));
    }
}
