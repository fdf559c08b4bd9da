use crisp_api::Object;
use crisp_store::{ListRequest, WriteOptions};
use crisp_testbed::{Database, Postgres};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::support::{Tables, merge, names};
use crate::support::{key, parse};

on_every_database!(
    each_type_keeps_its_nature,
    a_json_null_is_a_value_where_sql_allows_none,
    a_value_that_is_stored_in_another_spelling_earns_a_warning,
    writing_back_what_was_read_changes_no_column
);

async fn each_type_keeps_its_nature(database: Database) {
    let tables = Tables::new(database);
    tables.serve(&json!({"table": {"name": "samples", "writable": true}})).await;
    let mut expected = json!({
        "id": 1, "note": "a", "flag": true, "small": -3, "big": 9_007_199_254_740_993_i64, "ratio": 0.1,
        "amount": "0.12345678901234567890", "code": "ab", "mood": "ok", "token": "0b6f3f5e-7c1a-4d2b-9e3f-1a2b3c4d5e6f",
        "doc": {"a": [1, null]}, "raw": "AP8=", "day": "2024-02-29", "instant": "2024-03-10T02:30:00.123456Z",
        "wall": "2024-03-10T02:30:00Z", "clock": "10:11:12",
    });
    if tables.database.driver() == "postgres" {
        (expected["tags"], expected["amounts"]) = (json!(["a", "b c", null]), json!(["1.50"]));
    }
    let all = tables.list(None, "", "").await;
    assert_eq!((&all[0]["spec"], &all[2]["spec"]), (&expected, &json!({"id": 3})));
    for (field, value) in expected.as_object().unwrap() {
        let text = match value {
            Value::String(text) => text.replace('=', r"\="),
            Value::Bool(_) | Value::Number(_) if field != "ratio" => value.to_string(),
            _ => continue,
        };
        for (test, selects) in [("=", true), ("!=", false)] {
            let selection = crate::support::select(None, "", &format!("spec.{field}{test}{text}"));
            let (found, _) =
                tables.page(ListRequest { selection, ..ListRequest::default() }).await.unwrap();
            let wanted = all.iter().filter(|object| (object["spec"][field] == *value) == selects);
            assert_eq!(names(&found), names(&wanted.cloned().collect::<Vec<_>>()), "{field}{test}");
        }
    }
    expected["id"] = 4.into();
    assert_eq!(tables.create("", "4", expected.clone()).await.unwrap()["spec"], expected);

    let rows = tables.rows();
    let field = |name: &str| &rows.schema()["properties"]["spec"]["properties"][name];
    let formats = ["raw", "day", "instant"].map(|name| field(name)["format"].clone());
    assert_eq!(
        (formats, &field("code")["maxLength"]),
        (["byte", "date", "date-time"].map(Value::from), &json!(4))
    );
}

async fn a_json_null_is_a_value_where_sql_allows_none(database: Database) {
    let (tables, table) =
        (Tables::new(database), json!({"table": {"name": "docs", "writable": true}}));
    tables.database.execute("create table docs (id int primary key, doc json not null, n int)");
    for spec in [table.clone(), tables.written_out(&table).await] {
        tables.serve(&spec).await;
        tables.create("", "1", json!({"doc": null})).await.unwrap();
        let edited = tables.patch("", "1", json!({"spec": {"n": 2}})).await.unwrap();
        assert_eq!(edited["spec"], json!({"id": 1, "doc": null, "n": 2}));
        assert_eq!(tables.database.query("select doc from docs"), [["null"]]);
        tables.delete("", "1").await.unwrap();
    }
}

async fn a_value_that_is_stored_in_another_spelling_earns_a_warning(database: Database) {
    let tables = Tables::new(database);
    tables.database.execute("create table bills (id int primary key, net numeric(12, 2))");
    tables.serve(&json!({"table": {"name": "bills", "writable": true}})).await;
    let options = WriteOptions::new(&tables.caller);
    let decode = |value| Object::decode(value).unwrap().object;
    let bill = json!({"metadata": {"name": "1"}, "spec": {"net": "5.5000"}});
    let created = tables.rows().create(decode(bill), options).await.unwrap();
    let net = &parse(&created.object)["spec"]["net"];
    let warning = format!("spec.net is stored as {net}; write that, or every apply is a change");
    assert_eq!(created.warnings, [warning.as_str()]);

    let update = async |name: &str, spec: Value| {
        let current = tables.rows().get(&key("", name), &tables.caller).await.unwrap();
        let object = decode(merge(parse(current.encoded()), &json!({"spec": spec})));
        tables.rows().update(&current, object, options).await.unwrap().warnings
    };
    assert_eq!(update("1", json!({"net": "5.5000"})).await, [warning]);
    assert_eq!(update("1", json!({"net": "6.25"})).await, [""; 0]);

    tables.serve(&json!({"table": {"name": "samples", "writable": true}})).await;
    let zoned = update("1", json!({"wall": "2024-03-10T03:30:00+01:00", "ratio": 5})).await;
    assert_eq!(zoned.len(), 1, "{zoned:?}");
    assert!(zoned[0].starts_with(r#"spec.wall is stored as "2024-03-10T02:30:00Z""#), "{zoned:?}");
}

/// Values that every database can hold as they are.
fn spec() -> impl Strategy<Value = Value> {
    let time = |unit: i64| {
        (86_400 * 1_000_000 / unit..2_000_000_000_000_000 / unit)
            .prop_map(move |count| json!(jiff::Timestamp::from_microsecond(count * unit).unwrap()))
    };
    let doc =
        ("\\PC{0,5}", any::<i64>()).prop_map(|(text, number)| json!({"t": text, "n": [number]}));
    let fields = [
        ("note", "[^\\x00]{0,9}".prop_map(Value::from).boxed()),
        ("flag", any::<bool>().prop_map(Value::from).boxed()),
        ("small", any::<i16>().prop_map(Value::from).boxed()),
        ("big", (0..i64::MAX).prop_map(Value::from).boxed()),
        ("ratio", (0.001..0.999_f64).prop_map(Value::from).boxed()),
        ("amount", "-?[1-9][0-9]{0,19}\\.[0-9]{20}".prop_map(Value::from).boxed()),
        ("doc", doc.boxed()),
        ("raw", "([A-Za-z0-9+/]{4}){0,3}".prop_map(Value::from).boxed()),
        ("day", "[1-9][0-9]{3}-0[1-9]-1[0-9]".prop_map(Value::from).boxed()),
        ("instant", time(1).boxed()),
        ("wall", time(1_000_000).boxed()),
    ];
    let fields = fields.map(|(name, value)| prop::option::weighted(0.8, (Just(name), value)));
    fields.prop_map(|fields| fields.into_iter().flatten().collect())
}

async fn writing_back_what_was_read_changes_no_column(database: Database) {
    let (tables, table) =
        (Tables::new(database), json!({"table": {"name": "samples", "writable": true}}));
    tables.serve(&table).await;
    let mut runner = TestRunner::deterministic();
    for id in 4..20 {
        let mut spec = spec().new_tree(&mut runner).unwrap().current();
        spec["id"] = id.into();
        assert_eq!(tables.create("", &id.to_string(), spec.clone()).await.unwrap()["spec"], spec);
    }
    let columns =
        "flag, small, big, ratio, amount, code, mood, token, doc, day, instant, wall, clock";
    let bytes =
        if tables.database.driver() == "postgres" { "raw, tags, amounts" } else { "hex(raw)" };
    let stored =
        || tables.database.query(&format!("select {columns}, {bytes} from samples order by id"));
    let before = stored();
    for (note, spec) in
        [("derived", table.clone()), ("written out", tables.written_out(&table).await)]
    {
        let (objects, _) = tables.page(ListRequest::default()).await.unwrap();
        tables.serve(&spec).await;
        for (object, name) in objects.iter().zip(names(&objects)) {
            assert_eq!(tables.patch("", name, json!({})).await.unwrap(), *object, "{note}");
            let mut changed =
                tables.patch("", name, json!({"spec": {"note": note}})).await.unwrap();
            assert_eq!(changed["spec"]["note"].take(), note);
        }
        assert_eq!(stored(), before, "{note}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_array_that_commas_do_not_part_is_the_databases_text() {
    let Some(database) = Postgres::shared().map(Postgres::database) else { return };
    let tables = Tables::new(database);
    tables.database.execute("create table rooms (id int primary key, boxes box[])");
    tables.serve(&json!({"table": {"name": "rooms", "writable": true}})).await;
    let spec = json!({"id": 1, "boxes": "{(1,1),(0,0);(3,3),(2,2)}"});
    assert_eq!(tables.create("", "1", spec.clone()).await.unwrap()["spec"], spec);
    assert_eq!(tables.database.query("select boxes[2] from rooms"), [["(3,3),(2,2)"]]);
}
