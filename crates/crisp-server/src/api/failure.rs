//! The one place where a failure of the store becomes a `Status`.
//! The database's own words go only to the log.

use std::time::{Duration, Instant};

use crisp_api::{Reason, Status};
use crisp_store::{Error, Resource};
use parking_lot::Mutex;

use crate::Verb;

pub(super) const MODIFIED: &str =
    "the object has been modified; please apply your changes to the latest version and try again";

/// The cluster's own controllers retry each second, for as long as an outage lasts.
const OUTAGE_REMINDER: Duration = Duration::from_mins(1);

static OUTAGES: Mutex<Outages> = Mutex::new(Outages(Vec::new()));

/// Each projection and cause that was logged lately, and when.
struct Outages(Vec<(String, String, Instant)>);

impl Outages {
    fn is_news(&mut self, projection: &str, cause: String, now: Instant) -> bool {
        self.0.retain(|(.., logged)| now.duration_since(*logged) < OUTAGE_REMINDER);
        let is_news = !self.0.iter().any(|known| known.0 == projection && known.1 == cause);
        if is_news {
            self.0.push((projection.to_owned(), cause, now));
        }
        is_news
    }
}

pub(super) fn status(error: &Error, resource: &Resource, verb: Verb, name: &str) -> Status {
    let definition = resource.definition();
    let (group, plural, message) = (&definition.group, &definition.plural, error.to_string());
    let is_read = matches!(verb, Verb::Get | Verb::List | Verb::Watch);
    let status = match error {
        Error::NotFound => Status::not_found(group, plural, name),
        Error::AlreadyExists(_) if verb == Verb::Create => {
            Status::already_exists(group, plural, name)
        }
        Error::AlreadyExists(_) => {
            Status { message, ..Status::already_exists(group, plural, name) }
        }
        Error::Raced | Error::Stale => Status::conflict(group, plural, name, MODIFIED),
        Error::Contended(_) if is_read => Status::failure(Reason::SerializationFailure, message),
        Error::ForeignKey(_) | Error::Contended(_) => {
            Status::conflict(group, plural, name, message)
        }
        Error::Invalid(errors) => Status::invalid(group, &definition.kind, name, errors),
        Error::Selector(_) | Error::BadToken(_) | Error::TooMany(_) => Status::bad_request(message),
        Error::TooLarge => Status::too_large(message),
        Error::Expired(_) => Status::expired(message),
        // No Retry-After on either: a client must not repeat by itself what may have happened.
        Error::Timeout(_) | Error::CommitUnknown(_) => Status::timeout(message),
        Error::Unavailable(_) | Error::Paused | Error::Closed => {
            // This may be all that shows of it, in the conditions of a namespace that will not go.
            Status::service_unavailable(format!("projection {}: {message}", resource.projection()))
        }
        Error::Busy(_) => Status::too_many_requests(message),
        _ => Status::internal(message),
    };
    let (projection, verb, code) = (resource.projection(), verb.as_str(), status.code);
    let cause = || error.logged();
    match error {
        Error::Database(_) | Error::Projection(_) | Error::CommitUnknown(_) => {
            tracing::error!(projection, verb, code, cause = cause(), "request failed");
        }
        Error::Timeout(_) => {
            tracing::warn!(projection, verb, code, cause = cause(), "request failed")
        }
        Error::Unavailable(_) if OUTAGES.lock().is_news(projection, cause(), Instant::now()) => {
            tracing::warn!(projection, verb, code, cause = cause(), "request failed")
        }
        _ => tracing::debug!(projection, verb, code, cause = cause(), "request refused"),
    }
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outage_is_logged_once_a_minute_for_each_projection_and_cause() {
        let (mut outages, start) = (Outages(Vec::new()), Instant::now());
        for (second, projection, cause, is_news) in [
            (0, "a", "refused", true),
            (1, "b", "refused", true),
            (2, "a", "full", true),
            (59, "a", "refused", false),
            (60, "a", "refused", true),
        ] {
            let now = start + Duration::from_secs(second);
            assert_eq!(outages.is_news(projection, cause.to_owned(), now), is_news, "{second}");
        }
    }
}
