//! get and list.

use crisp_api::Status;
use crisp_store::{Freshness, ListRequest};
use http::StatusCode;

use super::call::{Answer, Call};
use super::options::ListOptions;

pub(super) async fn get(call: &mut Call) -> Answer {
    if call.parameters.flag("export") == Some(true) {
        return Err(Status::bad_request(
            "the export parameter, deprecated since v1.14, is no longer supported",
        ));
    }
    let envelope = call.envelope()?;
    let stored = call
        .resource
        .read(&call.key(), &call.user, freshness(call))
        .await
        .map_err(|error| call.failed(&error))?;
    call.answer_object(StatusCode::OK, &envelope, stored.encoded())
}

pub(super) async fn list(call: &mut Call) -> Answer {
    let (request, envelope) = (list_request(call)?, call.envelope()?);
    let mut json = Vec::with_capacity(4096);
    envelope.open_list(&mut json);
    let meta = call.resource.list(request, &call.user, envelope.shape(), &mut json).await;
    let meta = meta.map_err(|error| call.failed(&error))?;
    envelope.close_list(&meta, &mut json);
    call.warnings.extend(meta.warnings);
    call.answer(StatusCode::OK, json)
}

/// A list always shows the present, which is "not older than" any version.
pub(super) fn list_request(call: &Call) -> Result<ListRequest, Status> {
    let options = ListOptions::of(call)?;
    if options.continue_token.is_some() && options.specific_version().is_some() {
        return Err(Status::bad_request(
            "specifying resource version is not allowed when using continue",
        ));
    }
    if options.resource_version_match.as_deref() == Some("Exact") {
        return Err(Status::expired(
            "a database keeps no earlier states; list without resourceVersionMatch=Exact",
        ));
    }
    Ok(ListRequest {
        selection: options.selection,
        limit: options.limit,
        continue_token: options.continue_token,
        freshness: freshness(call),
    })
}

/// Whoever names a version has seen that state, and must not get an older one from the cache.
fn freshness(call: &Call) -> Freshness {
    match call.parameters.text("resourceVersion") {
        None | Some("0") => Freshness::Any,
        Some(_) => Freshness::Recent,
    }
}
