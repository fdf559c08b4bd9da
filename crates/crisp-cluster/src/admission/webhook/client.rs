//! Reaches a webhook by its URL or its Service, over connections that are kept for the next call.

use std::error::Error;
use std::sync::OnceLock;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, HOST, USER_AGENT};
use http::{Request, Uri};
use http_body_util::{BodyExt, Full, Limited};
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use k8s_openapi::ByteString;
use rustls::pki_types::ServerName;
use serde::Deserialize;

use super::services::ServiceReference;
use super::trust;
use crate::admission::Surroundings;

/// Room for a patch that replaces the largest object, in base64.
const MAX_ANSWER_BYTES: usize = 16 << 20;

type Https = Client<HttpsConnector<HttpConnector>, Full<Bytes>>;

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct ClientConfig {
    url: String,
    service: Option<ServiceReference>,
    ca_bundle: ByteString,
    #[serde(skip)]
    client: OnceLock<Result<Https, String>>,
}

impl ClientConfig {
    /// The body of a successful answer. A failure does not quote the URL, which may hold a token.
    pub(super) async fn post(
        &self,
        surroundings: &Surroundings,
        body: Vec<u8>,
        timeout: Duration,
    ) -> Result<Bytes, String> {
        let exchange = async {
            let client = self.client.get_or_init(|| self.build()).as_ref().map_err(Clone::clone)?;
            let mut request = Request::builder().method("POST");
            let url = match &self.service {
                Some(service) => {
                    request = request.header(HOST, format!("{}:{}", service.host(), service.port));
                    let address = surroundings.services.find(&surroundings.client, service).await?;
                    format!("https://{address}{}", service.path)
                }
                None => self.url.clone(),
            };
            let url: Uri =
                format!("{url}?timeout={}s", timeout.as_secs()).parse().map_err(root_cause)?;
            let request = (request.uri(url).header(CONTENT_TYPE, "application/json"))
                .header(ACCEPT, "application/json, */*")
                .header(USER_AGENT, "crisp-admission")
                .body(Full::from(body));
            let answer = client.request(request.map_err(root_cause)?).await.map_err(root_cause)?;
            if !answer.status().is_success() {
                return Err(format!("it answered {}", answer.status()));
            }
            let body = Limited::new(answer.into_body(), MAX_ANSWER_BYTES).collect().await;
            Ok(body.map_err(|cause| format!("its answer cannot be read: {cause}"))?.to_bytes())
        };
        let answer = tokio::time::timeout(timeout, exchange).await;
        answer.unwrap_or_else(|_| {
            Err(format!("context deadline exceeded: no answer within {timeout:?}"))
        })
    }

    fn build(&self) -> Result<Https, String> {
        let tls = trust::client_config(&self.ca_bundle.0)?;
        let mut builder = HttpsConnectorBuilder::new().with_tls_config(tls).https_only();
        if let Some(service) = &self.service {
            let name = ServerName::try_from(service.host()).map_err(root_cause)?;
            builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
        }
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let connector = builder.enable_http1().wrap_connector(tcp);
        Ok(Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector))
    }
}

fn root_cause(error: impl Error) -> String {
    crisp_api::root_cause(&error)
}
