//! Annotations and contexts at work.

use crisp_testbed::wait_until;
use serde_json::{Value, json};

use super::{annotated, stack, topic};
use crate::support::{Cluster, Stage};

#[test]
fn a_context_pauses_bills_and_merges_for_its_namespace() {
    let Some(stage) = Stage::new("context") else { return };
    let namespace =
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "context"}});
    stage.annotate(&namespace, "project-id", Some("example.com:shop"));
    let context = stage.apply_one(json!({
        "apiVersion": "core.cnrm.cloud.google.com/v1beta1",
        "kind": "ConfigConnectorContext",
        "metadata": {"name": "configconnectorcontext.core.cnrm.cloud.google.com"},
        "spec": {
            "googleServiceAccount": "manager@shop.iam.gserviceaccount.com",
            "stateIntoSpec": "Merge",
            "requestProjectPolicy": "BILLING_PROJECT",
            "billingProject": "payer",
            "experiments": {"controllerOverrides": {"PubSubTopic.pubsub.cnrm.cloud.google.com": "tf"}},
        },
    }));
    let manager = stage.manager_with(&["-v=4"], &[]);

    let [mut instance, ..] = stack("shop");
    instance["spec"]["rootPassword"] = json!({"value": "first-s3cret"});
    let instance = stage.settled(instance);
    let (spec, settings) = (&instance["spec"], &instance["spec"]["settings"]);
    assert_eq!(instance["status"]["connectionName"], "example.com:shop:europe-west1:shop");
    assert_eq!((&spec["resourceID"], &settings["diskType"]), (&json!("shop"), &json!("PD_SSD")));
    assert!(spec["maintenanceVersion"].is_null() && settings["diskSize"].is_null(), "{spec}");
    let writes = stage.mock.writes();
    assert_eq!(Vec::from_iter(writes.iter().map(|write| &write.method)), ["POST", "DELETE"]);
    assert_eq!(writes[0].body["rootPassword"], "first-s3cret");

    let plain = stage.settled(annotated(topic("plain"), "state-into-spec", "absent"));
    assert_eq!((&plain["spec"], &plain["metadata"]["generation"]), (&json!({}), &json!(1)));
    let events = stage.client.get("/api/v1/namespaces/context/events").json();
    let [event] = &events["items"].as_array().unwrap()[..] else { panic!("{events}") };
    assert_eq!(event["reason"], "ControllerUnavailable");
    assert_eq!(event["involvedObject"]["uid"], plain["metadata"]["uid"]);
    let requests = stage.mock.requests();
    assert!(requests.iter().all(|request| request.headers["x-goog-user-project"] == "payer"));

    stage.patch(&context, json!({"spec": {"actuationMode": "Paused"}}));
    let pauses = |name: &str| {
        let log = manager.stderr();
        log.lines().filter(|line| line.contains(name) && line.contains("\"Paused\"")).count()
    };
    wait_until("the pause", || {
        (pauses("context/plain") * pauses("context/shop") > 0).then_some(())
    });
    let (requests, before) = (stage.mock.requests().len(), pauses("context/plain"));
    stage.delete(&plain);
    wait_until("a pass", || (pauses("context/plain") > before).then_some(()));
    stage.stopped(&plain, "Deleting", &["Paused"]);
    assert_eq!(stage.mock.requests().len(), requests);
    let resumed =
        json!({"actuationMode": "Reconciling", "requestProjectPolicy": "RESOURCE_PROJECT"});
    stage.patch(&context, json!({"spec": resumed}));
    stage.wait_until_gone(&plain);
    assert_eq!(
        stage.mock.writes().pop().unwrap().headers["x-goog-user-project"],
        "example.com:shop"
    );

    // A mistake that has no bearing on a deletion does not hold it up.
    stage.patch(&context, json!({"spec": {"stateIntoSpec": "merge"}}));
    stage.stopped(&instance, "InvalidSpec", &["ConfigConnectorContext is invalid"]);
    stage.remove(&instance);
    assert!(stage.mock.resources().is_empty());
}

#[test]
fn with_an_interval_of_zero_not_even_a_restart_corrects_drift() {
    let Some(stage) = Stage::new("still") else { return };
    let manager = stage.manager();
    let still = stage.settled(annotated(topic("still"), "reconcile-interval-in-seconds", "0"));
    manager.terminate();
    stage.mock.call("DELETE", &stage.pubsub_path("topics/still"), Value::Null);
    let manager = stage.manager_with(&["-v=4"], &[]);
    manager.wait_for_line(&["still/still", "outcome=\"UpToDate\"", "next=None"]);
    assert!(stage.mock.resources().is_empty());
    assert_eq!(Cluster::reason(&stage.get(&still).unwrap()), Some("UpToDate"));

    stage.patch(&still, json!({"metadata": {"labels": {"team": "a"}}}));
    stage.wait_for_resource("topics/still", |live| live["labels"]["team"] == "a");
}

#[test]
fn with_an_interval_of_zero_a_resource_is_made_again_after_the_one_that_it_needs() {
    let Some(stage) = Stage::new("remade") else { return };
    let _manager = stage.manager();
    let [instance, database, ..] = stack("remade");
    let first = stage.settled(instance.clone());
    let database = stage.settled(annotated(database, "reconcile-interval-in-seconds", "0"));
    stage.remove(&first);
    stage.wait_for_reason(&database, "DependencyNotFound");
    stage.settled(instance);
    stage.wait_for_resource("databases/remade", |_| true);
}
