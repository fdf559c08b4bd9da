//! A start in a cluster that is not ready for it.

use crisp_testbed::{Client, ControlPlane, free_port};
use serde_json::json;

use super::{Scene, projection};
use crate::support::{Desk, Serve, TICKETS};

/// Installs the chart beside a server that is running.
pub(super) fn a_missing_crd_is_named_and_taken_up(cluster: &ControlPlane) -> Option<Scene<'_>> {
    let desk = Desk::new();
    let server = desk.serve().path("--kubeconfig", cluster.kubeconfig("admin")).delegated(cluster);
    server.process.wait_for_line(&["is not installed", "crisp crd | kubectl apply -f -"]);
    assert_eq!(server.direct.get("/readyz").status, 200);

    let scene = Scene::new(cluster, &[])?;
    scene.create(&projection("early", "early", &json!({})));
    scene.wait_for("early", "Ready", "Serving");
    let conditions = scene.object("early")["status"]["conditions"].to_string();
    assert!(!conditions.contains("Registered"), "it manages no APIServices: {conditions}");
    Some(scene)
}

#[test]
fn a_server_that_may_not_list_projections_stays_unready_and_denies_nothing() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let (empty, port) = (tempfile::tempdir().unwrap(), free_port());
    let certificate = cluster.serving_certificate();
    let process = Serve::new(&empty)
        .arg(&format!("--secure-port={port}"))
        .path("--kubeconfig", cluster.kubeconfig(&cluster.fresh_user()))
        .path("--tls-cert-file", &certificate.certificate_file)
        .path("--tls-private-key-file", &certificate.key_file)
        .path("--client-ca-file", cluster.ca_file())
        .arg("--authentication-skip-lookup")
        .spawn();
    process.wait_for_output("grant get, list and watch on customresourceprojections");

    let admin = cluster.authority().client_certificate("admin", Some("system:masters"));
    let client = Client::new(&format!("https://127.0.0.1:{port}"), cluster.authority().pem())
        .with_certificate(&admin);
    let paths = ["/livez", "/readyz/projections-synced", TICKETS];
    assert_eq!(paths.map(|path| client.get(path).status), [200, 500, 503]);
}
