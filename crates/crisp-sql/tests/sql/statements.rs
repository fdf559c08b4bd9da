//! Running statements, on every database.

use std::sync::Arc;

use crisp_sql::{ErrorKind, Limits, Rows, Value};

use crate::support::*;

test_on!([postgres, pgbouncer, mysql, mariadb, sqlite]:
    values_come_back_as_bound,
    a_large_value_comes_back_whole,
    execute_counts_matched_rows,
    describe_runs_nothing,
    a_cached_statement_follows_a_schema_change,
    limits_fail_a_query_and_never_cut_it,
    an_endless_result_stops_at_the_limit,
    a_call_that_cannot_run_leaves_the_pool_working,
);
test_on!([postgres, mysql, mariadb, sqlite]: runs_of_a_cached_statement_share_their_columns);
test_on!([postgres, pgbouncer]: a_batch_gives_each_run_its_own_rows);
test_on!([postgres, mysql, mariadb]: the_statement_cache_is_bounded_and_optional);

async fn values_come_back_as_bound(f: Fixture) {
    let blob = f.pick("bytea", "blob", "blob");
    f.database.execute(&format!("create table t (i bigint, f double precision, s text, b {blob})"));
    let mut lease = f.lease().await;
    let rows = [
        [
            Value::Int(i64::MIN),
            Value::Float(0.1 + 0.2),
            text("'); drop -- \\ æ🦀"),
            Value::Bytes((0..=255).collect()),
        ],
        [Value::Int(i64::MAX), Value::Float(-1e300), text(""), Value::Bytes(Vec::new())],
        [Value::Null, Value::Null, Value::Null, Value::Null],
    ];
    for prepared in [true, false] {
        for row in &rows {
            let insert = f.sql("insert into t values (?, ?, ?, ?)");
            assert_eq!(lease.execute(call(&insert, row).with_prepared(prepared)).await.unwrap(), 1);
            assert_row(&mut lease, "select * from t", &[], row).await;
            execute(&mut lease, "delete from t").await.unwrap();
        }
    }
}

async fn a_large_value_comes_back_whole(f: Fixture) {
    f.database.execute(&format!("create table t (s {})", f.pick("text", "longtext", "text")));
    let (mut lease, value) = (f.lease().await, [text(&"0123456789".repeat(300_000))]);
    lease.execute(call(&f.sql("insert into t values (?)"), &value)).await.unwrap();
    assert_row(&mut lease, "select s from t", &[], &value).await;
    assert_eq!(int(&mut lease, "select 7").await, 7);
}

async fn execute_counts_matched_rows(f: Fixture) {
    f.database.execute("create table t (n int)");
    let mut lease = f.lease().await;
    for (sql, count) in [
        ("insert into t values (1), (2), (3)", 3),
        ("create table u (n int)", 0),
        ("update t set n = n where n < 3", 2),
        ("select n from t", 3),
        ("delete from t where n = 9", 0),
        (f.pick("delete from t returning n", "delete from t", "delete from t returning n"), 3),
    ] {
        assert_eq!(execute(&mut lease, sql).await.unwrap(), count, "{sql}");
    }
}

async fn describe_runs_nothing(f: Fixture) {
    f.database.execute("create table t (n int, m int)");
    let mut lease = f.lease().await;
    let select = f.sql("select n, m as other from t where n = ?");
    assert_eq!(*lease.describe(&select, later()).await.unwrap().columns, ["n", "other"]);
    assert!(
        lease.describe("insert into t values (1, 2)", later()).await.unwrap().columns.is_empty()
    );
    assert_eq!(f.observe("select count(*) from t"), "0");
    f.database.execute("alter table t drop column m");
    let error = lease.describe("select m from t", later()).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Other);
    assert!(error.to_string().to_lowercase().contains("column"), "{error}");
}

async fn runs_of_a_cached_statement_share_their_columns(f: Fixture) {
    let mut lease = f.lease().await;
    let first = query(&mut lease, "select 1 as n", &[]).await.unwrap();
    let second = query(&mut lease, "select 1 as n", &[]).await.unwrap();
    assert!(Arc::ptr_eq(first.columns(), second.columns()));
    let none = query(&mut lease, "select n from (select 1 as n) t where n = 2", &[]).await.unwrap();
    assert_eq!((&**none.columns(), none.len()), (&["n".to_owned()][..], 0));
}

async fn a_cached_statement_follows_a_schema_change(f: Fixture) {
    f.database.execute("create table t (k int); insert into t values (1)");
    let (mut lease, select) = (f.lease().await, f.sql("select * from t where k = ?"));
    assert_row(&mut lease, &select, &[Value::Int(1)], &[Value::Int(1)]).await;
    f.database
        .execute("drop table t; create table t (k text, v int); insert into t values ('a', 2)");
    assert_row(&mut lease, &select, &[text("a")], &[text("a"), Value::Int(2)]).await;
    f.database.execute("alter table t rename column v to w");
    lease.begin(crisp_sql::Transaction::ReadSnapshot, later()).await.unwrap();
    assert_eq!(**query(&mut lease, &select, &[text("a")]).await.unwrap().columns(), ["k", "w"]);
    lease.commit(later()).await.unwrap();
}

async fn limits_fail_a_query_and_never_cut_it(f: Fixture) {
    f.database.execute("create table t (n int, s text); insert into t values (1, 'ab'), (2, 'cd')");
    for (max_rows, max_bytes, expected) in [
        (1, 20, Err(ErrorKind::TooManyRows)),
        (2, 19, Err(ErrorKind::TooManyBytes)),
        (2, 20, Ok(2)),
    ] {
        let limits = Limits::new(max_rows, max_bytes);
        let result = f.lease().await.query(call("select * from t", &[]), limits).await;
        assert_eq!(result.map(|rows| rows.len()).map_err(|error| error.kind()), expected);
    }
}

async fn an_endless_result_stops_at_the_limit(f: Fixture) {
    let values: Vec<_> = (0..100).map(|n| format!("({n})")).collect();
    f.database
        .execute(&format!("create table t (n int); insert into t values {}", values.join(",")));
    // Without the hint, MySQL builds a hash table of most of the result before it sends a row.
    let endless = call("select /*+ NO_BNL() */ a.n from t a, t b, t c, t d, t e, t g", &[]);
    for (limits, kind) in [
        (Limits::new(10, usize::MAX), ErrorKind::TooManyRows),
        (Limits::new(usize::MAX, 100), ErrorKind::TooManyBytes),
    ] {
        assert_eq!(f.lease().await.query(endless, limits).await.unwrap_err().kind(), kind);
        assert_eq!(int(&mut f.lease().await, "select 7").await, 7);
    }
}

async fn a_call_that_cannot_run_leaves_the_pool_working(f: Fixture) {
    let one = f.sql("select ?");
    for (sql, values) in [
        (&*one, &[][..]),
        (&*one, &[text("a"), text("b")]),
        ("select 1; select 2", &[]),
        ("selec\0t 1", &[]),
    ] {
        let error = query(&mut f.lease().await, sql, values).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Other, "{sql}: {error}");
        assert_eq!(int(&mut f.lease().await, "select 7").await, 7);
    }
}

async fn the_statement_cache_is_bounded_and_optional(f: Fixture) {
    let open_on_mysql = if f.database.is_mariadb() {
        "select cast(sum(if(variable_name = 'Com_stmt_close', -1, 1) * variable_value) as signed) \
         - 1 from information_schema.session_status \
         where variable_name in ('Com_stmt_prepare', 'Com_stmt_close')"
    } else {
        "select count(*) - 1 from performance_schema.prepared_statements_instances \
         where owner_thread_id = ps_current_thread_id()"
    };
    let count = f.pick("select count(*) from pg_prepared_statements", open_on_mysql, "");
    let mut lease = f.lease().await;
    for (prepared, expected) in [(false, 0), (true, 256)] {
        for n in 0..300 {
            let sql = format!("select {n}");
            lease.execute(call(&sql, &[]).with_prepared(prepared)).await.unwrap();
        }
        let rows = lease.query(call(count, &[]).with_prepared(false), Limits::NONE).await;
        assert_eq!(rows.unwrap().get(0).unwrap().cell(0), crisp_sql::Cell::Int(expected));
    }
}

async fn a_batch_gives_each_run_its_own_rows(f: Fixture) {
    let sql = "select n from generate_series(1, 6 / $1::int) n";
    let (mut lease, limits) = (f.lease().await, Limits::new(3, usize::MAX));
    let mut lengths = async |first, others: &[i64]| {
        let others = Vec::from_iter(others.iter().map(|it| vec![Value::Int(*it)]));
        let results = lease.query_each(call(sql, &[Value::Int(first)]), &others, limits).await;
        results.map(|all| Vec::from_iter(all.iter().map(Rows::len))).map_err(|error| error.kind())
    };
    assert_eq!(lengths(2, &[7, 6, 2]).await, Ok(vec![3, 0, 1, 3]));
    assert!(lengths(2, &[0, 3]).await.is_err());
    assert_eq!(lengths(7, &[3, 7]).await, Ok(vec![0, 2, 0]));
    assert_eq!(lengths(2, &[1]).await, Err(ErrorKind::TooManyRows));
}
