//! The rules of the Kubernetes API, free of I/O.

pub mod cbor;
pub mod document;
pub mod duration;
pub mod formats;
pub mod go;
pub mod json;
pub mod jsonpath;
pub mod names;
pub mod quantity;
pub mod suggest;

mod field_error;
mod field_selector;
mod label_selector;
mod metadata_rules;
mod object;
mod patch;
mod printable;
mod quote;
mod root_cause;
mod shown;
mod status;
mod time;
mod user;

pub use field_error::{CauseType, FieldError};
pub use field_selector::{FieldSelector, FieldSelectorError, FieldTerm};
pub use label_selector::{LabelSelector, LabelSelectorError, LabelTest, Requirement};
pub use object::{DecodeError, Decoded, ManagedFieldsEntry, Object, ObjectMeta, OwnerReference};
pub use patch::{Patch, PatchError};
pub use printable::{needs_escape, printable};
pub use quote::{Quoted, is_invisible};
pub use root_cause::root_cause;
pub use shown::Shown;
pub use status::{Reason, Relayed, Status, StatusCause, StatusDetails};
pub use time::Time;
pub use user::UserInfo;
