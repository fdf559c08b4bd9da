//! `can-i`, against real RBAC.

use crisp_testbed::wait_until;
use serde_json::{Value, json};

use crate::support::{RBAC, SHOP_FILE, Stage, assert_refused, json_of, objects, stdout, totals};

const VIEW: &str = "kube-crisp:shop.example.com:view";
const EDIT: &str = "kube-crisp:shop.example.com:edit";

fn shop_with_roles() -> Option<Stage<'static>> {
    let stage = Stage::shop()?;
    for role in objects(include_str!("shop_roles.yaml")) {
        stage.create(&format!("{RBAC}/clusterroles"), &role);
    }
    Some(stage)
}

/// Whether `verb` is allowed on the first row.
fn allowed(rows: &Value, verb: &str) -> bool {
    rows[0]["verbs"][verb]["allowed"].as_bool().unwrap()
}

#[test]
fn the_table_has_all_four_marks_and_the_legend_names_the_missing_roles() {
    let Some(stage) = Stage::shop() else { return };
    let user = stage.user_who_may(&[
        (&["list"], "crisp.kubecrisp.io", &["customresourceprojections"]),
        (&["get", "delete"], "shop.example.com", &["visits", "visits/status"]),
    ]);
    let output = stage.crisp_as(&user, "can-i visits regions");
    let cluster_wide = "  kube-crisp-cluster:shop.example.com:view, with a ClusterRoleBinding\n";
    let legend =
        format!("  {VIEW}, with a RoleBinding\n  {EDIT}, with a RoleBinding\n{cluster_wide}");
    assert!(output.stderr.contains(&legend), "{output:?}");
    // The role holds namespaced kinds even if the question names none.
    let advice = stage.crisp_as(&user, "can-i regions").stderr;
    assert!(advice.contains(&format!("bind:\n{cluster_wide}A ClusterRoleBinding")), "{advice}");
    let advised = stage.crisp(advice.trim_end().rsplit_once("kubectl crisp ").unwrap().1);
    assert_eq!(advised.stderr, "1 ClusterRole for 1 resource.\n");
    let role = objects(&stdout(advised)).remove(0);
    assert_eq!(role["metadata"]["name"], "kube-crisp-cluster:shop.example.com:view");
    assert_eq!(role["rules"][0]["resources"], json!(["regions"]));
    let unmixed = stage.crisp_as(&user, "can-i totals").stderr;
    assert!(unmixed.ends_with(" kube-crisp:books.example.com:view, with a ClusterRoleBinding\n"));
    // Files may hold a part of their group.
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, totals("sums", "shop.example.com").to_string()).unwrap();
    let of_a_file = stage.crisp_as(&user, &format!("can-i -f {}", file.path().display())).stderr;
    assert!(of_a_file.contains(&format!("bind:\n{cluster_wide}")), "{of_a_file}");
    let expected = "\
RESOURCE                         GET   LIST   WATCH   CREATE   UPDATE   PATCH   DELETE   DELETECOLLECTION
regions.shop.example.com         no    no     -       -        -        -       -        -
visits.shop.example.com          yes   no     no      no       -        -       yes!     -
visits.shop.example.com/status   yes   -      -       -        no       no      yes!     -
";
    assert_eq!(stdout(output), expected);
    let as_printed = "can-i visits.shop.example.com/status regions.shop.example.com";
    assert_eq!(stdout(stage.crisp_as(&user, as_printed)), expected);

    let cell = |served, allowed| json!({"served": served, "allowed": allowed});
    let verbs = json!({
        "get": cell(true, true), "list": cell(false, false), "watch": cell(false, false),
        "create": cell(false, false), "update": cell(true, false), "patch": cell(true, false),
        "delete": cell(false, true), "deletecollection": cell(false, false),
    });
    assert_eq!(
        json_of(stage.crisp_as(&user, "can-i visits -o json"))[1],
        json!({
            "group": "shop.example.com",
            "resource": "visits/status",
            "scope": "Namespaced",
            "verbs": verbs,
        })
    );
}

#[test]
fn the_namespace_is_the_flags_or_the_contexts_and_cluster_kinds_ignore_it() {
    let Some(stage) = shop_with_roles() else { return };
    stage.bind("ada", VIEW, ("User", "ada"), Some("default"));
    let may_list =
        |words| allowed(&json_of(stage.crisp(&format!("can-i --as ada -ojson {words}"))), "list");
    wait_until("the binding to apply", || may_list("fleets").then_some(()));
    assert!(!may_list("fleets -n elsewhere"));
    assert!(!may_list("regions -n default"));

    let kubectl = stage.kubectl();
    kubectl.run(["config", "set-context", "--current", "--namespace=elsewhere"]);
    let table = kubectl.try_run(["crisp", "can-i", "--as=ada", "fleets"]);
    assert!(table.stderr.contains("For ada, in the namespace elsewhere."), "{table:?}");
    assert!(!stdout(table).contains("yes"));
}

#[test]
fn as_adds_the_implicit_groups_for_a_reviewer_and_for_an_impersonator() {
    let Some(stage) = shop_with_roles() else { return };
    stage.bind("all", VIEW, ("Group", "system:authenticated"), None);
    stage.bind("accounts", EDIT, ("Group", "system:serviceaccounts:shop"), None);
    stage.bind("staff", EDIT, ("Group", "staff"), None);
    let list: (&[&str], _, &[&str]) =
        (&["list"], "crisp.kubecrisp.io", &["customresourceprojections"]);
    let reviewer = stage
        .user_who_may(&[list, (&["create"], "authorization.k8s.io", &["subjectaccessreviews"])]);
    let impersonator = stage
        .user_who_may(&[list, (&["impersonate"], "", &["users", "groups", "serviceaccounts"])]);
    for caller in [reviewer, impersonator] {
        for (who, may_write) in [
            ("--as=ada", false),
            ("--as=ada --as-group=staff --as-group=other", true),
            ("--as=system:serviceaccount:shop:till", true),
            ("--as=system:serviceaccount:shop:till --as-group=other", true),
            ("--as=system:serviceaccount:bank:till", false),
        ] {
            let rows = json_of(stage.crisp_as(&caller, &format!("can-i fleets -ojson {who}")));
            assert_eq!(
                (allowed(&rows, "get"), allowed(&rows, "create")),
                (true, may_write),
                "{who}"
            );
        }
    }
    let neither =
        stage.kubectl_as("stranger").try_run(["crisp", "can-i", "--as=ada", "-f", SHOP_FILE]);
    assert_refused(&neither, 1, "cannot impersonate");
}

#[test]
fn aggregated_roles_reach_those_who_hold_the_clusters_own() {
    let Some(stage) = Stage::shop() else { return };
    stage.cluster.start_controller_manager();
    for role in objects(&stdout(stage.crisp("rbac --aggregate"))) {
        stage.create(&format!("{RBAC}/clusterroles"), &role);
    }
    for (role, may_write) in [("admin", true), ("edit", true), ("view", false)] {
        stage.bind(role, role, ("User", &format!("{role}-holder")), Some("default"));
        wait_until(&format!("{role} to include the roles"), || {
            let rows = json_of(stage.crisp(&format!("can-i fleets -ojson --as={role}-holder")));
            (allowed(&rows, "list") && allowed(&rows, "create") == may_write).then_some(())
        });
    }
}
