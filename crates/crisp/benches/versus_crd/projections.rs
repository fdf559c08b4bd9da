//! Starting with many of the cluster's projections, and changing one of them.

use std::time::{Duration, Instant};

use crisp_testbed::{Client, ControlPlane, Postgres, Process, free_port, wait_until};
use serde_json::{Value, json};

use crate::cluster::{self, CRDS, PROJECTIONS, create, wait_until_listed};
use crate::stage::{crd, yaml};
use crate::usage::peak_megabytes;

const COUNT: usize = 200;
const GROUPS: usize = 10;

pub(crate) fn run() {
    let (Some(postgres), Some(cluster)) = (Postgres::shared(), ControlPlane::start()) else {
        return;
    };
    let (database, admin) = (postgres.database(), cluster.client("admin"));
    database.execute(include_str!("shipments.sql"));
    let projections: Vec<_> = (0..COUNT).map(projection).collect();
    cluster::install(&admin);
    cluster::create_secret(&admin, "db", &database.dsn());
    projections.iter().for_each(|projection| create(&admin, PROJECTIONS, projection));
    let paths = || projections.iter().map(|it| path(&it["spec"]["resource"]));

    let (port, started) = (free_port(), Instant::now());
    let crisp = cluster::serve(&cluster, port, &["-v=4"]);
    crisp.wait_for_output("serving on");
    let ready = started.elapsed();
    let direct = Client::new(&format!("https://127.0.0.1:{port}"), cluster.authority().pem());
    wait_until_listed(&direct.with_token(&cluster.token("admin")), paths());
    let served = started.elapsed();
    wait_until_listed(&admin, paths());
    let routed = started.elapsed();
    wait_until("every status", || (count_registered(&admin) == COUNT).then_some(()));
    let reported = started.elapsed();
    let (edit, recompiled) = edit_one(&admin, &crisp);
    let peak = peak_megabytes(crisp.id());
    let crds = serve_as_crds(&admin, &projections);

    println!("{COUNT} projections in {GROUPS} groups, each of 20 fields under 10 rules");
    println!("  from the start until ready: {ready:.1?}; until each is listed: {served:.1?}");
    println!("  and through its new APIService: {routed:.1?}; with every status: {reported:.1?}");
    let ratio = routed.div_duration_f64(crds);
    println!("  as many CRDs, from the first create: {crds:.1?}; crisp takes {ratio:.2} of it");
    println!("  peak RSS {peak} MB; an edit applies in {edit:.0?} and recompiles {recompiled}");
    assert_eq!(recompiled, 1);
}

fn projection(index: usize) -> Value {
    let mut projection = yaml(include_str!("shipments.yaml"));
    projection["metadata"]["name"] = format!("shipments-{index}").into();
    projection["spec"]["dataSource"]["secretRef"] = json!({"name": "db", "namespace": "default"});
    let resource = &mut projection["spec"]["resource"];
    resource["group"] = format!("g{}.example.com", index % GROUPS).into();
    resource["kind"] = format!("Shipment{index}").into();
    resource["plural"] = format!("shipments{index}").into();
    projection
}

fn path(resource: &Value) -> String {
    let [group, version, plural] =
        ["group", "version", "plural"].map(|field| resource[field].as_str().unwrap());
    format!("/apis/{group}/{version}/{plural}")
}

fn count_registered(admin: &Client) -> usize {
    let list = admin.get(PROJECTIONS).json();
    let is_registered = |item: &&Value| {
        let conditions = item["status"]["conditions"].as_array();
        conditions.is_some_and(|all| all.iter().all(|condition| condition["status"] == "True"))
    };
    list["items"].as_array().unwrap().iter().filter(is_registered).count()
}

/// How long the status takes to follow, and how many projections are compiled meanwhile.
fn edit_one(admin: &Client, crisp: &Process) -> (Duration, usize) {
    let compilations = || crisp.stderr().lines().filter(|line| line.contains("compiled")).count();
    let (path, before) = (format!("{PROJECTIONS}/shipments-7"), compilations());
    assert_eq!(before, COUNT);
    let started = Instant::now();
    let request =
        admin.request("PATCH", &path).header("Content-Type", "application/merge-patch+json");
    assert_eq!(request.body(r#"{"spec": {"cacheTTL": "1s"}}"#).send().status, 200);
    wait_until("the edit", || {
        (admin.get(&path).json()["status"]["observedGeneration"] == 2).then_some(())
    });
    (started.elapsed(), compilations() - before)
}

fn serve_as_crds(admin: &Client, projections: &[Value]) -> Duration {
    let started = Instant::now();
    let paths: Vec<_> = (projections.iter())
        .map(|projection| {
            let mut resource = projection["spec"]["resource"].clone();
            let definition = crd(&resource);
            create(admin, CRDS, &definition);
            resource["group"] = definition["spec"]["group"].clone();
            path(&resource)
        })
        .collect();
    wait_until_listed(admin, paths);
    started.elapsed()
}
