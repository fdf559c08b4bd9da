use crisp_api::FieldError;
use crisp_schema::{Part, Prior, Schema};
use serde_json::json;

use crate::{compile, errors, yaml};

#[test]
fn keywords_are_worded_as_the_api_server_words_them() {
    for (spec, value, error) in [
        (
            "{type: number, maximum: 1000000}",
            json!(1234567.5),
            "spec: Invalid value: 1.2345675e+06: spec in body should be less than or equal to 1e+06",
        ),
        (
            "{type: string, format: ipv4}",
            json!("a"),
            r#"spec: Invalid value: "a": spec in body must be of type ipv4: "a""#,
        ),
        (
            "{type: integer, enum: [1, 2]}",
            json!(3),
            r#"spec: Unsupported value: 3: supported values: "1", "2""#,
        ),
        (
            "{type: integer, not: {}}",
            json!(3),
            r#"<nil>: Invalid value: "": "spec" must not validate the schema (not)"#,
        ),
    ] {
        assert_eq!(errors(&compile(spec), value, None), [error]);
    }
}

#[test]
fn an_unchanged_item_of_a_map_list_is_excused_wherever_it_moves() {
    let schema = compile(
        "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: \
         {type: object, required: [k], properties: {k: {type: string}, v: {type: integer, minimum: 1}}}}",
    );
    let old = || Some(json!([{"k": "a", "v": 0}]));
    assert!(errors(&schema, json!([{"k": "b"}, {"k": "a", "v": 0}]), old()).is_empty());
    assert_eq!(errors(&schema, json!([{"k": "b", "v": 0}]), old()).len(), 1);
}

#[test]
fn a_rule_that_fails_on_an_unchanged_value_warns() {
    let schema =
        compile("{type: integer, x-kubernetes-validations: [{rule: self > 1, message: low}]}");
    let object = json!({"spec": 1});
    let found = schema.validate(&object, Some(&object), Part::Whole, Prior::default());
    assert_eq!(found.errors, []);
    assert_eq!(found.warnings, [r#"spec: Invalid value: "integer": low"#]);
    assert_eq!(errors(&schema, json!(1), Some(json!(2))), found.warnings);
}

#[test]
fn a_transition_rule_runs_only_on_update() {
    let schema = compile("{type: integer, x-kubernetes-validations: [{rule: self > oldSelf}]}");
    assert!(errors(&schema, json!(1), None).is_empty());
    assert_eq!(errors(&schema, json!(1), Some(json!(1))).len(), 1);
}

#[test]
fn a_missing_name_keeps_rules_from_running() {
    let schema = compile("{type: integer, x-kubernetes-validations: [{rule: 'false'}]}");
    let prior =
        Prior { metadata: vec![FieldError::required("metadata.name", "")], ..Prior::default() };
    let found = schema.validate(&json!({"spec": 1}), None, Part::Whole, prior).errors;
    assert_eq!(found.len(), 2);
    assert!(found[1].detail.starts_with("some validation rules were not checked"));
}

#[test]
fn a_write_to_status_is_not_judged_by_the_keywords_of_spec() {
    let schema = yaml(
        "{type: object, properties: {spec: {type: string}, status: {type: object, required: [a]}}}",
    );
    let (object, old) = (json!({"spec": 1, "status": {}}), json!({"spec": 2}));
    let found = Schema::compile(&schema).unwrap().validate(
        &object,
        Some(&old),
        Part::Status,
        Prior::default(),
    );
    assert_eq!(found.errors, [FieldError::required("status.a", "")]);
}
