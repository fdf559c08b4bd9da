//! The demo's own Kubernetes client, which goes through the kubeconfig as kubectl would.

use std::path::Path;

use futures_util::{AsyncBufReadExt, Stream, StreamExt};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Method, Request};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use serde::Deserialize;
use serde_json::Value;

use super::DemoError;
use super::table::Table;

pub(super) const FILMS: &str = "/apis/demo.example.com/v1/films";
const JSON: &str = "application/json";
const TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io";

/// A watch event, with the film as a table of one row.
#[derive(Deserialize)]
pub(super) struct Event {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) object: Table,
}

pub(super) struct Films(Client);

impl Films {
    pub(super) async fn connect(kubeconfig: &Path) -> Result<Self, DemoError> {
        let kubeconfig = Kubeconfig::read_from(kubeconfig).map_err(failed)?;
        let options = KubeConfigOptions::default();
        let mut config =
            Config::from_custom_kubeconfig(kubeconfig, &options).await.map_err(failed)?;
        (config.proxy_url, config.default_retry) = (None, false);
        Client::try_from(config).map(Self).map_err(refused)
    }

    pub(super) async fn list(&self) -> Result<Table, DemoError> {
        self.0.request(request(Method::GET, "", TABLE, Vec::new())?).await.map_err(refused)
    }

    pub(super) async fn create(&self, film: &Value) -> Result<(), DemoError> {
        let request = request(Method::POST, "", JSON, film.to_string().into_bytes())?;
        self.0.request_text(request).await.map(drop).map_err(refused)
    }

    pub(super) async fn delete(&self, name: &str) -> Result<(), DemoError> {
        let request = request(Method::DELETE, &format!("/{name}"), JSON, Vec::new())?;
        self.0.request_text(request).await.map(drop).map_err(refused)
    }

    /// The changes to one film since `list`.
    pub(super) async fn watch(
        &self,
        name: &str,
        list: &Table,
    ) -> Result<impl Stream<Item = Result<Event, DemoError>> + use<>, DemoError> {
        let version = &list.metadata.resource_version;
        let query =
            format!("?watch=true&fieldSelector=metadata.name%3D{name}&resourceVersion={version}");
        let body = self
            .0
            .request_stream(request(Method::GET, &query, TABLE, Vec::new())?)
            .await
            .map_err(refused)?;
        Ok(body.lines().map(|line| {
            let line = line.map_err(failed)?;
            serde_json::from_str(&line).map_err(|_| failed(format!("the watch sent {line}")))
        }))
    }
}

fn request(
    method: Method,
    rest: &str,
    accept: &str,
    body: Vec<u8>,
) -> Result<Request<Vec<u8>>, DemoError> {
    let request = Request::builder().method(method).uri(format!("{FILMS}{rest}"));
    request.header(ACCEPT, accept).header(CONTENT_TYPE, JSON).body(body).map_err(failed)
}

pub(super) fn failed(cause: impl ToString) -> DemoError {
    DemoError::Request(cause.to_string())
}

fn refused(error: kube::Error) -> DemoError {
    match error {
        kube::Error::Api(status) => failed(status.message),
        other => failed(other),
    }
}
