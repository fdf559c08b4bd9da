//! The privileges that a table's statements need, and the role lacks.

use super::Layout;
use crate::relation::{Column, Relation, RelationKind, Source};
use crate::{Refusal, Table, TableSql, TableWrite};

pub(super) fn missing(table: &Table, relation: &Relation, layout: &Layout) -> Vec<Refusal> {
    let grant = |privilege: &str, columns: Vec<&Column>, has: fn(&Column) -> bool| {
        let mut lacking: Vec<_> = columns
            .into_iter()
            .filter(|it| !has(it))
            .map(|it| layout.sql.quote(&it.name))
            .collect();
        lacking.dedup();
        let list = if relation.columns.iter().any(has) {
            format!(" ({})", lacking.join(", "))
        } else {
            String::new()
        };
        (!lacking.is_empty()).then(|| format!("{privilege}{list} ON {}", layout.table))
    };
    let read = layout.columns.iter().map(|column| &column.column);
    let counted = layout.lock.iter().filter(|_| table.is_writable());
    let select = grant("SELECT", read.chain(counted).collect(), |it| it.privileges.select);
    let mut refusals: Vec<_> = (select.into_iter())
        .map(|grant| {
            let remedy = "grant it, or expose fewer columns";
            Refusal::new("spec.table.name", format!("the database role lacks {grant}; {remedy}"))
        })
        .collect();

    for write in TableWrite::ALL.into_iter().filter(|write| table.allows(*write)) {
        let mut columns: Vec<_> = layout.written_by(write).map(|column| &column.column).collect();
        let grants: Vec<String> = match write {
            TableWrite::Create => {
                columns.extend(layout.bookkeeping());
                let insert = grant("INSERT", columns, |it| it.privileges.insert);
                insert
                    .into_iter()
                    .chain(relation.columns.iter().filter_map(sequence_grant))
                    .collect()
            }
            TableWrite::Delete if relation.may_delete => continue,
            TableWrite::Delete => vec![format!("DELETE ON {}", layout.table)],
            _ if columns.is_empty() => continue,
            _ => {
                columns.extend(layout.updated.iter().chain(&layout.lock));
                grant("UPDATE", columns, |it| it.privileges.update).into_iter().collect()
            }
        };
        let or_else = match relation.kind {
            RelationKind::View | RelationKind::MaterializedView => {
                ", or the view cannot be written"
            }
            _ => "",
        };
        refusals.extend(grants.into_iter().map(|grant| {
            let remedy = format!("grant it, or list the writes without {write}");
            let message = format!("the database role lacks {grant}{or_else}; {remedy}");
            Refusal::new("spec.table.writable", message)
        }));
    }
    refusals
}

fn sequence_grant(column: &Column) -> Option<String> {
    match &column.source {
        Source::Assigned { sequence: Some(sequence), may_use: false, .. } => {
            Some(format!("USAGE ON SEQUENCE {sequence}"))
        }
        _ => None,
    }
}

/// All that [`missing`] asks for, each as `PRIVILEGES ON OBJECT`.
pub(super) fn needed(table: &Table, relation: &Relation, layout: &Layout) -> Vec<String> {
    let on_columns = |privilege: &str, columns: Vec<&Column>| {
        let columns = relation.columns.iter().filter(|column| columns.contains(column));
        let names: Vec<_> = columns.map(|column| layout.sql.quote(&column.name)).collect();
        (!names.is_empty()).then(|| format!("{privilege} ({})", names.join(", ")))
    };
    let written = |writes: &[TableWrite]| -> Vec<&Column> {
        let allowed = writes.iter().filter(|write| table.allows(**write));
        allowed.flat_map(|write| layout.written_by(*write)).map(|it| &it.column).collect()
    };
    let counted = layout.lock.iter().filter(|_| table.is_writable());
    let read = layout.columns.iter().map(|column| &column.column).chain(counted);
    let creates = table.allows(TableWrite::Create);
    let mut inserted = written(&[TableWrite::Create]);
    inserted.extend(layout.bookkeeping().filter(|_| creates));
    let mut updated = written(&[TableWrite::Update, TableWrite::Status, TableWrite::Metadata]);
    if !updated.is_empty() {
        updated.extend(layout.updated.iter().chain(&layout.lock));
    }
    let privileges = [
        on_columns("SELECT", read.collect()),
        on_columns("INSERT", inserted),
        on_columns("UPDATE", updated),
        table.allows(TableWrite::Delete).then(|| "DELETE".to_owned()),
    ];
    let privileges: Vec<_> = privileges.into_iter().flatten().collect();
    let sequences = relation.columns.iter().filter_map(|column| match &column.source {
        Source::Assigned { sequence: Some(sequence), .. } if creates => {
            Some(format!("USAGE ON SEQUENCE {sequence}"))
        }
        _ => None,
    });
    let schema = (layout.sql == TableSql::Postgres)
        .then(|| format!("USAGE ON SCHEMA {}", layout.sql.quote(&relation.name.schema)));
    let own = format!("{} ON {}", privileges.join(", "), layout.table);
    schema.into_iter().chain([own]).chain(sequences).collect()
}
