//! An object as the values of its columns.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crisp_api::{CauseType, FieldError, Object, ObjectMeta, Time};
use crisp_projection::{NameEncoding, ValueType};
use crisp_sql::{Cell, Value};
use serde::Serialize;
use serde_json::Value as Json;

use super::keys::{cell_of, name_of};
use super::metadata::GENERATE_NAME;
use super::{Field, Mapper, StringMap};
use crate::record::{ColumnId, Record};
use crate::scalar::{self, Scalar};

#[derive(Debug, Default)]
pub(crate) struct Unmapped {
    /// By [`ColumnId`].
    pub values: Vec<Value>,
    /// What the columns cannot hold.
    pub warnings: Vec<String>,
}

/// The row that an object replaces.
#[derive(Clone, Copy)]
pub(crate) struct Previous<'a> {
    pub record: Record<'a>,
    /// What the row was read as.
    pub object: &'a Object,
    /// See [`crisp_projection::Dialect::stores_as_bound`].
    pub stores_as_bound: bool,
}

impl Previous<'_> {
    /// What to bind for a column of metadata to leave it as it is.
    fn unchanged(&self, column: ColumnId) -> Value {
        if self.stores_as_bound {
            return self.record.stored_cell(column).to_value();
        }
        scalar::text(self.record.cell(column)).map_or(Value::Null, |value| text(&value))
    }
}

impl Mapper {
    /// Where one column is mapped several ways, identity beats a field, which beats other metadata.
    pub(crate) fn unmap(
        &self,
        object: &Object,
        previous: Option<Previous<'_>>,
    ) -> Result<Unmapped, Vec<FieldError>> {
        let metadata = &object.metadata;
        let is_new = previous.is_none_or(|old| old.object.metadata != *metadata);
        let mut errors = if is_new { self.unstorable(metadata) } else { Vec::new() };
        let mut values = vec![Value::Null; self.columns.all().len()];
        self.unmap_metadata(metadata, previous, &mut values);

        // Of two fields on one column, the one that was changed wins.
        let is_changed = |field: &&Field| {
            previous.is_none_or(|old| old.object.get(&field.path) != object.get(&field.path))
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

        errors.extend(self.unmap_identity(object, previous, &mut values));
        if !errors.is_empty() {
            return Err(errors);
        }
        let mut warnings = self.losses(metadata, &values);
        if let Some(old) = previous {
            warnings.extend(self.vain_removals([&old.object.metadata, metadata], &values));
        }
        Ok(Unmapped { values, warnings })
    }

    /// An object with no name keeps what its fields say of the key, for the database to complete.
    fn unmap_identity(
        &self,
        object: &Object,
        previous: Option<Previous<'_>>,
        values: &mut [Value],
    ) -> Vec<FieldError> {
        let (ObjectMeta { name, namespace, .. }, mut errors) = (&object.metadata, Vec::new());
        let parts = if name.is_empty() { Some(Vec::new()) } else { self.split_name(name) };
        errors.extend(parts.is_none().then(|| self.impossible_name(name)));
        for (column, part) in parts.into_iter().flatten() {
            let given = std::mem::replace(&mut values[column.0], part);
            let differs = |field: &&Field| {
                let value = object.get(&field.path);
                field.column == column
                    && given != Value::Null
                    && previous.is_none_or(|old| old.object.get(&field.path) != value)
                    && field.read_cell(cell_of(&given))
                        != field.read_cell(cell_of(&values[column.0]))
            };
            let fields =
                self.fields.iter().filter(|_| self.name_encoding == NameEncoding::Reversible);
            errors.extend(fields.filter(differs).map(|field| {
                let detail = match (previous, name_of(cell_of(&given), self.key_type(column))) {
                    (Some(_), _) => "field is immutable".to_owned(),
                    (None, own) => {
                        let part = if self.has_composite_name() { "its part of the name" } else { "the name" };
                        let own = own.unwrap_or_default();
                        format!("must agree with metadata.name, which holds the key; for this value {part} is {own}")
                    }
                };
                let value = object.get(&field.path).cloned().unwrap_or_default();
                FieldError::invalid(field.path.join("."), value, detail)
            }));
        }
        if let Some(column) = self.namespace {
            match self.namespace_value(namespace) {
                Some(value) => values[column.0] = value,
                None => errors.push(self.impossible_namespace(namespace, column)),
            }
        }
        errors
    }

    /// Times and the generation belong to the database, and stay NULL.
    fn unmap_metadata(
        &self,
        metadata: &ObjectMeta,
        previous: Option<Previous<'_>>,
        values: &mut [Value],
    ) {
        let mut set = |column: Option<ColumnId>, value: &dyn Fn(ColumnId) -> Value| {
            if let Some(column) = column {
                values[column.0] = value(column);
            }
        };
        set(self.uid, &|column| {
            previous.map_or_else(|| text(&metadata.uid), |old| old.unchanged(column))
        });
        set(self.resource_version, &|column| {
            previous.map_or(Value::Null, |old| old.unchanged(column))
        });
        let keeps = |is_same: fn(&ObjectMeta, &ObjectMeta) -> bool| {
            previous.filter(|old| is_same(&old.object.metadata, metadata))
        };
        set(self.finalizers, &|column| match keeps(|old, new| old.finalizers == new.finalizers) {
            Some(old) => old.unchanged(column),
            None => json_list(&metadata.finalizers).unwrap_or_else(|| text("null")),
        });
        set(self.owner_references, &|column| match keeps(|old, new| {
            old.owner_references == new.owner_references
        }) {
            Some(old) => old.unchanged(column),
            None => json_list(&metadata.owner_references).unwrap_or_else(|| text("null")),
        });
        set(self.managed_fields, &|_| json_list(&metadata.managed_fields).unwrap_or(Value::Null));
        let old = previous.map(|old| &old.object.metadata);
        let (annotations, old_annotations) =
            (self.stored_annotations(metadata), old.map(|old| self.stored_annotations(old)));
        let mut keyed = Vec::new();
        for (map, entries, old_entries) in [
            (&self.labels, &metadata.labels, old.map(|old| &old.labels)),
            (&self.annotations, &*annotations, old_annotations.as_deref()),
        ] {
            // `''`, `{}` and NULL all read as nothing, and must not turn into one another.
            let keep = previous.filter(|_| old_entries == Some(entries));
            let stays = |key| old_entries.is_some_and(|old| old.get(key) == entries.get(key));
            // While a key's own column is blank, the JSON may be what holds its value.
            let is_blank = |column: ColumnId| {
                previous.is_some_and(|old| {
                    scalar::text(old.record.cell(column)).is_none_or(|it| it.is_empty())
                })
            };
            let in_json = map.by_key.iter().filter(|(key, column)| stays(key) && is_blank(*column));
            let in_json = in_json.filter_map(|(key, _)| entries.get_key_value(key));
            let others: BTreeMap<_, _> = map.others(entries).chain(in_json).collect();
            set(map.from, &|column| match keep {
                Some(old) => old.unchanged(column),
                None if others.is_empty() => Value::Null,
                None => json_text(&others),
            });
            for (key, column) in &map.by_key {
                keyed.push((!stays(key), entries.get(key), *column));
            }
        }
        // Of two keys on one column, one that has a value wins, and then the one that was changed.
        keyed.sort_by_key(|(is_changed, value, _)| (value.is_some(), *is_changed));
        for (is_changed, value, column) in keyed {
            values[column.0] = match (previous.filter(|_| !is_changed), value) {
                (Some(old), _) => old.unchanged(column),
                (None, Some(value)) => self.value(value, column).unwrap_or_else(|| text(value)),
                (None, None) => Value::Null,
            };
        }
    }

    fn stored_annotations<'a>(
        &self,
        metadata: &'a ObjectMeta,
    ) -> Cow<'a, BTreeMap<String, String>> {
        let mut annotations = Cow::Borrowed(&metadata.annotations);
        if self.origin.is_some() && !metadata.generate_name.is_empty() {
            annotations.to_mut().insert(GENERATE_NAME.to_owned(), metadata.generate_name.clone());
        }
        annotations
    }

    /// Fills in the fields that a table's key gives, as a write would.
    pub(crate) fn show_key(&self, object: &mut Object, values: &[Value]) {
        self.template.add_kept_spec(object);
        for field in
            self.fields.iter().filter(|it| self.is_derived && self.name.contains(&it.column))
        {
            let value =
                field.read_cell(cell_of(&values[field.column.0])).and_then(Scalar::into_value);
            if let Some(value) = value.ok().filter(|value| !value.is_null()) {
                object.set(&field.path, value);
            }
        }
    }
}

impl StringMap {
    /// The entries that have no column of their own.
    pub(super) fn others<'a>(
        &'a self,
        entries: &'a BTreeMap<String, String>,
    ) -> impl Iterator<Item = (&'a String, &'a String)> {
        entries.iter().filter(|(key, _)| self.by_key.iter().all(|(mapped, _)| mapped != *key))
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
        (ValueType::Date, _) => scalar::date(cell).map(Value::Text),
        (ValueType::Bytes, _) => {
            value.as_str().and_then(|text| BASE64_STANDARD.decode(text).ok()).map(Value::Bytes)
        }
        (ValueType::Timestamp, _) => {
            scalar::time(cell).as_ref().map(Time::to_string).map(Value::Text)
        }
    };
    let detail = || format!("must be of type {value_type}");
    bound.ok_or_else(|| {
        FieldError::new(CauseType::FieldValueTypeInvalid, path, Some(value.clone()), detail())
    })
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
