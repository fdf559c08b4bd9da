//! The seam for fair queueing, which takes the place of the in-flight limits.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crisp_api::{Status, UserInfo};
use crisp_store::Seat;
use http::{HeaderMap, HeaderName, HeaderValue};

use crate::limits::{Place, too_many_requests};
use crate::{Note, RequestInfo};

const FLOW_SCHEMA_UID: HeaderName = HeaderName::from_static("x-kubernetes-pf-flowschema-uid");
const PRIORITY_LEVEL_UID: HeaderName = HeaderName::from_static("x-kubernetes-pf-prioritylevel-uid");
const LONGEST_WAIT: Duration = Duration::from_mins(1);

/// Decides when an authenticated request may proceed.
pub trait FlowControl: Send + Sync {
    /// `None` if no rule is known for the request. The in-flight limits then apply to it.
    fn enqueue(&self, user: &UserInfo, request: &RequestInfo) -> Option<(Classification, Ticket)>;
}

/// The rules that a request came under, for the metrics and the answer's headers.
#[derive(Clone, Debug)]
pub struct Classification {
    flow_schema: Arc<str>,
    priority_level: Arc<str>,
    flow_schema_uid: HeaderValue,
    priority_level_uid: HeaderValue,
}

impl Classification {
    /// Each is a name and a uid.
    pub fn new(flow_schema: (&str, &str), priority_level: (&str, &str)) -> Self {
        let value = |uid| HeaderValue::from_str(uid).unwrap_or(HeaderValue::from_static(""));
        Self {
            flow_schema: flow_schema.0.into(),
            priority_level: priority_level.0.into(),
            flow_schema_uid: value(flow_schema.1),
            priority_level_uid: value(priority_level.1),
        }
    }

    pub(crate) fn write_to(self, headers: &mut HeaderMap) {
        headers.insert(FLOW_SCHEMA_UID, self.flow_schema_uid);
        headers.insert(PRIORITY_LEVEL_UID, self.priority_level_uid);
    }
}

/// What a request's priority level has for it.
pub enum Ticket {
    Exempt,
    /// It proceeds once the seat is its own.
    Queued(Seat),
    Rejected,
}

impl Ticket {
    /// As in the API server, a request may wait for a quarter of its `timeout`.
    pub(crate) async fn redeem(
        self,
        rules: &Classification,
        timeout: Duration,
    ) -> Result<Option<Place>, Status> {
        let started = Instant::now();
        let place = match self {
            Self::Exempt => Ok(None),
            Self::Queued(mut seat) => match seat.wait((timeout / 4).min(LONGEST_WAIT)).await {
                true => Ok(Some(Place::Seated { _seat: seat })),
                false => Err("time-out"),
            },
            Self::Rejected => Err("queue-full"),
        };
        let (flow_schema, priority_level) = (&rules.flow_schema, &rules.priority_level);
        let (waited, rejection) = (started.elapsed(), place.as_ref().err().copied());
        Note::Queued { flow_schema, priority_level, waited, rejection }.record();
        place.map_err(|_| too_many_requests())
    }
}
