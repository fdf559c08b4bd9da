//! A schema of awkward cases, served as `table` and as `--expand` writes it.

use crisp_testbed::Database;
use serde_json::{Value, json};

use super::{API, Objects, assert_reports, assert_serves, init, objects, path_of, serve_dsn};
use crate::support::{Serve, Standalone};

const TABLES: [(&str, &str); 12] = [
    ("badges", "badges"),
    ("days", "days"),
    ("devices", "devices"),
    ("digests", "digests"),
    ("groups", "\"group\""),
    ("members", "members"),
    ("moments", "moments"),
    ("orderlines", "\"Order Lines\""),
    ("prices", "prices"),
    ("samples", "samples"),
    ("teams", "teams"),
    ("visits", "visits"),
];

on_every_database!(every_row_is_served_alike_in_both_forms);

fn every_row_is_served_alike_in_both_forms(database: &Database) {
    let other = create_schema(database);
    let (other_pattern, other_plural) = (format!("{other}.*"), other.replace('_', "") + "days");
    let mut flags = vec!["--namespace-column=team", "--writable", "--table=*"];
    let mut tables = TABLES.map(|(plural, table)| (plural, quoted(database, table))).to_vec();
    if database.driver() != "sqlite" {
        flags.extend(["--table", &other_pattern]);
        tables.push((&other_plural, format!("{other}.days")));
    }
    let tables: Vec<_> = tables.iter().map(|(plural, table)| (*plural, table.as_str())).collect();

    let server = serve_dsn(database, &flags);
    let served = objects(&server, 2);
    assert_serves(&server, &served, database, &tables);
    assert_reports(
        &server.process.stderr(),
        &["heap: it has no primary key", "seating: a view has no key"],
    );
    assert_columns_became_fields(&server, &served);

    let folder = tempfile::tempdir().unwrap();
    flags.extend(["--expand", "-o", folder.path().to_str().unwrap()]);
    let written = init(&database.dsn(), &flags);
    assert!(written.success(), "{}", written.stderr);
    let expanded = Serve::new(folder.path()).dsn("DB_DSN", &database.dsn()).standalone();
    let alike = objects(&expanded, 2);
    assert_serves(&expanded, &alike, database, &tables);
    served.iter().for_each(|(plural, items)| assert_eq!(&alike[plural], items));

    assert_an_edit_changes_one_column(&server, database, &served["samples"]);
    // MySQL's fourth has values that the column would not take back.
    assert_an_edit_changes_one_column(&expanded, database, &served["samples"][..3]);
    assert_a_member_comes_and_goes(&server);
    assert_a_member_comes_and_goes(&expanded);
}

/// Returns the name of the second schema.
fn create_schema(database: &Database) -> String {
    let (binary, instant, bytes, own) = match database.driver() {
        "postgres" => (
            "bytea",
            "timestamptz",
            r"('\x00'), ('\xff00'), ('abc')",
            include_str!("awkward_postgres.sql"),
        ),
        "mysql" => (
            "varbinary(9)",
            "datetime(6)",
            "(x'00'), (x'ff00'), ('abc')",
            include_str!("awkward_mysql.sql"),
        ),
        _ => (
            "blob",
            "datetime",
            "(x'00'), (x'ff00'), (x'616263')",
            include_str!("awkward_sqlite.sql"),
        ),
    };
    let common =
        include_str!("awkward.sql").replace("$BINARY", binary).replace("$INSTANT", instant);
    let other = format!("archive_{}", database.name());
    database.execute(&quoted(database, &common.replace("$BYTES", bytes)));
    database.execute(&own.replace("$OTHER", &other));
    other
}

fn quoted(database: &Database, sql: &str) -> String {
    sql.replace('"', if database.driver() == "mysql" { "`" } else { "\"" })
}

fn assert_columns_became_fields(server: &Standalone, served: &Objects) {
    let line = server.client.get(&format!("{API}/orderlines/1.a")).json();
    let expected = json!({
        "order": 1, "select": "a", "unitPrice": "1.25", "unitPrice2": 1, "sayHi1": "x", "limit": 1, "name": "n",
        "column2": 1, "größe": 1,
    });
    assert_eq!(line["spec"], expected);

    let member = server.client.get(&format!("{API}/namespaces/red/members/{}", i64::MAX)).json();
    assert_eq!(member["metadata"]["creationTimestamp"], "2020-01-02T03:04:05Z");
    assert_eq!(member["status"], json!({"doubled": 2}));
    let group = served["groups"].iter().find(|group| group["spec"]["code"] == "ALFKI").unwrap();
    let expected =
        json!({"id": i64::MAX, "groupRef": {"name": group["metadata"]["name"]}, "seats": 1});
    assert_eq!(member["spec"], expected);
}

fn assert_an_edit_changes_one_column(server: &Standalone, database: &Database, samples: &[Value]) {
    let rows = || database.query("select * from samples order by id");
    let before = rows();
    for object in samples {
        for value in [json!("x"), object["spec"]["h"].clone()] {
            let patch = json!({"spec": {"h": value}});
            assert_status(server, "PATCH", &path_of("samples", object), &patch, 200);
        }
    }
    assert_eq!(rows(), before);
}

fn assert_a_member_comes_and_goes(server: &Standalone) {
    let members = format!("{API}/namespaces/green/members");
    let member = json!({"apiVersion": "data.crisp.local/v1", "kind": "Member", "metadata": {"name": "1"}, "spec": {}});
    let created = assert_status(server, "POST", &members, &member, 201);
    assert_eq!((&created["spec"]["seats"], &created["status"]["doubled"]), (&json!(1), &json!(2)));
    assert!(created["metadata"]["creationTimestamp"].is_string());
    assert_status(server, "DELETE", &format!("{members}/1"), &json!({}), 200);
    assert_eq!(server.client.get(&members).json()["items"], json!([]));
}

#[track_caller]
fn assert_status(
    server: &Standalone,
    method: &str,
    path: &str,
    body: &Value,
    status: u16,
) -> Value {
    let content_type =
        if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
    let answer = server
        .client
        .request(method, path)
        .header("content-type", content_type)
        .body(body.to_string())
        .send();
    assert_eq!(
        answer.status,
        status,
        "{method} {path}: {}\n{}",
        answer.text(),
        server.process.stderr()
    );
    answer.json()
}
