//! The three places where authoring kinds enter a [review](crate::review).

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crisp_api::document::FieldPath;
use rayon::prelude::*;

use crate::annotation::REQUIRES;
use crate::authoring::checks::{replaced_fields, undeclared_data, wrong_types};
use crate::authoring::secret_use::{SecretUse, Workloads};
use crate::authoring::{self, Expansion, Files, Meaning, SealedKeys, annotations, recorded};
pub(crate) use crate::authoring::{CrdRef, SecretRef};
use crate::finding::{Check, Finding};
use crate::identity::{GroupKind, ObjectId};
use crate::input::Origin;
use crate::kinds::{KindRef, Kinds};
use crate::manifest::Manifest;
use crate::review::{Purpose, Request};
use crate::set::Set;
use crate::traits::KindTraits;
use crate::written::{self, Faults, annotation_field};
use crate::{plan, quota};

/// What the input states and prints no object for.
#[derive(Debug, Default)]
pub(crate) struct Declared {
    pub(crate) uses_authoring_kinds: bool,
    /// What `-n` says.
    pub(crate) namespace: String,
    pub(crate) secret_refs: Vec<SecretRef>,
    pub(crate) crd_refs: Vec<CrdRef>,
    pub(crate) kind_refs: Vec<KindRef>,
    pub(crate) traits: KindTraits,
    /// By the origin of the Secret that they belong in.
    pub(crate) sealed: HashMap<Origin, SealedKeys>,
    pub(crate) authored: Vec<Authored>,
}

/// An object of an authoring kind, which `requires` may still name.
#[derive(Debug)]
pub(crate) struct Authored {
    pub(crate) declaration: Manifest,
    pub(crate) became: Became,
    /// Each with its field.
    pub(crate) requires: Vec<(FieldPath, String)>,
    /// It was restored from an annotation.
    pub(crate) is_recorded: bool,
}

#[derive(Debug)]
pub(crate) enum Became {
    Objects(Vec<ObjectId>),
    /// A part of this workload.
    Wiring(ObjectId),
    /// Its place in [`Declared::secret_refs`].
    SecretRef(usize),
    /// Its place in [`Declared::crd_refs`].
    CrdRef(usize),
    /// It has faults that leave nothing, or only a part, to make.
    Nothing,
}

/// Replaces authoring kinds by what they stand for.
/// No scope is known yet, so every id has a namespace.
///
/// A file that standard input names is relative to `directory`.
pub(crate) fn expand(
    objects: &mut Vec<Manifest>,
    namespace: &str,
    directory: &Path,
    findings: &mut Vec<Finding>,
) -> Declared {
    let annotated = objects.par_iter().filter(|it| it.annotation_names().next().is_some());
    findings.par_extend(annotated.flat_map_iter(annotations::check));
    let mut declared = Declared {
        uses_authoring_kinds: objects.iter().any(authoring::is_authored),
        namespace: namespace.to_owned(),
        ..Declared::default()
    };
    let written = objects.len();
    let restored = recorded::restore(objects, findings);
    objects.extend(restored);
    if !declared.uses_authoring_kinds && objects.len() == written {
        return declared;
    }

    let files = Files::new(directory);
    let expand = |object: &mut Manifest| {
        let mut faults = Faults::default();
        let expansion = authoring::expand(object, &files, &mut faults);
        Box::new((expansion, faults))
    };
    let expanded: Vec<_> =
        objects.par_iter_mut().map(|it| authoring::is_authored(it).then(|| expand(it))).collect();
    let mut is_named = files.into_test();
    findings.retain(|it| it.subject.is_some() || !is_named(&directory.join(it.place.file_name())));

    let mut uses = Vec::new();
    for (at, (object, expanded)) in std::mem::take(objects).into_iter().zip(expanded).enumerate() {
        match expanded.map(|boxed| *boxed) {
            None if object.origin().file().is_some_and(&mut is_named) => {}
            None => objects.push(object),
            Some((expansion, faults)) => {
                findings.extend(faults.findings(&object));
                let mut authored = Authored::of(object, expansion.as_ref(), at >= written);
                if let Some(Expansion { meaning, .. }) = expansion {
                    authored.became = declared.take(meaning, objects, &mut uses);
                }
                declared.authored.push(authored);
            }
        }
    }
    wire(uses, objects, &mut declared, findings);
    declared
}

impl Authored {
    fn of(declaration: Manifest, expansion: Option<&Expansion>, is_recorded: bool) -> Self {
        let written = expansion.into_iter().flat_map(|it| it.requires.iter().cloned()).enumerate();
        let field = FieldPath::from("spec.requires");
        let mut requires: Vec<_> =
            written.map(|(index, name)| (field.index(index), name)).collect();
        // Where there is an output, the annotation passes to it.
        if !expansion
            .is_some_and(|it| matches!(it.meaning, Meaning::Objects(_) | Meaning::Sealed(..)))
        {
            let names =
                written::list(REQUIRES, declaration.annotation(REQUIRES), &mut Faults::default());
            requires.extend(names.into_iter().map(|name| (annotation_field(REQUIRES), name)));
        }
        Self { declaration, became: Became::Nothing, requires, is_recorded }
    }
}

impl Declared {
    /// A SecretUse has to wait in `uses`, with its place in `authored`, until all objects are
    /// there.
    fn take(
        &mut self,
        meaning: Meaning,
        objects: &mut Vec<Manifest>,
        uses: &mut Vec<(usize, SecretUse)>,
    ) -> Became {
        match meaning {
            Meaning::Objects(made) => {
                let ids = made.iter().map(|object| object.id().clone()).collect();
                objects.extend(made);
                Became::Objects(ids)
            }
            Meaning::Sealed(secret, keys) => {
                self.sealed.insert(secret.origin().clone(), keys);
                self.take(Meaning::Objects(vec![*secret]), objects, uses)
            }
            Meaning::SecretRef(secret) => {
                self.secret_refs.push(*secret);
                Became::SecretRef(self.secret_refs.len() - 1)
            }
            Meaning::CrdRef(crd) => {
                self.kind_refs.push(crd.kind.clone());
                self.crd_refs.push(*crd);
                Became::CrdRef(self.crd_refs.len() - 1)
            }
            Meaning::SecretUse(wanted) => {
                uses.push((self.authored.len(), wanted));
                Became::Nothing
            }
        }
    }
}

fn wire(
    uses: Vec<(usize, SecretUse)>,
    objects: &mut [Manifest],
    declared: &mut Declared,
    findings: &mut Vec<Finding>,
) {
    if uses.is_empty() {
        return;
    }
    // One that could not be expanded counts too: it has its own finding.
    let authored = declared.authored.iter().map(|it| &it.declaration);
    let secrets = (objects.iter().filter(|it| it.is("", "Secret"))).chain(
        authored.filter(|it| matches!(&*it.id().group_kind.kind, "ManagedSecret" | "SecretRef")),
    );
    let secrets: HashSet<String> = secrets.map(|it| it.id().qualified_name()).collect();
    let reflected = declared.secret_refs.iter().filter(|secret| secret.reflect);
    let reflected: HashSet<&str> = reflected.map(|secret| secret.id.name.as_str()).collect();

    let mut workloads = Workloads::new(objects);
    for (at, wanted) in uses {
        let Authored { declaration, became, .. } = &mut declared.authored[at];
        let mut faults = Faults::default();
        let secret = format!("{}/{}", declaration.id().namespace, wanted.secret());
        if !secrets.contains(&secret) && !reflected.contains(wanted.secret()) {
            let remedy = "if something else creates it, add a SecretRef";
            faults.add("spec.secret", format!("no Secret {secret} in the input; {remedy}"));
        }
        let before = faults.0.len();
        let workload = workloads.wire(declaration, &wanted, &mut faults);
        *became =
            workload.filter(|_| faults.0.len() == before).map_or(Became::Nothing, Became::Wiring);
        findings.extend(faults.findings(declaration));
    }
    workloads.finish();
}

/// Finishes the objects, now that kinds are known and ids have a namespace only where their kind
/// does.
pub(crate) fn complete(
    objects: &mut [Manifest],
    declared: &mut Declared,
    kinds: &Kinds,
    findings: &mut Vec<Finding>,
) {
    declared.traits = KindTraits::gather(&declared.crd_refs, kinds);
    let of_refs =
        declared.crd_refs.iter().rev().map(|it| (&it.kind.group_kind, &*it.default_version));
    let of_refs: HashMap<&GroupKind, &str> = of_refs.collect();
    let versionless = objects.par_iter_mut().filter(|object| {
        let kind = &object.id().group_kind;
        object.version().is_empty() && !kind.group.is_empty() && !kinds.is_built_in(kind)
    });
    findings.par_extend(versionless.filter_map(|object| {
        let kind = &object.id().group_kind;
        let of_definition = || kinds.definitions(kind).first()?.default_version();
        let Some(version) = of_refs.get(kind).copied().or_else(of_definition) else {
            let message =
                format!("no CRD or CRDRef gives {kind} a default version; write GROUP/VERSION");
            return Some(object.error(Check::Authoring, "apiVersion", message));
        };
        let api_version = format!("{}/{version}", kind.group);
        object.edit(|value| value["apiVersion"] = api_version.into());
        None
    }));
}

/// The checks of the finished set that rest on traits and requirements.
pub(crate) fn check(set: &Set, request: &Request) -> Vec<Finding> {
    let mut findings = plan::check(set, request.options.closed);
    findings.extend(wrong_types(set, matches!(request.purpose, Purpose::Apply(_))));
    findings.extend(set.declared.authored.iter().flat_map(|it| replaced_fields(it, set)));
    if request.validate {
        findings.extend(quota::check(set));
        findings
            .par_extend(set.objects().par_iter().filter_map(|object| undeclared_data(object, set)));
    }
    findings
}
