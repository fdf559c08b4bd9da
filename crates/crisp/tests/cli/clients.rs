//! Clients that others wrote: kube-rs's `watcher` and the official Python client.

use std::time::Duration;

use crisp_testbed::{Client, Database, Lines, Process, python_with_kubernetes, wait_until};
use futures_util::StreamExt;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, PostParams};
use kube::runtime::reflector::{self, ObjectRef, Store};
use kube::runtime::watcher;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::robustness::{Entries, Entry, Ledger, Polls, Replica};

/// Entries in the namespace `east`, as one of the two projections serves them.
struct Scene {
    polls: Polls,
    ledger: Ledger,
    replica: Replica,
}

impl Scene {
    fn new(polls: Polls, names: &[&str]) -> Self {
        let ledger = Ledger::new(Database::sqlite());
        let scene = Self { polls, replica: Replica::start(ledger.serve()), ledger };
        names.iter().for_each(|name| scene.insert(name, "gold"));
        scene
    }

    fn insert(&self, name: &str, tier: &str) {
        self.ledger.database.execute(&Ledger::insert("east", name, tier, &format!("made-{name}")));
    }

    #[track_caller]
    fn send(&self, method: &str, name: &str, media_type: &str, body: &Value) {
        let path = format!("{}{name}", self.polls.collection(Some("east")));
        let request = self.replica.client.request(method, &path).header("Content-Type", media_type);
        let answer = request.body(body.to_string()).send();
        assert!(answer.status < 300, "{answer:?}");
    }

    /// Changes the entries `a` to `f` in every way, and calls `catch_up` after each step.
    fn change_everything(&self, catch_up: impl Fn(&str)) {
        let sql = |statement: &str| self.ledger.database.execute(statement);
        catch_up("the first list");

        self.send("POST", "", "application/json", &self.polls.new_entry("by-api", "gold", "api"));
        self.send(
            "PATCH",
            "/a",
            "application/merge-patch+json",
            &json!({"spec": {"writer": "api"}}),
        );
        self.send("DELETE", "/b", "application/json", &json!({}));
        catch_up("writes through the API");

        self.insert("by-sql", "gold");
        sql(&Ledger::append("c", "sql"));
        sql("delete from entries where ref = 'd'");
        catch_up("writes in SQL");

        self.replica.crash(|| {
            self.insert("while-down", "gold");
            sql(&Ledger::append("e", "while-down"));
            sql("delete from entries where ref = 'f'");
        });
        catch_up("writes while crisp was down");

        sql(&Ledger::append("a", "afterwards"));
        catch_up("a write after the restart");
        let names: Vec<_> = self.ledger.table().into_keys().collect();
        assert_eq!(names, ["a", "by-api", "by-sql", "c", "e", "while-down"]);
    }
}

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// A kube-rs `watcher` that fills a store.
struct Informer {
    runtime: Runtime,
    api: Api<DynamicObject>,
    resource: ApiResource,
    store: Store<DynamicObject>,
}

impl Informer {
    fn start(scene: &Scene, config: watcher::Config) -> Self {
        let runtime = Runtime::new().unwrap();
        let kind = GroupVersionKind::gvk(scene.polls.group(), "v1", "Entry");
        let resource = ApiResource::from_gvk_with_plural(&kind, "entries");
        let api = Api::namespaced_with(runtime.block_on(scene.replica.kube()), "east", &resource);
        let writer = reflector::store::Writer::new(resource.clone());
        let store = writer.as_reader();
        let events = reflector::reflector(writer, watcher(api.clone(), config));
        runtime.spawn(events.for_each(async |event| {
            if let Err(error) = event {
                eprintln!("kube-rs: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }));
        Self { runtime, api, resource, store }
    }

    fn catch_up(&self, scene: &Scene, what: &str) {
        wait_until(&format!("kube-rs to see {what} under {:?} polls", scene.polls), || {
            let objects = self.store.state();
            let cache =
                Entry::by_name(objects.iter().map(|object| Entry::from_object(&json!(**object))));
            (cache == scene.ledger.table()).then_some(())
        });
    }

    fn cached(&self, name: &str) -> DynamicObject {
        let key = ObjectRef::new_with(name, self.resource.clone()).within("east");
        (*self.store.get(&key).unwrap()).clone()
    }

    /// The status code of the refusal, if it is refused.
    fn update(&self, mut object: DynamicObject, writer: &str) -> Result<(), u16> {
        object.data["spec"]["writer"] = writer.into();
        let name = object.metadata.name.as_deref().unwrap();
        match self.runtime.block_on(self.api.replace(name, &PostParams::default(), &object)) {
            Ok(_) => Ok(()),
            Err(kube::Error::Api(status)) => Err(status.code),
            Err(error) => panic!("{error}"),
        }
    }
}

fn kube_rs_follows(config: &watcher::Config) {
    for polls in Polls::BOTH {
        let scene = Scene::new(polls, &NAMES);
        let informer = Informer::start(&scene, config.clone());
        scene.change_everything(|what| informer.catch_up(&scene, what));
    }
}

#[test]
fn kube_rs_lists_and_watches_through_changes_and_a_restart() {
    kube_rs_follows(&watcher::Config::default().page_size(4));
}

#[test]
fn kube_rs_streams_its_list_and_watches_through_changes_and_a_restart() {
    kube_rs_follows(&watcher::Config::default().streaming_lists());
}

#[test]
fn an_informers_cached_copy_can_be_updated_until_it_is_stale() {
    for polls in Polls::BOTH {
        let scene = Scene::new(polls, &["a"]);
        let informer = Informer::start(&scene, watcher::Config::default());
        let update_from_cache = |source: &str| {
            informer.catch_up(&scene, source);
            let cached = informer.cached("a");
            assert_eq!(informer.update(cached.clone(), source), Ok(()), "{polls:?}, {source}");
            assert_eq!(informer.update(cached, "stale"), Err(409), "{polls:?}, {source}");
            assert_eq!(scene.ledger.table()["a"].writer, source);
        };
        update_from_cache("a list");
        update_from_cache("the event of an API write");
        scene.ledger.database.execute(&Ledger::append("a", "sql"));
        update_from_cache("the event of a poll");
    }
}

#[test]
fn the_python_client_follows_changes_and_a_restart_and_updates_from_its_cache() {
    let Some(python) = python_with_kubernetes() else { return };
    for polls in Polls::BOTH {
        let scene = Scene::new(polls, &NAMES);
        let kubeconfig = scene.replica.kubeconfig.to_str().unwrap();
        let script = include_str!("clients/informer.py");
        let informer = Process::spawn(&python, ["-c", script, kubeconfig, polls.group()], &[]);
        let catch_up = |what: &str| {
            informer.wait_for(&format!("Python to see {what} under {polls:?} polls"), || {
                (last_cache(&informer.stdout())? == scene.ledger.table()).then_some(())
            });
        };
        scene.change_everything(catch_up);

        scene.insert("g", "unclaimed");
        informer
            .wait_for("the claim", || (scene.ledger.table()["g"].tier == "claimed").then_some(()));
        catch_up("its own update");
    }
}

fn last_cache(output: &str) -> Option<Entries> {
    let objects: Vec<Value> = serde_json::from_str(output.lines().last()?).ok()?;
    Some(Entry::by_name(objects.iter().map(Entry::from_object)))
}

#[test]
fn an_empty_table_is_listed_and_then_watched() {
    for polls in Polls::BOTH {
        let scene = Scene::new(polls, &[]);
        let (client, collection) = (&scene.replica.client, polls.collection(None));
        let list = client.get(&collection).json();
        let version = list["metadata"]["resourceVersion"].as_str().unwrap();
        assert!(list["items"] == json!([]) && !["", "0"].contains(&version), "{list}");

        let initial_events =
            "sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true";
        let streaming = ["", version].map(|version| {
            let mut events =
                watch(client, &collection, &format!("{initial_events}&resourceVersion={version}"));
            let end = events.next_json();
            assert_eq!(end["type"], "BOOKMARK", "{end}");
            assert_eq!(
                end["object"]["metadata"]["annotations"]["k8s.io/initial-events-end"],
                "true"
            );
            events
        });
        let from_list = || watch(client, &collection, &format!("resourceVersion={version}"));
        let early = from_list();
        scene.insert("a", "gold");
        for events in streaming.into_iter().chain([early, from_list()]) {
            let mut events = events.map(|line| serde_json::from_str::<Value>(&line).unwrap());
            let first = events.find(|event| event["type"] != "BOOKMARK").unwrap();
            assert_eq!(first["type"], "ADDED", "{polls:?}: {first}");
            assert_eq!(Entry::from_object(&first["object"]), scene.ledger.table()["a"]);
        }
    }
}

#[test]
fn kube_rs_becomes_ready_on_an_empty_table() {
    for polls in Polls::BOTH {
        for config in [watcher::Config::default(), watcher::Config::default().streaming_lists()] {
            let scene = Scene::new(polls, &[]);
            let informer = Informer::start(&scene, config);
            let store = informer.store.clone();
            let ready = informer.runtime.spawn(async move { store.wait_until_ready().await });
            wait_until("the store to be ready", || ready.is_finished().then_some(()));
            informer.runtime.block_on(ready).unwrap().unwrap();
            scene.insert("a", "gold");
            informer.catch_up(&scene, "the first row");
        }
    }
}

#[track_caller]
fn watch(client: &Client, collection: &str, query: &str) -> Lines {
    let events = client.request("GET", &format!("{collection}?watch=true&{query}")).lines();
    assert_eq!(events.status, 200, "{query}");
    events
}
