//! The seam for fair queueing, which takes the place of the in-flight limits.

use std::time::Duration;

use crisp_api::{Status, UserInfo};
use crisp_store::Seat;
use http::{HeaderMap, HeaderName, HeaderValue};

use crate::RequestInfo;
use crate::limits::{Place, too_many_requests};

const FLOW_SCHEMA_UID: HeaderName = HeaderName::from_static("x-kubernetes-pf-flowschema-uid");
const PRIORITY_LEVEL_UID: HeaderName = HeaderName::from_static("x-kubernetes-pf-prioritylevel-uid");
const LONGEST_WAIT: Duration = Duration::from_mins(1);

/// Decides when an authenticated request may proceed.
pub trait FlowControl: Send + Sync {
    /// `None` if no rule is known for the request. The in-flight limits then apply to it.
    fn enqueue(&self, user: &UserInfo, request: &RequestInfo) -> Option<(Classification, Ticket)>;
}

/// The rules that a request came under, for the answer's headers.
#[derive(Clone, Debug)]
pub struct Classification {
    flow_schema_uid: HeaderValue,
    priority_level_uid: HeaderValue,
}

impl Classification {
    pub fn new(flow_schema_uid: &str, priority_level_uid: &str) -> Self {
        let value = |uid| HeaderValue::from_str(uid).unwrap_or(HeaderValue::from_static(""));
        Self {
            flow_schema_uid: value(flow_schema_uid),
            priority_level_uid: value(priority_level_uid),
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
    pub(crate) async fn redeem(self, timeout: Duration) -> Result<Option<Place>, Status> {
        match self {
            Self::Exempt => Ok(None),
            Self::Queued(mut seat) => match seat.wait((timeout / 4).min(LONGEST_WAIT)).await {
                true => Ok(Some(Place::Seated { _seat: seat })),
                false => Err(too_many_requests()),
            },
            Self::Rejected => Err(too_many_requests()),
        }
    }
}
