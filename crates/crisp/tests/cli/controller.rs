//! Projections as objects of a cluster, with crisp running as its chart would.

mod api_services;
mod borrowing;
mod conflicts;
mod crds;
mod databases;
mod lifecycle;
mod start;
mod webhook;

use crisp_testbed::{Client, ControlPlane, Response, wait_until};
use serde_json::{Value, json};

use crate::support::Desk;
use crate::support::installed::Installed;

const PROJECTIONS: &str = "/apis/crisp.kubecrisp.io/v1alpha1/customresourceprojections";
const API_SERVICES: &str = "/apis/apiregistration.k8s.io/v1/apiservices";

/// An installation, with a table of two tickets behind the Secret `desk`.
struct Scene<'a> {
    crisp: Installed<'a>,
    admin: Client,
    desk: Desk,
}

impl<'a> Scene<'a> {
    fn new(cluster: &'a ControlPlane, values: &[&str]) -> Option<Self> {
        let (crisp, desk) = (Installed::new(cluster, values)?, Desk::new());
        crisp.store_dsn("desk", &desk.database.dsn());
        Some(Self { crisp, admin: cluster.client("admin"), desk })
    }

    fn try_create(&self, projection: &Value) -> Response {
        self.admin.request("POST", PROJECTIONS).json(projection).send()
    }

    #[track_caller]
    fn create(&self, projection: &Value) {
        let answer = self.try_create(projection);
        assert_eq!(answer.status, 201, "{answer:?}");
    }

    #[track_caller]
    fn edit(&self, name: &str, spec: &Value) {
        self.crisp.patch(&format!("{PROJECTIONS}/{name}"), &json!({"spec": spec}));
    }

    #[track_caller]
    fn delete(&self, path: &str) {
        assert_eq!(self.admin.request("DELETE", path).send().status, 200);
    }

    fn object(&self, name: &str) -> Value {
        self.crisp.get(&format!("{PROJECTIONS}/{name}"))
    }

    /// Waits until a condition of the current generation has this reason, and returns its message.
    #[track_caller]
    fn wait_for(&self, name: &str, condition: &str, reason: &str) -> String {
        wait_until(&format!("{name} to be {condition} for the reason {reason}"), || {
            let object = self.object(name);
            let conditions = object["status"]["conditions"].as_array()?;
            let found = conditions.iter().find(|it| it["type"] == condition)?;
            (found["reason"] == reason
                && found["observedGeneration"] == object["metadata"]["generation"])
                .then(|| found["message"].as_str().unwrap().to_owned())
        })
    }

    #[track_caller]
    fn wait_until_routed(&self, name: &str) {
        self.wait_for(name, "Ready", "Serving");
        self.wait_for(name, "Registered", "Routed");
    }

    #[track_caller]
    fn wait_for_status(&self, path: &str, status: u16) {
        wait_until(&format!("{path} to answer {status}"), || {
            (self.admin.get(path).status == status).then_some(())
        });
    }

    #[track_caller]
    fn wait_for_event(&self, name: &str, reason: &str) {
        let path =
            format!("/api/v1/events?fieldSelector=involvedObject.name={name},reason={reason}");
        wait_until(&format!("the Event {reason}"), || {
            self.crisp.get(&path)["items"].get(0).map(drop)
        });
    }

    /// Waits for as many Events as are expected. Each is `<type> <reason>`, and they are sorted.
    #[track_caller]
    fn expect_events(&self, name: &str, expected: &[&str]) {
        let path = format!("/api/v1/events?fieldSelector=involvedObject.name={name}");
        let text = |it: &Value| format!("{} {}", it["type"], it["reason"]).replace('"', "");
        let mut events = wait_until("the Events", || {
            let list = self.crisp.get(&path);
            let events: Vec<_> = list["items"].as_array()?.iter().map(text).collect();
            (events.len() >= expected.len()).then_some(events)
        });
        events.sort();
        assert_eq!(events, expected);
    }
}

/// The projection `name`, of the kind Ticket in the group `<group>.example.com`.
fn projection(name: &str, group: &str, changes: &Value) -> Value {
    let text = Desk::projection(group);
    let mut projection = crisp_api::document::read_value(text.as_bytes()).unwrap().value;
    merge(&mut projection, &json!({"metadata": {"name": name}, "spec": changes}));
    projection
}

fn merge(target: &mut Value, changes: &Value) {
    match changes {
        Value::Object(fields) => fields.iter().for_each(|(key, it)| merge(&mut target[key], it)),
        other => *target = other.clone(),
    }
}

fn listing(sql: &str) -> Value {
    json!({"queries": {"list": {"sql": sql}}})
}

fn tickets(group: &str) -> String {
    format!("/apis/{group}.example.com/v1/tickets")
}

fn api_service(group: &str) -> String {
    format!("{API_SERVICES}/v1.{group}.example.com")
}
