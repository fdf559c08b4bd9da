//! The program that kubectl calls to complete a command line.

use std::fs;

use crisp_testbed::Process;
use serde_json::json;

use crate::kubeconfig::unreachable;
use crate::support::{Stage, plugin_folder, stdout, text};

/// What is offered at the end of `kubectl crisp LINE`, without descriptions, then the directive.
fn offered(stage: &Stage, user: &str, line: &str) -> String {
    let answer = stdout(stage.run("kubectl_complete-crisp", user, line));
    answer.lines().filter_map(|line| line.split('\t').next()).collect::<Vec<_>>().join(" ")
}

#[test]
fn kubectl_completes_each_kind_of_word() {
    let Some(stage) = Stage::shop() else { return };
    for (line, expected) in [
        ("", "rbac can-i schema status prune help :4"),
        ("s", "schema status :4"),
        ("--context testbed pr", "prune :4"),
        ("help ca", "can-i :4"),
        ("status ", "fleets regions totals visits :4"),
        ("rbac fleets --aggregate -o json totals ", "regions visits :4"),
        ("rbac -f shop.yaml ", ":4"),
        ("prune ", ":4"),
        ("prune --d", "--delete :4"),
        ("rbac -o ", "yaml json :4"),
        ("can-i --output=t", "table :4"),
        ("can-i -n kube-s", "kube-system :4"),
        ("can-i --as ", ":4"),
        ("status --context ", "testbed :4"),
        ("schema -f ", ":0"),
        ("status --kubeconfig=", ":0"),
    ] {
        assert_eq!(offered(&stage, "admin", line), expected, "{line:?}");
    }
    let kubectl = stage.kubectl();
    assert_eq!(kubectl.run(["__complete", "crisp", "can-i", "--output=t"]), "table\n:4\n");
    let described = kubectl.run(["__complete", "crisp", "status", "f"]);
    assert_eq!(described, "fleets\tfleets.shop.example.com\n:4\n");
}

#[test]
fn the_cluster_that_is_asked_is_the_one_on_the_line() {
    let Some(stage) = Stage::shop() else { return };
    let admin = stage.cluster.kubeconfig("admin");
    assert_eq!(offered(&stage, "stranger", "status t"), ":4");
    assert_eq!(
        offered(&stage, "stranger", &format!("status --kubeconfig {} t", text(&admin))),
        "totals :4"
    );
    assert_eq!(offered(&stage, "admin", "status --context=other t"), ":4");
}

#[test]
fn with_no_cluster_in_reach_it_says_nothing_and_offers_no_files() {
    let folder = plugin_folder();
    let (program, config) =
        (folder.path().join("kubectl_complete-crisp.exe"), folder.path().join("config"));
    fs::rename(folder.path().join("kubectl_complete-crisp"), &program).unwrap();
    let prompt = json!({"exec": {"command": "sh", "args": ["-c", "echo Password: >&2; exit 1"]}});
    for contents in [String::new(), "{".to_owned(), unreachable(&json!({})), unreachable(&prompt)] {
        fs::write(&config, contents).unwrap();
        for words in [&["status", ""][..], &["can-i", "-n", ""]] {
            let output = Process::run(&program, words, &[("KUBECONFIG", text(&config))]);
            assert_eq!((output.success(), &*output.stdout, &*output.stderr), (true, ":4\n", ""));
        }
    }
}
