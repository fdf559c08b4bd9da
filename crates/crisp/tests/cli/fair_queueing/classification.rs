//! The same callers and requests, sent to crisp and to the API server.

use std::collections::BTreeSet;

use crisp_testbed::{Client, Response, wait_until};

use super::Scene;

pub(super) const SCHEMAS: &str = "/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas";

/// A user and a group.
const CALLERS: [(&str, &str); 11] = [
    ("ann", "team"),
    ("ann", "none"),
    ("bob", "team"),
    ("root", "system:masters"),
    ("system:anonymous", "system:unauthenticated"),
    ("system:node:a", "system:nodes"),
    ("system:serviceaccount:east:any", "system:serviceaccounts"),
    ("system:serviceaccount:eastern:any", "system:serviceaccounts"),
    ("system:serviceaccount:west:robot", "system:serviceaccounts"),
    ("system:serviceaccount:west:other", "system:serviceaccounts"),
    ("system:serviceaccount:kube-system:generic-garbage-collector", "system:serviceaccounts"),
];

/// Neither server has anything at these paths, and both classify before they find that out.
const REQUESTS: [(&str, &str); 16] = [
    ("GET", "/apis/shop.example.com/v1/orders"),
    ("GET", "/apis/shop.example.com/v1/orders?watch=true"),
    ("GET", "/apis/shop.example.com/v1/orders/a/status"),
    ("GET", "/apis/shop.example.com/v1/namespaces/east/orders"),
    ("GET", "/apis/shop.example.com/v1/namespaces/west/orders"),
    ("GET", "/apis/other.example.com/v1/namespaces/west/orders"),
    ("GET", "/apis/shop.example.com/v1/namespaces/east/orders/a"),
    ("PUT", "/apis/shop.example.com/v1/namespaces/east/orders/a/status"),
    ("PUT", "/apis/shop.example.com/v1/namespaces/east/orders/a/scale"),
    ("GET", "/plain"),
    ("DELETE", "/plain"),
    ("GET", "/plain/below"),
    ("GET", "/plainer"),
    ("GET", "/starred"),
    ("GET", "/starred/a/b"),
    ("GET", "/last"),
];

/// Of the FlowSchema and of the priority level.
pub(super) fn uids(answer: &Response) -> [String; 2] {
    ["x-kubernetes-pf-flowschema-uid", "x-kubernetes-pf-prioritylevel-uid"]
        .map(|name| answer.header(name).unwrap_or_else(|| panic!("{answer:?}")).to_owned())
}

fn classify(
    admin: &Client,
    (user, group): (&str, &str),
    (method, path): (&str, &str),
) -> [String; 2] {
    let request = admin.request(method, path).header("Impersonate-User", user);
    uids(&request.header("Impersonate-Group", group).send())
}

pub(super) fn headers_are_the_api_servers(scene: &Scene) {
    let (ours, theirs) = (scene.direct("admin"), scene.crisp.cluster.client("admin"));
    scene.crisp.apply(include_str!("schemas.yaml"));
    let last = scene.crisp.get(&format!("{SCHEMAS}/anyone"))["metadata"]["uid"].take();
    let has_last = |server| last == classify(server, ("bob", "none"), ("GET", "/last"))[0];
    wait_until("the new schemas", || (has_last(&ours) && has_last(&theirs)).then_some(()));

    let mut seen = BTreeSet::new();
    for caller in CALLERS {
        for request in REQUESTS {
            let expected = classify(&theirs, caller, request);
            assert_eq!(classify(&ours, caller, request), expected, "{caller:?} {request:?}");
            seen.insert(expected);
        }
    }
    assert!(seen.len() >= 9, "{seen:?}");

    theirs.request("DELETE", &format!("{SCHEMAS}/anyone")).send();
    wait_until("a deleted schema to stop matching", || (!has_last(&ours)).then_some(()));
}
