//! Skips that nobody can overlook.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::{env, thread};

/// Announces that the calling test is skipped, and adds it to the list that `scripts/test` prints.
pub(crate) fn announce(reason: &str) {
    let test = thread::current().name().unwrap_or("a test").to_owned();
    // libtest captures `eprintln!`, but not the handle.
    let _ = io::stderr().write_all(format!("\nSKIPPED {test}: {reason}\n").as_bytes());
    if let Some(list) = env::var_os("CRISP_TESTBED_SKIPS") {
        let line = format!("{}\t{test}\n", reason.replace(['\n', '\t'], " "));
        let file = OpenOptions::new().create(true).append(true).open(list);
        file.and_then(|mut file| file.write_all(line.as_bytes()))
            .expect("append to the file that CRISP_TESTBED_SKIPS names");
    }
}

pub(crate) fn announce_or_fail_in_ci(reason: &str) {
    let in_ci = env::var("CI").is_ok_and(|ci| ci.eq_ignore_ascii_case("true") || ci == "1");
    assert!(!in_ci, "CI is set, so this test cannot be skipped: {reason}");
    announce(reason);
}
