//! What can be said against an input without its composite.

use std::collections::HashSet;

use crisp_api::names;

use super::{GROUP, KIND, Merge, Source, Target, VERSION};
use crate::error::Fault;
use crate::path::{MAX_SEGMENTS, Path};
use crate::plan::{NAME_RULE, NAMESPACE_RULE};

const EMPTY: &str = "must not be empty";

/// The faults found so far, and the part of the input that is being looked at.
#[derive(Default)]
struct Checker {
    faults: Vec<Fault>,
    part: String,
}

pub(super) fn faults(merge: &Merge) -> Vec<Fault> {
    let mut checker = Checker::default();
    let api_version = format!("{GROUP}/{VERSION}");
    checker.refuse(
        merge.api_version != api_version,
        "apiVersion",
        &format!("must be {api_version}"),
    );
    checker.refuse(merge.kind != KIND, "kind", &format!("must be {KIND}"));
    for (index, namespace) in merge.allowed_source_namespaces.iter().enumerate() {
        checker.refuse(namespace.is_empty(), &format!("allowedSourceNamespaces[{index}]"), EMPTY);
    }
    checker.refuse(merge.sources.is_empty(), "sources", "give at least one source");
    checker.target(&merge.target);
    let mut names = HashSet::new();
    for (index, source) in merge.sources.iter().enumerate() {
        checker.part = format!("sources[{index}]");
        if !source.name.is_empty() && !names.insert(&source.name) {
            checker.note("name", &format!("duplicate name {:?}; rename one", source.name));
        }
        checker.source(source, &merge.target);
    }
    checker.faults
}

impl Checker {
    fn note(&mut self, field: &str, message: &str) {
        self.faults.push(Fault::new(format!("{}.{field}", self.part), message));
    }

    fn refuse(&mut self, is_wrong: bool, field: &str, message: &str) {
        if is_wrong {
            self.note(field, message);
        }
    }

    fn target(&mut self, target: &Target) {
        self.part = "target".to_owned();
        self.type_of(&target.api_version, &target.kind);
        self.name(&target.name, &target.name_from_composite_field_path);
        if target.holds_strings()
            && names::is_path_segment(&target.name)
            && !names::is_dns_subdomain(&target.name)
        {
            self.note("name", &format!("{:?} {NAME_RULE}", target.name));
        }
        self.refuse(
            !target.namespace.is_empty() && target.namespace_from_composite_field_path.is_set(),
            "namespace",
            "give at most one of namespace and namespaceFromCompositeFieldPath",
        );
        self.refuse(
            target.context.as_ref().is_some_and(|it| it.key.is_empty()),
            "context.key",
            EMPTY,
        );
        if let Some(message) = misplacement(target) {
            self.note("toFieldPath", message);
        }
    }

    fn source(&mut self, source: &Source, target: &Target) {
        let reference = &source.reference;
        self.refuse(source.name.is_empty(), "name", EMPTY);
        self.refuse(source.nesting().any(str::is_empty), "toFieldPath", "has an empty part");
        if source.nesting().count() > MAX_SEGMENTS {
            self.note("toFieldPath", &format!("has more than {MAX_SEGMENTS} parts"));
        }
        self.part.push_str(".ref");
        self.type_of(&reference.api_version, &reference.kind);
        self.name(&reference.name, &reference.name_from_composite_field_path);
        if !reference.namespace.is_empty() && !names::is_dns_label(&reference.namespace) {
            self.note("namespace", &format!("{:?} {NAMESPACE_RULE}", reference.namespace));
        }
        if reference.is_secret() && !target.is_secret() {
            let (name, Target { api_version, kind, .. }) = (&source.name, target);
            let message = format!(
                "source {name:?} is a Secret, so the target must be a v1 Secret, not a \
                 {api_version} {kind}"
            );
            self.note("kind", &message);
        }
    }

    fn type_of(&mut self, api_version: &str, kind: &str) {
        self.refuse(
            api_version.split('/').count() > 2 || api_version.split('/').any(str::is_empty),
            "apiVersion",
            "must be a version, or a group and a version, such as v1 or example.com/v1",
        );
        self.refuse(kind.is_empty(), "kind", EMPTY);
        self.refuse(
            kind.contains(['.', '/']),
            "kind",
            "must not contain . or /; the group goes in apiVersion",
        );
        // Kubernetes' clients also find a kind in lowercase, which would get past the rules for
        // Secrets.
        for known in ["ConfigMap", "Secret"] {
            if api_version == "v1" && kind != known && kind.eq_ignore_ascii_case(known) {
                self.note("kind", &format!("must be written {known}"));
            }
        }
    }

    fn name(&mut self, name: &str, path: &Path) {
        if name.is_empty() != path.is_set() {
            self.note("name", "give exactly one of name and nameFromCompositeFieldPath");
        } else if !name.is_empty() && !names::is_path_segment(name) {
            self.note(
                "name",
                &format!("{name:?} is not a valid name; no name is . or .., or holds / or %"),
            );
        }
    }
}

/// A source must never get to choose what the target is, or where.
fn misplacement(target: &Target) -> Option<&'static str> {
    let path = &target.to_field_path;
    match (path.key(0), path.key(1)) {
        (None, _) => Some("must start with a key"),
        (Some("metadata"), Some("labels" | "annotations")) if target.is_secret() => {
            Some("a Secret's values cannot be its labels or annotations; use data")
        }
        (Some("metadata"), Some("labels" | "annotations")) if path.len() == 2 => None,
        (Some("apiVersion" | "kind" | "metadata"), _) => Some(
            "would overwrite what identifies the target; in metadata, use labels or annotations",
        ),
        (Some("stringData"), _) if target.is_secret() => {
            Some("a Secret's stringData is never written; use data, which is encoded for you")
        }
        _ => path.has_distant_index().then_some("has an index above 1024"),
    }
}
