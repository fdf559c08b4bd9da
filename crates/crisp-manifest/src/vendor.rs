//! `crisp vendor crds`: keeps CRDs' schemas in a project, for `vet`, CUE and editors.

mod catalogue;
mod cue;
mod definition;
mod download;
mod json_schema;
mod misfits;
mod output;
mod projection;
mod selection;
mod shape;
mod source;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crisp_api::printable;

use self::catalogue::Catalogue;
use self::definition::Definition;
use self::output::{Change, Output};
use self::selection::Selection;
use self::source::Reading;
use crate::exit::{Exit, Fatal};
use crate::host::Host;
use crate::store::{self, CRDS_FOLDER, CUE_FILE, CUE_FOLDER, Store};

const SCHEMAS_FOLDER: &str = ".crisp/schemas";

const EXAMPLES: &str = "\
Examples:
  crisp vendor crds -f operator/crds.yaml --list
  crisp vendor crds -f https://example.org/crds.yaml --kind ServiceMonitor --version v1
  kubectl get crds -o yaml | crisp vendor crds -f - --format jsonschema --prune";

/// Keep schemas in the project, for vet, CUE and editors
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Vendor {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Store the schemas of CRDs and projections, and generate CUE or JSON Schema from them
    #[command(after_help = EXAMPLES)]
    Crds(Crds),
}

#[derive(Debug, clap::Args)]
struct Crds {
    /// A file, a directory, an HTTPS URL, or - for standard input; may be repeated
    #[arg(short = 'f', long = "file", value_name = "FILE|DIR|URL|-", required = true)]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// Print the kinds and versions, and write nothing
    #[arg(long)]
    list: bool,
    /// What to generate besides the store
    #[arg(long = "format", value_name = "LIST", value_delimiter = ',', default_value = "cue")]
    formats: Vec<Format>,
    /// Delete the generated files that this run does not write, under the source's groups
    #[arg(long)]
    prune: bool,
    /// The directory to write under [default: the nearest upward with .crisp or cue.mod]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Cue,
    #[value(name = "jsonschema")]
    JsonSchema,
    None,
}

impl Vendor {
    pub fn run(&self, host: &mut Host) -> Exit {
        let Command::Crds(crds) = &self.command;
        let outcome = crds.vendor(host).map(|()| Exit::Success);
        host.conclude(outcome)
    }
}

impl Crds {
    fn vendor(&self, host: &mut Host) -> Result<(), Fatal> {
        if self.wants(Format::None) && self.formats.iter().any(|format| *format != Format::None) {
            return Err(Fatal::new(
                "--format: none stands alone; drop it, or the other formats".into(),
            ));
        }
        let root = host.root(self.root.as_deref());
        let Reading { found, mut warnings, misfits } = source::read(&self.sources, &root, host)?;
        if let Some(misfit) = misfits.first().filter(|_| self.prune && !self.list) {
            return Err(Fatal::new(format!("{misfit}; mend it, or --prune may delete its files")));
        }
        warnings.extend(misfits.iter().map(|misfit| format!("{misfit}; it is skipped")));
        let catalogue = Catalogue::of(&found, &Store::at(&root))?;
        let select = if self.list { Catalogue::list } else { Catalogue::select };
        let selected = select(&catalogue, &self.selection, &mut warnings);
        if self.list && self.prune {
            warnings.push("--prune does nothing beside --list".to_owned());
        }
        if self.list && self.formats != [Format::Cue] {
            warnings.push("--format does nothing beside --list".to_owned());
        }
        host.tell(|out| {
            warnings.iter().try_for_each(|text| writeln!(out, "warning: {}", printable(text)))
        });
        let selected = selected?;
        if self.list {
            return host.print(|out| list(&selected, out));
        }
        let mut output = self.generate(&selected, &root);
        if self.prune {
            for group in catalogue.groups() {
                self.folders().for_each(|folder| output.prune(Path::new(folder).join(group)));
            }
        }
        let changes = output.commit()?;
        host.print(|out| report(&changes, selected.len(), out))
    }

    fn generate(&self, definitions: &[&Definition], root: &Path) -> Output {
        let mut output = Output::under(root);
        for definition in definitions {
            let Definition { group, kind, singular, version, crd, source, .. } = definition;
            let stored = format!("{group}/{singular}/{version}.yaml");
            output.write(CRDS_FOLDER, &stored, store::render(crd, source));
            if self.wants(Format::Cue) {
                let file = format!("{group}/{singular}/{version}/{CUE_FILE}");
                output.write(CUE_FOLDER, &file, cue::render(definition));
            }
            if self.wants(Format::JsonSchema) {
                let file = format!("{group}/{}_{version}.json", kind.to_lowercase());
                output.write(SCHEMAS_FOLDER, &file, json_schema::render(definition));
            }
        }
        if self.wants(Format::Cue) {
            output.write_if_missing(cue::MODULE_FILE, cue::MODULE);
        }
        output
    }

    fn folders(&self) -> impl Iterator<Item = &'static str> {
        let cue = self.wants(Format::Cue).then_some(CUE_FOLDER);
        let schemas = self.wants(Format::JsonSchema).then_some(SCHEMAS_FOLDER);
        [Some(CRDS_FOLDER), cue, schemas].into_iter().flatten()
    }

    fn wants(&self, format: Format) -> bool {
        self.formats.contains(&format)
    }
}

fn list(definitions: &[&Definition], out: &mut dyn Write) -> io::Result<()> {
    let rows = definitions.iter().map(|it| (it.group_kind().to_string(), it.version.as_str()));
    let mut rows: Vec<_> = rows.collect();
    rows.sort();
    rows.dedup();
    rows.insert(0, ("KIND".to_owned(), "VERSION"));
    let width = rows.iter().map(|(kind, _)| kind.len()).max().unwrap_or_default();
    rows.iter().try_for_each(|(kind, version)| writeln!(out, "{kind:width$}   {version}"))
}

fn report(changes: &[Change], versions: usize, out: &mut dyn Write) -> io::Result<()> {
    for change in changes {
        match change {
            Change::Wrote(path) => writeln!(out, "wrote {}", path.display())?,
            Change::Deleted(path) => {
                writeln!(out, "deleted {}", printable(&path.to_string_lossy()))?
            }
        }
    }
    let plural = if versions == 1 { "" } else { "s" };
    let outcome = if changes.is_empty() { "already up to date" } else { "vendored" };
    writeln!(out, "{versions} schema{plural} {outcome}")
}
