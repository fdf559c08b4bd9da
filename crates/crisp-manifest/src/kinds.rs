//! What is known of each kind in use: who provides it, in which versions, and with which schemas.

pub(crate) mod built_in;
mod definition;

use std::collections::{BTreeSet, HashMap};

use crisp_projection::Capabilities;
use serde_json::Value;

use self::definition::SchemaFrom;
pub(crate) use self::definition::{Definition, Rules, Source, Version, defined_kind};
use crate::exit::Fatal;
use crate::identity::GroupKind;
use crate::manifest::Manifest;
use crate::references::PROJECTION_GROUP;
use crate::store::Store;

pub(crate) const CRD_GROUP: &str = "apiextensions.k8s.io";
pub(crate) const CRD_KIND: &str = "CustomResourceDefinition";

/// Why a projection with `table` and no `schema` has none offline.
pub(crate) const FROM_TABLE: &str = "its schema comes from a table; run `crisp init --expand FLAGS \
    | crisp vendor crds -f -` with the flags that wrote the projection, less -o and --journal";

/// A kind that is known to exist, without its schema.
#[derive(Clone, Debug)]
pub(crate) struct KindRef {
    pub(crate) group_kind: GroupKind,
    pub(crate) plural: String,
    /// Those that are served.
    pub(crate) versions: Vec<String>,
    pub(crate) namespaced: bool,
}

/// What a cluster provides. It may be only the part that the input uses.
#[derive(Debug, Default)]
pub(crate) struct ClusterKinds {
    /// CRDs and projections, each with its `kind`.
    pub(crate) definitions: Vec<Value>,
    /// From discovery, for kinds that have neither, such as those of another aggregated server.
    pub(crate) discovered: Vec<KindRef>,
}

/// The sources of schemas besides the input and the binary.
pub(crate) struct Surroundings<'a> {
    pub(crate) cluster: Option<&'a ClusterKinds>,
    /// The objects of `--crds`.
    pub(crate) crds: Vec<Manifest>,
    pub(crate) store: Store,
    pub(crate) capabilities: Capabilities,
}

/// Each kind's definitions, the weightiest first.
#[derive(Default)]
pub(crate) struct Kinds(HashMap<GroupKind, Vec<Definition>>);

impl Kinds {
    /// Asks the store and the binary only for the kinds of `objects`.
    pub(crate) fn gather(
        objects: &[Manifest],
        refs: &[KindRef],
        surroundings: &Surroundings,
    ) -> Result<Self, Fatal> {
        let mut kinds = Self::default();
        let cluster = surroundings.cluster;
        kinds.add_written(objects, Source::Input);
        kinds.extend(refs.iter().map(|kind| Definition::of_ref(kind, Source::Input)));
        for value in cluster.iter().flat_map(|cluster| &cluster.definitions) {
            kinds.extend(Definition::of(value, Source::Cluster));
        }
        kinds.add_written(&surroundings.crds, Source::Flag);

        let in_use: BTreeSet<_> = objects.iter().map(|object| &object.id().group_kind).collect();
        for kind in in_use {
            let stored = surroundings.store.versions(&kind.group, &kind.kind);
            kinds.extend(from_store(&stored?));
            kinds.extend(built_in::definition(kind));
            if kind.group == PROJECTION_GROUP && kind.kind == crisp_projection::KIND {
                let crd = crisp_projection::crd(&surroundings.capabilities);
                kinds.extend(Definition::of(&crd, Source::Ours));
            }
        }
        let discovered = cluster.iter().flat_map(|cluster| &cluster.discovered);
        kinds.extend(discovered.map(|kind| Definition::of_ref(kind, Source::Cluster)));
        kinds.lend_schemas(&surroundings.store)?;
        Ok(kinds)
    }

    pub(crate) fn definitions(&self, kind: &GroupKind) -> &[Definition] {
        self.0.get(kind).map_or(&[], Vec::as_slice)
    }

    /// `None` if nothing defines the kind.
    pub(crate) fn is_namespaced(&self, kind: &GroupKind) -> Option<bool> {
        Some(self.definitions(kind).first()?.namespaced)
    }

    pub(crate) fn plural(&self, kind: &GroupKind) -> Option<&str> {
        Some(&self.definitions(kind).first()?.plural)
    }

    pub(crate) fn is_built_in(&self, kind: &GroupKind) -> bool {
        self.definitions(kind).iter().any(|definition| definition.source == Source::BuiltIn)
    }

    /// The weightiest definition of the object's version that has a schema, and where it is from.
    pub(crate) fn schema_of(&self, object: &Manifest) -> Option<(Source, &Version)> {
        let is_it = |version: &&Version| version.name == object.version() && version.has_schema();
        let mut definitions = self.definitions(&object.id().group_kind).iter();
        definitions.find_map(|it| Some((it.source, it.versions.iter().find(is_it)?)))
    }

    pub(crate) fn version_of(&self, object: &Manifest) -> Option<&Version> {
        self.schema_of(object).map(|(_, version)| version)
    }

    /// The schema that `schemaFrom` would take from the CRD `name`.
    /// An empty version means the stored one.
    pub(crate) fn lent_schema(&self, name: &str, version: &str) -> Option<&Value> {
        self.lender(name, version).map(Version::document)
    }

    fn lender(&self, name: &str, version: &str) -> Option<&Version> {
        self.0.values().flatten().find_map(|definition| definition.lend(name, version))
    }

    /// A custom resource as the server would store it, pruned and defaulted.
    /// Any other object is as written.
    pub(crate) fn defaulted(&self, object: &Manifest) -> Value {
        let mut value = object.to_value();
        if let Some(Rules::Custom(schema)) = self.version_of(object).map(Version::rules) {
            _ = schema.prune(&mut value);
            schema.apply_defaults(&mut value);
        }
        value
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &GroupKind> {
        self.0.keys()
    }

    fn add_written(&mut self, objects: &[Manifest], source: Source) {
        let written = objects.iter().filter(|object| is_definition(object));
        self.extend(written.filter_map(|object| Definition::of(&object.to_value(), source)));
    }

    fn extend(&mut self, definitions: impl IntoIterator<Item = Definition>) {
        for definition in definitions {
            self.0.entry(definition.group_kind.clone()).or_default().push(definition);
        }
    }

    /// Resolves each projection's `schemaFrom` among the CRDs at hand, and then in the store.
    fn lend_schemas(&mut self, store: &Store) -> Result<(), Fatal> {
        let mut wants = Vec::new();
        for (kind, definitions) in &self.0 {
            for (at, definition) in definitions.iter().enumerate() {
                let borrowed = definition.versions.iter().map(Version::borrows).enumerate();
                wants.extend(
                    borrowed.filter_map(|(index, from)| Some((kind.clone(), at, index, from?))),
                );
            }
        }
        for (kind, at, index, SchemaFrom { name, version }) in wants {
            if self.lender(&name, &version).is_none() {
                self.extend(from_store(&store.named(&name)?));
            }
            if let Some(schema) = self.lender(&name, &version).map(Version::written) {
                self.0.entry(kind).or_default()[at].versions[index].borrow(schema);
            }
        }
        Ok(())
    }
}

/// Whether the object is a CRD or a projection.
pub(crate) fn is_definition(object: &Manifest) -> bool {
    object.is(CRD_GROUP, CRD_KIND) || object.is(PROJECTION_GROUP, crisp_projection::KIND)
}

/// The store has a file for each version.
fn from_store(stored: &[Value]) -> Option<Definition> {
    let definitions = stored.iter().filter_map(|crd| Definition::of(crd, Source::Store));
    definitions.reduce(|mut all, next| {
        all.versions.extend(next.versions);
        all
    })
}
