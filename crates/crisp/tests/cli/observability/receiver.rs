//! A server on loopback that takes OTLP spans over gRPC, and audit events over HTTP.

use std::convert::Infallible;
use std::future::ready;
use std::sync::{Arc, Mutex};

use crisp_testbed::wait_until;
use http::{HeaderMap, Request, Response, StatusCode};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value;
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

const EXPORT: &str = "/opentelemetry.proto.collector.trace.v1.TraceService/Export";

#[derive(Default)]
struct Received {
    spans: Vec<Span>,
    events: Vec<Value>,
    refusals: Vec<StatusCode>,
}

pub(super) struct Receiver {
    pub address: String,
    received: Arc<Mutex<Received>>,
    _runtime: Runtime,
}

impl Receiver {
    pub(super) fn start() -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, received) = (listener.local_addr().unwrap().to_string(), Arc::default());
        runtime.spawn(serve(listener, Arc::clone(&received)));
        Self { address, received, _runtime: runtime }
    }

    /// For `--audit-webhook-config-file`.
    pub(super) fn kubeconfig(&self) -> String {
        let config = json!({
            "clusters": [{"name": "sink", "cluster": {"server": format!("http://{}/audit", self.address)}}],
            "contexts": [{"name": "sink", "context": {"cluster": "sink"}}],
            "current-context": "sink",
        });
        config.to_string()
    }

    /// Answers one post of audit events with `code`.
    pub(super) fn refuse_once(&self, code: StatusCode) {
        self.received.lock().unwrap().refusals.push(code);
    }

    pub(super) fn events(&self) -> Vec<Value> {
        self.received.lock().unwrap().events.clone()
    }

    pub(super) fn spans(&self) -> Vec<Span> {
        self.received.lock().unwrap().spans.clone()
    }

    /// The spans of the request that had this `Audit-Id`, in the order in which they began.
    #[track_caller]
    pub(super) fn trace(&self, audit_id: &str) -> Vec<Span> {
        wait_until("the request's spans", || {
            let mut spans = self.spans();
            let root = spans.iter().find(|span| attribute(span, "audit-id") == audit_id)?.clone();
            spans.retain(|span| span.trace_id == root.trace_id);
            spans.reverse();
            spans.sort_by_key(|span| span.start_time_unix_nano);
            Some(spans)
        })
    }
}

/// Null if the span has none by this name.
pub(super) fn attribute(span: &Span, key: &str) -> Value {
    let found = span.attributes.iter().find(|attribute| attribute.key == key);
    match found.and_then(|attribute| attribute.value.clone()?.value) {
        Some(any_value::Value::StringValue(text)) => text.into(),
        Some(any_value::Value::IntValue(number)) => number.into(),
        _ => Value::Null,
    }
}

async fn serve(listener: TcpListener, received: Arc<Mutex<Received>>) {
    while let Ok((stream, _)) = listener.accept().await {
        let received = Arc::clone(&received);
        let service = service_fn(move |request| answer(request, Arc::clone(&received)));
        tokio::spawn(async move {
            let http = auto::Builder::new(TokioExecutor::new());
            http.serve_connection(TokioIo::new(stream), service).await.ok()
        });
    }
}

async fn answer(
    request: Request<Incoming>,
    received: Arc<Mutex<Received>>,
) -> http::Result<Response<BoxBody<Bytes, Infallible>>> {
    let (head, body) = request.into_parts();
    let body = body.collect().await.unwrap().to_bytes();
    let mut received = received.lock().unwrap();
    if head.uri.path() == EXPORT {
        let (frame, message) = body.split_at(5);
        assert_eq!(
            frame,
            [&[0][..], &u32::try_from(message.len()).unwrap().to_be_bytes()].concat()
        );
        let resources = ExportTraceServiceRequest::decode(message).unwrap().resource_spans;
        let scopes = resources.into_iter().flat_map(|resource| resource.scope_spans);
        received.spans.extend(scopes.flat_map(|scope| scope.spans));
        let status = HeaderMap::from_iter([("grpc-status".parse().unwrap(), 0.into())]);
        let empty = Full::new(Bytes::from_static(&[0; 5])).with_trailers(ready(Some(Ok(status))));
        return Response::builder()
            .header("Content-Type", "application/grpc")
            .body(BoxBody::new(empty));
    }
    let list: Value = serde_json::from_slice(&body).unwrap();
    assert_eq!((head.uri.path(), &list["kind"]), ("/audit", &json!("EventList")));
    let refusal = received.refusals.pop();
    if refusal.is_none() {
        received.events.extend(list["items"].as_array().unwrap().clone());
    }
    Response::builder().status(refusal.unwrap_or(StatusCode::OK)).body(BoxBody::default())
}
