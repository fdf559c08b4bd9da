//! `crisp vet`: checks manifests against their schemas and each other, offline.

mod unchecked;

use crate::exit::{Exit, Fatal};
use crate::host::Host;
use crate::options::Options;
use crate::report::{self, Format};
use crate::review::{self, Purpose, Request, Review};

const AFTER_HELP: &str = "\
Exit status: 0 if there is no error, 1 if there is one, \
2 if a path cannot be read or holds no objects.

Examples:
  crisp vet deploy/
  helm template shop charts/shop | crisp vet - --namespace shop --strict
  crisp vet deploy/ --previous released/ -o sarif > vet.sarif";

/// Check manifests against their schemas and each other, without a cluster
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Vet {
    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "human")]
    output: Format,
    #[command(flatten)]
    options: Options,
}

impl Vet {
    pub fn run(&self, host: &mut Host) -> Exit {
        let outcome = self.vet(host);
        host.conclude(outcome)
    }

    fn vet(&self, host: &mut Host) -> Result<Exit, Fatal> {
        let options = &self.options;
        let input = review::read(options, host)?;
        let request = Request { options, purpose: Purpose::Vet, validate: true, network: None };
        let review = Review::of(input, &request, host)?;
        host.note(unchecked::notes(&review.set, &request));
        report::print(&review, self.output, options, host)?;
        Ok(review.exit())
    }
}
