//! The roles, as text and as the API server takes them.

use serde_json::{Value, json};

use crate::support::{
    CRDS, PROJECTIONS, SHOP_FILE, Stage, condition, json_of, objects, offline, stdout, totals,
};

fn names(roles: &str) -> Vec<Value> {
    objects(roles).iter().map(|role| role["metadata"]["name"].clone()).collect()
}

#[test]
fn roles_hold_exactly_the_served_verbs_in_both_formats() {
    let expected = objects(include_str!("shop_roles.yaml"));
    let output = offline(&["rbac", "-f", SHOP_FILE]);
    let [summary, mix, command] = Vec::from_iter(output.stderr.lines())[..] else {
        panic!("{output:?}")
    };
    assert_eq!(summary, "3 ClusterRoles for 4 resources.");
    assert!(mix.contains("shop.example.com") && mix.contains("every namespace"), "{mix}");
    assert_eq!(command, "  kubectl crisp rbac --name-prefix kube-crisp-cluster regions");
    assert_eq!(objects(&stdout(output)), expected);
    assert_eq!(
        json_of(offline(&["rbac", "-f", SHOP_FILE, "-o", "json"])),
        json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleList",
            "items": expected,
        })
    );
}

#[test]
fn the_prefix_names_the_roles_and_aggregate_labels_each_for_its_own_tier() {
    let roles =
        objects(&stdout(offline(&["rbac", "-f", SHOP_FILE, "--aggregate", "--name-prefix=acme"])));
    for (role, tier) in roles[1..].iter().zip(["view", "edit"]) {
        let labels = json!({
            "crisp.kubecrisp.io/projected-group": "shop.example.com",
            format!("rbac.authorization.k8s.io/aggregate-to-{tier}"): "true",
        });
        let name = format!("acme:shop.example.com:{tier}");
        assert_eq!(role["metadata"], json!({"name": name, "labels": labels}));
    }
}

#[test]
fn kubectl_applies_both_formats_even_for_awkward_names() {
    let Some(stage) = Stage::shop() else { return };
    stage.create(PROJECTIONS, &totals("long", &format!("{}.example.com", "a".repeat(62))));
    // YAML would read these as a number and a boolean.
    let mut ambiguous = totals("ambiguous", "1.5");
    ambiguous["spec"]["resource"]["plural"] = "no".into();
    stage.create(PROJECTIONS, &ambiguous);
    for (format, outcome) in [("yaml", "created"), ("json", "unchanged")] {
        let roles = stdout(stage.crisp(&format!("rbac -o {format}")));
        let applied = stage.kubectl().stdin(&roles).run(["apply", "-f", "-"]);
        assert_eq!(applied.matches(outcome).count(), 5, "{applied}");
    }
    assert_eq!(stdout(stage.crisp("prune")), "");
}

#[test]
fn naming_part_of_a_group_earns_a_warning() {
    let Some(stage) = Stage::shop() else { return };
    let output = stage.crisp("rbac regions visits");
    assert!(
        output.stderr.starts_with("warning: fleets.shop.example.com is not in its group's roles")
    );
    assert_eq!(output.stderr.matches("warning").count(), 1, "{output:?}");
    assert!(!stdout(output).contains("fleets"));
}

#[test]
fn a_projection_gets_no_rule_for_names_that_are_not_its_own() {
    let Some(stage) = Stage::empty() else { return };
    stage.create(PROJECTIONS, &totals("serving", "books.example.com"));
    stage.set_status("serving", &json!({"servedPaths": ["/apis/books.example.com/v1/totals"]}));
    let mut rival = totals("rival", "books.example.com");
    rival["spec"]["queries"]["delete"] = json!({"sql": "delete from totals where name = :name"});
    stage.create(PROJECTIONS, &rival);
    for (name, r#type, reason) in [
        ("taken", "Registered", "GroupAlreadyServed"),
        ("shared", "ClearOfCRDs", "ResourceSharedWithCRD"),
        ("barred", "Ready", "GroupNotAllowed"),
        ("namesake", "Ready", "NameReservedByFile"),
        ("early", "Ready", "CompilationFailed"),
    ] {
        stage.create(PROJECTIONS, &totals(name, &format!("{name}.example.com")));
        stage.set_status(name, &json!({"conditions": [condition(r#type, "False", reason, "")]}));
    }
    stage.create(PROJECTIONS, &totals("twin", "twin.example.com"));
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    let spec = json!({
        "group": "twin.example.com", "scope": "Cluster",
        "names": {"kind": "Sum", "plural": "totals"},
        "versions": [{"name": "v7", "served": true, "storage": true, "schema": schema}],
    });
    stage.create(CRDS, &json!({"metadata": {"name": "totals.twin.example.com"}, "spec": spec}));

    let output = stage.crisp("rbac");
    for name in ["rival", "shared", "twin", "taken", "barred", "namesake"] {
        assert!(output.stderr.contains(&format!("{name}: left out")), "{output:?}");
    }
    assert_eq!(
        names(&stdout(output)),
        ["kube-crisp:books.example.com:view", "kube-crisp:early.example.com:view"]
    );
    assert_eq!(stdout(stage.crisp("rbac rival")), "");
}
