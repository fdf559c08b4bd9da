//! Tables and views, from SQLite's pragmas. It takes one relation at a time, so that a broken view fails alone.

mod checks;

use std::collections::BTreeSet;

use async_trait::async_trait;
use crisp_projection::TableSql;
use crisp_projection::relation::{
    Collation, Column, ColumnPrivileges, ColumnType, Relation, RelationKind, Source,
};

use crate::relations::survey::{Field, Found, Survey, fields, named};
use crate::relations::{Catalogue, keys};
use crate::{Error, ErrorKind, Row, Value};

const TABLES: &str = include_str!("relations/tables.sql");
/// SQLite keeps no count. Beyond this many rows, the span of the rowids stands in for one.
const COUNTED_ROWS: u64 = 1_000_000;

pub(super) struct Reader;

#[async_trait]
impl Catalogue for Reader {
    fn names_query(&self) -> &'static str {
        TABLES
    }

    async fn describe(&self, survey: &mut Survey<'_>) -> Result<Vec<Relation>, Error> {
        let mut found = Found::default();
        for row in &survey.rows(TABLES).await? {
            let [schema, name, _, kind, may_collate, has_triggers, replaces, resolves] =
                fields(row);
            let kind = match kind.text().as_str() {
                "view" => RelationKind::View,
                "virtual" => RelationKind::ForeignTable,
                "shadow" => RelationKind::Internal,
                _ => RelationKind::Table,
            };
            let mut relation = Relation {
                name: named(schema, name),
                in_default_schema: true,
                kind,
                may_delete: kind != RelationKind::View || has_triggers.flag(),
                replaces_other_rows: replaces.flag(),
                resolves_conflicts: resolves.flag(),
                ..Relation::default()
            };
            survey.name = Some(name.text());
            let may_collate = may_collate.flag() || kind == RelationKind::View;
            match fill(survey, &mut relation, may_collate).await {
                Err(error) if error.kind() == ErrorKind::Other => {
                    relation.unreadable = Some(error.to_string());
                    found.add(relation);
                    continue;
                }
                filled => filled?,
            }
            found.add(relation);
            keys::add_unique(
                &mut found,
                &survey.rows(include_str!("relations/unique_keys.sql")).await?,
            );
            keys::add_foreign(
                &mut found,
                &survey.rows(include_str!("relations/foreign_keys.sql")).await?,
            );
        }
        Ok(found.0.into_values().collect())
    }

    async fn checked_columns(
        &self,
        survey: &mut Survey<'_>,
        check: &str,
    ) -> Result<BTreeSet<String>, Error> {
        let rows = survey
            .run(include_str!("relations/checks.sql"), &[Value::Text(check.to_owned())])
            .await?;
        let rows: Vec<[Field; 2]> = rows.iter().map(fields).collect();
        let mut columns = BTreeSet::new();
        for table in rows.chunk_by(|a, b| a[0] == b[0]) {
            let definition = table[0][0].text();
            let names = checks::names_in(&definition, check);
            let is_named = |column: &String| names.iter().any(|it| it.eq_ignore_ascii_case(column));
            columns.extend(table.iter().map(|[_, column]| column.text()).filter(is_named));
        }
        Ok(columns)
    }
}

/// Adds the columns and the number of rows.
async fn fill(
    survey: &mut Survey<'_>,
    relation: &mut Relation,
    may_collate: bool,
) -> Result<(), Error> {
    let table = format!("main.{}", quoted(&relation.name.name));
    for row in &survey.rows(include_str!("relations/columns.sql")).await? {
        let mut column = column(row, relation.may_delete);
        if matches!(
            column.column_type,
            ColumnType::Text { .. } | ColumnType::Uuid | ColumnType::Any | ColumnType::Other
        ) {
            let name =
                if may_collate { collation(survey, &table, &column.name).await? } else { "BINARY" };
            column.collation = Some(Collation { name: name.to_owned(), exact: name == "BINARY" });
        }
        relation.columns.push(column);
    }
    if relation.kind == RelationKind::Table {
        relation.estimated_rows = estimate(survey, &table).await?;
    }
    Ok(())
}

fn column(row: Row, is_writable: bool) -> Column {
    let [name, declared_type, not_null, default, is_generated, is_rowid] = fields(row);
    let source = match default.optional().filter(|default| !default.eq_ignore_ascii_case("null")) {
        _ if is_generated.flag() => Source::Generated,
        _ if is_rowid.flag() => Source::Assigned { sequence: None, may_use: true, always: false },
        Some(default) => Source::Default(default),
        None => Source::None,
    };
    Column {
        name: name.text(),
        column_type: column_type(&declared_type.text().to_lowercase()),
        declared_type: declared_type.text(),
        nullable: !not_null.flag() && !is_rowid.flag(),
        source,
        privileges: ColumnPrivileges { select: true, insert: is_writable, update: is_writable },
        ..Column::default()
    }
}

/// What the author meant by a type's name, as far as SQLite's own conversions allow.
fn column_type(declared: &str) -> ColumnType {
    let (name, size) = declared.split_once('(').unwrap_or((declared, ""));
    let words: Vec<_> = name.split_whitespace().collect();
    let is = |names: &[&str]| words.iter().any(|word| names.contains(word));
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    match words.as_slice() {
        // A JSONB column may hold text or SQLite's binary form.
        [] | ["any" | "jsonb"] => ColumnType::Any,
        ["bool" | "boolean"] => ColumnType::Boolean,
        ["date"] => ColumnType::Date,
        ["datetime" | "timestamp" | "timestamptz", ..] => ColumnType::Timestamp { zoned: false },
        ["json"] => ColumnType::Json,
        ["uuid"] => ColumnType::Uuid,
        ["decimal" | "numeric", ..] => ColumnType::Decimal,
        _ if is(&[
            "int",
            "integer",
            "tinyint",
            "smallint",
            "mediumint",
            "bigint",
            "int2",
            "int4",
            "int8",
        ]) =>
        {
            ColumnType::Integer { bits: 64, unsigned: false }
        }
        _ if has(&["char", "clob", "text"]) => {
            let max_length = size.trim_end_matches(')').trim().parse().ok();
            ColumnType::Text { max_length: max_length.filter(|length| *length > 0), padded: false }
        }
        _ if has(&["blob", "binary", "bytea"]) => ColumnType::Bytes,
        _ if has(&["real", "floa", "doub"]) => ColumnType::Float { bits: 64 },
        _ => ColumnType::Other,
    }
}

/// No pragma gives a column's collation, but a compound query takes it on from its first part.
async fn collation(
    survey: &mut Survey<'_>,
    table: &str,
    column: &str,
) -> Result<&'static str, Error> {
    let sql = format!(
        "select c = 'A', c = 'a ' from (select {} as c from {table} where false union all select 'a' limit 1)",
        quoted(column),
    );
    match survey.run(&sql, &[]).await {
        Ok(rows) => Ok(match rows.get(0).map(|row| fields(row).map(Field::flag)) {
            Some([true, _]) => "NOCASE",
            Some([_, true]) => "RTRIM",
            _ => "BINARY",
        }),
        Err(error) if error.kind() == ErrorKind::Other => Ok("the application's own"),
        Err(error) => Err(error),
    }
}

async fn estimate(survey: &mut Survey<'_>, table: &str) -> Result<Option<u64>, Error> {
    let sql = format!("select count(*) from (select 1 from {table} limit {COUNTED_ROWS} + 1)");
    let count = number(survey, &sql).await?;
    if count <= Some(COUNTED_ROWS) {
        return Ok(count);
    }
    let span = format!(
        "select (select max(_rowid_) from {table}) - (select min(_rowid_) from {table}) + 1"
    );
    // A table need not have rowids.
    Ok(count.max(number(survey, &span).await.unwrap_or_default()))
}

async fn number(survey: &mut Survey<'_>, sql: &str) -> Result<Option<u64>, Error> {
    Ok(survey.run(sql, &[]).await?.get(0).and_then(|row| Field(row.cell(0)).number()))
}

fn quoted(identifier: &str) -> String {
    TableSql::Sqlite.quote(identifier)
}
