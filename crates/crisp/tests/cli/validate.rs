use std::{
    fs, io,
    path::Path,
    process::{Command, Output},
};

const SHOP: &str = "\
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: shop}
spec:
  dataSource: {driver: sqlite, secretRef: {name: shop, namespace: kube-crisp}}
  resource: {group: shop.example.com, version: v1, kind: Item, plural: items, scope: Cluster, schema: {type: object}}
  queries: {list: {sql: select sku from items}}
  mapping: {name: sku}
";

fn command(directory: &Path, paths: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crisp"));
    command.current_dir(directory).arg("validate").args(paths);
    command
}

/// The exit code, standard output and standard error of validating `paths` among `files`.
fn validate(files: &[(&str, &str)], paths: &[&str]) -> io::Result<(Option<i32>, String, String)> {
    let directory = tempfile::tempdir()?;
    for (name, text) in files {
        fs::write(directory.path().join(name), text)?;
    }
    let Output { status, stdout, stderr } = command(directory.path(), paths).output()?;
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    Ok((status.code(), text(stdout), text(stderr)))
}

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

#[test]
fn a_valid_file_is_listed_and_counted() {
    let report = "ok  a.yaml: shop (items.shop.example.com/v1)\n\n1 projection(s) validated\n";
    assert_eq!(
        validate(&[("a.yaml", SHOP)], &["a.yaml"]).unwrap(),
        (Some(0), report.into(), String::new())
    );
}

#[test]
fn the_pagila_example_holds_ten_projections() {
    let output = command(repository(), &["examples/pagila"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(output.stdout.ends_with(b"\n\n10 projection(s) validated\n"));
}

#[test]
fn a_broken_projection_fails_alone_and_nothing_is_counted() {
    let broken = SHOP.replace("{name: shop}", "{name: broken}").replace("queries", "querys");
    let files = [("a.yaml", &*broken), ("b.yaml", SHOP), ("c.yaml", "a: 1\n b: 2")];
    let (code, stdout, stderr) = validate(&files, &["a.yaml", "b.yaml", "c.yaml"]).unwrap();
    assert_eq!((code, &*stdout), (Some(1), "ok  b.yaml: shop (items.shop.example.com/v1)\n"));
    let [syntax, field] = stderr.lines().collect::<Vec<_>>()[..] else { panic!("{stderr}") };
    assert!(syntax.starts_with("c.yaml: line 2, column "), "{syntax}");
    assert_eq!(
        field,
        r#"a.yaml: broken: line 7: spec.querys: unknown field "querys"; did you mean "queries"?"#
    );
}

#[test]
fn two_projections_may_not_share_a_resource_name() {
    let rival = SHOP.replace("{name: shop}", "{name: store}").replace("kind: Item", "kind: Good");
    let (code, stdout, stderr) = validate(&[("a.yaml", &rival), ("b.yaml", SHOP)], &["."]).unwrap();
    assert_eq!((code, &*stdout), (Some(1), "ok  ./b.yaml: shop (items.shop.example.com/v1)\n"));
    assert!(
        stderr.starts_with(r#"./a.yaml: store: line 6: spec.resource.plural: projection "shop""#),
        "{stderr}"
    );
}

#[test]
fn a_path_with_nothing_to_validate_fails() {
    for (path, expected, cause) in [
        ("secret.txt", 1, "secret.txt: the file holds no CustomResourceProjection"),
        (".", 1, ".: the directory holds no .yaml or .yml file"),
        ("gone.yaml", 2, "gone.yaml: cannot be read: "),
    ] {
        let (code, stdout, stderr) = validate(&[("secret.txt", "kind: Secret")], &[path]).unwrap();
        assert_eq!((code, &*stdout), (Some(expected), ""));
        assert!(stderr.starts_with(cause), "{stderr}");
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    for (paths, code, complaints) in
        [(&["examples/pagila"][..], 0, 0), (&["examples/pagila", "gone"], 2, 1)]
    {
        let (_, closed) = io::pipe().unwrap();
        let output = command(repository(), paths).stdout(closed).output().unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert_eq!(String::from_utf8_lossy(&output.stderr).lines().count(), complaints);
    }
}
