//! `crisp build`: plain manifests, checked and in dependency order.

use std::io::{self, Write};
use std::path::PathBuf;

use crisp_api::document;
use crisp_api::printable;
use rayon::prelude::*;
use serde_json::Value;

use crate::exit::{Exit, Fatal};
use crate::host::Host;
use crate::input::Input;
use crate::manifest::Manifest;
use crate::network::NetworkOptions;
use crate::options::Options;
use crate::plan::{Item, Plan, Step};
use crate::report;
use crate::review::{self, Purpose, Request, Review};
use crate::sealed::{self, Sealed};
use crate::sops::{self, AgeKeys};

const AFTER_HELP: &str = "\
Findings go to standard error. After an error, standard output is empty.

Exit status: 0 if there is no error, 1 if there is one, \
2 if a path cannot be read or decrypted or holds no objects.

Examples:
  crisp build examples/shop --namespace shop
  crisp build deploy/ --network-policies --scrape-from monitoring > release.yaml
  crisp build deploy/ --decrypt | kubectl apply --server-side -f -";

/// How many objects are turned into text at a time.
const BATCH: usize = 1024;

/// Expand authoring kinds, check the result, and print it in dependency order
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Build {
    /// A stream of YAML documents, or one JSON List
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
    /// Print SOPS Secrets in the clear, instead of leaving them out
    #[arg(long)]
    decrypt: bool,
    /// The age keys for --decrypt [default: SOPS_AGE_KEY, SOPS_AGE_KEY_FILE and SOPS's own file]
    #[arg(long, value_name = "FILE")]
    age_key_file: Option<PathBuf>,
    #[command(flatten)]
    options: BuildOptions,
}

/// The flags that `build` and `apply` share.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub(crate) struct BuildOptions {
    #[command(flatten)]
    pub(crate) vet: Options,
    /// With false, only parse, authoring and order are checked
    #[arg(long, value_name = "BOOL", default_value_t = true, action = clap::ArgAction::Set)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    validate: bool,
    #[command(flatten)]
    network: NetworkOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

impl BuildOptions {
    pub(crate) fn review(
        &self,
        input: Input,
        purpose: Purpose,
        host: &mut Host,
    ) -> Result<Review, Fatal> {
        let Self { vet: options, validate, network } = self;
        let idle = [
            ("--previous", !options.previous.is_empty()),
            ("--accept-secrets", options.accept_secrets.is_some()),
        ];
        for (flag, _) in idle.into_iter().filter(|(_, is_set)| *is_set && !validate) {
            host.tell(|out| writeln!(out, "warning: {flag} does nothing with --validate=false"));
        }
        Review::of(
            input,
            &Request { options, purpose, validate: *validate, network: Some(network) },
            host,
        )
    }
}

impl Build {
    pub fn run(&self, host: &mut Host) -> Exit {
        let outcome = self.build(host);
        host.conclude(outcome)
    }

    fn build(&self, host: &mut Host) -> Result<Exit, Fatal> {
        let mut input = review::read(&self.options.vet, host)?;
        if self.age_key_file.is_some() && !self.decrypt {
            host.tell(|out| {
                writeln!(out, "warning: --age-key-file does nothing without --decrypt")
            });
        }
        let keys = self.decrypt.then(|| AgeKeys::find(self.age_key_file.as_deref(), host));
        let sealed = keys.map(|keys| Sealed::prepare(&mut input.objects, keys)).transpose()?;
        let review = self.options.review(input, Purpose::Build, host)?;
        report::tell(&review, &self.options.vet, host);
        if review.exit() != Exit::Success {
            return Ok(review.exit());
        }
        let (set, plan) = (&review.set, Plan::of(&review.set)?);
        let decrypted = sealed.map(|it| it.decrypt(set)).transpose()?.unwrap_or_default();
        let is_left_out = |object: &Manifest| !self.decrypt && sealed::is_sealed(object, set);
        host.tell(|out| {
            for object in set.objects().iter().filter(|object| is_left_out(object)) {
                notice(
                    object,
                    "is left out, since SOPS encrypts it; use crisp apply, or --decrypt",
                    out,
                )?;
            }
            let unrecorded = "is not recorded, since no printed object depends on it";
            plan.unrecorded_refs(&is_left_out).try_for_each(|it| notice(it, unrecorded, out))
        });

        let text = |step: &Step| {
            let Item::Object(object) = step.item else { return None };
            let mut value =
                plan.render_without(step, &is_left_out).filter(|_| !is_left_out(object))?;
            decrypted.fill(object, &mut value);
            Some(self.output.text(&value))
        };
        let batches = plan.steps.chunks(BATCH);
        let texts = batches.flat_map(|steps| steps.par_iter().filter_map(text).collect::<Vec<_>>());
        host.print(|out| self.output.write(texts, out))?;
        Ok(Exit::Success)
    }
}

fn notice(object: &Manifest, what: &str, out: &mut dyn Write) -> io::Result<()> {
    let (id, place) = (object.id(), object.origin().start());
    let is_hidden = sops::is_ciphertext(&id.group_kind.kind);
    let name = if is_hidden { "the document".to_owned() } else { id.to_string() };
    writeln!(out, "{}", printable(&format!("{place}: note: {name} {what}")))
}

impl Format {
    fn text(self, object: &Value) -> String {
        match self {
            Self::Yaml => document::to_yaml(object),
            Self::Json => format!("{object:#}").replace('\n', "\n    "),
        }
    }

    fn write(self, texts: impl Iterator<Item = String>, out: &mut dyn Write) -> io::Result<()> {
        let (start, first, between, end) = match self {
            Self::Yaml => ("", "", "---\n", ""),
            Self::Json => (
                "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [",
                "\n    ",
                ",\n    ",
                "\n  ]\n}\n",
            ),
        };
        out.write_all(start.as_bytes())?;
        for (index, text) in texts.enumerate() {
            write!(out, "{}{text}", if index == 0 { first } else { between })?;
        }
        out.write_all(end.as_bytes())
    }
}
