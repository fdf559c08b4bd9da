//! Standalone gets, beside `pgbench` running their statement.

use std::fs;
use std::path::Path;

use crisp_testbed::{Database, Postgres, Process, pgbench};

use crate::h2load::H2load;
use crate::orders;
use crate::server::Server;
use crate::usage::cpu_time;

const ROWS: usize = 10_000;
const CONNECTIONS: usize = 16;
/// A debug build only shows that the benchmark works.
const REQUESTS: usize = if cfg!(debug_assertions) { 1_600 } else { 48_000 };
const ROUNDS: usize = 5;

pub(crate) fn run() {
    let (Some(postgres), Some(h2load), Some(pgbench)) =
        (Postgres::shared(), H2load::new(), pgbench())
    else {
        return;
    };
    let database = postgres.database();
    let projection = orders::hand_written(&database, ROWS);
    orders::fill(&database, &projection, ROWS);
    let pool = format!("--max-open-conns-per-datasource={CONNECTIONS}");
    let (server, caller) = Server::standalone(&projection, &database.dsn(), &[&pool]);
    let path = |_| format!("{}/{}", orders::path(&projection), rand::random_range(1..=ROWS));
    let paths: Vec<_> = (0..REQUESTS).map(path).collect();
    let statement = projection["spec"]["queries"]["get"]["sql"].as_str().unwrap();

    let cpu_before = cpu_time(server.process.id());
    let round = |_| {
        let gets =
            REQUESTS as f64 / h2load.get(&caller, &paths, 1, CONNECTIONS).elapsed.as_secs_f64();
        (gets, statements_a_second(&pgbench, &database, statement))
    };
    let mut rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    let cpu = (cpu_time(server.process.id()) - cpu_before).div_f64((ROUNDS * REQUESTS) as f64);
    rounds.sort_by(|left, right| (left.0 / left.1).total_cmp(&(right.0 / right.1)));
    let (gets, statements) = rounds[ROUNDS / 2];
    println!("gets by random name, {CONNECTIONS} at a time; median of {ROUNDS} pairs");
    println!(
        "  pgbench {statements:.0} a second  crisp {gets:.0}  {:.2} of it; crisp's CPU {cpu:.0?} a get",
        gets / statements
    );
}

fn statements_a_second(pgbench: &Path, database: &Database, statement: &str) -> f64 {
    let script = tempfile::NamedTempFile::new().unwrap();
    fs::write(&script, format!("\\set name random(1, {ROWS})\n{statement}")).unwrap();
    let args = [
        "--no-vacuum".to_owned(),
        "--protocol=prepared".to_owned(),
        "--define=namespace=default".to_owned(),
        "--jobs=2".to_owned(),
        format!("--client={CONNECTIONS}"),
        format!("--transactions={}", REQUESTS / CONNECTIONS),
        format!("--file={}", script.path().display()),
        database.dsn(),
    ];
    let output = Process::run(pgbench, args, &[]);
    assert!(output.success(), "{}", output.stderr);
    output.stdout.split_once("tps = ").unwrap().1.split(' ').next().unwrap().parse().unwrap()
}
