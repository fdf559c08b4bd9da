//! Session variables and statement timeouts end with their transaction.

use std::time::Duration;

use crisp_sql::Transaction::{ReadSnapshot, Serializable};
use crisp_sql::{ErrorKind, Lease, Settings, Value};
use crisp_testbed::Proxy;

use crate::support::*;

test_on!([postgres, pgbouncer, mysql, mariadb]: variables_end_with_their_transaction);
test_on!([postgres, pgbouncer]:
    a_timeout_stops_a_statement_and_can_be_replaced,
    settings_cost_no_round_trip,
    a_refused_setting_stops_the_statement,
    a_deferred_trigger_sees_the_last_settings,
);
test_on!([postgres]: settings_survive_a_stale_statement);
test_on!([mysql, mariadb]: a_variable_compares_with_columns_of_any_collation);
test_on!([mysql, sqlite]: a_setting_that_cannot_take_effect_is_refused);

fn variable(name: &str, value: &str) -> Settings {
    Settings::new(vec![(name.to_owned(), value.to_owned())], None)
}

fn timeout(millis: u64) -> Settings {
    Settings::new(Vec::new(), Some(Duration::from_millis(millis)))
}

async fn begin_with(lease: &mut Lease, settings: &Settings) {
    lease.begin(Serializable, later()).await.unwrap();
    lease.configure(settings, later()).await.unwrap();
}

async fn variables_end_with_their_transaction(f: Fixture) {
    let read = f.pick(
        "select nullif(current_setting('app.team', true), ''), \
         nullif(current_setting('app.user', true), '')",
        "select concat(@app_team), concat(@app_user)",
        "",
    );
    let odd = "'); -- \\ `æ🦀";
    for ending in ["commit", "rollback", "drop", "error", "unused"] {
        let mut lease = f.lease().await;
        begin_with(&mut lease, &variable("app.team", odd)).await;
        lease.configure(&variable("app.user", "2024-02-03T00:05:06Z"), later()).await.unwrap();
        if ending != "unused" {
            assert_row(&mut lease, read, &[], &[text(odd), text("2024-02-03T00:05:06Z")]).await;
        }
        match ending {
            "commit" | "unused" => lease.commit(later()).await.unwrap(),
            "rollback" => lease.rollback().await,
            "error" => drop(execute(&mut lease, "select * from nowhere").await.unwrap_err()),
            _ => {}
        }
        if matches!(ending, "drop" | "error") {
            drop(lease);
            lease = f.lease().await;
        }
        assert_row(&mut lease, read, &[], &[Value::Null, Value::Null]).await;
    }
    assert!(f.lease().await.configure(&variable("app.team", "a"), later()).await.is_err());
    assert!(!format!("{:?}", variable("app.team", "private")).contains("private"));
}

async fn a_variable_compares_with_columns_of_any_collation(f: Fixture) {
    const COUNT: &str =
        "select count(*) from t where a = @app_team and b = @app_team and c = @app_team";
    f.database.execute(
        "create table t (a text, b text collate utf8mb4_unicode_ci, c text charset latin1);
         insert into t values ('acme', 'acme', 'acme'), ('ACME', 'ACME', 'ACME')",
    );
    let mut exact = f.lease().await;
    begin_with(&mut exact, &variable("app.team", "acme")).await;
    assert_eq!(int(&mut exact, COUNT).await, 1);
    let mut asked =
        lease(&open("mysql", &f.database.dsn_with("collation=utf8mb4_unicode_ci"))).await;
    begin_with(&mut asked, &variable("app.team", "acme")).await;
    assert_eq!(int(&mut asked, "select count(*) from t where b = @app_team").await, 2);
}

async fn a_timeout_stops_a_statement_and_can_be_replaced(f: Fixture) {
    const SHOW: &str = "show statement_timeout";
    let mut lease = f.lease().await;
    begin_with(&mut lease, &timeout(90_000)).await;
    assert_row(&mut lease, SHOW, &[], &[text("90s")]).await;
    lease.configure(&Settings::default(), later()).await.unwrap();
    assert_row(&mut lease, SHOW, &[], &[text("0")]).await;
    lease.configure(&timeout(0), later()).await.unwrap();
    let error = execute(&mut lease, "select pg_sleep(3600)").await.unwrap_err();
    assert!(error.to_string().contains("statement timeout"), "{error}");
    assert_eq!(error.kind(), ErrorKind::Timeout);
    lease.rollback().await;
    assert_row(&mut lease, SHOW, &[], &[text("0")]).await;
}

async fn settings_cost_no_round_trip(f: Fixture) {
    let proxy = Proxy::in_front_of(&f.database);
    let mut lease = lease(&f.through(&proxy)).await;
    let before = proxy.round_trips();
    begin_with(&mut lease, &variable("app.team", "a")).await;
    assert_eq!(execute(&mut lease, "select where false").await.unwrap(), 0);
    assert_eq!(proxy.round_trips() - before, 1);
}

async fn a_refused_setting_stops_the_statement(f: Fixture) {
    f.database.execute("create sequence s");
    let mut lease = f.lease().await;
    assert_eq!(int(&mut lease, "select nextval('s')").await, 1);
    begin_with(&mut lease, &variable("undotted", "a")).await;
    let error = query(&mut lease, "select nextval('s')", &[]).await.unwrap_err();
    assert!(error.kind() == ErrorKind::Other && error.to_string().contains("undotted"), "{error}");
    lease.rollback().await;
    assert_eq!(int(&mut lease, "select nextval('s')").await, 2);
}

async fn a_deferred_trigger_sees_the_last_settings(f: Fixture) {
    f.database.execute(
        "create table t (team text);
         create function stamp() returns trigger language plpgsql as
           $$ begin update t set team = current_setting('app.team'); return null; end $$;
         create constraint trigger stamp after insert on t initially deferred
           for each row execute function stamp()",
    );
    let mut lease = f.lease().await;
    begin_with(&mut lease, &variable("app.team", "first")).await;
    execute(&mut lease, "insert into t values ('')").await.unwrap();
    lease.configure(&variable("app.team", "last"), later()).await.unwrap();
    lease.commit(later()).await.unwrap();
    assert_eq!(f.observe("select team from t"), "last");
}

async fn settings_survive_a_stale_statement(f: Fixture) {
    const READ: &str = "select current_setting('app.team', true), * from t";
    f.database.execute("create table t (); insert into t default values");
    let mut lease = f.lease().await;
    query(&mut lease, READ, &[]).await.unwrap();
    f.database.execute("alter table t add n int");
    begin_with(&mut lease, &variable("app.team", "a")).await;
    assert_row(&mut lease, READ, &[], &[text("a"), Value::Null]).await;
}

async fn a_setting_that_cannot_take_effect_is_refused(f: Fixture) {
    let mut lease = f.lease().await;
    lease.begin(ReadSnapshot, later()).await.unwrap();
    lease.configure(&Settings::default(), later()).await.unwrap();
    let error = lease.configure(&timeout(1000), later()).await.unwrap_err();
    assert!(error.to_string().contains("no statement timeout"), "{error}");
}
