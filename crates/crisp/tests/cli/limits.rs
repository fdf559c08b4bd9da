//! Input that is too much, and clients and databases that are too slow.

mod input;
mod stalls;

use std::fs;

use crisp_testbed::{Client, Database, Response};
use serde_json::{Value, json};

use crate::support::{Serve, Standalone};

/// The notes in SQLite.
const NOTES: &str = "/apis/sqlite.example.com/v1/notes";

/// Serves a table of notes from each database, in the group `<driver>.example.com`.
struct Notes {
    server: Standalone,
    _folder: tempfile::TempDir,
}

impl Notes {
    /// A new table, with the note `first`.
    fn create_table(database: Database) -> Database {
        database.execute("create table notes (ref text primary key, body text)");
        database.execute("insert into notes values ('first', '{}')");
        database
    }

    /// `sources` are drivers with their DSNs. No request times out within a test.
    fn serve(sources: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut serve = Serve::new(folder.path()).arg("--request-timeout=1h");
        for (driver, dsn) in sources {
            let projection = include_str!("limits/notes.yaml").replace("$DRIVER", driver);
            fs::write(folder.path().join(format!("{driver}.yaml")), projection).unwrap();
            serve = serve.dsn(&format!("{}_DSN", driver.to_uppercase()), dsn);
        }
        Self { server: serve.standalone(), _folder: folder }
    }
}

fn note(name: &str, spec: &Value) -> Value {
    json!({"apiVersion": "sqlite.example.com/v1", "kind": "Note", "metadata": {"name": name}, "spec": spec})
}

fn create(client: &Client, name: &str) -> Response {
    client.request("POST", NOTES).json(&note(name, &json!({}))).send()
}
