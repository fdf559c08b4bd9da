//! Each file in `cases/` marks the findings that it must get, and every other line must stay
//! silent.
//!
//! A line `# run NAME: FLAGS` vets the file with those flags. `#NAME> error[id] text` on a line
//! expects a finding there in that run, and `#> ...` expects it in every run.

use std::collections::BTreeSet;
use std::fs;

use crisp_testbed::ControlPlane;
use serde_json::Value;

use super::{fixture, list, shop};
use crate::support::Project;

fn cases(folder: &str) -> Vec<(String, String)> {
    let files = fs::read_dir(fixture(folder)).unwrap().map(Result::unwrap);
    let read = |file: fs::DirEntry| {
        (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap())
    };
    files.map(read).collect()
}

/// Each as its line, its `level[id]`, and a part of its message.
fn expected<'a>(text: &'a str, run: &str) -> Vec<(u64, &'a str, &'a str)> {
    let marks = text.lines().zip(1..).flat_map(|(line, number)| {
        line.split(" #").skip(1).filter_map(move |mark| Some((number, mark.split_once("> ")?)))
    });
    let ours = marks.filter(|(_, (name, _))| name.is_empty() || *name == run);
    let parts = |(number, (_, mark)): (u64, (&str, &'a str))| {
        let (label, words) = mark.split_once(' ').unwrap_or((mark, ""));
        (number, label, words.trim())
    };
    ours.map(parts).collect()
}

fn differences(name: &str, text: &str, run: &str, flags: &str) -> Vec<String> {
    let previous = fs::read(fixture("previous.yaml")).unwrap();
    let project = shop().file(name, text).file("previous.yaml", previous);
    let words: Vec<_> = [name, "-o", "json"].into_iter().chain(flags.split_whitespace()).collect();
    let output = project.vet(&words);
    let report = output.json();
    let (mut wanted, mut differences) = (expected(text, run), Vec::new());
    let has_error = wanted.iter().any(|(_, label, _)| label.starts_with("error"));
    for finding in list(&report["findings"]) {
        let text = |field: &str| finding[field].as_str().unwrap();
        let label = format!("{}[{}]", text("level"), text("id"));
        let is_it = |(line, wanted, words): &(u64, &str, &str)| {
            finding["line"] == *line && *wanted == label && text("message").contains(words)
        };
        match wanted.iter().position(is_it) {
            Some(index) => drop(wanted.remove(index)),
            None => differences.push(format!("{name}, run {run}: unexpected {finding}")),
        }
    }
    differences.extend(wanted.iter().map(|mark| format!("{name}, run {run}: missing {mark:?}")));
    if output.code != u8::from(has_error) {
        differences.push(format!("{name}, run {run}: exit {}", output.code));
    }
    differences
}

#[test]
fn each_case_gets_the_findings_that_it_marks_and_no_other() {
    let mut all = Vec::new();
    for (name, text) in cases("cases") {
        let runs = text.lines().filter_map(|line| line.strip_prefix("# run ")?.split_once(':'));
        assert!(runs.clone().count() > 0, "{name} has no run");
        all.extend(runs.flat_map(|(run, flags)| differences(&name, &text, run, flags)));
    }
    assert!(all.is_empty(), "\n{}", all.join("\n"));
}

#[test]
fn every_check_has_a_test_that_fires_it() {
    let report = shop().vet(&["crd.yaml", "-o", "sarif"]).json();
    let marks: String =
        ["cases", "../build/findings"].into_iter().flat_map(cases).map(|(_, text)| text).collect();
    for rule in list(&report["runs"][0]["tool"]["driver"]["rules"]) {
        let id = rule["id"].as_str().unwrap();
        assert!(marks.contains(&format!("[{id}] ")), "{id}");
    }
}

#[test]
fn a_holder_of_data_may_not_leave_the_input() {
    let previous = fs::read_to_string(fixture("holders.yaml")).unwrap();
    let project = shop().file("old.yaml", &previous);
    let gone = project.vet(&["crd.yaml", "--previous", "old.yaml", "-o", "json"]).expect(1).json();
    let lost =
        |finding: &Value| format!("{} {} {}", finding["id"], finding["file"], finding["object"]);
    let lost: Vec<_> = list(&gone["findings"]).iter().map(lost).collect();
    let expected = [
        "PersistentVolumeClaim/default/uploads",
        "PersistentVolume/disk",
        "StatefulSet/default/db",
        "Cache/shop/main",
    ];
    assert_eq!(lost, expected.map(|object| format!(r#""data-loss" "old.yaml" "{object}""#)));

    let kept = project.vet(&["old.yaml", "--previous", "old.yaml", "--level", "kind-unknown=off"]);
    assert_eq!(kept.expect(0).findings(), [""; 0]);
    let moved = project.vet(&["old.yaml", "--previous", "old.yaml", "-n", "other"]);
    assert!(!moved.stdout.contains("data-loss"), "both sides take -n: {}", moved.stdout);
}

#[test]
fn a_holder_of_data_is_the_same_whichever_release_knows_its_scope() {
    let crd = "{apiVersion: build.kubecrisp.io/v1alpha1, kind: CRD, metadata: {name: a}, \
        spec: {group: kv.example.org, kind: Disk, scope: Cluster, holdsData: true}}";
    let disk = "{apiVersion: kv.example.org/v1, kind: Disk, metadata: {name: a}}";
    let project = Project::new()
        .file("with.yaml", format!("{crd}\n---\n{disk}"))
        .file("without.yaml", disk)
        .file("renamed.yaml", disk.replace("name: a", "name: b"));
    project.vet(&["without.yaml", "--previous", "with.yaml"]).expect(0);
    project.vet(&["with.yaml", "--previous", "without.yaml"]).expect(0);
    let output = project.vet(&["renamed.yaml", "--previous", "with.yaml"]).expect(1);
    assert!(output.stdout.contains("Disk/a would lose its data"), "{output:?}");
}

#[test]
fn the_real_server_accepts_the_built_in_objects_that_vet_does_and_no_other() {
    let Some(cluster) = ControlPlane::shared() else { return };
    for name in ["built_in", "metadata", "selector", "definition", "unnamed"] {
        let file = fixture(&format!("cases/{name}.yaml"));
        let report = Project::new().vet(&[&file, "-v", "-o", "json"]).json();
        let valid = list(&report["objects"]).iter().filter(|object| object["verdict"] == "valid");
        let last = |text: &str| text.rsplit('/').next().unwrap().to_owned();
        let ours: BTreeSet<_> = valid.map(|it| last(it["object"].as_str().unwrap())).collect();
        let create = ["create", "--dry-run=server", "--validate=strict", "-o=name", "-f", &file];
        let answer = cluster.kubectl().try_run(create);
        let theirs: BTreeSet<_> = answer.stdout.lines().map(last).collect();
        assert!(!ours.is_empty());
        assert_eq!(ours, theirs, "{name}: {}", answer.stderr);
    }
}
