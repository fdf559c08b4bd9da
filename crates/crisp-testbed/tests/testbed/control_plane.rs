use crisp_testbed::{Client, ControlPlane, wait_until};
use serde_json::json;

const CONFIG_MAPS: &str = "/api/v1/namespaces/default/configmaps";

#[test]
fn callers_are_told_apart() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let admin = Client::from_kubeconfig(cluster.kubeconfig("admin"));
    assert_eq!(admin.get(CONFIG_MAPS).status, 200);
    assert_eq!(admin.with_token("wrong").get(CONFIG_MAPS).status, 401);
    assert_eq!(cluster.client(&cluster.fresh_user()).get(CONFIG_MAPS).status, 403);

    let master = cluster.authority().client_certificate("root", Some("system:masters"));
    assert_eq!(admin.with_certificate(&master).get(CONFIG_MAPS).status, 200);
    let proxy = admin.with_certificate(cluster.front_proxy_client());
    let proxied = proxy.request("GET", CONFIG_MAPS).header("X-Remote-User", "proxied").send();
    assert!(proxied.text().contains(r#"User \"proxied\""#), "{proxied:?}");

    let refused = cluster.kubectl_as("stranger").try_run(["get", "configmaps"]);
    assert!(refused.stderr.contains("Forbidden"), "{refused:?}");
}

#[test]
fn the_optional_features_are_on() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let policies = "/apis/admissionregistration.k8s.io/v1beta1/mutatingadmissionpolicies";
    let answer = cluster.client("admin").request("GET", policies);
    let answer = answer.header("Accept", "application/cbor").send();
    assert_eq!((answer.status, answer.header("content-type")), (200, Some("application/cbor")));
}

#[test]
fn watches_stream_to_kubectl_and_to_the_client() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let (admin, kubectl) = (cluster.client("admin"), cluster.kubectl());
    let manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: watched}}";
    kubectl.stdin(&format!("---\n{manifest}")).run(["apply", "-f", "-"]);
    let watch =
        format!("{CONFIG_MAPS}?watch=1&resourceVersion=0&fieldSelector=metadata.name=watched");
    let mut events = admin.request("GET", &watch).lines();
    let watcher = kubectl.spawn(["get", "configmap", "watched", "-w", "--output-watch-events"]);
    assert_eq!(events.next_json()["type"], "ADDED");
    watcher.wait_for_line(&["ADDED", "watched"]);

    let delete = || admin.request("DELETE", &format!("{CONFIG_MAPS}/watched"));
    assert_eq!(delete().json(&json!({"preconditions": {"uid": "other"}})).send().status, 409);
    assert_eq!(delete().send().status, 200);
    assert_eq!(events.next_json()["type"], "DELETED");
    watcher.wait_for_line(&["DELETED", "watched"]);
}

#[test]
fn the_controller_manager_finishes_deleting_a_namespace() {
    let Some(cluster) = ControlPlane::shared() else { return };
    cluster.start_controller_manager();
    cluster.kubectl().run(["create", "namespace", "doomed"]);
    let (admin, path) = (cluster.client("admin"), "/api/v1/namespaces/doomed");
    assert_eq!(admin.request("DELETE", path).send().status, 200);
    wait_until("the namespace to go", || (admin.get(path).status == 404).then_some(()));
}
