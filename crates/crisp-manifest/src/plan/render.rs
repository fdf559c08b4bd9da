//! An object as it is printed and applied: with its namespace, and with what was declared about it.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::requirements::{Name, Requirement};
use super::{Item, Plan, Step};
use crate::annotation::{CRD_REFS, HOLDS_DATA, READINESS, REQUIRES, SECRET_REFS};
use crate::authoring::annotate;
use crate::authoring::recorded::Record;
use crate::fields::field;
use crate::identity::ObjectId;
use crate::manifest::Manifest;
use crate::written::{self, Faults};

/// `kubectl get -o yaml` leaves these in. A server refuses them, or takes them for preconditions.
const SERVER_METADATA: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

/// Tells the objects that will be missing from the output, so that no annotation requires them.
type IsLeftOut<'f> = &'f dyn Fn(&Manifest) -> bool;

impl Plan<'_> {
    /// `None` if the step is no object. What SOPS encrypted is for [`crate::sealed`] to fill in.
    pub(crate) fn render(&self, step: &Step) -> Option<Value> {
        self.render_without(step, &|_| false)
    }

    pub(crate) fn render_without(&self, step: &Step, is_left_out: IsLeftOut) -> Option<Value> {
        let Item::Object(object) = step.item else { return None };
        let mut value = object.to_value();
        remove_server_fields(&mut value);
        self.place(object.id(), &mut value);
        self.stamp(object, &mut value);

        let requires = self.spellings(step.node, false, is_left_out);
        if requires != written::list(REQUIRES, object.annotation(REQUIRES), &mut Faults::default())
        {
            annotate(&mut value, REQUIRES, json!(requires).to_string());
        }
        let refs = self.refs_of([step.node]);
        for (name, of_secrets) in [(SECRET_REFS, true), (CRD_REFS, false)] {
            let refs = refs
                .iter()
                .filter(|it| matches!(self.nodes.item(**it), Item::SecretRef(..)) == of_secrets);
            let mut records: Vec<Record> =
                refs.filter_map(|it| self.record(*it, is_left_out)).collect();
            records.sort_by(|left, right| {
                (&left.namespace, &left.name).cmp(&(&right.namespace, &right.name))
            });
            if !records.is_empty() {
                annotate(&mut value, name, json!(records).to_string());
            }
        }
        Some(value)
    }

    /// The refs that no object of the output depends on, and that it therefore cannot record.
    pub(crate) fn unrecorded_refs(
        &self,
        is_left_out: IsLeftOut,
    ) -> impl Iterator<Item = &Manifest> {
        let objects = self.set.objects().iter().enumerate();
        let recorded =
            self.refs_of(objects.filter(|(_, it)| !is_left_out(it)).map(|(node, _)| node));
        let refs =
            (0..self.nodes.len()).filter(|node| self.nodes.declared_ref(*node) == Some(*node));
        refs.filter(move |node| !recorded.contains(node))
            .filter_map(|node| self.nodes.manifest(node))
    }

    fn place(&self, id: &ObjectId, object: &mut Value) {
        let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else {
            return;
        };
        if id.namespace.is_empty() {
            metadata.remove("namespace");
        } else if id.namespace != "default"
            || self.set.kinds.is_namespaced(&id.group_kind).is_some()
        {
            // With an unknown scope, a namespace that the server ignores does less harm than a lost
            // one.
            metadata.insert("namespace".to_owned(), id.namespace.as_str().into());
        }
    }

    fn stamp(&self, object: &Manifest, value: &mut Value) {
        let traits = &self.set.declared.traits;
        let Some(of_kind) = traits.of_kind(&object.id().group_kind) else { return };
        if let (Some(readiness), None) = (&of_kind.readiness, object.annotation(READINESS)) {
            annotate(value, READINESS, json!(readiness).to_string());
        }
        if let Some(holds_data) = traits.of(object).holds_data {
            annotate(value, HOLDS_DATA, holds_data.to_string());
        }
    }

    /// The refs that the nodes depend on, directly or through other refs.
    fn refs_of(&self, nodes: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let (mut found, mut stack) = (BTreeSet::new(), Vec::from_iter(nodes));
        while let Some(node) = stack.pop() {
            stack
                .extend(self.refs.get(&node).into_iter().flatten().filter(|it| found.insert(**it)));
        }
        found
    }

    fn record(&self, node: usize, is_left_out: IsLeftOut) -> Option<Record> {
        let declaration = self.nodes.manifest(node)?;
        let mut spec = declaration.value()["spec"].clone();
        for (name, of_installers) in [("requires", false), ("installedBy", true)] {
            let names = self.spellings(node, of_installers, is_left_out);
            spec.as_object_mut()?.remove(name);
            if !names.is_empty() {
                *field(&mut spec, name)? = names.into();
            }
        }
        Some(Record::of(declaration, spec))
    }

    /// The node's requirements, in words that find the same in the output, where authoring kinds
    /// are gone.
    fn spellings(&self, node: usize, of_installers: bool, is_left_out: IsLeftOut) -> Vec<String> {
        let home = self.nodes.manifest(node).map_or("", |it| &it.id().namespace);
        let mut spellings = Vec::new();
        let own = self.requirements.of_node(node).filter(|it| it.is_installer == of_installers);
        for Requirement { written, targets, .. } in own {
            let (Some(name), Some(targets)) = (Name::parse(written), targets) else {
                spellings.push(written.clone());
                continue;
            };
            let targets = targets.iter().filter_map(|target| self.nodes.manifest(*target));
            spellings.extend(targets.filter(|target| !is_left_out(target)).map(|target| {
                let id = target.id();
                let is_placed = name.namespace.is_some()
                    || ["", home].contains(&id.namespace.as_str())
                    || self.set.may_be_cluster_scoped(target);
                if is_placed && id.name == name.name && id.group_kind.is_selected_by(name.kind) {
                    written.clone()
                } else {
                    format!("{}/{}", id.group_kind, id.qualified_name())
                }
            }));
        }
        let mut seen = HashSet::new();
        spellings.retain(|spelling| seen.insert(spelling.clone()));
        spellings
    }
}

/// Only an export loses its `status`: in a kind with no such subresource, a written one may be
/// meant.
fn remove_server_fields(object: &mut Value) {
    let is_export = ["uid", "resourceVersion"].iter().any(|it| object["metadata"][it].is_string());
    let Some(fields) = object.as_object_mut() else { return };
    if is_export {
        fields.remove("status");
    }
    if let Some(Value::Object(metadata)) = fields.get_mut("metadata") {
        metadata.retain(|field, _| !SERVER_METADATA.contains(&field.as_str()));
    }
}
