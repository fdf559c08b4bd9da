//! The few columns that `kubectl get` shows.

use crisp_projection::PrinterColumn;
use crisp_projection::derive::{Layout, TableColumn};
use crisp_projection::relation::ColumnType;

use super::kinds::capital;
use super::words::words;

const MOST: usize = 4;
/// The last words of the names that say most about a row.
const TELLING: [&str; 10] =
    ["name", "title", "username", "email", "subject", "label", "code", "status", "state", "phase"];
/// Those of text that would not fit a line.
const LONG: [&str; 9] =
    ["description", "body", "content", "note", "notes", "text", "comment", "message", "summary"];

pub(super) fn choose(layout: &Layout, has_creation_time: bool) -> Vec<PrinterColumn> {
    // Of a composite key, the name may not show the parts plainly.
    let is_the_name = |column: &TableColumn| layout.key().count() == 1 && column.is_identity;
    let is_plain =
        |path: &str| path.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
    let fields = layout.fields().filter(|(column, path)| !is_the_name(column) && is_plain(path));
    let mut ranked: Vec<_> = (fields.enumerate())
        .filter_map(|(place, (column, path))| {
            Some((rank(column)?, place, printer_column(column, path)))
        })
        .collect();
    ranked.sort_by_key(|(rank, ..)| *rank);
    ranked.truncate(MOST);
    ranked.sort_by_key(|(_, place, _)| *place);
    let age = (has_creation_time && !ranked.is_empty())
        .then(|| new("Age", "date", "metadata.creationTimestamp"));
    ranked.into_iter().map(|(.., column)| column).chain(age).collect()
}

/// The lowest come first, and `None` is never shown.
fn rank(column: &TableColumn) -> Option<u8> {
    let last_word = words(&column.column.name).pop().unwrap_or_default();
    match column.column.column_type {
        ColumnType::Json | ColumnType::Array(_) | ColumnType::Bytes | ColumnType::Other => None,
        _ if LONG.contains(&last_word.as_str()) => None,
        _ if TELLING.contains(&last_word.as_str()) => Some(0),
        ColumnType::Enum(_) => Some(1),
        _ if !column.column.nullable => Some(2),
        _ => Some(3),
    }
}

fn printer_column(column: &TableColumn, path: &str) -> PrinterColumn {
    let mut words = words(path.split('.').nth(1).unwrap_or_default());
    words.pop_if(|last| column.is_reference && last == "ref");
    let heading = match words.iter().map(|word| capital(word)).collect::<Vec<_>>().join("-") {
        // The server's own columns have these.
        heading if heading == "Name" || heading == "Namespace" || heading == "Age" => {
            format!("Spec-{heading}")
        }
        heading => heading,
    };
    let shown_as = match column.column.column_type {
        _ if column.is_reference => "string",
        ColumnType::Boolean => "boolean",
        ColumnType::Integer { .. } => "integer",
        ColumnType::Float { .. } => "number",
        _ => "string",
    };
    new(&heading, shown_as, path)
}

fn new(name: &str, shown_as: &str, path: &str) -> PrinterColumn {
    PrinterColumn {
        name: name.to_owned(),
        r#type: shown_as.to_owned(),
        json_path: format!(".{path}"),
        format: String::new(),
        description: String::new(),
        priority: 0,
    }
}
