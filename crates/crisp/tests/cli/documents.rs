//! Discovery and OpenAPI, held against what a real API server says of equal CRDs.

mod core_group;
mod discovery;
mod merged;
mod openapi;

use std::sync::OnceLock;

use crisp_api::document;
use crisp_testbed::{Client, ControlPlane, Response, wait_until};
use serde_json::{Value, json};

use crate::support::{Desk, Standalone};

const GADGETS: &str = include_str!("documents/gadgets.yaml");
const GROUP: &str = "tool-shed.example.com";
const VERSIONS: [&str; 3] = ["v1", "v1beta1", "v2alpha1"];
const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

/// A server of the tickets and the gadgets.
fn serve() -> (Desk, Standalone) {
    let desk = Desk::new();
    desk.write("gadgets.yaml", GADGETS);
    let server = desk.serve().standalone();
    (desk, server)
}

/// The shared control plane, once it publishes a CRD for each projection of the gadgets.
fn cluster_with_crds(crisp: &Client) -> Option<&'static ControlPlane> {
    static CREATED: OnceLock<()> = OnceLock::new();
    let cluster = ControlPlane::shared()?;
    CREATED.get_or_init(|| {
        let admin = cluster.client("admin");
        for text in GADGETS.split("\n---\n") {
            let projection = document::read_value(text.as_bytes()).unwrap().value;
            let request =
                admin.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions");
            let answer = request.json(&equal_crd(&projection["spec"]["resource"], crisp)).send();
            assert_eq!(answer.status, 201, "{answer:?}");
        }
        let kinds =
            [("v1", "WorkBench"), ("v1", "Gadget"), ("v1beta1", "Gadget"), ("v2alpha1", "Gadget")];
        for (version, kind) in kinds {
            let paths =
                [format!("/apis/{GROUP}/{version}"), format!("/openapi/v3/apis/{GROUP}/{version}")];
            for path in paths.iter().map(String::as_str).chain(["/apis", "/openapi/v2"]) {
                let accept = if path == "/apis" { AGGREGATED } else { "*/*" };
                wait_until(path, || {
                    get_as(&admin, path, accept).text().contains(kind).then_some(())
                });
            }
        }
    });
    Some(cluster)
}

/// It has those subresources that crisp answers at.
fn equal_crd(resource: &Value, crisp: &Client) -> Value {
    let answers = |name: &str| {
        crisp.get(&format!("/apis/{GROUP}/v1/namespaces/default/gadgets/t-1/{name}")).status == 200
    };
    let declared = resource["subresources"].as_object().cloned().into_iter().flatten();
    let subresources: Value = declared.filter(|(name, _)| answers(name)).collect();
    let main = json!({"name": resource["version"], "schema": resource["schema"]});
    let versions = [&main]
        .into_iter()
        .chain(resource["versions"].as_array().into_iter().flatten())
        .map(|version| {
            json!({
                "name": version["name"],
                "served": version["served"] != false,
                "storage": *version == main,
                "schema": {"openAPIV3Schema": version["schema"]},
                "subresources": subresources,
                // The API server refuses fields that all versions share while their schemas differ.
                "selectableFields": (version["served"] != false).then(|| &resource["selectableFields"]),
            })
        });
    let names = ["kind", "listKind", "plural", "singular", "shortNames", "categories"];
    json!({
        "metadata": {"name": format!("{}.{GROUP}", resource["plural"].as_str().unwrap())},
        "spec": {
            "group": GROUP,
            "scope": resource["scope"],
            "names": names.into_iter().map(|name| (name, resource[name].clone())).collect::<Value>(),
            "versions": versions.collect::<Value>(),
        },
    })
}

fn get_as(client: &Client, path: &str, accept: &str) -> Response {
    client.request("GET", path).header("Accept", accept).send()
}

/// Calls `visit` on every value, a parent before its children.
fn walk(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    visit(value);
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| walk(item, visit)),
        Value::Object(members) => members.values_mut().for_each(|member| walk(member, visit)),
        _ => {}
    }
}

/// Fails with the place of the first difference, since the documents are too long to read.
#[track_caller]
fn assert_same(ours: &Value, real: &Value, place: &str) {
    if let (Value::Object(left), Value::Object(right)) = (ours, real) {
        for key in left.keys().chain(right.keys()) {
            assert_same(&ours[key], &real[key], &format!("{place} > {key}"));
        }
    }
    assert!(ours == real, "at {place}\ncrisp: {ours}\nreal:  {real}");
}

/// The references in an OpenAPI document that lead nowhere.
fn dangling_references(document: &Value) -> Vec<String> {
    let mut references = Vec::new();
    walk(&mut document.clone(), &mut |value| {
        references.extend(value["$ref"].as_str().map(str::to_owned))
    });
    assert!(!references.is_empty());
    references.retain(|reference| document.pointer(&reference[1..]).is_none());
    references
}
