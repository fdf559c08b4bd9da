//! One request to a resource, with what every verb needs to read it and to answer.

use std::sync::Arc;

use crisp_api::document::Parsed;
use crisp_api::{FieldError, Object, Quoted, Status, UserInfo, json};
use crisp_store::{EncodedObject, Key, Resource, Shape, WriteOptions};
use http::{Response, StatusCode};

use super::envelope::Envelope;
use super::negotiation::Output;
use super::options::{FieldValidation, Parameters};
use super::{failure, response};
use crate::{Body, ResourceRequest};

pub(super) type Answer = Result<Response<Body>, Status>;

pub(super) struct Call {
    pub resource: Resource,
    pub request: ResourceRequest,
    pub parameters: Parameters,
    pub user: Arc<UserInfo>,
    pub output: Output,
    /// Sent with the answer, even a refusal.
    pub warnings: Vec<String>,
}

impl Call {
    /// The name in the path, or nothing.
    pub(super) fn name(&self) -> &str {
        self.request.name.as_deref().unwrap_or_default()
    }

    pub(super) fn key(&self) -> Key {
        Key {
            namespace: self.request.namespace.clone().unwrap_or_default(),
            name: self.name().to_owned(),
        }
    }

    pub(super) fn write_options(&self, dry_run: bool) -> WriteOptions<'_> {
        WriteOptions { dry_run, ..WriteOptions::new(&self.user) }
    }

    /// The failure of the store, for the object in the path.
    pub(super) fn failed(&self, error: &crisp_store::Error) -> Status {
        self.failed_on(self.name(), error)
    }

    pub(super) fn failed_on(&self, name: &str, error: &crisp_store::Error) -> Status {
        failure::status(error, &self.resource, self.request.verb, name)
    }

    pub(super) fn conflict(&self, name: &str, cause: impl std::fmt::Display) -> Status {
        Status::conflict(&self.request.group, &self.request.resource, name, cause)
    }

    /// Refuses the object called `name`, if it has faults.
    pub(super) fn check(&self, name: &str, errors: &[FieldError]) -> Result<(), Status> {
        let kind = &self.resource.definition().kind;
        if errors.is_empty() {
            Ok(())
        } else {
            Err(Status::invalid(&self.request.group, kind, name, errors))
        }
    }

    pub(super) fn envelope(&self) -> Result<Envelope, Status> {
        Envelope::new(self.resource.clone(), self.output.form, &self.parameters)
    }

    pub(super) fn answer(&self, code: StatusCode, json: Vec<u8>) -> Answer {
        Ok(response::answer(code, json, self.output.format))
    }

    pub(super) fn answer_object(
        &self,
        code: StatusCode,
        envelope: &Envelope,
        object: &EncodedObject,
    ) -> Answer {
        let mut json = Vec::with_capacity(
            object.json().len() + if envelope.shape() == Shape::Object { 1 } else { 512 },
        );
        envelope.write_object(object, true, &mut json);
        self.answer(code, json)
    }

    /// Reads a document as an object of this resource, in the request's namespace.
    pub(super) fn decode(
        &mut self,
        document: Parsed,
        validation: FieldValidation,
    ) -> Result<Object, Status> {
        let Parsed { mut value, duplicate_fields } = document;
        json::normalize_numbers(&mut value);
        let (kind, version) = (&self.resource.definition().kind, self.resource.version());
        let refuse = |cause: String| {
            Status::bad_request(format!(
                "{kind} in version {} cannot be handled as a {kind}: {cause}",
                Quoted(version)
            ))
        };
        let decoded = Object::decode(value).map_err(|cause| refuse(cause.to_string()))?;
        let mut object = decoded.object;

        let duplicates =
            duplicate_fields.iter().map(|path| format!("duplicate field {}", Quoted(path)));
        let unknown =
            decoded.unknown_fields.iter().map(|path| format!("unknown field {}", Quoted(path)));
        let complaints: Vec<_> = duplicates.chain(unknown).collect();
        match validation {
            FieldValidation::Strict if !complaints.is_empty() => {
                return Err(refuse(format!("strict decoding error: {}", complaints.join(", "))));
            }
            FieldValidation::Warn => self.warnings.extend(complaints),
            _ => {}
        }

        if object.kind.is_empty() {
            return Err(refuse("Object 'Kind' is missing".to_owned()));
        }
        let (sent, expected) = (&object.api_version, self.resource.api_version());
        if sent != expected {
            let message = format!(
                "the API version in the data ({sent}) does not match the expected API version ({expected})"
            );
            return Err(Status::bad_request(message));
        }
        if object.kind != *kind {
            self.check(
                &object.metadata.name,
                &[FieldError::invalid("kind", object.kind.as_str(), format!("must be {kind}"))],
            )?;
        }
        let sent = std::mem::replace(
            &mut object.metadata.namespace,
            self.request.namespace.clone().unwrap_or_default(),
        );
        if self
            .request
            .namespace
            .as_ref()
            .is_some_and(|namespace| !sent.is_empty() && sent != *namespace)
        {
            let message = "the namespace of the provided object does not match the namespace sent on the request";
            return Err(Status::bad_request(message));
        }
        Ok(object)
    }
}
