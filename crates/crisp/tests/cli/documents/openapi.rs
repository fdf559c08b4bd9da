use crisp_testbed::{Client, Kubectl};
use serde_json::{Value, json};

use super::{
    GADGETS, GROUP, VERSIONS, assert_same, cluster_with_crds, dangling_references, serve, walk,
};

const DELETE_OPTIONS: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.DeleteOptions";
const APPLY: &str = "application/apply-patch+yaml";

/// Without prose, with shared parameters in place, and offering apply patches only if crisp takes them.
fn comparable(mut document: Value, takes_apply: bool) -> Value {
    let shared = document["parameters"].clone();
    walk(&mut document, &mut |value| {
        if let Some(name) =
            value["$ref"].as_str().and_then(|text| text.strip_prefix("#/parameters/"))
        {
            *value = shared[name].clone();
        }
        match value {
            Value::Object(members) => {
                members.retain(|key, _| key != "description" && (takes_apply || key != APPLY))
            }
            Value::Array(items) => items.retain(|item| takes_apply || item != APPLY),
            _ => {}
        }
    });
    document
}

fn takes_apply(crisp: &Client) -> bool {
    let request = crisp
        .request("PATCH", &format!("/apis/{GROUP}/v1/benches/t-1?dryRun=All&fieldManager=test"));
    request.header("Content-Type", APPLY).body("{}").send().status != 415
}

/// Every definition of ours is the real one. That of DeleteOptions names each group of the real server.
#[track_caller]
fn assert_same_definitions(ours: &Value, real: &Value) {
    for (name, definition) in
        ours.as_object().unwrap().iter().filter(|(name, _)| !name.contains(".desk."))
    {
        let mut expected = real[name].clone();
        if name == DELETE_OPTIONS {
            expected["x-kubernetes-group-version-kind"].as_array_mut().unwrap().truncate(1);
        }
        assert_same(definition, &expected, name);
    }
}

#[test]
fn v3_is_that_of_equal_crds() {
    let (_desk, server) = serve();
    let Some(cluster) = cluster_with_crds(&server.client) else { return };
    for version in VERSIONS {
        let path = format!("/openapi/v3/apis/{GROUP}/{version}");
        let ours = comparable(server.client.get(&path).json(), true);
        let real =
            comparable(cluster.client("admin").get(&path).json(), takes_apply(&server.client));
        assert_eq!(ours["openapi"], real["openapi"]);
        assert_same(&ours["paths"], &real["paths"], &path);
        assert_same_definitions(&ours["components"]["schemas"], &real["components"]["schemas"]);
        assert_eq!(dangling_references(&ours), [""; 0]);
    }
}

#[test]
fn v2_is_that_of_equal_crds() {
    let (_desk, server) = serve();
    let Some(cluster) = cluster_with_crds(&server.client) else { return };
    let mut ours = comparable(server.client.get("/openapi/v2").json(), true);
    let mut real =
        comparable(cluster.client("admin").get("/openapi/v2").json(), takes_apply(&server.client));
    assert_eq!(dangling_references(&ours), [""; 0]);
    for document in [&mut ours, &mut real] {
        document["paths"].as_object_mut().unwrap().retain(|path, _| path.contains(GROUP));
    }
    assert_same(&ours["paths"], &real["paths"], "paths");
    assert_same_definitions(&ours["definitions"], &real["definitions"]);
}

#[test]
fn kubectl_reads_the_same_fields_from_v2_as_protobuf() {
    let (_desk, server) = serve();
    let Some(cluster) = cluster_with_crds(&server.client) else { return };
    let fields = |kubectl: Kubectl| {
        let version = format!("--api-version={GROUP}/v1beta1");
        kubectl.run(["explain", "gadgets", &version, "--recursive", "--output=plaintext-openapiv2"])
    };
    assert_eq!(fields(server.kubectl().unwrap()), fields(cluster.kubectl()));
}

/// It finds no `fieldValidation` to rely on where there is no patch, and turns to v2.
#[test]
fn kubectl_validates_a_kind_that_cannot_be_patched_by_itself() {
    let (desk, server) = serve();
    let Some(kubectl) = server.kubectl() else { return };
    let lines = GADGETS.lines().filter(|line| !line.starts_with("    update:"));
    desk.write("gadgets.yaml", &lines.flat_map(|line| [line, "\n"]).collect::<String>());
    let discovery = || server.client.get(&format!("/apis/{GROUP}/v1")).text();
    server.process.wait_for("the reload", || (!discovery().contains("patch")).then_some(()));

    let create = |field: &str| {
        let kind = json!({"apiVersion": format!("{GROUP}/v1"), "kind": "WorkBench", "metadata": {"name": "t-3"}, "spec": {field: "saw"}});
        kubectl.stdin(&kind.to_string()).try_run(["create", "-f", "-"])
    };
    let refused = create("topik").stderr;
    assert!(
        refused.contains(r#"ValidationError(WorkBench.spec): unknown field "topik""#),
        "{refused}"
    );
    let created = create("topic");
    assert!(created.success(), "{created:?}");
}

#[test]
fn an_address_with_a_hash_is_cached_for_good_and_redirects_once_stale() {
    let (desk, server) = serve();
    let address = |group: &str| {
        let index = server.client.get("/openapi/v3").json();
        index["paths"][format!("apis/{group}/v1")]["serverRelativeURL"].as_str().unwrap().to_owned()
    };
    let (before, untouched) = (address(GROUP), address("desk.example.com"));
    let document = server.client.get(&before);
    assert!(document.header("Cache-Control").unwrap().contains("immutable"));
    let bare = before.split_once('?').unwrap().0;
    assert!(
        !server.client.get(bare).header("Cache-Control").unwrap_or_default().contains("immutable")
    );
    for path in [bare, "/openapi/v2"] {
        let request = server.client.request("GET", path);
        let answer =
            request.header("If-None-Match", server.client.get(path).header("ETag").unwrap()).send();
        assert_eq!(answer.status, 304, "{path}");
    }

    desk.write("gadgets.yaml", &GADGETS.replace("kind: WorkBench", "kind: Table"));
    server.wait_for_status(&before, 301);
    assert_eq!(server.client.get(&before).header("Location"), Some(address(GROUP).as_str()));
    let proxied = server.client.request("GET", &before).header("X-Forwarded-Uri", bare).send();
    assert_eq!(proxied.text(), server.client.get(bare).text());
    assert!(proxied.header("Cache-Control").unwrap().contains("no-cache"));
    assert_eq!(address("desk.example.com"), untouched);
    assert_eq!(server.client.get(&format!("/openapi/v3/apis/{GROUP}/v3")).status, 404);
}
