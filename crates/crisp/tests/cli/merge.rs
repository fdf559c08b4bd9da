//! `crisp merge`. The engine's own tests have the rules of a merge.

mod crossplane;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crisp_api::document;
use crisp_testbed::{Database, Output, Process};
use serde_json::{Value, json};

use crate::support::CRISP;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/merge");
const DSN: &str = "ACCOUNTS_DB_DSN";

/// One folder of `examples/merge`.
struct Example(PathBuf);

impl Example {
    fn named(name: &str) -> Self {
        Self(Path::new(EXAMPLES).join(name))
    }

    fn all() -> Vec<Self> {
        let sets = ["cluster", "namespaced"].map(|set| fs::read_dir(Self::named(set).0).unwrap());
        let all: Vec<_> = sets.into_iter().flatten().map(|it| Self(it.unwrap().path())).collect();
        assert_eq!(all.len(), 8);
        all
    }

    fn path(&self, file: &str) -> String {
        self.0.join(file).to_str().unwrap().to_owned()
    }

    fn objects(&self, file: &str) -> Vec<Value> {
        objects(&fs::read_to_string(self.path(file)).unwrap())
    }

    /// Those of `crisp`, with no sources.
    fn args(&self) -> Vec<String> {
        let flag = |name| format!("--{name}={}", self.path(&format!("{name}.yaml")));
        vec!["merge".to_owned(), flag("composite"), flag("composition")]
    }

    fn run(&self, flags: &[&str], env: &[(&str, &str)]) -> Output {
        let args = self.args();
        let sources = ["--resources", &self.path("required-resources.yaml")];
        Process::run(
            CRISP,
            args.iter().map(String::as_str).chain(sources).chain(flags.iter().copied()),
            env,
        )
    }

    fn run_with_rows(&self, dsn: &str) -> Output {
        self.run(&["--projection-dir", &format!("{EXAMPLES}/tenants")], &[(DSN, dsn)])
    }
}

fn objects(text: &str) -> Vec<Value> {
    document::read_objects(text.as_bytes()).unwrap().iter().map(document::Node::to_value).collect()
}

/// The example's table, where acme's row is not the one in the example's files.
fn accounts() -> Database {
    let database = Database::sqlite();
    database.execute(&fs::read_to_string(format!("{EXAMPLES}/tenants/schema.sql")).unwrap());
    database.execute("update tenants set seats = 41 where name = 'acme'");
    database
}

#[track_caller]
fn fails(output: &Output, code: i32, said: &str) {
    assert!(output.stderr.contains(said) && output.stdout.is_empty(), "{said}: {output:?}");
    assert_eq!(output.status.code(), Some(code), "{output:?}");
}

#[test]
fn each_example_gives_its_target() {
    for example in Example::all() {
        for format in ["-oyaml", "-ojson"] {
            let output = example.run(&[format, "--explain"], &[]);
            assert_eq!(objects(&output.stdout), example.objects("target.yaml"), "{output:?}");
            assert!(output.success() && !output.stderr.contains("warning"), "{output:?}");
            assert!(["change-me", "-one"].iter().all(|secret| !output.stderr.contains(secret)));
        }
    }
}

#[test]
fn the_manual_shows_what_is_printed() {
    let output = Example::named("cluster/configmaps").run(&["--explain"], &[]);
    let manual = include_str!("../../../../docs/merge.md");
    assert!(output.success() && manual.contains(&output.stderr), "{output:?}");
}

#[test]
fn a_row_comes_from_its_database_and_a_failure_there_is_not_a_missing_row() {
    let (example, database) = (Example::named("cluster/tenant"), accounts());
    let output = example.run_with_rows(&database.dsn());
    let data =
        json!({"audit": "true", "name": "acme", "plan": "gold", "seats": "41", "support": "forum"});
    assert_eq!(objects(&output.stdout).first().map(|it| &it["data"]), Some(&data), "{output:?}");
    database.execute("update tenants set name = 'acme_eu' where name = 'acme'");
    let input = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/merge/by_key.yaml");
    let (composite, projections) = (example.path("composite.yaml"), format!("{EXAMPLES}/tenants"));
    let flags = ["--composite", &composite, "--projection-dir", &projections];
    let args = ["merge", "--input", input].into_iter().chain(flags);
    fails(&Process::run(CRISP, args, &[(DSN, &database.dsn())]), 1, "named \"acme-eu--l5fl\"");
    database.execute("delete from tenants");
    fails(&example.run_with_rows(&database.dsn()), 1, "Tenant \"acme\" is not found");
    database.execute("drop table tenants");
    fails(&example.run_with_rows(&database.dsn()), 1, "cannot be read");
    let folder = tempfile::tempdir().unwrap();
    let mistyped = folder.path().join("acounts.db");
    fails(&example.run_with_rows(mistyped.to_str().unwrap()), 1, "file does not exist");
    assert!(!mistyped.exists());
    fails(&example.run_with_rows(""), 1, DSN);
    assert!(Example::named("cluster/secrets").run_with_rows("").success());
}

#[test]
fn sources_come_from_directories_and_standard_input_and_a_closed_pipe_is_quiet() {
    let (example, folder) = (Example::named("cluster/configmaps"), tempfile::tempdir().unwrap());
    let [base, environment] = example.objects("required-resources.yaml").try_into().unwrap();
    fs::create_dir(folder.path().join("inner")).unwrap();
    for name in ["inner/base.json", "._base.yaml", "base.txt"] {
        fs::write(folder.path().join(name), base.to_string()).unwrap();
    }
    let mut command = Command::new(CRISP);
    command.args(example.args()).args(["--resources", "-", "--resources"]).arg(folder.path());
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [environment]});
    child.stdin.take().unwrap().write_all(list.to_string().as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.success() && said.lines().count() == 1 && said.contains("2 of 3"),
        "{said}"
    );
}

#[test]
fn a_fatal_merge_exits_1_and_a_wrong_call_2() {
    let example = Example::named("cluster/secrets");
    fails(
        &Process::run(CRISP, example.args(), &[]),
        1,
        "composition.yaml: line 21: step \"merge\"",
    );
    let (resources, copy) = (example.path("required-resources.yaml"), tempfile::tempdir().unwrap());
    let [once, twice] =
        [&[][..], &["--resources", &resources]].map(|flags| example.run(flags, &[]));
    assert_eq!((twice.status, twice.stdout), (once.status, once.stdout));
    let again = copy.path().join("again.yaml").display().to_string();
    std::fs::copy(resources, &again).unwrap();
    for (flags, said) in [
        (&["--resources=no\nwhere"][..], r"no\nwhere: cannot be read"),
        (&["--resources", &again], "duplicate"),
        (&["--resources=-", "--resources=-"], "only once"),
        (&["--step=marge"], "did you mean \"merge\""),
        (&["--input=x"], "cannot be used with"),
        (&["--projection-dir", &example.path("")], "holds no projection"),
    ] {
        fails(&example.run(flags, &[]), 2, said);
    }
    fails(&Process::run(CRISP, ["merge", "--composite=x"], &[]), 2, "--input");
    assert!(
        Process::run(CRISP, ["merge", "--help"], &[]).stdout.contains("Examples:\n  crisp merge")
    );
}
