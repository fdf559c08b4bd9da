//! The example's binary, run as its users would run it.

#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use std::fs;

use crisp_testbed::{Client, Postgres, Process};
use tempfile::TempDir;

const EXAMPLE: &str = env!("CARGO_BIN_EXE_crisp-example");
const PROJECTION: &str = include_str!("../../projections/planets.yaml");
const PLANETS: &str = "/apis/sky.example.com/v1/planets";

fn folder_with(projection: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("planets.yaml"), projection).unwrap();
    folder
}

fn with_auth(driver: &str) -> String {
    let auth = "auth: {provider: environment, options: {variable: DB_PASSWORD_SKY}}";
    PROJECTION.replace("driver: tsv", &format!("driver: {driver}\n    {auth}"))
}

fn serve(folder: &TempDir, env: &[(&str, &str)]) -> (Process, Client) {
    let (projections, state) = (folder.path().to_str().unwrap(), folder.path().join(".state"));
    let paths = ["--projection-dir", projections, "--cert-dir", state.to_str().unwrap()];
    let args = ["serve", "--secure-port=0", "--local-dsn-from-env"].into_iter().chain(paths);
    let process = Process::spawn(EXAMPLE, args, env);
    process.wait_for_output("serving on");
    (process, Client::from_kubeconfig(state.join("kubeconfig")))
}

#[test]
fn a_driver_of_its_own_is_read_and_watched() {
    let folder = folder_with(&format!("{PROJECTION}  watch: {{pollInterval: 50ms}}\n"));
    let (table, draft) = (folder.path().join("planets.tsv"), folder.path().join("draft"));
    let rows = include_str!("../../projections/planets.tsv");
    fs::write(&table, rows).unwrap();
    let (_server, client) = serve(&folder, &[("SKY_DSN", folder.path().to_str().unwrap())]);
    assert_eq!(client.get(&format!("{PLANETS}/mars")).json()["spec"]["moons"], 2);

    let list = client.get(PLANETS).json();
    let version = list["metadata"]["resourceVersion"].as_str().unwrap();
    let watch = format!("{PLANETS}?watch=true&resourceVersion={version}");
    let mut events = client.request("GET", &watch).lines();
    fs::write(&draft, format!("{rows}venus\t0\n")).unwrap();
    fs::rename(draft, table).unwrap();
    assert_eq!(events.next_json()["object"]["metadata"]["name"], "venus");
}

#[test]
fn a_provider_of_its_own_logs_in_to_postgres() {
    let Some(postgres) = Postgres::shared() else { return };
    let database = postgres.database();
    database.execute("create table planets as select 'mars' as name, 2 as moons");
    let (port, name, ca) = (postgres.port(), database.name(), postgres.ca_file().display());
    let dsn =
        format!("postgres://postgres@127.0.0.1:{port}/{name}?sslmode=verify-full&sslrootcert={ca}");
    let folder = folder_with(&with_auth("postgres"));
    let (_server, client) =
        serve(&folder, &[("SKY_DSN", &dsn), ("DB_PASSWORD_SKY", postgres.password())]);
    assert_eq!(client.get(&format!("{PLANETS}/mars")).json()["spec"]["moons"], 2);
}

#[test]
fn validate_and_the_crd_follow_what_is_registered() {
    let validate = |projection: &str| {
        let folder = folder_with(projection);
        Process::run(EXAMPLE, ["validate", folder.path().to_str().unwrap()], &[])
    };
    assert!(validate(PROJECTION).success() && validate(&with_auth("mysql")).success());
    let refused = validate(&with_auth("tsv")).stderr;
    assert!(refused.contains("the tsv driver does not support this"), "{refused}");

    let crd = Process::run(EXAMPLE, ["crd"], &[]).stdout;
    for choice in ["- tsv", "- postgres", "- environment", "- token-file"] {
        assert!(crd.lines().any(|line| line.trim() == choice), "{choice}");
    }
}
