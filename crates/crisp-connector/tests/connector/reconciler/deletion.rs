//! What goes with an object, and what stays.

use serde_json::{Value, json};

use super::{annotated, object, stack, topic};
use crate::support::Stage;

#[test]
fn a_resource_is_kept_unless_its_deletion_is_plainly_wanted() {
    let Some(stage) = Stage::new("keeping") else { return };
    let _manager = stage.manager();
    let mut kept = annotated(topic("kept"), "deletion-policy", "abandon");
    kept["metadata"]["finalizers"] = json!(["cnrm.cloud.google.com/deletion-defender"]);
    let (kept, unclear) = (stage.settled(kept), stage.settled(topic("unclear")));
    let requests = stage.mock.requests().len();
    stage.remove(&kept);
    stage.annotate(&unclear, "deletion-policy", Some("Abandon"));
    stage.delete(&unclear);
    stage.stopped(&unclear, "DeleteFailed", &["deletion-policy", "\"Abandon\""]);
    stage.annotate(&unclear, "deletion-policy", Some("abandon"));
    stage.wait_until_gone(&unclear);
    assert_eq!(stage.mock.requests().len(), requests);

    let bucket =
        stage.settled(object("StorageBucket", "full", json!({"versioning": {"enabled": true}})));
    for name in ["a", "a", "a%2F..%2Fb%20%3F", "c", "d"] {
        let path = format!("/upload/storage/v1/b/full/o?name={name}");
        stage.mock.call("POST", &path, Value::Null);
    }
    stage.mock.call("POST", "/_mock/settings", json!({"pageSize": 2}));
    stage.delete(&bucket);
    stage.stopped(&bucket, "DeleteFailed", &["409", "force-destroy"]);
    assert_eq!(stage.mock.resources().len(), 8);
    stage.annotate(&bucket, "force-destroy", Some("true"));
    stage.wait_until_gone(&bucket);
    let left = Vec::from_iter(stage.mock.resources().into_keys());
    assert_eq!(left, ["topics/kept", "topics/unclear"].map(|rest| stage.pubsub_path(rest)));
}

#[test]
fn cloud_sql_objects_go_only_once_their_resources_have() {
    let Some(stage) = Stage::new("leaving") else { return };
    let _manager = stage.manager();
    let [instance, database, user, ..] = stack("shop");
    let [instance, database] = [instance, database].map(|object| stage.settled(object));
    let spec = json!({"instanceRef": {"external": "shop"}, "deletionPolicy": "ABANDON"});
    stage.remove(&stage.settled(object("SQLDatabase", "kept", spec)));
    assert!(stage.mock.resource("/databases/kept").is_some());

    // This user's creation is under way, unknown to the manager, when its object is deleted.
    stage.mock.set_operation_ms(3_600_000);
    stage.mock.fault(json!({"method": "POST", "path": "/users", "dropReply": true}));
    let user = stage.apply_one(user);
    stage.mock.wait_for_faults();
    stage.delete(&user);
    stage.stopped(&user, "Deleting", &["another operation"]);
    stage.mock.set_operation_ms(0);
    stage.wait_until_gone(&user);
    assert!(stage.mock.resource("/users/shop@%").is_none());

    for method in ["DELETE", "GET"] {
        stage.mock.fault(json!({"method": method, "path": "/shop", "status": 403, "times": 999}));
    }
    stage.delete(&instance);
    stage.delete(&database);
    stage.stopped(&instance, "DeleteFailed", &["403"]);
    stage.stopped(&database, "DeleteFailed", &["403"]);
    // The faults match the path as it is written.
    stage.mock.call("DELETE", &format!("{}/sho%70", stage.instances_path()), Value::Null);
    stage.wait_until_gone(&instance);
    stage.wait_until_gone(&database);
}

#[test]
fn a_policy_under_a_wrong_name_holds_the_deletion() {
    let Some(stage) = Stage::new("misplaced") else { return };
    let _manager = stage.manager();
    let annotation = |key: &str, value: &str| json!({"metadata": {"annotations": {key: value}}});
    let slips = [
        annotation("cnrm.cloud.google.com/deletion-polcy", "abandon"),
        annotation("cnrm.cloud.google.com/deletionPolicy", "retain"),
        annotation("cnrm.cloud.google.com/on-delete", "Abandon"),
        annotation("alpha.cnrm.cloud.google.com/deletion-policy", "abandon"),
        annotation("cnrm.cloud.google.io/deletion-policy", "abandon"),
        json!({"metadata": {"labels": {"cnrm.cloud.google.com/deletion-policy": "abandon"}}}),
        json!({"spec": {"deletionPolcy": "ABANDON"}}),
        json!({"spec": {"deletionProtection": true}}),
    ];
    for slip in slips {
        let held = stage.patch(&stage.settled(topic("held")), slip);
        stage.delete(&held);
        stage.stopped(&held, "DeleteFailed", &["may be meant as one"]);
        assert_eq!(stage.mock.resources().len(), 1);
        stage.annotate(&held, "deletion-policy", Some("delete"));
        stage.wait_until_gone(&held);
    }
    let plain = annotation("cnrm.cloud.google.com/deletion-polcy", "delete");
    stage.remove(&stage.patch(&stage.settled(topic("plain")), plain));
    assert!(stage.mock.resources().is_empty());
}

#[test]
fn protection_is_lifted_only_by_a_spec_that_changes_to_false() {
    let Some(stage) = Stage::new("protected") else { return };
    let _manager = stage.manager();
    let protection = |is_on: bool| json!({"settings": {"deletionProtectionEnabled": is_on}});
    let [ours, theirs] = [("ours", true), ("theirs", false)].map(|(name, is_on)| {
        let [mut instance, ..] = stack(name);
        instance["spec"]["settings"]["deletionProtectionEnabled"] = json!(is_on);
        stage.settled(instance)
    });
    stage.mock.call("PATCH", &format!("{}/theirs", stage.instances_path()), protection(true));
    for instance in [&ours, &theirs] {
        stage.delete(instance);
        stage.stopped(instance, "DeleteFailed", &["400", "--no-deletion-protection", "abandon"]);
    }
    stage.patch(&ours, json!({"spec": protection(false)}));
    stage.wait_until_gone(&ours);
    assert!(stage.mock.resource("/instances/ours").is_none());
    assert!(stage.mock.resource("/instances/theirs").is_some());

    // A typo keeps this one's protection from reaching Google.
    let [late, ..] = stack("late");
    let mut edit = protection(true);
    edit["settings"]["diskSise"] = json!(20);
    let late = stage.patch(&stage.settled(late), json!({"spec": edit}));
    stage.delete(&late);
    stage.stopped(&late, "DeleteFailed", &["deletionProtectionEnabled is true"]);
    stage.patch(&late, json!({"spec": protection(false)}));
    stage.wait_until_gone(&late);
}

#[test]
fn an_instance_that_should_be_protected_stays_while_it_cannot_be_read() {
    let Some(stage) = Stage::new("unseen") else { return };
    let _manager = stage.manager();
    for (name, reason) in [("throttled", "rateLimitExceeded"), ("hidden", "notAuthorized")] {
        let [instance, ..] = stack(name);
        let instance = stage.settled(instance);
        let path = format!("/instances/{name}");
        stage.mock.fault(
            json!({"method": "GET", "path": path, "status": 403, "reason": reason, "times": 999}),
        );
        stage.patch(&instance, json!({"spec": {"settings": {"deletionProtectionEnabled": true}}}));
        stage.delete(&instance);
        stage.stopped(&instance, "DeleteFailed", &[reason]);
        assert!(stage.mock.resource(&path).is_some());
    }
}

#[test]
fn a_bucket_that_another_project_has_by_now_stays_with_a_warning() {
    let Some(stage) = Stage::new("taken-over") else { return };
    let _manager = stage.manager();
    let bucket = stage.settled(object("StorageBucket", "files", json!({})));
    stage.mock.call("DELETE", "/storage/v1/b/files", Value::Null);
    stage.mock.call("POST", "/storage/v1/b?project=other", json!({"name": "files"}));
    stage.remove(&bucket);
    assert!(stage.wait_for_event("ResourceKept").contains("not in the project taken-over"));
    assert!(stage.mock.resource("/b/files").is_some());
}
