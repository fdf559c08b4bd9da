//! Sharing, sizes and times of pools, and the driver seam.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use crisp_projection::Dialect;
use crisp_sql::{
    Connector, Driver, Drivers, Dsn, DsnError, ErrorKind, PoolOptions, Pools, UserQueue,
};

use crate::support::*;

test_on!([postgres, mysql, mariadb, sqlite]:
    waiting_for_a_slot_times_out,
    spare_connections_close,
    old_and_unused_connections_close,
);
test_on!([postgres, mysql, mariadb]: many_callers_share_few_connections, closing_ends_the_sessions);
test_on!([sqlite]: users_take_turns_at_a_connection);
test_on!([postgres]: keep_alive_pings_idle_connections);

const MOMENT: Option<Duration> = Some(Duration::from_millis(50));

fn sized(max_open: usize) -> PoolOptions {
    PoolOptions { max_open, ..PoolOptions::default() }
}

fn other_sessions(f: &Fixture) -> String {
    f.observe(f.pick(
        "select count(*) from pg_stat_activity \
         where datname = current_database() and application_name = 'crisp'",
        "select count(*) - 1 from information_schema.processlist where db = database()",
        "",
    ))
}

async fn waiting_for_a_slot_times_out(f: Fixture) {
    let held = f.lease().await;
    assert_eq!(f.pool.acquire(soon()).await.unwrap_err().kind(), ErrorKind::Timeout);
    let (next, ()) = tokio::join!(f.pool.acquire(later()), async { drop(held) });
    assert_eq!(int(&mut next.unwrap(), "select 1").await, 1);
}

async fn users_take_turns_at_a_connection(f: Fixture) {
    let (held, order) = (f.lease().await, std::sync::Mutex::new(String::new()));
    let query = async |user| {
        let _lease = UserQueue::of(user).scope(lease(&f.pool)).await;
        order.lock().unwrap().push_str(user);
    };
    tokio::join!(query("a"), query("a"), query("a"), query("b"), async { drop(held) });
    assert_eq!(order.into_inner().unwrap(), "abaa");
}

async fn spare_connections_close(f: Fixture) {
    let pool = f.open(PoolOptions { max_idle: 1, ..sized(3) });
    drop([lease(&pool).await, lease(&pool).await, lease(&pool).await]);
    wait_for("the spare connections to close", || pool.stats().in_use == 0);
    assert_eq!(pool.stats().idle, 1);
}

async fn old_and_unused_connections_close(f: Fixture) {
    for options in [
        PoolOptions { max_lifetime: MOMENT, ..single() },
        // A ping is no use of the connection.
        PoolOptions { max_idle_time: MOMENT, keep_alive: MOMENT.map(|t| t / 5), ..single() },
    ] {
        let pool = f.open(options);
        drop(lease(&pool).await);
        wait_for("it to close", || matches!(pool.stats(), s if s.idle + s.in_use == 0));
        assert_eq!(int(&mut lease(&pool).await, "select 1").await, 1);
    }
}

async fn keep_alive_pings_idle_connections(f: Fixture) {
    let pool = f.open(PoolOptions { keep_alive: MOMENT, ..single() });
    let id = f.session_id(&mut lease(&pool).await).await;
    let last_statement = format!("select query from pg_stat_activity where pid = {id}");
    wait_for("a ping", || f.observe(&last_statement) == "-- ping");
}

async fn many_callers_share_few_connections(f: Fixture) {
    let (pool, f) = (f.open(sized(3)), Arc::new(f));
    let mut callers = tokio::task::JoinSet::new();
    for _ in 0..100 {
        let (pool, f) = (pool.clone(), Arc::clone(&f));
        callers.spawn(async move { f.session_id(&mut lease(&pool).await).await });
    }
    let sessions: std::collections::HashSet<_> = callers.join_all().await.into_iter().collect();
    assert_eq!(sessions.len(), 3);
}

async fn closing_ends_the_sessions(f: Fixture) {
    let (pools, dsn) = (Pools::new(Drivers::built_in()), Dsn::new(f.database.dsn()));
    let open = || pools.open(f.database.driver(), &dsn, single()).unwrap();
    let (first, second) = (open(), open());
    let id = f.session_id(&mut lease(&first).await).await;
    drop(first);
    assert_eq!(f.session_id(&mut lease(&second).await).await, id);
    drop(second);
    wait_for("the last handle to end the session", || other_sessions(&f) == "0");
    let third = open();
    drop(lease(&third).await);
    pools.close().await;
    wait_for("close to end the session", || other_sessions(&f) == "0");
    assert_eq!(third.acquire(later()).await.unwrap_err().kind(), ErrorKind::Unavailable);
}

#[tokio::test]
async fn a_pool_is_as_large_as_its_largest_handle_asks() {
    let pools = Pools::new(Drivers::built_in());
    let open = |size| pools.open("sqlite", &Dsn::new(":memory:"), sized(size)).unwrap();
    let (small, large) = (open(1), open(3));
    let (a, b, c) = (lease(&small).await, lease(&small).await, lease(&small).await);
    drop((large, a, b));
    assert_eq!(small.acquire(soon()).await.unwrap_err().kind(), ErrorKind::Timeout);
    drop(c);
    drop(lease(&small).await);
}

#[test]
fn a_dsn_without_tls_is_warned_of_once_by_its_label() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let subscriber = tracing_subscriber::fmt().with_writer(file.reopen().unwrap()).finish();
    let _guard = tracing::subscriber::set_default(subscriber);
    // A second dispatcher, or `tracing` would cache another thread's lack of interest.
    let _other = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    let pools = Pools::new(Drivers::built_in());
    let plain = Dsn::new("postgres://u:secret@127.0.0.1/d\n");
    let handles = [
        ("postgres", &plain),
        ("postgres", &plain),
        ("postgres", &Dsn::new("postgres://u:secret@127.0.0.1/d?sslmode=require")),
        ("mysql", &Dsn::new("u:secret@unix(/nowhere)/d")),
    ]
    .map(|(driver, dsn)| pools.open(driver, dsn, single()).unwrap());
    let mut log = String::new();
    file.as_file().read_to_string(&mut log).unwrap();
    assert_eq!(log.matches("does not insist on TLS").count(), 1, "{log}");
    assert!(log.contains("postgres#f255eaa7"), "{log}");
    let shown = format!("{log} {handles:?} {plain:?} {:?}", call("", &[text("secret")]));
    assert!(!shown.contains("secret"), "{shown}");
}

struct Renamed;

impl Driver for Renamed {
    fn dialect(&self) -> Dialect {
        let mut dialect = Dialect::SQLITE;
        dialect.name = "renamed";
        dialect
    }

    fn connector(&self, dsn: &Dsn) -> Result<Box<dyn Connector>, DsnError> {
        Drivers::built_in().get("sqlite").unwrap().connector(dsn)
    }
}

#[tokio::test]
async fn another_crate_can_add_a_driver() {
    let mut drivers = Drivers::built_in();
    drivers.register(Arc::new(Renamed));
    let (pools, dsn) = (Pools::new(drivers), Dsn::new(":memory:"));
    let pool = pools.open("renamed", &dsn, single()).unwrap();
    assert_eq!(int(&mut lease(&pool).await, "select 1").await, 1);
    assert_eq!(
        pools.open("oracle", &dsn, single()).unwrap_err().to_string(),
        r#"no driver is called "oracle"; use one of postgres, cockroach, mysql, sqlite, renamed"#
    );
}
