use crisp_testbed::{ControlPlane, wait_until};
use serde_json::json;

use super::{PROJECTIONS, Scene, api_service, listing, projection};

#[test]
fn names_go_to_files_then_to_whoever_serves_them_then_to_the_older() {
    let Some(cluster) = ControlPlane::start() else { return };
    let Some(scene) = Scene::new(&cluster, &[]) else { return };
    scene.create(&projection("z-older", "contested", &json!({})));
    scene.create(&projection("elder", "held", &listing("select ref, topic from archive")));
    let created = scene.object("elder")["metadata"]["creationTimestamp"].take();
    wait_until("the next second", || (created != crisp_api::Time::now().to_string()).then_some(()));
    scene.create(&projection("a-newer", "contested", &json!({})));
    scene.create(&projection("holder", "held", &json!({})));
    scene.create(&projection("desk-tickets", "shadow", &json!({})));
    scene.create(&projection("stray", "x", &json!({"resource": {"group": "example.org"}})));

    let folder = format!("--projection-dir={}", scene.desk.folder().display());
    let args = [&*folder, "--projection-group-suffixes=example.com"];
    let first = scene.crisp.start_with(&args, &[]);
    scene.wait_until_routed("z-older");
    let message = scene.wait_for("a-newer", "Ready", "CompilationFailed");
    assert!(message.contains(r#"projection "z-older" already uses "tickets""#), "{message}");
    scene.wait_for("desk-tickets", "Ready", "NameReservedByFile");
    scene.wait_for("stray", "Ready", "GroupNotAllowed");
    scene.crisp.wait_until_served("desk.example.com/v1", "tickets");
    assert!(scene.crisp.get(&api_service("desk"))["metadata"]["ownerReferences"].is_null());
    assert_eq!(scene.admin.get(&api_service("shadow")).status, 404);

    // A replica that starts later must agree with the one that saw the history.
    scene.wait_until_routed("holder");
    scene.desk.database.execute("create table archive as select * from tickets");
    first.process.wait_for_line(&["projection elder", r#""holder" already uses"#]);
    let second = scene.crisp.start_with(&args, &[]);
    second.process.wait_for_line(&["projection elder", r#""holder" already uses"#]);

    scene.delete(&format!("{PROJECTIONS}/z-older"));
    scene.wait_until_routed("a-newer");
}
