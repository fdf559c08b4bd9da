use serde_json::{Value, json};

use super::{GADGETS, serve};
use crate::support::{Desk, Standalone, names};

const NAMESPACES: &str = "/api/v1/namespaces";

/// Serves gadgets in the namespaces `login` and `printer`.
fn serve_by_topic(desk: &Desk) -> Standalone {
    desk.write("gadgets.yaml", &GADGETS.replace("'default' as ns", "topic as ns"));
    desk.serve().standalone()
}

#[test]
fn namespaces_are_default_and_those_of_the_rows() {
    let desk = Desk::new();
    let server = serve_by_topic(&desk);
    let list = |query: &str| names(&server.client.get(&format!("{NAMESPACES}?{query}")));
    assert_eq!(list(""), ["default", "login", "printer"]);
    assert_eq!(list("labelSelector=kubernetes.io/metadata.name=login"), ["login"]);
    assert_eq!(
        list("fieldSelector=metadata.name!=login,status.phase=Active"),
        ["default", "printer"]
    );
    assert_eq!(server.client.get(&format!("{NAMESPACES}?fieldSelector=spec.size=1")).status, 400);
    desk.database.execute("insert into tickets values ('t-3', 'badge')");
    server.process.wait_for("the new namespace", || (list("")[0] == "badge").then_some(()));

    let Some(kubectl) = server.kubectl() else { return };
    let table = kubectl.run(["get", "ns", "login"]);
    assert_eq!(
        table.split_whitespace().collect::<Vec<_>>(),
        ["NAME", "STATUS", "AGE", "login", "Active", "<unknown>"]
    );
    assert!(kubectl.run(["describe", "namespace", "login"]).contains("Active"));
    assert_eq!(
        kubectl.try_run(["get", "events"]).stderr,
        "No resources found in default namespace.\n"
    );
}

#[test]
fn a_failing_projection_does_not_fail_the_list() {
    let desk = Desk::new();
    let server = serve_by_topic(&desk);
    desk.database.execute("drop table tickets");
    assert_eq!(names(&server.client.get(NAMESPACES)), ["default"]);
}

#[test]
fn any_valid_namespace_can_be_read_and_none_written() {
    let (_desk, server) = serve();
    let status = |method, path: &str| {
        server.client.request(method, &format!("{NAMESPACES}{path}")).send().status
    };
    assert_eq!(
        server.client.get(&format!("{NAMESPACES}/unheard-of")).json()["metadata"]["name"],
        "unheard-of"
    );
    let absent = ["/Not_Valid", "/a/status", "/a/pods", "/a/events/b", "/a/namespaces"];
    assert_eq!(absent.map(|path| status("GET", path)), [404; 5]);
    assert_eq!(
        [status("POST", ""), status("DELETE", "/default"), status("PUT", "/default")],
        [405; 3]
    );
}

#[test]
fn a_watch_sends_the_initial_events_and_ends_at_its_timeout() {
    let (_desk, server) = serve();
    let events = |query: &str| -> Value {
        let text =
            server.client.get(&format!("{NAMESPACES}?watch=true&timeoutSeconds=1&{query}")).text();
        let events = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        events.map(|event| json!([event["type"], event["object"]["metadata"]["name"]])).collect()
    };
    let initial =
        "sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true";
    assert_eq!(events(initial), json!([["ADDED", "default"], ["BOOKMARK", null]]));
    assert_eq!(events("resourceVersion=1"), json!([]));
}
