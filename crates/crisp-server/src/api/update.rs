//! update and patch, of an object or a subresource:
//! read the object, change it, and write it unless it has changed meanwhile.

use crisp_api::document::Parsed;
use crisp_api::{Object, Reason, Status};
use crisp_projection::Verb;
use crisp_schema::{FieldManager, Subresource};
use crisp_store::{Error, Stored, WriteOptions, Written};
use http::StatusCode;

use super::call::{Answer, Call};
use super::edit::Edit;
use super::failure::MODIFIED;
use super::request_body::RequestBody;
use super::save_options::{FieldValidation, SaveOptions};
use super::{create, races};

pub(super) async fn replace(call: &mut Call, body: RequestBody<'_>) -> Answer {
    let document = body.required_document().await?;
    let options = SaveOptions::parse(call, "UpdateOptions", Vec::new())?;
    check_before_reading(call, &document, &options)?;
    run(call, &Edit::Replace(document), &options).await
}

pub(super) async fn patch(call: &mut Call, body: RequestBody<'_>) -> Answer {
    let (edit, options) = Edit::read_patch(call, body).await?;
    run(call, &edit, &options).await
}

/// A body that is no object by this name is refused whether or not the row exists.
fn check_before_reading(
    call: &mut Call,
    document: &Parsed,
    options: &SaveOptions,
) -> Result<(), Status> {
    let name = match call.subresource {
        Subresource::Scale => {
            call.decode_scale_body(document, options.field_validation)?.metadata.name
        }
        // Which fields are unknown depends on what the row holds.
        _ => call.decode_body(document, None, FieldValidation::Ignore)?.metadata.name,
    };
    call.check_name(&name)
}

async fn run(call: &mut Call, edit: &Edit, options: &SaveOptions) -> Answer {
    let envelope = call.envelope()?;
    let may_create =
        call.subresource == Subresource::None && call.resource.verbs().serves(Verb::Create);
    call.wait_for_turn(&call.key()).await;
    let (mut races, mut name_was_taken) = (0, false);
    loop {
        match (call.resource.get(&call.key(), &call.user).await, edit) {
            (Ok(current), _) => {
                if let Some(written) = update(call, &current, edit, options, races).await? {
                    return call.answer_written(StatusCode::OK, &envelope, written);
                }
            }
            (Err(Error::NotFound), Edit::Apply(apply)) if may_create => {
                call.authorize_create().await?;
                let object = apply.to(call, None, options)?;
                match create::store(call, object, options).await {
                    // Once is another writer's create. Twice is some other unique key.
                    Err(status)
                        if status.reason == Some(Reason::AlreadyExists) && !name_was_taken =>
                    {
                        name_was_taken = true;
                    }
                    written => {
                        return call.answer_written(StatusCode::CREATED, &envelope, written?);
                    }
                }
            }
            (Err(error), _) => return Err(call.failed(&error)),
        }
        races::start_over(&mut races).await.map_err(|error| call.failed(&error))?;
    }
}

/// `None` if the object changed between the read and the write.
async fn update(
    call: &mut Call,
    current: &Stored,
    edit: &Edit,
    options: &SaveOptions,
    races: u32,
) -> Result<Option<Written>, Status> {
    let old = call.resource.object(current).map_err(|error| call.failed(&error))?;
    if let Some(uid) = edit.uid_precondition().filter(|uid| *uid != old.metadata.uid) {
        let cause = format!(
            "Precondition failed: UID in precondition: {uid}, UID in object meta: {}",
            old.metadata.uid
        );
        return Err(call.conflict(call.name(), cause));
    }
    let mut object = edit.to(call, &old, options)?;
    call.check_name(&object.metadata.name)?;
    let is_mutated = call.admit_changes(&mut object, Some(&old), options).await?;
    let mut object = complete(call, object, &old)?;
    call.admit(&object, Some(&old), options).await?;
    if is_mutated {
        object = call.prune_mutated(&object, Some(&old))?;
    }

    let redo = |row: &Stored| {
        let (call, old) = (&mut call.rehearsal(), call.resource.object(row).ok()?);
        let object = edit.to(call, &old, options).ok()?;
        call.check_name(&object.metadata.name).ok()?;
        complete(call, object, &old).ok()
    };
    let options = WriteOptions {
        names_version: edit.names_version(),
        tests_content: edit.tests_content(),
        races,
        // Admission would have to be asked again.
        redo: call.admission.is_none().then_some(&redo),
        ..call.write_options(options.dry_run)
    };
    let written = match call.subresource {
        Subresource::Status => call.resource.update_status(current, object, options).await,
        _ => call.resource.update(current, object, options).await,
    };
    match written {
        Err(Error::Raced) => Ok(None),
        written => written.map(Some).map_err(|error| call.failed(&error)),
    }
}

/// Adds what the server sets, and validates the result.
fn complete(call: &mut Call, object: Object, old: &Object) -> Result<Object, Status> {
    check_version(call, &object, old)?;
    let mut object = call.prepare_update(object, old);
    FieldManager::keep_times_if_unchanged(old, &mut object);
    call.validate(&object, Some(old))?;
    Ok(object)
}

fn check_version(call: &Call, object: &Object, old: &Object) -> Result<(), Status> {
    let version = &object.metadata.resource_version;
    if version.is_empty() || *version == old.metadata.resource_version {
        Ok(())
    } else {
        Err(call.conflict(call.name(), MODIFIED))
    }
}
