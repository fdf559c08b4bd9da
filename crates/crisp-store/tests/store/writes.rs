//! create, update and delete.

use crisp_store::*;
use crisp_testbed::Database;
use futures_util::future::join_all;
use serde_json::json;

use crate::support::*;

on_every_database!(
    what_is_created_reads_back,
    a_change_to_one_field_leaves_the_others_to_the_digit,
    a_write_never_overwrites_a_change_that_it_did_not_see,
    racing_writers_lose_no_update,
    two_writers_replace_child_rows_one_after_the_other,
    an_instant_and_a_long_integer_survive_another_time_zone,
    a_row_that_differs_on_every_read_can_still_be_written,
    a_write_that_changes_nothing_runs_no_statement,
    a_refusal_by_the_database_is_classified_and_leaves_nothing,
    several_statements_are_one_transaction,
    a_guard_that_matches_nothing_is_a_conflict,
    metadata_without_a_column_is_reported,
    a_dry_run_changes_nothing,
    a_statement_that_forgets_the_namespace_is_rolled_back,
    a_change_that_no_statement_binds_is_reported,
    a_field_that_has_no_column_is_reported,
    columns_that_a_change_leaves_alone_keep_their_spelling,
    a_row_that_is_stored_under_another_name_is_refused,
    the_last_finalizer_takes_the_row_with_it,
    a_collection_goes_in_one_statement_only_if_that_selects_alike,
    an_update_that_leaves_the_version_alone_is_reported,
    a_nul_is_stored_or_its_field_is_named,
);

async fn what_is_created_reads_back(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let spec = json!({
        "topic": "é \"quoted\" \\", "priority": 7, "price": 1.5, "urgent": false,
        "due": "2024-05-06T07:08:09.25Z", "extra": {"list": [1, "two", null], "id": i64::MAX},
    });
    let mut object = ticket("t-9", &spec);
    object.metadata.labels =
        [("tier", "gold"), ("app", "x")].map(|(key, value)| (key.into(), value.into())).into();
    let written = desk.tickets().create(object, desk.options()).await.unwrap();
    let created = parse(&written.object);
    assert_eq!(
        (&created["spec"], &created["metadata"]["labels"]),
        (&spec, &json!({"tier": "gold", "app": "x"}))
    );
    assert_eq!(
        (parse(desk.get("acme", "t-9").await.unwrap().encoded()), written.warnings),
        (created, vec![])
    );
    assert_eq!(desk.value("select tier from tickets where ref = 't-9'"), "gold");

    desk.delete("t-9").await.unwrap();
    assert!(matches!(desk.get("acme", "t-9").await, Err(Error::NotFound)));
}

async fn a_change_to_one_field_leaves_the_others_to_the_digit(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let written =
        desk.patch("t-1", json!({"spec": {"topic": "new", "extra": {"n": 2}}})).await.unwrap();
    assert_eq!(
        (written.object.resource_version(), &parse(&written.object)["spec"]["due"]),
        ("2", &json!("2024-01-02T03:04:05Z"))
    );
    let row =
        desk.database.query("select topic, price, extra from tickets where seq = 1").remove(0);
    assert_eq!(row[..2], ["new", "0.12345678901234567891"]);
    assert!(
        row[2].contains("123456789012345678901234567890")
            && row[2].replace(' ', "").contains("\"n\":2"),
        "{row:?}"
    );
}

async fn a_write_never_overwrites_a_change_that_it_did_not_see(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let read = desk.get("acme", "t-1").await.unwrap();
    desk.database.execute("update tickets set priority = 8 where seq = 1");
    assert!(matches!(
        desk.change(&read, json!({"spec": {"topic": "new"}}), desk.options()).await,
        Err(Error::Raced)
    ));
    assert!(matches!(desk.tickets().delete(&read, desk.options()).await, Err(Error::Raced)));
    assert_eq!(
        desk.database.query("select topic, priority from tickets where seq = 1"),
        [["billing", "8"]]
    );
}

async fn racing_writers_lose_no_update(database: Database) {
    let desk = Desk::unserved(database);
    // Two projections of one table take no turns with each other, as two replicas do not.
    let twin = desk.declare("twin", json!({"resource": {"group": "twin.example.com"}}));
    desk.catalogue.sync(vec![desk.declare("tickets", json!({})), twin]).await;
    let served = desk.catalogue.served();
    let add_five = async |tickets: &Resource| {
        let mut added = 0;
        while added < 5 {
            let current = match tickets.get(&key("acme", "t-1"), &desk.caller).await {
                Err(Error::Contended(_) | Error::Busy(_)) => continue,
                current => current.unwrap(),
            };
            let mut object = tickets.object(&current).unwrap();
            object.content["spec"]["priority"] =
                (object.content["spec"]["priority"].as_i64().unwrap() + 1).into();
            match tickets.update(&current, object, desk.options()).await {
                Ok(_) => added += 1,
                Err(Error::Raced | Error::Contended(_) | Error::Busy(_)) => {}
                Err(error) => panic!("{error:?}"),
            }
        }
    };
    join_all(served.resources().iter().cycle().take(6).map(add_five)).await;
    assert_eq!(desk.value("select priority from tickets where seq = 1"), "31");
}

async fn a_row_that_differs_on_every_read_can_still_be_written(database: Database) {
    let random = if database.driver() == "mysql" { "rand()" } else { "random()" };
    let select = format!("select tickets.*, {random} as noise from tickets");
    let get = json!({"sql": format!("{select} where team = :namespace and ref = :name")});
    let queries = json!({"get": get, "list": {"sql": select}});
    let mapping = json!({"annotations": {"noise": "noise"}});
    let desk = Desk::open(database, json!({"mapping": mapping, "queries": queries})).await;
    let options = WriteOptions { races: 10, ..desk.options() };
    let read = desk.get("acme", "t-1").await.unwrap();
    assert!(desk.change(&read, json!({"spec": {"topic": "new"}}), options).await.is_ok());
    assert!(matches!(
        desk.change(&read, json!({"spec": {"priority": 3}}), options).await,
        Err(Error::Raced)
    ));
    // Its statement binds nothing that has changed, but it was decided on the old topic.
    assert!(matches!(desk.tickets().delete(&read, options).await, Err(Error::Raced)));
}

async fn a_write_that_changes_nothing_runs_no_statement(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    assert_eq!(
        desk.patch("t-1", json!({"spec": {"topic": "billing"}}))
            .await
            .unwrap()
            .object
            .resource_version(),
        "1"
    );
    assert_eq!(desk.value("select version from tickets where seq = 1"), "1");
}

async fn a_refusal_by_the_database_is_classified_and_leaves_nothing(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let fault = async |spec| match desk.create("t-9", spec).await {
        Err(Error::Invalid(errors)) => errors[0].to_string(),
        other => panic!("{other:?}"),
    };
    assert!(fault(json!({})).await.starts_with("spec.topic: Required value"));
    let checked = fault(json!({"topic": "x", "priority": -1})).await;
    assert!(checked.starts_with("spec.priority: ") && checked.contains("a check"), "{checked}");
    assert!(
        fault(json!({"topic": "x", "priority": "high"}))
            .await
            .starts_with("spec.priority: Invalid value")
    );
    if desk.database.driver() != "sqlite" {
        assert!(
            fault(json!({"topic": "x", "priority": 1_i64 << 40}))
                .await
                .starts_with("spec.priority: ")
        );
        assert!(fault(json!({"topic": "x", "price": 1e21})).await.starts_with("spec.price: "));
        assert!(fault(json!({"topic": "x".repeat(21)})).await.starts_with("spec.topic: "));
    }
    assert!(matches!(
        desk.create("t-9", json!({"extra": "x".repeat(7 << 20)})).await,
        Err(Error::TooLarge)
    ));
    let taken = desk.create("t-1", json!({"topic": "x"})).await.unwrap_err();
    assert!(matches!(taken, Error::AlreadyExists(_)));
    // SQLite names nothing for a key of several columns.
    assert!(desk.database.driver() == "sqlite" || taken.to_string().ends_with(')'), "{taken}");
    desk.database.execute("insert into notes values (1, 'keep')");
    assert!(matches!(desk.delete("t-1").await, Err(Error::ForeignKey(_))));

    // The field feeds a label, and this value would leave a row that no request could read.
    desk.serve(json!({"mapping": {"labels": {"topic": "topic"}}})).await;
    assert!(fault(json!({"topic": "two words"})).await.starts_with("spec.topic: Invalid value"));
    assert_eq!(desk.value("select count(*) from tickets"), "5");
}

async fn several_statements_are_one_transaction(database: Database) {
    let statements = [
        "insert into notes (ticket, body) select seq, :note from tickets where team = :namespace and ref = :name",
        "update tickets set priority = :priority where team = :namespace and ref = :name",
    ];
    let parameters = json!([{"name": "note", "from": "Field", "path": "spec.note"}]);
    let update = json!({"sql": null, "statements": statements, "parameters": parameters});
    let desk = Desk::open(database, json!({"queries": {"update": update}})).await;
    assert!(matches!(
        desk.patch("t-1", json!({"spec": {"note": "lost", "priority": -1}})).await,
        Err(Error::Invalid(_))
    ));
    desk.patch("t-1", json!({"spec": {"note": "kept", "priority": 3}})).await.unwrap();
    assert_eq!(
        desk.database.query("select body, priority from notes join tickets on seq = ticket"),
        [["kept", "3"]]
    );
}

async fn a_guard_that_matches_nothing_is_a_conflict(database: Database) {
    let desk = Desk::unserved(database);
    let update =
        "update tickets set topic = :topic where team = :namespace and ref = :name and urgent";
    desk.serve(
        json!({"queries": {"update": {"sql": format!("{update} and version = :resourceVersion")}}}),
    )
    .await;
    assert!(desk.patch("t-1", json!({"spec": {"topic": "new"}})).await.is_ok());
    assert!(matches!(
        desk.patch("t-2", json!({"spec": {"topic": "new"}})).await,
        Err(Error::Stale)
    ));
    desk.serve(json!({"queries": {"update": {"sql": update}}})).await;
    assert!(matches!(
        desk.patch("t-2", json!({"spec": {"topic": "new"}})).await,
        Err(Error::NotFound)
    ));
}

async fn metadata_without_a_column_is_reported(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let annotations =
        json!({"note": "x", "kubectl.kubernetes.io/last-applied-configuration": "{}"});
    let written =
        desk.patch("t-1", json!({"metadata": {"annotations": annotations}})).await.unwrap();
    assert!(
        matches!(&written.warnings[..], [only] if only.contains("\"note\"") && only.contains("annotationsFrom")),
        "{written:?}"
    );
    assert!(matches!(
        desk.patch("t-1", json!({"metadata": {"finalizers": ["a.example/b"]}})).await,
        Err(Error::Invalid(_))
    ));
}

async fn a_dry_run_changes_nothing(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let (before, options) = (
        desk.database.query("select * from tickets"),
        WriteOptions { dry_run: true, ..desk.options() },
    );
    let (tickets, current) = (desk.tickets(), desk.get("acme", "t-1").await.unwrap());
    let spec = json!({"topic": "new"});
    assert_eq!(
        parse(&tickets.create(ticket("t-9", &spec), options).await.unwrap().object)["spec"],
        spec
    );
    assert!(matches!(
        tickets.create(ticket("t-1", &spec), options).await,
        Err(Error::AlreadyExists(_))
    ));
    assert_eq!(
        parse(&desk.change(&current, json!({"spec": spec}), options).await.unwrap().object)["spec"]
            ["topic"],
        "new"
    );
    tickets.delete(&current, options).await.unwrap();
    tickets.delete_at_once(&select(Some("acme"), "", ""), &[current], options).await.unwrap();
    assert_eq!(desk.database.query("select * from tickets"), before);
}

async fn a_collection_goes_in_one_statement_only_if_that_selects_alike(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let request = |labels, fields, limit| ListRequest {
        selection: select(Some("acme"), labels, fields),
        limit,
        ..ListRequest::default()
    };
    for narrower in [
        request("tier=gold", "", None),
        request("", "spec.topic=login", None),
        request("", "", Some(1)),
    ] {
        assert!(!desk.tickets().can_delete_at_once(&narrower), "{narrower:?}");
    }
    assert!(desk.tickets().can_delete_at_once(&request("", "", None)));
    let (tickets, acme) = (desk.tickets(), select(Some("acme"), "", ""));
    // So it is for `ACME`, or `007`, which the database may take for a namespace that has rows.
    tickets.delete_at_once(&acme, &[], desk.options()).await.unwrap();
    let listed = [desk.get("acme", "t-1").await.unwrap()];
    tickets.delete_at_once(&acme, &listed, desk.options()).await.unwrap();
    assert_eq!(desk.database.query("select distinct team from tickets"), [["globex"]]);

    desk.serve(json!({"queries": {"deleteCollection": {"sql": "delete from tickets"}}})).await;
    assert!(
        !desk.tickets().can_delete_at_once(&request("", "", None)),
        "it would empty every namespace"
    );
}

async fn columns_that_a_change_leaves_alone_keep_their_spelling(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let urgent = if desk.database.driver() == "postgres" { "true" } else { "2" };
    desk.database.execute(&format!(
        "update tickets set extra = 'null', tier = '', labels = '{{}}', urgent = {urgent}"
    ));
    let others = || {
        desk.database.query("select price, urgent, due, extra, tier, labels, tier is null, extra is null from tickets order by seq")
    };
    let before = others();
    desk.patch("t-1", json!({"spec": {"topic": "new"}})).await.unwrap();
    assert_eq!(
        (others(), desk.value("select version from tickets where seq = 1")),
        (before, "2".to_owned())
    );
}

async fn a_row_that_is_stored_under_another_name_is_refused(database: Database) {
    let queries = json!({
        "get": {"sql": "select * from tickets where team = :namespace and seq = :name"},
        "create": {"sql": "insert into tickets (seq, team, ref, topic) values (:name, :team, 'new', :topic)"},
    });
    let desk = Desk::open(database, json!({"mapping": {"name": "seq"}, "queries": queries})).await;
    assert!(matches!(desk.create("007", json!({"topic": "x"})).await, Err(Error::Invalid(_))));
    assert_eq!(desk.create("7", json!({"topic": "x"})).await.unwrap().object.key().name, "7");
}

#[tokio::test]
async fn a_row_that_is_returned_in_another_namespace_is_refused() {
    let sql = "insert into tickets (team, ref, topic) values ('globex', :ref, :topic) returning *";
    let desk = Desk::open(Database::sqlite(), json!({"queries": {"create": {"sql": sql}}})).await;
    let refusal = desk.create("t-9", json!({"topic": "x"})).await.unwrap_err();
    assert!(refusal.to_string().starts_with("metadata.namespace: "), "{refusal}");
    assert_eq!(desk.value("select count(*) from tickets where ref = 't-9'"), "0");
}

async fn the_last_finalizer_takes_the_row_with_it(database: Database) {
    let desk = Desk::unserved(database);
    desk.database
        .execute("alter table tickets add holds text; alter table tickets add deleted text");
    let guarded = |verb: &str| json!({"sql": format!("{verb} where team = :namespace and ref = :name and version = :resourceVersion")});
    let queries = json!({
        "update": guarded("update tickets set holds = :holds, version = version + 1"),
        "markDeleted": guarded("update tickets set deleted = '2024-01-02', version = version + 1"),
        "delete": guarded("delete from tickets"),
    });
    desk.serve(json!({"mapping": {"finalizers": "holds", "deletionTimestamp": "deleted"}, "queries": queries})).await;
    let mut watcher = desk.watch(Selection::default(), WatchStart::Now).await.unwrap();
    let current = desk.get("acme", "t-1").await.unwrap();
    desk.tickets().hold(&current, vec!["orphan".to_owned()], desk.options()).await.unwrap();
    let metadata = watcher.next().await.1["metadata"].take();
    assert_eq!(
        (&metadata["finalizers"], &metadata["deletionTimestamp"]),
        (&json!(["orphan"]), &json!("2024-01-02T00:00:00Z"))
    );

    let mut held = ticket("t-9", &json!({"topic": "new"}));
    held.metadata.finalizers.push("example.com/hold".to_owned());
    let unbound = desk.tickets().create(held, desk.options()).await;
    assert!(matches!(unbound, Err(Error::Invalid(errors)) if errors[0].detail.contains(":holds")));

    // A row that SQL marked has no finalizer to lose.
    desk.database.execute("update tickets set deleted = '2024-01-02' where ref = 't-2'");
    desk.patch("t-2", json!({})).await.unwrap();
    assert!(desk.get("acme", "t-2").await.is_ok());
    watcher.expect(&["MODIFIED acme/t-2"]).await;

    // A delete that fails leaves the finalizer too.
    desk.database.execute("insert into notes values (1, 'keep')");
    let release = async || desk.patch("t-1", json!({"metadata": {"finalizers": null}})).await;
    assert!(matches!(release().await, Err(Error::ForeignKey(_))));
    assert_eq!(desk.value("select holds from tickets where seq = 1"), "[\"orphan\"]");
    desk.database.execute("delete from notes");
    release().await.unwrap();
    watcher.expect(&["DELETED acme/t-1"]).await;
}

async fn a_statement_that_forgets_the_namespace_is_rolled_back(database: Database) {
    let (update, delete) =
        ("update tickets set topic = :topic where ref = :name", "delete from tickets");
    let desk = Desk::open(
        database,
        json!({"queries": {"update": {"sql": update}, "delete": {"sql": delete}}}),
    )
    .await;
    let (before, change) =
        (desk.database.query("select * from tickets"), json!({"spec": {"topic": "new"}}));
    assert!(
        matches!(desk.patch("t-1", change.clone()).await, Err(Error::Projection(message)) if message.contains("2 rows"))
    );
    assert!(matches!(desk.delete("t-1").await, Err(Error::Projection(_))));
    assert_eq!(desk.database.query("select * from tickets"), before);
    assert!(desk.patch("t-2", change).await.is_ok(), "this name is in one namespace only");
}

async fn a_change_that_no_statement_binds_is_reported(database: Database) {
    let update =
        "update tickets set topic = :topic, version = 2 where team = :namespace and ref = :name";
    let desk = Desk::open(database, json!({"queries": {"update": {"sql": update}}})).await;
    let written = desk
        .patch("t-1", json!({"spec": {"topic": "new", "priority": 9, "urgent": null}}))
        .await
        .unwrap();
    assert!(
        matches!(&written.warnings[..], [only] if only.contains("spec.priority was not stored")),
        "{written:?}"
    );
}

async fn a_field_that_has_no_column_is_reported(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let spec = json!({"topic": "x", "priority": 1, "colour": "red", "extra": {"any": 1}});
    let created = desk.tickets().create(ticket("t-9", &spec), desk.options()).await.unwrap();
    let warning =
        "spec.colour has no column and was not stored; add it to the projection's mapping.fields";
    assert_eq!(created.warnings, [warning]);
    let patched = desk.patch("t-9", json!({"spec": {"colour": "blue"}})).await.unwrap();
    assert_eq!(patched.warnings, [warning]);
}

async fn two_writers_replace_child_rows_one_after_the_other(database: Database) {
    let desk = Desk::unserved(database);
    let select =
        "select tickets.*, (select min(body) from notes where ticket = seq) as note from tickets";
    let own = "from tickets where team = :namespace and ref = :name";
    let statements = [
        format!("delete from notes where ticket in (select seq {own})"),
        format!("insert into notes select seq, :note {own}"),
    ];
    let queries = json!({
        "list": {"sql": select},
        "get": {"sql": format!("{select} where team = :namespace and ref = :name")},
        "update": {"sql": null, "statements": statements},
    });
    let declare = |group: &str| {
        let mapping = json!({"annotations": {"note": "note"}});
        desk.declare(group, json!({"resource": {"group": format!("{group}.example.com")}, "queries": queries, "mapping": mapping}))
    };
    desk.catalogue.sync(vec![declare("desk"), declare("twin")]).await;
    let served = desk.catalogue.served();
    for round in 0..5 {
        let current = desk.get("acme", "t-1").await.unwrap();
        let replace = async |tickets: &Resource| {
            let mut object = tickets.object(&current).unwrap();
            object
                .metadata
                .annotations
                .insert("note".to_owned(), format!("{round} {}", tickets.projection()));
            tickets.update(&current, object, desk.options()).await
        };
        let outcomes = join_all(served.resources().iter().map(replace)).await;
        assert!(
            matches!(&outcomes[..], [Ok(_), Err(Error::Raced)] | [Err(Error::Raced), Ok(_)]),
            "{outcomes:?}"
        );
        assert_eq!(desk.value("select count(*) from notes"), "1");
    }
}

async fn an_instant_and_a_long_integer_survive_another_time_zone(database: Database) {
    let desk = Desk::unserved(database);
    if desk.database.driver() == "postgres" {
        desk.database.execute(&format!(
            "alter database {} set timezone = 'Asia/Kathmandu'",
            desk.database.name()
        ));
    }
    desk.database
        .execute("alter table tickets add big bigint; update tickets set big = 9007199254740993");
    let update = "update tickets set topic = :topic, due = :due, big = :big where team = :namespace and ref = :name";
    let field = |column: &str, kind: &str| json!({"column": column, "path": format!("spec.{column}"), "type": kind});
    let fields = [field("topic", "string"), field("due", "timestamp"), field("big", "integer")];
    let resource = json!({"selectableFields": [{"jsonPath": ".spec.topic", "column": "topic"}]});
    desk.serve(json!({"resource": resource, "queries": {"update": {"sql": update}, "create": null}, "mapping": {"fields": fields}})).await;
    let written = desk.patch("t-1", json!({"spec": {"topic": "new"}})).await.unwrap();
    assert_eq!(
        parse(&written.object)["spec"],
        json!({"topic": "new", "due": "2024-01-02T03:04:05Z", "big": 9_007_199_254_740_993_i64})
    );
}

async fn an_update_that_leaves_the_version_alone_is_reported(database: Database) {
    let sql = "update tickets set priority = :priority where team = :namespace and ref = :name";
    let desk = Desk::open(database, json!({"queries": {"update": {"sql": sql}}})).await;
    let warnings = desk.patch("t-1", json!({"spec": {"priority": 9}})).await.unwrap().warnings;
    assert!(matches!(&warnings[..], [only] if only.contains("resourceVersion did not")));
}

async fn a_nul_is_stored_or_its_field_is_named(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    for (field, value) in [("topic", json!("a\0b")), ("extra", json!(["a\0b"]))] {
        match desk.patch("t-1", json!({"spec": {field: value}})).await {
            Ok(written) => assert_eq!(parse(&written.object)["spec"][field], value),
            Err(error) => assert!(error.to_string().starts_with(&format!("spec.{field}: "))),
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_collections_deletion_that_matches_no_row_is_committed_once() {
    let statements = [
        "insert into notes (ticket, body) values (4, :namespace)",
        "delete from tickets where team = :namespace and priority > 99",
    ];
    let queries = json!({"deleteCollection": {"sql": null, "statements": statements}});
    let desk = Desk::open(Database::sqlite(), json!({"queries": queries})).await;
    let (acme, listed) = (select(Some("acme"), "", ""), [desk.get("acme", "t-1").await.unwrap()]);
    desk.tickets().delete_at_once(&acme, &listed, desk.options()).await.unwrap();
    assert_eq!(desk.value("select count(*) from notes"), "1");
}

#[tokio::test]
async fn a_write_that_also_matches_a_near_miss_is_rolled_back() {
    let delete =
        json!({"sql": "delete from tickets where team = :namespace and trim(ref) = :name"});
    let queries = json!({"get": null, "delete": delete});
    let desk = Desk::open(Database::sqlite(), json!({"queries": queries})).await;
    desk.database.execute("insert into tickets (team, ref, topic) values ('acme', 't-1 ', 'x')");
    assert!(matches!(desk.delete("t-1").await, Err(Error::Projection(_))));
    assert_eq!(
        desk.value("select count(*) from tickets where trim(ref) = 't-1' and team = 'acme'"),
        "2"
    );
}

#[tokio::test]
async fn the_last_finalizer_takes_a_row_that_the_projection_then_hides() {
    let desk = Desk::unserved(Database::sqlite());
    desk.database.execute(
        r#"alter table tickets add holds text; alter table tickets add deleted text;
           update tickets set holds = '["example.com/a"]', deleted = '2024-01-02'"#,
    );
    let of_row = |sql: &str| json!({"sql": format!("{sql} team = :namespace and ref = :name")});
    let queries = json!({
        "get": of_row("select * from tickets where holds like '%example%' and"),
        "update": of_row("update tickets set holds = :holds where"),
        "markDeleted": of_row("update tickets set deleted = '2024-01-02' where"),
    });
    let mapping = json!({"finalizers": "holds", "deletionTimestamp": "deleted"});
    desk.serve(json!({"mapping": mapping, "queries": queries})).await;
    desk.patch("t-1", json!({"metadata": {"finalizers": null}})).await.unwrap();
    assert_eq!(desk.value("select count(*) from tickets where seq = 1"), "0");
}

#[tokio::test]
async fn a_stale_write_starts_over_if_it_would_now_do_nothing_or_delete() {
    let desk = Desk::unserved(Database::sqlite());
    desk.database.execute("alter table tickets add deleted text");
    desk.serve(json!({"mapping": {"deletionTimestamp": "deleted"}})).await;
    let tickets = desk.tickets();
    let redo = |row: &Stored| {
        let mut object = tickets.object(row).ok()?;
        object.content["spec"]["topic"] = "new".into();
        Some(object)
    };
    let options = WriteOptions { redo: Some(&redo), ..desk.options() };
    for (name, change) in [("t-1", "topic = 'new'"), ("t-2", "deleted = '2024-01-02'")] {
        let stale = desk.get("acme", name).await.unwrap();
        desk.database.execute(&format!("update tickets set {change} where ref = '{name}'"));
        let written = tickets.update(&stale, redo(&stale).unwrap(), options).await;
        assert!(matches!(written, Err(Error::Raced)), "{change}");
    }
}
