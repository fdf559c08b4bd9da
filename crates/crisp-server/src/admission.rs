//! The seam through which a cluster's webhooks and policies change and refuse writes.

mod objects;

use std::sync::Arc;

use async_trait::async_trait;
use crisp_api::{Status, UserInfo};
use serde_json::Value;

pub use self::objects::{ReviewedObjects, Versioned};

/// Judges writes. No transaction is open meanwhile, and a write that loses a race is judged again.
#[async_trait]
pub trait Admission: Send + Sync {
    /// Runs before the object is validated, and may change it.
    async fn mutate(&self, review: &mut Review) -> Result<(), Status>;

    /// Runs on the object as it is about to be written.
    async fn validate(&self, review: &mut Review) -> Result<(), Status>;
}

/// One write under review.
#[non_exhaustive]
pub struct Review {
    pub request: AdmissionRequest,
    pub objects: ReviewedObjects,
    pub remarks: Remarks,
}

/// Who writes what, and how. What does not apply is empty.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AdmissionRequest {
    pub operation: Operation,
    pub group: String,
    pub version: String,
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
    /// Empty until a name is generated, and for the objects of a collection that is deleted.
    pub name: String,
    pub user: Arc<UserInfo>,
    pub dry_run: bool,
    /// The `CreateOptions`, `UpdateOptions` or `DeleteOptions`.
    pub options: Value,
}

/// A patch is an update, or a create if it is an apply that finds no object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Create,
    Update,
    Delete,
}

impl Operation {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
        }
    }
}

/// What admission says beside its verdict.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Remarks {
    /// For the client.
    pub warnings: Vec<String>,
    /// For the audit event. Of two with one key, the first counts.
    pub annotations: Vec<(String, String)>,
    /// For an audit event that records the request's body, since they quote the object.
    pub body_annotations: Vec<(String, String)>,
}
