//! The one place where a failure of the store becomes a `Status`. The database's own words go only to the log.

use std::error::Error as _;

use crisp_api::{Reason, Status};
use crisp_store::{Error, Resource};

use crate::Verb;

pub(super) const MODIFIED: &str =
    "the object has been modified; please apply your changes to the latest version and try again";

pub(super) fn status(error: &Error, resource: &Resource, verb: Verb, name: &str) -> Status {
    let definition = resource.definition();
    let (group, plural, message) = (&definition.group, &definition.plural, error.to_string());
    let is_read = matches!(verb, Verb::Get | Verb::List | Verb::Watch);
    let status = match error {
        Error::NotFound => Status::not_found(group, plural, name),
        Error::AlreadyExists if verb == Verb::Create => Status::already_exists(group, plural, name),
        Error::AlreadyExists => Status { message, ..Status::already_exists(group, plural, name) },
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
            Status::service_unavailable(message)
        }
        Error::Busy(_) => Status::too_many_requests(message),
        _ => Status::internal(message),
    };
    let (projection, verb, code) = (resource.projection(), verb.as_str(), status.code);
    let cause = || error.source().map_or_else(|| error.to_string(), ToString::to_string);
    match error {
        Error::Database(_) | Error::Projection(_) | Error::CommitUnknown(_) => {
            tracing::error!(projection, verb, code, cause = cause(), "request failed");
        }
        Error::Timeout(_) | Error::Unavailable(_) => {
            tracing::warn!(projection, verb, code, cause = cause(), "request failed")
        }
        _ => tracing::debug!(projection, verb, code, cause = cause(), "request refused"),
    }
    status
}
