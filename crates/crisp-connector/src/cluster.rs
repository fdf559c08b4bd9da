//! The connection to the API server.

use std::path::Path;
use std::time::Duration;

use crisp_kubeconfig::{config_from_file, describe};
use kube::api::ApiResource;
use kube::runtime::watcher;
use kube::{Api, Client, Config, Resource};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

/// A client for the kubeconfig's current context or, without one, for the pod's cluster. Nothing
/// is read from `$KUBECONFIG` or `~/.kube`, so that no cluster is reconciled by accident.
pub(crate) async fn connect(kubeconfig: Option<&Path>) -> Result<Client, String> {
    let config = match kubeconfig {
        Some(path) => config_from_file(path).await.map_err(|error| error.to_string())?,
        None => Config::incluster().map_err(|cause| {
            format!(
                "cannot use a pod's service account ({cause}); outside a pod, give --kubeconfig"
            )
        })?,
    };
    crisp_kubeconfig::client(config).map_err(|error| error.to_string())
}

/// One namespace's objects of a kind, or all of them.
pub(crate) fn api<K>(client: &Client, resource: &ApiResource, namespace: Option<&str>) -> Api<K>
where
    K: Resource<DynamicType = ApiResource, Scope = kube::core::DynamicResourceScope>,
{
    match namespace {
        Some(namespace) => Api::namespaced_with(client.clone(), namespace, resource),
        None => Api::all_with(client.clone(), resource),
    }
}

/// Why the API server refused a request, or gave no answer. It quotes no Secret and no credential.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct RequestError {
    pub(crate) code: Option<u16>,
    pub(crate) message: String,
}

impl RequestError {
    /// `None` for a watch that has merely grown old.
    pub(crate) fn of_watch(error: watcher::Error) -> Option<Self> {
        Some(Self::from(match error {
            watcher::Error::WatchError(status) if status.code == 410 => return None,
            watcher::Error::WatchError(status) => kube::Error::Api(status),
            watcher::Error::InitialListFailed(cause)
            | watcher::Error::WatchStartFailed(cause)
            | watcher::Error::WatchFailed(cause) => cause,
            other => return Some(Self { code: None, message: other.to_string() }),
        }))
    }
}

impl From<kube::Error> for RequestError {
    fn from(error: kube::Error) -> Self {
        let message = match error {
            kube::Error::Api(status) => {
                return Self { code: Some(status.code), message: status.message };
            }
            kube::Error::SerdeError(_) => "the API server's answer cannot be read".to_owned(),
            other => format!("the API server cannot be reached: {}", describe(&other)),
        };
        Self { code: None, message }
    }
}

/// The answer to `request`, if it comes in time.
pub(crate) async fn ask<T>(
    request: impl Future<Output = kube::Result<T>>,
) -> Result<T, RequestError> {
    let late = || RequestError { code: None, message: "the API server did not answer".to_owned() };
    Ok(tokio::time::timeout(REQUEST_TIMEOUT, request).await.map_err(|_| late())??)
}
