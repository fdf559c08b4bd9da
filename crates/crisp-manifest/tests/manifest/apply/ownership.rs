//! Conflicts with other managers, `cede` and `--force-conflicts`.

use serde_json::json;

use super::{Stage, assert_has};

#[test]
fn only_ceded_fields_are_left_to_their_new_owner() {
    let Some(stage) = Stage::new("ceding") else { return };
    let manifest = "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n  \
        annotations: {build.kubecrisp.io/cede: \
        'metadata.labels,.spec.ports[port=80,protocol=\"TCP\"].name'}\n  \
        labels: {a.b/taken: ours, kept: ours}\n\
        spec: {clusterIP: None, selector: {app: ours}, ports: [{port: 80, name: ours}]}\n";
    stage.apply(manifest, &[]).expect(0);
    let (path, service) = (stage.path("services/a"), || stage.get("services/a").unwrap());
    assert_eq!(service()["metadata"]["managedFields"][0]["manager"], "crisp");
    let ports = json!([{"port": 80, "name": "theirs"}]);
    stage.patch(
        &path,
        &json!({"metadata": {"labels": {"a.b/taken": "theirs"}}, "spec": {"ports": ports}}),
    );
    let output = stage.apply(manifest, &[]).expect(0);
    assert_has(
        &output.stdout,
        &["unchanged, ceding metadata.labels.a.b/taken, spec.ports[0].name"],
    );

    stage.patch(&path, &json!({"spec": {"selector": {"app": "theirs"}}}));
    let before = service();
    assert_has(
        &stage.apply(manifest, &[]).expect(3).stderr,
        &["\"controller\"", ".spec.selector", "--force-conflicts"],
    );
    assert_eq!(service(), before);

    assert_has(&stage.apply(manifest, &["--force-conflicts"]).expect(0).stdout, &["configured"]);
    assert_eq!(service()["spec"]["selector"]["app"], "ours");
    assert_eq!(service()["spec"]["ports"][0]["name"], "theirs");
    assert_eq!(service()["metadata"]["labels"], json!({"a.b/taken": "theirs", "kept": "ours"}));
}

#[test]
fn a_crd_cedes_its_own_fields() {
    let Some(stage) = Stage::new("crd-ceding") else { return };
    let crd = |cede: &str| {
        format!(
            "{{apiVersion: build.kubecrisp.io/v1alpha1, kind: CRD, metadata: {{name: a}}, \
             spec: {{group: GROUP, kind: Cache, categories: [ours], cede: [{cede}]}}}}"
        )
    };
    stage.apply(&crd(""), &[]).expect(0);
    let path =
        "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/caches.crd-ceding.example.org";
    stage.patch(path, &json!({"spec": {"names": {"categories": ["theirs"]}}}));
    stage.apply(&crd(""), &[]).expect(3);
    let refused = stage.apply(&crd("spec..names"), &["--force-conflicts"]).expect(1);
    assert_has(&refused.stderr, &["error[authoring]", "spec.cede", "not a field path"]);
    stage.apply(&crd("spec.names.categories"), &[]).expect(0);
    assert_eq!(stage.admin.get(path).json()["spec"]["names"]["categories"], json!(["theirs"]));
}

#[test]
fn a_forced_apply_takes_over_all_that_kubectl_apply_set() {
    let Some(stage) = Stage::new("takeover") else { return };
    let manifest = |name: &str, data: &str| {
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{{data}}}}}")
    };
    let both = ["a", "b"].map(|name| manifest(name, "kept: old, dropped: old"));
    let kubectl = stage.plane.kubectl().stdin(&format!("---\n{}\n", both.join("\n---\n")));
    kubectl.run(["apply", "--validate=false", "-n=takeover", "-f", "-"]);
    let shared = stage.apply(&manifest("a", "kept: old, added: new"), &[]).expect(0);
    assert_has(&shared.stderr, &["warning: ConfigMap/takeover/a: kubectl apply manages it too"]);
    let refused = stage.apply(&manifest("b", "kept: new"), &[]).expect(3);
    assert_has(&refused.stderr, &["To take over from kubectl apply"]);

    for name in ["a", "b"] {
        let data = || stage.get(&format!("configmaps/{name}")).unwrap()["data"].take();
        let kept = manifest(name, "kept: old");
        let rehearsed = stage.apply(&kept, &["--force-conflicts", "--dry-run"]).expect(0);
        assert_has(&rehearsed.stderr, &["a dry run cannot take over from kubectl apply"]);
        assert_eq!(data()["dropped"], "old");
        assert_eq!(stage.apply(&kept, &["--force-conflicts"]).expect(0).stderr, "");
        assert_eq!(data(), json!({"kept": "old"}));
        stage.apply(&manifest(name, "kept: new"), &[]).expect(0);
    }
}

#[test]
fn a_secrets_conflict_is_told_whole_and_its_key_can_be_ceded() {
    let Some(stage) = Stage::new("words") else { return };
    let secret = |annotations: &str| {
        format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: a, \
             annotations: {{{annotations}}}}}, \
             stringData: {{token: token, a: failed, b: yaml, c: 'ENC[PKCS7,a]'}}}}"
        )
    };
    stage.apply(&secret(""), &[]).expect(0);
    stage.patch(&stage.path("secrets/a"), &json!({"stringData": {"token": "new"}}));
    let stderr = stage.apply(&secret(""), &[]).expect(3).stderr;
    assert!(stderr.contains(".data.token") && !stderr.contains("redacted"), "{stderr}");
    let ceding = secret("build.kubecrisp.io/cede: stringData.token");
    stage.apply(&ceding, &["--force-conflicts"]).expect(0);
    assert_eq!(stage.get("secrets/a").unwrap()["data"]["token"], "bmV3");
}
