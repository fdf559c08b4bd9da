//! What crisp asks of the cluster that it runs in.

mod access_review;
mod admission;
mod audit_webhook;
mod borrowed_schemas;
mod cluster;
mod election;
mod fair_queueing;
mod informer;
mod leftovers;
mod namespaces;
mod pace;
mod projection_webhook;
mod projections;
mod published_trust;
mod registrar;
mod review_cache;
mod secrets;
mod service;
mod token_review;

pub use access_review::AccessReviews;
pub use admission::{AdmissionChain, AdmissionPlugin};
pub use audit_webhook::AuditWebhook;
pub use borrowed_schemas::{BorrowedSchemas, SchemaError};
pub use cluster::{Cluster, ConnectError, RequestError};
pub use election::Election;
pub use fair_queueing::FairQueueing;
pub use leftovers::Leftovers;
pub use namespaces::Namespaces;
pub use projection_webhook::{Judge, ProjectionWebhook, WEBHOOK_PATH, WebhookConfiguration};
pub use projections::{ListError, ProjectionObject, Projections, Revision};
pub use published_trust::{LookupError, PublishedTrust};
pub use registrar::{Bar, Registrar, Report, Standing};
pub use secrets::{SecretData, SecretError, SecretName, SecretRules, Secrets};
pub use service::Service;
pub use token_review::TokenReviews;
