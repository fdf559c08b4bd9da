use crisp_testbed::pki::Authority;
use crisp_testbed::{Client, ControlPlane, Response};
use serde_json::json;

use crate::support::{Desk, TICKETS, names, user_who_may};

const GROUP: &str = "desk.example.com";

fn get_as(client: &Client, path: &str, user: &str, group: &str) -> Response {
    client.request("GET", path).header("X-Remote-User", user).header("X-Remote-Group", group).send()
}

#[test]
fn through_the_aggregator_rbac_decides_who_gets_rows() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let (desk, group) = (Desk::new(), "routed.example.com");
    desk.write("tickets.yaml", &Desk::projection("routed"));
    let server = desk.serve().delegated(cluster);
    cluster.register_api_service(group, "v1", server.port);
    let tickets = format!("/apis/{group}/v1/tickets");

    let reader = user_who_may(cluster, &["get", "list"], group, &[]);
    let topics = cluster.kubectl_as(&reader).run([
        "get",
        &format!("tickets.{group}"),
        "-o=jsonpath={..topic}",
    ]);
    assert_eq!(topics, "printer login");
    let stranger = cluster.client("stranger");
    assert_eq!(
        [
            stranger.get(&tickets).status,
            get_as(&stranger, &tickets, &reader, "system:masters").status
        ],
        [403; 2]
    );

    let narrow = cluster.client(&user_who_may(cluster, &["get", "list"], group, &["t-1"]));
    assert_eq!(
        ["/t-1", "/t-2", ""].map(|rest| narrow.get(&format!("{tickets}{rest}")).status),
        [200, 403, 403]
    );
    assert_eq!(names(&narrow.get(&format!("{tickets}?fieldSelector=metadata.name=t-1"))), ["t-1"]);

    let openapi = format!("/openapi/v3/apis/{group}/v1");
    server
        .process
        .wait_for("the schema", || stranger.get(&openapi).text().contains("Ticket").then_some(()));
    cluster.unregister_api_service(group, "v1");
}

#[test]
fn a_direct_caller_is_judged_as_the_cluster_would_judge_it() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let desk = Desk::new();
    let server = desk.serve().delegated(cluster);
    let with_token = |user: &str| server.direct.with_token(&cluster.token(user));
    let reader = user_who_may(cluster, &["list"], GROUP, &[]);
    let certificate = cluster.authority().client_certificate(&reader, None);
    assert_eq!(names(&with_token(&reader).get(TICKETS)), ["t-1", "t-2"]);
    assert_eq!(names(&server.direct.with_certificate(&certificate).get(TICKETS)), ["t-1", "t-2"]);
    assert_eq!(with_token(&reader).get(&format!("{TICKETS}?watch=1")).status, 403);
    assert_eq!(server.direct.with_token("nobody's").get(TICKETS).status, 401);
    assert_eq!(
        ["/apis", "/openapi/v3", "/readyz"].map(|path| server.direct.get(path).status),
        [403, 200, 200]
    );

    // The API server refuses before it routes, so it can refuse a group that it does not know.
    for path in [TICKETS, "/apis/desk.example.com/v1/namespaces/n/tickets/t-1/status", "/metrics"] {
        let [ours, theirs] = [with_token("stranger"), cluster.client("stranger")]
            .map(|client| client.get(path).json());
        assert_eq!((&ours, &ours["code"]), (&theirs, &json!(403)));
    }
    let impersonating =
        |client: Client| client.request("GET", TICKETS).header("Impersonate-User", &reader).send();
    assert_eq!(
        impersonating(with_token("stranger")).json(),
        impersonating(cluster.client("stranger")).json()
    );
    assert_eq!(impersonating(with_token("admin")).status, 200);
}

#[test]
fn forged_identity_headers_get_nowhere() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let desk = Desk::new();
    let server = desk.serve().delegated(cluster);
    let claim = |client: &Client| get_as(client, TICKETS, "admin", "system:masters").status;
    let holding = |authority: &Authority, name| {
        server.direct.with_certificate(&authority.client_certificate(name, None))
    };
    assert_eq!(claim(&server.direct), 403);
    assert_eq!(claim(&server.direct.with_token(&cluster.token("stranger"))), 403);
    assert_eq!(claim(&holding(cluster.authority(), "front-proxy-client")), 403);
    assert_eq!(claim(&holding(cluster.front_proxy_authority(), "another-name")), 401);
    assert_eq!(
        claim(&holding(&Authority::new("crisp-testbed front-proxy CA"), "front-proxy-client")),
        401
    );

    let proxy = server.direct.with_certificate(cluster.front_proxy_client());
    assert_eq!(claim(&proxy), 200);
    assert_eq!(get_as(&proxy, &format!("{TICKETS}/t-1"), "stranger", "testers").status, 403);
}

#[test]
fn a_new_front_proxy_in_the_config_map_is_trusted_without_a_restart() {
    let Some(cluster) = ControlPlane::start() else { return };
    let desk = Desk::new();
    let server = desk.serve().delegated(&cluster);
    let skipping = desk.serve().arg("--authentication-skip-lookup").delegated(&cluster);
    let next = Authority::new("next");
    let claim = |client: &Client| get_as(client, TICKETS, "admin", "system:masters").status;
    let proxy = server.direct.with_certificate(&next.client_certificate("next-proxy", None));
    assert_eq!(claim(&proxy), 401);
    assert_eq!(claim(&skipping.direct.with_certificate(cluster.front_proxy_client())), 401);

    let patch = json!({"data": {
        "requestheader-client-ca-file": format!("{}{}", cluster.front_proxy_authority().pem(), next.pem()),
        "requestheader-allowed-names": r#"["front-proxy-client","next-proxy"]"#,
    }});
    let config_map = "configmap/extension-apiserver-authentication";
    cluster.kubectl().run(["patch", "-n", "kube-system", config_map, "-p", &patch.to_string()]);
    server.process.wait_for("the new proxy to count", || (claim(&proxy) == 200).then_some(()));
}

#[test]
fn an_account_without_its_grants_fails_closed() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let desk = Desk::new();
    let serve = desk.serve().path("--kubeconfig", cluster.kubeconfig("stranger"));
    assert!(serve.refused().contains("extension-apiserver-authentication-reader"));

    let serve = serve
        .arg("--authentication-tolerate-lookup-failure")
        .path("--client-ca-file", cluster.ca_file());
    let server = serve.delegated(cluster);
    let reader = user_who_may(cluster, &["list"], GROUP, &[]);
    let certificate = cluster.authority().client_certificate(&reader, None);
    assert_eq!(server.direct.with_token(&cluster.token("admin")).get(TICKETS).status, 401);
    assert_eq!(server.direct.with_certificate(&certificate).get(TICKETS).status, 500);
    server.process.wait_for_line(&["a SubjectAccessReview failed", "stranger"]);
}

#[test]
fn decisions_are_remembered_for_their_ttl_and_one_covers_every_name_from_the_proxy() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let desk = Desk::new();
    let [lasting, forgetful] = ["1h", "0s"].map(|ttl| {
        desk.serve()
            .arg(&format!("--authorization-webhook-cache-authorized-ttl={ttl}"))
            .delegated(cluster)
    });
    let reader = user_who_may(cluster, &["get"], GROUP, &[]);
    let proxied = |direct: &Client, name: &str| {
        let proxy = direct.with_certificate(cluster.front_proxy_client());
        get_as(&proxy, &format!("{TICKETS}/{name}"), &reader, "testers").status
    };
    let direct = |name: &str| {
        lasting.direct.with_token(&cluster.token(&reader)).get(&format!("{TICKETS}/{name}")).status
    };
    assert_eq!(
        [proxied(&lasting.direct, "t-1"), proxied(&forgetful.direct, "t-1"), direct("t-1")],
        [200; 3]
    );

    cluster.kubectl().run(["delete", "clusterrolebinding", &reader]);
    forgetful
        .process
        .wait_for("the refusal", || (proxied(&forgetful.direct, "t-1") == 403).then_some(()));
    assert_eq!([proxied(&lasting.direct, "t-2"), direct("t-1"), direct("t-2")], [200, 200, 403]);
}

#[test]
fn a_kind_that_a_refused_edit_would_add_has_no_object_denied() {
    let Some(cluster) = ControlPlane::shared() else { return };
    let desk = Desk::new();
    let crisp = desk.serve().delegated(cluster);
    let client = crisp.direct.with_token(&cluster.token("admin"));
    let in_v2 = format!("{}/t-1", TICKETS.replace("/v1/", "/v2/"));
    assert_eq!(client.get(&in_v2).status, 404);

    // Another replica may have found the table, and the garbage collector believes a 404.
    let edit = Desk::projection("desk").replace("version: v1", "version: v2");
    desk.write("tickets.yaml", &edit.replace("from tickets", "from missing"));
    crisp.process.wait_for_output("keeps its last good configuration");
    assert_eq!([in_v2.as_str(), TICKETS].map(|path| client.get(path).status), [503, 200]);
}
