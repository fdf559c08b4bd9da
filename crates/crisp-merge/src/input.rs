//! The `Merge` that a pipeline step gives as its input.
//!
//! The package's CRD is generated from these types, and their comments are its descriptions. As in
//! Go, a string that is empty is not set.

mod check;
#[cfg(test)]
mod crd;

use std::collections::BTreeMap;

use crisp_api::document::{self, FieldPath, Node};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::{Error, Fault};
use crate::path::Path;

pub(crate) const GROUP: &str = "merger.fn.canilho.net";
const VERSION: &str = "v1beta1";
pub(crate) const KIND: &str = "Merge";

/// A valid `Merge`.
#[derive(Debug)]
pub struct Input(pub(crate) Merge);

impl Input {
    pub fn from_value(value: &Value) -> Result<Self, Error> {
        if is_read_strictly(value, false)
            && let Ok(merge) = Merge::deserialize(value)
        {
            return Self::checked(merge);
        }
        // This reader is slower, and says what is wrong and where.
        let fault = |message: String| Fault::new(FieldPath::default(), message);
        let nodes = document::read_documents(value.to_string().as_bytes())
            .map_err(|error| fault(error.kind.to_string()))?;
        Self::from_node(nodes.first().ok_or_else(|| fault(format!("the step needs a {KIND}")))?)
    }

    pub(crate) fn from_node(node: &Node) -> Result<Self, Error> {
        let merge = node.decode().map_err(|failed| {
            let faults = failed.errors.into_iter().map(|mut error| {
                if error.field == "target.readiness".into() && error.message.contains("boolean") {
                    error.message.push_str("; put it in quotes");
                }
                Fault::new(error.field, error.message)
            });
            Error(faults.collect())
        })?;
        Self::checked(merge)
    }

    /// Whether it asks for debug logs.
    pub fn debug(&self) -> bool {
        self.0.debug
    }

    fn checked(mut merge: Merge) -> Result<Self, Error> {
        let read = merge.sources.iter_mut().map(|source| &mut source.from_field_path);
        for path in read.chain([&mut merge.target.to_field_path]).filter(|path| !path.is_set()) {
            *path = Path::data();
        }
        Error::if_any(check::faults(&merge)).map(|()| Self(merge))
    }
}

/// serde_json would take a list for a struct, and `{word: null}` for an enum.
fn is_read_strictly(value: &Value, may_be_list: bool) -> bool {
    let is_list = |key: &str| matches!(key, "sources" | "allowedSourceNamespaces" | "keys");
    match value {
        Value::Null => false,
        Value::Array(items) => may_be_list && items.iter().all(|it| is_read_strictly(it, false)),
        Value::Object(fields) => fields.iter().all(|(key, it)| is_read_strictly(it, is_list(key))),
        _ => true,
    }
}

/// Folds resources, in order, into one composed resource.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Merge {
    api_version: String,
    kind: String,
    #[serde(default, rename = "metadata")]
    _metadata: Map<String, Value>,
    /// How a later source meets the earlier ones. The default is ForceMergeObjects.
    #[serde(default)]
    pub(crate) merge_strategy: Strategy,
    /// Parse the YAML or JSON in the values of every source that has no parse block.
    #[serde(default)]
    pub(crate) parse_embedded: bool,
    /// The other namespaces that a namespaced composite may read from.
    #[serde(default)]
    pub(crate) allowed_source_namespaces: Vec<String>,
    /// Write debug logs for this call.
    #[serde(default)]
    debug: bool,
    pub(crate) target: Target,
    /// What to fold, in this order. At least one.
    pub(crate) sources: Vec<Source>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) enum Strategy {
    #[default]
    ForceMergeObjects,
    MergeObjects,
    ForceMergeObjectsAppendArrays,
    MergeObjectsAppendArrays,
    Replace,
}

/// The resource to compose.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Target {
    pub(crate) api_version: String,
    pub(crate) kind: String,
    /// Give this or nameFromCompositeFieldPath.
    #[serde(default)]
    pub(crate) name: String,
    /// The field of the composite that holds the name.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "String"))]
    pub(crate) name_from_composite_field_path: Path,
    /// Under a namespaced composite, the target is always in the composite's namespace.
    #[serde(default)]
    pub(crate) namespace: String,
    /// The field of the composite that holds the namespace.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "String"))]
    pub(crate) namespace_from_composite_field_path: Path,
    /// Where the result goes. The default is data.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "String"))]
    pub(crate) to_field_path: Path,
    #[serde(default)]
    pub(crate) metadata: TargetMetadata,
    /// In a ConfigMap or Secret, write numbers and booleans as strings, where they would be fatal.
    #[serde(default)]
    pub(crate) stringify_scalars: bool,
    /// Whether the target counts as ready. The default is "True".
    #[serde(default)]
    pub(crate) readiness: Readiness,
    pub(crate) context: Option<Context>,
}

/// Copied to the target.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct TargetMetadata {
    #[serde(default)]
    pub(crate) labels: BTreeMap<String, String>,
    #[serde(default)]
    pub(crate) annotations: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) enum Readiness {
    #[default]
    True,
    False,
}

/// Also gives the result to later steps, with a Secret's values as plain text.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Context {
    /// The key in the pipeline's context.
    pub(crate) key: String,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Source {
    /// What messages call it. Unique among the sources.
    pub(crate) name: String,
    #[serde(rename = "ref")]
    pub(crate) reference: Reference,
    /// Whether a missing resource is fatal or skipped. The default is Required.
    #[serde(default)]
    pub(crate) resolution: Resolution,
    /// The object to read. The default is data.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "String"))]
    pub(crate) from_field_path: Path,
    /// The keys to nest the contribution under, with dots between them.
    #[serde(default)]
    pub(crate) to_field_path: String,
    /// Lets a namespaced composite read it from one of allowedSourceNamespaces.
    #[serde(default)]
    pub(crate) allow_cross_namespace: bool,
    pub(crate) parse: Option<Parse>,
}

impl Source {
    /// The keys that its contribution goes under, outermost first.
    pub(crate) fn nesting(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.to_field_path.split('.').filter(|_| !self.to_field_path.is_empty())
    }
}

/// The resource to read.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Reference {
    pub(crate) api_version: String,
    pub(crate) kind: String,
    /// Leave it out for a cluster-scoped kind.
    #[serde(default)]
    pub(crate) namespace: String,
    /// Give this or nameFromCompositeFieldPath.
    #[serde(default)]
    pub(crate) name: String,
    /// The field of the composite that holds the name.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "String"))]
    pub(crate) name_from_composite_field_path: Path,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) enum Resolution {
    #[default]
    Required,
    Optional,
}

/// Turns each top-level string that is a YAML or JSON mapping into an object.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Parse {
    /// The keys to parse. The default is all.
    #[serde(default)]
    pub(crate) keys: Vec<String>,
    /// How a ConfigMap or Secret gets this source's keys. The default, Auto, is as they were read.
    #[serde(default)]
    pub(crate) format: Format,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) enum Format {
    #[default]
    Auto,
    #[serde(rename = "YAML")]
    Yaml,
    #[serde(rename = "JSON")]
    Json,
}

fn is_secret(api_version: &str, kind: &str) -> bool {
    (api_version, kind) == ("v1", "Secret")
}

impl Target {
    pub(crate) fn is_secret(&self) -> bool {
        is_secret(&self.api_version, &self.kind)
    }

    /// Whether its values can only be strings.
    pub(crate) fn holds_strings(&self) -> bool {
        self.is_secret() || (self.api_version == "v1" && self.kind == "ConfigMap")
    }

    /// `None` for the core group.
    pub(crate) fn group(&self) -> Option<&str> {
        self.api_version.split_once('/').map(|(group, _)| group)
    }
}

impl Reference {
    pub(crate) fn is_secret(&self) -> bool {
        is_secret(&self.api_version, &self.kind)
    }
}
