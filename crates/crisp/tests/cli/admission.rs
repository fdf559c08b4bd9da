//! Admission where a CRD is no guide: grants, rows, and clusters that lack an API. The parity suite has the rest.

mod webhook;

use std::{fs, thread};

use crisp_testbed::{Client, ControlPlane, Database, Response, wait_until};
use serde_json::{Value, json};

use self::webhook::Webhook;
use crate::support::Serve;
use crate::support::installed::{Installed, NAME, NAMESPACE, Pod};

const PROJECTION: &str = include_str!("admission/parcels.yaml");
const PARCELS: &str = "/apis/post.example.com/v2/namespaces/default/parcels";

fn post_office() -> Database {
    let database = Database::sqlite();
    database.execute(
        "create table parcels (depot text, ref text, grams integer, stamp text, sender text)",
    );
    database
}

fn create(client: &Client, path: &str, grams: u32) -> Response {
    let parcel = json!({
        "apiVersion": "post.example.com/v2",
        "kind": "Parcel",
        "metadata": {"name": format!("p{grams}")},
        "spec": {"weight": {"grams": grams}},
    });
    client.request("POST", path).json(&parcel).send()
}

#[track_caller]
fn assert_refused(answer: &Response, code: u16, words: &str) {
    assert!(answer.status == code && answer.text().contains(words), "{answer:?}");
}

fn rules(cluster: &ControlPlane, webhook: &Webhook) -> String {
    let stamp = json!([{"op": "add", "path": "/spec/stamp", "value": "paid"}]);
    let stamp = json!({"patch": stamp, "auditAnnotations": {"office": "north"}});
    include_str!("admission/rules.yaml")
        .replace("$CA", &cluster.ca_bundle())
        .replace("$PORT", &webhook.port.to_string())
        .replace("$STAMP", &webhook.path(stamp))
        .replace("$REFUSE", &webhook.url(json!({"allowed": false})))
        .replace("$HANG", &webhook.url(json!({"hang": true})))
}

#[test]
fn the_charts_grants_let_webhooks_and_policies_judge_rows() {
    let Some(cluster) = ControlPlane::start() else { return };
    let values = ["crisp.admission=true", "crisp.audit.enabled=true"];
    let Some(crisp) = Installed::new(&cluster, &values) else { return };
    let (database, admin) = (post_office(), cluster.client("admin"));
    let webhook = Webhook::start(&cluster.serving_certificate());
    crisp.apply(&rules(&cluster, &webhook));
    crisp.store_dsn("post", &database.dsn());
    crisp.apply(PROJECTION);
    let pod = crisp.start_with(&["--max-open-conns-per-datasource=1"], &[]);
    crisp.wait_until_served("post.example.com/v2", "parcels");

    // A policy's parameters are the one thing that the chart cannot know to grant.
    assert_refused(&create(&admin, PARCELS, 200), 422, "`ConfigMap` not yet synced");
    pod.process.wait_for_line(&["configmaps", "forbidden"]);
    let account = format!("--serviceaccount={NAMESPACE}:{NAME}");
    crisp.kubectl.run(["create", "role", "params", "--verb=list,watch", "--resource=configmaps"]);
    crisp.kubectl.run(["create", "rolebinding", "params", "--role=params", &account]);
    let created = wait_until("the parameters to be read", || {
        Some(create(&admin, PARCELS, 200)).filter(|answer| answer.status == 201)
    });

    let expected =
        json!({"weight": {"grams": 200}, "postage": {"stamp": "paid"}, "sender": "admin@default"});
    assert_eq!(created.json()["spec"], expected);
    assert_refused(&create(&admin, PARCELS, 1001), 422, "too heavy");
    assert_refused(&create(&admin, &PARCELS.replace("default", "nowhere"), 1), 404, "namespaces");
    assert_refused(&admin.request("DELETE", PARCELS).send(), 400, "keep.example.com");
    assert_eq!(
        database.query("select * from parcels"),
        [["default", "p200", "200", "paid", "admin@default"]]
    );
    check_audit_annotations(&pod);
    check_that_a_slow_webhook_holds_nothing(&admin, &database, &webhook);

    let limit = json!({"data": {"grams": "2000"}});
    crisp.patch("/api/v1/namespaces/default/configmaps/limit", &limit);
    wait_until("the new limit", || (create(&admin, PARCELS, 1001).status == 201).then_some(()));
    crisp.kubectl.run(["delete", "validatingwebhookconfiguration", "inspect"]);
    wait_until("the webhook to go", || {
        (admin.request("DELETE", PARCELS).send().status == 200).then_some(())
    });
    assert_eq!(database.query("select count(*) from parcels"), [["0"]]);
    let log = pod.process.stderr();
    let mut refusals = log.lines().filter(|line| line.contains("forbidden"));
    assert!(refusals.all(|line| line.contains("configmaps")), "{log}");
}

fn check_audit_annotations(pod: &Pod) {
    let event = pod.process.wait_for_line(&["ResponseComplete", r#""weight/grams":"1001""#]);
    let annotations = serde_json::from_str::<Value>(&event).unwrap()["annotations"].take();
    let parsed = |key: &str| serde_json::from_str::<Value>(annotations[key].as_str()?).ok();
    assert_eq!(annotations["stamp.example.com/office"], "north");
    assert_eq!(
        parsed("mutation.webhook.admission.k8s.io/round_0_index_0"),
        Some(json!({"configuration": "stamp", "webhook": "stamp.example.com", "mutated": true}))
    );
    let failures = parsed("validation.policy.admission.k8s.io/validation_failure").unwrap();
    assert_eq!(failures[0]["message"], "too heavy");
    // The chart audits at the level Metadata, and a patch shows the object.
    assert!(!event.contains("paid"), "{event}");
}

/// Not the row, the pool's one connection, or the object's other writers. No change is lost by that.
fn check_that_a_slow_webhook_holds_nothing(admin: &Client, database: &Database, webhook: &Webhook) {
    let patch = |spec: Value| {
        let request = admin.request("PATCH", &format!("{PARCELS}/p200"));
        let request = request.header("Content-Type", "application/merge-patch+json");
        request.body(json!({"spec": spec}).to_string()).send().status
    };
    thread::scope(|scope| {
        let slow = scope.spawn(|| patch(json!({"weight": {"grams": 300}})));
        wait_until("the webhook to be called", || (webhook.hung() == 1).then_some(()));
        database.execute("update parcels set sender = 'sql'");
        assert_eq!(patch(json!({"postage": {"stamp": "due"}})), 200);
        assert!(!slow.is_finished());
        webhook.release();
        assert_eq!(slow.join().unwrap(), 200);
    });
    assert_eq!(webhook.hung(), 2, "the write lost a race, and is judged again");
    assert_eq!(database.query("select grams, stamp, sender from parcels"), [["300", "due", "sql"]]);
}

#[test]
fn a_plugin_without_its_api_is_off_and_one_without_its_grants_refuses_writes() {
    let without_mutating_policies = [
        "--feature-gates=MutatingAdmissionPolicy=false",
        "--runtime-config=admissionregistration.k8s.io/v1beta1=false",
    ];
    let Some(cluster) = ControlPlane::start_with(&without_mutating_policies) else { return };
    let (database, folder) = (post_office(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("parcels.yaml"), PROJECTION).unwrap();
    let serve = Serve::new(folder.path()).dsn("POST_DSN", &database.dsn());
    let serve = serve.arg("--manage-apiservices=false").arg("--watch-projections=false");
    let start = |disabled: &str| {
        let disabled = format!("--disable-admission-plugins={disabled}");
        let crisp = serve.clone().arg("--enable-admission").arg(&disabled).delegated(&cluster);
        (crisp.direct.with_token(&cluster.token("admin")), crisp.process)
    };
    let nowhere = PARCELS.replace("default", "nowhere");

    // Its account may read namespaces, and nothing of admission.
    let (client, process) = start("");
    assert_refused(&create(&client, PARCELS, 1), 403, "MutatingAdmissionWebhook cannot read");
    process.wait_for_line(&["mutatingwebhookconfigurations", "forbidden"]);
    assert_eq!(client.get(PARCELS).status, 200);

    let others = "MutatingAdmissionWebhook,ValidatingAdmissionWebhook,ValidatingAdmissionPolicy";
    let (client, process) = start(others);
    assert_eq!(create(&client, PARCELS, 2).status, 201);
    assert_eq!(create(&client, &nowhere, 3).status, 404);
    process.wait_for_output("MutatingAdmissionPolicy is off");

    let (client, _process) = start(&format!("{others},NamespaceLifecycle"));
    assert_eq!(create(&client, &nowhere, 4).status, 201);
    assert_eq!(database.query("select ref from parcels"), [["p2"], ["p4"]]);
}
