//! What a projection expects of its database, as far as its text can tell.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ColumnRole, Dialect, MappedColumn, ProjectionSpec, Statement, Table, ValueType};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RequiredSchema {
    /// Lower-cased, sorted and distinct.
    pub tables: Vec<String>,
    /// Sorted by name.
    pub columns: Vec<RequiredColumn>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequiredColumn {
    pub name: String,
    /// A [`ValueType`], as a mapping spells it.
    #[serde(default)]
    pub r#type: String,
    #[serde(default)]
    pub used_for: ColumnUse,
}

/// The part of an object that a column fills. Of several, the first here counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnUse {
    Identity,
    Metadata,
    Label,
    Annotation,
    #[default]
    Field,
}

impl fmt::Display for ColumnUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Identity => "identity",
            Self::Metadata => "metadata",
            Self::Label => "label",
            Self::Annotation => "annotation",
            Self::Field => "field",
        })
    }
}

impl ProjectionSpec {
    /// The tables of every statement, and the columns of every served version.
    pub fn required_schema(&self, dialect: &Dialect) -> RequiredSchema {
        let statements = self.all_queries().flat_map(|(_, query)| query.statements());
        let tables: BTreeSet<String> = match &self.table {
            Some(table) => [table.name.to_lowercase()].into(),
            None => statements
                .flat_map(|sql| Statement::parse(sql, dialect).tables().to_vec())
                .collect(),
        };
        let mapped =
            self.served_versions().into_iter().flat_map(|version| version.mapping.columns());
        let mut found: Vec<_> =
            mapped.map(|MappedColumn { column, role }| (column, use_of(role))).collect();
        if let Some(table) = self.table.as_ref().filter(|_| found.is_empty()) {
            found = declared_uses(table);
        }
        let mut uses: BTreeMap<&str, (ColumnUse, ValueType)> = BTreeMap::new();
        for (column, found) in found {
            let known = uses.entry(column).or_insert(found);
            if found.0 < known.0 {
                *known = found;
            }
        }
        let column = |(name, (used_for, r#type)): (&str, (ColumnUse, ValueType))| RequiredColumn {
            name: name.to_owned(),
            r#type: r#type.to_string(),
            used_for,
        };
        RequiredSchema {
            tables: tables.into_iter().collect(),
            columns: uses.into_iter().map(column).collect(),
        }
    }
}

/// The columns that a table names before anything is derived. Their types are not known yet.
fn declared_uses(table: &Table) -> Vec<(&str, (ColumnUse, ValueType))> {
    let identity = table.key_columns.iter().chain(&table.namespace_column);
    let times = [&table.created_column, &table.updated_column, &table.lock_column];
    let exposed = table.columns.iter().flatten().map(|exposed| &exposed.column);
    let fields =
        exposed.chain(table.status_columns.iter().flatten()).chain(table.references.keys());
    (identity.map(|column| (column, ColumnUse::Identity)))
        .chain(times.into_iter().flatten().map(|column| (column, ColumnUse::Metadata)))
        .chain(table.labels.values().map(|column| (column, ColumnUse::Label)))
        .chain(fields.map(|column| (column, ColumnUse::Field)))
        .map(|(column, used_for)| (column.as_str(), (used_for, ValueType::String)))
        .collect()
}

fn use_of(role: ColumnRole<'_>) -> (ColumnUse, ValueType) {
    let used_for = match role {
        ColumnRole::Field(_, r#type) => return (ColumnUse::Field, r#type),
        ColumnRole::Name | ColumnRole::NamePart(_) | ColumnRole::Metadata("namespace" | "uid") => {
            ColumnUse::Identity
        }
        ColumnRole::Label(_) | ColumnRole::Metadata("labelsFrom") => ColumnUse::Label,
        ColumnRole::Annotation(_) | ColumnRole::Metadata("annotationsFrom") => {
            ColumnUse::Annotation
        }
        ColumnRole::Metadata(_) => ColumnUse::Metadata,
    };
    (used_for, ValueType::String)
}
