//! `kind-unknown` and `kind-version`: whether a cluster would serve each object.

use std::collections::{HashMap, HashSet};

use crisp_api::suggest;

use super::Context;
use crate::annotation;
use crate::fields::text;
use crate::finding::{Check, Finding, Level};
use crate::identity::{GroupKind, KUSTOMIZE_GROUP};
use crate::kinds::{Definition, Rules, Source, built_in};
use crate::manifest::Manifest;
use crate::store::Store;

/// What is said of every object of one kind and version.
struct Verdict {
    check: Check,
    level: Level,
    field: &'static str,
    message: String,
}

pub(super) fn check(context: &Context, store: &Store, findings: &mut Vec<Finding>) {
    let api_services = context.set.of_kind("apiregistration.k8s.io", "APIService");
    let aggregated = api_services.map(|service| &service.value()["spec"]);
    let aggregated =
        aggregated.map(|spec| (text(&spec["group"]), text(&spec["version"]))).collect();
    let mut known: Vec<GroupKind> = context.set.kinds.all().cloned().collect();
    known.sort();
    known.extend(built_in::entries().map(|entry| GroupKind::new(&entry.group, &entry.kind)));
    let judge = Judge { context, store, aggregated, known };

    let (mut verdicts, mut warned) = (HashMap::new(), HashSet::new());
    for object in context.set.objects() {
        let kind = &object.id().group_kind;
        let verdicts =
            verdicts.entry((kind, object.version())).or_insert_with(|| judge.verdicts(object));
        for Verdict { check, level, field, message } in verdicts.iter() {
            let is_once_a_kind = match check {
                Check::KindUnknown => *level == Level::Warning,
                _ => *check == Check::Definition,
            };
            if !annotation::ignores(object, &(*field).into(), *check)
                && (!is_once_a_kind || warned.insert((kind, *check)))
            {
                findings.push(object.error(*check, *field, message).at_level(*level));
            }
        }
    }
}

struct Judge<'a> {
    context: &'a Context<'a>,
    store: &'a Store,
    /// The groups and versions of the input's APIServices.
    aggregated: HashSet<(&'a str, &'a str)>,
    /// The kinds that a slip may have been meant for.
    known: Vec<GroupKind>,
}

impl Judge<'_> {
    fn verdicts(&self, object: &Manifest) -> Vec<Verdict> {
        let (kind, version) = (&object.id().group_kind, object.version());
        // SOPS has encrypted the type too.
        if crate::sops::is_masked(&kind.kind.as_str().into()) {
            return Vec::new();
        }
        let definitions = self.context.set.kinds.definitions(kind);
        let mut verdicts = Vec::from_iter(self.unusable_schema(object));
        if let Some(provider) = definitions.iter().find(|it| self.provides(it.source)) {
            let peers = definitions.iter().filter(|it| it.source == provider.source);
            verdicts.extend(unserved(version, peers, Level::Error));
        } else if !self.aggregated.contains(&(kind.group.as_str(), version)) {
            verdicts.extend(self.unprovided(kind, !definitions.is_empty()));
            if !definitions.is_empty() {
                verdicts.extend(unserved(version, definitions.iter(), Level::Warning));
            }
        }
        verdicts
    }

    /// A vendored schema says what a kind is like, and not that it is installed.
    fn provides(&self, source: Source) -> bool {
        match source {
            Source::Input | Source::Cluster | Source::BuiltIn => true,
            Source::Ours => !self.context.is_for_apply(),
            Source::Flag | Source::Store => false,
        }
    }

    fn unprovided(&self, kind: &GroupKind, has_schema: bool) -> Option<Verdict> {
        let context = self.context;
        let must_be_provided = context.is_closed()
            || context.is_for_apply()
            || context.is_for_build_or_apply() && context.set.declared.uses_authoring_kinds;
        let vendor = (!has_schema).then(|| self.store.vendor_command(&kind.group, &kind.kind));
        let (level, remedy) = match vendor.flatten() {
            Some(command) => (Level::Error, format!("CUE alone has its schema, so run: {command}")),
            None if context.is_for_apply() => {
                (Level::Error, "install its CRD, or add that to the input".to_owned())
            }
            None if must_be_provided && has_schema => {
                let remedy =
                    "a schema does not install it, so add its CRD, or a CRDRef, to the input";
                (Level::Error, remedy.to_owned())
            }
            None if must_be_provided => {
                (Level::Error, "add its CRD, or a CRDRef, to the input".to_owned())
            }
            None if has_schema => return None,
            None => {
                let remedy = "to check it, pass its CRD with --crds or run `crisp vendor crds`";
                (Level::Warning, remedy.to_owned())
            }
        };
        let slip =
            if has_schema { None } else { self.nearest(kind).or_else(|| never_custom(kind)) };
        let message = format!("nothing provides {kind}; {}", slip.unwrap_or(remedy));
        Some(Verdict { check: Check::KindUnknown, level, field: "kind", message })
    }

    /// A known kind that differs by a slip in its name or its group, or that has left a built-in
    /// group.
    fn nearest(&self, kind: &GroupKind) -> Option<String> {
        let known = &self.known;
        let siblings = known.iter().filter(|other| other.group == kind.group);
        if let Some(name) = suggest::nearest(&kind.kind, siblings.map(|other| &other.kind)) {
            // Kinds of one family, such as Cache and CacheUser, start alike and are no slips.
            let is_slip = name.len().abs_diff(kind.kind.len()) <= 2;
            return is_slip.then(|| format!("did you mean the kind {name}?"));
        }
        let other = known.iter().filter(|other| other.kind == kind.kind).find(|other| {
            !kind.group.contains('.') || strsim::osa_distance(&other.group, &kind.group) <= 2
        })?;
        Some(match other.group.as_str() {
            "" => "did you mean apiVersion: v1?".to_owned(),
            group => format!("did you mean the group {group}?"),
        })
    }

    /// A definition in the input has a finding of its own.
    fn unusable_schema(&self, object: &Manifest) -> Option<Verdict> {
        let (source, version) = self.context.set.kinds.schema_of(object)?;
        let Rules::Unusable(cause) = version.rules() else { return None };
        let (level, place) = match source {
            Source::Input => return None,
            Source::Flag => (Level::Error, "--crds"),
            Source::Store => (Level::Error, ".crisp/crds"),
            Source::Cluster => (Level::Warning, "the cluster"),
            Source::BuiltIn | Source::Ours => (Level::Error, "this program"),
        };
        let kind = &object.id().group_kind;
        let message = format!("the schema of {kind} in {place} cannot be used: {cause}");
        Some(Verdict { check: Check::Definition, level, field: "kind", message })
    }
}

/// The remedy for a kind that no CRD can supply.
fn never_custom(kind: &GroupKind) -> Option<String> {
    if kind.group == KUSTOMIZE_GROUP {
        return Some("pipe in the output of `kustomize build`".to_owned());
    }
    let is_built_in =
        !kind.group.contains('.') || built_in::entries().any(|it| it.group == kind.group);
    is_built_in.then(|| {
        format!("Kubernetes {} has no such kind; it may have been removed", built_in::release())
    })
}

fn unserved<'a>(
    version: &str,
    definitions: impl Iterator<Item = &'a Definition>,
    level: Level,
) -> Option<Verdict> {
    let (mut served, mut judge) = (Vec::new(), String::new());
    for definition in definitions {
        for candidate in definition.versions.iter().filter(|candidate| candidate.served) {
            if !served.contains(&candidate.name.as_str()) {
                served.push(&candidate.name);
            }
        }
        judge = match definition.source {
            Source::BuiltIn => format!(" (as of Kubernetes {})", built_in::release()),
            Source::Flag | Source::Store => " (by the schemas at hand)".to_owned(),
            _ => String::new(),
        };
    }
    let fault = match version {
        _ if served.contains(&version) => return None,
        "" => "the version is missing".to_owned(),
        _ => format!("{version} is not served"),
    };
    let remedy = match served.as_slice() {
        [] => "no version is served".to_owned(),
        _ => format!("use {}", served.join(" or ")),
    };
    let message = format!("{fault}; {remedy}{judge}");
    Some(Verdict { check: Check::KindVersion, level, field: "apiVersion", message })
}
