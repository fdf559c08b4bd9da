//! The flags that `crisp init` and `crisp serve --dsn` share.

use clap::Args;
use crisp_api::names;
use crisp_projection::SecretRef;
use crisp_sql::Dsn;

use super::pattern::TablePattern;
use super::{DatabaseFlags, InitError};

const DEFAULT_GROUP: &str = "data.crisp.local";
const DEFAULT_SECRET: &str = "db";
const DEFAULT_SECRET_NAMESPACE: &str = "kube-crisp";

#[derive(Debug, Args)]
#[command(next_help_heading = "Tables")]
pub(crate) struct TableFlags {
    #[command(flatten)]
    database: DatabaseFlags,
    /// The API group of the kinds [default: data.crisp.local]
    #[arg(long, requires = "database")]
    group: Option<String>,
    /// Only these tables, as NAME or SCHEMA.NAME with * and ?; may be repeated
    #[arg(long = "table", value_name = "PATTERN", requires = "database", value_parser = pattern)]
    pub(super) tables: Vec<TablePattern>,
    /// A table that has this column is namespaced by it
    #[arg(long, value_name = "COLUMN", requires = "database")]
    pub(super) namespace_column: Option<String>,
    /// Allow the writes that are safe, and that the database role may make
    #[arg(long, requires = "database")]
    pub(super) writable: bool,
    /// Use the journal, for an exact watch and room for metadata
    #[arg(long, requires = "database", conflicts_with = "expand")]
    pub(super) journal: bool,
    /// Spell out schema, mapping and queries, in place of `table`
    #[arg(long, requires = "database")]
    pub(super) expand: bool,
    /// The Secret whose key `dsn` the projections use [default: kube-crisp/db]
    #[arg(long, value_name = "[NAMESPACE/]NAME", requires = "database", value_parser = secret)]
    pub(super) secret: Option<SecretRef>,
}

impl TableFlags {
    pub(crate) fn names_database(&self) -> bool {
        self.database.are_given()
    }

    pub(super) fn dsn(&self) -> Result<Dsn, InitError> {
        self.database.dsn()
    }

    pub(super) fn group(&self) -> &str {
        self.group.as_deref().unwrap_or(DEFAULT_GROUP)
    }

    pub(super) fn secret(&self) -> SecretRef {
        self.secret.clone().unwrap_or_else(|| SecretRef {
            name: DEFAULT_SECRET.to_owned(),
            namespace: DEFAULT_SECRET_NAMESPACE.to_owned(),
        })
    }
}

fn pattern(text: &str) -> Result<TablePattern, &'static str> {
    (!text.is_empty())
        .then(|| TablePattern(text.to_owned()))
        .ok_or("give a table's name, or a pattern")
}

fn secret(text: &str) -> Result<SecretRef, String> {
    let (namespace, name) = text.split_once('/').unwrap_or((DEFAULT_SECRET_NAMESPACE, text));
    match names::dns_label(namespace).into_iter().chain(names::dns_subdomain(name)).next() {
        Some(fault) => Err(fault),
        None => Ok(SecretRef { name: name.to_owned(), namespace: namespace.to_owned() }),
    }
}
