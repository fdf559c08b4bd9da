use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::{fs, thread};

use crisp_testbed::{Client, Process};

use crate::support::{CRISP, Desk, Serve, TICKETS};

fn stdout(args: &[&str]) -> String {
    let output = Process::run(CRISP, args, &[]);
    assert!(output.success(), "{output:?}");
    output.stdout
}

#[test]
fn it_prints_its_version_and_a_completion_script() {
    assert_eq!(stdout(&["--version"]), format!("crisp {}\n", env!("CARGO_PKG_VERSION")));
    let script = stdout(&["completions", "bash"]);
    assert!(script.contains("--projection-dir"));
}

#[test]
fn a_dash_reads_projections_from_standard_input() {
    let desk = Desk::new();
    let script = r#""$0" init --dsn "$1" --journal | "$0" ddl --dsn "$1" - &&
        "$0" init --dsn "$1" | "$0" validate - -"#;
    let output = Process::run("sh", ["-c", script, CRISP, &desk.database.dsn()], &[]);
    assert!(output.success() && output.stdout.contains("crisp_kinds"), "{output:?}");
    assert!(output.stdout.ends_with("1 projection(s) validated\n"), "{output:?}");
}

#[test]
fn under_the_old_name_it_serves_and_validates() {
    let (desk, folder) = (Desk::new(), tempfile::tempdir().unwrap());
    let program = folder.path().join("kube-crisp-apiserver");
    symlink(CRISP, &program).unwrap();
    let (projections, cert_dir) =
        (desk.folder().to_str().unwrap(), folder.path().to_str().unwrap());
    assert!(
        Process::run(&program, ["validate", projections], &[])
            .stdout
            .ends_with("1 projection(s) validated\n")
    );
    assert!(Process::run(&program, ["crd"], &[]).stdout.contains("CustomResourceDefinition"));

    let args = [
        "--projection-dir",
        projections,
        "--cert-dir",
        cert_dir,
        "--local-dsn-from-env",
        "--secure-port",
        "0",
    ];
    let process = Process::spawn(&program, args, &[("DESK_DSN", &desk.database.dsn())]);
    process.wait_for_output("serving on");
    assert_eq!(Client::from_kubeconfig(folder.path().join("kubeconfig")).get(TICKETS).status, 200);
}

#[test]
fn a_flag_without_effect_says_so_unless_it_is_switched_off() {
    let without_effect = [
        "--contention-profiling",
        "--log-flush-frequency=1s",
        "--admission-control-config-file=admission.yaml",
    ];
    let desk = Desk::new();
    let serve = without_effect.iter().fold(desk.serve(), |serve, flag| serve.arg(flag));
    let log = serve
        .arg("--profiling=false")
        .arg("--enable-admission=false")
        .standalone()
        .process
        .stderr();
    for name in without_effect.map(|flag| flag.split('=').next().unwrap()) {
        assert!(log.contains(&format!("{name} has no effect yet")), "{name}:\n{log}");
    }
    assert_eq!(log.matches("has no effect").count(), without_effect.len(), "{log}");
}

#[test]
fn a_flag_of_a_part_that_does_not_run_says_what_it_needs() {
    let idle = [
        ("--audit-log-maxsize=5", "--audit-log-path"),
        ("--audit-webhook-mode=blocking", "--audit-webhook-config-file"),
        ("--disable-admission-plugins=NamespaceLifecycle", "--enable-admission"),
        ("--leader-election-name=mine", "--enable-leader-election"),
        ("--projection-webhook-name=mine", "--enable-projection-webhook"),
        ("--requestheader-username-headers=x-who", "--requestheader-client-ca-file"),
        ("--authentication-skip-lookup=true", "a cluster"),
        ("--datasource-namespaces=shop", "DSNs from a cluster's Secrets"),
        ("--tls-cipher-suites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "--tls-min-version"),
    ];
    let unset =
        ["--audit-log-path=", "--audit-log-compress=false", "--tls-min-version=VersionTLS13"];
    let (desk, flags) = (Desk::new(), idle.iter().map(|(flag, _)| flag).chain(&unset));
    let log = flags.fold(desk.serve(), |serve, flag| serve.arg(flag)).standalone().process.stderr();
    for (flag, need) in idle {
        let name = flag.split('=').next().unwrap();
        assert!(log.contains(&format!("{name} has no effect without {need}")), "{name}:\n{log}");
    }
    assert_eq!(log.matches("has no effect").count(), idle.len(), "{log}");
}

#[test]
fn a_cipher_suite_that_is_not_known_is_named() {
    let suites = "BOGUS,TLS_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305";
    let (desk, flag) = (Desk::new(), format!("--tls-cipher-suites={suites}"));
    let log = desk.serve().arg(&flag).standalone().process.stderr();
    assert!(log.contains("BOGUS is not") && log.matches("passed over").count() == 1, "{log}");
}

#[test]
fn a_dsn_in_the_wrong_place_is_not_quoted() {
    for arguments in [
        &["postgres://u:hunter2@127.0.0.1:1/db"][..],
        &["init", "--writable", "postgres://u:hunter2@127.0.0.1:1/db"],
        &["serve", "u:hunter2@tcp(127.0.0.1:1)/db"],
        &["serve", "--dsn", "host=127.0.0.1", "password=hunter2"],
        &["ddl", "--dsn", "host=127.0.0.1", "password=hunter2", "."],
    ] {
        let output = Process::run(CRISP, arguments, &[]);
        let said = &output.stderr;
        assert!(!output.success() && said.contains("to --dsn, in quotes"), "{output:?}");
        assert!(!said.contains("hunter2"), "{said}");
    }
}

#[test]
fn what_cannot_work_stops_the_start_and_names_the_remedy() {
    let (desk, empty) = (Desk::new(), tempfile::tempdir().unwrap());
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let not_pem = desk.folder().join("tickets.yaml");
    for (serve, expected) in [
        (desk.serve().arg("--enable-admission"), "--enable-admission needs a cluster"),
        (
            (desk.serve().arg("--enable-admission-plugins=NamespaceLifecycle"))
                .arg("--disable-admission-plugins=NamespaceLifecycle"),
            "remove it from one",
        ),
        (Serve::new(desk.folder()), "pass --local-dsn-from-env"),
        (desk.serve().arg("--projection-dir="), "pass --projection-dir"),
        (desk.serve().arg("--projection-dir=no\nwhere"), r"no\nwhere: cannot be read"),
        (
            desk.serve().path("--projection-dir", &empty).arg("--watch-projections=false"),
            "holds a projection",
        ),
        (
            desk.serve().arg(&format!("--secure-port={}", taken.local_addr().unwrap().port())),
            "another --secure-port",
        ),
        (desk.serve().path("--tls-cert-file", &not_pem), "go together"),
        (
            desk.serve().path("--client-ca-file", &not_pem),
            "tickets.yaml: it holds no PEM certificate",
        ),
        (desk.serve().arg("--kubeconfig=nowhere"), "cannot use the kubeconfig nowhere"),
    ] {
        let said = serve.refused();
        assert!(said.contains(expected), "{expected:?} is not in {said:?}");
    }
}

#[test]
fn a_faulty_kubeconfig_is_not_quoted() {
    let (desk, folder) = (Desk::new(), tempfile::tempdir().unwrap());
    let kubeconfig = folder.path().join("kubeconfig");
    let hanging_up = TcpListener::bind("127.0.0.1:0").unwrap();
    let bare = format!("server: '{}'", hanging_up.local_addr().unwrap());
    thread::spawn(move || hanging_up.incoming().for_each(drop));
    let secure = format!("{bare}, insecure-skip-tls-verify: true");
    let proxied = format!("{secure}, proxy-url: 'ftp://a:hunter2@127.0.0.1'");
    let plugin =
        "{exec: {apiVersion: client.authentication.k8s.io/v1, command: echo, args: [hunter2]}}";
    for (cluster, user, expected) in [
        (secure.as_str(), "hunter2", "line 2"),
        (bare.as_str(), "{token: hunter2}", "its cluster's server must start with https://"),
        (secure.as_str(), "{token: hunter2}", "the API server cannot be reached"),
        (proxied.as_str(), "{token: hunter2}", "proxy-url"),
        (secure.as_str(), plugin, "the credential plugin gave no ExecCredential"),
    ] {
        let lines = [
            "kind: Config",
            &format!("users: [{{name: a, user: {user}}}]"),
            &format!("clusters: [{{name: a, cluster: {{{cluster}}}}}]"),
            "contexts: [{name: a, context: {cluster: a, user: a}}]",
            "current-context: a",
        ];
        fs::write(&kubeconfig, lines.join("\n")).unwrap();
        let said = desk.serve().path("--kubeconfig", &kubeconfig).refused();
        assert!(said.contains(expected) && !said.contains("hunter2"), "{expected}: {said}");
    }
}

#[test]
fn a_value_of_the_wrong_kind_is_a_usage_error() {
    for flag in
        ["--request-timeout=60", "--profiling=maybe", "--secure-port=70000", "--etcd-servers=x"]
    {
        let output = Process::run(CRISP, ["serve", flag], &[]);
        let name = flag.split('=').next().unwrap();
        assert!(output.status.code() == Some(2) && output.stderr.contains(name), "{output:?}");
    }
}
