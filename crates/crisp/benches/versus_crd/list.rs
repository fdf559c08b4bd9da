//! Lists 10,000 orders.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::stage::{Side, Stage, yaml};

const OBJECTS: usize = 10_000;
const LOADERS: usize = 8;
const ROUNDS: usize = 15;

pub(crate) fn run() {
    let mut projection = yaml(include_str!("../../../../examples/orders/postgres/orders.yaml"));
    projection["spec"]["queries"]["list"]["maxRows"] = OBJECTS.into();
    let schema = include_str!("../../../../examples/orders/postgres/schema.sql");
    let Some(stage) = Stage::new(&projection, schema) else { return };
    load(&stage);

    println!("list {OBJECTS} equal objects; median of {ROUNDS}, taken in turn");
    for (label, query, encoding) in [
        ("all", "", "identity"),
        ("all, gzip", "", "gzip"),
        ("first 500", "?limit=500", "identity"),
    ] {
        let time = |side: &Side| {
            let start = Instant::now();
            let request = stage.client.request("GET", &format!("{}{query}", side.path));
            assert_eq!(request.header("Accept-Encoding", encoding).send().status, 200);
            start.elapsed()
        };
        let (crd, projection) =
            (0..ROUNDS).map(|_| (time(&stage.crd), time(&stage.projection))).unzip();
        let (crd, projection) = (median(crd), median(projection));
        let ratio = crd.div_duration_f64(projection);
        println!(
            "  {label:<10} CRD {crd:>8.1?}  crisp {projection:>8.1?}  {ratio:>5.1} times faster"
        );
    }
}

/// Creates the objects in the CRD, and copies them into the table with all that the API server added.
fn load(stage: &Stage) {
    let create = |number: usize| {
        let order = json!({
            "apiVersion": stage.crd.api_version,
            "kind": "Order",
            "metadata": {"name": format!("order-{number:05}"), "labels": {"store.example.com/region": "eu"}},
            "spec": {
                "customer": format!("customer-{}", number % 97), "item": format!("item-{}", number % 389),
                "quantity": 1 + number % 12, "priceCents": 100 + number * 7,
            },
        });
        assert_eq!(stage.client.request("POST", &stage.crd.path).json(&order).send().status, 201);
    };
    thread::scope(|scope| {
        for first in 0..LOADERS {
            scope.spawn(move || (first..OBJECTS).step_by(LOADERS).for_each(create));
        }
    });

    let items = |side: &Side| {
        let Value::Array(mut items) = stage.client.get(&side.path).json()["items"].take() else {
            return Vec::new();
        };
        items.iter_mut().for_each(|item| item["apiVersion"] = Value::Null);
        items
    };
    let objects = items(&stage.crd);
    stage
        .database
        .execute(&format!("create table listed as select $${}$$::jsonb as items", json!(objects)));
    stage.database.execute(include_str!("copy_orders.sql"));
    assert!(
        objects.len() == OBJECTS && items(&stage.projection) == objects,
        "the two sides differ"
    );
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
