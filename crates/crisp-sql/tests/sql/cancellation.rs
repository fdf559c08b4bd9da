//! Deadlines and dropped futures stop the statement where it runs.

use std::time::Duration;

use crisp_sql::{Call, ErrorKind, Transaction};
use tokio::time::{Instant, sleep};

use crate::support::*;

test_on!([postgres, pgbouncer, mysql, mariadb, sqlite]:
    a_deadline_cancels_the_statement,
    dropping_the_future_cancels_the_statement,
    a_deadline_ends_a_wait_for_a_lock,
    a_late_cancellation_hits_nobody_else,
    nothing_is_sent_after_the_deadline,
);
test_on!([postgres]: a_statement_is_cancelled_through_tls_and_sockets);

/// A write that holds its lock for an hour, and then would commit.
fn slow_write(f: &Fixture) -> &'static str {
    f.database.execute("create table t (n int); insert into t values (1)");
    f.pick(
        "update t set n = 2 where pg_sleep(3600) is not null",
        "update t set n = 2 + sleep(3600)",
        "update t set n = (with recursive c(x) as (select 1 union all select x + 1 from c) \
         select count(*) from c)",
    )
}

/// Asked of the server. SQLite has only its write lock to show.
async fn is_running(f: &Fixture) -> bool {
    if f.database.driver() == "sqlite" {
        let impatient = open("sqlite", &f.database.dsn_with("_pragma=busy_timeout(0)"));
        let Ok(mut lease) = impatient.acquire(later()).await else { return true };
        return lease.begin(Transaction::Serializable, later()).await.is_err();
    }
    let sql = f.pick(
        "select count(*) from pg_stat_activity \
         where datname = current_database() and state = 'active' and query like 'update%'",
        "select count(*) from information_schema.processlist \
         where db = database() and info like 'update%'",
        "",
    );
    f.observe(sql) != "0"
}

async fn until_running_is(f: &Fixture, wanted: bool) {
    let deadline = later();
    while is_running(f).await != wanted {
        assert!(Instant::now() < deadline, "running never became {wanted}");
        sleep(Duration::from_millis(20)).await;
    }
}

async fn assert_stopped_and_undone(f: &Fixture) {
    until_running_is(f, false).await;
    assert_eq!(int(&mut f.lease().await, "select n from t").await, 1);
}

async fn a_deadline_cancels_the_statement(f: Fixture) {
    let (sql, mut lease) = (slow_write(&f), f.lease().await);
    let error = lease.execute(Call::new(sql, &[], soon()).with_prepared(true)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
    assert_stopped_and_undone(&f).await;
}

async fn dropping_the_future_cancels_the_statement(f: Fixture) {
    let (sql, mut lease) = (slow_write(&f), f.lease().await);
    tokio::select! {
        result = execute(&mut lease, sql) => panic!("{result:?}"),
        () = until_running_is(&f, true) => {}
    }
    assert_stopped_and_undone(&f).await;
    assert!(query(&mut lease, "select 1", &[]).await.is_err());
}

async fn a_statement_is_cancelled_through_tls_and_sockets(f: Fixture) {
    let (sql, server) = (slow_write(&f), crisp_testbed::Postgres::shared().unwrap());
    for options in ["sslmode=require".to_owned(), format!("host={}", server.socket().display())] {
        let mut lease = lease(&open("postgres", &f.database.dsn_with(&options))).await;
        tokio::select! {
            result = execute(&mut lease, sql) => panic!("{result:?}"),
            () = until_running_is(&f, true) => {}
        }
        assert_stopped_and_undone(&f).await;
    }
}

async fn a_deadline_ends_a_wait_for_a_lock(f: Fixture) {
    slow_write(&f);
    let (mut waiter, mut holder) = (f.lease().await, lease(&f.open(single())).await);
    holder.begin(Transaction::Serializable, later()).await.unwrap();
    execute(&mut holder, "update t set n = 1").await.unwrap();
    let blocked = Call::new("update t set n = 2", &[], soon()).with_prepared(true);
    assert_eq!(waiter.execute(blocked).await.unwrap_err().kind(), ErrorKind::Timeout);
    wait_for("the slot to be free", || f.pool.stats().in_use == 0);
    holder.commit(later()).await.unwrap();
    assert_stopped_and_undone(&f).await;
}

async fn a_late_cancellation_hits_nobody_else(f: Fixture) {
    let pause = f.pick("select pg_sleep(0.02)", "select sleep(0.02)", "select 0");
    let untouched = f.pick(text(""), crisp_sql::Value::Int(0), crisp_sql::Value::Int(0));
    for _ in 0..10 {
        let mut lease = f.lease().await;
        // Sent, and dropped at once: the statement is over before its cancellation arrives.
        tokio::select! {
            biased;
            _ = query(&mut lease, "select 1", &[]) => {}
            () = std::future::ready(()) => {}
        }
        drop(lease);
        assert_row(&mut f.lease().await, pause, &[], std::slice::from_ref(&untouched)).await;
    }
}

async fn nothing_is_sent_after_the_deadline(f: Fixture) {
    slow_write(&f);
    let mut lease = f.lease().await;
    let late = Call::new("update t set n = 2", &[], Instant::now()).with_prepared(true);
    assert_eq!(lease.execute(late).await.unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(int(&mut lease, "select n from t").await, 1);
}
