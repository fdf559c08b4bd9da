//! Values that a patch leaves alone stay as they are, whatever the time zones of process and database.

use std::fs;

use crisp_testbed::{Database, MySql, Postgres};

use crate::support::Serve;

const READING: &str = "/apis/lab.example.com/v1/readings/r-1";

fn a_patch_keeps_the_other_values(database: &Database, columns: &str, dsn: &str) {
    database.execute(&format!("create table readings (ref varchar(9), note text, {columns})"));
    // No such local time exists in the process's zone: its clocks skipped that hour.
    database.execute(
        "insert into readings values
         ('r-1', 'old', 9007199254740993, '0.12345678901234567890', '2024-03-10 02:30:00.123456')",
    );
    let stored = || database.query("select serial, amount, taken from readings");
    let (before, folder) = (stored(), tempfile::tempdir().unwrap());
    let projection = include_str!("time_zones/readings.yaml").replace("DRIVER", database.driver());
    fs::write(folder.path().join("readings.yaml"), projection).unwrap();
    let crisp =
        Serve::new(folder.path()).dsn("LAB_DSN", dsn).dsn("TZ", "America/St_Johns").standalone();

    let mut spec = crisp.client.get(READING).json()["spec"].take();
    let patch = crisp.client.request("PATCH", READING);
    let patched = patch
        .header("Content-Type", "application/merge-patch+json")
        .body(r#"{"spec": {"note": "new"}}"#)
        .send();
    spec["note"] = "new".into();
    assert_eq!(patched.json()["spec"], spec, "{patched:?}");
    assert_eq!(spec["serial"], 9_007_199_254_740_993_i64);
    assert_eq!(stored(), before);
}

#[test]
fn on_postgres() {
    let Some(database) = Postgres::shared().map(Postgres::database) else { return };
    database
        .execute(&format!("alter database {} set timezone = 'Asia/Kathmandu'", database.name()));
    let columns = "serial bigint, amount numeric(40, 20), taken timestamptz";
    a_patch_keeps_the_other_values(&database, columns, &database.dsn());
}

#[test]
fn on_mysql() {
    let Some(database) = MySql::shared().map(MySql::database) else { return };
    let columns = "serial bigint, amount decimal(40, 20), taken timestamp(6)";
    let dsn = database.dsn_with("time_zone=%27%2B05:45%27");
    a_patch_keeps_the_other_values(&database, columns, &dsn);
}

#[test]
fn on_sqlite() {
    let database = Database::sqlite();
    let columns = "serial integer, amount text, taken datetime";
    a_patch_keeps_the_other_values(&database, columns, &database.dsn());
}
