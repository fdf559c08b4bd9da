//! What is allowed of a table, and likely to surprise.

use std::collections::BTreeSet;

use super::{Layout, Section};
use crate::relation::{Relation, RelationKind, Source};
use crate::{Refusal, Table, TableWrite};

pub(super) fn of(table: &Table, relation: &Relation, layout: &Layout) -> Vec<Refusal> {
    let mut notices = Vec::new();
    let mut note = |field: &str, message: String| {
        notices.push(Refusal::new(format!("spec.table.{field}"), message));
    };
    if table.is_writable() && table.columns.is_none() {
        let risk = "an older client's update would blank a column that is added later";
        note("writable", format!("every column is exposed, so {risk}; list them under columns"));
    }
    if table.is_writable() && relation.ignores_rollback {
        let risk = "so a refused write may leave a change behind";
        note("writable", format!("the table's storage engine has no transactions, {risk}"));
    }
    if !layout.is_unique && relation.kind != RelationKind::View {
        let risk = "rows that share one cannot be fetched, and a page may skip some";
        note("keyColumns", format!("no unique index covers the key, so {risk}; add one"));
    }
    if layout.is_unique && layout.has_children {
        let risk = "rows that share a key cannot be fetched, and a page may skip some";
        note("name", format!("other tables inherit from it, so {risk}; keep their keys apart"));
    }
    if table.allows(TableWrite::Create) {
        let given =
            layout.written_by(TableWrite::Create).filter(|it| it.section != Section::Status);
        let given: BTreeSet<_> =
            given.map(|it| &it.column).chain(layout.bookkeeping()).map(|it| &it.name).collect();
        let needed = relation.columns.iter().filter(|it| !it.nullable && it.source == Source::None);
        for name in needed.map(|column| &column.name).filter(|name| !given.contains(name)) {
            let fault = "is NOT NULL, has no default and is not in spec";
            note(
                "writable",
                format!("column {name:?} {fault}, so only a trigger can let a create pass"),
            );
        }
    }
    notices
}
