//! What crisp asks of the cluster that it runs in.

mod access_review;
mod admission;
mod cluster;
mod election;
mod informer;
mod leftovers;
mod namespaces;
mod published_trust;
mod review_cache;
mod secrets;
mod token_review;

pub use access_review::AccessReviews;
pub use admission::{AdmissionChain, AdmissionPlugin};
pub use cluster::{Cluster, ConnectError, RequestError};
pub use election::Election;
pub use leftovers::Leftovers;
pub use namespaces::Namespaces;
pub use published_trust::{LookupError, PublishedTrust};
pub use secrets::{SecretData, SecretError, SecretName, SecretRules, Secrets};
pub use token_review::TokenReviews;
