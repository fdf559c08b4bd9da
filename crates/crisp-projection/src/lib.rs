//! The CustomResourceProjection format: its types, its SQL, and what can be refused without a
//! database or a cluster.

pub mod derive;
pub mod files;
pub mod journal;
pub mod naming;
pub mod relation;

mod conflicts;
mod crd;
mod dialect;
mod format;
mod group_version;
pub mod lexer;
mod refusal;
mod required_schema;
mod safeguards;
mod scale;
mod schema_fields;
mod statement;
mod status;
mod verbs;

pub use conflicts::{Claim, group_refusal, name_conflicts};
pub use crd::crd;
pub use crisp_api::document::FieldPath;
pub use dialect::{BackslashEscapes, Capabilities, Dialect, LexerRules, Placeholder, TableSql};
pub use format::{
    API_VERSION, KIND, Metadata, NamespaceDeletion, Projection, ProjectionSpec, ServedVersion,
    data_source::{Auth, DataSource, SecretRef, SessionVariable},
    mapping::{
        ColumnRole, FieldMapping, MappedColumn, Mapping, NameEncoding, OnUnmappableRow, ValueType,
    },
    queries::{Parameter, ParameterSource, Queries, Query, QueryKind, ResultFormat},
    resource::{
        Conversion, PrinterColumn, Resource, ScaleSubresource, SchemaFrom, Scope, SelectableField,
        StatusSubresource, Subresources, Version,
    },
    table::{ExposedColumn, Reference, Table, TableWrite, Writable},
    watch::{Notify, Watch},
};
pub use group_version::GroupVersion;
pub use refusal::{Refusal, crd_version_refusals};
pub use required_schema::{ColumnUse, RequiredColumn, RequiredSchema};
pub use safeguards::Safeguards;
pub use statement::Statement;
pub use status::{Condition, ConditionStatus, ProjectionStatus};
pub use verbs::{ServedVerbs, Verb};
