//! `resultFormat: JSONArray`: one value that holds all the rows.

use std::borrow::Cow;
use std::collections::HashMap;

use crisp_sql::{Cell, Rows};
use serde_json::value::RawValue;

use crate::record::{ColumnId, Columns, Gaps, Position, ResultSet};
use crate::scalar::Text;

type JsonRow<'a> = HashMap<Text<'a>, &'a RawValue>;

/// Unpacks the first value of `result` into rows of the mapped columns and `keyset_column`.
/// `respell` gives the cell that other queries read for a version, where JSON spells it otherwise.
pub(crate) fn unpack(
    result: &Rows,
    columns: &Columns,
    keyset_column: Option<&str>,
    respell: impl Fn(&str) -> Option<Cell<'static>>,
) -> Result<ResultSet, String> {
    if result.columns().len() != 1 && !result.is_empty() {
        return Err(format!(
            "returns {} columns, and resultFormat JSONArray takes one",
            result.columns().len()
        ));
    }
    let objects: Option<Vec<JsonRow>> = match result.get(0).map(|row| row.cell(0)) {
        None | Some(Cell::Null) => None,
        // serde's message would quote the offending value, which may be another tenant's.
        Some(Cell::Text(text) | Cell::Bytes(text)) => {
            serde_json::from_slice(text).map_err(|error| {
                format!("returns no JSON array of objects (see character {})", error.column())
            })?
        }
        Some(_) => return Err("returns no JSON array of objects".to_owned()),
    };

    // A column that is read as JSON takes two cells, since the string "1" differs from the JSON text `1`.
    let mut names = Vec::new();
    let mut positions = Vec::new();
    for column in columns.all() {
        let json = names.len();
        names.extend(std::iter::repeat_n(column.name.clone(), 1 + usize::from(column.holds_json)));
        positions.push(Position { json, value: names.len() - 1 });
    }
    let keyset_column = keyset_column.filter(|name| columns.id(name).is_none());
    names.extend(keyset_column.map(str::to_owned));

    let (mut rows, mut gaps) = (Rows::new(names.into()), Vec::new());
    for (index, object) in objects.unwrap_or_default().iter().enumerate() {
        let value = |name: &str| object.get(name).map(|value| value.get());
        let missing = columns.all().iter().position(|column| value(&column.name).is_none());
        gaps.extend(missing.map(|column| (index, ColumnId(column))));
        for column in columns.all() {
            let json = value(&column.name).unwrap_or("null");
            if column.holds_json {
                rows.push(Cell::Text(json.as_bytes()));
            }
            let text = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            match text.filter(|_| column.is_version).and_then(&respell) {
                Some(cell) => rows.push(cell),
                None => push_value(&mut rows, json),
            }
        }
        if let Some(name) = keyset_column {
            push_value(&mut rows, value(name).unwrap_or("null"));
        }
    }
    Ok(ResultSet::from_parts(rows, positions, Gaps::Rows(gaps)))
}

/// A number with a fraction stays text, as a decimal column's does, and so keeps its digits.
fn push_value(rows: &mut Rows, json: &str) {
    match json {
        "null" => rows.push(Cell::Null),
        "true" | "false" => rows.push(Cell::Bool(json == "true")),
        _ if json.starts_with('"') => {
            let text = serde_json::from_str(json).map_or(Cow::Borrowed(json), |text: Text| text.0);
            rows.push(Cell::Text(text.as_bytes()));
        }
        _ => {
            let integer = json.parse().map(Cell::Int).or_else(|_| json.parse().map(Cell::UInt));
            let is_scientific = !json.starts_with(['[', '{']) && json.contains(['e', 'E']);
            let float = json.parse().ok().filter(|_| is_scientific).map(Cell::Float);
            rows.push(integer.ok().or(float).unwrap_or(Cell::Text(json.as_bytes())));
        }
    }
}
