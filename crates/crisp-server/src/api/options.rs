//! A request's query, and the checks that the options of several verbs share.

use std::num::{IntErrorKind, ParseIntError};

use crisp_api::{FieldError, Quoted, Status};
use crisp_store::IncludeObject;

/// The decoded query.
#[derive(Clone, Debug)]
pub(super) struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub(super) fn parse(query: Option<&str>) -> Self {
        Self(form_urlencoded::parse(query.unwrap_or_default().as_bytes()).into_owned().collect())
    }

    pub(super) fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The first value, unless it is empty.
    pub(super) fn text<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.all(name).next().filter(|value| !value.is_empty())
    }

    pub(super) fn flag(&self, name: &str) -> Option<bool> {
        self.all(name).next().map(crate::request_info::is_true)
    }

    pub(super) fn integer(&self, name: &str) -> Result<Option<i64>, Status> {
        let parse = |text: &str| {
            text.parse().map_err(|error: ParseIntError| {
                let fault = match error.kind() {
                    IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => "value out of range",
                    _ => "invalid syntax",
                };
                Status::bad_request(format!("strconv.ParseInt: parsing {}: {fault}", Quoted(text)))
            })
        };
        self.all(name).next().map(parse).transpose()
    }

    pub(super) fn include_object(&self) -> Result<IncludeObject, Status> {
        match self.text("includeObject") {
            None | Some("Metadata") => Ok(IncludeObject::Metadata),
            Some("None") => Ok(IncludeObject::None),
            Some("Object") => Ok(IncludeObject::Object),
            Some(other) => {
                let error = FieldError::invalid(
                    "includeObject",
                    other,
                    "must be 'Metadata', 'Object', 'None', or empty",
                );
                Err(Status::bad_request(format!(
                    "Unable to convert to Table as requested: {error}"
                )))
            }
        }
    }
}

/// Refuses options of the kind `kind`, if they have faults.
pub(super) fn check(kind: &str, errors: &[FieldError]) -> Result<(), Status> {
    if errors.is_empty() { Ok(()) } else { Err(Status::invalid("meta.k8s.io", kind, "", errors)) }
}

pub(super) fn dry_run<'a>(
    stages: impl Iterator<Item = &'a str>,
    errors: &mut Vec<FieldError>,
) -> bool {
    let stages: Vec<_> = stages.collect();
    if stages.iter().any(|stage| *stage != "All") {
        errors.push(FieldError::not_supported("dryRun", stages.as_slice(), &["All"]));
    }
    !stages.is_empty()
}
