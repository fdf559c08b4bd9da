//! What a policy records, and how events reach their destinations.

use std::{fs, thread};

use crisp_testbed::{Response, wait_until};
use http::StatusCode;
use serde_json::{Value, json};

use super::receiver::Receiver;
use super::scrape::Scrape;
use super::{INSERT, NOTES, Notes, create, json_lines, note, patch};
use crate::support::{Serve, Standalone};

const POLICY: &str = include_str!("policy.yaml");

fn audited(notes: &Notes, policy: &str) -> Serve {
    notes.serve().path("--audit-policy-file", notes.write("policy", policy))
}

/// A blocking log has them by the time of the answer.
fn events_of(server: &Standalone, audit_id: &str) -> Vec<Value> {
    let mut events = json_lines(&server.process.stdout());
    events.retain(|event| event["auditID"] == audit_id);
    events
}

#[track_caller]
fn only_event(server: &Standalone, answer: &Response) -> Value {
    let events = || events_of(server, answer.header("audit-id").unwrap());
    // A request that has run out of time waits for nothing.
    if answer.status == 504 {
        wait_until("the event", || events().pop());
    }
    let [event] = events().try_into().unwrap();
    assert_eq!(event["responseStatus"]["code"], answer.status, "{event}");
    event
}

pub(super) fn annotation<'a>(event: &'a Value, name: &str) -> &'a Value {
    &event["annotations"][format!("crisp.kubecrisp.io/{name}")]
}

#[test]
fn the_first_rule_that_matches_says_how_much_is_recorded() {
    let Some(notes) = Notes::new() else { return };
    let server = audited(&notes, POLICY).arg("--audit-log-path=-").standalone();
    let client = &server.client;
    for path in ["/openapi/v3", "/metrics", "/readyz", &format!("{NOTES}/quiet")] {
        client.get(path);
    }
    assert_eq!(server.process.stdout(), "");

    let created = only_event(&server, &create(client, "a", "one"));
    let reference = json!({"apiGroup": "notes.example.com", "apiVersion": "v1", "resource": "notes", "namespace": "red", "name": "a"});
    assert_eq!((&created["objectRef"], &created["requestObject"]), (&reference, &note("a", "one")));
    assert_eq!(
        (&created["user"]["username"], &created["sourceIPs"]),
        (&json!("crisp-admin"), &json!(["127.0.0.1"]))
    );
    assert_eq!(created["responseObject"]["metadata"]["resourceVersion"], "1");
    assert!(!created.to_string().contains("managedFields"), "{created}");

    let patched = only_event(&server, &patch(client, "a", "two"));
    assert_eq!(
        (&patched["requestObject"], &patched["responseObject"]),
        (&json!({"spec": {"topic": "two"}}), &Value::Null)
    );

    let impersonated =
        only_event(&server, &client.request("GET", NOTES).header("Impersonate-User", "ann").send());
    assert_eq!(
        (&impersonated["level"], &impersonated["impersonatedUser"]["username"]),
        (&json!("Metadata"), &json!("ann"))
    );
    assert_eq!(impersonated["annotations"], json!({"authorization.k8s.io/decision": "allow"}));

    let stranger = only_event(&server, &client.anonymous().get(NOTES));
    assert_eq!((&stranger["stage"], &stranger["user"]), (&json!("ResponseStarted"), &json!({})));

    drop(client.request("GET", &format!("{NOTES}?watch=true")).header("Audit-Id", "watch").lines());
    let watched =
        wait_until("the watch's end", || <[_; 2]>::try_from(events_of(&server, "watch")).ok());
    assert_eq!(
        watched.map(|mut event| event["stage"].take()),
        ["ResponseStarted", "ResponseComplete"]
    );
}

#[test]
fn a_writes_event_says_which_statement_changed_how_many_rows() {
    let Some(notes) = Notes::new() else { return };
    let server = audited(&notes, POLICY).arg("--audit-log-path=-").standalone();
    let client = &server.client;
    let post = |query: &str, name| {
        client.request("POST", &format!("{NOTES}?{query}")).json(&note(name, "x")).send()
    };
    let delete = "delete from notes where team = $1 and ref = $2";
    for (answer, code, verb, statement, rows) in [
        (post("", "a"), 201, "create", Some(INSERT), "1"),
        (post("", "b"), 201, "create", Some(INSERT), "1"),
        (post("", "b"), 409, "create", Some(INSERT), "0"),
        (post("dryRun=All", "c"), 201, "create", None, "0"),
        (patch(client, "a", "x"), 200, "patch", None, "0"),
        (client.request("DELETE", NOTES).send(), 200, "deletecollection", Some(delete), "2"),
        (post("timeout=1s", "gated"), 504, "create", Some(INSERT), "unknown"),
    ] {
        let event = only_event(&server, &answer);
        let found = ["verb", "statement", "rows"].map(|name| annotation(&event, name).as_str());
        assert_eq!((answer.status, found), (code, [Some(verb), statement, Some(rows)]));
    }
}

#[test]
fn a_shutdown_delivers_the_events_that_wait_for_their_batch() {
    let Some(notes) = Notes::new() else { return };
    let (webhook, log) = (Receiver::start(), notes.folder.path().join("logs/audit.log"));
    let server = audited(&notes, POLICY)
        .path("--audit-webhook-config-file", notes.write("webhook", &webhook.kubeconfig()))
        .arg("--audit-webhook-batch-max-wait=1h")
        .arg("--audit-webhook-initial-backoff=1ms")
        .arg("--audit-webhook-truncate-enabled")
        .arg("--audit-webhook-truncate-max-event-size=4000")
        .path("--audit-log-path", &log)
        .arg("--audit-log-format=legacy")
        .standalone();
    webhook.refuse_once(StatusCode::SERVICE_UNAVAILABLE);
    assert_eq!(create(&server.client, "a", &"x".repeat(4000)).status, 201);
    let watch = server.client.request("GET", &format!("{NOTES}?watch=true")).lines();
    assert!(webhook.events().is_empty());
    thread::spawn(|| watch.count());
    assert!(server.process.terminate().success());

    let events = webhook.events();
    assert_eq!(
        events.iter().map(|event| &event["verb"]).collect::<Vec<_>>(),
        ["create", "watch", "watch"]
    );
    assert_eq!(
        (&events[0]["annotations"]["audit.k8s.io/truncated"], &events[0]["requestObject"]),
        (&json!("true"), &Value::Null)
    );
    let lines = fs::read_to_string(log).unwrap();
    assert_eq!(lines.lines().count(), 3, "{lines}");
    assert!(lines.contains(r#"method="create" user="crisp-admin""#), "{lines}");
}

#[test]
fn in_strict_mode_a_write_whose_event_is_lost_does_not_happen() {
    let Some(notes) = Notes::new() else { return };
    let webhook = Receiver::start();
    let server = audited(&notes, &POLICY.replace("omitStages: [RequestReceived]\n", ""))
        .path("--audit-webhook-config-file", notes.write("webhook", &webhook.kubeconfig()))
        .arg("--audit-webhook-mode=blocking-strict")
        .standalone();
    webhook.refuse_once(StatusCode::FORBIDDEN);
    assert_eq!(["a", "b"].map(|name| create(&server.client, name, "x").status), [500, 201]);
    assert_eq!(notes.database.query("select ref from notes"), [["b"]]);
    Scrape::of(&server.client).expect(&[
        ("apiserver_audit_event_total", 4),
        ("apiserver_audit_error_total plugin=webhook", 1),
        ("apiserver_audit_requests_rejected_total", 1),
    ]);
}

#[test]
fn a_creation_is_recorded_under_the_name_that_it_got() {
    let Some(notes) = Notes::new() else { return };
    let server = audited(&notes, POLICY).arg("--audit-log-path=-").standalone();
    let mut object = note("", "one");
    object["metadata"] = json!({"generateName": "n-"});
    let created = server.client.request("POST", NOTES).json(&object).send();
    let event = only_event(&server, &created);
    assert_eq!(event["objectRef"]["name"], created.json()["metadata"]["name"]);
}
