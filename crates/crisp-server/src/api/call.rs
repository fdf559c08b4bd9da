//! One request to a resource, with what every verb needs to read it and to answer.

use std::sync::Arc;

use crisp_api::{FieldError, Status, UserInfo};
use crisp_schema::Subresource;
use crisp_store::{EncodedObject, Key, Resource, WriteOptions, Written};
use http::{HeaderValue, Response, StatusCode};

use super::envelope::Envelope;
use super::negotiation::Output;
use super::options::Parameters;
use super::{failure, response};
use crate::identity::Caller;
use crate::{Admission, Authorization, Body, RequestInfo, ResourceRequest, Verb};

pub(super) type Answer = Result<Response<Body>, Status>;

pub(super) struct Call {
    pub resource: Resource,
    pub subresource: Subresource,
    pub request: ResourceRequest,
    pub parameters: Parameters,
    pub user: Arc<UserInfo>,
    pub user_agent: Option<HeaderValue>,
    pub authorization: Arc<Authorization>,
    pub admission: Option<Arc<dyn Admission>>,
    /// Keeps this replica's other edits of the object waiting, so that they do not race.
    pub turn: Option<Box<dyn Send + Sync>>,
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

    pub(super) async fn wait_for_turn(&mut self, key: &Key) {
        self.turn = None;
        self.turn = Some(Box::new(self.resource.wait_for_turn(key).await));
    }

    /// The same request, to be decided again with no trace in this one's answer.
    pub(super) fn rehearsal(&self) -> Self {
        Self {
            resource: self.resource.clone(),
            request: self.request.clone(),
            parameters: self.parameters.clone(),
            user: Arc::clone(&self.user),
            user_agent: self.user_agent.clone(),
            authorization: Arc::clone(&self.authorization),
            admission: None,
            turn: None,
            warnings: Vec::new(),
            ..*self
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
        if self.subresource == Subresource::Scale {
            return self.answer_scale(code, object);
        }
        let mut json = Vec::with_capacity(object.json().len() + 1);
        envelope.write_object(object, true, &mut json);
        self.answer(code, json)
    }

    /// The object as a write left it, or its Scale.
    pub(super) fn answer_written(
        &mut self,
        code: StatusCode,
        envelope: &Envelope,
        written: Written,
    ) -> Answer {
        if code == StatusCode::CREATED {
            crate::Note::Created(&written.object.key().name).record();
        }
        self.warnings.extend(written.warnings);
        self.answer_object(code, envelope, &written.object)
    }

    /// An apply was allowed as a patch, which is not enough to make a new object.
    pub(super) async fn authorize_create(&self) -> Result<(), Status> {
        let request =
            RequestInfo::Resource(ResourceRequest { verb: Verb::Create, ..self.request.clone() });
        // No front proxy has judged this question.
        let caller = Caller { user: self.user.clone(), through_front_proxy: false };
        self.authorization.check_request(&caller, &request).await
    }
}
