//! Values that a table keeps in another spelling, so that a manifest never equals its object.

use crisp_api::Object;
use crisp_projection::relation::ColumnType;
use serde_json::Value;

use crate::table::TablePlan;
use crate::{Resource, Stored};

/// A longer value would not fit in a header.
const LONGEST_QUOTED: usize = 100;

impl Resource {
    /// A warning for each field that `sent` changes from `before`, and that `stored` shows otherwise.
    pub(super) fn respellings(
        &self,
        table: &TablePlan,
        sent: &Object,
        before: Option<&Object>,
        stored: Option<&Stored>,
    ) -> Vec<String> {
        let fields = table.layout().fields().filter(|(it, _)| {
            !it.is_read_only && !it.is_reference && has_spellings(&it.column.column_type)
        });
        let warning = |(_, path): (_, &str)| {
            let parts = Vec::from_iter(path.split('.'));
            let is_new = |value: &&Value| before.and_then(|old| old.get(&parts)) != Some(value);
            let given = sent.get(&parts).filter(|value| !value.is_null()).filter(is_new)?;
            let index = self.mapper().field_at(&parts)?;
            let shown = self.mapper().field_value(stored?.record().ok()?, index)?;
            (!is_alike(given, &shown)).then(|| match shown.to_string() {
                text if text.len() <= LONGEST_QUOTED => {
                    format!("{path} is stored as {text}; write that, or every apply is a change")
                }
                _ => format!("{path} is stored in another spelling; write it as a get shows it"),
            })
        };
        fields.filter_map(warning).collect()
    }
}

/// Plain text, JSON and bytes have none, and may be secrets, which a warning must not quote.
fn has_spellings(column_type: &ColumnType) -> bool {
    match column_type {
        ColumnType::Decimal
        | ColumnType::Float { .. }
        | ColumnType::Uuid
        | ColumnType::Date
        | ColumnType::Timestamp { .. }
        | ColumnType::Other => true,
        ColumnType::Array(item) => has_spellings(item),
        _ => false,
    }
}

/// To a client, the numbers 5 and 5.0 are one.
fn is_alike(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.as_f64() == right.as_f64(),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| is_alike(a, b))
        }
        _ => left == right,
    }
}
