//! `ConfigConnector` and `ConfigConnectorContext`, which say which managers run, and as whom.

use crisp_api::{names, suggest};
use serde_json::Value;

use crate::kinds::KINDS;
use crate::model::annotations::{CONTROLLERS, project_complaint};
use crate::model::field::{boolean, choice, integer, object, text, text_list, text_map};
use crate::model::{Fault, Field, Names, Problem, spec_problems};

const CORE_GROUP: &str = "core.cnrm.cloud.google.com";
pub(crate) const CONNECTOR: Names =
    Names { group: CORE_GROUP, kind: "ConfigConnector", plural: "configconnectors" };
pub(crate) const CONTEXT: Names =
    Names { group: CORE_GROUP, kind: "ConfigConnectorContext", plural: "configconnectorcontexts" };
pub(crate) const CONNECTOR_NAME: &str = "configconnector.core.cnrm.cloud.google.com";
pub(crate) const CONTEXT_NAME: &str = "configconnectorcontext.core.cnrm.cloud.google.com";

pub(crate) struct CoreKind {
    pub(crate) names: &'static Names,
    /// The one name that an object of this kind may have.
    pub(crate) object_name: &'static str,
    pub(crate) is_namespaced: bool,
    pub(crate) spec: &'static [Field],
    /// What the fields' shapes cannot say: a path and a complaint for each breach.
    rules: fn(&Value) -> Vec<Breach>,
}

type Breach = (String, String);

const STATE_INTO_SPEC: Field = choice("stateIntoSpec", &["Absent", "Merge"]);
const ACTUATION_MODE: Field = choice("actuationMode", &["Reconciling", "Paused"]);

pub(crate) static CONFIG_CONNECTOR: CoreKind = CoreKind {
    names: &CONNECTOR,
    object_name: CONNECTOR_NAME,
    is_namespaced: false,
    spec: &[
        choice("mode", &["namespaced", "cluster"]),
        text("googleServiceAccount"),
        text("credentialSecretName"),
        STATE_INTO_SPEC,
        ACTUATION_MODE,
    ],
    rules: connector_rules,
};

pub(crate) static CONFIG_CONNECTOR_CONTEXT: CoreKind = CoreKind {
    names: &CONTEXT,
    object_name: CONTEXT_NAME,
    is_namespaced: true,
    spec: &[
        text("googleServiceAccount").required(),
        text("billingProject"),
        choice(
            "requestProjectPolicy",
            &["SERVICE_ACCOUNT_PROJECT", "RESOURCE_PROJECT", "BILLING_PROJECT"],
        ),
        object("experiments", &[text_map("controllerOverrides")]),
        STATE_INTO_SPEC,
        ACTUATION_MODE,
    ],
    rules: context_rules,
};

pub(crate) static CORE_KINDS: [&CoreKind; 2] = [&CONFIG_CONNECTOR, &CONFIG_CONNECTOR_CONTEXT];

pub(crate) const STATUS: &[Field] =
    &[boolean("healthy"), text_list("errors"), integer("observedGeneration")];

impl CoreKind {
    /// Whatever keeps the object from taking effect.
    pub(crate) fn problems(&self, name: &str, spec: &Value) -> Vec<Problem> {
        let mut breaches = (self.rules)(spec);
        if name != self.object_name {
            breaches.push(breach("metadata.name", format!("must be {}", self.object_name)));
        }
        if setting(spec, "googleServiceAccount").is_some_and(|account| !is_address(account)) {
            let form = "must be an address, such as NAME@PROJECT.iam.gserviceaccount.com";
            breaches.push(breach("spec.googleServiceAccount", form));
        }
        let invalid = |(path, message)| Problem { fault: Fault::Invalid, path, message };
        spec_problems(self.spec, spec)
            .into_iter()
            .chain(breaches.into_iter().map(invalid))
            .collect()
    }
}

/// A field of a spec, unless it is missing or empty.
pub(crate) fn setting<'a>(spec: &'a Value, name: &str) -> Option<&'a str> {
    spec[name].as_str().filter(|value| !value.is_empty())
}

/// What a context asks for and does not get, though it works without.
pub(crate) fn unmet_requests(spec: &Value) -> Vec<Problem> {
    let unmet = overrides(spec).filter_map(|(path, key, controller)| {
        let message = match controller {
            _ if !override_keys().iter().any(|known| known == key) => {
                format!("names no supported kind; {}", suggest::remedy(key, &override_keys()))
            }
            "tf" | "dcl" => unavailable(controller),
            _ => return None,
        };
        Some(Problem { fault: Fault::Unsupported, path, message })
    });
    unmet.collect()
}

pub(crate) fn unavailable(controller: &str) -> String {
    format!("asks for the controller {controller}, which is unavailable; direct is used")
}

fn override_keys() -> Vec<String> {
    KINDS.iter().map(|kind| format!("{}.{}", kind.names.kind, kind.names.group)).collect()
}

/// The path, key and value of each entry in `controllerOverrides`.
fn overrides(spec: &Value) -> impl Iterator<Item = (String, &str, &str)> {
    let entries = spec["experiments"]["controllerOverrides"].as_object().into_iter().flatten();
    entries.filter_map(|(key, value)| {
        Some((format!("spec.experiments.controllerOverrides[{key}]"), &**key, value.as_str()?))
    })
}

fn breach(path: &str, message: impl Into<String>) -> Breach {
    (path.to_owned(), message.into())
}

fn is_address(text: &str) -> bool {
    let parts = text.split_once('@');
    parts.is_some_and(|(name, domain)| !name.is_empty() && names::is_dns_subdomain(domain))
}

fn connector_rules(spec: &Value) -> Vec<Breach> {
    let fields = ["googleServiceAccount", "credentialSecretName"];
    let given: Vec<_> = fields.into_iter().filter(|field| setting(spec, field).is_some()).collect();
    let mut breaches = Vec::new();
    match setting(spec, "mode") {
        Some("cluster") if given.len() != 1 => {
            let message = "must have exactly one of googleServiceAccount and credentialSecretName in cluster mode";
            breaches.push(breach("spec", message));
        }
        None | Some("namespaced") => breaches.extend(given.iter().map(|field| {
            let message = "is for cluster mode; set mode: cluster, or give each namespace a ConfigConnectorContext";
            breach(&format!("spec.{field}"), message)
        })),
        _ => {}
    }
    if setting(spec, "credentialSecretName").is_some_and(|name| !names::is_dns_subdomain(name)) {
        breaches.push(breach("spec.credentialSecretName", "is not the name of a Secret"));
    }
    breaches
}

fn context_rules(spec: &Value) -> Vec<Breach> {
    let is_billed = spec["requestProjectPolicy"] == "BILLING_PROJECT";
    let billing = match setting(spec, "billingProject") {
        None if is_billed => {
            Some("is required with requestProjectPolicy: BILLING_PROJECT".to_owned())
        }
        Some(_) if !is_billed => Some("needs requestProjectPolicy: BILLING_PROJECT".to_owned()),
        project => project.and_then(project_complaint),
    };
    let unknown = overrides(spec).filter(|(_, _, controller)| !CONTROLLERS.contains(controller));
    unknown
        .map(|(path, _, controller)| (path, format!("is {controller:?}; use direct")))
        .chain(billing.map(|message| breach("spec.billingProject", message)))
        .collect()
}
