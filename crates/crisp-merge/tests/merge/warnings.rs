//! What is merged by the rules, and hardly as was meant.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use crate::support::Case;

fn texts(texts: &[&str]) -> Case {
    Case::of_values(texts.iter().map(|text| json!({"k": text}))).with("parseEmbedded: true")
}

fn in_shop(kind: &str, layer: &str) -> Case {
    Case::of(&[layer]).target_kind(kind).target("namespace: shop")
}

#[test]
fn text_that_takes_the_place_of_a_mapping_is_warned_of() {
    for (text, cause) in [
        ("p: [", "not valid"),
        ("p: 1\np: 2", "not valid"),
        ("", "empty"),
        ("# p: 2\n", "empty"),
        ("# none", "empty"),
        ("p 2", "not a mapping"),
        ("p: !Ref q", "a tag"),
    ] {
        let case = texts(&["p: 1", text]);
        assert_eq!(case.data(), json!({"k": text}));
        case.warns(&["source \"b\": the key \"k\"", cause]);
        case.source(0, "toFieldPath: x").source(1, "toFieldPath: x").warns(&["\"k\"", cause]);
    }
    texts(&["p: [", "p: 1"]).warns(&["source \"a\"", "dropped for the mapping of source \"b\""]);
    texts(&["p: [", "p: 1"]).strategy("MergeObjects").warns(&["source \"a\"", "wins whole"]);
    texts(&["p: 1", "p: ["]).strategy("MergeObjects").warns(&["source \"b\"", "dropped"]);
    Case::of(&["k: {p: 1}", "k: 'p: ['"]).with("parseEmbedded: true").warns(&["wins whole"]);
}

#[test]
fn ordinary_layers_are_not_warned_of() {
    for case in [
        texts(&["p: [", "text"]),
        texts(&["", "p: 1"]),
        texts(&["off", "p: 1"]),
        texts(&["p: 1", ""]).strategy("MergeObjects"),
        texts(&["p: 1", "p: ["]).strategy("Replace"),
        texts(&["{a: 0644, b: 2.50, c: 1e21, d: '1234e56'}"]),
        texts(&["e: 18446744073709551615"]).target_kind("ConfigMap").target("namespace: shop"),
        texts(&["sha: 1234e56", "sha: abc"]),
        Case::of(&["k: {p: 1}", "k: text"]).with("parseEmbedded: true"),
        Case::of(&["k: 'p: 1'", "other: x"])
            .source(0, "parse: {keys: [k]}")
            .source(1, "parse: {keys: [k]}"),
        in_shop("ConfigMap", ".a-B_9: x"),
        in_shop("ConfigMap", "k: eA==").target("toFieldPath: binaryData"),
        Case::of(&["a b/c: 1"]),
    ] {
        assert_eq!(case.merged().warnings, [""; 0], "{:?}", case.resources);
    }
}

#[test]
fn a_named_key_that_is_absent_or_does_not_parse_is_warned_of() {
    let case =
        |keys| Case::of(&["app.yaml: 'p: ['"]).source(0, &format!("parse: {{keys: {keys}}}"));
    case("[app.yml]").warns(&["source \"a\": the key \"app.yml\"", "did you mean \"app.yaml\"?"]);
    case("[other]").warns(&["\"other\" is in parse.keys, but in no source"]);
    case("[app.yaml]").warns(&["\"app.yaml\" is left as text"]);
}

#[test]
fn a_mapping_that_could_not_be_written_back_stays_text() {
    for text in ["p: .inf", "p: !Ref q", "p: !If [q, r]", "p: !Sub {q: r}", "!Ref p: q"] {
        assert_eq!(texts(&[text]).data(), json!({"k": text}));
        texts(&[text]).warns(&["left as text"]);
    }
}

#[test]
fn a_number_that_does_not_survive_is_warned_of() {
    for text in [r#"{"id":12345678901234567890123}"#, "sha: 1234e56", "p: [-0.1234567890123456789]"]
    {
        assert!(!texts(&[text]).warns(&["the key \"k\"", "put it in quotes"]).contains("1234"));
    }
    let typed = |id: i64| Case::of_values([json!({"ids": [id]})]);
    typed(-1 << 53).warns(&["the key \"ids\"", "2^53"]);
    Case::of_values([json!({"id": u64::MAX})]).warns(&["2^53"]);
    texts(&["id: 9007199254740993"]).target_kind("Settings").warns(&["the key \"k\"", "2^53"]);
    assert!(typed((1 << 53) - 1).merged().warnings.is_empty());
}

#[test]
fn a_password_that_parsing_rewrites_is_warned_of() {
    let secret = |text: &str| {
        let case = in_shop("Secret", &format!("k: {}", BASE64_STANDARD.encode(text)));
        case.source(0, "ref: {kind: Secret}").with("parseEmbedded: true")
    };
    for password in ["{hunter2}", "hunter2:", "hunter2:\n", "hunter2: x"] {
        assert!(!secret(password).warns(&["the key \"k\"", "parse.keys"]).contains("hunter2"));
    }
    for file in ["p: x\n", "p: x\nq: x", r#"{"p": 1}"#] {
        assert!(secret(file).merged().warnings.is_empty(), "{file}");
    }
}

#[test]
fn a_target_that_the_api_server_would_refuse_is_warned_of() {
    for kind in ["ConfigMap", "Secret"] {
        for path in ["data[app.yaml]", "data.foo", "spec"] {
            in_shop(kind, "k: x").target(&format!("toFieldPath: {path}")).warns(&["refuse", path]);
        }
        Case::of(&["{}"]).target_kind(kind).warns(&["set target.namespace"]);
        for key in ["a b/c", "..data", ""] {
            in_shop(kind, &format!("'{key}': x")).warns(&[&format!("{key:?} from source \"a\"")]);
        }
        let sized = |size| in_shop(kind, &format!("k: {}", "x".repeat(size)));
        assert!(sized(1 << 20).merged().warnings.is_empty());
        sized((1 << 20) + 1).warns(&["1 MiB"]);
    }
    in_shop("ConfigMap", "k: x y").target("toFieldPath: binaryData").warns(&["not base64"]);
    for (layer, cause) in [("k: 1", "not a string"), ("k: x y", "no label"), ("k!: x", "not valid")]
    {
        Case::of(&[layer]).target("toFieldPath: metadata.labels").warns(&["source \"a\"", cause]);
    }
    Case::of(&["k: []"]).target("toFieldPath: metadata.annotations").warns(&["not a string"]);
    Case::of(&["{}"]).target("metadata: {labels: {k: x y}}").warns(&["target.metadata.labels"]);
}

#[test]
fn warnings_are_limited_in_number() {
    let case = Case::of_values([(0..50).map(|n| (format!("k {n}"), "x")).collect()]);
    let warnings = case.namespaced().target_kind("ConfigMap").merged().warnings;
    assert_eq!(warnings[20..], ["and 30 more warnings"]);
}
