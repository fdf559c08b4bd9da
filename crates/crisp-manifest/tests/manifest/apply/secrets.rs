//! SOPS on the way to a cluster.

use std::fs;

use crisp_testbed::{Sops, wait_until};
use serde_json::{Value, json};

use super::{Stage, assert_has, config_map};
use crate::sops::{SECRET, managed_secret, only_data};
use crate::support::Output;

const PASSWORD_IN_BASE64: &str = "aHVudGVyMg==";

#[track_caller]
fn assert_discreet(stage: &Stage, output: &Output) {
    let files = fs::read_dir(stage.project.path()).unwrap();
    let files = files.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    for text in files.chain([format!("{output:?}")]) {
        assert!(!text.contains("hunter2") && !text.contains(PASSWORD_IN_BASE64), "{text}");
    }
}

#[test]
fn a_wrong_key_hash_or_mac_fails_before_the_first_write() {
    let (Some(stage), Some(sops)) = (Stage::new("sealed"), Sops::new()) else { return };
    let (key, other) = (sops.key(&[]), sops.key(&[]));
    let encrypted = sops.encrypt("db.yaml", "user: shop\npassword: hunter2\n", &key);
    let shortened = encrypted.split_once('\n').unwrap().1;
    let apply = |file: &str, hashed: &str, key: &crisp_testbed::AgeKey| {
        stage.project.write("db.yaml", file);
        let manifests =
            format!("{}---\n{}", config_map("first", ""), managed_secret("db.yaml", hashed));
        let output = stage.apply(&manifests, &["--age-key-file", key.file.to_str().unwrap(), "-v"]);
        assert_discreet(&stage, &output);
        output
    };
    assert_has(
        &apply(&encrypted, &encrypted, &other).expect(2).stderr,
        &["no age key", &key.recipient],
    );
    assert_has(&apply(&encrypted, "other", &key).expect(1).stderr, &["sops.hash"]);
    assert_has(&apply(shortened, shortened, &key).expect(2).stderr, &["MAC mismatch"]);
    assert_eq!(stage.get("configmaps/first"), None);

    apply(&encrypted, &encrypted, &key).expect(0);
    assert_eq!(
        stage.get("secrets/db").unwrap()["data"],
        json!({"user": "c2hvcA==", "password": PASSWORD_IN_BASE64})
    );
    assert_has(
        &apply(&encrypted, &encrypted, &key).expect(0).stdout,
        &["Secret/sealed/db unchanged"],
    );
    let fewer = sops.encrypt("db.yaml", "password: hunter2\n", &key);
    apply(&fewer, &fewer, &key).expect(0);
    assert_eq!(stage.get("secrets/db").unwrap()["data"], json!({"password": PASSWORD_IN_BASE64}));
}

#[test]
fn a_document_that_is_encrypted_whole_follows_its_namespace() {
    let (Some(stage), Some(sops)) = (Stage::bare("whole"), Sops::new()) else { return };
    let key = sops.key(&[]);
    let secret = SECRET.replace("name: db", "name: db\n  namespace: whole\n  labels: {app: shop}")
        + "type: Opaque\n";
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: whole}}";
    let manifests = format!("{}---\n{namespace}\n", sops.encrypt("a.yaml", &secret, &key));
    let output = stage.apply(&manifests, &["--age-key-file", key.file.to_str().unwrap()]).expect(0);
    assert_eq!(output.stdout, "Namespace/whole created\nSecret/whole/db created\n2 created\n");
    let stored = stage.get("secrets/db").unwrap();
    assert_eq!(
        (&stored["data"]["password"], &stored["metadata"]["labels"]["app"]),
        (&json!(PASSWORD_IN_BASE64), &json!("shop"))
    );
    assert_discreet(&stage, &output);
}

#[test]
fn a_refusal_that_quotes_a_secret_is_redacted() {
    let (Some(stage), Some(sops)) = (Stage::new("echo"), Sops::new()) else { return };
    stage.apply(include_str!("echo.yaml"), &[]).expect(0);
    let key = sops.key(&[]);
    let encrypted = sops.encrypt_by_rule("a.yaml", SECRET, &only_data(&key));
    let output = wait_until("the policy to hold", || {
        let flags = ["--dry-run", "--age-key-file", key.file.to_str().unwrap()];
        Some(stage.apply(&encrypted, &flags)).filter(|output| output.code != 0)
    });
    assert_discreet(&stage, &output);
    assert_has(&output.expect(3).stderr, &["too weak: <redacted> or <redacted>"]);
}

#[test]
fn documents_that_are_encrypted_whole_keep_their_order_and_their_annotations() {
    let (Some(stage), Some(sops)) = (Stage::new("ordered"), Sops::new()) else { return };
    let key = sops.key(&[]);
    let encrypted = sops.encrypt("a.yaml", include_str!("whole.yaml"), &key);
    let flags = ["--age-key-file", key.file.to_str().unwrap(), "--force-conflicts", "--closed"];
    let output = stage.apply(&encrypted, &flags).expect(0);
    let created = output.stdout.lines().filter(|line| line.ends_with(" created"));
    assert_eq!(
        Vec::from_iter(created.filter_map(|line| Some(line.split_once('/')?.0))),
        ["Secret", "CronJob", "CustomResourceDefinition", "Cache", "ConfigMap"]
    );
    assert_discreet(&stage, &output);
    stage.patch(&stage.path("configmaps/last"), &json!({"data": {"size": "theirs"}}));
    assert_has(&stage.apply(&encrypted, &flags).expect(0).stdout, &["ceding data.size"]);
    stage.project.vet(&["a.yaml", "--closed", "--strict"]).expect(0);
}

#[test]
fn the_items_of_an_encrypted_list_are_decrypted_and_stray_ciphertext_is_never_written() {
    let (Some(stage), Some(sops)) = (Stage::new("listed"), Sops::new()) else { return };
    let key = sops.key(&[]);
    let item = |name| {
        json!({
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": name},
            "data": {"of": name},
        })
    };
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [item("a"), item("b")]});
    let encrypted = sops.encrypt_by_rule("a.json", &list.to_string(), &only_data(&key));
    let apply = |text: &str| stage.apply(text, &["--age-key-file", key.file.to_str().unwrap()]);
    let stray = serde_json::from_str::<Value>(&encrypted).unwrap()["items"][0].to_string();
    assert_has(&apply(&stray).expect(2).stderr, &["no sops field"]);
    assert_has(&apply(&encrypted.replace("\"b\"", "\"c\"")).expect(2).stderr, &["MAC mismatch"]);
    let whole = sops.encrypt("a.json", &list.to_string(), &key);
    assert_has(&apply(&whole).expect(2).stderr, &["--encrypted-regex"]);
    assert_eq!(stage.get("configmaps/a"), None);
    apply(&encrypted).expect(0);
    assert_eq!(stage.get("configmaps/b").unwrap()["data"], json!({"of": "b"}));
    let map = json!({"first": item("c"), "second": item("d")}).to_string();
    apply(&sops.encrypt_by_rule("a.json", &map, &only_data(&key))).expect(0);
    assert_eq!(stage.get("configmaps/d").unwrap()["data"], json!({"of": "d"}));
}

#[test]
fn a_malformed_secret_is_not_quoted_by_its_refusal() {
    let Some(stage) = Stage::new("malformed") else { return };
    for data in ["hunter2", "[hunter2]", "{a: 9182736.5}"] {
        let secret =
            format!("{{apiVersion: v1, kind: Secret, metadata: {{name: a}}, stringData: {data}}}");
        let stderr = stage.apply(&secret, &["--validate=false"]).expect(3).stderr;
        assert!(!stderr.contains("hunter2") && !stderr.contains("182736"), "{stderr}");
    }
}
