//! Two replicas behind one Service, through a handover, a rolling restart, new certificates and a crash.

mod rotation;
mod traffic;

use crisp_testbed::pki::Authority;
use crisp_testbed::{ControlPlane, Database, Postgres, wait_until};
use serde_json::{Value, json};

use self::traffic::Informer;
use super::{GROUP_VERSION, collection, create, object, project};
use crate::support::installed::{Installed, NAMESPACE, Pod};

fn lease(crisp: &Installed) -> Value {
    let path =
        format!("/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases/kube-crisp-poller");
    crisp.get(&path)["spec"].take()
}

/// A follower must report 0, or the alert for a lease that nobody holds could not fire.
fn claims_to_lead(crisp: &Installed, pod: &Pod) -> bool {
    let metrics = pod.direct.with_token(&crisp.cluster.token("admin")).get("/metrics").text();
    let series = metrics.lines().find(|line| line.starts_with("kube_crisp_poll_leader{"));
    series.expect("a series for the lease").ends_with(" 1")
}

/// Watches one replica. Each call gives the next event's type and name.
fn watch(crisp: &Installed, pod: &Pod, kind: &str) -> impl FnMut() -> String + use<> {
    let client = pod.direct.with_token(&crisp.cluster.token("admin"));
    let mut events = client.request("GET", &(collection(kind, "default") + "?watch=1")).lines();
    assert_eq!(events.status, 200);
    move || {
        let event = events.next_json();
        let parts = [&event["type"], &event["object"]["metadata"]["name"]];
        parts.map(|part| part.as_str().unwrap_or_else(|| panic!("{event}"))).join(" ")
    }
}

fn insert(database: &Database, table: &str, name: &str) {
    database.execute(&format!(
        "insert into {table} (namespace, name, text) values ('default', '{name}', 'new')"
    ));
}

/// No replica polls bells by itself, so only a notification can bring an event.
fn follower_is_prompt_with_notify(crisp: &Installed, database: &Database, pods: [&Pod; 2]) {
    database.execute(include_str!("replicas/bells.sql"));
    insert(database, "bells", "first");
    let mut watches = pods.map(|pod| watch(crisp, pod, "Bell"));
    let mut expect = |event| assert_eq!(watches.each_mut().map(|next| next()), [event; 2]);
    expect("ADDED first");
    insert(database, "bells", "by-sql");
    expect("ADDED by-sql");
    let leader = pods[0].direct.with_token(&crisp.cluster.token("admin"));
    create(&leader, &collection("Bell", "default"), &object("Bell", &json!({"name": "by-api"})));
    expect("ADDED by-api");
    database.execute("delete from bells where name = 'first'");
    expect("DELETED first");
}

/// A follower never polls snails, so it sees no row that comes and goes before it leads.
fn follower_polls_once_it_leads(crisp: &Installed, database: &Database, leader: Pod, next: &Pod) {
    insert(database, "snails", "first");
    let [mut leading, mut following] = [&leader, next].map(|pod| watch(crisp, pod, "Snail"));
    assert_eq!([leading(), following()], ["ADDED first"; 2]);
    for _ in 0..3 {
        insert(database, "snails", "brief");
        assert_eq!(leading(), "ADDED brief");
        database.execute("delete from snails where name = 'brief'");
        assert_eq!(leading(), "DELETED brief");
    }
    insert(database, "snails", "lasting");

    let before = lease(crisp);
    assert_eq!([&leader, next].map(|pod| claims_to_lead(crisp, pod)), [true, false]);
    assert!(leader.delete().stderr.contains("released the lease"));
    assert_eq!(following(), "ADDED lasting");
    wait_until("the gauge to follow", || claims_to_lead(crisp, next).then_some(()));
    let after = lease(crisp);
    assert_ne!(after["holderIdentity"], before["holderIdentity"]);
    assert_eq!(after["leaseTransitions"], 1);
}

#[test]
fn two_replicas_fail_no_request_and_lose_no_change_while_they_are_replaced() {
    let (Some(postgres), Some(cluster)) = (Postgres::shared(), ControlPlane::start()) else {
        return;
    };
    let values = ["crisp.shutdownDelayDuration=300ms", "tls.secretName=serving"];
    let Some(crisp) = Installed::new(&cluster, &values) else { return };
    let (database, authority) = (postgres.database(), Authority::new("first serving CA"));
    rotation::store_certificate(&crisp, &authority, &[&authority]);
    crisp.store_dsn("board", &database.dsn());
    project(&crisp, &database, "Card", &[]);
    project(&crisp, &database, "Snail", &[("500ms", "1h")]);
    let notified = [("100ms", "1h"), ("500ms", "1h, notify: {channel: bells}")];
    project(&crisp, &database, "Bell", &notified);

    let leader = crisp.start();
    leader.process.wait_for_output("took the lease");
    let follower = crisp.start();
    crisp.wait_until_served(GROUP_VERSION, "cards");
    follower_is_prompt_with_notify(&crisp, &database, [&leader, &follower]);

    let (informer, mut pods) = (Informer::start(&cluster.kubeconfig("admin")), Vec::new());
    traffic::write_during(&cluster, &database, &informer, |check| {
        follower_polls_once_it_leads(&crisp, &database, leader, &follower);
        check();
        pods.extend([crisp.start(), crisp.start()]);
        assert!(follower.delete().success());
        check();
        rotation::replace_serving_authority(&crisp, &pods, &authority);
        check();
    });
    wait_until("a new replica to lead", || {
        let holder = lease(&crisp)["holderIdentity"].as_str()?.to_owned();
        pods.iter().find(|pod| pod.process.stderr().contains(&holder)).map(drop)
    });

    let survivor = crisp.start();
    rotation::replace_front_proxy(&crisp, &survivor);
    drop(pods);
    insert(&database, "cards", "after-the-crash");
    informer.wait_until_equal_to(&database);
}
