use std::sync::atomic::{AtomicBool, Ordering};

use crisp_testbed::{ControlPlane, Database, Postgres, Proxy, wait_until};
use serde_json::{Value, json};

use super::{Scene, borrowing, crds, projection, tickets};
use crate::support::installed::NAMESPACE;
use crate::support::names;

#[test]
fn secrets_crds_and_databases_are_followed() {
    let (Some(cluster), Some(postgres)) = (ControlPlane::start(), Postgres::shared()) else {
        return;
    };
    let Some(scene) = Scene::new(&cluster, &[]) else { return };
    let databases = ["old", "new"].map(|name| {
        let database = postgres.database();
        database.execute(&format!("create table tickets as select '{name}' as ref, '' as topic"));
        database
    });
    let pod = scene.crisp.start();
    a_projection_waits_for_its_secret(&scene, &databases[0]);
    a_rotation_fails_no_request(&scene, &databases);
    borrowing::a_borrowed_schema_is_followed_through_its_crds_life(&scene);
    an_outage_shows_and_holds_up_no_other_projection(&scene, &databases[1]);
    a_secret_that_is_withdrawn_leaves_the_kind_served(&scene);
    crds::a_crd_with_the_same_plural_shows_at_any_version(&scene);
    crds::a_crd_that_is_shadowed_shows_until_it_goes(&scene, &pod);
    assert!(!pod.process.stderr().contains(&databases[0].dsn()));
}

fn on_postgres(secret: &str) -> Value {
    json!({"dataSource": {"driver": "postgres", "secretRef": {"name": secret}}})
}

fn a_projection_waits_for_its_secret(scene: &Scene, database: &Database) {
    scene.create(&projection("shop", "shop", &on_postgres("shop")));
    let message = scene.wait_for("shop", "Ready", "CompilationFailed");
    assert!(message.contains("the Secret kube-crisp/shop does not exist"), "{message}");
    scene.wait_for("shop", "DataSourceConnected", "NotChecked");
    scene.crisp.store_dsn("shop", &database.dsn());
    scene.wait_until_routed("shop");
    scene.wait_for_status(&tickets("shop"), 200);
}

fn a_rotation_fails_no_request(scene: &Scene, databases: &[Database; 2]) {
    let (admin, done) = (&scene.admin, AtomicBool::new(false));
    let read = || names(&admin.get(&tickets("shop")));
    std::thread::scope(|threads| {
        for _ in 0..3 {
            threads.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    assert_eq!(read().len(), 1);
                    let watch = admin.get(&format!("{}?watch=1&timeoutSeconds=1", tickets("shop")));
                    assert_eq!(watch.status, 200, "{watch:?}");
                }
            });
        }
        // Also ends the readers if this thread panics.
        let _stop = Stop(&done);
        for (index, name) in [(1, "new"), (0, "old"), (1, "new")] {
            scene.crisp.store_dsn("shop", &databases[index].dsn());
            wait_until("the new DSN", || (read() == [name]).then_some(()));
        }
    });
    wait_until("the old pool to close", || {
        let sql =
            format!("select pid from pg_stat_activity where datname = '{}'", databases[0].name());
        databases[1].query(&sql).is_empty().then_some(())
    });
}

struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn an_outage_shows_and_holds_up_no_other_projection(scene: &Scene, database: &Database) {
    let proxy = Proxy::in_front_of(database);
    scene.crisp.store_dsn("far", &database.dsn_through(&proxy));
    scene.create(&projection("far", "far", &on_postgres("far")));
    let mut replicated = on_postgres("shop");
    replicated["dataSource"]["readSecretRef"] = json!({"name": "far", "namespace": NAMESPACE});
    scene.create(&projection("replicated", "replicated", &replicated));
    scene.wait_until_routed("far");
    scene.wait_until_routed("replicated");

    proxy.stall();
    scene.create(&projection("stalled", "stalled", &on_postgres("far")));
    scene.create(&projection("near", "near", &json!({})));
    scene.wait_until_routed("near");
    scene.wait_for("stalled", "DataSourceConnected", "Unreachable");
    scene.wait_for("far", "DataSourceConnected", "Unreachable");
    let message = scene.wait_for("replicated", "DataSourceConnected", "Unreachable");
    assert!(message.contains("read replica"), "{message}");
    scene.wait_for("far", "Ready", "Serving");
    scene.wait_for_event("far", "Unreachable");

    proxy.resume();
    for name in ["far", "stalled", "replicated"] {
        scene.wait_for(name, "DataSourceConnected", "Connected");
    }
    scene.wait_for_event("far", "Connected");

    proxy.refuse();
    proxy.cut();
    wait_until("a 503 that names the projection", || {
        let answer = scene.admin.get(&tickets("far"));
        answer.text().contains("projection far: the database is unavailable").then_some(())
    });
}

fn a_secret_that_is_withdrawn_leaves_the_kind_served(scene: &Scene) {
    let secret = format!("/api/v1/namespaces/{NAMESPACE}/secrets/shop");
    let label =
        |value| json!({"metadata": {"labels": {"crisp.kubecrisp.io/allow-projection": value}}});
    scene.crisp.patch(&secret, &label("false"));
    let message = scene.wait_for("shop", "Ready", "ServingPreviousConfiguration");
    assert!(message.contains("has not opted in"), "{message}");
    scene.crisp.patch(&secret, &label("true"));
    scene.wait_for("shop", "Ready", "Serving");
    scene.delete(&secret);
    scene.wait_for("shop", "Ready", "ServingPreviousConfiguration");
    assert_eq!(names(&scene.admin.get(&tickets("shop"))), ["new"]);

    scene.edit("shop", &json!({"paused": true}));
    wait_until("the pause", || {
        scene.admin.get(&tickets("shop")).text().contains("is paused").then_some(())
    });
}
