//! Holds a projection's spec against its status and its APIServices.

use std::collections::BTreeMap;

use crisp_projection::{Condition, ConditionStatus, ProjectionStatus};
use serde::Serialize;

use crate::api_service::ApiService;
use crate::cluster::RequestError;
use crate::projections::{Declared, Stored};

/// The answer to a get of each APIService, by its name.
pub(super) type Lookups = BTreeMap<String, Result<Option<ApiService>, RequestError>>;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Diagnosis {
    pub(super) name: String,
    /// `plural.group/version` for each version that the spec serves.
    pub(super) resources: Vec<String>,
    generation: i64,
    observed_generation: i64,
    conditions: Vec<Condition>,
    served_paths: Vec<String>,
    registrations: Vec<Registration>,
    pub(super) findings: Vec<String>,
    pub(super) healthy: bool,
    /// What was checked and found in order.
    #[serde(skip)]
    pub(super) sound_parts: Vec<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Registration {
    group_version: String,
    available: bool,
    reason: String,
    message: String,
    /// Why the APIService could not be read.
    error: String,
}

impl Diagnosis {
    pub(super) fn of(stored: &Stored, lookups: &Lookups) -> Self {
        let mut diagnosis =
            Self { name: stored.name.clone(), generation: stored.generation, ..Self::default() };
        match &stored.projection {
            Err(cause) => diagnosis.find(format!("this plugin cannot read the spec: {cause}")),
            Ok(projection) if projection.spec.paused => {
                diagnosis.find("spec.paused is set, so every request gets 503".into());
            }
            Ok(_) => {}
        }
        match &stored.status {
            Err(cause) => diagnosis.find(format!("this plugin cannot read the status: {cause}")),
            Ok(status) if *status == ProjectionStatus::default() => diagnosis.find(
                "no status: no server has seen it; check that crisp runs, with --watch-projections"
                    .into(),
            ),
            Ok(status) => diagnosis.check_status(status, stored.declared.as_ref()),
        }
        if let Some(declared) = &stored.declared {
            for version in declared.served_versions() {
                diagnosis.resources.push(format!("{}/{version}", declared.resource()));
                diagnosis.check_registration(declared, version, lookups);
            }
        }
        diagnosis.healthy = diagnosis.findings.is_empty();
        diagnosis
    }

    fn check_status(&mut self, status: &ProjectionStatus, declared: Option<&Declared>) {
        self.observed_generation = status.observed_generation.unwrap_or(0);
        self.conditions.clone_from(&status.conditions);
        self.served_paths.clone_from(&status.served_paths);

        let (seen, latest) = (self.observed_generation, self.generation);
        if seen < latest {
            self.find(format!("the status is of generation {seen}, and the spec is at {latest}"));
        } else {
            self.sound_parts.push(format!("the status is of the latest generation, {latest}"));
        }
        if status.condition(Condition::READY).is_none() {
            self.find("the status has no Ready condition".into());
        }
        for Condition { r#type, status, reason, message, .. } in &status.conditions {
            let text = explained(format!("{type} is {status}"), reason, message);
            self.record(*status == ConditionStatus::True, text);
        }
        let Some(declared) = declared else { return };
        for version in declared.served_versions() {
            let path = format!("/apis/{}/{version}/{}", declared.group, declared.plural);
            if status.served_paths.contains(&path) {
                self.sound_parts.push(format!("version {version} is served at {path}"));
            } else {
                self.find(format!("version {version} is not served"));
            }
        }
    }

    fn check_registration(&mut self, declared: &Declared, version: &str, lookups: &Lookups) {
        let name = declared.api_service_name(version);
        let group_version = format!("{}/{version}", declared.group);
        let mut registration = Registration { group_version, ..Registration::default() };
        let state = match lookups.get(&name) {
            Some(Ok(Some(service))) => {
                registration.available = service.is_available() == Some(true);
                registration.reason = service.reason().to_owned();
                registration.message = service.message().to_owned();
                let state = match service.is_available() {
                    Some(true) => "is available",
                    Some(false) => "is unavailable",
                    None => "has not been checked by the aggregator yet",
                };
                explained(state.to_owned(), service.reason(), service.message())
            }
            Some(Err(cause)) => {
                registration.error = cause.to_string();
                format!("cannot be read: {cause}")
            }
            Some(Ok(None)) | None => {
                registration.reason = "NotFound".to_owned();
                "is missing, so no request for the group version reaches crisp".to_owned()
            }
        };
        self.record(registration.available, format!("the APIService {name} {state}"));
        self.registrations.push(registration);
    }

    fn find(&mut self, finding: String) {
        self.findings.push(finding);
    }

    fn record(&mut self, is_sound: bool, text: String) {
        if is_sound { &mut self.sound_parts } else { &mut self.findings }.push(text);
    }
}

/// `state (reason): message`, without the parts that are empty.
fn explained(mut state: String, reason: &str, message: &str) -> String {
    if !reason.is_empty() {
        state = format!("{state} ({reason})");
    }
    if !message.is_empty() {
        state = format!("{state}: {message}");
    }
    state
}
