//! A journal that is missing, broken, mended or in the application's way.

use crisp_testbed::Postgres;

use super::*;

on_every_database!(
    missing_ddl_gives_the_command_and_installing_changes_no_uid,
    a_missing_trigger_is_refused_and_its_mending_expires_every_version,
    a_replaced_table_is_refused_and_keeps_its_metadata,
    the_application_writes_on_after_it_drops_a_column,
);

fn assert_refused(outcome: &Outcome, fault: &str) {
    let message = &outcome.refusals[0].message;
    assert!(
        outcome.state == State::Failed && message.contains(fault) && message.contains("crisp ddl"),
        "{outcome:?}"
    );
}

async fn missing_ddl_gives_the_command_and_installing_changes_no_uid(database: Database) {
    let desk = Desk::unserved(database);
    desk.serve(journalled(&json!({"table": {"journal": false}}))).await;
    let uid = object(&desk, "t-1").await["metadata"]["uid"].take();
    assert_refused(&reload(&desk, &json!({})).await, "not installed");
    serve(&desk, &json!({})).await;
    let (first, start) = (object(&desk, "t-1").await, list_version(&desk).await);
    assert_eq!((&first["metadata"]["uid"], &first["metadata"]["generation"]), (&uid, &json!(1)));

    install(&desk, &json!({}), Triggers::AbsentOrSound).await;
    let notices = reload(&desk, &json!({})).await.notices;
    assert_eq!(
        notices.iter().any(|it| it.message.contains("WAL")),
        desk.database.driver() == "sqlite"
    );
    assert_eq!((object(&desk, "t-1").await, list_version(&desk).await), (first, start));
}

async fn assert_started_anew(desk: &Desk, start: WatchStart, old: &Value) {
    assert_eq!(reload(desk, &json!({})).await.refusals, []);
    assert!(matches!(desk.watch(acme(), start).await, Err(Error::Expired(_))));
    let (new, mut watcher) = (object(desk, "t-1").await, watch(desk, acme()).await);
    assert!(version(&new) > version(old));
    assert!(new["metadata"]["generation"].as_i64() > old["metadata"]["generation"].as_i64());
    assert_eq!(
        (&new["metadata"]["uid"], &new["metadata"]["labels"]),
        (&old["metadata"]["uid"], &old["metadata"]["labels"])
    );
    desk.database.execute(&insert("t-9"));
    let (kind, added) = watcher.next().await;
    assert_eq!((kind, &added["metadata"]["generation"]), ("ADDED", &json!(1)));
}

async fn a_missing_trigger_is_refused_and_its_mending_expires_every_version(database: Database) {
    let desk = open(database).await;
    let (old, start) = (object(&desk, "t-1").await, list_version(&desk).await);
    let mut watcher = watch(&desk, acme()).await;
    let removal = journal(&desk, &json!({})).await.uninstall_ddl(false);
    desk.database.execute(removal.lines().next().unwrap());
    let other = Desk::unserved(Database::sqlite());
    let outcomes =
        other.catalogue.sync(vec![desk.declare("tickets", journalled(&json!({})))]).await;
    assert_refused(&outcomes[0], "trigger");
    assert!(matches!(watcher.watch.next().await, Some(Err(Error::Projection(_)))));
    install(&desk, &json!({}), Triggers::Doubtful).await;
    assert_started_anew(&desk, start, &old).await;
}

async fn a_replaced_table_is_refused_and_keeps_its_metadata(database: Database) {
    let desk = open(database).await;
    let old = parse(
        &desk.patch("t-1", json!({"metadata": {"labels": {"a": "b"}}})).await.unwrap().object,
    );
    let start = list_version(&desk).await;
    desk.database.execute(
        "create table fresh (team varchar(20), ref varchar(20), topic text, priority integer, tier text, primary key (team, ref));
         insert into fresh select team, ref, topic, priority, tier from tickets;
         alter table tickets rename to old; alter table fresh rename to tickets",
    );
    assert_refused(&reload(&desk, &json!({})).await, "replaced");
    install(&desk, &json!({}), Triggers::Doubtful).await;
    desk.database.execute("delete from old");
    assert_started_anew(&desk, start, &old).await;
}

async fn the_application_writes_on_after_it_drops_a_column(database: Database) {
    let desk = open(database).await;
    let start = list_version(&desk).await;
    desk.catalogue.sync(Vec::new()).await;
    desk.database
        .execute(&format!("alter table tickets drop column topic; {}", set("t-1", "priority = 4")));
    assert_eq!(reload(&desk, &json!({"table": {"columns": ["priority"]}})).await.refusals, []);
    desk.watch(acme(), start).await.unwrap().expect(&["MODIFIED acme/t-1"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_trigger_that_was_disabled_for_a_moment_is_noticed() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = open(postgres.database()).await;
    let (old, start) = (object(&desk, "t-1").await, list_version(&desk).await);
    let unseen = set("t-1", "priority = 4");
    desk.database.execute(&format!(
        "alter table tickets disable trigger user; {unseen} alter table tickets enable trigger user"
    ));
    assert_started_anew(&desk, start, &old).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_role_with_no_grant_on_the_journal_and_a_replication_session_are_journalled() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = open(postgres.database()).await;
    let (role, mut watcher) = (format!("{}_app", desk.database.name()), watch(&desk, acme()).await);
    desk.database.execute(&format!(
        "create role {role}; grant all on tickets to {role}; set session_replication_role = replica; set role {role}; {}",
        set("t-1", "priority = 4")
    ));
    watcher.expect(&["MODIFIED acme/t-1"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_notification_wakes_the_watch() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = Desk::unserved(postgres.database());
    serve(&desk, &json!({"watch": {"pollInterval": "1h", "notify": {"channel": "Tickets"}}})).await;
    let mut watcher = watch(&desk, acme()).await;
    for name in ["t-1", "t-2"] {
        desk.database.execute(&set(name, "priority = 9"));
        watcher.expect(&[&format!("MODIFIED acme/{name}")]).await;
    }
}
