use super::*;
use crate::kinds::pubsub::subscription;
use crate::kinds::sql::instance;
use crate::kinds::{KINDS, find};
use crate::model::Names;

fn bucket() -> &'static Kind {
    let group = "storage.cnrm.cloud.google.com";
    find(&Names { group, kind: "StorageBucket", plural: "storagebuckets" }).unwrap()
}

/// The REST paths and values that must change when `before` was applied and `spec` is now wanted.
fn changes(kind: &'static Kind, before: Value, spec: Value, live: Value, skip: &[&str]) -> Value {
    let unmanaged = Vec::from_iter(skip.iter().map(|&path| path.to_owned()));
    let applied = Desired::new(kind, &before, &BTreeMap::new(), &[]).applied_fields();
    let changes = Desired::new(kind, &spec, &BTreeMap::new(), &unmanaged).changes(&live, &applied);
    changes.into_iter().filter(|it| it.path != LABELS_PATH).map(|it| (it.rest, it.value)).collect()
}

fn drift(kind: &'static Kind, spec: Value, live: Value) -> Value {
    changes(kind, json!({}), spec, live, &[])
}

#[test]
fn an_empty_text_leaves_googles_default_alone() {
    let live = json!({"location": "US", "storageClass": "STANDARD"});
    assert_eq!(drift(bucket(), json!({"location": "", "storageClass": ""}), live), json!({}));
    let (spec, live) = (json!({"filter": ""}), json!({"filter": "attributes:a"}));
    assert_eq!(drift(&subscription::KIND, spec, live), json!({"filter": null}));
}

#[test]
fn another_spelling_is_no_drift() {
    let spec = json!({"settings": {
        "diskSize": 20,
        "deletionProtectionEnabled": false,
        "databaseFlags": [{"name": "a", "value": "1"}, {"name": "b", "value": ""}],
        "ipConfiguration": {
            "privateNetworkRef": "projects/p/global/networks/n",
            "authorizedNetworks": [{"value": "v", "expirationTime": "2030-01-01T01:00:00+01:00"}],
        },
    }});
    let network = json!({"kind": "k", "name": "", "value": "v", "expirationTime": "2030-01-01T00:00:00.000Z"});
    let live = json!({"settings": {
        "dataDiskSizeGb": "20",
        "databaseFlags": [{"name": "b"}, {"name": "a", "value": "1"}],
        "ipConfiguration": {
            "privateNetwork": "/projects/p/global/networks/n",
            "authorizedNetworks": [network],
        },
    }});
    assert_eq!(drift(&instance::KIND, spec, live), json!({}));

    let spec = json!({"messageRetentionDuration": "600.5s", "pushConfig": {"attributes": {}}});
    let push = json!({"attributes": {"x-goog-version": "v1"}});
    let live = json!({"messageRetentionDuration": "600.500s", "pushConfig": push});
    assert_eq!(drift(&subscription::KIND, spec, live), json!({}));
    let [spec, live] = [0, 10].map(|seconds| json!({"ackDeadlineSeconds": seconds}));
    assert_eq!(drift(&subscription::KIND, spec, live), json!({}));
    assert_eq!(drift(bucket(), json!({"location": "eu"}), json!({"location": "EU"})), json!({}));
}

#[test]
fn a_larger_disk_is_drift_only_without_autoresize() {
    let drift = |size: &str, grows: bool| {
        let live = json!({"settings": {"dataDiskSizeGb": size, "storageAutoResize": grows}});
        drift(&instance::KIND, json!({"settings": {"diskSize": 20}}), live) != json!({})
    };
    assert_eq!([drift("100", true), drift("100", false), drift("10", true)], [false, true, true]);
}

#[test]
fn a_rule_that_matches_other_objects_is_drift() {
    let differs = |state: &str, condition: Value| {
        let spec = json!({"lifecycleRule": [{"condition": {"age": 1, "withState": state}}]});
        drift(bucket(), spec, json!({"lifecycle": {"rule": [{"condition": condition}]}}))
            != json!({})
    };
    assert!(!differs("ARCHIVED", json!({"age": 1, "isLive": false})));
    assert!(!differs("ANY", json!({"age": 1})));
    assert!(differs("ARCHIVED", json!({"age": 1})));
    assert!(differs("ANY", json!({"age": 1, "isLive": false})));
    assert!(differs("ANY", json!({"age": 1, "daysSinceCustomTime": 3})));
}

#[test]
fn an_empty_object_counts_where_google_gives_it_a_meaning() {
    let (labels, live) = (BTreeMap::new(), json!({"expirationPolicy": {"ttl": "86400s"}}));
    for policy in [json!({}), json!({"ttl": ""})] {
        let spec = json!({"expirationPolicy": policy, "pushConfig": {"noWrapper": {}}});
        let desired = Desired::new(&subscription::KIND, &spec, &labels, &[]);
        let expected = json!({
            "expirationPolicy": {},
            "pushConfig": {"noWrapper": {}},
            "labels": {MANAGED_LABEL: "true"},
        });
        assert_eq!(desired.body(), expected);
        assert_eq!(changed(live.clone(), &desired.changes(&live, &BTreeSet::new())), expected);
    }
}

#[test]
fn a_dropped_field_returns_to_its_default_unless_it_has_none_or_is_unmanaged() {
    let before = json!({"databaseVersion": "POSTGRES_15", "settings": {
        "availabilityType": "REGIONAL",
        "diskSize": 50,
        "diskAutoresize": false,
        "denyMaintenancePeriod": {"startDate": "12-01", "endDate": "12-31"},
        "ipConfiguration": {"authorizedNetworks": [{"value": "v"}]},
        "backupConfiguration": {"enabled": true},
    }});
    let live = Desired::new(&instance::KIND, &before, &BTreeMap::new(), &[]).body();
    let unmanaged = ["spec.settings.backupConfiguration"];
    assert_eq!(
        changes(&instance::KIND, before, json!({}), live, &unmanaged),
        json!({
            "settings.availabilityType": "ZONAL",
            "settings.storageAutoResize": true,
            "settings.denyMaintenancePeriods.0": null,
            "settings.ipConfiguration.authorizedNetworks": [],
        })
    );
}

#[test]
fn a_private_network_stays_and_a_secondary_zone_is_cleared_by_googles_word() {
    let before = json!({"settings": {
        "ipConfiguration": {"privateNetworkRef": "projects/p/global/networks/n"},
        "locationPreference": {"secondaryZone": "europe-west1-c"},
    }});
    let live = Desired::new(&instance::KIND, &before, &BTreeMap::new(), &[]).body();
    assert_eq!(
        changes(&instance::KIND, before, json!({}), live, &[]),
        json!({"settings.locationPreference.secondaryZone": "no_secondary_zone"})
    );
    let spec = json!({"settings": {"locationPreference": {"secondaryZone": "no_secondary_zone"}}});
    assert_eq!(drift(&instance::KIND, spec, json!({})), json!({}));
}

#[test]
fn a_detached_subscription_is_not_ready() {
    let refusal = subscription::KIND.adapter.inspect(&mut json!({"detached": true})).unwrap_err();
    assert!(refusal.to_string().contains("detached"), "{refusal}");
}

#[test]
fn merging_leaves_out_what_a_spec_could_not_say() {
    let spec = json!({"storageClass": "NEARLINE"});
    let live = json!({
        "location": "EU",
        "storageClass": "STANDARD",
        "versioning": {"enabled": false},
        "softDeletePolicy": {"retentionDurationSeconds": "604800"},
        "lifecycle": {"rule": [{"condition": {"age": 1, "daysSinceCustomTime": 3}}]},
    });
    assert_eq!(
        Value::Object(unset_fields(&Desired::new(bucket(), &spec, &BTreeMap::new(), &[]), &live)),
        json!({
            "location": "EU",
            "versioning": {"enabled": false},
            "softDeletePolicy": {"retentionDurationSeconds": 604_800},
        })
    );
}

#[test]
fn the_manual_names_every_field() {
    fn assert_named(fields: &[Field], manual: &str) {
        for field in fields {
            let mut words = manual.split(|letter: char| !letter.is_ascii_alphanumeric());
            assert!(words.any(|word| word == field.name), "{} is not in the manual", field.name);
            if let Shape::Object(members) | Shape::List(members) = field.shape {
                assert_named(members, manual);
            }
        }
    }
    let manual = include_str!("../../../../docs/connector.md");
    for kind in KINDS {
        let (_, section) = manual.split_once(&format!("### {}\n", kind.names.kind)).unwrap();
        let section = section.split("\n#").next().unwrap();
        assert_named(&kind.spec[1..], section);
        assert_named(kind.status, section);
    }
}
