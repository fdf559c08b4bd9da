//! Tables and views, from `pg_catalog`. Unlike `information_schema`, it shows what the role may not use.

mod types;

use std::collections::BTreeSet;

use async_trait::async_trait;
use crisp_projection::relation::{
    Collation, Column, ColumnPrivileges, Relation, RelationKind, Source,
};

use self::types::Types;
use crate::relations::survey::{Field, Found, Survey, fields, named};
use crate::relations::{Catalogue, keys};
use crate::{Error, Row, Transaction};

macro_rules! query {
    ($file:literal) => {
        concat!(include_str!("relations/wanted.sql"), include_str!(concat!("relations/", $file)))
    };
}

pub(super) struct Reader;

#[async_trait]
impl Catalogue for Reader {
    fn names_query(&self) -> &'static str {
        query!("names.sql")
    }

    async fn describe(&self, survey: &mut Survey<'_>) -> Result<Vec<Relation>, Error> {
        survey.lease.begin(Transaction::ReadSnapshot, survey.deadline).await?;
        let found = describe(survey).await;
        survey.lease.rollback().await;
        Ok(found?.0.into_values().collect())
    }

    async fn checked_columns(
        &self,
        survey: &mut Survey<'_>,
        check: &str,
    ) -> Result<BTreeSet<String>, Error> {
        // A domain's check has no table.
        if survey.name.is_none() {
            return Ok(BTreeSet::new());
        }
        let rows = survey.rows(query!("checks.sql")).await?;
        let of_check = rows.iter().map(fields).filter(|[name, _]| name.text() == check);
        Ok(of_check.map(|[_, column]| column.text()).collect())
    }
}

async fn describe(survey: &mut Survey<'_>) -> Result<Found, Error> {
    let mut found = Found::default();
    survey.rows(query!("tables.sql")).await?.iter().for_each(|row| found.add(relation(row)));
    let types = Types::new(&survey.rows(query!("types.sql")).await?);
    for row in &survey.rows(query!("columns.sql")).await? {
        let [schema, table, facts @ ..] = fields::<18>(row);
        if let Some(relation) = found.get(schema, table) {
            relation.columns.push(column(facts, &types));
        }
    }
    for row in &survey.rows(query!("storage.sql")).await? {
        let [schema, table, member_schema, member, is_partition, rows] = fields(row);
        if let Some(relation) = found.get(schema, table) {
            let member = named(member_schema, member);
            relation.has_children |= !is_partition.flag() && member != relation.name;
            relation.partitions.extend(is_partition.flag().then_some(member));
            *relation.estimated_rows.get_or_insert(0) += rows.number().unwrap_or(0);
        }
    }
    keys::add_unique(&mut found, &survey.rows(query!("unique_keys.sql")).await?);
    keys::add_foreign(&mut found, &survey.rows(query!("foreign_keys.sql")).await?);
    Ok(found)
}

fn relation(row: Row) -> Relation {
    let [schema, name, visible, kind, is_partition, of_extension, rest @ ..] = fields::<11>(row);
    let [populated, comment, may_delete, row_security, unlogged] = rest;
    Relation {
        name: named(schema, name),
        in_default_schema: visible.flag(),
        kind: match kind.text().as_str() {
            "v" => RelationKind::View,
            _ if of_extension.flag() => RelationKind::Internal,
            "m" => RelationKind::MaterializedView,
            "f" => RelationKind::ForeignTable,
            "p" => RelationKind::PartitionedTable,
            _ if is_partition.flag() => RelationKind::Partition,
            _ => RelationKind::Table,
        },
        comment: comment.unless_empty(),
        may_delete: may_delete.flag(),
        row_security: row_security.flag(),
        is_unlogged: unlogged.flag(),
        unreadable: (!populated.flag())
            .then(|| "it has not been populated; run REFRESH MATERIALIZED VIEW".to_owned()),
        ..Relation::default()
    }
}

fn column(facts: [Field; 16], types: &Types) -> Column {
    let [name, type_oid, modifier, declared_type, not_null, rest @ ..] = facts;
    let [generated, identity, default, sequence, may_draw, rest @ ..] = rest;
    let [comment, collation, deterministic, select, insert, update] = rest;
    let resolved = types.resolve(type_oid.number().unwrap_or_default(), modifier.number());
    let assigned =
        |may_use, always| Source::Assigned { sequence: sequence.optional(), may_use, always };
    let source = match default.optional().or(resolved.default) {
        _ if generated.flag() => Source::Generated,
        _ if !identity.text().is_empty() => assigned(true, identity.text() == "a"),
        Some(default) if is_next_value(&default) => assigned(may_draw.flag(), false),
        Some(default) => Source::Default(default),
        None => Source::None,
    };
    let exact = deterministic.flag() && !resolved.compares_loosely;
    Column {
        name: name.text(),
        column_type: resolved.column_type,
        declared_type: declared_type.text(),
        nullable: !not_null.flag() && !resolved.not_null,
        source,
        set_on_update: false,
        comment: comment.unless_empty(),
        collation: collation.optional().map(|name| Collation { name, exact }),
        privileges: ColumnPrivileges {
            select: select.flag(),
            insert: insert.flag(),
            update: update.flag(),
        },
    }
}

/// A larger expression would be in parentheses.
fn is_next_value(default: &str) -> bool {
    default.starts_with("nextval('") && default.ends_with("'::regclass)")
}
