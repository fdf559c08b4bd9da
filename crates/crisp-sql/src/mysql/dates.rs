//! Which placeholders stand for dates, on a server that does not say.
//!
//! RFC 3339 text must become a date for a date column, and stay as it is for a text column. MySQL
//! tells which when it prepares a statement. For MariaDB, the statement is read for the column
//! that each placeholder is stored in or compared with, and the catalogue gives that column's type.

mod targets;

use std::time::Duration;

use crisp_projection::Dialect;
use mysql_async::Conn;
use mysql_async::prelude::Queryable;
use tokio::time::Instant;

use self::targets::{Table, Target};
use crate::tokens;

/// MariaDB prepares a statement again after a schema change without a word, so answers expire.
const TRUSTED_FOR: Duration = Duration::from_secs(1);

pub(super) struct Dates {
    placeholders: Vec<bool>,
    found: Instant,
}

/// Each column's name, and whether it holds dates.
type Columns = Vec<(String, bool)>;

impl Dates {
    pub(super) async fn find(conn: &mut Conn, sql: &str) -> mysql_async::Result<Self> {
        let tokens = tokens::of(sql, &Dialect::MYSQL);
        let mut tables = Vec::new();
        for table in targets::tables(&tokens) {
            let columns = columns(conn, &table).await?;
            tables.push((table, columns));
        }
        let is_date = |target: Option<Target>| target.is_some_and(|it| is_date(&it, &tables));
        let placeholders = targets::of_placeholders(&tokens).map(is_date).collect();
        Ok(Self { placeholders, found: Instant::now() })
    }

    pub(super) fn is_fresh(&self) -> bool {
        self.found.elapsed() < TRUSTED_FOR
    }

    pub(super) fn includes(&self, placeholder: usize) -> bool {
        self.placeholders.get(placeholder) == Some(&true)
    }
}

async fn columns(conn: &mut Conn, table: &Table<'_>) -> mysql_async::Result<Columns> {
    let statement = conn.prep(include_str!("dates/columns.sql")).await?;
    let rows = conn.exec::<mysql_async::Row, _, _>(&statement, (table.schema, table.name)).await;
    conn.close(statement).await?;
    let column = |row: mysql_async::Row| Some((row.get_opt(0)?.ok()?, row.get_opt(1)?.ok()?));
    Ok(rows?.into_iter().filter_map(column).collect())
}

/// A name that several tables have is taken for the first one's.
fn is_date(target: &Target, tables: &[(Table, Columns)]) -> bool {
    let column = match *target {
        Target::Date => return true,
        Target::Position(index) => tables.first().and_then(|(_, columns)| columns.get(index)),
        Target::Column { table, name } => {
            let is_named = |it: &&(Table, Columns)| {
                table.is_some_and(|table| it.0.name == table || it.0.alias == Some(table))
            };
            let mut columns = tables.iter().filter(is_named).chain(tables).flat_map(|it| &it.1);
            columns.find(|column| column.0.eq_ignore_ascii_case(name))
        }
    };
    column.is_some_and(|column| column.1)
}

/// How many placeholders the search for dates finds.
#[cfg(fuzzing)]
pub fn mariadb_placeholders(sql: &str) -> usize {
    let tokens = tokens::of(sql, &Dialect::MYSQL);
    targets::tables(&tokens);
    targets::of_placeholders(&tokens).map(std::hint::black_box).count()
}
