//! The stages that every request passes before the handler:
//! health, identity, limits, authorization.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crisp_api::{Status, UserInfo};
use crisp_store::UserQueue;
use futures_util::FutureExt;
use http::header::{CACHE_CONTROL, CONNECTION};
use http::{HeaderName, HeaderValue, Method, Request, Response, StatusCode, Version};
use hyper::body::{Body as _, Incoming};
use tokio::time::{Instant, timeout_at};

use crate::body::status_response;
use crate::connection::Busy;
use crate::delivery::{Delivery, Patience};
use crate::limits::{InFlight, Place};
use crate::trust::PeerCertificate;
use crate::{
    Arrival, Authentication, Authorization, Body, Classification, FlowControl, Handler, Health,
    Limits, Note, RequestInfo, RequestObserver, impersonation, metrics, record,
};

const AUDIT_ID: HeaderName = HeaderName::from_static("audit-id");
/// The time to send an answer that was made at or after its deadline, a 504 for one.
const LEAST_DELIVERY_TIME: Duration = Duration::from_secs(1);
const RETRY_AFTER_SHUTDOWN_SECONDS: u32 = 5;

pub(crate) struct Front {
    pub(crate) authentication: Authentication,
    pub(crate) authorization: Authorization,
    pub(crate) handler: Arc<dyn Handler>,
    pub(crate) observer: Option<Arc<dyn RequestObserver>>,
    pub(crate) health: Arc<Health>,
    pub(crate) in_flight: InFlight,
    pub(crate) flow_control: Option<Arc<dyn FlowControl>>,
    pub(crate) limits: Limits,
    /// Set while draining, if new requests are to be told to retry.
    pub(crate) turning_away: AtomicBool,
}

/// What a request gathers on its way through the stages.
#[derive(Default)]
struct Passage {
    user: Option<Arc<UserInfo>>,
    seat: Option<Place>,
    classification: Option<Classification>,
    /// The aggregator has given the answer its audit id and its `Cache-Control`, and would send ours too.
    is_aggregated: bool,
}

impl Front {
    pub(crate) async fn answer(
        &self,
        request: Request<Incoming>,
        info: RequestInfo,
        busy: Busy,
    ) -> Response<Delivery> {
        let started = Instant::now();
        let audit_id = request.headers().get(AUDIT_ID).cloned().unwrap_or_else(new_audit_id);
        let logged = tracing::enabled!(tracing::Level::DEBUG)
            .then(|| (request.method().clone(), request.uri().clone()));
        let is_head = request.method() == Method::HEAD;
        let has_http1_body = request.version() < Version::HTTP_2 && !request.body().is_end_stream();
        let record = self.observer.as_ref().map(|observer| {
            observer.begin(&Arrival::new(&request, &info, &audit_id, busy.address()))
        });
        let is_watch = info.is_watch();
        let timeout = if is_watch {
            Ok(self.limits.request_timeout)
        } else {
            self.limits.timeout_for(request.uri().query())
        };
        let deadline = started + *timeout.as_ref().unwrap_or(&self.limits.request_timeout);

        let mut passage = Passage::default();
        let stages = async {
            let outcome = match timeout {
                Ok(timeout) => {
                    let stages =
                        self.pass(request, info, timeout, busy.certificate(), &mut passage);
                    contained(deadline, stages).await
                }
                Err(status) => Err(status),
            };
            let response = outcome.unwrap_or_else(|status| status_response(&status));
            Note::Answered(response.status()).record();
            // What was done is done, whatever becomes of its audit event.
            let _ = timeout_at(deadline, record::settle()).await;
            response
        };
        let mut response = record::scope(record.clone(), stages).await;

        if let Some((method, uri)) = logged {
            // The query is left out: selectors hold values that are bound in SQL.
            let (path, code) = (uri.path(), response.status().as_u16());
            let user = passage.user.as_ref().map(|user| user.name.as_str());
            tracing::debug!(
                %method,
                path,
                code,
                user,
                latency = ?started.elapsed(),
                audit_id = audit_id.to_str().ok(),
                "request"
            );
        }
        if let Some(classification) = passage.classification {
            classification.write_to(response.headers_mut());
        }
        if !passage.is_aggregated {
            let (headers, uncached) = (response.headers_mut(), "no-cache, private");
            headers.insert(AUDIT_ID, audit_id);
            headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static(uncached));
        }
        if has_http1_body && may_precede_body(response.status()) {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        let patience = if is_watch {
            // It needed its seat only to begin.
            passage.seat = None;
            Patience::PerFrame(self.limits.request_timeout)
        } else {
            Patience::Until(deadline.max(Instant::now() + LEAST_DELIVERY_TIME))
        };
        response.map(|body| {
            Delivery::new(
                if is_head { Body::empty() } else { body },
                patience,
                passage.seat,
                record,
                busy,
            )
        })
    }

    async fn pass(
        &self,
        request: Request<Incoming>,
        info: RequestInfo,
        timeout: Duration,
        certificate: Option<&PeerCertificate>,
        passage: &mut Passage,
    ) -> Result<Response<Body>, Status> {
        if let RequestInfo::NonResource(target) = &info
            && let Some(answer) = self.health.answer(&target.path, request.uri().query())
        {
            return Ok(answer);
        }
        if self.turning_away.load(Ordering::Acquire) {
            let status = Status::too_many_requests(
                "The apiserver is shutting down, please try again later.",
            );
            return Err(status.retry_after(RETRY_AFTER_SHUTDOWN_SECONDS));
        }
        let headers = request.headers();
        let mut caller = self
            .authentication
            .identify(certificate, headers)
            .await
            .ok_or_else(Status::unauthorized)?;
        passage.is_aggregated = caller.through_front_proxy && headers.contains_key(AUDIT_ID);
        Note::Authenticated(&caller.user).record();
        record::settle().await?;
        if impersonation::is_requested(headers) {
            // Boxed so that the rare case does not enlarge every request's future.
            caller =
                Box::pin(impersonation::impersonate(&self.authorization, &caller.user, headers))
                    .await?;
            Note::Impersonated(&caller.user).record();
        }
        passage.user = Some(Arc::clone(&caller.user));
        let mut queue = UserQueue::default();
        if let Some(flow_control) = &self.flow_control
            && let Some((classification, ticket)) = flow_control.enqueue(&caller.user, &info)
        {
            let classification = passage.classification.insert(classification);
            passage.seat = ticket.redeem(classification, timeout).await?;
            queue = UserQueue::of(&caller.user.name);
        } else if !info.is_watch() {
            passage.seat = self.in_flight.seat(request.method(), &caller.user)?;
        }
        let verdict = self.authorization.check_request(&caller, &info).await;
        Note::Authorized(verdict.as_ref().copied()).record();
        verdict?;
        if let Some(observer) = self.observer.as_ref().filter(|_| metrics::is_scrape(&info)) {
            return Box::pin(metrics::answer(Arc::clone(observer), request.headers().clone()))
                .await;
        }
        if !self.health.is_synced() {
            return Err(Status::service_unavailable("the server is still loading its projections"));
        }
        Ok(queue.scope(self.handler.handle(request, info, caller.user)).await)
    }
}

/// Whether this answer may come before the request's body is read. hyper then closes the connection, so the client must
/// not send on it again.
fn may_precede_body(status: StatusCode) -> bool {
    !status.is_success() && status != StatusCode::CONFLICT
}

/// Turns a missed deadline and a panic into answers.
async fn contained(
    deadline: Instant,
    stages: impl Future<Output = Result<Response<Body>, Status>>,
) -> Result<Response<Body>, Status> {
    match timeout_at(deadline, AssertUnwindSafe(stages).catch_unwind()).await {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(_)) => {
            Note::Panicked.record();
            Err(Status::internal("the request handler panicked; see the server's log"))
        }
        Err(_) => Err(Status::timeout("request did not complete within the allotted timeout")),
    }
}

fn new_audit_id() -> HeaderValue {
    let id = uuid::Builder::from_random_bytes(rand::random()).into_uuid();
    HeaderValue::from_str(id.hyphenated().encode_lower(&mut uuid::Uuid::encode_buffer()))
        .unwrap_or(HeaderValue::from_static(""))
}
