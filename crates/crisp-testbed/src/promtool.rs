//! The real promtool.

use std::ffi::OsStr;
use std::path::PathBuf;

use rustix::process::Signal;

use crate::packages;
use crate::process::{self, Output, Process};

/// Prometheus' checker of metrics and rules.
#[derive(Debug, Clone)]
pub struct Promtool {
    program: PathBuf,
}

impl Promtool {
    /// `None` skips the calling test.
    pub fn new() -> Option<Self> {
        Some(Self { program: packages::PROMETHEUS.bin()?.join("promtool") })
    }

    /// Runs a command that may fail: `promtool.try_run(["check", "metrics"], text)`.
    #[track_caller]
    pub fn try_run(&self, args: impl IntoIterator<Item: AsRef<OsStr>>, stdin: &str) -> Output {
        Process::start(process::command(&self.program).args(args), stdin, Signal::KILL).wait()
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn run(&self, args: impl IntoIterator<Item: AsRef<OsStr>>, stdin: &str) -> String {
        let output = self.try_run(args, stdin);
        assert!(output.success(), "promtool failed:\n{}{}", output.stdout, output.stderr);
        output.stdout
    }
}
