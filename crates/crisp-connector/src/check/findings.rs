//! What there is to say about one manifest.

use crisp_api::document::FieldPath;
use crisp_api::suggest;
use serde_json::Value;

use crate::connection::address_complaint;
use crate::core_kinds::{self, CORE_KINDS};
use crate::kinds::{self, KINDS};
use crate::model::annotations::{
    self, ALLOW_PROJECTION, ALPHA_RECONCILER, Annotations, CONNECTION_ADDRESS, CONNECTION_DATABASE,
    CONNECTION_SECRET, PROJECT_ID, RECONCILER,
};
use crate::model::{Kind, Names, Problem, Reference, VERSION, misplaced_policies};

const DOMAIN: &str = "cnrm.cloud.google.com";

#[derive(Clone, Copy)]
pub(super) enum Severity {
    /// The object would not be reconciled.
    Error,
    /// It would, but perhaps not as its author expects.
    Warning,
}

pub(super) struct Finding {
    pub(super) severity: Severity,
    pub(super) path: String,
    pub(super) message: String,
}

impl Finding {
    pub(super) fn new(
        severity: Severity,
        path: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        Self { severity, path: path.into(), message: message.into() }
    }

    fn all(severity: Severity, problems: Vec<Problem>) -> Vec<Self> {
        problems.into_iter().map(|it| Self::new(severity, it.path, it.message)).collect()
    }

    pub(super) fn place(&self) -> FieldPath {
        match self.path.strip_suffix(']').and_then(|path| path.split_once('[')) {
            Some((map, key)) if key.contains('.') && !key.contains(']') => {
                FieldPath::from(map).key(key)
            }
            _ => FieldPath::from(&*self.path),
        }
    }
}

fn group_and_version(object: &Value) -> (&str, &str) {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    api_version.split_once('/').unwrap_or((api_version, ""))
}

/// Also with a slip in its group, which is then reported rather than passed over.
pub(super) fn is_config_connectors(object: &Value) -> bool {
    group_and_version(object).0.to_lowercase().contains("cnrm.")
}

pub(super) fn of(object: &Value) -> Vec<Finding> {
    if object["apiVersion"] == "v1" && object["kind"] == "Namespace" {
        return of_namespace(object);
    }
    let (group, version) = group_and_version(object);
    let is_it = |names: &Names| names.group == group && object["kind"] == names.kind;
    let spec = &object["spec"];
    let mut findings = if let Some(kind) = KINDS.iter().find(|kind| is_it(kind.names)) {
        of_resource(kind, object)
    } else if let Some(kind) = CORE_KINDS.iter().find(|kind| is_it(kind.names)) {
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        let mut findings = Finding::all(Severity::Error, kind.problems(name, spec));
        findings.extend(Finding::all(Severity::Warning, core_kinds::unmet_requests(spec)));
        findings
    } else if is_config_connectors(object) {
        return vec![Finding::new(Severity::Error, "kind", format!("is not supported in {group}"))];
    } else {
        return Vec::new();
    };
    if version != VERSION {
        let message = format!("is not supported; use {group}/{VERSION}");
        findings.push(Finding::new(Severity::Error, "apiVersion", message));
    }
    findings
}

/// The annotations that are strings, and a finding for each of the others.
fn annotations_of(object: &Value) -> (Annotations, Vec<Finding>) {
    let (mut annotations, mut findings) = (Annotations::new(), Vec::new());
    for (key, value) in object["metadata"]["annotations"].as_object().into_iter().flatten() {
        if let Some(text) = value.as_str() {
            annotations.insert(key.clone(), text.to_owned());
        } else {
            let message = "must be a string; put it in quotes";
            findings.push(Finding::new(Severity::Error, annotations::path(key), message));
        }
    }
    (annotations, findings)
}

fn of_namespace(object: &Value) -> Vec<Finding> {
    let (annotations, mut findings) = annotations_of(object);
    for (key, value) in annotations.iter().filter(|(key, _)| key.contains(DOMAIN)) {
        let (severity, complaint) = match key.as_str() {
            PROJECT_ID => (Severity::Error, annotations::project_complaint(value)),
            _ => (Severity::Warning, Some("has no effect on a namespace".to_owned())),
        };
        findings.extend(complaint.map(|it| Finding::new(severity, annotations::path(key), it)));
    }
    findings
}

fn of_resource(kind: &Kind, object: &Value) -> Vec<Finding> {
    let (annotations, mut findings) = annotations_of(object);
    let problems = kind.problems(&annotations, &object["spec"]);
    let labels = serde_json::from_value(object["metadata"]["labels"].clone()).unwrap_or_default();
    let mut misplaced = misplaced_policies(&annotations, &labels, &object["spec"], &problems);
    misplaced.retain(|it| problems.iter().all(|problem| problem.path != it.path));
    findings.extend(Finding::all(Severity::Error, problems));
    findings.extend(Finding::all(Severity::Warning, misplaced));
    findings.extend(misspelled_metadata(object));
    if kind.annotations.contains(&CONNECTION_SECRET) {
        findings.extend(of_connection(&annotations));
    }
    for key in [RECONCILER, ALPHA_RECONCILER] {
        if let Some(controller @ ("tf" | "dcl")) = annotations.get(key).map(String::as_str) {
            let message = core_kinds::unavailable(controller);
            findings.push(Finding::new(Severity::Warning, annotations::path(key), message));
        }
    }
    findings.extend(foreign_references(kind, &object["spec"]));
    findings
}

fn misspelled_metadata(object: &Value) -> impl Iterator<Item = Finding> {
    let keys = object["metadata"].as_object().into_iter().flat_map(|metadata| metadata.keys());
    keys.filter_map(|key| {
        let meant =
            suggest::nearest(key, ["annotations", "labels"]).filter(|meant| meant != key)?;
        let message = format!("has no effect (did you mean {meant}?)");
        Some(Finding::new(Severity::Warning, format!("metadata.{key}"), message))
    })
}

/// What would leave a user without its connection Secret.
fn of_connection(annotations: &Annotations) -> Vec<Finding> {
    let needs = [
        (CONNECTION_SECRET, CONNECTION_DATABASE),
        (CONNECTION_DATABASE, CONNECTION_SECRET),
        (CONNECTION_ADDRESS, CONNECTION_SECRET),
        (ALLOW_PROJECTION, CONNECTION_SECRET),
    ];
    let unmet = (needs.into_iter())
        .filter(|&(key, other)| annotations.contains_key(key) && !annotations.contains_key(other))
        .map(|(key, other)| (key, format!("needs the annotation {other}")));
    let address = annotations.get(CONNECTION_ADDRESS).and_then(|it| address_complaint(it));
    let address = address.map(|complaint| (CONNECTION_ADDRESS, complaint));
    let misnamed = [CONNECTION_SECRET, CONNECTION_DATABASE].into_iter().filter_map(|key| {
        let name = annotations.get(key).filter(|it| !crisp_api::names::is_dns_subdomain(it))?;
        Some((key, format!("is {name:?}, which is not a name")))
    });
    let finding = |(key, message)| Finding::new(Severity::Warning, annotations::path(key), message);
    unmet.chain(address).chain(misnamed).map(finding).collect()
}

/// References by name to kinds that only Config Connector reconciles.
fn foreign_references(kind: &Kind, spec: &Value) -> impl Iterator<Item = Finding> {
    let is_foreign = |it: &Reference| {
        spec.pointer(&it.pointer).is_some_and(|reference| reference["name"].is_string())
            && kinds::find(it.target.names).is_none()
    };
    kind.references(spec).into_iter().filter(is_foreign).map(
        |Reference { path, target, .. }| {
            let message = format!(
                "names a {}, a kind that is not supported, so it resolves only while the cluster \
             keeps that object and its status; write external: {}",
                target.names.kind, target.form
            );
            Finding::new(Severity::Warning, path, message)
        },
    )
}
