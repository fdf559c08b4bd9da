//! delete and deletecollection.

use crisp_api::{FieldError, Status, json};
use crisp_projection::Verb;
use crisp_store::{Error, Key, Stored, WriteOptions};
use http::StatusCode;
use serde::Deserialize;

use super::call::{Answer, Call};
use super::options::{self, Parameters};
use super::read::list_request;
use super::request_body::RequestBody;

const PROPAGATION_POLICIES: [&str; 4] = ["Foreground", "Background", "Orphan", "nil"];

/// `meta/v1` DeleteOptions. A custom resource has no grace period, so that option means nothing.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct DeleteOptions {
    preconditions: Option<Preconditions>,
    orphan_dependents: Option<bool>,
    propagation_policy: Option<String>,
    dry_run: Option<Vec<String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Preconditions {
    uid: Option<String>,
    resource_version: Option<String>,
}

/// Options that have been checked.
struct Deletion {
    preconditions: Preconditions,
    dry_run: bool,
}

pub(super) async fn delete(call: &mut Call, body: RequestBody<'_>) -> Answer {
    let deletion = Deletion::read(&call.parameters, body).await?;
    let deleted = delete_one(call, &call.key(), None, &deletion).await?;
    let status = Status::deleted(
        &call.request.group,
        &call.request.resource,
        call.name(),
        deleted.encoded().uid(),
    );
    call.answer(StatusCode::OK, json::to_vec(&status))
}

pub(super) async fn delete_collection(call: &mut Call, body: RequestBody<'_>) -> Answer {
    let (request, envelope) = (list_request(call)?, call.envelope()?);
    let deletion = Deletion::read(&call.parameters, body).await?;
    let Preconditions { uid, resource_version } = &deletion.preconditions;
    let at_once =
        call.resource.can_delete_at_once(&request) && uid.is_none() && resource_version.is_none();
    if !at_once && !call.resource.verbs().serves(Verb::Delete) {
        let message = "this resource can delete only what its deleteCollection query selects, and not object by object";
        return Err(Status::failure(crisp_api::Reason::MethodNotAllowed, message));
    }

    let selection = request.selection.clone();
    let (meta, objects) = call
        .resource
        .list_stored(request, &call.user)
        .await
        .map_err(|error| call.failed(&error))?;
    if at_once {
        let deleted =
            call.resource.delete_at_once(&selection, call.write_options(deletion.dry_run)).await;
        deleted.map_err(|error| call.failed(&error))?;
    } else {
        for listed in &objects {
            match delete_one(call, listed.encoded().key(), Some(listed), &deletion).await {
                Err(status) if status.code != StatusCode::NOT_FOUND => return Err(status),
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

/// Returns the object as it last was. `known` saves the first read.
async fn delete_one(
    call: &Call,
    key: &Key,
    known: Option<&Stored>,
    deletion: &Deletion,
) -> Result<Stored, Status> {
    let failed = |error| call.failed_on(&key.name, &error);
    let names_version = deletion.preconditions.resource_version.is_some();
    let mut options = WriteOptions { names_version, ..call.write_options(deletion.dry_run) };
    loop {
        let current = match known.filter(|_| options.races == 0) {
            Some(known) => known.clone(),
            None => call.resource.get(key, &call.user).await.map_err(failed)?,
        };
        deletion.preconditions.check(call, &current)?;
        match call.resource.delete(&current, options).await {
            Err(Error::Raced) => options.races += 1,
            deleted => return deleted.map(|()| current).map_err(failed),
        }
    }
}

impl Deletion {
    /// The options are in the body, or else in the query.
    async fn read(parameters: &Parameters, body: RequestBody<'_>) -> Result<Self, Status> {
        let options = match body.document().await? {
            Some(document) => Option::<DeleteOptions>::deserialize(document.value)
                .map_err(|cause| {
                    Status::bad_request(format!("the body is not a DeleteOptions: {cause}"))
                })?
                .unwrap_or_default(),
            None => DeleteOptions {
                preconditions: None,
                orphan_dependents: parameters.flag("orphanDependents"),
                propagation_policy: parameters.text("propagationPolicy").map(str::to_owned),
                dry_run: None,
            },
        };
        let (mut errors, policy) = (Vec::new(), options.propagation_policy.as_deref());
        if let (Some(policy), Some(_)) = (policy, options.orphan_dependents) {
            let detail = "orphanDependents and deletionPropagation cannot be both set";
            errors.push(FieldError::invalid("propagationPolicy", policy, detail));
        }
        if let Some(policy) = policy.filter(|policy| !PROPAGATION_POLICIES[..3].contains(policy)) {
            errors.push(FieldError::not_supported(
                "propagationPolicy",
                policy,
                &PROPAGATION_POLICIES,
            ));
        }
        // The API server passes over the query if there is a body. Whoever asks for a dry run anywhere gets one here.
        let stages =
            options.dry_run.iter().flatten().map(String::as_str).chain(parameters.all("dryRun"));
        let dry_run = options::dry_run(stages, &mut errors);
        options::check("DeleteOptions", &errors)?;
        if matches!(policy, Some("Foreground" | "Orphan"))
            || options.orphan_dependents == Some(true)
        {
            let message = "this resource stores no finalizers, so only the Background propagation policy is possible";
            return Err(Status::bad_request(message));
        }
        Ok(Self { preconditions: options.preconditions.unwrap_or_default(), dry_run })
    }
}

impl Preconditions {
    fn check(&self, call: &Call, current: &Stored) -> Result<(), Status> {
        let object = current.encoded();
        let conditions = [
            ("UID", &self.uid, object.uid(), "deleted and then recreated"),
            ("ResourceVersion", &self.resource_version, object.resource_version(), "modified"),
        ];
        for (field, expected, actual, fate) in conditions {
            if let Some(expected) = expected.as_ref().filter(|expected| *expected != actual) {
                let cause = format!(
                    "the {field} in the precondition ({expected}) does not match the {field} in record ({actual}). \
                     The object might have been {fate}"
                );
                let definition = call.resource.definition();
                return Err(Status::conflict(
                    &definition.group,
                    &definition.kind,
                    &object.key().name,
                    cause,
                ));
            }
        }
        Ok(())
    }
}
