//! A table's journal, as SQL: what installs it, and what reads and keeps it.
//!
//! Triggers append an *entry* for each change, with the row's key and no version. Whoever holds the lock on the kind's
//! row in `crisp_kinds` *settles* the entries that it can see: it gives each changed row a version, updates the row's
//! *record* in `crisp_objects`, adds an *event*, and deletes the entries. So versions follow the order in which changes
//! became visible, which no number taken before a commit does. On SQLite the triggers settle at once.
//!
//! The tables, the kind's id and the text of a key are a stored format.

pub mod ddl;
mod key;
mod statements;
mod template;

use std::time::Duration;

pub use self::statements::{EVENT_COLUMNS, OBJECT_COLUMNS};
use self::template::{fill, string};
use crate::derive::{Layout, Section, TableColumn};
use crate::relation::{ReferentialAction, Relation, RelationKind, RelationName};
use crate::{ProjectionSpec, Refusal, TableSql};

/// Of the journal's tables, as `crisp_kinds.format` holds it.
pub const FORMAT: i64 = 1;

/// The key of an entry that says that rows changed unseen, so that the history must start anew. No row has it.
pub const RESTART_KEY: &str = "%restart";

/// What a read of a journalled table returns beside the table's columns.
pub mod column {
    /// The text of the row's key.
    pub const KEY: &str = "crisp_key";
    /// The id of the row's newest entry, or NULL if the record describes the row as it is.
    pub const PENDING: &str = "crisp_pending";
    /// A digest of the columns that a foreign key's action may change without a trigger.
    pub const LINKS: &str = "crisp_links";
    /// The kind's newest version, where the records are read apart.
    pub const HEAD: &str = "crisp_head";
    /// When the journal was installed, in microseconds.
    pub const INSTALLED: &str = "crisp_installed";
    pub const VERSION: &str = "crisp_version";
    /// The row's first version, or NULL if it is older than the journal.
    pub const BORN: &str = "crisp_born";
    /// The `createdColumn` of a row that is older than the journal, as it was then.
    pub const SEED: &str = "crisp_seed";
    pub const GENERATION: &str = "crisp_generation";
    pub const DELETED: &str = "crisp_deleted";
    pub const LABELS: &str = "crisp_labels";
    pub const ANNOTATIONS: &str = "crisp_annotations";
    pub const FINALIZERS: &str = "crisp_finalizers";
    pub const OWNERS: &str = "crisp_owners";
    pub const MANAGERS: &str = "crisp_managers";
    pub const STATUS: &str = "crisp_status";

    /// What clients write, in the order in which every statement has it.
    pub const METADATA: [&str; 7] =
        [DELETED, LABELS, ANNOTATIONS, FINALIZERS, OWNERS, MANAGERS, STATUS];

    pub(crate) const ALL: [&str; 16] = [
        KEY,
        HEAD,
        PENDING,
        LINKS,
        INSTALLED,
        VERSION,
        BORN,
        SEED,
        GENERATION,
        DELETED,
        LABELS,
        ANNOTATIONS,
        FINALIZERS,
        OWNERS,
        MANAGERS,
        STATUS,
    ];
}

/// The journal of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Journal {
    /// `plural.group`.
    name: String,
    id: i64,
    sql: TableSql,
    /// The table's schema and a dot, or nothing. The journal's tables are there too.
    schema: String,
    /// Quoted, with `schema`.
    table: String,
    /// As the catalogue spells it.
    table_name: String,
    /// Each in terms of the row `t`.
    row_key: String,
    links: String,
    seed: Option<String>,
    /// In terms of a trigger's `OLD` and `NEW`.
    old_key: String,
    new_key: String,
    key_parts: Vec<TableColumn>,
    /// Quoted, and joined by commas.
    spec_columns: String,
    /// Each way in which the table can change with no trigger fired.
    blind_spots: Vec<String>,
    channel: Option<String>,
    retention: Duration,
}

impl Journal {
    pub(crate) fn new(
        spec: &ProjectionSpec,
        relation: &Relation,
        layout: &Layout,
    ) -> Result<Self, Refusal> {
        check(relation, layout).map_err(|fault| Refusal::new("spec.table.journal", fault))?;
        let sql = layout.sql;
        let named = Self::named(spec, sql, Some(relation));
        let changeable = layout.columns.iter().filter(|it| it.section == Section::Spec);
        let spec_columns = changeable.chain(layout.identity()).map(|it| sql.quote(&it.column.name));
        Ok(Self {
            table: format!("{}{}", named.schema, sql.quote(&relation.name.name)),
            table_name: relation.name.name.clone(),
            row_key: key::of_row(layout, "t"),
            links: key::links(relation, layout),
            seed: key::seed(layout),
            old_key: key::of_row(layout, "OLD"),
            new_key: key::of_row(layout, "NEW"),
            key_parts: key::parts(layout),
            spec_columns: spec_columns.collect::<Vec<_>>().join(", "),
            blind_spots: blind_spots(relation, sql),
            ..named
        })
    }

    /// One that knows its names and no more, which is enough to remove it. The table may be gone.
    pub fn named(spec: &ProjectionSpec, sql: TableSql, relation: Option<&Relation>) -> Self {
        let name = format!("{}.{}", spec.resource.plural, spec.resource.group);
        let schema = match relation {
            // A trigger's function does not search the schemas that its caller does.
            Some(relation) if sql == TableSql::Postgres || !relation.in_default_schema => {
                Some(relation.name.schema.clone())
            }
            Some(_) => None,
            None => spec.table.as_ref().and_then(|table| RelationName::split(&table.name).0),
        };
        Self {
            id: digest(&name),
            name,
            sql,
            schema: schema.map(|schema| sql.quote(&schema) + ".").unwrap_or_default(),
            table: String::new(),
            table_name: String::new(),
            row_key: String::new(),
            links: String::new(),
            seed: None,
            old_key: String::new(),
            new_key: String::new(),
            key_parts: Vec::new(),
            spec_columns: String::new(),
            blind_spots: Vec::new(),
            channel: spec.watch.notify.as_ref().map(|notify| notify.channel.clone()),
            retention: spec.watch.retention(),
        }
    }

    /// `plural.group`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kind's number in the journal's tables.
    pub fn id(&self) -> i64 {
        self.id
    }

    /// Whether the triggers issue the versions, so that there is never an entry to settle.
    pub fn settles_at_once(&self) -> bool {
        self.sql == TableSql::Sqlite
    }

    /// Whether a prepared statement keeps its plan, which suits tables that are empty at one time and large at another
    /// badly.
    pub fn keeps_plans(&self) -> bool {
        self.sql == TableSql::Postgres
    }

    /// Whether a row's key is bound as bytes, and not as text.
    pub fn has_binary_keys(&self) -> bool {
        self.sql == TableSql::MySql
    }

    /// The changes that fire no trigger, and that only a comparison finds.
    pub fn blind_spots(&self) -> &[String] {
        &self.blind_spots
    }

    /// Of all that the triggers need to be right. If it changes, they may have missed something.
    pub fn signature(&self) -> i64 {
        let parts: Vec<_> = self.key_parts.iter().map(key::signature).collect();
        digest(&format!("{}\n{}", self.table_name, parts.join("\n")))
    }

    /// Of the rest that the DDL holds.
    pub fn options(&self) -> i64 {
        digest(&match self.sql {
            TableSql::Sqlite => format!("{} {}", self.retention_micros(), self.spec_columns),
            _ => self.channel.clone().unwrap_or_default(),
        })
    }

    pub(crate) fn retention_micros(&self) -> i64 {
        self.retention.as_micros().try_into().unwrap_or(i64::MAX)
    }

    /// What the names of the kind's triggers begin with.
    fn prefix(&self) -> String {
        let plural = self.name.split('.').next().unwrap_or_default();
        format!("crisp_{plural:.24}_{:08x}", self.id & 0xffff_ffff)
    }

    fn own(&self, name: &str) -> String {
        format!("{}crisp_{name}", self.schema)
    }

    /// The triggers' on PostgreSQL, and the fingerprint's on MySQL.
    fn function(&self) -> String {
        format!("{}{}", self.schema, self.prefix())
    }

    /// The database's clock in microseconds.
    fn clock(&self) -> &'static str {
        match self.sql {
            TableSql::Postgres => "CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS bigint)",
            TableSql::MySql => "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))",
            TableSql::Sqlite => "CAST((julianday('now') - 2440587.5) * 86400000 AS integer) * 1000",
        }
    }

    fn greatest(&self) -> &'static str {
        if self.sql == TableSql::Sqlite { "max" } else { "greatest" }
    }

    /// NULL unless all triggers are in place. If they were disabled or made again, it changes or is NULL. What comes
    /// before a `/` changes when the journal's own tables are restored.
    fn fingerprint(&self) -> String {
        let (template, table) = match self.sql {
            TableSql::Postgres => {
                (include_str!("journal/sql/postgres/fingerprint.sql"), &self.table)
            }
            TableSql::MySql => ("{function}({table_name})", &self.table_name),
            TableSql::Sqlite => {
                (include_str!("journal/sql/sqlite/fingerprint.sql"), &self.table_name)
            }
        };
        let names = [
            ("kinds_name", string(self.sql, &self.own("kinds"))),
            ("table_name", string(self.sql, table)),
            ("function", self.function()),
            ("prefix", self.prefix()),
        ];
        fill(template, &names)
    }

    /// Fills in a template's names, the journal's own and `more`.
    fn fill(&self, template: &str, more: &[(&str, String)]) -> String {
        let own = ["kinds", "objects", "events", "entries"].map(|name| (name, self.own(name)));
        let rest = [
            ("kind", self.id.to_string()),
            ("table", self.table.clone()),
            ("row_key", self.row_key.clone()),
            ("links", self.links.clone()),
            ("clock", self.clock().to_owned()),
            ("greatest", self.greatest().to_owned()),
        ];
        let mut names = more.to_vec();
        names.extend(own.into_iter().chain(rest));
        if template.contains("{fingerprint}") {
            names.push(("signature", self.signature().to_string()));
            names.push(("fingerprint", self.fingerprint()));
        }
        fill(template, &names)
    }
}

fn check(relation: &Relation, layout: &Layout) -> Result<(), String> {
    let is_stored = matches!(
        relation.kind,
        RelationKind::Table | RelationKind::PartitionedTable | RelationKind::Partition
    );
    if !is_stored {
        return Err("needs a table that holds its rows, for the triggers; remove this field".into());
    }
    if relation.ignores_rollback {
        return Err("needs a storage engine with transactions, such as InnoDB".into());
    }
    if !layout.is_unique() {
        return Err(
            "needs a unique index on the key, so that a record is of one row; add one".into()
        );
    }
    if let Some(column) = layout.columns.iter().find(|it| column::ALL.contains(&it.alias.as_str()))
    {
        let name = &column.column.name;
        return Err(format!(
            "uses the name {name:?} itself; leave that column out of table.columns"
        ));
    }
    layout.identity().try_for_each(key::check)
}

fn blind_spots(relation: &Relation, sql: TableSql) -> Vec<String> {
    match sql {
        TableSql::Postgres if relation.kind == RelationKind::PartitionedTable => {
            vec!["attaching, detaching or dropping a partition".to_owned()]
        }
        TableSql::Postgres if relation.is_unlogged => {
            vec!["a crash, which empties an unlogged table".to_owned()]
        }
        TableSql::Postgres => Vec::new(),
        TableSql::MySql => {
            let acting = relation
                .foreign_keys
                .iter()
                .filter(|key| [key.on_delete, key.on_update] != [ReferentialAction::Refuse; 2]);
            let actions = acting.map(|key| {
                format!("the action of the foreign key on {:?}", key.columns.join(", "))
            });
            ["TRUNCATE".to_owned()].into_iter().chain(actions).collect()
        }
        TableSql::Sqlite if !relation.replaces_other_rows => Vec::new(),
        TableSql::Sqlite => vec!["a REPLACE that displaces a row with another key".to_owned()],
    }
}

/// FNV-1a, as a positive number.
fn digest(text: &str) -> i64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    (text.bytes().fold(0xcbf2_9ce4_8422_2325, step) >> 1).cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kinds_id_never_changes() {
        assert_eq!(digest("a"), 0xaf63_dc4c_8601_ec8c_u64.wrapping_shr(1).cast_signed());
    }
}
