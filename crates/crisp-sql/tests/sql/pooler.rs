//! PgBouncer in transaction mode.

use crisp_sql::{Cell, Dsn, Limits, Transaction, Value};

use crate::support::*;

test_on!([pgbouncer]:
    unprepared_statements_run_on_any_session,
    start_up_settings_hold_for_us_and_nobody_else,
    a_start_up_setting_that_cannot_hold_is_refused,
    floats_keep_their_digits_on_any_session,
    a_role_logs_in,
);

/// Has the pooler open several sessions, which it then hands out by turns.
async fn spread(f: &Fixture) {
    let mut leases = Vec::new();
    for _ in 0..3 {
        let mut lease = lease(&f.open(single())).await;
        lease.begin(Transaction::ReadSnapshot, later()).await.unwrap();
        execute(&mut lease, "select 1").await.unwrap();
        leases.push(lease);
    }
    for mut lease in leases {
        lease.rollback().await;
    }
}

async fn unprepared_statements_run_on_any_session(f: Fixture) {
    spread(&f).await;
    let mut lease = lease(&open("postgres", &f.database.dsn())).await;
    let sql = "select pg_backend_pid(), count(*) from pg_prepared_statements";
    let mut sessions = std::collections::HashSet::new();
    for _ in 0..6 {
        let unprepared = call(sql, &[]).with_prepared(false);
        let rows = lease.query(unprepared, Limits::NONE).await.unwrap();
        assert_eq!(rows.get(0).unwrap().cell(1), Cell::Int(0));
        sessions.insert(format!("{:?}", rows.get(0).unwrap().cell(0)));
    }
    assert!(sessions.len() > 1);
}

async fn start_up_settings_hold_for_us_and_nobody_else(f: Fixture) {
    const SHOW: &str = "select current_setting('search_path'), current_setting('work_mem'), \
                        current_setting('timezone')";
    f.database.execute("create schema sales; create table sales.t (n int)");
    spread(&f).await;
    let options = "search_path=sales&timezone=Asia/Tokyo&options=-c%20work_mem%3D7MB";
    let mut ours = lease(&open("postgres", &format!("{}&{options}", f.dsn()))).await;
    let mut theirs = f.lease().await;
    let expected = ["sales", "7MB", "Asia/Tokyo"].map(text);
    for _ in 0..4 {
        assert_row(&mut ours, SHOW, &[], &expected).await;
        assert_eq!(*ours.describe("select * from t", later()).await.unwrap().columns, ["n"]);
        ours.begin(Transaction::Serializable, later()).await.unwrap();
        assert_eq!(execute(&mut ours, "insert into t values (1)").await.unwrap(), 1);
        assert_row(&mut ours, SHOW, &[], &expected).await;
        ours.commit(later()).await.unwrap();
        assert_row(&mut theirs, SHOW, &[], &["\"$user\", public", "4MB", "UTC"].map(text)).await;
    }
}

async fn a_start_up_setting_that_cannot_hold_is_refused(f: Fixture) {
    for (option, word) in
        [("default_transaction_read_only=on", "ALTER ROLE"), ("nosuch=1", "nosuch")]
    {
        let message = refusal("postgres", &Dsn::new(format!("{}&{option}", f.dsn()))).await;
        assert!(message.contains(word), "{message}");
    }
}

async fn floats_keep_their_digits_on_any_session(f: Fixture) {
    let name = f.database.name();
    f.database.execute(&format!("alter database {name} set extra_float_digits = -3"));
    let mut lease = f.lease().await;
    spread(&f).await;
    for _ in 0..4 {
        assert_row(&mut lease, "select 0.1::float8 + 0.2", &[], &[Value::Float(0.1 + 0.2)]).await;
    }
}

async fn a_role_logs_in(f: Fixture) {
    f.database.execute("create role pooled login password 'pw'");
    let pool = open("postgres", &format!("{}&user=pooled&password=pw", f.dsn()));
    assert_row(&mut lease(&pool).await, "select current_user", &[], &[text("pooled")]).await;
}
