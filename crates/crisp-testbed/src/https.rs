//! A blocking HTTPS client for requests that kubectl would not send.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use ureq::config::AutoHeaderValue;
use ureq::http::{self, HeaderMap};
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, RootCerts, TlsConfig};
use ureq::{Agent, Body, BodyReader};

use crate::pki::Identity;
use crate::wait::PATIENCE;

/// An HTTP/1.1 client for one server. It adds no `Accept` or `Accept-Encoding`, decompresses
/// nothing, follows no redirect and uses no proxy.
#[derive(Debug, Clone)]
pub struct Client {
    url: String,
    roots: RootCerts,
    token: Option<String>,
    agent: Agent,
}

impl Client {
    /// An anonymous client of `url` (`https://127.0.0.1:port`) that trusts only `ca_pem`.
    pub fn new(url: &str, ca_pem: &str) -> Self {
        let roots = RootCerts::new_with_certs(&certificates(ca_pem));
        let url = url.trim_end_matches('/').to_owned();
        Self { url, agent: agent(&roots, None), roots, token: None }
    }

    /// A client of the first cluster in a JSON kubeconfig, with the first user's token.
    pub fn from_kubeconfig(path: impl AsRef<Path>) -> Self {
        let text = fs::read_to_string(path).expect("read the kubeconfig");
        let config: Value = serde_json::from_str(&text).expect("a kubeconfig in JSON");
        let field = |pointer| {
            let value = config.pointer(pointer).and_then(Value::as_str);
            value.unwrap_or_else(|| panic!("the kubeconfig has no {pointer}"))
        };
        let ca = BASE64_STANDARD.decode(field("/clusters/0/cluster/certificate-authority-data"));
        let ca = ca.expect("certificate-authority-data in base64");
        Self::new(field("/clusters/0/cluster/server"), &String::from_utf8_lossy(&ca))
            .with_token(field("/users/0/user/token"))
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// A copy that sends this bearer token.
    #[must_use]
    pub fn with_token(&self, token: &str) -> Self {
        Self { token: Some(token.to_owned()), ..self.clone() }
    }

    /// A copy that presents this certificate, and no token.
    #[must_use]
    pub fn with_certificate(&self, identity: &Identity) -> Self {
        Self { agent: agent(&self.roots, Some(identity)), token: None, ..self.clone() }
    }

    /// A copy with neither token nor certificate.
    #[must_use]
    pub fn anonymous(&self) -> Self {
        Self { agent: agent(&self.roots, None), token: None, ..self.clone() }
    }

    /// Begins a request. `path` may carry a query, and must be percent-encoded already.
    pub fn request(&self, method: &str, path: &str) -> Request {
        let head = http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = Request { agent: self.agent.clone(), head, body: None };
        match &self.token {
            Some(token) => request.header("Authorization", &format!("Bearer {token}")),
            None => request,
        }
    }

    /// Sends a plain GET.
    #[track_caller]
    pub fn get(&self, path: &str) -> Response {
        self.request("GET", path).send()
    }
}

#[derive(Debug)]
#[must_use = "a request does nothing until it is sent"]
pub struct Request {
    agent: Agent,
    head: http::request::Builder,
    body: Option<Vec<u8>>,
}

impl Request {
    /// Adds a header. A repeated name is sent once for each value.
    pub fn header(self, name: &str, value: &str) -> Self {
        Self { head: self.head.header(name, value), ..self }
    }

    /// Sets the body, and no `Content-Type`.
    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: Some(body.into()), ..self }
    }

    /// Sets the body, as `application/json`.
    pub fn json(self, body: &Value) -> Self {
        self.header("Content-Type", "application/json").body(body.to_string())
    }

    /// The whole answer, whatever its status. Panics if the connection fails.
    #[track_caller]
    pub fn send(self) -> Response {
        self.try_send().expect("the request failed")
    }

    /// Like [`Request::send`], but returns a failure to connect, to agree on TLS or to read to
    /// the end.
    pub fn try_send(self) -> Result<Response, String> {
        let (head, content) = self.call()?.into_parts();
        let mut body = Vec::new();
        content.into_reader().read_to_end(&mut body).map_err(|error| error.to_string())?;
        Ok(Response { status: head.status.as_u16(), headers: head.headers, body })
    }

    /// The answer line by line, as a watch sends it. Returns once the headers have come.
    #[track_caller]
    pub fn lines(self) -> Lines {
        let (head, body) = self.call().expect("the request failed").into_parts();
        let reader = BufReader::new(body.into_reader());
        Lines { status: head.status.as_u16(), headers: head.headers, reader }
    }

    fn call(self) -> Result<http::Response<Body>, String> {
        const INVALID: &str = "a valid method, path and headers";
        let response = match self.body {
            Some(body) => self.agent.run(self.head.body(body).expect(INVALID)),
            None => self.agent.run(self.head.body(()).expect(INVALID)),
        };
        response.map_err(|error| error.to_string())
    }
}

#[derive(Clone)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Response {
    /// The first header of this name.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_slice(&self.body) {
            Ok(value) => value,
            Err(error) => panic!("the answer is not JSON ({error}): {self:?}"),
        }
    }
}

impl fmt::Debug for Response {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {:?} {}", self.status, self.headers, self.text())
    }
}

/// The lines of an answer. Iterating panics if the connection breaks or is silent for two minutes.
pub struct Lines {
    pub status: u16,
    pub headers: HeaderMap,
    reader: BufReader<BodyReader<'static>>,
}

impl Lines {
    /// The next line, such as a watch event. Panics if the answer has ended.
    #[track_caller]
    pub fn next_json(&mut self) -> Value {
        let line = self.next().expect("the answer ended");
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("not JSON ({error}): {line}"))
    }
}

impl Iterator for Lines {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        Some(self.reader.by_ref().lines().next()?.expect("read the next line of the answer"))
    }
}

fn agent(roots: &RootCerts, identity: Option<&Identity>) -> Agent {
    let certificate = identity.map(|identity| {
        let key = PrivateKey::from_pem(identity.key_pem.as_bytes()).expect("a key in PEM");
        ClientCert::new_with_certs(&certificates(&identity.certificate_pem), key)
    });
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, and loopback needs none")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(roots.clone())
        .client_cert(certificate);
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(None)
        .http_status_as_error(false)
        .max_redirects(0)
        .allow_non_standard_methods(true)
        .accept(AutoHeaderValue::None)
        .accept_encoding(AutoHeaderValue::None)
        .timeout_connect(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE))
        .timeout_per_write(Some(PATIENCE))
        .build()
        .new_agent()
}

fn certificates(pem: &str) -> Vec<Certificate<'static>> {
    let items = ureq::tls::parse_pem(pem.as_bytes());
    items
        .filter_map(|item| match item.expect("certificates in PEM") {
            PemItem::Certificate(certificate) => Some(certificate),
            _ => None,
        })
        .collect()
}
