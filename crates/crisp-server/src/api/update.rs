//! update and patch: read the object, change it, and write it unless it has changed meanwhile.

use crisp_api::document::Parsed;
use crisp_api::{FieldError, Object, Patch, PatchError, Reason, Status};
use crisp_store::{Error, WriteOptions, Written};
use http::StatusCode;

use super::call::{Answer, Call};
use super::failure::MODIFIED;
use super::negotiation::Format;
use super::options::SaveOptions;
use super::request_body::{self, RequestBody};

const JSON_PATCH: &str = "application/json-patch+json";
const MERGE_PATCH: &str = "application/merge-patch+json";

/// What a request wants the object to become.
enum Edit {
    Replace(Box<Object>),
    Patch { patch: Patch, duplicate_fields: Vec<String> },
}

pub(super) async fn replace(call: &mut Call, body: RequestBody<'_>) -> Answer {
    let document =
        body.document().await?.ok_or_else(|| Status::bad_request("the request has no body"))?;
    let options = SaveOptions::parse(&call.parameters, "UpdateOptions", Vec::new())?;
    let object = call.decode(document, options.field_validation)?;
    check_name(call, &object)?;
    edit(call, &Edit::Replace(Box::new(object)), options).await
}

pub(super) async fn patch(call: &mut Call, body: RequestBody<'_>) -> Answer {
    let read_patch = match body.media_type() {
        JSON_PATCH => Patch::json,
        MERGE_PATCH => Patch::merge,
        _ => {
            return Err(request_body::unsupported_media_type(&[JSON_PATCH, MERGE_PATCH].join(", ")));
        }
    };
    let bytes = body.bytes().await?;
    let force = call
        .parameters
        .flag("force")
        .map(|_| FieldError::forbidden("force", "may not be specified for non-apply patch"));
    let options =
        SaveOptions::parse(&call.parameters, "PatchOptions", force.into_iter().collect())?;
    let Parsed { value, duplicate_fields } = request_body::parse(&bytes, Format::Json)?;
    let patch = read_patch(value).map_err(patch_failure)?;
    edit(call, &Edit::Patch { patch, duplicate_fields }, options).await
}

/// Starts over for as long as other writers get in between, which the request's timeout bounds.
async fn edit(call: &mut Call, edit: &Edit, options: SaveOptions) -> Answer {
    let envelope = call.envelope()?;
    let mut races = 0;
    let written = loop {
        match attempt(call, edit, options, races).await? {
            Some(written) => break written,
            None => races += 1,
        }
    };
    call.warnings.extend(written.warnings);
    call.answer_object(StatusCode::OK, &envelope, &written.object)
}

/// `None` if the object changed between the read and the write.
async fn attempt(
    call: &mut Call,
    edit: &Edit,
    options: SaveOptions,
    races: u32,
) -> Result<Option<Written>, Status> {
    let current =
        call.resource.get(&call.key(), &call.user).await.map_err(|error| call.failed(&error))?;
    let old = call.resource.object(&current).map_err(|error| call.failed(&error))?;
    let (mut object, names_version) = match edit {
        Edit::Replace(object) => ((**object).clone(), !object.metadata.resource_version.is_empty()),
        Edit::Patch { patch, duplicate_fields } => {
            let value = patch.apply(old.to_value()).map_err(patch_failure)?;
            let object = call.decode(
                Parsed { value, duplicate_fields: duplicate_fields.clone() },
                options.field_validation,
            )?;
            check_name(call, &object)?;
            (object, patch.mentions(&["metadata", "resourceVersion"]))
        }
    };
    let version = &object.metadata.resource_version;
    if !version.is_empty() && *version != old.metadata.resource_version {
        return Err(call.conflict(call.name(), MODIFIED));
    }
    keep_server_fields(&mut object, &old);
    call.check(call.name(), &object.metadata.validate_update(&old.metadata))?;

    let options = WriteOptions { names_version, races, ..call.write_options(options.dry_run) };
    match call.resource.update(&current, object, options).await {
        Err(Error::Raced) => Ok(None),
        written => written.map(Some).map_err(|error| call.failed(&error)),
    }
}

fn check_name(call: &Call, object: &Object) -> Result<(), Status> {
    let (sent, expected) = (&object.metadata.name, call.name());
    if sent == expected {
        return Ok(());
    }
    Err(Status::bad_request(format!(
        "the name of the object ({sent}) does not match the name on the URL ({expected})"
    )))
}

fn keep_server_fields(object: &mut Object, old: &Object) {
    let (new, old) = (&mut object.metadata, &old.metadata);
    new.resource_version.clone_from(&old.resource_version);
    new.generation = old.generation;
    new.creation_timestamp = old.creation_timestamp;
    new.deletion_timestamp = old.deletion_timestamp.or(new.deletion_timestamp);
    new.deletion_grace_period_seconds =
        new.deletion_grace_period_seconds.or(old.deletion_grace_period_seconds);
    if new.uid.is_empty() {
        new.uid.clone_from(&old.uid);
    }
    // Most clients leave them out, and do not mean to clear them.
    if new.managed_fields.is_empty() {
        new.managed_fields.clone_from(&old.managed_fields);
    }
}

fn patch_failure(error: PatchError) -> Status {
    match error {
        PatchError::Malformed(_) | PatchError::TooDeep => Status::bad_request(error.to_string()),
        PatchError::TooManyOperations(_) | PatchError::CopiesTooMuch => Status::too_large(error),
        PatchError::Failed { .. } => Status::failure(Reason::Invalid, error.to_string()),
    }
}
