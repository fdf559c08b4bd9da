//! A database with a pool on it, and short ways to run statements.

use std::time::Duration;

use crisp_sql::{
    Call, Cell, Drivers, Dsn, Error, Lease, Limits, Pool, PoolOptions, Pools, Rows, Value,
};
use crisp_testbed::{Database, MariaDb, MySql, PgBouncer, Postgres, Proxy};
use tokio::time::Instant;

/// Makes a test of each `async fn(Fixture)` for each of the databases.
macro_rules! test_on {
    ($databases:tt: $($test:ident),+ $(,)?) => { $(test_on!(@one $test $databases);)+ };
    (@one $test:ident [$($database:ident),+]) => {
        mod $test {
            $(#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
            async fn $database() {
                if let Some(fixture) = crate::support::Fixture::$database() {
                    super::$test(fixture).await;
                }
            })+
        }
    };
}

pub(crate) struct Fixture {
    pub(crate) database: Database,
    /// Has one connection, so each lease gets what the one before left behind.
    pub(crate) pool: Pool,
}

impl Fixture {
    pub(crate) fn postgres() -> Option<Self> {
        Some(Self::new(Postgres::shared()?.database()))
    }

    pub(crate) fn mysql() -> Option<Self> {
        Some(Self::new(MySql::shared()?.database()))
    }

    pub(crate) fn mariadb() -> Option<Self> {
        Some(Self::new(MariaDb::shared()?.database()))
    }

    pub(crate) fn pgbouncer() -> Option<Self> {
        Some(Self::new(PgBouncer::shared()?.database()))
    }

    pub(crate) fn sqlite() -> Option<Self> {
        Some(Self::new(Database::sqlite()))
    }

    pub(crate) fn new(database: Database) -> Self {
        let dsn = match database.driver() {
            "sqlite" => database.dsn_with("_pragma=foreign_keys(1)&_pragma=journal_mode(wal)"),
            _ => suited(&database, database.dsn()),
        };
        Self { pool: open(database.driver(), &dsn), database }
    }

    pub(crate) fn dsn(&self) -> String {
        suited(&self.database, self.database.dsn())
    }

    pub(crate) fn through(&self, proxy: &Proxy) -> Pool {
        open(self.database.driver(), &suited(&self.database, self.database.dsn_through(proxy)))
    }

    /// A further pool, which shares nothing with the first.
    pub(crate) fn open(&self, options: PoolOptions) -> Pool {
        open_with(self.database.driver(), &Dsn::new(self.dsn()), options)
    }

    pub(crate) async fn lease(&self) -> Lease {
        lease(&self.pool).await
    }

    pub(crate) fn pick<T>(&self, postgres: T, mysql: T, sqlite: T) -> T {
        match self.database.driver() {
            "postgres" => postgres,
            "mysql" => mysql,
            _ => sqlite,
        }
    }

    /// Turns each `?` into the database's own placeholder.
    pub(crate) fn sql(&self, text: &str) -> String {
        let placeholder = |n| self.pick(format!("${n}"), "?".to_owned(), "?".to_owned());
        let count = text.matches('?').count();
        let parts = text.split('?').zip(1..);
        parts
            .map(|(part, n)| {
                part.to_owned() + &if n <= count { placeholder(n) } else { String::new() }
            })
            .collect()
    }

    /// One value, as the database's own client sees it.
    pub(crate) fn observe(&self, sql: &str) -> String {
        self.database.query(sql).remove(0).remove(0)
    }

    /// Tells one connection from another.
    pub(crate) async fn session_id(&self, lease: &mut Lease) -> i64 {
        int(lease, self.pick("select pg_backend_pid()", "select connection_id()", "")).await
    }
}

/// Behind a pooler, every call runs as if `prepared` were false.
fn suited(database: &Database, dsn: String) -> String {
    if database.allows_prepared_statements() { dsn } else { dsn + "&statement_cache_capacity=0" }
}

pub(crate) fn single() -> PoolOptions {
    PoolOptions { max_open: 1, ..PoolOptions::default() }
}

pub(crate) fn open(driver: &str, dsn: &str) -> Pool {
    open_with(driver, &Dsn::new(dsn), single())
}

pub(crate) fn open_with(driver: &str, dsn: &Dsn, options: PoolOptions) -> Pool {
    Pools::new(Drivers::built_in()).open(driver, dsn, options).unwrap()
}

/// A deadline that no test should reach.
pub(crate) fn later() -> Instant {
    Instant::now() + Duration::from_secs(100)
}

/// A deadline for what is meant to hang.
pub(crate) fn soon() -> Instant {
    Instant::now() + Duration::from_millis(300)
}

pub(crate) fn call<'a>(sql: &'a str, values: &'a [Value]) -> Call<'a> {
    Call::new(sql, values, later()).with_prepared(true)
}

pub(crate) fn text(text: &str) -> Value {
    Value::Text(text.to_owned())
}

pub(crate) fn time(text: &str) -> Value {
    Value::Time(text.parse().unwrap())
}

pub(crate) async fn lease(pool: &Pool) -> Lease {
    pool.acquire(later()).await.unwrap()
}

pub(crate) async fn query(lease: &mut Lease, sql: &str, values: &[Value]) -> Result<Rows, Error> {
    lease.query(call(sql, values), Limits::NONE).await
}

pub(crate) async fn execute(lease: &mut Lease, sql: &str) -> Result<u64, Error> {
    lease.execute(call(sql, &[])).await
}

/// Asserts the first row. It compares cells, since values show no content when they differ.
pub(crate) async fn assert_row(lease: &mut Lease, sql: &str, values: &[Value], expected: &[Value]) {
    let rows = query(lease, sql, values).await.unwrap_or_else(|error| panic!("{sql}: {error}"));
    let cells: Vec<_> = rows.get(0).unwrap_or_else(|| panic!("{sql}: no row")).cells().collect();
    assert_eq!(cells.len(), expected.len(), "{sql}");
    for (index, (cell, expected)) in cells.into_iter().zip(expected).enumerate() {
        let shown = match cell {
            Cell::Text(text) => format!("Text({})", String::from_utf8_lossy(text)),
            other => format!("{other:?}"),
        };
        assert!(cell.to_value() == *expected, "{sql}: column {index} is {shown}");
    }
}

pub(crate) async fn int(lease: &mut Lease, sql: &str) -> i64 {
    match query(lease, sql, &[]).await.unwrap().get(0).unwrap().cell(0) {
        Cell::Int(value) => value,
        other => panic!("{sql}: {other:?}"),
    }
}

pub(crate) fn wait_for(what: &str, mut condition: impl FnMut() -> bool) {
    crisp_testbed::wait_until(what, || condition().then_some(()));
}

/// The message with which a DSN fails to connect.
pub(crate) async fn refusal(driver: &str, dsn: &Dsn) -> String {
    let error = open_with(driver, dsn, single()).acquire(later()).await.unwrap_err();
    assert_eq!(error.kind(), crisp_sql::ErrorKind::Unavailable, "{error}");
    format!("{error} {error:?}")
}
