//! What each authoring kind becomes.

use serde_json::{Value, json};

use super::{annotation, find, manifests, names, objects, project, yaml};
use crate::support::Project;

#[test]
fn every_kind_becomes_what_the_fixture_says() {
    let built = project(include_str!("authored.yaml")).built(&["app.yaml", "-n", "shop"]);
    let expected = objects(&manifests(include_str!("expanded.yaml")));
    assert_eq!(names(&built), names(&expected));
    for (built, expected) in built.iter().zip(&expected) {
        assert_eq!(built, expected);
    }
}

#[test]
fn each_intent_grants_its_verbs() {
    for (intent, expected) in [
        ("watch", "pods: get list watch"),
        ("reconcile", "pods: get list patch update watch, pods/status: patch update"),
        ("finalize", "pods/finalizers: update"),
        ("watchAndFinalize", "pods: get list watch, pods/finalizers: update"),
        ("own", "pods: create delete get list watch"),
        ("readWrite", "pods: create delete get list update watch"),
        ("full", "pods: create delete get list patch update watch"),
        ("emit", "pods: create patch"),
    ] {
        let spec = format!("{{subjects: [default], roles: {{a: [{{{intent}: pods}}]}}}}");
        let built =
            project(&format!("kind: RoleSet\nmetadata: {{name: a}}\nspec: {spec}")).built(&["."]);
        let words = |list: &Value| list.to_string().replace(['[', ']', '"'], "").replace(',', " ");
        let rules = built[0]["rules"].as_array().unwrap().iter();
        let rules: Vec<_> = rules
            .map(|it| format!("{}: {}", words(&it["resources"]), words(&it["verbs"])))
            .collect();
        assert_eq!(rules.join(", "), expected);
    }
}

const GIFTS: &str = "
kind: CustomResourceDefinition
metadata: {name: gifts.shop.example.org, labels: {from: file, team: a}}
spec:
  group: shop.example.org
  scope: Cluster
  names: {kind: Gift, plural: gifts}
  versions:
    - {name: v1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
    - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
";

const FROM_FILE: &str = "
kind: CRD
metadata: {name: gift, labels: {team: b}}
spec:
  file: crds/gifts.yaml
  shortNames: [gf]
  printerColumns: [{name: Age, type: date, jsonPath: .metadata.creationTimestamp}]
---
apiVersion: shop.example.org
kind: Gift
metadata: {name: mug, namespace: shop}
";

#[test]
fn a_crds_file_is_a_part_of_its_author_even_if_the_directory_holds_it() {
    let project = Project::new()
        .file("deploy/app.yaml", manifests(FROM_FILE))
        .file("deploy/crds/gifts.yaml", manifests(GIFTS));
    let [crd, gift] = &project.built(&["deploy"])[..] else { panic!("not two objects") };
    assert_eq!(
        crd["metadata"],
        yaml("{name: gifts.shop.example.org, labels: {from: file, team: b}}")
    );
    assert_eq!(crd["spec"]["names"], yaml("{kind: Gift, plural: gifts, shortNames: [gf]}"));
    for version in crd["spec"]["versions"].as_array().unwrap() {
        assert_eq!(version["additionalPrinterColumns"][0]["name"], "Age");
    }
    assert_eq!(*gift, yaml("{apiVersion: shop.example.org/v2, kind: Gift, metadata: {name: mug}}"));

    project.write("deploy/crds/gifts.yaml", manifests(&GIFTS.replace("Cluster", "Global")));
    let output = project.build(&["deploy"]).expect(1);
    assert!(
        output.findings()[0].starts_with("deploy/crds/gifts.yaml:7:3: error[definition]"),
        "{output:?}"
    );
}

#[test]
fn a_definition_is_merged_over_the_short_form() {
    let built = project(
        "kind: CRD\nmetadata: {name: a}\nspec: {group: a.example.org, kind: Policy, \
         shortNames: [p], \
         definition: {scope: Cluster, names: {plural: policies}}}",
    )
    .built(&["."]);
    let spec = &find(&built, "CustomResourceDefinition/policies.a.example.org")["spec"];
    let names =
        "{kind: Policy, listKind: PolicyList, plural: policies, singular: policy, shortNames: [p]}";
    assert_eq!((&spec["names"], &spec["scope"]), (&yaml(names), &json!("Cluster")));
    assert_eq!(spec["versions"][0]["subresources"], json!({"status": {}}));
}

#[test]
fn a_ref_wins_over_a_crd_trait_by_trait_and_an_object_keeps_its_own_readiness() {
    let built = project(
        r#"
kind: CRD
metadata: {name: cache}
spec: {group: kv.example.org, kind: Cache, holdsData: true,
  readiness: {path: status.a, equals: crd}}
---
kind: CRDRef
metadata: {name: cache}
spec: {group: kv.example.org, kind: Cache, plural: caches, version: v1,
  readiness: {path: status.a, equals: ref}}
---
kind: Cache
metadata: {name: plain}
---
kind: Cache
metadata: {name: own, annotations: {@/readiness: '{"path": "status.a", "equals": "own"}'}}
"#,
    )
    .built(&["."]);
    for (name, equals) in [("Cache/plain", "ref"), ("Cache/own", "own")] {
        assert_eq!(annotation(find(&built, name), "readiness")["equals"], equals);
        assert_eq!(annotation(find(&built, name), "holds-data"), true);
    }
}

#[test]
fn a_trait_that_the_inputs_crd_has_dropped_is_gone() {
    let kind = |traits| {
        format!(
            "kind: CRD\nmetadata: {{name: a}}\nspec: {{group: kv.example.org, kind: Cache, {traits}}}"
        )
    };
    let old = project(&kind("holdsData: true")).build(&["."]).expect(0).stdout;
    let new = project(&format!("{}\n---\nkind: Cache\nmetadata: {{name: main}}", kind("")));
    let output = new.file("old.yaml", old).build(&["app.yaml", "--crds", "old.yaml"]).expect(0);
    assert!(!output.stdout.contains("holds-data"), "{}", output.stdout);
}

#[test]
fn a_flag_of_checks_that_are_off_says_so() {
    let project = project("kind: ConfigMap\nmetadata: {name: a}");
    let output = project.build(&["app.yaml", "--validate=false", "--previous", "app.yaml"]);
    assert!(output.expect(0).stderr.contains("--previous does nothing"));
}

#[test]
fn a_helm_test_is_not_missed_from_the_last_release() {
    let hook =
        "kind: PersistentVolumeClaim\nmetadata: {name: a, annotations: {helm.sh/hook: test}}";
    let project = project("kind: ConfigMap\nmetadata: {name: a}");
    let old = format!("apiVersion: v1\n{hook}");
    project.file("old.yaml", old).vet(&["app.yaml", "--previous", "old.yaml"]).expect(0);
}

#[test]
fn a_kind_that_holds_data_is_missed_before_it_is_ever_built() {
    let kind = "kind: CRD\nmetadata: {name: a}\nspec: {group: kv.example.org, kind: Cache, \
        holdsData: true}";
    let old = manifests(&format!("{kind}\n---\nkind: Cache\nmetadata: {{name: main}}"));
    let output =
        project(kind).file("old.yaml", old).vet(&["app.yaml", "--previous", "old.yaml"]).expect(1);
    assert!(output.findings()[0].contains("error[data-loss] Cache/default/main"), "{output:?}");
}
