//! `kubectl crisp can-i`: what is served, beside what a user is allowed.

mod legend;
mod review;

use std::iter;

use clap::ValueEnum;
use crisp_api::names;
use crisp_projection::{Scope, Verb};
use futures_util::TryStreamExt;
use serde::{Serialize, Serializer};

use self::legend::Roles;
use self::review::Reviewer;
use crate::cluster::{Cluster, in_parallel};
use crate::error::Error;
use crate::grants::{self, Served, VERBS};
use crate::kubeconfig::{Connection, non_empty};
use crate::output::Output;
use crate::projections::{self, Selection};

const EXAMPLES: &str = "\
Examples:
  kubectl crisp can-i
  kubectl crisp can-i orders -n shop --as=system:serviceaccount:shop:checkout";

/// Show which verbs of each projected resource a user may use
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The namespace to ask about, for namespaced kinds [default: the context's]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = namespace)]
    namespace: Option<String>,
    /// Ask about this user [default: yourself]
    #[arg(long = "as", value_name = "USER")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    user: Option<String>,
    /// A group of that user; may be repeated
    #[arg(long = "as-group", value_name = "GROUP", requires = "user")]
    groups: Vec<String>,
    /// The format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Json,
}

fn namespace(text: &str) -> Result<String, String> {
    let faults = names::dns_label(text);
    if text.is_empty() || faults.is_empty() { Ok(text.to_owned()) } else { Err(faults.join("; ")) }
}

#[derive(Serialize)]
struct Row {
    #[serde(skip)]
    title: String,
    group: String,
    resource: String,
    #[serde(serialize_with = "scope_name")]
    scope: Scope,
    #[serde(serialize_with = "by_verb")]
    verbs: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    #[serde(skip)]
    verb: Verb,
    served: bool,
    allowed: bool,
}

fn scope_name<S: Serializer>(scope: &Scope, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match scope {
        Scope::Namespaced => "Namespaced",
        Scope::Cluster => "Cluster",
    })
}

fn by_verb<S: Serializer>(cells: &[Cell], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(cells.iter().map(|cell| (cell.verb.as_str(), cell)))
}

impl Row {
    fn new(served: &Served, allowed: &[bool]) -> Self {
        let cell = |(verb, &allowed)| Cell { verb, served: served.verbs.contains(&verb), allowed };
        Self {
            title: served.qualified(),
            group: served.group.clone(),
            resource: served.resource(),
            scope: served.scope,
            verbs: VERBS.into_iter().zip(allowed).map(cell).collect(),
        }
    }
}

impl Cell {
    fn mark(&self) -> &'static str {
        match (self.served, self.allowed) {
            (true, true) => "yes",
            (true, false) => "no",
            (false, true) => "yes!",
            (false, false) => "-",
        }
    }
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    output: &mut Output<'_>,
) -> Result<(), Error> {
    let files = args.selection.read_files()?;
    let cluster = Cluster::connect(connection).await?;
    let mut roles = Roles::default();
    let served = if let Some(projections) = files {
        // The roles cover whole groups, of which the files may hold a part.
        roles.has_unknown_kinds = true;
        grants::served_in_files(&projections, output)
    } else {
        let found = projections::find(&cluster, &args.selection.names, output).await?;
        roles = Roles {
            kinds: grants::declared_by_others(&found),
            has_unknown_kinds: found.hides_others,
        };
        grants::served_in_cluster(&found, &cluster, output).await
    };
    let namespace = non_empty(args.namespace.as_deref()).unwrap_or(cluster.namespace()).to_owned();
    let reviewer = match &args.user {
        Some(user) => Reviewer::of_user(cluster, user, &args.groups).await?,
        None => Reviewer::Caller(cluster),
    };
    let questions = served.iter().flat_map(|served| VERBS.map(|verb| (served, verb)));
    let reviews = questions.map(|(served, verb)| reviewer.allows(served, verb, &namespace));
    let answers: Vec<bool> = in_parallel(reviews).try_collect().await?;
    let rows: Vec<Row> =
        iter::zip(&served, answers.chunks(VERBS.len())).map(|(s, a)| Row::new(s, a)).collect();
    match args.output {
        Format::Json => output.json(&rows),
        Format::Table if rows.is_empty() => {}
        Format::Table => {
            print_table(&rows, output);
            let user = args.user.as_deref().unwrap_or("you");
            output.note("");
            if served.iter().any(|served| served.scope == Scope::Namespaced) {
                output.note(format_args!("For {user}, in the namespace {namespace}."));
            }
            roles.kinds.extend(served);
            legend::print(&rows, &roles, output);
        }
    }
    Ok(())
}

fn print_table(rows: &[Row], output: &mut Output) {
    let header = iter::once("resource").chain(VERBS.map(Verb::as_str)).map(str::to_uppercase);
    let body = rows.iter().map(|row| {
        iter::once(row.title.clone()).chain(row.verbs.iter().map(|c| c.mark().into())).collect()
    });
    output.table("", &iter::once(header.collect()).chain(body).collect::<Vec<_>>());
}
