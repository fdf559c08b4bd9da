//! Leader election when things go wrong. `replicas` has the orderly handover.

use crisp_testbed::{ControlPlane, wait_until};
use serde_json::json;

use crate::support::{Desk, TICKETS, names};

const LEASES: &str = "/apis/coordination.k8s.io/v1/namespaces/default/leases";

#[test]
fn a_replica_serves_on_without_the_lease_and_takes_it_back_from_a_dead_holder() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let (desk, admin, kubectl) = (Desk::new(), cluster.client("admin"), cluster.kubectl());
    let user = cluster.fresh_user();
    let serve = desk.serve().path("--kubeconfig", cluster.kubeconfig(&user));
    let server = (serve.path("--authentication-kubeconfig", cluster.kubeconfig("admin")))
        .arg("--watch-projections=false")
        .arg("--manage-apiservices=false")
        .arg("--enable-leader-election")
        .arg("--leader-election-namespace=default")
        .arg("--leader-election-name=contested")
        .delegated(cluster);
    let serves =
        || names(&server.direct.with_token(&cluster.token("admin")).get(TICKETS)).len() == 2;
    server.process.wait_for_line(&["cannot take or renew the lease", "forbidden"]);
    assert!(serves());

    kubectl.run(["create", "role", &user, "--verb=get,create,update", "--resource=leases"]);
    kubectl.run(["create", "rolebinding", &user, "--role", &user, "--user", &user]);
    server.process.wait_for_output("took the lease");
    let spec = || admin.get(&format!("{LEASES}/contested")).json()["spec"].take();
    let identity = spec()["holderIdentity"].take();

    let usurped = json!({"spec": {"holderIdentity": "dead", "leaseDurationSeconds": 1, "renewTime": "2999-01-01T00:00:00.000000Z"}});
    kubectl.run(["patch", "lease/contested", "--type=merge", "-p", &usurped.to_string()]);
    server.process.wait_for_output("lost the lease");
    assert!(serves());
    let regained = wait_until("the lease to expire", || {
        Some(spec()).filter(|spec| spec["holderIdentity"] == identity)
    });
    assert_eq!([&regained["leaseTransitions"], &regained["leaseDurationSeconds"]], [1, 15]);

    assert!(server.process.terminate().success());
    assert_eq!(spec().get("holderIdentity"), None);
}

#[test]
fn an_election_needs_a_cluster_and_a_valid_name() {
    let desk = Desk::new();
    let serve = desk
        .serve()
        .path("--cert-dir", desk.folder().join(".certs"))
        .arg("--enable-leader-election");
    assert!(serve.refused().contains("needs a cluster"));
    assert!(serve.arg("--leader-election-name=a/b").refused().contains("must be Kubernetes names"));
}
