use std::collections::BTreeSet;

use crisp_testbed::ControlPlane;
use serde_json::Value;

use super::{GADGETS, GROUP, VERSIONS, dangling_references};
use crate::support::Desk;

const MERGED_GROUP: &str = "merged.example.com";

#[test]
fn the_cluster_s_merged_openapi_gains_our_kinds_and_nothing_else() {
    let Some(cluster) = ControlPlane::start() else { return };
    let (admin, desk) = (cluster.client("admin"), Desk::new());
    let definitions = |document: &Value| document["definitions"].as_object().unwrap().clone();
    let before = definitions(&admin.get("/openapi/v2").json());
    // U+009D, as in text that was decoded twice, is fine in JSON and fatal in YAML.
    let gadgets = GADGETS.replace(GROUP, MERGED_GROUP).replace("A gadget.", r#""A gadget\u009d.""#);
    desk.write("gadgets.yaml", &gadgets);
    let server = desk.serve().delegated(&cluster);
    for version in VERSIONS {
        cluster.register_api_service(MERGED_GROUP, version, server.port);
    }

    let merged = server.process.wait_for("every version in the merged document", || {
        let answer = admin.get("/openapi/v2");
        let text = answer.text();
        VERSIONS
            .iter()
            .all(|version| text.contains(&format!("merged.{version}.Gadget")))
            .then(|| answer.json())
    });
    assert_eq!(dangling_references(&merged), [""; 0]);
    let mut after = definitions(&merged);
    let added: BTreeSet<_> =
        after.keys().filter(|name| !before.contains_key(*name)).cloned().collect();
    let gadgets = VERSIONS
        .iter()
        .flat_map(|version| ["Gadget", "GadgetCollection"].map(|kind| format!("{version}.{kind}")));
    let kinds = gadgets.chain(["v1.WorkBench", "v1.WorkBenchList"].map(str::to_owned));
    assert_eq!(added, kinds.map(|kind| format!("com.example.merged.{kind}")).collect());
    after.retain(|name, _| !added.contains(name));
    assert!(after == before, "a definition of the cluster's own has changed");

    let address = server.process.wait_for("the merged index", || {
        let index = admin.get("/openapi/v3").json();
        index["paths"][format!("apis/{MERGED_GROUP}/v1beta1")]["serverRelativeURL"]
            .as_str()
            .map(str::to_owned)
    });
    assert_eq!(dangling_references(&admin.get(&address).json()), [""; 0]);
    let (kubectl, version) = (cluster.kubectl(), format!("--api-version={MERGED_GROUP}/v1beta1"));
    for output in ["--output=plaintext", "--output=plaintext-openapiv2"] {
        assert!(
            kubectl
                .run(["explain", "gadgets.metadata", &version, output])
                .contains("ownerReferences")
        );
        assert!(kubectl.run(["explain", "pods.spec", output]).contains("containers"));
    }

    let direct = server.direct.with_token(&cluster.token("admin"));
    assert_eq!(dangling_references(&direct.get("/openapi/v2").json()), [""; 0]);
    assert_eq!(
        ["/api", "/api/v1", "/api/v1/namespaces"].map(|path| direct.get(path).status),
        [404; 3]
    );
}
