//! One API server, with a CRD and several projections that hold equal objects.

use std::thread;

use crisp_testbed::{ControlPlane, Database, MySql, Postgres, wait_until};
use serde_json::{Value, json};

use crate::orders;
use crate::server::{Caller, Server};
use crate::stage::{crd, yaml};
use crate::usage::peak_megabytes;

/// A debug build only shows that the benchmark works.
pub(super) const OBJECTS: usize = if cfg!(debug_assertions) { 600 } else { 10_000 };
const LOADERS: usize = 8;
/// An ordinary user, whom `rbac.yaml` allows the kinds.
const USER: &str = "writer";

/// Whether a commit waits for the disk, in etcd and in the database.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Durability {
    Off,
    On,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Crd,
    Postgres,
    Table,
    MySql,
    Sqlite,
    Standalone,
}

impl Subject {
    pub(super) const ALL: [Self; 6] =
        [Self::Crd, Self::Postgres, Self::Table, Self::MySql, Self::Sqlite, Self::Standalone];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Crd => "CRD",
            Self::Postgres => "PostgreSQL",
            Self::Table => "Journalled table",
            Self::MySql => "MySQL",
            Self::Sqlite => "SQLite",
            Self::Standalone => "Standalone",
        }
    }

    /// All are as long, so that the objects are.
    fn group(self) -> String {
        let label = ["crd", "sql", "tab", "mys", "lit", "one"][self as usize];
        format!("{label}.example.com")
    }
}

pub(super) struct Side {
    pub(super) subject: Subject,
    pub(super) caller: Caller,
    pub(super) path: String,
    server: Option<Server>,
}

pub(super) struct Arena {
    /// The CRD first.
    pub(super) sides: Vec<Side>,
    cluster: ControlPlane,
    api_server_megabytes_at_start: u64,
    _postgres: Postgres,
}

impl Arena {
    /// `None` if a program cannot be had, which the testbed has then said.
    pub(super) fn start(durability: Durability, subjects: &[Subject]) -> Option<Self> {
        let postgres = Postgres::start()?;
        let cluster = match durability {
            Durability::Off => ControlPlane::start()?,
            Durability::On => {
                let database = postgres.database();
                database.execute(include_str!("durable.sql"));
                wait_until("fsync", || (database.query("show fsync") == [["on"]]).then_some(()));
                ControlPlane::start_durable()?
            }
        };
        cluster.kubectl().stdin(include_str!("../rbac.yaml")).run(["create", "-f", "-"]);
        let sides = subjects.iter().map(|subject| Side::start(*subject, &cluster, &postgres));
        let sides: Vec<_> = sides.collect::<Option<_>>()?;
        let api_server_megabytes_at_start = peak_megabytes(cluster.api_server_id());
        sides.iter().for_each(Side::load);
        let expected = sides[0].objects();
        assert_eq!(expected.len(), OBJECTS);
        for side in &sides[1..] {
            side.objects().iter().zip(&expected).for_each(|(own, crd)| assert_eq!(own, crd));
        }
        Some(Self { sides, cluster, api_server_megabytes_at_start, _postgres: postgres })
    }

    pub(super) fn peak_megabytes(&self, side: &Side) -> u64 {
        let of_api_server =
            || peak_megabytes(self.cluster.api_server_id()) - self.api_server_megabytes_at_start;
        side.server.as_ref().map_or_else(of_api_server, |it| peak_megabytes(it.process.id()))
    }
}

impl Side {
    fn start(subject: Subject, cluster: &ControlPlane, postgres: &Postgres) -> Option<Self> {
        let database = match subject {
            Subject::MySql => MySql::shared()?.database(),
            Subject::Sqlite => Database::sqlite(),
            _ => postgres.database(),
        };
        let dsn = match subject {
            Subject::Sqlite => {
                database.dsn_with("_pragma=journal_mode(wal)&_pragma=synchronous(off)")
            }
            _ => database.dsn(),
        };
        let mut projection = match subject {
            Subject::Crd => yaml(orders::POSTGRES_PROJECTION),
            Subject::Table => orders::journalled(&database, &subject.group()),
            _ => orders::hand_written(&database, 2 * OBJECTS),
        };
        projection["spec"]["resource"]["group"] = subject.group().into();
        let user = Caller { client: cluster.client(USER), token: cluster.token(USER) };
        let (server, caller) = match subject {
            Subject::Crd => {
                let definition = crd(&projection["spec"]["resource"]).to_string();
                cluster.kubectl().stdin(&definition).run(["create", "-f", "-"]);
                (None, user)
            }
            Subject::Standalone => {
                let (server, caller) = Server::standalone(&projection, &dsn, &[]);
                (Some(server), caller)
            }
            _ => (Some(Server::behind(cluster, &projection, &dsn)), user),
        };
        let path = orders::path(&projection);
        wait_until(&path, || (caller.client.get(&path).status == 200).then_some(()));
        Some(Self { subject, caller, path, server })
    }

    pub(super) fn path_of(&self, number: usize) -> String {
        format!("{}/{}", self.path, name(number))
    }

    pub(super) fn order(&self, number: usize) -> Value {
        json!({
            "apiVersion": format!("{}/v1alpha1", self.subject.group()),
            "kind": "Order",
            "metadata": {"name": name(number), "labels": {"store.example.com/region": "eu"}},
            "spec": {
                "customer": format!("customer-{}", number % 97),
                "item": format!("item-{}", number % 389),
                "quantity": 1 + number % 12,
                "priceCents": 100 + number * 7,
            },
        })
    }

    fn load(&self) {
        let create = |number| {
            let answer = self.caller.client.request("POST", &self.path).json(&self.order(number));
            let answer = answer.send();
            assert_eq!(answer.status, 201, "{answer:?}");
        };
        thread::scope(|scope| {
            for first in 0..LOADERS {
                scope.spawn(move || (first..OBJECTS).step_by(LOADERS).for_each(create));
            }
        });
    }

    /// Without what must differ between sides. A table also shows its key in `spec`.
    fn objects(&self) -> Vec<Value> {
        let mut list = self.caller.client.get(&self.path).json();
        let mut objects = std::mem::take(list["items"].as_array_mut().unwrap());
        assert_eq!(objects.len(), OBJECTS);
        for object in &mut objects {
            for pointer in [
                "/apiVersion",
                "/metadata/uid",
                "/metadata/resourceVersion",
                "/metadata/creationTimestamp",
                "/metadata/managedFields/0/apiVersion",
                "/metadata/managedFields/0/time",
            ] {
                object.pointer_mut(pointer).unwrap().take();
            }
            object["spec"]["name"].take();
        }
        objects
    }
}

fn name(number: usize) -> String {
    format!("order-{number:05}")
}
