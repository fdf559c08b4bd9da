//! What clients and the application do to one kind. Each round has a new name, and the table keeps its size.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use crisp_testbed::{Client, Database};
use serde_json::{Value, json};

use crate::orders;

const ROWS: usize = 300;
const BETWEEN_ROUNDS: Duration = Duration::from_millis(250);
const AS_TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io";

pub(super) struct Kind {
    pub(super) name: &'static str,
    pub(super) database: Database,
    pub(super) projection: Value,
}

/// What the load has got done.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) requests: AtomicUsize,
    pub(super) events: AtomicUsize,
    /// Watches that were told to list again, as they are when their projection changes.
    pub(super) expiries: AtomicUsize,
}

impl Kind {
    pub(super) fn ask(&self, client: &Client, round: usize, tally: &Tally) {
        let path = orders::path(&self.projection);
        let (name, own) = (format!("order-{round}"), format!("{path}/order-{round}"));
        let patch = |query: &str, form: &str, body: Value| {
            let request = client.request("PATCH", &format!("{own}{query}"));
            request.header("Content-Type", &format!("application/{form}")).body(body.to_string())
        };
        let oldest = format!("{path}/order-{}", round.wrapping_sub(ROWS));
        let apply = self.order(&name, "rope");
        for (request, expected) in [
            (client.request("GET", &own), 404),
            (client.request("POST", &path).json(&self.order(&name, "anvil")), 201),
            (client.request("GET", &own), 200),
            (patch("", "merge-patch+json", json!({"spec": {"quantity": 2}})), 200),
            (patch("", "merge-patch+json", json!({"spec": {"quantity": -1}})), 422),
            (patch("?fieldManager=soak&force=true", "apply-patch+yaml", apply), 200),
            (client.request("GET", &format!("{path}?limit=50")).header("Accept", AS_TABLE), 200),
            (client.request("GET", &format!("{path}?labelSelector=round={round}")), 200),
            (client.request("DELETE", &oldest), if round < ROWS { 404 } else { 200 }),
        ] {
            let answer = request.send();
            assert_eq!(answer.status, expected, "{own}: {}", answer.text());
            tally.requests.fetch_add(1, Relaxed);
        }
        if round.is_multiple_of(10) {
            self.database
                .execute(&format!("update orders set item = 'lamp' where name = '{name}'"));
        }
        thread::sleep(BETWEEN_ROUNDS);
    }

    /// Lists and watches. Every other watch is dropped early, without a word.
    pub(super) fn watch(&self, client: &Client, round: usize, tally: &Tally) {
        let path = orders::path(&self.projection);
        let list = client.get(&path).json();
        let version = list["metadata"]["resourceVersion"].as_str().unwrap();
        let query = "watch=true&allowWatchBookmarks=true&timeoutSeconds=10";
        let watch = client.request("GET", &format!("{path}?{query}&resourceVersion={version}"));
        let events = watch.lines();
        assert!(matches!(events.status, 200 | 410), "{path}: {}", events.status);
        for event in events.take(if round.is_multiple_of(2) { usize::MAX } else { 10 }) {
            let has_ended = event.contains(r#""kind":"Status""#);
            assert!(!has_ended || event.contains(r#""code":410"#), "{event}");
            (if has_ended { &tally.expiries } else { &tally.events }).fetch_add(1, Relaxed);
        }
    }

    fn order(&self, name: &str, item: &str) -> Value {
        json!({
            "apiVersion": format!("{}.example.com/v1alpha1", self.name),
            "kind": "Order",
            "metadata": {"name": name, "labels": {"round": name.trim_start_matches("order-")}},
            "spec": {"customer": "acme", "item": item, "quantity": 1, "priceCents": 100},
        })
    }
}
