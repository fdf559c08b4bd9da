//! The command line.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use crisp_manifest::{Apply, Build, Host, Vendor, Vet};

use crate::{Registry, console, crd, ddl, demo, init, merge, serve, unregister, validate};

/// Under this name the program is `crisp serve` unless a command comes first, so that existing
/// deployments keep their arguments.
const SERVER_NAME: &str = "kube-crisp-apiserver";

const EXAMPLES: &str = "\
Examples:
  crisp demo
  crisp serve --dsn postgres://localhost/shop
  crisp validate examples/orders/sqlite
  crisp vet examples/shop
  ORDERS_DB_DSN=orders.db crisp serve --projection-dir=examples/orders/sqlite --local-dsn-from-env";

const SERVE_EXAMPLES: &str = "\
With no kubeconfig flag and outside a pod, the server runs standalone \
and writes a kubeconfig for itself.

Examples:
  crisp serve --dsn postgres://localhost/shop
  ORDERS_DB_DSN=orders.db crisp serve --projection-dir=examples/orders/sqlite --local-dsn-from-env
  crisp serve --projection-dir=projections --kubeconfig=cluster.yaml \\
      --tls-cert-file=tls.crt --tls-private-key-file=tls.key";

/// Serves SQL rows as Kubernetes custom resources
#[derive(Parser)]
#[command(name = "crisp", version, after_help = EXAMPLES)]
struct Crisp {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    Demo(demo::Args),
    Init(init::Args),
    Ddl(ddl::Args),
    /// Serve projections, standalone or behind a cluster's aggregator
    #[command(after_help = SERVE_EXAMPLES, version)]
    Serve(Box<serve::Flags>),
    Validate(validate::Args),
    Crd(crd::Args),
    Vendor(Vendor),
    Vet(Vet),
    Build(Build),
    Apply(Apply),
    Merge(merge::Args),
    #[command(hide = true)]
    Unregister(unregister::Args),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(crisp completions bash)")]
    Completions {
        shell: Shell,
    },
}

/// Serves SQL rows as Kubernetes custom resources
#[derive(Parser)]
#[command(name = SERVER_NAME, version, after_help = SERVE_EXAMPLES)]
struct ApiServer {
    #[command(flatten)]
    flags: serve::Flags,
    #[command(subcommand)]
    command: Option<ApiServerCommand>,
}

#[derive(Subcommand)]
enum ApiServerCommand {
    Validate(validate::Args),
}

/// Exits if the arguments are wrong, or ask for help.
pub(crate) fn parse(arguments: Vec<OsString>) -> Command {
    refuse_stray_dsn(&arguments);
    let program = arguments.first().and_then(|program| Path::new(program).file_stem());
    let has_command =
        || arguments.get(1).and_then(|first| first.to_str()).is_some_and(Command::has_subcommand);
    if program.is_none_or(|program| program != SERVER_NAME) || has_command() {
        return Crisp::parse_from(arguments).command;
    }
    match ApiServer::parse_from(arguments) {
        ApiServer { command: Some(ApiServerCommand::Validate(args)), .. } => {
            Command::Validate(args)
        }
        ApiServer { command: None, flags } => Command::Serve(Box::new(flags)),
    }
}

/// The usual error would quote the argument, and so its password.
fn refuse_stray_dsn(arguments: &[OsString]) {
    let texts = Vec::from_iter(arguments.iter().map(|argument| argument.to_string_lossy()));
    // Their arguments may be URLs and image references.
    if texts.get(1).is_some_and(|first| ["vendor", "vet", "build", "apply"].contains(&&**first)) {
        return;
    }
    let holds_password = |text: &str| {
        let has_user_info = text.rsplit_once('@').is_some_and(|(user, _)| user.contains(':'))
            && ["://", "@tcp(", "@unix(", "@/"].iter().any(|mark| text.contains(mark));
        (has_user_info || text.to_lowercase().contains("password="))
            && !text.starts_with('-')
            && !Path::new(text).exists()
    };
    let is_stray = |pair: &[Cow<str>]| {
        !["--dsn", "--dsn-env"].contains(&&*pair[0]) && holds_password(&pair[1])
    };
    if let Some(index) = texts.windows(2).position(is_stray) {
        let message = format!(
            "argument {} looks like a DSN, or a part of one; give a DSN to --dsn, in quotes\n",
            index + 1
        );
        clap::Error::raw(clap::error::ErrorKind::UnknownArgument, message).exit();
    }
}

impl Command {
    pub(crate) fn run(self, registry: &Registry) -> ExitCode {
        let host = || Host::of_process(registry.capabilities());
        match self {
            Self::Demo(args) => demo::run(&args, registry),
            Self::Init(args) => init::run(&args, registry),
            Self::Ddl(args) => ddl::run(&args, registry),
            Self::Serve(flags) => serve::run(&flags, registry),
            Self::Validate(args) => validate::run(&args, &registry.capabilities()),
            Self::Crd(_) => crd::run(&registry.capabilities()),
            Self::Merge(args) => merge::run(&args, registry),
            Self::Vendor(command) => command.run(&mut host()).into(),
            Self::Vet(command) => command.run(&mut host()).into(),
            Self::Build(command) => command.run(&mut host()).into(),
            Self::Apply(command) => command.run(&mut host()).into(),
            Self::Unregister(args) => unregister::run(&args),
            Self::Completions { shell } => completions(shell),
        }
    }
}

fn completions(shell: Shell) -> ExitCode {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Crisp::command(), "crisp", &mut script);
    console::finish_with(script)
}
