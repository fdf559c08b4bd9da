//! What a schema, field ownership and finalizers do to rows that other programs write too.

use crisp_testbed::{Client, ControlPlane, Kubectl, Response};
use serde_json::{Value, json};

use crate::kubectl::{quietly, refused};
use crate::support::{Desk, Standalone, user_who_may};

const JOBS: &str = "/apis/batch.example.com/v1/jobs";
const JOB: &str = "{apiVersion: batch.example.com/v1, kind: Job, metadata: {name: new}, spec: {owner: ops, size: 1}}";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.database.execute(include_str!("lifecycle/schema.sql"));
    desk.write("tickets.yaml", include_str!("lifecycle/jobs.yaml"));
    desk
}

fn with_kubectl() -> Option<(Desk, Standalone, Kubectl)> {
    let desk = desk();
    let server = desk.serve().standalone();
    let kubectl = server.kubectl()?;
    Some((desk, server, kubectl))
}

fn patch(client: &Client, path: &str, kind: &str, body: &Value) -> Response {
    let request = client.request("PATCH", &format!("{JOBS}/{path}"));
    request.header("Content-Type", &format!("application/{kind}")).body(body.to_string()).send()
}

#[test]
fn kubectl_labels_annotates_replaces_and_diffs() {
    let Some((desk, _server, kubectl)) = with_kubectl() else { return };
    let bigger = kubectl.stdin(&JOB.replace("size: 1", "size: 2"));
    quietly(&kubectl.stdin(JOB), "create -f -");
    let difference = bigger.try_run(["diff", "-f", "-"]);
    assert_eq!(difference.status.code(), Some(1), "{difference:?}");
    assert!(difference.stdout.contains("-  size: 1\n+  size: 2"), "{difference:?}");
    quietly(&bigger, "replace -f -");
    quietly(&kubectl, "label job new tier=gold");
    quietly(&kubectl, "annotate job new note=hello");
    assert_eq!(quietly(&bigger, "diff -f -"), "");
    let row =
        desk.database.query("select size, mode, labels, annotations from jobs where name = 'new'");
    assert_eq!(row, [["2", "safe", r#"{"tier":"gold"}"#, r#"{"note":"hello"}"#]]);
    refused(
        &kubectl.stdin(&JOB.replace("size", "sise")),
        "replace -f -",
        r#"unknown field "spec.sise""#,
    );
}

#[test]
fn kubectl_applies_on_the_server_after_applying_on_the_client() {
    let Some((desk, _server, kubectl)) = with_kubectl() else { return };
    let sized = |size: &str| kubectl.stdin(&JOB.replace("size: 1", size));
    quietly(&sized("size: 1, mode: fast"), "apply -f -");
    quietly(&sized("size: 2"), "apply --server-side -f -");
    let stored = || desk.database.query("select size, mode from jobs where name = 'new'");
    assert_eq!(stored(), [["2", "safe"]]);
    refused(
        &sized("size: 3"),
        "apply --server-side --field-manager=other -f -",
        r#"conflict with "kubectl""#,
    );
    quietly(&sized("size: 3"), "apply --server-side --field-manager=other --force-conflicts -f -");
    assert_eq!(stored(), [["3", "safe"]]);
}

#[test]
fn without_a_column_for_owners_an_apply_merges_and_never_conflicts() {
    let desk = desk();
    let unmapped = include_str!("lifecycle/jobs.yaml").replace("    managedFields: managers\n", "");
    desk.write("tickets.yaml", &unmapped.replace(":managers", "null"));
    let server = desk.serve().standalone();
    let apply = |manager: &str, spec: Value| {
        let job = json!({"apiVersion": "batch.example.com/v1", "kind": "Job", "metadata": {"name": "new"}, "spec": spec});
        patch(&server.client, &format!("new?fieldManager={manager}"), "apply-patch+yaml", &job)
            .status
    };
    assert_eq!(
        [
            apply("one", json!({"size": 1, "owner": "ops"})),
            apply("two", json!({"size": 2})),
            apply("one", json!({}))
        ],
        [201, 200, 200]
    );
    assert_eq!(
        desk.database.query("select size, owner from jobs where name = 'new'"),
        [["2", "ops"]]
    );
}

#[test]
fn kubectl_waits_for_a_status_and_for_a_finalizer() {
    let Some((desk, server, kubectl)) = with_kubectl() else { return };
    quietly(
        &kubectl.stdin(&JOB.replace("name: new", "name: new, finalizers: [example.com/hold]")),
        "create -f -",
    );
    let ready = kubectl.spawn(["wait", "job/new", "--for=condition=Ready", "--timeout=2m"]);
    let status = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
    assert_eq!(patch(&server.client, "new/status", "merge-patch+json", &status).status, 200);
    assert!(ready.wait().success());

    let deletion = kubectl.spawn(["delete", "job/new"]);
    let terminating =
        || desk.database.query("select deleted is not null from jobs where name = 'new'");
    deletion.wait_for("the mark", || (terminating() == [["1"]]).then_some(()));
    assert!(deletion.exit_status().is_none());
    let released = patch(
        &server.client,
        "new",
        "merge-patch+json",
        &json!({"metadata": {"finalizers": null}}),
    );
    assert_eq!((released.status, deletion.wait().success(), terminating().len()), (200, true, 0));
}

#[test]
fn a_row_that_breaks_the_schema_keeps_what_a_write_leaves_alone() {
    let desk = desk();
    let server = desk.serve().standalone();
    let legacy = || {
        desk.database
            .query("select size is null, mode is null, settings from jobs where name = 'legacy'")
    };
    let change =
        |body| patch(&server.client, "legacy?fieldValidation=Strict", "merge-patch+json", &body);
    let answer = change(json!({"spec": {"settings": {"colour": "red"}}}));
    assert_eq!((answer.status, answer.header("Warning")), (200, None), "{answer:?}");
    assert_eq!(legacy(), [["1", "1", r#"{"colour":"red","unlisted":1.50}"#]]);
    assert_eq!(change(json!({"spec": {"size": 0}})).status, 422);
    assert_eq!(change(json!({"spec": {"owner": null}})).status, 422, "a NULL team is no team");

    let configuration =
        json!({"apiVersion": "batch.example.com/v1", "kind": "Job", "spec": {"steps": [1]}});
    let answer =
        patch(&server.client, "legacy?fieldManager=me", "apply-patch+yaml", &configuration);
    assert_eq!(answer.status, 200, "{answer:?}");
    assert_eq!(legacy(), [["1", "1", r#"{"colour":"red","unlisted":1.50}"#]]);
}

#[test]
fn a_runaway_rule_and_deep_nesting_are_refused_and_the_server_goes_on() {
    let desk = desk();
    let server = desk.serve().standalone();
    let create = |spec: &str| {
        let body = format!(
            r#"{{"apiVersion":"batch.example.com/v1","kind":"Job","metadata":{{"generateName":"j-"}},"spec":{spec}}}"#
        );
        server.client.request("POST", JOBS).body(body).send()
    };
    let runaway = create(&json!({"owner": "ops", "size": 1, "steps": vec![1; 5000]}).to_string());
    assert!(runaway.status == 422 && runaway.text().contains("cost limit"), "{runaway:?}");

    let nested = |levels| {
        format!(
            r#"{{"owner":"ops","size":1,"free":{}1{}}}"#,
            r#"{"a":"#.repeat(levels),
            "}".repeat(levels)
        )
    };
    assert_eq!([254, 255, 100_000].map(|levels| create(&nested(levels)).status), [201, 400, 400]);
    for accept in ["application/json", "application/yaml", "application/cbor"] {
        let list = server.client.request("GET", JOBS).header("Accept", accept).send();
        assert_eq!((list.status, list.header("Warning")), (200, None), "{accept}");
    }
}

#[test]
fn an_apply_creates_only_for_who_may_create() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let desk = desk();
    let server = desk.serve().delegated(cluster);
    let apply = |verbs: &[&str]| {
        let client = server.direct.with_token(&cluster.token(&user_who_may(
            cluster,
            verbs,
            "batch.example.com",
            &[],
        )));
        let request = client.request("PATCH", &format!("{JOBS}/new?fieldManager=me"));
        request.header("Content-Type", "application/apply-patch+yaml").body(JOB).send().status
    };
    assert_eq!(
        [apply(&["patch"]), apply(&["patch", "create"]), apply(&["patch"])],
        [403, 201, 200]
    );
}
