//! A cluster with no CRD, and then with one that admits anything, as another release's might.

use crisp_projection::Capabilities;
use crisp_testbed::ControlPlane;
use serde_json::json;

use crate::prune::{add_role, has_role};
use crate::support::{API_SERVICES, PROJECTIONS, Stage, assert_refused, json_of, stdout, totals};

#[test]
fn what_cannot_be_read_hides_nothing_and_loses_no_role() {
    let Some(cluster) = ControlPlane::start() else { return };
    let stage = Stage::on(&cluster);
    for name in ["newer", "garbled", "gone"] {
        add_role(&stage, name, &format!("{name}.example.com"));
    }
    without_the_crd_only_dead_api_services_are_pruned(&stage);

    let mut crd = crisp_projection::crd(&Capabilities::built_in());
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] =
        json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    stage.install(&crd);
    add_projections(&stage);
    the_others_are_shown(&stage);
    the_roles_of_an_unreadable_projection_stay(&stage);
    a_listing_is_read_past_its_first_page(&stage);
}

fn without_the_crd_only_dead_api_services_are_pruned(stage: &Stage) {
    assert_refused(&stage.crisp("prune --delete"), 1, "kubectl get clusterroles -l");
    assert_refused(&stage.crisp("status"), 0, "has no CustomResourceProjection CRD");
    stage.register("dead.example.com", true, false);
    stdout(stage.crisp("prune --apiservices --delete"));
    assert!(!stage.exists(&format!("{API_SERVICES}/v1.dead.example.com")));
}

fn add_projections(stage: &Stage) {
    let mut sound = totals("sound", "books.example.com");
    sound["spec"]["dataSource"]["driver"] = "oracle".into();
    sound["spec"]["mapping"]["name"] = "\u{1b}[2J\u{9b}".into();
    let mut newer = totals("newer", "newer.example.com");
    newer["spec"]["sharding\u{1b}"] = true.into();
    let mut garbled = totals("garbled", "garbled.example.com");
    garbled["spec"]["queries"] = json!(["list"]);
    for projection in [sound, newer, garbled, totals("reserved", "apps"), totals("wild", "*")] {
        stage.create(PROJECTIONS, &projection);
    }
    stage.set_status("sound", &json!({"conditions": "none"}));
}

fn the_others_are_shown(stage: &Stage) {
    for subcommand in ["rbac", "can-i", "schema"] {
        let output = stage.crisp(subcommand);
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        assert!(output.stdout.contains("books.example.com"), "{output:?}");
        assert!(output.stderr.contains("error: newer: left out, because it cannot be read: spec"));
        assert!(output.stderr.contains("error: garbled: left out"), "{output:?}");
        assert!(!(output.stdout + &output.stderr).contains(['\u{1b}', '\u{9b}']));
    }
    let output = stage.crisp("rbac");
    assert!(output.stderr.contains(r#"the group "apps" is reserved"#), "{output:?}");
    assert_eq!(output.stdout.matches("kind: ClusterRole").count(), 1, "{output:?}");
    assert!(stdout(stage.crisp("schema sound")).contains(r"\u{1b}[2J\u{9b}   string"));

    let report = json_of(stage.crisp("status -o json"));
    let first_finding = |index: usize| report[index]["findings"][0].as_str().unwrap();
    assert_eq!(report[1]["resources"], json!(["totals.newer.example.com/v1"]));
    assert!(first_finding(1).contains("cannot read the spec"), "{report}");
    assert!(first_finding(3).contains("cannot read the status"), "{report}");
}

fn the_roles_of_an_unreadable_projection_stay(stage: &Stage) {
    let mut groupless = totals("groupless", "");
    groupless["spec"] = json!({"elsewhere": true});
    stage.create(PROJECTIONS, &groupless);
    assert!(stdout(stage.crisp("prune")).starts_with("clusterrole/gone "));
    assert_refused(&stage.crisp("prune --delete"), 1, "nothing was deleted");
    assert!(has_role(stage, "gone"));

    stage.admin.request("DELETE", &format!("{PROJECTIONS}/groupless")).send();
    stdout(stage.crisp("prune --delete"));
    assert_eq!(["newer", "garbled", "gone"].map(|name| has_role(stage, name)), [true, true, false]);
}

/// Here, because nobody has to empty this cluster afterwards.
fn a_listing_is_read_past_its_first_page(stage: &Stage) {
    (0..=500).for_each(|number| add_role(stage, &format!("role-{number}"), "gone.example.com"));
    assert_eq!(stdout(stage.crisp("prune")).lines().count(), 501);
}
