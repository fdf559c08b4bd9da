use crisp_testbed::Client;
use crisp_testbed::pki::Authority;
use serde_json::json;

use crate::support::{Fixture, TOKEN, WHOAMI, trust_config};

fn claiming_to_be_root(client: &Client) -> crisp_testbed::Response {
    client
        .request("GET", WHOAMI)
        .header("X-Remote-User", "root")
        .header("X-Remote-Group", "system:masters")
        .send()
}

#[test]
fn only_the_exact_token_is_let_in() {
    let server = Fixture::start();
    assert_eq!(
        server.admin().get(WHOAMI).json()["groups"],
        json!(["system:masters", "system:authenticated"])
    );
    for token in ["", "the-toke", "the-token2", "THE-TOKEN"] {
        assert_eq!(server.anonymous().with_token(token).get(WHOAMI).status, 401, "{token:?}");
    }
    let with_scheme = |scheme| {
        server
            .anonymous()
            .request("GET", WHOAMI)
            .header("Authorization", &format!("{scheme} {TOKEN}"))
            .send()
            .status
    };
    assert_eq!((with_scheme("bearer"), with_scheme("Basic")), (200, 401));
    let refusal = server.anonymous().get("/version").json();
    assert_eq!((&refusal["kind"], &refusal["reason"]), (&json!("Status"), &json!("Unauthorized")));
}

#[test]
fn a_client_certificate_names_the_user_and_groups() {
    let server = Fixture::start();
    let expected = json!({"name": "reader", "uid": "", "groups": ["staff", "system:authenticated"], "extra": {}});
    assert_eq!(server.user("reader").get(WHOAMI).json(), expected);
}

#[test]
fn an_unknown_certificate_proves_nothing_but_leaves_the_token_its_chance() {
    let server = Fixture::with(|config| config.authentication.anonymous = true);
    let client = server
        .anonymous()
        .with_certificate(&Authority::new("clients").client_certificate("reader", None));
    assert_eq!(client.get(WHOAMI).status, 401);
    assert_eq!(client.with_token(TOKEN).get(WHOAMI).json()["name"], "admin");
}

#[test]
fn a_serving_certificate_is_no_client_certificate() {
    let server = Fixture::start();
    let client =
        server.anonymous().with_certificate(&server.client_ca.serving_certificate(&["node"]));
    assert_eq!(client.get(WHOAMI).status, 401);
}

#[test]
fn the_front_proxy_names_the_user() {
    let server = Fixture::start();
    let request = server
        .proxy()
        .request("GET", WHOAMI)
        .header("X-Remote-User", "reader")
        .header("X-Remote-Uid", "7");
    let request = request.header("X-Remote-Group", "a, b").header("X-Remote-Group", "c");
    let request =
        request.header("X-Remote-Extra-Authentication.kubernetes.io%2fcredential-Id", "JTI=a%2F");
    let expected = json!({
        "name": "reader",
        "uid": "7",
        "groups": ["a, b", "c", "system:authenticated"],
        "extra": {"authentication.kubernetes.io/credential-id": ["JTI=a%2F"]},
    });
    assert_eq!(request.send().json(), expected);
    assert_eq!(server.proxy().get(WHOAMI).status, 401, "the proxy is no user itself");
}

#[test]
fn headers_that_the_aggregator_sets_are_not_sent_twice() {
    let server = Fixture::start();
    let request = server.proxy().request("GET", WHOAMI).header("X-Remote-User", "reader");
    let answer = request.header("Audit-Id", "given").send();
    assert_eq!(answer.status, 200);
    assert_eq!([answer.header("audit-id"), answer.header("cache-control")], [None, None]);
}

#[test]
fn identity_headers_count_from_nobody_else() {
    let server = Fixture::start();
    let wrong_name = server.proxy_ca.client_certificate("other", None);
    let wrong_authority = Authority::new("proxies").client_certificate("aggregator", None);
    assert_eq!(claiming_to_be_root(&server.anonymous()).status, 401);
    assert_eq!(claiming_to_be_root(&server.anonymous().with_certificate(&wrong_name)).status, 401);
    assert_eq!(
        claiming_to_be_root(&server.anonymous().with_certificate(&wrong_authority)).status,
        401
    );
    assert_eq!(claiming_to_be_root(&server.user("aggregator")).json()["name"], "aggregator");
    assert_eq!(claiming_to_be_root(&server.admin()).json()["name"], "admin");
    assert_eq!(claiming_to_be_root(&server.proxy()).json()["name"], "root");
}

#[test]
fn new_authorities_apply_to_open_connections() {
    let server = Fixture::start();
    let next_ca = Authority::new("next");
    let old = server.proxy();
    let new = server.anonymous().with_certificate(&next_ca.client_certificate("aggregator", None));
    let codes = || [&old, &new].map(|client| claiming_to_be_root(client).status);
    assert_eq!(codes(), [200, 401]);

    let mut config = trust_config(&server.client_ca, &next_ca);
    server.trust.set(&config).unwrap();
    assert_eq!(codes(), [401, 200]);

    config.client_ca = Some("half a file".to_owned());
    assert!(server.trust.set(&config).is_err());
    assert_eq!(codes(), [401, 200]);
}
