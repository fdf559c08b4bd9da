//! What a CRD's schema means.
#![allow(dead_code)]

mod schema;
mod structural;

pub use schema::{Part, Prior, Schema, SchemaError, Validation};
