//! Finding the cluster.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use crisp_testbed::{Balancer, Output, Process};
use serde_json::{Value, json};

use crate::support::{PLUGIN, Stage, assert_refused, offline, stdout, text};

/// The URL of a server that hangs up on every caller.
fn dead_end() -> String {
    static NO_BACKENDS: LazyLock<Balancer> = LazyLock::new(Balancer::start);
    format!("http://127.0.0.1:{}", NO_BACKENDS.port())
}

/// A kubeconfig whose one context leads to no API server.
pub(crate) fn unreachable(user: &Value) -> String {
    let server = dead_end();
    let config = json!({
        "clusters": [{"name": "nowhere", "cluster": {"server": server}}],
        "users": [{"name": "nobody", "user": user}],
        "contexts": [{"name": "nowhere", "context": {"cluster": "nowhere", "user": "nobody"}}],
        "current-context": "nowhere",
    });
    config.to_string()
}

fn with_kubeconfig(contents: &str) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, contents).unwrap();
    offline(&["status", "--kubeconfig", text(file.path())])
}

#[test]
fn the_flag_outranks_the_variable_which_outranks_the_home_folder() {
    let Some(stage) = Stage::shop() else { return };
    let (home, admin) = (tempfile::tempdir().unwrap(), stage.cluster.kubeconfig("admin"));
    let [dead, blank, missing] = ["dead", "blank", "missing"].map(|name| home.path().join(name));
    fs::write(&dead, unreachable(&json!({}))).unwrap();
    fs::write(&blank, "current-context: \"\"\nclusters: null\n").unwrap();
    fs::create_dir(home.path().join(".kube")).unwrap();
    fs::copy(&admin, home.path().join(".kube/config")).unwrap();
    let proxy = dead_end();
    let run = |files: &[&Path], flags: &[&str]| {
        let list = files.iter().map(|file| text(file)).collect::<Vec<_>>().join(":");
        let env = [("HOME", text(home.path())), ("KUBECONFIG", &list), ("HTTPS_PROXY", &proxy)];
        Process::run(PLUGIN, [&["schema", "totals"], flags].concat(), &env)
    };
    for found in [
        run(&[], &[]),
        run(&[&dead], &["--kubeconfig", text(&admin)]),
        run(&[&missing, &blank, &admin, &dead], &[]),
        run(&[&dead, &admin], &["--context=testbed"]),
    ] {
        assert!(stdout(found).starts_with("totals ("));
    }
    assert_refused(&run(&[&dead, &admin], &[]), 1, "cannot be reached");
    assert_refused(&run(&[&admin], &["--context=testbad"]), 2, r#"did you mean "testbed"?"#);
    assert_refused(
        &run(&[&admin], &["--kubeconfig", text(&missing)]),
        2,
        "cannot use the kubeconfig",
    );
}

#[test]
fn a_credential_plugin_supplies_the_token() {
    let Some(stage) = Stage::shop() else { return };
    let file = stage.cluster.kubeconfig("admin");
    let mut config: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    let mut log_in = |token: &str| {
        let version = "client.authentication.k8s.io/v1";
        let credential =
            json!({"apiVersion": version, "kind": "ExecCredential", "status": {"token": token}});
        let exec = json!({
            "apiVersion": version,
            "command": "echo",
            "args": [credential.to_string()],
            "env": null,
        });
        config["users"][0]["user"] = json!({"exec": exec});
        with_kubeconfig(&config.to_string())
    };
    assert!(stdout(log_in(&stage.cluster.token("admin"))).contains("totals"));
    assert_refused(&log_in("expired"), 1, "log in again");
}

#[test]
fn a_server_or_a_proxy_may_lack_its_scheme() {
    let Some(stage) = Stage::shop() else { return };
    let admin = fs::read_to_string(stage.cluster.kubeconfig("admin")).unwrap();
    assert!(stdout(with_kubeconfig(&admin.replace("https://", ""))).contains("totals"));
    let without_tls = unreachable(&json!({})).replace("http://", "");
    assert_refused(&with_kubeconfig(&without_tls), 2, "must start with https:// or http://");

    for (scheme, status, cause) in
        [("", 1, "cannot be reached"), ("ftp://", 2, "an http, https or socks5 URL")]
    {
        let mut config: Value = serde_json::from_str(&admin).unwrap();
        let proxy = dead_end().replace("http://", &format!("{scheme}ada:hunter2@"));
        config["clusters"][0]["cluster"]["proxy-url"] = proxy.into();
        let output = with_kubeconfig(&config.to_string());
        assert_refused(&output, status, cause);
        assert!(!output.stderr.contains("hunter2"), "{output:?}");
    }
}

#[test]
fn the_files_that_a_kubeconfig_names_are_found_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let (config, token) = (folder.path().join("config"), folder.path().join("token"));
    fs::write(&config, unreachable(&json!({"tokenFile": "token"}))).unwrap();
    assert_refused(&offline(&["status", "--kubeconfig", text(&config)]), 2, "cannot use");
    fs::write(token, "hunter2").unwrap();
    assert_refused(&offline(&["status", "--kubeconfig", text(&config)]), 1, "cannot be reached");
}

#[test]
fn no_cluster_is_guessed() {
    assert_refused(&offline(&["status"]), 2, "no cluster is chosen");
}

#[test]
fn an_error_quotes_no_credential() {
    let plugin = |script| unreachable(&json!({"exec": {"command": "sh", "args": ["-c", script]}}));
    for (contents, cause) in [
        ("users:\n- user: {token: hunter2\n".to_owned(), "is not what a kubeconfig holds"),
        (plugin("echo hunter2; exit 3"), "the credential plugin sh failed"),
        (plugin("echo '\"hunter2\"'"), "the credential plugin gave no ExecCredential"),
    ] {
        let output = with_kubeconfig(&contents);
        assert_refused(&output, 2, cause);
        assert!(!output.stderr.contains("hunter2"), "{output:?}");
    }
}
