//! `spec.table`, as clients see it. The store's tests cover each database.

use std::fs;
use std::io::Read;

use crisp_testbed::{ControlPlane, Database, Response, wait_until};
use flate2::read::GzDecoder;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::installed::Installed;
use crate::support::{Serve, Standalone, names};

const PROJECTION: &str = include_str!("tables/jobs.yaml");
const GROUP: &str = "/apis/works.example.com/v1";
const JOBS: &str = "/apis/works.example.com/v1/namespaces/acme/jobs";

fn serve(database: &Database) -> (Standalone, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("jobs.yaml"), PROJECTION).unwrap();
    let crisp = Serve::new(folder.path()).dsn("WORKS_DSN", &database.dsn()).standalone();
    crisp.wait_for_status(&format!("{JOBS}?limit=1"), 200);
    (crisp, folder)
}

fn is_watchable(crisp: &Standalone) -> bool {
    let verbs = crisp.client.get(GROUP).json()["resources"][0]["verbs"].take();
    verbs.as_array().unwrap().contains(&json!("watch"))
}

#[test]
fn a_table_is_a_resource_that_follows_its_definition() {
    let database = Database::sqlite();
    database.execute("create table jobs (id integer primary key, team text not null, job_title varchar(9) not null, phase text)");
    let (crisp, _folder) = serve(&database);
    let create = |metadata: Value, spec: Value| {
        let job = json!({"apiVersion": "works.example.com/v1", "kind": "Job", "metadata": metadata, "spec": spec});
        crisp.client.request("POST", JOBS).json(&job).send()
    };
    let patch = |path: &str, body: Value| -> Response {
        let request = crisp.client.request("PATCH", &format!("{JOBS}/{path}"));
        request.header("Content-Type", "application/merge-patch+json").body(body.to_string()).send()
    };

    let created =
        create(json!({"generateName": "job-", "labels": {"a": "b"}}), json!({"jobTitle": "sweep"}));
    assert_eq!(
        (created.status, &created.json()["metadata"]["name"]),
        (201, &json!("1")),
        "{created:?}"
    );
    assert!(created.header("warning").unwrap().contains("table.labels"));
    for spec in [json!({}), json!({"jobTitle": "far too long"})] {
        assert_eq!(
            create(json!({"name": "2"}), spec).json()["details"]["causes"][0]["field"],
            "spec.jobTitle"
        );
    }
    let both = |phase: &str| json!({"spec": {"jobTitle": phase}, "status": {"phase": phase}});
    assert_eq!(
        (patch("1/status", both("done")).status, patch("1", both("mop")).status),
        (200, 200)
    );
    assert_eq!(
        database.query("select team, job_title, phase from jobs"),
        [["acme", "mop", "done"]]
    );
    assert_eq!(names(&crisp.client.get(&format!("{JOBS}?fieldSelector=status.phase=done"))), ["1"]);
    assert!(is_watchable(&crisp));

    database.execute("alter table jobs rename column job_title to title");
    crisp.wait_for_status(&format!("{JOBS}/1"), 200);
    assert_eq!(
        crisp.client.get(&format!("{JOBS}/1")).json()["spec"],
        json!({"id": 1, "title": "mop"})
    );
    assert_eq!(crisp.client.request("DELETE", JOBS).send().status, 200);
    assert_eq!(database.query("select count(*) from jobs"), [["0"]]);
}

#[test]
fn a_long_list_is_streamed_and_never_looks_complete_after_a_failure() {
    let database = Database::sqlite();
    database.execute(
        "create table jobs (id integer primary key, team text not null, phase text, seed int);
         with recursive n(i) as (select 1 union all select i + 1 from n where i < 25000)
         insert into jobs select i, 'acme', 'new', 0 from n;
         alter table jobs add column size int as (abs(seed))",
    );
    let (crisp, _folder) = serve(&database);
    assert!(!is_watchable(&crisp));
    assert_eq!(crisp.client.get(&format!("{JOBS}?watch=1")).status, 405);
    crisp.process.wait_for_output("offers no watch");

    let plain = crisp.client.get(JOBS);
    assert_eq!(plain.header("content-length"), None);
    assert!(names(&plain).into_iter().eq((1..=25_000).map(|id| id.to_string())));
    let packed = crisp
        .client
        .request("GET", &format!("{JOBS}?limit=24000"))
        .header("Accept-Encoding", "gzip")
        .send();
    let mut json = Vec::new();
    GzDecoder::new(&packed.body[..]).read_to_end(&mut json).unwrap();
    let token = serde_json::from_slice::<Value>(&json).unwrap()["metadata"]["continue"].take();
    let rest = names(&crisp.client.get(&format!("{JOBS}?continue={}", token.as_str().unwrap())));
    assert_eq!((rest.len(), rest[0].as_str()), (1000, "24001"));

    // The last row's `size` overflows, which only reading it finds.
    database.execute(
        "alter table jobs drop column size;
         update jobs set seed = -9223372036854775807 - 1 where id = 25000;
         alter table jobs add column size int as (abs(seed))",
    );
    let broken = crisp.client.request("GET", JOBS).try_send();
    assert!(broken.is_err(), "{:?}", broken.map(|answer| answer.status));
}

#[test]
fn a_cluster_and_the_plugin_learn_what_was_derived() {
    let Some(cluster) = ControlPlane::start() else { return };
    let Some(crisp) = Installed::new(&cluster, &[]) else { return };
    let database = Database::sqlite();
    database.execute(
        "create table jobs (id integer primary key, team text, hours int, minutes int as (hours * 60));
         insert into jobs values (1, 'default', 2), (2, 'default', 3)",
    );
    crisp.store_dsn("works", &database.dsn());
    let _pod = crisp.start();
    crisp.apply(&PROJECTION.replace("20000", "1").replace("statusColumns: [phase], ", ""));
    crisp.wait_until_served("works.example.com/v1", "jobs");

    let watchable = wait_until("the condition", || {
        let mut status =
            crisp.get("/apis/crisp.kubecrisp.io/v1alpha1/customresourceprojections/jobs");
        let conditions = status["status"]["conditions"].take();
        conditions.as_array()?.iter().find(|it| it["type"] == "Watchable").cloned()
    });
    assert_eq!(
        (&watchable["status"], &watchable["reason"]),
        (&json!("False"), &json!("TableTooLarge"))
    );
    let minutes = [
        "get",
        "jobs.works.example.com",
        "--field-selector=spec.hours=3",
        "-o=jsonpath={..minutes}",
    ];
    assert_eq!(cluster.kubectl().run(minutes), "180");

    let plugin = |command: &str| {
        let (kubeconfig, mut printed) = (cluster.kubeconfig("admin"), Vec::new());
        let words = ["kubectl-crisp", "--kubeconfig", kubeconfig.to_str().unwrap(), command];
        kubectl_crisp::run(words, &mut printed, &mut Vec::new());
        String::from_utf8(printed).unwrap()
    };
    let (schema, roles) = (plugin("schema"), plugin("rbac"));
    assert!(schema.contains("minutes") && schema.contains("integer"), "{schema}");
    assert!(roles.contains("jobs/status") && !roles.contains("watch"), "{roles}");
}
