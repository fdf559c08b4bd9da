//! One source's account of a kind. A schema is compiled when an object first needs it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crisp_api::{document, json};
use crisp_projection::ScaleSubresource;
use crisp_schema::Schema;
use serde::Deserialize;
use serde_json::Value;

use super::built_in::{self, Types};
use super::{CRD_KIND, FROM_TABLE, KindRef};
use crate::annotation;
use crate::fields::{items, text};
use crate::identity::GroupKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Input,
    Cluster,
    /// `--crds`.
    Flag,
    Store,
    BuiltIn,
    /// The kind of projections themselves.
    Ours,
}

pub(crate) struct Definition {
    pub(crate) group_kind: GroupKind,
    pub(crate) plural: String,
    pub(crate) namespaced: bool,
    pub(crate) source: Source,
    pub(crate) versions: Vec<Version>,
    /// Those of the CRD or projection that have our prefix.
    pub(crate) annotations: BTreeMap<String, String>,
}

#[derive(Default)]
pub(crate) struct Version {
    pub(crate) name: String,
    pub(crate) served: bool,
    pub(crate) has_status: bool,
    pub(crate) scale: Option<ScaleSubresource>,
    is_storage: bool,
    schema: Written,
    document: OnceLock<Value>,
    rules: OnceLock<Rules>,
}

#[derive(Clone, Default)]
pub(super) enum Written {
    #[default]
    Absent,
    /// An `openAPIV3Schema`, as compact JSON.
    Custom(Arc<[u8]>),
    Borrowed(SchemaFrom),
    /// Only the database knows it.
    FromTable,
    BuiltIn(&'static built_in::Entry),
}

#[derive(Clone)]
pub(super) struct SchemaFrom {
    pub(super) name: String,
    /// Empty for the storage version.
    pub(super) version: String,
}

/// What an object is held to.
pub(crate) enum Rules {
    Custom(Box<Schema>),
    BuiltIn(Types),
    /// Why the schema cannot be used.
    Unusable(String),
}

/// The kind that a CRD or a projection serves.
pub(crate) fn defined_kind(definition: &Value) -> Option<GroupKind> {
    let (spec, resource) = (&definition["spec"], &definition["spec"]["resource"]);
    let (group, kind) = if definition["kind"] == CRD_KIND {
        (&spec["group"], &spec["names"]["kind"])
    } else {
        (&resource["group"], &resource["kind"])
    };
    Some(GroupKind::new(group.as_str()?, kind.as_str()?))
}

impl Definition {
    /// Reads a CRD or a projection, as far as it goes.
    /// What is wrong with it is the finding of `definition`.
    pub(super) fn of(object: &Value, source: Source) -> Option<Self> {
        let spec = &object["spec"];
        let (spec, names, versions) = if object["kind"] == CRD_KIND {
            (spec, &spec["names"], items(&spec["versions"]).iter().map(Version::of_crd).collect())
        } else {
            (&spec["resource"], &spec["resource"], Version::of_projection(spec))
        };
        Some(Self {
            group_kind: defined_kind(object)?,
            plural: text(&names["plural"]).to_owned(),
            namespaced: spec["scope"] != "Cluster",
            source,
            versions,
            annotations: annotation::of(object).collect(),
        })
    }

    /// The stored version, or else the first that is served.
    pub(crate) fn default_version(&self) -> Option<&str> {
        let served = self.versions.iter().filter(|version| version.served);
        Some(&served.min_by_key(|version| !version.is_storage)?.name)
    }

    pub(super) fn of_ref(kind: &KindRef, source: Source) -> Self {
        let KindRef { group_kind, plural, versions, namespaced } = kind.clone();
        let served = |name| Version { name, served: true, ..Version::default() };
        let versions = versions.into_iter().map(served).collect();
        Self { group_kind, plural, namespaced, source, versions, annotations: BTreeMap::new() }
    }

    /// The version that `schemaFrom` means, if this is the CRD `name`.
    pub(super) fn lend(&self, name: &str, version: &str) -> Option<&Version> {
        if name.split_once('.')? != (&self.plural, &self.group_kind.group) {
            return None;
        }
        let is_meant = |it: &&Version| it.name == version || version.is_empty() && it.is_storage;
        self.versions.iter().filter(|it| it.has_schema()).find(is_meant)
    }

    /// A CRD or a projection that is to be applied, and no mere reference to one.
    pub(crate) fn is_whole_and_in_input(&self) -> bool {
        self.source == Source::Input
            && self.versions.iter().any(|it| it.has_schema() || it.lack().is_some())
    }
}

impl Version {
    pub(super) fn built_in(entry: &'static built_in::Entry) -> Self {
        let (name, schema) = (entry.version.clone(), Written::BuiltIn(entry));
        Self { name, served: true, schema, ..Self::default() }
    }

    fn of_crd(version: &Value) -> Self {
        Self {
            name: text(&version["name"]).to_owned(),
            served: version["served"] == true,
            is_storage: version["storage"] == true,
            schema: Written::of(&version["schema"]["openAPIV3Schema"], &Value::Null),
            ..Self::with_subresources(&version["subresources"])
        }
    }

    fn of_projection(spec: &Value) -> Vec<Self> {
        let resource = &spec["resource"];
        let version = |name: &Value, holder: &Value| Self {
            name: text(name).to_owned(),
            served: holder["served"] != false,
            schema: match Written::of(&holder["schema"], &holder["schemaFrom"]) {
                Written::Absent if spec["table"].is_object() => Written::FromTable,
                written => written,
            },
            ..Self::with_subresources(&resource["subresources"])
        };
        let further = items(&resource["versions"]).iter().map(|it| version(&it["name"], it));
        [version(&resource["version"], resource)].into_iter().chain(further).collect()
    }

    fn with_subresources(written: &Value) -> Self {
        let scale = ScaleSubresource::deserialize(&written["scale"]).ok();
        Self { has_status: written["status"].is_object(), scale, ..Self::default() }
    }

    pub(super) fn has_schema(&self) -> bool {
        matches!(self.schema, Written::Custom(_) | Written::BuiltIn(_))
    }

    /// The cause and the remedy, if it has no schema for a reason of its own.
    pub(crate) fn lack(&self) -> Option<String> {
        match &self.schema {
            Written::FromTable => Some(FROM_TABLE.to_owned()),
            Written::Borrowed(SchemaFrom { name, .. }) => Some(format!(
                "its schema is that of the CRD {name}; pass that with --crds, or vendor it"
            )),
            _ => None,
        }
    }

    pub(super) fn borrows(&self) -> Option<SchemaFrom> {
        match &self.schema {
            Written::Borrowed(from) => Some(from.clone()),
            _ => None,
        }
    }

    pub(super) fn written(&self) -> Written {
        self.schema.clone()
    }

    pub(super) fn borrow(&mut self, schema: Written) {
        self.schema = schema;
    }

    /// The `openAPIV3Schema`, or null if the kind is built in.
    pub(crate) fn document(&self) -> &Value {
        self.document.get_or_init(|| self.schema.to_value())
    }

    pub(crate) fn rules(&self) -> &Rules {
        self.rules.get_or_init(|| {
            let rules = match &self.schema {
                Written::Custom(_) => {
                    compile(&self.schema.to_value()).map(Box::new).map(Rules::Custom)
                }
                Written::BuiltIn(entry) => entry.unpack().map(Rules::BuiltIn),
                Written::Absent | Written::Borrowed(_) | Written::FromTable => {
                    Err("there is none".to_owned())
                }
            };
            rules.unwrap_or_else(Rules::Unusable)
        })
    }
}

impl Written {
    fn to_value(&self) -> Value {
        let Self::Custom(json) = self else { return Value::Null };
        document::read_json(json).map(|parsed| parsed.value).unwrap_or_default()
    }

    fn of(schema: &Value, from: &Value) -> Self {
        match from["name"].as_str() {
            _ if schema.is_object() => Self::Custom(json::to_vec(schema).into()),
            Some(name) => Self::Borrowed(SchemaFrom {
                name: name.to_owned(),
                version: text(&from["version"]).to_owned(),
            }),
            None => Self::Absent,
        }
    }
}

/// As for a CRD that a server holds already: whether a new one would be accepted is another check.
fn compile(schema: &Value) -> Result<Schema, String> {
    let first = |errors: Vec<_>| errors.first().map(ToString::to_string).unwrap_or_default();
    Schema::compile_stored(schema).map_err(first)
}
