//! Races between polls, writes and other programs' transactions, staged with real locks and open transactions.

use std::time::Duration;

use crisp_sql::{Call, Dsn, Lease, PoolOptions, Transaction};
use crisp_store::WatchStart;
use crisp_testbed::{Database, MySql, Postgres, wait_until};
use serde_json::json;
use tokio::time::Instant;

use crate::incremental::{acme, open, touch};
use crate::support::{Desk, parse};

const WAITING_FOR_LOCK: &str = "select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";

fn deadline() -> Instant {
    Instant::now() + Duration::from_mins(1)
}

/// Another program's transaction, left open after `sql`.
async fn begin(desk: &Desk, sql: &str) -> Lease {
    let (driver, dsn) = (desk.database.driver(), Dsn::new(desk.database.dsn()));
    let pool = desk.catalogue.pools().open(driver, &dsn, PoolOptions::default()).unwrap();
    let mut lease = pool.acquire(deadline()).await.unwrap();
    lease.begin(Transaction::ReadCommitted, deadline()).await.unwrap();
    lease.execute(Call::new(sql, &[], deadline())).await.unwrap();
    lease
}

async fn a_transaction_that_takes_its_version_first_and_commits_last_is_seen(database: Database) {
    let desk = open(database, json!({"fullResyncInterval": "200ms"})).await;
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    let mut slow = begin(&desk, &touch("t-2", 19)).await;
    desk.database.execute(&touch("t-1", 20));
    watcher.expect(&["MODIFIED acme/t-1"]).await;
    slow.commit(deadline()).await.unwrap();
    watcher.expect(&["MODIFIED acme/t-2"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_late_commit_is_seen_on_postgres() {
    let Some(server) = Postgres::shared() else { return };
    a_transaction_that_takes_its_version_first_and_commits_last_is_seen(server.database()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_late_commit_is_seen_on_mysql() {
    let Some(server) = MySql::shared() else { return };
    a_transaction_that_takes_its_version_first_and_commits_last_is_seen(server.database()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stuck_poll_neither_holds_a_write_back_nor_undoes_it() {
    let Some(server) = Postgres::shared() else { return };
    // The poll takes its snapshot, and then waits for the lock.
    let gate = "(select count(*) from pg_advisory_xact_lock_shared(7)) = 1";
    let whole = json!({"sql": format!("select * from tickets where {gate}"), "timeout": "1m"});
    for deleted in [json!(null), json!({"sql": "select * from graves"})] {
        let watch = json!({"query": whole, "deletedQuery": deleted, "fullResyncInterval": "1h"});
        let desk = open(server.database(), watch).await;
        let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
        let mut keeper = begin(&desk, "select pg_advisory_xact_lock(7)").await;
        wait_until("a poll to wait", || desk.database.query(WAITING_FOR_LOCK).pop());

        desk.patch("t-1", json!({"spec": {"priority": 9}})).await.unwrap();
        desk.delete("t-2").await.unwrap();
        desk.create("t-9", json!({"topic": "new"})).await.unwrap();
        watcher.expect(&["MODIFIED acme/t-1", "DELETED acme/t-2", "ADDED acme/t-9"]).await;
        keeper.rollback().await;
        desk.database.execute(&touch("t-3", 500));
        watcher.expect(&["MODIFIED acme/t-3"]).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_create_that_waited_for_a_deletion_of_its_name_succeeds() {
    let Some(server) = Postgres::shared() else { return };
    let sql = "insert into tickets (team, ref, topic) values (:namespace, :name, :topic)";
    let desk = Desk::open(server.database(), json!({"queries": {"create": {"sql": sql}}})).await;
    let mut deleter = begin(&desk, "delete from tickets where ref = 't-2'").await;
    let release = async {
        while desk.database.query(WAITING_FOR_LOCK).is_empty() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        deleter.commit(deadline()).await.unwrap();
    };
    let (created, ()) = tokio::join!(desk.create("t-2", json!({"topic": "again"})), release);
    assert_eq!(parse(&created.unwrap().object)["spec"]["topic"], "again");
}

#[tokio::test(flavor = "multi_thread")]
async fn resyncs_that_fail_leave_turns_for_incremental_polls() {
    let query = json!({"sql": "select * from tickets where version > coalesce(:since + 0, -1)", "maxRows": 5});
    let watch = json!({"query": query, "pollInterval": "1h", "fullResyncInterval": "50ms"});
    let desk = open(Database::sqlite(), watch).await;
    let mut watcher = desk.watch(acme(), WatchStart::Now).await.unwrap();
    desk.database.execute(
        "insert into tickets (team, ref, topic, version) values ('acme', 't-9', 'new', 9)",
    );
    watcher.expect(&["ADDED acme/t-9"]).await;
}
