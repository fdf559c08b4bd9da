//! Flags that set up a part which does not run. Each one that is set is logged.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use crisp_server::TlsVersion;

use super::Flags;

/// The flags on the command line, less those that are empty or switched off.
#[derive(Debug)]
pub(super) struct SetFlags(Vec<String>);

/// A part of the server, and what starts it.
struct Part {
    /// How the names of its flags begin.
    flags: &'static [&'static str],
    needs: &'static str,
    runs: bool,
}

pub(super) fn log(flags: &Flags, standalone: bool) {
    for Part { flags: prefixes, needs, .. } in parts(flags, standalone).filter(|part| !part.runs) {
        for name in flags.set.0.iter().filter(|name| prefixes.iter().any(|it| name.starts_with(it)))
        {
            tracing::warn!("--{name} has no effect without {needs}");
        }
    }
}

fn parts(flags: &Flags, standalone: bool) -> impl Iterator<Item = Part> {
    let (controller, in_cluster) = (&flags.controller, !standalone);
    let started_by = |needs: &'static str, prefixes| Part {
        flags: prefixes,
        needs,
        runs: flags.set.0.iter().any(|name| name == needs.trim_start_matches('-')),
    };
    [
        started_by("--audit-log-path", &["audit-log-"]),
        started_by("--audit-webhook-config-file", &["audit-webhook-"]),
        started_by("--enable-admission", &["enable-admission-", "disable-admission-"]),
        started_by("--enable-leader-election", &["leader-election-"]),
        started_by("--enable-projection-webhook", &["projection-webhook-allow-anonymous"]),
        started_by("--requestheader-client-ca-file", &["requestheader-"]),
        Part {
            flags: &["projection-webhook-ca-bundle-file", "projection-webhook-name"],
            needs: "--enable-projection-webhook and --manage-projection-webhook",
            runs: controller.manages_webhook(),
        },
        Part {
            flags: &["apiservice-ca-bundle-file"],
            needs: "a cluster and --manage-apiservices",
            runs: in_cluster && controller.manage_apiservices,
        },
        Part {
            flags: &["apiservice-service-port", "authentication-", "authorization-webhook-"],
            needs: "a cluster",
            runs: in_cluster,
        },
        Part {
            flags: &["datasource-namespaces"],
            needs: "DSNs from a cluster's Secrets",
            runs: in_cluster && !flags.projections.local_dsn_from_env,
        },
        Part {
            flags: &["tls-cipher-suites"],
            needs: "--tls-min-version=VersionTLS12",
            runs: matches!(flags.serving.tls().min_version, TlsVersion::V1_2),
        },
    ]
    .into_iter()
}

impl Args for SetFlags {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

impl FromArgMatches for SetFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let is_set = |id: &&str| {
            matches.value_source(id) == Some(ValueSource::CommandLine)
                && !matches!(matches.try_get_one(id), Ok(Some(&false)))
                && matches.get_raw(id).into_iter().flatten().any(|value| !value.is_empty())
        };
        let ids = matches.ids().map(clap::Id::as_str);
        Ok(Self(ids.filter(is_set).map(|id| id.replace('_', "-")).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
