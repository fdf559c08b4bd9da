//! How long and how many: the limits on requests.

use std::sync::Arc;
use std::time::Duration;

use crisp_api::duration::GoDuration;
use crisp_api::{Status, UserInfo};
use crisp_store::Seat;
use http::Method;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::identity::{MASTERS, in_group};
use crate::request_info::query_parameter;

/// The limits on requests and clients.
#[derive(Clone, Debug)]
pub struct Limits {
    /// For reading a request's body, handling it and delivering the answer. A watch may take
    /// this long over each event.
    pub request_timeout: Duration,
    /// For the handshake, for a request's headers, and for a connection that asks nothing.
    pub header_timeout: Duration,
    /// Reads in progress, watches aside; 0 is no limit.
    pub max_requests_in_flight: usize,
    /// Writes in progress; 0 is no limit.
    pub max_mutating_requests_in_flight: usize,
    pub max_streams_per_connection: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            request_timeout: Duration::from_secs(60),
            header_timeout: Duration::from_secs(30),
            max_requests_in_flight: 400,
            max_mutating_requests_in_flight: 200,
            // The aggregator carries all its clients' requests and watches on few connections.
            max_streams_per_connection: 1000,
        }
    }
}

impl Limits {
    /// The request timeout, or the client's `?timeout=` if that is shorter.
    pub(crate) fn timeout_for(&self, query: Option<&str>) -> Result<Duration, Status> {
        let Some(text) = query_parameter(query, "timeout").filter(|text| !text.is_empty()) else {
            return Ok(self.request_timeout);
        };
        let asked = text.parse::<GoDuration>().map_err(|cause| {
            Status::bad_request(format!("invalid timeout specified in the request URL - {cause}"))
        })?;
        Ok(asked.positive().map_or(self.request_timeout, |asked| asked.min(self.request_timeout)))
    }
}

/// A request's share of the server, until it is dropped.
pub(crate) enum Place {
    InFlight { _permit: OwnedSemaphorePermit },
    Seated { _seat: Seat },
}

pub(crate) fn too_many_requests() -> Status {
    Status::too_many_requests("Too many requests, please try again later.")
}

/// The seats that requests in progress hold.
pub(crate) struct InFlight {
    reads: Option<Arc<Semaphore>>,
    writes: Option<Arc<Semaphore>>,
}

impl InFlight {
    pub(crate) fn new(limits: &Limits) -> Self {
        let seats = |count: usize| {
            (count > 0).then(|| Arc::new(Semaphore::new(count.min(Semaphore::MAX_PERMITS))))
        };
        Self {
            reads: seats(limits.max_requests_in_flight),
            writes: seats(limits.max_mutating_requests_in_flight),
        }
    }

    /// A seat, or 429. `system:masters` is never turned away: the aggregator's availability
    /// check is in it, and a failed check would take the whole API group out of the cluster.
    pub(crate) fn seat(&self, method: &Method, user: &UserInfo) -> Result<Option<Place>, Status> {
        let Some(seats) = (if method.is_safe() { &self.reads } else { &self.writes }) else {
            return Ok(None);
        };
        match Arc::clone(seats).try_acquire_owned() {
            Ok(permit) => Ok(Some(Place::InFlight { _permit: permit })),
            Err(_) if in_group(user, MASTERS) => Ok(None),
            Err(_) => Err(too_many_requests()),
        }
    }
}
