//! Upgrading and removing our own chart.

use std::fs;

use crisp_testbed::{ControlPlane, Database, Process, wait_until};
use serde_json::{Value, json};

use super::{
    API_SERVICE, GROUP_VERSION, PROJECTION, collection, create, object, project, wait_until_gone,
};
use crate::support::installed::{CHART, Installed, NAME, NAMESPACE, Pod};

const CRD: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/customresourceprojections.crisp.kubecrisp.io";
const WEBHOOKS: &str = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
const WITH_WEBHOOK: [&str; 2] =
    ["crisp.projectionWebhook.enabled=true", "crisp.projectionWebhook.allowAnonymous=true"];

/// A webhook configuration that matches nothing, and that leads to `service`.
fn webhook(name: &str, manager: &str, service: &str) -> Value {
    json!({
        "metadata": {"name": name, "labels": {"app.kubernetes.io/managed-by": manager}},
        "webhooks": [{
            "name": "idle.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"],
            "clientConfig": {"service": {"namespace": NAMESPACE, "name": service}},
        }],
    })
}

/// Changes the CRD, and keeps the certificate that lets every replica be the webhook.
fn upgrade(crisp: &Installed, first: Pod) -> Pod {
    let secret = format!("/api/v1/namespaces/{NAMESPACE}/secrets/{NAME}-tls");
    let certificate = crisp.get(&secret)["data"].take();
    let folder = tempfile::tempdir().unwrap();
    let next = folder.path().join("crisp");
    assert!(Process::run("cp", ["-R", CHART, next.to_str().unwrap()], &[]).success());
    let crd = next.join("files/crd.yaml");
    fs::write(&crd, fs::read_to_string(&crd).unwrap().replace("- crps\n", "- next\n")).unwrap();
    crisp.upgrade(next.to_str().unwrap(), &WITH_WEBHOOK);
    assert_eq!(crisp.get(CRD)["spec"]["names"]["shortNames"], json!(["crp", "next"]));
    assert!(crisp.get(&secret)["data"] == certificate);

    // The webhook fails open, so only a refusal shows that the API server trusts a replica.
    let faulty = crisp.kubectl.stdin(&PROJECTION.replace("path: spec.text", "path: spec.txet"));
    let is_refused = || {
        let output = faulty.try_run(["create", "--dry-run=server", "--validate=false", "-f", "-"]);
        output.stderr.contains("projections.crisp.kubecrisp.io\" denied")
    };
    wait_until("the webhook to refuse", || is_refused().then_some(()));
    let second = crisp.start();
    assert!(first.delete().success());
    assert!(is_refused());
    second
}

/// Unregisters a server that still runs, and leaves alone what that server did not make.
fn uninstall(crisp: &Installed, pod: Pod) {
    let (admin, ours) =
        (crisp.cluster.client("admin"), format!("{WEBHOOKS}/kube-crisp-projections"));
    assert_eq!([API_SERVICE, &ours].map(|path| admin.get(path).status), [200; 2]);
    create(&admin, WEBHOOKS, &webhook("of-another-release", "kube-crisp", "another"));
    create(&admin, WEBHOOKS, &webhook("made-by-hand", "someone", NAME));

    let deployment = crisp.get(&format!("/apis/apps/v1/namespaces/{NAMESPACE}/deployments/{NAME}"));
    let mut stand_in = deployment["spec"]["template"].clone();
    stand_in["metadata"]["name"] = "terminating".into();
    let pods = format!("/api/v1/namespaces/{NAMESPACE}/pods");
    create(&admin, &pods, &stand_in);
    crisp.uninstall(|hook| {
        hook.wait_for_output("waiting for the server's pods");
        assert_eq!([API_SERVICE, &ours].map(|path| admin.get(path).status), [404; 2]);
        // As if a write of the server's had been under way.
        create(&admin, WEBHOOKS, &webhook("late", "kube-crisp", NAME));
        assert!(pod.delete().success());
        assert_eq!(hook.exit_status(), None);
        assert_eq!(admin.request("DELETE", &format!("{pods}/terminating")).send().status, 200);
        hook.wait_for_line(&["made-by-hand", "delete it yourself"]);
    });

    assert_eq!(admin.get(API_SERVICE).status, 404);
    assert_eq!(crate::support::names(&admin.get(WEBHOOKS)), ["made-by-hand", "of-another-release"]);
    let kinds =
        "clusterroles,clusterrolebindings,roles,rolebindings,serviceaccounts,secrets,services,jobs";
    let selector = "--selector=app.kubernetes.io/instance=crisp";
    assert_eq!(crisp.kubectl.run(["get", kinds, "-A", selector, "-o=name"]), "");
}

#[test]
fn projections_and_rows_outlive_an_upgrade_and_an_uninstall_and_no_namespace_is_held_up() {
    let Some(cluster) = ControlPlane::start() else { return };
    let Some(crisp) = Installed::new(&cluster, &WITH_WEBHOOK) else { return };
    let (admin, database) = (cluster.client("admin"), Database::sqlite());
    let pod = crisp.start();
    // The alert for a server that is down looks for this series, so an idle one must have it.
    let metrics = pod.direct.with_token(&cluster.token("admin")).get("/metrics").text();
    assert!(metrics.contains("\nkube_crisp_projections{"), "{metrics}");
    crisp.store_dsn("board", &database.dsn());
    project(&crisp, &database, "Card", &[]);
    crisp.wait_until_served(GROUP_VERSION, "cards");
    let cards = collection("Card", "team");
    create(&admin, "/api/v1/namespaces", &json!({"metadata": {"name": "team"}}));
    let card = create(&admin, &cards, &object("Card", &json!({"name": "a"})));
    cluster.start_controller_manager();

    let pod = upgrade(&crisp, pod);
    uninstall(&crisp, pod);
    crisp.kubectl.run(["delete", "namespace", "team", NAMESPACE, "--wait=false"]);
    for namespace in ["team", NAMESPACE] {
        wait_until_gone(&admin, &format!("/api/v1/namespaces/{namespace}"));
    }

    let again = Installed::new(&cluster, &[]).unwrap();
    again.store_dsn("board", &database.dsn());
    let _pod = again.start();
    again.wait_until_served(GROUP_VERSION, "cards");
    assert_eq!(again.get(&format!("{cards}/a"))["metadata"]["uid"], card["metadata"]["uid"]);
}
