//! Secrets that the real SOPS encrypted.

use crisp_testbed::{AgeKey, Sops};
use serde_json::json;

use super::{annotation, find, manifests, names, objects};
use crate::support::Project;

const USER: &str = "kind: Pod\nmetadata: {name: web, annotations: {@/requires: ManagedSecret/db}}\n\
    spec: {containers: [{name: a, image: a}]}\n---\n\
    kind: SecretUse\nmetadata: {name: a}\nspec: {secret: db, workload: Pod/web, \
    env: {A: password}}";

/// The SOPS file lies beside its ManagedSecret, whose hash is taken from the error that asks for
/// it.
fn sealed(encrypted: &str, fields: &str, key: &AgeKey) -> Project {
    let project =
        Project::new().file("deploy/db.enc.yaml", encrypted).variable("SOPS_AGE_KEY", &key.text);
    let write = |hash: &str| {
        let secret = format!(
            "kind: ManagedSecret\nmetadata: {{name: db}}\nspec: {{sops: {{file: db.enc.yaml, \
             {hash}}}, {fields}}}"
        );
        project.write("deploy/app.yaml", manifests(&format!("{USER}\n---\n{secret}")));
    };
    write("");
    let output = project.vet(&["deploy"]).expect(1);
    let (_, hash) =
        output.stdout.split_once("the hash of deploy/db.enc.yaml is ").expect(&output.stdout);
    write(&format!("hash: '{}'", hash.lines().next().unwrap()));
    project
}

#[test]
fn a_secret_is_left_out_whole_or_printed_whole() {
    let Some(sops) = Sops::new() else { return };
    let key = sops.key(&[]);
    let encrypted = sops.encrypt("db.yaml", "password: hunter2\nuser: root\nspare: unused\n", &key);
    let project = sealed(
        &encrypted,
        "stringData: {user: shop}, plainKeys: [user], keys: [user, password]",
        &key,
    );

    let output = project.build(&["deploy", "--accept-secrets=sops"]).expect(0);
    assert!(output.stderr.contains("note: Secret/default/db is left out"), "{output:?}");
    assert_eq!(names(&objects(&output.stdout)), ["Pod/web"]);
    Project::new().stdin(output.stdout).build(&["-"]).expect(0);

    let output = project.build(&["deploy", "--decrypt"]).expect(0);
    let built = objects(&output.stdout);
    assert_eq!(built[0]["stringData"], json!({"user": "shop", "password": "hunter2"}));
    assert_eq!(
        annotation(&built[0], "secret-sources"),
        json!({"user": "plain", "password": "sops"})
    );
    let clear = Project::new().file("clear.yaml", &output.stdout).stdin(output.stdout);
    clear.vet(&["-", "--accept-secrets=sops"]).expect(0);
    clear.vet(&["clear.yaml", "--accept-secrets=sops"]).expect(1);

    project.write("other.txt", sops.key(&[]).text);
    assert_eq!(
        project.build(&["deploy", "--decrypt", "--age-key-file=other.txt"]).expect(2).stdout,
        ""
    );

    project.write("deploy/db.enc.yaml", sops.encrypt("db.yaml", "pasword: hunter2\n", &key));
    let output = project.build(&["deploy"]).expect(1);
    assert!(output.stderr.contains("has another hash, sha256:"), "{output:?}");
    assert!(output.stderr.contains("\"password\" has no value"), "{output:?}");
    let quiet = ["deploy", "--decrypt", "--level=authoring=off,ref-key=off"];
    project.write("deploy/db.enc.yaml", sops.encrypt("db.yaml", "password: swapped\n", &key));
    assert_eq!(project.build(&quiet).expect(2).stdout, "");
}

#[test]
fn an_encrypted_secret_serves_as_a_file_or_as_an_object() {
    let Some(sops) = Sops::new() else { return };
    let key = sops.key(&[]);
    let secret = manifests("kind: Secret\nmetadata: {name: db}\ndata: {password: /w==}");
    let rule = format!("{{age: {}, encrypted_regex: ^data$}}", key.recipient);
    let encrypted = sops.encrypt_by_rule("db.yaml", &secret, &rule);

    let project = sealed(&encrypted, "", &key);
    let built = project.built(&["deploy", "--decrypt"]);
    assert_eq!(names(&built), ["Secret/db", "Pod/web"]);
    assert_eq!(find(&built, "Secret/db")["data"], json!({"password": "/w=="}));

    assert_eq!(project.build(&["deploy/db.enc.yaml"]).expect(0).stdout, "");
    let built = project.built(&["deploy/db.enc.yaml", "--decrypt", "-n", "shop"]);
    assert_eq!(built, objects(&secret.replace("name: db", "name: db, namespace: shop")));
}
