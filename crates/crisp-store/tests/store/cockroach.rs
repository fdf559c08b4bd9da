//! The `cockroach` driver, with PostgreSQL standing in for CockroachDB.

use crisp_store::WatchStart;
use crisp_testbed::Postgres;
use serde_json::json;

use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn writes_are_stored_and_watched() {
    let Some(server) = Postgres::shared() else { return };
    let desk = Desk::open(server.database(), json!({"dataSource": {"driver": "cockroach"}})).await;
    let mut watcher =
        desk.watch(select(Some("acme"), "", "metadata.name=new"), WatchStart::Now).await.unwrap();
    desk.create("new", json!({"topic": "first"})).await.unwrap();
    watcher.expect(&["ADDED acme/new"]).await;
    desk.patch("new", json!({"spec": {"topic": "second"}})).await.unwrap();
    watcher.expect(&["MODIFIED acme/new"]).await;
    assert_eq!(desk.value("select topic from tickets where ref = 'new'"), "second");
    desk.delete("new").await.unwrap();
    watcher.expect(&["DELETED acme/new"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn notifications_are_refused() {
    let Some(server) = Postgres::shared() else { return };
    let changes =
        json!({"dataSource": {"driver": "cockroach"}, "watch": {"notify": {"channel": "tickets"}}});
    let refusals = format!("{:?}", Desk::unserved(server.database()).load(changes).await.refusals);
    assert!(refusals.contains("notify") && refusals.contains("cockroach"), "{refusals}");
}
