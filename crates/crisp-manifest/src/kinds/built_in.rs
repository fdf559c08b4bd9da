//! The built-in kinds of one Kubernetes release, as `scripts/generate-built-in-schemas` packed
//! them.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::LazyLock;

use flate2::read::DeflateDecoder;
use serde::Deserialize;
use serde_json::Value;

use super::{Definition, Source, Version};
use crate::identity::GroupKind;

const PACKED_TYPES: &[u8] = include_bytes!("../../schemas/types.deflate");

#[expect(clippy::expect_used, reason = "the text is compiled in, and the tests read it")]
static INDEX: LazyLock<Index> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../schemas/index.json")).expect("index.json fits")
});

#[derive(Deserialize)]
struct Index {
    release: String,
    kinds: Vec<Entry>,
}

/// One version of a kind.
#[derive(Deserialize)]
pub(crate) struct Entry {
    pub(crate) group: String,
    pub(crate) version: String,
    pub(crate) kind: String,
    pub(crate) plural: String,
    pub(crate) namespaced: bool,
    pub(crate) subresources: Vec<String>,
    start: usize,
    end: usize,
}

/// All the types that a kind reaches.
/// They refer to each other by place, and the kind's own is first.
#[derive(Deserialize)]
pub(crate) struct Types(pub(crate) Vec<Type>);

#[derive(Deserialize)]
pub(crate) struct Type {
    pub(crate) form: Form,
    /// `None` for an object that is a map, or that takes anything.
    pub(crate) fields: Option<BTreeMap<String, usize>>,
    #[serde(default)]
    pub(crate) required: Vec<String>,
    /// Of a list's items, or of a map's values.
    pub(crate) inner: Option<usize>,
    #[serde(default)]
    pub(crate) choices: Vec<String>,
    /// The fields that tell a list's items apart, with their defaults. A set has none.
    pub(crate) keys: Option<BTreeMap<String, Value>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Form {
    Any,
    Array,
    Boolean,
    Bytes,
    Int32,
    Integer,
    IntOrString,
    Metadata,
    Number,
    Object,
    Quantity,
    Selector,
    String,
    Time,
}

/// Such as `1.34`.
pub(crate) fn release() -> &'static str {
    &INDEX.release
}

/// A kind's preferred version comes before its others.
pub(crate) fn entries() -> impl Iterator<Item = &'static Entry> + Clone {
    INDEX.kinds.iter()
}

/// Whether Kubernetes itself has a resource with this plural, in any group.
pub fn is_built_in_resource(plural: &str) -> bool {
    entries().any(|entry| entry.plural == plural)
}

pub(super) fn definition(kind: &GroupKind) -> Option<Definition> {
    let versions = entries().filter(|entry| entry.kind == kind.kind && entry.group == kind.group);
    let first = versions.clone().next()?;
    Some(Definition {
        group_kind: kind.clone(),
        plural: first.plural.clone(),
        namespaced: first.namespaced,
        source: Source::BuiltIn,
        versions: versions.map(Version::built_in).collect(),
        annotations: BTreeMap::new(),
    })
}

impl Entry {
    pub(crate) fn unpack(&self) -> Result<Types, String> {
        let packed = PACKED_TYPES.get(self.start..self.end).ok_or("its index is wrong")?;
        let mut text = Vec::new();
        DeflateDecoder::new(packed).read_to_end(&mut text).map_err(|error| error.to_string())?;
        serde_json::from_slice(&text).map_err(|error| error.to_string())
    }
}
