use serde_json::json;

use crate::support::{Case, yaml};

fn config_map(layers: &[&str]) -> Case {
    Case::of(layers).target_kind("ConfigMap")
}

#[test]
fn a_config_map_takes_no_null_and_no_scalar_unless_asked() {
    config_map(&["pool: 5"]).is_fatal(&["\"pool\"", "a number", "stringifyScalars"]);
    config_map(&["audit: true"]).is_fatal(&["\"audit\"", "a boolean", "stringifyScalars"]);
    config_map(&["gone: null"]).target("stringifyScalars: true").is_fatal(&["\"gone\"", "null"]);
    let scalars = config_map(&["{a: 5, b: 2.50, c: 1e21, d: 1e-7, e: false, f: '07'}"]);
    assert_eq!(
        scalars.target("stringifyScalars: true").data(),
        json!({
            "a": "5",
            "b": "2.5",
            "c": "1000000000000000000000",
            "d": "0.0000001",
            "e": "false",
            "f": "07",
        })
    );
}

#[test]
fn a_config_map_of_another_group_keeps_types() {
    assert_eq!(Case::of(&["pool: 5"]).target("kind: ConfigMap").data(), json!({"pool": 5}));
}

#[test]
fn yaml_is_sorted_and_indented_with_lookalikes_quoted() {
    let long = "word ".repeat(40) + "end";
    let value =
        json!({"z": [1, {"q": null, "p": []}], "b": {"no": "no", "mode": "0644"}, "c": long});
    let data = Case::of_values([json!({"k": value, "list": ["x"], "none": {}})]);
    let expected = format!(
        "b:\n  mode: \"0644\"\n  \"no\": \"no\"\nc: {long}\nz:\n  - 1\n  - p: []\n    q: null\n"
    );
    assert_eq!(
        data.target_kind("ConfigMap").data(),
        json!({"k": expected, "list": "- x\n", "none": "{}\n"})
    );
}

#[test]
fn the_last_source_to_set_a_keys_format_wins() {
    const JSON: &str = r#"{"p":1,"q":2}"#;
    const YAML: &str = "p: 1\nq: 2\n";
    let json_then_yaml =
        || config_map(&[r#"k: ' {"q": 2}'"#, "k: 'p: 1'"]).with("parseEmbedded: true");
    for (first, second, text) in [
        ("{}", "{}", YAML),
        ("parse: {}", "{}", JSON),
        ("parse: {}", "parse: {}", YAML),
        ("parse: {format: YAML}", "{}", YAML),
        ("parse: {}", "parse: {format: JSON}", JSON),
    ] {
        let case = json_then_yaml().source(0, first).source(1, second);
        assert_eq!(case.data(), json!({"k": text}), "{first}, then {second}");
    }
}

#[test]
fn an_explicit_format_covers_keys_after_nesting_and_auto_does_not() {
    let case = config_map(&[r#"k: '{"p": 1}'"#]).source(0, "{toFieldPath: k, parse: {}}");
    assert_eq!(case.data(), json!({"k": "k:\n  p: 1\n"}));
    assert_eq!(case.source(0, "parse: {format: JSON}").data(), json!({"k": r#"{"k":{"p":1}}"#}));
    let unparsed = config_map(&["k: [1]"]).source(0, "parse: {format: JSON, keys: [other]}");
    assert_eq!(unparsed.data(), json!({"k": "[1]"}));
}

#[test]
fn the_target_has_its_metadata_and_the_result_at_its_path() {
    let case = Case::of(&["{p: x, q: x}"])
        .target("{namespace: ops, metadata: {labels: {q: own}, annotations: {r: z}}}");
    let metadata = yaml("{name: out, namespace: ops, labels: {q: own}, annotations: {r: z}}");
    assert_eq!(
        case.clone().target("toFieldPath: spec.all[1][a.b]").merged().target,
        json!({
            "apiVersion": "example.com/v1",
            "kind": "Settings",
            "metadata": metadata,
            "spec": {"all": [null, {"a.b": {"p": "x", "q": "x"}}]},
        })
    );
    let labelled = case.target("toFieldPath: metadata.labels").merged();
    assert_eq!(labelled.target["metadata"]["labels"], yaml("{p: x, q: own}"));
}

#[test]
fn the_context_gets_the_typed_result() {
    let case = config_map(&["{pool: 5, db: {p: 1}}"]).target("stringifyScalars: true");
    assert_eq!(case.merged().context, None);
    let context = case.target("context: {key: env}").merged().context;
    assert_eq!(context, Some(("env".to_owned(), yaml("{pool: 5, db: {p: 1}}"))));
}
