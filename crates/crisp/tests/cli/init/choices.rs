//! What `crisp init` writes and leaves out, and how it fails.

use std::fs;

use crisp_testbed::{Database, Postgres, Process};

use super::{API, assert_reports, init, objects, serve_dsn};
use crate::support::{CRISP, Serve, install_journal};

fn shop() -> Database {
    let database = Database::sqlite();
    database.execute(include_str!("shop.sql"));
    database
}

fn plurals(manifests: &str) -> Vec<&str> {
    manifests.lines().filter_map(|line| line.strip_prefix("    plural: ")).collect()
}

#[test]
fn it_writes_the_projection_that_the_manual_shows() {
    let manual = include_str!("../../../../../docs/init.md");
    let shown = manual.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0;
    let output = init(&shop().dsn(), &["--namespace-column", "tenant", "--writable"]);
    assert!(output.success(), "{}", output.stderr);
    assert_eq!(plurals(&output.stdout), ["invoicelines", "customers", "orders", "visits"]);
    assert_eq!(output.stdout.split("---\n").nth(2), Some(shown));
    assert_reports(
        &output.stderr,
        &[
            "invitations: its key \"token\" looks like a credential",
            "schema_migrations: it holds a framework's migrations",
            "totals: a view has no key",
            "column password_hash of customers: it looks like a credential",
            "column invitation of visits: it looks like a credential",
            "column   of visits: its name is blank",
            "create of customers: a new row needs the column \"password_hash\"",
            "delete of orders: a foreign key cascades",
        ],
    );
}

#[test]
fn a_foreign_key_that_can_cross_namespaces_earns_a_warning() {
    let database = Database::sqlite();
    database.execute(
        "create table a (id integer primary key, team text not null, unique (team, id));
         create table loose (id integer primary key, team text not null, a integer references a);
         create table tight (id integer primary key, team text not null, a integer,
                             foreign key (team, a) references a (team, id))",
    );
    let report = init(&database.dsn(), &["--namespace-column=team", "--writable"]).stderr;
    assert!(report.contains("loose lets a write point") && !report.contains("tight"), "{report}");
}

#[test]
fn a_plural_that_kubernetes_has_earns_a_warning() {
    let database = Database::sqlite();
    database.execute(
        "create table event (id integer primary key); create table notes (id integer primary key)",
    );
    let report = init(&database.dsn(), &[]).stderr;
    assert!(
        report.contains("ask for events.data.crisp.local") && !report.contains("notes"),
        "{report}"
    );
}

#[test]
fn a_view_that_is_named_gets_a_projection_to_complete() {
    let (database, folder) = (shop(), tempfile::tempdir().unwrap());
    let report = init(&database.dsn(), &["--table=totals"]).stderr;
    let outline = &report[report.find("# To start").unwrap()..report.find("error: ").unwrap()];
    fs::write(folder.path().join("totals.yaml"), outline.replace("KEY_COLUMN", "total")).unwrap();
    let server = Serve::new(folder.path()).dsn("DB_DSN", &database.dsn()).standalone();
    assert_eq!(server.client.get(&format!("{API}/totals")).status, 200);
}

#[test]
fn vet_names_a_tables_kind_as_unchecked_until_its_schema_is_vendored() {
    let (database, folder) = (shop(), tempfile::tempdir().unwrap());
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        path.to_str().unwrap().to_owned()
    };
    let short = write("short.yaml", &init(&database.dsn(), &["--journal"]).stdout);
    let expanded = write("expanded.yaml", &init(&database.dsn(), &["--expand"]).stdout);
    let order =
        "{apiVersion: data.crisp.local/v1, kind: Order, metadata: {name: a}, spec: {totl: 1}}";
    let (order, root) = (write("order.yaml", order), folder.path().to_str().unwrap());
    let vet = || Process::run(CRISP, ["vet", &order, "--crds", &short, "--root", root], &[]);
    let before = vet();
    let note = "Order.data.crisp.local v1 is unchecked: its schema comes from a table";
    assert!(before.success() && before.stderr.contains(note), "{before:?}");
    assert!(
        Process::run(CRISP, ["vendor", "crds", "-f", &expanded, "--root", root], &[]).success()
    );
    let after = vet();
    assert!(
        after.stdout.contains("unknown field \"spec.totl\"") && after.stderr.is_empty(),
        "{after:?}"
    );
}

#[test]
fn an_exact_name_brings_a_table_back_and_a_pattern_does_not() {
    let dsn = shop().dsn();
    assert_eq!(
        plurals(&init(&dsn, &["--table", "inv*", "--table", "*_m*"]).stdout),
        ["invoicelines"]
    );
    let output =
        init(&dsn, &["--table=invitations", "--table=schema_migrations", "--secret=shop/main"]);
    assert_eq!(plurals(&output.stdout), ["invitations", "schemamigrations"]);
    assert!(output.stdout.contains("columns: [token, email]\n"), "{}", output.stdout);
    assert!(output.stdout.contains("secretRef: {name: main, namespace: shop}"));
    assert!(
        output.stderr.contains("warning: invitations shows its key \"token\""),
        "{}",
        output.stderr
    );
}

#[test]
fn its_files_validate_and_are_never_overwritten() {
    let (dsn, folder) = (shop().dsn(), tempfile::tempdir().unwrap());
    let projections = folder.path().join("new/projections");
    let flags = ["-o", projections.to_str().unwrap(), "--group", "shop.example.com", "--journal"];
    assert!(init(&dsn, &flags).success());
    let report = Process::run(CRISP, ["validate", flags[1]], &[]).stdout;
    assert!(
        report.contains("(orders.shop.example.com/v1)")
            && report.ends_with("4 projection(s) validated\n"),
        "{report}"
    );

    assert!(fs::read_to_string(projections.join("orders.yaml")).unwrap().contains("journal: true"));

    fs::write(projections.join("orders.yaml"), "edited").unwrap();
    fs::remove_file(projections.join("visits.yaml")).unwrap();
    let again = init(&dsn, &flags);
    assert!(again.success() && again.stderr.contains("orders.yaml exists"), "{}", again.stderr);
    assert_eq!(fs::read_to_string(projections.join("orders.yaml")).unwrap(), "edited");
    assert_eq!(fs::read_dir(projections).unwrap().count(), 4);
}

#[test]
fn a_mistake_is_named_with_its_remedy() {
    let (dsn, empty) = (shop().dsn(), Database::sqlite().dsn());
    let missing = format!("{dsn}.missing");
    for (dsn, flag, status, expected) in [
        (dsn.as_str(), "--table=ordrs", 1, "matches no table or view; did you mean \"orders\"?"),
        (&dsn, "--table=totals", 1, "gives table.keyColumns"),
        (&dsn, "--namespace-column=team", 1, "no table has the column \"team\""),
        (&dsn, "--group=apps", 2, "--group: the group \"apps\" is reserved"),
        (&dsn, &format!("--output={dsn}"), 2, "cannot write"),
        (&empty, "--writable", 1, "the database has no table"),
        (&missing, "--writable", 2, "a SQLite file that exists"),
        (&format!("sqlite://{missing}"), "--writable", 2, "no such file"),
        ("", "--writable", 2, "is not set"),
    ] {
        let output = init(dsn, &[flag]);
        assert!(
            output.status.code() == Some(status) && output.stderr.contains(expected),
            "{output:?}"
        );
    }
    assert!(!fs::exists(missing).unwrap());
    assert_eq!(Process::run(CRISP, ["init"], &[]).status.code(), Some(2));
    assert_eq!(Serve::new("").arg("--writable").spawn().wait().status.code(), Some(2));
    assert!(Serve::new(".").arg("--dsn").arg(&dsn).refused().contains("--projection-dir"));
}

#[test]
fn it_keeps_within_the_roles_grants_and_shows_no_password() {
    let Some(postgres) = Postgres::shared() else { return };
    let database = postgres.database();
    let role = format!("clerk_{}", database.name());
    database.execute(&format!(
        "create table pay (id int primary key, grade text, salary int); create table closed (id int primary key);
         create role {role} login password 'hunter2'; grant select (id, grade), update (grade) on pay to {role}"
    ));
    let dsn = database.dsn();
    let dsn = format!("postgres://{role}:hunter2{}", &dsn[dsn.find('@').unwrap()..]);
    let output = init(&dsn, &["--writable"]);
    assert!(
        output.stdout.contains("columns: [id, grade]\n    writable: [update, status, metadata]\n"),
        "{output:?}"
    );
    assert_reports(
        &output.stderr,
        &[
            "closed: the database role may not read it",
            "column salary of pay",
            "delete of pay: the database role lacks DELETE",
        ],
    );
    let refused = init(&dsn.replace("hunter2", "hunter22"), &[]);
    assert!(refused.stderr.contains("cannot connect to the database"), "{refused:?}");
    assert!(!format!("{output:?} {refused:?}").contains("hunter2"));
}

on_every_database!(the_journals_own_tables_are_passed_over_in_silence);

fn the_journals_own_tables_are_passed_over_in_silence(database: &Database) {
    database.execute("create table crisp_packets (id int primary key)");
    let folder = tempfile::tempdir().unwrap();
    assert!(init(&database.dsn(), &["--journal", "-o", folder.path().to_str().unwrap()]).success());
    install_journal(database, folder.path());
    let again = init(&database.dsn(), &["--journal", "--table=*"]);
    assert_eq!(plurals(&again.stdout), ["crisppackets"]);
    assert!(!again.stderr.contains("left out"), "{}", again.stderr);
    let server = serve_dsn(database, &["--journal"]);
    assert_eq!(Vec::from_iter(objects(&server, 1).keys()), ["crisppackets"]);
    assert!(!server.process.stderr().contains("left out"), "{}", server.process.stderr());
}

#[test]
fn a_table_that_can_have_no_journal_is_served_without() {
    let Some(database) = Postgres::shared().map(Postgres::database) else { return };
    database.execute(
        "create table notes (id int primary key); create table ratios (id float8 primary key);
         create materialized view seen as select id from notes; create unique index on seen (id)",
    );
    let output = init(&database.dsn(), &["--journal"]);
    assert_eq!(plurals(&output.stdout), ["notes", "ratios", "seens"], "{output:?}");
    assert_eq!(output.stdout.matches("journal: true").count(), 1);
    assert_reports(&output.stderr, &["the journal of ratios: ", "the journal of seen: "]);
}

on_every_database!(a_journal_for_an_older_key_gives_the_command_that_mends_it);

fn a_journal_for_an_older_key_gives_the_command_that_mends_it(database: &Database) {
    database.execute(
        "create table notes (id int primary key, code int not null unique); insert into notes values (1, 7)",
    );
    let folder = tempfile::tempdir().unwrap();
    let (file, text) =
        (folder.path().join("notes.yaml"), init(&database.dsn(), &["--journal"]).stdout);
    fs::write(&file, &text).unwrap();
    install_journal(database, &file);
    fs::write(&file, text.replace("journal: true", "journal: true\n    keyColumns: [code]"))
        .unwrap();
    let serve = Serve::new(folder.path()).dsn("DB_DSN", &database.dsn());
    serve.standalone().process.wait_for_line(&["another table, key or format", "crisp ddl --dsn"]);
    install_journal(database, &file);
    assert_eq!(objects(&serve.standalone(), 1)["notes"][0]["metadata"]["name"], "7");
}
