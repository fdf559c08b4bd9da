//! A writer none of whose requests may fail, and a watcher that may miss none of its changes.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crisp_testbed::{Client, ControlPlane, Database, wait_until};
use futures_util::StreamExt;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::runtime::reflector::{Store, store::Writer};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Config, ResourceExt};
use serde_json::json;
use tokio::runtime::Runtime;

use crate::operations::{collection, create, object};

const PAUSE: Duration = Duration::from_millis(50);

/// Writes cards through the aggregator for as long as `disturb` runs. That is given a check, which
/// waits for more writes and then for the informer to agree with the table.
pub(super) fn write_during(
    cluster: &ControlPlane,
    database: &Database,
    informer: &Informer,
    disturb: impl FnOnce(&dyn Fn()),
) {
    let (admin, rounds, turn) = (&cluster.client("admin"), &AtomicUsize::new(0), &Mutex::new(()));
    thread::scope(|scope| {
        let (_running, stopped) = mpsc::channel::<()>();
        let writer = scope.spawn(move || {
            while stopped.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                let _turn = turn.lock().unwrap();
                write_round(admin, database, rounds.fetch_add(1, SeqCst));
            }
        });
        let check = || {
            let enough = rounds.load(SeqCst) + 3;
            wait_until("more writes", || {
                (rounds.load(SeqCst) >= enough || writer.is_finished()).then_some(())
            });
            let _turn = turn.lock().expect("a write failed");
            informer.wait_until_equal_to(database);
        };
        check();
        disturb(&check);
    });
}

/// A client that lists and watches as a controller does.
pub(super) struct Informer {
    store: Store<DynamicObject>,
    _runtime: Runtime,
}

impl Informer {
    pub(super) fn start(kubeconfig: &Path) -> Self {
        let _ = crisp_server::crypto_provider().install_default();
        let kind = ApiResource::from_gvk(&GroupVersionKind::gvk("board.example.com", "v1", "Card"));
        let (kubeconfig, writer) =
            (Kubeconfig::read_from(kubeconfig).unwrap(), Writer::new(kind.clone()));
        let (store, runtime) = (writer.as_reader(), Runtime::new().unwrap());
        runtime.spawn(async move {
            let config =
                Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await;
            let mut config = config.unwrap();
            config.proxy_url = None;
            let api = Api::all_with(config.try_into().unwrap(), &kind);
            let events = watcher(api, watcher::Config::default()).default_backoff();
            events.reflect(writer).for_each(async |_| {}).await;
        });
        Self { store, _runtime: runtime }
    }

    #[track_caller]
    pub(super) fn wait_until_equal_to(&self, database: &Database) {
        let rows = database.query("select name, text from cards");
        let table: BTreeMap<_, _> =
            rows.iter().map(|row| (row[0].clone(), json!(row[1]))).collect();
        wait_until("the watcher to agree with the table", || {
            let objects = self.store.state().into_iter();
            let seen: BTreeMap<_, _> =
                objects.map(|card| (card.name_any(), card.data["spec"]["text"].clone())).collect();
            (seen == table).then_some(())
        });
    }
}

/// Creates, changes and deletes, through the API and in SQL. No later round covers up for this one.
fn write_round(client: &Client, database: &Database, round: usize) {
    let card = object("Card", &json!({"name": format!("api-{round}")}));
    create(client, &collection("Card", "default"), &card);
    let before = round.wrapping_sub(1);
    database.execute(&format!(
        "insert into cards (namespace, name, text) values ('default', 'sql-{round}', 'new');
         update cards set text = 'changed' where name = 'api-{before}';
         delete from cards where name = 'sql-{before}'"
    ));
}
