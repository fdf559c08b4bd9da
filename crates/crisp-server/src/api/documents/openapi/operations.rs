//! What each verb takes and gives, in neither dialect of OpenAPI.

use crisp_projection::Verb;

/// The encodings of bodies and answers.
pub(super) const BODY_TYPES: &[&str] = &["application/json", "application/yaml"];

/// Never strategic merge: `kubectl apply` would send it.
const PATCH_TYPES: &[&str] = &[
    "application/json-patch+json",
    "application/merge-patch+json",
    "application/apply-patch+yaml",
];

pub(super) const LIST_OPTIONS: &[&str] = &[
    "allowWatchBookmarks",
    "continue",
    "fieldSelector",
    "labelSelector",
    "limit",
    "resourceVersion",
    "resourceVersionMatch",
    "sendInitialEvents",
    "timeoutSeconds",
    "watch",
];
const SAVE_OPTIONS: &[&str] = &["dryRun", "fieldManager", "fieldValidation"];
/// kubectl leaves validation to the server if it finds `fieldValidation` here.
const PATCH_OPTIONS: &[&str] = &["dryRun", "fieldManager", "fieldValidation", "force"];
const DELETE_OPTIONS: &[&str] = &[
    "dryRun",
    "gracePeriodSeconds",
    "ignoreStoreReadErrorWithClusterBreakingPotential",
    "orphanDependents",
    "propagationPolicy",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Payload {
    /// The kind that is served at the path.
    Object,
    List,
    Status,
    Patch,
    DeleteOptions,
}

impl Payload {
    pub(super) fn media_types(self) -> &'static [&'static str] {
        if self == Self::Patch { PATCH_TYPES } else { BODY_TYPES }
    }

    pub(super) fn is_required(self) -> bool {
        self != Self::DeleteOptions
    }
}

pub(super) struct Operation {
    pub method: &'static str,
    /// The value of `x-kubernetes-action`.
    pub action: &'static str,
    /// The start of the operation's id.
    pub word: &'static str,
    pub options: &'static [&'static str],
    pub body: Option<Payload>,
    pub answer: Payload,
    pub codes: &'static [u16],
}

impl Operation {
    /// A watch has none: it is an option of a list.
    pub(super) fn of(verb: Verb) -> Option<Self> {
        use Payload::{DeleteOptions, List, Object, Patch, Status};
        let new = |method, action, word, options, body, answer, codes| Self {
            method,
            action,
            word,
            options,
            body,
            answer,
            codes,
        };
        Some(match verb {
            Verb::Get => new("get", "get", "read", &["resourceVersion"], None, Object, &[200]),
            Verb::List => new("get", "list", "list", LIST_OPTIONS, None, List, &[200]),
            Verb::Create => {
                new("post", "post", "create", SAVE_OPTIONS, Some(Object), Object, &[200, 201, 202])
            }
            Verb::Update => {
                new("put", "put", "replace", SAVE_OPTIONS, Some(Object), Object, &[200, 201])
            }
            Verb::Patch => {
                new("patch", "patch", "patch", PATCH_OPTIONS, Some(Patch), Object, &[200])
            }
            Verb::Delete => new(
                "delete",
                "delete",
                "delete",
                DELETE_OPTIONS,
                Some(DeleteOptions),
                Status,
                &[200, 202],
            ),
            Verb::DeleteCollection => {
                new("delete", "deletecollection", "delete", LIST_OPTIONS, None, Status, &[200])
            }
            Verb::Watch => return None,
        })
    }
}
