//! Writes to a journalled row that others change meanwhile.

use crisp_api::Object;

use super::*;

on_every_database!(
    a_write_never_overwrites_a_change_that_it_did_not_see,
    a_write_that_has_lost_many_races_still_yields_to_another,
    racing_writes_of_metadata_and_columns_lose_nothing,
    a_row_that_sql_changes_before_every_write_can_be_edited_and_deleted,
    a_redone_write_yields_to_what_it_depends_on,
    a_delete_that_waits_for_a_change_yields_if_that_matters,
    a_row_stays_if_the_redone_request_keeps_its_last_finalizer,
    a_write_behind_more_updates_than_it_can_settle_is_redone,
);

async fn a_write_never_overwrites_a_change_that_it_did_not_see(database: Database) {
    let desk = open(database).await;
    let again = format!("delete from tickets where ref = 't-1'; {}", insert("t-1"));
    // Neither of the later two changes a value.
    for sql in [again.clone(), again, set("t-1", "priority = priority")] {
        let stale = desk.get("acme", "t-1").await.unwrap();
        desk.database.execute(&sql);
        for patch in [json!({"spec": {"priority": 6}}), json!({"metadata": {"labels": {"a": "b"}}})]
        {
            assert!(
                matches!(desk.change(&stale, patch, desk.options()).await, Err(Error::Raced)),
                "{sql}"
            );
        }
        assert!(
            matches!(desk.tickets().delete(&stale, desk.options()).await, Err(Error::Raced)),
            "{sql}"
        );
    }
}

async fn a_write_that_has_lost_many_races_still_yields_to_another(database: Database) {
    let desk = open(database).await;
    let options = crisp_store::WriteOptions { races: 10, ..desk.options() };
    let label = |key: &str| json!({"metadata": {"labels": {key: "x"}}});
    for other in [label("a"), json!({"spec": {"topic": "other"}})] {
        let stale = desk.get("acme", "t-1").await.unwrap();
        desk.patch("t-1", other).await.unwrap();
        for patch in [label("b"), json!({"spec": {"priority": 6}})] {
            assert!(matches!(desk.change(&stale, patch, options).await, Err(Error::Raced)));
        }
    }
}

async fn racing_writes_of_metadata_and_columns_lose_nothing(database: Database) {
    let desk = open(database).await;
    let other = Desk::unserved(Database::sqlite());
    other.catalogue.sync(vec![desk.declare("tickets", journalled(&json!({})))]).await;
    let count = async |desk: &Desk, is_label: bool| {
        for _ in 0..15 {
            loop {
                let current = desk.get("acme", "t-1").await.unwrap();
                let seen = parse(current.encoded());
                let label =
                    seen["metadata"]["labels"]["n"].as_str().unwrap_or("0").parse::<i64>().unwrap();
                let patch = match is_label {
                    true => json!({"metadata": {"labels": {"n": (label + 1).to_string()}}}),
                    false => {
                        json!({"spec": {"priority": seen["spec"]["priority"].as_i64().unwrap() + 1}})
                    }
                };
                match desk.change(&current, patch, desk.options()).await {
                    Err(Error::Raced) => {}
                    written => break drop(written.unwrap()),
                }
            }
        }
    };
    tokio::join!(
        count(&desk, true),
        count(&other, true),
        count(&desk, false),
        count(&other, false)
    );
    let last = object(&desk, "t-1").await;
    let counts = (
        &last["metadata"]["labels"]["n"],
        &last["spec"]["priority"],
        &last["metadata"]["generation"],
    );
    assert_eq!(counts, (&json!("30"), &json!(31), &json!(31)));
}

/// Patches `t-1` as it was before `sql` ran. `patch` is asked again for the row as it is then.
async fn patch_behind(
    desk: &Desk,
    sql: &str,
    patch: impl Fn(&Value) -> Option<Value> + Sync,
) -> Result<Value, Error> {
    let (tickets, stale) = (desk.tickets(), desk.get("acme", "t-1").await?);
    desk.database.execute(sql);
    let redo = |row: &Stored| {
        let old = tickets.object(row).ok()?.to_value();
        Some(Object::decode(merge(old.clone(), &patch(&old)?)).ok()?.object)
    };
    let options = WriteOptions { redo: Some(&redo), ..desk.options() };
    Ok(parse(&tickets.update(&stale, redo(&stale).unwrap(), options).await?.object))
}

async fn a_row_that_sql_changes_before_every_write_can_be_edited_and_deleted(database: Database) {
    let desk = open(database).await;
    let (tickets, count) = (desk.tickets(), set("t-1", "priority = priority + 1"));
    let patches = [
        json!({"spec": {"topic": "other"}}),
        json!({"metadata": {"finalizers": ["example.com/a", "example.com/b"]}}),
    ];
    let mut last = object(&desk, "t-1").await;
    for (patch, priority) in patches.iter().zip(2..) {
        let written = patch_behind(&desk, &count, |_| Some(patch.clone())).await.unwrap();
        assert_eq!(written, merge(written.clone(), patch));
        assert_eq!(written["spec"]["priority"], priority);
        let generations = [&written, &last].map(|it| it["metadata"]["generation"].as_i64());
        assert!(version(&written) > version(&last) && generations[0] > generations[1]);
        last = object(&desk, "t-1").await;
        assert_eq!(written, last);
    }

    let redo = |row: &Stored| tickets.object(row).ok();
    let options = WriteOptions { redo: Some(&redo), ..desk.options() };
    let stale = desk.get("acme", "t-1").await.unwrap();
    desk.database.execute(&count);
    tickets.hold(&stale, redo(&stale).unwrap().metadata.finalizers, options).await.unwrap();
    for left in [json!(["example.com/b"]), Value::Null] {
        assert!(object(&desk, "t-1").await["metadata"]["deletionTimestamp"].is_string());
        let patch = json!({"metadata": {"finalizers": left}});
        patch_behind(&desk, &count, |_| Some(patch.clone())).await.unwrap();
    }
    assert!(matches!(desk.get("acme", "t-1").await, Err(Error::NotFound)));
}

async fn a_redone_write_yields_to_what_it_depends_on(database: Database) {
    let desk = open(database).await;
    let count = set("t-1", "priority = coalesce(priority, 0) + 1");
    let again = format!("delete from tickets where ref = 't-1'; {}", insert("t-1"));
    for patch in [json!({"spec": {"topic": "x"}}), json!({"metadata": {"labels": {"a": "b"}}})] {
        for field in ["/metadata/resourceVersion", "/metadata/generation", "/spec/priority"] {
            let seen = object(&desk, "t-1").await;
            let if_as_seen =
                |old: &Value| (old.pointer(field) == seen.pointer(field)).then(|| patch.clone());
            let written = patch_behind(&desk, &count, if_as_seen).await;
            assert!(matches!(written, Err(Error::Raced)), "{field}");
        }
        let written = patch_behind(&desk, &again, |_| Some(patch.clone())).await;
        assert!(matches!(written, Err(Error::Raced)), "{patch}");
    }
    let copy = |old: &Value| {
        Some(json!({"metadata": {"labels": {"n": old["spec"]["priority"].to_string()}}}))
    };
    assert!(matches!(patch_behind(&desk, &count, copy).await, Err(Error::Raced)));

    let tickets = desk.tickets();
    let redo = |row: &Stored| tickets.object(row).ok();
    let stale = desk.get("acme", "t-1").await.unwrap();
    desk.database.execute(&again);
    let deleted = tickets.delete(&stale, WriteOptions { redo: Some(&redo), ..desk.options() });
    assert!(matches!(deleted.await, Err(Error::Raced)));
}

async fn a_delete_that_waits_for_a_change_yields_if_that_matters(database: Database) {
    let desk = open(database).await;
    if desk.database.driver() == "sqlite" {
        return;
    }
    let (tickets, checked) = (desk.tickets(), tokio::sync::Notify::new());
    let redo = |row: &Stored| {
        checked.notify_one();
        tickets.object(row).ok()
    };
    let update = vec![set("t-1", "priority = 9")];
    let replace =
        vec!["delete from tickets where team = 'acme' and ref = 't-1'".into(), insert("t-1")];
    for (change, tests_content, yields) in
        [(&update, true, true), (&replace, false, true), (&update, false, false)]
    {
        let stale = desk.get("acme", "t-1").await.unwrap();
        // Makes the check ask `redo`, which tells that it has read the row.
        desk.database.execute(&set("t-1", "priority = priority"));
        desk.get("acme", "t-1").await.unwrap();
        let mut application = begin_as(&desk, Transaction::ReadCommitted, &change[0]).await;
        for sql in &change[1..] {
            application.execute(call(sql)).await.unwrap();
        }
        let options = WriteOptions { redo: Some(&redo), tests_content, ..desk.options() };
        let (deleted, ()) = tokio::join!(tickets.delete(&stale, options), async {
            checked.notified().await;
            application.commit(soon()).await.unwrap();
        });
        assert_eq!(matches!(deleted, Err(Error::Raced)), yields, "{change:?}: {deleted:?}");
        assert_eq!(desk.get("acme", "t-1").await.is_ok(), yields);
    }
}

async fn a_row_stays_if_the_redone_request_keeps_its_last_finalizer(database: Database) {
    let desk = open(database).await;
    let finalizers = vec!["example.com/a".to_owned()];
    let current = desk.get("acme", "t-1").await.unwrap();
    desk.tickets().hold(&current, finalizers, desk.options()).await.unwrap();
    let release_if_as_seen = |old: &Value| match old["spec"]["priority"] == 9 {
        true => Some(json!({})),
        false => Some(json!({"metadata": {"finalizers": null}})),
    };
    let written = patch_behind(&desk, &set("t-1", "priority = 9"), release_if_as_seen).await;
    assert!(matches!(written, Err(Error::Raced)), "{written:?}");
    assert_eq!(object(&desk, "t-1").await["metadata"]["finalizers"], json!(["example.com/a"]));
}

async fn a_write_behind_more_updates_than_it_can_settle_is_redone(database: Database) {
    let desk = open(database).await;
    let backlog = format!("begin; {} commit;", set("t-1", "priority = priority + 1").repeat(2100));
    let patch = json!({"spec": {"topic": "other"}});
    let written = match patch_behind(&desk, &backlog, |_| Some(patch.clone())).await {
        Err(Error::Raced) => parse(&desk.patch("t-1", patch).await.unwrap().object),
        // The backlog was settled in the background meanwhile.
        written => written.unwrap(),
    };
    assert_eq!(written["spec"]["topic"], "other");
    assert_eq!(written["spec"]["priority"], 2101);
}
