//! Whole lives of all seven kinds, with every write going wrong.

use std::collections::BTreeSet;

use crisp_testbed::{Process, wait_until};
use serde_json::{Value, json};

use super::{secret, stack, text_in, topic};
use crate::support::{Cluster, Stage};

const CREATIONS: &[(&str, &str)] = &[
    ("POST", "/instances"),
    // MySQL's root.
    ("DELETE", "/users"),
    ("POST", "/databases"),
    ("POST", "/users"),
    ("PUT", "/topics/*"),
    ("PUT", "/subscriptions/*"),
    ("POST", "/b"),
    ("POST", "/notificationConfigs"),
];
const UPDATES: &[(&str, &str)] = &[
    ("PUT", "/users"),
    ("PUT", "/databases/*"),
    ("PATCH", "/instances/*"),
    ("PUT", "/instances/*"),
    ("PATCH", "/topics/*"),
    ("PATCH", "/subscriptions/*"),
    ("PATCH", "/b/*"),
];
const MEMBER_DELETIONS: &[(&str, &str)] = &[
    ("DELETE", "/databases/*"),
    ("DELETE", "/users"),
    ("DELETE", "/subscriptions/*"),
    ("DELETE", "/notificationConfigs/*"),
];
const PARENT_DELETIONS: &[(&str, &str)] =
    &[("DELETE", "/instances/*"), ("DELETE", "/topics/*"), ("DELETE", "/b/*")];
const NEW_PASSWORD: &str = "second-s3cret";

struct Ordeal {
    stage: Stage,
    /// What happens to each kind of write, in turn.
    faults: Vec<Value>,
    /// Whether the manager is killed whenever a fault has struck.
    crashes: bool,
    manager: Process,
    log: String,
}

impl Ordeal {
    fn new(namespace: &str, faults: Vec<Value>, crashes: bool) -> Option<Self> {
        let stage = Stage::new(namespace)?;
        let manager = stage.manager_with(&["-v=9"], &[]);
        Some(Self { stage, faults, crashes, manager, log: String::new() })
    }

    fn arm(&self, writes: &[(&str, &str)]) {
        for (method, path) in writes {
            for mut fault in self.faults.iter().cloned() {
                (fault["method"], fault["path"]) = (json!(method), json!(path));
                self.stage.mock.fault(fault);
            }
        }
    }

    /// Arms `writes`, does `begin`, and waits until `is_done` and every fault has struck.
    fn endure<T>(
        &mut self,
        writes: &[(&str, &str)],
        begin: impl FnOnce(&Stage) -> T,
        is_done: impl Fn(&Stage, &T) -> bool,
    ) -> T {
        self.arm(writes);
        let armed = |stage: &Stage| stage.mock.call("GET", "/_mock/faults", Value::Null);
        let mut before = armed(&self.stage);
        let begun = begin(&self.stage);
        wait_until("the objects to settle", || {
            let now = armed(&self.stage);
            if self.crashes && now != before {
                self.manager.kill();
                self.log += &self.manager.output();
                before = armed(&self.stage);
                self.manager = self.stage.manager_with(&["-v=9"], &[]);
                return None;
            }
            (now == json!([]) && is_done(&self.stage, &begun)).then_some(())
        });
        begun
    }

    fn live_through(mut self, names: &[&str]) {
        let are_ready = |stage: &Stage, objects: &Vec<Value>| {
            objects.iter().all(|it| Cluster::reason(&stage.get(it).unwrap()) == Some("UpToDate"))
        };
        let apply = |stage: &Stage| {
            Vec::from_iter(names.iter().flat_map(|name| stack(name)).map(|it| stage.apply_one(it)))
        };
        let objects = self.endure(CREATIONS, apply, are_ready);
        let mut passwords = Vec::from_iter(names.iter().map(|name| self.password_of(name)));
        self.assert_each_was_made_once(names);

        let update = |stage: &Stage| {
            stage.apply_one(secret("new", NEW_PASSWORD));
            Vec::from_iter(objects.iter().map(|it| stage.patch(it, json!({"spec": change_of(it)}))))
        };
        self.endure(UPDATES, update, are_ready);
        names.iter().for_each(|name| assert_eq!(self.password_of(name), NEW_PASSWORD));
        for name in names {
            let instance = self.stage.mock.resource(&format!("/instances/{name}")).unwrap();
            assert_eq!(instance["databaseVersion"], "MYSQL_8_4");
            assert_eq!(instance["settings"]["tier"], "db-g1-small");
        }
        let statuses = json!(Vec::from_iter(objects.iter().map(|it| self.stage.get(it))));

        let (parents, members): (Vec<_>, Vec<_>) = objects.into_iter().partition(|object| {
            ["SQLInstance", "PubSubTopic", "StorageBucket"]
                .iter()
                .any(|kind| object["kind"] == *kind)
        });
        // An instance has a database of its own.
        for (writes, objects, left) in
            [(MEMBER_DELETIONS, members, 4), (PARENT_DELETIONS, parents, 0)]
        {
            let delete = |stage: &Stage| objects.iter().for_each(|object| stage.delete(object));
            self.endure(writes, delete, |stage, ()| {
                objects.iter().all(|it| stage.get(it).is_none())
            });
            let resources = Vec::from_iter(self.stage.mock.resources().into_keys());
            assert_eq!(resources.len(), left * names.len(), "{resources:?}");
        }
        let shown = format!("{}{}{statuses}", self.log, self.manager.output());
        assert!(shown.contains("POST http://"), "the log is not verbose");
        passwords.push(NEW_PASSWORD.to_owned());
        passwords.iter().for_each(|password| assert!(!shown.contains(password)));
    }

    /// The one in the Secret, which must be the one that Google has.
    fn password_of(&self, name: &str) -> String {
        let secret = self.stage.get(&self.stage.secret_named(name)).unwrap();
        let password = text_in(&secret, "password").unwrap();
        assert!(text_in(&secret, "dsn").unwrap().contains(&password));
        let user = self.stage.mock.resource(&format!("/users/{name}@%")).unwrap();
        assert_eq!(user["password"], password);
        password
    }

    fn assert_each_was_made_once(&self, names: &[&str]) {
        let resources = Vec::from_iter(self.stage.mock.resources().into_keys());
        assert_eq!(resources.len(), 8 * names.len(), "{resources:?}");
        assert!(resources.iter().all(|path| !path.contains("root")), "{resources:?}");
        let writes = self.stage.mock.writes();
        let sent = writes.iter().filter_map(|write| write.body["password"].as_str());
        assert_eq!(BTreeSet::from_iter(sent).len(), names.len(), "one password for each user");
        let mut deletions = writes.iter().filter(|write| write.method == "DELETE");
        assert!(deletions.all(|write| write.query.starts_with("name=root&")));
    }
}

fn change_of(object: &Value) -> Value {
    match object["kind"].as_str().unwrap() {
        "SQLUser" => {
            json!({"password": {"valueFrom": {"secretKeyRef": {"name": "new", "key": "password"}}}})
        }
        "SQLInstance" => {
            json!({"databaseVersion": "MYSQL_8_4", "settings": {"tier": "db-g1-small"}})
        }
        "SQLDatabase" => json!({"collation": "utf8mb4_bin"}),
        "PubSubSubscription" => json!({"ackDeadlineSeconds": 30}),
        "PubSubTopic" => json!({"messageRetentionDuration": "600s"}),
        "StorageBucket" => json!({"storageClass": "NEARLINE"}),
        _ => json!({}),
    }
}

#[test]
fn a_manager_that_is_killed_before_and_after_each_write_loses_nothing() {
    // The second write takes effect, and its answer is still on its way at the crash.
    let faults = vec![json!({"status": 503}), json!({"delayMs": 3_600_000})];
    let Some(ordeal) = Ordeal::new("crashes", faults, true) else { return };
    ordeal.live_through(&["phoenix"]);
}

#[test]
fn lost_replies_failed_operations_and_refusals_lose_nothing() {
    let refusals = [403, 429, 500].map(|status| json!({"status": status}));
    let faults = [&[json!({"dropReply": true}), json!({"failOperation": true})], &refusals[..]];
    let Some(ordeal) = Ordeal::new("faults", faults.concat(), false) else { return };
    // One stack for each fault, so that they back off side by side.
    ordeal.live_through(&["one", "two", "three", "four", "five"]);
}

#[test]
fn an_operation_is_followed_across_a_restart_and_its_failure_is_shown() {
    let Some(stage) = Stage::new("operations") else { return };
    stage.mock.set_operation_ms(3_600_000);
    stage.mock.fault(json!({"method": "POST", "failOperation": true}));
    let manager = stage.manager();
    let [instance, ..] = stack("shop");
    let instance = stage.apply_one(instance);
    let pending = stage.wait_for(&instance, |it| it["status"]["pendingOperation"].is_string());
    assert_eq!(Cluster::reason(&pending), Some("Updating"));
    assert_eq!(pending["status"]["externalRef"], "projects/operations/instances/shop");
    manager.kill();

    stage.mock.set_operation_ms(0);
    stage.mock.set_operation_ms(3_600_000);
    let manager = stage.manager();
    manager.wait_for_line(&["UpdateFailed", "CREATE", "INTERNAL_ERROR", "the operation failed"]);
    stage.stopped(&instance, "Updating", &["before that", "INTERNAL_ERROR"]);
    stage.mock.set_operation_ms(0);
    let ready = stage.wait_for_reason(&instance, "UpToDate");
    assert!(ready["status"]["pendingOperation"].is_null());
    assert!(stage.mock.resource("/users/root@%").is_none());
}

#[test]
fn a_read_or_a_poll_that_fails_is_not_taken_for_absence() {
    let Some(stage) = Stage::new("reads") else { return };
    let faults = [json!({"status": 429}), json!({"status": 500}), json!({"dropReply": true})];
    let mut objects = Vec::new();
    for (name, mut fault) in ["one", "two", "three"].into_iter().zip(faults) {
        stage.mock.call("PUT", &stage.pubsub_path(&format!("topics/{name}")), json!({}));
        for path in [&*format!("/topics/{name}"), "/operations/*"] {
            (fault["method"], fault["path"]) = (json!("GET"), json!(path));
            stage.mock.fault(fault.clone());
        }
        let [mut instance, ..] = stack(name);
        instance["spec"]["databaseVersion"] = json!("POSTGRES_16");
        objects.extend([instance, topic(name)].map(|object| stage.apply_one(object)));
    }
    // This one appears between the read and the creation.
    stage.mock.call("PUT", &stage.pubsub_path("topics/raced"), json!({}));
    stage.mock.fault(json!({"method": "GET", "path": "/topics/raced", "status": 404}));
    objects.push(stage.apply_one(topic("raced")));

    let _manager = stage.manager();
    for object in &objects {
        stage.wait_for_reason(object, "UpToDate");
    }
    stage.mock.wait_for_faults();
    let writes = stage.mock.writes();
    let mut answers = Vec::from_iter(writes.iter().map(|it| (it.method.as_str(), it.status)));
    answers.sort_unstable();
    assert_eq!(answers, [&[("PATCH", 200); 4][..], &[("POST", 200); 3], &[("PUT", 409)]].concat());
}

#[test]
fn an_edit_that_is_undone_before_its_answer_was_seen_is_undone_in_google() {
    let Some(stage) = Stage::new("unanswered") else { return };
    let manager = stage.manager();
    let topic = stage.settled(topic("brief"));
    let retention = |value: Value| json!({"spec": {"messageRetentionDuration": value}});
    stage.mock.fault(json!({"method": "PATCH", "dropReply": true}));
    stage.patch(&topic, retention(json!("600s")));
    stage.wait_for_resource("topics/brief", |live| live["messageRetentionDuration"] == "600s");
    manager.terminate();
    stage.patch(&topic, retention(Value::Null));
    let _manager = stage.manager();
    stage.wait_for_resource("topics/brief", |live| live["messageRetentionDuration"].is_null());
}

#[test]
fn undoing_an_edit_whose_operation_failed_during_a_restart_resets_nothing() {
    let Some(stage) = Stage::new("undone") else { return };
    stage.mock.set_operation_ms(0);
    let manager = stage.manager();
    let [instance, ..] = stack("shop");
    let instance = stage.settled(instance);
    let limit = |value: Value| json!({"settings": {"diskAutoresizeLimit": value}});
    let by_hand = json!({"settings": {"storageAutoResizeLimit": "300"}});
    stage.mock.call("PATCH", &format!("{}/shop", stage.instances_path()), by_hand);
    let live_limit = |live: &Value| live["settings"]["storageAutoResizeLimit"].clone();
    stage.wait_for_resource("instances/shop", |live| live_limit(live) == "300");

    stage.mock.set_operation_ms(3_600_000);
    stage.mock.fault(json!({"method": "PUT", "failOperation": true}));
    stage.patch(&instance, json!({"spec": limit(json!(500))}));
    stage.wait_for(&instance, |it| it["status"]["pendingOperation"].is_string());
    manager.kill();
    stage.mock.set_operation_ms(0);
    stage.patch(&instance, json!({"spec": limit(Value::Null)}));

    let _manager = stage.manager();
    let ready = stage.wait_for_reason(&instance, "UpToDate");
    assert!(ready["status"]["pendingFields"].is_null());
    assert_eq!(live_limit(&stage.mock.resource("instances/shop").unwrap()), "300");
}
