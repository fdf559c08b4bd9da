use crisp_testbed::{Client, ControlPlane};
use serde_json::json;

use crate::support::{Delegated, Desk, Serve, names, server_account};

fn store(cluster: &ControlPlane, namespace: &str, name: &str, dsn: &str, opt_in: &str) {
    let secret = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": name, "namespace": namespace, "labels": {"crisp.kubecrisp.io/allow-projection": opt_in}},
        "stringData": {"dsn": format!("{dsn}\n")},
    });
    cluster.kubectl().stdin(&secret.to_string()).run(["apply", "--validate=false", "-f", "-"]);
}

/// Adds the projection `name`, which uses the Secret of that name.
fn project(desk: &Desk, namespace: &str, name: &str) {
    let reference = format!("{{name: {name}, namespace: {namespace}}}");
    desk.write(
        &format!("{name}.yaml"),
        &Desk::projection(name).replace("{name: desk, namespace: kube-crisp}", &reference),
    );
}

fn tickets(name: &str) -> String {
    format!("/apis/{name}.example.com/v1/tickets")
}

fn admin(server: &Delegated, cluster: &ControlPlane) -> Client {
    server
        .direct
        .with_certificate(&cluster.authority().client_certificate("admin", Some("system:masters")))
}

#[test]
fn a_secret_is_used_only_where_it_is_allowed_and_has_opted_in() {
    let Some(cluster) = ControlPlane::shared() else { return };
    server_account(cluster);
    let desk = Desk::new();
    let cases = [
        ("kube-crisp", "willing", "true"),
        ("kube-crisp", "unwilling", "false"),
        ("default", "elsewhere", "true"),
    ];
    for (namespace, name, opt_in) in cases {
        store(cluster, namespace, name, &desk.database.dsn(), opt_in);
        project(&desk, namespace, name);
    }
    let codes = |server: &Delegated| {
        cases.map(|(_, name, _)| admin(server, cluster).get(&tickets(name)).status)
    };

    let server = Serve::new(desk.folder()).delegated(cluster);
    assert_eq!(codes(&server), [200, 404, 404]);
    server
        .process
        .wait_for_line(&["unwilling.yaml:8", "label it crisp.kubecrisp.io/allow-projection=true"]);
    server.process.wait_for_line(&["elsewhere.yaml:8", "--datasource-namespaces"]);
    server.process.wait_for_line(&["tickets.yaml:8", "the Secret kube-crisp/desk does not exist"]);
    assert!(!server.process.stderr().contains(&desk.database.dsn()));

    let lax = Serve::new(desk.folder())
        .arg("--require-datasource-optin=false")
        .arg("--datasource-namespaces=");
    assert_eq!(
        codes(&lax.path("--kubeconfig", cluster.kubeconfig("admin")).delegated(cluster)),
        [200; 3]
    );
}

#[test]
fn a_secret_is_followed_through_a_rotation_and_an_outage() {
    let Some(cluster) = ControlPlane::start() else { return };
    server_account(&cluster);
    let (desk, moved) = (Desk::new(), Desk::new());
    moved.database.execute("delete from tickets where ref = 't-1'");
    store(&cluster, "kube-crisp", "desk", &desk.database.dsn(), "true");
    let server = Serve::new(desk.folder()).delegated(&cluster);
    let client = admin(&server, &cluster);
    assert_eq!(names(&client.get(&tickets("desk"))), ["t-1", "t-2"]);

    store(&cluster, "kube-crisp", "desk", &moved.database.dsn(), "true");
    server.process.wait_for("the new DSN", || {
        (names(&client.get(&tickets("desk"))) == ["t-2"]).then_some(())
    });

    drop(cluster);
    desk.write("other.yaml", &Desk::projection("other"));
    server.process.wait_for_output("projection other-tickets is serving");
    server.process.wait_for_output("changes to the Secrets in kube-crisp are not seen");
    assert_eq!(names(&client.get(&tickets("other"))), ["t-2"]);
}
