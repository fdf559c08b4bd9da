//! A row's key as one text, which a trigger and a read compute alike in any session.
//!
//! The namespace and the key's columns are joined by `/`. In text, `%` and `/` are escaped as in a URL; bytes are in
//! hex. A key with a NULL is `%`.

use super::{Journal, RESTART_KEY};
use crate::TableSql;
use crate::derive::{Layout, TableColumn};
use crate::relation::{ColumnType, ReferentialAction, Relation};

/// A longer key is cut, since an index could not hold it. No name is that long, so its row is not served.
pub(super) const MAX_LENGTH: usize = 640;

/// The column's name, and whatever of its type changes the text.
pub(super) fn signature(part: &TableColumn) -> String {
    let form = match part.column.column_type {
        ColumnType::Bytes => "hex",
        ColumnType::Date | ColumnType::Timestamp { zoned: false } => "time",
        ColumnType::Timestamp { zoned: true } => "instant",
        _ if may_hold_separators(part) => "text",
        _ => "plain",
    };
    format!("{form} {}", part.column.name)
}

impl Journal {
    /// Each column of the key with its value: bytes as they are, and any other as text. `None` if no object can have
    /// this key.
    pub fn read_key(&self, key: &[u8]) -> Option<Vec<(&TableColumn, Vec<u8>)>> {
        let key = str::from_utf8(key).ok().filter(|key| key.len() < MAX_LENGTH)?;
        if key == "%" || key == RESTART_KEY {
            return None;
        }
        let texts: Vec<_> = key.split('/').collect();
        if texts.len() != self.key_parts.len() {
            return None;
        }
        let value = |part: &TableColumn, text: &str| match part.column.column_type {
            ColumnType::Bytes => from_hex(text),
            _ => Some(text.replace("%2F", "/").replace("%25", "%").into_bytes()),
        };
        let parts = self.key_parts.iter().zip(texts);
        parts.map(|(part, text)| Some((part, value(part, text)?))).collect()
    }
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    let byte = |at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
    (0..text.len()).step_by(2).map(byte).collect()
}

pub(super) fn parts(layout: &Layout) -> Vec<TableColumn> {
    layout.namespace().into_iter().chain(layout.key()).cloned().collect()
}

pub(super) fn check(TableColumn { column, .. }: &TableColumn) -> Result<(), String> {
    let declared = &column.declared_type;
    let varies = match column.column_type {
        ColumnType::Float { .. } | ColumnType::Json | ColumnType::Array(_) => true,
        ColumnType::Other => ["interval", "money", "range"].iter().any(|it| declared.contains(it)),
        _ => false,
    };
    if !varies {
        return Ok(());
    }
    Err(format!(
        "cannot tell rows apart by column {:?}, since the text of {declared} differs between sessions; \
         give other keyColumns",
        column.name
    ))
}

/// The key of `row`, which is a table's alias or a trigger's `OLD` or `NEW`.
pub(super) fn of_row(layout: &Layout, row: &str) -> String {
    let sql = layout.sql;
    let part = |column: TableColumn| {
        let text = key_text(sql, &column, row);
        if may_hold_separators(&column) {
            format!("replace(replace({text}, '%', '%25'), '/', '%2F')")
        } else {
            text
        }
    };
    let parts: Vec<_> = parts(layout).into_iter().map(part).collect();
    match sql {
        TableSql::Postgres => {
            format!("coalesce(left({}, {MAX_LENGTH}), '%')", parts.join(" || '/' || "))
        }
        TableSql::MySql => {
            format!("coalesce(left(concat({}), {MAX_LENGTH}), '%')", parts.join(", '/', "))
        }
        TableSql::Sqlite => format!("coalesce({}, '%')", parts.join(" || '/' || ")),
    }
}

fn may_hold_separators(column: &TableColumn) -> bool {
    use ColumnType::{Boolean, Bytes, Decimal, Integer, Uuid};
    !matches!(column.column.column_type, Boolean | Bytes | Decimal | Integer { .. } | Uuid)
}

/// MySQL's own text follows the column's precision and `ZEROFILL`, which may change under a name.
fn key_text(sql: TableSql, part: &TableColumn, row: &str) -> String {
    let text = text(sql, part, row);
    // Only text is handled, since a trigger must not fail after the column has been retyped.
    match (sql, &part.column.column_type) {
        (TableSql::MySql, ColumnType::Integer { .. }) => {
            let digits = format!("trim(LEADING '0' FROM {text})");
            format!("if({digits} = '', '0', {digits})")
        }
        (TableSql::MySql, ColumnType::Date | ColumnType::Timestamp { .. }) => {
            let with_point = format!("concat({text}, if(locate('.', {text}), '', '.'))");
            format!("trim(TRAILING '.' FROM trim(TRAILING '0' FROM {with_point}))")
        }
        _ => text,
    }
}

/// It compares bytewise, whatever the column's collation.
fn text(sql: TableSql, part: &TableColumn, row: &str) -> String {
    let column = &part.column;
    let place = format!("{row}.{}", sql.quote(&column.name));
    match (sql, &column.column_type) {
        (TableSql::Postgres, ColumnType::Bytes) => format!("encode({place}, 'hex')"),
        // JSON has one spelling of a time, whatever the session's DateStyle.
        (TableSql::Postgres, ColumnType::Timestamp { zoned: true }) => format!(
            "regexp_replace(to_json({place} AT TIME ZONE 'UTC') #>> '{{}}', '(T[0-9:.]+)', E'\\\\1Z')"
        ),
        (TableSql::Postgres, ColumnType::Date | ColumnType::Timestamp { .. }) => {
            format!("(to_json({place}) #>> '{{}}')")
        }
        // Its cast adds a mask that its own text lacks.
        (TableSql::Postgres, _) if column.declared_type == "inet" => format!("abbrev({place})"),
        (TableSql::Postgres, _) => format!("(CAST({place} AS text) COLLATE \"C\")"),
        (TableSql::MySql, ColumnType::Bytes) => format!("CAST(hex({place}) AS BINARY)"),
        (TableSql::MySql, _) => {
            format!(
                "CAST(CONVERT({} USING utf8mb4) AS BINARY)",
                sql.read(column, &place, part.is_key())
            )
        }
        (TableSql::Sqlite, ColumnType::Bytes) => format!("hex({place})"),
        (TableSql::Sqlite, _) => format!("CAST({place} AS TEXT)"),
    }
}

/// What the uid of a row that is older than the journal depends on, beside its key.
pub(super) fn seed(layout: &Layout) -> Option<String> {
    layout.created().map(|created| match layout.sql {
        TableSql::Sqlite => format!("t.{}", layout.sql.quote(&created.column.name)),
        sql => text(sql, created, "t"),
    })
}

/// A digest of the served columns that MySQL's foreign keys set, which they do with no trigger.
pub(super) fn links(relation: &Relation, layout: &Layout) -> String {
    let is_set = |column: &&TableColumn| {
        relation.foreign_keys.iter().any(|key| {
            let sets = key.on_update != ReferentialAction::Refuse
                || matches!(
                    key.on_delete,
                    ReferentialAction::SetNull | ReferentialAction::SetDefault
                );
            sets && key.columns.contains(&column.column.name)
        })
    };
    let columns = layout.columns.iter().filter(|_| layout.sql == TableSql::MySql).filter(is_set);
    let texts: Vec<_> = columns.map(|it| format!("quote({})", text(layout.sql, it, "t"))).collect();
    if texts.is_empty() { "0".to_owned() } else { format!("crc32(concat({}))", texts.join(", ")) }
}
