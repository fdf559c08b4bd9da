//! Seeded generators of documents, and the run of what they make.

mod apply;
mod random;
mod schemas;

use std::path::Path;
use std::{env, fs};

use crisp_testbed::ControlPlane;
use serde_json::Value;

use self::random::Random;
use crate::format::Document;
use crate::plan::Plan;
use crate::report::Findings;
use crate::servers::Route;
use crate::{files, suite};

type Generator = fn(&mut Random) -> Value;

const GENERATORS: &[(&str, Generator)] =
    &[("apply", apply::document), ("schemas", schemas::document)];

const SHORT_RUN: u64 = 600;
/// An API server grows slow with many more CRDs.
const DOCUMENTS_TO_A_CLUSTER: usize = 100;

pub(crate) fn run() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("parity");
    let mut texts = generate(setting("PARITY_SEED", 1), setting("PARITY_CASES", SHORT_RUN));
    texts.iter_mut().for_each(|(file, _)| *file = folder.join(&file).display().to_string());
    let mut findings = Findings::default();
    for batch in texts.chunks(DOCUMENTS_TO_A_CLUSTER) {
        let Some(cluster) = ControlPlane::start() else { return };
        let parse = |(file, text): &(String, String)| files::parse(file, text.as_bytes(), &[None]);
        let documents: Vec<Document> = batch.iter().flat_map(parse).collect();
        findings.add(suite::run(&cluster, Route::Standalone, Plan::new(documents)));
    }
    for (file, text) in &texts {
        if findings.faults.keys().any(|origin| origin.file == *file) {
            fs::create_dir_all(&folder).and_then(|()| fs::write(file, text)).unwrap();
        }
    }
    findings.conclude();
    let Findings { successes, refusals, .. } = findings;
    assert!(successes.min(refusals) * 20 >= successes + refusals, "the outcomes are too one-sided");
}

/// File names and their texts. A document depends only on the seed, its generator and its number.
fn generate(seed: u64, count: u64) -> Vec<(String, String)> {
    let only = env::var("PARITY_GENERATOR").ok();
    let chosen: Vec<_> = GENERATORS
        .iter()
        .filter(|(name, _)| only.as_ref().is_none_or(|only| only == name))
        .collect();
    assert!(!chosen.is_empty(), "PARITY_GENERATOR names no generator");
    let mut texts = Vec::new();
    for (name, generator) in &chosen {
        let (mut made, mut number) = (0, 0);
        while made < count.div_ceil(chosen.len() as u64) {
            number += 1;
            let document = generator(&mut Random::new(seed, number));
            made += document["cases"].as_array().unwrap().len() as u64;
            texts.push((format!("{name}-{seed}-{number}.yaml"), a_case_to_a_line(&document)));
        }
    }
    texts
}

fn a_case_to_a_line(document: &Value) -> String {
    let head = document.as_object().unwrap().iter().filter(|(key, _)| *key != "cases");
    let head: String = head.map(|(key, value)| format!("{key}: {value}\n")).collect();
    let cases: String =
        document["cases"].as_array().unwrap().iter().map(|case| format!("- {case}\n")).collect();
    format!("{head}cases:\n{cases}")
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}
