//! Requests that wait behind a migration. To a snapshot from before it, PostgreSQL shows a rewritten table as empty.

use crisp_testbed::{Postgres, wait_until};

use super::*;

const WAITING: &str = "select 1 from pg_locks join pg_database on oid = database \
                       where datname = current_database() and relation = 'tickets'::regclass and not granted";

/// Starts `read` while a rewrite holds the table, and lets it go on once it waits.
async fn behind_a_rewrite<T>(desk: &Desk, column: &str, read: impl Future<Output = T>) -> T {
    let rewrite = format!("alter table tickets add {column} uuid default gen_random_uuid()");
    let mut migration = begin(desk, &rewrite).await;
    let runtime = tokio::runtime::Handle::current();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            wait_until("a read to wait", || desk.database.query(WAITING).pop());
            runtime.block_on(migration.commit(soon())).unwrap();
        });
        tokio::task::block_in_place(|| runtime.block_on(read))
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn a_journalled_table_keeps_its_rows_in_a_list_and_a_watch() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = open(postgres.database()).await;
    let start = list_version(&desk).await;
    desk.database.execute(&set("t-1", "priority = 4"));
    let (rows, _) = desk.list(acme()).await.unwrap();
    assert_eq!(behind_a_rewrite(&desk, "a", desk.list(acme())).await.unwrap().0, rows);
    let watch = async { desk.watch(acme(), start).await.unwrap().next().await };
    assert_eq!(behind_a_rewrite(&desk, "b", watch).await, ("MODIFIED", rows[0].clone()));
}

#[tokio::test(flavor = "multi_thread")]
async fn so_do_a_counted_page_and_a_get_with_settings() {
    let Some(postgres) = Postgres::shared() else { return };
    let list = "select * from tickets order by seq limit :limit offset :offset";
    let queries = json!({"list": {"sql": list}, "count": {"sql": "select count(*) from tickets"}});
    let changes = json!({"queries": queries, "dataSource": {"statementTimeout": true}});
    let desk = Desk::open(postgres.database(), changes).await;
    let page = desk.page(ListRequest { limit: Some(2), ..ListRequest::default() }, Shape::Object);
    assert_eq!(behind_a_rewrite(&desk, "a", page).await.unwrap().0.len(), 2);
    behind_a_rewrite(&desk, "b", desk.get("acme", "t-1")).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_collection_is_deleted_all_the_same() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = Desk::open(postgres.database(), json!({})).await;
    let (tickets, selection, listed) =
        (desk.tickets(), acme(), [desk.get("acme", "t-1").await.unwrap()]);
    let deletion = tickets.delete_at_once(&selection, &listed, desk.options());
    behind_a_rewrite(&desk, "a", deletion).await.unwrap();
    assert_eq!(desk.value("select count(*) from tickets where team = 'acme'"), "0");
}

async fn keeps_metadata_when_only_the_keys_spelling_changes(database: Database) {
    let desk = Desk::unserved(database);
    desk.database.execute(
        "create table slots (team varchar(9), n int(5) zerofill, at datetime, primary key (team, n, at));
         insert into slots values ('acme', 7, '2020-01-10 00:00:00')",
    );
    let slots =
        json!({"table": {"name": "slots", "keyColumns": null, "columns": null, "labels": null}});
    serve(&desk, &slots).await;
    let name = "7.2020-01-10t00-00-00z";
    let before = desk.patch(name, json!({"metadata": {"labels": {"a": "b"}}})).await.unwrap();
    desk.database.execute("alter table slots modify n int unsigned, modify at datetime(6)");
    assert_eq!(reload(&desk, &slots).await.refusals, []);
    assert_eq!(object(&desk, name).await, parse(&before.object));
    desk.database.execute(
        "alter table slots modify n varchar(9); insert into slots values ('acme', 'abc', now())",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_retyped_key_keeps_its_metadata_on_mysql_and_mariadb() {
    let servers = (crisp_testbed::MySql::shared(), crisp_testbed::MariaDb::shared());
    let (Some(mysql), Some(mariadb)) = servers else { return };
    keeps_metadata_when_only_the_keys_spelling_changes(mysql.database()).await;
    keeps_metadata_when_only_the_keys_spelling_changes(mariadb.database()).await;
}
