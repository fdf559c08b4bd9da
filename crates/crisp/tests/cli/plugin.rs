//! `kubectl crisp` beside a running server.
//!
//! Cargo builds no other package's binary for these tests, so they call the plugin's library, which
//! is all that its `main` does. Its own tests run it under kubectl.

mod verbs;

use std::process::ExitCode;

use crisp_testbed::{ControlPlane, Database, wait_until};
use serde_json::{Value, json};

use crate::support::Desk;
use crate::support::installed::Installed;

const SHOP: &str = include_str!("../../../kubectl-crisp/tests/plugin/shop.yaml");

/// Runs a command that must succeed, as `admin`, and returns its standard output.
#[track_caller]
fn plugin(crisp: &Installed, words: &str) -> String {
    let kubeconfig = crisp.cluster.kubeconfig("admin");
    let program = ["kubectl-crisp", "--kubeconfig", kubeconfig.to_str().unwrap()];
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let status =
        kubectl_crisp::run(program.into_iter().chain(words.split(' ')), &mut stdout, &mut stderr);
    assert_eq!(status, ExitCode::SUCCESS, "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[test]
fn an_operator_diagnoses_grants_and_prunes_with_the_plugin() {
    let Some(cluster) = ControlPlane::start() else { return };
    let Some(crisp) = Installed::new(&cluster, &[]) else { return };
    let (database, desk) = (Database::sqlite(), Desk::new());
    database.execute(include_str!("plugin/shop.sql"));
    crisp.store_dsn("shop", &database.dsn());
    crisp.store_dsn("desk", &desk.database.dsn());
    let folder = desk.folder().to_str().unwrap();
    let _pod = crisp.start_with(&["--projection-dir", folder], &[]);
    crisp.apply(SHOP);

    status_names_a_missing_table_until_it_exists(&crisp, &database);
    crisp.apply(&plugin(&crisp, "rbac"));
    verbs::the_roles_allow_what_is_served_and_nothing_more(&crisp);
    crisp.apply(&plugin(&crisp, &format!("rbac -f {folder}")));
    prune_takes_only_the_roles_of_a_deleted_projection(&crisp);
}

fn status_names_a_missing_table_until_it_exists(crisp: &Installed, database: &Database) {
    let report = wait_until("only totals to have findings", || {
        let report = plugin(crisp, "status");
        (report.contains("CompilationFailed") && !report.contains("shop.example.com"))
            .then_some(report)
    });
    assert!(report.starts_with("totals (totals.books.example.com/v1)\n"), "{report}");
    assert!(report.contains("no such table: totals"), "{report}");

    database.execute("create table totals (name text)");
    wait_until("all to be healthy", || plugin(crisp, "status").is_empty().then_some(()));
    crisp.wait_until_served("books.example.com/v1", "totals");

    let schema: Value = serde_json::from_str(&plugin(crisp, "schema fleets -o json")).unwrap();
    let fleets = crisp.get("/apis/crisp.kubecrisp.io/v1alpha1/customresourceprojections/fleets");
    let offline = json!({"tables": schema[0]["tables"], "columns": schema[0]["columns"]});
    assert_eq!(fleets["status"]["requiredSchema"], offline);
}

/// The desk's projection is a file, which only its APIService tells of.
fn prune_takes_only_the_roles_of_a_deleted_projection(crisp: &Installed) {
    crisp.wait_until_served("desk.example.com/v1", "tickets");
    assert_eq!(plugin(crisp, "prune"), "");
    let by_hand = json!({"metadata": {"labels": {"app.kubernetes.io/managed-by": null}}});
    crisp.patch("/apis/apiregistration.k8s.io/v1/apiservices/v1.desk.example.com", &by_hand);

    crisp.kubectl.run(["delete", "crp", "totals"]);
    wait_until("the APIService to go", || (!plugin(crisp, "prune").is_empty()).then_some(()));
    assert_eq!(
        plugin(crisp, "prune --delete"),
        "clusterrole/kube-crisp:books.example.com:view (nothing serves books.example.com)\n"
    );
    let labelled = "--selector=crisp.kubecrisp.io/projected-group";
    let left = crisp.kubectl.run(["get", "clusterroles", labelled, "-o", "name"]);
    assert_eq!(left.lines().count(), 3, "{left}");
}
