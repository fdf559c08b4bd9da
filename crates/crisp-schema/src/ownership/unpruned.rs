//! What pruning would remove: nulls where the schema allows none, and undeclared fields.

use crisp_api::Object;
use serde_json::{Map, Value};

use super::FieldManager;
use super::shape::{Null, Shape};

impl FieldManager {
    /// Puts back what pruning must not take from the result of an apply.
    ///
    /// That is the nulls, which validation refuses of an apply alone, and the undeclared fields,
    /// which no configuration can hold and so are the row's own.
    pub fn restore_after_pruning(&self, applied: &Object, pruned: &mut Object) {
        restore_in_fields(&self.shape, &applied.content, &mut pruned.content);
    }
}

fn restore_in_fields(shape: &Shape, applied: &Map<String, Value>, pruned: &mut Map<String, Value>) {
    let Some(map) = &shape.map else { return };
    for (name, applied) in applied {
        let shape = map.field(name);
        match pruned.get_mut(name) {
            Some(pruned) => restore(shape, applied, pruned),
            None if !map.allows(name) || (applied.is_null() && shape.null == Null::Refused) => {
                pruned.insert(name.clone(), applied.clone());
            }
            None => {}
        }
    }
}

fn restore(shape: &Shape, applied: &Value, pruned: &mut Value) {
    match (applied, pruned, &shape.list) {
        (Value::Object(applied), Value::Object(pruned), _) => {
            restore_in_fields(shape, applied, pruned);
        }
        (Value::Array(applied), Value::Array(pruned), Some(list)) => {
            for (applied, pruned) in applied.iter().zip(pruned) {
                restore(list.items(), applied, pruned);
            }
        }
        _ => {}
    }
}

/// Removes the nulls that stand for NULL columns, where a custom resource would have no field.
pub(super) fn drop_unset_columns(shape: &Shape, fields: &mut Map<String, Value>) {
    let Some(map) = shape.granular_map() else { return };
    fields.retain(|name, field| {
        let shape = map.field(name);
        if let Value::Object(fields) = field {
            drop_unset_columns(shape, fields);
        }
        shape.null == Null::Kept || !field.is_null()
    });
}
