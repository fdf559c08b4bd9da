//! What refs and traits promise, held against the finished set.

use std::collections::HashSet;

use crate::annotation::{GROUP, STATEFUL};
use crate::expansion::{Authored, Became};
use crate::fields::items;
use crate::finding::{Check, Finding, Level};
use crate::identity::ObjectId;
use crate::manifest::Manifest;
use crate::secret_sources::OPAQUE;
use crate::set::Set;
use crate::sops::is_masked;
use crate::{kinds, references};

pub(crate) fn undeclared_data(object: &Manifest, set: &Set) -> Option<Finding> {
    let ObjectId { group_kind, namespace, .. } = object.id();
    if set.kinds.is_built_in(group_kind)
        || kinds::is_definition(object)
        || group_kind.group.is_empty()
    {
        return None;
    }
    let namespace = set.get(&ObjectId::new("", "Namespace", "", namespace));
    let stateful =
        [object].into_iter().chain(namespace).find(|it| it.annotation(STATEFUL) == Some("true"))?;
    set.declared.traits.of(object).holds_data.is_none().then(|| {
        let (kind, remedy) = (&group_kind.kind, "set holdsData on its CRD or CRDRef");
        let message = format!(
            "{kind} does not say if it holds data, and {} is stateful; {remedy}",
            stateful.id()
        );
        object.error(Check::HoldsData, "", message)
    })
}

/// Refs whose type is not that of the Secret which the input defines, or has cert-manager make.
pub(crate) fn wrong_types(set: &Set, is_for_apply: bool) -> impl Iterator<Item = Finding> {
    let certificates = set.of_kind("cert-manager.io", "Certificate");
    let issued: HashSet<ObjectId> = certificates.filter_map(references::produced_secret).collect();
    set.declared.secret_refs.iter().filter_map(move |secret| {
        let defined = set.get(&secret.id).map(Manifest::to_value);
        let found = match &defined {
            Some(defined) if is_masked(&defined["type"]) => return None,
            Some(defined) => defined["type"].as_str().filter(|it| !it.is_empty()).unwrap_or(OPAQUE),
            None => issued.contains(&secret.id).then_some("kubernetes.io/tls")?,
        };
        let (expected, declaration) = (&secret.secret_type, &secret.declaration);
        // Only `apply` holds a Secret to the default, and cert-manager keeps the type of one that
        // exists.
        let is_certain =
            defined.is_some() && (is_for_apply || declaration.value()["spec"]["type"].is_string());
        let level = if is_certain { Level::Error } else { Level::Warning };
        (found != expected).then(|| {
            let message = format!(
                "the Secret has the type {found}, \
                and apply would look for {expected}; make the two agree"
            );
            declaration.error(Check::Authoring, "spec.type", message).at_level(level)
        })
    })
}

/// A CRD's `version` or `schema` that the versions of its `definition` or `file` have replaced.
pub(crate) fn replaced_fields(authored: &Authored, set: &Set) -> Vec<Finding> {
    let Authored { declaration, became: Became::Objects(ids), .. } = authored else {
        return Vec::new();
    };
    let crd = ids.first().filter(|_| declaration.is(GROUP, "CRD")).and_then(|id| set.get(id));
    let Some(crd) = crd.map(|it| it.to_value()) else { return Vec::new() };
    let written = declaration.to_value();
    let replaced = [("version", "/name"), ("schema", "/schema/openAPIV3Schema/properties/spec")];
    let replaced = replaced.into_iter().filter(|(field, pointer)| {
        let (value, mut versions) =
            (&written["spec"][field], items(&crd["spec"]["versions"]).iter());
        !value.is_null() && versions.all(|it| it.pointer(pointer) != Some(value))
    });
    let message = "it has no effect, since definition or file gives the versions; drop it";
    replaced
        .map(|(field, _)| declaration.warning(Check::Authoring, format!("spec.{field}"), message))
        .collect()
}
