//! The spans of a request, and who may ask for them.

use opentelemetry_proto::tonic::trace::v1::Span;

use super::receiver::{Receiver, attribute};
use super::{INSERT, NOTES, Notes, create, note};
use crate::support::{Desk, TICKETS};

fn configuration(endpoint: &str, rate: u32) -> String {
    format!(
        "apiVersion: apiserver.config.k8s.io/v1\nkind: TracingConfiguration\nendpoint: {endpoint}\nsamplingRatePerMillion: {rate}"
    )
}

/// The names, each indented below its parent's.
pub(super) fn outline(spans: &[Span]) -> Vec<String> {
    let parent = |span: &&Span| spans.iter().find(|other| other.span_id == span.parent_span_id);
    let depth = |span| std::iter::successors(Some(span), parent).count() - 1;
    spans.iter().map(|span| format!("{}{}", " ".repeat(depth(span)), span.name)).collect()
}

#[test]
fn a_trusted_callers_trace_goes_on_down_to_the_statements() {
    let Some(notes) = Notes::new() else { return };
    let collector = Receiver::start();
    let file = notes.write("tracing", &configuration(&collector.address, 0));
    let server = notes.serve().path("--tracing-config-file", file).standalone();
    assert_eq!(create(&server.client, "unsampled", "x").status, 201);
    let parent = format!("00-{}-{}-01", "ab".repeat(16), "cd".repeat(8));
    let request = server.client.request("POST", NOTES).header("traceparent", &parent);
    let answer = request.json(&note("a", "x")).send();
    // A shutdown sends what is waiting.
    assert!(server.process.terminate().success());

    let spans = collector.trace(answer.header("audit-id").unwrap());
    assert_eq!(spans.len(), collector.spans().len());
    assert_eq!(
        outline(&spans),
        [
            "POST /apis/notes.example.com/v1/namespaces/{:namespace}/notes",
            " kube-crisp.create",
            "  kube-crisp.sql.transaction",
            "   kube-crisp.acquire",
            "   kube-crisp.sql.exec",
            "   kube-crisp.sql.query",
        ]
    );
    assert_eq!((&spans[0].trace_id, &spans[0].parent_span_id), (&vec![0xab; 16], &vec![0xcd; 8]));
    assert_eq!(attribute(&spans[0], "http.response.status_code"), 201);
    assert_eq!(attribute(&spans[3], "kube_crisp.concurrency_limit"), 5);
    for (index, key, value) in [
        (1, "kube_crisp.projection", "notes"),
        (1, "kube_crisp.resource", "notes.notes.example.com"),
        (1, "kube_crisp.verb", "create"),
        (2, "db.statement", INSERT),
        (4, "db.system", "postgres"),
        (4, "db.statement", INSERT),
    ] {
        assert_eq!(attribute(&spans[index], key), value);
    }
    assert!(
        attribute(&spans[5], "kube_crisp.datasource").as_str().unwrap().starts_with("postgres#")
    );
}

#[test]
fn a_collector_that_is_away_costs_no_request() {
    let desk = Desk::new();
    desk.write(
        "tracing",
        &configuration(&format!("unix://{}/absent", desk.folder().display()), 1_000_000),
    );
    let server =
        desk.serve().path("--tracing-config-file", desk.folder().join("tracing")).standalone();
    assert_eq!(server.client.get(TICKETS).status, 200);
    server.process.wait_for_line(&["cannot deliver spans", "absent"]);
    assert_eq!(server.client.get(TICKETS).status, 200);
    let log = server.process.terminate().stderr;
    assert_eq!(log.matches("cannot deliver spans").count(), 1, "{log}");
}
