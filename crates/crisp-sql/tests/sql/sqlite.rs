//! SQLite's files, memory, defaults and types.

use crisp_sql::{Cell, Dsn, ErrorKind, PoolOptions, Transaction, Value};
use crisp_testbed::Database;

use crate::support::*;

test_on!([sqlite]:
    only_declared_time_columns_read_as_times,
    double_quotes_are_never_a_string,
    a_busy_file_is_a_serialization_failure,
);

async fn only_declared_time_columns_read_as_times(f: Fixture) {
    f.database.execute(
        "create table t (a datetime, b Timestamp(3), c date, d text, e datetime, g datetime);
         insert into t values
           ('2024-02-03 04:05:06', '2024-02-03T05:05:06.000+01:00', '2024-02-03', '2024-02-03', 'soon', 7)",
    );
    let (mut lease, instant) = (f.lease().await, [time("2024-02-03T04:05:06Z")]);
    let others = [time("2024-02-03T00:00:00Z"), text("2024-02-03"), text("soon"), Value::Int(7)];
    let expected = [&instant[..], &instant, &others].concat();
    assert_row(&mut lease, "select * from t where a = ?", &instant, &expected).await;
    let rows = query(&mut lease, "select b from t", &[]).await.unwrap();
    assert_eq!(rows.get(0).unwrap().key(0), Cell::Text(b"2024-02-03T05:05:06.000+01:00"));
}

async fn double_quotes_are_never_a_string(f: Fixture) {
    let error = query(&mut f.lease().await, r#"select "nosuch""#, &[]).await.unwrap_err();
    assert!(error.to_string().starts_with("no such column"), "{error}");
}

async fn a_busy_file_is_a_serialization_failure(f: Fixture) {
    let mut holder = f.lease().await;
    holder.begin(Transaction::Serializable, later()).await.unwrap();
    let mut other = lease(&open("sqlite", &f.database.dsn_with("_pragma=busy_timeout(20)"))).await;
    let error = other.begin(Transaction::Serializable, later()).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Serialization);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn memory_is_one_database_for_the_life_of_its_pool() {
    for dsn in [":memory:", "file::memory:?cache=shared", "file:orders?mode=memory"] {
        let pool =
            open_with("sqlite", &Dsn::new(dsn), PoolOptions { max_idle: 0, ..Default::default() });
        let (mut a, mut b) = (lease(&pool).await, lease(&pool).await);
        execute(&mut a, "create table t (n int)").await.unwrap();
        execute(&mut b, "insert into t values (7)").await.unwrap();
        drop((a, b));
        wait_for("both to close", || pool.stats().in_use == 0);
        assert_eq!(int(&mut lease(&pool).await, "select n from t").await, 7);
        let mut stranger = lease(&open("sqlite", ":memory:")).await;
        query(&mut stranger, "select n from t", &[]).await.unwrap_err();
    }
}

#[tokio::test]
async fn a_missing_file_is_created_and_mode_ro_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a #1 100%.db").display().to_string();
    let mut writer = lease(&open("sqlite", &path)).await;
    assert_eq!(int(&mut writer, "pragma foreign_keys").await, 0);
    execute(&mut writer, "create table t (n int)").await.unwrap();
    assert!(std::fs::exists(&path).unwrap());
    let escaped = path.replace('%', "%25");
    for dsn in [format!("file:{escaped}?mode=ro"), format!("sqlite://{escaped}?mode=ro")] {
        let mut reader = lease(&open("sqlite", &dsn)).await;
        assert_eq!(int(&mut reader, "select count(*) from t").await, 0);
        execute(&mut reader, "insert into t values (1)").await.unwrap_err();
    }
    let message = refusal("sqlite", &Dsn::new("/no-such-folder/a.db")).await;
    assert!(!message.contains("no-such-folder"), "{message}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_replaced_file_is_noticed() {
    let (old, new) = (Database::sqlite(), Database::sqlite());
    old.execute("create table t (n int); insert into t values (1)");
    new.execute("create table t (n int); insert into t values (2)");
    let keep_alive = Some(std::time::Duration::from_millis(20));
    let pool = open_with("sqlite", &Dsn::new(old.dsn()), PoolOptions { keep_alive, ..single() });
    assert_eq!(int(&mut lease(&pool).await, "select n from t").await, 1);
    std::fs::rename(new.dsn(), old.dsn()).unwrap();
    wait_for("the old connection to close", || matches!(pool.stats(), s if s.idle + s.in_use == 0));
    assert_eq!(int(&mut lease(&pool).await, "select n from t").await, 2);
}

#[test]
fn a_locked_file_holds_up_no_other() {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.max_blocking_threads(1).enable_all().build().unwrap().block_on(async {
        let database = Database::sqlite();
        let dsn = Dsn::new(database.dsn_with("_pragma=busy_timeout(3600000)"));
        let pool = open_with("sqlite", &dsn, PoolOptions::default());
        let (mut holder, mut waiter) = (lease(&pool).await, lease(&pool).await);
        holder.begin(Transaction::Serializable, later()).await.unwrap();
        let elsewhere =
            async { int(&mut lease(&open("sqlite", ":memory:")).await, "select 7").await };
        tokio::select! {
            biased;
            result = waiter.begin(Transaction::Serializable, later()) => panic!("{result:?}"),
            answer = elsewhere => assert_eq!(answer, 7),
        }
    });
}
