//! The connection to an API server.

use std::path::{Path, PathBuf};

use crisp_kubeconfig::{ConfigError, config_from_file, describe};
use kube::{Client, Config};

const SERVICE_ACCOUNT_TOKEN: &str = "/var/run/secrets/kubernetes.io/serviceaccount/token";

/// Why a cluster's address or credentials cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    #[error(transparent)]
    Kubeconfig(#[from] ConfigError),
    #[error("cannot use the pod's service account: {0}")]
    ServiceAccount(String),
}

impl ConnectError {
    pub(crate) fn in_file(path: impl Into<PathBuf>, cause: String) -> Self {
        ConfigError::File { path: path.into(), cause }.into()
    }
}

/// An API server and the credentials for it. Nothing is read from `$KUBECONFIG` or `~/.kube`,
/// so that crisp never joins a developer's cluster by accident.
#[derive(Clone)]
pub struct Cluster {
    pub(crate) client: Client,
}

impl Cluster {
    /// The current context of the kubeconfig at `path`. Nothing is contacted yet.
    pub async fn from_kubeconfig(path: &Path) -> Result<Self, ConnectError> {
        Self::new(config_from_file(path).await?).map_err(|cause| ConnectError::in_file(path, cause))
    }

    /// The cluster of the pod that this runs in, if it runs in one with a service account.
    pub fn from_service_account() -> Result<Option<Self>, ConnectError> {
        let in_a_pod =
            std::env::var_os("KUBERNETES_SERVICE_HOST").is_some_and(|host| !host.is_empty());
        if !in_a_pod || !Path::new(SERVICE_ACCOUNT_TOKEN).exists() {
            return Ok(None);
        }
        let config =
            Config::incluster().map_err(|cause| ConnectError::ServiceAccount(cause.to_string()))?;
        Self::new(config).map(Some).map_err(ConnectError::ServiceAccount)
    }

    pub(crate) fn new(config: Config) -> Result<Self, String> {
        Ok(Self { client: Client::try_from(config).map_err(|cause| describe(&cause))? })
    }
}
