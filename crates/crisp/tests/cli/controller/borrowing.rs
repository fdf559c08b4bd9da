use crisp_testbed::wait_until;
use serde_json::{Value, json};

use super::{Scene, projection, tickets};
use crate::support::Desk;

const LENDER: &str = include_str!("lender.yaml");

fn borrower(name: &str, from: &Value) -> Value {
    let create = json!({"sql": "insert into tickets values (:name, :topic)"});
    let changes =
        json!({"resource": {"schema": null, "schemaFrom": from}, "queries": {"create": create}});
    projection(name, name, &changes)
}

pub(super) fn a_borrowed_schema_is_followed_through_its_crds_life(scene: &Scene) {
    scene.create(&borrower("desk", &json!({"name": "lenders.example.org"})));
    let message = scene.wait_for("desk", "SchemaResolved", "SchemaRejected");
    assert!(message.contains(r#"the CRD "lenders.example.org" does not exist"#), "{message}");

    scene.crisp.apply(LENDER);
    scene.wait_until_routed("desk");
    let create = |topic: &str| {
        let ticket = json!({
            "apiVersion": "desk.example.com/v1", "kind": "Ticket",
            "metadata": {"name": "t-9"}, "spec": {"topic": topic},
        });
        scene.admin.request("POST", &format!("{}?dryRun=All", tickets("desk"))).json(&ticket).send()
    };
    scene.wait_for_status(&tickets("desk"), 200);
    assert!(create("secret").text().contains("is not for tickets"));
    assert_eq!(["short", "rather long"].map(|topic| create(topic).status), [201, 422]);

    scene.crisp.apply(&LENDER.replace("maxLength: 9", "maxLength: 99"));
    wait_until("the new schema", || (create("rather long").status == 201).then_some(()));

    for (version, fault) in
        [("v1", "writes would prune spec.topic"), ("v3", r#"one of ["v1", "v2"]"#)]
    {
        scene.create(&borrower(
            version,
            &json!({"name": "lenders.example.org", "version": version}),
        ));
        let message = scene.wait_for(version, "Ready", "CompilationFailed");
        assert!(message.contains(fault), "{message}");
    }

    scene.delete("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/lenders.example.org");
    scene.wait_for("desk", "Ready", "ServingPreviousConfiguration");
    assert_eq!(create("secret").status, 422);
}

#[test]
fn a_schema_cannot_be_borrowed_without_a_cluster() {
    let desk = Desk::new();
    desk.write("other.yaml", &borrower("other", &json!({"name": "a.example.org"})).to_string());
    let server = desk.serve().standalone();
    server.process.wait_for_line(&["other.yaml", "spec.resource.schemaFrom: there is no cluster"]);
    assert_eq!(server.client.get(&tickets("other")).status, 404);
}
