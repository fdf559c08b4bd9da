//! A table with a journal.

mod application;
mod changes;
mod installation;
mod metadata;
mod migrations;
mod races;

use std::time::Duration;

use crisp_api::document;
use crisp_projection::derive::derive;
use crisp_projection::journal::Journal;
use crisp_projection::journal::ddl::Triggers;
use crisp_sql::{Call, Drivers, Lease, PoolOptions, Pools, Transaction};
use crisp_store::*;
use crisp_testbed::Database;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::incremental::acme;
use crate::support::*;

/// The changes to the projection, with `more` merged in.
fn journalled(more: &Value) -> Value {
    let mut changes =
        document::read_value(include_bytes!("fixtures/journalled.yaml")).unwrap().value;
    // Key by key, since a merge would drop the nulls.
    for (section, more) in more.as_object().unwrap() {
        more.as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| changes[section][key] = value.clone());
    }
    changes
}

fn soon() -> Instant {
    Instant::now() + Duration::from_mins(1)
}

fn pool(desk: &Desk) -> crisp_sql::Pool {
    let dsn = desk.declare("", json!({})).definition.unwrap().dsn;
    Pools::new(Drivers::built_in())
        .open(desk.database.driver(), &dsn, PoolOptions::default())
        .unwrap()
}

async fn journal(desk: &Desk, more: &Value) -> Journal {
    let (projection, pool) =
        (desk.declare("tickets", journalled(more)).definition.unwrap().projection, pool(desk));
    let relation =
        pool.relation(&projection.spec.table.as_ref().unwrap().name, soon()).await.unwrap();
    derive(&projection, &relation, &pool.dialect()).unwrap().layout.journal.unwrap()
}

async fn install(desk: &Desk, more: &Value, triggers: Triggers) {
    let journal = journal(desk, more).await;
    desk.database.execute(&(journal.shared_ddl() + &journal.install_ddl(triggers)));
}

async fn serve(desk: &Desk, more: &Value) {
    install(desk, more, Triggers::AbsentOrSound).await;
    desk.serve(journalled(more)).await;
}

async fn open(database: Database) -> Desk {
    let desk = Desk::unserved(database);
    if desk.database.driver() == "sqlite" {
        desk.database.execute("pragma journal_mode = wal");
    }
    serve(&desk, &json!({})).await;
    desk
}

/// As after a restart, which leaves nothing in memory.
async fn reload(desk: &Desk, more: &Value) -> Outcome {
    desk.catalogue.sync(Vec::new()).await;
    desk.load(journalled(more)).await
}

async fn object(desk: &Desk, name: &str) -> Value {
    parse(desk.get("acme", name).await.unwrap().encoded())
}

fn version(object: &Value) -> i64 {
    object["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap()
}

async fn list_version(desk: &Desk) -> WatchStart {
    WatchStart::After(desk.list(acme()).await.unwrap().1.resource_version)
}

async fn watch(desk: &Desk, selection: Selection) -> Watcher {
    desk.watch(selection, list_version(desk).await).await.unwrap()
}

fn set(name: &str, assignment: &str) -> String {
    format!("update tickets set {assignment} where team = 'acme' and ref = '{name}';")
}

fn insert(name: &str) -> String {
    format!("insert into tickets (team, ref, topic) values ('acme', '{name}', 'new');")
}

/// An application's transaction that has run `sql` and is still open.
async fn begin(desk: &Desk, sql: &str) -> Lease {
    begin_as(desk, Transaction::Serializable, sql).await
}

async fn begin_as(desk: &Desk, transaction: Transaction, sql: &str) -> Lease {
    let mut lease = pool(desk).acquire(soon()).await.unwrap();
    lease.begin(transaction, soon()).await.unwrap();
    lease.execute(call(sql)).await.unwrap();
    lease
}

fn call(sql: &str) -> Call<'_> {
    Call::new(sql, &[], soon())
}
