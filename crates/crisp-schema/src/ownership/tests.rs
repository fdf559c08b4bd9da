//! What a real API server cannot be asked about: rows that no CRD could hold, size, and the clock.

use crisp_api::document::read_value;
use serde_json::json;

use super::*;

const API_VERSION: &str = "example.com/v1";

fn field_manager() -> FieldManager {
    let schema = read_value(include_bytes!("tests.yaml")).unwrap().value;
    FieldManager::new(&Schema::compile(&schema).unwrap(), API_VERSION, true)
}

fn writer(manager: &str, year: u16) -> Writer<'_> {
    let now = Time::parse(&format!("{year}-01-01")).unwrap();
    Writer { manager, subresource: Subresource::None, now }
}

fn configuration(spec: Value) -> Value {
    let mut object =
        json!({"apiVersion": API_VERSION, "kind": "Widget", "metadata": {"name": "a"}});
    object["spec"] = spec;
    object
}

fn row(spec: Value) -> Object {
    Object::decode(configuration(spec)).unwrap().object
}

fn apply(live: Option<&Object>, manager: &str, spec: Value) -> Result<Object, crisp_api::Status> {
    field_manager().apply(live, configuration(spec), &writer(manager, 2001), false)
}

fn update(live: &Object, manager: &str, spec: Value) -> Object {
    let mut new = row(spec);
    field_manager().update(Some(live), &mut new, &writer(manager, 2001));
    new
}

fn owned<'a>(object: &'a Object, manager: &str) -> &'a Value {
    let entry = object.metadata.managed_fields.iter().find(|entry| entry.manager == manager);
    &entry.unwrap().fields_v1.as_ref().unwrap()["f:spec"]
}

fn misfits() -> Value {
    json!({
        "size": "large", "box": [1], "legacy": {"a": 1}, "tags": ["a", null, "a", {"b": 1}],
        "env": [7, {"value": "keyless"}, {"name": "a"}, {"name": "a", "extra": 1}],
    })
}

#[test]
fn what_does_not_fit_the_schema_survives_an_apply() {
    let first = apply(Some(&row(misfits())), "alice", json!({"colour": "red", "tags": ["c"]}));
    let second = apply(Some(&first.unwrap()), "alice", json!({})).unwrap();
    assert_eq!(second.content["spec"], misfits());
}

#[test]
fn what_sql_added_that_does_not_fit_outlives_its_owned_siblings() {
    let mut live = apply(None, "alice", json!({"size": 1, "box": {"width": 1}})).unwrap();
    live.set(&["spec", "box", "legacy"], 1.into());
    let applied = apply(Some(&live), "alice", json!({"size": 1})).unwrap();
    assert_eq!(applied.content["spec"], json!({"size": 1, "box": {"legacy": 1}}));
}

#[test]
fn a_wrong_type_is_one_field_that_a_writer_can_replace() {
    let (live, spec) = (row(misfits()), json!({"size": 1, "box": {"width": 1}}));
    let refusal = apply(Some(&live), "alice", spec.clone()).unwrap_err();
    assert!(refusal.message.ends_with("- .spec.box\n- .spec.size"), "{refusal}");
    let forced = field_manager().apply(Some(&live), configuration(spec), &writer("a", 2001), true);
    assert_eq!(forced.unwrap().content["spec"]["box"], json!({"width": 1}));
}

#[test]
fn an_update_beside_what_does_not_fit_is_tracked() {
    let live = apply(Some(&row(misfits())), "alice", json!({"colour": "red"})).unwrap();
    let mut spec = live.content["spec"].clone();
    spec["colour"] = "blue".into();
    assert_eq!(*owned(&update(&live, "bob", spec), "bob"), json!({"f:colour": {}}));
}

#[test]
fn a_null_column_has_no_owner_until_it_is_set() {
    let live = row(json!({"size": null, "colour": null, "box": null, "tags": ["a"]}));
    let live = apply(Some(&live), "alice", json!({"size": 1})).unwrap();
    assert_eq!(live.content["spec"].get("colour"), Some(&Value::Null));
    let past = json!({".": {}, "f:tags": {".": {}, "v:\"a\"": {}}});
    assert_eq!(*owned(&live, "before-first-apply"), past);
    let updated = update(&live, "bob", json!({"size": 1, "colour": null, "box": {"width": 1}}));
    assert_eq!(*owned(&updated, "bob"), json!({"f:box": {".": {}, "f:width": {}}}));
}

#[test]
fn pruning_after_an_apply_spares_nulls_and_the_rows_own_keys() {
    let applied = row(json!({"size": null, "env": [{"name": "a", "legacy": 1}]}));
    let mut pruned = row(json!({"env": [{"name": "a"}]}));
    field_manager().restore_after_pruning(&applied, &mut pruned);
    assert_eq!(pruned, applied);
}

#[test]
fn unreadable_stored_entries_count_as_none() {
    let mut live = apply(None, "alice", json!({"size": 1})).unwrap();
    live.metadata.managed_fields[0].fields_v1 = Some(json!({"k:é": 1}));
    assert_eq!(update(&live, "bob", json!({"size": 2})).metadata.managed_fields, []);
    let refusal = apply(Some(&live), "alice", json!({"size": 2})).unwrap_err();
    assert!(refusal.message.contains("before-first-apply"), "{refusal}");
}

#[test]
fn entries_of_a_version_that_is_no_longer_served_still_count() {
    let mut live = apply(None, "alice", json!({"size": 1})).unwrap();
    live.metadata.managed_fields[0].api_version = "example.com/v1alpha1".to_owned();
    assert_eq!(apply(Some(&live), "bob", json!({"size": 2})).unwrap_err().code, 409);
}

#[test]
fn a_time_moves_only_with_a_change_and_orders_the_entries() {
    let manager = field_manager();
    let apply = |live: Option<&Object>, name, year, spec| {
        manager.apply(live, configuration(spec), &writer(name, year), false).unwrap()
    };
    let years = |object: &Object| -> Vec<_> {
        let entries = object.metadata.managed_fields.iter();
        entries.map(|entry| (entry.manager.clone(), entry.time.unwrap().utc().year())).collect()
    };
    let live = apply(None, "alice", 2001, json!({"size": 1}));
    let live = apply(Some(&live), "bob", 2002, json!({"colour": "red"}));
    assert_eq!(apply(Some(&live), "alice", 2003, json!({"size": 1})), live);
    let changed = apply(Some(&live), "alice", 2003, json!({"size": 2}));
    assert_eq!(years(&changed), [("bob".to_owned(), 2002), ("alice".to_owned(), 2003)]);

    let mut undone = live.clone();
    undone.metadata.managed_fields[0].time = Some(writer("alice", 2003).now);
    undone.metadata.managed_fields.reverse();
    FieldManager::keep_times_if_unchanged(&live, &mut undone);
    assert_eq!(undone, live);
    let mut kept = changed.clone();
    FieldManager::keep_times_if_unchanged(&live, &mut kept);
    assert_eq!(kept, changed);
}

#[test]
fn an_apply_to_the_scale_can_force_a_new_count() {
    let live = apply(None, "alice", json!({"size": 1, "colour": "red"})).unwrap();
    let wanted = json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "spec": {"replicas": 2}});
    let scale = Object { kind: "Scale".to_owned(), ..Object::default() };
    let writer = Writer { subresource: Subresource::Scale, ..writer("bob", 2002) };
    let applied = field_manager()
        .apply_scale(&live, scale, wanted, &["spec", "size"], &writer, true)
        .unwrap();
    assert_eq!(applied.scale.content["spec"], json!({"replicas": 2}));
    let mut scaled = Object::default();
    scaled.metadata.managed_fields = applied.managed_fields;
    assert_eq!(*owned(&scaled, "alice"), json!({"f:colour": {}}));
    assert_eq!(*owned(&scaled, "bob"), json!({"f:size": {}}));
}

#[test]
fn a_misfit_is_explained_in_the_words_of_the_api_server() {
    for (spec, fault) in [
        (json!({"size": "a"}), ".spec.size: expected numeric (int or float), got string"),
        (json!({"box": [1, "a"]}), ".spec.box: expected map, got &{[1 a]}"),
        (
            json!({"colour": {"a": [1, null]}}),
            ".spec.colour: expected string, got &value.valueUnstructured{Value:\
             map[string]interface {}{\"a\":[]interface {}{1, interface {}(nil)}}}",
        ),
        (
            json!({"env": [{"name": "a", "z": 1}], "tags": ["a", "a"]}),
            "errors:\n  .spec.env[name=\"a\"].z: field not declared in schema\n  \
             .spec.tags: duplicate entries for key [=\"a\"]",
        ),
    ] {
        let subject = "failed to create typed patch object (/a; example.com/v1, Kind=Widget)";
        assert_eq!(apply(None, "alice", spec).unwrap_err().message, format!("{subject}: {fault}"));
    }
}

#[test]
fn the_deepest_object_fits_a_small_stack_and_stays_readable() {
    let nested = |leaf: i32| {
        let levels = 0..json::MAX_DEPTH - 2;
        json!({"free": levels.fold(json!(leaf), |inner, _| Value::from_iter([("a", inner)]))})
    };
    let work = move || {
        let live = apply(None, "alice", nested(1)).unwrap();
        assert_eq!(json::depth(&live.to_value()), json::MAX_DEPTH);
        assert_eq!(apply(Some(&live), "bob", nested(2)).unwrap_err().code, 409);
        assert_eq!(update(&live, "bob", nested(2)).metadata.managed_fields.len(), 2);
        let emptied = apply(Some(&live), "alice", json!({"size": 1})).unwrap();
        assert_eq!(emptied.content["spec"], json!({"size": 1}));
        assert!(apply(Some(&row(nested(1))), "alice", nested(1)).is_ok());
        assert!(apply(None, "alice", json!({"colour": nested(1)["free"]})).is_err());
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn long_lists_are_merged_in_the_applied_order() {
    let tags = |range: std::ops::Range<u32>| range.map(|tag| tag.to_string());
    let live = apply(None, "alice", json!({"tags": Value::from_iter(tags(0..10_000))})).unwrap();
    let reversed = json!({"tags": Value::from_iter(tags(5_000..15_000).rev())});
    assert_eq!(apply(Some(&live), "alice", reversed.clone()).unwrap().content["spec"], reversed);
}
