//! What requests share, and what they must not: queries in flight, the cache, a replica, a pool.

use std::sync::Arc;

use crisp_api::UserInfo;
use crisp_sql::Dsn;
use crisp_store::*;
use crisp_testbed::{Database, MySql, Postgres, free_port};
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::*;

on_every_database!(
    equal_reads_in_flight_share_one_query,
    a_cached_read_lasts_until_a_write_or_a_poll_outdates_it,
    a_miss_in_the_cache_is_confirmed,
    reads_beyond_the_limit_are_shed,
);

async fn priority(desk: &Desk, namespace: &str, freshness: Freshness) -> Result<Value, Error> {
    let stored = desk.tickets().read(&key(namespace, "t-1"), &desk.caller, freshness).await?;
    Ok(parse(stored.encoded())["spec"]["priority"].take())
}

fn user(name: &str) -> Arc<UserInfo> {
    Arc::new(UserInfo { name: name.to_owned(), ..UserInfo::default() })
}

/// A condition that takes two seconds or more.
fn slow(database: &Database) -> &'static str {
    match database.driver() {
        "postgres" => "(select pg_sleep(2)) is not null",
        "mysql" => "sleep(2) = 0",
        _ => {
            "(with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n) > 0"
        }
    }
}

async fn equal_reads_in_flight_share_one_query(database: Database) {
    // It must not end before the next read begins.
    let (random, lingers) = match database.driver() {
        "postgres" => ("random()", "(select pg_sleep(0.1)) is not null"),
        "mysql" => ("rand()", "sleep(0.02) = 0"),
        _ => (
            "random()",
            "(with recursive n(i) as (select 1 union all select i + 1 from n limit 200000) select count(*) from n) > 0",
        ),
    };
    let sql = format!("select tickets.*, {random} as noise from tickets where {lingers}");
    let queries = json!({"list": {"sql": sql}, "get": null});
    let mapping = json!({"annotations": {"noise": "noise"}});
    let desk = Desk::open(database, json!({"queries": queries, "mapping": mapping})).await;
    let noise = async || {
        desk.list(Selection::default()).await.unwrap().0[0]["metadata"]["annotations"]["noise"]
            .clone()
    };
    let together = join_all([(); 8].map(|()| noise())).await;
    let distinct: std::collections::HashSet<_> = together.iter().collect();
    assert!(distinct.len() < together.len() && !distinct.contains(&noise().await), "{together:?}");
}

async fn a_cached_read_lasts_until_a_write_or_a_poll_outdates_it(database: Database) {
    let desk = Desk::open(database, json!({"cacheTTL": "1h"})).await;
    let cached = async || {
        [
            priority(&desk, "acme", Freshness::Any).await.unwrap(),
            priority(&desk, "globex", Freshness::Any).await.unwrap(),
        ]
    };
    assert_eq!(cached().await, [1, 4]);
    desk.database.execute("update tickets set priority = 7");
    assert_eq!(cached().await, [1, 4]);
    desk.patch("t-2", json!({"spec": {"topic": "new"}})).await.unwrap();
    assert_eq!(cached().await, [7, 4]);
    assert_eq!(priority(&desk, "globex", Freshness::Recent).await.unwrap(), 7);

    let mut watcher = desk.watch(Selection::default(), WatchStart::Now).await.unwrap();
    desk.database.execute("update tickets set priority = 8 where seq = 4");
    watcher.expect(&["MODIFIED globex/t-1"]).await;
    assert_eq!(cached().await, [7, 8]);
}

async fn a_miss_in_the_cache_is_confirmed(database: Database) {
    let desk = Desk::open(database, json!({"cacheTTL": "1h"})).await;
    let initech = || select(Some("initech"), "", "");
    assert!(matches!(priority(&desk, "initech", Freshness::Any).await, Err(Error::NotFound)));
    desk.list(initech()).await.unwrap();
    desk.database.execute(
        "insert into tickets (team, ref, topic, priority) values ('initech', 't-1', 'new', 3)",
    );
    assert_eq!(priority(&desk, "initech", Freshness::Any).await.unwrap(), 3);

    let (stale, meta) = desk.list(initech()).await.unwrap();
    assert!(stale.is_empty());
    desk.watch(initech(), WatchStart::After(meta.resource_version))
        .await
        .unwrap()
        .expect(&["ADDED initech/t-1"])
        .await;
}

async fn reads_beyond_the_limit_are_shed(database: Database) {
    let list = json!({"sql": format!("select * from tickets where {}", slow(&database)), "timeout": "1500ms"});
    let desk = Desk::open(
        database,
        json!({"dataSource": {"maxConcurrentQueries": 1}, "queries": {"list": list}}),
    )
    .await;
    let (_, second) = tokio::join!(desk.list(Selection::default()), desk.get("acme", "t-1"));
    assert!(matches!(second, Err(Error::Busy(_))), "{second:?}");
}

async fn serve_with_replica(desk: &Desk, replica: &str) {
    let mut declaration = desk.declare("tickets", json!({}));
    declaration.definition.as_mut().unwrap().read_dsn = Some(Dsn::new(replica));
    assert_eq!(desk.catalogue.sync(vec![declaration]).await[0].state, State::Serving);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replica_takes_reads_but_is_trusted_with_no_miss_write_or_watch() {
    let Some(primary) = Postgres::start() else { return };
    let desk = Desk::unserved(primary.database());
    desk.database.execute(
        "create table later as select * from tickets;
         update tickets set priority = 0; delete from tickets where seq = 4",
    );
    let replica = primary.replica();
    replica.catch_up();
    replica.pause();
    desk.database.execute("delete from tickets; insert into tickets select * from later");
    serve_with_replica(&desk, &replica.database(&desk.database).dsn()).await;
    assert_eq!(priority(&desk, "acme", Freshness::Any).await.unwrap(), 0);
    assert_eq!(priority(&desk, "acme", Freshness::Fresh).await.unwrap(), 1);
    assert_eq!(priority(&desk, "globex", Freshness::Any).await.unwrap(), 4);

    let globex = || select(Some("globex"), "", "");
    let listed = desk.list(globex()).await.unwrap().1.resource_version;
    let mut watcher = desk.watch(globex(), WatchStart::After(listed)).await.unwrap();
    watcher.expect(&["ADDED globex/t-1", "MODIFIED globex/t-4"]).await;

    desk.patch("t-1", json!({"spec": {"priority": 7}})).await.unwrap();
    replica.stop();
    assert_eq!(priority(&desk, "acme", Freshness::Any).await.unwrap(), 7);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_primary_answers_for_a_dead_replica() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = Desk::unserved(postgres.database());
    serve_with_replica(&desk, &format!("postgres://nobody@127.0.0.1:{}/none", free_port())).await;
    assert_eq!(priority(&desk, "acme", Freshness::Any).await.unwrap(), 1);
}

/// Two callers on one connection, one cache and one projection.
async fn callers_see_nothing_of_each_other(mut desk: Desk, mut changes: Value, role: Option<&str>) {
    let role = role.map(|role| json!({"name": "role", "from": "Value", "value": role}));
    let variables: Vec<_> =
        role.into_iter().chain([json!({"name": "desk.team", "from": "RequestUser"})]).collect();
    changes["dataSource"] =
        json!({"maxOpenConns": 1, "maxConcurrentQueries": 0, "sessionVariables": variables});
    changes["cacheTTL"] = "1h".into();
    desk.serve(changes).await;

    let mut watchers = Vec::new();
    for (name, expected) in [
        ("acme", &["acme/t-1", "acme/t-2", "acme/t-3"][..]),
        ("globex", &["globex/t-1", "globex/t-4"]),
        ("'; --", &[]),
    ] {
        desk.caller = user(name);
        let (objects, meta) = desk.list(Selection::default()).await.unwrap();
        assert_eq!(names(&objects), expected);
        assert_eq!(priority(&desk, "acme", Freshness::Any).await.is_ok(), name == "acme");
        watchers.push(
            desk.watch(Selection::default(), WatchStart::After(meta.resource_version))
                .await
                .unwrap(),
        );
    }
    desk.caller = user("acme");
    desk.patch("t-2", json!({"spec": {"priority": 9}})).await.unwrap();
    watchers[0].expect(&["MODIFIED acme/t-2"]).await;
    desk.database.execute("delete from tickets where ref = 't-1'");
    watchers[0].expect(&["DELETED acme/t-1"]).await;
    watchers[1].expect(&["DELETED globex/t-1"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn row_level_security_holds_between_callers() {
    let Some(postgres) = Postgres::shared() else { return };
    let desk = Desk::unserved(postgres.database());
    let role = format!("{}_caller", desk.database.name());
    desk.database.execute(&include_str!("fixtures/row_security.sql").replace("ROLE", &role));
    callers_see_nothing_of_each_other(desk, json!({}), Some(&role)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn user_variables_hold_between_callers() {
    let Some(mysql) = MySql::shared() else { return };
    let own = "select * from tickets where cast(team as binary) = cast(@desk_team as binary)";
    let queries = json!({
        "list": {"sql": format!("{own} order by seq")},
        "get": {"sql": format!("{own} and team = :namespace and ref = :name")},
    });
    callers_see_nothing_of_each_other(
        Desk::unserved(mysql.database()),
        json!({"queries": queries}),
        None,
    )
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_database_is_given_each_querys_timeout() {
    let Some(postgres) = Postgres::shared() else { return };
    let sql = "select tickets.*, current_setting('statement_timeout') as limit_set from tickets";
    let queries = json!({"list": {"sql": sql, "timeout": "7s"}, "get": null});
    let changes = json!({"dataSource": {"statementTimeout": true}, "queries": queries, "mapping": {"annotations": {"limit": "limit_set"}}});
    let (objects, _) =
        Desk::open(postgres.database(), changes).await.list(Selection::default()).await.unwrap();
    assert_eq!(objects[0]["metadata"]["annotations"]["limit"], "7s");
}

#[tokio::test(flavor = "multi_thread")]
async fn only_watching_callers_count_towards_the_limit_on_feeds() {
    let list = json!({"sql": "select * from tickets where team = :user"});
    let mut desk = Desk::open(
        Database::sqlite(),
        json!({"queries": {"list": list}, "watch": {"pollInterval": "1h"}}),
    )
    .await;
    let mut watchers = Vec::new();
    for number in 0..300 {
        desk.caller = user(&format!("user-{number}"));
        let listed = desk.list(Selection::default()).await.unwrap().1.resource_version;
        if number >= 200 {
            watchers
                .push(desk.watch(Selection::default(), WatchStart::After(listed)).await.unwrap());
        }
    }
    desk.caller = user("one-too-many");
    assert!(matches!(desk.watch(Selection::default(), WatchStart::Now).await, Err(Error::Busy(_))));
    watchers.pop();
    assert!(desk.watch(Selection::default(), WatchStart::Now).await.is_ok());
}
