//! Readiness, failed states and refs.

use crisp_manifest::Build;
use crisp_testbed::{free_port, wait_until};
use serde_json::json;

use super::{Stage, assert_has, config_map};

const CACHE: &str = include_str!("cache.yaml");
const WORKLOADS: &str = include_str!("workloads.yaml");

#[test]
fn a_failed_state_stops_the_rollout_with_its_hint() {
    let Some(stage) = Stage::new("failing") else { return };
    let output = stage
        .apply_beside(CACHE, || stage.report("GROUP/caches/main", &json!({"phase": "NoDisk"})));
    assert_eq!(
        output.expect(3).stderr,
        "error: Cache/failing/main failed: status.phase is NoDisk. Pick another class.\n\
         note: 1 of 3 objects not applied\n"
    );
    assert_eq!(stage.get("configmaps/after"), None);

    // The old failure does not count against the mended spec.
    let mended = CACHE.replace("size: 1", "size: 2") + &config_map("marker", "");
    let output = stage.apply_beside(&mended, || {
        stage.wait_for("configmaps/marker");
        stage.report("GROUP/caches/main", &json!({"phase": "Up"}));
    });
    assert_has(
        &output.expect(0).stdout,
        &["an earlier failure to clear", "main ready\nConfigMap/failing/after created"],
    );
}

#[test]
fn a_timeout_names_all_that_is_awaited_and_holds_back_only_its_dependants() {
    let Some(stage) = Stage::new("slow") else { return };
    let manifests =
        format!("{WORKLOADS}{}{}", config_map("after", "Job/migrate"), config_map("free", ""));
    let output = stage.apply(&manifests, &["--timeout", "2s"]).expect(4);
    assert_has(
        &output.stderr,
        &["timed out after 2s", "Deployment/slow/web", "Job/slow/migrate", "condition Complete"],
    );
    assert!(stage.get("configmaps/free").is_some() && stage.get("configmaps/after").is_none());
}

#[test]
fn a_failed_job_or_a_missed_deadline_ends_the_wait() {
    let Some(stage) = Stage::new("workloads") else { return };
    let late = json!({
        "type": "Progressing",
        "status": "False",
        "reason": "ProgressDeadlineExceeded",
        "message": "a\u{1b}[2J\nb",
    });
    let output = stage.apply_beside(WORKLOADS, || {
        stage.wait_for("batch/jobs/migrate");
        stage.report(
            "apps/deployments/web",
            &json!({"observedGeneration": 1, "conditions": [late]}),
        );
    });
    let stderr = output.expect(3).stderr;
    assert_has(
        &stderr,
        &[
            "Deployment/workloads/web failed",
            "ProgressDeadlineExceeded",
            "still awaited: Job/workloads/migrate",
        ],
    );
    assert!(!stderr.contains('\u{1b}') && stderr.lines().count() == 2, "{stderr}");

    let failed =
        json!({"type": "FailureTarget", "status": "True", "reason": "BackoffLimitExceeded"});
    stage.report("batch/jobs/migrate", &json!({"conditions": [failed]}));
    let output = stage.apply(&WORKLOADS.replace("replicas: 1", "replicas: 2"), &[]).expect(3);
    assert_has(&output.stderr, &["error: Job/workloads/migrate failed", "BackoffLimitExceeded"]);
}

#[test]
fn a_secret_ref_that_nothing_brings_about_fails_at_once_and_another_is_awaited() {
    let Some(stage) = Stage::new("refs") else { return };
    let manifests = |spec: &str| {
        let secret_ref =
            "apiVersion: build.kubecrisp.io/v1alpha1, kind: SecretRef, metadata: {name: auth}";
        format!(
            "{{{secret_ref}, spec: {{{spec}}}}}\n{}{}",
            config_map("user", "SecretRef/auth"),
            config_map("maker", "")
        )
    };
    let failure = |spec: &str| stage.apply(&manifests(spec), &[]).expect(3).stderr;
    assert_has(&failure("keys: []"), &["SecretRef/refs/auth failed: the Secret does not exist"]);
    stage.create(
        &stage.path("secrets"),
        &json!({"metadata": {"name": "auth"}, "stringData": {"user": "a"}}),
    );
    assert_has(&failure("keys: [token]"), &["has no key \"token\" (has: user)"]);
    assert_has(&failure("keys: [], type: example.org/other"), &["has the type Opaque"]);

    // Built first, the ref is only an annotation, and means the same.
    stage.project.write("b.yaml", manifests("keys: [token], requires: [ConfigMap/maker]"));
    let built = stage.project.run(Build::run, &["b.yaml", "-n", "refs"]).expect(0).stdout;
    let output = stage.apply_beside(&built, || {
        stage.wait_for("configmaps/maker");
        assert_eq!(stage.get("configmaps/user"), None);
        stage.patch(&stage.path("secrets/auth"), &json!({"stringData": {"token": "b"}}));
    });
    assert_has(
        &output.expect(0).stdout,
        &["SecretRef/refs/auth ready\nConfigMap/refs/user created"],
    );
}

#[test]
fn a_terminal_shows_what_is_awaited_and_is_left_clean() {
    let Some(stage) = Stage::new("live") else { return };
    let stage = Stage { project: stage.project.on_terminal(), ..stage };
    let output = stage.apply(WORKLOADS, &["--timeout", "1s"]).expect(4);
    assert_has(&output.stderr, &["0 of 2 done", "\n  Deployment/live/web waiting for"]);
    assert!(
        !output.stdout.contains("waiting") && !output.stdout.contains('\u{1b}'),
        "{}",
        output.stdout
    );
    assert!(
        output.stderr.rsplit("\u{1b}[J").next().unwrap().starts_with("error: "),
        "{}",
        output.stderr
    );
}

#[test]
fn a_crd_ref_is_awaited_until_its_kind_is_served_and_a_new_field_follows_its_schema() {
    let Some(stage) = Stage::new("kinds") else { return };
    let crd = |fields: &str| {
        let spec = format!(
            "{{group: GROUP, kind: Cache, schema: {{type: object, properties: {{{fields}}}}}}}"
        );
        format!(
            "{{apiVersion: build.kubecrisp.io/v1alpha1, kind: CRD, metadata: {{name: a}}, \
             spec: {spec}}}\n"
        )
    };
    let cache = |spec: &str| {
        format!(
            "---\n{{apiVersion: GROUP/v1, kind: Cache, metadata: {{name: main}}, \
             spec: {{{spec}}}}}\n"
        )
    };
    let crd_ref = "{apiVersion: build.kubecrisp.io/v1alpha1, kind: CRDRef, \
        metadata: {name: cache}, \
        spec: {group: GROUP, kind: Cache, plural: caches, version: v1, \
        installedBy: ConfigMap/operator}}\n";
    let output = stage.apply_beside(
        &format!("{crd_ref}{}{}", cache(""), config_map("operator", "")),
        || {
            stage.wait_for("configmaps/operator");
            Stage::bare("kinds").unwrap().apply(&crd("a: {type: integer}"), &[]).expect(0);
        },
    );
    assert_has(&output.expect(0).stdout, &["CRDRef/cache ready\n", "Cache/kinds/main created"]);

    let upgrade = crd("b: {type: integer}") + &cache("b: 1");
    assert_has(
        &stage.apply(&upgrade, &["--dry-run"]).expect(0).stdout,
        &["Cache/kinds/main skipped"],
    );
    stage.apply(&upgrade, &[]).expect(0);
    assert_eq!(stage.get("GROUP/caches/main").unwrap()["spec"], json!({"b": 1}));
}

#[test]
fn a_write_is_tried_again_while_a_webhook_does_not_answer() {
    let Some(stage) = Stage::new("webhook") else { return };
    let webhook = include_str!("webhook.yaml").replace("PORT", &free_port().to_string());
    stage.apply(&webhook, &[]).expect(0);
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}}\n";
    let refused = wait_until("the webhook to be called", || {
        Some(stage.apply(secret, &["--dry-run"])).filter(|output| output.code != 0)
    });
    assert_has(&refused.expect(3).stderr, &["failed calling webhook"]);
    let output = stage.apply_beside(&format!("{secret}{}", config_map("marker", "")), || {
        stage.wait_for("configmaps/marker");
        let path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/down";
        assert_eq!(stage.admin.request("DELETE", path).send().status, 200);
    });
    assert_has(
        &output.expect(0).stdout,
        &["waiting for the server to take it", "Secret/webhook/a created"],
    );
}

#[test]
fn a_reflected_secret_is_awaited_where_it_is_used() {
    let Some(stage) = Stage::new("mirror") else { return };
    let secret_ref = "{apiVersion: build.kubecrisp.io/v1alpha1, kind: SecretRef, \
        metadata: {name: pull, namespace: elsewhere}, spec: {keys: [], reflect: true}}";
    let user = WORKLOADS.split("---").last().unwrap();
    let user = user.replace("restartPolicy", "imagePullSecrets: [{name: pull}], restartPolicy");
    let user = user.replace("  template:", "  suspend: true\n  template:");
    let manifests = format!("{secret_ref}\n---{user}{}", config_map("marker", ""));
    let output = stage.apply_beside(&manifests, || {
        stage.wait_for("configmaps/marker");
        assert_eq!(stage.get("batch/jobs/migrate"), None);
        stage.create(&stage.path("secrets"), &json!({"metadata": {"name": "pull"}}));
    });
    assert_has(
        &output.expect(0).stdout,
        &["SecretRef/mirror/pull ready\nJob/mirror/migrate created"],
    );
}

#[test]
fn an_object_that_goes_and_a_crd_whose_names_are_taken_have_failed() {
    let Some(stage) = Stage::new("gone") else { return };
    let output = stage.apply_beside(CACHE, || {
        stage.wait_for("GROUP/caches/main");
        stage.admin.request("DELETE", &stage.path("GROUP/caches/main")).send();
    });
    assert_has(&output.expect(3).stderr, &["Cache/gone/main failed: it was deleted"]);
    let rival = "{apiVersion: build.kubecrisp.io/v1alpha1, kind: CRD, metadata: {name: a}, \
        spec: {group: GROUP, kind: Cache, plural: others}}";
    assert_has(&stage.apply(rival, &[]).expect(3).stderr, &["condition NamesAccepted is False"]);
}
