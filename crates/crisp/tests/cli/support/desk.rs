//! The smallest thing to serve: a SQLite table of two tickets, and a folder of projections.

use std::fs;
use std::path::Path;

use crisp_testbed::{Database, Response};
use tempfile::TempDir;

use super::Serve;

pub(crate) const TICKETS: &str = "/apis/desk.example.com/v1/tickets";

pub(crate) struct Desk {
    pub(crate) database: Database,
    folder: TempDir,
}

impl Desk {
    /// With the projection `desk-tickets` in `tickets.yaml`.
    pub(crate) fn new() -> Self {
        let database = Database::sqlite();
        database.execute("create table tickets (ref text primary key, topic text)");
        database.execute("insert into tickets values ('t-1', 'printer'), ('t-2', 'login')");
        let desk = Self { database, folder: tempfile::tempdir().unwrap() };
        desk.write("tickets.yaml", &Self::projection("desk"));
        desk
    }

    /// A projection of the table, called `<name>-tickets`, in the group `<name>.example.com`.
    pub(crate) fn projection(name: &str) -> String {
        include_str!("tickets.yaml")
            .replace("name: tickets", &format!("name: {name}-tickets"))
            .replace("desk.example.com", &format!("{name}.example.com"))
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn write(&self, file: &str, text: &str) {
        let draft = self.folder().join("draft");
        fs::write(&draft, text).unwrap();
        fs::rename(draft, self.folder().join(file)).unwrap();
    }

    /// Serves the folder, with the DSN in the environment.
    pub(crate) fn serve(&self) -> Serve {
        Serve::new(self.folder()).dsn("DESK_DSN", &self.database.dsn())
    }
}

/// The names in a list.
#[track_caller]
pub(crate) fn names(list: &Response) -> Vec<String> {
    assert_eq!(list.status, 200, "{list:?}");
    let items = list.json()["items"].take();
    items
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["metadata"]["name"].as_str().unwrap().to_owned())
        .collect()
}
