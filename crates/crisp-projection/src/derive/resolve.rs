//! Matches the columns that `spec.table` names against the catalogue, and gives each its part.

use std::collections::{HashMap, HashSet};

use crisp_api::{document::FieldPath, suggest};

use super::field_name;
use super::layout::{Layout, Section, TableColumn, key_type, value_type};
use crate::refusal::is_free_bind_name;
use crate::relation::{Column, ColumnType, Relation, RelationKind, Source};
use crate::{Refusal, Table, TableSql};

pub(super) fn layout(
    table: &Table,
    relation: &Relation,
    sql: TableSql,
) -> Result<Layout, Vec<Refusal>> {
    if let Some(cause) = &relation.unreadable {
        return Err(vec![Refusal::new(
            at("name"),
            format!("{} cannot be read: {cause}", table.name),
        )]);
    }
    let unknown = unknown_columns(table, relation);
    if !unknown.is_empty() {
        return Err(unknown);
    }
    let key = key_columns(table, relation).map_err(|refusal| vec![refusal])?;
    let parts = Parts { table, relation, key: &key, sql };
    let mut columns: Vec<_> = relation.columns.iter().filter_map(|it| parts.of(it)).collect();
    choose_aliases(&mut columns);
    let refusals: Vec<_> = parts.misfits().into_iter().chain(collisions(&columns)).collect();
    if !refusals.is_empty() {
        return Err(refusals);
    }

    let place = |name: &String| columns.iter().position(|it| it.column.name == *name);
    let places = |names: &[String]| names.iter().filter_map(place).collect();
    let mut identity: Vec<String> = table.namespace_column.iter().chain(&key).cloned().collect();
    identity.dedup();
    let unique_key = std::iter::once(&relation.primary_key)
        .chain(&relation.unique_keys)
        .find(|unique| !unique.is_empty() && unique.iter().all(|name| identity.contains(name)));
    let column = |name: &Option<String>| relation.column(name.as_deref()?).cloned();
    let schema = (!relation.in_default_schema).then(|| sql.quote(&relation.name.schema) + ".");
    Ok(Layout {
        sql,
        table: schema.unwrap_or_default() + &sql.quote(&relation.name.name),
        key: places(&key),
        namespace: table.namespace_column.as_ref().and_then(place),
        order: places(unique_key.unwrap_or(&identity)),
        created: table.created_column.as_ref().and_then(place),
        updated: column(&table.updated_column),
        lock: column(&table.lock_column),
        is_unique: unique_key.is_some(),
        has_children: relation.has_children,
        // It also overrides what the table's triggers say, so it is used only where it must be.
        on_conflict: if relation.resolves_conflicts { " OR ABORT" } else { "" },
        journal: None,
        columns,
    })
}

fn at(field: &str) -> FieldPath {
    FieldPath::from("spec.table").key(field)
}

/// Each column that `table` names, with the field that does.
fn named_columns(table: &Table) -> Vec<(FieldPath, &String)> {
    fn listed<'a>(
        field: &str,
        columns: impl Iterator<Item = &'a String>,
    ) -> impl Iterator<Item = (FieldPath, &'a String)> {
        columns.enumerate().map(move |(index, column)| (at(field).index(index), column))
    }
    let single = [
        ("namespaceColumn", &table.namespace_column),
        ("createdColumn", &table.created_column),
        ("updatedColumn", &table.updated_column),
        ("lockColumn", &table.lock_column),
    ];
    listed("keyColumns", table.key_columns.iter())
        .chain(single.into_iter().filter_map(|(field, column)| Some((at(field), column.as_ref()?))))
        .chain(table.labels.iter().map(|(key, column)| (at("labels").key(key), column)))
        .chain(listed("columns", table.columns.iter().flatten().map(|it| &it.column)))
        .chain(listed("statusColumns", table.status_columns.iter().flatten()))
        .chain(table.references.keys().map(|column| (at("references").key(column), column)))
        .collect()
}

fn unknown_columns(table: &Table, relation: &Relation) -> Vec<Refusal> {
    let known: Vec<&str> = relation.columns.iter().map(|column| column.name.as_str()).collect();
    (named_columns(table).into_iter())
        .filter(|(_, name)| relation.column(name).is_none())
        .map(|(field, name)| {
            let remedy = suggest::remedy(name, &known);
            Refusal::new(field, format!("{} has no column {name:?}; {remedy}", table.name))
        })
        .collect()
}

fn key_columns(table: &Table, relation: &Relation) -> Result<Vec<String>, Refusal> {
    let mut key = table.key_columns.clone();
    if key.is_empty() {
        key.clone_from(&relation.primary_key);
    }
    if key.len() > 1 {
        key.retain(|column| Some(column) != table.namespace_column.as_ref());
    }
    if key.is_empty() {
        let lack = match relation.kind {
            RelationKind::View | RelationKind::MaterializedView => "is a view",
            _ => "has no primary key",
        };
        let example = relation.unique_keys.first().map(|key| format!(", such as {key:?}"));
        let remedy =
            format!("name the columns that tell its rows apart{}", example.unwrap_or_default());
        return Err(Refusal::new(at("keyColumns"), format!("{} {lack}; {remedy}", table.name)));
    }
    Ok(key)
}

struct Parts<'a> {
    table: &'a Table,
    relation: &'a Relation,
    key: &'a [String],
    sql: TableSql,
}

impl Parts<'_> {
    fn is_identity(&self, name: &String) -> bool {
        self.key.contains(name) || self.table.namespace_column.as_ref() == Some(name)
    }

    fn is_bookkeeping(&self, name: &String) -> bool {
        let Table { created_column, updated_column, lock_column, .. } = self.table;
        [created_column, updated_column, lock_column].iter().any(|it| it.as_ref() == Some(name))
    }

    /// `None` for a column that is never read.
    fn of(&self, column: &Column) -> Option<TableColumn> {
        let (table, name) = (self.table, &column.name);
        let is_identity = self.is_identity(name);
        let is_read_only = self.is_computed(column, is_identity);
        let (section, is_reference) =
            (self.section(name, is_read_only)?, table.references.contains_key(name));
        let chosen = table.columns.iter().flatten().find(|exposed| exposed.column == *name);
        let field = chosen.and_then(|exposed| exposed.field.clone());
        let field = field.unwrap_or_else(|| field_name(name, is_reference));
        let inner = if is_reference { ".name" } else { "" };
        let mut column = column.clone();
        // MySQL's `tinyint(1)` holds 256 keys, which would all be named `true`.
        if (is_identity || is_reference)
            && (self.sql, &column.column_type) == (TableSql::MySql, &ColumnType::Boolean)
            && column.declared_type.starts_with("tinyint")
        {
            let unsigned = column.declared_type.contains("unsigned");
            column.column_type = ColumnType::Integer { bits: 8, unsigned };
        }
        Some(TableColumn {
            alias: String::new(),
            section,
            path: match section {
                Section::Spec => Some(format!("spec.{field}{inner}")),
                Section::Status => Some(format!("status.{field}{inner}")),
                Section::Labels | Section::Metadata => None,
            },
            value_type: value_type(&column.column_type),
            key_type: key_type(&column.column_type, self.sql, is_identity || is_reference),
            is_reference,
            is_identity,
            is_read_only,
            column,
        })
    }

    fn is_computed(&self, column: &Column, is_identity: bool) -> bool {
        let can_write = |column: &Column| column.privileges.insert || column.privileges.update;
        let is_expression = self.relation.kind == RelationKind::View
            && !can_write(column)
            && self.relation.columns.iter().any(can_write);
        match column.source {
            Source::Generated => true,
            Source::Assigned { always, .. } => always && !is_identity,
            _ => is_expression,
        }
    }

    fn section(&self, name: &String, is_computed: bool) -> Option<Section> {
        let table = self.table;
        let is_status = table.status_columns.as_ref().map(|columns| columns.contains(name));
        let is_exposed = table.references.contains_key(name)
            || table.columns.as_ref().is_none_or(|all| all.iter().any(|it| it.column == *name));
        let is_label = table.labels.values().any(|column| column == name);
        if self.key.contains(name) {
            Some(Section::Spec)
        } else if self.is_identity(name) || table.created_column.as_ref() == Some(name) {
            Some(Section::Metadata)
        } else if self.is_bookkeeping(name) {
            is_label.then_some(Section::Metadata)
        } else if is_status.unwrap_or(is_exposed && is_computed) {
            Some(Section::Status)
        } else if is_exposed {
            Some(Section::Spec)
        } else {
            is_label.then_some(Section::Labels)
        }
    }

    /// Columns that cannot play the part that they are given.
    fn misfits(&self) -> Vec<Refusal> {
        let table = self.table;
        let mut refusals = Vec::new();
        let mut refuse =
            |field: FieldPath, name: &String, fault: &dyn Fn(&Column) -> Option<&'static str>| {
                let column = self.relation.column(name);
                if let Some((column, fault)) = column.and_then(|it| Some((it, fault(it)?))) {
                    let declared = &column.declared_type;
                    refusals
                        .push(Refusal::new(field, format!("column {name:?} ({declared}) {fault}")));
                }
            };
        let unnameable = |column: &Column| {
            matches!(
                column.column_type,
                ColumnType::Json | ColumnType::Array(_) | ColumnType::Float { bits: 32 }
            )
            .then_some("cannot be compared exactly, so it cannot give a name; choose another")
        };
        self.key.iter().for_each(|name| refuse(at("keyColumns"), name, &unnameable));
        table.namespace_column.iter().for_each(|it| refuse(at("namespaceColumn"), it, &unnameable));
        table.labels.iter().for_each(|(key, it)| refuse(at("labels").key(key), it, &unnameable));
        table.references.keys().for_each(|it| refuse(at("references").key(it), it, &unnameable));
        let no_time = |column: &Column| match column.column_type {
            ColumnType::Timestamp { .. } => None,
            ColumnType::Text { .. } | ColumnType::Any if self.sql.keeps_times_as_text() => None,
            _ => Some("is no timestamp; choose another, or none"),
        };
        table.created_column.iter().for_each(|it| refuse(at("createdColumn"), it, &no_time));
        let names_rows = |column: &Column| {
            self.is_identity(&column.name).then_some("names the row, so it cannot change")
        };
        if let Some(name) = &table.updated_column {
            refuse(at("updatedColumn"), name, &|it| no_time(it).or(names_rows(it)));
        }
        if let Some(name) = &table.lock_column {
            refuse(at("lockColumn"), name, &|column| match column.column_type {
                ColumnType::Integer { .. } => names_rows(column),
                _ => Some("is no integer; choose another, or none"),
            });
        }
        for (index, name) in table.status_columns.iter().flatten().enumerate() {
            let is_kept = self.is_bookkeeping(name).then_some("is bookkeeping, which is no field");
            refuse(at("statusColumns").index(index), name, &|it| names_rows(it).or(is_kept));
        }
        refusals
    }
}

/// A column keeps its name where a statement can bind that.
fn choose_aliases(columns: &mut [TableColumn]) {
    let own_names = columns.iter().map(|it| it.column.name.clone());
    let mut taken: HashSet<String> = own_names.filter(|name| is_free_bind_name(name)).collect();
    for TableColumn { column, alias, .. } in columns {
        alias.clone_from(&column.name);
        if is_free_bind_name(alias) {
            continue;
        }
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let stem: String = "c_".chars().chain(column.name.chars().map(plain)).take(50).collect();
        *alias = stem.clone();
        for number in 2.. {
            if taken.insert(alias.clone()) {
                break;
            }
            *alias = format!("{stem}_{number}");
        }
    }
}

fn collisions(columns: &[TableColumn]) -> Vec<Refusal> {
    let (mut owners, mut refusals) = (HashMap::new(), Vec::new());
    for TableColumn { column, path, .. } in columns {
        let Some(path) = path else { continue };
        let (name, field) = (&column.name, path.split('.').take(2).collect::<Vec<_>>().join("."));
        let fault = match owners.insert(field.clone(), name) {
            _ if field.ends_with('.') => format!("column {name:?} gives no name for a field"),
            Some(other) => format!("columns {other:?} and {name:?} would both be {field}"),
            None => continue,
        };
        let remedy = format!("list it as {{column: {name:?}, field: NAME}}, or leave it out");
        refusals.push(Refusal::new(at("columns"), format!("{fault}; {remedy}")));
    }
    refusals
}
