//! With the chart's settings, behind the aggregator.

use std::collections::{BTreeMap, BTreeSet};

use crisp_testbed::{ControlPlane, Promtool};
use serde_json::{Value, json};

use super::audit::annotation;
use super::receiver::{Receiver, attribute};
use super::scrape::Scrape;
use super::traces::outline;
use super::{INSERT, NOTES, Notes, PROJECTION, SECRET, create, json_lines, patch};
use crate::support::installed::Installed;
use crate::support::user_who_may;

const MANUAL: &str = include_str!("../../../../../docs/observability.md");
const ALERTS: &str = include_str!("../../../../../charts/crisp/files/alerts.yaml");
const DASHBOARD: &str = include_str!("../../../../../charts/crisp/files/dashboard.json");

#[test]
fn metrics_spans_and_audit_events_arrive_and_hold_no_value_or_dsn() {
    let (Some(notes), Some(promtool)) = (Notes::new(), Promtool::new()) else { return };
    let Some(cluster) = ControlPlane::start() else { return };
    let collector = Receiver::start();
    let values = [
        "logLevel=4",
        "crisp.admission=true",
        "crisp.priorityAndFairness=true",
        "crisp.audit.enabled=true",
        "crisp.tracing.enabled=true",
        "crisp.tracing.samplingRatePerMillion=1000000",
        &format!("crisp.tracing.endpoint={}", collector.address),
        "crisp.projectionWebhook.enabled=true",
        "crisp.projectionWebhook.allowAnonymous=true",
    ];
    let Some(crisp) = Installed::new(&cluster, &values) else { return };
    crisp.apply(&include_str!("surroundings.yaml").replace("ADDRESS", &collector.address));
    let pod = crisp.start_with(&["--logging-format=json"], &[]);
    let (admin, dsn) = (pod.direct.with_token(&cluster.token("admin")), notes.database.dsn());
    crisp.store_dsn("notes", &dsn);
    crisp.apply(PROJECTION);
    crisp.wait_until_served("notes.example.com/v1", "notes");

    let user = user_who_may(&cluster, &["*"], "notes.example.com", &[]);
    let client = cluster.client(&user);
    let _watch = client.request("GET", &format!("{NOTES}?watch=true")).lines();
    let created = create(&client, "a", SECRET);
    let refused = patch(&client, "a", &format!("{SECRET}!"));
    let listed = client.get(&format!("{NOTES}?labelSelector=topic%3D{SECRET}"));
    assert_eq!([created.status, refused.status, listed.status], [201, 422, 200]);
    assert!(refused.text().contains(SECRET));

    crisp.apply(
        &PROJECTION
            .replace("{name: notes}", "{name: taken}")
            .replace("notes.example", "taken.example"),
    );
    Scrape::when(&admin, "projection_state projection=taken state=unrouted", |is| is == 1.0);
    let review = pod.direct.request("POST", "/admission/customresourceprojections");
    assert_eq!(review.json(&json!({})).send().status, 400);
    assert_eq!(pod.direct.with_token(&cluster.token(&user)).get("/metrics").status, 403);
    let dispatched = "apiserver_flowcontrol_dispatched_requests_total priority_level=exempt";
    Scrape::when(&admin, dispatched, |count| count > 0.0);
    Scrape::when(&admin, "poll_leader lease=kube-crisp/kube-crisp-poller", |leads| leads == 1.0);
    Scrape::when(&admin, "projection_state projection=notes state=serving", |is| is == 1.0);
    let scrape = Scrape::when(&admin, "watch_listener_connected", |up| up == 1.0);
    scrape.expect(&[
        ("projections_cache_unshared projection=notes", 1),
        ("apiserver_admission_webhook_admission_duration_seconds_count name=check.example.com rejected=false", 1),
        ("projections_unversioned", 0),
        ("admission_reviews_total result=error", 1),
    ]);
    promtool.run(["check", "metrics"], &scrape.text);
    the_manual_lists_every_series_with_its_labels(&scrape);
    alerts_and_panels_use_only_series_and_labels_that_exist(&scrape);

    let audit_id = created.header("audit-id").unwrap();
    let spans = collector.trace(audit_id);
    assert_eq!(outline(&spans)[1..3], [" kube-crisp.create", "  kube-crisp.sql.transaction"]);
    let datasource = attribute(&spans[2], "kube_crisp.datasource");
    assert!(scrape.text.contains(&format!("datasource={datasource}")));

    let output = pod.delete();
    let (events, log) = (json_lines(&output.stdout), json_lines(&output.stderr));
    let event = events.iter().rfind(|event| event["auditID"] == audit_id).unwrap();
    assert_eq!(event["user"]["username"], user);
    assert_eq!(
        event["annotations"]["failed-open.validating.webhook.admission.k8s.io/round_0_index_0"],
        "check.example.com"
    );
    let warns_of_cache = |line: &&Value| {
        line["projection"] == "notes" && line["msg"].as_str().unwrap().contains("its own cache")
    };
    assert_eq!(log.iter().filter(warns_of_cache).count(), 1);
    let line = log.iter().find(|line| line["msg"] == "write").unwrap();
    let write = json!({
        "projection": "notes", "resource": "notes.notes.example.com", "verb": "create",
        "datasource": datasource, "statement": INSERT,
    });
    for (key, value) in write.as_object().unwrap() {
        assert_eq!([annotation(event, key), &line[key]], [value; 2]);
    }
    assert_eq!([annotation(event, "rows"), &line["rows"]], [&json!("1"), &json!(1)]);

    let spans = format!("{:?}", collector.spans());
    for text in [scrape.text, spans, output.stdout, output.stderr] {
        for secret in [SECRET, &dsn, notes.database.name()] {
            assert!(!text.contains(secret), "{secret} is in:\n{text}");
        }
    }
}

fn the_manual_lists_every_series_with_its_labels(scrape: &Scrape) {
    let quoted =
        |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect::<BTreeSet<_>>();
    let tables = MANUAL.split("| Name | Labels | Meaning |\n|---|---|---|\n").skip(1);
    let rows = tables.flat_map(|table| table.lines().take_while(|line| !line.is_empty()));
    let documented: BTreeMap<_, _> = (rows.map(|row| row.split('|').collect::<Vec<_>>()))
        .map(|cells| (cells[1].trim_matches([' ', '`']), quoted(cells[2])))
        .collect();
    let served: BTreeMap<_, _> = (scrape.labels().into_iter())
        .filter(|(name, _)| !name.ends_with("_bucket") && !name.ends_with("_sum"))
        .filter_map(|(name, labels)| {
            Some((name.strip_prefix("kube_crisp_")?.trim_end_matches("_count"), labels))
        })
        .collect();
    assert_eq!(served, documented);
}

fn alerts_and_panels_use_only_series_and_labels_that_exist(scrape: &Scrape) {
    let files = [serde_saphyr::from_str(ALERTS).unwrap(), serde_json::from_str(DASHBOARD).unwrap()];
    let (queries, served) = (files.iter().flat_map(queries).collect::<Vec<_>>(), scrape.labels());
    assert!(queries.len() > 20);
    for query in queries {
        let text = query["expr"].as_str().unwrap();
        let series = words(text).filter(|word| word.starts_with("kube_crisp_"));
        let labels: BTreeSet<_> = series
            .flat_map(|name| served.get(name).unwrap_or_else(|| panic!("no series {name}")))
            .map(String::as_str)
            .collect();
        let grouped = enclosed(text, "by (", ')').flat_map(words);
        let matched = enclosed(text, "{", '}')
            .flat_map(|all| all.split(','))
            .filter_map(|one| words(one).next());
        let legend = enclosed(query["legendFormat"].as_str().unwrap_or_default(), "{{", '}');
        let described = enclosed(
            query["annotations"]["description"].as_str().unwrap_or_default(),
            "$labels.",
            ' ',
        );
        for label in grouped.chain(matched).chain(legend).chain(described) {
            assert!(labels.contains(label), "no label {label} in {text}");
        }
    }
}

/// The rules or the panels' targets.
fn queries(value: &Value) -> Vec<&Value> {
    match value {
        Value::Object(fields) if fields.contains_key("expr") => vec![value],
        Value::Object(fields) => fields.values().flat_map(queries).collect(),
        Value::Array(items) => items.iter().flat_map(queries).collect(),
        _ => Vec::new(),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

fn enclosed<'a>(text: &'a str, open: &'a str, close: char) -> impl Iterator<Item = &'a str> {
    text.split(open).skip(1).filter_map(move |rest| rest.split(close).next())
}
