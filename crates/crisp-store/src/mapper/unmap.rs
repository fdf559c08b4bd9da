//! An object as the values of its columns.

use std::collections::{BTreeMap, HashSet};

use crisp_api::{CauseType, FieldError, Object, ObjectMeta, Quoted, Time};
use crisp_projection::ValueType;
use crisp_sql::{Cell, Value};
use serde::Serialize;
use serde_json::Value as Json;

use super::{Field, Mapper, StringMap, preserve};
use crate::record::{ColumnId, Record};
use crate::scalar;

/// kubectl adds it to every apply and works without it, so its loss earns no warning.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Debug, Default)]
pub(crate) struct Unmapped {
    /// By [`ColumnId`].
    pub values: Vec<Value>,
    /// What the columns cannot hold.
    pub warnings: Vec<String>,
}

/// The row that an object replaces, and the object that it was read as.
pub(crate) type Previous<'a> = (Record<'a>, &'a Object);

impl Mapper {
    /// Where one column is mapped several ways, identity beats a field, which beats other metadata.
    pub(crate) fn unmap(
        &self,
        object: &Object,
        previous: Option<Previous<'_>>,
    ) -> Result<Unmapped, Vec<FieldError>> {
        let metadata = &object.metadata;
        let is_new = previous.is_none_or(|(_, old)| old.metadata != *metadata);
        let mut errors = if is_new { self.unstorable(metadata) } else { Vec::new() };
        let mut values = vec![Value::Null; self.columns.all().len()];
        self.unmap_metadata(metadata, previous.map(|(record, _)| record), &mut values);

        // Of two fields on one column, the one that was changed wins.
        let is_changed = |field: &&Field| {
            previous.is_none_or(|(_, old)| old.get(&field.path) != object.get(&field.path))
        };
        let is_set = |field: &&Field| previous.is_some() || object.get(&field.path).is_some();
        let (changed, unchanged): (Vec<_>, Vec<_>) =
            self.fields.iter().filter(is_set).partition(is_changed);
        for field in unchanged.into_iter().chain(changed) {
            match field.unmap(object, previous) {
                Ok(value) => values[field.column.0] = value,
                Err(error) => errors.push(error),
            }
        }

        match self.split_name(&metadata.name) {
            Some(parts) => {
                parts.into_iter().for_each(|(column, part)| values[column.0] = text(part))
            }
            None => {
                let (count, separator) = (self.name.len(), Quoted(&self.name_separator));
                let detail = format!("must be {count} non-empty parts joined by {separator}");
                errors.push(FieldError::invalid("metadata.name", metadata.name.as_str(), detail));
            }
        }
        if let Some(column) = self.namespace {
            values[column.0] = text(&metadata.namespace);
        }
        if errors.is_empty() {
            Ok(Unmapped { warnings: self.losses(metadata, &values), values })
        } else {
            Err(errors)
        }
    }

    /// Times and the generation belong to the database, and stay NULL.
    fn unmap_metadata(
        &self,
        metadata: &ObjectMeta,
        previous: Option<Record<'_>>,
        values: &mut [Value],
    ) {
        let mut set = |column: Option<ColumnId>, value: &dyn Fn(ColumnId) -> Value| {
            if let Some(column) = column {
                values[column.0] = value(column);
            }
        };
        let stored = |column| {
            previous.and_then(|record| scalar::text(record.cell(column))).map(|value| text(&value))
        };
        set(self.uid, &|column| match previous {
            Some(_) => stored(column).unwrap_or(Value::Null),
            None => text(&metadata.uid),
        });
        set(self.resource_version, &|column| stored(column).unwrap_or(Value::Null));
        set(self.finalizers, &|_| json_list(&metadata.finalizers).unwrap_or_else(|| text("null")));
        set(self.owner_references, &|_| {
            json_list(&metadata.owner_references).unwrap_or_else(|| text("null"))
        });
        set(self.managed_fields, &|_| json_list(&metadata.managed_fields).unwrap_or(Value::Null));
        for (map, entries) in
            [(&self.labels, &metadata.labels), (&self.annotations, &metadata.annotations)]
        {
            let others: BTreeMap<_, _> = map.others(entries).collect();
            set(map.from, &|_| if others.is_empty() { Value::Null } else { json_text(&others) });
            for (key, column) in &map.by_key {
                set(Some(*column), &|_| entries.get(key).map_or(Value::Null, |value| text(value)));
            }
        }
    }

    /// Leaves the metadata that a write would keep.
    pub(crate) fn drop_unstored(&self, metadata: &mut ObjectMeta) {
        for (map, entries) in
            [(&self.labels, &mut metadata.labels), (&self.annotations, &mut metadata.annotations)]
        {
            entries.retain(|key, _| {
                map.from.is_some() || map.by_key.iter().any(|(mapped, _)| mapped == key)
            });
        }
        metadata.owner_references.retain(|_| self.owner_references.is_some());
        metadata.managed_fields.retain(|_| self.managed_fields.is_some());
        metadata.generation = self.generation.and(metadata.generation);
        metadata.creation_timestamp = self.creation_timestamp.and(metadata.creation_timestamp);
        metadata.generate_name.clear();
    }

    /// A controller that counts on a finalizer must not be told that it was stored.
    fn unstorable(&self, metadata: &ObjectMeta) -> Vec<FieldError> {
        let mut errors = Vec::new();
        if self.finalizers.is_none() && !metadata.finalizers.is_empty() {
            let detail = "this resource has no column for finalizers; set mapping.finalizers in its projection";
            errors.push(FieldError::forbidden("metadata.finalizers", detail));
        }
        let mut owners = HashSet::new();
        if let Some(owner) =
            metadata.owner_references.iter().find(|owner| !owners.insert(&owner.uid))
        {
            let uid = Some(owner.uid.as_str().into());
            errors.push(FieldError::new(
                CauseType::FieldValueDuplicate,
                "metadata.ownerReferences.uid",
                uid,
                "",
            ));
        }
        errors
    }

    fn losses(&self, metadata: &ObjectMeta, values: &[Value]) -> Vec<String> {
        let mut warnings = Vec::new();
        let maps = [
            ("label", &self.labels, &metadata.labels),
            ("annotation", &self.annotations, &metadata.annotations),
        ];
        for (noun, map, entries) in maps {
            for (key, _) in
                map.others(entries).filter(|(key, _)| map.from.is_none() && *key != LAST_APPLIED)
            {
                let remedy = format!(
                    "map it in the projection's mapping.{noun}s, or set mapping.{noun}sFrom"
                );
                warnings.push(format!(
                    "{noun} {} has no column and was not stored; {remedy}",
                    Quoted(key)
                ));
            }
            for (key, column) in &map.by_key {
                if entries.get(key).is_some_and(|value| !reads_as(&values[column.0], value)) {
                    let column = self.columns.name(*column);
                    let winner = self.path_of(column).unwrap_or_default();
                    let (key, column) = (Quoted(key), Quoted(column));
                    warnings.push(format!(
                        "{noun} {key} shares column {column} with {winner}, whose value was stored"
                    ));
                }
            }
        }
        if self.owner_references.is_none() && !metadata.owner_references.is_empty() {
            let remedy = "set mapping.ownerReferences in the projection";
            warnings.push(format!(
                "metadata.ownerReferences has no column and was not stored; {remedy}"
            ));
        }
        warnings
    }
}

impl StringMap {
    /// The entries that have no column of their own.
    fn others<'a>(
        &'a self,
        entries: &'a BTreeMap<String, String>,
    ) -> impl Iterator<Item = (&'a String, &'a String)> {
        entries.iter().filter(|(key, _)| self.by_key.iter().all(|(mapped, _)| mapped != *key))
    }
}

impl Field {
    /// What the object holds less exactly than the row is taken from the row, unless it was changed.
    fn unmap(&self, object: &Object, previous: Option<Previous<'_>>) -> Result<Value, FieldError> {
        let new = object.get(&self.path);
        let bound = || bind_value(new, self.value_type, &self.path.join("."));
        let (Some(new), Some((record, old))) = (new.filter(|new| !new.is_null()), previous) else {
            return bound();
        };
        let unchanged = old.get(&self.path) == Some(new);
        match (self.value_type, record.cell(self.column)) {
            (ValueType::Json, _) => {
                // Not `old`'s value, which another field may overlay.
                let read = self.read(record).and_then(scalar::Scalar::into_value).ok();
                let stored = read.zip(scalar::text(record.json_cell(self.column)));
                stored.map_or_else(bound, |(old, text)| {
                    Ok(Value::Text(preserve::rewrite(new, &old, &text)))
                })
            }
            (ValueType::Number, cell)
            | (ValueType::String, cell @ (Cell::Text(_) | Cell::Bytes(_)))
                if unchanged =>
            {
                Ok(cell.to_value())
            }
            _ => bound(),
        }
    }
}

/// The value at `path` in an object, as a statement binds it.
pub(crate) fn bind_value(
    value: Option<&Json>,
    value_type: ValueType,
    path: &str,
) -> Result<Value, FieldError> {
    let Some(value) = value.filter(|value| !value.is_null()) else { return Ok(Value::Null) };
    let cell = match value {
        Json::String(text) => Cell::Text(text.as_bytes()),
        Json::Bool(value) => Cell::Bool(*value),
        Json::Number(number) => number
            .as_i64()
            .map(Cell::Int)
            .or(number.as_f64().map(Cell::Float))
            .unwrap_or(Cell::Null),
        _ => Cell::Null,
    };
    let bound = match (value_type, value) {
        (ValueType::String, Json::String(string)) => Some(text(string)),
        (ValueType::String | ValueType::Json, _) => Some(json_text(value)),
        (ValueType::Integer, _) => scalar::integer(cell).map(Value::Int),
        (ValueType::Number, _) => {
            scalar::float(cell).filter(|float| float.is_finite()).map(Value::Float)
        }
        (ValueType::Boolean, _) => scalar::boolean(cell).map(Value::Bool),
        (ValueType::Timestamp, _) => {
            scalar::time(cell).as_ref().map(Time::to_string).map(Value::Text)
        }
    };
    let detail = || format!("must be of type {value_type}");
    bound.ok_or_else(|| {
        FieldError::new(CauseType::FieldValueTypeInvalid, path, Some(value.clone()), detail())
    })
}

fn reads_as(value: &Value, expected: &str) -> bool {
    match value {
        Value::Text(text) => text == expected,
        Value::Bool(value) => scalar::boolean(Cell::Text(expected.as_bytes())) == Some(*value),
        Value::Int(value) => expected.parse() == Ok(*value),
        Value::Float(value) => expected.parse() == Ok(*value),
        Value::Bytes(bytes) => bytes == expected.as_bytes(),
        _ => false,
    }
}

fn text(value: &str) -> Value {
    Value::Text(value.to_owned())
}

fn json_text(value: &(impl Serialize + ?Sized)) -> Value {
    Value::Text(serde_json::to_string(value).unwrap_or_default())
}

fn json_list(items: &[impl Serialize]) -> Option<Value> {
    (!items.is_empty()).then(|| json_text(items))
}
