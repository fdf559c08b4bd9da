//! What a kind's schema cannot say: when its objects are ready, what they hold, use and dial.

mod ceded_path;
mod expression;
mod network;
mod readiness;
mod uses_at_least;

use std::collections::HashMap;
use std::sync::Arc;

use crisp_api::document::FieldPath;
use serde::de::DeserializeOwned;
use serde_json::json;

pub(crate) use self::ceded_path::{CededPath, ItemSelector};
pub(crate) use self::network::Network;
pub(crate) use self::readiness::Readiness;
pub(crate) use self::uses_at_least::UsesAtLeast;
use crate::annotation::{CEDE, HOLDS_DATA, NETWORK, READINESS, USES_AT_LEAST};
use crate::expansion::CrdRef;
use crate::identity::GroupKind;
use crate::kinds::{self, Kinds};
use crate::manifest::Manifest;
use crate::written::{self, Faults};

/// Those of a kind or of one object. Cloning is cheap. A trait that has a fault is absent.
#[derive(Clone, Debug, Default)]
pub(crate) struct Traits {
    pub(crate) readiness: Option<Arc<Readiness>>,
    /// `None` is undeclared.
    pub(crate) holds_data: Option<bool>,
    pub(crate) uses_at_least: Option<Arc<UsesAtLeast>>,
    pub(crate) network: Option<Arc<Network>>,
    pub(crate) cede: Vec<CededPath>,
}

/// The fields that `CRD` and `CRDRef` share.
pub(crate) struct TraitFields {
    pub(crate) readiness: Option<Readiness>,
    pub(crate) holds_data: Option<bool>,
    pub(crate) uses_at_least: Option<String>,
    pub(crate) network: Option<Network>,
}

impl Traits {
    pub(crate) fn from_spec(fields: TraitFields, faults: &mut Faults) -> Self {
        let TraitFields { readiness, holds_data, uses_at_least, network } = fields;
        let spec = FieldPath::from("spec");
        Self {
            readiness: readiness.and_then(|it| it.checked(&spec.key("readiness"), faults)),
            holds_data,
            uses_at_least: uses_at_least
                .and_then(|source| UsesAtLeast::compile(&source, &spec.key("usesAtLeast"), faults)),
            network: network.and_then(|it| it.checked(&spec.key("network"), faults)),
            cede: Vec::new(),
        }
    }

    pub(crate) fn from_annotations<'a>(
        annotation: impl Fn(&str) -> Option<&'a str>,
        faults: &mut Faults,
    ) -> Self {
        let compile = |source| {
            UsesAtLeast::compile(source, &written::annotation_field(USES_AT_LEAST), faults)
        };
        Self {
            uses_at_least: annotation(USES_AT_LEAST).and_then(compile),
            readiness: structure(READINESS, annotation(READINESS), Readiness::checked, faults),
            holds_data: written::flag(HOLDS_DATA, annotation(HOLDS_DATA), faults),
            network: structure(NETWORK, annotation(NETWORK), Network::checked, faults),
            cede: CededPath::list(annotation(CEDE), faults),
        }
    }

    /// The annotations that state the same.
    pub(crate) fn annotations(&self) -> impl Iterator<Item = (&'static str, String)> {
        let all = [
            (READINESS, self.readiness.as_ref().map(|it| json!(it).to_string())),
            (HOLDS_DATA, self.holds_data.map(|holds| holds.to_string())),
            (USES_AT_LEAST, self.uses_at_least.as_ref().map(|it| it.source().to_owned())),
            (NETWORK, self.network.as_ref().map(|it| json!(it).to_string())),
            (CEDE, (!self.cede.is_empty()).then(|| json!(self.cede).to_string())),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }

    /// Each trait of this one, or else of `weaker`. Ceded paths add up.
    fn or(mut self, weaker: &Self) -> Self {
        self.cede.extend(weaker.cede.iter().cloned());
        Self {
            readiness: self.readiness.or_else(|| weaker.readiness.clone()),
            holds_data: self.holds_data.or(weaker.holds_data),
            uses_at_least: self.uses_at_least.or_else(|| weaker.uses_at_least.clone()),
            network: self.network.or_else(|| weaker.network.clone()),
            cede: self.cede,
        }
    }
}

fn structure<T: DeserializeOwned>(
    name: &str,
    text: Option<&str>,
    checked: fn(T, &FieldPath, &mut Faults) -> Option<Arc<T>>,
    faults: &mut Faults,
) -> Option<Arc<T>> {
    let mut inner = Faults::default();
    let decoded = written::decode(text?.as_bytes(), &mut inner);
    let checked = decoded.and_then(|decoded| checked(decoded, &FieldPath::default(), &mut inner));
    faults.add_within(name, inner);
    checked
}

/// The traits of every kind in use.
#[derive(Debug, Default)]
pub(crate) struct KindTraits(HashMap<GroupKind, Traits>);

impl KindTraits {
    /// A CRDRef wins over the annotations of a CRD or projection, which rank as their schemas do.
    pub(crate) fn gather(refs: &[CrdRef], kinds: &Kinds) -> Self {
        let mut all = Self::default();
        for CrdRef { kind, traits, .. } in refs {
            all.add(&kind.group_kind, traits);
        }
        for kind in kinds.all() {
            // The input's own definition replaces older ones, so a trait that it lacks is gone.
            let definitions = kinds.definitions(kind);
            let own = definitions.iter().position(|it| it.is_whole_and_in_input());
            let annotated = definitions.iter().take(own.map_or(usize::MAX, |index| index + 1));
            let annotated = annotated.map(|it| &it.annotations);
            for annotations in annotated.filter(|annotations| !annotations.is_empty()) {
                let annotation = |name: &str| annotations.get(name).map(String::as_str);
                all.add(kind, &Traits::from_annotations(annotation, &mut Faults::default()));
            }
        }
        all
    }

    fn add(&mut self, kind: &GroupKind, weaker: &Traits) {
        let traits = self.0.entry(kind.clone()).or_default();
        *traits = std::mem::take(traits).or(weaker);
    }

    pub(crate) fn of_kind(&self, kind: &GroupKind) -> Option<&Traits> {
        self.0.get(kind)
    }

    /// The object's own, and else its kind's. It holds data if either says so.
    pub(crate) fn of(&self, object: &Manifest) -> Traits {
        let own = Traits::from_annotations(|name| object.annotation(name), &mut Faults::default());
        if kinds::is_definition(object) {
            // The others describe the kind that it defines.
            return Traits { cede: own.cede, ..Traits::default() };
        }
        let Some(of_kind) = self.of_kind(&object.id().group_kind) else { return own };
        Traits { holds_data: own.holds_data.max(of_kind.holds_data), ..own }.or(of_kind)
    }
}
