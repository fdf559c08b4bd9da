//! Half an hour of mixed load in a cluster, while projections change. Nothing may grow.

mod load;

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crisp_testbed::{Client, ControlPlane, Database, MySql, Postgres, Process, free_port};
use serde_json::{Value, json};

use self::load::{Kind, Tally};
use crate::cluster::{self, PROJECTIONS, SECRETS};
use crate::orders;
use crate::usage::{descriptors, resident_megabytes};

/// A debug build only shows that the benchmark works.
const PERIOD: Duration = Duration::from_secs(if cfg!(debug_assertions) { 20 } else { 300 });
/// The first warms up, and the last is compared with the second.
const PERIODS: usize = 6;
const SAMPLES_A_PERIOD: u32 = 50;
const BETWEEN_CHANGES: Duration = Duration::from_secs(3);

/// Megabytes, open files, and sessions in PostgreSQL.
type Usage = [u64; 3];

/// Ends the load when any thread ends, by a panic too.
struct End<'a>(&'a AtomicBool);

impl Drop for End<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub(crate) fn run() {
    let (Some(postgres), Some(mysql), Some(cluster)) =
        (Postgres::start(), MySql::shared(), ControlPlane::start())
    else {
        return;
    };
    let (admin, user) = (cluster.client("admin"), cluster.client("writer"));
    cluster::install(&admin);
    cluster.kubectl().stdin(include_str!("rbac.yaml")).run(["create", "-f", "-"]);
    let kinds = [
        ("postgres", postgres.database()),
        ("table", postgres.database()),
        ("mysql", mysql.database()),
        ("sqlite", Database::sqlite()),
    ];
    let kinds = kinds.map(|(name, database)| install(&admin, name, database));
    let crisp = cluster::serve(&cluster, free_port(), &["--enable-leader-election"]);
    cluster::wait_until_listed(&user, kinds.iter().map(|kind| orders::path(&kind.projection)));

    let (tallies, is_over) = (kinds.each_ref().map(|_| Tally::default()), AtomicBool::new(false));
    let rounds = || (0..).take_while(|_| !is_over.load(Ordering::Relaxed));
    let repeat = |work: &dyn Fn(usize)| {
        let _end = End(&is_over);
        rounds().for_each(work);
    };
    let periods: Vec<_> = thread::scope(|scope| {
        for (kind, tally) in kinds.iter().zip(&tallies) {
            scope.spawn(|| repeat(&|round| kind.ask(&user, round, tally)));
            scope.spawn(|| repeat(&|round| kind.watch(&user, round, tally)));
        }
        scope.spawn(|| repeat(&|round| change(&admin, &kinds, round)));
        let _end = End(&is_over);
        rounds().take(PERIODS).map(|_| measure(&crisp, &kinds[0].database)).collect()
    });

    println!("{PERIODS} periods of {PERIOD:?}; medians");
    for [megabytes, files, sessions] in &periods {
        println!("  {megabytes} MB, {files} descriptors, {sessions} sessions in PostgreSQL");
    }
    for (kind, Tally { requests, events, expiries }) in kinds.iter().zip(tallies) {
        let [requests, events, expiries] = [requests, events, expiries].map(|it| it.into_inner());
        println!("  {}: {requests} requests, {events} events, {expiries} expiries", kind.name);
        // A third of the requests change a row.
        assert!(events > requests / 10);
    }
    // Lists are remembered for longer than a debug build's periods last.
    if cfg!(debug_assertions) {
        return;
    }
    for (early, late) in periods[1].iter().zip(periods[PERIODS - 1]) {
        assert!(late <= early + early / 10 + 3, "{early} has grown to {late}");
    }
}

fn install(admin: &Client, name: &'static str, database: Database) -> Kind {
    let group = format!("{name}.example.com");
    let mut projection = match name {
        "table" => orders::journalled(&database, &group),
        _ => orders::hand_written(&database, 10_000),
    };
    let dsn = match name {
        "sqlite" => database.dsn_with("_pragma=journal_mode(wal)"),
        _ => database.dsn(),
    };
    projection["spec"]["resource"]["group"] = group.into();
    create(admin, &mut projection, name, &dsn);
    Kind { name, database, projection }
}

fn create(admin: &Client, projection: &mut Value, name: &str, dsn: &str) {
    projection["metadata"]["name"] = name.into();
    projection["spec"]["dataSource"]["secretRef"] = cluster::create_secret(admin, name, dsn);
    cluster::create(admin, PROJECTIONS, projection);
}

/// Edits one projection under load. Another comes and goes, with a group and a pool of its own.
fn change(admin: &Client, kinds: &[Kind], round: usize) {
    let edit = json!({"spec": {"watch": {"pollInterval": format!("{}ms", 500 + round % 500)}}});
    let path = format!("{PROJECTIONS}/{}", kinds[round % kinds.len()].name);
    let request = admin.request("PATCH", &path);
    let request = request.header("Content-Type", "application/merge-patch+json");
    assert_eq!(request.body(edit.to_string()).send().status, 200);

    let (name, mut visitor) = (format!("visitor-{round}"), kinds[0].projection.clone());
    visitor["spec"]["resource"]["group"] = format!("{name}.example.com").into();
    let dsn = kinds[0].database.dsn_with(&format!("application_name={name}"));
    create(admin, &mut visitor, &name, &dsn);
    cluster::wait_until_listed(admin, [orders::path(&visitor)]);
    thread::sleep(BETWEEN_CHANGES);
    for collection in [PROJECTIONS, SECRETS] {
        assert_eq!(admin.request("DELETE", &format!("{collection}/{name}")).send().status, 200);
    }
}

fn measure(crisp: &Process, postgres: &Database) -> Usage {
    let start = Instant::now();
    let sample = |number| {
        let due = start + PERIOD * number / SAMPLES_A_PERIOD;
        thread::sleep(due.saturating_duration_since(Instant::now()));
        let sessions =
            "select count(*) from pg_stat_activity where backend_type = 'client backend'";
        let sessions = postgres.query(sessions)[0][0].parse().unwrap();
        [resident_megabytes(crisp.id()), descriptors(crisp.id()), sessions]
    };
    let mut samples: Vec<Usage> = (1..=SAMPLES_A_PERIOD).map(sample).collect();
    std::array::from_fn(|index| {
        samples.sort_by_key(|sample| sample[index]);
        samples[samples.len() / 2][index]
    })
}
