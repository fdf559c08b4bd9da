//! Files that the real `sops` encrypted, as `build --decrypt` reads them.

use base64::prelude::{BASE64_STANDARD, Engine};
use crisp_api::document::read_value;
use crisp_manifest::Build;
use crisp_testbed::{AgeKey, Sops};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use crate::support::{Output, Project};

const VALUES: &str = include_str!("sops/values.yaml");
pub(crate) const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n\
    stringData:\n  user: shop\n  password: hunter2\n";

/// A ManagedSecret `db` whose keys are in `file`.
pub(crate) fn managed_secret(file: &str, encrypted: &str) -> String {
    let hash: String = digest(&SHA256, encrypted.as_bytes())
        .as_ref()
        .iter()
        .map(|it| format!("{it:02x}"))
        .collect();
    let spec = json!({"sops": {"file": file, "hash": format!("sha256:{hash}")}});
    format!(
        "{{apiVersion: build.kubecrisp.io/v1alpha1, kind: ManagedSecret, metadata: {{name: db}}, \
         spec: {spec}}}\n"
    )
}

pub(crate) fn only_data(key: &AgeKey) -> String {
    format!("{{age: {}, encrypted_regex: '^(data|stringData)$'}}", key.recipient)
}

fn decrypt(project: &Project) -> Output {
    project.run(Build::run, &["a.yaml", "--decrypt", "-o", "json"])
}

fn holding(encrypted: &str, key: &AgeKey) -> Project {
    Project::new().file("a.yaml", encrypted).variable("SOPS_AGE_KEY_FILE", &key.file)
}

#[test]
fn every_kind_of_value_comes_back_whatever_chose_what_to_encrypt() {
    let Some(sops) = Sops::new() else { return };
    let key = sops.key(&[]);
    let plain = read_value(VALUES.as_bytes()).unwrap().value;
    for option in [
        "unencrypted_suffix: _unencrypted",
        "encrypted_suffix: _secret",
        "encrypted_regex: ^(spec)$",
        "unencrypted_regex: ^(apiVersion|kind|metadata|deep)$",
        "encrypted_comment_regex: 'sops:mark'",
        "unencrypted_comment_regex: 'sops:mark'",
        "encrypted_regex: ^(list|count)$, mac_only_encrypted: true",
    ] {
        let rule = format!("{{age: {}, {option}}}", key.recipient);
        for (name, text) in [("a.yaml", VALUES.to_owned()), ("a.json", plain.to_string())] {
            if name == "a.json" && option.contains("comment") {
                continue;
            }
            let encrypted = sops.encrypt_by_rule(name, &text, &rule);
            assert!(encrypted.matches("ENC[").count() > 1, "{option}");
            let clear = &decrypt(&holding(&encrypted, &key)).expect(0).json()["items"][0];
            assert_eq!(*clear, plain, "{option} in {name}");
        }
    }
}

#[test]
fn merge_keys_are_encrypted_as_keys_and_then_merged() {
    let Some(sops) = Sops::new() else { return };
    let key = sops.key(&[]);
    let text = "apiVersion: v1\nkind: Secret\n\
        metadata: {name: db, labels: &a {user: shop}, annotations: {<<: *a, user: other}}\n\
        stringData: {<<: [*a, {user: last, host: db}], password: hunter2}\n";
    let encrypted = sops.encrypt_by_rule("db.yaml", text, &only_data(&key));
    let managed = holding(&managed_secret("db.yaml", &encrypted), &key).file("db.yaml", &encrypted);
    for project in [holding(&encrypted, &key), managed] {
        assert_eq!(
            decrypt(&project).expect(0).json()["items"][0]["stringData"],
            json!({"user": "shop", "host": "db", "password": "hunter2"})
        );
    }
}

#[test]
fn a_managed_secret_takes_a_flat_map_or_a_secret() {
    let Some(sops) = Sops::new() else { return };
    let key = sops.key(&[]);
    let secret = format!("{SECRET}data:\n  blob: {}\n", BASE64_STANDARD.encode([0xff, 0]));
    let flat = json!({"port": "5432", "tls": "true", "empty": "", "word": "no"});
    for (name, text, texts, data) in [
        ("db.yaml", "# c\nport: 5432\ntls: true\nempty: ''\nword: no\n", &flat, Value::Null),
        (
            "db.json",
            r#"{"port": 5432, "tls": true, "empty": "", "word": "no"}"#,
            &flat,
            Value::Null,
        ),
        (
            "db.yaml",
            secret.as_str(),
            &json!({"user": "shop", "password": "hunter2"}),
            json!({"blob": "/wA="}),
        ),
    ] {
        // As a checkout on Windows has it.
        let encrypted = sops.encrypt(name, text, &key).replace('\n', "\r\n");
        let project = holding(&managed_secret(name, &encrypted), &key).file(name, encrypted);
        let built = &decrypt(&project).expect(0).json()["items"][0];
        assert_eq!((&built["stringData"], &built["data"]), (texts, &data), "{text}");
    }
}

#[test]
fn a_change_made_without_sops_is_refused() {
    let Some(sops) = Sops::new() else { return };
    let key = sops.key(&[]);
    let two = format!("{SECRET}---\n{}", SECRET.replace("db", "other"));
    let encrypted = sops.encrypt_by_rule("a.yaml", &two, &only_data(&key));
    assert_eq!(
        decrypt(&holding(&encrypted, &key)).expect(0).json()["items"][1]["stringData"]["user"],
        "shop"
    );
    let line = |start: &str| {
        format!("{}\n", encrypted.lines().find(|it| it.trim().starts_with(start)).unwrap())
    };
    let (user, password) = (line("user:"), line("password:"));
    let loose_rule = only_data(&key).replace('}', ", mac_only_encrypted: true}");
    let loose = sops.encrypt_by_rule("a.yaml", SECRET, &loose_rule);
    decrypt(&holding(&loose.replace("name: db", "name: renamed"), &key)).expect(0);
    for (changed, cause) in [
        (encrypted.replace("name: db", "name: renamed"), "MAC mismatch"),
        (encrypted.replace(&user, ""), "MAC mismatch"),
        (
            encrypted.replace(&(user.clone() + &password), &(password.clone() + &user)),
            "MAC mismatch",
        ),
        (encrypted.split("\n---\n").next().unwrap().to_owned(), "MAC mismatch"),
        (encrypted.replace("lastmodified: \"2", "lastmodified: \"1"), "MAC mismatch"),
        (encrypted.replace("password:", "moved:"), "stringData.moved cannot be decrypted"),
        (
            loose.replace("stringData:\n", "stringData:\n    added: text\n"),
            "stringData.added cannot be decrypted",
        ),
    ] {
        let output = decrypt(&holding(&changed, &key)).expect(2);
        assert!(
            output.stderr.contains(cause) && !output.stderr.contains("hunter2"),
            "{cause}: {output:?}"
        );
        assert_eq!(output.stdout, "");
    }
}

#[test]
fn keys_are_found_where_sops_finds_them_and_never_shown() {
    let Some(sops) = Sops::new() else { return };
    let (key, other) = (sops.key(&[]), sops.key(&[]));
    let encrypted = sops.encrypt_by_rule("a.yaml", SECRET, &only_data(&key));
    let project = || Project::new().file("a.yaml", &encrypted);
    let both =
        format!("\u{feff}AGE-PLUGIN-OTHER-1X\n{}{}", other.text, key.text).replace('\n', "\r\n");
    decrypt(&project().variable("SOPS_AGE_KEY", &both)).expect(0);
    decrypt(
        &project().variable("SOPS_AGE_KEY", &other.text).variable("SOPS_AGE_KEY_FILE", &key.file),
    )
    .expect(0);
    // As PowerShell redirects it.
    let utf16: Vec<u8> = both.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let at_home = project().file("config/sops/age/keys.txt", utf16);
    let config = at_home.path().join("config");
    decrypt(&at_home.variable("XDG_CONFIG_HOME", config)).expect(0);

    let secret_key = key.text.lines().last().unwrap();
    let with_flag = |file: &str| {
        let project = project()
            .variable("SOPS_AGE_KEY", &key.text)
            .file("other.txt", &other.text)
            .file("none.txt", "ssh");
        project.run(Build::run, &["a.yaml", "--decrypt", "--age-key-file", file])
    };
    for (output, cause) in [
        (decrypt(&project()), "there is no age key"),
        (with_flag("other.txt"), key.recipient.as_str()),
        (with_flag("none.txt"), "no AGE-SECRET-KEY"),
        (with_flag(secret_key), "--age-key-file cannot be read"),
    ] {
        let stderr = output.expect(2).stderr;
        assert!(
            stderr.contains(cause) && !stderr.contains("AGE-SECRET-KEY-1"),
            "{cause}: {stderr}"
        );
    }
}

#[test]
fn a_key_split_between_groups_needs_enough_of_them() {
    let Some(sops) = Sops::new() else { return };
    let keys = [sops.key(&[]), sops.key(&[]), sops.key(&["-pq"])];
    let groups: Vec<_> = keys.iter().map(|key| json!({"age": [key.recipient]})).collect();
    let rule =
        json!({"key_groups": groups, "shamir_threshold": 2, "encrypted_regex": "^stringData$"});
    let encrypted = sops.encrypt_by_rule("a.yaml", SECRET, &rule.to_string());
    let with = |held: &[usize]| {
        let text: String = held.iter().map(|index| keys[*index].text.as_str()).collect();
        decrypt(&Project::new().file("a.yaml", &encrypted).variable("SOPS_AGE_KEY", text))
    };
    for held in [&[0, 1][..], &[0, 2], &[0, 1, 2]] {
        assert_eq!(with(held).expect(0).json()["items"][0]["stringData"]["password"], "hunter2");
    }
    assert!(with(&[1]).expect(2).stderr.contains(&keys[0].recipient));
}

#[test]
fn times_and_bytes_come_back_as_text() {
    let Some(sops) = Sops::new() else { return };
    let key = sops.key(&[]);
    let text = "at: 2026-01-02T03:04:05Z\nword: a\nday_unencrypted: 2026-01-02\n";
    let encrypted = sops.encrypt("db.yaml", text, &key).replacen("type:str", "type:bytes", 1);
    assert!(encrypted.contains("type:time"), "{encrypted}");
    let project = holding(&managed_secret("db.yaml", &encrypted), &key).file("db.yaml", encrypted);
    assert_eq!(
        decrypt(&project).expect(0).json()["items"][0]["stringData"],
        json!({
            "at": "2026-01-02T03:04:05Z",
            "word": "a",
            "day_unencrypted": "2026-01-02T00:00:00Z",
        })
    );
}

#[test]
fn a_files_value_that_sops_left_in_the_clear_is_inline_and_a_file_must_have_keys() {
    let Some(sops) = Sops::new() else { return };
    let key = sops.key(&[]);
    let project = |text: &str, fields: &str| {
        let encrypted = sops.encrypt_by_rule("db.yaml", text, &only_data(&key));
        let secret = managed_secret("db.yaml", &encrypted);
        let secret = secret.replace("{\"sops\"", &format!("{{{fields}\"sops\""));
        holding(&secret, &key).file("db.yaml", encrypted)
    };
    let vet = |project: &Project| project.vet(&["a.yaml", "--accept-secrets=sops", "--strict"]);
    let open = project("password: hunter2\n", "");
    let report = vet(&open).expect(1).stdout;
    assert!(
        report.contains("key \"password\" is inline") && !report.contains("hunter2"),
        "{report}"
    );
    assert_eq!(decrypt(&open).expect(0).json()["items"][0]["stringData"]["password"], "hunter2");
    vet(&project("user: shop\n", "plainKeys: [user], ")).expect(0);
    for (text, cause) in [
        ("{apiVersion: v1, kind: List, items: []}", "its kind is not Secret"),
        ("{apiVersion: v1, kind: Secret}", "it has no keys"),
    ] {
        let report = vet(&project(text, "")).expect(1).stdout;
        assert!(report.contains(cause), "{report}");
    }
}

#[test]
fn a_managed_secret_may_be_encrypted_in_place() {
    let Some(sops) = Sops::new() else { return };
    let key = sops.key(&[]);
    let authored = "apiVersion: build.kubecrisp.io/v1alpha1\nmetadata: {name: db}";
    let text = format!(
        "{authored}\nkind: SecretRef\nspec: {{keys: [password]}}\n---\n\
         {authored}\nkind: ManagedSecret\nspec: {{stringData: {{password: hunter2}}, \
         data: {{a: YR==}}}}\n"
    );
    let project = holding(&sops.encrypt_by_rule("a.yaml", &text, &only_data(&key)), &key);
    project.vet(&["a.yaml", "--accept-secrets=sops", "--strict"]).expect(0);
    let left_out = project.run(Build::run, &["a.yaml", "--age-key-file=k"]).expect(0);
    assert!(left_out.stdout.is_empty() && left_out.stderr.contains("nothing without --decrypt"));
    for project in [project, holding(&sops.encrypt("a.yaml", &text, &key), &key)] {
        let built = &decrypt(&project).expect(0).json()["items"][0];
        assert_eq!(built["stringData"], json!({"password": "hunter2"}));
        assert_eq!(
            (&built["data"]["a"], &built["metadata"]["namespace"]),
            (&json!("YR=="), &json!("default"))
        );
    }
    let rule = format!("{{age: {}, encrypted_regex: ^spec$}}", key.recipient);
    let report = holding(&sops.encrypt_by_rule("a.yaml", &text, &rule), &key).vet(&["a.yaml"]);
    assert!(report.expect(1).stdout.contains("only a ManagedSecret's values may be encrypted"));
}

#[test]
fn offline_no_finding_rests_on_an_encrypted_name_or_annotation() {
    let Some(sops) = Sops::new() else { return };
    let key = sops.key(&[]);
    let rule =
        format!("{{age: {}, encrypted_regex: '^(annotations|jobTemplate)$'}}", key.recipient);
    let two: Vec<_> = include_str!("apply/whole.yaml").split("---\n").take(2).collect();
    let two = two.join("---\n").replace("# SOPS makes an item of this comment.", "");
    let project = holding(&sops.encrypt_by_rule("a.yaml", &two, &rule), &key);
    project.vet(&["a.yaml", "--closed", "--strict"]).expect(0);
}

#[test]
fn another_tools_enc_is_text_and_base64_is_read_as_the_server_reads_it() {
    let secret = SECRET.replace("hunter2", "ENC[vault_handle]");
    let managed = "{apiVersion: build.kubecrisp.io/v1alpha1, kind: ManagedSecret, \
        metadata: {name: other}, spec: {data: {a: \"YR==\\n\"}}}";
    let project = Project::new().file("a.yaml", format!("{secret}---\n{managed}"));
    let built = project.run(Build::run, &["a.yaml", "-o", "json"]).expect(0).json();
    assert_eq!(built["items"][0]["stringData"]["password"], "ENC[vault_handle]");
    assert_eq!(decrypt(&project).expect(0).json(), built);
    let report = project.vet(&["a.yaml", "--accept-secrets=sops"]).expect(1).stdout;
    assert!(report.contains("key \"password\" is inline"), "{report}");
}

#[test]
fn documents_with_nothing_encrypted_are_printed_and_empty_ones_are_passed_over() {
    let Some(sops) = Sops::new() else { return };
    let key = sops.key(&[]);
    let account = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: a\n  namespace: b\n";
    let text = format!("{account}---\n{SECRET}  spare: ''\n---\n");
    let project = holding(&sops.encrypt_by_rule("a.yaml", &text, &only_data(&key)), &key);
    let flags = ["a.yaml", "--accept-secrets=sops", "-o", "json"];
    let built = project.run(Build::run, &flags).expect(0).json();
    assert_eq!(built["items"], json!([read_value(account.as_bytes()).unwrap().value]));
    assert_eq!(decrypt(&project).expect(0).json()["items"].as_array().unwrap().len(), 2);
}

#[test]
fn a_sops_secret_is_left_for_its_operator() {
    let Some(sops) = Sops::new() else { return };
    let key = sops.key(&[]);
    let text = "apiVersion: isindir.github.com/v1alpha3\nkind: SopsSecret\nmetadata: {name: a}\n\
        spec: {secretTemplates: [{name: a, stringData: {password: hunter2}}]}";
    let encrypted = sops.encrypt_by_rule("a.yaml", text, &only_data(&key));
    for flags in [&[][..], &["--decrypt"]] {
        let flags = [&["a.yaml", "--validate=false", "-o", "json"], flags].concat();
        let built = holding(&encrypted, &key).run(Build::run, &flags).expect(0).json();
        assert_eq!(built["items"], json!([read_value(encrypted.as_bytes()).unwrap().value]));
    }
    let both = sops.encrypt_by_rule("a.yaml", &format!("{text}\n---\n{SECRET}"), &only_data(&key));
    let built = holding(&both, &key).run(Build::run, &["a.yaml", "--validate=false", "--decrypt"]);
    assert_eq!(built.expect(0).stdout.matches("hunter2").count(), 1);
}
