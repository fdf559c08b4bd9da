//! From `spec.table` and what the catalogue says of the table, to a schema, a mapping and
//! statements.
//!
//! The result is a projection of the ordinary kind, so a table is read and written by the same code
//! as any other. Only the statements that differ from one request to the next are built later, from
//! the [`Layout`].

mod field_name;
mod fit;
mod grants;
mod journalled;
mod layout;
mod notices;
mod resolve;
mod schema;
mod statements;
mod written_out;

pub use field_name::field_name;
pub use layout::{Layout, Section, TableColumn};
pub use statements::{Comparison, Select};

use crate::journal::{self, Journal};
use crate::relation::Relation;
use crate::{
    Dialect, FieldMapping, Mapping, NameEncoding, Projection, ProjectionSpec, Queries, Query,
    Refusal, RequiredSchema, StatusSubresource, Table, TableWrite, ValueType,
};

/// What a table is served as.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Derived {
    /// The projection with its schema, mapping and queries filled in. It keeps its `table`.
    pub projection: Projection,
    pub layout: Layout,
    /// What is allowed, and likely to surprise.
    pub notices: Vec<Refusal>,
}

/// Derives what `spec.table` leaves unsaid. `projection` has passed the offline refusals.
pub fn derive(
    projection: &Projection,
    relation: &Relation,
    dialect: &Dialect,
) -> Result<Derived, Vec<Refusal>> {
    let spec = &projection.spec;
    let Some((table, sql)) = spec.table.as_ref().zip(dialect.table_sql) else {
        return Err(vec![Refusal::new("spec.table", "needs a table, and a driver that has them")]);
    };
    let mut layout = resolve::layout(table, relation, sql)?;
    let mut notices = notices::of(table, relation, &layout);
    let mut refusals = grants::missing(table, relation, &layout);
    fit::to_schemas(spec, &mut layout, &mut refusals, &mut notices);
    refusals.extend(fit::paths(spec, &layout));
    if !refusals.is_empty() {
        return Err(refusals);
    }

    if table.journal {
        layout.journal = Some(Journal::new(spec, relation, &layout).map_err(|it| vec![it])?);
    }

    let mut projection = projection.clone();
    let ProjectionSpec { resource, mapping, queries, watch, .. } = &mut projection.spec;
    if resource.schema.is_none() && resource.schema_from.is_none() {
        resource.schema = Some(schema::of(&layout, table, relation));
    }
    if layout.fields().any(|(column, _)| column.section == Section::Status) {
        resource.subresources.status = Some(StatusSubresource {});
    }
    // Selectors find their columns by path.
    for (index, field) in resource.selectable_fields.iter_mut().enumerate() {
        if field.column.take().is_some() {
            let at = format!("spec.resource.selectableFields[{index}].column");
            notices.push(Refusal::new(at, "has no effect with a table; remove it"));
        }
    }
    *mapping = mapping_of(table, &layout);
    if table.journal {
        journalled::extend(mapping, &layout, resource.schema.as_ref());
    }
    *queries = queries_of(table, &layout, watch.max_objects());
    Ok(Derived { projection, layout, notices })
}

impl Derived {
    /// The least privileges that its statements need, each as `PRIVILEGES ON OBJECT`.
    pub fn grants(&self, relation: &Relation) -> Vec<String> {
        let table = self.projection.spec.table.iter();
        let own = table.flat_map(|table| grants::needed(table, relation, &self.layout));
        own.chain(self.layout.journal.iter().flat_map(Journal::grants)).collect()
    }

    /// The table and the columns that are read, by their own names.
    pub fn required_schema(&self, dialect: &Dialect) -> RequiredSchema {
        let mut required = self.projection.spec.required_schema(dialect);
        if self.layout.journal.is_some() {
            required.columns.retain(|it| !journal::column::ALL.contains(&it.name.as_str()));
        }
        for required in &mut required.columns {
            let column = self.layout.columns.iter().find(|column| column.alias == required.name);
            required.name = column.map_or(&required.name, |it| &it.column.name).clone();
        }
        required.columns.sort_by(|left, right| left.name.cmp(&right.name));
        required
    }
}

fn mapping_of(table: &Table, layout: &Layout) -> Mapping {
    let alias = |column: &TableColumn| column.alias.clone();
    let mut name_columns: Vec<String> = layout.key().map(alias).collect();
    let labelled = |column: &str| layout.columns.iter().find(|it| it.column.name == column);
    let labels = || table.labels.iter().filter_map(|(key, column)| Some((key, labelled(column)?)));
    let typed = layout.identity().chain(labels().map(|(_, column)| column));
    let typed = typed.filter(|column| column.key_type != ValueType::String);
    let field = |(column, path): (&TableColumn, &str)| FieldMapping {
        column: alias(column),
        path: path.to_owned(),
        r#type: if column.is_reference { column.key_type } else { column.value_type },
        omit_empty: !column.has_json_null(),
        array: column.is_array(),
        reference: column.is_reference,
    };
    Mapping {
        name: if name_columns.len() == 1 { name_columns.pop() } else { None },
        name_columns,
        name_encoding: NameEncoding::Reversible,
        namespace: layout.namespace().map(alias),
        namespace_prefix: table.namespace_prefix.clone(),
        column_types: typed.map(|column| (alias(column), column.key_type)).collect(),
        creation_timestamp: layout.created().map(alias),
        stable_uid: table.stable_uid,
        labels: labels().map(|(key, column)| (key.clone(), alias(column))).collect(),
        fields: layout.fields().map(field).collect(),
        lenient: true,
        ..Mapping::default()
    }
}

/// The list is for polls, and has room for a table that grows between two looks at its size.
fn queries_of(table: &Table, layout: &Layout, max_objects: usize) -> Queries {
    let query = |sql: String| Query { sql: Some(sql), ..Query::default() };
    let update = |writes: &[TableWrite]| {
        let allowed = writes.iter().filter(|write| table.allows(**write));
        let columns: Vec<_> = allowed.flat_map(|write| layout.written_by(*write)).collect();
        (!columns.is_empty()).then(|| query(layout.update(&columns)))
    };
    let inserted: Vec<_> = layout.written_by(TableWrite::Create).collect();
    Queries {
        list: Query {
            max_rows: Some(max_objects.saturating_mul(2).max(5000).try_into().unwrap_or(i32::MAX)),
            max_bytes: "256Mi".parse().ok(),
            ..query(Select { limit: Some(":limit".into()), ..layout.select() }.to_string())
        },
        get: Some(query(layout.get().to_string())),
        create: table.allows(TableWrite::Create).then(|| query(layout.insert(&inserted))),
        update: update(&[TableWrite::Update, TableWrite::Metadata]),
        update_status: update(&[TableWrite::Status]),
        delete: table.allows(TableWrite::Delete).then(|| query(layout.delete())),
        ..Queries::default()
    }
}
