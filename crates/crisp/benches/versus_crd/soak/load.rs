//! What clients and the application do to one kind. Each round has a new name, and the table keeps its size.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;
use std::{fmt, thread};

use crisp_testbed::{Client, Database, Request};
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

/// How often each status was given.
#[derive(Default)]
pub(super) struct Answers(Mutex<BTreeMap<u16, usize>>);

impl Answers {
    fn count(&self, request: Request) {
        let status = request.send().status;
        *self.0.lock().unwrap().entry(status).or_default() += 1;
    }

    pub(super) fn has_a_fault(&self) -> bool {
        self.0.lock().unwrap().keys().any(|status| *status >= 500)
    }
}

impl fmt::Display for Answers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0.lock().unwrap())
    }
}

impl Kind {
    pub(super) fn ask(&self, client: &Client, round: usize, answers: &Answers) {
        let path = orders::path(&self.projection);
        let (name, own) = (format!("order-{round}"), format!("{path}/order-{round}"));
        let patch = |query: &str, form: &str, body: Value| {
            let request = client.request("PATCH", &format!("{own}{query}"));
            request.header("Content-Type", &format!("application/{form}")).body(body.to_string())
        };
        let requests = [
            client.request("GET", &own),
            client.request("POST", &path).json(&self.order(&name, "anvil")),
            client.request("GET", &own),
            patch("", "merge-patch+json", json!({"spec": {"quantity": 2}})),
            patch("", "merge-patch+json", json!({"spec": {"quantity": -1}})),
            patch("?fieldManager=soak&force=true", "apply-patch+yaml", self.order(&name, "rope")),
            client.request("GET", &format!("{path}?limit=50")).header("Accept", AS_TABLE),
            client.request("GET", &format!("{path}?labelSelector=round={round}")),
            client.request("DELETE", &format!("{path}/order-{}", round.wrapping_sub(ROWS))),
        ];
        requests.into_iter().for_each(|request| answers.count(request));
        if round.is_multiple_of(10) {
            self.database
                .execute(&format!("update orders set item = 'lamp' where name = '{name}'"));
        }
        thread::sleep(BETWEEN_ROUNDS);
    }

    /// Lists and watches. Every other watch is dropped early, without a word.
    pub(super) fn watch(&self, client: &Client, round: usize, answers: &Answers) {
        let path = orders::path(&self.projection);
        let list = client.get(&path).json();
        let version = list["metadata"]["resourceVersion"].as_str().unwrap_or_default();
        let query = "watch=true&allowWatchBookmarks=true&timeoutSeconds=10";
        let watch = client.request("GET", &format!("{path}?{query}&resourceVersion={version}"));
        if round.is_multiple_of(2) {
            answers.count(watch);
        } else {
            watch.lines().take(10).for_each(drop);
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
