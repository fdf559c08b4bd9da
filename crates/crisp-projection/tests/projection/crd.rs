use std::{collections::BTreeSet, fs, path::Path, sync::Once};

use crisp_api::document;
use crisp_projection::{Capabilities, Dialect, ProjectionSpec, crd, files};
use crisp_testbed::{ControlPlane, Response};
use serde_json::{Value, json};

use crate::{manifest, refusals, tickets, yaml};

const COLLECTION: &str = "/apis/crisp.kubecrisp.io/v1alpha1/customresourceprojections";

fn spec_schema(capabilities: &Capabilities) -> Value {
    crd(capabilities)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
        .take()
}

/// A value with every field that `schema` has. Each inner schema is noted with its JSON pointer.
fn sample<'a>(schema: &'a Value, pointer: String, places: &mut Vec<(String, &'a Value)>) -> Value {
    places.push((pointer.clone(), schema));
    match schema["type"].as_str() {
        Some("object") => (schema["properties"].as_object().into_iter().flatten())
            .map(|(name, inner)| (name, sample(inner, format!("{pointer}/{name}"), places)))
            .collect(),
        Some("array") => json!([sample(&schema["items"], format!("{pointer}/0"), places)]),
        Some("boolean") => json!(true),
        Some("string") => schema["enum"].get(0).cloned().unwrap_or(json!("1s")),
        None if pointer.ends_with("/writable") => json!(true),
        None if pointer.ends_with("/columns/0") => json!("a"),
        _ => json!(1),
    }
}

/// What the Rust types say of `spec` once `edit` has changed the value at `pointer`.
fn complaint(spec: &Value, pointer: &str, edit: impl FnOnce(&mut Value)) -> Option<String> {
    let mut spec = spec.clone();
    edit(spec.pointer_mut(pointer).unwrap());
    let node = document::read_documents(spec.to_string().as_bytes()).unwrap().remove(0);
    node.decode::<ProjectionSpec>().err().map(|mut failure| failure.errors.remove(0).message)
}

fn listed_after<'a>(message: &'a str, lead: &str) -> BTreeSet<&'a str> {
    message.split_once(lead).into_iter().flat_map(|(_, list)| list.split(", ")).collect()
}

#[test]
fn the_crd_and_the_types_know_the_same_fields() {
    let (schema, mut places) = (spec_schema(&Capabilities::built_in()), Vec::new());
    let spec = sample(&schema, String::new(), &mut places);
    assert_eq!(complaint(&spec, "", |_| ()), None);
    for (pointer, schema) in places {
        let Some(properties) = schema["properties"].as_object() else { continue };
        let message = complaint(&spec, &pointer, |object| object["zzzzzz"] = json!(1)).unwrap();
        let fields = properties.keys().map(String::as_str).collect();
        assert_eq!(listed_after(&message, "the fields here are "), fields, "{pointer}");
        for (name, property) in properties {
            let is_required =
                schema["required"].as_array().is_some_and(|r| r.contains(&json!(name)));
            let is_missed =
                complaint(&spec, &pointer, |object| object[name] = Value::Null).is_some();
            assert_eq!(is_missed, is_required, "{pointer}/{name}");
            assert!(property["description"].is_string(), "{pointer}/{name}");
        }
    }
}

#[test]
fn the_crd_and_the_types_know_the_same_enum_values() {
    let (schema, mut places) = (spec_schema(&Capabilities::built_in()), Vec::new());
    let spec = sample(&schema, String::new(), &mut places);
    for (pointer, schema) in places.into_iter().filter(|(_, schema)| schema["type"] == "string") {
        let message =
            complaint(&spec, &pointer, |word| *word = json!("zzzzzz")).unwrap_or_default();
        let mut known = listed_after(&message, "use one of ");
        // These are narrowed by refusals, not by types.
        if pointer.ends_with("sessionVariables/0/from") {
            known.retain(|source| !["Field", "LabelSelector"].contains(source));
        } else if ["/driver", "/provider", "Columns/0/type"]
            .iter()
            .any(|end| pointer.ends_with(end))
        {
            continue;
        }
        let allowed = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        assert_eq!(known, allowed.collect(), "{pointer}");
    }
}

#[test]
fn the_enum_and_rules_follow_the_registered_drivers() {
    let mut ours = Dialect::SQLITE;
    (ours.name, ours.notify) = ("ours", true);
    let dialects = vec![Dialect::SQLITE, ours];
    let schema = spec_schema(&Capabilities { dialects, credential_providers: Vec::new() });
    assert_eq!(
        schema["properties"]["dataSource"]["properties"]["driver"]["enum"],
        json!(["sqlite", "ours"])
    );
    let rules = schema["x-kubernetes-validations"].as_array().unwrap();
    let rule_at =
        |field: &str| &rules.iter().find(|rule| rule["fieldPath"] == field).unwrap()["rule"];
    assert!(rule_at(".watch.notify").as_str().unwrap().ends_with(r#"driver in ["ours"]"#));
    assert_eq!(rule_at(".dataSource.auth"), "!has(self.dataSource.auth)");
}

/// A real control plane that has the CRD.
fn cluster() -> Option<&'static ControlPlane> {
    static INSTALL: Once = Once::new();
    let cluster = ControlPlane::shared()?;
    INSTALL.call_once(|| {
        let text = document::to_yaml(&crd(&Capabilities::built_in()));
        let applied = cluster.kubectl().stdin(&text).try_run(["apply", "-f", "-"]);
        assert!(applied.success() && applied.stderr.is_empty(), "{}", applied.stderr);
        crisp_testbed::wait_until("the CRD is served", || {
            (cluster.client("admin").get(COLLECTION).status == 200).then_some(())
        });
    });
    Some(cluster)
}

fn try_create(cluster: &ControlPlane, manifest: &Value) -> Response {
    let path = format!("{COLLECTION}?dryRun=All&fieldValidation=Strict");
    cluster.client("admin").request("POST", &path).json(manifest).send()
}

#[test]
fn a_real_cluster_accepts_what_we_accept_and_refuses_the_plain_faults() {
    let Some(cluster) = cluster() else { return };
    for case in refusals::cases().into_iter().filter(|case| case.crd || case.refused.is_empty()) {
        let answer = try_create(cluster, &manifest(&case.patch));
        assert_eq!(
            answer.status,
            if case.crd { 422 } else { 201 },
            "{}\n{}",
            case.patch,
            answer.text()
        );
    }
    for patch in
        ["{cacheTTL: 5}", "{cacheTTL: 1d}", "{queries: {list: {maxBytes: 1MB}}}", "{mapping: null}"]
    {
        assert_eq!(try_create(cluster, &manifest(&yaml(patch))).status, 422, "{patch}");
    }
}

#[test]
fn a_real_clusters_defaults_are_ours() {
    let Some(cluster) = cluster() else { return };
    let effective = |spec: &ProjectionSpec| {
        let ProjectionSpec { data_source: source, queries, mapping, watch, resource, .. } = spec;
        let list = &queries.list;
        format!(
            "{:?}",
            (
                (source.dsn_key(), source.keep_alive_interval(), source.prepared_statements()),
                (
                    source.statement_timeout,
                    source.max_open_conns(50),
                    spec.paused,
                    resource.conversion
                ),
                (list.timeout(), list.max_rows(), list.max_bytes(), list.result_format),
                (mapping.name_separator(), &mapping.fields, mapping.on_unmappable_row),
                (
                    watch.poll_interval(),
                    watch.follower_poll_interval(),
                    watch.full_resync_interval()
                ),
                (watch.bookmark_interval(), watch.history_size(), spec.verbs()),
            )
        )
    };
    let mut stored = try_create(cluster, &manifest(&yaml("watch: {}"))).json();
    assert_eq!(stored["spec"]["watch"]["pollInterval"], "5s");
    let stored = serde_json::from_value(stored["spec"].take()).unwrap();
    assert_eq!(effective(&stored), effective(&tickets("{}").spec));
}

#[test]
fn the_examples_go_into_a_real_cluster_and_load_again_from_what_kubectl_prints() {
    let Some(cluster) = cluster() else { return };
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let (kubectl, capabilities) = (cluster.kubectl(), Capabilities::built_in());
    for example in ["pagila", "orders/postgres", "orders/mysql", "orders/sqlite"] {
        let loaded = files::load(&[examples.join(example)], &capabilities);
        assert!(
            !loaded.projections.is_empty() && loaded.invalid.is_empty(),
            "{:#?}",
            loaded.invalid.first().map(|i| &i.problems)
        );
        let paths: BTreeSet<&Path> =
            loaded.projections.iter().map(|file| file.source.file()).collect();
        for path in paths {
            for node in document::read_objects(&fs::read(path).unwrap()).unwrap() {
                if node.get("kind").and_then(|kind| kind.as_str()) == Some(crisp_projection::KIND) {
                    let path = format!("{COLLECTION}?fieldValidation=Strict");
                    let answer = cluster
                        .client("admin")
                        .request("POST", &path)
                        .json(&node.to_value())
                        .send();
                    assert_eq!(answer.status, 201, "{example}: {}", answer.text());
                }
            }
        }
        for format in ["yaml", "json"] {
            let printed = tempfile::NamedTempFile::new().unwrap();
            fs::write(&printed, kubectl.run(["get", "crp", "--show-managed-fields", "-o", format]))
                .unwrap();
            let again = files::load(&[printed.path()], &capabilities);
            assert_eq!(again.projections.len(), loaded.projections.len(), "{example} as {format}");
        }
        assert_eq!(cluster.client("admin").request("DELETE", COLLECTION).send().status, 200);
    }
}
