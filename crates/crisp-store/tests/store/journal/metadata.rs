//! What the journal keeps of an object, beside its row.

use super::*;

on_every_database!(
    metadata_and_status_are_stored_without_a_column,
    every_page_shows_each_row_as_a_get_does,
    the_generation_follows_the_spec_whoever_writes_it,
    a_row_that_is_inserted_again_is_a_new_object,
    a_finalizer_holds_the_row,
    writable_covers_what_the_journal_stores,
);

async fn set_status(desk: &Desk, name: &str, status: Value) -> Result<Written, Error> {
    let (tickets, current) = (desk.tickets(), desk.get("acme", name).await?);
    let mut object = tickets.object(&current).unwrap();
    object.content.insert("status".to_owned(), status);
    tickets.update_status(&current, object, desk.options()).await
}

async fn metadata_and_status_are_stored_without_a_column(database: Database) {
    let desk = open(database).await;
    serve(&desk, &json!({"table": {"statusColumns": ["priority"]}})).await;
    let mut watcher = watch(&desk, acme()).await;
    let mut new = ticket("t-9", &json!({"topic": "x"}));
    new.metadata
        .labels
        .extend([("tier", "gold"), ("a", "b")].map(|(key, value)| (key.into(), value.into())));
    new.metadata.annotations.insert("note".to_owned(), "it's \"é\" 🙂 \0".to_owned());
    let created = desk.tickets().create(new.clone(), desk.options()).await.unwrap();
    assert_eq!(created.warnings, [""; 0]);
    assert_eq!(watcher.next().await, ("ADDED", parse(&created.object)));

    let status = json!({"priority": 4, "phase": "Ready"});
    let written = parse(&set_status(&desk, "t-9", status.clone()).await.unwrap().object);
    assert_eq!(watcher.next().await, ("MODIFIED", written.clone()));
    assert_eq!(object(&desk, "t-9").await, written);
    let metadata = &written["metadata"];
    assert_eq!(
        (&metadata["labels"], &metadata["annotations"]),
        (&json!(new.metadata.labels), &json!(new.metadata.annotations))
    );
    assert_eq!((&written["status"], &metadata["generation"]), (&status, &json!(1)));
    let stored =
        desk.database.query("select labels, status from crisp_objects where row_key = 'acme/t-9'");
    assert_eq!(stored, [[r#"{"a":"b"}"#, r#"{"phase":"Ready"}"#]]);
    assert_eq!(parse(&set_status(&desk, "t-9", status).await.unwrap().object), written);
}

async fn every_page_shows_each_row_as_a_get_does(database: Database) {
    let desk = open(database).await;
    for key in [r#"a"b"#, r"a\\", "NULL", "x,{y} /%é"] {
        desk.database.execute(&insert(key));
    }
    for listed in &desk.list(acme()).await.unwrap().0[..3] {
        let name = listed["metadata"]["name"].as_str().unwrap();
        desk.patch(name, json!({"metadata": {"annotations": {"of": name}}})).await.unwrap();
    }
    // A later page meets changes that have no version yet.
    for change in ["select 1", "update tickets set topic = 'changed'"] {
        let first = ListRequest { selection: acme(), limit: Some(1), ..ListRequest::default() };
        let continue_token = desk.page(first, Shape::Object).await.unwrap().1.continue_token;
        desk.database.execute(change);
        let rest = ListRequest { selection: acme(), continue_token, ..ListRequest::default() };
        let (rest, _) = desk.page(rest, Shape::Object).await.unwrap();
        assert!(rest.len() > 4);
        for listed in rest {
            assert_eq!(listed, object(&desk, listed["metadata"]["name"].as_str().unwrap()).await);
        }
    }
}

async fn the_generation_follows_the_spec_whoever_writes_it(database: Database) {
    let desk = open(database).await;
    let generation = async || object(&desk, "t-1").await["metadata"]["generation"].take();
    desk.patch("t-1", json!({"metadata": {"labels": {"tier": "tin"}}})).await.unwrap();
    assert_eq!(generation().await, 1);
    for (assignment, expected) in [("priority = 5", 2), ("tier = 'lead'", 2), ("urgent = null", 2)]
    {
        desk.database.execute(&set("t-1", assignment));
        assert_eq!(generation().await, expected, "{assignment}");
    }
    desk.patch("t-1", json!({"spec": {"priority": 6}})).await.unwrap();
    assert_eq!(generation().await, 3);
}

async fn a_row_that_is_inserted_again_is_a_new_object(database: Database) {
    let desk = open(database).await;
    for is_stable in [false, true] {
        serve(&desk, &json!({"table": {"stableUid": is_stable}})).await;
        let old = parse(
            &desk.patch("t-1", json!({"metadata": {"labels": {"a": "b"}}})).await.unwrap().object,
        );
        let mut watcher = watch(&desk, acme()).await;
        desk.database.execute(&format!(
            "begin; delete from tickets where ref = 't-1'; {} commit",
            insert("t-1")
        ));
        let [(first, deleted), (second, added)] = [watcher.next().await, watcher.next().await];
        assert_eq!([first, second], ["DELETED", "ADDED"]);
        assert_eq!(
            (&deleted["metadata"]["uid"], &deleted["metadata"]["labels"]["a"]),
            (&old["metadata"]["uid"], &json!("b"))
        );
        assert_eq!(added["metadata"]["uid"] == old["metadata"]["uid"], is_stable);
        assert_eq!(
            (added["metadata"].get("labels"), &added["metadata"]["generation"]),
            (None, &json!(1))
        );
    }
}

async fn a_finalizer_holds_the_row(database: Database) {
    let desk = open(database).await;
    let mut watcher = watch(&desk, acme()).await;
    let current = desk.get("acme", "t-1").await.unwrap();
    let held =
        desk.tickets().hold(&current, vec!["example.com/keep".to_owned()], desk.options()).await;
    let held = parse(&held.unwrap().object);
    assert!(
        held["metadata"]["deletionTimestamp"].is_string() && held["metadata"]["generation"] == 2,
        "{held}"
    );
    desk.patch("t-1", json!({"spec": {"priority": 6}})).await.unwrap();
    assert_eq!(
        object(&desk, "t-1").await["metadata"]["deletionTimestamp"],
        held["metadata"]["deletionTimestamp"]
    );
    desk.patch("t-1", json!({"metadata": {"finalizers": null}})).await.unwrap();
    watcher.expect(&["MODIFIED acme/t-1", "MODIFIED acme/t-1", "DELETED acme/t-1"]).await;
    assert_eq!(desk.value("select count(*) from tickets where team = 'acme' and ref = 't-1'"), "0");
}

async fn writable_covers_what_the_journal_stores(database: Database) {
    let desk = open(database).await;
    serve(&desk, &json!({"table": {"writable": ["update"]}})).await;
    let applied = json!({"kubectl.kubernetes.io/last-applied-configuration": "{}"});
    desk.patch("t-1", json!({"metadata": {"annotations": applied}, "spec": {"priority": 4}}))
        .await
        .unwrap();
    let refusal = desk.patch("t-1", json!({"metadata": {"labels": {"a": "b"}}})).await.unwrap_err();
    assert!(refusal.to_string().contains("does not include metadata"), "{refusal}");
    let refusal = set_status(&desk, "t-1", json!({"phase": "Ready"})).await.unwrap_err();
    assert!(refusal.to_string().contains("does not include status"), "{refusal}");
}
