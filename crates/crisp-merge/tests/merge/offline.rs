use crisp_merge::offline::{self, File, FileError, Report, Resources, Steps};
use serde_json::json;

use crate::support::{Case, has_all, yaml};

const PIPELINE: &str = include_str!("pipeline.yaml");
const LOGIN: &str =
    "{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop}, stringData: {p: x}}";

fn file(text: &str) -> File {
    File::parse("f.yaml", text.as_bytes()).unwrap()
}

fn run(composition: &str, step: Option<&str>, manifests: &str) -> Report {
    let steps = Steps::of_composition(&file(composition), step).unwrap();
    let mut resources = Resources::default();
    resources.add(file(manifests)).unwrap();
    offline::run(&yaml("metadata: {namespace: shop}"), &steps, &resources, true, |_| None)
}

#[track_caller]
fn is_error<T: std::fmt::Debug>(result: Result<T, FileError>, parts: &[&str]) {
    has_all(result.unwrap_err().to_string(), parts);
}

#[test]
fn merge_steps_run_in_order_and_others_are_noted() {
    let report = run(PIPELINE, None, &format!("{{kind: List, items: [{LOGIN}]}}"));
    let target = |name| {
        let metadata = json!({"name": name, "namespace": "shop"});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"p": "eA=="}})
    };
    let items = [target("first"), target("second")];
    assert_eq!(
        yaml(&report.to_json()),
        json!({"apiVersion": "v1", "kind": "List", "items": items})
    );
    assert_eq!(report.to_yaml().split("---\n").map(yaml).collect::<Vec<_>>(), items);
    assert_eq!(
        report.notes,
        [
            r#"step "first": Merged=True (Success): 1 of 1 sources merged"#,
            "p  login",
            r#"step "ready": skipped, since its input is not a Merge"#,
            concat!(
                r#"debug: step "second": source "login" is data of "#,
                r#"v1 Secret "login" in namespace "shop": merged"#
            ),
            r#"step "second": Merged=True (Success): 1 of 1 sources merged"#,
            "p  login",
        ]
    );
    assert_eq!(yaml(&run(PIPELINE, Some("second"), LOGIN).to_json()), items[1]);
}

#[test]
fn a_fatal_step_names_its_line_and_leaves_no_target() {
    let report = run(&PIPELINE.replace("name: second", "name: first"), None, LOGIN);
    has_all(
        report.errors.join("\n"),
        &["f.yaml: line 18: step \"second\": target: an earlier step"],
    );
    assert_eq!(report.to_yaml() + &report.to_json(), "");
    let errors = run(&PIPELINE.replace("v1beta1", "v1"), None, LOGIN).errors;
    has_all(errors.join("\n"), &["line 7: step \"first\": apiVersion: must be"]);
}

#[test]
fn a_selector_matches_all_four_parts() {
    for (part, other) in [("v1", "v2"), ("Secret", "Pod"), ("login", "x"), ("shop", "''")] {
        has_all(run(PIPELINE, None, &LOGIN.replace(part, other)).errors.join("\n"), &["not found"]);
    }
}

#[test]
fn a_failure_to_fetch_is_fatal_even_for_an_optional_source() {
    let case = Case::of(&["{}"]).source(0, "resolution: Optional");
    let steps = Steps::of_input(&file(&case.input.to_string())).unwrap();
    let report = offline::run(&case.composite, &steps, &Resources::default(), false, |_| {
        Some(Err("it is down".to_owned()))
    });
    has_all(report.errors.join("\n"), &["sources[0].ref", "it is down"]);
}

#[test]
fn a_missing_source_is_shown_what_comes_near() {
    let optional =
        PIPELINE.replace("- name: login", "- name: login\n            resolution: Optional");
    for (part, other, near, is_slip) in [
        (", namespace: shop", "", "\"login\" with no namespace", true),
        ("v1", "v2", "v2 Secret", true),
        ("shop", "ops", "in namespace \"ops\"", false),
        ("login", "logins", "\"logins\"", false),
    ] {
        let manifest = LOGIN.replace(part, other);
        has_all(run(PIPELINE, None, &manifest).notes.join("\n"), &["f.yaml: line 1 has", near]);
        assert_eq!(run(&optional, None, &manifest).notes[0].contains(near), is_slip, "{near}");
    }
}

#[test]
fn a_step_that_reads_an_earlier_target_is_told_why_it_is_missing() {
    let source = "[{name: s, ref: {apiVersion: v1, kind: Secret, namespace: shop, name: first}}]";
    let report = run(&PIPELINE.replace("debug: true", &format!("sources: {source}")), None, LOGIN);
    has_all(report.notes.join("\n"), &["source \"s\" is an earlier step's target"]);
    has_all(report.errors.join("\n"), &["not found"]);
}

#[test]
fn a_slip_in_a_step_is_not_a_step_skipped() {
    let steps = |from, to| Steps::of_composition(&file(&PIPELINE.replace(from, to)), None);
    is_error(steps("input: &", "inputs: &"), &["line 5", "\"inputs\" holds a Merge"]);
    is_error(steps("step: ready", "step: first"), &["line 13", "second step is named"]);
    let errors = run(&PIPELINE.replace("canilho.net", "canilho.io"), None, LOGIN).errors;
    has_all(errors.join("\n"), &["apiVersion: must be"]);
    is_error(steps("merger.fn.canilho.net", "example.com"), &["no step"]);
}

#[test]
fn a_password_that_reads_as_a_tag_is_neither_lost_nor_shown() {
    let secret = |value| format!("kind: Secret\nstringData:\n  password: {value}\n\n  user: x\n");
    for value in ["!hunter2", "!!int hunter2"] {
        let error = File::parse("f.yaml", secret(value).as_bytes()).unwrap_err().to_string();
        assert!(!has_all(error, &["line 3", "in quotes"]).contains("hunter2"));
    }
    let utf16 = format!("\u{feff}{}", secret("!hunter2"));
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    is_error(File::parse("f.yaml", &utf16), &["line 3", "in quotes"]);
    let warnings = |value| Resources::default().add(file(&secret(value))).unwrap().join("\n");
    assert!(!has_all(warnings("!hunter2 x"), &["line 3", "tag"]).contains("hunter2"));
    assert!(!warnings("'!hunter2'").contains("tag"));
}

#[test]
fn a_file_that_holds_the_wrong_thing_says_so() {
    is_error(File::parse("f.yaml", b"p: ["), &["f.yaml: line"]);
    is_error(File::parse("f.yaml", b"p: 1\np: 2"), &["line 2: p is written twice"]);
    is_error(file("").composite(), &["holds no composite"]);
    is_error(file(PIPELINE).composite(), &["not a composite"]);
    is_error(file("{kind: X, metadata: {namespace: 7}}").composite(), &["metadata.namespace"]);
    is_error(Steps::of_input(&file("p: 1\n---\np: 2")), &["line 3: a second document"]);
    is_error(Steps::of_input(&file(PIPELINE)), &["--composition"]);
    is_error(Steps::of_composition(&file(LOGIN), None), &["holds no Composition"]);
    is_error(Steps::of_composition(&file("kind: Composition"), None), &["no step"]);
    is_error(Steps::of_composition(&file(PIPELINE), Some("frist")), &["did you mean \"first\""]);
    let twice = file(&format!("{LOGIN}\n---\n{LOGIN}"));
    is_error(Resources::default().add(twice), &["line 3", "duplicate", "line 1"]);
    let warnings = Resources::default().add(file(&LOGIN.replace("login", "7"))).unwrap();
    has_all(warnings.join("\n"), &["ignored", "metadata.name"]);
}
