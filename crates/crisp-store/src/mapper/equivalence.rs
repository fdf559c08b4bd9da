//! Holds the read path, which writes bytes, equal to the write path, which builds a tree.

use std::sync::Arc;

use crisp_api::{Time, document};
use crisp_projection::{FieldMapping, Mapping, ValueType};
use crisp_sql::{Rows, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::json;

use super::{Mapper, cell_of};
use crate::probe::{Probe, Subject};
use crate::record::{Columns, ResultSet};

const CASES: u32 = 1500;

/// Some lie inside others, and some need escapes.
const PATHS: [&str; 9] =
    ["spec", "spec.a", "spec.b", "spec.a.x", "spec.c.d.e", "spec.c.f", "status.\"é\\", "data", "z"];

const METADATA_COLUMNS: [&str; 13] = [
    "name",
    "ns",
    "uid",
    "version",
    "created",
    "deleted",
    "generation",
    "tier",
    "labels",
    "notes",
    "finalizers",
    "owners",
    "managers",
];

fn text(text: impl Into<String>) -> Value {
    Value::Text(text.into())
}

fn json_value() -> impl Strategy<Value = serde_json::Value> {
    let leaf = prop_oneof![
        Just(json!(null)),
        any::<bool>().prop_map(Into::into),
        any::<i64>().prop_map(Into::into),
        any::<f64>().prop_map(Into::into),
        (-3..3).prop_map(|whole| f64::from(whole).into()),
        ".{0,6}".prop_map(Into::into),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Into::into),
            prop::collection::btree_map("[abx\"]", inner, 0..3).prop_map(|fields| json!(fields)),
        ]
    })
}

fn time() -> impl Strategy<Value = Value> {
    (0..4_000_000_000_i64, prop_oneof![Just(0), 0..1_000_000_000]).prop_flat_map(
        |(second, nanosecond)| {
            let time = jiff::Timestamp::new(second, nanosecond).unwrap();
            prop_oneof![
                Just(Value::Time(time)),
                Just(text(Time::from(time).to_string().replace('T', " ")))
            ]
        },
    )
}

fn anything() -> impl Strategy<Value = Value> {
    prop_oneof![
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Int),
        any::<u64>().prop_map(Value::UInt),
        prop::num::f64::ANY.prop_map(Value::Float),
        any::<String>().prop_map(Value::Text),
        "[\"\\\\\n\u{0}-\u{1f}a]{0,4}".prop_map(Value::Text),
        prop::collection::vec(any::<u8>(), 0..6).prop_map(Value::Bytes),
        time(),
    ]
}

/// Mostly what the column should hold, and now and then NULL or anything at all.
fn mostly(fitting: impl Strategy<Value = Value> + 'static) -> BoxedStrategy<Value> {
    prop_oneof![30 => fitting, 10 => Just(Value::Null), 1 => anything()].boxed()
}

fn field() -> impl Strategy<Value = (&'static str, ValueType, bool, Value)> {
    let typed = prop_oneof![
        (Just(ValueType::String), mostly(anything())),
        (Just(ValueType::Integer), mostly(any::<i64>().prop_map(Value::Int))),
        (
            Just(ValueType::Number),
            mostly(prop_oneof![
                any::<f64>().prop_map(Value::Float),
                "-?[0-9]{1,22}\\.[05]".prop_map(text)
            ])
        ),
        (Just(ValueType::Boolean), mostly("[01tF]".prop_map(text))),
        (Just(ValueType::Timestamp), mostly(time())),
        (Just(ValueType::Json), mostly(json_value().prop_map(|value| text(format!("{value:#}"))))),
    ];
    (prop::sample::select(&PATHS[..]), typed, any::<bool>())
        .prop_map(|(path, (kind, value), omit)| (path, kind, omit, value))
}

/// In the order of `METADATA_COLUMNS`.
fn metadata() -> Vec<BoxedStrategy<Value>> {
    let pairs = |value: &'static str| {
        mostly(
            prop::collection::btree_map("tier|a|example\\.com/b", value, 0..3)
                .prop_map(|pairs| text(json!(pairs).to_string())),
        )
    };
    let owner =
        r#"[{"apiVersion": "v1", "kind": "K", "name": "n", "uid": "u", "controller": true}]"#;
    let manager = json_value().prop_map(|fields| {
        text(format!("{:#}", json!([{"manager": "m", "fieldsV1": {"f:a": fields}}])))
    });
    vec![
        prop_oneof![30 => "[a-z]{1,5}".prop_map(text), 1 => anything()].boxed(),
        "[a-z]{1,5}".prop_map(text).boxed(),
        mostly(anything()),
        mostly(anything()),
        mostly(time()),
        mostly(time()),
        mostly(any::<i64>().prop_map(Value::Int)),
        mostly("[a-z]{0,3}".prop_map(text)),
        pairs("[a-z]{0,3}"),
        pairs(".{0,5}"),
        mostly(r#"\["a"\]|\[\]|null| "#.prop_map(text)),
        mostly(Just(text(owner))),
        mostly(manager),
    ]
}

fn mapping(fields: &[(&str, ValueType, bool, Value)]) -> Mapping {
    let column = |name: &str| Some(name.to_owned());
    let field =
        |(index, (path, kind, omit, _)): (usize, &(&str, ValueType, bool, Value))| FieldMapping {
            column: format!("c{index}"),
            path: (*path).to_owned(),
            r#type: *kind,
            omit_empty: *omit,
            array: false,
            reference: false,
        };
    Mapping {
        name: column("name"),
        namespace: column("ns"),
        uid: column("uid"),
        resource_version: column("version"),
        creation_timestamp: column("created"),
        deletion_timestamp: column("deleted"),
        generation: column("generation"),
        labels: [("tier".to_owned(), "tier".to_owned())].into(),
        labels_from: column("labels"),
        annotations_from: column("notes"),
        finalizers: column("finalizers"),
        owner_references: column("owners"),
        managed_fields: column("managers"),
        fields: fields.iter().enumerate().map(field).collect(),
        ..Mapping::default()
    }
}

/// Returns whether the row was an object.
fn compare(
    metadata: &[Value],
    fields: &[(&str, ValueType, bool, Value)],
) -> Result<bool, TestCaseError> {
    let mapping = mapping(fields);
    let columns = Arc::new(Columns::of([&mapping]));
    let names = METADATA_COLUMNS
        .map(str::to_owned)
        .into_iter()
        .chain(mapping.fields.iter().map(|f| f.column.clone()));
    let mut rows = Rows::new(names.collect());
    metadata
        .iter()
        .chain(fields.iter().map(|field| &field.3))
        .for_each(|value| rows.push(cell_of(value)));
    let (rows, mapper) = (
        ResultSet::new(rows, &columns),
        Mapper::new("example.com", "v1", "Thing", &mapping, columns),
    );
    let record = rows.get(0).unwrap();
    let read = || mapper.identity(record).and_then(|identity| mapper.metadata(record, identity));
    let Ok(row_metadata) = read() else { return Ok(false) };

    let mut bytes = Vec::new();
    let (spans, mut object) = match (
        mapper.encode(record, &row_metadata, &mut bytes),
        mapper.object(record, read().unwrap()),
    ) {
        (Ok(spans), Ok(object)) => (spans, object),
        (fast, tree) => {
            prop_assert_eq!(fast.err(), tree.err());
            return Ok(false);
        }
    };
    let parse = |json: &[u8]| document::read_json(json).unwrap().value;
    if row_metadata.resource_version.is_none() {
        object.metadata.resource_version = "0".repeat(19);
    }
    let tree = object.to_value();
    prop_assert_eq!(&parse(&bytes), &tree);
    prop_assert_eq!(&parse(&bytes[spans.metadata]), &tree["metadata"]);
    prop_assert_eq!(&parse(&bytes[spans.resource_version]), &tree["metadata"]["resourceVersion"]);
    prop_assert!(!bytes.contains(&b'\n'), "a watch needs each object on one line");

    for path in [
        ".spec",
        ".spec.a",
        ".spec.a.x",
        ".spec.c.f",
        ".z",
        ".metadata.labels.tier",
        ".metadata.creationTimestamp",
    ] {
        let probe = Probe::compile(path, &mapper).unwrap();
        let from_row = probe.value(&Subject::of_row(&bytes, &mapper, record, &row_metadata));
        prop_assert_eq!(from_row, probe.value(&Subject::of_json(&bytes)), "{}", path);
    }
    Ok(true)
}

#[test]
fn bytes_written_from_a_row_equal_the_tree_built_from_it() {
    let config = Config { cases: CASES, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let objects = std::cell::Cell::new(0);
    let rows = (metadata(), prop::collection::vec(field(), 0..7));
    let outcome = runner.run(&rows, |(metadata, fields)| {
        compare(&metadata, &fields).map(|mapped| objects.set(objects.get() + u32::from(mapped)))
    });
    outcome.unwrap();
    assert!(
        (CASES / 2..CASES).contains(&objects.get()),
        "{} rows were objects; both kinds are needed",
        objects.get()
    );
}
