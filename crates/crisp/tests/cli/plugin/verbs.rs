//! Tries every verb on every resource and subresource, through the aggregator.

use crisp_testbed::{Client, wait_until};
use serde_json::{Value, json};

use super::plugin;
use crate::support::installed::Installed;

/// A resource or subresource, its kind, and the verbs that `shop.yaml` has queries for.
type Place = (&'static str, &'static str, &'static [&'static str]);

const READS: [&str; 3] = ["get", "list", "watch"];
/// In an order in which each can succeed.
const VERBS: [&str; 8] =
    ["create", "get", "list", "watch", "update", "patch", "delete", "deletecollection"];
const PLACES: [Place; 8] = [
    ("fleets", "Fleet", &VERBS),
    ("fleets/status", "Fleet", &["get", "update", "patch"]),
    ("fleets/scale", "Fleet", &["get", "update", "patch"]),
    ("regions", "Region", &["get", "list"]),
    ("regions/status", "Region", &[]),
    ("visits", "Visit", &["create", "get", "list", "watch"]),
    ("visits/status", "Visit", &["get", "update", "patch"]),
    ("visits/scale", "Visit", &[]),
];

pub(super) fn the_roles_allow_what_is_served_and_nothing_more(crisp: &Installed) {
    for plural in ["fleets", "regions", "visits"] {
        crisp.wait_until_served("shop.example.com/v1", plural);
    }
    let (editor, viewer) = (user_with(crisp, &["view", "edit"]), user_with(crisp, &["view"]));
    let [admin, editor, viewer] =
        ["admin", &editor, &viewer].map(|user| crisp.cluster.client(user));
    for verb in VERBS {
        for place @ (resource, _, served) in PLACES {
            // A subresource has no collection, and a watch of one is a get.
            if resource.contains('/') && ["list", "watch", "deletecollection"].contains(&verb) {
                continue;
            }
            let attempt = |client| attempt(client, &admin, place, verb);
            if served.contains(&verb) {
                let for_viewer = if READS.contains(&verb) { 200 } else { 403 };
                assert_eq!(attempt(&viewer), for_viewer, "the viewer's {verb} of {resource}");
                assert!(matches!(attempt(&editor), 200 | 201), "the editor's {verb} of {resource}");
            } else {
                assert_eq!([attempt(&viewer), attempt(&editor)], [403; 2], "{verb} of {resource}");
                assert!(matches!(attempt(&admin), 404 | 405), "{verb} of {resource} is served");
            }
        }
    }
    for elsewhere in ["/apis/books.example.com/v1/totals", "/api/v1/namespaces/kube-crisp/secrets"]
    {
        assert_eq!([editor.get(elsewhere).status, admin.get(elsewhere).status], [403, 200]);
    }
}

/// A new user who is bound to these roles of the shop, once `can-i` says that they apply.
fn user_with(crisp: &Installed, tiers: &[&str]) -> String {
    let user = crisp.cluster.fresh_user();
    for tier in tiers {
        let (name, role) =
            (format!("{user}-{tier}"), format!("kube-crisp:shop.example.com:{tier}"));
        crisp.kubectl.run([
            "create",
            "clusterrolebinding",
            &name,
            "--clusterrole",
            &role,
            "--user",
            &user,
        ]);
    }
    let agrees = |(verb, cell): (&String, &Value)| {
        let is_bound =
            tiers.contains(&if READS.contains(&verb.as_str()) { "view" } else { "edit" });
        cell["allowed"] == (cell["served"] == true && is_bound)
    };
    wait_until("can-i to allow exactly what is served and bound", || {
        let rows = plugin(crisp, &format!("can-i fleets regions visits --as={user} -o json"));
        let rows: Vec<Value> = serde_json::from_str(&rows).unwrap();
        assert_eq!(rows.len(), 6);
        rows.iter().flat_map(|row| row["verbs"].as_object().unwrap()).all(agrees).then_some(())
    });
    user
}

/// The status of `verb` on the object `one`, or on its collection.
fn attempt(client: &Client, admin: &Client, (resource, kind, _): Place, verb: &str) -> u16 {
    let (plural, subresource) = resource.split_at(resource.find('/').unwrap_or(resource.len()));
    let namespace = if kind == "Region" { "" } else { "/namespaces/default" };
    let collection = format!("/apis/shop.example.com/v1{namespace}/{plural}");
    let object = format!("{collection}/one{subresource}");
    let new =
        json!({"apiVersion": "shop.example.com/v1", "kind": kind, "metadata": {"name": "one"}});
    let request = match verb {
        "create" if subresource.is_empty() => client.request("POST", &collection).json(&new),
        "create" => client.request("POST", &object).json(&new),
        "get" => client.request("GET", &object),
        "list" => client.request("GET", &collection),
        "watch" => {
            return client.request("GET", &format!("{collection}?watch=true")).lines().status;
        }
        "update" => {
            let current = Some(admin.get(&object)).filter(|answer| answer.status == 200);
            client.request("PUT", &object).json(&current.map_or(new, |answer| answer.json()))
        }
        "patch" => {
            let patch = match subresource {
                "/scale" => json!({"spec": {"replicas": 3}}),
                _ => json!({"spec": {"vans": 2}, "status": {"vans": 1, "phase": "Done"}}),
            };
            let request = client.request("PATCH", &object).body(patch.to_string());
            request.header("Content-Type", "application/merge-patch+json")
        }
        "delete" => client.request("DELETE", &object),
        _ => client.request("DELETE", &collection),
    };
    request.send().status
}
