//! A server on loopback, its test handler, and clients that can misbehave.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use bytes::Bytes;
use crisp_api::UserInfo;
use crisp_server::{
    Attributes, Authentication, Authorization, Authorizer, Body, Decision, FrontProxyConfig,
    Handler, Health, Limits, RequestInfo, Server, ServerConfig, ServingCertificate, StaticToken,
    Target, TlsOptions, Trust, TrustConfig,
};
use crisp_testbed::pki::Authority;
use crisp_testbed::{Client, wait_until};
use futures_util::{StreamExt, stream};
use http::{Request, Response};
use http_body_util::{BodyExt, Empty};
use hyper::body::Incoming;
use hyper::client::conn::http2::{self, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo};
use parking_lot::Mutex;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore, SupportedProtocolVersion};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::Semaphore;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

pub(crate) const TOKEN: &str = "the-token";
pub(crate) const WHOAMI: &str = "/apis/test/v1/whoami";
pub(crate) const LARGE_BYTES: usize = 20 << 20;

pub(crate) struct Fixture {
    pub(crate) runtime: Runtime,
    pub(crate) server: Option<Server>,
    pub(crate) address: SocketAddr,
    pub(crate) serving_ca: Authority,
    pub(crate) client_ca: Authority,
    pub(crate) proxy_ca: Authority,
    pub(crate) certificate: Arc<ServingCertificate>,
    pub(crate) trust: Arc<Trust>,
    pub(crate) health: Arc<Health>,
    pub(crate) handler: Arc<TestHandler>,
    pub(crate) authorizer: Arc<TestAuthorizer>,
}

impl Fixture {
    pub(crate) fn start() -> Self {
        Self::with(|_| {})
    }

    pub(crate) fn with(adjust: impl FnOnce(&mut ServerConfig)) -> Self {
        let [serving_ca, client_ca, proxy_ca] =
            ["serving", "clients", "proxies"].map(Authority::new);
        let pair = serving_ca.serving_certificate(&["127.0.0.1"]);
        let certificate =
            ServingCertificate::from_pem(pair.certificate_pem.as_bytes(), pair.key_pem.as_bytes());
        let certificate = Arc::new(certificate.unwrap());
        let trust = Arc::new(Trust::default());
        trust.set(&trust_config(&client_ca, &proxy_ca)).unwrap();
        let handler =
            Arc::new(TestHandler { held: Arc::default(), release: Arc::new(Semaphore::new(0)) });
        let authorizer = Arc::new(TestAuthorizer::default());
        let tokens = Arc::new(StaticToken::new(TOKEN.to_owned(), "admin"));
        let mut config = ServerConfig {
            certificate: certificate.clone(),
            tls: TlsOptions::default(),
            authentication: Authentication { trust: trust.clone(), tokens, anonymous: false },
            authorization: Authorization {
                authorizer: authorizer.clone(),
                always_allow_paths: Vec::new(),
            },
            limits: Limits::default(),
            flow_control: None,
            health: Arc::new(Health::new(false)),
            handler: handler.clone(),
            observer: None,
            shutdown_send_retry_after: false,
        };
        config.health.projections_synced(true);
        adjust(&mut config);
        let health = config.health.clone();
        let runtime = Runtime::new().unwrap();
        let (address, server) = runtime.block_on(async {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            (listener.local_addr().unwrap(), Some(Server::start(listener, config).unwrap()))
        });
        Self {
            runtime,
            server,
            address,
            serving_ca,
            client_ca,
            proxy_ca,
            certificate,
            trust,
            health,
            handler,
            authorizer,
        }
    }

    pub(crate) fn anonymous(&self) -> Client {
        Client::new(&format!("https://{}", self.address), self.serving_ca.pem())
    }

    pub(crate) fn admin(&self) -> Client {
        self.anonymous().with_token(TOKEN)
    }

    pub(crate) fn user(&self, name: &str) -> Client {
        self.anonymous().with_certificate(&self.client_ca.client_certificate(name, Some("staff")))
    }

    pub(crate) fn proxy(&self) -> Client {
        self.anonymous().with_certificate(&self.proxy_ca.client_certificate("aggregator", None))
    }

    /// Waits until the handler's futures and bodies that are still alive number `count`.
    pub(crate) fn wait_for_held(&self, count: usize) {
        wait_until("the handler's count", || {
            (self.handler.held.load(Ordering::SeqCst) == count).then_some(())
        });
    }

    pub(crate) async fn connect(
        &self,
        protocol: &str,
        version: &'static SupportedProtocolVersion,
    ) -> io::Result<TlsStream<TcpStream>> {
        let mut roots = RootCertStore::empty();
        roots
            .add(CertificateDer::from_pem_slice(self.serving_ca.pem().as_bytes()).unwrap())
            .unwrap();
        let mut config =
            ClientConfig::builder_with_provider(Arc::new(crisp_server::crypto_provider()))
                .with_protocol_versions(&[version])
                .unwrap()
                .with_root_certificates(roots)
                .with_no_client_auth();
        config.alpn_protocols = vec![protocol.into()];
        let socket = TcpStream::connect(self.address).await?;
        TlsConnector::from(Arc::new(config)).connect(self.address.ip().into(), socket).await
    }

    pub(crate) fn http2(&self) -> Http2<'_> {
        self.runtime.block_on(async {
            let stream = self.connect("h2", &rustls::version::TLS13).await.unwrap();
            assert_eq!(stream.get_ref().1.alpn_protocol(), Some(&b"h2"[..]));
            let (sender, connection) =
                http2::handshake(TokioExecutor::new(), TokioIo::new(stream)).await.unwrap();
            tokio::spawn(connection);
            Http2 { fixture: self, sender }
        })
    }
}

/// One HTTP/2 connection, as the administrator.
pub(crate) struct Http2<'a> {
    fixture: &'a Fixture,
    pub(crate) sender: SendRequest<Empty<Bytes>>,
}

impl Http2<'_> {
    /// The answer, with its body unread.
    pub(crate) fn send(&mut self, method: &str, path: &str) -> Response<Incoming> {
        let request = Request::builder()
            .method(method)
            .uri(format!("https://{}{path}", self.fixture.address));
        let request =
            request.header("authorization", format!("Bearer {TOKEN}")).body(Empty::new()).unwrap();
        self.fixture.runtime.block_on(self.sender.send_request(request)).unwrap()
    }

    pub(crate) fn read(&self, response: Response<Incoming>) -> hyper::Result<Bytes> {
        Ok(self.fixture.runtime.block_on(response.into_body().collect())?.to_bytes())
    }
}

pub(crate) fn trust_config(client_ca: &Authority, proxy_ca: &Authority) -> TrustConfig {
    let front_proxy = FrontProxyConfig {
        ca: proxy_ca.pem().to_owned(),
        allowed_names: vec!["aggregator".to_owned()],
        username_headers: vec!["X-Remote-User".to_owned()],
        uid_headers: vec!["X-Remote-Uid".to_owned()],
        group_headers: vec!["X-Remote-Group".to_owned()],
        extra_header_prefixes: vec!["X-Remote-Extra-".to_owned()],
    };
    TrustConfig { client_ca: Some(client_ca.pem().to_owned()), front_proxy: Some(front_proxy) }
}

/// Records its questions. Refuses anonymous callers and whatever mentions `secret`, and fails for `outage`.
#[derive(Default)]
pub(crate) struct TestAuthorizer(Mutex<Vec<String>>);

impl TestAuthorizer {
    pub(crate) fn questions(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock())
    }
}

#[async_trait]
impl Authorizer for TestAuthorizer {
    async fn authorize(&self, attributes: Attributes<'_>) -> Decision {
        let target = match attributes.target {
            Target::Path(path) => path.to_owned(),
            Target::Resource(it) => {
                let path = [it.group, it.namespace, it.resource, it.name, it.subresource].join("/");
                [&path, it.field_selector, it.label_selector].join(" ").trim_end().to_owned()
            }
        };
        let proxied = if attributes.through_front_proxy { " (proxied)" } else { "" };
        let question = format!("{} {} {target}{proxied}", attributes.user.name, attributes.verb);
        self.0.lock().push(question.clone());
        if question.contains("outage") {
            Decision::Failed
        } else if question.contains("secret") || question.contains("anonymous") {
            Decision::Deny { reason: "no".to_owned() }
        } else {
            Decision::Allow
        }
    }
}

/// Behaves as the resource's name says; by default, answers with the user.
pub(crate) struct TestHandler {
    held: Arc<AtomicUsize>,
    /// Each permit lets one `held` request or `silent` stream finish.
    pub(crate) release: Arc<Semaphore>,
}

/// Stands for a database connection: counted until it is dropped.
struct Held(Arc<AtomicUsize>);

impl Drop for Held {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

#[async_trait]
impl Handler for TestHandler {
    async fn handle(
        &self,
        request: Request<Incoming>,
        info: RequestInfo,
        user: Arc<UserInfo>,
    ) -> Response<Body> {
        self.held.fetch_add(1, Ordering::SeqCst);
        let held = Held(self.held.clone());
        let release = self.release.clone();
        let released = async move { release.acquire().await.unwrap().forget() };
        let resource = match &info {
            RequestInfo::Resource(request) => request.resource.as_str(),
            RequestInfo::NonResource(_) => "",
        };
        Response::new(match resource {
            "panic" => panic!("asked to"),
            "echo" => request
                .into_body()
                .collect()
                .await
                .map(|body| body.to_bytes())
                .unwrap_or_default()
                .into(),
            "large" => vec![b'x'; LARGE_BYTES].into(),
            "held" => {
                released.await;
                b"released".to_vec().into()
            }
            "silent" => Body::stream(stream::once(async move {
                released.await;
                drop(held);
                Ok(Bytes::from("released\n"))
            })),
            "endless" => {
                Body::stream(stream::repeat(Bytes::from(vec![b'x'; 1 << 16])).map(move |chunk| {
                    let _held = &held;
                    Ok(chunk)
                }))
            }
            "broken" => {
                Body::stream(stream::iter([Ok(Bytes::from("half"))]).chain(stream::once(async {
                    released.await;
                    Err(io::Error::other("the database went away"))
                })))
            }
            _ => {
                let user = json!({"name": user.name, "uid": user.uid, "groups": user.groups, "extra": user.extra});
                user.to_string().into_bytes().into()
            }
        })
    }
}
