//! The Kubernetes API protocol over a catalogue of projections.
//!
//! A [`Server`] ends TLS, finds out who is asking ([`Authentication`]) and whether they may
//! ([`Authorization`]), keeps the [`Limits`], and passes the request to its [`Handler`].

mod admission;
mod api;
mod authorization;
mod body;
mod connection;
mod delivery;
mod flow_control;
mod front;
mod front_proxy;
mod handler;
mod health;
mod identity;
mod impersonation;
mod limits;
mod metrics;
mod namespaces;
mod record;
mod request_info;
mod server;
mod streams;
mod tls;
mod trust;

pub use admission::{
    Admission, AdmissionRequest, Operation, Remarks, Review, ReviewedObjects, Versioned,
};
pub use api::{Api, ApiOptions, read_body};
pub use authorization::{
    AllowAuthenticated, Attributes, Authorization, Authorizer, Decision, ResourceAttributes, Target,
};
pub use body::{Body, status_response};
pub use flow_control::{Classification, FlowControl, Ticket};
pub use front_proxy::FrontProxyConfig;
pub use handler::Handler;
pub use health::Health;
pub use identity::{Authentication, StaticToken, TokenAuthenticator};
pub use limits::Limits;
pub use namespaces::NamespacePhases;
pub use record::{Arrival, Note, Record, RequestObserver};
pub use request_info::{NonResourceRequest, RequestInfo, ResourceRequest, Verb};
pub use server::{Server, ServerConfig};
pub use tls::{ServingCertificate, TlsError, TlsOptions, TlsVersion, crypto_provider};
pub use trust::{Trust, TrustConfig};
