//! One version's mapping, compiled: rows to objects and back.
//!
//! A row is read in steps, so that a list can drop it early: [`Mapper::identity`], then
//! [`Mapper::metadata`], then either [`Mapper::encode`], which writes JSON and is what reads use,
//! or [`Mapper::object`], which builds the tree that writes change.

mod array;
mod encode;
#[cfg(test)]
mod equivalence;
mod field;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod keys;
mod managers;
mod metadata;
mod moves;
mod origin;
mod preserve;
mod tree;
mod unmap;
mod unstored;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use crisp_api::{FieldError, Quoted, names};
use crisp_projection::{Mapping, NameEncoding, OnUnmappableRow, ValueType};

use self::encode::Template;
pub(crate) use self::encode::{Spans, write_digest};
pub(crate) use self::field::Field;
pub(crate) use self::keys::{cell_of, key_value};
pub(crate) use self::metadata::RowMetadata;
use self::origin::Origin;
pub(crate) use self::unmap::{Previous, bind_value};
pub(crate) use self::unstored::LAST_APPLIED;
use crate::query::{Bind, PlannedQuery};
use crate::record::{ColumnId, Columns, Record, ResultSet};
use crate::scalar::{self, Scalar};

/// Why a row is no object. It names a column, and quotes nothing of the row but its name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("column {} {problem}", Quoted(.column))]
pub(crate) struct Unmappable {
    pub column: String,
    pub problem: Cow<'static, str>,
}

/// What a row says it is called, valid or not.
pub(crate) struct Identity<'a> {
    /// Empty in a cluster-scoped resource.
    pub namespace: Cow<'a, str>,
    pub name: Cow<'a, str>,
}

/// Labels or annotations.
#[derive(Debug)]
struct StringMap {
    from: Option<ColumnId>,
    by_key: Vec<(String, ColumnId)>,
}

#[derive(Debug)]
pub(crate) struct Mapper {
    columns: Arc<Columns>,
    api_version: String,
    kind: String,
    /// `group/Kind/`, with which the text behind a derived uid begins.
    uid_prefix: String,
    name: Vec<ColumnId>,
    name_separator: String,
    name_encoding: NameEncoding,
    namespace_prefix: String,
    /// By [`ColumnId`]: how a name, a namespace or a label reads the column.
    key_types: Vec<ValueType>,
    has_stable_uid: bool,
    lenient: bool,
    /// It was derived, so a remedy is not to be sought in `mapping`.
    is_derived: bool,
    namespace: Option<ColumnId>,
    uid: Option<ColumnId>,
    resource_version: Option<ColumnId>,
    creation_timestamp: Option<ColumnId>,
    origin: Option<Origin>,
    deletion_timestamp: Option<ColumnId>,
    generation: Option<ColumnId>,
    finalizers: Option<ColumnId>,
    owner_references: Option<ColumnId>,
    managed_fields: Option<ColumnId>,
    labels: StringMap,
    annotations: StringMap,
    /// Parents come before their children, so that a child's own column wins.
    fields: Vec<Field>,
    /// One for each field of the main version.
    moves: Vec<moves::Move>,
    template: Template,
    on_unmappable_row: OnUnmappableRow,
}

impl Mapper {
    /// `columns` must hold every column of `mapping`.
    pub(crate) fn new(
        group: &str,
        version: &str,
        kind: &str,
        mapping: &Mapping,
        columns: Arc<Columns>,
    ) -> Self {
        let id = |column: &Option<String>| columns.id(column.as_deref()?);
        let string_map = |from, by_key: &BTreeMap<String, String>| StringMap {
            from: id(from),
            by_key: by_key
                .iter()
                .filter_map(|(key, column)| Some((key.clone(), columns.id(column)?)))
                .collect(),
        };
        let mut fields: Vec<Field> = (mapping.fields.iter())
            .filter_map(|field| Some(Field::new(field, columns.id(&field.column)?, mapping)))
            .collect();
        fields.sort_by(|left, right| left.path.cmp(&right.path));
        let api_version = format!("{group}/{version}");
        Self {
            template: Template::new(&api_version, kind, &fields),
            api_version,
            kind: kind.to_owned(),
            uid_prefix: format!("{group}/{kind}/"),
            name: mapping.name_columns().iter().filter_map(|column| columns.id(column)).collect(),
            name_separator: mapping.name_separator().to_owned(),
            name_encoding: mapping.name_encoding,
            namespace_prefix: mapping.namespace_prefix.clone().unwrap_or_default(),
            key_types: (columns.all().iter())
                .map(|column| mapping.column_types.get(&column.name).copied().unwrap_or_default())
                .collect(),
            has_stable_uid: mapping.stable_uid,
            lenient: mapping.lenient,
            is_derived: false,
            namespace: id(&mapping.namespace),
            uid: id(&mapping.uid),
            resource_version: id(&mapping.resource_version),
            creation_timestamp: id(&mapping.creation_timestamp),
            origin: Origin::among(&columns).filter(|_| mapping.journalled),
            deletion_timestamp: id(&mapping.deletion_timestamp),
            generation: id(&mapping.generation),
            finalizers: id(&mapping.finalizers),
            owner_references: id(&mapping.owner_references),
            managed_fields: id(&mapping.managed_fields),
            labels: string_map(&mapping.labels_from, &mapping.labels),
            annotations: string_map(&mapping.annotations_from, &mapping.annotations),
            fields,
            moves: Vec::new(),
            on_unmappable_row: mapping.on_unmappable_row,
            columns,
        }
    }

    pub(crate) fn derived(mut self, is_derived: bool) -> Self {
        if is_derived {
            self.template.keep_spec();
        }
        Self { is_derived, ..self }
    }

    pub(crate) fn api_version(&self) -> &str {
        &self.api_version
    }

    /// Parents come before their children.
    pub(crate) fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub(crate) fn on_unmappable_row(&self) -> OnUnmappableRow {
        self.on_unmappable_row
    }

    pub(crate) fn has_composite_name(&self) -> bool {
        self.name.len() > 1
    }

    pub(crate) fn stores_managed_fields(&self) -> bool {
        self.managed_fields.is_some()
    }

    pub(crate) fn stores_finalizers(&self) -> bool {
        self.finalizers.is_some()
    }

    /// The column that holds this label and no other.
    pub(crate) fn label_column(&self, key: &str) -> Option<&str> {
        self.labels
            .by_key
            .iter()
            .find(|(label, _)| label == key)
            .map(|(_, column)| self.columns.name(*column))
    }

    pub(crate) fn identity<'a>(&self, record: Record<'a>) -> Result<Identity<'a>, Unmappable> {
        if let Some(column) = record.missing_column() {
            return Err(self.fault(column, "is missing from the result"));
        }
        self.identity_alone(record)
    }

    /// For a row that may have no other column, such as a tombstone.
    pub(crate) fn identity_alone<'a>(
        &self,
        record: Record<'a>,
    ) -> Result<Identity<'a>, Unmappable> {
        Ok(Identity { name: self.name_of(record)?, namespace: self.namespace_of(record)? })
    }

    fn check_identity(&self, identity: &Identity<'_>) -> Result<(), Unmappable> {
        let shown = |text: &str| Quoted(&text.chars().take(80).collect::<String>()).to_string();
        if let Some(column) = self.namespace.filter(|_| !names::is_dns_label(&identity.namespace)) {
            return Err(self.fault(
                column,
                format!("gives {}, which is no valid namespace", shown(&identity.namespace)),
            ));
        }
        let is_plain = self.name_encoding == NameEncoding::Plain;
        let problem = if !names::is_dns_subdomain(&identity.name) {
            if is_plain {
                "which is no valid name: use lower-case letters, digits, '-' and '.'"
            } else {
                "which is longer than the 253 characters that a name may have"
            }
        } else if is_plain && self.name.len() > 1 && self.split_name(&identity.name).is_none() {
            "which does not split back into its parts: each must be non-empty and free of the separator"
        } else {
            return Ok(());
        };
        let column = self.name.first().copied().unwrap_or(ColumnId(0));
        Err(self.fault(column, format!("gives {}, {problem}", shown(&identity.name))))
    }

    /// Refuses finalizers that `query` would drop, since a controller counts on it.
    pub(crate) fn check_finalizers_are_bound(
        &self,
        query: &PlannedQuery,
    ) -> Result<(), FieldError> {
        let Some(column) = self
            .finalizers
            .filter(|column| !query.binds_column(*column) && query.fields().next().is_none())
        else {
            return Ok(());
        };
        let (kind, column) = (query.kind, self.columns.name(column));
        Err(FieldError::forbidden(
            "metadata.finalizers",
            format!("the projection's {kind} query does not bind :{column}"),
        ))
    }

    /// Whether `query` binds enough to tell one object's rows from another's.
    pub(crate) fn is_singled_out_by(&self, query: &PlannedQuery) -> bool {
        let name =
            query.binds(&Bind::Name) || self.name.iter().all(|part| query.binds_column(*part));
        let namespace = self
            .namespace
            .is_none_or(|column| query.binds(&Bind::Namespace) || query.binds_column(column));
        (name && namespace) || self.uid.is_some_and(|column| query.binds_column(column))
    }

    /// The row's own version, if it has one.
    pub(crate) fn stored_version<'a>(&self, record: Record<'a>) -> Option<Cow<'a, str>> {
        scalar::text(record.cell(self.resource_version?)).filter(|version| !version.is_empty())
    }

    /// The column that holds just the number or the JSON at `path`.
    pub(crate) fn exact_column(&self, path: &[String], value_type: ValueType) -> Option<ColumnId> {
        let path = Vec::from_iter(path.iter().map(String::as_str));
        let field = self.fields.get(self.field_at(&path)?)?;
        let may_be_rounded = matches!(value_type, ValueType::Number | ValueType::Json);
        (may_be_rounded && field.is_single(value_type)).then_some(field.column)
    }

    /// Whether another of `rows` has the key of `record` but for case or padding.
    pub(crate) fn has_near_miss(&self, rows: &ResultSet, record: Record<'_>) -> bool {
        let key = |record: Record<'_>| -> Vec<_> {
            let texts = self.name.iter().chain(&self.namespace);
            texts
                .map(|it| scalar::text(record.cell(*it)).unwrap_or_default().into_owned())
                .collect()
        };
        let folded =
            |key: &[String]| Vec::from_iter(key.iter().map(|it| it.trim_end().to_lowercase()));
        let own = key(record);
        rows.iter().map(key).any(|other| other != own && folded(&other) == folded(&own))
    }

    /// The field whose column alone decides the value at `path`.
    pub(crate) fn field_at(&self, path: &[&str]) -> Option<usize> {
        let overlaps =
            |field: &Field| field.path.iter().zip(path).all(|(left, right)| left == right);
        let mut overlapping = self.fields.iter().enumerate().filter(|(_, field)| overlaps(field));
        let only = overlapping.next().filter(|_| overlapping.next().is_none());
        only.filter(|(_, field)| field.path.len() == path.len()).map(|(index, _)| index)
    }

    pub(crate) fn field_value(
        &self,
        record: Record<'_>,
        index: usize,
    ) -> Option<serde_json::Value> {
        self.fields.get(index)?.read(record).and_then(Scalar::into_value).ok()
    }

    /// The part of an object that `column` stores, as an error names it.
    pub(crate) fn path_of(&self, column: &str) -> Option<String> {
        let column = self.columns.id(column)?;
        let keyed = |map: &StringMap| {
            map.from == Some(column) || map.by_key.iter().any(|(_, id)| *id == column)
        };
        let metadata = [
            (self.name.contains(&column), "name"),
            (self.namespace == Some(column), "namespace"),
            (keyed(&self.labels), "labels"),
            (keyed(&self.annotations), "annotations"),
            (self.finalizers == Some(column), "finalizers"),
            (self.owner_references == Some(column), "ownerReferences"),
        ];
        let metadata = metadata
            .iter()
            .find(|(stores, _)| *stores)
            .map(|(_, field)| format!("metadata.{field}"));
        let field = self
            .fields
            .iter()
            .find(|field| field.column == column)
            .map(|field| field.path.join("."));
        if self.name.contains(&column) { metadata } else { field.or(metadata) }
    }

    fn fault(&self, column: ColumnId, problem: impl Into<Cow<'static, str>>) -> Unmappable {
        Unmappable { column: self.columns.name(column).to_owned(), problem: problem.into() }
    }

    fn mismatch(&self, field: &Field) -> Unmappable {
        self.fault(
            field.column,
            format!("cannot be read as {} for {}", field.value_type, field.path.join(".")),
        )
    }
}
