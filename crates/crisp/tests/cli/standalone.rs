use std::fs;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use crisp_testbed::pki::Authority;
use crisp_testbed::{Client, Process};
use serde_json::Value;

use crate::support::{CRISP, Desk, Serve, Standalone, TICKETS, names};

#[test]
fn nothing_but_health_is_open_without_the_token() {
    let desk = Desk::new();
    let server = desk.serve().arg("--authorization-always-allow-paths=*").standalone();
    assert_eq!(names(&server.client.get(TICKETS)), ["t-1", "t-2"]);
    let stranger = server.client.anonymous();
    for path in
        [TICKETS, "/", "/api", "/apis", "/version", "/openapi/v2", "/openapi/v3", "/metrics"]
    {
        let forged = stranger
            .request("GET", path)
            .header("X-Remote-User", "a")
            .header("X-Remote-Group", "system:masters");
        let codes = [stranger.get(path), stranger.with_token("guess").get(path), forged.send()]
            .map(|answer| answer.status);
        assert_eq!(codes, [401; 3], "{path}");
    }
    for path in ["/healthz", "/livez", "/readyz"] {
        assert_eq!(stranger.get(path).text(), "ok");
    }
}

#[test]
fn kubectl_works_with_the_kubeconfig_even_after_rewriting_it() {
    let desk = Desk::new();
    let server = desk.serve().standalone();
    let Some(kubectl) = server.kubectl() else { return };
    assert_eq!(
        kubectl.run(["get", "tickets", "-o", "jsonpath={.items[*].spec.topic}"]),
        "printer login"
    );
    kubectl.run(["config", "set-context", "--current", "--namespace=other"]);
    server.process.terminate();
    let _server = desk.serve().standalone_in(server.cert_dir);
    assert_eq!(
        kubectl.run(["get", "ticket", "t-1", "-o", "name"]),
        "ticket.desk.example.com/t-1\n"
    );
}

#[test]
fn a_client_that_refuses_the_certificate_is_logged() {
    let desk = Desk::new();
    let server = desk.serve().standalone();
    let Some(kubectl) = server.kubectl() else { return };
    assert!(!kubectl.try_run(["get", "--raw=/version", "--tls-server-name=other.test"]).success());
    server.process.wait_for_line(&["WARN", "does not trust the serving certificate"]);
}

#[test]
fn the_token_and_certificate_are_private_and_outlive_a_restart() {
    let credentials = |server: &Standalone| {
        let config: Value =
            serde_json::from_slice(&fs::read(server.kubeconfig()).unwrap()).unwrap();
        let fields = ["/users/0/user/token", "/clusters/0/cluster/certificate-authority-data"];
        fields.map(|field| config.pointer(field).unwrap().as_str().unwrap().to_owned())
    };
    let desk = Desk::new();
    let first = desk.serve().arg("-v=10").standalone();
    let before = credentials(&first);
    assert_eq!(first.client.get(TICKETS).status, 200);
    for file in fs::read_dir(first.cert_dir.path()).unwrap().map(Result::unwrap) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{file:?}");
    }
    let log = first.process.terminate().stderr;
    assert!(
        log.contains(TICKETS) && !log.contains(&before[0]) && !log.contains(&desk.database.dsn()),
        "{log}"
    );

    let second = desk.serve().standalone_in(first.cert_dir);
    assert_eq!(credentials(&second), before);
    assert_eq!(second.client.get(TICKETS).status, 200);
    assert_ne!(credentials(&desk.serve().standalone())[0], before[0]);
}

#[test]
fn by_default_it_stays_on_loopback_and_out_of_the_users_own_cluster() {
    let (desk, home) = (Desk::new(), tempfile::tempdir().unwrap());
    let ambient = home.path().join(".kube/config");
    fs::create_dir(home.path().join(".kube")).unwrap();
    fs::write(&ambient, "reading this would fail: [").unwrap();
    let folder = format!("--projection-dir={}", desk.folder().display());
    let args = [
        "serve",
        &folder,
        "--local-dsn-from-env",
        "--watch-projections=false",
        "--authentication-skip-lookup",
        "--secure-port=0",
    ];
    let dsn = desk.database.dsn();
    let env = [
        ("HOME", home.path().to_str().unwrap()),
        ("KUBECONFIG", ambient.to_str().unwrap()),
        ("DESK_DSN", &dsn),
    ];
    let process = Process::spawn(CRISP, args, &env);
    process.wait_for_output("serving on https://127.0.0.1:");
    let client = Client::from_kubeconfig(home.path().join(".local/state/crisp/kubeconfig"));
    assert_eq!(names(&client.get(TICKETS)), ["t-1", "t-2"]);
}

#[test]
fn somebody_elses_kubeconfig_is_not_overwritten() {
    let (desk, folder) = (Desk::new(), tempfile::tempdir().unwrap());
    let theirs = "kind: Config\nusers: [{name: production, user: {token: precious}}]\n";
    fs::write(folder.path().join("kubeconfig"), theirs).unwrap();
    assert!(
        desk.serve().path("--cert-dir", &folder).refused().contains("was not written by crisp")
    );
    assert_eq!(fs::read_to_string(folder.path().join("kubeconfig")).unwrap(), theirs);
}

#[test]
fn client_and_serving_certificates_rotate_while_running() {
    let (desk, folder) = (Desk::new(), tempfile::tempdir().unwrap());
    let file = |name| folder.path().join(name);
    let install = |authority: &Authority| {
        let pair = authority.serving_certificate(&["127.0.0.1"]);
        fs::write(file("ca.crt"), authority.pem()).unwrap();
        fs::write(file("tls.crt"), pair.certificate_pem + authority.pem()).unwrap();
        fs::write(file("tls.key"), pair.key_pem).unwrap();
    };
    let [old, new] = ["old", "new"].map(Authority::new);
    install(&old);
    let serve = desk.serve().path("--client-ca-file", file("ca.crt"));
    let server = serve
        .path("--tls-cert-file", file("tls.crt"))
        .path("--tls-private-key-file", file("tls.key"))
        .standalone();
    let status = |trusting: &Authority, signed_by: &Authority| {
        let client = Client::new(server.client.url(), trusting.pem());
        let request = client
            .with_certificate(&signed_by.client_certificate("reader", None))
            .request("GET", TICKETS);
        request.try_send().ok().map(|answer| answer.status)
    };
    assert_eq!(
        [status(&old, &old), status(&old, &new), status(&new, &new)],
        [Some(200), Some(401), None]
    );

    fs::write(file("tls.key"), "half a key").unwrap();
    server.process.wait_for_line(&["tls.key", "keeping the serving certificate"]);
    assert_eq!(status(&old, &old), Some(200));

    install(&new);
    server.process.wait_for("the rotation", || (status(&new, &new) == Some(200)).then_some(()));
    assert_eq!([status(&new, &old), status(&old, &old)], [Some(401), None]);
    server.process.wait_for("the kubeconfig to follow", || {
        Client::from_kubeconfig(server.kubeconfig()).request("GET", TICKETS).try_send().ok()
    });
}

#[test]
fn running_out_of_descriptors_passes() {
    let (desk, folder) = (Desk::new(), tempfile::tempdir().unwrap());
    let script = r#"ulimit -n 256 && exec "$0" serve --secure-port=0 --local-dsn-from-env --projection-dir "$1" --cert-dir "$2""#;
    let args =
        ["-c", script, CRISP, desk.folder().to_str().unwrap(), folder.path().to_str().unwrap()];
    let process = Process::spawn("sh", args, &[("DESK_DSN", &desk.database.dsn())]);
    process.wait_for_output("serving on");
    let client = Client::from_kubeconfig(folder.path().join("kubeconfig"));
    let address = client.url().strip_prefix("https://").unwrap();
    let crowd: Vec<_> = (0..256).map(|_| TcpStream::connect(address).unwrap()).collect();
    process.wait_for_output("cannot accept connections");
    drop(crowd);
    process.wait_for("tickets", || (client.get(TICKETS).status == 200).then_some(()));
}

#[test]
fn a_missing_variable_is_named() {
    let desk = Desk::new();
    let server = Serve::new(desk.folder()).arg("--local-dsn-from-env").standalone();
    server.process.wait_for_line(&[
        "tickets.yaml:8: desk-tickets: spec.dataSource.secretRef",
        "DESK_DSN is not set",
    ]);
    assert_eq!(server.client.get(TICKETS).status, 404);
}

#[test]
fn deleting_a_collection_spares_a_namespace_in_another_case() {
    let desk = Desk::new();
    desk.database.execute(
        "alter table tickets add team text collate nocase default 'acme';
         update tickets set team = 'ACME' where ref = 't-2'",
    );
    let of_team = "from tickets where team = coalesce(:namespace, team)";
    let queries =
        format!("select * {of_team}\"}}\n    deleteCollection: {{sql: \"delete {of_team}");
    let projection = Desk::projection("desk")
        .replace("scope: Cluster", "scope: Namespaced")
        .replace("name: ref", "name: ref\n    namespace: team")
        .replace("select ref, topic from tickets order by ref", &queries);
    let path = "/apis/desk.example.com/v1/namespaces/acme/tickets";
    let singly =
        "    delete: {sql: \"delete from tickets where team = :namespace and ref = :name\"}\n";
    for (delete, status, left) in [("", 405, "2"), (singly, 200, "1")] {
        desk.write(
            "tickets.yaml",
            &projection.replace("  mapping:", &format!("{delete}  mapping:")),
        );
        let server = desk.serve().standalone();
        assert_eq!(server.client.request("DELETE", path).send().status, status);
        assert_eq!(desk.database.query("select count(*) from tickets"), [[left]]);
    }
}

#[test]
fn a_refusal_that_leaves_a_body_unread_says_that_the_connection_closes() {
    let desk = Desk::new();
    let server = desk.serve().standalone();
    let stranger = server.client.anonymous();
    let refused = stranger.request("POST", TICKETS).body("{}").send();
    assert_eq!((refused.status, refused.header("connection")), (401, Some("close")));
    let refused = server.client.request("POST", &format!("{TICKETS}?timeout=x")).body("{}").send();
    assert_eq!((refused.status, refused.header("connection")), (400, Some("close")));
    assert_eq!(stranger.get(TICKETS).header("connection"), None);
}
