//! Running the catalogue's queries, and gathering their rows by relation.

use std::collections::BTreeMap;

use crisp_projection::Statement;
use crisp_projection::relation::{Relation, RelationName};
use tokio::time::Instant;

use crate::{Call, Cell, Error, Lease, Limits, ListedRelation, Row, Rows, Value};

/// Runs queries that may use `:schema` and `:name`.
///
/// Without a name, the lines that use `:name` are left out. MariaDB would meet `:name is null or ..` by opening
/// every table.
pub(crate) struct Survey<'a> {
    pub(crate) lease: &'a mut Lease,
    pub(crate) deadline: Instant,
    pub(crate) schema: Option<String>,
    pub(crate) name: Option<String>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(lease: &'a mut Lease, deadline: Instant) -> Self {
        Self { lease, deadline, schema: None, name: None }
    }

    pub(crate) async fn rows(&mut self, sql: &str) -> Result<Rows, Error> {
        let applies = |line: &&str| self.name.is_some() || !line.contains(" :name");
        let sql: String = sql.split_inclusive('\n').filter(applies).collect();
        let statement = Statement::parse(&sql, self.lease.dialect());
        let value = |parameter: &String| {
            let text = if parameter == "name" { &self.name } else { &self.schema };
            text.clone().map_or(Value::Null, Value::Text)
        };
        let values: Vec<_> = statement.parameters().iter().map(value).collect();
        self.run(statement.text(), &values).await
    }

    /// Runs `sql` as it stands. Nothing is cached, so that it works behind a pooler.
    pub(crate) async fn run(&mut self, sql: &str, values: &[Value]) -> Result<Rows, Error> {
        let call = Call::new(sql, values, self.deadline);
        self.lease.query(call, Limits::NONE).await
    }

    /// Every relation, from a query for schema, name, and whether the name alone would do.
    pub(crate) async fn list(&mut self, sql: &str) -> Result<Vec<ListedRelation>, Error> {
        self.name = None;
        let listed = |row| {
            let [schema, name, in_default_schema] = fields(row);
            ListedRelation {
                name: named(schema, name),
                in_default_schema: in_default_schema.flag(),
            }
        };
        Ok(self.rows(sql).await?.iter().map(listed).collect())
    }
}

/// The relations that are being described.
#[derive(Default)]
pub(crate) struct Found(pub(crate) BTreeMap<RelationName, Relation>);

impl Found {
    pub(crate) fn add(&mut self, relation: Relation) {
        self.0.insert(relation.name.clone(), relation);
    }

    /// `None` for one that was created since the first query.
    pub(crate) fn get(&mut self, schema: Field, name: Field) -> Option<&mut Relation> {
        self.0.get_mut(&named(schema, name))
    }
}

pub(crate) fn named(schema: Field, name: Field) -> RelationName {
    RelationName { schema: schema.text(), name: name.text() }
}

/// A row's first `N` values.
pub(crate) fn fields<const N: usize>(row: Row<'_>) -> [Field<'_>; N] {
    std::array::from_fn(|index| Field(row.cell(index)))
}

/// A value of a catalogue, whose types vary between versions of one database.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Field<'a>(pub(crate) Cell<'a>);

impl Field<'_> {
    pub(crate) fn optional(self) -> Option<String> {
        match self.0 {
            Cell::Text(text) | Cell::Bytes(text) => {
                Some(String::from_utf8_lossy(text).into_owned())
            }
            Cell::Int(number) => Some(number.to_string()),
            _ => None,
        }
    }

    pub(crate) fn text(self) -> String {
        self.optional().unwrap_or_default()
    }

    pub(crate) fn unless_empty(self) -> Option<String> {
        self.optional().filter(|text| !text.is_empty())
    }

    /// `None` for NULL, and for a number that does not fit.
    pub(crate) fn number<T: std::str::FromStr>(self) -> Option<T> {
        self.optional()?.parse().ok()
    }

    pub(crate) fn flag(self) -> bool {
        self.0 == Cell::Bool(true) || self.number::<i64>().is_some_and(|number| number != 0)
    }
}
