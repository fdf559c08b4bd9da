//! Incremental polls, tombstones, resyncs, notify, and resumes from the database.

use crisp_api::document;
use crisp_store::*;
use crisp_testbed::{Database, Postgres};
use serde_json::{Value, json};

use crate::support::*;

on_every_database!(
    changes_and_tombstones_arrive_in_the_order_of_their_versions,
    a_tombstone_of_an_earlier_row_deletes_nothing,
    a_resync_finds_a_late_commit_and_rows_that_share_a_version,
    a_write_does_not_move_the_mark_past_unread_changes,
    a_write_is_sent_after_older_changes_that_no_poll_had_read,
    writes_in_quick_succession_do_not_merge,
    a_row_deleted_while_crisp_was_down_is_replayed,
    a_catch_up_is_in_the_order_of_versions_too,
    tombstones_that_ignore_the_caller_are_not_shown,
    a_replay_keeps_to_the_namespace_and_refuses_the_future,
    a_row_that_becomes_unmappable_is_deleted,
    a_poll_that_needs_a_since_is_reported,
);

pub(crate) fn acme() -> Selection {
    select(Some("acme"), "", "")
}

/// The changes to the projection, with `watch` merged into its own.
fn incremental(watch: &Value) -> Value {
    let mut changes =
        document::read_value(include_bytes!("fixtures/incremental.yaml")).unwrap().value;
    changes["watch"].as_object_mut().unwrap().extend(watch.as_object().unwrap().clone());
    changes
}

pub(crate) async fn open(database: Database, watch: Value) -> Desk {
    let desk = Desk::unserved(database);
    desk.database.execute("update tickets set version = seq; create table graves as select * from tickets where seq < 0");
    desk.serve(incremental(&watch)).await;
    desk
}

/// Deletes one of acme's tickets, and leaves its tombstone at `version`.
fn bury(name: &str, version: u32) -> String {
    let row = format!("where team = 'acme' and ref = '{name}'");
    format!(
        "update tickets set version = {version} {row}; insert into graves select * from tickets {row}; delete from tickets {row};"
    )
}

pub(crate) fn touch(name: &str, version: u32) -> String {
    format!(
        "update tickets set version = {version}, priority = {version} where team = 'acme' and ref = '{name}';"
    )
}

async fn changes_and_tombstones_arrive_in_the_order_of_their_versions(database: Database) {
    let desk = open(database, json!({})).await;
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.database.execute(&format!(
        "begin; {}{}{} commit",
        touch("t-3", 10),
        bury("t-2", 11),
        touch("t-1", 1_000_012)
    ));
    watcher.expect(&["MODIFIED acme/t-3"]).await;
    let (kind, tombstone) = watcher.next().await;
    assert_eq!((kind, &tombstone["metadata"]["resourceVersion"]), ("DELETED", &json!("11")));
    watcher.expect(&["MODIFIED acme/t-1"]).await;

    // Below the mark, and so unseen: the polls are incremental indeed.
    desk.database.execute(&format!(
        "begin; {}{} commit",
        touch("t-3", 12),
        touch("t-1", 1_000_013)
    ));
    watcher.expect(&["MODIFIED acme/t-1"]).await;
}

async fn a_tombstone_of_an_earlier_row_deletes_nothing(database: Database) {
    let desk = open(database, json!({})).await;
    let names_only =
        json!({"sql": "select team, ref from graves where version > :since + 0 * version"});
    for (base, watch) in [(10, json!({})), (20, json!({"deletedQuery": names_only}))] {
        desk.serve(incremental(&watch)).await;
        let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
        let again = format!(
            "insert into tickets (team, ref, topic, version) values ('acme', 't-1', 'again', {});",
            base
        );
        desk.database.execute(&format!("begin; {}{again} commit", bury("t-1", base)));
        watcher.expect(&["MODIFIED acme/t-1"]).await;
        let name = format!("t-{}", 1 + base / 10);
        desk.database.execute(&format!("begin; {} commit", bury(&name, base + 2)));
        watcher.expect(&[&format!("DELETED acme/{name}")]).await;
    }
}

async fn a_resync_finds_a_late_commit_and_rows_that_share_a_version(database: Database) {
    let desk = open(database, json!({"fullResyncInterval": "200ms"})).await;
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.database.execute(&touch("t-1", 20));
    watcher.expect(&["MODIFIED acme/t-1"]).await;
    desk.database.execute(&touch("t-2", 19));
    watcher.expect(&["MODIFIED acme/t-2"]).await;

    let rows: Vec<_> =
        (0..1000).map(|number| format!("('acme', 'n-{number}', 'bulk', 20)")).collect();
    desk.database.execute(&format!(
        "insert into tickets (team, ref, topic, version) values {}",
        rows.join(", ")
    ));
    for _ in &rows {
        assert_eq!(watcher.next().await.0, "ADDED");
    }
}

async fn a_write_does_not_move_the_mark_past_unread_changes(database: Database) {
    let desk = open(database, json!({"deletedQuery": null, "fullResyncInterval": "1h"})).await;
    desk.catalogue.set_leader(false);
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.database.execute(&touch("t-2", 10));
    desk.patch("t-1", json!({"spec": {"priority": 9}})).await.unwrap();
    watcher.expect(&["MODIFIED acme/t-1"]).await;
    desk.catalogue.set_leader(true);
    watcher.expect(&["MODIFIED acme/t-2"]).await;
}

/// Or a client that resumed from the write's version, on another replica, would never get them.
async fn a_write_is_sent_after_older_changes_that_no_poll_had_read(database: Database) {
    let desk = open(database, json!({"pollInterval": "1h"})).await;
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.database.execute(&[touch("t-2", 10), bury("t-3", 11)].concat());
    desk.patch("t-1", json!({"spec": {"priority": 9}})).await.unwrap();
    watcher.expect(&["MODIFIED acme/t-2", "DELETED acme/t-3", "MODIFIED acme/t-1"]).await;

    let bookmark = WatchStart::After(watcher.bookmark.clone());
    drop(watcher);
    desk.database.execute(&touch("t-2", 150));
    desk.patch("t-1", json!({"spec": {"priority": 8}})).await.unwrap();
    let mut resumed = desk.watch(acme(), bookmark).await.unwrap();
    resumed.expect(&["MODIFIED acme/t-2", "MODIFIED acme/t-1"]).await;
}

async fn writes_in_quick_succession_do_not_merge(database: Database) {
    let desk = open(database, json!({"pollInterval": "1h"})).await;
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    for priority in 10..30 {
        desk.patch("t-1", json!({"spec": {"priority": priority}})).await.unwrap();
    }
    desk.delete("t-1").await.unwrap();
    for priority in 10..30 {
        assert_eq!(watcher.next().await.1["spec"]["priority"], priority);
    }
    watcher.expect(&["DELETED acme/t-1"]).await;
}

async fn a_row_deleted_while_crisp_was_down_is_replayed(database: Database) {
    let desk = open(database, json!({})).await;
    desk.catalogue.sync(Vec::new()).await;
    // The client got t-1 at version 10, and not yet t-3, which shares it.
    desk.database.execute(&[touch("t-1", 10), touch("t-3", 10), bury("t-2", 11)].concat());
    desk.serve(incremental(&json!({}))).await;
    let mut watcher = desk.watch(acme(), WatchStart::After("10".to_owned())).await.unwrap();
    watcher.expect(&["MODIFIED acme/t-1", "MODIFIED acme/t-3", "DELETED acme/t-2"]).await;
}

async fn a_replay_keeps_to_the_namespace_and_refuses_the_future(database: Database) {
    let desk = open(database, json!({})).await;
    let gold = || select(Some("acme"), "tier=gold", "");
    let mut watcher = desk.watch(gold(), WatchStart::After("1".to_owned())).await.unwrap();
    desk.database.execute(&touch("t-1", 10));
    watcher
        .expect(&["MODIFIED acme/t-1", "DELETED acme/t-2", "DELETED acme/t-3", "MODIFIED acme/t-1"])
        .await;
    desk.database.execute(&bury("t-2", 9));
    for version in ["11", "yesterday", "4611686018427387905"] {
        assert!(
            matches!(
                desk.watch(gold(), WatchStart::After(version.to_owned())).await,
                Err(Error::Expired(_))
            ),
            "{version}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_notification_starts_a_poll_while_someone_watches() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk =
        open(postgres.database(), json!({"pollInterval": "1h", "notify": {"channel": "Tickets"}}))
            .await;
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    for version in [10, 11] {
        desk.database
            .execute(&format!("{} select pg_notify('Tickets', '')", touch("t-1", version)));
        watcher.expect(&["MODIFIED acme/t-1"]).await;
    }
}

async fn a_catch_up_is_in_the_order_of_versions_too(database: Database) {
    let desk = open(database, json!({})).await;
    let listed = desk.list(acme()).await.unwrap().1.resource_version;
    desk.database.execute(&[touch("t-3", 10), touch("t-1", 11)].concat());
    let mut watcher = desk.watch(acme(), WatchStart::After(listed)).await.unwrap();
    watcher.expect(&["MODIFIED acme/t-3", "MODIFIED acme/t-1"]).await;
}

async fn tombstones_that_ignore_the_caller_are_not_shown(database: Database) {
    let desk = open(database, json!({})).await;
    let own = json!({"sql": "select * from tickets where team = :user"});
    let mut changes = incremental(&json!({"query": own}));
    changes["queries"]["list"] = own;
    desk.serve(changes).await;
    assert!(matches!(
        desk.watch(Selection::default(), WatchStart::After("1".to_owned())).await,
        Err(Error::Expired(_))
    ));
}

async fn a_row_that_becomes_unmappable_is_deleted(database: Database) {
    let desk = open(database, json!({})).await;
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.database.execute(
        "update tickets set tier = 'no label', version = 11 where team = 'acme' and ref = 't-2';
         insert into tickets (team, ref, topic, version) values ('acme', 'No Name', 'x', 12)",
    );
    watcher.expect(&["DELETED acme/t-2"]).await;
    let mut resumed = desk.watch(acme(), WatchStart::After("10".to_owned())).await.unwrap();
    desk.database.execute(&touch("t-1", 13));
    resumed.expect(&["DELETED acme/t-2", "MODIFIED acme/t-1"]).await;
}

async fn a_poll_that_needs_a_since_is_reported(database: Database) {
    let query = json!({"sql": "select * from tickets where version > :since + 0 * version"});
    let desk = open(database, json!({"query": query})).await;
    let start = WatchStart::Initial { fresh: false, end_with_bookmark: false };
    let watch = desk.watch(acme(), start).await;
    assert!(matches!(watch, Err(Error::Projection(message)) if message.contains("NULL")));
}

/// The tombstones' table may lack the policy that hides the rows.
#[tokio::test(flavor = "multi_thread")]
async fn tombstones_are_not_replayed_under_a_callers_session_variables() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = open(postgres.database(), json!({})).await;
    let mut changes = incremental(&json!({}));
    changes["dataSource"] =
        json!({"sessionVariables": [{"name": "desk.team", "from": "RequestUser"}]});
    desk.serve(changes).await;
    let watch = desk.watch(acme(), WatchStart::After("1".to_owned())).await;
    assert!(matches!(watch, Err(Error::Expired(_))));
}
