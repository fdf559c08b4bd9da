//! The application goes on, whatever the journal or a replica does.

use crisp_testbed::{MariaDb, MySql, Postgres, wait_until};

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn an_open_session_writes_on_after_the_key_is_retyped() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = open(postgres.database()).await;
    let start = list_version(&desk).await;
    let mut session = pool(&desk).acquire(soon()).await.unwrap();
    session.execute(call(&set("t-1", "priority = 4"))).await.unwrap();
    desk.database.execute("alter table tickets alter column ref type varchar(40)");
    session.execute(call(&set("t-2", "priority = 4"))).await.unwrap();
    assert_eq!(reload(&desk, &json!({})).await.refusals, []);
    let mut watcher = desk.watch(acme(), start).await.unwrap();
    watcher.expect(&["MODIFIED acme/t-1", "MODIFIED acme/t-2"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_trigger_has_the_rights_of_the_tables_owner() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = Desk::unserved(postgres.database());
    let owner = format!("{}_owner", desk.database.name());
    desk.database.execute(&include_str!("owned.sql").replace("OWNER_ROLE", &owner));
    let parts = json!({"table": {"name": "parts", "columns": null, "labels": null}});
    install(&desk, &parts, Triggers::AbsentOrSound).await;
    desk.database.execute(&format!(
        "set role {owner}; create table b partition of parts for values in ('b');
         reset role; insert into parts values ('acme', 'b')"
    ));
    assert_eq!(desk.value("select row_key from crisp_entries"), format!("acme/b as {owner}"));

    // The policy hides the row from the trigger.
    install(&desk, &parts, Triggers::AbsentOrSound).await;
    desk.database
        .execute("alter table b enable row level security, force row level security; truncate b");
    assert_eq!(desk.value("select string_agg(op, '' order by id) from crisp_entries"), "ir");
}

#[tokio::test(flavor = "multi_thread")]
async fn lastval_stays_the_applications() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = open(postgres.database()).await;
    let script =
        include_str!("lastval.sql").replace("ROLE_", &format!("{}_", desk.database.name()));
    let (roles, writes) = script.split_once("\n\n").unwrap();
    desk.database.execute(roles);
    install(&desk, &json!({}), Triggers::AbsentOrSound).await;
    desk.database.execute(writes);
    assert_eq!(desk.value("select string_agg(n::text, ' ' order by n) from seen"), "501 502 504");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_update_by_the_applications_own_insert_trigger_deletes_nothing() {
    let desk = open(Database::sqlite()).await;
    let mut watcher = watch(&desk, acme()).await;
    desk.database.execute(
        "create trigger tidy after insert on tickets
         begin update tickets set priority = 3 where seq = new.seq; end",
    );
    desk.database.execute(&(insert("t-9") + &set("t-1", "priority = 4")));
    watcher.expect(&["ADDED acme/t-9", "MODIFIED acme/t-1"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_row_that_the_applications_trigger_puts_back_is_new() {
    let desk = open(Database::sqlite()).await;
    desk.database.execute(
        "create trigger again after delete on tickets
         begin insert into tickets (team, ref, topic) values (old.team, old.ref, 'again'); end",
    );
    let before = object(&desk, "t-1").await;
    desk.database.execute("delete from tickets where ref = 't-1'");
    assert_ne!(object(&desk, "t-1").await["metadata"]["uid"], before["metadata"]["uid"]);
    let mut watcher = watch(&desk, acme()).await;
    desk.database.execute(&set("t-1", "priority = 4"));
    watcher.expect(&["MODIFIED acme/t-1"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn it_writes_on_after_its_schema_is_renamed() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = open(postgres.database()).await;
    desk.catalogue.sync(Vec::new()).await;
    desk.database.execute("alter schema public rename to moved; create sequence moved.numbers");
    desk.database.execute("select nextval('moved.numbers'); update moved.tickets set priority = 4");
    assert_eq!(desk.value("select distinct op from moved.crisp_entries"), "r");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_write_answers_with_what_a_deferred_trigger_made_of_it() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = open(postgres.database()).await;
    desk.database.execute(
        "create function late() returns trigger language plpgsql as
         $$ begin update tickets set priority = 77 where seq = new.seq; return null; end $$;
         create constraint trigger late after update of topic on tickets
         initially deferred for each row execute function late()",
    );
    let written = desk.patch("t-1", json!({"spec": {"topic": "new"}})).await.unwrap();
    assert_eq!(parse(&written.object), object(&desk, "t-1").await);
    assert_eq!(parse(&written.object)["spec"]["priority"], 77);
}

#[tokio::test(flavor = "multi_thread")]
async fn settling_waits_for_an_alter_table_before_it_locks_the_kind() {
    let Some(mysql) = MySql::shared() else { return };
    let desk = open(mysql.database()).await;
    let lock = journal(&desk, &json!({})).await.locked_head();
    let waiting = |count: &str| {
        let sql = "select count(*) from information_schema.processlist
                   where db = database() and state like '%metadata lock%'";
        wait_until("a wait for the table", || (desk.value(sql) == count).then_some(()));
    };
    let mut writer = begin(&desk, &set("t-1", "priority = 4")).await;
    let mut others = Vec::new();
    for (sql, count) in [("alter table tickets add more int".to_owned(), "1"), (lock.clone(), "2")]
    {
        let mut session = pool(&desk).acquire(soon()).await.unwrap();
        others.push(tokio::spawn(async move { session.execute(call(&sql)).await.is_ok() }));
        waiting(count);
    }
    writer.execute(call(&lock)).await.unwrap();
    writer.commit(soon()).await.unwrap();
    for other in others {
        assert!(other.await.unwrap());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unlogged_table_is_compared() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = Desk::unserved(postgres.database());
    desk.database.execute("create unlogged table parts (team text, ref text primary key)");
    let parts = json!({"table": {"name": "parts", "columns": null, "labels": null}});
    assert!(journal(&desk, &parts).await.blind_spots()[0].contains("a crash"));
}

async fn a_replica_that_falls_silent_loses_its_locks(database: Database) {
    let desk = open(database).await;
    let lock = journal(&desk, &json!({})).await.locked_head();
    let mut lost = begin_as(&desk, Transaction::ReadCommitted, &set("t-1", "priority = 4")).await;
    lost.execute(call(&lock)).await.unwrap();
    let mut next = begin(&desk, &lock).await;
    next.execute(call(&set("t-1", "priority = 5"))).await.unwrap();
    next.commit(soon()).await.unwrap();
    assert!(lost.commit(soon()).await.is_err());
    assert_eq!(object(&desk, "t-1").await["spec"]["priority"], 5);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_silent_replica_loses_its_locks_on_every_server() {
    let (Some(postgres), Some(mysql), Some(mariadb)) =
        (Postgres::shared(), MySql::shared(), MariaDb::shared())
    else {
        return;
    };
    let databases = [postgres.database(), mysql.database(), mariadb.database()];
    futures_util::future::join_all(databases.map(a_replica_that_falls_silent_loses_its_locks))
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn mysqls_idle_timeout_is_short_only_during_the_transaction() {
    let Some(mysql) = MySql::shared() else { return };
    let desk = Desk::unserved(mysql.database());
    let mut lease = begin_as(&desk, Transaction::ReadCommitted, "do 0").await;
    lease.commit(soon()).await.unwrap();
    let changed = call("select 1 from dual where @@session.wait_timeout <> @@global.wait_timeout");
    assert_eq!(lease.execute(changed).await.unwrap(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_statement_that_changes_keys_holds_up_no_other_on_mariadb() {
    let Some(mariadb) = MariaDb::shared() else { return };
    let desk = Desk::unserved(mariadb.database());
    install(&desk, &json!({}), Triggers::AbsentOrSound).await;
    let mut obstacle = begin(&desk, "select 1 from tickets where seq = 3 for update").await;
    let database = desk.database.clone();
    let rekeying = tokio::task::spawn_blocking(move || {
        database.execute("update tickets set ref = concat(ref, 'x') where seq in (1, 3)");
    });
    wait_until("the first key to change", || {
        let count =
            "set transaction isolation level read uncommitted; select count(*) from crisp_entries";
        (desk.value(count) == "2").then_some(())
    });
    desk.database
        .execute("set innodb_lock_wait_timeout = 0; update tickets set priority = 4 where seq = 2");
    obstacle.rollback().await;
    rekeying.await.unwrap();
}
