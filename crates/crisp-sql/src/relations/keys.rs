//! Keys, from rows that every driver's queries give in one form: a row for each column, in the key's order.

use crisp_projection::relation::{ForeignKey, ReferentialAction};

use super::survey::{Field, Found, fields, named};
use crate::Rows;

/// Each row is: schema, table, index, whether it is the primary key, column. An expression has no column.
pub(crate) fn add_unique(found: &mut Found, rows: &Rows) {
    let rows: Vec<[Field; 5]> = rows.iter().map(fields).collect();
    for key in rows.chunk_by(|a, b| a[..3] == b[..3]) {
        let [schema, table, _, is_primary, _] = key[0];
        let Some(relation) = found.get(schema, table) else { continue };
        let columns: Option<Vec<_>> = key.iter().map(|[.., column]| column.optional()).collect();
        match columns {
            Some(columns) if is_primary.flag() => relation.primary_key = columns,
            Some(columns) => relation.unique_keys.push(columns),
            None => {}
        }
    }
}

/// Each row is: schema, table, constraint, column, the target's schema, table and column, and the actions on delete
/// and on update, as SQL spells them.
pub(crate) fn add_foreign(found: &mut Found, rows: &Rows) {
    let rows: Vec<[Field; 9]> = rows.iter().map(fields).collect();
    for key in rows.chunk_by(|a, b| a[..3] == b[..3]) {
        let [schema, table, _, _, target_schema, target, _, on_delete, on_update] = key[0];
        let Some(relation) = found.get(schema, table) else { continue };
        relation.foreign_keys.push(ForeignKey {
            columns: key.iter().map(|[_, _, _, column, ..]| column.text()).collect(),
            target: named(target_schema, target),
            target_columns: key.iter().map(|[.., column, _, _]| column.text()).collect(),
            on_delete: action(on_delete),
            on_update: action(on_update),
        });
    }
}

fn action(rule: Field) -> ReferentialAction {
    match rule.text().as_str() {
        "CASCADE" => ReferentialAction::Cascade,
        "SET NULL" => ReferentialAction::SetNull,
        "SET DEFAULT" => ReferentialAction::SetDefault,
        _ => ReferentialAction::Refuse,
    }
}
