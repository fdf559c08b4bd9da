//! The classes of errors, on every database.

use crisp_sql::ErrorKind::{ForeignKeyViolation, InvalidValue, Other, UniqueViolation};
use crisp_sql::Violation::{Check, Malformed, NotNull, OutOfRange, TooLong};

use crate::support::*;

test_on!([postgres, pgbouncer, mysql, mariadb, sqlite]: refusals_have_their_class_and_their_names);
test_on!([postgres, pgbouncer, mysql, mariadb]: values_that_do_not_fit_are_invalid);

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
