use crisp_api::{Object, ObjectMeta, Time};
use crisp_store::{Error, ListRequest, WatchEvent, WatchRequest, WatchStart, WriteOptions};
use crisp_testbed::{Database, Postgres};
use serde_json::json;

use super::support::{Tables, invalid, tickets};
use crate::support::parse;

on_every_database!(
    a_row_is_created_changed_and_deleted,
    a_key_that_a_default_draws_is_the_name,
    a_dry_run_shows_the_key,
    a_watch_from_a_list_sees_plain_sql
);

async fn a_row_is_created_changed_and_deleted(database: Database) {
    let tables = Tables::new(database);
    tables.serve(&tickets(&json!({}))).await;
    assert!(tables.rows().assigns_names());
    let spec =
        json!({"subject": "printer", "limit": 2, "name": "n", "customerRef": {"name": "alfki--u"}});
    let created = tables.create("team-7", "", spec).await.unwrap();
    let expected = json!({"id": 1, "subject": "printer", "state": "open", "limit": 2, "name": "n", "customerRef": {"name": "alfki--u"}});
    assert_eq!((&created["spec"], &created["status"]), (&expected, &json!({"doubled": 4})));
    assert_eq!(created["metadata"]["labels"], json!({"state": "open", "limit": "2"}));
    let time = Time::parse(created["metadata"]["creationTimestamp"].as_str().unwrap()).unwrap();
    assert!(Time::now().utc().duration_since(time.utc()).abs().as_mins() < 30, "{time}");
    let row = || {
        tables.database.query("select team, customer_id, secret, lock_version from tickets where updated_at is not null")
    };
    assert_eq!(row(), [["7", "ALFKI", "hidden", "0"]]);

    tables.database.execute("update tickets set updated_at = null");
    let patch = |patch| tables.patch("team-7", "1", patch);
    assert_eq!(patch(json!({"spec": {"id": null}})).await.unwrap(), created);
    assert!(row().is_empty());
    let changed =
        patch(json!({"spec": {"limit": null, "customerRef": {"name": "b"}}})).await.unwrap();
    assert_eq!(
        (changed.get("status"), &changed["metadata"]["uid"]),
        (None, &created["metadata"]["uid"])
    );
    assert_eq!(row(), [["7", "b", "hidden", "1"]]);

    assert!(
        invalid(patch(json!({"spec": {"id": 2}})).await)
            .contains("spec.id: Invalid value: 2: field is immutable")
    );
    assert!(
        invalid(patch(json!({"spec": {"subject": null}})).await)
            .starts_with("spec.subject: Required")
    );
    let unset = invalid(patch(json!({"spec": {"state": null}})).await);
    assert!(unset.starts_with("spec.state: Required") && unset.contains("a new row"), "{unset}");
    let checked = invalid(patch(json!({"spec": {"state": "bad"}})).await);
    assert!(checked.starts_with("spec.state: ") && checked.contains("check"), "{checked}");
    for (namespace, name, id, field) in [
        ("acme", "1", None, "metadata.namespace"),
        ("team-7", "x", None, "metadata.name"),
        ("team-7", "1", Some(2), "spec.id"),
        ("team-7", "", Some(2), "spec.id"),
    ] {
        let refused =
            invalid(tables.create(namespace, name, json!({"subject": "s", "id": id})).await);
        assert!(refused.starts_with(field), "{refused}");
        assert_eq!(refused.ends_with("the name is 2"), (name, id) == ("1", Some(2)), "{refused}");
    }
    assert!(matches!(
        tables.create("team-7", "1", json!({"subject": "s"})).await,
        Err(Error::AlreadyExists(_))
    ));

    tables
        .serve(&tickets(
            &json!({"writable": ["metadata", "delete"], "columns": ["Topic"], "stableUid": true}),
        ))
        .await;
    let labelled = patch(json!({"metadata": {"labels": {"limit": "4"}}})).await.unwrap();
    assert_ne!(labelled["metadata"]["uid"], created["metadata"]["uid"]);
    assert_eq!(tables.database.query("select doubled, lock_version from tickets"), [["8", "2"]]);
    assert!(
        invalid(patch(json!({"spec": {"topic": "x"}})).await).contains("does not include update")
    );
    tables.delete("team-7", "1").await.unwrap();

    tables.serve(&tables.written_out(&tickets(&json!({}))).await).await;
    if tables.database.driver() == "postgres" {
        let ahead = tables.create("team-7", "900", json!({"subject": "ahead"})).await;
        assert!(invalid(ahead).contains("range"));
    }
    let again =
        tables.create("team-7", "1", json!({"subject": "again", "name": "n"})).await.unwrap();
    assert_eq!(again["spec"], json!({"id": 1, "subject": "again", "state": "open", "name": "n"}));
    patch(json!({"spec": {"customerRef": {"name": "c--u"}}})).await.unwrap();
    assert_eq!(row(), [["7", "C", "hidden", "1"]]);
    assert_eq!(tables.list(Some("team-7"), "", "").await.len(), 1);
    tables.delete("team-7", "1").await.unwrap();
}

async fn a_key_that_a_default_draws_is_the_name(database: Database) {
    let keys: &[&str] = match database.driver() {
        "postgres" => &["uuid default gen_random_uuid()"],
        "mysql" => &[
            "char(36) default (uuid())",
            "char(36) collate utf8mb3_unicode_ci default (uuid())",
            "binary(16) default (unhex(replace(uuid(), '-', '')))",
        ],
        _ => &["text default (lower(hex(randomblob(8))))"],
    };
    let tables = Tables::new(database);
    for (number, key) in keys.iter().enumerate() {
        let name = format!("drawn{number}");
        tables.database.execute(&format!(
            "create table {name} (team varchar(9), id {key}, n int, primary key (team, id))"
        ));
        let table = json!({"name": name, "namespaceColumn": "team", "writable": true});
        tables.serve(&json!({"table": table, "resource": {"scope": "Namespaced"}})).await;
        for n in [1, 2] {
            let created = tables.create("a", "", json!({"n": n})).await.unwrap();
            let name = created["metadata"]["name"].as_str().unwrap();
            assert!(name.len() >= 16 && created["spec"]["n"] == n, "{key}: {created}");
            assert_eq!(tables.get("a", name).await.unwrap(), created);
        }
    }
    let table = json!({"name": "drawn0", "namespaceColumn": "team", "keyColumns": ["team", "n"]});
    tables.serve(&json!({"table": table, "resource": {"scope": "Namespaced"}})).await;
    assert_eq!(tables.get("a", "2").await.unwrap()["spec"].get("team"), None);
    tables.database.execute("create table plain (id varchar(20) default 'f(x)' primary key)");
    tables.serve(&json!({"table": {"name": "plain", "writable": true}})).await;
    assert!(!tables.rows().assigns_names());
}

async fn a_dry_run_shows_the_key(database: Database) {
    let tables = Tables::new(database);
    tables.serve(&json!({"table": {"name": "samples", "writable": true}})).await;
    let metadata = ObjectMeta { name: "7".to_owned(), ..ObjectMeta::default() };
    let options = WriteOptions { dry_run: true, ..WriteOptions::new(&tables.caller) };
    let written = tables.rows().create(Object { metadata, ..Object::default() }, options).await;
    assert_eq!(parse(&written.unwrap().object)["spec"], json!({"id": 7}));
}

async fn a_watch_from_a_list_sees_plain_sql(database: Database) {
    let tables = Tables::new(database);
    tables.serve(&json!({"table": {"name": "samples"}, "watch": {"pollInterval": "20ms"}})).await;
    let selection = crate::support::select(None, "", "spec.note=new");
    let request = ListRequest { selection: selection.clone(), ..ListRequest::default() };
    let (_, listed) = tables.page(request).await.unwrap();
    tables.database.execute("update samples set note = 'other' where id = 1; update samples set note = 'new' where id = 3");
    let request = WatchRequest {
        selection,
        start: WatchStart::After(listed.resource_version),
        allow_bookmarks: false,
    };
    let mut watch = tables.rows().watch(request, &tables.caller).await.unwrap();
    let events = watch.next().await.unwrap().unwrap();
    let [WatchEvent::Added(object)] = &events[..] else { panic!("{events:?}") };
    assert_eq!(parse(object)["spec"], json!({"id": 3, "note": "new"}));
}

#[tokio::test(flavor = "multi_thread")]
async fn postgres_keeps_its_sequences_ahead_and_its_unchanged_columns_unwritten() {
    let Some(database) = Postgres::shared().map(Postgres::database) else { return };
    let tables = Tables::new(database);
    tables.database.execute(
        "create table counted (id int generated always as identity primary key, a text, b text);
         create function refuse() returns trigger language plpgsql as 'begin raise exception ''written''; end';
         create trigger b_stays before update of b on counted for each row execute function refuse();
         create table drawn (id uuid primary key)",
    );
    tables.serve(&json!({"table": {"name": "counted", "writable": true}})).await;
    assert!(invalid(tables.create("", "1", json!({})).await).contains("generateName"));
    assert_eq!(tables.create("", "", json!({})).await.unwrap()["metadata"]["name"], "1");
    tables.delete("", "1").await.unwrap();
    tables.create("", "1", json!({"b": "kept"})).await.unwrap();
    assert!(invalid(tables.create("", "2", json!({})).await).starts_with("metadata.name"));
    assert_eq!(
        tables.patch("", "1", json!({"spec": {"a": "x"}})).await.unwrap()["spec"]["b"],
        "kept"
    );

    tables.serve(&json!({"table": {"name": "drawn", "writable": true}})).await;
    assert!(matches!(tables.get("", "no-uuid--u5fu").await, Err(Error::NotFound)));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_type_that_postgres_blames_is_tied_to_its_field() {
    let Some(database) = Postgres::shared().map(Postgres::database) else { return };
    let tables = Tables::new(database);
    tables.database.execute(
        "create domain year as int check (value > 1900);
         create table films (id int primary key, made year, rate numeric(4, 2), cost numeric(6, 2))",
    );
    tables.serve(&json!({"table": {"name": "films", "writable": true}})).await;
    for (spec, field) in [
        (json!({"made": 7, "rate": "7"}), "spec.made: "),
        (json!({"rate": "-99.996", "cost": "500"}), "spec.rate: "),
        (json!({"rate": "99.99", "cost": "10000"}), "spec.cost: "),
        (json!({"rate": "5", "cost": "99999999999999"}), "spec.cost: "),
    ] {
        let refused = invalid(tables.create("", "1", spec).await);
        assert!(refused.starts_with(field), "{refused}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_name_is_taken_even_if_its_constraint_is_deferred() {
    let Some(postgres) = crisp_testbed::Postgres::shared() else { return };
    let tables = Tables::new(postgres.database());
    tables.database.execute("create table odd (id int primary key deferrable initially deferred)");
    tables.serve(&json!({"table": {"name": "odd", "writable": true}})).await;
    tables.create("", "1", json!({})).await.unwrap();
    assert!(matches!(tables.create("", "1", json!({})).await, Err(Error::AlreadyExists(_))));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stale_write_runs_only_if_it_would_be_the_same_when_redone() {
    let tables = Tables::new(Database::sqlite());
    tables.database.execute(
        "create table odd (id integer primary key, hits int, a int, b int);
         insert into odd values (1, 0, 0, 0)",
    );
    tables.serve(&json!({"table": {"name": "odd", "writable": true}})).await;
    let rows = tables.rows();
    let stale = rows.get(&crate::support::key("", "1"), &tables.caller).await.unwrap();
    tables.database.execute("update odd set hits = 7, b = 5");
    let write = async |change: fn(&mut serde_json::Value)| {
        let redo = |row: &crisp_store::Stored| {
            let mut object = rows.object(row).ok()?;
            change(&mut object.content["spec"]);
            Some(object)
        };
        let options = WriteOptions { redo: Some(&redo), ..WriteOptions::new(&tables.caller) };
        rows.update(&stale, redo(&stale).unwrap(), options).await
    };
    let from_hits = write(|spec| spec["a"] = (spec["hits"].as_i64().unwrap() + 1).into()).await;
    let with_old_b = write(|spec| (spec["a"], spec["b"]) = (1.into(), 0.into())).await;
    assert!(matches!((from_hits, with_old_b), (Err(Error::Raced), Err(Error::Raced))));
    write(|spec| spec["a"] = 2.into()).await.unwrap();
    assert_eq!(tables.database.query("select hits, a, b from odd"), [["7", "2", "5"]]);
}
