//! The options of a write that stores an object, checked as the API server checks them.

use crisp_api::{FieldError, ManagedFieldsEntry, Status};
use http::HeaderValue;

use super::call::Call;
use super::options::{check, dry_run};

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
    /// `kind` is the options' own kind, and `errors` holds the faults that the verb has found in
    /// them.
    pub(super) fn parse(
        call: &Call,
        kind: &str,
        mut errors: Vec<FieldError>,
    ) -> Result<Self, Status> {
        let parameters = &call.parameters;
        let manager = parameters.text("fieldManager").unwrap_or_default();
        errors.extend(ManagedFieldsEntry::check_manager("fieldManager", manager));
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
    let mut program: String = user_agent
        .chars()
        .take_while(|c| *c != '/')
        .filter(|c| !crisp_api::is_invisible(*c))
        .collect();
    program.truncate(program.floor_char_boundary(ManagedFieldsEntry::MAX_MANAGER_BYTES));
    program
}
