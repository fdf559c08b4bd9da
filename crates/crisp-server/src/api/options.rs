//! The options in a request's query, checked as the API server checks them.

use std::num::{IntErrorKind, ParseIntError};
use std::time::Duration;

use crisp_api::{FieldError, FieldSelector, FieldSelectorError, LabelSelector, Quoted, Status};
use crisp_store::{IncludeObject, Selection, WatchStart};
use http::HeaderValue;

use super::call::Call;
use crate::ResourceRequest;

const MAX_FIELD_MANAGER_BYTES: usize = 128;

/// The decoded query.
#[derive(Debug)]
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

    /// Anything but `0` and `false` is true, the empty string too.
    pub(super) fn flag(&self, name: &str) -> Option<bool> {
        self.all(name).next().map(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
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

/// The options of a list, a watch and a deletion of many.
#[derive(Debug)]
pub(super) struct ListOptions {
    pub selection: Selection,
    pub limit: Option<usize>,
    pub continue_token: Option<String>,
    pub resource_version: Option<String>,
    pub resource_version_match: Option<String>,
    pub send_initial_events: Option<bool>,
    pub allow_watch_bookmarks: bool,
    pub timeout: Option<Duration>,
}

impl ListOptions {
    pub(super) fn of(call: &Call) -> Result<Self, Status> {
        const NAMESPACE: &str = "metadata.namespace";
        let options = Self::parse(&call.parameters, &call.request)?;
        let selects_namespace =
            options.selection.fields.terms().iter().any(|term| term.field == NAMESPACE);
        if selects_namespace && !call.resource.definition().is_namespaced() {
            return Err(Status::bad_request(
                FieldSelectorError::UnknownField(NAMESPACE.to_owned()).to_string(),
            ));
        }
        Ok(options)
    }

    pub(super) fn parse(
        parameters: &Parameters,
        request: &ResourceRequest,
    ) -> Result<Self, Status> {
        let labels = LabelSelector::parse(parameters.text("labelSelector").unwrap_or_default());
        let selection = Selection {
            namespace: request.namespace.clone(),
            labels: labels.map_err(|cause| Status::bad_request(cause.to_string()))?,
            fields: field_selector(parameters, request)?,
        };
        let positive = |name| {
            Ok::<_, Status>(
                parameters.integer(name)?.filter(|count| *count > 0).map(i64::unsigned_abs),
            )
        };
        let owned = |name| parameters.text(name).map(str::to_owned);
        let options = Self {
            selection,
            limit: positive("limit")?.map(|limit| limit.try_into().unwrap_or(usize::MAX)),
            continue_token: owned("continue"),
            resource_version: owned("resourceVersion"),
            resource_version_match: owned("resourceVersionMatch"),
            send_initial_events: parameters.flag("sendInitialEvents"),
            allow_watch_bookmarks: parameters.flag("allowWatchBookmarks").unwrap_or(false),
            timeout: positive("timeoutSeconds")?
                .map(|seconds| Duration::from_secs(seconds.min(u32::MAX.into()))),
        };
        check(
            "ListOptions",
            &if request.verb == crate::Verb::Watch {
                options.watch_faults()
            } else {
                options.list_faults()
            },
        )?;
        Ok(options)
    }

    /// A version other than "any".
    pub(super) fn specific_version(&self) -> Option<&str> {
        self.resource_version.as_deref().filter(|version| *version != "0")
    }

    pub(super) fn watch_start(&self) -> WatchStart {
        let fresh = self.resource_version.as_deref() != Some("0");
        match (self.send_initial_events, self.specific_version()) {
            (Some(true), _) => {
                WatchStart::Initial { fresh, end_with_bookmark: self.allow_watch_bookmarks }
            }
            (_, Some(version)) => WatchStart::After(version.to_owned()),
            (Some(false), None) => WatchStart::Now,
            (None, None) => WatchStart::Initial { fresh, end_with_bookmark: false },
        }
    }

    fn list_faults(&self) -> Vec<FieldError> {
        let mut errors = Vec::new();
        if let Some(mode) = self.resource_version_match.as_deref() {
            if self.resource_version.is_none() {
                errors.push(forbid_match(
                    "resourceVersionMatch is forbidden unless resourceVersion is provided",
                ));
            }
            if self.continue_token.is_some() {
                errors.push(forbid_match(
                    "resourceVersionMatch is forbidden when continue is provided",
                ));
            }
            if !matches!(mode, "Exact" | "NotOlderThan") {
                errors.push(FieldError::not_supported(
                    "resourceVersionMatch",
                    mode,
                    &["Exact", "NotOlderThan", ""],
                ));
            }
            if mode == "Exact" && self.resource_version.as_deref() == Some("0") {
                errors.push(forbid_match(
                    "resourceVersionMatch \"exact\" is forbidden for resourceVersion \"0\"",
                ));
            }
        }
        if self.send_initial_events.is_some() {
            errors.push(FieldError::forbidden(
                "sendInitialEvents",
                "sendInitialEvents is forbidden for list",
            ));
        }
        errors
    }

    fn watch_faults(&self) -> Vec<FieldError> {
        let (mut errors, mode) = (Vec::new(), self.resource_version_match.as_deref());
        if self.send_initial_events.is_some() && mode != Some("NotOlderThan") {
            errors.push(forbid_match(
                "sendInitialEvents requires setting resourceVersionMatch to NotOlderThan",
            ));
        }
        let Some(mode) = mode else { return errors };
        if self.send_initial_events.is_none() {
            errors.push(forbid_match(
                "resourceVersionMatch is forbidden for watch unless sendInitialEvents is provided",
            ));
        }
        if mode != "NotOlderThan" {
            errors.push(FieldError::not_supported("resourceVersionMatch", mode, &["NotOlderThan"]));
        }
        if self.continue_token.is_some() {
            errors
                .push(forbid_match("resourceVersionMatch is forbidden when continue is provided"));
        }
        errors
    }
}

/// With the name in the path, if a watch has one there.
fn field_selector(
    parameters: &Parameters,
    request: &ResourceRequest,
) -> Result<FieldSelector, Status> {
    const NAME: &str = "metadata.name";
    let text = request.field_selector.as_deref().or(parameters.text("fieldSelector"));
    let mut selector = FieldSelector::parse(text.unwrap_or_default())
        .map_err(|cause| Status::bad_request(cause.to_string()))?;
    match &request.name {
        Some(name) if selector.is_empty() => selector.require(NAME, name),
        Some(name) if selector.exact_value(NAME) != Some(name) => {
            return Err(Status::bad_request(
                "fieldSelector metadata.name doesn't match requested name",
            ));
        }
        _ => {}
    }
    Ok(selector)
}

fn forbid_match(detail: &str) -> FieldError {
    FieldError::forbidden("resourceVersionMatch", detail)
}

/// What to do about unknown and repeated fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FieldValidation {
    Ignore,
    Warn,
    Strict,
}

/// The options of a create, an update and a patch.
#[derive(Clone, Debug)]
pub(super) struct SaveOptions {
    pub field_manager: String,
    pub dry_run: bool,
    pub field_validation: FieldValidation,
}

impl SaveOptions {
    /// `kind` is the options' own kind, and `errors` holds the faults that the verb has found in them.
    pub(super) fn parse(
        call: &Call,
        kind: &str,
        mut errors: Vec<FieldError>,
    ) -> Result<Self, Status> {
        let parameters = &call.parameters;
        let manager = parameters.text("fieldManager").unwrap_or_default();
        if manager.len() > MAX_FIELD_MANAGER_BYTES {
            errors.push(FieldError::too_long("fieldManager", MAX_FIELD_MANAGER_BYTES));
        }
        errors.extend(
            manager
                .char_indices()
                .take(MAX_FIELD_MANAGER_BYTES)
                .filter(|(_, character)| character.is_control())
                .map(|(at, character)| {
                    let detail = format!(
                        "invalid character U+{:04X} (at position {at})",
                        u32::from(character)
                    );
                    FieldError::invalid("fieldManager", manager, detail)
                }),
        );
        let dry_run = dry_run(parameters.all("dryRun"), &mut errors);
        let field_validation = match parameters.text("fieldValidation") {
            None | Some("Warn") => FieldValidation::Warn,
            Some("Ignore") => FieldValidation::Ignore,
            Some("Strict") => FieldValidation::Strict,
            Some(other) => {
                errors.push(FieldError::not_supported(
                    "fieldValidation",
                    other,
                    &["", "Ignore", "Strict", "Warn"],
                ));
                FieldValidation::Warn
            }
        };
        let field_manager = if manager.is_empty() {
            manager_of(call.user_agent.as_ref())
        } else {
            manager.to_owned()
        };
        check(kind, &errors).map(|()| Self { field_manager, dry_run, field_validation })
    }
}

/// A client that names no manager is known by its program: `helm` for `helm/v4.0.0 (linux/amd64)`.
fn manager_of(user_agent: Option<&HeaderValue>) -> String {
    let user_agent =
        user_agent.map(|value| String::from_utf8_lossy(value.as_bytes())).unwrap_or_default();
    let mut program: String =
        user_agent.chars().take_while(|c| *c != '/').filter(|c| !c.is_control()).collect();
    program.truncate(program.floor_char_boundary(MAX_FIELD_MANAGER_BYTES));
    program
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
