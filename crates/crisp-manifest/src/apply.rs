//! `crisp apply`: builds, decrypts, and applies in dependency order.

mod cede;
mod cluster;
mod conventions;
mod discovery;
mod hooks;
mod payload;
mod preflight;
mod probe;
mod progress;
mod projection;
mod rollout;
mod survey;
mod takeover;
mod vigil;
mod write;

use std::path::PathBuf;
use std::time::Duration;

use crisp_api::duration::GoDuration;
use crisp_api::printable;
use crisp_kubeconfig::Connection;

use self::cluster::Cluster;
use self::rollout::Rollout;
use crate::build::BuildOptions;
use crate::exit::{Exit, Fatal};
use crate::finding::{Check, Finding, Level};
use crate::host::Host;
use crate::input::Input;
use crate::kinds::ClusterKinds;
use crate::plan::Plan;
use crate::report;
use crate::review::{self, Purpose};
use crate::sealed::Sealed;
use crate::sops::AgeKeys;

const AFTER_HELP: &str = "\
Nothing is written until all is vetted and decrypted, and no object is ever deleted. \
The server may refuse more: --dry-run asks it.

Exit status: 0 when all is ready, 1 for findings, 2 if a path, a key or the kubeconfig \
cannot be used, 3 if the apply failed, 4 if it timed out.

Examples:
  crisp apply deploy/ --namespace shop --dry-run
  crisp apply deploy/ --context production --age-key-file keys.txt --timeout 10m
  helm template shop ./chart | crisp apply -";

/// Check manifests, apply them in dependency order, and wait until they are ready
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Apply {
    #[command(flatten)]
    settings: Settings,
    /// The age keys to decrypt with [default: SOPS_AGE_KEY, SOPS_AGE_KEY_FILE and SOPS's own file]
    #[arg(long, value_name = "FILE")]
    age_key_file: Option<PathBuf>,
    #[command(flatten)]
    options: BuildOptions,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Clone, Copy, Debug, clap::Args)]
struct Settings {
    /// How long each object may take to become ready
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = timeout)]
    timeout: Duration,
    /// Have the server check each object, store nothing and wait for nothing
    #[arg(long, value_name = "server", default_value = "none", value_parser = dry_run)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "server")]
    #[arg(action = clap::ArgAction::Set, hide_default_value = true)]
    dry_run: bool,
    /// Take over fields that another manager owns, except ceded ones, and all that kubectl apply
    /// set
    #[arg(long)]
    force_conflicts: bool,
}

/// Why a rollout ended early.
struct Stop {
    exit: Exit,
    /// One for each object concerned.
    errors: Vec<String>,
    notes: Vec<String>,
}

impl Stop {
    fn failed(error: String) -> Self {
        Self { exit: Exit::ApplyFailed, errors: vec![error], notes: Vec::new() }
    }
}

impl From<Fatal> for Stop {
    fn from(fatal: Fatal) -> Self {
        Self { exit: Exit::Usage, errors: vec![fatal.message], notes: fatal.details }
    }
}

impl From<cluster::Refusal> for Stop {
    fn from(refusal: cluster::Refusal) -> Self {
        Self::failed(format!("cannot learn which kinds the cluster serves: {refusal}"))
    }
}

impl Apply {
    pub fn run(&self, host: &mut Host) -> Exit {
        // The Kubernetes client takes its TLS provider from the process.
        #[allow(deprecated, reason = "ring is the one provider that is built")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let outcome = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => runtime.block_on(self.apply(host)),
            Err(cause) => Err(Stop::failed(format!("cannot start: {cause}"))),
        };
        outcome.unwrap_or_else(|Stop { exit, errors, notes }| {
            let mut lines =
                (errors.iter().map(|it| ("error", it))).chain(notes.iter().map(|it| ("note", it)));
            host.tell(|out| {
                lines.try_for_each(|(level, text)| writeln!(out, "{level}: {}", printable(text)))
            });
            exit
        })
    }

    async fn apply(&self, host: &mut Host<'_>) -> Result<Exit, Stop> {
        let options = &self.options.vet;
        let mut input = review::read(options, host)?;
        let keys = AgeKeys::find(self.age_key_file.as_deref(), host);
        let sealed = Sealed::prepare(&mut input.objects, keys)?;
        hooks::leave_out(&mut input.objects, host);

        let (cluster, kinds) = match self.survey(&input, host).await {
            Ok(found) => found,
            Err(stop) => return Err(self.with_findings(stop, input, host)),
        };
        let review = self.options.review(input, Purpose::Apply(&kinds), host)?;
        report::tell(&review, options, host);
        if review.exit() != Exit::Success {
            return Ok(review.exit());
        }
        let (set, plan) = (&review.set, Plan::of(&review.set)?);
        let decrypted = sealed.decrypt(set)?;
        let discovery = preflight::check(set, &cluster).await?;
        preflight::tell_destination(set, &cluster, host);
        let (settings, is_strict) = (self.settings, options.strict);
        let context = write::Context { set, plan: &plan, decrypted, cluster, settings, is_strict };
        Rollout::new(&context, discovery, host).run().await?;
        Ok(Exit::Success)
    }

    async fn survey(
        &self,
        input: &Input,
        host: &Host<'_>,
    ) -> Result<(Cluster, ClusterKinds), Stop> {
        let cluster = Cluster::connect(&self.connection, host).await?;
        let kinds = survey::kinds(&input.objects, &cluster, self.settings.timeout).await?;
        Ok((cluster, kinds))
    }

    /// The cluster cannot be had.
    /// What is wrong whatever it serves is told all the same, and comes first.
    fn with_findings(&self, stop: Stop, input: Input, host: &mut Host) -> Stop {
        let is_certain = |it: &Finding| it.level == Level::Error && it.check != Check::KindUnknown;
        match self.options.review(input, Purpose::Vet, host) {
            Ok(review) if review.findings.iter().any(is_certain) => {
                report::tell(&review, &self.options.vet, host);
                Stop { exit: Exit::Findings, ..stop }
            }
            _ => stop,
        }
    }
}

fn timeout(text: &str) -> Result<Duration, String> {
    let duration = text.parse::<GoDuration>().map_err(|error| error.to_string())?;
    duration.positive().ok_or_else(|| "give a positive duration, such as 90s or 5m".to_owned())
}

/// Takes kubectl's values too.
fn dry_run(text: &str) -> Result<bool, String> {
    match text {
        "server" | "true" => Ok(true),
        "none" | "false" => Ok(false),
        _ => Err("a dry run is on the server; to check without one, use crisp vet".to_owned()),
    }
}
