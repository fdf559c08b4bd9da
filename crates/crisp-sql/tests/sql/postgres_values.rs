//! How PostgreSQL's types read and bind.

use std::sync::Mutex;

use crisp_sql::{Cell, ErrorKind, Limits, Rows, Sink, Transaction, Value, Violation};

use crate::support::*;

test_on!([postgres]:
    types_read_the_same_under_any_settings,
    notices_and_changed_settings_do_no_harm,
    a_sink_gets_the_first_rows_in_order_and_they_count_towards_the_limits,
    a_schema_change_within_a_transaction_asks_for_another_run,
);
test_on!([postgres, pgbouncer]:
    the_database_infers_each_parameter,
    one_huge_value_is_refused_unread,
    a_widened_column_takes_larger_values,
);

async fn types_read_the_same_under_any_settings(f: Fixture) {
    f.database.execute("create domain id as int; create type mood as enum ('ok')");
    let cases = [
        ("true", Value::Bool(true)),
        ("-7::int2", Value::Int(-7)),
        ("4294967295::oid", Value::Int(4_294_967_295)),
        ("7::id", Value::Int(7)),
        ("0.1::float4", Value::Float(0.1)),
        ("0.1::float8 + 0.2", Value::Float(0.1 + 0.2)),
        ("'-Infinity'::float8", Value::Float(f64::NEG_INFINITY)),
        ("1.50", text("1.50")),
        ("'ok'::mood", text("ok")),
        ("array['a', 'b']", text("{a,b}")),
        ("int4range(1, 3)", text("[1,3)")),
        (r#"'{"a":1}'::jsonb"#, text(r#"{"a": 1}"#)),
        (r"'\x5c7800ff27'::bytea", Value::Bytes(b"\\x\0\xff'".to_vec())),
        ("date '2024-02-03'", time("2024-02-03T00:00:00Z")),
        ("timestamp '2024-02-03 04:05:06.000007'", time("2024-02-03T04:05:06.000007Z")),
        ("timestamptz '2024-02-03 04:05:06.5+00'", time("2024-02-03T04:05:06.5Z")),
        ("timestamptz '1800-01-01 00:00+00'", time("1800-01-01T00:00:00Z")),
        ("timestamp '9999-12-31 23:59:59'", text("9999-12-31T23:59:59Z")),
        ("timestamptz 'infinity'", text("infinity")),
        ("date '0044-03-15 BC'", text("0044-03-15 BC")),
        ("date '12345-01-01'", text("12345-01-01")),
    ];
    for settings in [
        &[][..],
        &["datestyle = 'German'", "timezone = 'Asia/Kathmandu'", "bytea_output = escape"],
        &["datestyle = 'SQL, DMY'", "timezone = 'America/St_Johns'", "extra_float_digits = -3"],
    ] {
        for setting in settings {
            f.database.execute(&format!("alter database {} set {setting}", f.database.name()));
        }
        let mut lease = lease(&f.open(single())).await;
        for (expression, value) in &cases {
            let sql = format!("select {expression}");
            assert_row(&mut lease, &sql, &[], std::slice::from_ref(value)).await;
        }
        let rows = query(&mut lease, "select 'NaN'::float8", &[]).await.unwrap();
        assert!(matches!(rows.get(0).unwrap().cell(0), Cell::Float(nan) if nan.is_nan()));
    }
    let kept = [text("America/St_Johns"), time("2024-02-03T00:00:00Z")];
    let sql = "select current_setting('timezone'), '03/02/2024'::date";
    assert_row(&mut f.lease().await, sql, &[], &kept).await;
}

async fn the_database_infers_each_parameter(f: Fixture) {
    let mut lease = lease(&open("postgres", &(f.dsn() + "&timezone=Asia/Tokyo"))).await;
    let instant = || time("2024-02-03T04:05:06.5Z");
    for (expression, value, expected) in [
        ("$1::text is null or 5 > $1::bigint", text("4"), Value::Bool(true)),
        ("$1::text is null or 5 > $1::bigint", Value::Null, Value::Bool(true)),
        ("coalesce($1, 50)", Value::Int(7), Value::Int(7)),
        ("7 = $1", text("7"), Value::Bool(true)),
        ("7 = $1", Value::Float(7.0), Value::Bool(true)),
        ("$1::numeric", Value::UInt(u64::MAX), text("18446744073709551615")),
        ("$1::float8", Value::Float(f64::INFINITY), Value::Float(f64::INFINITY)),
        ("$1::bool", Value::Bool(false), Value::Bool(false)),
        ("$1::jsonb ->> 'a'", text(r#"{"a": "b"}"#), text("b")),
        ("$1::timestamptz", instant(), instant()),
        ("$1::timestamp", instant(), instant()),
    ] {
        assert_row(&mut lease, &format!("select {expression}"), &[value], &[expected]).await;
    }
    let error = query(&mut lease, "select $1::text", &[text("a\0b")]).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidValue(Violation::Malformed));
}

async fn notices_and_changed_settings_do_no_harm(f: Fixture) {
    let mut lease = f.lease().await;
    for sql in [
        "do $$ begin raise notice 'hi'; end $$",
        "listen a",
        "notify a",
        "",
        "set datestyle = German",
    ] {
        execute(&mut lease, sql).await.unwrap();
    }
    drop(lease);
    execute(&mut f.lease().await, "copy (select 1) to stdout").await.unwrap_err();
    let (sql, date) = ("select date '2024-02-03'", [time("2024-02-03T00:00:00Z")]);
    let mut lease = f.lease().await;
    assert_row(&mut lease, sql, &[], &date).await;
    execute(&mut lease, "deallocate all").await.unwrap();
    assert_row(&mut lease, sql, &[], &date).await;
}

#[derive(Default)]
struct Numbers(Mutex<Vec<Value>>);

impl Sink for Numbers {
    fn take(&self, rows: Rows) {
        self.0.lock().unwrap().extend(rows.iter().map(|row| row.cell(0).to_value()));
    }
}

async fn a_sink_gets_the_first_rows_in_order_and_they_count_towards_the_limits(f: Fixture) {
    for count in [512, 1000] {
        let (sql, numbers) = (format!("select generate_series(1, {count})"), Numbers::default());
        let query =
            async |limits| f.lease().await.query_in_parts(call(&sql, &[]), limits, &numbers).await;
        let rest = query(Limits::new(count, 8 * count)).await.unwrap();
        assert!(rest.len() < 256);
        numbers.take(rest);
        assert_eq!(*numbers.0.lock().unwrap(), Vec::from_iter((1..=count as i64).map(Value::Int)));
        for (limits, expected) in [
            (Limits::new(count - 1, usize::MAX), ErrorKind::TooManyRows),
            (Limits::new(count, 8 * count - 1), ErrorKind::TooManyBytes),
        ] {
            assert_eq!(query(limits).await.unwrap_err().kind(), expected);
        }
    }
}

async fn one_huge_value_is_refused_unread(f: Fixture) {
    let limits = Limits::new(usize::MAX, 1000);
    let result = f.lease().await.query(call("select repeat('x', 20000000)", &[]), limits).await;
    assert_eq!(result.unwrap_err().kind(), ErrorKind::TooManyBytes);
    assert_eq!(int(&mut f.lease().await, "select 7").await, 7);
}

async fn a_schema_change_within_a_transaction_asks_for_another_run(f: Fixture) {
    f.database.execute("create table t (n int)");
    let pool = f.open(crisp_sql::PoolOptions::default());
    let (mut a, mut b) = (lease(&pool).await, lease(&pool).await);
    let run = async |lease: &mut crisp_sql::Lease| {
        lease.begin(Transaction::Serializable, later()).await.unwrap();
        query(lease, "select 1", &[]).await.unwrap();
        let result = query(lease, "select * from t", &[]).await;
        lease.rollback().await;
        result.map(|rows| rows.columns().len()).map_err(|error| error.kind())
    };
    assert_eq!((run(&mut a).await, run(&mut b).await), (Ok(1), Ok(1)));
    f.database.execute("alter table t add m int");
    assert_eq!(run(&mut a).await, Err(ErrorKind::Serialization));
    assert_eq!((run(&mut b).await, run(&mut a).await), (Ok(2), Ok(2)));
}

async fn a_widened_column_takes_larger_values(f: Fixture) {
    f.database.execute("create table t (n int)");
    let (mut lease, insert) = (f.lease().await, "insert into t values ($1)");
    lease.execute(call(insert, &[Value::Int(1)])).await.unwrap();
    f.database.execute("alter table t alter n type bigint");
    lease.execute(call(insert, &[Value::Int(1 << 40)])).await.unwrap();
    assert_eq!(f.observe("select count(*) from t"), "2");
}
