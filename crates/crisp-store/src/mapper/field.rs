//! One mapped field: its column's value as the object holds it, and back.

use crisp_api::{FieldError, Object};
use crisp_projection::{FieldMapping, Mapping, ValueType};
use crisp_sql::{Cell, Value};
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use super::{Previous, array, bind_value, keys, preserve};
use crate::record::{ColumnId, Record};
use crate::scalar::{self, Mismatch, Scalar};

#[derive(Debug)]
pub(crate) struct Field {
    pub path: Vec<String>,
    pub column: ColumnId,
    pub(super) value_type: ValueType,
    form: Form,
    omit_empty: bool,
    /// A value that is not of the type reads as its text.
    lenient: bool,
    /// `null` is JSON's and not SQL's, as in a table's NOT NULL column.
    has_json_null: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Single,
    Array,
    /// The name of the object whose key the value is.
    Reference,
}

impl Field {
    pub(super) fn new(field: &FieldMapping, column: ColumnId, mapping: &Mapping) -> Self {
        let lenient = mapping.lenient;
        Self {
            path: field.path.split('.').map(str::to_owned).collect(),
            column,
            value_type: field.r#type,
            form: match (field.array, field.reference) {
                (true, _) => Form::Array,
                (_, true) => Form::Reference,
                _ => Form::Single,
            },
            // A deletion shows no column.
            omit_empty: field.omit_empty || mapping.journalled,
            has_json_null: lenient && field.r#type == ValueType::Json && !field.omit_empty,
            lenient,
        }
    }

    #[inline]
    pub(super) fn read<'a>(&self, record: Record<'a>) -> Result<Scalar<'a>, Mismatch> {
        let cell = self.cell(record);
        self.read_cell(cell).or_else(|mismatch| {
            scalar::text(cell).filter(|_| self.lenient).map(Scalar::Text).ok_or(mismatch)
        })
    }

    #[inline]
    fn cell<'a>(&self, record: Record<'a>) -> Cell<'a> {
        match self.value_type {
            ValueType::Json => record.json_cell(self.column),
            _ => record.cell(self.column),
        }
    }

    #[inline]
    pub(super) fn read_cell<'a>(&self, cell: Cell<'a>) -> Result<Scalar<'a>, Mismatch> {
        match self.form {
            Form::Single => match Scalar::read(cell, self.value_type)? {
                Scalar::Json(text) if self.lenient && !is_json(&text) => Err(Mismatch),
                Scalar::Null if self.has_json_null && cell != Cell::Null => {
                    Ok(Scalar::Json("null".into()))
                }
                value => Ok(value),
            },
            Form::Array => scalar::text(cell).map_or(Ok(Scalar::Null), |text| {
                array::read(&text, self.value_type).map(|json| Scalar::Json(json.into()))
            }),
            Form::Reference => {
                Ok(keys::name_of(cell, self.value_type).map_or(Scalar::Null, Scalar::Text))
            }
        }
    }

    #[inline]
    pub(super) fn omits(&self, value: &Scalar<'_>) -> bool {
        self.omit_empty && matches!(value, Scalar::Null)
    }

    fn bind(&self, value: Option<&Json>) -> Result<Value, FieldError> {
        let path = self.path.join(".");
        match (self.form, value.filter(|value| !value.is_null())) {
            (Form::Array, Some(items)) => {
                array::bind(items, self.value_type, &path).map(Value::Text)
            }
            (Form::Reference, Some(name)) => name
                .as_str()
                .and_then(|name| keys::value_of_name(name, self.value_type))
                .ok_or_else(|| {
                    FieldError::invalid(path, name.clone(), "no such object can have this name")
                }),
            (Form::Single, None) if value.is_some() && self.has_json_null => {
                Ok(Value::Text("null".to_owned()))
            }
            _ => bind_value(value, self.value_type, &path),
        }
    }

    pub(super) fn is_single(&self, value_type: ValueType) -> bool {
        self.value_type == value_type && self.form == Form::Single
    }

    /// What the object holds less exactly than the row is taken from the row, unless it was changed.
    pub(super) fn unmap(
        &self,
        object: &Object,
        previous: Option<Previous<'_>>,
    ) -> Result<Value, FieldError> {
        let new = object.get(&self.path);
        let Some(Previous { record, object: old, stores_as_bound }) = previous else {
            return self.bind(new);
        };
        let (unchanged, cell) = (old.get(&self.path) == new, record.stored_cell(self.column));
        if unchanged && (self.form != Form::Single || self.read_cell(self.cell(record)).is_err()) {
            return Ok(cell.to_value());
        }
        let is_rounded = matches!(
            (self.value_type, cell),
            (ValueType::Number, _) | (ValueType::String, Cell::Text(_) | Cell::Bytes(_)) | (ValueType::Boolean, Cell::Int(..0 | 2..))
        );
        if self.value_type != ValueType::Json || self.form != Form::Single {
            return if unchanged && (stores_as_bound || is_rounded) {
                Ok(cell.to_value())
            } else {
                self.bind(new)
            };
        }
        // Not `old`'s value, which another field may overlay.
        let read = self.read_cell(self.cell(record)).and_then(Scalar::into_value).ok();
        match (new.filter(|new| !new.is_null()), read.zip(scalar::text(self.cell(record)))) {
            (Some(new), Some((old, text))) => Ok(Value::Text(preserve::rewrite(new, &old, &text))),
            // JSON's `null` is not SQL's.
            (None, Some((Json::Null, _)) | None) if unchanged => Ok(cell.to_value()),
            _ => self.bind(new),
        }
    }
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}
