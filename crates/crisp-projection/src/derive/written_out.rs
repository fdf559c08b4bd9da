//! A derived projection as one that could have been written by hand.

use serde_json::{Map, Value, json};

use super::{Comparison, Derived, Layout, Select, TableColumn};
use crate::{NamespaceDeletion, Query, TableWrite, ValueType};

impl Derived {
    /// What to merge into the projection's `spec`, once `table` and `watch.maxObjects` are taken
    /// out, for it to serve the same objects: `resource.schema`, `resource.subresources`,
    /// `mapping`, `queries` and `onNamespaceDelete`.
    pub fn written_out(&self) -> Value {
        let spec = &self.projection.spec;
        let mut resource = Map::new();
        resource.extend(spec.resource.schema.clone().map(|schema| ("schema".to_owned(), schema)));
        if spec.resource.subresources.status.is_some() {
            resource.insert("subresources".to_owned(), json!({"status": {}}));
        }
        let on_namespace_delete = match spec.on_namespace_delete() {
            NamespaceDeletion::Delete => "Delete",
            NamespaceDeletion::Keep => "Keep",
        };
        json!({
            "resource": resource,
            "mapping": without_defaults(json!(spec.mapping)),
            "queries": without_defaults(self.fixed_queries()),
            "onNamespaceDelete": on_namespace_delete,
        })
    }

    /// Statements whose text is the same for every request.
    fn fixed_queries(&self) -> Value {
        let (layout, spec) = (&self.layout, &self.projection.spec);
        let columns = |writes: &[TableWrite]| -> Vec<&TableColumn> {
            let allows = |write: &&TableWrite| spec.table.iter().any(|table| table.allows(**write));
            writes.iter().filter(allows).flat_map(|write| layout.written_by(*write)).collect()
        };
        let or_default = |column: &TableColumn| match within_sequence(layout, column) {
            value if column.is_identity => value,
            value => layout.sql.or_default(&column.column, &value),
        };
        let update = |writes| layout.update_with(&columns(writes), |it| unless_same(layout, it));
        let sql = |query: &Option<Query>, sql: String| query.as_ref().map(|_| json!({"sql": sql}));
        let (queries, (list, keyset_column)) = (&spec.queries, list(layout));
        let insert = layout.insert_with(&columns(&[TableWrite::Create]), or_default);
        json!({
            "list": {
                "sql": list.to_string(),
                "keysetColumn": keyset_column,
                "maxRows": queries.list.max_rows,
            },
            "get": sql(&queries.get, layout.get().to_string()),
            "create": sql(&queries.create, insert),
            "update": sql(&queries.update, update(&[TableWrite::Update, TableWrite::Metadata])),
            "updateStatus": sql(&queries.update_status, update(&[TableWrite::Status])),
            "delete": sql(&queries.delete, layout.delete()),
        })
    }
}

/// It pages if one column orders the rows, since `:after` is one value.
fn list(layout: &Layout) -> (Select, Option<&str>) {
    let (mut list, order) = (layout.select(), layout.order().collect::<Vec<_>>());
    if let Some(column) = layout.namespace() {
        let in_namespace = layout.condition(column, Comparison::Equals(":namespace"));
        list.conditions.push(format!("({in_namespace} OR :namespace IS NULL)"));
    }
    let keyset = order.first().filter(|_| order.len() == 1);
    if let Some(column) = keyset {
        let after = layout.after(&[(column, ":after".to_owned())]);
        list.conditions.push(format!("({after} OR :after IS NULL)"));
    }
    list.order = order.iter().map(|column| layout.sorted(column)).collect();
    list.limit = Some(":limit".to_owned());
    (list, keyset.map(|column| column.alias.as_str()))
}

/// A number that the column's sequence has yet to reach would fail the application's own insert one
/// day. A fixed statement can refuse it only by putting it out of range.
fn within_sequence(layout: &Layout, column: &TableColumn) -> String {
    let value = layout.stored(column);
    let Some(check) = layout.sequence_check(column) else { return value };
    format!("{value} + 1e30 * (\n-- 1 for a number that the sequence has yet to reach.\n{check})")
}

/// A value that is bound as it was read must not be spelled anew.
fn unless_same(layout: &Layout, column: &TableColumn) -> String {
    let (name, parameter) = (layout.in_write(column), layout.parameter(column));
    match layout.stored(column) {
        value if value != parameter && layout.sql.keeps_times_as_text() => {
            format!("CASE {parameter} WHEN {name} THEN {name} ELSE {value} END")
        }
        value if column.value_type == ValueType::Boolean && layout.sql.rounds_booleans() => {
            let is_same = layout.sql.equals(&column.column, &name, &value, false);
            format!("CASE WHEN {is_same} THEN {name} ELSE {value} END")
        }
        // To name the column at all switches its `ON UPDATE` off.
        value if column.column.set_on_update => {
            let now = layout.sql.now(&column.column);
            format!("CASE WHEN {name} <=> {value} THEN {now} ELSE {value} END")
        }
        value => value,
    }
}

fn without_defaults(value: Value) -> Value {
    let says_something = |(_, value): &(String, Value)| match value {
        Value::Null | Value::Bool(false) => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => true,
    };
    match value {
        Value::Array(items) => items.into_iter().map(without_defaults).collect(),
        Value::Object(fields) => (fields.into_iter().filter(says_something))
            .map(|(name, value)| (name, without_defaults(value)))
            .collect(),
        value => value,
    }
}
