//! What a write's statement binds of the object, and what it leaves out.

use crisp_testbed::Database;
use serde_json::json;

use crate::support::*;

/// The update takes `path` through a parameter, into `column`.
fn through_a_field(column: &str, path: &str, r#type: &str) -> serde_json::Value {
    let sql = format!(
        "update tickets set topic = :topic, {column} = :it where team = :namespace and ref = :name"
    );
    json!({"sql": sql, "parameters": [{"name": "it", "from": "Field", "path": path, "type": r#type}]})
}

#[tokio::test]
async fn a_field_parameter_keeps_its_digits_and_hides_no_unbound_change() {
    let update = through_a_field("extra", "spec.extra", "json");
    let desk = Desk::open(Database::sqlite(), json!({"queries": {"update": update}})).await;
    let long = r#"{"n":123456789012345678901234567890}"#;
    desk.database.execute(&format!("update tickets set extra = '{long}'"));
    let written =
        desk.patch("t-1", json!({"spec": {"topic": "new", "priority": 9}})).await.unwrap();
    assert!(written.warnings[0].contains("spec.priority was not stored"), "{written:?}");
    assert_eq!(desk.value("select extra from tickets where seq = 1"), long);
}

#[tokio::test]
async fn paths_follow_their_column_into_another_version() {
    let fields = json!([{"column": "topic", "path": "spec.topic"},
        {"column": "priority", "path": "spec.size", "type": "integer"}]);
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let mapping = json!({"namespace": "team", "name": "ref", "fields": fields});
    let scale = json!({"specReplicasPath": ".spec.priority", "statusReplicasPath": ".status.n"});
    let resource = json!({"conversion": "None", "subresources": {"scale": scale},
        "versions": [{"name": "v2", "schema": schema, "mapping": mapping}]});
    let update = through_a_field("priority", "spec.priority", "integer");
    let create = json!({"sql": "insert into tickets (team, ref) values (:team, :ref)"});
    let changes = json!({"resource": resource, "queries": {"update": update, "create": create}});
    let desk = Desk::open(Database::sqlite(), changes).await;
    let second = desk.tickets().versions().last().unwrap();
    assert_eq!(second.scale_paths().unwrap().spec_replicas_path, ".spec.size");
    let current = second.get(&key("acme", "t-1"), &desk.caller).await.unwrap();
    let mut object = second.object(&current).unwrap();
    object.content["spec"]["size"] = 8.into();
    second.update(&current, object, desk.options()).await.unwrap();
    assert_eq!(desk.value("select priority from tickets where seq = 1"), "8");
}

#[tokio::test]
async fn labels_that_the_create_query_does_not_bind_are_reported() {
    let create =
        json!({"sql": "insert into tickets (team, ref, topic) values (:team, :ref, :topic)"});
    let desk = Desk::open(Database::sqlite(), json!({"queries": {"create": create}})).await;
    assert_eq!(desk.create("t-8", json!({"topic": "x"})).await.unwrap().warnings, [""; 0]);
    let mut object = ticket("t-9", &json!({"topic": "x"}));
    desk.database.execute(
        "create trigger gold after insert on tickets begin update tickets set tier = 'gold'; end",
    );
    object.metadata.labels =
        [("app", "x"), ("tier", "gold")].map(|(key, value)| (key.into(), value.into())).into();
    let warnings = desk.tickets().create(object, desk.options()).await.unwrap().warnings;
    assert!(matches!(&warnings[..], [only] if only.ends_with("bind :labels")), "{warnings:?}");
}

#[tokio::test]
async fn a_label_stays_in_the_json_while_its_own_column_is_blank() {
    let desk = Desk::open(Database::sqlite(), json!({})).await;
    desk.database.execute(r#"update tickets set tier = null, labels = '{"tier":"gold"}'"#);
    let written = desk.patch("t-1", json!({"metadata": {"labels": {"a": "b"}}})).await.unwrap();
    assert_eq!(parse(&written.object)["metadata"]["labels"], json!({"a": "b", "tier": "gold"}));
    let written = desk.patch("t-1", json!({"metadata": {"labels": {"tier": ""}}})).await.unwrap();
    assert_eq!(parse(&written.object)["metadata"]["labels"], json!({"a": "b"}));
    assert!(written.warnings[0].contains("reads as absent"), "{written:?}");
}

#[tokio::test]
async fn of_two_keys_on_one_column_the_changed_one_is_stored() {
    let mapping = json!({"labels": {"class": "tier"}, "annotations": {"note": "tier"}});
    let desk = Desk::open(Database::sqlite(), json!({"mapping": mapping})).await;
    let stored = || desk.value("select coalesce(tier, 'none') from tickets where seq = 1");
    desk.database.execute("update tickets set tier = 'gold'");
    for (noun, key) in [("label", "class"), ("label", "tier"), ("annotation", "note")] {
        let patch = json!({"metadata": {format!("{noun}s"): {key: key}}});
        let warnings = desk.patch("t-1", patch).await.unwrap().warnings;
        assert_eq!(stored(), key);
        let winner = format!("with {noun} {key:?}, whose value was stored");
        assert_eq!(warnings.iter().filter(|it| it.ends_with(&winner)).count(), 2, "{warnings:?}");
    }
    let kept = desk.patch("t-1", json!({"metadata": {"labels": {"class": null}}})).await.unwrap();
    assert_eq!(stored(), "note");
    assert!(kept.warnings[0].starts_with("label \"class\" stays"), "{kept:?}");
    desk.patch("t-1", json!({"metadata": {"labels": null, "annotations": null}})).await.unwrap();
    assert_eq!(stored(), "none");

    let mut object = ticket("t-9", &json!({"topic": "x"}));
    object.metadata.labels.insert("class".into(), "gold".into());
    let created = desk.tickets().create(object, desk.options()).await.unwrap();
    assert_eq!(parse(&created.object)["metadata"]["annotations"], json!({"note": "gold"}));
    assert_eq!(created.warnings, [""; 0]);
}

#[tokio::test]
async fn a_field_parameter_that_a_version_lacks_is_reported() {
    let spec = json!({"type": "object", "properties": {"topic": {"type": "string"}}});
    let schema = json!({"type": "object", "properties": {"spec": spec}});
    let fields = json!([{"column": "topic", "path": "spec.topic"}]);
    let mapping = json!({"namespace": "team", "name": "ref", "fields": fields});
    let versions = json!([{"name": "v2", "schema": schema, "mapping": mapping}]);
    let changes = json!({
        "resource": {"conversion": "None", "versions": versions},
        "queries": {"update": through_a_field("priority", "spec.priority", "integer"), "create": null},
    });
    let notices = Desk::unserved(Database::sqlite()).load(changes).await.notices;
    assert!(notices[0].message.starts_with("binds NULL: the schema of v2"), "{notices:?}");
}
