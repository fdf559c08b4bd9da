use serde_json::json;

use crate::compile;

#[test]
fn unknown_fields_are_dropped_and_named_in_order() {
    let schema = compile("{type: array, items: {type: object, properties: {a: {type: integer}}}}");
    let mut object =
        json!({"metadata": {"any": 1}, "spec": [{"a": 1, "z": 1}, {"b": 1}], "other": 1});
    assert_eq!(schema.prune(&mut object).unwrap(), ["other", "spec[0].z", "spec[1].b"]);
    assert_eq!(object, json!({"metadata": {"any": 1}, "spec": [{"a": 1}, {}]}));
}

#[test]
fn a_null_is_kept_defaulted_or_dropped() {
    let schema = compile(
        "{type: object, properties: {kept: {type: integer, nullable: true, default: 1}, \
         defaulted: {type: integer, default: 2}, dropped: {type: integer}}}",
    );
    let mut object = json!({"spec": {"kept": null, "defaulted": null, "dropped": null}});
    assert!(schema.prune(&mut object).unwrap().is_empty());
    schema.apply_defaults(&mut object);
    assert_eq!(object, json!({"spec": {"kept": null, "defaulted": 2}}));
}

#[test]
fn a_default_gets_the_defaults_of_its_fields() {
    let schema =
        compile("{type: object, default: {}, properties: {a: {type: integer, default: 1}}}");
    let mut object = json!({});
    schema.apply_defaults(&mut object);
    assert_eq!(object, json!({"spec": {"a": 1}}));
}

#[test]
fn embedded_metadata_is_coerced_or_refused() {
    let schema = compile(
        "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}",
    );
    let mut object = json!({"spec": {"metadata": {"name": "a", "labels": {}, "colour": "red"}}});
    assert_eq!(schema.prune(&mut object).unwrap(), ["spec.metadata.colour"]);
    assert_eq!(object, json!({"spec": {"metadata": {"name": "a"}}}));

    let error = schema.prune(&mut json!({"spec": {"kind": 1}})).unwrap_err();
    assert_eq!(error.to_string(), "spec.kind: Invalid value: 1: must be a string");
}

#[test]
fn an_embedded_time_needs_a_zone_and_loses_its_fraction() {
    let schema = compile(
        "{type: object, x-kubernetes-embedded-resource: true, properties: {a: {type: string}}}",
    );
    let created = |time| json!({"spec": {"metadata": {"creationTimestamp": time}}});
    let mut object = created("2020-01-01T01:00:00.5+01:00");
    schema.prune(&mut object).unwrap();
    assert_eq!(object, created("2020-01-01T00:00:00Z"));
    assert!(schema.prune(&mut created("2020-01-01T00:00:00")).is_err());
}
