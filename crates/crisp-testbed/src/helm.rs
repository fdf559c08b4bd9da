//! The real Helm.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use rustix::process::Signal;

use crate::process::{self, Output, Process};
use crate::{janitor, packages};

/// Helm with at most one kubeconfig, and none of the developer's settings.
#[derive(Debug, Clone)]
pub struct Helm {
    program: PathBuf,
    kubeconfig: PathBuf,
    home: PathBuf,
}

impl Helm {
    pub fn new(kubeconfig: impl AsRef<Path>) -> Option<Self> {
        Some(Self {
            program: packages::HELM.bin()?.join("helm"),
            kubeconfig: kubeconfig.as_ref().to_owned(),
            home: janitor::folder("helm"),
        })
    }

    /// For `lint` and `template`, which need no cluster.
    pub fn offline() -> Option<Self> {
        Self::new(janitor::write(&janitor::folder("kubeconfig"), "kubeconfig", ""))
    }

    /// The `helm` binary, for scripts that call it.
    pub fn program(&self) -> &Path {
        &self.program
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn run(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> String {
        let args: Vec<OsString> = args.into_iter().map(|arg| arg.as_ref().into()).collect();
        let output = self.try_run(&args);
        assert!(output.success(), "helm {args:?} failed:\n{}{}", output.stdout, output.stderr);
        output.stdout
    }

    /// Runs a command that may fail, or whose warnings matter.
    #[track_caller]
    pub fn try_run(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Output {
        self.spawn(args).wait()
    }

    /// Starts a command that waits for the test, such as one with a hook.
    pub fn spawn(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Process {
        let mut command = process::command(&self.program);
        command.args(args).env("KUBECONFIG", &self.kubeconfig).env("HOME", &self.home);
        Process::start(&mut command, "", Signal::KILL)
    }
}
