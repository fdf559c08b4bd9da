//! Every change reaches every watcher, in the order of its version.

use crisp_testbed::{MySql, Postgres};

use super::*;

on_every_database!(
    plain_sql_reaches_a_watcher_with_rising_versions,
    a_bulk_statement_reaches_a_watcher_that_lags_and_one_that_resumes,
    a_watch_resumes_after_a_restart_and_repeats_nothing,
    only_a_version_that_is_lost_or_discarded_is_expired,
    initial_events_end_in_a_bookmark_that_resumes,
    selectors_follow_stored_labels_exactly_and_columns_safely,
    awkward_keys_name_the_same_objects_in_events_as_in_lists,
    emptying_the_table_deletes_each_row,
    a_row_that_was_unmappable_is_added_again,
    a_later_page_shows_no_new_content_under_an_old_version,
);

async fn plain_sql_reaches_a_watcher_with_rising_versions(database: Database) {
    let desk = open(database).await;
    let uid = object(&desk, "t-1").await["metadata"]["uid"].take();
    let (mut watcher, mut last) = (watch(&desk, acme()).await, 0);
    let steps = [
        (format!("begin; {} rollback; {}", insert("never"), insert("t-9")), vec!["ADDED t-9"]),
        (set("t-9", "priority = 7"), vec!["MODIFIED t-9"]),
        (set("t-9", "ref = 't-8'"), vec!["DELETED t-9", "ADDED t-8"]),
        (
            format!("begin; {} delete from tickets where ref = 'brief'; commit", insert("brief")),
            vec!["DELETED brief"],
        ),
        ("delete from tickets where team = 'acme' and ref = 't-1'".to_owned(), vec!["DELETED t-1"]),
    ];
    let mut event = Value::Null;
    for (sql, expected) in steps {
        desk.database.execute(&sql);
        for expected in expected {
            let kind;
            (kind, event) = watcher.next().await;
            let name = event["metadata"]["name"].as_str().unwrap();
            assert_eq!(format!("{kind} {name}"), expected);
            assert!(version(&event) > std::mem::replace(&mut last, version(&event)));
            assert!(kind == "DELETED" || event == object(&desk, name).await, "{event}");
        }
    }
    assert_eq!((&event["metadata"]["uid"], &event["spec"]), (&uid, &json!({"ref": "t-1"})));
}

async fn a_bulk_statement_reaches_a_watcher_that_lags_and_one_that_resumes(database: Database) {
    let desk = open(database).await;
    let (start, mut live) = (list_version(&desk).await, watch(&desk, acme()).await);
    let rows: Vec<_> = (0..600).map(|number| format!("('acme', 'n-{number}', 'bulk')")).collect();
    desk.database
        .execute(&format!("insert into tickets (team, ref, topic) values {}", rows.join(", ")));
    let expected: Vec<_> = (0..600).map(|number| format!("ADDED acme/n-{number}")).collect();
    let expected: Vec<_> = expected.iter().map(String::as_str).collect();
    live.expect(&expected).await;
    reload(&desk, &json!({})).await;
    desk.watch(acme(), start).await.unwrap().expect(&expected).await;
}

async fn a_watch_resumes_after_a_restart_and_repeats_nothing(database: Database) {
    let desk = open(database).await;
    desk.database.execute(&set("t-1", "priority = 5"));
    let start = list_version(&desk).await;
    desk.catalogue.sync(Vec::new()).await;
    let changes = [
        insert("t-9"),
        set("t-9", "priority = 1"),
        set("t-2", "priority = 1"),
        set("t-2", "priority = 2"),
    ];
    desk.database.execute(&(changes.concat() + "delete from tickets where ref = 't-3'"));
    reload(&desk, &json!({})).await;
    let mut watcher = desk.watch(acme(), start).await.unwrap();
    watcher.expect(&["ADDED acme/t-9", "MODIFIED acme/t-2", "DELETED acme/t-3"]).await;
}

async fn only_a_version_that_is_lost_or_discarded_is_expired(database: Database) {
    let desk = open(database).await;
    let is_expired = async |version: i64| {
        matches!(
            desk.watch(acme(), WatchStart::After(version.to_string())).await,
            Err(Error::Expired(_))
        )
    };
    let untouched = version(&object(&desk, "t-3").await);
    desk.database.execute(&set("t-1", "priority = 5"));
    let changed = object(&desk, "t-1").await;
    assert!(!is_expired(untouched).await && !is_expired(version(&changed)).await);
    assert!(is_expired(version(&changed) - 1).await && is_expired(version(&changed) + 1).await);

    serve(&desk, &json!({"watch": {"retention": "1ms"}})).await;
    for priority in 0.. {
        desk.database.execute(&set("t-2", &format!("priority = {priority}")));
        if is_expired(version(&changed)).await {
            break;
        }
        assert!(priority < 2000, "nothing is discarded");
    }
    assert_eq!(object(&desk, "t-1").await, changed);
    assert_eq!(version(&object(&desk, "t-3").await), untouched);
}

async fn initial_events_end_in_a_bookmark_that_resumes(database: Database) {
    let desk = open(database).await;
    let start = WatchStart::Initial { fresh: true, end_with_bookmark: true };
    let mut watcher = desk.watch(acme(), start).await.unwrap();
    watcher.expect(&["ADDED acme/t-1", "ADDED acme/t-2", "ADDED acme/t-3"]).await;
    desk.delete("t-2").await.unwrap();
    let mut resumed =
        desk.watch(acme(), WatchStart::After(watcher.bookmark.clone())).await.unwrap();
    for watcher in [&mut watcher, &mut resumed] {
        watcher.expect(&["DELETED acme/t-2"]).await;
    }
}

async fn selectors_follow_stored_labels_exactly_and_columns_safely(database: Database) {
    let desk = open(database).await;
    let (start, mine) = (list_version(&desk).await, || select(Some("acme"), "owner=me", ""));
    let mut by_label = watch(&desk, mine()).await;
    let mut by_column = watch(&desk, select(Some("acme"), "", "spec.priority=7")).await;
    let own = async |name, owner: Value| {
        desk.patch(name, json!({"metadata": {"labels": {"owner": owner}}})).await.unwrap()
    };
    desk.patch("t-2", json!({"spec": {"priority": 7}})).await.unwrap();
    own("t-1", json!("me")).await;
    assert_eq!(names(&desk.list(mine()).await.unwrap().0), ["acme/t-1"]);
    assert_eq!(desk.list(select(Some("acme"), "owner!=me", "")).await.unwrap().0.len(), 2);
    own("t-1", Value::Null).await;
    desk.patch("t-1", json!({"spec": {"priority": 7}})).await.unwrap();
    own("t-3", json!("me")).await;
    by_label.expect(&["ADDED acme/t-1", "DELETED acme/t-1", "ADDED acme/t-3"]).await;
    by_column.expect(&["MODIFIED acme/t-2", "DELETED acme/t-1"]).await;

    // The row has changed again since it lost the label, and must still be taken away.
    reload(&desk, &json!({})).await;
    desk.watch(mine(), start).await.unwrap().expect(&["DELETED acme/t-1", "ADDED acme/t-3"]).await;
}

async fn awkward_keys_name_the_same_objects_in_events_as_in_lists(database: Database) {
    let desk = Desk::unserved(database);
    let (types, bytes) = match desk.database.driver() {
        "postgres" => ("b bytea, z timestamptz, made timestamptz", "'\\x00ff'"),
        "mysql" => ("b varbinary(9), z timestamp(3), made datetime(6)", "x'00ff'"),
        _ => ("b blob, z timestamp, made timestamp", "x'00ff'"),
    };
    let rows = |number| {
        format!(
            "insert into odd values ('acme', 'A/%2F é', {number}, '2024-02-29', 1.50, {bytes},
             '2024-01-02 03:04:05.5', '2020-01-01 00:00:00.25', 0);"
        )
    };
    desk.database.execute(&format!(
        "create table odd (team varchar(9), t varchar(20), n bigint, d date, m decimal(5, 2), {types}, v integer, \
         primary key (team, t, n, d, m, b, z)); {}",
        rows("-9007199254740993")
    ));
    let table = json!({"name": "odd", "keyColumns": null, "columns": null, "labels": null, "createdColumn": "made"});
    let mut plain = json!({"table": table});
    plain["table"]["journal"] = false.into();
    desk.serve(journalled(&plain)).await;
    let identity =
        |object: &Value| [object["metadata"]["name"].clone(), object["metadata"]["uid"].clone()];
    let old = identity(&desk.list(acme()).await.unwrap().0[0]);

    serve(&desk, &json!({"table": table})).await;
    let mut watcher = watch(&desk, acme()).await;
    desk.database.execute(&rows("9007199254740993"));
    let added = watcher.next().await.1;
    desk.database.execute("update odd set v = 1 where n < 0");
    let (kind, modified) = watcher.next().await;
    assert_eq!((kind, identity(&modified)), ("MODIFIED", old.clone()));
    assert_eq!(desk.list(acme()).await.unwrap().0, [modified, added.clone()]);
    for (sign, expected) in [("<", old), (">", identity(&added))] {
        desk.database.execute(&format!("delete from odd where n {sign} 0"));
        let (kind, deleted) = watcher.next().await;
        assert_eq!((kind, identity(&deleted)), ("DELETED", expected));
    }
}

async fn emptying_the_table_deletes_each_row(database: Database) {
    let desk = open(database).await;
    let mut watcher = watch(&desk, select(Some("acme"), "", "metadata.name=t-2")).await;
    let verb = if desk.database.driver() == "sqlite" { "delete from" } else { "truncate" };
    desk.database.execute(&format!("drop table notes; {verb} tickets"));
    watcher.expect(&["DELETED acme/t-2"]).await;
}

async fn a_later_page_shows_no_new_content_under_an_old_version(database: Database) {
    let desk = open(database).await;
    let page = async |continue_token| {
        let request = ListRequest {
            selection: acme(),
            limit: Some(1),
            continue_token,
            ..ListRequest::default()
        };
        desk.page(request, Shape::Object).await.unwrap()
    };
    let token = page(None).await.1.continue_token;
    let mut old = object(&desk, "t-2").await;
    // A list looks for a row's entries in one way while there are few, and in another beyond a thousand.
    for others in [1, 1001] {
        let rows: Vec<_> =
            (0..others).map(|number| format!("('other', '{others}-{number}', '')")).collect();
        desk.database.execute(&format!(
            "insert into tickets (team, ref, topic) values {}; {}",
            rows.join(", "),
            set("t-2", &format!("priority = {others}"))
        ));
        let new = page(token.clone()).await.0.remove(0);
        assert!(new["spec"]["priority"] == others && version(&new) > version(&old), "{new}");
        old = new;
    }
}

async fn a_long_transaction_delays_only_itself(database: Database) {
    let desk = open(database).await;
    let mut watcher = watch(&desk, acme()).await;
    let mut late = begin(&desk, &set("t-1", "priority = 8")).await;
    desk.database.execute(&set("t-2", "priority = 8"));
    watcher.expect(&["MODIFIED acme/t-2"]).await;
    desk.patch("t-1", json!({"metadata": {"labels": {"a": "b"}}})).await.unwrap();
    let early = watcher.next().await.1;
    late.commit(soon()).await.unwrap();
    let after = watcher.next().await.1;
    assert!(version(&after) > version(&early));
    assert_eq!(
        (&after["spec"]["priority"], &after["metadata"]["labels"]["a"]),
        (&json!(8), &json!("b"))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_transaction_on_postgres_delays_only_itself() {
    let Some(postgres) = Postgres::shared() else { return };
    a_long_transaction_delays_only_itself(postgres.database()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_transaction_on_mysql_delays_only_itself() {
    let Some(mysql) = MySql::shared() else { return };
    a_long_transaction_delays_only_itself(mysql.database()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_comparison_finds_what_mysqls_foreign_keys_do() {
    let Some(mysql) = MySql::shared() else { return };
    let desk = Desk::unserved(mysql.database());
    desk.database.execute(
        "create table ranks (id integer primary key); insert into ranks select distinct priority from tickets where priority is not null;
         create table jobs (team varchar(9), ref varchar(9), priority integer, primary key (team, ref),
           foreign key (priority) references ranks (id) on delete set null);
         insert into jobs values ('acme', 'j', 1)",
    );
    serve(&desk, &json!({"table": {"name": "jobs", "columns": ["priority"], "labels": null}}))
        .await;
    let mut watcher = watch(&desk, acme()).await;
    desk.database.execute("delete from ranks");
    let (kind, job) = watcher.next().await;
    assert_eq!(
        (kind, &job["spec"], &job["metadata"]["generation"]),
        ("MODIFIED", &json!({"ref": "j"}), &json!(2))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn rows_that_sqlite_replaces_are_deleted() {
    let desk = open(Database::sqlite()).await;
    let mut watcher = watch(&desk, acme()).await;
    desk.database
        .execute("replace into tickets (seq, team, ref, topic) values (1, 'acme', 't-2', 'over')");
    watcher.expect(&["DELETED acme/t-2", "ADDED acme/t-2", "DELETED acme/t-1"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn partitions_may_be_truncated_and_detached() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = Desk::unserved(postgres.database());
    desk.database.execute(
        "create table parts (team text, ref text, primary key (team, ref)) partition by list (ref);
         create table a partition of parts for values in ('a'); create table b partition of parts for values in ('b');
         insert into parts values ('acme', 'a'), ('acme', 'b')",
    );
    serve(&desk, &json!({"table": {"name": "parts", "columns": null, "labels": null}})).await;
    let mut watcher = watch(&desk, acme()).await;
    desk.database.execute("truncate a; alter table parts detach partition b");
    watcher.expect(&["DELETED acme/a", "DELETED acme/b"]).await;
    desk.database.execute("truncate b; insert into parts values ('acme', 'a')");
    watcher.expect(&["ADDED acme/a"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_caller_hears_nothing_of_rows_that_a_policy_hides() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = Desk::unserved(postgres.database());
    let role = format!("{}_caller", desk.database.name());
    desk.database.execute(&include_str!("../fixtures/row_security.sql").replace("ROLE", &role));
    let variables = json!([{"name": "role", "from": "Value", "value": role}, {"name": "desk.team", "from": "RequestUser"}]);
    let scoped =
        json!({"dataSource": {"sessionVariables": variables}, "watch": {"pollInterval": null}});
    install(&desk, &scoped, Triggers::AbsentOrSound).await;
    for grant in journal(&desk, &scoped).await.grants() {
        desk.database.execute(&format!("grant {grant} to \"{role}\""));
    }
    desk.serve(journalled(&scoped)).await;
    let listed = desk.list(Selection::default()).await.unwrap().1.resource_version;
    let mut watcher = desk.watch(Selection::default(), WatchStart::After(listed)).await.unwrap();
    desk.database.execute("delete from tickets where team = 'globex'");
    desk.database.execute(&set("t-2", "priority = 9"));
    watcher.expect(&["MODIFIED acme/t-2"]).await;
    desk.delete("t-1").await.unwrap();
    watcher.expect(&["DELETED acme/t-1"]).await;
}

async fn a_row_that_was_unmappable_is_added_again(database: Database) {
    let desk = open(database).await;
    let mut watcher = watch(&desk, acme()).await;
    for (tier, event) in [("not valid", "DELETED"), ("gold", "ADDED"), ("silver", "MODIFIED")] {
        desk.database.execute(&set("t-1", &format!("tier = '{tier}'")));
        watcher.expect(&[&format!("{event} acme/t-1")]).await;
    }
}
