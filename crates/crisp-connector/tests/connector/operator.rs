//! The operator, under its shipped role. No pod runs, so each manager is started by hand with its
//! Deployment's arguments and account.

use crisp_testbed::{Process, wait_until};
use serde_json::{Value, json};

use crate::support::{CONNECTOR, Cluster, Mock, ROOT};

const CORE: &str = "core.cnrm.cloud.google.com/v1beta1";
const ACCOUNT: &str = "shop@example.iam.gserviceaccount.com";

fn object(version: &str, kind: &str, namespace: Option<&str>, name: &str) -> Value {
    json!({"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": namespace}})
}

fn core(kind: &str, namespace: Option<&str>, spec: Value) -> Value {
    let name = format!("{}.core.cnrm.cloud.google.com", kind.to_lowercase());
    let mut object = object(CORE, kind, namespace, &name);
    object["spec"] = spec;
    object
}

fn deployment(suffix: &str) -> Value {
    object(
        "apps/v1",
        "Deployment",
        Some("cnrm-system"),
        &format!("crisp-connector-manager{suffix}"),
    )
}

fn topic(namespace: &str) -> Value {
    object("pubsub.cnrm.cloud.google.com/v1beta1", "PubSubTopic", Some(namespace), "orders")
}

struct Installed {
    cluster: &'static Cluster,
    mock: Mock,
    operator: Process,
}

impl Installed {
    fn new(cluster: &'static Cluster, mock: Mock) -> Self {
        let mut system = object("v1", "Namespace", None, "cnrm-system");
        system["metadata"]["labels"] = json!({"pod-security.kubernetes.io/warn": "restricted"});
        cluster.patch(&system, system.clone());
        let folder = format!("{ROOT}/manifests/connector");
        cluster.plane.kubectl().run([
            "apply",
            "--server-side",
            "--warnings-as-errors",
            "-f",
            &folder,
        ]);
        let own = object("apps/v1", "Deployment", Some("cnrm-system"), "crisp-connector-operator");
        let endpoint = format!("--manager-arg=--gcp-endpoint={}", mock.url());
        let operator = run_pod(cluster, &own, &[&endpoint]);
        cluster.plane.start_controller_manager();
        for namespace in ["shop", "other"] {
            cluster.apply_object(&object("v1", "Namespace", None, namespace));
        }
        Self { cluster, mock, operator }
    }

    /// Applies a core object, and waits for as many errors as `expected` has parts of.
    #[track_caller]
    fn configure(&self, object: &Value, expected: &[&str]) {
        self.cluster.apply_object(object);
        self.wait_for_errors(object, expected);
    }

    #[track_caller]
    fn wait_for_errors(&self, object: &Value, expected: &[&str]) {
        self.cluster.wait_for(object, |live| {
            let status = &live["status"];
            let errors = status["errors"].as_array().cloned().unwrap_or_default();
            status["observedGeneration"] == live["metadata"]["generation"]
                && status["healthy"] == expected.is_empty()
                && errors.len() == expected.len()
                && errors.iter().zip(expected).all(|(error, part)| error.to_string().contains(part))
        });
    }
}

/// Its listeners are left out, and so is a key, which only a kubelet would mount.
fn run_pod(cluster: &Cluster, deployment: &Value, more: &[&str]) -> Process {
    let pod = cluster.wait_for(deployment, |_| true)["spec"]["template"]["spec"].take();
    let kubeconfig = cluster.kubeconfig_of(pod["serviceAccountName"].as_str().unwrap());
    let args = pod["containers"][0]["args"].as_array().unwrap().iter().map(|a| a.as_str().unwrap());
    let args: Vec<_> = args
        .filter(|arg| !arg.contains("-bind-address") && !arg.starts_with("--credentials-file"))
        .chain(["--kubeconfig", kubeconfig.to_str().unwrap()])
        .chain(more.iter().copied())
        .collect();
    assert!(args.iter().any(|arg| arg.contains("--gcp-endpoint=http://127.0.0.1")), "{args:?}");
    Process::spawn(CONNECTOR, args, &[])
}

#[test]
fn it_keeps_the_managers_of_either_mode() {
    let Some(cluster) = Cluster::start() else { return };
    let mock = Mock::start();
    a_manager_run_by_hand_serves_all_until_a_connector_pauses_it(cluster, &mock);
    let installed = Installed::new(cluster, mock);
    let context =
        core("ConfigConnectorContext", Some("shop"), json!({"googleServiceAccount": ACCOUNT}));
    a_context_gets_a_manager_of_its_own(&installed, &context);
    mistakes_are_reported_and_stop_no_manager(&installed, &context);
    let manager = run_pod(installed.cluster, &deployment("-shop"), &[]);
    a_context_outlasts_its_objects_even_as_its_namespace_goes(&installed, &context);
    drop(manager);
    cluster_mode_has_one_manager_for_all(&installed);
    let log = installed.operator.terminate();
    assert!(log.success() && !log.stderr.contains("cannot apply"), "{log:?}");
}

fn a_manager_run_by_hand_serves_all_until_a_connector_pauses_it(cluster: &Cluster, mock: &Mock) {
    let kubeconfig = format!("--kubeconfig={}", cluster.plane.kubeconfig("admin").display());
    let args = ["manager", "-v=4", &kubeconfig, "--gcp-endpoint", mock.url()];
    let manager = Process::spawn(CONNECTOR, args, &[]);
    let topics = ["default", "kube-public"].map(|it| cluster.apply_object(&topic(it)));
    for topic in &topics {
        cluster.wait_for_reason(topic, "UpToDate");
    }
    let paused =
        json!({"mode": "cluster", "googleServiceAccount": ACCOUNT, "actuationMode": "Paused"});
    let connector = cluster.apply_object(&core("ConfigConnector", None, paused));
    let pauses = || manager.stderr().matches("outcome=\"Paused\"").count();
    wait_until("the pause", || (pauses() >= 2).then_some(()));
    let (requests, before) = (mock.requests().len(), pauses());
    topics.iter().for_each(|topic| cluster.delete(topic));
    wait_until("a pass over each", || (pauses() >= before + 2).then_some(()));
    assert_eq!(mock.requests().len(), requests);
    cluster.delete(&connector);
    topics.iter().for_each(|topic| cluster.wait_until_gone(topic));
    assert!(mock.resources().is_empty());
}

fn a_context_gets_a_manager_of_its_own(installed: &Installed, context: &Value) {
    let cluster = installed.cluster;
    installed.configure(&core("ConfigConnector", None, json!({})), &[]);
    for namespace in ["shop", "other"] {
        cluster.wait_for_reason(&cluster.apply_object(&topic(namespace)), "Unmanaged");
    }
    installed.configure(context, &[]);
    let name = "cnrm-controller-manager-shop";
    let account = cluster.get(&object("v1", "ServiceAccount", Some("cnrm-system"), name)).unwrap();
    assert_eq!(account["metadata"]["annotations"]["iam.gke.io/gcp-service-account"], ACCOUNT);

    let may = |account: &str, verb: &str, resource: &str, namespace: &str| {
        let (resource, group) = resource.split_once('.').unwrap_or((resource, ""));
        let attributes =
            json!({"verb": verb, "group": group, "resource": resource, "namespace": namespace});
        cluster.allows(account, attributes)
    };
    let topics = "pubsubtopics.pubsub.cnrm.cloud.google.com";
    wait_until("the binding", || may(name, "get", "secrets", "shop").then_some(()));
    assert!(may(name, "list", topics, "other") && may(name, "patch", topics, "shop"));
    assert!(!may(name, "patch", topics, "other") && !may(name, "delete", topics, "shop"));
    for account in [name, "crisp-connector-operator"] {
        assert!(
            !may(account, "get", "secrets", "other")
                && !may(account, "get", "secrets", "cnrm-system")
        );
    }

    let made = cluster.get(&deployment("-shop")).unwrap();
    let again = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "spec": made["spec"],
        "metadata": {"name": "copy", "namespace": "cnrm-system"},
    });
    let kubectl = cluster.plane.kubectl().stdin(&again.to_string());
    kubectl.run(["create", "--dry-run=server", "--warnings-as-errors", "-f", "-"]);
    cluster.delete(&made);
    cluster.wait_for(&made, |live| live["metadata"]["uid"] != made["metadata"]["uid"]);
}

fn mistakes_are_reported_and_stop_no_manager(installed: &Installed, context: &Value) {
    let cluster = installed.cluster;
    let before = cluster.get(&deployment("-shop")).unwrap();
    let changed = |spec: Value| core("ConfigConnectorContext", Some("shop"), spec);
    let misspelled = json!({"actuationMod": "Paused", "requestProjectPolicy": "BILLING_PROJECT"});
    let expected = [
        "spec.actuationMod is not supported",
        "googleServiceAccount is required",
        "billingProject is required",
    ];
    installed.configure(&changed(misspelled), &expected);
    let overrides = json!({"controllerOverrides": {"SQLUser.sql.cnrm.cloud.google.com": "tf"}});
    let asks = changed(json!({"googleServiceAccount": ACCOUNT, "experiments": overrides}));
    installed.configure(&asks, &["tf, which is unavailable"]);
    installed.configure(context, &[]);

    installed
        .configure(&core("ConfigConnector", None, json!({"mode": "cluster"})), &["exactly one of"]);
    installed.wait_for_errors(context, &["the ConfigConnector has errors"]);
    installed.configure(&core("ConfigConnector", None, json!({"mode": "namespaced"})), &[]);
    installed.configure(&object(CORE, "ConfigConnector", None, "mine"), &["metadata.name must be"]);
    assert_eq!(cluster.get(&before).unwrap(), before);

    let condition = json!({"type": "Available", "status": "False", "message": "no pod is ready"});
    cluster.patch(&before, json!({"status": {"conditions": [condition]}}));
    installed.wait_for_errors(context, &["crisp-connector-manager-shop: no pod is ready"]);
    cluster.patch(&before, json!({"status": {"conditions": null}}));
    installed.wait_for_errors(context, &[]);
}

fn a_context_outlasts_its_objects_even_as_its_namespace_goes(
    installed: &Installed,
    context: &Value,
) {
    let cluster = installed.cluster;
    cluster.wait_for_reason(&topic("shop"), "UpToDate");
    cluster.delete(context);
    installed.wait_for_errors(context, &["1 left"]);

    installed.mock.fault(json!({"method": "DELETE", "status": 500, "times": 1000}));
    cluster.delete(&object("v1", "Namespace", None, "shop"));
    let binding = object(
        "rbac.authorization.k8s.io/v1",
        "RoleBinding",
        Some("shop"),
        "crisp-connector-writer",
    );
    cluster.wait_for(&binding, |live| live["metadata"]["deletionTimestamp"].is_string());
    cluster.wait_for_reason(&topic("shop"), "DeleteFailed");
    installed.mock.clear_faults();
    let account =
        object("v1", "ServiceAccount", Some("cnrm-system"), "cnrm-controller-manager-shop");
    for object in [&topic("shop"), context, &binding, &account, &deployment("-shop")] {
        cluster.wait_until_gone(object);
    }
    assert_eq!(installed.mock.resources().len(), 0);
    assert_eq!(Cluster::reason(&cluster.get(&topic("other")).unwrap()), Some("Unmanaged"));
}

fn cluster_mode_has_one_manager_for_all(installed: &Installed) {
    let cluster = installed.cluster;
    let context =
        core("ConfigConnectorContext", Some("other"), json!({"googleServiceAccount": ACCOUNT}));
    installed.configure(&context, &[]);
    // As its pods would, this keeps the Deployment from going at once.
    cluster.patch(&deployment("-other"), json!({"metadata": {"finalizers": ["example.com/pods"]}}));
    let connector =
        core("ConfigConnector", None, json!({"mode": "cluster", "googleServiceAccount": ACCOUNT}));
    installed.configure(&connector, &["waiting for the managers of the other mode"]);
    installed.wait_for_errors(&context, &["cluster mode"]);
    assert_eq!(cluster.get(&deployment("")), None);
    cluster.patch(&deployment("-other"), json!({"metadata": {"finalizers": null}}));
    installed.wait_for_errors(&connector, &[]);
    let own = json!({"spec": {"template": {"spec": {"nodeSelector": {"pool": "system"}}}}});
    cluster.patch(&deployment(""), own);

    installed.configure(
        &core("ConfigConnector", None, json!({"mode": "cluster", "credentialSecretName": "gcp"})),
        &[],
    );
    let pod = cluster.get(&deployment("")).unwrap()["spec"]["template"]["spec"].take();
    assert_eq!(pod["nodeSelector"]["pool"], "system");
    assert_eq!(pod["volumes"][0]["secret"]["secretName"], "gcp");
    let folder = pod["containers"][0]["volumeMounts"][0]["mountPath"].as_str().unwrap();
    let flag = json!(format!("--credentials-file={folder}/key.json"));
    assert!(pod["containers"][0]["args"].as_array().unwrap().contains(&flag));
    let account = object("v1", "ServiceAccount", Some("cnrm-system"), "cnrm-controller-manager");
    let annotations = &cluster.get(&account).unwrap()["metadata"]["annotations"];
    assert_eq!(annotations.get("iam.gke.io/gcp-service-account"), None);

    let manager = run_pod(cluster, &deployment(""), &[]);
    cluster.wait_for_reason(&topic("other"), "UpToDate");
    drop(manager);
    cluster.delete(&context);
    cluster.wait_until_gone(&context);
    cluster.delete(&connector);
    cluster.wait_until_gone(&connector);
    assert_eq!(cluster.get(&deployment("")), None);
    cluster.wait_for_reason(&topic("other"), "Unmanaged");
    assert!(installed.mock.resource("/projects/other/topics/orders").is_some());
}
