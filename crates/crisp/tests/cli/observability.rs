//! Metrics, traces, audit events and the log.

mod audit;
mod in_cluster;
mod metrics;
mod receiver;
mod scrape;
mod traces;

use std::fs;

use crisp_testbed::{Client, Database, Postgres, Response};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Desk, Serve, TICKETS};

const PROJECTION: &str = include_str!("observability/notes.yaml");
const NOTES: &str = "/apis/notes.example.com/v1/namespaces/red/notes";
const INSERT: &str = "insert into notes (team, ref, topic) values ($1, $2, $3)";

/// Is bound in SQL, and must show nowhere.
const SECRET: &str = "classified";

/// A PostgreSQL table with no rows, and a folder with its projection.
struct Notes {
    database: Database,
    folder: TempDir,
}

impl Notes {
    fn new() -> Option<Self> {
        let (database, folder) = (Postgres::shared()?.database(), tempfile::tempdir().unwrap());
        database.execute(include_str!("observability/notes.sql"));
        let notes = Self { database, folder };
        notes.write("notes.yaml", PROJECTION);
        Some(notes)
    }

    /// Returns the file's path.
    fn write(&self, file: &str, text: &str) -> String {
        let (draft, path) = (self.folder.path().join("draft"), self.folder.path().join(file));
        fs::write(&draft, text).unwrap();
        fs::rename(draft, &path).unwrap();
        path.display().to_string()
    }

    fn serve(&self) -> Serve {
        Serve::new(self.folder.path()).dsn("NOTES_DSN", &self.database.dsn())
    }
}

fn note(name: &str, topic: &str) -> Value {
    json!({"apiVersion": "notes.example.com/v1", "kind": "Note", "metadata": {"name": name}, "spec": {"topic": topic}})
}

fn create(client: &Client, name: &str, topic: &str) -> Response {
    client.request("POST", NOTES).json(&note(name, topic)).send()
}

fn patch(client: &Client, name: &str, topic: &str) -> Response {
    let request = client.request("PATCH", &format!("{NOTES}/{name}"));
    let patch = json!({"spec": {"topic": topic}}).to_string();
    request.header("Content-Type", "application/merge-patch+json").body(patch).send()
}

fn json_lines(text: &str) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}"));
    text.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(parse).collect()
}

#[test]
fn each_line_of_a_json_log_is_an_object_even_the_last_words() {
    let desk = Desk::new();
    let serve = desk.serve().arg("--logging-format=json").arg("-v=4");
    let server = serve.standalone();
    server.client.get(&format!("{TICKETS}/a%22%0Ab"));
    let lines = json_lines(&server.process.terminate().stderr);
    let request = lines.iter().find(|line| line["msg"] == "request").unwrap();
    assert_eq!(
        (&request["code"], &request["v"], &request["user"]),
        (&json!(404), &json!(4), &json!("crisp-admin"))
    );
    assert!(lines.iter().all(|line| line["ts"].as_f64().unwrap() > 1e12));

    let last = json_lines(&serve.arg("--projection-dir=").refused()).pop().unwrap();
    assert_eq!((&last["level"], &last["v"]), (&json!("error"), &Value::Null));
    assert!(last["msg"].as_str().unwrap().contains("pass --projection-dir"), "{last}");
}

#[test]
fn a_faulty_configuration_stops_the_start_and_names_its_place() {
    let desk = Desk::new();
    let policy = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n- level: Metadata\n";
    desk.write("good", policy);
    desk.write("bad", &format!("{policy}  verb: [get]\n"));
    let with = |flag, file| desk.serve().path(flag, desk.folder().join(file));
    let audited =
        |flag, file| with(flag, file).path("--audit-policy-file", desk.folder().join("good"));
    for (serve, expected) in [
        (with("--audit-policy-file", "bad"), "rules[0].verb: unknown field"),
        (with("--audit-policy-file", "missing"), "cannot read"),
        (with("--tracing-config-file", "good"), "kind: write TracingConfiguration"),
        (audited("--audit-log-path", "good/audit.log"), "cannot open the audit log"),
        (audited("--audit-webhook-config-file", "missing"), "missing"),
    ] {
        let said = serve.refused();
        assert!(said.contains(expected), "{expected}: {said}");
    }
    let log = desk.serve().arg("--audit-log-path=-").standalone().process.stderr();
    assert!(log.contains("nothing is audited: there is no --audit-policy-file"), "{log}");
}
