//! A compiled schema, and what it does to an object.

use crisp_api::document::FieldPath;
use crisp_api::{CauseType, FieldError};
use serde_json::Value;

use crate::findings::Findings;
use crate::keywords::{self, Subject};
use crate::place::Place;
use crate::rules::{self, Ratcheting};
use crate::structural::Structural;
use crate::{defaults, embedded, list_types, load, prune};

/// The schema of one version of a kind, checked and ready for use.
#[derive(Debug)]
pub struct Schema {
    pub(crate) root: Structural,
}

/// A reason why a CRD could not have a schema.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {message}")]
pub struct SchemaError {
    /// The way from the schema's root to the fault.
    pub path: FieldPath,
    pub message: String,
}

/// What a write may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// A write to `/status`.
    Status,
}

/// The faults that the caller found. They take their place among the schema's, and some keep rules
/// from running.
#[derive(Debug, Default)]
pub struct Prior {
    pub metadata: Vec<FieldError>,
    /// Faults at the paths of the `/scale` subresource.
    pub scale: Vec<FieldError>,
}

/// The verdict on an object, which is valid if there are no errors.
#[derive(Debug, Default, PartialEq)]
pub struct Validation {
    pub errors: Vec<FieldError>,
    /// The texts of `Warning` headers.
    pub warnings: Vec<String>,
}

/// The parts of a [`Validation`], in its order.
#[derive(Debug, Default)]
pub struct Faults {
    pub metadata: Vec<FieldError>,
    /// Against keywords, and at the paths of `/scale`.
    pub values: Vec<FieldError>,
    /// In the type and metadata of embedded resources.
    pub embedded: Vec<FieldError>,
    /// In sets and map lists.
    pub repeats: Vec<FieldError>,
    /// The rules that failed, or else one error with a null value, which says that none was run.
    pub rules: Vec<FieldError>,
    pub warnings: Vec<String>,
}

impl Schema {
    /// Checks an `openAPIV3Schema` as the API server checks a CRD's, and compiles its patterns and
    /// rules.
    ///
    /// No rule is refused for its estimated cost. [`Schema::validate`] stops one that runs away.
    pub fn compile(schema: &Value) -> Result<Self, Vec<SchemaError>> {
        load::load(schema, false).map(|root| Self { root })
    }

    /// For the schema of a CRD that an API server has stored, whose rules may use what new ones may
    /// not yet.
    pub fn compile_stored(schema: &Value) -> Result<Self, Vec<SchemaError>> {
        load::load(schema, true).map(|root| Self { root })
    }

    /// Does what decoding does to a whole object, and returns the paths of its unknown fields.
    ///
    /// It drops those fields, and nulls that are neither nullable nor defaulted. The object's own
    /// metadata is left alone. An error means that an embedded resource cannot be decoded.
    pub fn prune(&self, object: &mut Value) -> Result<Vec<String>, FieldError> {
        let mut unknown = prune::unknown_fields(&self.root, object, true);
        prune::nulls(&self.root, object);
        let mut in_metadata = Findings::default();
        embedded::coerce(&self.root, object, &Place::Root, &mut in_metadata)
            .map_err(|error| *error)?;
        let mut in_metadata = in_metadata.into_vec();
        in_metadata.sort_unstable();
        unknown.append(&mut in_metadata);
        Ok(unknown)
    }

    /// Drops from `object` what it has only because `stored` was never pruned: unknown fields, and
    /// nulls in both.
    pub fn prune_stored(&self, object: &mut Value, stored: &Value) {
        prune::unknown_fields(&self.root, object, true);
        prune::stored_nulls(&self.root, object, stored);
    }

    /// Fills in absent fields, and nulls that are not nullable, from their defaults.
    pub fn apply_defaults(&self, object: &mut Value) {
        defaults::apply(&self.root, object);
    }

    /// Judges a whole object, pruned and defaulted.
    ///
    /// On an update, `old` is the stored object, which the API server prunes and defaults too.
    pub fn validate(
        &self,
        object: &Value,
        old: Option<&Value>,
        part: Part,
        prior: Prior,
    ) -> Validation {
        let Faults { metadata, values, embedded, repeats, rules, warnings } =
            self.faults(object, old, part, prior);
        let errors = [metadata, values, embedded, repeats, rules].into_iter().flatten().collect();
        Validation { errors, warnings }
    }

    /// As [`Schema::validate`], with the errors kept apart by what found them.
    pub fn faults(&self, object: &Value, old: Option<&Value>, part: Part, prior: Prior) -> Faults {
        let (root, mut faults) = (&self.root, Faults::default());
        faults.metadata = prior.metadata;
        faults.values = match part {
            Part::Whole => keywords::check(root, object, old, Subject::Object),
            Part::Status => self.check_status(object, old),
        };
        faults.values.extend(prior.scale);
        if part == Part::Whole {
            let mut found = Findings::default();
            embedded::check(root, object, &Place::Root, &mut found);
            faults.embedded = found.into_vec();
        }
        // One duplicate anywhere in the stored object excuses all.
        let repeats = list_types::check(root, object);
        if !repeats.is_empty() && old.is_none_or(|old| list_types::check(root, old).is_empty()) {
            faults.repeats = repeats;
        }
        let found = [&faults.metadata, &faults.values, &faults.embedded, &faults.repeats];
        if root.has_rules && found.into_iter().flatten().any(keeps_rules_from_running) {
            let detail = "some validation rules were not checked because the object was invalid; \
                correct the existing errors to complete validation";
            faults.rules.push(FieldError::invalid(FieldError::NO_FIELD, Value::Null, detail));
            return faults;
        }
        let Validation { errors, warnings } = rules::check(root, object, old, Ratcheting::On);
        Faults { rules: errors, warnings, ..faults }
    }

    fn check_status(&self, object: &Value, old: Option<&Value>) -> Vec<FieldError> {
        let Some((node, status)) = self.root.properties.get("status").zip(object.get("status"))
        else {
            return Vec::new();
        };
        keywords::check(node, status, old.and_then(|old| old.get("status")), Subject::Status)
    }
}

/// Rules count on the types, required fields, choices and sizes that the schema promises.
fn keeps_rules_from_running(error: &FieldError) -> bool {
    matches!(
        error.cause,
        CauseType::FieldValueNotSupported
            | CauseType::FieldValueRequired
            | CauseType::FieldValueTooLong
            | CauseType::FieldValueTooMany
            | CauseType::FieldValueTypeInvalid
    )
}
