//! A Kubernetes `Table`, laid out as kubectl lays it out.

use crisp_api::printable;
use serde::Deserialize;
use serde_json::Value;

const GAP: &str = "   ";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Table {
    pub(super) metadata: ListMeta,
    /// A watch sends them with its first event only.
    column_definitions: Option<Vec<Column>>,
    rows: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ListMeta {
    #[serde(default)]
    pub(super) resource_version: String,
}

#[derive(Deserialize)]
struct Column {
    name: String,
    /// Above 0, it is only for `-o wide`.
    #[serde(default)]
    priority: i32,
}

#[derive(Deserialize)]
struct Row {
    cells: Vec<Value>,
}

impl Table {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(|row| row.cells.first()?.as_str())
    }

    pub(super) fn headings(&self) -> Vec<String> {
        self.columns()
            .filter(|column| column.priority == 0)
            .map(|column| column.name.to_uppercase())
            .collect()
    }

    /// The rows of `table`, which may be an event's, under these headings.
    pub(super) fn cells_of(&self, table: &Self) -> Vec<Vec<String>> {
        let shown = |row: &Row| {
            let cells = self.columns().zip(&row.cells).filter(|(column, _)| column.priority == 0);
            cells.map(|(_, cell)| text(cell)).collect()
        };
        table.rows.iter().map(shown).collect()
    }

    fn columns(&self) -> impl Iterator<Item = &Column> {
        self.column_definitions.iter().flatten()
    }
}

fn text(cell: &Value) -> String {
    match cell {
        Value::Null => String::new(),
        Value::String(text) => printable(text),
        other => other.to_string(),
    }
}

/// Indented lines, in which each column is as wide as its widest cell.
pub(super) fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &String| cell.chars().count())
            .max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    // A format's own padding panics beyond 65,535 characters.
    let padded = |(cell, width): (&String, &usize)| {
        format!("{cell}{}", " ".repeat(width - cell.chars().count()))
    };
    let line = |row: &Vec<String>| {
        let cells: Vec<_> = row.iter().zip(&widths).map(padded).collect();
        format!("  {}\n", cells.join(GAP).trim_end())
    };
    rows.iter().map(line).collect()
}
