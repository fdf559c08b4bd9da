//! Reads what the command line names: the PATHs, `--crds` and `--previous`.

use std::path::PathBuf;

use crisp_files::is_stdin;

use super::{Request, assemble};
use crate::exit::Fatal;
use crate::expansion::{self, Became, CrdRef, Declared};
use crate::finding::Finding;
use crate::host::Host;
use crate::input::{Input, PassedOver};
use crate::kinds::{self, Surroundings};
use crate::manifest::Manifest;
use crate::options::Options;
use crate::set::Set;

/// Reads the PATHs, which must hold something.
pub(crate) fn read(options: &Options, host: &mut Host) -> Result<Input, Fatal> {
    let all = [&options.paths, &options.crds, &options.previous].into_iter();
    if all.filter(|paths| paths.iter().any(|path| is_stdin(path))).count() > 1 {
        return Err(Fatal::new(
            "- is given more than once, but there is one standard input".into(),
        ));
    }
    let input = Input::read(&options.paths, &options.namespace, host)?;
    host.note(input.passed_over.iter().filter_map(|PassedOver { file, resembles_a_manifest }| {
        if *resembles_a_manifest {
            return Some(format!(
                "{file} is passed over: it has kind and metadata, but no apiVersion"
            ));
        }
        options.verbose.then(|| format!("{file} is passed over: it holds no manifest"))
    }));
    if input.objects.is_empty() && input.findings.is_empty() {
        let remedy = "give YAML or JSON with apiVersion and kind";
        return Err(Fatal::new(format!("no objects in {}; {remedy}", joined(&options.paths))));
    }
    Ok(input)
}

/// Reads the files of a flag.
/// A part that cannot be read would silently weaken the checks, so it is fatal.
fn read_whole(
    flag: &str,
    paths: &[PathBuf],
    options: &Options,
    host: &mut Host,
) -> Result<Input, Fatal> {
    let input = Input::read(paths, &options.namespace, host)?;
    match input.findings.iter().find(|finding| finding.subject.is_none()) {
        Some(Finding { place, message, .. }) => {
            Err(Fatal::new(format!("{flag}: {place}: {message}")))
        }
        None => Ok(input),
    }
}

/// What is wrong with the last release is past mending, as long as its kinds are understood.
pub(super) fn read_previous(
    current: &Set,
    surroundings: &Surroundings,
    request: &Request,
    host: &mut Host,
) -> Result<Set, Fatal> {
    let paths = &request.options.previous;
    let input = read_whole("--previous", paths, request.options, host)?;
    if input.objects.is_empty() && !paths.is_empty() {
        host.note([format!("--previous: no objects in {}, so every object is new", joined(paths))]);
    }
    let (set, findings) =
        assemble(input, Some(&current.kinds), surroundings, request, &host.directory)?;
    demand_definitions("--previous", &set.declared, &findings)?;
    Ok(set)
}

/// A CRD or CRDRef that cannot be expanded would take its schema and its traits with it.
fn demand_definitions(flag: &str, declared: &Declared, findings: &[Finding]) -> Result<(), Fatal> {
    let lost = declared.authored.iter().filter(|it| matches!(it.became, Became::Nothing));
    let mut lost = lost.map(|it| it.declaration.id());
    let Some(id) = lost.find(|id| matches!(&*id.group_kind.kind, "CRD" | "CRDRef")) else {
        return Ok(());
    };
    let cause = findings.iter().find(|it| it.subject.as_ref().is_some_and(|it| it.id == *id));
    let cause = cause.map(|it| format!(": {}: {}", it.place, it.message)).unwrap_or_default();
    Err(Fatal::new(format!("{flag}: {id} cannot be expanded{cause}")))
}

/// The CRDs and projections of `--crds`, those that authoring kinds stand for included.
pub(super) fn read_crds(options: &Options, host: &mut Host) -> Result<Vec<Manifest>, Fatal> {
    let mut objects = read_whole("--crds", &options.crds, options, host)?.objects;
    let mut findings = Vec::new();
    let declared =
        expansion::expand(&mut objects, &options.namespace, &host.directory, &mut findings);
    demand_definitions("--crds", &declared, &findings)?;
    host.note(declared.crd_refs.iter().map(|CrdRef { declaration, .. }| {
        format!("--crds: {} has no effect there; give it as a PATH", declaration.id())
    }));
    objects.retain(kinds::is_definition);
    if objects.is_empty() && !options.crds.is_empty() {
        return Err(Fatal::new(format!(
            "--crds: no CRD or projection in {}",
            joined(&options.crds)
        )));
    }
    Ok(objects)
}

fn joined(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
}
