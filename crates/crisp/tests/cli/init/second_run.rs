//! `crisp init` into a folder that holds projections already.

use std::collections::BTreeSet;
use std::fs;

use crisp_testbed::{Database, Output, Process};
use tempfile::TempDir;

use super::{assert_reports, init};
use crate::support::CRISP;

/// A database of one table, and what a first run wrote for it.
struct Site {
    database: Database,
    folder: TempDir,
}

impl Site {
    fn of(table: &str) -> Self {
        let site = Self { database: Database::sqlite(), folder: tempfile::tempdir().unwrap() };
        site.add(table);
        assert!(site.init(&[]).success());
        site
    }

    fn add(&self, table: &str) {
        self.database.execute(&format!("create table {table} (id integer primary key, pay int)"));
    }

    fn init(&self, flags: &[&str]) -> Output {
        let output = ["-o", self.folder.path().to_str().unwrap()];
        init(&self.database.dsn(), &[&output, flags].concat())
    }

    /// Moves `users.yaml` to `staff.yaml`, with other names and one more edit.
    fn make_staff(&self, (from, to): (&str, &str)) {
        let users = self.folder.path().join("users.yaml");
        let text = fs::read_to_string(&users).unwrap().replace("User", "Clerk");
        let text = text.replace("users.", "clerks.").replace("plural: users", "plural: clerks");
        assert!(text.contains(from), "{text}");
        fs::write(self.folder.path().join("staff.yaml"), text.replace(from, to)).unwrap();
        fs::remove_file(users).unwrap();
    }

    fn files(&self) -> usize {
        self.folder.path().read_dir().unwrap().count()
    }
}

#[test]
fn nothing_is_written_while_a_faulty_file_may_serve_any_table() {
    for fault in [("columns:", "colums:"), ("columns:", "columns: [")] {
        let site = Site::of("users");
        site.make_staff(fault);
        let second = site.init(&[]);
        assert!(!second.success() && second.stderr.contains("staff.yaml:"), "{second:?}");
        assert_eq!(site.files(), 1);
    }
}

#[test]
fn a_table_is_known_by_its_name_in_another_case() {
    let site = Site::of("users");
    site.make_staff(("name: users", "name: USERS"));
    assert_reports(&site.init(&[]).stderr, &["users: "]);
    assert_eq!(site.files(), 1);
}

#[test]
fn a_new_table_takes_no_name_from_a_kind_that_is_served() {
    for (first, second) in [("todo", "todo_list"), ("todo_list", "todo")] {
        let site = Site::of(first);
        site.add(second);
        assert!(site.init(&[]).success());
        let checked = Process::run(CRISP, ["validate", site.folder.path().to_str().unwrap()], &[]);
        assert!(checked.success(), "{checked:?}");
    }
}

#[test]
fn a_table_whose_file_is_another_groups_is_not_served() {
    let second = Site::of("users").init(&["--group", "other.example.com"]);
    assert!(!second.success() && second.stderr.contains("use another -o"), "{second:?}");
}

#[test]
fn a_dash_is_standard_output() {
    let printed = init(&Site::of("users").database.dsn(), &["-o", "-"]);
    assert!(printed.success() && printed.stdout.contains("plural: users"), "{printed:?}");
}

#[test]
fn a_second_run_serves_no_table_twice_when_a_new_one_wants_its_name() {
    let Some(postgres) = crisp_testbed::Postgres::shared() else { return };
    for form in [&[][..], &["--expand"]] {
        let (database, folder) = (postgres.database(), tempfile::tempdir().unwrap());
        let flags = [&["-o", folder.path().to_str().unwrap()], form].concat();
        database.execute("create schema archive; create table archive.users (id int primary key)");
        assert!(init(&database.dsn(), &flags).success());
        fs::rename(folder.path().join("users.yaml"), folder.path().join("old.yaml")).unwrap();

        database.execute(
            "create table users (id int primary key); \
             create table notes (id int primary key, user_id int references users)",
        );
        let second = init(&database.dsn(), &flags);
        assert!(second.success(), "{second:?}");
        assert_reports(&second.stderr, &["archive.users: ", "users: "]);
        let notes = fs::read_to_string(folder.path().join("notes.yaml")).unwrap();
        assert!(!notes.contains("kind: User") && !notes.contains("userRef"), "{notes}");
        let files = folder.path().read_dir().unwrap().map(|it| it.unwrap().file_name());
        assert_eq!(BTreeSet::from_iter(files), ["notes.yaml".into(), "old.yaml".into()].into());
    }
}
