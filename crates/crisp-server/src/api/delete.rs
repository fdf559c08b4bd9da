//! delete and deletecollection.

use crisp_api::{Reason, Status, json};
use crisp_projection::Verb;
use crisp_store::{EncodedObject, Error, Key, Stored, WriteOptions};
use http::StatusCode;

use super::call::{Answer, Call};
use super::delete_options::{DeleteOptions, Preconditions};
use super::races;
use super::read::list_request;
use super::request_body::RequestBody;

enum Outcome {
    Gone {
        uid: String,
    },
    /// Finalizers keep the object, which is now terminating.
    Held(Box<EncodedObject>),
}

pub(super) async fn delete(call: &mut Call, body: RequestBody<'_>) -> Answer {
    let (options, envelope) = (DeleteOptions::read(call, body).await?, call.envelope()?);
    let key = call.key();
    match delete_one(call, &key, None, &options).await? {
        Outcome::Gone { uid } => {
            let status =
                Status::deleted(&call.request.group, &call.request.resource, call.name(), &uid);
            call.answer(StatusCode::OK, json::to_vec(&status))
        }
        Outcome::Held(object) => {
            let code = if options.asks_for_cascade { StatusCode::ACCEPTED } else { StatusCode::OK };
            call.answer_object(code, &envelope, &object)
        }
    }
}

pub(super) async fn delete_collection(call: &mut Call, body: RequestBody<'_>) -> Answer {
    let (request, envelope) = (list_request(call)?, call.envelope()?);
    let options = DeleteOptions::read(call, body).await?;
    let deletes_singly = call.resource.verbs().serves(Verb::Delete);
    // One statement would also take a row that came after the list,
    // and that admission has not seen.
    let at_once = call.resource.can_delete_at_once(&request)
        && options.preconditions == Preconditions::default()
        && !(deletes_singly && call.admission.is_some());
    let refusal = |message| Err(Status::failure(Reason::MethodNotAllowed, message));
    if !at_once && !deletes_singly {
        return refusal(
            "this resource can delete only what its deleteCollection query selects, \
             not object by object",
        );
    }

    let selection = request.selection.clone();
    let (meta, objects) = call
        .resource
        .list_stored(request, &call.user)
        .await
        .map_err(|error| call.failed(&error))?;
    // The statement might also take what the list left out, such as `ACME`'s rows for `acme`.
    let may_take_more = !meta.warnings.is_empty() && call.resource.definition().is_namespaced();
    let at_once = at_once && (!may_take_more || objects.is_empty());
    if !at_once && !deletes_singly {
        return refusal(
            "the list leaves rows out, which the deleteCollection query might delete too; \
             mend the list query, or add a delete query",
        );
    }
    if at_once {
        for listed in &objects {
            call.admit_delete(listed, &options).await?;
        }
        let deleted = call
            .resource
            .delete_at_once(&selection, &objects, call.write_options(options.dry_run))
            .await;
        deleted.map_err(|error| call.failed(&error))?;
    } else {
        for listed in &objects {
            match delete_one(call, listed.encoded().key(), Some(listed), &options).await {
                Err(status) if !is_gone(call, &status) => return Err(status),
                _ => {}
            }
        }
    }

    let mut json = Vec::new();
    envelope.open_list(&mut json);
    for object in &objects {
        call.resource.write(object.encoded(), envelope.shape(), &mut json);
        json.push(b',');
    }
    envelope.close_list(&meta, &mut json);
    call.warnings.extend(meta.warnings);
    call.answer(StatusCode::OK, json)
}

/// Admission says 404 too, of a namespace.
fn is_gone(call: &Call, status: &Status) -> bool {
    status.reason == Some(Reason::NotFound)
        && status.details.as_ref().is_some_and(|details| details.group == call.request.group)
}

/// `known` saves the first read.
async fn delete_one(
    call: &mut Call,
    key: &Key,
    known: Option<&Stored>,
    deletion: &DeleteOptions,
) -> Result<Outcome, Status> {
    let names_version = deletion.preconditions.resource_version.is_some();
    let mut races = 0;
    call.wait_for_turn(key).await;
    loop {
        let current = match known.filter(|_| races == 0) {
            Some(known) => known.clone(),
            None => call
                .resource
                .get(key, &call.user)
                .await
                .map_err(|error| call.failed_on(&key.name, &error))?,
        };
        deletion.preconditions.check(call, &current)?;
        call.admit_delete(&current, deletion).await?;
        let failed = |error| call.failed_on(&key.name, &error);
        let options = WriteOptions { names_version, races, ..call.write_options(deletion.dry_run) };
        match attempt(call, &current, deletion, options).await {
            Err(Error::Raced) => races::start_over(&mut races).await.map_err(failed)?,
            outcome => return outcome.map_err(failed),
        }
    }
}

async fn attempt(
    call: &Call,
    current: &Stored,
    deletion: &DeleteOptions,
    options: WriteOptions<'_>,
) -> Result<Outcome, Error> {
    let resource = &call.resource;
    let metadata = resource.object(current)?.metadata;
    let finalizers = deletion.finalizers(&metadata.finalizers);
    let redo = |row: &Stored| {
        deletion.preconditions.check(call, row).ok()?;
        let object = resource.object(row).ok()?;
        let is_alike = deletion.finalizers(&object.metadata.finalizers) == finalizers
            && object.metadata.deletion_timestamp == metadata.deletion_timestamp;
        is_alike.then_some(object)
    };
    let options = WriteOptions { redo: call.admission.is_none().then_some(&redo), ..options };
    if !finalizers.is_empty() {
        let held = resource.hold(current, finalizers.clone(), options).await?;
        return Ok(Outcome::Held(Box::new(held.object)));
    }
    // Without finalizers, a deletion time is the mark of a soft delete that has already happened.
    if metadata.deletion_timestamp.is_some() && !resource.stores_finalizers() {
        return Ok(Outcome::Held(Box::new(current.encoded().clone())));
    }
    resource.delete(current, options).await.map(|()| Outcome::Gone { uid: metadata.uid })
}
