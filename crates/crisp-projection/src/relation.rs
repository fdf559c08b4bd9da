//! What a database's catalogue says of a table or view, in terms that are the same for every
//! database.
//!
//! Every name is spelled as the catalogue spells it, unquoted.

mod column;
mod name;

pub use column::{Collation, Column, ColumnPrivileges, ColumnType, Source};
pub use name::RelationName;

/// A table or view, as the connecting role sees it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Relation {
    pub name: RelationName,
    /// Whether the name without its schema means this relation, too.
    pub in_default_schema: bool,
    pub kind: RelationKind,
    pub comment: Option<String>,
    /// In the table's order.
    pub columns: Vec<Column>,
    /// In the index's order, and empty if there is none.
    pub primary_key: Vec<String>,
    /// The other sets of whole columns that are unique over all rows. Their columns may be
    /// nullable.
    pub unique_keys: Vec<Vec<String>>,
    pub foreign_keys: Vec<ForeignKey>,
    /// Of a partitioned PostgreSQL table: its partitions, at every depth.
    pub partitions: Vec<RelationName>,
    /// From statistics, or a bounded count. `None` if the database cannot tell cheaply, as for a
    /// view.
    pub estimated_rows: Option<u64>,
    /// Whether the role may delete rows. The other privileges are each column's.
    pub may_delete: bool,
    /// Whether row-level security decides which rows the role sees.
    pub row_security: bool,
    /// Whether a crash empties it, as it does PostgreSQL's unlogged tables.
    pub is_unlogged: bool,
    /// Whether a rollback leaves writes in place, as on MyISAM.
    pub ignores_rollback: bool,
    /// On SQLite: whether a unique index lets `REPLACE` displace a row that has another primary
    /// key.
    pub replaces_other_rows: bool,
    /// On SQLite: whether a constraint says `ON CONFLICT`, so that a write may displace a row.
    pub resolves_conflicts: bool,
    /// On PostgreSQL: whether tables that are no partitions inherit from it. Its indexes do not
    /// cover their rows.
    pub has_children: bool,
    /// Why nobody can select from it, as for a view of a table that is gone.
    pub unreadable: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RelationKind {
    #[default]
    Table,
    /// A PostgreSQL table whose rows are all in its partitions.
    PartitionedTable,
    /// A PostgreSQL table whose rows are also rows of another.
    Partition,
    View,
    MaterializedView,
    /// PostgreSQL's foreign table, or SQLite's virtual table.
    ForeignTable,
    /// Storage that belongs to an extension or to a virtual table.
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForeignKey {
    pub columns: Vec<String>,
    pub target: RelationName,
    /// One for each of `columns`.
    pub target_columns: Vec<String>,
    pub on_delete: ReferentialAction,
    pub on_update: ReferentialAction,
}

/// What happens to a row when the row that it refers to goes, or changes its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferentialAction {
    /// `NO ACTION` or `RESTRICT`.
    Refuse,
    Cascade,
    SetNull,
    SetDefault,
}

impl Relation {
    /// The column of exactly this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }
}
