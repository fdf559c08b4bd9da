//! References, adoption and drift.

use crisp_testbed::wait_until;
use serde_json::{Value, json};

use super::{annotated, object, stack, topic};
use crate::support::{Mock, Stage};

#[test]
fn objects_converge_in_any_order_and_across_namespaces_and_then_cost_no_write() {
    let Some(stage) = Stage::new("order") else { return };
    let tenant = Stage::new("order-tenant").unwrap();
    let manager = stage.manager();
    let _tenants = tenant.manager_at(&stage.mock);

    let reference = json!({"instanceRef": {"name": "shop", "namespace": "order"}});
    let visitor = tenant.apply_one(object("SQLDatabase", "visitor", reference));
    tenant.stopped(&visitor, "DependencyNotFound", &["spec.instanceRef", "SQLInstance order/shop"]);
    stage.mock.set_operation_ms(3_600_000);
    let objects = Vec::from_iter(stack("shop").into_iter().rev().map(|it| stage.apply_one(it)));
    tenant.stopped(&visitor, "DependencyNotReady", &["SQLInstance order/shop"]);
    stage.mock.set_operation_ms(20);
    let visitor = tenant.wait_for_reason(&visitor, "UpToDate");
    assert_eq!(visitor["status"]["externalRef"], "projects/order/instances/shop/databases/visitor");
    let objects = Vec::from_iter(objects.iter().map(|it| stage.wait_for_reason(it, "UpToDate")));

    // A new manager passes over everything.
    manager.terminate();
    let (writes, secret) = (stage.mock.writes().len(), stage.get(&stage.secret_named("shop")));
    let manager = stage.manager_with(&["-v=4"], &[]);
    for object in &objects {
        let name = format!("{} order/shop", object["kind"].as_str().unwrap());
        manager.wait_for_line(&[&name, "outcome=\"UpToDate\""]);
        assert_eq!(stage.get(object).as_ref(), Some(object));
    }
    assert_eq!(stage.mock.writes().len(), writes);
    assert_eq!(stage.get(&stage.secret_named("shop")), secret);
}

impl Stage {
    /// A manager of this namespace that shares another's Google.
    pub(super) fn manager_at(&self, mock: &Mock) -> crisp_testbed::Process {
        let flags = [
            format!("--kubeconfig={}", self.kubeconfig.display()),
            format!("--scoped-namespace={}", self.namespace),
            format!("--gcp-endpoint={}", mock.url()),
        ];
        let arguments = ["manager".to_owned()].into_iter().chain(flags);
        crisp_testbed::Process::spawn(crate::support::CONNECTOR, arguments, &[])
    }
}

#[test]
fn a_resource_is_adopted_and_only_what_the_spec_sets_is_mended() {
    let Some(stage) = Stage::new("drift") else { return };
    let (path, topic_name) =
        (stage.pubsub_path("subscriptions/mail"), "projects/drift/topics/mail");
    stage.mock.call("PUT", &stage.pubsub_path("topics/mail"), json!({}));
    let theirs = json!({"topic": topic_name, "retainAckedMessages": true, "labels": {"old": "x"}});
    stage.mock.call("PUT", &path, theirs);
    let change = |field: &str, value: Value| {
        stage.mock.call(
            "PATCH",
            &path,
            json!({"subscription": {field: value}, "updateMask": field}),
        );
    };
    let _manager = stage.manager();

    let spec = json!({
        "topicRef": {"external": topic_name},
        "ackDeadlineSeconds": 30,
        "messageRetentionDuration": "600s",
        "retryPolicy": {"minimumBackoff": "1s"},
    });
    let mut wanted = object("PubSubSubscription", "mail", spec);
    wanted["metadata"]["labels"] = json!({"team": "a", "app.kubernetes.io/name": "b"});
    let wanted = annotated(wanted, "unmanaged", "spec.messageRetentionDuration");
    let stored = stage.settled(annotated(wanted, "reconcile-interval-in-seconds", "1"));
    let [adoption] = &stage.mock.writes()[..] else { panic!("{:?}", stage.mock.writes()) };
    assert_eq!(adoption.body["updateMask"], "ackDeadlineSeconds,labels,retryPolicy");
    assert_eq!(adoption.response["labels"], json!({"team": "a", "managed-by-cnrm": "true"}));

    assert!(stage.wait_for_event("Adopted").contains("projects/drift/subscriptions/mail"));

    change("ackDeadlineSeconds", json!(99));
    let live = stage.wait_for_resource(&path, |live| live["ackDeadlineSeconds"] == 30);
    assert_eq!(live["retainAckedMessages"], true);
    assert_eq!(live["messageRetentionDuration"], "604800s");

    stage.patch(&stored, json!({"spec": {"ackDeadlineSeconds": null, "retryPolicy": null}}));
    let status = &stage.wait_for_reason(&stored, "UpToDate")["status"];
    assert_eq!(status["appliedFields"], json!(["spec.topicRef"]));
    let live = stage.mock.resource(&path).unwrap();
    assert_eq!((&live["ackDeadlineSeconds"], &live["retryPolicy"]), (&json!(10), &Value::Null));

    stage.mock.call("DELETE", &stage.pubsub_path("topics/mail"), Value::Null);
    stage.stopped(&stored, "UpdateFailed", &["topic was deleted"]);
}

#[test]
fn an_instance_changes_step_by_step_and_an_adopted_one_keeps_its_root() {
    let Some(stage) = Stage::new("steps") else { return };
    let settings =
        json!({"tier": "db-custom-1-3840", "insightsConfig": {"queryStringLength": 300}});
    let existing = json!({"name": "shop", "region": "europe-west1", "settings": settings});
    stage.mock.call("POST", &stage.instances_path(), existing);
    let manager = stage.manager_with(&["-v=4"], &[]);
    let [mut instance, ..] = stack("shop");
    instance["spec"]["databaseVersion"] = json!("MYSQL_8_4");
    instance["spec"]["maintenanceVersion"] = json!("MYSQL_8_4.R20260601.01_00");
    instance["spec"]["settings"] = json!({
        "edition": "ENTERPRISE_PLUS",
        "tier": "db-perf-optimized-N-2",
        "backupConfiguration": {"startTime": "03:00"},
        "ipConfiguration": {"sslMode": "TRUSTED_CLIENT_CERTIFICATE_REQUIRED"},
    });
    stage.mock.fault(json!({"method": "PUT", "status": 412, "reason": "staleData"}));
    let instance = stage.settled(instance);

    let writes = stage.mock.writes();
    let methods = Vec::from_iter(writes.iter().map(|write| write.method.as_str()));
    assert_eq!(methods, ["PATCH", "PATCH", "PATCH", "PUT", "PUT"]);
    assert_eq!(writes[0].body, json!({"databaseVersion": "MYSQL_8_4"}));
    let edition = json!({"edition": "ENTERPRISE_PLUS", "tier": "db-perf-optimized-N-2"});
    assert_eq!(writes[1].body, json!({"settings": edition}));
    assert_eq!(writes[2].body, json!({"maintenanceVersion": "MYSQL_8_4.R20260601.01_00"}));
    assert_eq!(writes[4].body["settings"]["insightsConfig"]["queryStringLength"], 300);
    assert!(stage.mock.resource("/users/root@%").is_some());

    // Drift is mended, and only that.
    let tier = json!({"settings": {"tier": "db-perf-optimized-N-8"}});
    stage.mock.call("PATCH", &format!("{}/shop", stage.instances_path()), tier);
    stage.annotate(&instance, "reconcile-interval-in-seconds", Some("300"));
    stage.wait_for_resource("/instances/shop", |it| it["settings"]["tier"] == edition["tier"]);

    // Google's own default takes the place of the dropped field, and is left in peace.
    stage.patch(&instance, json!({"spec": {"settings": {"backupConfiguration": null}}}));
    stage.wait_for_reason(&instance, "UpToDate");
    let live = stage.mock.resource("/instances/shop").unwrap();
    assert_eq!(live["settings"]["backupConfiguration"]["startTime"], "12:00");
    assert_eq!(stage.mock.writes().len(), 7);

    // Undoing an edit that Google refused resets nothing.
    let conflicting = json!({
        "ipConfiguration": {"requireSsl": false},
        "insightsConfig": {"queryStringLength": 500},
    });
    stage.patch(&instance, json!({"spec": {"settings": conflicting}}));
    stage.stopped(&instance, "UpdateFailed", &["400", "sslMode and requireSsl conflict"]);
    let undone = json!({"ipConfiguration": {"requireSsl": null}, "insightsConfig": null});
    stage.patch(&instance, json!({"spec": {"settings": undone}}));
    stage.wait_for_reason(&instance, "UpToDate");
    assert_eq!(stage.mock.resource("/instances/shop"), Some(live));

    // MySQL has its own names for these.
    let old = json!({"name": "old", "charset": "utf8mb3", "collation": "utf8mb3_general_ci"});
    stage.mock.call("POST", &format!("{}/shop/databases", stage.instances_path()), old);
    let spec =
        json!({"instanceRef": {"name": "shop"}, "charset": "UTF8", "collation": "utf8_general_ci"});
    stage.settled(object("SQLDatabase", "old", spec));
    assert!(stage.mock.writes().iter().all(|write| !write.path.contains("/databases")));

    // The mock rounds it to milliseconds.
    let spec = json!({"messageRetentionDuration": "600.0001s"});
    let topic = stage.apply_one(object("PubSubTopic", "orders", spec));
    stage.stopped(&topic, "UpdateFailed", &["another value for spec.messageRetentionDuration"]);
    // Without drift correction, giving up shows as no next pass.
    stage.annotate(&topic, "reconcile-interval-in-seconds", Some("0"));
    manager.wait_for_line(&["steps/orders", "outcome=\"UpdateFailed\"", "next=None"]);
}

#[test]
fn equal_notifications_each_get_an_entry_and_a_lost_one_is_replaced() {
    let Some(stage) = Stage::new("notices") else { return };
    let _manager = stage.manager();
    let [.., bucket, notification] = stack("files");
    stage.settled(topic("files"));
    stage.settled(bucket);
    let path = "/storage/v1/b/files/notificationConfigs";
    let entry = json!({"topic": "projects/notices/topics/files", "payload_format": "JSON_API_V1"});
    stage.mock.call("POST", path, entry);

    let named = |name| object("StorageNotification", name, notification["spec"].clone());
    let objects = ["a", "b", "c"].map(|name| stage.apply_one(named(name)));
    let id = |object: &Value| object["status"]["notificationId"].as_str().unwrap().to_owned();
    let mut ids = objects.each_ref().map(|object| id(&stage.wait_for_reason(object, "UpToDate")));
    let first = ids[0].clone();
    ids.sort();
    assert_eq!(ids, ["1", "2", "3"]);

    stage.mock.call("DELETE", &format!("{path}/{first}"), Value::Null);
    stage.annotate(&objects[0], "reconcile-interval-in-seconds", Some("300"));
    stage.wait_for(&objects[0], |object| object["status"]["notificationId"] == "4");
    assert!(stage.wait_for_event("Recreating").contains("has gone from Google"));

    let mut adopter = named("d");
    adopter["spec"]["resourceID"] = json!("9");
    stage.stopped(&stage.apply_one(adopter), "UpdateFailed", &["can only adopt"]);
    assert!(stage.mock.resource("notificationConfigs/5").is_none());
}

#[test]
fn another_controllers_object_is_resolved_once_the_cluster_has_it() {
    let Some(stage) = Stage::new("foreign") else { return };
    let _manager = stage.manager();
    let keyed =
        stage.apply_one(object("PubSubTopic", "keyed", json!({"kmsKeyRef": {"name": "k"}})));
    stage.stopped(&keyed, "DependencyNotFound", &["KMSCryptoKey foreign/k", "external"]);

    crate::support::Cluster::apply(&stage, include_str!("keys.yaml"));
    let mut key = json!({
        "apiVersion": "kms.cnrm.cloud.google.com/v1beta1",
        "kind": "KMSCryptoKey",
        "metadata": {"name": "k", "namespace": "foreign"},
    });
    wait_until("the CRD", || (stage.try_apply(&key).status < 300).then_some(()));
    stage.stopped(&keyed, "DependencyNotReady", &["KMSCryptoKey foreign/k"]);
    key["status"] = json!({"selfLink": "nonsense"});
    stage.apply_object(&key);
    stage.stopped(&keyed, "DependencyInvalid", &["nonsense"]);
    let name = "projects/p/locations/eu/keyRings/r/cryptoKeys/k";
    key["status"] = json!({"selfLink": name});
    stage.apply_object(&key);
    stage.wait_for_resource("topics/keyed", |live| live["kmsKeyName"] == name);
}

#[test]
fn notifications_are_not_mixed_up_when_a_new_bucket_gives_their_ids_out_again() {
    let Some(stage) = Stage::new("renumbered") else { return };
    let _manager = stage.manager();
    stage.settled(topic("events"));
    let make_bucket =
        || stage.mock.call("POST", "/storage/v1/b?project=renumbered", json!({"name": "anew"}));
    make_bucket();
    let [first, second] = ["first", "second"].map(|name| {
        let spec = json!({
            "bucketRef": {"external": "anew"},
            "topicRef": {"name": "events"},
            "payloadFormat": "NONE",
            "objectNamePrefix": name,
        });
        stage.settled(object("StorageNotification", name, spec))
    });
    stage.mock.call("DELETE", "/storage/v1/b/anew", Value::Null);
    make_bucket();
    stage.annotate(&second, "reconcile-interval-in-seconds", Some("300"));
    for (object, id) in [(&second, "1"), (&first, "2")] {
        stage.wait_for(object, |object| object["status"]["notificationId"] == id);
        let entry = stage.mock.resource(&format!("notificationConfigs/{id}")).unwrap();
        assert_eq!(entry["object_name_prefix"], object["metadata"]["name"]);
    }
    assert!(stage.mock.resource("notificationConfigs/3").is_none());
}

#[test]
fn a_bucket_gets_a_payer_when_it_needs_one_and_a_zero_that_matters_is_sent() {
    let Some(stage) = Stage::new("payer") else { return };
    let _manager = stage.manager();
    let rules = |condition: Value| json!([{"action": {"type": "Delete"}, "condition": condition}]);
    let spec = json!({"requesterPays": true, "lifecycleRule": rules(json!({"age": 30}))});
    let bucket = stage.settled(object("StorageBucket", "files", spec));

    let reason = "Bucket is a requester pays bucket but no user project provided";
    stage.mock.fault(json!({"method": "GET", "path": "/files", "status": 400, "reason": reason}));
    let narrowed = rules(json!({"age": 30, "daysSinceNoncurrentTime": 0}));
    stage.patch(&bucket, json!({"spec": {"lifecycleRule": narrowed}}));
    wait_until("the narrower rule", || {
        (stage.mock.resource("/files")?["lifecycle"]["rule"] == narrowed).then_some(())
    });
    let requests = stage.mock.requests();
    let refused = requests.iter().position(|request| request.status == 400).unwrap();
    assert_eq!(requests[refused + 1].headers["x-goog-user-project"], "payer");

    // Drift in a rule is mended.
    stage.annotate(&bucket, "reconcile-interval-in-seconds", Some("1"));
    let theirs = json!({"lifecycle": {"rule": rules(json!({"age": 1}))}});
    stage.mock.call("PATCH", "/storage/v1/b/files", theirs);
    stage.wait_for_resource("/b/files", |live| live["lifecycle"]["rule"] == narrowed);
}
