//! What becomes of rows when their namespace is deleted.

use std::fs;

use crisp_testbed::{ControlPlane, Database, wait_until};
use serde_json::json;

use crate::support::{Serve, names};

#[test]
fn a_namespace_goes_and_its_rows_go_or_stay_as_the_projection_says() {
    let Some(cluster) = ControlPlane::start() else { return };
    let (database, folder) = (Database::sqlite(), tempfile::tempdir().unwrap());
    for (name, policy) in [("kept", "Keep"), ("lost", "Delete")] {
        database.execute(&format!(
            "create table {name}_memos (team text, ref text);
             insert into {name}_memos values ('red', 'a'), ('blue', 'b'), ('blue', 'c')"
        ));
        let projection = include_str!("namespaces/memos.yaml");
        let projection = projection.replace("$NAME", name).replace("$POLICY", policy);
        fs::write(folder.path().join(format!("{name}.yaml")), projection).unwrap();
    }
    let serve = Serve::new(folder.path()).dsn("MEMOS_DSN", &database.dsn());
    let crisp = serve.arg("--manage-apiservices=false").delegated(&cluster);
    for group in ["kept.memos.example.com", "lost.memos.example.com"] {
        cluster.register_api_service(group, "v1", crisp.port);
    }
    let (admin, kubectl) = (cluster.client("admin"), cluster.kubectl());
    let kept = |namespace| format!("/apis/kept.memos.example.com/v1/namespaces/{namespace}/memos");
    let delete = |path: &str| admin.request("DELETE", path).send();
    kubectl.run(["create", "namespace", "red"]);
    kubectl.run(["create", "namespace", "blue"]);
    assert_eq!(names(&admin.get(&kept("red"))), ["a"]);
    assert_eq!(delete(&format!("{}/c", kept("blue"))).status, 200);

    // With no controller yet, it stays terminating.
    assert_eq!(delete("/api/v1/namespaces/red").status, 200);
    assert!(names(&delete(&kept("red"))).is_empty());
    assert_eq!(delete(&format!("{}/a", kept("red"))).status, 404);
    wait_until("the rows to be hidden", || {
        names(&admin.get(&kept("red"))).is_empty().then_some(())
    });
    assert_eq!(admin.get(&format!("{}/a", kept("red"))).status, 404);
    let memo = json!({"apiVersion": "kept.memos.example.com/v1", "kind": "Memo", "metadata": {"name": "d"}});
    assert_eq!(admin.request("POST", &kept("red")).json(&memo).send().status, 403);
    let watch = |query: &str| {
        admin.request("GET", &format!("{}?watch=1&{query}", kept("red"))).lines().next_json()
    };
    let initial =
        "sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true";
    assert_eq!(watch(initial)["type"], "BOOKMARK");
    assert_eq!(watch("resourceVersion=7")["object"]["code"], 410);
    assert_eq!(names(&admin.get(&kept("blue"))), ["b"]);

    cluster.start_controller_manager();
    wait_until("the namespace to go", || {
        (admin.get("/api/v1/namespaces/red").status == 404).then_some(())
    });
    // A namespace that is finalized by hand is gone before its controller has finished.
    let controller = "system:serviceaccount:kube-system:namespace-controller";
    let late = admin.request("DELETE", &kept("red")).header("Impersonate-User", controller);
    assert!(names(&late.send()).is_empty());
    assert_eq!(database.query("select ref from kept_memos order by ref"), [["a"], ["b"]]);
    assert_eq!(database.query("select ref from lost_memos order by ref"), [["b"], ["c"]]);
}
