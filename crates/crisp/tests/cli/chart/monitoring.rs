//! The alerts and the dashboard.

use std::collections::BTreeSet;
use std::fs;

use crisp_testbed::{Helm, Promtool};
use serde_json::{Value, json};

use super::render;

const ALERT_CASES: &str = include_str!("alert_cases.yaml");

fn alerts(helm: &Helm) -> Value {
    render(helm, "prometheusrule", "prometheusRule.enabled=true")["spec"].take()
}

/// The rules' or the panels' queries.
fn expressions(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(expressions).collect(),
        Value::Object(fields) => match fields.get("expr") {
            Some(expression) => vec![expression.as_str().unwrap()],
            None => fields.values().flat_map(expressions).collect(),
        },
        _ => Vec::new(),
    }
}

fn dashboard(helm: &Helm) -> Value {
    let config_map = render(helm, "dashboard", "grafanaDashboard.enabled=true");
    serde_json::from_str(config_map["data"]["crisp.json"].as_str().unwrap()).unwrap()
}

#[test]
fn each_alert_fires_on_its_fault_and_none_on_a_healthy_server() {
    let (Some(helm), Some(promtool)) = (Helm::offline(), Promtool::new()) else { return };
    let (folder, alerts) = (tempfile::tempdir().unwrap(), alerts(&helm));
    let (rules, cases) = (folder.path().join("rules.yaml"), folder.path().join("cases.yaml"));
    fs::write(&rules, alerts.to_string()).unwrap();
    fs::write(&cases, ALERT_CASES).unwrap();
    promtool.run(["check", "rules", rules.to_str().unwrap()], "");
    promtool.run(["test", "rules", cases.to_str().unwrap()], "");
    for rule in alerts["groups"][0]["rules"].as_array().unwrap() {
        let name = &rule["alert"];
        assert!(ALERT_CASES.contains(&format!("alertname={name}")), "no case makes {name} fire");
    }
}

#[test]
fn prometheus_can_parse_the_query_of_every_panel() {
    let (Some(helm), Some(promtool)) = (Helm::offline(), Promtool::new()) else { return };
    let dashboard = dashboard(&helm);
    let rules: Vec<_> = (expressions(&dashboard).iter().enumerate())
        .map(|(n, query)| json!({"record": format!("panel{n}"), "expr": query.replace("$__rate_interval", "5m")}))
        .collect();
    assert!(!rules.is_empty());
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, json!({"groups": [{"name": "panels", "rules": rules}]}).to_string()).unwrap();
    promtool.run(["check", "rules", file.path().to_str().unwrap()], "");
}

#[test]
fn alerts_and_panels_name_only_documented_metrics() {
    let Some(helm) = Helm::offline() else { return };
    let manual = fs::read_to_string(format!("{}/docs/observability.md", super::ROOT)).unwrap();
    let documented: BTreeSet<_> =
        manual.split('`').map(|name| name.trim_start_matches("kube_crisp_")).collect();
    let text = json!([alerts(&helm), dashboard(&helm)]).to_string();
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let named: BTreeSet<_> = words.filter_map(|word| word.strip_prefix("kube_crisp_")).collect();
    assert!(!named.is_empty());
    for name in named {
        let histogram =
            ["_bucket", "_sum", "_count"].iter().find_map(|part| name.strip_suffix(part));
        assert!(
            documented.contains(histogram.unwrap_or(name)),
            "there is no metric kube_crisp_{name}"
        );
    }
}
