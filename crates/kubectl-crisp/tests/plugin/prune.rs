//! `prune` removes what is left over, and nothing else.

use serde_json::json;

use crate::support::{API_SERVICES, GROUP_LABEL, RBAC, Stage, assert_refused, stdout};

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

pub(crate) fn add_role(stage: &Stage, name: &str, group: &str) {
    let metadata = json!({"name": name, "labels": {GROUP_LABEL: group}});
    stage.create(&format!("{RBAC}/clusterroles"), &json!({"metadata": metadata}));
}

pub(crate) fn has_role(stage: &Stage, name: &str) -> bool {
    stage.exists(&format!("{RBAC}/clusterroles/{name}"))
}

#[test]
fn roles_of_groups_that_nothing_serves_go_with_their_bindings() {
    let Some(stage) = Stage::shop() else { return };
    stage.register("files.example.com", true, true);
    stage.register("dead.example.com", true, false);
    stage.register("crd.example.com", false, true);
    stage.register("shop.example.com", true, false);
    stage.set_status("totals", &json!({"servedPaths": ["/apis/earlier.example.com/v1/totals"]}));
    for name in ["shop", "files", "earlier", "dead", "crd", "gone"] {
        add_role(&stage, name, &format!("{name}.example.com"));
    }
    // Unescaped in a URL, this name would be that of the binding that must stay.
    stage.bind("kept?\u{1b}", "gone", ("User", "ada"), None);
    stage.bind("kept", "shop", ("User", "ada"), None);
    stage.bind("local", "gone", ("User", "ada"), Some("default"));
    let metadata = json!({"name": "namesake", "labels": {"test": "true"}});
    let namesake = json!({"metadata": metadata, "roleRef": {"kind": "Role", "name": "gone"}});
    stage.create(&format!("{RBAC}/namespaces/default/rolebindings"), &namesake);

    let expected = r"clusterrole/crd (nothing serves crd.example.com)
clusterrole/dead (nothing serves dead.example.com)
clusterrole/gone (nothing serves gone.example.com)
  clusterrolebinding/kept?\u{1b}
  rolebinding/local -n default
";
    assert_eq!(stdout(stage.crisp("prune")), expected);
    assert_eq!(stdout(stage.crisp("prune --delete=false")), expected);
    let output = stage.crisp("prune --delete");
    assert_eq!(output.stderr, "Deleted 3 ClusterRoles and 2 bindings.\n");
    assert_eq!(stdout(output), expected);
    for (path, stays) in [
        ("clusterroles/shop", true),
        ("clusterroles/files", true),
        ("clusterroles/earlier", true),
        ("clusterroles/gone", false),
        ("clusterrolebindings/kept", true),
        ("clusterrolebindings/kept%3F%1B", false),
        ("namespaces/default/rolebindings/namesake", true),
        ("namespaces/default/rolebindings/local", false),
    ] {
        assert_eq!(stage.exists(&format!("{RBAC}/{path}")), stays, "{path}");
    }
    assert!(stage.exists(&format!("{API_SERVICES}/v1.dead.example.com")));
}

#[test]
fn only_managed_api_services_that_are_undeclared_and_unavailable_go() {
    let Some(stage) = Stage::shop() else { return };
    add_role(&stage, "gone", "gone.example.com");
    let services = [
        ("dead", true, false),
        ("shop", true, false),
        ("files", true, true),
        ("theirs", false, false),
    ];
    for (name, managed, available) in services {
        stage.register(&format!("{name}.example.com"), managed, available);
    }
    let expected = "apiservice/v1.dead.example.com (undeclared and unavailable: ServiceNotFound)\n";
    let output = stage.crisp("prune --apiservices");
    assert!(output.stderr.starts_with("warning: apiservice/v1.shop.example.com is unavailable"));
    assert_eq!(output.stderr.matches("warning").count(), 1, "{output:?}");
    assert_eq!(stdout(output), expected);
    assert_eq!(stdout(stage.crisp("prune --apiservices --delete=true")), expected);
    for (name, ..) in services {
        assert_eq!(stage.exists(&format!("{API_SERVICES}/v1.{name}.example.com")), name != "dead");
    }
    assert!(has_role(&stage, "gone"));
}

#[test]
fn a_failed_listing_or_a_binding_that_stays_keeps_the_role() {
    let Some(stage) = Stage::empty() else { return };
    add_role(&stage, "gone", "gone.example.com");
    stage.bind("gone", "gone", ("User", "ada"), None);
    let listings: [(&[&str], &str, &[&str]); 5] = [
        (&["list"], "crisp.kubecrisp.io", &["customresourceprojections"]),
        (&["list"], "apiregistration.k8s.io", &["apiservices"]),
        (&["list"], RBAC_GROUP, &["clusterroles"]),
        (&["list"], RBAC_GROUP, &["clusterrolebindings"]),
        (&["list"], RBAC_GROUP, &["rolebindings"]),
    ];
    for withheld in 0..listings.len() {
        let mut rules = listings.to_vec();
        rules[withheld] = (&["delete"], RBAC_GROUP, &["clusterroles", "clusterrolebindings"]);
        let output = stage.crisp_as(&stage.user_who_may(&rules), "prune --delete");
        assert_refused(&output, 1, &format!("cannot list resource {:?}", listings[withheld].2[0]));
    }
    let rules = [&listings[..], &[(&["delete"], RBAC_GROUP, &["clusterroles"])]].concat();
    let output = stage.crisp_as(&stage.user_who_may(&rules), "prune --delete");
    assert!(!output.success() && output.stderr.contains("cannot delete clusterrolebinding/gone"));
    assert!(has_role(&stage, "gone") && stage.exists(&format!("{RBAC}/clusterrolebindings/gone")));
}
