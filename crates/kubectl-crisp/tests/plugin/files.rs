//! `-f`, and `schema`, which needs no more than a projection's text.

use std::fs;

use serde_json::json;

use crate::support::{
    SHOP, SHOP_FILE, Stage, assert_refused, json_of, objects, offline, stdout, text,
};

#[test]
fn schema_lists_tables_and_columns() {
    let printed = stdout(offline(&["schema", "-f", SHOP_FILE]));
    let expected = "\
fleets (fleets.shop.example.com)
  tables: fleets
  COLUMN      TYPE      READ FOR
  name        string    identity
  namespace   string    identity
  running     integer   field
  tier        string    label
  vans        integer   field

regions (regions.shop.example.com)
  tables: fleets, regions
";
    assert!(printed.starts_with(expected), "{printed}");
    assert_eq!(
        json_of(offline(&["schema", "-f", SHOP_FILE, "-o", "json"]))[2],
        json!({
            "projection": "totals",
            "resource": "totals.books.example.com",
            "tables": ["totals"],
            "columns": [{"name": "name", "type": "string", "usedFor": "identity"}],
        })
    );
}

#[test]
fn an_export_on_standard_input_and_the_cluster_give_the_same_answer() {
    let Some(stage) = Stage::shop() else { return };
    let exported = stage.kubectl().run(["get", "crp", "-o", "yaml"]);
    for subcommand in ["rbac", "schema", "can-i"] {
        let from_cluster = stdout(stage.crisp(subcommand));
        assert!(from_cluster.contains("fleets"));
        assert_eq!(
            stage.kubectl().stdin(&exported).run(["crisp", subcommand, "-f", "-"]),
            from_cluster
        );
    }
}

#[test]
fn a_file_reads_the_same_as_windows_saves_it_and_when_named_twice() {
    let folder = tempfile::tempdir().unwrap();
    let (file, other_spelling) = (folder.path().join("SHOP.YML"), folder.path().join("sub/.."));
    fs::create_dir(folder.path().join("sub")).unwrap();
    let windows = format!("\u{feff}{}", SHOP.replace('\n', "\r\n"));
    fs::write(&file, windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    let roles = stdout(offline(&["rbac", "-f", text(&file), "--filename", text(&other_spelling)]));
    assert_eq!(objects(&roles), objects(include_str!("shop_roles.yaml")));
}

#[test]
fn one_bad_path_or_projection_stops_all_output() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("more.yaml");
    let beside_shop = |path| offline(&["rbac", "-f", SHOP_FILE, "-f", text(path)]);
    assert_refused(&beside_shop(&file), 2, "more.yaml: cannot be read");
    assert_refused(&beside_shop(folder.path()), 1, "holds no .yaml or .yml file");

    fs::write(&file, "{apiVersion: v1, kind: ConfigMap}").unwrap();
    assert_refused(&beside_shop(&file), 1, "the file holds no CustomResourceProjection");
    assert_refused(
        &beside_shop(folder.path()),
        1,
        "the directory holds no CustomResourceProjection",
    );

    let copies = SHOP.replace("metadata: {name: ", "metadata: {name: the-");
    for (contents, cause) in [
        (copies.replace("books.example.com", "rbac.authorization.k8s.io"), "is reserved"),
        (copies.replace("plural: totals", "plural: '*'"), "spec.resource.plural"),
        (copies.replace("updateStatus", "updatestatus"), r#"did you mean "updateStatus"?"#),
        (copies.clone(), r#"projection "fleets" already uses "fleets""#),
        ("kind: [".to_owned(), "more.yaml: line"),
    ] {
        fs::write(&file, contents).unwrap();
        assert_refused(&beside_shop(&file), 1, cause);
    }
}
