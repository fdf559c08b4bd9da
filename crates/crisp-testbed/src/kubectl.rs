//! The real kubectl.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use rustix::process::Signal;

use crate::process::{self, Output, Process};
use crate::{janitor, packages};

/// kubectl with one kubeconfig, a discovery cache of its own, and none of the developer's settings.
#[derive(Debug, Clone)]
pub struct Kubectl {
    program: PathBuf,
    env: Vec<(OsString, OsString)>,
    stdin: String,
}

impl Kubectl {
    pub fn new(kubeconfig: impl AsRef<Path>) -> Option<Self> {
        Some(Self::installed_in(packages::KUBECTL.bin()?, kubeconfig.as_ref()))
    }

    pub(crate) fn installed_in(bin: &Path, kubeconfig: &Path) -> Self {
        // Without its file, kubectl would turn to whatever listens on localhost:8080.
        assert!(kubeconfig.is_file(), "there is no kubeconfig at {}", kubeconfig.display());
        Self { program: bin.join("kubectl"), env: Vec::new(), stdin: String::new() }
            .env("KUBECONFIG", kubeconfig)
            .env("HOME", janitor::folder("kubectl"))
    }

    /// A copy whose commands have this variable, such as `KUBE_EDITOR`.
    #[must_use]
    pub fn env(&self, name: &str, value: impl AsRef<OsStr>) -> Self {
        let mut copy = self.clone();
        copy.env.push((name.into(), value.as_ref().into()));
        copy
    }

    /// A copy whose commands read `text`: `kubectl.stdin(yaml).run(["apply", "-f", "-"])`.
    #[must_use]
    pub fn stdin(&self, text: &str) -> Self {
        Self { stdin: text.to_owned(), ..self.clone() }
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn run(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> String {
        let args: Vec<OsString> = args.into_iter().map(|arg| arg.as_ref().into()).collect();
        let output = self.try_run(&args);
        assert!(output.success(), "kubectl {args:?} failed:\n{}{}", output.stdout, output.stderr);
        output.stdout
    }

    /// Runs a command that may fail, or whose warnings matter.
    #[track_caller]
    pub fn try_run(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Output {
        self.spawn(args).wait()
    }

    /// Starts a command that keeps running, such as `get -w`. See [`Process::wait_for_line`].
    pub fn spawn(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Process {
        let mut command = process::command(&self.program);
        Process::start(command.args(args).envs(self.env.clone()), &self.stdin, Signal::KILL)
    }
}
