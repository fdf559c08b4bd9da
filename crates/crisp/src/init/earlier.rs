//! The projections that the output folder holds already, which a second run must not repeat.

use std::path::{Path, PathBuf};

use crisp_projection::files::{self, FileProjection};
use crisp_projection::relation::RelationName;
use crisp_projection::{Capabilities, Dialect, Statement};

use super::columns::Chosen;
use super::kinds::Names;

pub(super) struct Earlier {
    /// Within the folder.
    pub(super) file: PathBuf,
    pub(super) names: Names,
    source: Source,
}

enum Source {
    Table(String),
    /// The list query, as `--expand` writes it or as a user has.
    Sql(String),
}

/// Those of `group`. A file that cannot be read is still kept by its name.
pub(super) fn read(folder: &Path, group: &str, capabilities: &Capabilities) -> Vec<Earlier> {
    let loaded = files::load(&[folder], capabilities).projections.into_iter();
    let of_group = loaded.filter(|file| file.projection.spec.resource.group == group);
    let earlier = |FileProjection { projection, source }| {
        let (spec, file) = (projection.spec, source.file());
        let (kind, plural) = (spec.resource.kind, spec.resource.plural);
        Earlier {
            file: file.strip_prefix(folder).unwrap_or(file).to_owned(),
            names: Names { kind, plural, list_kind: spec.resource.list_kind },
            source: match spec.table {
                Some(table) => Source::Table(table.name),
                None => Source::Sql(spec.queries.list.sql.unwrap_or_default()),
            },
        }
    };
    of_group.map(earlier).collect()
}

impl Earlier {
    pub(super) fn serves(&self, chosen: &Chosen, dialect: &Dialect) -> bool {
        let relation = chosen.relation;
        let is_named = |text: &str, own: &RelationName| {
            let (schema, name) = RelationName::split(text);
            name == own.name && schema.map_or(relation.in_default_schema, |it| it == own.schema)
        };
        let RelationName { schema, name } = &relation.name;
        match &self.source {
            Source::Table(table) => is_named(table, &relation.name),
            Source::Sql(sql) => {
                let own = RelationName { schema: schema.to_lowercase(), name: name.to_lowercase() };
                let statement = Statement::parse(sql, dialect);
                // A join serves only the table that it is named for.
                (statement.tables().len() == 1 || self.names.plural == chosen.names.plural)
                    && statement.tables().iter().any(|table| is_named(table, &own))
            }
        }
    }
}
