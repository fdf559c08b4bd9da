//! `crds` and `check`.

use std::fs;

use crisp_testbed::Process;
use serde_json::json;

use crate::support::{CONNECTOR, Cluster, ROOT, Stage};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/connector/check/");

#[test]
fn the_manifests_have_the_crds_and_the_version_of_the_binary() {
    let read = |file| fs::read_to_string(format!("{ROOT}/manifests/connector/{file}")).unwrap();
    assert!(
        read("10-crds.yaml") == Process::run(CONNECTOR, ["crds"], &[]).stdout,
        "run: cargo run -p crisp-connector -- crds > manifests/connector/10-crds.yaml"
    );
    assert!(read("40-operator.yaml").contains(concat!("connector:", env!("CARGO_PKG_VERSION"))));
}

#[test]
fn the_crds_prune_nothing_and_default_nothing() {
    let Some(stage) = Stage::new("unpruned") else { return };
    let rule = json!({"action": {"new": 1}, "new": [2]});
    let spec =
        json!({"new": {"a": 3}, "lifecycleRule": [rule], "encryption": {"kmsKeyRef": {"new": 4}}});
    let bucket = json!({"apiVersion": "storage.cnrm.cloud.google.com/v1beta1",
        "kind": "StorageBucket", "metadata": {"name": "files"}, "spec": spec});
    assert_eq!(stage.apply_one(bucket)["spec"], spec);
}

#[test]
fn each_kind_field_and_reference_that_is_not_supported_is_listed_at_its_line() {
    let output = Process::run(CONNECTOR, ["check", FOLDER], &[]);
    assert_eq!(output.stdout.replace(FOLDER, ""), include_str!("check/existing.txt"));
    assert_eq!((output.status.code(), &*output.stderr), (Some(1), ""));
}

#[test]
fn the_example_passes_and_gives_its_secret() {
    let output = Process::run(CONNECTOR, ["check", &format!("{ROOT}/examples/cloud-sql")], &[]);
    assert_eq!(output.stdout, "3 Config Connector objects: 0 errors, 0 warnings\n");
    assert!(output.success());

    let Some(stage) = Stage::new("shop") else { return };
    let _manager = stage.manager();
    let yaml = fs::read_to_string(format!("{ROOT}/examples/cloud-sql/database.yaml")).unwrap();
    stage.wait_for_reason(Cluster::apply(&stage, &yaml).last().unwrap(), "UpToDate");
    let listed = stage.plane.kubectl().run(["--namespace=shop", "get", "gcp"]);
    assert_eq!(listed.matches("True    UpToDate").count(), 3, "{listed}");
    let secret = stage.client.get("/api/v1/namespaces/shop/secrets/shop-db").json();
    assert_eq!(secret["metadata"]["labels"]["crisp.kubecrisp.io/allow-projection"], "true");
    assert!(stage.mock.resource("/projects/my-project/instances/shop/users/shop").is_some());
}

#[test]
fn no_part_of_a_password_is_quoted_and_an_empty_resource_id_is_none() {
    let folder = tempfile::tempdir().unwrap();
    let check = |passwords: &[&str]| {
        let user = |(index, password)| {
            format!(
                "---\n{{apiVersion: sql.cnrm.cloud.google.com/v1beta1, kind: SQLUser, \
                 metadata: {{name: u{index}}}, \
                 spec: {{resourceID: '', instanceRef: {{external: a}}, password: {password}}}}}\n"
            )
        };
        let text = String::from_iter(passwords.iter().enumerate().map(user));
        fs::write(folder.path().join("users.yaml"), text).unwrap();
        Process::run(CONNECTOR, ["check", folder.path().to_str().unwrap()], &[])
    };
    for password in ["{value: a,hunter2}", "{hunter2}", "{value: !!int hunter2}"] {
        let output = check(&[password]);
        assert!(!output.success() && !format!("{output:?}").contains("hunter2"), "{output:?}");
    }
    let output = check(&["{value: a}", "{value: b}"]);
    assert!(!output.stdout.contains("the same resource"), "{output:?}");
}

#[test]
fn what_cannot_be_read_is_never_a_pass() {
    let folder = tempfile::tempdir().unwrap();
    let check = |path: &std::path::Path, status| {
        let output = Process::run(CONNECTOR, ["check".as_ref(), path], &[]);
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        output.stderr
    };
    assert!(check(folder.path(), 2).contains("there is no .yaml"));
    assert!(check(&folder.path().join("absent.yaml"), 2).contains("absent.yaml: No such file"));
    assert!(check("-".as_ref(), 2).contains("the input is empty"));
    fs::write(folder.path().join("a.yaml"), "kind: A\nspec: {{ .Values.spec }\n").unwrap();
    assert!(check(folder.path(), 1).contains("a.yaml:"));
}
