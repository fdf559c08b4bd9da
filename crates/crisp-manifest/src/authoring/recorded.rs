//! Refs as annotations of their dependants, which is how they survive `build`.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::VERSION;
use crate::annotation::{CLASSIFICATION, CRD_REFS, GROUP, IGNORE, SECRET_REFS};
use crate::finding::Finding;
use crate::manifest::Manifest;
use crate::written::{self, Faults, annotation_field};

/// One item of the list that such an annotation holds.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    pub(crate) name: String,
    /// By default the dependant's.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) namespace: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    annotations: BTreeMap<String, String>,
    spec: Value,
}

impl Record {
    /// It keeps the annotations that bear on a ref's findings.
    pub(crate) fn of(declaration: &Manifest, spec: Value) -> Self {
        let kept = |name: &str| Some((name.to_owned(), declaration.annotation(name)?.to_owned()));
        let annotations = [IGNORE, CLASSIFICATION].into_iter().filter_map(kept).collect();
        let id = declaration.id();
        Self { name: id.name.clone(), namespace: id.namespace.clone(), annotations, spec }
    }
}

/// The SecretRefs and CRDRefs that `objects` record, each once.
pub(crate) fn restore(objects: &[Manifest], findings: &mut Vec<Finding>) -> Vec<Manifest> {
    let (mut restored, mut seen) = (Vec::new(), HashSet::new());
    for (name, kind) in [(SECRET_REFS, "SecretRef"), (CRD_REFS, "CRDRef")] {
        for holder in objects {
            let Some(text) = holder.annotation(name) else { continue };
            if !seen.insert((kind, holder.id().namespace.clone(), text.to_owned())) {
                continue;
            }
            let (mut faults, mut inner) = (Faults::default(), Faults::default());
            let records: Option<Vec<Record>> = written::decode(text.as_bytes(), &mut inner);
            faults.add_within(name, inner);
            findings.extend(faults.findings(holder));
            for record in records.into_iter().flatten() {
                let mut declaration = holder.derive(&json!({
                    "apiVersion": format!("{GROUP}/{VERSION}"),
                    "kind": kind,
                    "metadata": {
                        "name": record.name,
                        "namespace": record.namespace,
                        "annotations": record.annotations,
                    },
                    "spec": record.spec,
                }));
                declaration.redirect("", holder, annotation_field(name));
                restored.push(declaration);
            }
        }
    }
    let mut seen = HashSet::new();
    restored.retain(|it| {
        let namespace = if it.id().group_kind.kind == "CRDRef" { "" } else { &it.id().namespace };
        seen.insert((namespace.to_owned(), it.json().to_owned()))
    });
    restored
}
