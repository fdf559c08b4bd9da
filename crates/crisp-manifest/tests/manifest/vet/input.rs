//! What a PATH may be, and what happens when one is broken.

use serde_json::json;

use super::{config_map, listed, order, shop};
use crate::support::Project;

fn names(project: &Project, paths: &[&str]) -> Vec<String> {
    listed(&project.vet(&[paths, &["-v", "-o", "json"]].concat()).expect(0))
}

#[test]
fn one_broken_file_gets_its_line_and_column_and_the_others_are_still_checked() {
    let project = shop()
        .file("a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a: b\n")
        .file("b.yaml", order("b", "{total: 1, refund: 2}"))
        .file("c.yaml", order("c", "{total: 1}"))
        .file("d.yaml", b"apiVersion: v1\nkind: \xff\n");
    let output = project.vet(&["."]).expect(1);
    let [broken, rule, encoding] = output.findings()[..] else { panic!("{output:#?}") };
    assert!(broken.starts_with("a.yaml:4:10: error[parse] "), "{broken}");
    assert!(rule.starts_with("b.yaml:4:1: error[cel] Order/default/b spec: "), "{rule}");
    assert!(encoding.starts_with("d.yaml:2:7: error[parse] the text is not UTF-8"), "{encoding}");
    assert!(output.stdout.contains("2 valid, 3 invalid, 0 unchecked"), "{}", output.stdout);
}

#[test]
fn a_directory_gives_its_manifests_in_order_and_nothing_else() {
    let project = Project::new()
        .file("b.yml", config_map("b"))
        .file("a/deep.YAML", config_map("a"))
        .file("c.json", r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}}"#)
        .file("d.txt", config_map("text"))
        .file(".git/e.yaml", config_map("hidden"))
        .file("cue.mod/f.yaml", config_map("module"))
        .file("values.yaml", "replicas: 1\nreplicas: 2\n")
        .file("tsconfig.json", "{ // not even JSON\n")
        .file("datasources.yaml", "apiVersion: 1\ndatasources: []\n")
        .file("Chart.yaml", "apiVersion: v2\nname: shop\n")
        .file("kustomization.yaml", "resources: [b.yml]\n")
        .file("overlay.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n");
    std::os::unix::fs::symlink(project.path(), project.path().join("a/loop")).unwrap();
    assert_eq!(names(&project, &[".", "b.yml"]), ["a", "b", "c"]);
    assert_eq!(names(&project, &["d.txt", ".git"]), ["text", "hidden"]);
    assert!(project.vet(&["values.yaml"]).expect(1).stdout.contains("has no apiVersion"));
}

#[test]
fn a_file_is_judged_by_its_content_and_not_by_its_name() {
    let flux =
        "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: b}}";
    let values = format!(
        "replicas: 1\nextraObjects:\n- {}target: {{apiVersion: v1, kind: Pod}}",
        config_map("x")
    );
    let project = Project::new()
        .file("a/chart.yaml", config_map("a"))
        .file("a/kustomization.yaml", flux)
        .file("b/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1\nresources: []")
        .file("b/values.yaml", values);
    assert_eq!(names(&project, &["."]), ["a", "b"]);
}

#[test]
fn a_file_that_only_lacks_its_api_version_is_passed_over_with_a_note() {
    let project = shop()
        .file("slip.yaml", config_map("a").replace("apiVersion", "apiversion"))
        .file("values.yaml", "metadata: {}");
    let note = "note: slip.yaml is passed over: it has kind and metadata, but no apiVersion\n";
    assert_eq!(project.vet(&["."]).expect(0).stderr, note);
    assert!(project.vet(&[".", "-v"]).stderr.contains("values.yaml is passed over"));
}

#[test]
fn a_faulty_member_of_a_map_is_reported_and_hides_no_other() {
    let (good, bad) = (config_map("a"), config_map("b").replace("apiVersion", "apiversion"));
    for text in [format!("a: {good}b: {bad}c: null"), format!("objects:\n b: {bad} a: {good}")] {
        let output = shop().file("map.yaml", text).vet(&["."]).expect(1);
        assert!(
            matches!(output.findings()[..], [only] if only.starts_with("map.yaml:2:")),
            "{output:?}"
        );
        assert!(output.stdout.contains("2 valid, 1 invalid"), "{output:?}");
    }
    assert_eq!(
        names(&Project::new().file("a.yaml", format!("b: null\na:\n- {good}")), &["."]),
        ["a"]
    );
}

#[test]
fn a_parse_error_names_its_likely_cause() {
    for (text, cause) in [
        ("apiVersion: v1\n<<<<<<< HEAD\nkind: Pod\n", "merge conflict"),
        ("{{- if .Values.a }}\napiVersion: v1\n", "template"),
    ] {
        let output = Project::new().stdin(text).vet(&["-"]).expect(1);
        assert!(output.stdout.contains(cause), "{output:?}");
    }
}

#[test]
fn a_flag_that_has_no_effect_says_so() {
    let reference = "{apiVersion: build.kubecrisp.io/v1alpha1, kind: CRDRef, metadata: {name: a}, \
        spec: {group: kv.example.org, kind: Cache, plural: caches, version: v1}}";
    let project = shop().file("a.yaml", config_map("a")).file("ref.yaml", reference);
    for (flags, note) in [
        (&["--skip=ConfigMpa"][..], "ConfigMpa matches no object; the nearest kind is ConfigMap"),
        (&["--previous=-"], "--previous: no objects in -"),
        (&["--crds=crd.yaml", "--crds=ref.yaml"], "--crds: CRDRef/a has no effect"),
    ] {
        let output = project.vet(&[&["a.yaml"], flags].concat()).expect(0);
        assert!(output.stderr.contains(note), "{output:?}");
    }
    assert_eq!(project.vet(&["a.yaml", "--skip=configmap", "--previous=a.yaml"]).stderr, "");
}

#[test]
fn a_kind_that_is_provided_and_has_no_schema_is_named_once() {
    let objects = "\
{apiVersion: build.kubecrisp.io/v1alpha1, kind: CRDRef, metadata: {name: a},
 spec: {group: kv.example.org, kind: Cache, plural: caches, version: v1}}
---
{apiVersion: kv.example.org/v1, kind: Cache, metadata: {name: a}}
---
{apiVersion: kv.example.org/v1, kind: Cache, metadata: {name: b}}";
    let project = Project::new().file("a.yaml", objects);
    let notes = project.vet(&["a.yaml", "--strict"]).expect(0).stderr;
    assert!(notes.starts_with("note: Cache.kv.example.org v1 is unchecked: no schema"), "{notes}");
    assert_eq!(notes.lines().count(), 1);
    assert_eq!(project.vet(&["a.yaml", "--skip=Cache"]).stderr, "");
}

#[test]
fn lists_arrays_and_maps_of_objects_are_flattened() {
    let object =
        |name| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}});
    let documents = [
        json!({"apiVersion": "v1", "kind": "List", "items": [object("a"), null, [object("b")]]}),
        json!({
            "apiVersion": "v1", "kind": "ConfigMapList", "items": [{"metadata": {"name": "c"}}],
        }),
        json!({"objects": {"d": object("d"), "kind": object("e")}, "rest": [object("f")]}),
        json!({"apiVersion": "v1", "kind": "List", "items": null}),
    ];
    for separator in ["\n", "\n---\n"] {
        let project =
            Project::new().stdin(documents.clone().map(|it| it.to_string()).join(separator));
        assert_eq!(names(&project, &["-"]), ["a", "b", "c", "d", "e", "f"]);
    }
}

#[test]
fn an_object_in_a_map_is_found_at_its_own_line() {
    let text =
        "objects:\n  web:\n    apiVersion: v1\n    kind: ConfigMap\n    metadata: {name: Web}\n";
    let output = Project::new().stdin(text).vet(&["-"]).expect(1);
    assert!(output.stdout.starts_with("<stdin>:5:16: error[metadata] "), "{}", output.stdout);
}

#[test]
fn every_spelling_of_a_file_gets_the_same_report() {
    let text = format!("%YAML 1.1\n---\n# empty\n--- # one\n{}...\n", order("a", "{total: -1}"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let spellings: [Vec<u8>; 5] = [
        text.clone().into(),
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in spellings {
        let output = shop().file("a.yaml", bytes).vet(&["."]).expect(1);
        let places: Vec<_> = output.findings().iter().map(|it| it.split(" Order").next()).collect();
        assert_eq!(places, [Some("a.yaml:8:1: error[cel]"), Some("a.yaml:8:8: error[schema]")]);
    }
}

#[test]
fn aliases_are_bounded_over_a_whole_file() {
    let (text, uses) = ("x".repeat(1000), ["*a"; 500].join(","));
    let document = format!("{{apiVersion: a.b/v1, kind: A, a: &a {text}, b: [{uses}]}}\n---\n");
    Project::new().stdin(document.clone()).vet(&["-"]).expect(0);
    let output = Project::new().stdin(document.repeat(10)).vet(&["-"]).expect(1);
    assert!(output.stdout.contains("error[parse] aliases expand"), "{}", output.stdout);
}

#[test]
fn nesting_is_checked_to_the_limit_and_refused_beyond_it() {
    let crd = |depth| {
        let schema = format!("{}{{}}{}", "{not: ".repeat(depth), "}".repeat(depth));
        let version = format!("{{name: v1, schema: {{openAPIV3Schema: {schema}}}}}");
        format!(
            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
             spec: {{versions: [{version}]}}"
        )
    };
    let report = |depth| Project::new().stdin(crd(depth)).vet(&["-"]).expect(1).stdout;
    assert!(report(245).contains("schemas may nest 128 levels"));
    assert!(report(300).contains("error[parse] objects and lists are nested more than 256"));
}

#[test]
fn what_cannot_be_read_or_holds_nothing_is_exit_2() {
    let project = shop().file("empty/values.yaml", "a: b").file("broken.yaml", "apiVersion: [");
    let lost = "{apiVersion: build.kubecrisp.io/v1alpha1, kind: CRD, metadata: {name: a}, \
        spec: {file: gone}}";
    project.write("lost.yaml", lost);
    let huge = std::fs::File::create(project.path().join("huge.yaml")).unwrap();
    huge.set_len((256 << 20) + 1).unwrap();
    for (words, says) in [
        (&["crd.yaml", "absent.yaml"][..], "absent.yaml: cannot be read"),
        (&["huge.yaml"], "larger than 256 MiB"),
        (&["empty"], "no objects in empty"),
        (&["-"], "no objects in -"),
        (&["-", "--previous", "-"], "one standard input"),
        (&["crd.yaml", "--crds", "broken.yaml"], "--crds: broken.yaml:1:"),
        (&["crd.yaml", "--crds", "empty"], "--crds: no CRD or projection in empty"),
        (&["crd.yaml", "--previous", "broken.yaml"], "--previous: broken.yaml:1:"),
        (&["crd.yaml", "--previous", "lost.yaml"], "CRD/a cannot be expanded: lost.yaml:1:"),
        (&["crd.yaml", "--crds", "lost.yaml"], "gone cannot be read"),
        (&["crd.yaml", "--root", "absent"], "is not a directory"),
        (&["crd.yaml", "--level", "shema=off"], "did you mean \"schema\"?"),
        (&["crd.yaml", "--level", "schema=warn"], "did you mean \"warning\"?"),
        (&["crd.yaml", "-n", "Shop"], "RFC 1123"),
        (&["crd.yaml", "--accept-secrets", "vault"], "possible values"),
    ] {
        let output = project.vet(words).expect(2);
        assert!(output.stdout.is_empty() && output.stderr.contains(says), "{words:?}: {output:#?}");
    }
}
