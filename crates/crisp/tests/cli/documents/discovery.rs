use crisp_testbed::Client;
use serde_json::{Value, json};

use super::{AGGREGATED, GROUP, VERSIONS, assert_same, cluster_with_crds, get_as, serve, walk};
use crate::support::Desk;

/// In a fixed order, and without the hash that only a storage migrator reads.
fn comparable(mut document: Value) -> Value {
    walk(&mut document, &mut |value| {
        let Value::Object(members) = value else { return };
        members.remove("storageVersionHash");
        if let Some(Value::Array(resources)) = members.get_mut("resources") {
            resources.sort_by_key(|entry| format!("{}{}", entry["name"], entry["resource"]));
        }
    });
    document
}

#[test]
fn discovery_is_that_of_equal_crds() {
    let (_desk, server) = serve();
    let Some(cluster) = cluster_with_crds(&server.client) else { return };
    let compare = |what: &str, read: &dyn Fn(&Client) -> Value| {
        let real = comparable(read(&cluster.client("admin")));
        assert!(real.to_string().contains(GROUP), "{real}");
        assert_same(&comparable(read(&server.client)), &real, what);
    };
    for rest in VERSIONS.iter().chain(&[""]) {
        let path = format!("/apis/{GROUP}/{rest}");
        compare(&path, &|client| client.get(&path).json());
    }
    for (accept, list, name) in
        [("*/*", "groups", "/name"), (AGGREGATED, "items", "/metadata/name")]
    {
        compare(accept, &|client| {
            let answer = get_as(client, "/apis", accept);
            let mut document = answer.json();
            document[list]
                .as_array_mut()
                .unwrap()
                .retain(|group| group.pointer(name).unwrap() == GROUP);
            json!({"type": answer.header("Content-Type"), "document": document})
        });
    }
    for path in [format!("/apis/{GROUP}/v3"), "/apis/absent.example.com".to_owned()] {
        assert_eq!(
            [&server.client, &cluster.client("admin")].map(|client| client.get(&path).status),
            [404; 2]
        );
    }
}

#[test]
fn only_served_verbs_are_listed() {
    let (_desk, server) = serve();
    let tickets = &server.client.get("/apis/desk.example.com/v1").json()["resources"][0];
    assert_eq!(tickets["verbs"], json!(["get", "list", "watch"]));
    let paths = &server.client.get("/openapi/v3/apis/desk.example.com/v1").json()["paths"];
    let items = paths.as_object().unwrap().values();
    let keys: Vec<_> = items.flat_map(|item| item.as_object().unwrap().keys()).collect();
    assert_eq!(keys, ["get", "parameters", "get", "parameters"]);
}

#[test]
fn aggregated_discovery_is_not_sent_again_until_it_changes() {
    let (desk, server) = serve();
    let beta = AGGREGATED.replace("v=v2", "v=v2beta1");
    let answer = get_as(&server.client, "/apis", &format!("{beta},application/json"));
    assert_eq!(answer.header("Content-Type"), Some(beta.as_str()));
    assert_eq!(answer.json()["apiVersion"], "apidiscovery.k8s.io/v2beta1");

    let first = get_as(&server.client, "/apis", AGGREGATED);
    let again = || {
        let request = server.client.request("GET", "/apis").header("Accept", AGGREGATED);
        request.header("If-None-Match", first.header("ETag").unwrap()).send()
    };
    assert_eq!((again().status, again().body), (304, vec![]));
    desk.write("later.yaml", &Desk::projection("later"));
    server.wait_for_status("/apis/later.example.com/v1", 200);
    assert!(again().text().contains("later.example.com"));
}

#[test]
fn the_root_lists_paths_that_answer_and_only_to_reads() {
    let (_desk, server) = serve();
    let paths: Vec<String> =
        serde_json::from_value(server.client.get("/").json()["paths"].take()).unwrap();
    assert!(paths.contains(&format!("/apis/{GROUP}/v1beta1")), "{paths:?}");
    for path in &paths {
        assert_eq!(server.client.get(path).status, 200, "{path}");
    }
    assert_eq!(server.client.request("DELETE", "/apis").send().status, 405);
    assert_eq!(get_as(&server.client, "/apis", "text/html").status, 406);
    assert_eq!(server.client.get("/apis//v1").status, 404);
}

#[test]
fn kubectl_reads_the_version_without_a_warning() {
    let (_desk, server) = serve();
    let Some(kubectl) = server.kubectl() else { return };
    let output = kubectl.try_run(["version"]);
    let expected = concat!("Server Version: v1.34.0+crisp-", env!("CARGO_PKG_VERSION"));
    assert!(output.stdout.contains(expected) && output.stderr.is_empty(), "{output:?}");
}
