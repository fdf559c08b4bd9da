//! The connection to an API server.

use std::error::Error;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config};

const SERVICE_ACCOUNT_TOKEN: &str = "/var/run/secrets/kubernetes.io/serviceaccount/token";
/// For one request, retries included.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// Why a cluster's address or credentials cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    #[error("cannot use the kubeconfig {}: {cause}", path.display())]
    Kubeconfig { path: PathBuf, cause: String },
    #[error("cannot use the pod's service account: {0}")]
    ServiceAccount(String),
}

/// Why the API server did not answer a request, or refused it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct RequestError {
    message: String,
    /// Of the API server's refusal.
    code: Option<u16>,
}

impl RequestError {
    pub(crate) fn is_forbidden(&self) -> bool {
        self.code == Some(403)
    }

    pub(crate) fn is_not_found(&self) -> bool {
        self.code == Some(404)
    }

    pub(crate) fn is_conflict(&self) -> bool {
        self.code == Some(409)
    }
}

impl From<kube::Error> for RequestError {
    fn from(error: kube::Error) -> Self {
        let code = if let kube::Error::Api(status) = &error { Some(status.code) } else { None };
        let message = match error {
            kube::Error::Api(status) => status.message,
            // The parser's message may quote the answer, which may be a Secret.
            kube::Error::SerdeError(_) => {
                "the API server's answer is not what was asked for".to_owned()
            }
            other => {
                let root =
                    std::iter::successors(Some(&other as &dyn Error), |&error| error.source())
                        .last();
                format!("the API server cannot be reached: {}", root.unwrap_or(&other))
            }
        };
        Self { message, code }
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
        let failure = |cause| ConnectError::Kubeconfig { path: path.to_owned(), cause };
        Self::new(Self::read_kubeconfig(path).await?).map_err(failure)
    }

    pub(crate) async fn read_kubeconfig(path: &Path) -> Result<Config, ConnectError> {
        let failure = |cause| ConnectError::Kubeconfig { path: path.to_owned(), cause };
        let describe = |error| {
            failure(match error {
                KubeconfigError::ReadConfig(cause, _) => cause.to_string(),
                // The parser's message quotes lines of the file, tokens included.
                KubeconfigError::Parse(cause) => match cause.location() {
                    Some(place) => format!("line {} is not what a kubeconfig holds", place.line()),
                    None => "it is not a kubeconfig".to_owned(),
                },
                other => other.to_string(),
            })
        };
        let kubeconfig = Kubeconfig::read_from(path).map_err(describe)?;
        Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default())
            .await
            .map_err(describe)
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

    pub(crate) fn new(mut config: Config) -> Result<Self, String> {
        // As in Go, a proxy never stands between a process and its own machine.
        let host = config.cluster_url.host().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
        {
            config.proxy_url = None;
        }
        Client::try_from(config).map(|client| Self { client }).map_err(|cause| cause.to_string())
    }
}

/// The answer to `request`, if it comes in time.
pub(crate) async fn ask<T>(
    request: impl Future<Output = kube::Result<T>>,
) -> Result<T, RequestError> {
    match tokio::time::timeout(REQUEST_TIMEOUT, request).await {
        Ok(answer) => Ok(answer?),
        Err(_) => {
            let message = format!("the API server did not answer within {REQUEST_TIMEOUT:?}");
            Err(RequestError { message, code: None })
        }
    }
}
