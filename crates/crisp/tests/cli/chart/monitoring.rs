//! The alerts and the dashboard.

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
