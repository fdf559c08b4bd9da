use crisp_testbed::wait_until;
use serde_json::json;

use super::{Scene, api_service, projection, tickets};
use crate::support::installed::Pod;

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

fn add_crd(scene: &Scene, plural: &str, group: &str) {
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    let crd = json!({
        "metadata": {"name": format!("{plural}.{group}.example.com")},
        "spec": {
            "group": format!("{group}.example.com"), "scope": "Cluster",
            "names": {"kind": "Widget", "plural": plural},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    });
    let answer = scene.admin.request("POST", CRDS).json(&crd).send();
    assert_eq!(answer.status, 201, "{answer:?}");
}

pub(super) fn a_crd_with_the_same_plural_shows_at_any_version(scene: &Scene) {
    add_crd(scene, "tickets", "twin");
    scene.wait_for_status(&api_service("twin"), 200);
    scene.create(&projection("twin", "twin", &json!({})));
    scene.wait_for("twin", "ClearOfCRDs", "ResourceSharedWithCRD");
    let message = scene.wait_for("twin", "Registered", "GroupAlreadyServed");
    assert!(message.ends_with("; choose another group"), "{message}");

    scene.edit("twin", &json!({"resource": {"version": "v2"}}));
    scene.wait_until_routed("twin");
    let message = scene.wait_for("twin", "ClearOfCRDs", "ResourceSharedWithCRD");
    assert!(message.contains("the CRD tickets.twin.example.com has the same"), "{message}");
}

pub(super) fn a_crd_that_is_shadowed_shows_until_it_goes(scene: &Scene, pod: &Pod) {
    scene.create(&projection("early", "early", &json!({})));
    scene.wait_until_routed("early");
    add_crd(scene, "widgets", "early");
    let message = scene.wait_for("early", "ClearOfCRDs", "CRDShadowed");
    assert!(message.contains("widgets.early.example.com cannot be reached"), "{message}");
    pod.process.wait_for_line(&["projection early", &message]);
    scene.wait_for_event("early", "CRDShadowed");
    scene.wait_for_status(&tickets("early"), 200);

    scene.delete(&format!("{CRDS}/widgets.early.example.com"));
    wait_until("the condition to go", || {
        (!scene.object("early")["status"].to_string().contains("ClearOfCRDs")).then_some(())
    });
}
