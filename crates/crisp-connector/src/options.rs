//! How one object is treated: by its annotation, else its context, else the ConfigConnector.

use std::collections::BTreeMap;
use std::time::Duration;

use crisp_api::suggest;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::core_kinds::{CONNECTOR, CONTEXT};
use crate::model::Names;
use crate::model::annotations::{self, Annotations, CONTROLLERS};

const ACTUATION_MODE: &str = "actuationMode";
const DEFAULT_INTERVAL: Duration = Duration::from_secs(600);

/// The specs of the ConfigConnector and of a namespace's context, where they exist.
pub(crate) struct Configuration {
    pub(crate) connector: Option<Value>,
    pub(crate) context: Option<Value>,
}

impl Configuration {
    fn is_cluster_mode(&self) -> bool {
        self.connector.as_ref().is_some_and(|spec| spec["mode"] == "cluster")
    }

    /// Without what has no bearing on a deletion, so that a mistake there does not hold one up.
    pub(crate) fn for_deletion(mut self) -> Self {
        let specs = self.connector.iter_mut().chain(&mut self.context);
        for spec in specs.filter_map(Value::as_object_mut) {
            spec.retain(|name, _| name != "stateIntoSpec" && name != "experiments");
        }
        self
    }

    /// Whether the cluster wants a context for each namespace, and this one has none.
    pub(crate) fn lacks_context(&self) -> bool {
        self.connector.is_some() && !self.is_cluster_mode() && self.context.is_none()
    }
}

/// What a manager reads of either spec. The operator reports on the rest.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Layer {
    state_into_spec: Option<StateIntoSpec>,
    actuation_mode: Option<ActuationMode>,
    request_project_policy: Option<RequestProjectPolicy>,
    billing_project: Option<String>,
    experiments: Experiments,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Experiments {
    controller_overrides: BTreeMap<String, String>,
}

#[derive(Deserialize, PartialEq)]
enum StateIntoSpec {
    Absent,
    Merge,
}

#[derive(Deserialize, PartialEq)]
enum ActuationMode {
    Reconciling,
    Paused,
}

#[derive(Deserialize)]
enum RequestProjectPolicy {
    #[serde(rename = "SERVICE_ACCOUNT_PROJECT")]
    ServiceAccount,
    #[serde(rename = "RESOURCE_PROJECT")]
    Resource,
    #[serde(rename = "BILLING_PROJECT")]
    Billing,
}

impl Layer {
    fn read(names: &Names, spec: Option<&Value>) -> Result<Self, String> {
        let Some(spec) = spec.filter(|spec| !spec.is_null()) else { return Ok(Self::default()) };
        let invalid = |cause: String| format!("the {} is invalid: spec{cause}", names.kind);
        for (name, value) in spec.as_object().into_iter().flatten() {
            if may_mean_a_pause(name, value) {
                return Err(invalid(format!(
                    ".{name} is not supported (did you mean {ACTUATION_MODE}?)"
                )));
            }
            // One at a time, since the error does not name its field.
            Self::deserialize(json!({name: value}))
                .map_err(|it| invalid(format!(".{name}: {it}")))?;
        }
        Self::deserialize(spec).map_err(|cause| invalid(format!(": {cause}")))
    }

    fn controller(&self, names: &Names) -> Result<&str, String> {
        let key = format!("{}.{}", names.kind, names.group);
        match self.experiments.controller_overrides.get(&key).map(String::as_str) {
            Some(asked) if !CONTROLLERS.contains(&asked) => Err(format!(
                "the {}'s controllerOverrides asks for {asked:?} for {key}; use direct",
                CONTEXT.kind
            )),
            asked => Ok(asked.unwrap_or("direct")),
        }
    }

    fn user_project(&self) -> Result<UserProject, String> {
        match self.request_project_policy {
            None | Some(RequestProjectPolicy::ServiceAccount) => Ok(UserProject::None),
            Some(RequestProjectPolicy::Resource) => Ok(UserProject::OfResource),
            Some(RequestProjectPolicy::Billing) => {
                let project = self.billing_project.clone().unwrap_or_default();
                match annotations::project_complaint(&project) {
                    Some(it) => Err(format!("the {}'s billingProject {it}", CONTEXT.kind)),
                    None => Ok(UserProject::Named(project)),
                }
            }
        }
    }
}

/// Other unknown fields are harmless, and the operator reports them.
fn may_mean_a_pause(name: &str, value: &Value) -> bool {
    let says_paused = |text: &str| text.eq_ignore_ascii_case("paused");
    name != ACTUATION_MODE
        && (suggest::nearest(name, [ACTUATION_MODE, "paused"]).is_some()
            || value.as_str().is_some_and(says_paused))
}

/// The project that `X-Goog-User-Project` names.
#[derive(Debug, Default, PartialEq)]
pub(crate) enum UserProject {
    #[default]
    None,
    OfResource,
    Named(String),
}

#[derive(Debug, Default)]
pub(crate) struct Options {
    pub(crate) is_paused: bool,
    pub(crate) merges_state: bool,
    /// The controller that was asked for, if `direct` is standing in for it.
    pub(crate) unavailable_controller: Option<String>,
    pub(crate) user_project: UserProject,
    /// Between two corrections of drift, if there are any.
    pub(crate) interval: Option<Duration>,
    pub(crate) unmanaged: Vec<String>,
}

impl Options {
    /// Fails on an invalid configuration. An invalid annotation is for `Kind::problems` to report.
    pub(crate) fn resolve(
        names: &Names,
        annotations: &Annotations,
        configuration: &Configuration,
    ) -> Result<Self, String> {
        let annotation = |key: &str| annotations.get(key).map(String::as_str);
        let connector = Layer::read(&CONNECTOR, configuration.connector.as_ref())?;
        let context = configuration.context.as_ref().filter(|_| !configuration.is_cluster_mode());
        let context = Layer::read(&CONTEXT, context)?;

        let asked =
            annotation(annotations::RECONCILER).or(annotation(annotations::ALPHA_RECONCILER));
        let controller = match asked {
            Some(controller) => controller,
            None => context.controller(names)?,
        };
        let seconds = annotation(annotations::INTERVAL).and_then(|text| text.parse().ok());
        Ok(Self {
            unavailable_controller: (controller != "direct").then(|| controller.to_owned()),
            user_project: context.user_project()?,
            is_paused: context.actuation_mode.or(connector.actuation_mode)
                == Some(ActuationMode::Paused),
            merges_state: match annotation(annotations::STATE_INTO_SPEC) {
                Some(choice) => choice == "merge",
                None => {
                    context.state_into_spec.or(connector.state_into_spec)
                        == Some(StateIntoSpec::Merge)
                }
            },
            interval: Some(seconds.map_or(DEFAULT_INTERVAL, Duration::from_secs))
                .filter(|interval| !interval.is_zero()),
            unmanaged: annotations::unmanaged_paths(
                annotation(annotations::UNMANAGED).unwrap_or(""),
            )
            .collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::pubsub::topic::NAMES;

    fn resolve(own: Value, context: Value, connector: Value) -> Result<Options, String> {
        let configuration = Configuration { connector: Some(connector), context: Some(context) };
        Options::resolve(&NAMES, &serde_json::from_value(own).unwrap(), &configuration)
    }

    #[test]
    fn the_nearest_choice_wins() {
        let (none, absent) = (json!({}), json!({"stateIntoSpec": "Absent"}));
        let merge = json!({"stateIntoSpec": "Merge"});
        let own = json!({annotations::STATE_INTO_SPEC: "merge"});
        let cluster = json!({"mode": "cluster"});
        for (own, context, connector, merges) in [
            (&none, &none, &none, false),
            (&none, &none, &merge, true),
            (&none, &absent, &merge, false),
            (&own, &absent, &absent, true),
            (&none, &merge, &cluster, false),
        ] {
            let options = resolve(own.clone(), context.clone(), connector.clone()).unwrap();
            assert_eq!(options.merges_state, merges, "{own} {context} {connector}");
        }
    }

    #[test]
    fn an_annotation_chooses_the_controller_before_the_context() {
        let context = |controller| {
            let overrides = json!({"PubSubTopic.pubsub.cnrm.cloud.google.com": controller});
            json!({"experiments": {"controllerOverrides": overrides}})
        };
        let unavailable = |own, controller| {
            resolve(own, context(controller), json!({})).map(|it| it.unavailable_controller)
        };
        assert_eq!(unavailable(json!({}), "tf"), Ok(Some("tf".to_owned())));
        assert_eq!(unavailable(json!({annotations::ALPHA_RECONCILER: "direct"}), "tf"), Ok(None));
        assert!(unavailable(json!({}), "other").unwrap_err().contains("\"other\""));
    }

    #[test]
    fn a_misspelled_pause_is_not_taken_for_reconciling() {
        for (name, value) in [
            ("actuationMode", json!("paused")),
            ("actuationmode", json!("Paused")),
            ("actuation", json!("Pause")),
            ("state", json!("Paused")),
            ("paused", json!(true)),
        ] {
            let error = resolve(json!({}), json!({}), json!({name: value})).unwrap_err();
            assert!(error.contains(&format!("ConfigConnector is invalid: spec.{name}")), "{error}");
        }
        assert!(resolve(json!({}), json!({"managerNamespace": "shop"}), json!({})).is_ok());
    }
}
