//! PostgreSQL's types, seen through their domains and arrays.

use std::collections::HashMap;

use crisp_projection::relation::ColumnType;

use crate::Rows;
use crate::relations::survey::fields;

/// What a length modifier counts besides the length.
const MODIFIER_HEADER: u32 = 4;

/// By oid.
pub(super) struct Types(HashMap<u32, Type>);

enum Type {
    Base(String),
    Enum(Vec<String>),
    Array(u32),
    Domain { base: u32, modifier: Option<u32>, not_null: bool, default: Option<String> },
    Other,
}

/// What a type says of its columns.
#[derive(Default)]
pub(super) struct Resolved {
    pub(super) column_type: ColumnType,
    pub(super) not_null: bool,
    pub(super) default: Option<String>,
    /// Whether `=` ignores case or final spaces, whatever the collation.
    pub(super) compares_loosely: bool,
}

impl Types {
    /// From the rows of `types.sql`.
    pub(super) fn new(rows: &Rows) -> Self {
        let mut types = HashMap::new();
        for [oid, name, class, inner, modifier, not_null, default, member] in
            rows.iter().map(fields)
        {
            let inner = inner.number().unwrap_or_default();
            let new = || match class.text().as_str() {
                "base" => Type::Base(name.text()),
                "enum" => Type::Enum(Vec::new()),
                "array" => Type::Array(inner),
                "domain" => Type::Domain {
                    base: inner,
                    modifier: modifier.number(),
                    not_null: not_null.flag(),
                    default: default.optional(),
                },
                _ => Type::Other,
            };
            if let Type::Enum(members) =
                types.entry(oid.number().unwrap_or_default()).or_insert_with(new)
            {
                members.extend(member.optional());
            }
        }
        Self(types)
    }

    pub(super) fn resolve(&self, oid: u32, modifier: Option<u32>) -> Resolved {
        let plain = |column_type| Resolved { column_type, ..Resolved::default() };
        match self.0.get(&oid) {
            Some(Type::Base(name)) => Resolved {
                compares_loosely: name == "bpchar" || name == "citext",
                ..plain(base_type(name, modifier))
            },
            Some(Type::Enum(members)) => plain(ColumnType::Enum(members.clone())),
            Some(Type::Array(element)) => {
                plain(ColumnType::Array(self.resolve(*element, modifier).column_type.into()))
            }
            Some(Type::Domain { base, modifier, not_null, default }) => {
                let base = self.resolve(*base, *modifier);
                Resolved { not_null: *not_null || base.not_null, default: default.clone(), ..base }
            }
            Some(Type::Other) | None => plain(ColumnType::Other),
        }
    }
}

fn base_type(name: &str, modifier: Option<u32>) -> ColumnType {
    let max_length = modifier.and_then(|modifier| modifier.checked_sub(MODIFIER_HEADER));
    match name {
        "bool" => ColumnType::Boolean,
        "int2" => ColumnType::Integer { bits: 16, unsigned: false },
        "int4" => ColumnType::Integer { bits: 32, unsigned: false },
        "int8" => ColumnType::Integer { bits: 64, unsigned: false },
        "oid" => ColumnType::Integer { bits: 32, unsigned: true },
        "float4" => ColumnType::Float { bits: 32 },
        "float8" => ColumnType::Float { bits: 64 },
        "numeric" => ColumnType::Decimal,
        "text" | "varchar" | "citext" | "name" => ColumnType::Text { max_length, padded: false },
        "bpchar" => ColumnType::Text { max_length, padded: max_length.is_some() },
        "uuid" => ColumnType::Uuid,
        "json" | "jsonb" => ColumnType::Json,
        "bytea" => ColumnType::Bytes,
        "date" => ColumnType::Date,
        "timestamp" => ColumnType::Timestamp { zoned: false },
        "timestamptz" => ColumnType::Timestamp { zoned: true },
        _ => ColumnType::Other,
    }
}
