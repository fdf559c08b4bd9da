//! Watches.

use std::sync::Arc;

use crisp_api::UserInfo;
use crisp_store::*;
use crisp_testbed::Database;
use serde_json::json;

use crate::support::*;

on_every_database!(
    plain_sql_reaches_a_watcher,
    writes_through_the_api_need_no_poll,
    a_watch_from_a_list_gets_just_what_the_list_lacks,
    a_row_that_only_a_list_saw_is_deleted,
    a_row_that_paging_skipped_is_added,
    crossing_a_selector_adds_and_deletes,
    a_bookmark_resumes_until_history_ends,
    one_object_resumes_from_its_own_version,
    callers_see_only_their_own_rows,
    a_poll_that_cannot_work_says_so,
    only_a_changed_projection_ends_its_watches,
    a_write_shows_watchers_only_what_a_list_would,
    a_list_that_ended_elsewhere_is_expired,
    a_follower_polls_once_it_leads,
);

const INSERT: &str = "insert into tickets (team, ref, topic) values ('acme', 't-9', 'new')";

fn acme() -> Selection {
    select(Some("acme"), "", "")
}

fn after(version: &str) -> WatchStart {
    WatchStart::After(version.to_owned())
}

async fn without_polls(database: Database) -> Desk {
    Desk::open(database, json!({"watch": {"pollInterval": "1h"}})).await
}

async fn plain_sql_reaches_a_watcher(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let mut watcher = desk
        .watch(acme(), WatchStart::Initial { fresh: true, end_with_bookmark: false })
        .await
        .unwrap();
    watcher.expect(&["ADDED acme/t-1", "ADDED acme/t-2", "ADDED acme/t-3"]).await;
    for (sql, event) in [
        (INSERT, "ADDED acme/t-9"),
        // It leaves the version alone, and changes another namespace's row too.
        ("update tickets set priority = 9 where ref = 't-1'", "MODIFIED acme/t-1"),
        ("delete from tickets where ref = 't-2'", "DELETED acme/t-2"),
    ] {
        desk.database.execute(sql);
        watcher.expect(&[event]).await;
    }
}

async fn writes_through_the_api_need_no_poll(database: Database) {
    let desk = without_polls(database).await;
    let listed = desk.list(acme()).await.unwrap().1.resource_version;
    let mut live = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.create("t-9", json!({"topic": "new"})).await.unwrap();
    desk.patch("t-9", json!({"spec": {"priority": 1}})).await.unwrap();
    desk.delete("t-9").await.unwrap();
    let events = ["ADDED acme/t-9", "MODIFIED acme/t-9", "DELETED acme/t-9"];
    live.expect(&events).await;
    desk.watch(acme(), after(&listed)).await.unwrap().expect(&events).await;

    let rows = [desk.get("acme", "t-1").await.unwrap()];
    desk.tickets().delete_at_once(&acme(), &rows, desk.options()).await.unwrap();
    live.expect(&["DELETED acme/t-1", "DELETED acme/t-2", "DELETED acme/t-3"]).await;
}

async fn a_watch_from_a_list_gets_just_what_the_list_lacks(database: Database) {
    let desk = without_polls(database).await;
    desk.database.execute("update tickets set priority = 7 where ref = 't-3'");
    let listed = desk.list(acme()).await.unwrap().1.resource_version;
    desk.patch("t-1", json!({"spec": {"priority": 5}})).await.unwrap();
    desk.database.execute(&format!("{INSERT}; delete from tickets where ref = 't-2'"));

    let mut watcher = desk.watch(acme(), after(&listed)).await.unwrap();
    desk.create("last", json!({"topic": "new"})).await.unwrap();
    watcher
        .expect(&["MODIFIED acme/t-1", "DELETED acme/t-2", "ADDED acme/t-9", "ADDED acme/last"])
        .await;
}

async fn a_row_that_only_a_list_saw_is_deleted(database: Database) {
    let desk = without_polls(database).await;
    let _running = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.database.execute(INSERT);
    let listed = desk.list(acme()).await.unwrap().1.resource_version;
    desk.database.execute("delete from tickets where ref = 't-9'");
    let (kind, object) = desk.watch(acme(), after(&listed)).await.unwrap().next().await;
    assert_eq!((kind, &object["spec"]["topic"]), ("DELETED", &json!("new")));
}

async fn a_row_that_paging_skipped_is_added(database: Database) {
    let offset = if database.driver() == "sqlite" { "coalesce(:offset, 0)" } else { ":offset" };
    let list =
        json!({"sql": format!("select * from tickets order by seq limit :limit offset {offset}")});
    let poll = json!({"sql": "select * from tickets"});
    let desk =
        Desk::open(database, json!({"queries": {"list": list}, "watch": {"query": poll}})).await;
    let (_, first) = desk
        .page(ListRequest { limit: Some(2), ..ListRequest::default() }, Shape::Object)
        .await
        .unwrap();
    desk.database.execute("delete from tickets where seq = 1");
    let rest = ListRequest { continue_token: first.continue_token, ..ListRequest::default() };
    assert_eq!(
        names(&desk.page(rest, Shape::Object).await.unwrap().0),
        ["globex/t-1", "globex/t-4"]
    );
    let mut watcher =
        desk.watch(Selection::default(), after(&first.resource_version)).await.unwrap();
    watcher.expect(&["DELETED acme/t-1", "ADDED acme/t-3"]).await;
}

async fn crossing_a_selector_adds_and_deletes(database: Database) {
    let desk = without_polls(database).await;
    let mut watcher =
        desk.watch(select(Some("acme"), "tier=gold", ""), WatchStart::Now).await.unwrap();
    desk.patch("t-2", json!({"metadata": {"labels": {"tier": "gold"}}})).await.unwrap();
    watcher.expect(&["ADDED acme/t-2"]).await;
    desk.patch("t-2", json!({"metadata": {"labels": {"tier": "lead"}}})).await.unwrap();
    let (kind, object) = watcher.next().await;
    let metadata = &object["metadata"];
    assert_eq!(
        (kind, &metadata["labels"]["tier"], &metadata["resourceVersion"]),
        ("DELETED", &json!("gold"), &json!("3"))
    );
}

async fn a_bookmark_resumes_until_history_ends(database: Database) {
    let desk =
        Desk::open(database, json!({"watch": {"pollInterval": "1h", "historySize": 2}})).await;
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.delete("t-1").await.unwrap();
    watcher.expect(&["DELETED acme/t-1"]).await;
    let bookmark = watcher.bookmark.clone();
    drop(watcher);

    desk.delete("t-2").await.unwrap();
    desk.delete("t-3").await.unwrap();
    desk.watch(acme(), after(&bookmark))
        .await
        .unwrap()
        .expect(&["DELETED acme/t-2", "DELETED acme/t-3"])
        .await;
    desk.create("t-9", json!({"topic": "new"})).await.unwrap();
    for version in [bookmark.as_str(), "1", "9223372036854775806", "yesterday"] {
        assert!(
            matches!(desk.watch(acme(), after(version)).await, Err(Error::Expired(_))),
            "{version}"
        );
    }
}

async fn one_object_resumes_from_its_own_version(database: Database) {
    let desk = without_polls(database).await;
    let only = || select(Some("acme"), "", "metadata.name=t-1");
    let mut current = desk.watch(only(), after("1")).await.unwrap();
    desk.patch("t-1", json!({"spec": {"priority": 5}})).await.unwrap();
    desk.delete("t-1").await.unwrap();
    current.expect(&["MODIFIED acme/t-1", "DELETED acme/t-1"]).await;
    desk.watch(only(), after("2")).await.unwrap().expect(&["DELETED acme/t-1"]).await;
    assert!(matches!(desk.watch(only(), after("7")).await, Err(Error::Expired(_))));
}

async fn callers_see_only_their_own_rows(database: Database) {
    let list = json!({"sql": "select * from tickets where team = :user"});
    let poll = json!({"sql": "select * from tickets"});
    let mut desk = Desk::open(
        database,
        json!({"queries": {"list": list, "create": null}, "watch": {"query": poll}}),
    )
    .await;
    let start = WatchStart::Initial { fresh: false, end_with_bookmark: false };
    let mut first = desk.watch(Selection::default(), start.clone()).await.unwrap();
    desk.caller = Arc::new(UserInfo { name: "globex".to_owned(), ..UserInfo::default() });
    let mut second = desk.watch(Selection::default(), start).await.unwrap();
    desk.patch("t-2", json!({"spec": {"priority": 9}})).await.unwrap();
    first
        .expect(&["ADDED acme/t-1", "ADDED acme/t-2", "ADDED acme/t-3", "MODIFIED acme/t-2"])
        .await;
    desk.database.execute("delete from tickets where ref = 't-4'");
    second.expect(&["ADDED globex/t-1", "ADDED globex/t-4", "DELETED globex/t-4"]).await;
}

async fn a_poll_that_cannot_work_says_so(database: Database) {
    let desk = Desk::open(database, json!({"queries": {"list": {"maxRows": 5}}})).await;
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.database.execute(INSERT);
    assert!(
        matches!(watcher.watch.next().await, Some(Err(Error::Projection(message))) if message.contains("maxRows"))
    );

    desk.serve(
        json!({"queries": {"list": {"sql": "select * from tickets where team = :namespace"}}}),
    )
    .await;
    let listed = desk.list(acme()).await.unwrap().1.resource_version;
    assert!(
        matches!(desk.watch(acme(), after(&listed)).await, Err(Error::Projection(message)) if message.contains("NULL"))
    );
}

async fn only_a_changed_projection_ends_its_watches(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.serve(json!({})).await;
    desk.delete("t-1").await.unwrap();
    watcher.expect(&["DELETED acme/t-1"]).await;
    desk.serve(json!({"paused": true})).await;
    assert!(watcher.watch.next().await.is_none());
    assert!(matches!(desk.watch(acme(), after(&watcher.bookmark)).await, Err(Error::Paused)));
    assert!(matches!(desk.get("acme", "t-2").await, Err(Error::Paused)));
}

async fn a_write_shows_watchers_only_what_a_list_would(database: Database) {
    let list = json!({"sql": "select tickets.*, null as secret from tickets where ref <> 't-3'"});
    let get = |secret| json!({"sql": format!("select tickets.*, {secret} as secret from tickets where team = :namespace and ref = :name")});
    let desk = Desk::unserved(database);
    for (priority, secret) in [(7, "case when team = :user then 'mine' end"), (8, "null")] {
        let (mapping, watch) =
            (json!({"annotations": {"secret": "secret"}}), json!({"pollInterval": "1h"}));
        desk.serve(json!({"queries": {"list": list, "get": get(secret)}, "mapping": mapping, "watch": watch})).await;
        let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
        for name in ["t-3", "t-1"] {
            desk.patch(name, json!({"spec": {"priority": priority}})).await.unwrap();
        }
        let (kind, object) = watcher.next().await;
        let metadata = &object["metadata"];
        assert_eq!(
            (kind, &metadata["name"], metadata.get("annotations")),
            ("MODIFIED", &json!("t-1"), None)
        );
    }
}

async fn a_list_that_ended_elsewhere_is_expired(database: Database) {
    let desk = without_polls(database).await;
    let first_page = async |limit| {
        let request = ListRequest { limit: Some(limit), ..ListRequest::default() };
        desk.page(request, Shape::Object).await.unwrap().1
    };
    let page = first_page(2).await;
    // Another selection's pages do not complete it.
    let rest = ListRequest {
        selection: acme(),
        continue_token: page.continue_token,
        ..ListRequest::default()
    };
    desk.page(rest, Shape::Object).await.unwrap();
    assert!(matches!(
        desk.watch(acme(), after(&page.resource_version)).await,
        Err(Error::Expired(_))
    ));
    assert!(desk.watch(acme(), after(&first_page(1).await.resource_version)).await.is_ok());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_watcher_that_falls_far_behind_is_closed_and_the_others_go_on() {
    let desk = Desk::open(
        Database::sqlite(),
        json!({"queries": {"list": {"maxRows": 60_000, "timeout": "1m"}}}),
    )
    .await;
    let mut slow = desk.watch(acme(), WatchStart::Now).await.unwrap();
    let mut prompt = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.database.execute(
        "with recursive n(i) as (select 1 union all select i + 1 from n where i < 50000)
         insert into tickets (team, ref, topic) select 'bulk', i, 'bulk' from n
         union all select 'acme', 't-9', 'new'",
    );
    prompt.expect(&["ADDED acme/t-9"]).await;
    desk.delete("t-9").await.unwrap();
    prompt.expect(&["DELETED acme/t-9"]).await;
    assert!(slow.watch.next().await.is_none());
}

async fn a_follower_polls_once_it_leads(database: Database) {
    let desk = Desk::unserved(database);
    desk.catalogue.set_leader(false);
    desk.serve(json!({"watch": {"pollInterval": "1ms", "followerPollInterval": "1h"}})).await;
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.database.execute(INSERT);
    desk.delete("t-1").await.unwrap();
    watcher.expect(&["DELETED acme/t-1"]).await;
    desk.catalogue.set_leader(true);
    watcher.expect(&["ADDED acme/t-9"]).await;
}

#[tokio::test]
async fn a_soft_delete_of_a_row_that_stays_listed_is_a_change() {
    let row = "where team = :namespace and ref = :name";
    let close = format!("update tickets set topic = 'closed', version = 9 {row}");
    let (tidy, remove) =
        ("delete from tickets where ref = ''", format!("delete from tickets {row}"));
    for (delete, event) in [
        (json!({"sql": close}), "MODIFIED acme/t-1"),
        (json!({"sql": null, "statements": [tidy, close]}), "MODIFIED acme/t-1"),
        (json!({"sql": null, "statements": [close, remove]}), "DELETED acme/t-1"),
    ] {
        let changes = json!({"queries": {"delete": delete}, "watch": {"pollInterval": "1h"}});
        let desk = Desk::open(Database::sqlite(), changes).await;
        let version = desk.list(Selection::default()).await.unwrap().1.resource_version;
        let mut watcher =
            desk.watch(Selection::default(), WatchStart::After(version)).await.unwrap();
        desk.delete("t-1").await.unwrap();
        watcher.expect(&[event]).await;
    }
}
