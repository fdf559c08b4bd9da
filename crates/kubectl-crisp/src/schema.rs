//! `kubectl crisp schema`: the tables and columns that projections expect.

use std::iter;

use crisp_projection::{Capabilities, Dialect, Projection, RequiredColumn, RequiredSchema};
use serde::Serialize;

use crate::cli::TextOrJson;
use crate::cluster::Cluster;
use crate::error::Error;
use crate::kubeconfig::Connection;
use crate::output::Output;
use crate::projections::{self, Selection, Stored, derived};

const EXAMPLES: &str = "\
The answer comes from the projection's text, or for a table from its status. No database is asked.

Examples:
  kubectl crisp schema orders
  kubectl crisp schema -f projections/ -o json";

/// Show the tables that projections name, and the result columns that they map
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The format
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: TextOrJson,
}

#[derive(Serialize)]
struct Needs {
    projection: String,
    resource: String,
    #[serde(flatten)]
    schema: RequiredSchema,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    output: &mut Output<'_>,
) -> Result<(), Error> {
    let all: Vec<Needs> = if let Some(projections) = args.selection.read_files()? {
        derived::warn_of_unknown_columns(&projections, output);
        projections.iter().map(|projection| needs(projection, output)).collect()
    } else {
        let cluster = Cluster::connect(connection).await?;
        let found = projections::find(&cluster, &args.selection.names, output).await?;
        found.chosen.iter().filter_map(|stored| needs_in_cluster(stored, output)).collect()
    };
    match args.output {
        TextOrJson::Json => output.json(&all),
        TextOrJson::Text => {
            for (index, needs) in all.iter().enumerate() {
                if index > 0 {
                    output.line("");
                }
                print(needs, output);
            }
        }
    }
    Ok(())
}

fn needs(Projection { metadata, spec }: &Projection, output: &mut Output) -> Needs {
    let (name, driver) = (&metadata.name, &spec.data_source.driver);
    let dialect = Capabilities::built_in().dialect(driver).copied().unwrap_or_else(|| {
        output.warning(format_args!(
            "{name}: the driver {driver:?} is not built in, so its SQL is read as PostgreSQL's"
        ));
        Dialect::POSTGRES
    });
    Needs {
        projection: name.clone(),
        resource: format!("{}.{}", spec.resource.plural, spec.resource.group),
        schema: spec.required_schema(&dialect),
    }
}

/// Only the server knows a table's columns.
fn needs_in_cluster(stored: &Stored, output: &mut Output) -> Option<Needs> {
    let declared = needs(stored.readable(output)?, output);
    let schema = derived::required_schema(stored, output).unwrap_or(declared.schema);
    Some(Needs { schema, ..declared })
}

fn print(Needs { projection, resource, schema }: &Needs, output: &mut Output) {
    output.line(format_args!("{projection} ({resource})"));
    let tables = if schema.tables.is_empty() { "(none)".into() } else { schema.tables.join(", ") };
    output.line(format_args!("  tables: {tables}"));
    let header = ["COLUMN", "TYPE", "READ FOR"].map(String::from).to_vec();
    let rows = schema.columns.iter().map(|RequiredColumn { name, r#type, used_for }| {
        vec![name.clone(), r#type.clone(), used_for.to_string()]
    });
    output.table("  ", &iter::once(header).chain(rows).collect::<Vec<_>>());
}
