//! Which managers there should be.
//!
//! A mistake in the configuration starts no manager and stops none.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kube::ResourceExt;
use kube::api::DynamicObject;

use super::caches::{Cache, Caches};
use super::workloads::Identity;
use crate::core_kinds::{
    CONFIG_CONNECTOR, CONFIG_CONNECTOR_CONTEXT, CoreKind, setting, unmet_requests,
};
use crate::service::manager_name;

/// A manager's namespace, or `None` for the whole cluster.
pub(super) type Scope = Option<String>;

pub(super) struct Plan<'a> {
    /// One without an identity stays as it is.
    pub(super) managers: BTreeMap<Scope, Option<Identity>>,
    pub(super) verdicts: Vec<Verdict<'a>>,
    /// The names of the managers' Deployments.
    deployed: BTreeSet<String>,
}

/// What becomes of a ConfigConnector or a context.
pub(super) struct Verdict<'a> {
    pub(super) cache: &'a Cache,
    pub(super) object: Arc<DynamicObject>,
    pub(super) errors: Vec<String>,
    /// Whether it has the finalizer.
    pub(super) is_held: bool,
    /// Whether it answers for the manager of its scope.
    pub(super) has_manager: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Namespaced,
    Cluster,
    Unknown,
}

impl<'a> Plan<'a> {
    /// `counts` has the number of objects in each namespace.
    pub(super) fn new(caches: &'a Caches, counts: &BTreeMap<String, usize>) -> Self {
        let deployed = caches.deployments.objects().iter().map(|it| it.name_any()).collect();
        let mut plan = Self { managers: BTreeMap::new(), verdicts: Vec::new(), deployed };
        let mut mode = Mode::Namespaced;
        for connector in caches.connectors.objects() {
            let mut verdict = Verdict::new(&caches.connectors, &CONFIG_CONNECTOR, connector);
            if verdict.object.name_any() == CONFIG_CONNECTOR.object_name {
                mode = plan.follow_connector(&mut verdict);
            }
            plan.verdicts.push(verdict);
        }
        for context in caches.contexts.objects() {
            let mut verdict = Verdict::new(&caches.contexts, &CONFIG_CONNECTOR_CONTEXT, context);
            if verdict.object.name_any() == CONFIG_CONNECTOR_CONTEXT.object_name {
                let count = counts.get(&verdict.object.namespace().unwrap_or_default());
                plan.follow_context(&mut verdict, mode, count.copied().unwrap_or_default());
            }
            plan.verdicts.push(verdict);
        }
        plan
    }

    pub(super) fn covers(&self, namespace: Scope) -> bool {
        self.managers.contains_key(&None) || self.managers.contains_key(&namespace)
    }

    /// Whether a manager of the other mode has yet to stop. It has another lease, so nothing else
    /// would keep the two apart.
    pub(super) fn must_wait(&self, scope: &Scope) -> bool {
        self.deployed.iter().any(|name| (*name == manager_name(None)) == scope.is_some())
    }

    fn is_deployed(&self, scope: &Scope) -> bool {
        self.deployed.contains(&manager_name(scope.as_deref()))
    }

    fn follow_connector(&mut self, verdict: &mut Verdict) -> Mode {
        let spec = &verdict.object.data["spec"];
        let mode = if verdict.is_deleted() {
            Mode::Namespaced
        } else if !verdict.errors.is_empty() {
            verdict.has_manager = self.keep(None);
            Mode::Unknown
        } else if spec["mode"] == "cluster" {
            self.managers.insert(None, Some(identity(spec)));
            verdict.has_manager = true;
            Mode::Cluster
        } else {
            Mode::Namespaced
        };
        // A manager that outlived its ConfigConnector would forget that it is paused.
        verdict.is_held = verdict.has_manager || self.is_deployed(&None);
        mode
    }

    fn follow_context(&mut self, verdict: &mut Verdict, mode: Mode, objects: usize) {
        if mode == Mode::Cluster {
            let error = "the ConfigConnector is in cluster mode, where a context has no effect";
            return verdict.errors.push(error.to_owned());
        }
        if verdict.is_deleted() && objects == 0 {
            return;
        }
        let (scope, spec) = (verdict.object.namespace(), &verdict.object.data["spec"]);
        if mode == Mode::Unknown {
            let error =
                "the ConfigConnector has errors; no manager is changed until they are mended";
            verdict.errors.push(error.to_owned());
        }
        verdict.has_manager = if verdict.errors.is_empty() {
            self.managers.insert(scope, Some(identity(spec)));
            true
        } else {
            self.keep(scope)
        };
        verdict.is_held = verdict.has_manager;
        verdict.errors.extend(unmet_requests(spec).iter().map(ToString::to_string));
        if verdict.is_deleted() {
            verdict.errors.push(format!(
                "the context is kept until its objects are deleted or abandoned; {objects} left"
            ));
        }
    }

    /// Leaves the scope's manager as it is. False if it has none.
    fn keep(&mut self, scope: Scope) -> bool {
        let exists = self.is_deployed(&scope);
        if exists {
            self.managers.insert(scope, None);
        }
        exists
    }
}

impl<'a> Verdict<'a> {
    fn new(cache: &'a Cache, kind: &CoreKind, object: Arc<DynamicObject>) -> Self {
        let problems = kind.problems(&object.name_any(), &object.data["spec"]);
        let errors = problems.iter().map(ToString::to_string).collect();
        Self { cache, object, errors, is_held: false, has_manager: false }
    }

    pub(super) fn is_deleted(&self) -> bool {
        self.object.metadata.deletion_timestamp.is_some()
    }
}

/// Of a spec that has no problems.
fn identity(spec: &serde_json::Value) -> Identity {
    match setting(spec, "credentialSecretName") {
        Some(secret) => Identity::Key { secret: secret.to_owned() },
        None => Identity::Workload {
            account: setting(spec, "googleServiceAccount").unwrap_or_default().to_owned(),
        },
    }
}
