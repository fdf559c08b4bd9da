//! The connection to an API server.

use std::error::Error;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kube::client::AuthError;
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
    fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    Unanswered,
    Refused { code: u16 },
    Undecodable,
}

impl RequestError {
    pub(crate) fn unanswered(within: Duration) -> Self {
        let message = format!("the API server did not answer within {within:?}");
        Self { message, fault: Fault::Unanswered }
    }

    pub(crate) fn is_forbidden(&self) -> bool {
        self.fault == Fault::Refused { code: 403 }
    }

    pub(crate) fn is_not_found(&self) -> bool {
        self.fault == Fault::Refused { code: 404 }
    }

    pub(crate) fn is_conflict(&self) -> bool {
        self.fault == Fault::Refused { code: 409 }
    }

    /// Whether someone must mend it, so that waiting for an answer is of no use.
    pub(crate) fn is_lasting(&self) -> bool {
        self.is_forbidden() || self.fault == Fault::Undecodable
    }
}

impl From<kube::Error> for RequestError {
    fn from(error: kube::Error) -> Self {
        let (fault, message) = match error {
            kube::Error::Api(status) => (Fault::Refused { code: status.code }, status.message),
            // The parser's message may quote the answer, which may be a Secret.
            kube::Error::SerdeError(_) => {
                (Fault::Undecodable, "the API server's answer is not what was asked for".to_owned())
            }
            other => {
                let cause = root_cause(&other);
                (Fault::Unanswered, format!("the API server cannot be reached: {cause}"))
            }
        };
        Self { message, fault }
    }
}

/// The innermost cause of a client's failure.
pub(crate) fn root_cause(error: &kube::Error) -> String {
    let causes = || std::iter::successors(Some(error as &dyn Error), |&error| error.source());
    let innermost = || causes().last().unwrap_or(error).to_string();
    causes().find_map(without_credentials).unwrap_or_else(innermost)
}

/// Other words for an error whose own would quote a proxy's password or a plugin's token.
fn without_credentials(error: &(dyn Error + 'static)) -> Option<String> {
    use kube::Error::{Auth, ProxyProtocolDisabled, ProxyProtocolUnsupported};
    let of_plugin = match error.downcast_ref() {
        Some(ProxyProtocolUnsupported { .. } | ProxyProtocolDisabled { .. }) => {
            return Some("proxy-url or HTTPS_PROXY must start with http:// or https://".to_owned());
        }
        Some(Auth(cause)) => cause,
        _ => error.downcast_ref()?,
    };
    matches!(of_plugin, AuthError::AuthExecRun { .. } | AuthError::AuthExecParse(_))
        .then(|| "the exec plugin gave no credential; run it by hand to see why".to_owned())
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
        // kubectl takes a bare host:port. With no sign of TLS, a guess could send a token in the clear.
        if config.cluster_url.scheme().is_none() {
            let uses_tls = config.root_cert.is_some() || config.accept_invalid_certs;
            let address = config.cluster_url.authority().filter(|_| uses_tls);
            config.cluster_url = (address.and_then(|it| format!("https://{it}").parse().ok()))
                .ok_or("its cluster's server must start with https:// or http://")?;
        }
        // As in Go, a proxy never stands between a process and its own machine.
        let host = config.cluster_url.host().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
        {
            config.proxy_url = None;
        }
        let client = Client::try_from(config)
            .map_err(|cause| without_credentials(&cause).unwrap_or_else(|| cause.to_string()))?;
        Ok(Self { client })
    }
}

/// The answer to `request`, if it comes in time.
pub(crate) async fn ask<T>(
    request: impl Future<Output = kube::Result<T>>,
) -> Result<T, RequestError> {
    match tokio::time::timeout(REQUEST_TIMEOUT, request).await {
        Ok(answer) => Ok(answer?),
        Err(_) => Err(RequestError::unanswered(REQUEST_TIMEOUT)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxys_password_is_not_quoted() {
        let proxy_url = Box::new("ftp://a:hunter2@proxy".parse().unwrap());
        let cause = root_cause(&kube::Error::ProxyProtocolUnsupported { proxy_url });
        assert!(cause.contains("proxy-url") && !cause.contains("hunter2"), "{cause}");
    }
}
