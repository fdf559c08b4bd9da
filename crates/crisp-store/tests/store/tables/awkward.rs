use crisp_store::{Error, ListRequest, Shape};
use crisp_testbed::Database;
use serde_json::json;

use super::support::{Tables, invalid, merge, names};

on_every_database!(awkward_identifiers_and_keys_are_served);

async fn awkward_identifiers_and_keys_are_served(database: Database) {
    let (script, quoted) = match database.driver() {
        "postgres" => (include_str!("awkward_postgres.sql"), r#"Other one.Say "hi": :now"#),
        "mysql" => (include_str!("awkward_mysql.sql"), "Say `hi`: :now"),
        _ => (include_str!("awkward_sqlite.sql"), r#"Say "hi": :now"#),
    };
    database.execute(script);
    let tables = Tables::new(database);
    if tables.database.driver() != "sqlite" {
        a_composite_key_is_generated_and_a_view_is_written(&tables).await;
    }
    for (table, count, change) in [
        (quoted, 2, json!({"aBC": 2000})),
        ("codes", 2, json!({"note": "new"})),
        ("hosts", 2, json!({"note": "new"})),
        ("mails", 1, json!({"note": "new"})),
    ] {
        tables.serve(&json!({"table": {"name": table, "writable": true}})).await;
        let objects = tables.list(None, "", "").await;
        assert_eq!(objects.len(), count, "{table}");
        for name in ["ann", "ann--t20", "x--f09f9880", "02", "2.0"] {
            let found = tables.get("", name).await;
            assert!(matches!(found, Err(Error::NotFound)), "{table} {name}: {found:?}");
            assert!(tables.list(None, "", &format!("metadata.name={name}")).await.is_empty());
        }
        for (object, name) in objects.iter().zip(names(&objects)) {
            let changed = tables.patch("", name, json!({"spec": change})).await;
            let changed = changed.unwrap_or_else(|error| panic!("{table} {name}: {error:?}"));
            assert_eq!(changed["spec"], merge(object["spec"].clone(), &change));
            tables.delete("", name).await.unwrap();
        }
    }
}

async fn a_composite_key_is_generated_and_a_view_is_written(tables: &Tables) {
    let table = json!({"name": "events", "keyColumns": ["id", "at"], "createdColumn": "at", "writable": true});
    tables.serve(&json!({"table": table})).await;
    let event = tables.create("", "", json!({"at": "2024-01-02T03:04:05Z"})).await.unwrap();
    assert_eq!(event["metadata"]["name"], "1.2024-01-02t03-04-05z");
    let event = tables.create("", "", json!({})).await.unwrap();
    assert_eq!(event["spec"]["at"], event["metadata"]["creationTimestamp"]);

    let mut view = json!({"name": "loud_codes", "keyColumns": ["code"], "writable": ["update"]});
    if tables.database.driver() == "mysql" {
        view["statusColumns"] = json!(["loud"]);
    }
    tables.serve(&json!({"table": view})).await;
    let objects = tables.list(None, "", "").await;
    let changed =
        tables.patch("", names(&objects)[0], json!({"spec": {"note": "hey"}})).await.unwrap();
    assert_eq!(changed["status"]["loud"], "HEY");
}

async fn each_row_has_its_name(database: Database, key: &str, values: &str, expected: [&str; 2]) {
    let tables = Tables::new(database);
    let script =
        format!("create table odd (id {key} primary key); insert into odd values {values}");
    tables.database.execute(&script);
    tables.serve(&json!({"table": {"name": "odd"}})).await;
    assert_eq!(names(&tables.list(None, "", "").await), expected);
    for name in expected {
        tables.get("", name).await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_key_may_hold_more_than_its_type_says() {
    each_row_has_its_name(Database::sqlite(), "blob", "('a'), (x'62')", ["61", "62"]).await;
    let Some(mysql) = crisp_testbed::MySql::shared() else { return };
    each_row_has_its_name(mysql.database(), "tinyint(1)", "(1), (2)", ["1", "2"]).await;
    each_row_has_its_name(mysql.database(), "bit(8)", "(1), (49)", ["01", "31"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn wide_rows_come_in_small_parts() {
    let tables = Tables::new(Database::sqlite());
    tables.database.execute(
        "with recursive n(i) as (select 1 union all select i + 1 from n where i < 18)
         insert into samples (id, note) select 10 + i, hex(zeroblob(500000)) from n",
    );
    tables.serve(&json!({"table": {"name": "samples"}})).await;
    let mut pager =
        tables.rows().pager(ListRequest::default(), &tables.caller, Shape::Object).unwrap();
    let mut sizes = Vec::new();
    loop {
        let mut part = Vec::new();
        let is_last = pager.next(&mut part).await.unwrap().is_some();
        sizes.push(part.len() / 1_000_000);
        if is_last {
            break;
        }
    }
    assert!(
        sizes.iter().sum::<usize>() == 18 && sizes[1..].iter().all(|size| *size <= 2),
        "{sizes:?}"
    );
}

async fn writable(database: Database, script: &str) -> Tables {
    let tables = Tables::new(database);
    tables.database.execute(script);
    tables.serve(&json!({"table": {"name": "odd", "writable": true}})).await;
    tables
}

#[tokio::test(flavor = "multi_thread")]
async fn no_write_displaces_a_row_by_a_conflict_clause() {
    let script = "create table odd (id integer primary key on conflict replace,
                                    mail text unique on conflict replace);
                  insert into odd values (1, 'a'), (2, 'b')";
    let tables = writable(Database::sqlite(), script).await;
    assert!(matches!(tables.create("", "1", json!({})).await, Err(Error::AlreadyExists(_))));
    assert!(tables.patch("", "2", json!({"spec": {"mail": "a"}})).await.is_err());
    assert_eq!(tables.database.query("select mail from odd order by id"), [["a"], ["b"]]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_write_that_a_trigger_takes_over_is_no_404() {
    let Some(postgres) = crisp_testbed::Postgres::shared() else { return };
    let tables = writable(postgres.database(), include_str!("routed.sql")).await;
    assert_eq!(tables.create("", "2", json!({})).await.unwrap()["spec"]["id"], 2);
    assert!(matches!(tables.create("", "2", json!({})).await, Err(Error::AlreadyExists(_))));
    assert!(invalid(tables.delete("", "1").await).contains("skipped this write"));
    let before_christ = tables.get("", "1").await.unwrap()["spec"]["at"].take();
    assert!(before_christ.as_str().unwrap().ends_with(" BC"), "{before_christ}");
}

#[tokio::test(flavor = "multi_thread")]
async fn mysqls_zero_timestamp_is_no_instant() {
    let Some(mysql) = crisp_testbed::MySql::shared() else { return };
    let script = "set sql_mode = ''; create table odd (id int primary key, at timestamp null);
                  insert into odd values (1, 0)";
    let tables = writable(mysql.database(), script).await;
    assert_eq!(tables.get("", "1").await.unwrap()["spec"]["at"], "0000-00-00 00:00:00");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_page_does_not_part_keys_that_the_collation_takes_for_equal() {
    for index in ["", "create unique index exact on odd (id collate binary)"] {
        let tables = Tables::new(Database::sqlite());
        tables.database.execute(&format!(
            "create table odd (id text collate nocase not null);
             insert into odd values ('a'), ('b'), ('B'), ('c'); {index}"
        ));
        tables.serve(&json!({"table": {"name": "odd", "keyColumns": ["id"]}})).await;
        let (mut count, mut continue_token) = (0, None);
        loop {
            let request = ListRequest { limit: Some(2), continue_token, ..ListRequest::default() };
            let (page, meta) = tables.page(request).await.unwrap();
            (count, continue_token) = (count + page.len(), meta.continue_token);
            if continue_token.is_none() {
                break;
            }
        }
        assert_eq!(count, 4, "{index}");
    }
}
