//! From the input to a verdict: expand, look up kinds, check, and apply the user's tuning.

mod reading;

use std::collections::BTreeSet;
use std::path::Path;

use crisp_api::document::FieldPath;
use crisp_api::suggest;

pub(crate) use self::reading::read;
use self::reading::{read_crds, read_previous};
use crate::checks;
use crate::exit::{Exit, Fatal};
use crate::expansion;
use crate::finding::{Check, Finding, Level};
use crate::host::Host;
use crate::identity::GroupKind;
use crate::input::Input;
use crate::kinds::{ClusterKinds, Kinds, Surroundings};
use crate::manifest::Manifest;
use crate::network::{self, NetworkOptions};
use crate::options::Options;
use crate::set::Set;
use crate::store::Store;

/// The command that asks. Some findings weigh more the nearer the objects are to a cluster.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Vet,
    Build,
    Apply(&'a ClusterKinds),
}

pub(crate) struct Request<'a> {
    pub(crate) options: &'a Options,
    pub(crate) purpose: Purpose<'a>,
    /// False keeps only `parse`, `authoring` and `order`.
    pub(crate) validate: bool,
    pub(crate) network: Option<&'a NetworkOptions>,
}

pub(crate) struct Review {
    pub(crate) set: Set,
    /// Tuned, and in the order of the input.
    pub(crate) findings: Vec<Finding>,
    /// For each of the set's objects, whether it met a schema.
    pub(crate) checked: Vec<bool>,
    /// How many things the input names, and is trusted to find in the cluster.
    pub(crate) assumed_external: usize,
    strict: bool,
}

impl Review {
    pub(crate) fn of(input: Input, request: &Request, host: &mut Host) -> Result<Self, Fatal> {
        let options = request.options;
        let root = host.root(options.root.as_deref());
        if !root.is_dir() {
            return Err(Fatal::new(format!("--root: {} is not a directory", root.display())));
        }
        let surroundings = Surroundings {
            cluster: match request.purpose {
                Purpose::Apply(cluster) => Some(cluster),
                Purpose::Vet | Purpose::Build => None,
            },
            crds: read_crds(options, host)?,
            store: Store::at(&root),
            capabilities: host.capabilities.clone(),
        };
        let (set, mut findings) = assemble(input, None, &surroundings, request, &host.directory)?;
        let previous = read_previous(&set, &surroundings, request, host)?;
        host.note(idle_skips(&set, options));

        findings.extend(expansion::check(&set, request));
        let mut outcome = checks::Outcome::unchecked(&set);
        if request.validate {
            outcome = checks::run(&set, &previous, &surroundings, request);
        }
        findings.append(&mut outcome.findings);
        findings.retain_mut(|finding| tune(finding, request));
        findings.sort_by(|left, right| left.place.rank().cmp(&right.place.rank()));
        let checks::Outcome { checked, assumed_external, .. } = outcome;
        Ok(Self { set, findings, checked, assumed_external, strict: options.strict })
    }

    pub(crate) fn exit(&self) -> Exit {
        let fails = self.findings.iter().any(|finding| self.fails_on(finding));
        if fails { Exit::Findings } else { Exit::Success }
    }

    pub(crate) fn fails_on(&self, finding: &Finding) -> bool {
        self.strict || finding.level == Level::Error
    }
}

/// A note for each `--skip` that has no effect.
fn idle_skips(set: &Set, options: &Options) -> Vec<String> {
    if options.skip.is_empty() {
        return Vec::new();
    }
    let all = set.objects().iter().chain(set.declared.authored.iter().map(|it| &it.declaration));
    let kinds: BTreeSet<&GroupKind> = all.map(|object| &object.id().group_kind).collect();
    let idle = options.skip.iter().filter(|it| !kinds.iter().any(|kind| kind.is_selected_by(it)));
    let note = |selector: &String| {
        let meant = suggest::nearest(selector, kinds.iter().map(|kind| &kind.kind));
        let meant = meant.map(|kind| format!("; the nearest kind is {kind}")).unwrap_or_default();
        format!("--skip {selector} matches no object{meant}")
    };
    idle.map(note).collect()
}

/// `later` knows the scopes of the next release, which hold where this one is silent.
fn assemble(
    input: Input,
    later: Option<&Kinds>,
    surroundings: &Surroundings,
    request: &Request,
    directory: &Path,
) -> Result<(Set, Vec<Finding>), Fatal> {
    let Input { mut objects, mut findings, .. } = input;
    let mut declared =
        expansion::expand(&mut objects, &request.options.namespace, directory, &mut findings);
    let kinds = Kinds::gather(&objects, &declared.kind_refs, surroundings)?;
    for object in &mut objects {
        let kind = &object.id().group_kind;
        if kinds.is_namespaced(kind).or_else(|| later?.is_namespaced(kind)) == Some(false) {
            object.forget_namespace();
        }
    }
    expansion::complete(&mut objects, &mut declared, &kinds, &mut findings);
    if let Some(options) = request.network {
        network::add_policies(&mut objects, &declared, &kinds, options, &mut findings);
    }
    Ok((Set::new(objects, declared, kinds), findings))
}

/// Sets the finding's level, and says whether it stays.
fn tune(finding: &mut Finding, request: &Request) -> bool {
    // To pass over text that cannot be read would drop its objects without a word.
    let Some(subject) = &finding.subject else { return true };
    let is_basic = matches!(finding.check, Check::Parse | Check::Authoring | Check::Order);
    let mut kinds = subject.written_as.iter().chain([&subject.id.group_kind]);
    if subject.ignores_check || kinds.any(|kind| request.skips_kind(kind)) {
        return false;
    }
    // It judges a value of which nothing is known.
    if !is_basic && crate::sops::quotes_ciphertext(&finding.message) {
        return false;
    }
    match request.options.levels.iter().rfind(|(check, _)| *check == finding.check) {
        Some((_, Some(level))) => finding.level = *level,
        Some((_, None)) => return false,
        None => {}
    }
    request.validate || is_basic
}

impl Request<'_> {
    /// Whether `--skip` names the object's kind, or the authoring kind that it was written as.
    pub(crate) fn skips(&self, object: &Manifest) -> bool {
        self.skips_kind(&object.id().group_kind)
            || object.authors(&FieldPath::default()).any(|author| self.skips_kind(&author.kind))
    }

    fn skips_kind(&self, kind: &GroupKind) -> bool {
        self.options.skip.iter().any(|selector| kind.is_selected_by(selector))
    }
}
