//! get and list.

use crisp_api::Time;
use crisp_store::*;
use crisp_testbed::Database;
use serde_json::json;

use crate::support::*;

on_every_database!(
    a_row_reads_as_the_same_object_in_get_and_list,
    a_name_is_only_ever_a_bound_value,
    a_name_matches_exactly_or_not_at_all,
    selectors_hold_whether_or_not_the_sql_binds_them,
    rows_of_another_namespace_are_withheld,
    an_unmappable_row_is_skipped_or_fails_the_list,
    a_result_beyond_its_limits_fails_whole,
    a_row_without_a_version_takes_a_digest,
    a_json_array_gives_the_same_objects_as_rows,
    a_time_is_the_same_version_in_a_json_array,
    a_composite_name_splits_into_its_columns,
    a_table_and_metadata_come_from_the_same_rows,
    a_late_statement_times_out,
    a_lost_column_is_no_empty_table,
);

async fn a_row_reads_as_the_same_object_in_get_and_list(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let expected = json!({
        "apiVersion": "desk.example.com/v1",
        "kind": "Ticket",
        "metadata": {
            "namespace": "acme", "name": "t-1", "resourceVersion": "1", "labels": {"app": "desk", "tier": "gold"},
            "uid": "ba7b80b4-3ccb-5918-ac35-bbb5cec5f986",
        },
        "spec": {
            "topic": "billing", "priority": 1, "price": 0.123_456_789_012_345_68, "urgent": true,
            "due": "2024-01-02T03:04:05Z", "extra": {"big": 1.234_567_890_123_456_8e29, "n": 1},
        },
    });
    assert_eq!(parse(desk.get("acme", "t-1").await.unwrap().encoded()), expected);
    let (objects, meta) = desk.list(Selection::default()).await.unwrap();
    assert_eq!((objects.len(), &objects[0], meta.warnings), (5, &expected, vec![]));
    assert_eq!(objects[2]["spec"], json!({"topic": "billing", "priority": null}));

    desk.serve(json!({"queries": {"get": null}})).await;
    assert_eq!(parse(desk.get("acme", "t-1").await.unwrap().encoded()), expected);
    assert!(matches!(desk.get("acme", "t-4").await, Err(Error::NotFound)));
}

async fn a_name_is_only_ever_a_bound_value(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    for text in [
        "'); drop --",
        "'); drop table tickets; --",
        "' or '1'='1",
        "\\' or 1=1 #",
        "$1",
        "a\0b",
        "😀",
    ] {
        assert!(matches!(desk.get("acme", text).await, Err(Error::NotFound)), "{text}");
        assert!(matches!(desk.get(text, "t-1").await, Err(Error::NotFound)), "{text}");
        assert!(desk.list(select(Some(text), "", "")).await.unwrap().0.is_empty(), "{text}");
    }
    let written = desk.create("t-9", json!({"topic": "'); drop --"})).await.unwrap();
    assert_eq!(parse(&written.object)["spec"]["topic"], "'); drop --");
    assert_eq!(desk.value("select count(*) from tickets"), "6");
}

async fn a_name_matches_exactly_or_not_at_all(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    for near_miss in ["T-1", "t-1 ", "t-_"] {
        assert!(matches!(desk.get("acme", near_miss).await, Err(Error::NotFound)), "{near_miss}");
    }
    let get = json!({"sql": "select * from tickets where seq = :name"});
    let list = json!({"sql": "select * from tickets where seq = coalesce(:name, seq)"});
    let queries = json!({"get": get, "list": list, "create": null, "update": null, "delete": null});
    desk.serve(json!({"mapping": {"name": "seq"}, "queries": queries})).await;
    assert!(desk.get("acme", "2").await.is_ok());
    for near_miss in ["002", "2abc", "abc", "2.0", "99999999999999999999"] {
        assert!(matches!(desk.get("acme", near_miss).await, Err(Error::NotFound)), "{near_miss}");
        assert!(
            desk.list(select(None, "", &format!("metadata.name={near_miss}")))
                .await
                .unwrap()
                .0
                .is_empty()
        );
    }
}

async fn selectors_hold_whether_or_not_the_sql_binds_them(database: Database) {
    let desk = Desk::unserved(database);
    let binding = "select * from tickets where (priority = :priority or :priority is null) \
        and (tier = :label_tier or :label_tier is null) and (priority <> :priority_not or priority is null or :priority_not is null)";
    for sql in ["select * from tickets", binding] {
        desk.serve(json!({"queries": {"list": {"sql": format!("{sql} order by seq")}}})).await;
        for (labels, fields, expected) in [
            ("tier=gold", "", &["acme/t-1", "globex/t-1"][..]),
            ("tier notin (gold),tier", "", &["acme/t-2"]),
            ("app=desk", "spec.topic=billing", &["acme/t-1"]),
            ("", "spec.priority=2", &["acme/t-2"]),
            ("", "spec.priority=", &["acme/t-3"]),
            ("", "spec.priority=high", &[]),
            ("", "spec.priority!=high,metadata.namespace=globex", &["globex/t-1", "globex/t-4"]),
            ("", "spec.extra.n=1", &["acme/t-1"]),
            ("", "metadata.name=t-1,metadata.namespace!=acme", &["globex/t-1"]),
        ] {
            let (objects, _) = desk.list(select(None, labels, fields)).await.unwrap();
            assert_eq!(names(&objects), expected, "{labels} {fields} in {sql}");
        }
    }
    assert!(matches!(
        desk.list(select(None, "", "spec.urgent=true")).await,
        Err(Error::Selector(_))
    ));
}

async fn rows_of_another_namespace_are_withheld(database: Database) {
    let queries = json!({"list": {"sql": "select * from tickets order by seq"}, "get": {"sql": "select * from tickets where ref = :name"}});
    let desk = Desk::open(database, json!({"queries": queries})).await;
    let (objects, meta) = desk.list(select(Some("globex"), "", "")).await.unwrap();
    assert_eq!(names(&objects), ["globex/t-1", "globex/t-4"]);
    assert!(meta.warnings[0].starts_with("3 row(s) of other namespaces"), "{meta:?}");
    assert!(matches!(desk.get("acme", "t-4").await, Err(Error::NotFound)));
    assert!(
        matches!(desk.get("acme", "t-1").await, Err(Error::Projection(message)) if message.contains("several rows"))
    );
}

async fn an_unmappable_row_is_skipped_or_fails_the_list(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    desk.database.execute("update tickets set tier = 'not a label' where ref = 't-2'; update tickets set ref = 'T_3' where ref = 't-3'");
    let (objects, meta) = desk.list(select(Some("acme"), "", "")).await.unwrap();
    assert_eq!(names(&objects), ["acme/t-1"]);
    assert!(
        meta.warnings[0].starts_with("2 row(s)")
            && meta.warnings[0].contains("in \"t-2\", column \"tier\""),
        "{meta:?}"
    );
    assert!(matches!(desk.get("acme", "t-2").await, Err(Error::Projection(_))));

    desk.serve(json!({"mapping": {"onUnmappableRow": "Fail"}})).await;
    assert!(matches!(desk.list(select(Some("acme"), "", "")).await, Err(Error::Projection(_))));
    assert!(desk.list(select(Some("globex"), "", "")).await.is_ok());
}

#[tokio::test]
async fn a_long_result_comes_in_slices_only_while_no_row_has_needed_a_warning() {
    let desk = Desk::open(Database::sqlite(), json!({})).await;
    desk.database.execute(
        "with recursive n(i) as (select 1 union all select i + 1 from n where i < 900)
         insert into tickets (team, ref, topic) select 'bulk', i, hex(zeroblob(700)) from n",
    );
    let list = async || {
        let pager = desk.tickets().pager(ListRequest::default(), &desk.caller, Shape::Object);
        let (mut pager, mut json, mut steps) = (pager.unwrap().for_streaming(), Vec::new(), 0);
        loop {
            steps += 1;
            if let Some(meta) = pager.next(&mut json).await.unwrap() {
                return (steps, json, meta);
            }
        }
    };
    let ((first_steps, whole, _), (steps, sliced, meta)) = (list().await, list().await);
    assert!(first_steps == 1 && steps > 4 && sliced == whole);

    desk.database.execute("update tickets set tier = 'not a label' where ref = '900'");
    let start = WatchStart::After(meta.resource_version);
    desk.watch(Selection::default(), start).await.unwrap().expect(&["DELETED bulk/900"]).await;
    list().await;
    let (steps, _, meta) = list().await;
    assert_eq!((steps, meta.warnings.len()), (1, 1));
}

async fn a_result_beyond_its_limits_fails_whole(database: Database) {
    let desk = Desk::unserved(database);
    for (field, limit) in [("maxRows", json!(4)), ("maxBytes", json!("300"))] {
        desk.serve(json!({"queries": {"list": {field: limit}}})).await;
        let error = desk.list(Selection::default()).await.unwrap_err().to_string();
        assert!(error.contains(&format!("spec.queries.list.{field}")), "{error}");
        assert_eq!(desk.list(select(Some("globex"), "", "")).await.unwrap().0.len(), 2);
    }
}

async fn a_row_without_a_version_takes_a_digest(database: Database) {
    let desk = Desk::open(database, json!({"mapping": {"resourceVersion": null}})).await;
    let version =
        async || desk.get("acme", "t-1").await.unwrap().encoded().resource_version().to_owned();
    let first = version().await;
    assert!(first.parse::<i64>().unwrap() > 0);
    assert_eq!(
        desk.list(Selection::default()).await.unwrap().0[0]["metadata"]["resourceVersion"],
        first
    );
    desk.database.execute("update tickets set priority = 9");
    assert_ne!(version().await, first);
}

async fn a_json_array_gives_the_same_objects_as_rows(database: Database) {
    let desk = Desk::open(database, json!({"mapping": {"resourceVersion": null}})).await;
    desk.database.execute("update tickets set extra = '\"just text\"' where ref = 't-2'");
    let (expected, _) = desk.list(Selection::default()).await.unwrap();
    let object = |json: &str| {
        let plain = ["team", "ref", "topic", "priority", "price", "urgent", "due", "tier"]
            .map(|name| format!("'{name}', {name}"));
        format!(
            "{}, 'extra', {}, 'labels', {}",
            plain.join(", "),
            json.replace('?', "extra"),
            json.replace('?', "labels")
        )
    };
    let aggregate = match desk.database.driver() {
        "postgres" => format!("json_agg(json_build_object({}))", object("?")),
        "mysql" => format!(
            "json_arrayagg(json_object({}))",
            object("json_extract(?, '$')").replace("'price', price", "'price', concat(price)")
        ),
        _ => format!("json_group_array(json_object({}))", object("json(?)")),
    };
    let sql = format!(
        "select {aggregate} from (select * from tickets where team = coalesce(:namespace, team) order by seq limit :limit) t"
    );
    let list = json!({"sql": sql, "resultFormat": "JSONArray", "maxRows": 2});
    desk.serve(json!({"mapping": {"resourceVersion": null}, "queries": {"list": list}})).await;
    let (mut objects, meta) = desk.list(Selection::default()).await.unwrap();
    if desk.database.driver() == "mysql" {
        // Its JSON type reorders the keys of a text column, and a digest is of the bytes.
        objects[0]["metadata"]["resourceVersion"] =
            expected[0]["metadata"]["resourceVersion"].clone();
    }
    assert_eq!((objects, meta.warnings), (expected, vec![]));
    assert!(desk.list(select(Some("nobody"), "", "")).await.unwrap().0.is_empty());
}

async fn a_time_is_the_same_version_in_a_json_array(database: Database) {
    let members = "'team', team, 'ref', ref, 'due', due";
    let (array, options) = match database.driver() {
        "postgres" => ("json_agg(json_build_object", &["sslmode=disable"][..]),
        "mysql" => ("json_arrayagg(json_object", &["", "parseTime=true&loc=Asia%2FTokyo"][..]),
        _ => ("json_group_array(json_object", &[""][..]),
    };
    let sql = format!("select {array}({members})) from tickets where ref = 't-1'");
    let list = json!({"sql": sql, "resultFormat": "JSONArray", "keysetColumn": null});
    let queries = json!({"list": list, "count": null, "create": null, "update": null});
    let mapping =
        json!({"resourceVersion": "due", "labels": null, "labelsFrom": null, "fields": null});
    let resource = json!({"selectableFields": null});
    let changes = json!({"resource": resource, "queries": queries, "mapping": mapping});
    let desk = Desk::unserved(database);
    let zone = if desk.database.driver() == "sqlite" { "Z" } else { "" };
    desk.database.execute(&format!("update tickets set due = '2024-01-02T03:04:05.5{zone}'"));
    for options in options {
        let mut declaration = desk.declare("tickets", changes.clone());
        let definition = declaration.definition.as_mut().unwrap();
        definition.dsn = crisp_sql::Dsn::new(desk.database.dsn_with(options));
        assert_eq!(desk.catalogue.sync(vec![declaration]).await[0].refusals, []);
        let listed = desk.list(select(Some("acme"), "", "")).await.unwrap().0;
        let got = desk.get("acme", "t-1").await.unwrap();
        assert_eq!(listed[0]["metadata"]["resourceVersion"], got.encoded().resource_version());
    }
}

async fn a_composite_name_splits_into_its_columns(database: Database) {
    let queries = json!({
        "list": {"sql": "select * from tickets order by seq"},
        "get": {"sql": "select * from tickets where team = :team and ref = :ref"},
    });
    let mapping = json!({"namespace": null, "name": null, "nameColumns": ["team", "ref"], "nameSeparator": "."});
    let desk = Desk::open(
        database,
        json!({"resource": {"scope": "Cluster"}, "mapping": mapping, "queries": queries}),
    )
    .await;
    desk.database.execute("update tickets set ref = 't.4' where ref = 't-4'");
    assert_eq!(
        names(&desk.list(Selection::default()).await.unwrap().0),
        ["/acme.t-1", "/acme.t-2", "/acme.t-3", "/globex.t-1"]
    );
    assert_eq!(parse(desk.get("", "globex.t-1").await.unwrap().encoded())["spec"]["priority"], 4);
    assert!(matches!(desk.get("", "globex").await, Err(Error::NotFound)));
    assert!(matches!(desk.create("one-part", json!({"topic": "x"})).await, Err(Error::Invalid(_))));
}

async fn a_table_and_metadata_come_from_the_same_rows(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let (objects, _) = desk.list(Selection::default()).await.unwrap();
    let shape = Shape::TableRow {
        version: MetaVersion::V1,
        include: IncludeObject::Metadata,
        now: Time::now(),
    };
    let (rows, _) = desk.page(ListRequest::default(), shape).await.unwrap();
    assert_eq!(
        (&rows[0]["cells"], &rows[2]["cells"]),
        (&json!(["t-1", "billing", 1, "1"]), &json!(["t-3", "billing", null, null]))
    );
    let metadata = json!({"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": objects[0]["metadata"]});
    assert_eq!(rows[0]["object"], metadata);
}

async fn a_late_statement_times_out(database: Database) {
    let slow = match database.driver() {
        "postgres" => "pg_sleep(600) is not null",
        "mysql" => "sleep(600) = 0",
        _ => {
            "(with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n) > 0"
        }
    };
    let list = json!({"sql": format!("select * from tickets where {slow}"), "timeout": "300ms"});
    let desk =
        Desk::open(database, json!({"dataSource": {"maxOpenConns": 1}, "queries": {"list": list}}))
            .await;
    assert!(matches!(desk.list(Selection::default()).await, Err(Error::Timeout(_))));
    assert!(desk.get("acme", "t-1").await.is_ok(), "the only connection must be free again");
}

async fn a_lost_column_is_no_empty_table(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    desk.database.execute("alter table tickets rename column urgent to pressing");
    assert!(
        matches!(desk.list(Selection::default()).await, Err(Error::Projection(message)) if message.contains("urgent"))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn postgres_keeps_the_plan_of_a_get_and_not_that_of_a_list() {
    let Some(postgres) = crisp_testbed::Postgres::shared() else { return };
    let select = "select *, exists (select from pg_prepared_statements where statement = current_query())::text \
                  as kept from tickets where team = coalesce(:namespace, team)";
    let list = json!({"sql": select, "keysetColumn": null});
    let queries = json!({"list": list, "get": {"sql": format!("{select} and ref = :name")}});
    let mapping = json!({"annotations": {"kept": "kept"}});
    let desk =
        Desk::open(postgres.database(), json!({"queries": queries, "mapping": mapping})).await;
    let got = parse(desk.get("acme", "t-1").await.unwrap().encoded());
    let listed = desk.list(Selection::default()).await.unwrap().0.remove(0);
    assert_eq!(
        [got, listed].map(|it| it["metadata"]["annotations"]["kept"].clone()),
        ["true", "false"]
    );
}

#[tokio::test]
async fn a_selector_binds_no_column_that_a_version_has_moved_or_lacks() {
    let tier = json!({"column": "tier", "path": "spec.topic"});
    for fields in [json!([tier, {"column": "topic", "path": "spec.about"}]), json!([tier])] {
        let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let mapping = json!({"namespace": "team", "name": "ref", "fields": fields});
        let versions = json!([{"name": "v2", "schema": schema, "mapping": mapping}]);
        let changes = json!({
            "resource": {"conversion": "None", "versions": versions},
            "queries": {"create": null, "update": null},
        });
        let desk = Desk::open(Database::sqlite(), changes).await;
        let second = desk.tickets().versions().last().unwrap();
        let selection = select(None, "", "spec.topic=silver");
        let request = ListRequest { selection, ..ListRequest::default() };
        let listed = second.list_stored(request, &desk.caller).await.unwrap();
        assert_eq!(listed.1.len(), 1, "{fields}");
    }
}
