use crisp_testbed::{ControlPlane, wait_until};
use serde_json::json;

use super::{PROJECTIONS, Scene, api_service, listing, projection, tickets};
use crate::support::installed::Pod;
use crate::support::names;

#[test]
fn projections_come_change_and_go_without_a_restart() {
    let Some(cluster) = ControlPlane::start() else { return };
    let Some(scene) = Scene::new(&cluster, &["logLevel=4", "crisp.requireAllProjections=true"])
    else {
        return;
    };
    let pods = [scene.crisp.start(), scene.crisp.start()];
    a_new_projection_is_served_and_says_so(&scene);
    a_second_kind_of_a_group_is_discovered(&scene);
    a_missing_table_is_reported_and_served_once_it_exists(&scene, &pods[0]);
    a_broken_edit_keeps_the_last_good_configuration(&scene);
    an_edit_recompiles_only_its_own_projection(&scene, &pods[0]);
    deleting_the_last_projection_of_a_group_removes_its_api_service(&scene);
}

fn a_new_projection_is_served_and_says_so(scene: &Scene) {
    scene.create(&projection("first", "desk", &json!({})));
    scene.crisp.wait_until_served("desk.example.com/v1", "tickets");
    scene.wait_until_routed("first");
    assert_eq!(scene.crisp.kubectl.run(["get", "tickets", "-o", "name"]).lines().count(), 2);

    let status = scene.object("first")["status"].take();
    assert_eq!(status["observedGeneration"], 1);
    assert_eq!(status["servedPaths"], json!([tickets("desk")]));
    let columns = json!([
        {"name": "ref", "type": "string", "usedFor": "identity"},
        {"name": "topic", "type": "string", "usedFor": "field"},
    ]);
    assert_eq!(status["requiredSchema"], json!({"tables": ["tickets"], "columns": columns}));
    let conditions = status["conditions"].as_array().unwrap().iter();
    assert_eq!(
        conditions.map(|it| json!([it["type"], it["status"], it["reason"]])).collect::<Vec<_>>(),
        [
            json!(["Ready", "True", "Serving"]),
            json!(["SchemaResolved", "True", "SchemaAccepted"]),
            json!(["DataSourceConnected", "True", "Connected"]),
            json!(["Registered", "True", "Routed"]),
        ]
    );
}

fn a_second_kind_of_a_group_is_discovered(scene: &Scene) {
    let refresh = || scene.crisp.get(&api_service("desk"))["metadata"]["annotations"].take();
    let before = refresh();
    let notes = json!({
        "resource": {"kind": "Note", "plural": "notes"},
        "watch": {"followerPollInterval": "100ms"},
    });
    scene.create(&projection("second", "desk", &notes));
    scene.crisp.wait_until_served("desk.example.com/v1", "notes");
    // The aggregator may happen to look by itself before it is told.
    wait_until("the aggregator to be told", || (refresh() != before).then_some(()));
    scene.wait_until_routed("second");
    scene.expect_events("second", &["Normal Serving"]);
}

fn a_missing_table_is_reported_and_served_once_it_exists(scene: &Scene, pod: &Pod) {
    let mut changes = listing("select ref, topic from archive");
    changes["resource"] = json!({"kind": "Memo", "plural": "memos"});
    scene.create(&projection("late", "desk", &changes));
    let message = scene.wait_for("late", "Ready", "CompilationFailed");
    assert!(
        message.contains("spec.queries.list.sql") && message.contains("no such table: archive")
    );
    let status = scene.object("late")["status"].take();
    assert!(status["servedPaths"].is_null());
    assert_eq!(status["requiredSchema"]["tables"], json!(["archive"]));

    let wait_for_readiness = |status| {
        wait_until("readiness", || (pod.direct.get("/readyz").status == status).then_some(()));
    };
    wait_for_readiness(500);
    assert_eq!(pod.direct.get("/livez").status, 200);
    assert_eq!(scene.admin.get("/apis/desk.example.com/v1/memos/t-1").status, 503);

    scene.desk.database.execute("create table archive as select * from tickets");
    scene.wait_until_routed("late");
    wait_for_readiness(200);
    scene.crisp.wait_until_served("desk.example.com/v1", "memos");
    scene.expect_events("late", &["Normal Serving", "Warning CompilationFailed"]);
}

fn a_broken_edit_keeps_the_last_good_configuration(scene: &Scene) {
    scene.edit("first", &listing("select ref from tickets"));
    let message = scene.wait_for("first", "Ready", "ServingPreviousConfiguration");
    assert!(message.contains(r#"returns no column "topic""#), "{message}");
    assert_eq!(names(&scene.admin.get(&tickets("desk"))), ["t-1", "t-2"]);
}

fn an_edit_recompiles_only_its_own_projection(scene: &Scene, pod: &Pod) {
    let compilations = || {
        let log = pod.process.stderr();
        let count =
            |name| log.lines().filter(|it| it.contains("compiled") && it.contains(name)).count();
        ["first", "second", "late"].map(count)
    };
    wait_until("the broken edit", || (compilations() == [2, 1, 1]).then_some(()));
    let notes = "/apis/desk.example.com/v1/notes?watch=1&fieldSelector=metadata.name=t-3";
    let mut watch = scene.admin.request("GET", notes).lines();
    let labels = json!({"metadata": {"labels": {"team": "desk"}}});
    scene.crisp.patch(&format!("{PROJECTIONS}/second"), &labels);
    scene.edit("first", &listing("select ref, topic from tickets where ref = 't-2'"));
    scene.wait_for("first", "Ready", "Serving");
    wait_until("the edit", || (compilations()[0] == 3).then_some(()));

    scene.desk.database.execute("insert into tickets values ('t-3', 'badge')");
    assert_eq!(watch.next_json()["object"]["spec"]["topic"], "badge");
    assert_eq!(compilations(), [3, 1, 1]);
}

fn deleting_the_last_projection_of_a_group_removes_its_api_service(scene: &Scene) {
    scene.delete(&format!("{PROJECTIONS}/first"));
    scene.delete(&format!("{PROJECTIONS}/late"));
    scene.wait_for_status(&tickets("desk"), 404);
    wait_until("the one owner that is left", || {
        let owners = scene.crisp.get(&api_service("desk"))["metadata"]["ownerReferences"].take();
        (owners.as_array()?.len() == 1 && owners[0]["name"] == "second").then_some(())
    });
    scene.delete(&format!("{PROJECTIONS}/second"));
    scene.wait_for_status(&api_service("desk"), 404);
    scene.wait_for_status("/apis/desk.example.com/v1", 404);
}
