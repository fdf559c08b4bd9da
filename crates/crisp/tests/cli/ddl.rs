//! `crisp ddl`, with its output given to each database's own client.

use std::fs;

use crisp_testbed::{Database, MariaDb, MySql, Output, Postgres, Process, wait_until};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{CRISP, Serve};

const NOTES: &str = "/apis/data.crisp.local/v1/notes";

struct Site {
    database: Database,
    folder: TempDir,
}

impl Site {
    /// Two tables, of which one has a name that tries to end every kind of quote.
    fn new(database: Database) -> Self {
        let (id, odd) = match database.driver() {
            "postgres" => ("serial", r#""Odd $crisp$ {kind} :p0 '\ ""x""""#),
            "mysql" => ("integer auto_increment", r"`Odd {kind} :p0 '\ ``x`"),
            _ => ("integer", r#""Odd {kind} :p0 '\ ""x""""#),
        };
        database.execute(&format!(
            "create table notes (id {id} primary key, body varchar(20), api_token varchar(20));
             create table {odd} (id integer primary key); insert into notes (body) values ('first')"
        ));
        let site = Self { database, folder: tempfile::tempdir().unwrap() };
        assert!(site.crisp("init", &["--journal", "--writable", "-o"], "").success());
        site
    }

    /// `file` is one of the projections, or empty for all.
    fn crisp(&self, command: &str, flags: &[&str], file: &str) -> Output {
        self.crisp_with(&self.database.dsn(), command, flags, file)
    }

    fn crisp_with(&self, dsn: &str, command: &str, flags: &[&str], file: &str) -> Output {
        let path = self.folder.path().join(file);
        let args = [&[command, "--dsn-env", "DSN"], flags, &[path.to_str().unwrap()]].concat();
        Process::run(CRISP, args, &[("DSN", dsn)])
    }

    fn ddl(&self, flags: &[&str], file: &str) -> String {
        let output = self.crisp("ddl", flags, file);
        assert!(output.success(), "{output:?}");
        output.stdout
    }

    fn serve(&self, dsn: &str) -> Serve {
        Serve::new(self.folder.path()).dsn("DB_DSN", dsn)
    }

    /// The name of each table, index, sequence, view, function and trigger.
    fn catalogue(&self) -> Vec<Vec<String>> {
        self.database.query(match self.database.driver() {
            "postgres" => include_str!("ddl/postgres_objects.sql"),
            "mysql" => include_str!("ddl/mysql_objects.sql"),
            _ => "select name from sqlite_schema order by 1",
        })
    }
}

fn it_installs_twice_and_leaves_no_trace(database: Database) {
    let site = Site::new(database);
    let (before, script) = (site.catalogue(), site.ddl(&[], ""));
    assert_eq!(site.catalogue(), before);
    let early = site.serve(&site.database.dsn()).standalone();
    early.process.wait_for_line(&["not installed", "crisp ddl --dsn"]);
    early.process.terminate();

    // A removal that is older than another kind leaves that kind's tables alone.
    let outdated = site.ddl(&["--drop"], "notes.yaml");
    site.database.execute(&script);
    let refusal = site.database.try_query(&outdated).err();
    assert_eq!(
        refusal.is_some_and(|it| it.contains("another kind")),
        site.database.driver() == "sqlite"
    );
    assert_eq!(site.database.query("select count(*) from crisp_kinds"), [["1"]]);

    site.database.execute(&script);
    site.database.execute("insert into notes (body) values ('with crisp away')");
    let server = site.serve(&site.database.dsn()).standalone();
    let listed = server.client.get(NOTES).json();
    assert_eq!(listed["items"].as_array().unwrap().len(), 2, "{listed}");
    site.database.execute(&script);
    site.database.execute(&site.ddl(&[], ""));
    assert_eq!(server.client.get(NOTES).json(), listed);
    assert!(!server.process.terminate().stderr.contains("crisp ddl"));

    site.database.execute(&site.ddl(&["--drop"], "notes.yaml"));
    assert_eq!(site.database.query("select count(*) from crisp_kinds"), [["1"]]);
    let removal = site.ddl(&["--drop"], "");
    site.database.execute(&removal.repeat(2));
    assert_eq!(site.catalogue(), before);
    site.database.execute("delete from notes");
}

fn the_grants_of_a_role_are_enough(database: Database) {
    let site = Site::new(database);
    let (role, dsn) = (format!("{}_crisp", site.database.name()), site.database.dsn());
    let (scheme, create) = match site.database.driver() {
        "postgres" => ("postgres://", format!("create role {role} login password 'pw'")),
        _ => ("", format!("create user {role} identified by 'pw'")),
    };
    let misses_the_role = || site.crisp("ddl", &["--role", &role], "").stderr.contains("no role");
    assert!(misses_the_role());
    site.database.execute(&format!("{create}; {}", site.ddl(&["--role", &role], "")));
    assert!(!misses_the_role());
    let dsn = format!("{scheme}{role}:pw@{}", dsn.rsplit_once('@').unwrap().1);
    let server = site.serve(&dsn).standalone();
    let client = &server.client;
    let mut watch = client.request("GET", &format!("{NOTES}?watch=true")).lines();
    assert_eq!(watch.status, 200, "{}", server.process.stderr());
    let mut expect = |kind: &str| assert_eq!(watch.next_json()["type"], kind);
    expect("ADDED");

    let metadata = json!({"generateName": "n", "labels": {"a": "b"}});
    let note = json!({"apiVersion": "data.crisp.local/v1", "kind": "Note", "metadata": metadata});
    assert_eq!(client.request("POST", NOTES).json(&note).send().status, 201);
    expect("ADDED");
    let patch = client.request("PATCH", &format!("{NOTES}/2"));
    let patch = patch.header("content-type", "application/merge-patch+json");
    let patched = patch.body(r#"{"spec": {"body": "second"}}"#).send();
    assert_eq!(patched.status, 200, "{patched:?} {}", server.process.stderr());
    expect("MODIFIED");
    assert_eq!(client.request("DELETE", &format!("{NOTES}/2")).send().status, 200);
    expect("DELETED");
    assert!(!site.ddl(&["--role", &role], "").contains("api_token"));

    // A table that the role may not read is not taken for one that is missing.
    site.database.execute(&format!("revoke select on crisp_kinds from {role}"));
    let again = site.crisp_with(&dsn, "ddl", &[], "notes.yaml");
    assert_eq!(
        again.stderr.contains("may read crisp_kinds"),
        site.database.driver() == "mysql",
        "{again:?}"
    );
    let removal = site.crisp_with(&dsn, "ddl", &["--drop"], "notes.yaml");
    site.database.execute(&removal.stdout);
    assert_eq!(site.database.query("select count(*) from crisp_kinds"), [["1"]]);
}

#[test]
fn ddl_works_on_postgres() {
    let Some(postgres) = Postgres::shared() else { return };
    it_installs_twice_and_leaves_no_trace(postgres.database());
    the_grants_of_a_role_are_enough(postgres.database());
}

#[test]
fn ddl_works_on_mysql() {
    let Some(mysql) = MySql::shared() else { return };
    it_installs_twice_and_leaves_no_trace(mysql.database());
    the_grants_of_a_role_are_enough(mysql.database());
}

#[test]
fn ddl_works_on_mariadb() {
    let Some(mariadb) = MariaDb::shared() else { return };
    it_installs_twice_and_leaves_no_trace(mariadb.database());
    the_grants_of_a_role_are_enough(mariadb.database());
}

#[test]
fn ddl_works_on_sqlite() {
    it_installs_twice_and_leaves_no_trace(Database::sqlite());
}

#[test]
fn the_removal_is_whole_although_one_table_is_gone() {
    let Some(postgres) = Postgres::shared() else { return };
    let site = Site::new(postgres.database());
    site.database.execute(&site.ddl(&[], ""));
    site.database.execute("drop table notes");
    site.database.execute(&site.ddl(&["--drop"], ""));
    assert!(!site.catalogue().concat().iter().any(|name| name.contains("crisp_")));
}

#[test]
fn a_removal_that_cannot_have_the_tables_lock_leaves_the_journal_whole() {
    let Some(postgres) = Postgres::shared() else { return };
    let site = Site::new(postgres.database());
    site.database.execute(&site.ddl(&[], ""));
    let (database, removal) =
        (&site.database, site.ddl(&["--drop"], "").replace("'10s'", "'50ms'"));
    let reader =
        "from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
    std::thread::scope(|scope| {
        scope.spawn(|| database.try_query("select pg_sleep(100) from notes"));
        wait_until("the reader", || database.query(&format!("select pid {reader}")).pop());
        let refusal = database.try_query(&removal).unwrap_err();
        database.execute(&format!("select pg_cancel_backend(pid) {reader}"));
        assert!(refusal.contains("lock timeout"), "{refusal}");
    });
    database.execute("insert into notes (body) values ('still journalled')");
    assert_eq!(database.query("select count(*) from crisp_entries"), [["1"]]);
}

#[test]
fn sqlite_warns_of_every_index_by_which_replace_displaces_another_row() {
    let site = Site::new(Database::sqlite());
    site.database.execute(
        "create table folded (id text collate nocase primary key); create table exact (id text primary key);
         create table derived (id integer primary key, mail text); create unique index m on derived (lower(mail))",
    );
    assert!(site.crisp("init", &["--journal", "-o"], "").success());
    let report = site.crisp("ddl", &[], "").stderr;
    let is_named = |table| report.contains(&format!("warning: {table}"));
    assert_eq!(["folded", "derived", "exact", "notes"].map(is_named), [true, true, false, false]);
}

#[test]
fn a_fault_prints_its_place_and_no_sql() {
    let site = Site::new(Database::sqlite());
    let file = site.folder.path().join("notes.yaml");
    let text = fs::read_to_string(&file).unwrap();
    for (flags, from, to, cause) in [
        (&["--role", "r"][..], "", "", "has no roles"),
        (&[], "journal: true", "journal: false", "set table.journal"),
        (&[], "driver: sqlite", "driver: mysql", "spec.dataSource.driver: is mysql"),
        (&[], "journal: true", "jornal: true", "notes.yaml"),
    ] {
        fs::write(&file, text.replace(from, to)).unwrap();
        let output = site.crisp("ddl", flags, "notes.yaml");
        assert!(output.stdout.is_empty() && output.stderr.contains(cause), "{output:?}");
        assert_eq!(output.status.code(), Some(if flags.is_empty() { 1 } else { 2 }), "{cause}");
    }
}
