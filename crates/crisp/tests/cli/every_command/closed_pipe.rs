//! A reader that has gone away, as `head` does, changes no verdict and earns no complaint.

use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use super::assert_covered;
use crate::support::{Desk, commands};

/// Each with its exit status. Those that need a cluster find none, and say so.
const CASES: [(&str, i32); 22] = [
    ("crisp demo --once", 0),
    ("crisp init --dsn desk.db", 0),
    ("crisp ddl --dsn desk.db journalled", 0),
    ("crisp serve --projection-dir nowhere --cert-dir certs --secure-port 0", 1),
    ("crisp validate examples/pagila", 0),
    ("crisp validate examples/orders/order.yaml", 1),
    ("crisp crd", 0),
    ("crisp vendor crds -f examples/cue/crds --list", 0),
    ("crisp vet examples/shop", 0),
    ("crisp build examples/shop", 0),
    ("crisp apply examples/shop --kubeconfig nowhere", 2),
    (
        "crisp merge --composite merge/composite.yaml --composition merge/composition.yaml \
         --resources merge/required-resources.yaml --explain",
        0,
    ),
    ("crisp completions zsh", 0),
    ("kubectl-crisp rbac -f examples/pagila", 0),
    ("kubectl-crisp schema -f examples/pagila", 0),
    ("kubectl-crisp can-i --kubeconfig nowhere", 2),
    ("kubectl-crisp status --kubeconfig nowhere", 2),
    ("kubectl-crisp prune --kubeconfig nowhere", 2),
    ("crisp-function-merge", 1),
    ("crisp-connector crds", 0),
    ("crisp-connector check examples/cloud-sql/database.yaml", 0),
    ("crisp-connector check nowhere", 2),
];

/// These only log, or run until they are stopped.
const NOT_PIPED: [&str; 4] = [
    "crisp unregister",
    "crisp-connector manager",
    "crisp-connector operator",
    "crisp-connector mock",
];

fn closed_pipe() -> Stdio {
    io::pipe().unwrap().1.into()
}

fn command(binaries: &Path, folder: &Path, line: &str) -> Command {
    let (program, words) = commands::split(binaries, line);
    let mut command = Command::new(program);
    command.args(words).current_dir(folder).env_clear().env("HOME", folder).env("TMPDIR", folder);
    command
}

#[test]
fn it_changes_no_status_and_adds_no_message() {
    let Some(binaries) = commands::binaries() else { return };
    assert_covered(binaries, CASES.map(|(line, _)| line).into_iter().chain(NOT_PIPED));
    let (desk, folder) = (Desk::new(), tempfile::tempdir().unwrap());
    let (folder, examples) =
        (folder.path(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples"));
    symlink(examples, folder.join("examples")).unwrap();
    symlink("examples/merge/cluster/configmaps", folder.join("merge")).unwrap();
    symlink(desk.database.dsn(), folder.join("desk.db")).unwrap();
    let command = |line| command(binaries, folder, line);
    let init = command("crisp init --dsn desk.db --journal -o journalled").output().unwrap();
    assert!(init.status.success(), "{init:?}");

    for (line, status) in CASES {
        let read = command(line).output().unwrap();
        assert_eq!(read.status.code(), Some(status), "{line}: {read:?}");
        assert!(status != 0 || !read.stdout.is_empty(), "{line} prints nothing");

        let unread = command(line).stdout(closed_pipe()).output().unwrap();
        assert_eq!(unread.status.code(), Some(status), "{line}: {unread:?}");
        let [usual, said] = [&read, &unread].map(|run| String::from_utf8_lossy(&run.stderr));
        assert!(said.lines().all(|it| usual.contains(it)), "{line} said: {said}");

        let unheard = command(line).stdout(closed_pipe()).stderr(closed_pipe()).output().unwrap();
        assert_eq!(unheard.status.code(), Some(status), "{line}, with both streams closed");
    }
}

#[test]
fn it_ends_every_help_quietly() {
    let Some(binaries) = commands::binaries() else { return };
    let folder = tempfile::tempdir().unwrap();
    for line in commands::all(binaries).iter().map(|it| format!("{} --help", it.name)) {
        let output =
            command(binaries, folder.path(), &line).stdout(closed_pipe()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
}
