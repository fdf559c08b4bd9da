//! A help desk's tickets, served from any database.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crisp_api::{FieldSelector, LabelSelector, Object, Patch, UserInfo, document};
use crisp_sql::{Drivers, Dsn, Pools};
use crisp_store::*;
use crisp_testbed::Database;
use serde_json::{Value, json};

/// Makes a test of each named `async fn(Database)`, for each database.
macro_rules! on_every_database {
    ($($test:ident),* $(,)?) => {
        on_every_database!(@ postgres, crisp_testbed::Postgres::shared().map(|server| server.database()), $($test)*);
        on_every_database!(@ mysql, crisp_testbed::MySql::shared().map(|server| server.database()), $($test)*);
        on_every_database!(@ pgbouncer, crisp_testbed::PgBouncer::shared().map(|pooler| pooler.database()), $($test)*);
        on_every_database!(@ mariadb, crisp_testbed::MariaDb::shared().map(|server| server.database()), $($test)*);
        on_every_database!(@ sqlite, Some(crisp_testbed::Database::sqlite()), $($test)*);
    };
    (@ $driver:ident, $database:expr, $($test:ident)*) => {
        mod $driver {
            $(#[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                if let Some(database) = $database {
                    let is_pooled = !database.allows_prepared_statements();
                    super::$test(database).await;
                    if is_pooled {
                        crate::support::let_tasks_end().await;
                    }
                }
            })*
        }
    };
}

/// PgBouncer 1.18 crashes if a client hangs up during a cancellation, as the end of a runtime would.
pub(crate) async fn let_tasks_end() {
    let runtime = tokio::runtime::Handle::current().metrics();
    let ended = async {
        while runtime.num_alive_tasks() > 0 {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    // What is left by then is idle.
    drop(tokio::time::timeout(Duration::from_secs(1), ended).await);
}

pub(crate) struct Desk {
    pub database: Database,
    pub catalogue: Arc<Catalogue>,
    pub caller: Arc<UserInfo>,
}

pub(crate) fn key(namespace: &str, name: &str) -> Key {
    Key { namespace: namespace.to_owned(), name: name.to_owned() }
}

pub(crate) fn select(namespace: Option<&str>, labels: &str, fields: &str) -> Selection {
    let (labels, fields) =
        (LabelSelector::parse(labels).unwrap(), FieldSelector::parse(fields).unwrap());
    Selection { namespace: namespace.map(str::to_owned), labels, fields }
}

pub(crate) fn parse(object: &EncodedObject) -> Value {
    serde_json::from_slice(object.json()).unwrap()
}

pub(crate) fn ticket(name: &str, spec: &Value) -> Object {
    let metadata = json!({"namespace": "acme", "name": name, "uid": "ignored"});
    Object::decode(json!({"apiVersion": "desk.example.com/v1", "kind": "Ticket", "metadata": metadata, "spec": spec})).unwrap().object
}

/// `namespace/name` of each object.
pub(crate) fn names(objects: &[Value]) -> Vec<String> {
    let text = |object: &Value, field: &str| {
        object["metadata"][field].as_str().unwrap_or_default().to_owned()
    };
    objects
        .iter()
        .map(|object| format!("{}/{}", text(object, "namespace"), text(object, "name")))
        .collect()
}

pub(crate) fn merge(value: Value, patch: &Value) -> Value {
    Patch::merge(patch.clone()).unwrap().apply(value).unwrap()
}

impl Desk {
    /// The tables and their rows, with nothing served.
    pub(crate) fn unserved(database: Database) -> Self {
        database.execute(match database.driver() {
            "postgres" => concat!(
                "set time zone 'UTC';",
                include_str!("fixtures/postgres.sql"),
                include_str!("fixtures/rows.sql")
            ),
            "mysql" => {
                concat!(include_str!("fixtures/mysql.sql"), include_str!("fixtures/rows.sql"))
            }
            _ => concat!(include_str!("fixtures/sqlite.sql"), include_str!("fixtures/rows.sql")),
        });
        let options = CatalogueOptions {
            max_open_connections: 4,
            group_suffixes: Vec::new(),
            is_standalone: true,
        };
        let caller = Arc::new(UserInfo { name: "acme".to_owned(), ..UserInfo::default() });
        Self {
            database,
            catalogue: Catalogue::new(Pools::new(Drivers::built_in()), options),
            caller,
        }
    }

    /// Serves the tickets, with `changes` merged into the projection's spec.
    pub(crate) async fn open(database: Database, changes: Value) -> Self {
        let desk = Self::unserved(database);
        desk.serve(changes).await;
        desk
    }

    pub(crate) async fn serve(&self, changes: Value) {
        let outcome = self.load(changes).await;
        assert_eq!((outcome.state, outcome.refusals), (State::Serving, vec![]));
    }

    pub(crate) async fn load(&self, changes: Value) -> Outcome {
        self.catalogue.sync(vec![self.declare("tickets", changes)]).await.remove(0)
    }

    pub(crate) fn declare(&self, name: &str, changes: Value) -> Declaration {
        let projection =
            document::read_value(include_bytes!("fixtures/tickets.yaml")).unwrap().value;
        let prepared = self.database.allows_prepared_statements();
        let source = json!({"driver": self.database.driver(), "preparedStatements": prepared});
        let driver = json!({"metadata": {"name": name}, "spec": {"dataSource": source}});
        let projection =
            serde_json::from_value(merge(merge(projection, &driver), &json!({"spec": changes})))
                .unwrap();
        let dsn = match self.database.driver() {
            "sqlite" => self.database.dsn_with("_pragma=foreign_keys(1)"),
            _ => self.database.dsn(),
        };
        Declaration {
            name: name.to_owned(),
            definition: Ok(Definition { projection, dsn: Dsn::new(dsn), read_dsn: None }),
        }
    }

    pub(crate) fn tickets(&self) -> Resource {
        self.catalogue.served().find("desk.example.com", "v1", "tickets").unwrap().clone()
    }

    pub(crate) fn options(&self) -> WriteOptions<'_> {
        WriteOptions::new(&self.caller)
    }

    pub(crate) async fn get(&self, namespace: &str, name: &str) -> Result<Stored, Error> {
        self.tickets().get(&key(namespace, name), &self.caller).await
    }

    pub(crate) async fn page(
        &self,
        request: ListRequest,
        shape: Shape,
    ) -> Result<(Vec<Value>, ListMeta), Error> {
        let mut json = b"[".to_vec();
        let meta = self.tickets().list(request, &self.caller, shape, &mut json).await?;
        crisp_api::json::close(&mut json, b']');
        Ok((serde_json::from_slice(&json).unwrap(), meta))
    }

    pub(crate) async fn list(&self, selection: Selection) -> Result<(Vec<Value>, ListMeta), Error> {
        self.page(ListRequest { selection, ..ListRequest::default() }, Shape::Object).await
    }

    pub(crate) async fn create(&self, name: &str, spec: Value) -> Result<Written, Error> {
        self.tickets().create(ticket(name, &spec), self.options()).await
    }

    /// One attempt to merge `patch` into `current`.
    pub(crate) async fn change(
        &self,
        current: &Stored,
        patch: Value,
        options: WriteOptions<'_>,
    ) -> Result<Written, Error> {
        let object = merge(self.tickets().object(current).unwrap().to_value(), &patch);
        self.tickets().update(current, Object::decode(object).unwrap().object, options).await
    }

    pub(crate) async fn patch(&self, name: &str, patch: Value) -> Result<Written, Error> {
        self.change(&self.get("acme", name).await?, patch, self.options()).await
    }

    pub(crate) async fn delete(&self, name: &str) -> Result<(), Error> {
        self.tickets().delete(&self.get("acme", name).await?, self.options()).await
    }

    pub(crate) async fn watch(
        &self,
        selection: Selection,
        start: WatchStart,
    ) -> Result<Watcher, Error> {
        let watch = self
            .tickets()
            .watch(WatchRequest { selection, start, allow_bookmarks: true }, &self.caller)
            .await?;
        Ok(Watcher { watch, unread: VecDeque::new(), bookmark: String::new() })
    }

    /// The one value that a query gives.
    pub(crate) fn value(&self, sql: &str) -> String {
        self.database.query(sql).remove(0).remove(0)
    }
}

pub(crate) struct Watcher {
    pub watch: Watch,
    unread: VecDeque<(&'static str, Value)>,
    /// The last one received, which covers every event received.
    pub bookmark: String,
}

impl Watcher {
    pub(crate) async fn next(&mut self) -> (&'static str, Value) {
        while self.unread.is_empty() {
            let events = tokio::time::timeout(Duration::from_mins(1), self.watch.next()).await;
            for event in events.unwrap().unwrap().unwrap() {
                match event {
                    WatchEvent::Added(object) => self.unread.push_back(("ADDED", parse(&object))),
                    WatchEvent::Modified(object) => {
                        self.unread.push_back(("MODIFIED", parse(&object)))
                    }
                    WatchEvent::Deleted(object) => {
                        self.unread.push_back(("DELETED", parse(&object)))
                    }
                    WatchEvent::Bookmark { resource_version, .. } => {
                        self.bookmark = resource_version.to_string()
                    }
                }
            }
        }
        self.unread.pop_front().unwrap()
    }

    /// Asserts the next events, each as `ADDED acme/t-1`.
    pub(crate) async fn expect(&mut self, expected: &[&str]) {
        for (index, wanted) in expected.iter().enumerate() {
            let (kind, object) = self.next().await;
            assert_eq!(
                format!("{kind} {}", names(&[object])[0]),
                *wanted,
                "event {index} of {expected:?}"
            );
        }
    }
}
