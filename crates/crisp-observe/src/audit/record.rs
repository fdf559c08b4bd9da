//! Builds one request's event from its notes, and emits it at each stage.
//!
//! The level decides whether an event may hold a row's values. At `Metadata` it says who did what
//! to which object, and nothing that was sent for a column: no selector, and no message that could
//! quote one.

use std::sync::Arc;

use crisp_api::{Status, UserInfo, document, json};
use crisp_projection::Verb;
use crisp_server::{Arrival, Note, RequestInfo};
use crisp_store::observation::{Observation, Observed};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::StatusCode;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::event::{Event, ResponseStatus};
use super::policy::{Level, Stage, Treatment};
use super::{Audit, Mode};
use crate::queue::Receipt;
use crate::route::CLIENT_LEFT;

const DECISION: &str = "authorization.k8s.io/decision";
const PREFIX: &str = "crisp.kubecrisp.io/";

pub(crate) struct AuditedRequest(Mutex<State>);

struct State {
    audit: Arc<Audit>,
    info: RequestInfo,
    /// `None` until the user is known.
    treatment: Option<Treatment>,
    event: Event,
    writes: Option<Writes>,
    /// Of backends that block, with whether a loss refuses the request.
    awaited: Vec<(Receipt, bool)>,
    has_panicked: bool,
    is_complete: bool,
}

/// What a request's transactions add up to.
#[derive(Default)]
struct Writes {
    statements: Vec<String>,
    rows: u64,
    is_in_doubt: bool,
}

impl AuditedRequest {
    pub(crate) fn begin(audit: &Arc<Audit>, arrival: &Arrival<'_>) -> Self {
        Self(Mutex::new(State {
            audit: Arc::clone(audit),
            info: arrival.info.clone(),
            treatment: None,
            event: Event::of(arrival),
            writes: None,
            awaited: Vec::new(),
            has_panicked: false,
            is_complete: false,
        }))
    }

    pub(crate) fn note(&self, note: &Note<'_>) {
        let mut state = self.0.lock();
        match *note {
            Note::Authenticated(user) => {
                state.judge(user);
                state.emit(Stage::RequestReceived);
            }
            Note::Refused(status) if status.code == 401 && state.treatment.is_none() => {
                state.judge(&UserInfo::default());
                state.refused(status);
                // The API server's one event of a failed authentication.
                state.emit(Stage::ResponseStarted);
                state.is_complete = true;
            }
            _ if state.event.level == Level::None || state.is_complete => {}
            Note::Impersonated(user) => state.event.impersonated_user = Some(user.as_ref().into()),
            Note::Authorized(Ok(())) => state.annotate(DECISION, "allow"),
            // Any other failure is the authorizer's, and no decision.
            Note::Authorized(Err(status)) if status.code == 403 => {
                state.annotate(DECISION, "forbid")
            }
            Note::RequestObject(object) => state.received(object),
            Note::Created(name) => {
                state.event.object_ref.iter_mut().for_each(|it| name.clone_into(&mut it.name));
            }
            Note::ResponseObject(json) => state.responded(json),
            Note::Refused(status) => state.refused(status),
            Note::Annotation { key, value, quotes_object }
                if !quotes_object || state.event.level >= Level::Request =>
            {
                state.annotate(key, value);
            }
            Note::Store(observed, observation) => state.stored(observed, observation),
            Note::Panicked => state.has_panicked = true,
            Note::Answered(code) => state.answered(code),
            _ => {}
        }
    }

    pub(crate) fn backlog(&self) -> Option<BoxFuture<'static, Result<(), Status>>> {
        let mut state = self.0.lock();
        if state.awaited.is_empty() {
            return None;
        }
        let (awaited, rejected) =
            (std::mem::take(&mut state.awaited), state.audit.series.rejected.clone());
        let wait = async move {
            for (receipt, is_required) in awaited {
                if receipt.await.is_err() && is_required {
                    rejected.inc();
                    return Err(Status::internal("failed to store audit event"));
                }
            }
            Ok(())
        };
        Some(wait.boxed())
    }
}

impl Drop for AuditedRequest {
    /// A write may have happened although its client has left.
    fn drop(&mut self) {
        let state = self.0.get_mut();
        if !state.is_complete {
            let unanswered = || ResponseStatus { code: CLIENT_LEFT, ..ResponseStatus::default() };
            state.event.response_status.get_or_insert_with(unanswered);
            state.complete();
        }
    }
}

impl State {
    fn judge(&mut self, user: &UserInfo) {
        let treatment = self.audit.policy.treatment(user, &self.event.verb, &self.info);
        self.event.level = treatment.level;
        if treatment.level > Level::None {
            self.event.user = user.into();
        }
        if treatment.level == Level::Metadata {
            self.event.redact_uri();
        }
        self.treatment = Some(treatment);
    }

    fn annotate(&mut self, key: &str, value: &str) {
        self.event.annotations.entry(key.to_owned()).or_insert_with(|| value.to_owned());
    }

    fn omits_managed_fields(&self) -> bool {
        self.treatment.as_ref().is_some_and(|treatment| treatment.omit_managed_fields)
    }

    fn received(&mut self, object: &Value) {
        let omits_managed_fields = self.omits_managed_fields();
        let Some(reference) = &mut self.event.object_ref else { return };
        if matches!(self.event.verb.as_str(), "create" | "update") {
            reference.complete_from(object);
        }
        if self.event.level >= Level::Request {
            self.event.request_object = if omits_managed_fields {
                without_managed_fields(object.clone())
            } else {
                to_raw_value(object).ok()
            };
        }
    }

    fn responded(&mut self, json: &[u8]) {
        if self.event.verb == "delete"
            && let Ok(answer) = serde_json::from_slice::<Value>(json)
            && answer["kind"] == "Status"
        {
            self.set_status(answer);
        }
        if self.event.level == Level::RequestResponse && self.event.object_ref.is_some() {
            let parsed =
                self.omits_managed_fields().then(|| document::read_json(json).ok()).flatten();
            self.event.response_object = match parsed {
                Some(parsed) => without_managed_fields(parsed.value),
                // JSON has a line break only between values, and an event is one line.
                None => {
                    RawValue::from_string(String::from_utf8_lossy(json).replace(['\n', '\r'], ""))
                        .ok()
                }
            };
        }
    }

    fn refused(&mut self, status: &Status) {
        if self.event.level == Level::RequestResponse && self.event.object_ref.is_some() {
            self.event.response_object = to_raw_value(status).ok();
        }
        self.set_status(json::to_value(status));
    }

    fn set_status(&mut self, status: Value) {
        let mut status: ResponseStatus = serde_json::from_value(status).unwrap_or_default();
        if self.event.level < Level::Request {
            (status.message, status.details) = (None, None);
        }
        self.event.response_status = Some(status);
    }

    fn stored(&mut self, observed: &Observed, observation: &Observation<'_>) {
        let verb = match *observation {
            Observation::Write { verb, sql, rows } => {
                let (writes, statement) = (self.writes.get_or_insert_default(), sql.to_string());
                if !writes.statements.contains(&statement) {
                    writes.statements.push(statement);
                }
                writes.rows += rows.unwrap_or(0);
                writes.is_in_doubt |= rows.is_none();
                verb
            }
            Observation::Request { verb, .. } if !matches!(verb, Verb::Get | Verb::List) => {
                self.writes.get_or_insert_default();
                verb.as_str()
            }
            _ => return,
        };
        for (key, value) in [
            ("projection", observed.projection.as_str()),
            ("resource", &observed.resource),
            ("verb", verb),
            ("datasource", &observed.datasource),
        ] {
            self.annotate(&format!("{PREFIX}{key}"), value);
        }
    }

    fn answered(&mut self, code: StatusCode) {
        self.event.response_status.get_or_insert_default().code = code.as_u16();
        if self.info.is_watch() {
            self.emit(Stage::ResponseStarted);
        }
        if !self.info.is_watch() || code != StatusCode::OK {
            self.complete();
        }
    }

    fn complete(&mut self) {
        if let Some(Writes { statements, rows, is_in_doubt }) = self.writes.take() {
            if !statements.is_empty() {
                self.annotate(&format!("{PREFIX}statement"), &statements.join("; "));
            }
            let rows = if is_in_doubt { "unknown".to_owned() } else { rows.to_string() };
            self.annotate(&format!("{PREFIX}rows"), &rows);
        }
        self.emit(if self.has_panicked { Stage::Panic } else { Stage::ResponseComplete });
        self.is_complete = true;
    }

    fn emit(&mut self, stage: Stage) {
        let wants = |treatment: &Treatment| {
            treatment.level > Level::None && !treatment.omit_stages.contains(&stage)
        };
        if !self.treatment.as_ref().is_some_and(wants) {
            return;
        }
        (self.event.stage, self.event.stage_timestamp) = (stage, Timestamp::now());
        self.audit.series.events.inc();
        for backend in &self.audit.backends {
            let receipt = backend.push(&self.event);
            if backend.mode != Mode::Batch {
                let is_required =
                    backend.mode == Mode::BlockingStrict && stage == Stage::RequestReceived;
                self.awaited.push((receipt, is_required));
            }
        }
    }
}

/// Of an object, or of a list's items.
fn without_managed_fields(mut object: Value) -> Option<Box<RawValue>> {
    fn strip(object: &mut Value) {
        if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
            metadata.remove("managedFields");
        }
    }
    strip(&mut object);
    object.get_mut("items").and_then(Value::as_array_mut).into_iter().flatten().for_each(strip);
    let rows = object.get_mut("rows").and_then(Value::as_array_mut).into_iter().flatten();
    rows.filter_map(|row| row.get_mut("object")).for_each(strip);
    to_raw_value(&object).ok()
}
