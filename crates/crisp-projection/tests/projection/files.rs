use std::{fs, os::unix::fs::symlink, path::Path};

use crisp_projection::{
    Capabilities, Refusal,
    files::{self, EmptyPath, FileError, Loaded},
};
use tempfile::TempDir;

use crate::TICKETS;

fn named(name: &str) -> String {
    TICKETS.replace("name: tickets", &format!("name: {name}"))
}

fn tree(files: &[(&str, &str)]) -> TempDir {
    // Its name starts with a dot, which is no reason to skip a root.
    let root = TempDir::new().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

fn load(path: impl AsRef<Path>) -> Loaded {
    files::load(&[path], &Capabilities::built_in())
}

fn names(loaded: &Loaded) -> Vec<&str> {
    loaded.projections.iter().map(|file| file.projection.metadata.name.as_str()).collect()
}

/// What is said of a file with this text, less the file's path.
fn problems(text: &str) -> Vec<String> {
    let root = tree(&[("p.yaml", text)]);
    let loaded = load(&root);
    assert!(loaded.errors.is_empty(), "{:?}", loaded.errors);
    let prefix = format!("{}/p.yaml: ", root.path().display());
    let problems = loaded.invalid.iter().flat_map(|invalid| &invalid.problems);
    problems.map(|problem| problem.to_string().strip_prefix(&prefix).unwrap().to_owned()).collect()
}

#[test]
fn a_tree_is_read_in_lexical_order() {
    let root = tree(&[
        ("c.yml", &format!("{}---\n{}", named("c2"), named("c1"))),
        ("b/deep.YAML", &named("b")),
        ("a.yaml", &named("a")),
        (".git/x.yaml", "{"),
        ("._a.yaml", "\0"),
        ("notes.txt", "{"),
    ]);
    let loaded = load(&root);
    assert_eq!(names(&loaded), ["a", "b", "c2", "c1"]);
    assert!(loaded.errors.is_empty() && loaded.invalid.is_empty() && loaded.empty.is_empty());
}

#[test]
fn a_config_map_mount_and_a_symlink_loop_load_once() {
    let root = tree(&[("..2026_01/a.yaml", &named("a")), ("..2026_01/sub/b.yaml", &named("b"))]);
    for (target, link) in
        [("..2026_01", "..data"), ("..data/a.yaml", "a.yaml"), ("..data/sub", "sub"), (".", "loop")]
    {
        symlink(target, root.path().join(link)).unwrap();
    }
    let loaded =
        files::load(&[root.path(), &root.path().join("a.yaml")], &Capabilities::built_in());
    assert_eq!(names(&loaded), ["a", "b"]);
    assert!(loaded.errors.is_empty() && loaded.invalid.is_empty() && loaded.empty.is_empty());
}

#[test]
fn a_file_that_cannot_be_read_is_an_error_apart_from_invalid_projections() {
    let invalid = named("bad").replace("scope: Cluster", "scope: 5");
    let root = tree(&[("a.yaml", "a: 1\nb: ]"), ("b.yaml", &format!("{invalid}---\n{TICKETS}"))]);
    symlink("gone", root.path().join("c.yaml")).unwrap();
    fs::File::create(root.path().join("d.yaml")).unwrap().set_len((256 << 20) + 1).unwrap();
    let loaded = load(&root);
    assert_eq!(names(&loaded), ["tickets"]);
    assert_eq!(loaded.invalid[0].source.name(), Some("bad"));
    let [FileError::Unparseable { cause, .. }, FileError::Unreadable { .. }, large] =
        &loaded.errors[..]
    else {
        panic!("{:?}", loaded.errors);
    };
    assert_eq!(cause.position.line, 2);
    assert!(large.to_string().contains("larger than 256 MiB"));
}

#[test]
fn a_path_with_nothing_to_read_is_noted() {
    let root = tree(&[("secret.json", r#"{"kind": "Secret"}"#)]);
    let file = root.path().join("secret.json");
    assert_eq!(load(&root).empty, [EmptyPath::Directory(root.path().into())]);
    assert_eq!(load(&file).empty, [EmptyPath::File(file)]);
}

#[test]
fn other_kinds_are_ignored() {
    let others = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}\n---\n\
                  {apiVersion: build.kubecrisp.io/v1alpha1, kind: App}\n---\nreplicas: 2\n---\njust text\n";
    assert_eq!(problems(others), [""; 0]);
}

#[test]
fn a_near_miss_of_our_type_is_refused() {
    for (right, wrong, said) in [
        ("ResourceProjection", "ResourceProjektion", "line 2: kind: unsupported value"),
        ("CustomResourceProjection", "Projection", "line 2: kind: unsupported value"),
        ("/v1alpha1", "/v1", "line 1: apiVersion: unsupported value"),
        ("crisp.kubecrisp.io", "example.com", "line 1: apiVersion: unsupported value"),
        (
            "kind: Custom",
            "Kind: Custom",
            r#"line 2: Kind: unknown field "Kind"; did you mean "kind"?"#,
        ),
    ] {
        let problems = problems(&TICKETS.replace(right, wrong));
        assert!(
            problems.iter().any(|line| line.starts_with(&format!("tickets: {said}"))),
            "{problems:?}"
        );
    }
}

#[test]
fn all_faults_are_told_once_with_line_field_and_spelling() {
    let text = TICKETS
        .replace("group: desk.example.com", "group: apps")
        .replace("sql:", "slq:")
        .replace("    name: ref", "    name: 7")
        .replace(
            "path: spec.topic",
            "path: spec.topic\n      type: integre\n  cacheTTL: 5\n  paused: no\n  paused: no",
        );
    assert_eq!(
        problems(&text),
        [
            "tickets: line 10: spec.resource.group: the group \"apps\" is reserved; \
             use one under a domain of your own, such as shop.example.com",
            r#"tickets: line 18: spec.queries.list.slq: unknown field "slq"; did you mean "sql"?"#,
            "tickets: line 20: spec.mapping.name: expected a string, found the number 7; put it in quotes",
            r#"tickets: line 24: spec.mapping.fields[0].type: unsupported value "integre"; did you mean "integer"?"#,
            "tickets: line 25: spec.cacheTTL: expected a duration with its unit, such as 500ms, 10s or 0s, found the number 5",
            "tickets: line 27: spec.paused: duplicate field; write it once",
        ]
    );
}

#[test]
fn a_faulty_name_is_shown_on_one_line() {
    let [nameless] = &problems(&TICKETS.replace("name: tickets", "labels: {}"))[..] else {
        panic!()
    };
    assert_eq!(nameless, "(unnamed): line 3: metadata.name: required field is missing");
    assert!(
        problems(&named(r#""a\nb""#))[0].starts_with(r"a\nb: line 4: metadata.name: invalid value")
    );
}

#[test]
fn the_second_use_of_a_name_points_at_the_first() {
    let [problem] = &problems(&format!("{TICKETS}---\n{TICKETS}"))[..] else { panic!() };
    assert!(
        problem.starts_with("tickets: line 28: metadata.name: the name is already used at "),
        "{problem}"
    );
    assert!(problem.ends_with("p.yaml:4"), "{problem}");
}

#[test]
fn a_later_refusal_finds_its_line() {
    let loaded = load(tree(&[("p.yaml", TICKETS)]));
    let source = &loaded.projections[0].source;
    assert_eq!(source.locate(&Refusal::new("spec.queries.list.sql", "no such table")).line, 18);
    assert_eq!(source.line(&"spec.mapping.fields[0].type".into()), 22);
}
