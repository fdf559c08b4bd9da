//! Clients and SQL programs that race each other for a few entries.

use std::thread;
use std::time::Duration;

use crisp_testbed::Client;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::history::{Answer, Intent, Write};
use super::ledger::{Entry, Ledger, Polls};
use super::replica::Replica;

pub(super) const NAMESPACES: [&str; 2] = ["east", "west"];
pub(super) const TIERS: [&str; 2] = ["gold", "silver"];

/// Half the writes go to this many entries, so that they race.
const HOT_ENTRIES: usize = 3;
/// The others change seldom, so that no later event makes up for a lost one.
const ENTRIES: usize = 80;

pub(super) struct Writer {
    name: String,
    sent: u64,
    random: StdRng,
}

/// What a write is about, and what it leaves behind.
struct Draw {
    namespace: &'static str,
    name: String,
    tier: &'static str,
    token: String,
}

impl Writer {
    pub(super) fn new(name: String, seed: u64) -> Self {
        Self { name, sent: 0, random: StdRng::seed_from_u64(seed) }
    }

    /// Reads an entry from one replica and writes to one. `None` if the read failed.
    pub(super) fn write_through_api(&mut self, replicas: &[Replica]) -> Option<Write> {
        let Draw { namespace, name, tier, token } = self.draw();
        let polls = *Polls::BOTH.choose(&mut self.random).unwrap();
        let [reader, client] = [(); 2].map(|()| &replicas.choose(&mut self.random).unwrap().client);
        let (verb, names_version) = (self.random.random_range(0..12), self.random.random_bool(0.6));
        let collection = polls.collection(Some(namespace));
        let path = format!("{collection}/{name}");

        let read = reader.request("GET", &path).try_send().ok()?;
        let (intent, answer) = match (read.status, verb) {
            (404, _) => {
                let body = polls.new_entry(&name, tier, &token);
                (Intent::Create { tier }, send(client, "POST", &collection, "json", &body))
            }
            (200, 0) => {
                let (object, read) = (read.json(), Entry::from_object(&read.json()));
                let version = names_version.then_some(&object["metadata"]["resourceVersion"]);
                let body = json!({"preconditions": {"uid": read.uid, "resourceVersion": version}});
                (
                    Intent::Delete { read, names_version },
                    send(client, "DELETE", &path, "json", &body),
                )
            }
            (200, 1..6) => {
                let body = appended(read.json(), &token, names_version);
                let read = Entry::from_object(&read.json());
                (Intent::Update { read, names_version }, send(client, "PUT", &path, "json", &body))
            }
            (200, 6..9) => {
                let body = json!([
                    {"op": "add", "path": "/spec/trace/-", "value": token},
                    {"op": "replace", "path": "/spec/writer", "value": token},
                ]);
                (Intent::Append, send(client, "PATCH", &path, "json-patch+json", &body))
            }
            (200, _) => {
                let body =
                    json!({"metadata": {"labels": {"tier": tier}}, "spec": {"writer": token}});
                (Intent::Relabel { tier }, send(client, "PATCH", &path, "merge-patch+json", &body))
            }
            (429 | 503 | 504, _) => return None,
            _ => panic!("GET {path}: {read:?}"),
        };
        Some(Write { token, intent, outcome: answer.into() })
    }

    pub(super) fn write_in_sql(&mut self, ledger: &Ledger) -> Write {
        let Draw { namespace, name, tier, token } = self.draw();
        let append = Ledger::append(&name, &token);
        let (intent, statements) = match self.random.random_range(0..8) {
            0 => (Intent::Create { tier }, Ledger::insert(namespace, &name, tier, &token)),
            1 => (
                Intent::SignAndDelete,
                format!("{append}; delete from entries where writer = '{token}'"),
            ),
            2 | 3 => (
                Intent::Relabel { tier },
                format!(
                    "update entries set tier = '{tier}', writer = '{token}' where ref = '{name}'"
                ),
            ),
            _ => (Intent::Append, append),
        };
        let found = format!(
            "select count(*) from revisions \
             where writer = '{token}' and version > (select max(version) - 1000 from revisions)"
        );
        let answer =
            match ledger.database.try_query(&format!("begin; {statements}; {found}; commit;")) {
                Ok(rows) => Answer::Sql(rows != [["0"]]),
                Err(_) => Answer::CutOff,
            };
        Write { token, intent, outcome: answer.into() }
    }

    /// Keeps a writer from spinning while its server is down, and from starving the other tests.
    pub(super) fn pause(&mut self, longest: Duration) {
        thread::sleep(self.random.random_range(Duration::ZERO..longest));
    }

    fn draw(&mut self) -> Draw {
        let among = if self.random.random() { HOT_ENTRIES } else { ENTRIES };
        let number = self.random.random_range(0..among);
        self.sent += 1;
        Draw {
            namespace: NAMESPACES[number % NAMESPACES.len()],
            name: format!("e-{number:02}"),
            tier: TIERS.choose(&mut self.random).unwrap(),
            token: format!("{}-{}", self.name, self.sent),
        }
    }
}

fn appended(mut object: Value, token: &str, names_version: bool) -> Value {
    object["spec"]["writer"] = token.into();
    object["spec"]["trace"].as_array_mut().unwrap().push(token.into());
    if !names_version {
        object["metadata"].as_object_mut().unwrap().remove("resourceVersion");
    }
    object
}

fn send(client: &Client, method: &str, path: &str, format: &str, body: &Value) -> Answer {
    let request =
        client.request(method, path).header("Content-Type", &format!("application/{format}"));
    let answer = request.body(body.to_string()).try_send();
    answer.map_or(Answer::CutOff, |answer| Answer::Http(answer.status))
}
