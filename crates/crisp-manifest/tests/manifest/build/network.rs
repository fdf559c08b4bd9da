//! `--network-policies`.

use serde_json::Value;

use super::{project, yaml};
use crate::support::Project;

const APPLICATION: &str = include_str!("network.yaml");
const FLAGS: [&str; 4] = [".", "--network-policies", "--scrape-from", "monitoring"];

fn policy(namespace: &str, spec: &str) -> String {
    format!(
        "---\nkind: NetworkPolicy\nmetadata: {{name: given, namespace: {namespace}}}\n\
         spec: {spec}\n"
    )
}

/// Both namespaces deny everything.
pub(super) fn isolated_application() -> String {
    let deny = |namespace| policy(namespace, "{podSelector: {}, policyTypes: [Ingress, Egress]}");
    [APPLICATION, &deny("shop"), &deny("data")].concat()
}

/// The added policies: each name without its digest, and the spec.
fn added(text: &str, flags: &[&str]) -> Vec<(String, Value)> {
    let built = project(text).built(flags).into_iter().filter(|it| it["kind"] == "NetworkPolicy");
    let named = built.filter_map(|policy| {
        let (name, _) = policy["metadata"]["name"].as_str()?.rsplit_once('-')?;
        Some((
            format!("{}/{name}", policy["metadata"]["namespace"].as_str()?),
            policy["spec"].clone(),
        ))
    });
    named.collect()
}

#[test]
fn both_ends_of_an_address_are_opened_with_dns_and_scrapes() {
    let of = |namespace| {
        format!("namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {namespace}}}}}")
    };
    let (cache, db) =
        ("podSelector: {matchLabels: {cache: main}}", "podSelector: {matchLabels: {app: db}}");
    let ports = "ports: [{port: sql, protocol: TCP}, {port: 53, protocol: UDP}]";
    let dns = "{ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]}";
    let metrics = "ports: [{port: 9121, protocol: TCP}]";
    let expected = [
        (
            "data/cache-main-to-db",
            format!(
                "{db}\npolicyTypes: [Ingress]\ningress: [{{from: [{{{}, {cache}}}], {ports}}}]",
                of("shop")
            ),
        ),
        (
            "shop/cache-main-egress",
            format!(
                "{cache}\npolicyTypes: [Egress]\negress: [{{to: [{{{}, {db}}}], {ports}}}, {dns}]",
                of("data")
            ),
        ),
        (
            "shop/cache-main-scrape",
            format!(
                "{cache}\npolicyTypes: [Ingress]\ningress: [{{from: [{{{}}}], {metrics}}}]",
                of("monitoring")
            ),
        ),
    ];
    assert_eq!(
        added(&isolated_application(), &FLAGS),
        expected.map(|(name, spec)| (name.to_owned(), yaml(&spec)))
    );
}

#[test]
fn nothing_is_added_without_the_flag_or_for_a_conductor() {
    let text = isolated_application();
    assert_eq!(added(&text, &["."]), []);
    assert_eq!(added(&text.replace("terminate", "conduct"), &FLAGS), []);
    project(&text).build(&[".", "--scrape-from", "monitoring"]).expect(2);
}

#[test]
fn a_direction_is_opened_only_where_it_is_isolated_already() {
    let unlabelled = "{podSelector: {matchExpressions: [{key: open, operator: DoesNotExist}]}, \
        policyTypes: [Egress]}";
    for (namespace, spec, expected) in [
        ("elsewhere", "{podSelector: {}}", ""),
        ("data", "{podSelector: {}}", "data/cache-main-to-db"),
        ("data", "{podSelector: {}, policyTypes: [Egress]}", ""),
        ("data", "{podSelector: {matchLabels: {app: other}}}", ""),
        ("shop", "{podSelector: {}}", "shop/cache-main-scrape"),
        (
            "shop",
            "{podSelector: {matchLabels: {cache: main}}, egress: [{}]}",
            "shop/cache-main-egress shop/cache-main-scrape",
        ),
        ("shop", "{podSelector: {matchLabels: {cache: main, more: x}}, policyTypes: [Egress]}", ""),
        ("shop", unlabelled, ""),
    ] {
        let added = added(&[APPLICATION, &policy(namespace, spec)].concat(), &FLAGS);
        let names: Vec<_> = added.into_iter().map(|(name, _)| name).collect();
        assert_eq!(names.join(" "), expected, "{namespace}: {spec}");
    }
}

#[test]
fn a_policy_is_narrowed_to_the_pods_that_further_labels_isolate() {
    let text =
        [APPLICATION, &policy("data", "{podSelector: {matchLabels: {tier: back}}}")].concat();
    let narrowed =
        "{matchLabels: {app: db}, matchExpressions: [{key: tier, operator: In, values: [back]}]}";
    assert_eq!(added(&text, &FLAGS)[0].1["podSelector"], yaml(narrowed));
}

#[test]
fn pods_may_run_in_another_namespace_than_their_object() {
    let text = isolated_application().replace("terminate,", "terminate, podNamespace: data,");
    let names: Vec<_> = added(&text, &FLAGS).into_iter().map(|(name, _)| name).collect();
    assert_eq!(
        names,
        ["data/cache-main-to-db", "data/cache-main-egress", "data/cache-main-scrape"]
    );
}

#[test]
fn a_second_build_adds_no_copies() {
    let narrowing = policy("data", "{podSelector: {matchLabels: {tier: back}}}");
    for text in [isolated_application(), [APPLICATION, &narrowing].concat()] {
        let first = project(&text).build(&FLAGS).expect(0).stdout;
        assert_eq!(Project::new().file("built.yaml", &first).build(&FLAGS).expect(0).stdout, first);
    }
}

#[test]
fn a_selector_that_fails_stops_the_build() {
    let text = isolated_application().replace("self.metadata.name", "self.spec.pods");
    let output = project(&text).build(&FLAGS).expect(1);
    assert!(output.stderr.contains("network.podSelector: no such key: pods"), "{output:?}");
}
