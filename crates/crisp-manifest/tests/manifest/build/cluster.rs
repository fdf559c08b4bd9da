//! What `build` prints, on a real API server.

use crisp_testbed::{ControlPlane, wait_until};
use serde_json::{Value, json};

use super::network::isolated_application;
use super::{project, yaml};
use crate::support::{Project, repository};

#[test]
fn kubectl_creates_the_output_in_one_pass_and_roles_grant_their_intents() {
    let Some(cluster) = ControlPlane::shared() else { return };
    // Only built-in kinds, since kubectl waits for no CRD; and under names that no other test has.
    let shop = Project::new().built(&[&repository("examples/shop")]);
    let is_built_in = |object: &&Value| {
        !matches!(object["kind"].as_str().unwrap(), "Coupon" | "CustomResourceProjection")
            && object["metadata"]["namespace"] != "kube-crisp"
    };
    let list = json!({
        "apiVersion": "v1",
        "kind": "List",
        "items": Vec::from_iter(shop.iter().filter(is_built_in)),
    });
    let kubectl = cluster.kubectl();
    kubectl.stdin(&list.to_string().replace("shop", "built")).run(["create", "-f", "-"]);

    let can = |verb: &str, subresource: &str| {
        let user = "--as=system:serviceaccount:built:web";
        let subresource = format!("--subresource={subresource}");
        let words =
            ["auth", "can-i", verb, "coupons.built.example.org", &subresource, "-n=built", user];
        kubectl.try_run(words).success()
    };
    wait_until("the role takes effect", || can("patch", "status").then_some(()));
    assert!(!can("delete", ""));
}

#[test]
fn the_api_server_accepts_the_generated_policies() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let mut built =
        project(&isolated_application()).built(&[".", "--network-policies", "--scrape-from=a"]);
    built.retain(|object| object["kind"] == "NetworkPolicy");
    built.iter_mut().for_each(|policy| policy["metadata"]["namespace"] = "default".into());
    let list = json!({"apiVersion": "v1", "kind": "List", "items": built}).to_string();
    let created = cluster.kubectl().stdin(&list).run(["create", "--dry-run=server", "-f", "-"]);
    assert_eq!(created.matches("/cache-main-").count(), 3, "{created}");
}

#[test]
fn kubectl_reads_awkward_text_as_it_was_written() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let words = json!({"y": "1e3", "on": "<<", "0644": "12:30:45", "a": " x \n\n", "b": "---\n"});
    let tabs = json!({"a": "\tfirst\nsecond\n", "b": "\n\tafter a blank\n", "c": "x\n"});
    for data in [words, tabs] {
        let written =
            project(&format!("kind: ConfigMap\nmetadata: {{name: awkward}}\ndata: {data}"));
        let built = written.build(&["."]).expect(0).stdout;
        let read = cluster
            .kubectl()
            .stdin(&built)
            .run(["label", "--local", "-f", "-", "a=b", "-o", "json"]);
        assert_eq!(yaml(&read)["data"], data);
    }
}
