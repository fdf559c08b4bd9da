//! Whole documents, which are encoded one resource at a time: a tree of some hundred kinds would
//! take more memory than the rest of the server.

use crisp_store::Resource;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::{Dialect, definitions, paths};
use crate::api::documents::version::GIT_VERSION;

const INFO: Info = Info { title: "crisp", version: GIT_VERSION };

/// What a document does with Kubernetes' own types.
#[derive(Clone, Copy)]
pub(super) enum MetaTypes {
    Defined,
    Referenced,
}

#[derive(Serialize)]
pub(super) struct V2<'a> {
    swagger: &'static str,
    info: Info,
    paths: Section<'a>,
    definitions: Section<'a>,
}

#[derive(Serialize)]
pub(super) struct V3<'a> {
    openapi: &'static str,
    info: Info,
    paths: Section<'a>,
    components: Components<'a>,
}

#[derive(Serialize)]
struct Info {
    title: &'static str,
    version: &'static str,
}

#[derive(Serialize)]
struct Components<'a> {
    schemas: Section<'a>,
}

pub(super) fn v2(resources: &[Resource], meta_types: MetaTypes) -> V2<'_> {
    V2 {
        swagger: "2.0",
        info: INFO,
        paths: Section::paths(resources, Dialect::V2),
        definitions: Section::definitions(resources, Dialect::V2, meta_types),
    }
}

pub(super) fn v3(resources: &[Resource]) -> V3<'_> {
    let schemas = Section::definitions(resources, Dialect::V3, MetaTypes::Defined);
    let paths = Section::paths(resources, Dialect::V3);
    V3 { openapi: "3.0.0", info: INFO, paths, components: Components { schemas } }
}

/// An object to which each resource adds members.
struct Section<'a> {
    resources: &'a [Resource],
    dialect: Dialect,
    members_of: fn(&Resource, Dialect) -> Map<String, Value>,
    shared: Map<String, Value>,
}

impl<'a> Section<'a> {
    fn paths(resources: &'a [Resource], dialect: Dialect) -> Self {
        Self { resources, dialect, members_of: paths::of, shared: Map::new() }
    }

    fn definitions(resources: &'a [Resource], dialect: Dialect, meta_types: MetaTypes) -> Self {
        let shared = match meta_types {
            MetaTypes::Defined => definitions::of_meta_types(resources, dialect),
            MetaTypes::Referenced => Map::new(),
        };
        Self { resources, dialect, members_of: definitions::of, shared }
    }
}

impl Serialize for Section<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let own = self.resources.iter().flat_map(|it| (self.members_of)(it, self.dialect));
        serializer.collect_map(own.chain(self.shared.clone()))
    }
}
