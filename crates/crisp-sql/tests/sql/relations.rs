//! What each database's catalogue says of its tables.

use crisp_projection::relation::ColumnType::{self, *};
use crisp_projection::relation::{ReferentialAction, Relation, RelationKind, Source};
use crisp_sql::{Drivers, Dsn};
use crisp_testbed::Database;

use crate::support::{Fixture, later, open};

test_on!([postgres, pgbouncer, mysql, mariadb, sqlite]: keys_and_sources_are_described);
test_on!([postgres, mysql, mariadb, sqlite]:
    types_keep_their_nature, a_name_is_matched_against_the_catalogue, collations_say_how_text_compares);
test_on!([postgres, mysql, mariadb]: privileges_are_the_roles_own);
test_on!([mysql, mariadb, sqlite]: a_broken_view_fails_alone);
test_on!([postgres]: partitions_domains_and_sequences_are_followed);

async fn relation(fixture: &Fixture, name: &str) -> Relation {
    fixture.pool.relation(name, later()).await.unwrap()
}

fn create_common_tables(fixture: &Fixture) {
    let counter =
        fixture.pick("serial primary key", "int auto_increment primary key", "integer primary key");
    fixture.database.execute(&include_str!("relations/common.sql").replace("$COUNTER", counter));
}

async fn keys_and_sources_are_described(fixture: Fixture) {
    create_common_tables(&fixture);
    fixture.database.execute(fixture.pick("analyze", "analyze table people", "select 1"));
    let all = fixture.pool.relations(later()).await.unwrap();
    let [people, seating, teams] = all.as_slice() else { panic!("{all:#?}") };
    for described in &all {
        assert_eq!(&relation(&fixture, &described.name.name).await, described);
    }

    assert_eq!(teams.primary_key, ["code", "region"]);
    assert_eq!(people.primary_key, ["id"]);
    assert_eq!(people.unique_keys, [["email"]]);
    assert_eq!((people.estimated_rows, people.may_delete), (Some(3), true));
    let key = |first: &str| people.foreign_keys.iter().find(|key| key.columns[0] == first).unwrap();
    assert_eq!(people.foreign_keys.len(), 2);
    assert_eq!(key("team").columns, ["team", "region"]);
    assert_eq!(
        (&key("team").target, &key("team").target_columns),
        (&teams.name, &teams.primary_key)
    );
    assert_eq!(key("team").on_delete, ReferentialAction::SetNull);
    assert_eq!(key("team").on_update, ReferentialAction::Cascade);
    assert_eq!(key("boss").on_delete, ReferentialAction::Cascade);
    assert_eq!(key("boss").on_update, ReferentialAction::Refuse);

    let column = |name| people.column(name).unwrap();
    assert!(matches!(column("id").source, Source::Assigned { may_use: true, always: false, .. }));
    assert_eq!(column("seats").source, Source::Default("2".to_owned()));
    assert_eq!(column("doubled").source, Source::Generated);
    assert_eq!(column("boss").source, Source::None);
    let required = people.columns.iter().filter(|column| !column.nullable);
    assert_eq!(required.map(|column| &column.name).collect::<Vec<_>>(), ["id", "email", "seats"]);

    assert_eq!((seating.kind, seating.estimated_rows), (RelationKind::View, None));
    let privileges = seating.columns[0].privileges;
    assert!(privileges.select && !privileges.update && !seating.may_delete);
}

async fn types_keep_their_nature(fixture: Fixture) {
    let text = |max_length, padded| Text { max_length, padded };
    let integer = |bits, unsigned| Integer { bits, unsigned };
    let moods = || Enum(["sad", "it's", r"a\b,c"].map(str::to_owned).into());
    let common = vec![
        ("boolean", Boolean),
        ("bigint", integer(64, false)),
        ("double precision", Float { bits: 64 }),
        ("decimal(30, 4)", Decimal),
        ("varchar(12)", text(Some(12), false)),
        ("text", text(None, false)),
        ("json", Json),
        ("date", Date),
        ("time", Other),
    ];
    let postgres = vec![
        ("char(3)", text(Some(3), true)),
        ("mood", moods()),
        ("mood[]", Array(moods().into())),
        ("varchar(5)[][]", Array(text(Some(5), false).into())),
        ("uuid", Uuid),
        ("bytea", Bytes),
        ("timestamptz", Timestamp { zoned: true }),
        ("point", Other),
        ("int2vector", Other),
        ("int4range", Other),
    ];
    let mysql = vec![
        ("mediumint unsigned", integer(24, true)),
        ("tinyint", integer(8, false)),
        (r"enum('sad', 'it''s', 'a\\b,c')", moods()),
        ("varbinary(4)", Bytes),
        ("datetime(6)", Timestamp { zoned: false }),
        ("set('a', 'b')", Other),
    ];
    let sqlite = vec![
        ("", Any),
        ("UNSIGNED BIG INT", integer(64, false)),
        ("NVARCHAR( 7 )", text(Some(7), false)),
        ("blob", Bytes),
        ("DATETIME", Timestamp { zoned: false }),
        ("point", Other),
    ];
    let cases: Vec<(&str, ColumnType)> = [common, fixture.pick(postgres, mysql, sqlite)].concat();
    let columns: Vec<_> =
        cases.iter().zip(0..).map(|((declared, _), n)| format!("c{n} {declared}")).collect();
    let setup = fixture.pick(r"create type mood as enum ('sad', 'it''s', 'a\b,c');", "", "");
    fixture.database.execute(&format!("{setup} create table t ({})", columns.join(", ")));
    let found = relation(&fixture, "t").await.columns;
    assert_eq!(found.len(), cases.len());
    for ((declared, expected), column) in cases.iter().zip(found) {
        assert_eq!(&column.column_type, expected, "{declared}");
    }
}

async fn a_name_is_matched_against_the_catalogue(fixture: Fixture) {
    let script = r#"create table "Order Lines" (n int); create table "a.b" (n int); create table "it's :name" (n int)"#;
    fixture.database.execute(&script.replace('"', fixture.pick("\"", "`", "\"")));
    let schema = fixture.pick("public", fixture.database.name(), "main");
    for (written, name) in [
        ("Order Lines", "Order Lines"),
        ("order lines", "Order Lines"),
        (&format!("{schema}.Order Lines"), "Order Lines"),
        ("a.b", "a.b"),
        (&format!("{schema}.\"a.b\""), "a.b"),
        ("it's :name", "it's :name"),
    ] {
        let found = relation(&fixture, written).await;
        assert_eq!((found.name.name.as_str(), found.in_default_schema), (name, true));
        assert_eq!(found.columns.len(), 1);
    }
    for missing in ["order_line s", "elsewhere.Order Lines", "Order%", "Order Lines "] {
        let error = fixture.pool.relation(missing, later()).await.unwrap_err().to_string();
        assert!(error.contains("no table or view"), "{error}");
    }
    let error = fixture.pool.relation("Order Line", later()).await.unwrap_err().to_string();
    assert!(error.ends_with(r#"did you mean "Order Lines"?"#), "{error}");
}

async fn collations_say_how_text_compares(fixture: Fixture) {
    let exact =
        if fixture.database.is_mariadb() { "utf8mb4_nopad_bin" } else { "utf8mb4_0900_bin" };
    fixture.database.execute(fixture.pick(
        "create collation loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
         create table t (a text, b text collate loose, c char(3), n int)",
        &format!("create table t (a text collate {exact}, b text, c text collate utf8mb4_bin, n int)"),
        "create table t (a text, b text collate nocase, c text collate rtrim, n int)",
    ));
    let columns = relation(&fixture, "t").await.columns;
    let exact: Vec<_> =
        columns.iter().map(|column| Some(column.collation.as_ref()?.exact)).collect();
    assert_eq!(exact, [Some(true), Some(false), Some(false), None]);
}

async fn privileges_are_the_roles_own(fixture: Fixture) {
    create_common_tables(&fixture);
    let database = &fixture.database;
    let user = format!("clerk_{}", database.name());
    let default_role = if database.is_mariadb() { "for" } else { "to" };
    database.execute(fixture.pick(
        &format!("create role {user}_role; create role {user} login password 'pw' in role {user}_role"),
        &format!(
            "create role {user}_role; create user {user} identified by 'pw'; grant {user}_role to {user};
             set default role {user}_role {default_role} {user}"
        ),
        "",
    ));
    database.execute(&format!(
        "grant select, update (seats) on people to {user}; grant select, delete on teams to {user}_role"
    ));
    let dsn = database.dsn();
    let login = format!("{}{user}:pw", fixture.pick("postgres://", "", ""));
    let pool = open(database.driver(), &format!("{login}{}", &dsn[dsn.find('@').unwrap()..]));

    let people = pool.relation("people", later()).await.unwrap();
    let with = |may: fn(&crisp_projection::relation::ColumnPrivileges) -> bool| {
        people.columns.iter().filter(|column| may(&column.privileges)).count()
    };
    assert_eq!([with(|may| may.select), with(|may| may.insert), with(|may| may.update)], [7, 0, 1]);
    assert_eq!((people.may_delete, people.primary_key.len()), (false, 1));
    let teams = pool.relation("teams", later()).await.unwrap();
    assert!(teams.may_delete && teams.columns[0].privileges.select);
    database.execute(&format!("grant delete on people to {user}"));
    assert!(pool.relation("people", later()).await.unwrap().may_delete);
}

async fn a_broken_view_fails_alone(fixture: Fixture) {
    fixture.database.execute(
        "create table gone (n int); create table kept (n int); create view broken as select n from gone;
         drop table gone",
    );
    let all = fixture.pool.relations(later()).await.unwrap();
    let readable: Vec<_> =
        all.iter().map(|it| (it.name.name.as_str(), it.unreadable.is_none())).collect();
    assert_eq!(readable, [("broken", false), ("kept", true)]);
}

async fn partitions_domains_and_sequences_are_followed(fixture: Fixture) {
    fixture.database.execute(include_str!("relations/postgres.sql"));
    let visits = relation(&fixture, "Sales.visits").await;
    assert_eq!((visits.kind, visits.in_default_schema), (RelationKind::PartitionedTable, false));
    let partitions: Vec<_> = visits.partitions.iter().map(ToString::to_string).collect();
    assert_eq!(partitions, ["Sales.earliest", "Sales.early"]);
    assert!(visits.estimated_rows.unwrap().abs_diff(5000) < 4000, "{:?}", visits.estimated_rows);
    assert_eq!(visits.comment.as_deref(), Some("Who came"));

    let notes = relation(&fixture, "notes").await;
    assert_eq!(notes.foreign_keys.len(), 1);
    assert!(notes.unique_keys.is_empty());
    let column = |name| notes.column(name).unwrap();
    let assigned = |sequence: &str, always| Source::Assigned {
        sequence: Some(sequence.to_owned()),
        may_use: true,
        always,
    };
    assert_eq!(column("id").source, assigned("public.notes_id_seq", true));
    assert_eq!(column("ticket").source, assigned(r#""Sales".tickets"#, false));
    assert!(matches!(column("label").source, Source::Default(_)));
    let code = column("code");
    assert_eq!(code.column_type, Text { max_length: Some(4), padded: false });
    assert!(!code.nullable && matches!(code.source, Source::Default(_)));
    assert!(relation(&fixture, "empty").await.unreadable.is_some());
    let error = fixture.pool.relation("visits", later()).await.unwrap_err().to_string();
    assert!(error.ends_with(r#"did you mean "Sales.visits"?"#), "{error}");
}

#[test]
fn the_driver_follows_from_the_dsn() {
    let file = Database::sqlite().dsn();
    let driver =
        |dsn: &str| Drivers::built_in().dialect_of(&Dsn::new(dsn)).map(|dialect| dialect.name);
    for (dsn, expected) in [
        ("postgresql://app:p@tcp(x@db/shop", "postgres"),
        ("sslmode=require dbname=shop password='a@/b'", "postgres"),
        ("mariadb://app@db/shop", "mysql"),
        ("app:host=x@tcp(db)/shop?user=1", "mysql"),
        ("app@/shop", "mysql"),
        (&file, "sqlite"),
        (&format!("sqlite://{file}?mode=ro"), "sqlite"),
    ] {
        assert_eq!(driver(dsn), Ok(expected), "{dsn}");
    }
    for dsn in
        ["", ":memory:", "app:hunter2@db/shop", "oracle://app:hunter2@db", "sqlite:hunter2.db"]
    {
        assert!(!driver(dsn).unwrap_err().to_string().contains("hunter2"));
    }
}
