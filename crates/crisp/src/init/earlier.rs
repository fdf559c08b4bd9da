//! The projections that the output folder holds already, which a second run must not repeat.

use std::path::{Path, PathBuf};

use crisp_projection::files::{self, FileProjection};
use crisp_projection::relation::{Relation, RelationName};
use crisp_projection::{Capabilities, Statement};

use super::columns::Chosen;
use super::database::Database;
use super::kinds::Names;

#[derive(Default)]
pub(super) struct Folder {
    pub(super) projections: Vec<Earlier>,
    pub(super) faults: Vec<Fault>,
}

/// While a file has one, nobody knows which table it is meant to serve.
pub(super) struct Fault {
    /// Within the folder.
    pub(super) file: PathBuf,
    pub(super) message: String,
}

pub(super) struct Earlier {
    /// Within the folder.
    pub(super) file: PathBuf,
    pub(super) group: String,
    pub(super) names: Names,
    name: String,
    /// All that its group cannot give to another kind.
    claimed: Vec<String>,
    source: Source,
}

enum Source {
    Table(String),
    /// The list query, as `--expand` writes it or as a user has.
    Sql(String),
}

pub(super) fn read(folder: &Path, capabilities: &Capabilities) -> Folder {
    if !folder.is_dir() {
        return Folder::default();
    }
    let loaded = files::load(&[folder], capabilities);
    let within = |file: &Path| file.strip_prefix(folder).unwrap_or(file).to_owned();
    let unread = loaded
        .errors
        .iter()
        .map(|error| Fault { file: within(error.path()), message: error.to_string() });
    let refused = loaded.invalid.iter().flat_map(|invalid| {
        let file = within(invalid.source.file());
        invalid.problems.iter().map(move |it| Fault { file: file.clone(), message: it.to_string() })
    });
    let faults = unread.chain(refused).collect();
    let earlier = |FileProjection { projection, source }| {
        let (resource, spec) = (projection.spec.resource.clone(), projection.spec);
        let mut claimed = resource.short_names.clone();
        claimed.extend([resource.plural.clone(), resource.singular()]);
        claimed.extend([resource.kind.clone(), resource.list_kind()]);
        let (kind, plural, list_kind) = (resource.kind, resource.plural, resource.list_kind);
        Earlier {
            file: within(source.file()),
            group: resource.group,
            names: Names { kind, plural, list_kind },
            name: projection.metadata.name,
            claimed,
            source: match spec.table {
                Some(table) => Source::Table(table.name),
                None => Source::Sql(spec.queries.list.sql.unwrap_or_default()),
            },
        }
    };
    Folder { projections: loaded.projections.into_iter().map(earlier).collect(), faults }
}

impl Earlier {
    pub(super) fn serves(&self, chosen: &Chosen, database: &Database) -> bool {
        let relation = chosen.relation;
        match &self.source {
            // As for the server, case counts only if a table has the very name.
            Source::Table(table) => {
                match database.relations.iter().find(|it| is_named(it, table)) {
                    Some(named) => named.name == relation.name,
                    None => is_named_but_for_case(relation, table),
                }
            }
            Source::Sql(sql) => {
                let statement = Statement::parse(sql, &database.dialect);
                // A join serves only the table that it is named for.
                (statement.tables().len() == 1 || self.names.plural == chosen.names.plural)
                    && statement.tables().iter().any(|table| is_named_but_for_case(relation, table))
            }
        }
    }

    /// Why a new projection cannot have these names beside this one, and the remedy.
    pub(super) fn objection_to(&self, names: &Names, group: &str) -> Option<String> {
        let (Names { kind, plural, list_kind }, file) = (names, self.file.display());
        let list_kind = list_kind.clone().unwrap_or_else(|| format!("{kind}List"));
        let wanted = [kind.clone(), list_kind, plural.clone(), kind.to_lowercase()];
        let taken = wanted.iter().find(|name| self.group == group && self.claimed.contains(name));
        if let Some(name) = taken {
            return Some(format!(
                "{file} gives the name {name} to other rows; use another --group and another -o"
            ));
        }
        if self.name == format!("{plural}.{group}") {
            return Some(format!("{file} holds a projection named {}; rename that", self.name));
        }
        (self.file == Path::new(&format!("{plural}.yaml")))
            .then(|| format!("{file} holds another kind; rename that file, or use another -o"))
    }
}

fn is_named(relation: &Relation, text: &str) -> bool {
    has_name(relation, text, |a, b| a == b)
}

fn is_named_but_for_case(relation: &Relation, text: &str) -> bool {
    has_name(relation, text, |a, b| a.to_lowercase() == b.to_lowercase())
}

fn has_name(relation: &Relation, text: &str, same: fn(&str, &str) -> bool) -> bool {
    let (own, (schema, name)) = (&relation.name, RelationName::split(text));
    same(&name, &own.name) && schema.map_or(relation.in_default_schema, |it| same(&it, &own.schema))
}
