//! A span for each sampled request, with the store's steps below it, exported as OTLP over gRPC.

mod configuration;
mod export;
mod parent;
mod record;

use std::time::Duration;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{AnyValue, InstrumentationScope, KeyValue};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span};
use prost::Message;

pub use self::configuration::TracingConfiguration;
use self::export::Exporter;
pub(crate) use self::record::TracedRequest;
use crate::Batching;
use crate::queue::Queue;

/// An item is all the spans of one request.
const BATCHING: Batching =
    Batching { buffer_size: 4096, max_size: 256, max_wait: Duration::from_secs(1), throttle: None };

/// Well under the 4 MiB that gRPC servers take by default.
const MAX_EXPORT_BYTES: usize = 2 << 20;

/// Samples requests, and exports their spans.
pub struct Tracer {
    rate_per_million: u32,
    resource: Resource,
    queue: Queue,
}

impl Tracer {
    /// Nothing is contacted before the first span. It needs a Tokio runtime.
    pub fn start(configuration: TracingConfiguration) -> Self {
        let TracingConfiguration { endpoint, rate_per_million } = configuration;
        let mut attributes = vec![
            text("service.name", "kube-crisp-apiserver"),
            text("service.version", env!("CARGO_PKG_VERSION")),
        ];
        attributes.extend(std::env::var("HOSTNAME").map(|pod| text("service.instance.id", pod)));
        Self {
            rate_per_million,
            resource: Resource { attributes, ..Resource::default() },
            queue: Queue::start("spans", BATCHING, MAX_EXPORT_BYTES, None, Exporter::new(endpoint)),
        }
    }

    pub(crate) async fn flush(&self) {
        self.queue.flush().await;
    }

    fn export(&self, spans: Vec<Span>) {
        let scope = Some(InstrumentationScope {
            name: "kube-crisp".to_owned(),
            ..InstrumentationScope::default()
        });
        let resource_spans = vec![ResourceSpans {
            resource: Some(self.resource.clone()),
            scope_spans: vec![ScopeSpans { scope, spans, ..ScopeSpans::default() }],
            ..ResourceSpans::default()
        }];
        drop(self.queue.push(ExportTraceServiceRequest { resource_spans }.encode_to_vec().into()));
    }
}

fn attribute(key: &str, value: Value) -> KeyValue {
    KeyValue {
        key: key.to_owned(),
        value: Some(AnyValue { value: Some(value) }),
        ..KeyValue::default()
    }
}

fn text(key: &str, value: impl Into<String>) -> KeyValue {
    attribute(key, Value::StringValue(value.into()))
}

fn number(key: &str, value: impl TryInto<i64>) -> KeyValue {
    attribute(key, Value::IntValue(value.try_into().unwrap_or(i64::MAX)))
}
