//! What a role is for, and the RBAC rules that this takes.

use std::collections::{BTreeMap, BTreeSet};

use crisp_api::document::FieldPath;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::written::{Faults, OneOrMany, TextOr};

const TARGET_FORM: &str = "write resource[.group][/subresource], such as deployments.apps/scale";

type Targets = OneOrMany<TextOr<NamedTarget>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Intent {
    watch: Option<Targets>,
    reconcile: Option<Targets>,
    finalize: Option<Targets>,
    watch_and_finalize: Option<Targets>,
    own: Option<Targets>,
    read_write: Option<Targets>,
    full: Option<Targets>,
    emit: Option<Targets>,
    allow: Option<Allow>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Allow {
    verbs: Vec<String>,
    targets: Targets,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NamedTarget {
    resource: String,
    #[serde(default, deserialize_with = "null_as_empty")]
    names: Option<Vec<String>>,
}

/// A template that gives no item leaves `null`, which must not mean all.
fn null_as_empty<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    Option::deserialize(from).map(|list| Some(list.unwrap_or_default()))
}

/// Verbs on a target, and on one of its subresources.
struct Grant<'a> {
    verbs: Vec<&'a str>,
    subresource: Option<(&'a str, &'a [&'a str])>,
}

impl Intent {
    /// Each with the field that holds its targets.
    fn grants(&self) -> Vec<(&str, &Targets, Grant<'_>)> {
        let status = Some(("status", &["patch", "update"][..]));
        let finalizers = Some(("finalizers", &["update"][..]));
        let table = [
            ("watch", &self.watch, "get list watch", None),
            ("reconcile", &self.reconcile, "get list watch patch update", status),
            ("finalize", &self.finalize, "", finalizers),
            ("watchAndFinalize", &self.watch_and_finalize, "get list watch", finalizers),
            ("own", &self.own, "get list watch create delete", None),
            ("readWrite", &self.read_write, "get list watch create update delete", None),
            ("full", &self.full, "get list watch create update delete patch", None),
            ("emit", &self.emit, "create patch", None),
        ];
        let fixed = table.into_iter().filter_map(|(field, targets, verbs, subresource)| {
            let verbs = verbs.split_whitespace().collect();
            Some((field, targets.as_ref()?, Grant { verbs, subresource }))
        });
        let allowed = self.allow.iter().map(|Allow { verbs, targets }| {
            let verbs = verbs.iter().map(String::as_str).collect();
            ("allow.targets", targets, Grant { verbs, subresource: None })
        });
        fixed.chain(allowed).collect()
    }
}

/// What rules must have in common to be one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Shared<'a> {
    group: &'a str,
    verbs: BTreeSet<&'a str>,
    names: BTreeSet<&'a str>,
}

/// The rules of one role. Each resource keeps the field that first asked for it.
#[derive(Default)]
pub(super) struct Rules<'a>(BTreeMap<Shared<'a>, BTreeMap<String, FieldPath>>);

impl<'a> Rules<'a> {
    pub(super) fn add(&mut self, intent: &'a Intent, field: &FieldPath, faults: &mut Faults) {
        let grants = intent.grants();
        if grants.is_empty() {
            faults.add(field, "give an intent and its targets, such as watch: pods");
        }
        if intent.allow.as_ref().is_some_and(|allow| allow.verbs.is_empty()) {
            faults.add(field.key("allow").key("verbs"), "give at least one verb");
        }
        for (name, targets, grant) in grants {
            let field = name.split('.').fold(field.clone(), |field, key| field.key(key));
            if targets.as_slice().is_empty() {
                faults.add(&field, "give at least one target");
            }
            for (field, target) in targets.entries(field) {
                if let Err(message) = self.grant(&grant, target, &field) {
                    faults.add(field, message);
                }
            }
        }
    }

    fn grant(
        &mut self,
        grant: &Grant<'a>,
        target: &'a TextOr<NamedTarget>,
        field: &FieldPath,
    ) -> Result<(), String> {
        let (written, names) = match target {
            TextOr::Text(resource) => (resource, None),
            TextOr::Object(NamedTarget { resource, names }) => (resource, names.as_ref()),
        };
        if names.is_some_and(Vec::is_empty) {
            return Err(
                "an empty list of names would mean all; give a name, or drop names".to_owned()
            );
        }
        let (resource, group, subresource) =
            parse(written).ok_or_else(|| format!("{written:?} is not a target; {TARGET_FORM}"))?;
        if let Some(((added, _), _)) = grant.subresource.zip(subresource) {
            return Err(format!(
                "this intent adds /{added} itself; name the resource alone, or use allow"
            ));
        }
        let added = grant.subresource.map(|(added, verbs)| (Some(added), verbs));
        for (subresource, verbs) in [(subresource, grant.verbs.as_slice())].into_iter().chain(added)
        {
            if verbs.is_empty() {
                continue;
            }
            let names = names.into_iter().flatten().map(String::as_str).collect();
            let shared = Shared { group, verbs: verbs.iter().copied().collect(), names };
            let resource =
                subresource.map_or_else(|| resource.to_owned(), |sub| format!("{resource}/{sub}"));
            self.0.entry(shared).or_default().entry(resource).or_insert_with(|| field.clone());
        }
        Ok(())
    }

    /// By group and then by resource, each with the fields that its resources come from.
    pub(super) fn sorted(&self) -> Vec<(Value, Vec<&FieldPath>)> {
        let mut rules: Vec<_> = self.0.iter().collect();
        rules.sort_by_cached_key(|(shared, resources)| {
            (shared.group, Vec::from_iter(resources.keys()))
        });
        let written = rules.into_iter().map(|(Shared { group, verbs, names }, resources)| {
            let mut rule = json!({
                "apiGroups": [group],
                "resources": Vec::from_iter(resources.keys()),
                "verbs": verbs,
            });
            if !names.is_empty() {
                rule["resourceNames"] = json!(names);
            }
            (rule, resources.values().collect())
        });
        written.collect()
    }
}

/// The resource, the group and the subresource.
fn parse(target: &str) -> Option<(&str, &str, Option<&str>)> {
    let (qualified, subresource) =
        target.split_once('/').map_or((target, None), |(it, sub)| (it, Some(sub)));
    let (resource, group) =
        qualified.split_once('.').map_or((qualified, None), |(it, group)| (it, Some(group)));
    let is_word = |word: &str| word == "*" || crisp_api::names::is_dns_subdomain(word);
    let is_valid = [Some(resource), group, subresource].into_iter().flatten().all(is_word);
    // `deployments/scale.apps` has its group in the wrong place.
    let is_valid = is_valid && subresource.is_none_or(|name| !name.contains('.'));
    is_valid.then(|| (resource, group.unwrap_or_default(), subresource))
}
