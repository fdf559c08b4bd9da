//! What happens around a test, seen by running one in a process of its own.

use std::net::TcpStream;
use std::path::Path;
use std::{env, fs, thread};

use crisp_testbed::{Postgres, Process, wait_until};

/// Runs `test` again, in a child that has `AS_CHILD` set.
fn rerun(test: &str, flags: &[&str], env: &[(&str, &str)]) -> Process {
    let args = [&["--exact", test, "--test-threads=2"], flags].concat();
    Process::spawn(env::current_exe().unwrap(), args, &[env, &[("AS_CHILD", "1")]].concat())
}

fn is_child() -> bool {
    env::var_os("AS_CHILD").is_some()
}

#[test]
fn a_killed_test_leaves_no_server_and_no_folder() {
    let Some(postgres) = Postgres::shared() else { return };
    if is_child() {
        eprintln!("serving {} {}", postgres.port(), postgres.socket().display());
        loop {
            thread::park();
        }
    }
    let cache: Vec<_> = env::vars()
        .filter(|(name, _)| ["CRISP_TESTBED_CACHE", "XDG_CACHE_HOME", "HOME"].contains(&&**name))
        .collect();
    let cache: Vec<_> = cache.iter().map(|(name, value)| (&**name, &**value)).collect();
    let test = "lifecycle::a_killed_test_leaves_no_server_and_no_folder";
    let child = rerun(test, &["--nocapture"], &cache);
    let line = child.wait_for_line(&["serving"]);
    let words: Vec<&str> = line.split(' ').collect();
    let (address, folder) = (format!("127.0.0.1:{}", words[1]), Path::new(words[2]));
    assert!(TcpStream::connect(&address).is_ok() && folder.exists());

    child.kill();
    wait_until("the folder to go", || (!folder.exists()).then_some(()));
    assert!(TcpStream::connect(&address).is_err());
}

#[test]
fn a_missing_program_is_a_loud_skip_and_fails_in_ci() {
    if is_child() {
        return assert!(Postgres::shared().is_none());
    }
    let test = "lifecycle::a_missing_program_is_a_loud_skip_and_fails_in_ci";
    let folder = tempfile::tempdir().unwrap();
    let empty = folder.path().to_str().unwrap();
    let list = format!("{empty}/skips");
    let env = [("PATH", empty), ("CRISP_TESTBED_CACHE", empty), ("CRISP_TESTBED_SKIPS", &list)];

    let skipped = rerun(test, &[], &env).wait();
    assert!(skipped.success(), "{skipped:?}");
    assert!(skipped.stderr.contains(&format!("SKIPPED {test}: postgresql")), "{skipped:?}");
    let listed = fs::read_to_string(&list).unwrap();
    assert!(listed.contains("micromamba") && listed.ends_with(&format!("\t{test}\n")), "{listed}");

    let failed = rerun(test, &[], &[&env[..], &[("CI", "true")]].concat()).wait();
    assert!(!failed.success() && failed.stdout.contains("cannot be skipped"), "{failed:?}");
}

#[test]
fn terminate_lets_a_process_finish() {
    let script = "trap 'echo bye; exit 3' TERM; echo $GREETING >&2; while :; do sleep 0.1; done";
    let process = Process::spawn("sh", ["-c", script], &[("GREETING", "hello")]);
    process.wait_for_output("hello");
    let output = process.terminate();
    assert_eq!((output.status.code(), &*output.stdout), (Some(3), "bye\n"));
}

#[test]
#[should_panic(expected = "last words")]
fn waiting_on_a_dead_process_fails_with_its_output() {
    Process::spawn("sh", ["-c", "echo last words"], &[]).wait_for_output("never");
}
