//! The classes of errors, on every database.

use crisp_sql::ErrorKind::{ForeignKeyViolation, InvalidValue, Other, UniqueViolation};
use crisp_sql::Violation::{Check, Malformed, NotNull, OutOfRange, TooLong};

use crate::support::*;

test_on!([postgres, pgbouncer, mysql, mariadb, sqlite]: refusals_have_their_class_and_their_names);
test_on!([postgres, pgbouncer, mysql, mariadb]: values_that_do_not_fit_are_invalid);
test_on!([postgres, pgbouncer, mysql, mariadb, sqlite]: a_check_of_one_column_is_tied_to_it);
test_on!([postgres, mysql, mariadb]: no_message_shows_a_value);

async fn refusals_have_their_class_and_their_names(f: Fixture) {
    f.database.execute(&format!(
        "create table p (id int primary key){strict};
         create table t (id int primary key, parent int, size int not null, note text,
           constraint has_parent foreign key (parent) references p (id) on delete restrict,
           constraint positive check (size > 0)){strict};
         insert into p values (1); insert into t values (1, 1, 1, 'private')",
        strict = f.pick("", "", " strict"),
    ));
    let mut lease = f.lease().await;
    let primary_key = f.pick(Some("t_pkey"), Some("PRIMARY"), None);
    let foreign_key = f.pick(Some("has_parent"), Some("has_parent"), None);
    let size = Some("size");
    for (sql, kind, column, constraint) in [
        (
            "insert into t values (1, 1, 1, '')",
            UniqueViolation,
            f.pick(None, None, Some("id")),
            primary_key,
        ),
        ("update t set parent = 9", ForeignKeyViolation, None, foreign_key),
        ("delete from p", ForeignKeyViolation, None, foreign_key),
        ("update t set size = null", InvalidValue(NotNull), size, None),
        ("insert into t (id) values (2)", InvalidValue(NotNull), size, None),
        ("update t set size = 0", InvalidValue(Check), None, Some("positive")),
        ("update t set size = 'big'", InvalidValue(Malformed), f.pick(None, size, size), None),
        ("select * from nowhere", Other, None, None),
    ] {
        let error = execute(&mut lease, sql).await.unwrap_err();
        let found = (error.kind(), error.column(), error.constraint());
        assert_eq!(found, (kind, column, constraint), "{sql}: {error}");
        assert!(!format!("{error:?}").contains("private"), "{error:?}");
    }
}

async fn values_that_do_not_fit_are_invalid(f: Fixture) {
    let (prelude, mood) =
        f.pick(("create type mood as enum ('ok');", "mood"), ("", "enum('ok')"), ("", ""));
    f.database.execute(&format!(
        "{prelude} create table t (s varchar(2), n smallint, m {mood}, d date, j json)"
    ));
    let mut lease = f.lease().await;
    for (column, value, violation) in [
        ("s", text("abc"), TooLong),
        ("n", crisp_sql::Value::Int(70_000), OutOfRange),
        ("n", text("x for column 'd'"), Malformed),
        ("m", text("sad"), Malformed),
        ("d", text("soon"), Malformed),
        ("j", text("{"), Malformed),
    ] {
        let sql = f.sql(&format!("insert into t ({column}) values (?)"));
        let error = lease.execute(call(&sql, &[value])).await.unwrap_err();
        let expected = match column {
            // There, JSON is text with a check.
            "j" if f.database.is_mariadb() => (InvalidValue(Check), Some(column)),
            _ => (InvalidValue(violation), f.pick(None, Some(column), None)),
        };
        assert_eq!((error.kind(), error.column()), expected, "{error}");
    }
}

async fn a_check_of_one_column_is_tied_to_it(f: Fixture) {
    let checks = r#"create table t (
        size int check (size > 0), "limit" int, length int, note varchar(9), low int, high int,
        check ("limit" < 9 and "limit" <> 5),
        constraint worded check (length(note) < 5 and note <> 'it''s `low`' and note <> 'size'),
        constraint ordered check (coalesce(note, '') = '(' or low <= high))"#;
    f.database.execute(&checks.replace('"', f.pick("\"", "`", "\"")));
    f.database.execute("insert into t (low, high) values (1, 2)");
    for (change, expected) in [
        ("size = 0", Some("size")),
        (f.pick(r#""limit" = 5"#, "`limit` = 5", "[limit] = 5"), Some("limit")),
        ("note = 'size'", Some("note")),
        ("low = 3", None),
    ] {
        let sql = format!("update t set {change}");
        let error = execute(&mut f.lease().await, &sql).await.unwrap_err();
        assert_eq!(error.kind(), InvalidValue(Check), "{error}");
        let checked = f.pool.checked_column(&error, later()).await.unwrap();
        assert_eq!(error.column().or(checked.as_deref()), expected, "{error}");
    }
}

async fn no_message_shows_a_value(f: Fixture) {
    const VALUE: &str = r#"S3kr' for column 'S3kr": S3kr"#;
    f.database.execute("create table t (s varchar(40) unique, n int, d date)");
    let (mut lease, values) = (f.lease().await, [text(VALUE)]);
    lease.execute(call(&f.sql("insert into t (s) values (?)"), &values)).await.unwrap();
    for (sql, values) in [
        ("insert into t (s) values (?)", &values[..]),
        ("insert into t (n) values (?)", &values),
        ("insert into t (d) values (?)", &values),
        (f.pick("update t set n = s::int", "update t set n = s + 1", ""), &[]),
    ] {
        let error = lease.execute(call(&f.sql(sql), values)).await.unwrap_err();
        let shown = format!("{error} {error:?} {:?}", error.column());
        assert!(!shown.contains("S3kr"), "{shown}");
        assert!(error.kind() == UniqueViolation || error.verbatim().contains("S3kr"), "{error}");
    }
}
