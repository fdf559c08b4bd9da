//! Tables and views, from `information_schema`, which shows only those on which the role has some privilege.

mod columns;

use std::collections::BTreeSet;

use async_trait::async_trait;
use crisp_projection::relation::{ColumnType, Relation, RelationKind, RelationName};
use crisp_projection::{Dialect, TableSql};

use crate::relations::survey::{Field, Found, Survey, fields, named};
use crate::relations::{Catalogue, keys};
use crate::tokens::{self, Token};
use crate::{Error, ErrorKind, Row};

pub(super) struct Reader;

#[derive(Default)]
struct Session {
    database: Option<String>,
    is_mariadb: bool,
    grantee: String,
    has_role: bool,
}

#[async_trait]
impl Catalogue for Reader {
    fn names_query(&self) -> &'static str {
        include_str!("relations/names.sql")
    }

    async fn describe(&self, survey: &mut Survey<'_>) -> Result<Vec<Relation>, Error> {
        let session = session(survey).await?;
        let schemas: BTreeSet<String> = match survey.schema.take().or(session.database.clone()) {
            Some(schema) => [schema].into(),
            None if survey.name.is_some() => BTreeSet::new(),
            None => {
                let listed = survey.list(self.names_query()).await?;
                listed.into_iter().map(|listed| listed.name.schema).collect()
            }
        };
        let mut relations = Vec::new();
        for schema in schemas {
            survey.schema = Some(schema);
            relations.extend(describe(survey, &session).await?.0.into_values());
        }
        Ok(relations)
    }

    async fn checked_columns(
        &self,
        survey: &mut Survey<'_>,
        check: &str,
    ) -> Result<BTreeSet<String>, Error> {
        if survey.schema.is_none() {
            survey.schema = session(survey).await?.database;
        }
        let rows = survey.rows(include_str!("relations/checks.sql")).await?;
        let of_check = rows.iter().map(fields).filter(|[name, _]| name.text() == check);
        Ok(of_check.flat_map(|[_, clause]| quoted_names(&clause.text())).collect())
    }
}

/// The catalogue quotes every column's name, and nothing else that is no text.
fn quoted_names(clause: &str) -> Vec<String> {
    // Under ANSI_QUOTES a name is in double quotes.
    let mut clause = clause.replace('"', "`");
    // MySQL escapes the whole clause once more.
    if clause.split_once('\'').is_some_and(|(before, _)| before.ends_with('\\')) {
        let parts: Vec<_> = clause.split(r"\\").map(|part| part.replace(r"\'", "'")).collect();
        clause = parts.join(r"\");
    }
    let name = |token| if let Token::Quoted(name) = token { Some(name.to_owned()) } else { None };
    tokens::of(&clause, &Dialect::MYSQL).into_iter().filter_map(name).collect()
}

async fn session(survey: &mut Survey<'_>) -> Result<Session, Error> {
    let rows = survey.rows(include_str!("relations/session.sql")).await?;
    let session = |[database, is_mariadb, grantee, has_role]: [Field; 4]| Session {
        database: database.optional(),
        is_mariadb: is_mariadb.flag(),
        grantee: grantee.text(),
        has_role: has_role.flag(),
    };
    Ok(rows.get(0).map(fields).map(session).unwrap_or_default())
}

async fn describe(survey: &mut Survey<'_>, session: &Session) -> Result<Found, Error> {
    let mut found = Found::default();
    for row in &survey.rows(include_str!("relations/tables.sql")).await? {
        found.add(relation(row, session));
    }
    for row in &survey.rows(include_str!("relations/columns.sql")).await? {
        let [schema, table, facts @ ..] = fields::<12>(row);
        if let Some(relation) = found.get(schema, table) {
            relation.columns.push(columns::column(facts, session.is_mariadb));
        }
    }
    if session.is_mariadb {
        mark_json_columns(survey, &mut found).await?;
    }
    keys::add_unique(&mut found, &survey.rows(include_str!("relations/unique_keys.sql")).await?);
    keys::add_foreign(&mut found, &survey.rows(include_str!("relations/foreign_keys.sql")).await?);
    note_who_may_delete(survey, session, &mut found).await?;
    if found.0.values().any(|relation| relation.kind == RelationKind::View) {
        mark_fixed_views(survey, &mut found).await?;
    }
    for relation in found.0.values_mut() {
        if relation.kind == RelationKind::View && relation.columns.is_empty() {
            relation.unreadable.get_or_insert(
                "the view uses something that is gone, or that is out of reach".to_owned(),
            );
        }
        let is_readable = relation.columns.iter().any(|column| column.privileges.select);
        if relation.kind == RelationKind::Table && is_readable {
            relation.estimated_rows = estimate(survey, &relation.name).await?;
        }
    }
    Ok(found)
}

fn relation(row: Row, session: &Session) -> Relation {
    let [schema, name, table_type, comment, ignores_rollback] = fields(row);
    let kind = match table_type.text().as_str() {
        "VIEW" | "SYSTEM VIEW" => RelationKind::View,
        "SEQUENCE" => RelationKind::Internal,
        _ => RelationKind::Table,
    };
    // In place of a view's comment stands the word VIEW, or what is wrong with it.
    let (comment, unreadable) = match kind {
        RelationKind::View => (None, comment.unless_empty().filter(|text| text != "VIEW")),
        _ => (comment.unless_empty(), None),
    };
    Relation {
        name: named(schema, name),
        in_default_schema: schema.optional() == session.database,
        kind,
        comment,
        ignores_rollback: ignores_rollback.flag(),
        unreadable,
        ..Relation::default()
    }
}

/// MariaDB's JSON is text with a check.
async fn mark_json_columns(survey: &mut Survey<'_>, found: &mut Found) -> Result<(), Error> {
    for [schema, table, check] in
        survey.rows(include_str!("relations/column_checks.sql")).await?.iter().map(fields)
    {
        let Some(relation) = found.get(schema, table) else { continue };
        // Under ANSI_QUOTES the name is in double quotes.
        let check = check.text().replace('"', "`");
        for column in &mut relation.columns {
            if column.declared_type == "longtext"
                && check == format!("json_valid({})", quoted(&column.name))
            {
                (column.column_type, column.collation) = (ColumnType::Json, None);
            }
        }
    }
    Ok(())
}

async fn mark_fixed_views(survey: &mut Survey<'_>, found: &mut Found) -> Result<(), Error> {
    for [schema, name] in
        survey.rows(include_str!("relations/fixed_views.sql")).await?.iter().map(fields)
    {
        let Some(view) = found.get(schema, name) else { continue };
        view.may_delete = false;
        for column in &mut view.columns {
            (column.privileges.insert, column.privileges.update) = (false, false);
        }
    }
    Ok(())
}

/// The catalogue does not show what a role brings. For that a DELETE is prepared, and never run.
async fn note_who_may_delete(
    survey: &mut Survey<'_>,
    session: &Session,
    found: &mut Found,
) -> Result<(), Error> {
    let grants = survey.rows(include_str!("relations/delete_grants.sql")).await?;
    let own = grants.iter().map(fields).filter(|[grantee, _]| grantee.text() == session.grantee);
    let tables: Vec<_> = own.map(|[_, table]| table.optional()).collect();
    for Relation { name, may_delete, .. } in found.0.values_mut() {
        *may_delete =
            tables.iter().any(|table| table.as_ref().is_none_or(|table| *table == name.name));
        if !*may_delete && session.has_role {
            let sql = format!("delete from {} where false", qualified(name));
            *may_delete =
                unless_refused(survey.lease.describe(&sql, survey.deadline).await)?.is_some();
        }
    }
    Ok(())
}

/// The optimiser's estimate. MySQL keeps the one in `information_schema` for a day.
async fn estimate(survey: &mut Survey<'_>, name: &RelationName) -> Result<Option<u64>, Error> {
    let sql = format!("explain format=traditional select 1 from {}", qualified(name));
    Ok(unless_refused(survey.run(&sql, &[]).await)?.and_then(|plan| {
        let place = plan.columns().iter().position(|column| column == "rows")?;
        Some(Field(plan.get(0)?.cell(place)).number().unwrap_or(0))
    }))
}

fn unless_refused<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.kind() == ErrorKind::Other => Ok(None),
        other => other.map(Some),
    }
}

fn qualified(name: &RelationName) -> String {
    format!("{}.{}", quoted(&name.schema), quoted(&name.name))
}

fn quoted(identifier: &str) -> String {
    TableSql::MySql.quote(identifier)
}
