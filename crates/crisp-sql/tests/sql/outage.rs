//! Databases that stop, hang or lose an answer.

use crisp_sql::{Call, ErrorKind, Transaction};
use crisp_testbed::{MariaDb, MySql, Postgres, Proxy};

use crate::support::*;

test_on!([postgres, mysql, mariadb]:
    an_idle_connection_that_was_closed_fails_no_request,
    a_connection_that_has_become_read_only_is_replaced,
);
test_on!([postgres, pgbouncer, mysql, mariadb]:
    a_hung_database_is_unavailable_and_recovers,
    a_write_whose_answer_is_lost_is_unknown_and_not_repeated,
    a_commit_that_outlasts_its_deadline_is_unknown,
);
test_on!([postgres]:
    begin_and_a_statement_take_one_round_trip,
    a_silent_host_is_passed_over,
    a_write_that_returns_rows_is_a_write,
);

async fn a_connection_that_has_become_read_only_is_replaced(f: Fixture) {
    f.database.execute("create table t (n int)");
    let mut lease = f.lease().await;
    let demote =
        f.pick("set default_transaction_read_only = on", "set session transaction read only", "");
    execute(&mut lease, demote).await.unwrap();
    execute(&mut lease, "insert into t values (1)").await.unwrap_err();
    drop(lease);
    assert_eq!(execute(&mut f.lease().await, "insert into t values (1)").await.unwrap(), 1);
}

async fn survives(f: Fixture, stop: impl Fn(), restart: impl Fn()) {
    assert_eq!(int(&mut f.lease().await, "select 1").await, 1);
    restart();
    assert_eq!(int(&mut f.lease().await, "select 1").await, 1);
    let mut held = f.lease().await;
    stop();
    assert_eq!(query(&mut held, "select 1", &[]).await.unwrap_err().kind(), ErrorKind::Unavailable);
    assert_eq!(f.pool.acquire(later()).await.unwrap_err().kind(), ErrorKind::Unavailable);
    restart();
    assert_eq!(int(&mut f.lease().await, "select 1").await, 1);
}

#[tokio::test]
async fn a_pool_survives_postgres_restarting() {
    let Some(server) = Postgres::start() else { return };
    survives(Fixture::new(server.database()), || server.stop(), || server.restart()).await;
}

#[tokio::test]
async fn a_pool_survives_mysql_restarting() {
    let Some(server) = MySql::start() else { return };
    survives(Fixture::new(server.database()), || server.stop(), || server.restart()).await;
}

#[tokio::test]
async fn a_pool_survives_mariadb_restarting() {
    let Some(server) = MariaDb::start() else { return };
    survives(Fixture::new(server.database()), || server.stop(), || server.restart()).await;
}

async fn an_idle_connection_that_was_closed_fails_no_request(f: Fixture) {
    f.database.execute("create table t (n int)");
    let id = f.session_id(&mut f.lease().await).await;
    let terminate = format!("select pg_terminate_backend({id}, 100000)");
    f.database.execute(&f.pick(terminate, format!("kill {id}"), String::new()));
    execute(&mut f.lease().await, "insert into t values (1)").await.unwrap();
    assert_eq!(f.observe("select count(*) from t"), "1");
}

async fn a_hung_database_is_unavailable_and_recovers(f: Fixture) {
    let proxy = Proxy::in_front_of(&f.database);
    let pool = f.through(&proxy);
    proxy.stall();
    assert_eq!(pool.acquire(soon()).await.unwrap_err().kind(), ErrorKind::Unavailable);
    proxy.resume();
    let mut held = lease(&pool).await;
    proxy.stall();
    let error =
        held.execute(Call::new("select 1", &[], soon()).with_prepared(true)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
    wait_for("the cancellation to be given up", || pool.stats().in_use == 0);
    proxy.resume();
    assert_eq!(int(&mut lease(&pool).await, "select 1").await, 1);
}

async fn a_write_whose_answer_is_lost_is_unknown_and_not_repeated(f: Fixture) {
    const INSERT: &str = "insert into t values (1)";
    f.database.execute("create table t (n int)");
    let proxy = Proxy::in_front_of(&f.database);
    let pool = f.through(&proxy);
    let count_becomes = |n: &str| wait_for(n, || f.observe("select count(*) from t") == n);

    let mut alone = lease(&pool).await;
    execute(&mut alone, INSERT).await.unwrap();
    proxy.cut_after("");
    assert_eq!(execute(&mut alone, INSERT).await.unwrap_err().kind(), ErrorKind::CommitUnknown);
    count_becomes("2");

    let mut uncommitted = lease(&pool).await;
    uncommitted.begin(Transaction::Serializable, later()).await.unwrap();
    proxy.cut_after("");
    assert_eq!(execute(&mut uncommitted, INSERT).await.unwrap_err().kind(), ErrorKind::Unavailable);

    let mut committing = lease(&pool).await;
    committing.begin(Transaction::Serializable, later()).await.unwrap();
    execute(&mut committing, INSERT).await.unwrap();
    proxy.cut_after("COMMIT");
    assert_eq!(committing.commit(later()).await.unwrap_err().kind(), ErrorKind::CommitUnknown);
    count_becomes("3");
}

async fn a_write_that_returns_rows_is_a_write(f: Fixture) {
    f.database.execute("create table t (n int)");
    let proxy = Proxy::in_front_of(&f.database);
    for (sql, kind) in [
        ("insert into t values (1) RETURNING n", ErrorKind::CommitUnknown),
        ("select 'returning'", ErrorKind::Unavailable),
    ] {
        let mut lease = lease(&f.through(&proxy)).await;
        proxy.cut_after("");
        assert_eq!(query(&mut lease, sql, &[]).await.unwrap_err().kind(), kind, "{sql}");
    }
}

async fn a_commit_that_outlasts_its_deadline_is_unknown(f: Fixture) {
    let proxy = Proxy::in_front_of(&f.database);
    let mut lease = lease(&f.through(&proxy)).await;
    lease.begin(Transaction::Serializable, later()).await.unwrap();
    execute(&mut lease, "select 1").await.unwrap();
    proxy.stall();
    assert_eq!(lease.commit(soon()).await.unwrap_err().kind(), ErrorKind::CommitUnknown);
}

async fn begin_and_a_statement_take_one_round_trip(f: Fixture) {
    let proxy = Proxy::in_front_of(&f.database);
    let mut lease = lease(&f.through(&proxy)).await;
    let before = proxy.round_trips();
    query(&mut lease, "show transaction_isolation", &[]).await.unwrap();
    lease.begin(Transaction::Serializable, later()).await.unwrap();
    assert_row(&mut lease, "show transaction_isolation", &[], &[text("serializable")]).await;
    assert_eq!(proxy.round_trips() - before, 2);
}

async fn a_silent_host_is_passed_over(f: Fixture) {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let hosts = format!("@{},", silent.local_addr().unwrap());
    let pool = open("postgres", &f.database.dsn().replace('@', &hosts));
    assert_eq!(int(&mut lease(&pool).await, "select 1").await, 1);
}
