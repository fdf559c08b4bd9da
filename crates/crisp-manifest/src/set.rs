//! All the objects of a run, expanded, with what is known of their kinds.

use std::collections::HashMap;

use crate::authoring;
use crate::expansion::Declared;
use crate::fields::text;
use crate::identity::{GroupKind, ObjectId};
use crate::kinds::Kinds;
use crate::manifest::Manifest;

pub(crate) struct Set {
    objects: Vec<Manifest>,
    /// Places in `objects`, by kind and then by namespace and name.
    index: HashMap<GroupKind, OfKind>,
    pub(crate) declared: Declared,
    pub(crate) kinds: Kinds,
}

#[derive(Default)]
struct OfKind {
    in_order: Vec<usize>,
    by_name: Vec<usize>,
}

impl Set {
    pub(crate) fn new(objects: Vec<Manifest>, declared: Declared, kinds: Kinds) -> Self {
        let mut index = HashMap::<GroupKind, OfKind>::new();
        for (at, object) in objects.iter().enumerate() {
            let kind = &object.id().group_kind;
            match index.get_mut(kind) {
                Some(of_kind) => of_kind.in_order.push(at),
                None => index.entry(kind.clone()).or_default().in_order.push(at),
            }
        }
        for OfKind { in_order, by_name } in index.values_mut() {
            by_name.clone_from(in_order);
            by_name.sort_by_key(|at| name(objects[*at].id()));
        }
        Self { objects, index, declared, kinds }
    }

    /// In the order of the input.
    pub(crate) fn objects(&self) -> &[Manifest] {
        &self.objects
    }

    pub(crate) fn of_kind(&self, group: &str, kind: &str) -> impl Iterator<Item = &Manifest> {
        let of_kind = self.index.get(&GroupKind::new(group, kind));
        of_kind.into_iter().flat_map(|of_kind| &of_kind.in_order).map(|at| &self.objects[*at])
    }

    /// Where the object's copies are in [`Self::objects`], in order. Mostly there is one, or none.
    pub(crate) fn positions(&self, id: &ObjectId) -> &[usize] {
        let Some(OfKind { by_name, .. }) = self.index.get(&id.group_kind) else { return &[] };
        let start = by_name.partition_point(|at| name(self.objects[*at].id()) < name(id));
        let count = by_name[start..].partition_point(|at| self.objects[*at].id() == id);
        &by_name[start..start + count]
    }

    pub(crate) fn copies(&self, id: &ObjectId) -> impl Iterator<Item = &Manifest> {
        self.positions(id).iter().map(|at| &self.objects[*at])
    }

    /// Nothing tells its kind's scope, and it has a namespace only because `-n` stood in.
    pub(crate) fn may_be_cluster_scoped(&self, object: &Manifest) -> bool {
        self.kinds.is_namespaced(&object.id().group_kind).is_none()
            && !authoring::is_authored(object)
            && text(&object.to_value()["metadata"]["namespace"]).is_empty()
    }

    /// The first copy.
    pub(crate) fn get(&self, id: &ObjectId) -> Option<&Manifest> {
        self.positions(id).first().map(|at| &self.objects[*at])
    }
}

fn name(id: &ObjectId) -> (&str, &str) {
    (&id.namespace, &id.name)
}
