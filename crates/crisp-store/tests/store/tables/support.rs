//! One table at a time, served from any database.

use std::sync::Arc;
use std::time::Duration;

use crisp_api::{Object, Patch, UserInfo, document};
use crisp_projection::derive::derive;
use crisp_sql::{Drivers, Dsn, PoolOptions, Pools};
use crisp_store::*;
use crisp_testbed::Database;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::support::{key, parse, select};

pub(super) struct Tables {
    pub database: Database,
    pub dsn: String,
    pub catalogue: Arc<Catalogue>,
    pub caller: Arc<UserInfo>,
}

pub(super) fn merge(value: Value, patch: &Value) -> Value {
    Patch::merge(patch.clone()).unwrap().apply(value).unwrap()
}

/// The spec of the tickets, with `changes` merged into its `table`.
pub(super) fn tickets(changes: &Value) -> Value {
    let table = document::read_value(include_bytes!("tickets.yaml")).unwrap().value;
    json!({"table": merge(table, changes), "resource": {"scope": "Namespaced"}})
}

pub(super) fn names(objects: &[Value]) -> Vec<&str> {
    objects.iter().map(|object| object["metadata"]["name"].as_str().unwrap()).collect()
}

/// The field and the text of the one cause of a 422.
#[track_caller]
pub(super) fn invalid<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    match result {
        Err(error @ Error::Invalid(_)) => error.to_string(),
        other => panic!("not invalid: {other:?}"),
    }
}

impl Tables {
    /// The session's time zone is not UTC, where it can have one.
    pub(super) fn new(database: Database) -> Self {
        let (tables, dsn) = match database.driver() {
            "postgres" => {
                let name = database.name();
                database.execute(&format!("alter database {name} set timezone = 'Asia/Kathmandu'"));
                (include_str!("postgres.sql"), database.dsn())
            }
            "mysql" => (include_str!("mysql.sql"), database.dsn_with("time_zone=%27%2B05:45%27")),
            _ => (include_str!("sqlite.sql"), database.dsn()),
        };
        database.execute(tables);
        let options = CatalogueOptions {
            max_open_connections: 2,
            group_suffixes: Vec::new(),
            is_standalone: true,
        };
        let catalogue = Catalogue::new(Pools::new(Drivers::built_in()), options);
        Self { database, dsn, catalogue, caller: Arc::default() }
    }

    fn manifest(&self, spec: &Value) -> Value {
        let source = json!({
            "driver": self.database.driver(),
            "preparedStatements": self.database.allows_prepared_statements(),
            "secretRef": {"name": "db", "namespace": "crisp"},
        });
        let resource = json!({"group": "t.example.com", "version": "v1", "kind": "Row", "plural": "rows", "scope": "Cluster"});
        let spec = merge(json!({"dataSource": source, "resource": resource}), spec);
        json!({"metadata": {"name": "rows"}, "spec": spec})
    }

    pub(super) async fn load(&self, spec: &Value) -> Outcome {
        let projection = serde_json::from_value(self.manifest(spec)).unwrap();
        let definition = Ok(Definition { projection, dsn: Dsn::new(&self.dsn), read_dsn: None });
        self.catalogue.sync(vec![Declaration { name: "rows".into(), definition }]).await.remove(0)
    }

    pub(super) async fn serve(&self, spec: &Value) -> Outcome {
        let outcome = self.load(spec).await;
        assert_eq!(
            (outcome.state, &outcome.refusals, &outcome.unreachable),
            (State::Serving, &vec![], &None)
        );
        outcome
    }

    /// All that is said against `spec`.
    pub(super) async fn refusals(&self, spec: &Value) -> String {
        self.load(spec).await.refusals.iter().map(|refusal| format!("{refusal}\n")).collect()
    }

    /// The same spec with SQL and a mapping in place of its table.
    pub(super) async fn written_out(&self, spec: &Value) -> Value {
        let (driver, dsn) = (self.database.driver(), Dsn::new(&self.dsn));
        let pool = self.catalogue.pools().open(driver, &dsn, PoolOptions::default()).unwrap();
        let (name, deadline) =
            (spec["table"]["name"].as_str().unwrap(), Instant::now() + Duration::from_mins(1));
        let relation = pool.relation(name, deadline).await.unwrap();
        let projection = serde_json::from_value(self.manifest(spec)).unwrap();
        let derived = derive(&projection, &relation, &pool.dialect()).unwrap();
        merge(merge(spec.clone(), &json!({"table": null})), &derived.written_out())
    }

    pub(super) fn rows(&self) -> Resource {
        self.catalogue.served().find("t.example.com", "v1", "rows").unwrap().clone()
    }

    pub(super) async fn get(&self, namespace: &str, name: &str) -> Result<Value, Error> {
        Ok(parse(self.rows().get(&key(namespace, name), &self.caller).await?.encoded()))
    }

    pub(super) async fn page(&self, request: ListRequest) -> Result<(Vec<Value>, ListMeta), Error> {
        let mut json = b"[".to_vec();
        let meta = self.rows().list(request, &self.caller, Shape::Object, &mut json).await?;
        crisp_api::json::close(&mut json, b']');
        Ok((serde_json::from_slice(&json).unwrap(), meta))
    }

    /// Lists one row at a time. Each page must be full, which shows that the database did the selecting.
    pub(super) async fn list(
        &self,
        namespace: Option<&str>,
        labels: &str,
        fields: &str,
    ) -> Vec<Value> {
        let (selection, mut all) = (select(namespace, labels, fields), Vec::new());
        let mut request = ListRequest { selection, limit: Some(1), ..ListRequest::default() };
        loop {
            let (page, meta) = self.page(request.clone()).await.unwrap();
            assert_eq!(meta.warnings, [""; 0]);
            let is_empty_list = all.is_empty() && meta.continue_token.is_none();
            assert!(!page.is_empty() || is_empty_list, "an empty page for {labels} {fields}");
            all.extend(page);
            request.continue_token = meta.continue_token;
            if request.continue_token.is_none() {
                return all;
            }
        }
    }

    /// With an empty name, as for `generateName`.
    pub(super) async fn create(
        &self,
        namespace: &str,
        name: &str,
        spec: Value,
    ) -> Result<Value, Error> {
        let metadata = json!({"namespace": namespace, "name": if name.is_empty() { "row-x7k2p" } else { name }});
        let object = json!({"apiVersion": "t.example.com/v1", "kind": "Row", "metadata": metadata, "spec": spec});
        let options =
            WriteOptions { name_is_generated: name.is_empty(), ..WriteOptions::new(&self.caller) };
        Ok(parse(
            &self.rows().create(Object::decode(object).unwrap().object, options).await?.object,
        ))
    }

    pub(super) async fn patch(
        &self,
        namespace: &str,
        name: &str,
        patch: Value,
    ) -> Result<Value, Error> {
        let rows = self.rows();
        let current = rows.get(&key(namespace, name), &self.caller).await?;
        let object = Object::decode(merge(parse(current.encoded()), &patch)).unwrap().object;
        Ok(parse(&rows.update(&current, object, WriteOptions::new(&self.caller)).await?.object))
    }

    pub(super) async fn delete(&self, namespace: &str, name: &str) -> Result<(), Error> {
        let current = self.rows().get(&key(namespace, name), &self.caller).await?;
        self.rows().delete(&current, WriteOptions::new(&self.caller)).await
    }
}
