//! The command line.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Parser, Subcommand, ValueEnum};

use crate::error::Error;
use crate::kubeconfig::Connection;
use crate::output::Output;
use crate::{block_on, can_i, prune, rbac, schema, status};

const EXAMPLES: &str = "\
Examples:
  kubectl crisp status
  kubectl crisp rbac orders | kubectl apply -f -
  kubectl crisp can-i --as=ada -n shop";

/// Grants access to crisp's projections, and says why one is not served
#[derive(Parser)]
#[command(name = "kubectl-crisp", bin_name = "kubectl crisp", version, after_help = EXAMPLES)]
#[command(args_override_self = true)]
pub(crate) struct Plugin {
    #[command(flatten)]
    connection: Connection,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Rbac(rbac::Args),
    CanI(can_i::Args),
    Schema(schema::Args),
    Status(status::Args),
    Prune(prune::Args),
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum TextOrJson {
    Text,
    Json,
}

/// A boolean flag as kubectl takes it: `--flag`, `--flag=true` or `--flag=false`.
pub(crate) trait Switch {
    fn switch(self) -> Self;
}

impl Switch for Arg {
    fn switch(self) -> Self {
        self.action(ArgAction::Set)
            .num_args(0..=1)
            .require_equals(true)
            .required(false)
            .value_name("BOOL")
            .default_missing_value("true")
            .default_value("false")
            .hide_default_value(true)
            .hide_possible_values(true)
    }
}

pub(crate) fn run(arguments: Vec<OsString>, output: &mut Output) {
    match Plugin::try_parse_from(arguments) {
        Err(usage) => output.usage(&usage),
        Ok(plugin) => {
            if let Err(error) = block_on(plugin.run(output)) {
                output.failure(&error);
            }
        }
    }
}

impl Plugin {
    async fn run(&self, output: &mut Output<'_>) -> Result<(), Error> {
        let connection = &self.connection;
        match &self.command {
            Command::Rbac(args) => rbac::run(args, connection, output).await,
            Command::CanI(args) => can_i::run(args, connection, output).await,
            Command::Schema(args) => schema::run(args, connection, output).await,
            Command::Status(args) => status::run(args, connection, output).await,
            Command::Prune(args) => prune::run(args, connection, output).await,
        }
    }
}
