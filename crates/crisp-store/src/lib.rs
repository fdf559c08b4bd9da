//! Kubernetes objects over SQL rows.
//!
//! A [`Catalogue`] compiles projections into plans and serves each version as a [`Resource`], which reads, writes and
//! watches objects. Nothing here knows HTTP, or which database it speaks to.

mod bindings;
mod catalogue;
mod convert;
mod database;
mod encoded;
mod error;
mod feed;
#[cfg(fuzzing)]
pub mod fuzzing;
mod get;
mod journal;
mod json_array;
mod list;
mod mapper;
mod notices;
pub mod observation;
mod paging;
mod plan;
mod probe;
mod query;
mod query_slots;
mod reads;
mod record;
mod refusal;
mod resource;
mod scalar;
mod selection;
mod session;
mod shape;
mod table;
mod transaction;
mod turns;
mod verify;
mod watch;
mod write;

pub use catalogue::{
    Catalogue, CatalogueOptions, Declaration, Definition, Loader, Outcome, Seniority, Served,
    State, TableOutcome,
};
pub use crisp_sql::{Seat, Seats, UserQueue};
pub use encoded::EncodedObject;
pub use error::Error;
pub use feed::{WatchEvent, WatchRequest, WatchStart};
pub use get::Stored;
pub use list::{ListMeta, ListRequest, Pager};
pub use reads::Freshness;
pub use resource::Resource;
pub use selection::{Key, Selection};
pub use shape::{IncludeObject, MetaVersion, Shape};
pub use watch::Watch;
pub use write::{Redo, WriteOptions, Written};
