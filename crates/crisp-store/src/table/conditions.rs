//! Selectors as conditions on columns.
//!
//! A condition may admit too many rows, since each is tested again as an object. It must never admit too few.

use crisp_api::{FieldTerm, LabelTest, Requirement, Time};
use crisp_projection::derive::{Comparison, Layout, TableColumn};
use crisp_projection::journal::Journal;
use crisp_projection::relation::ColumnType;
use crisp_projection::{ValueType, naming};
use crisp_sql::Value;

use crate::bindings::Bindings;
use crate::mapper::{Mapper, bind_value, key_value};
use crate::query::Bind;

const NO_ROW: &str = "1 = 0";

pub(super) struct Conditions<'a> {
    layout: &'a Layout,
    mapper: &'a Mapper,
    /// See [`crisp_projection::Dialect::stores_as_bound`]. Any column may then hold anything.
    is_loosely_typed: bool,
    pub sql: Vec<String>,
    /// Of the parameters `:p0`, `:p1` and so on.
    values: Vec<Value>,
    /// Whether nothing is left to be tested afterwards, so that a count means something.
    pub is_complete: bool,
    /// Whether any is about what the journal stores.
    pub reads_records: bool,
}

/// Whether a condition will be negated, and so may not admit too many rows either.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sense {
    Wanted,
    Unwanted,
}

impl Sense {
    fn of(is_negated: bool) -> Self {
        if is_negated { Self::Unwanted } else { Self::Wanted }
    }
}

impl<'a> Conditions<'a> {
    pub(super) fn of(layout: &'a Layout, bindings: &Bindings<'a>, is_loosely_typed: bool) -> Self {
        let (mapper, (sql, values)) = (bindings.mapper, Default::default());
        let (is_complete, reads_records) = (true, false);
        let mut all =
            Self { layout, mapper, is_loosely_typed, sql, values, is_complete, reads_records };
        if let Some(namespace) = bindings.namespace {
            let condition = all.in_namespace(namespace, Sense::Wanted);
            all.require(condition, Sense::Wanted);
        }
        if let Some(selection) = bindings.selectors {
            let is_done = |term: &&FieldTerm| {
                term.field == "metadata.namespace"
                    && !term.negated
                    && bindings.namespace == Some(&term.value)
            };
            selection.fields.terms().iter().filter(|it| !is_done(it)).for_each(|it| all.field(it));
            selection.labels.requirements().iter().for_each(|it| all.label(it));
        }
        all
    }

    /// A new parameter.
    pub(super) fn parameter(&mut self, value: Value) -> String {
        self.values.push(value);
        format!(":p{}", self.values.len() - 1)
    }

    pub(super) fn bind(&self, parameter: &str) -> Bind {
        let index = parameter.strip_prefix('p').and_then(|index| index.parse::<usize>().ok());
        Bind::Constant(
            index.and_then(|index| self.values.get(index)).cloned().unwrap_or(Value::Null),
        )
    }

    /// `None` is a test that only the object can answer.
    fn require(&mut self, condition: Option<String>, sense: Sense) {
        self.is_complete &= condition.is_some();
        self.sql.extend(condition.map(|condition| match sense {
            Sense::Wanted => format!("({condition})"),
            Sense::Unwanted => format!("({condition}) IS NOT TRUE"),
        }));
    }

    fn field(&mut self, FieldTerm { field, negated, value }: &FieldTerm) {
        let (sense, layout) = (Sense::of(*negated), self.layout);
        let condition = match field.as_str() {
            "metadata.name" => self.named(layout.key().collect(), value, sense),
            "metadata.namespace" => self.in_namespace(value, sense),
            _ => (layout.fields().find(|(_, path)| path == field))
                .and_then(|(column, _)| self.field_is(column, value, sense)),
        };
        self.require(condition, sense);
    }

    fn label(&mut self, Requirement { key, test }: &Requirement) {
        let (alias, layout) = (self.mapper.label_column(key), self.layout);
        let column = layout.columns.iter().find(|column| Some(column.alias.as_str()) == alias);
        if let Some(journal) = layout.journal.as_ref().filter(|_| column.is_none()) {
            return self.stored_label(journal, key, test);
        }
        let sense = Sense::of(matches!(
            test,
            LabelTest::NotEquals(_) | LabelTest::NotIn(_) | LabelTest::DoesNotExist
        ));
        let condition = match (column, test) {
            (None, _) => Some(NO_ROW.to_owned()),
            (Some(column), LabelTest::Exists | LabelTest::DoesNotExist) => {
                Some(format!("NOT ({})", layout.condition(column, Comparison::IsAbsent)))
            }
            (Some(column), LabelTest::Equals(value) | LabelTest::NotEquals(value)) => {
                self.label_in(column, [value], sense)
            }
            (Some(column), LabelTest::In(values) | LabelTest::NotIn(values)) => {
                self.label_in(column, values, sense)
            }
            (Some(column), LabelTest::GreaterThan(bound) | LabelTest::LessThan(bound)) => {
                let is_number = column.key_type == ValueType::Integer;
                (is_number && fits(column, &Value::Int(*bound))).then(|| {
                    let bound = self.parameter(Value::Int(*bound));
                    let is_above = matches!(test, LabelTest::GreaterThan(_));
                    let comparison = if is_above { Comparison::Above } else { Comparison::Below };
                    layout.condition(column, comparison(&bound))
                })
            }
        };
        self.require(condition, sense);
    }

    /// Labels are stored as compact JSON, and none needs an escape.
    fn stored_label(&mut self, journal: &Journal, key: &str, test: &LabelTest) {
        self.is_complete = false;
        let text = match test {
            LabelTest::NotEquals(_) | LabelTest::NotIn(_) | LabelTest::DoesNotExist => return,
            LabelTest::Equals(value) => format!("\"{key}\":\"{value}\""),
            _ => format!("\"{key}\":"),
        };
        let parameter = self.parameter(Value::Text(text));
        self.reads_records = true;
        self.sql.push(journal.labels_hold(&parameter));
    }

    fn label_in<'b>(
        &mut self,
        column: &TableColumn,
        values: impl IntoIterator<Item = &'b String>,
        sense: Sense,
    ) -> Option<String> {
        // An empty column is no label.
        let values = values.into_iter().filter(|value| !value.is_empty());
        let each = values.map(|value| self.key_is(column, value.as_bytes(), sense));
        let each = each.collect::<Option<Vec<_>>>()?;
        Some(if each.is_empty() { NO_ROW.to_owned() } else { each.join(" OR ") })
    }

    fn in_namespace(&mut self, namespace: &str, sense: Sense) -> Option<String> {
        let column = self.layout.namespace()?;
        match self.mapper.namespace_value(namespace).filter(|_| !namespace.is_empty()) {
            Some(value) => self.holds(column, value, sense),
            None => Some(NO_ROW.to_owned()),
        }
    }

    fn named(&mut self, key: Vec<&TableColumn>, name: &str, sense: Sense) -> Option<String> {
        let Some(parts) = naming::key_of(name, key.len()) else { return Some(NO_ROW.to_owned()) };
        let each =
            key.into_iter().zip(parts).map(|(column, part)| self.key_is(column, &part, sense));
        Some(each.collect::<Option<Vec<_>>>()?.join(" AND "))
    }

    fn key_is(&mut self, column: &TableColumn, text: &[u8], sense: Sense) -> Option<String> {
        match key_value(text, column.key_type) {
            Some(value) => self.holds(column, value, sense),
            None => Some(NO_ROW.to_owned()),
        }
    }

    fn field_is(&mut self, column: &TableColumn, text: &str, sense: Sense) -> Option<String> {
        let as_text = || Value::Text(text.to_owned());
        match column.value_type {
            _ if column.is_reference => match text {
                "" => Some(self.layout.condition(column, Comparison::IsNull)),
                name => self.named(vec![column], name, sense),
            },
            _ if column.value_type != column.key_type || column.is_array() => None,
            ValueType::Json | ValueType::Number => None,
            ValueType::Bytes => bind_value(Some(&text.into()), ValueType::Bytes, "")
                .ok()
                .filter(|_| !text.is_empty())
                .and_then(|bytes| self.holds(column, bytes, sense)),
            _ if text.is_empty() => Some(self.layout.condition(column, Comparison::IsAbsent)),
            ValueType::Timestamp => match Time::parse(text) {
                Some(time) if time.to_string() != text => Some(NO_ROW.to_owned()),
                _ => self.holds(column, as_text(), sense),
            },
            ValueType::Integer | ValueType::Boolean
                if self.is_loosely_typed
                    && key_value(text.as_bytes(), column.key_type).is_none() =>
            {
                None
            }
            _ => self.key_is(column, text.as_bytes(), sense),
        }
    }

    /// Compares by type where that is safe, so that an index can answer, and otherwise by text.
    fn holds(&mut self, column: &TableColumn, value: Value, sense: Sense) -> Option<String> {
        let text = if let Value::Text(text) = &value { text.as_str() } else { "" };
        let by_type = match &column.column.column_type {
            _ if !self.is_loosely_typed && !fits(column, &value) => return Some(NO_ROW.to_owned()),
            ColumnType::Date | ColumnType::Timestamp { .. }
                if column.key_type != ValueType::String =>
            {
                // There they are compared to the millisecond.
                if self.is_loosely_typed && sense == Sense::Unwanted {
                    return None;
                }
                Time::parse(text).is_some()
            }
            // `=` takes 1.5 for 1.50.
            ColumnType::Decimal => sense == Sense::Wanted && text.parse().is_ok_and(f64::is_finite),
            // A type may have no `=`, unless it is a key's.
            ColumnType::Other => sense == Sense::Wanted && column.is_identity,
            _ => true,
        };
        let parameter = self.parameter(value);
        let comparison = if by_type { Comparison::Equals } else { Comparison::ReadsAs };
        Some(self.layout.condition(column, comparison(&parameter)))
    }
}

/// False for a value that the column's type cannot hold, which a database may take for an error.
fn fits(column: &TableColumn, value: &Value) -> bool {
    match (&column.column.column_type, value) {
        (ColumnType::Integer { bits, unsigned: true }, Value::Int(number)) => {
            (0..1 << bits).contains(&i128::from(*number))
        }
        (ColumnType::Integer { bits, .. }, Value::Int(number)) => {
            (-1 << (bits - 1)..1 << (bits - 1)).contains(&i128::from(*number))
        }
        (ColumnType::Integer { bits, unsigned }, Value::UInt(_)) => *unsigned && *bits == 64,
        (ColumnType::Enum(members), Value::Text(text)) => members.contains(text),
        (ColumnType::Uuid, Value::Text(text)) => {
            text.parse::<uuid::Uuid>().is_ok_and(|uuid| uuid.to_string() == *text)
        }
        _ => true,
    }
}
