//! What a check says about the input.

mod check;

use crisp_api::document::FieldPath;

pub(crate) use self::check::Check;
use crate::annotation;
use crate::identity::{GroupKind, ObjectId};
use crate::input::{Origin, Place};
use crate::manifest::Manifest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Warning,
    Error,
}

impl Level {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// Make one with [`Manifest::error`] or [`Manifest::warning`]. `--level`, `--skip` and `ignore`
/// apply afterwards.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) check: Check,
    pub(crate) level: Level,
    pub(crate) place: Place,
    /// `None` if no object could be read there.
    pub(crate) subject: Option<Subject>,
    /// The field, or empty for the whole object.
    pub(crate) path: String,
    /// It never holds a Secret's value. Lines after the first are details.
    pub(crate) message: String,
}

/// The object that a finding is about.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub(crate) id: ObjectId,
    /// Tells copies apart.
    pub(crate) origin: Origin,
    /// The authoring kinds that the field was written in.
    pub(crate) written_as: Vec<GroupKind>,
    /// Its `ignore` annotation, or an author's, names the check.
    pub(crate) ignores_check: bool,
}

impl Finding {
    pub(crate) fn about(
        object: &Manifest,
        check: Check,
        level: Level,
        field: &FieldPath,
        message: String,
    ) -> Self {
        let subject = Subject {
            id: object.id().clone(),
            origin: object.origin().clone(),
            written_as: object.authors(field).map(|author| author.kind.clone()).collect(),
            ignores_check: annotation::ignores(object, field, check),
        };
        let (place, path) = (object.locate(field), field.to_string());
        Self { check, level, place, subject: Some(subject), path, message }
    }

    /// Text that yields no object.
    pub(crate) fn unreadable(place: Place, message: String) -> Self {
        let (check, level) = (Check::Parse, Level::Error);
        Self { check, level, place, subject: None, path: String::new(), message }
    }

    #[must_use]
    pub(crate) fn at_level(self, level: Level) -> Self {
        Self { level, ..self }
    }
}
