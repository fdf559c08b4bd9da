//! The Helm chart, and the manifests that are made from it.

mod monitoring;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crisp_api::document;
use crisp_testbed::{ControlPlane, Helm, Process};
use serde_json::{Value, json};

use crate::support::installed::CHART;
use crate::support::{CRISP, server_account};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const EVERYTHING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/chart/everything.yaml");

/// The one object that a template gives with these `--set` values.
fn render(helm: &Helm, template: &str, values: &str) -> Value {
    let template = format!("templates/{template}.yaml");
    let yaml = helm.run(["template", "crisp", CHART, "--show-only", &template, "--set", values]);
    document::read_value(yaml.as_bytes()).unwrap().value
}

fn files_below(root: &Path) -> BTreeMap<PathBuf, String> {
    let paths =
        ["", "optional"].into_iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let files = paths.map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    files
        .map(|path| {
            (path.strip_prefix(root).unwrap().to_owned(), fs::read_to_string(&path).unwrap())
        })
        .collect()
}

#[test]
fn the_chart_has_the_crd_and_the_version_of_the_binary() {
    let printed = Process::run(CRISP, ["crd"], &[]).stdout;
    let kept = fs::read_to_string(format!("{CHART}/files/crd.yaml")).unwrap();
    assert!(kept == printed, "the chart's CRD is out of date; run scripts/generate-manifests");
    let chart =
        document::read_value(&fs::read(format!("{CHART}/Chart.yaml")).unwrap()).unwrap().value;
    assert_eq!(chart["appVersion"], env!("CARGO_PKG_VERSION"));

    let Some(helm) = Helm::offline() else { return };
    let mut expected = document::read_value(printed.as_bytes()).unwrap().value;
    expected["metadata"]["annotations"] = json!({"helm.sh/resource-policy": "keep"});
    assert!(render(&helm, "crd", "crd.install=true") == expected);
}

#[test]
fn the_manifests_are_what_the_chart_gives() {
    let Some(helm) = Helm::offline() else { return };
    let fresh = tempfile::tempdir().unwrap();
    let script = format!("{ROOT}/scripts/generate-manifests");
    let env = [("HELM", helm.program().to_str().unwrap())];
    let output = Process::run(script, [fresh.path()], &env);
    assert!(output.success(), "{output:?}");
    let (fresh, kept) =
        (files_below(fresh.path()), files_below(&Path::new(ROOT).join("manifests")));
    let differing: Vec<_> =
        fresh.keys().chain(kept.keys()).filter(|&name| fresh.get(name) != kept.get(name)).collect();
    assert!(differing.is_empty(), "run scripts/generate-manifests for {differing:?}");
}

#[test]
fn helm_lints_the_chart_bare_and_with_every_option() {
    let Some(helm) = Helm::offline() else { return };
    helm.run(["lint", "--strict", CHART]);
    helm.run(["lint", "--strict", CHART, "--values", EVERYTHING]);
}

#[test]
fn the_notes_say_when_nothing_gives_projections() {
    let Some(helm) = Helm::offline() else { return };
    let warns = |values: &str| {
        let printed = helm.run(["install", "crisp", CHART, "--dry-run=client", "--set", values]);
        printed.contains("crisp will not start")
    };
    assert!(warns("crisp.watchProjections=false"));
    assert!(!warns("crisp.watchProjections=false,crisp.extraArgs={--projection-dir=/p}"));
    assert!(!warns("crisp.watchProjections=true"));
}

#[test]
fn values_that_cannot_work_are_refused_by_name() {
    let Some(helm) = Helm::offline() else { return };
    for (values, complaint) in [
        ("crisp.admision=true", "admision"),
        ("crisp.shutdownDelayDuration=15", "shutdownDelayDuration"),
        ("crisp.dataSourceNamespaces={Team A}", "dataSourceNamespaces"),
        ("crisp.tracing.enabled=true", "crisp.tracing.endpoint"),
        ("crisp.tracing.enabled=true,crisp.tracing.endpoint=http://collector:4317", "endpoint"),
        ("crisp.caBundle=bm9uZQ==", "crisp.caBundle holds no certificate"),
        ("crisp.shutdownDelayDuration=0.5m30000ms", "terminationGracePeriodSeconds"),
        ("crisp.audit.enabled=true,crisp.audit.logPath=/var/log/audit", "crisp.audit.logPath"),
        ("podDisruptionBudget.minAvailable=2", "podDisruptionBudget.minAvailable"),
        ("podDisruptionBudget.minAvailable=51%", "podDisruptionBudget.minAvailable"),
        ("image.digest=latest", "digest"),
        ("serviceAccount.create=false", "serviceAccount.name"),
    ] {
        let output = helm.try_run(["template", "crisp", CHART, "--set", values]);
        assert!(
            !output.success() && output.stderr.contains(complaint),
            "{values}: {}",
            output.stderr
        );
    }
}

#[test]
fn a_release_of_kube_crisp_keeps_its_selector_and_its_audit_flags() {
    let Some(helm) = Helm::offline() else { return };
    let flag = json!("--audit-log-maxsize=1000000");
    for flags in
        ["extraFlags.audit-log-maxsize=1000000", "extraFlags={--audit-log-maxsize=1000000}"]
    {
        let values =
            format!("nameOverride=kube-crisp,crisp.audit.enabled=true,crisp.audit.{flags}");
        let spec = render(&helm, "deployment", &values)["spec"].take();
        let selector =
            json!({"app.kubernetes.io/name": "kube-crisp", "app.kubernetes.io/instance": "crisp"});
        assert_eq!(spec["selector"], json!({"matchLabels": selector}));
        let args = spec["template"]["spec"]["containers"][0]["args"].as_array().unwrap();
        assert_eq!(args.last(), Some(&flag));
    }
}

#[test]
fn the_network_policy_lets_out_to_databases_and_webhooks() {
    let Some(helm) = Helm::offline() else { return };
    let values = "networkPolicy.enabled=true,networkPolicy.databaseEgress[0].ports[0].port=5432,\
        networkPolicy.extraEgress[0].ports[0].port=9443";
    let rules = render(&helm, "networkpolicy", values)["spec"]["egress"].take();
    assert_eq!([1, 2].map(|index| rules[index]["ports"][0]["port"].clone()), [5432, 9443]);
}

#[test]
fn secrets_can_be_read_only_where_the_server_may_use_them() {
    let Some(helm) = Helm::offline() else { return };
    for (namespaces, flag, grants) in [
        ("null", "home", json!([["Role", "home"]])),
        ("{a,b,a}", "a,b", json!([["Role", "a"], ["Role", "b"]])),
        ("{*}", "", json!([["ClusterRole", null]])),
    ] {
        let values = format!("crd.install=false,crisp.dataSourceNamespaces={namespaces}");
        let yaml = helm.run(["template", "crisp", CHART, "--namespace=home", "--set", &values]);
        assert!(yaml.contains(&format!("- --datasource-namespaces={flag}\n")), "{yaml}");
        let objects = yaml.split("\n---\n").filter(|text| text.contains("resources: [secrets]"));
        let roles = objects.map(|text| document::read_value(text.as_bytes()).unwrap().value);
        let found: Value =
            roles.map(|role| json!([role["kind"], role["metadata"]["namespace"]])).collect();
        assert_eq!(found, grants);
    }
}

#[test]
fn the_api_server_accepts_every_option_and_the_manifests_under_restricted_pod_security() {
    let (Some(cluster), Some(helm)) = (ControlPlane::shared(), Helm::offline()) else { return };
    // It makes the manifests' namespace, which a dry run would not.
    server_account(cluster);
    let kubectl = cluster.kubectl();
    kubectl.stdin(include_str!("chart/surroundings.yaml")).run(["create", "-f", "-"]);
    let monitoring =
        ["crd/servicemonitors.monitoring.coreos.com", "crd/prometheusrules.monitoring.coreos.com"];
    kubectl.run(["wait", "--for=condition=Established"].iter().chain(&monitoring));

    let dry_run = [
        "apply",
        "--server-side",
        "--force-conflicts",
        "--dry-run=server",
        "--warnings-as-errors",
        "-f",
    ];
    let long_name = "a-release-whose-name-is-as-long-as-helm-will-let-it-be";
    let everything = helm.run([
        "template",
        &long_name[..53],
        CHART,
        "--namespace=restricted",
        "--values",
        EVERYTHING,
    ]);
    let accepted = kubectl.stdin(&everything).run(dry_run.iter().chain(&["-"]));
    assert_eq!(accepted.lines().count(), everything.matches("\nkind: ").count());
    for folder in ["manifests", "manifests/optional"] {
        kubectl.run(dry_run.iter().chain(&[&*format!("{ROOT}/{folder}")]));
    }
}
