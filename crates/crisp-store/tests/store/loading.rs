//! The catalogue: what is served, and what is refused.

use crisp_store::*;
use crisp_testbed::{Database, MySql, Postgres};
use serde_json::json;

use crate::support::*;

on_every_database!(
    a_missing_table_is_refused_until_it_exists,
    a_column_that_is_not_returned_is_refused_with_the_nearest,
    a_broken_edit_keeps_the_last_good_configuration,
    checking_a_statement_does_not_run_it,
);

async fn a_missing_table_is_refused_until_it_exists(database: Database) {
    let desk = Desk::unserved(database);
    let changes = json!({"queries": {"count": {"sql": "select count(*) from later"}}});
    let outcome = desk.load(changes.clone()).await;
    let refusal = outcome.refusals[0].to_string();
    assert_eq!((outcome.state, desk.catalogue.served().resources().len()), (State::Failed, 0));
    assert!(
        refusal.starts_with("spec.queries.count.sql: ") && refusal.contains("later"),
        "{refusal}"
    );
    desk.database.execute("create table later (n int)");
    assert_eq!(desk.load(changes).await.served_paths, ["/apis/desk.example.com/v1/tickets"]);
}

async fn a_column_that_is_not_returned_is_refused_with_the_nearest(database: Database) {
    let outcome =
        Desk::unserved(database).load(json!({"mapping": {"resourceVersion": "verison"}})).await;
    let expected = "spec.queries.list.sql: the list query returns no column \"verison\"; did you mean \"version\"?";
    assert_eq!(outcome.refusals[0].to_string(), expected);
}

async fn a_broken_edit_keeps_the_last_good_configuration(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    assert_eq!(
        desk.load(json!({"queries": {"get": {"sql": "selec 1"}}})).await.state,
        State::ServingPrevious
    );
    assert!(desk.get("acme", "t-1").await.is_ok());
    desk.catalogue.sync(Vec::new()).await;
    assert!(desk.catalogue.served().resources().is_empty());
}

async fn checking_a_statement_does_not_run_it(database: Database) {
    let desk = Desk::open(
        database,
        json!({"queries": {"deleteCollection": {"sql": "delete from tickets"}}}),
    )
    .await;
    assert_eq!(desk.value("select count(*) from tickets"), "5");
}

#[tokio::test]
async fn a_name_stays_with_the_projection_that_serves_it() {
    let desk = Desk::open(Database::sqlite(), json!({})).await;
    let states = async |names: &[&str]| {
        let outcomes = desk
            .catalogue
            .sync(names.iter().map(|name| desk.declare(name, json!({}))).collect())
            .await;
        outcomes.iter().map(|outcome| outcome.state).collect::<Vec<_>>()
    };
    assert_eq!(states(&["a", "tickets"]).await, [State::Failed, State::Serving]);
    assert_eq!(states(&["b", "a"]).await, [State::Failed, State::Serving]);
}

#[tokio::test]
async fn the_drivers_own_placeholders_are_refused() {
    let desk = Desk::unserved(Database::sqlite());
    let get = |sql| json!({"queries": {"get": {"sql": sql}}});
    let outcome = desk.load(get("select * from tickets where ref = ?")).await;
    assert!(outcome.refusals[0].message.contains("name the parameter"), "{outcome:?}");
    desk.serve(get("select * from tickets where ref = :name and topic <> '?'")).await;
}

#[tokio::test]
async fn a_mapping_at_odds_with_the_schema_is_reported() {
    let spec = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {"topic": {"type": "integer"}}});
    let scale = json!({"specReplicasPath": ".spec.priorty", "statusReplicasPath": ".status.count"});
    let resource =
        json!({"schema": {"properties": {"spec": spec}}, "subresources": {"scale": scale}});
    let outcome = Desk::unserved(Database::sqlite()).load(json!({"resource": resource})).await;
    let fields: Vec<_> = outcome.notices.iter().map(|notice| notice.field.to_string()).collect();
    assert_eq!(
        fields,
        ["spec.mapping.fields[0]", "spec.resource.subresources.scale.specReplicasPath"],
        "{outcome:?}"
    );
}

#[tokio::test]
async fn a_watch_query_that_is_passed_over_is_reported() {
    let list = json!({"sql": "select * from tickets where topic <> :user", "keysetColumn": null});
    let watch = json!({"query": {"sql": "select * from tickets"}});
    let changes = json!({"queries": {"list": list, "count": null}, "watch": watch});
    let outcome = Desk::unserved(Database::sqlite()).load(changes).await;
    let fields: Vec<_> = outcome.notices.iter().map(|notice| notice.field.to_string()).collect();
    assert_eq!(fields, ["spec.watch.query"], "{outcome:?}");
}

#[tokio::test]
async fn fields_that_do_nothing_are_reported() {
    let parameter = json!({"name": "who", "from": "RequestUser", "value": "nobody", "path": "a"});
    let sql = "select * from tickets where team = :namespace and ref = :name and topic <> :who";
    let get = json!({"sql": sql, "keysetColumn": "seq", "parameters": [parameter]});
    let outcome = Desk::unserved(Database::sqlite()).load(json!({"queries": {"get": get}})).await;
    let fields: Vec<_> = outcome.notices.iter().map(|notice| notice.field.to_string()).collect();
    let expected = ["keysetColumn", "parameters[0].value", "parameters[0].path"];
    assert_eq!(fields, expected.map(|field| format!("spec.queries.get.{field}")), "{outcome:?}");

    let changes = json!({"mapping": {"nameSeparator": "."}});
    let outcome = Desk::unserved(Database::sqlite()).load(changes).await;
    assert_eq!(outcome.notices[0].field.to_string(), "spec.mapping.nameSeparator");
}

#[tokio::test]
async fn two_columns_on_one_path_are_reported_once() {
    let fields = ["topic", "topic", "tier"].map(|it| json!({"column": it, "path": "spec.topic"}));
    let changes = json!({
        "mapping": {"fields": fields},
        "resource": {"versions": [{"name": "v2", "schema": {"type": "object",
            "x-kubernetes-preserve-unknown-fields": true}}]},
        "queries": {"create": null, "update": null},
    });
    let outcome = Desk::unserved(Database::sqlite()).load(changes).await;
    let fields: Vec<_> = outcome.notices.iter().map(|notice| notice.field.to_string()).collect();
    assert_eq!(fields, ["spec.mapping.fields[2].path"], "{outcome:?}");
}

#[tokio::test]
async fn a_refused_edit_still_keeps_rows_and_pauses_but_lifts_neither() {
    let desk = Desk::open(Database::sqlite(), json!({})).await;
    let load = async |mut changes: serde_json::Value| {
        changes["queries"] = json!({"get": {"sql": "selec 1"}});
        assert_eq!(desk.load(changes).await.state, State::ServingPrevious);
        let is_paused = matches!(desk.get("acme", "t-1").await, Err(Error::Paused));
        (desk.tickets().keeps_rows(), is_paused)
    };
    assert_eq!(load(json!({})).await, (false, false));
    assert_eq!(load(json!({"onNamespaceDelete": "Keep"})).await, (true, false));
    assert_eq!(load(json!({"paused": true, "resource": {"kind": "bad"}})).await, (true, true));
    assert_eq!(load(json!({})).await, (true, true));
    let refusals = desk.load(json!({"queries": {"get": {"sql": "selec 1"}}})).await.refusals;
    assert_eq!(refusals[1].to_string(), "spec.paused: stays in force until an edit is accepted");
    desk.serve(json!({})).await;
    assert!(!desk.tickets().keeps_rows() && desk.get("acme", "t-1").await.is_ok());
}

#[tokio::test]
async fn a_pause_is_announced() {
    let desk = Desk::unserved(Database::sqlite());
    assert_eq!(desk.load(json!({})).await.notices, []);
    assert_eq!(
        desk.load(json!({"paused": true})).await.notices[0].field.to_string(),
        "spec.paused"
    );
}

async fn outlasts_an_outage(database: Database, stop: impl Fn(), restart: impl Fn()) {
    let desk = Desk::unserved(database);
    stop();
    let outcome = desk.load(json!({})).await;
    assert_eq!((outcome.state, outcome.connected), (State::Serving, false));
    assert!(matches!(desk.get("acme", "t-1").await, Err(Error::Unavailable(_))));
    restart();
    let mut watcher = desk.watch(Selection::default(), WatchStart::Now).await.unwrap();
    assert!(desk.load(json!({})).await.connected);

    stop();
    assert!(matches!(desk.list(Selection::default()).await, Err(Error::Unavailable(_))));
    let unchecked_typo = json!({"queries": {"get": {"sql": "selec 1"}}});
    assert_eq!(desk.load(unchecked_typo).await.state, State::ServingPrevious);
    restart();
    desk.database.execute("delete from tickets where ref = 't-2'");
    watcher.expect(&["DELETED acme/t-2"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dead_postgres_is_unavailable_and_recovers() {
    let Some(server) = Postgres::start() else { return };
    outlasts_an_outage(server.database(), || server.stop(), || server.restart()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unchecked_configuration_outlasts_a_refused_edit_but_not_the_databases_refusal() {
    let Some(server) = Postgres::start() else { return };
    let desk = Desk::unserved(server.database());
    let (refused, unfit) =
        (json!({"resource": {"kind": "bad"}}), json!({"queries": {"get": {"sql": "selec 1"}}}));
    server.stop();
    assert_eq!(desk.load(json!({})).await.state, State::Serving);
    assert_eq!(desk.load(refused).await.state, State::ServingPrevious);
    assert!(matches!(desk.list(Selection::default()).await, Err(Error::Unavailable(_))));

    assert_eq!(desk.load(unfit.clone()).await.state, State::Serving);
    server.restart();
    let edited = merge(unfit, &json!({"cacheTTL": "1s"}));
    let checked = tokio::time::timeout(std::time::Duration::from_mins(1), async {
        loop {
            let outcome = desk.load(edited.clone()).await;
            if outcome.connected {
                break outcome;
            }
        }
    });
    assert_eq!(checked.await.unwrap().state, State::Failed);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dead_mysql_is_unavailable_and_recovers() {
    let Some(server) = MySql::start() else { return };
    outlasts_an_outage(server.database(), || server.stop(), || server.restart()).await;
}
