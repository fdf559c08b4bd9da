//! `crisp init` and `crisp serve --dsn`, on databases that crisp has never seen.

/// Makes a test of a `fn(&Database)` for each database.
macro_rules! on_every_database {
    ($test:ident) => {
        mod $test {
            use crisp_testbed::{Database, MariaDb, MySql, Postgres};

            #[test]
            fn postgres() {
                Postgres::shared().inspect(|server| super::$test(&server.database()));
            }

            #[test]
            fn mysql() {
                MySql::shared().inspect(|server| super::$test(&server.database()));
            }

            #[test]
            fn mariadb() {
                MariaDb::shared().inspect(|server| super::$test(&server.database()));
            }

            #[test]
            fn sqlite() {
                super::$test(&Database::sqlite());
            }
        }
    };
}

mod awkward;
mod choices;
mod django;
mod pagila;
mod second_run;

use std::collections::{BTreeMap, BTreeSet};

use crisp_testbed::{Database, Output, Process};
use serde_json::Value;

use crate::support::{CRISP, Serve, Standalone};

const API: &str = "/apis/data.crisp.local/v1";

/// By plural.
type Objects = BTreeMap<String, Vec<Value>>;

fn init(dsn: &str, flags: &[&str]) -> Output {
    Process::run(CRISP, ["init", "--dsn-env", "URL"].iter().chain(flags), &[("URL", dsn)])
}

fn serve_dsn(database: &Database, flags: &[&str]) -> Standalone {
    let serve = Serve::new("").arg("--dsn").arg(&database.dsn());
    let server = flags.iter().fold(serve, |serve, flag| serve.arg(flag)).standalone();
    let log = server.process.stderr();
    assert!(!log.contains("ERROR") && !log.contains("is not served"), "{log}");
    server
}

/// Every object of every kind, read in pages of `limit`.
fn objects(server: &Standalone, limit: usize) -> Objects {
    let discovery = server.client.get(API).json();
    let names =
        discovery["resources"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
    let list = |plural: &str| {
        let (mut items, mut token) = (Vec::new(), String::new());
        loop {
            let answer =
                server.client.get(&format!("{API}/{plural}?limit={limit}&continue={token}"));
            assert_eq!(
                (answer.status, answer.header("warning")),
                (200, None),
                "{plural}: {}",
                answer.text()
            );
            let mut page = answer.json();
            items.append(page["items"].as_array_mut().unwrap());
            token = page["metadata"]["continue"].as_str().unwrap_or_default().to_owned();
            if token.is_empty() {
                return (plural.to_owned(), items);
            }
        }
    };
    names.filter(|name| !name.contains('/')).map(list).collect()
}

fn path_of(plural: &str, object: &Value) -> String {
    let metadata = &object["metadata"];
    let namespace = metadata["namespace"].as_str().map(|it| format!("/namespaces/{it}"));
    format!(
        "{API}{}/{plural}/{}",
        namespace.unwrap_or_default(),
        metadata["name"].as_str().unwrap()
    )
}

/// The kinds are exactly those of `tables`, a list of plurals with their tables. Each row is listed once, and is found
/// by its name: all of a small table's, and an even spread of a large one's unless `EVERY_ROW` is set.
#[track_caller]
fn assert_serves(
    server: &Standalone,
    objects: &Objects,
    database: &Database,
    tables: &[(&str, &str)],
) {
    let expected: BTreeSet<_> = tables.iter().map(|(plural, _)| *plural).collect();
    let log = server.process.stderr();
    assert_eq!(objects.keys().map(String::as_str).collect::<BTreeSet<_>>(), expected, "{log}");
    let counts: String =
        tables.iter().map(|(_, table)| format!("select count(*) from {table};")).collect();
    for ((plural, _), count) in tables.iter().zip(database.query(&counts)) {
        let items = &objects[*plural];
        let paths: BTreeSet<_> = items.iter().map(|object| path_of(plural, object)).collect();
        assert_eq!([items.len(), paths.len()], [count[0].parse::<usize>().unwrap(); 2], "{plural}");
        let skipped = if std::env::var_os("EVERY_ROW").is_some() { 0 } else { items.len() / 100 };
        for object in items.iter().step_by(skipped + 1) {
            assert_eq!(&server.client.get(&path_of(plural, object)).json(), object);
        }
    }
}

#[track_caller]
fn assert_reports(log: &str, omissions: &[&str]) {
    for omission in omissions {
        assert!(log.contains(&format!("left out {omission}")), "{omission:?} is not in:\n{log}");
    }
}
