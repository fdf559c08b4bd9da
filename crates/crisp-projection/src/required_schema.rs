//! What a projection expects of its database, as far as its text can tell.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ColumnRole, Dialect, MappedColumn, ProjectionSpec, Statement, ValueType};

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
        let tables: BTreeSet<String> =
            statements.flat_map(|sql| Statement::parse(sql, dialect).tables().to_vec()).collect();
        let mut uses: BTreeMap<&str, (ColumnUse, ValueType)> = BTreeMap::new();
        for version in self.served_versions() {
            for MappedColumn { column, role } in version.mapping.columns() {
                let found = use_of(role);
                let known = uses.entry(column).or_insert(found);
                if found.0 < known.0 {
                    *known = found;
                }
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
