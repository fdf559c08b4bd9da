//! The cases in `findings/`.
//! Each starts at `# case: NAME [FLAGS]`, and is vetted with its file's opening.
//!
//! A comment `#! error[id] TEXT` marks a line where a finding with that text must point.
//! There may be no others.

use super::manifests;
use crate::support::Project;

fn check(file: &str) {
    let mut parts = file.split("# case: ");
    let (opening, mut failures) = (parts.next().unwrap(), Vec::new());
    for case in parts {
        let (title, body) = case.split_once('\n').unwrap();
        let text = manifests(&format!("{opening}---\n{body}"));
        let mut words = vec!["app.yaml"];
        words.extend(title.split(' ').filter(|word| word.starts_with("--")));
        let output = Project::new().file("app.yaml", &text).vet(&words);
        let mut found: Vec<&str> = output.stdout.split("app.yaml:").skip(1).collect();
        found.retain(|it| it.contains(": error[") || it.contains(": warning["));
        for (line, number) in text.lines().zip(1..) {
            for mark in line.split(" #! ").skip(1) {
                let (label, wanted) = mark.split_once(' ').unwrap();
                let is_it = |it: &&str| {
                    it.starts_with(&format!("{number}:"))
                        && it.contains(label)
                        && it.contains(wanted)
                };
                match found.iter().position(is_it) {
                    Some(at) => _ = found.remove(at),
                    None => failures.push(format!("{title}: nothing at line {number} says {mark}")),
                }
            }
        }
        failures.extend(found.iter().map(|finding| format!("{title}: unexpected at {finding}")));
        let is_expected = |line: &str| line.contains(" is unchecked: no schema is at hand");
        assert!(output.stderr.lines().all(is_expected), "{title}: {}", output.stderr);
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn secrets_keep_their_rules() {
    check(include_str!("findings/secrets.yaml"));
}

#[test]
fn definitions_and_traits_keep_their_rules() {
    check(include_str!("findings/kinds.yaml"));
}

#[test]
fn role_sets_keep_their_rules() {
    check(include_str!("findings/roles.yaml"));
}

#[test]
fn requirements_name_known_objects_and_form_no_cycle() {
    check(include_str!("findings/order.yaml"));
}

#[test]
fn quotas_are_held_against_a_lower_bound() {
    check(include_str!("findings/quota.yaml"));
}
