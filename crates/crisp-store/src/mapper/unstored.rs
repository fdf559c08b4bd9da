//! The metadata that a mapping's columns cannot hold: what is refused, and what is dropped with a warning.

use std::collections::{BTreeMap, HashSet};

use crisp_api::{CauseType, FieldError, ObjectMeta, Quoted};
use crisp_sql::{Cell, Value};

use super::{Mapper, StringMap};
use crate::record::ColumnId;
use crate::scalar;

/// kubectl adds it to every apply and works without it, so its loss earns no warning.
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

impl Mapper {
    /// Leaves the metadata that a write would keep.
    pub(crate) fn drop_unstored(&self, metadata: &mut ObjectMeta) {
        for (map, entries) in
            [(&self.labels, &mut metadata.labels), (&self.annotations, &mut metadata.annotations)]
        {
            entries.retain(|key, _| {
                map.from.is_some() || map.by_key.iter().any(|(mapped, _)| mapped == key)
            });
        }
        metadata.owner_references.retain(|_| self.owner_references.is_some());
        metadata.managed_fields.retain(|_| self.managed_fields.is_some());
        metadata.generation = self.generation.and(metadata.generation);
        metadata
            .creation_timestamp
            .take_if(|_| self.creation_timestamp.is_none() && self.origin.is_none());
        if self.origin.is_none() {
            metadata.generate_name.clear();
        }
    }

    /// A controller that counts on a finalizer must not be told that it was stored.
    pub(super) fn unstorable(&self, metadata: &ObjectMeta) -> Vec<FieldError> {
        let mut errors = Vec::new();
        if self.finalizers.is_none() && !metadata.finalizers.is_empty() {
            let detail = format!(
                "this resource has no column for finalizers; {}",
                self.remedy("finalizers")
            );
            errors.push(FieldError::forbidden("metadata.finalizers", detail));
        }
        let mut owners = HashSet::new();
        if let Some(owner) =
            metadata.owner_references.iter().find(|owner| !owners.insert(&owner.uid))
        {
            let uid = Some(owner.uid.as_str().into());
            errors.push(FieldError::new(
                CauseType::FieldValueDuplicate,
                "metadata.ownerReferences.uid",
                uid,
                "",
            ));
        }
        errors
    }

    fn remedy(&self, field: &str) -> String {
        if self.is_derived {
            return "set table.journal in the projection".to_owned();
        }
        format!("set mapping.{field} in the projection")
    }

    pub(super) fn losses(&self, metadata: &ObjectMeta, values: &[Value]) -> Vec<String> {
        let mut warnings = Vec::new();
        for (noun, map, entries) in self.keyed(metadata) {
            for (key, _) in
                map.others(entries).filter(|(key, _)| map.from.is_none() && *key != LAST_APPLIED)
            {
                let remedy = match (self.is_derived, noun) {
                    (false, _) => format!(
                        "map it in the projection's mapping.{noun}s, or set mapping.{noun}sFrom"
                    ),
                    (true, "label") => {
                        "map it in the projection's table.labels, or set table.journal".to_owned()
                    }
                    (true, _) => self.remedy("annotations"),
                };
                warnings.push(format!(
                    "{noun} {} has no column and was not stored; {remedy}",
                    Quoted(key)
                ));
            }
            for (key, column) in &map.by_key {
                if entries.get(key).is_some_and(String::is_empty) && reads_as(&values[column.0], "")
                {
                    let key = Quoted(key);
                    warnings.push(format!(
                        "{noun} {key} is empty, which its column reads as absent; give it a value"
                    ));
                }
                if entries.get(key).is_some_and(|value| !reads_as(&values[column.0], value))
                    && let Some(winner) = self.winner_of(*column, metadata, &values[column.0])
                {
                    let (key, column) = (Quoted(key), Quoted(self.columns.name(*column)));
                    warnings.push(format!(
                        "{noun} {key} shares column {column} with {winner}, whose value was stored"
                    ));
                }
            }
        }
        if self.owner_references.is_none() && !metadata.owner_references.is_empty() {
            let remedy = self.remedy("ownerReferences");
            warnings.push(format!(
                "metadata.ownerReferences has no column and was not stored; {remedy}"
            ));
        }
        warnings
    }

    /// For each key that was removed, and stays since another has its column.
    pub(super) fn vain_removals(
        &self,
        [old, new]: [&ObjectMeta; 2],
        values: &[Value],
    ) -> Vec<String> {
        let mut warnings = Vec::new();
        for ((noun, map, had), (.., has)) in self.keyed(old).into_iter().zip(self.keyed(new)) {
            let keys = map.by_key.iter();
            let removed = keys.filter(|(key, _)| had.contains_key(key) && !has.contains_key(key));
            warnings.extend(removed.filter_map(|(key, column)| {
                let holder = self.key_holding(*column, new, &values[column.0])?;
                let (key, column) = (Quoted(key), Quoted(self.columns.name(*column)));
                Some(format!(
                    "{noun} {key} stays, since it shares column {column} with {holder}; \
                     remove both in one write"
                ))
            }));
        }
        warnings
    }

    /// What gave `column` its value, where a label or an annotation did not get its way.
    fn winner_of(&self, column: ColumnId, metadata: &ObjectMeta, value: &Value) -> Option<String> {
        if self.fields.iter().any(|field| field.column == column)
            || self.name.contains(&column)
            || self.namespace == Some(column)
        {
            return self.path_of(self.columns.name(column));
        }
        self.key_holding(column, metadata, value)
    }

    fn key_holding(
        &self,
        column: ColumnId,
        metadata: &ObjectMeta,
        value: &Value,
    ) -> Option<String> {
        self.keyed(metadata).into_iter().find_map(|(noun, map, entries)| {
            let holds = |key| entries.get(key).is_some_and(|it| reads_as(value, it));
            let (key, _) = map.by_key.iter().find(|(key, id)| *id == column && holds(key))?;
            Some(format!("{noun} {}", Quoted(key)))
        })
    }

    fn keyed<'a>(
        &'a self,
        metadata: &'a ObjectMeta,
    ) -> [(&'static str, &'a StringMap, &'a BTreeMap<String, String>); 2] {
        [
            ("label", &self.labels, &metadata.labels),
            ("annotation", &self.annotations, &metadata.annotations),
        ]
    }
}

fn reads_as(value: &Value, expected: &str) -> bool {
    match value {
        Value::Text(text) => text == expected,
        Value::Bool(value) => scalar::boolean(Cell::Text(expected.as_bytes())) == Some(*value),
        Value::Int(value) => expected.parse() == Ok(*value),
        Value::Float(value) => expected.parse() == Ok(*value),
        Value::Bytes(bytes) => bytes == expected.as_bytes(),
        _ => false,
    }
}
