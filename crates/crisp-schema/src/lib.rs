//! What a CRD's schema means.
#![allow(dead_code)]

mod ownership;
mod schema;
mod structural;

pub use ownership::{AppliedScale, FieldManager, Subresource, Writer};
pub use schema::{Part, Prior, Schema, SchemaError, Validation};
