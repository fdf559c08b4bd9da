//! `spec.table`, with the test writing what a server would derive.

use crisp_testbed::{Output, wait_until};
use serde_json::{Value, json};

use crate::support::{PROJECTIONS, Stage, condition, json_of, objects, offline};

const JOBS_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/plugin/jobs.yaml");
const JOBS: &str = include_str!("jobs.yaml");

/// Each rule as `resources: verbs`.
fn rules(output: Output) -> Vec<String> {
    let words =
        |list: &Value| serde_json::from_value::<Vec<String>>(list.clone()).unwrap().join(" ");
    let roles = json_of(output);
    let rules = roles["items"].as_array().unwrap().iter().flat_map(|role| role["rules"].as_array());
    rules
        .flatten()
        .map(|it| format!("{}: {}", words(&it["resources"]), words(&it["verbs"])))
        .collect()
}

fn declared_columns() -> Value {
    json!([{"name": "team", "type": "string", "usedFor": "identity"}])
}

#[track_caller]
fn warning(output: Output, text: &str) -> Output {
    assert!(output.stderr.starts_with("warning: ") && output.stderr.contains(text), "{output:?}");
    output
}

#[test]
fn a_file_gives_what_it_declares_and_says_that_there_may_be_more() {
    let run = |command| warning(offline(&[command, "-f", JOBS_FILE, "-o", "json"]), "without -f");
    assert_eq!(rules(run("rbac")), ["jobs: get list watch", "jobs: update patch"]);
    assert_eq!(json_of(run("schema"))[0]["columns"], declared_columns());
}

#[test]
fn a_cluster_gives_what_the_server_derived_or_says_why_not() {
    let Some(stage) = Stage::empty() else { return };
    let [projection, crd] = objects(JOBS).try_into().unwrap();
    stage.create(PROJECTIONS, &projection);
    let unserved = warning(stage.crisp("rbac -o json"), "jobs: its table is not served");
    assert_eq!(rules(unserved), ["jobs: get list watch", "jobs: update patch"]);

    let columns = json!([{"name": "minutes", "type": "integer", "usedFor": "field"}]);
    let status = json!({
        "observedGeneration": 1,
        "servedPaths": ["/apis/works.example.com/v1/jobs"],
        "requiredSchema": {"tables": ["jobs"], "columns": columns},
        "conditions": [
            condition("Ready", "True", "Serving", ""),
            condition("DataSourceConnected", "True", "Connected", ""),
            condition("Watchable", "False", "TableTooLarge", "many rows"),
        ],
    });
    stage.set_status("jobs", &status);
    let undiscovered = warning(stage.crisp("rbac -o json"), "jobs: discovery does not list it");
    assert_eq!(rules(undiscovered), ["jobs: get list", "jobs: update patch"]);
    let schema = stage.crisp("schema -o json");
    assert_eq!((schema.stderr.clone(), &json_of(schema)[0]["columns"]), (String::new(), &columns));
    let findings = json_of(stage.crisp("status -o json"))[0]["findings"].take();
    assert_eq!(findings[0], "Watchable is False (TableTooLarge): many rows");

    stage.install(&crd);
    wait_until("discovery", || stage.exists("/apis/works.example.com/v1").then_some(()));
    // One who could see the stand-in CRD would be told that it has the projection's name.
    let user = stage.user_who_may(&[
        (&["list"], "crisp.kubecrisp.io", &["customresourceprojections"]),
        (&["watch"], "works.example.com", &["jobs"]),
    ]);
    let served = stage.crisp_as(&user, "rbac -o json");
    assert_eq!(served.stderr, "2 ClusterRoles for 1 resource.\n");
    assert_eq!(
        rules(served),
        ["jobs: get list", "jobs/status: get", "jobs jobs/status: update patch"]
    );
    let access = json_of(stage.crisp_as(&user, "can-i -o json"));
    assert_eq!(access[0]["verbs"]["watch"], json!({"served": false, "allowed": true}));
    assert_eq!(access[1]["resource"], "jobs/status");

    stage.patch(&format!("{PROJECTIONS}/jobs"), &json!({"spec": {"table": {"name": "tasks"}}}));
    let edited = json_of(warning(stage.crisp("schema -o json"), "jobs: its table is not served"));
    assert_eq!(
        (&edited[0]["tables"], &edited[0]["columns"]),
        (&json!(["tasks"]), &declared_columns())
    );
}
