//! A manager's lease, health checks and metrics.

use crisp_testbed::{Client, Process, Promtool, free_port};
use serde_json::json;

use crate::support::{CONNECTOR, Stage};

const TOPIC: &str =
    "{apiVersion: pubsub.cnrm.cloud.google.com/v1beta1, kind: PubSubTopic, metadata: {name: NAME}}";

fn replica(stage: &Stage) -> (Process, Client) {
    let address = format!("127.0.0.1:{}", free_port());
    let health = format!("--health-probe-bind-address={address}");
    let metrics = format!("--metrics-bind-address={address}");
    let process = stage.manager_with(&["--enable-leader-election", &health, &metrics], &[]);
    process.wait_for_output("waiting for the lease");
    (process, Client::new(&format!("http://{address}"), ""))
}

#[test]
fn only_the_holder_of_the_lease_works_and_one_that_loses_it_exits() {
    let (Some(stage), Some(promtool)) = (Stage::new("leased"), Promtool::new()) else { return };
    let make =
        |name| stage.wait_for_reason(&stage.apply(&TOPIC.replace("NAME", name))[0], "UpToDate");
    let (first, of_first) = replica(&stage);
    first.wait_for_output("took the lease");
    let (second, of_second) = replica(&stage);
    make("one");

    let created =
        r#"crisp_connector_google_requests_total{code="200",method="PUT",service="pubsub"} 1"#;
    let passed = r#"crisp_connector_reconciles_total{kind="PubSubTopic",outcome="UpToDate"}"#;
    let metrics = first.wait_for("the pass to be counted", || {
        Some(of_first.get("/metrics").text()).filter(|text| text.contains(passed))
    });
    assert!(metrics.contains(created) && metrics.contains("_leader 1"), "{metrics}");
    promtool.run(["check", "metrics"], &metrics);
    let idle = of_second.get("/metrics").text();
    assert!(idle.contains("_leader 0") && !idle.contains("google_requests"), "{idle}");
    for client in [&of_first, &of_second] {
        assert_eq!(
            ["/healthz", "/readyz", "/"].map(|path| client.get(path).status),
            [200, 200, 404]
        );
    }

    let ended = first.terminate();
    assert!(ended.success() && ended.stderr.contains("released the lease"), "{ended:?}");
    make("two");
    assert!(of_second.get("/metrics").text().contains(created));

    let metadata = json!({"name": "crisp-connector-manager-leased", "namespace": "cnrm-system"});
    let lease =
        json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata});
    stage.patch(&lease, json!({"spec": {"holderIdentity": "another"}}));
    let ended = second.wait();
    assert!(!ended.success() && ended.stderr.contains("error: lost the lease"), "{ended:?}");
}

#[test]
fn a_kubeconfig_that_could_send_a_token_in_the_clear_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let kubeconfig = json!({
        "clusters": [{"name": "a", "cluster": {"server": format!("127.0.0.1:{}", free_port())}}],
        "contexts": [{"name": "a", "context": {"cluster": "a"}}],
        "current-context": "a",
    });
    std::fs::write(&file, kubeconfig.to_string()).unwrap();
    let flag = format!("--kubeconfig={}", file.path().display());
    let ended = Process::run(CONNECTOR, ["operator", &flag], &[]);
    assert!(ended.stderr.contains("must start with https://"), "{ended:?}");
}

#[test]
fn a_manager_that_cannot_list_is_alive_and_not_ready() {
    let Some(mut stage) = Stage::new("unready") else { return };
    stage.kubeconfig = stage.plane.kubeconfig("stranger");
    let address = format!("127.0.0.1:{}", free_port());
    let manager = stage.manager_with(&["--health-probe-bind-address", &address], &[]);
    manager.wait_for_output("forbidden");
    let client = Client::new(&format!("http://{address}"), "");
    let answers = ["/healthz", "/readyz", "/metrics"].map(|path| client.get(path).status);
    assert_eq!(answers, [200, 503, 404]);
}
