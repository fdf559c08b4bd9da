//! A cluster with the projections' CRD, and kubectl with the plugin on its `PATH`.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crisp_api::document;
use crisp_projection::Capabilities;
use crisp_testbed::{Client, ControlPlane, Kubectl, Output, Process, wait_until};
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const PLUGIN: &str = env!("CARGO_BIN_EXE_kubectl-crisp");
pub(crate) const SHOP_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/plugin/shop.yaml");
pub(crate) const SHOP: &str = include_str!("shop.yaml");
pub(crate) const PROJECTIONS: &str = "/apis/crisp.kubecrisp.io/v1alpha1/customresourceprojections";
pub(crate) const API_SERVICES: &str = "/apis/apiregistration.k8s.io/v1/apiservices";
pub(crate) const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";
pub(crate) const GROUP_LABEL: &str = "crisp.kubecrisp.io/projected-group";
pub(crate) const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

pub(crate) struct Stage<'a> {
    pub(crate) cluster: &'a ControlPlane,
    pub(crate) admin: Client,
    bin: TempDir,
    _turn: Option<MutexGuard<'static, ()>>,
}

impl<'a> Stage<'a> {
    /// The shared cluster, emptied. Commands look at all of it, so tests take turns.
    pub(crate) fn empty() -> Option<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        static INSTALLED: OnceLock<()> = OnceLock::new();
        let cluster = ControlPlane::shared()?;
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let stage = Self { _turn: Some(turn), ..Self::on(cluster) };
        INSTALLED.get_or_init(|| stage.install(&crisp_projection::crd(&Capabilities::built_in())));
        for collection in [
            PROJECTIONS.to_owned(),
            format!("{RBAC}/clusterroles?labelSelector={GROUP_LABEL}"),
            format!("{RBAC}/clusterrolebindings?labelSelector=test"),
            format!("{RBAC}/namespaces/default/rolebindings?labelSelector=test"),
            format!("{API_SERVICES}?labelSelector=test"),
        ] {
            assert_eq!(stage.admin.request("DELETE", &collection).send().status, 200);
        }
        Some(stage)
    }

    /// The shared cluster, with the projections of `shop.yaml` and no others.
    pub(crate) fn shop() -> Option<Self> {
        let stage = Self::empty()?;
        objects(SHOP).iter().for_each(|projection| stage.create(PROJECTIONS, projection));
        Some(stage)
    }

    pub(crate) fn on(cluster: &'a ControlPlane) -> Self {
        Self { cluster, admin: cluster.client("admin"), bin: plugin_folder(), _turn: None }
    }

    pub(crate) fn install(&self, crd: &Value) {
        self.create(CRDS, crd);
        wait_until("the CRD", || (self.admin.get(PROJECTIONS).status == 200).then_some(()));
    }

    pub(crate) fn kubectl_as(&self, user: &str) -> Kubectl {
        self.cluster.kubectl_as(user).env("PATH", self.bin.path())
    }

    pub(crate) fn kubectl(&self) -> Kubectl {
        self.kubectl_as("admin")
    }

    /// The plugin with these words, as `admin`. kubectl would only add its own slow start.
    pub(crate) fn crisp(&self, words: &str) -> Output {
        self.crisp_as("admin", words)
    }

    pub(crate) fn crisp_as(&self, user: &str, words: &str) -> Output {
        self.run("kubectl-crisp", user, words)
    }

    /// Runs the plugin under one of its two names.
    pub(crate) fn run(&self, name: &str, user: &str, words: &str) -> Output {
        let kubeconfig = self.cluster.kubeconfig(user);
        Process::run(
            self.bin.path().join(name),
            words.split(' '),
            &[("KUBECONFIG", text(&kubeconfig))],
        )
    }

    #[track_caller]
    pub(crate) fn create(&self, collection: &str, object: &Value) {
        let answer = self.admin.request("POST", collection).json(object).send();
        assert_eq!(answer.status, 201, "{answer:?}");
    }

    #[track_caller]
    pub(crate) fn patch(&self, path: &str, patch: &Value) {
        let request = self.admin.request("PATCH", path);
        let request = request.header("Content-Type", "application/merge-patch+json");
        let answer = request.body(patch.to_string()).send();
        assert_eq!(answer.status, 200, "{answer:?}");
    }

    /// Writes a projection's status, as a server would.
    pub(crate) fn set_status(&self, name: &str, status: &Value) {
        self.patch(&format!("{PROJECTIONS}/{name}/status"), &json!({"status": status}));
    }

    pub(crate) fn exists(&self, path: &str) -> bool {
        self.admin.get(path).status == 200
    }

    /// Binds a ClusterRole to a user or a group, in a namespace or everywhere.
    pub(crate) fn bind(&self, name: &str, role: &str, subject: (&str, &str), within: Option<&str>) {
        let collection = match within {
            Some(namespace) => format!("{RBAC}/namespaces/{namespace}/rolebindings"),
            None => format!("{RBAC}/clusterrolebindings"),
        };
        let binding = json!({
            "metadata": {"name": name, "labels": {"test": "true"}},
            "roleRef": {"kind": "ClusterRole", "name": role},
            "subjects": [{"kind": subject.0, "name": subject.1}],
        });
        self.create(&collection, &binding);
    }

    /// A new user with these rules, each `(verbs, group, resources)`.
    pub(crate) fn user_who_may(&self, rules: &[(&[&str], &str, &[&str])]) -> String {
        let user = self.cluster.fresh_user();
        let written = rules.iter().map(|(verbs, group, resources)| {
            json!({"verbs": verbs, "apiGroups": [group], "resources": resources})
        });
        let role = json!({"metadata": {"name": user}, "rules": written.collect::<Value>()});
        self.create(&format!("{RBAC}/clusterroles"), &role);
        self.bind(&user, &user, ("User", &user), None);
        let (verbs, group, resources) = rules[0];
        let attributes = json!({"verb": verbs[0], "group": group, "resource": resources[0]});
        let review = json!({"spec": {"user": user, "resourceAttributes": attributes}});
        wait_until("the grant to apply", || {
            let path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
            let answer = self.admin.request("POST", path).json(&review).send().json();
            (answer["status"]["allowed"] == true).then_some(())
        });
        user
    }

    /// Makes an APIService for `v1`, and waits for the aggregator's verdict. An available one is
    /// local; an unavailable one names a Service that does not exist.
    pub(crate) fn register(&self, group: &str, managed: bool, available: bool) {
        let manager = if managed { "kube-crisp" } else { "someone-else" };
        let labels = json!({"test": "true", "app.kubernetes.io/managed-by": manager});
        let mut spec = json!({
            "group": group,
            "version": "v1",
            "groupPriorityMinimum": 1000,
            "versionPriority": 15,
        });
        if !available {
            spec["service"] = json!({"name": "absent", "namespace": "default"});
        }
        let name = format!("v1.{group}");
        self.create(
            API_SERVICES,
            &json!({"metadata": {"name": name, "labels": labels}, "spec": spec}),
        );
        let verdict = if available { "True" } else { "False" };
        wait_until("the aggregator's verdict", || {
            let service = self.admin.get(&format!("{API_SERVICES}/{name}")).json();
            (service["status"]["conditions"][0]["status"] == verdict).then_some(())
        });
    }
}

/// A folder for `PATH`, with the plugin under both its names.
pub(crate) fn plugin_folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in ["kubectl-crisp", "kubectl_complete-crisp"] {
        symlink(PLUGIN, folder.path().join(name)).unwrap();
    }
    folder
}

/// The plugin alone, with an empty `HOME` and an empty kubeconfig.
pub(crate) fn offline(arguments: &[&str]) -> Output {
    Process::run(PLUGIN, arguments, &[("KUBECONFIG", "/dev/null")])
}

pub(crate) fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

pub(crate) fn objects(yaml: &str) -> Vec<Value> {
    document::read_objects(yaml.as_bytes()).unwrap().iter().map(document::Node::to_value).collect()
}

/// The projection `totals` under another name, in another group.
pub(crate) fn totals(name: &str, group: &str) -> Value {
    let mut projection = objects(SHOP).pop().unwrap();
    projection["metadata"]["name"] = name.into();
    projection["spec"]["resource"]["group"] = group.into();
    projection
}

pub(crate) fn condition(r#type: &str, status: &str, reason: &str, message: &str) -> Value {
    let time = "2026-01-01T00:00:00Z";
    json!({
        "type": r#type,
        "status": status,
        "reason": reason,
        "message": message,
        "lastTransitionTime": time,
    })
}

/// The standard output of a command that must have succeeded.
#[track_caller]
pub(crate) fn stdout(output: Output) -> String {
    assert!(output.success(), "{output:?}");
    output.stdout
}

#[track_caller]
pub(crate) fn json_of(output: Output) -> Value {
    serde_json::from_str(&stdout(output)).unwrap()
}

/// Holds that a command printed no data, ended with `code`, and said `cause`.
#[track_caller]
pub(crate) fn assert_refused(output: &Output, code: i32, cause: &str) {
    assert_eq!((output.status.code(), &*output.stdout), (Some(code), ""), "{output:?}");
    assert!(output.stderr.contains(cause), "{output:?}");
}
