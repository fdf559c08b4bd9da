//! `SecretUse`: wires a Secret into a workload. Its keys are then checked as any reference's are.

use std::collections::{BTreeMap, HashMap, HashSet};

use crisp_api::document::{FieldPath, Segment};
use crisp_api::{names, suggest};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Expansion, Meaning, check_secret_key};
use crate::fields::{field, items, text};
use crate::identity::ObjectId;
use crate::manifest::Manifest;
use crate::workload::PodTemplate;
use crate::written::Faults;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct SecretUse {
    secret: String,
    workload: String,
    containers: Option<Vec<String>>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    #[serde(default)]
    env_from: bool,
    volume: Option<Volume>,
    #[serde(default)]
    requires: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Volume {
    name: String,
    mount_path: Option<String>,
}

pub(super) fn expand(author: &Manifest, faults: &mut Faults) -> Option<Expansion> {
    let mut spec: SecretUse = super::spec(author, faults)?;
    if spec.env.is_empty() && !spec.env_from && spec.volume.is_none() {
        faults.add("spec", "it wires nothing; give env, envFrom or volume");
    }
    // A template that gives no item leaves `null`.
    if author.value()["spec"].get("containers").is_some_and(|written| items(written).is_empty()) {
        faults.add("spec.containers", "give at least one name, or drop the field to mean all");
    }
    if let Some(Volume { name, mount_path }) = &spec.volume {
        for fault in names::dns_label(name) {
            faults.add("spec.volume.name", format!("{name:?} cannot name a volume: {fault}"));
        }
        if mount_path.as_deref() == Some("") {
            faults.add("spec.volume.mountPath", "give a path, or drop the field to mount nothing");
        }
    }
    for (variable, key) in &spec.env {
        let field = FieldPath::from("spec.env").key(variable);
        check_secret_key(key, &field, faults);
        if variable.is_empty() || variable.chars().any(|c| c == '=' || !matches!(c, ' '..='~')) {
            faults
                .add(field, format!("{variable:?} cannot name a variable; use ASCII, without '='"));
        }
    }
    let requires = std::mem::take(&mut spec.requires);
    Some(Expansion { meaning: Meaning::SecretUse(spec), requires })
}

/// The workloads of the input, as SecretUses change them.
pub(crate) struct Workloads<'a> {
    objects: &'a mut [Manifest],
    /// By namespace and name.
    places: HashMap<(String, String), Vec<usize>>,
    drafts: BTreeMap<usize, Draft>,
}

/// One workload, read and written once however many Secrets it gets.
struct Draft {
    value: Value,
    /// For each list and field of its items, the values that are in use.
    taken: HashMap<(FieldPath, &'static str), HashSet<String>>,
}

/// An item for a list of the pod's spec or of a container.
struct Addition {
    list: &'static str,
    item: Value,
    /// The field that no other item may share, and what a message calls it.
    unique: Option<(&'static str, &'static str)>,
    /// The field of the SecretUse that asks for it.
    written: FieldPath,
}

impl<'a> Workloads<'a> {
    pub(crate) fn new(objects: &'a mut [Manifest]) -> Self {
        let mut places = HashMap::<_, Vec<usize>>::new();
        for (at, object) in
            objects.iter().enumerate().filter(|(_, it)| PodTemplate::keys(it).is_some())
        {
            let ObjectId { namespace, name, .. } = object.id();
            places.entry((namespace.clone(), name.clone())).or_default().push(at);
        }
        Self { objects, places, drafts: BTreeMap::new() }
    }

    /// Gives the workload that it changed.
    pub(crate) fn wire(
        &mut self,
        author: &Manifest,
        wanted: &SecretUse,
        faults: &mut Faults,
    ) -> Option<ObjectId> {
        let namespace = &author.id().namespace;
        let Some((kind, name)) =
            wanted.workload.split_once('/').filter(|(_, it)| !it.contains('/'))
        else {
            faults.add("spec.workload", "write Kind/name, such as Deployment/web");
            return None;
        };
        let mut places =
            self.places.get(&(namespace.clone(), name.to_owned())).into_iter().flatten();
        let Some(&at) = places.find(|at| self.objects[**at].id().group_kind.is_selected_by(kind))
        else {
            let remedy = "name a kind with a pod template, in this namespace";
            faults.add(
                "spec.workload",
                format!("no workload {kind}/{namespace}/{name} in the input; {remedy}"),
            );
            return None;
        };
        let workload = &mut self.objects[at];
        let start = || Draft { value: workload.to_value(), taken: HashMap::new() };
        let draft = self.drafts.entry(at).or_insert_with(start);
        let pod = PodTemplate::at(PodTemplate::keys(workload)?, &draft.value);
        let (spec, containers) = (pod.path.key("spec"), wanted.containers(&pod, faults));
        let of_containers =
            containers.iter().flat_map(|it| wanted.for_container().map(move |item| (it, item)));
        for (holder, addition) in
            wanted.for_pod().map(|item| (&spec, item)).into_iter().chain(of_containers)
        {
            let written = addition.written.clone();
            match draft.append(holder, addition) {
                Ok(field) => workload.redirect(field, author, written),
                Err(cause) => faults.add(written, format!("{} {cause}", workload.id())),
            }
        }
        Some(workload.id().clone())
    }

    pub(crate) fn finish(self) {
        for (at, draft) in self.drafts {
            self.objects[at].edit(|value| *value = draft.value);
        }
    }
}

impl SecretUse {
    pub(crate) fn secret(&self) -> &str {
        &self.secret
    }

    /// The paths of the chosen containers. A name may be an init container's.
    fn containers(&self, pod: &PodTemplate, faults: &mut Faults) -> Vec<FieldPath> {
        let Some(wanted) = &self.containers else {
            let list = pod.path.key("spec").key("containers");
            let count = items(&pod.spec["containers"]).len();
            if count == 0 {
                faults.add("spec.workload", format!("{} has no containers", self.workload));
            }
            return (0..count).map(|index| list.index(index)).collect();
        };
        let (paths, names): (Vec<_>, Vec<_>) =
            pod.containers().map(|(path, it)| (path, text(&it["name"]))).unzip();
        for (index, name) in
            wanted.iter().enumerate().filter(|(_, name)| !names.contains(&name.as_str()))
        {
            let message = format!(
                "{} has no container {name:?}; {}",
                self.workload,
                suggest::remedy(name, &names)
            );
            faults.add(FieldPath::from("spec.containers").index(index), message);
        }
        let chosen =
            paths.into_iter().zip(names).filter(|(_, name)| wanted.iter().any(|it| it == name));
        chosen.map(|(path, _)| path).collect()
    }

    fn for_pod(&self) -> Option<Addition> {
        self.volume.as_ref().map(|volume| Addition {
            list: "volumes",
            item: json!({"name": volume.name, "secret": {"secretName": self.secret}}),
            unique: Some(("name", "a volume")),
            written: "spec.volume.name".into(),
        })
    }

    fn for_container(&self) -> impl Iterator<Item = Addition> {
        let variables = self.env.iter().map(|(variable, key)| Addition {
            list: "env",
            item: json!({
                "name": variable,
                "valueFrom": {"secretKeyRef": {"name": self.secret, "key": key}},
            }),
            unique: Some(("name", "a variable")),
            written: FieldPath::from("spec.env").key(variable),
        });
        let whole = self.env_from.then(|| Addition {
            list: "envFrom",
            item: json!({"secretRef": {"name": self.secret}}),
            unique: None,
            written: "spec.envFrom".into(),
        });
        let mount = self.volume.iter().filter(|it| it.mount_path.is_some()).map(|volume| Addition {
            list: "volumeMounts",
            item: json!({"name": volume.name, "mountPath": volume.mount_path, "readOnly": true}),
            unique: Some(("mountPath", "a mount at")),
            written: "spec.volume.mountPath".into(),
        });
        variables.chain(whole).chain(mount)
    }
}

impl Draft {
    /// Gives the new item's path. An error follows the workload's name.
    fn append(&mut self, holder: &FieldPath, addition: Addition) -> Result<FieldPath, String> {
        let path = holder.key(addition.list);
        let list =
            list_at(&mut self.value, &path).ok_or_else(|| format!("has no list at {path}"))?;
        if let Some((key, noun)) = addition.unique {
            let in_use = || list.iter().map(|item| text(&item[key]).to_owned()).collect();
            let name = text(&addition.item[key]);
            if !self.taken.entry((path.clone(), key)).or_insert_with(in_use).insert(name.to_owned())
            {
                return Err(format!(
                    "already has {noun} {name:?} in {path}; change or remove one of the two"
                ));
            }
        }
        list.push(addition.item);
        Ok(path.index(list.len() - 1))
    }
}

/// It is made if it is absent.
fn list_at<'a>(object: &'a mut Value, path: &FieldPath) -> Option<&'a mut Vec<Value>> {
    let list = path.segments().iter().try_fold(object, |value, segment| match segment {
        Segment::Key(key) => field(value, key),
        Segment::Index(index) => value.get_mut(index),
    })?;
    if list.is_null() {
        *list = json!([]);
    }
    list.as_array_mut()
}
