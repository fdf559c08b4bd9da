//! Google's REST APIs over HTTP.

mod error;
mod url;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use crisp_api::root_cause;
use http::header::{CONTENT_TYPE, USER_AGENT};
use http::{Method, Request};
use http_body_util::{BodyExt, Full, Limited};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use serde_json::Value;

pub(crate) use self::error::GoogleError;
pub(crate) use self::url::{Endpoint, Service, Url, escaped};
use crate::adapter::Answer;
use crate::credentials::Credentials;
use crate::observation::{Observation, Observer};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(90);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: usize = 32 << 20;

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc is slow to build")]
pub(crate) fn crypto_provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub(crate) struct Client {
    http: hyper_util::client::legacy::Client<HttpsConnector<HttpConnector>, Full<Bytes>>,
    endpoint: Option<Endpoint>,
    credentials: Arc<dyn Credentials>,
    observer: Observer,
}

impl Client {
    pub(crate) fn new(
        endpoint: Option<Endpoint>,
        credentials: Arc<dyn Credentials>,
        observer: Observer,
    ) -> Result<Self, String> {
        let mut roots = rustls::RootCertStore::empty();
        if endpoint.as_ref().is_none_or(Endpoint::uses_tls) {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            if roots.is_empty() {
                return Err("no certificate authority is installed; set SSL_CERT_FILE".to_owned());
            }
        }
        let tls = rustls::ClientConfig::builder_with_provider(Arc::new(crypto_provider()))
            .with_safe_default_protocol_versions()
            .map_err(|cause| cause.to_string())?
            .with_root_certificates(roots);
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        // With HTTP/1.1, a request that times out takes its dead connection with it.
        let connector = HttpsConnectorBuilder::new()
            .with_tls_config(tls.with_no_client_auth())
            .https_or_http()
            .enable_http1()
            .wrap_connector(tcp);
        let http = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .build(connector);
        Ok(Self { http, endpoint, credentials, observer })
    }

    /// The APIs, with quota and charges going to `user_project` if there is one. Without one,
    /// `project` pays wherever Google insists on a payer.
    pub(crate) fn billing<'a>(
        &'a self,
        user_project: Option<&'a str>,
        project: &'a str,
    ) -> Google<'a> {
        Google { client: self, user_project, project }
    }
}

/// No request that may have taken effect is sent again from here: only a new pass, which reads
/// first, knows if that is safe.
#[derive(Clone, Copy)]
pub(crate) struct Google<'a> {
    client: &'a Client,
    user_project: Option<&'a str>,
    project: &'a str,
}

impl Google<'_> {
    pub(crate) async fn get(self, url: Url) -> Answer<Value> {
        self.call(Method::GET, url, Bytes::new()).await
    }

    /// `None` for a 404.
    pub(crate) async fn find(self, url: Url) -> Answer<Option<Value>> {
        match self.get(url).await {
            Err(error) if error.is_not_found() => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub(crate) async fn send(self, method: Method, url: Url, body: &Value) -> Answer<Value> {
        self.call(method, url, body.to_string().into()).await
    }

    pub(crate) async fn delete(self, url: Url) -> Answer<Value> {
        self.call(Method::DELETE, url, Bytes::new()).await
    }

    /// The first page of a list that passes `test`.
    pub(crate) async fn first_page(
        self,
        url: Url,
        test: &(dyn Fn(&Value) -> bool + Sync),
    ) -> Answer<Option<Value>> {
        let mut page = self.get(url.clone()).await?;
        while !test(&page) {
            page = match text_of(&page, "nextPageToken") {
                "" => return Ok(None),
                token => self.get(url.clone().query("pageToken", token)).await?,
            };
        }
        Ok(Some(page))
    }

    /// Whether a list has an item with this name.
    pub(crate) async fn lists(self, url: Url, name: &str) -> Answer<bool> {
        let has_it = |page: &Value| items(page).iter().any(|item| item["name"] == name);
        Ok(self.first_page(url, &has_it).await?.is_some())
    }

    async fn call(self, method: Method, url: Url, body: Bytes) -> Answer<Value> {
        let wants_payer = |it: &GoogleError| it.code() == Some(400) && it.says("requester pays");
        match self.call_once(&method, &url, body.clone()).await {
            Err(error) if self.user_project.is_none() && wants_payer(&error) => {
                Self { user_project: Some(self.project), ..self }
                    .call_once(&method, &url, body)
                    .await
            }
            answer => answer,
        }
    }

    async fn call_once(self, method: &Method, url: &Url, body: Bytes) -> Answer<Value> {
        let began = Instant::now();
        let address = url.at(self.client.endpoint.as_ref());
        let exchange = tokio::time::timeout(REQUEST_TIMEOUT, self.exchange(method, &address, body));
        let answer = exchange.await.unwrap_or_else(|_| {
            Err(GoogleError::Unanswered(format!("none came within {REQUEST_TIMEOUT:?}")))
        });
        let (code, took) = (answer.as_ref().ok().map(|(code, _)| *code), began.elapsed());
        tracing::debug!(code, ?took, "{method} {address}");
        let service = url.service();
        (self.client.observer)(Observation::GoogleRequest {
            service,
            method: method.as_str(),
            code,
            took,
        });

        let (code, body) = answer?;
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        match code {
            204 if method == Method::DELETE => Ok(Value::Null),
            200..300 if body.is_object() => Ok(body),
            _ => Err(GoogleError::from_answer(code, &body)),
        }
    }

    async fn exchange(self, method: &Method, address: &str, body: Bytes) -> Answer<(u16, Bytes)> {
        let failed = |cause: &dyn std::error::Error| GoogleError::Unanswered(root_cause(cause));
        let credentials =
            self.client.credentials.headers().await.map_err(GoogleError::Credentials)?;
        let mut request = Request::builder().method(method).uri(address);
        if let Some(headers) = request.headers_mut() {
            headers.extend(credentials);
            if self.user_project.is_some() {
                headers.remove("x-goog-user-project");
            }
        }
        request =
            request.header(USER_AGENT, concat!("crisp-connector/", env!("CARGO_PKG_VERSION")));
        if let Some(project) = self.user_project {
            request = request.header("x-goog-user-project", project);
        }
        if !body.is_empty() {
            request = request.header(CONTENT_TYPE, "application/json");
        }
        let request = request.body(Full::new(body)).map_err(|cause| failed(&cause))?;
        let response = self.client.http.request(request).await.map_err(|cause| failed(&cause))?;
        let code = response.status().as_u16();
        let body = Limited::new(response.into_body(), MAX_ANSWER_BYTES).collect().await;
        Ok((code, body.map_err(|cause| failed(&*cause))?.to_bytes()))
    }
}

/// A string member. Google leaves out those that are empty.
pub(crate) fn text_of<'a>(resource: &'a Value, name: &str) -> &'a str {
    resource[name].as_str().unwrap_or_default()
}

/// The items on a page of a list.
pub(crate) fn items(page: &Value) -> &[Value] {
    page["items"].as_array().map_or(&[], Vec::as_slice)
}
