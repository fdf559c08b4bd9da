use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::support::Case;

const BINARY: &[u8] = b"\xff\x00hunter2";

fn encoded(bytes: impl AsRef<[u8]>) -> Value {
    BASE64_STANDARD.encode(bytes).into()
}

/// A Secret with `value` at the key `k`, and then a ConfigMap.
fn secret(value: impl AsRef<[u8]>, then: Value) -> Case {
    let case = Case::of_values([json!({"k": encoded(value)}), then]);
    case.source(0, "ref: {kind: Secret}").target_kind("Secret")
}

#[test]
fn values_are_decoded_merged_and_encoded() {
    let case = secret("p: hunter2\n", json!({"k": "q: 1", "host": "db"}));
    let merged = case.with("parseEmbedded: true").target("context: {key: c}").merged();
    let data = json!({"k": encoded("p: hunter2\nq: 1\n"), "host": encoded("db")});
    assert_eq!((&merged.target["data"], merged.target.get("stringData")), (&data, None));
    assert_eq!(merged.context.unwrap().1, json!({"k": {"p": "hunter2", "q": 1}, "host": "db"}));
}

#[test]
fn bytes_pass_through_where_bytes_can_go() {
    let case = secret(BINARY, json!({})).with("parseEmbedded: true");
    assert_eq!(case.data(), json!({"k": encoded(BINARY)}));
    case.clone().target("context: {key: c}").is_fatal(&["target.context", "\"k\"", "UTF-8"]);
    case.source(0, "toFieldPath: inner").is_fatal(&["\"inner\"", "UTF-8"]);
}

#[test]
fn a_secret_is_not_even_requested_for_another_kind_of_target() {
    for target in ["kind: ConfigMap", "apiVersion: example.com/v1"] {
        let case = secret("hunter2", json!({})).target(target).source(0, "resolution: Optional");
        case.is_refused(&["sources[0].ref.kind", "must be a v1 Secret"]);
    }
    secret("", json!({})).target("toFieldPath: stringData").is_refused(&["target.toFieldPath"]);
}

#[test]
fn base64_is_read_as_the_api_server_reads_it() {
    let mut case = secret("", json!({}));
    case.resources[0] = Some(json!({"data": {"spareBits": "YR==", "wrapped": "YW\r\nJj"}}));
    assert_eq!(case.data(), json!({"spareBits": encoded("a"), "wrapped": encoded("abc")}));
}

#[test]
fn a_secrets_values_stay_out_of_its_metadata() {
    let case = secret("", json!({})).target("toFieldPath: metadata.annotations");
    case.is_refused(&["target.toFieldPath: a Secret's values"]);
}

#[test]
fn only_a_secrets_data_is_base64() {
    let mut case = secret("", json!({})).source(0, "fromFieldPath: metadata.labels");
    case.resources[0] = Some(json!({"metadata": {"labels": {"team": "shop"}}}));
    assert_eq!(case.data(), json!({"team": encoded("shop")}));
}

#[test]
fn no_fatal_message_shows_a_value() {
    let mut undecodable = secret("", json!({}));
    undecodable.resources[0] = Some(json!({"data": {"k": "hunter2!"}}));
    let clashing = secret("hunter2: x", json!({"k": {"hunter2": []}}))
        .strategy("MergeObjectsAppendArrays")
        .source(0, "parse: {}");
    let scalar = secret("hunter2", json!({})).source(0, "fromFieldPath: data.k");
    for (case, named) in [(undecodable, "\"k\""), (clashing, "\"k\""), (scalar, "data.k")] {
        let message = case.is_fatal(&[named]);
        assert!(!message.contains("hunter2") && !message.contains("aHVudGVy"), "{message}");
    }
}

#[test]
fn an_explanation_shows_no_part_of_a_password_that_happens_to_parse() {
    for password in ["hunter2: x", "{hunter2}", "hunter2:\n", "DB_PASS=hunter2: x\nAPI=abc: y\n"] {
        let case = secret(password, json!({"k": {"q": 1}})).with("parseEmbedded: true");
        assert_eq!(case.explanation(), ["k  a, b"]);
    }
    for (file, parse) in [
        ("p: x\nq: x", "{}"),
        (r#"{"p": 1, "q": 2}"#, "{}"),
        ("{p: 1, q: 2}", "{keys: [k]}"),
        ("p: {hunter2}\nq: x", "{}"),
    ] {
        let case = secret(file, json!({})).source(0, &format!("parse: {parse}"));
        assert_eq!(case.explanation(), ["k.p  a", "k.q  a"]);
    }
}
