//! The OpenAPI schema of a table's objects.

use serde_json::{Value, json};

use super::{Layout, TableColumn};
use crate::Table;
use crate::relation::{ColumnType, Relation, Source};

const DECIMAL: &str = r"^([-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|NaN|[-+]?Infinity)$";

pub(super) fn of(layout: &Layout, table: &Table, relation: &Relation) -> Value {
    let description =
        relation.comment.clone().unwrap_or_else(|| format!("A row of {}.", table.name));
    let mut root = json!({"type": "object", "description": description, "properties": {}});
    for (column, path) in layout.fields() {
        let mut names = path.split('.');
        let Some((section, field)) = names.next().zip(names.next()) else { continue };
        let parent = &mut root["properties"][section];
        parent["type"] = "object".into();
        parent["properties"][field] = of_field(column, table);
        if is_required(column) {
            match parent["required"].as_array_mut() {
                Some(required) => required.push(field.into()),
                None => parent["required"] = json!([field]),
            }
        }
    }
    if root["properties"]["spec"].get("required").is_some() {
        root["required"] = json!(["spec"]);
    }
    root
}

fn is_required(TableColumn { column, is_identity, is_read_only, .. }: &TableColumn) -> bool {
    !(column.nullable || *is_identity || *is_read_only) && column.source == Source::None
}

fn of_field(field: &TableColumn, table: &Table) -> Value {
    let column = &field.column;
    let mut schema = match table.references.get(&column.name) {
        Some(reference) => {
            let description = format!("The name of the {}.", reference.kind);
            let name = json!({"type": "string", "description": description});
            json!({"type": "object", "required": ["name"], "properties": {"name": name}})
        }
        None => of_type(&column.column_type),
    };
    if field.has_json_null() {
        schema["nullable"] = true.into();
    }
    if field.is_identity && is_safe_for_rules(field) {
        let rule = json!({"rule": "self == oldSelf", "message": "field is immutable"});
        schema["x-kubernetes-validations"] = json!([rule]);
    }
    let remark = match (field.is_read_only, field.is_identity) {
        (true, _) => " The database computes it.",
        (_, true) => " It follows from the object's name, and cannot change.",
        _ => "",
    };
    let uncommented = || format!("Column {}.{remark}", column.name);
    schema["description"] = column.comment.clone().unwrap_or_else(uncommented).into();
    schema
}

/// A rule fails on a time such as `infinity`, and would keep its row from any edit. The store
/// guards every key.
fn is_safe_for_rules(field: &TableColumn) -> bool {
    use ColumnType::{Bytes, Date, Float, Integer, Timestamp};
    let may_read_as_text = matches!(
        field.column.column_type,
        Bytes | Date | Timestamp { .. } | Float { .. } | Integer { bits: 64, unsigned: true }
    );
    field.is_reference || !may_read_as_text
}

fn of_type(column_type: &ColumnType) -> Value {
    let formatted = |format: &str| json!({"type": "string", "format": format});
    match column_type {
        ColumnType::Boolean => json!({"type": "boolean"}),
        ColumnType::Integer { bits, unsigned } => of_integer(*bits, *unsigned),
        ColumnType::Float { .. } => json!({"type": "number"}),
        ColumnType::Decimal => json!({"type": "string", "pattern": DECIMAL}),
        ColumnType::Text { max_length: Some(length), .. } => {
            json!({"type": "string", "maxLength": length})
        }
        ColumnType::Enum(members) if !members.is_empty() => {
            json!({"type": "string", "enum": members})
        }
        ColumnType::Uuid => formatted("uuid"),
        ColumnType::Json => json!({"x-kubernetes-preserve-unknown-fields": true}),
        ColumnType::Bytes => formatted("byte"),
        ColumnType::Date => formatted("date"),
        ColumnType::Timestamp { .. } => formatted("date-time"),
        ColumnType::Array(item) => {
            let mut items = of_type(item);
            items["nullable"] = true.into();
            json!({"type": "array", "items": items})
        }
        ColumnType::Text { .. } | ColumnType::Enum(_) | ColumnType::Any | ColumnType::Other => {
            json!({"type": "string"})
        }
    }
}

fn of_integer(bits: u8, unsigned: bool) -> Value {
    let magnitude = bits.saturating_sub((!unsigned).into());
    let format = if magnitude < 32 { "int32" } else { "int64" };
    let mut schema = json!({"type": "integer", "format": format});
    if magnitude < 63 {
        schema["minimum"] = (-(1_i64 << magnitude)).into();
        schema["maximum"] = ((1_i64 << magnitude) - 1).into();
    }
    if unsigned {
        schema["minimum"] = 0.into();
    }
    schema
}
