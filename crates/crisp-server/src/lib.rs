//! The Kubernetes API protocol over a catalogue of projections.

mod body;
mod handler;
mod request_info;

pub use body::Body;
pub use handler::Handler;
pub use request_info::{NonResourceRequest, RequestInfo, ResourceRequest, Verb};
