//! A journalled table on PostgreSQL with durable commits: its size, its delay, and its cost to the application.

use std::fs;
use std::time::{Duration, Instant};

use crisp_sql::{Call, Drivers, Dsn, Pool, PoolOptions, Pools, Value};
use crisp_testbed::{Client, Database, Lines, Postgres, Process};
use futures_util::future::join_all;
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::times::{median, timed};
use crate::usage::peak_megabytes;

/// A debug build only shows that the benchmark works.
const ROWS: usize = if cfg!(debug_assertions) { 20_000 } else { 1_000_000 };
const PAGE: usize = 500;
const BULK_ROWS: usize = 10_000;
const WRITERS: usize = 4;
const CRISP: &str = env!("CARGO_BIN_EXE_crisp");
const ITEMS: &str = "/apis/bench.example.com/v1/items";

pub(crate) fn run() {
    let Some(postgres) = Postgres::start() else { return };
    let database = postgres.database();
    database.execute(&include_str!("journal.sql").replace("ROWS", &ROWS.to_string()));
    let application = Application::connect(&database);
    println!("{ROWS} rows, with durable commits");

    let served = Served::start(&database, "{}");
    size(&served);
    let polled = delay(&served, &application);
    cost(&served, &application);
    drop(served);
    let notified = delay(&Served::start(&database, "{notify: {channel: items}}"), &application);
    println!(
        "  from a commit to its event, at the median: {polled:.1?}, and {notified:.1?} with notify"
    );
}

fn size(served: &Served) {
    let (took, list) = timed(|| served.client.get(ITEMS));
    assert_eq!(list.text().matches(r#""kind":"Item","#).count(), ROWS);
    println!(
        "  list: {} MB in {took:.1?}, peak RSS {}",
        list.body.len() / 1_000_000,
        served.peak()
    );
    let watch = served.client.request("GET", &format!("{ITEMS}?watch=true")).lines();
    let (took, events) = timed(|| watch.take(ROWS).count());
    assert_eq!(events, ROWS);
    println!("  watch: every row in {took:.1?}, peak RSS {}", served.peak());

    let token = |rows: usize| {
        let list = served.client.get(&format!("{ITEMS}?limit={rows}")).text();
        list.rsplit_once(r#""continue":""#).unwrap().1.split_once('"').unwrap().0.to_owned()
    };
    let [first, last] = [PAGE, ROWS - 2 * PAGE].map(token).map(|token| {
        let page = format!("{ITEMS}?limit={PAGE}&continue={token}");
        median((0..25).map(|_| timed(|| assert_eq!(served.client.get(&page).status, 200)).0))
    });
    println!("  a page of {PAGE}: {first:.1?} at the start, {last:.1?} at the end");
}

fn delay(served: &Served, application: &Application) -> Duration {
    let mut watch = served.watch();
    median((0..100).map(|id| {
        // So that commits fall anywhere between two polls.
        std::thread::sleep(Duration::from_micros(rand::random_range(0..50_000)));
        application.runtime.block_on(application.update("items", id, 1));
        timed(|| assert_eq!(watch.next_json()["type"], "MODIFIED")).0
    }))
}

/// With a watcher attached, so that crisp settles and reads each change on the same machine.
fn cost(served: &Served, application: &Application) {
    let watch = served.watch();
    // It ends with the server.
    std::thread::spawn(move || watch.count());
    let ratio = |measure: &dyn Fn(&str) -> f64| {
        let mut rounds: Vec<_> = (0..5)
            .map(|_| {
                let rates = ["plain", "items"].map(measure);
                assert_eq!(served.client.get(&format!("{ITEMS}?limit=1")).status, 200);
                (rates[1] / rates[0], rates[0])
            })
            .collect();
        rounds.sort_by(|left, right| left.0.total_cmp(&right.0));
        rounds[2]
    };
    for writers in [1, WRITERS] {
        let (share, rate) = ratio(&|table| application.rate(table, writers));
        println!(
            "  one-row updates by {writers}: {share:.2} of the {rate:.0} a second without the journal"
        );
    }
    let bulk = |table: &str| {
        timed(|| application.runtime.block_on(application.update(table, 0, BULK_ROWS))).0
    };
    let (share, rate) = ratio(&|table| BULK_ROWS as f64 / bulk(table).as_secs_f64());
    println!(
        "  updates of {BULK_ROWS} rows: {share:.2} of the {rate:.0} rows a second; peak RSS {}",
        served.peak()
    );
}

struct Served {
    process: Process,
    client: Client,
    _folder: TempDir,
}

impl Served {
    fn start(database: &Database, watch: &str) -> Self {
        let (folder, dsn) = (tempfile::tempdir().unwrap(), database.dsn());
        let (projections, state) = (folder.path().join("projections"), folder.path().join("state"));
        fs::create_dir(&projections).unwrap();
        let projection = format!("{}  watch: {watch}\n", include_str!("journal.yaml"));
        fs::write(projections.join("items.yaml"), projection).unwrap();
        let (projections, env) = (projections.to_str().unwrap(), [("ITEMS_DSN", dsn.as_str())]);
        database.execute(
            &Process::run(CRISP, ["ddl", "--dsn-env=ITEMS_DSN", projections], &env).stdout,
        );
        let flags =
            ["serve", "--local-dsn-from-env", "--secure-port=0", "--projection-dir", projections];
        let process = Process::spawn(
            CRISP,
            [&flags[..], &["--cert-dir", state.to_str().unwrap()]].concat(),
            &env,
        );
        process.wait_for_output("serving on");
        Self { process, client: Client::from_kubeconfig(state.join("kubeconfig")), _folder: folder }
    }

    fn watch(&self) -> Lines {
        let list = self.client.get(&format!("{ITEMS}?limit=1")).json();
        let version = list["metadata"]["resourceVersion"].as_str().unwrap();
        self.client.request("GET", &format!("{ITEMS}?watch=true&resourceVersion={version}")).lines()
    }

    fn peak(&self) -> String {
        format!("{} MB", peak_megabytes(self.process.id()))
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.process.terminate();
    }
}

struct Application {
    runtime: Runtime,
    pool: Pool,
}

impl Application {
    fn connect(database: &Database) -> Self {
        let runtime = Runtime::new().unwrap();
        let (pools, dsn) =
            (Pools::new(Drivers::built_in()), Dsn::new(database.dsn_with("sslmode=disable")));
        let pool = runtime.block_on(async { pools.open("postgres", &dsn, PoolOptions::default()) });
        Self { runtime, pool: pool.unwrap() }
    }

    async fn update(&self, table: &str, first: usize, count: usize) {
        let deadline = tokio::time::Instant::now() + Duration::from_mins(1);
        let sql = format!("update {table} set stock = stock + 1 where id between $1 and $2");
        let values = [first + 1, first + count].map(|id| Value::Int(id.try_into().unwrap()));
        let call = Call::new(&sql, &values, deadline).with_prepared(true);
        let matched = self.pool.acquire(deadline).await.unwrap().execute(call).await;
        assert_eq!(matched.unwrap(), count as u64);
    }

    /// Of one-row updates.
    fn rate(&self, table: &str, writers: usize) -> f64 {
        let start = Instant::now();
        let write = async |_| {
            let mut count = 0;
            while start.elapsed() < Duration::from_secs(1) {
                self.update(table, rand::random_range(0..BULK_ROWS), 1).await;
                count += 1;
            }
            f64::from(count)
        };
        let counts = self.runtime.block_on(join_all((0..writers).map(write)));
        counts.into_iter().sum::<f64>() / start.elapsed().as_secs_f64()
    }
}
