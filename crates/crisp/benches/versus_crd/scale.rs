//! The same reads of a table, and of one ten times its size.

use std::time::Duration;

use crisp_testbed::{Client, Database, Postgres};
use serde_json::Value;

use crate::orders;
use crate::server::Server;
use crate::times::{median, timed};

/// A debug build only shows that the benchmark works.
const SIZES: [usize; 2] = if cfg!(debug_assertions) { [1_000, 10_000] } else { [10_000, 100_000] };

struct Table {
    rows: usize,
    path: String,
    client: Client,
    _server: Server,
}

pub(crate) fn run() {
    let Some(postgres) = Postgres::shared() else { return };
    println!("{} rows beside {}, standalone; medians, taken in turn", SIZES[1], SIZES[0]);
    compare("hand-written SQL", postgres, orders::hand_written);
    compare("the same with no count query", postgres, |database, rows| {
        let mut projection = orders::hand_written(database, rows);
        projection["spec"]["queries"].as_object_mut().unwrap().remove("count");
        projection
    });
    compare("journalled table", postgres, |database, _| {
        orders::journalled(database, "store.example.com")
    });
}

fn compare(title: &str, postgres: &Postgres, make: fn(&Database, usize) -> Value) {
    let tables = SIZES.map(|rows| {
        let database = postgres.database();
        let projection = make(&database, rows);
        orders::fill(&database, &projection, rows);
        let (server, caller) = Server::standalone(&projection, &database.dsn(), &[]);
        // The first list settles the load's entries in the journal, which are then dead rows.
        let path = orders::path(&projection);
        assert_eq!(caller.client.get(&path).status, 200);
        database.execute("vacuum analyze");
        Table { rows, path, client: caller.client, _server: server }
    });
    let middles = tables.each_ref().map(|table| {
        let half = table.client.get(&format!("{}?limit={}", table.path, table.rows / 2)).json();
        format!("?limit=500&continue={}", half["metadata"]["continue"].as_str().unwrap())
    });
    println!("  {title}");
    let read = |label: &str, rounds: usize, suffix: &dyn Fn(usize) -> String| {
        let mut times = [Vec::new(), Vec::new()];
        let mut bytes = [0.0; 2];
        for size in (0..2 * rounds).map(|turn| turn % 2) {
            let path = format!("{}{}", tables[size].path, suffix(size));
            let (took, answer) = timed(|| tables[size].client.get(&path));
            assert_eq!(answer.status, 200, "{answer:?}");
            times[size].push(took);
            bytes[size] = answer.body.len() as f64;
        }
        let [small, large]: [Duration; 2] = times.map(median);
        let (ratio, growth) = (large.div_duration_f64(small), bytes[1] / bytes[0]);
        let expected = if label == "all" { 9.0..11.0 } else { 0.9..1.1 };
        assert!(expected.contains(&growth), "{label} has {growth} times the bytes");
        println!(
            "    {label:<12} {small:>8.1?} {large:>8.1?}  {ratio:>5.2} times as long for {growth:>5.2} times the bytes"
        );
    };
    read("get", 1000, &|size| format!("/{}", rand::random_range(1..=SIZES[size])));
    read("first page", 50, &|_| "?limit=500".to_owned());
    read("middle page", 50, &|size| middles[size].clone());
    read("all", 7, &|_| String::new());
}
