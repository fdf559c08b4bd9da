//! An admission webhook whose paths each give a reply that a test has scripted.

use std::convert::Infallible;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use crisp_testbed::pki::Identity;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;

#[derive(Default)]
struct Script {
    replies: Mutex<Vec<Value>>,
    hanging: AtomicUsize,
    is_released: watch::Sender<bool>,
}

pub(crate) struct Webhook {
    pub(crate) port: u16,
    script: Arc<Script>,
    _runtime: Runtime,
}

impl Webhook {
    pub(crate) fn start(identity: &Identity) -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (port, script) = (listener.local_addr().unwrap().port(), Arc::default());
        runtime.spawn(serve(listener, acceptor(identity), Arc::clone(&script)));
        Self { port, script, _runtime: runtime }
    }

    /// A path that answers with `reply` laid over a response that allows. Its `patch` is plain JSON, and
    /// some keys do more: `echo` refuses with the request as the message, `hang` waits for `release`,
    /// `httpCode` is the code and `text` the whole body.
    pub(crate) fn path(&self, reply: Value) -> String {
        let mut replies = self.script.replies.lock().unwrap();
        replies.push(reply);
        format!("/{}", replies.len() - 1)
    }

    pub(crate) fn url(&self, reply: Value) -> String {
        format!("https://127.0.0.1:{}{}", self.port, self.path(reply))
    }

    /// How many calls have come to a path that hangs.
    pub(crate) fn hung(&self) -> usize {
        self.script.hanging.load(Ordering::SeqCst)
    }

    pub(crate) fn release(&self) {
        self.script.is_released.send_replace(true);
    }
}

fn acceptor(identity: &Identity) -> TlsAcceptor {
    let certificate = CertificateDer::from_pem_slice(identity.certificate_pem.as_bytes()).unwrap();
    let key = PrivateKeyDer::from_pem_slice(identity.key_pem.as_bytes()).unwrap();
    let provider = Arc::new(crisp_server::crypto_provider());
    let builder = rustls::ServerConfig::builder_with_provider(provider);
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    Arc::new(builder.with_single_cert(vec![certificate], key).unwrap()).into()
}

async fn serve(listener: TcpListener, acceptor: TlsAcceptor, script: Arc<Script>) {
    while let Ok((stream, _)) = listener.accept().await {
        let (acceptor, script) = (acceptor.clone(), Arc::clone(&script));
        stream.set_nodelay(true).unwrap();
        tokio::spawn(async move {
            let stream = TokioIo::new(acceptor.accept(stream).await.ok()?);
            let service = service_fn(|request| answer(request, Arc::clone(&script)));
            http1::Builder::new().serve_connection(stream, service).await.ok()
        });
    }
}

async fn answer(
    request: Request<Incoming>,
    script: Arc<Script>,
) -> Result<Response<Full<Bytes>>, Infallible> {
    let (head, body) = request.into_parts();
    let mut reply =
        script.replies.lock().unwrap()[head.uri.path()[1..].parse::<usize>().unwrap()].clone();
    let review: Value = serde_json::from_slice(&body.collect().await.unwrap().to_bytes()).unwrap();
    let mut take = |key| reply.as_object_mut()?.remove(key);
    let [echo, hang, code, text, patch] =
        ["echo", "hang", "httpCode", "text", "patch"].map(&mut take);
    if hang.is_some() {
        script.hanging.fetch_add(1, Ordering::SeqCst);
        script.is_released.subscribe().wait_for(|is_released| *is_released).await.unwrap();
    }
    let mut response = json!({"uid": review["request"]["uid"], "allowed": echo.is_none()});
    if echo.is_some() {
        response["status"] =
            json!({"message": format!("{} {}", head.uri.query().unwrap(), steady(&review))});
    }
    if let Some(patch) = patch {
        response["patch"] = BASE64_STANDARD.encode(patch.to_string()).into();
        response["patchType"] = "JSONPatch".into();
    }
    response.as_object_mut().unwrap().extend(reply.as_object().cloned().unwrap_or_default());
    let review = json!({"apiVersion": review["apiVersion"], "kind": "AdmissionReview", "response": response});
    let body = text.map_or_else(|| review.to_string(), |text| text.as_str().unwrap().to_owned());
    let code = code.map_or(200, |code| u16::try_from(code.as_u64().unwrap()).unwrap());
    Ok(Response::builder()
        .status(code)
        .header("Content-Type", "application/json")
        .body(body.into())
        .unwrap())
}

/// The review with what differs from one call to the next reduced to its presence.
fn steady(review: &Value) -> Value {
    let mut review = review.clone();
    review["request"]["uid"] = "set".into();
    for key in ["object", "oldObject"] {
        let is_scale = review["request"][key]["kind"] == "Scale";
        let Some(Value::Object(metadata)) = review["request"][key].get_mut("metadata") else {
            continue;
        };
        for key in ["uid", "resourceVersion"] {
            metadata.entry(key).and_modify(|value| *value = "set".into());
        }
        if let Some(Value::Array(entries)) = metadata.get_mut("managedFields") {
            entries.sort_by_key(|entry| format!("{}{}", entry["manager"], entry["subresource"]));
        }
        // A listed difference: crisp's Scale has none.
        metadata.retain(|key, _| !is_scale || key != "managedFields");
    }
    review
}
