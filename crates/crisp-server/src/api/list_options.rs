//! The options of a list or a watch, checked as the API server checks them.

use std::time::Duration;

use crisp_api::{FieldError, FieldSelector, FieldSelectorError, LabelSelector, Status};
use crisp_store::{Selection, WatchStart};

use super::call::Call;
use super::options::{Parameters, check};
use crate::{ResourceRequest, Verb};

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
        let labels = request.label_selector.as_deref().or(parameters.text("labelSelector"));
        let labels = LabelSelector::parse(labels.unwrap_or_default());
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
        let faults = match request.verb {
            Verb::Watch => options.watch_faults(),
            _ => options.list_faults(),
        };
        check("ListOptions", &faults)?;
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
