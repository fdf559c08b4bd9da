//! What is put in order, by number: the set's objects, its SecretRefs, its CRDRefs, and then what
//! is added.

use std::collections::{HashMap, HashSet};

use super::Item;
use crate::expansion::SecretRef;
use crate::identity::ObjectId;
use crate::manifest::Manifest;
use crate::set::Set;

pub(super) struct Nodes<'a> {
    items: Vec<Item<'a>>,
    /// For a reflected Secret in a namespace that uses it, the node of its SecretRef.
    sources: HashMap<usize, usize>,
    mirrored: HashSet<usize>,
}

pub(super) fn of_secret_ref(set: &Set, index: usize) -> usize {
    set.objects().len() + index
}

pub(super) fn of_crd_ref(set: &Set, index: usize) -> usize {
    of_secret_ref(set, set.declared.secret_refs.len()) + index
}

impl<'a> Nodes<'a> {
    pub(super) fn of(set: &'a Set) -> Self {
        let secrets = set.declared.secret_refs.iter().map(|it| Item::SecretRef(it.id.clone(), it));
        let kinds = set.declared.crd_refs.iter().map(Item::CrdRef);
        let items = set.objects().iter().map(Item::Object).chain(secrets).chain(kinds).collect();
        Self { items, sources: HashMap::new(), mirrored: HashSet::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    pub(super) fn item(&self, node: usize) -> &Item<'a> {
        &self.items[node]
    }

    /// The object, or the ref as it was written.
    pub(super) fn manifest(&self, node: usize) -> Option<&'a Manifest> {
        match self.items[node] {
            Item::Object(object) => Some(object),
            Item::SecretRef(_, secret) => Some(&secret.declaration),
            Item::CrdRef(crd) => Some(&crd.declaration),
            Item::Barrier => None,
        }
    }

    pub(super) fn add_barrier(&mut self) -> usize {
        self.items.push(Item::Barrier);
        self.items.len() - 1
    }

    pub(super) fn add_mirror(
        &mut self,
        id: ObjectId,
        secret: &'a SecretRef,
        source: usize,
    ) -> usize {
        self.sources.insert(self.items.len(), source);
        self.mirrored.insert(source);
        self.items.push(Item::SecretRef(id, secret));
        self.items.len() - 1
    }

    pub(super) fn is_mirrored(&self, node: usize) -> bool {
        self.mirrored.contains(&node)
    }

    /// If the node is a ref or a mirror of one, that ref.
    pub(super) fn declared_ref(&self, node: usize) -> Option<usize> {
        let is_ref = matches!(self.items[node], Item::SecretRef(..) | Item::CrdRef(_));
        is_ref.then(|| *self.sources.get(&node).unwrap_or(&node))
    }
}
