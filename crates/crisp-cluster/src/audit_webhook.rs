//! The audit webhook, whose address and credentials are written as a kubeconfig.

use std::path::Path;
use std::time::Duration;

use crisp_kubeconfig::{config_from_file, describe};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::uri::PathAndQuery;
use http::{Request, StatusCode, Uri};
use tokio::time::timeout;

use crate::{Cluster, ConnectError};

const POST_TIMEOUT: Duration = Duration::from_secs(30);

/// A server that takes audit events.
#[derive(Clone)]
pub struct AuditWebhook {
    server: Cluster,
    /// Apart from the server's address, to which the client would add a slash.
    path: PathAndQuery,
}

impl AuditWebhook {
    /// The server of the current context of the kubeconfig at `path`. Nothing is contacted yet.
    pub async fn from_kubeconfig(path: &Path) -> Result<Self, ConnectError> {
        let failure = |cause| ConnectError::in_file(path, cause);
        let mut config = config_from_file(path).await?;
        let (mut url, root) = (config.cluster_url.into_parts(), PathAndQuery::from_static("/"));
        let path = url.path_and_query.replace(root.clone()).unwrap_or(root);
        config.cluster_url = Uri::from_parts(url).map_err(|cause| failure(cause.to_string()))?;
        // The caller has a backoff of its own.
        config.default_retry = false;
        Ok(Self { server: Cluster::new(config).map_err(failure)?, path })
    }

    /// The error says why no answer came.
    pub async fn post(self, json: Vec<u8>) -> Result<StatusCode, String> {
        let request = Request::post(self.path)
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "application/json");
        let request = request.body(json.into()).map_err(|cause| cause.to_string())?;
        match timeout(POST_TIMEOUT, self.server.client.send(request)).await {
            Ok(Ok(response)) => Ok(response.status()),
            Ok(Err(error)) => Err(format!("the webhook cannot be reached: {}", describe(&error))),
            Err(_) => Err(format!("the webhook did not answer within {POST_TIMEOUT:?}")),
        }
    }
}
