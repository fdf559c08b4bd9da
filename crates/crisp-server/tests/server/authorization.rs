use std::sync::Arc;

use crisp_server::AllowAuthenticated;
use serde_json::json;

use crate::support::{Fixture, WHOAMI};

#[test]
fn the_authorizer_is_asked_what_the_request_asks() {
    let server = Fixture::start();
    let reader = server.user("reader");
    reader.request("PUT", "/apis/g/v1/namespaces/n/orders/a/status").body("{}").send();
    reader.get(
        "/apis/g/v1/orders?watch=1&fieldSelector=metadata.name%3Da&labelSelector=b&labelSelector=c",
    );
    reader.request("POST", "/apis/g/v1/orders?labelSelector=ignored").body("{}").send();
    reader.get("/apis/g/v1");
    server.proxy().request("DELETE", "/apis/g/v1/orders").header("X-Remote-User", "writer").send();
    server.admin().get("/apis/g/v1/secrets");
    assert_eq!(
        server.authorizer.questions(),
        [
            "reader update g/n/orders/a/status",
            "reader watch g//orders/a/ metadata.name=a b",
            "reader create g//orders//",
            "reader get /apis/g/v1",
            "writer deletecollection g//orders// (proxied)",
        ]
    );
}

#[test]
fn a_refusal_is_worded_as_the_api_servers() {
    let server = Fixture::start();
    let reader = server.user("reader");
    let refusal = reader.get("/apis/g/v1/namespaces/n/secrets/a/status");
    assert_eq!(refusal.status, 403);
    assert_eq!(
        refusal.json()["message"],
        r#"secrets.g "a" is forbidden: User "reader" cannot get resource "secrets/status" in API group "g" in the namespace "n": no"#
    );
    assert_eq!(
        reader.get("/secret").json()["message"],
        r#"forbidden: User "reader" cannot get path "/secret": no"#
    );
}

#[test]
fn a_request_that_cannot_be_judged_is_not_served() {
    let answer = Fixture::start().user("reader").get("/apis/g/v1/outages");
    assert_eq!((answer.status, &answer.json()["reason"]), (500, &json!("InternalError")));
}

#[test]
fn always_allowed_paths_are_open_to_anonymous_callers_and_never_cover_resources() {
    let server = Fixture::with(|config| {
        config.authentication.anonymous = true;
        config.authorization.always_allow_paths =
            vec!["/openapi/v2".to_owned(), "/apis/*".to_owned()];
    });
    let client = server.anonymous();
    assert_eq!(client.get("/openapi/v2").json()["groups"], json!(["system:unauthenticated"]));
    assert_eq!(
        ["/apis/g/v1", "/openapi/v22", WHOAMI].map(|path| client.get(path).status),
        [200, 403, 403]
    );
    assert_eq!(client.with_token("wrong").get("/openapi/v2").status, 401);
}

#[test]
fn each_part_of_an_impersonated_identity_is_authorized() {
    let server = Fixture::start();
    let request = server.proxy().request("GET", WHOAMI).header("X-Remote-User", "operator");
    let request = request.header("Impersonate-User", "reader").header("Impersonate-Group", "staff");
    let answer =
        request.header("Impersonate-Uid", "7").header("Impersonate-Extra-Scope", "view").send();
    let expected = json!({"name": "reader", "uid": "7", "groups": ["staff", "system:authenticated"], "extra": {"scope": ["view"]}});
    assert_eq!(answer.json(), expected);
    assert_eq!(
        server.authorizer.questions(),
        [
            "operator impersonate //users/reader/",
            "operator impersonate //groups/staff/",
            "operator impersonate authentication.k8s.io//userextras/view/scope",
            "operator impersonate authentication.k8s.io//uids/7/",
            "reader list test//whoami//",
        ]
    );
}

#[test]
fn an_impersonated_service_account_gets_its_groups() {
    let server = Fixture::start();
    let request = server.user("operator").request("GET", WHOAMI);
    let answer = request.header("Impersonate-User", "system:serviceaccount:n:robot").send();
    let groups =
        json!(["system:serviceaccounts", "system:serviceaccounts:n", "system:authenticated"]);
    assert_eq!(answer.json()["groups"], groups);
    assert_eq!(server.authorizer.questions()[0], "operator impersonate /n/serviceaccounts/robot/");
}

#[test]
fn impersonation_that_cannot_be_honoured_is_refused() {
    let server = Fixture::start();
    let request = || server.user("operator").request("GET", WHOAMI);
    assert_eq!(
        request()
            .header("Impersonate-User", "a")
            .header("Impersonate-Group", "secret")
            .send()
            .status,
        403
    );
    assert_eq!(request().header("Impersonate-Group", "staff").send().status, 400);
}

#[test]
fn without_a_cluster_only_administrators_impersonate() {
    let server =
        Fixture::with(|config| config.authorization.authorizer = Arc::new(AllowAuthenticated));
    let as_writer = |client: crisp_testbed::Client| {
        client.request("GET", WHOAMI).header("Impersonate-User", "writer").send()
    };
    assert_eq!(server.user("reader").get(WHOAMI).status, 200);
    assert_eq!(as_writer(server.user("reader")).status, 403);
    assert_eq!(as_writer(server.admin()).json()["name"], "writer");
}
