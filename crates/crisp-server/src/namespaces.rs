//! The seam through which the API learns that a namespace is being deleted.

use async_trait::async_trait;
use crisp_api::Status;

/// The cluster's namespaces. One that does not exist is not terminating.
#[async_trait]
pub trait NamespacePhases: Send + Sync {
    /// From memory, and so perhaps a moment behind.
    fn seems_terminating(&self, namespace: &str) -> bool;

    /// From the cluster, now.
    async fn is_terminating(&self, namespace: &str) -> Result<bool, Status>;
}
