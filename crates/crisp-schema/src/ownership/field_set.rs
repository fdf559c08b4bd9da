//! Sets of paths to fields, and their FieldsV1 form.

use std::collections::BTreeMap;

use crisp_api::json;
use serde_json::{Map, Value};

use super::step::{Numbers, Step, Unreadable};

/// FieldsV1 starts five levels into an object, which must stay shallow enough to be read again.
const LONGEST_STORED_PATH: usize = json::MAX_DEPTH - 5;

/// A tree of paths. No child is empty, so equal sets are equal trees.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct FieldSet {
    /// Whether the path to here is in the set, which says nothing of the paths below.
    pub(super) member: bool,
    children: BTreeMap<Step, FieldSet>,
}

impl FieldSet {
    /// The set of the empty path.
    pub(super) fn here() -> Self {
        Self { member: true, children: BTreeMap::new() }
    }

    /// The set of one path of field names.
    pub(super) fn of_path(path: &[impl AsRef<str>]) -> Self {
        path.iter().rev().fold(Self::here(), |below, name| Self {
            member: false,
            children: BTreeMap::from([(Step::field(name.as_ref()), below)]),
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.member && !self.has_children()
    }

    pub(super) fn has_children(&self) -> bool {
        !self.children.is_empty()
    }

    pub(super) fn child(&self, step: &Step) -> Option<&Self> {
        self.children.get(step)
    }

    /// Adds `paths` below a step, which is made only if there are any.
    pub(super) fn add_below(&mut self, step: impl FnOnce() -> Step, paths: Self) {
        if !paths.is_empty() {
            self.children.entry(step()).or_default().add(paths);
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.member |= other.member;
        if self.children.is_empty() {
            self.children = other.children;
            return;
        }
        for (step, paths) in other.children {
            self.children.entry(step).or_default().add(paths);
        }
    }

    pub(super) fn subtract(&mut self, other: &Self) {
        self.member &= !other.member;
        if other.has_children() {
            self.edit_children(|step, child| {
                if let Some(paths) = other.child(step) {
                    child.subtract(paths);
                }
            });
        }
    }

    pub(super) fn intersection(&self, other: &Self) -> Self {
        let mut both = Self { member: self.member && other.member, ..Self::default() };
        for (step, child) in &self.children {
            if let Some(paths) = other.child(step) {
                both.add_below(|| step.clone(), child.intersection(paths));
            }
        }
        both
    }

    /// Removes a field with everything below it.
    pub(super) fn remove_field(&mut self, name: &str) {
        self.children.remove(&Step::field(name));
    }

    pub(super) fn edit_children(&mut self, mut edit: impl FnMut(&Step, &mut Self)) {
        self.children.retain(|step, child| {
            edit(step, child);
            !child.is_empty()
        });
    }

    /// The paths as messages spell and order them: at each level, those that end there come first.
    pub(super) fn paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        self.list_paths("", &mut paths);
        paths
    }

    fn list_paths(&self, prefix: &str, paths: &mut Vec<String>) {
        // Every path below repeats it.
        const MAX_PREFIX_BYTES: usize = 512;
        let prefix = &prefix[..prefix.floor_char_boundary(MAX_PREFIX_BYTES)];
        let mut children: Vec<_> =
            self.children.iter().map(|(step, child)| (step.meaning(), child)).collect();
        children.sort_by(|left, right| left.0.order(&right.0));
        let children: Vec<_> = children
            .into_iter()
            .map(|(step, child)| ([prefix, &step.text(Numbers::AsStored)].concat(), child))
            .collect();
        paths.extend(
            children.iter().filter(|(_, child)| child.member).map(|(path, _)| path.clone()),
        );
        for (path, child) in children {
            child.list_paths(&path, paths);
        }
    }

    pub(super) fn from_fields_v1(fields: &Value) -> Result<Self, Unreadable> {
        Ok(Self { member: false, ..Self::read(fields)? })
    }

    fn read(fields: &Value) -> Result<Self, Unreadable> {
        let mut set = Self::default();
        match fields {
            Value::Null => {}
            Value::Object(fields) => {
                for (key, below) in fields {
                    if key == "." {
                        set.member = true;
                    } else if let Some(step) = Step::parse(key)? {
                        set.add_below(|| step, Self::read(below)?);
                    }
                }
            }
            _ => return Err(Unreadable),
        }
        set.member |= !set.has_children();
        Ok(set)
    }

    /// Replaces each path that is too long to store with as much of its start as can be.
    pub(super) fn shorten(&mut self) {
        self.cut_after(LONGEST_STORED_PATH);
    }

    fn cut_after(&mut self, steps: usize) {
        match steps.checked_sub(1) {
            Some(rest) => self.children.values_mut().for_each(|child| child.cut_after(rest)),
            None => *self = Self::here(),
        }
    }

    pub(super) fn to_fields_v1(&self) -> Value {
        let mut fields = Map::new();
        if self.member && self.has_children() {
            fields.insert(".".to_owned(), Value::Object(Map::new()));
        }
        for (step, child) in &self.children {
            fields.insert(step.as_str().to_owned(), child.to_fields_v1());
        }
        Value::Object(fields)
    }
}
