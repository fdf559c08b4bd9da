//! What the server tells of each request, as values. Metrics, spans and audit events subscribe.
//!
//! A request's record is a task-local, so that any stage can add to it without being handed it.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use crisp_api::{Status, UserInfo};
use crisp_store::observation::{Observation, Observed};
use futures_util::future::BoxFuture;
use http::{HeaderMap, HeaderValue, Method, Request, StatusCode, Uri};

use crate::RequestInfo;

tokio::task_local! {
    static CURRENT: Option<Arc<dyn Record>>;
}

/// Subscribes to a [`Server`](crate::Server)'s requests.
pub trait RequestObserver: Send + Sync {
    fn begin(&self, arrival: &Arrival<'_>) -> Arc<dyn Record>;

    /// The answer to `GET /metrics`, in Prometheus' text format. It runs where it may block.
    fn metrics(&self) -> String;
}

/// What is kept of one request. It drops when the answer has been sent, or the client has left.
pub trait Record: Send + Sync {
    fn note(&self, note: &Note<'_>);

    /// What the request must wait for after [`Note::Authenticated`] and [`Note::Answered`].
    /// An error after the first refuses the request.
    fn backlog(&self) -> Option<BoxFuture<'static, Result<(), Status>>>;
}

/// A request, before anything is known of its sender.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Arrival<'a> {
    pub method: &'a Method,
    pub uri: &'a Uri,
    pub headers: &'a HeaderMap,
    pub info: &'a RequestInfo,
    pub audit_id: &'a HeaderValue,
    /// The other end of the connection.
    pub peer: Option<IpAddr>,
}

impl<'a> Arrival<'a> {
    pub(crate) fn new<B>(
        request: &'a Request<B>,
        info: &'a RequestInfo,
        audit_id: &'a HeaderValue,
        peer: Option<IpAddr>,
    ) -> Self {
        Self {
            method: request.method(),
            uri: request.uri(),
            headers: request.headers(),
            info,
            audit_id,
            peer,
        }
    }
}

/// Something that happened to a request.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Note<'a> {
    Authenticated(&'a Arc<UserInfo>),
    Impersonated(&'a Arc<UserInfo>),
    /// Fair queueing has let it pass, or has turned it away for `rejection`.
    Queued {
        flow_schema: &'a str,
        priority_level: &'a str,
        waited: Duration,
        rejection: Option<&'static str>,
    },
    Authorized(Result<(), &'a Status>),
    RequestObject(&'a serde_json::Value),
    /// An object was stored under this name, which the database may have chosen.
    Created(&'a str),
    /// As JSON, whatever the client gets.
    ResponseObject(&'a [u8]),
    Refused(&'a Status),
    /// An audit annotation. Of two with one key, the first stays.
    Annotation {
        key: &'a str,
        value: &'a str,
        /// It shows parts of the object, so it is recorded only where the request's body is.
        quotes_object: bool,
    },
    /// An admission webhook has answered, or failed.
    WebhookCalled {
        name: &'a str,
        is_mutating: bool,
        operation: &'static str,
        rejected: bool,
        duration: Duration,
    },
    /// It was a call of the projection webhook, which allowed the projection,
    /// denied it or refused the call.
    ProjectionReviewed {
        verdict: Result<bool, &'a Status>,
        duration: Duration,
    },
    Store(&'a Observed, &'a Observation<'a>),
    Panicked,
    /// The answer's head is ready. Only a watch goes on.
    Answered(StatusCode),
}

impl Note<'_> {
    /// Adds this to the record of the request that the current task serves, if there is one.
    pub fn record(self) {
        let _ = CURRENT.try_with(|record| record.as_ref().map(|record| record.note(&self)));
    }
}

/// Runs `stages` with `record` as the current one.
pub(crate) fn scope<F: Future>(
    record: Option<Arc<dyn Record>>,
    stages: F,
) -> impl Future<Output = F::Output> {
    CURRENT.scope(record, stages)
}

/// For work that goes on after the request's stages.
pub(crate) fn current() -> Option<Arc<dyn Record>> {
    CURRENT.try_with(Clone::clone).ok().flatten()
}

/// Waits for the current record's backlog.
pub(crate) async fn settle() -> Result<(), Status> {
    match CURRENT.try_with(|record| record.as_ref()?.backlog()) {
        Ok(Some(backlog)) => backlog.await,
        _ => Ok(()),
    }
}
