use std::collections::BTreeMap;

use crisp_projection::{Capabilities, Dialect, Projection};
use serde::Deserialize;
use serde_json::Value;

use crate::{manifest, tickets, yaml};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    pub(crate) patch: Value,
    #[serde(default)]
    pub(crate) refused: BTreeMap<String, String>,
    #[serde(default)]
    pub(crate) crd: bool,
}

pub(crate) fn cases() -> Vec<Case> {
    serde_json::from_value(yaml(include_str!("refusals.yaml"))).unwrap()
}

#[test]
fn each_fault_is_refused_at_its_field_and_nothing_else_is() {
    for Case { patch, refused, .. } in cases() {
        let projection: Projection = serde_json::from_value(manifest(&patch)).unwrap();
        let refusals = projection.refusals(&Capabilities::built_in());
        let lines: Vec<String> = refusals.iter().map(ToString::to_string).collect();
        assert_eq!(lines.len(), refused.len(), "{patch}\n{lines:#?}");
        for (field, part) in refused {
            let says = |line: &String| {
                line.strip_prefix(&format!("spec.{field}: ")).is_some_and(|m| m.contains(&part))
            };
            assert!(lines.iter().any(says), "{patch}\n{field}: {part}\n{lines:#?}");
        }
    }
}

#[test]
fn refusals_follow_the_registered_drivers_and_providers() {
    let mut ours = Dialect::MYSQL;
    (ours.name, ours.notify) = ("ours", true);
    let own = Capabilities { dialects: vec![ours], credential_providers: vec!["vault".into()] };
    let projection = tickets(
        "{dataSource: {driver: ours, auth: {provider: vault}}, watch: {notify: {channel: c}},
          queries: {list: {sql: 'select 1 # :comment'}}}",
    );
    assert_eq!(projection.refusals(&own), []);
    assert_eq!(projection.refusals(&Capabilities::built_in()).len(), 2);
    assert_eq!(tickets("{}").refusals(&own)[0].field, "spec.dataSource.driver".into());
}
