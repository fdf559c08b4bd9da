//! Gets that share a round trip to PostgreSQL.

use std::sync::mpsc;

use crisp_api::UserInfo;
use crisp_store::*;
use crisp_testbed::{Database, Postgres};
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::*;

/// Each get shows its transaction. The condition `fault` is for the rows of `globex`.
///
/// The clock stands still until the sender drops, so every statement counts as quick.
async fn open(database: Database, fault: &str) -> (Desk, mpsc::Sender<()>) {
    database.execute("create sequence runs");
    let get = format!(
        "select *, pg_backend_pid() || ' ' || now() as batch from tickets \
         where team = :namespace and ref = :name and case team when 'acme' then true else {fault} end"
    );
    let list = json!({"sql": "select *, '' as batch from tickets", "keysetColumn": null});
    let queries = json!({"list": list, "get": {"sql": get}});
    let mapping = json!({"annotations": {"batch": "batch"}});
    let desk = Desk::open(database, json!({"queries": queries, "mapping": mapping})).await;
    // Tokio moves a paused clock on whenever it is idle, unless a blocking task runs.
    let (stop, stopped) = mpsc::channel();
    tokio::task::spawn_blocking(move || stopped.recv());
    tokio::time::pause();
    desk.get("acme", "t-1").await.unwrap();
    (desk, stop)
}

fn object(found: Result<Stored, Error>) -> Value {
    parse(found.unwrap().encoded())
}

#[tokio::test]
async fn each_get_has_its_own_row_and_another_user_another_transaction() {
    let Some(postgres) = Postgres::shared() else { return };
    let (desk, _clock) = open(postgres.database(), "true").await;
    let (tickets, t1) = (desk.tickets(), key("acme", "t-1"));
    let another = UserInfo { name: "globex".to_owned(), ..UserInfo::default() };
    let (second, of_another, missing, first, third) = tokio::join!(
        desk.get("acme", "t-2"),
        tickets.get(&t1, &another),
        desk.get("acme", "t-9"),
        desk.get("acme", "t-1"),
        desk.get("acme", "t-3")
    );
    assert!(matches!(missing, Err(Error::NotFound)));
    let found = [first, second, third, of_another].map(object);
    assert_eq!(names(&found), ["acme/t-1", "acme/t-2", "acme/t-3", "acme/t-1"]);
    let batches = found.each_ref().map(|it| &it["metadata"]["annotations"]["batch"]);
    assert_eq!(batches.map(|batch| batch == batches[0]), [true, true, true, false]);
}

#[tokio::test]
async fn a_get_that_fails_in_a_batch_fails_alone() {
    let Some(postgres) = Postgres::shared() else { return };
    let (desk, _clock) = open(postgres.database(), "1 / (nextval('runs') * 0) = 1").await;
    let (before, failed, after) =
        tokio::join!(desk.get("acme", "t-1"), desk.get("globex", "t-1"), desk.get("acme", "t-2"));
    assert!(matches!(failed, Err(Error::Database(_))), "{failed:?}");
    assert_eq!(names(&[before, after].map(object)), ["acme/t-1", "acme/t-2"]);
    assert_eq!(desk.value("select last_value from runs"), "2");
}

#[tokio::test]
async fn a_get_that_is_stuck_holds_up_no_other_of_its_batch() {
    let Some(postgres) = Postgres::shared() else { return };
    let (desk, _clock) = open(postgres.database(), "pg_sleep(3600) is null").await;
    tokio::time::resume();
    let others = join_all(["t-1", "t-2"].map(|name| desk.get("acme", name)));
    tokio::select! {
        biased;
        found = others => assert!(found.iter().all(Result::is_ok), "{found:?}"),
        stuck = desk.get("globex", "t-1") => panic!("{stuck:?}"),
    }
}
