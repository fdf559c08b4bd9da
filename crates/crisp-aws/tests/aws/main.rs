//! Our tokens beside botocore's, for each way of having an identity.
//!
//! An identity is part of a process's environment, so each case signs in a child process. The child
//! has an empty home, instance metadata switched off, and a loopback proxy that refuses all HTTPS.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here should fail the test")]

mod stand_in;

use std::collections::BTreeMap;
use std::ffi::OsStr;

use crisp_aws::RdsIam;
use crisp_sql::{CredentialProvider, Login};
use crisp_testbed::{Process, python_with_botocore};
use tempfile::NamedTempFile;

use self::stand_in::StandIn;

type Env<'a> = [(&'a str, &'a str)];

const HOST: &str = "shop.c1x2.eu-west-1.rds.amazonaws.com";
/// A region, a host, a port and a user.
const SHOP: [&str; 4] = ["eu-west-1", HOST, "5432", "app"];
const KEYS: &Env = &[("AWS_ACCESS_KEY_ID", "STATICKEY"), ("AWS_SECRET_ACCESS_KEY", "se/cr+et")];
const ROLE_KEYS: &Env = &[
    ("AWS_ACCESS_KEY_ID", "ROLEKEY"),
    ("AWS_SECRET_ACCESS_KEY", "role-secret"),
    ("AWS_SESSION_TOKEN", "role/session+token="),
];

fn run_offline(program: impl AsRef<OsStr>, args: &[&str], env: &Env) -> String {
    let proxy = StandIn::answering(403, "");
    let offline = [
        ("AWS_EC2_METADATA_DISABLED", "true"),
        // If the switch above were ignored, the request would come here and fail the test.
        ("AWS_EC2_METADATA_SERVICE_ENDPOINT", &proxy.url),
        ("HTTPS_PROXY", &proxy.url),
        ("NO_PROXY", "127.0.0.1"),
    ];
    let output = Process::run(program, args, &[&offline, env].concat());
    assert!(output.success(), "{}{}", output.stdout, output.stderr);
    assert_eq!(proxy.requests(), [""; 0]);
    output.stdout
}

/// The child's side: three connections' passwords, of which it prints one.
#[tokio::test]
#[ignore = "the other tests run it, in an environment of their own"]
#[expect(clippy::print_stdout, reason = "the parent reads the answer there")]
async fn child() {
    let Ok(host) = std::env::var("TEST_HOST") else { return };
    let option = |(key, value): (String, _)| Some((key.strip_prefix("option_")?.to_owned(), value));
    let source = RdsIam.source(&std::env::vars().filter_map(option).collect()).unwrap();
    let login = Login::new(host, 5432, "app");
    let fetch = async || source.password(&login).await.map(|token| token.expose().to_owned());
    let (first, second) = tokio::join!(fetch(), fetch());
    assert!(first == second && first == fetch().await);
    println!("\nanswer: {}", first.unwrap_or_else(|error| error.to_string()));
}

/// Our token for the user `app` at port 5432 of `host`, or why there is none.
fn ours(host: &str, env: &Env) -> String {
    let args = ["--exact", "child", "--ignored", "--nocapture"];
    let env = [env, &[("TEST_HOST", host)]].concat();
    let output = run_offline(std::env::current_exe().unwrap(), &args, &env);
    output.lines().find_map(|line| line.strip_prefix("answer: ")).unwrap().to_owned()
}

/// The order of a token's parameters means nothing.
fn parts(token: &str) -> (&str, BTreeMap<&str, &str>) {
    let (address, query) = token.trim().split_once('?').unwrap_or_else(|| panic!("{token}"));
    (address, query.split('&').map(|pair| pair.split_once('=').unwrap()).collect())
}

#[track_caller]
fn assert_botocore_agrees(token: &str, target: [&str; 4], keys: &Env) {
    let Some(python) = python_with_botocore() else { return };
    let script = ["-c", include_str!("botocore_token.py"), parts(token).1["X-Amz-Date"]];
    let theirs = run_offline(python, &[&script[..], &target].concat(), keys);
    assert_eq!(parts(token), parts(&theirs));
}

fn file_with(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

#[test]
fn static_keys_sign_for_the_dsn_and_the_host_outranks_the_configured_region() {
    let token = ours(HOST, &[KEYS, &[("AWS_REGION", "us-east-2")]].concat());
    assert_botocore_agrees(&token, SHOP, KEYS);
}

#[test]
fn options_outrank_the_dsn() {
    let (endpoint, user) = (format!("{HOST}:3306"), "ann o'neil+ü@example.com&x=~");
    let options =
        [("option_endpoint", &*endpoint), ("option_user", user), ("option_region", "us-west-2")];
    let token = ours("db.example.com", &[ROLE_KEYS, &options].concat());
    assert_botocore_agrees(&token, ["us-west-2", HOST, "3306", user], ROLE_KEYS);
}

#[test]
fn a_host_without_a_region_takes_the_configured_one() {
    let profile = file_with("[default]\nregion = us-east-2\n");
    let env = [KEYS, &[("AWS_CONFIG_FILE", profile.path().to_str().unwrap())]].concat();
    let token = ours("db.example.com", &env);
    assert_botocore_agrees(&token, ["us-east-2", "db.example.com", "5432", "app"], KEYS);
}

#[test]
fn a_missing_identity_or_region_names_the_remedy() {
    for (answer, remedy) in
        [(ours(HOST, &[]), "Pod Identity"), (ours("db.example.com", KEYS), "AWS_REGION")]
    {
        assert!(answer.contains(remedy), "{answer}");
    }
}

fn with_irsa(sts: &StandIn) -> String {
    let pod_token = file_with("the-pods-token");
    let env = [
        ("AWS_ROLE_ARN", "arn:aws:iam::111122223333:role/crisp"),
        ("AWS_WEB_IDENTITY_TOKEN_FILE", pod_token.path().to_str().unwrap()),
        ("AWS_ENDPOINT_URL_STS", &sts.url),
    ];
    ours(HOST, &env)
}

#[test]
fn irsa_trades_the_pods_token_once_for_many_connections() {
    let sts = StandIn::answering(200, include_str!("assumed_role.xml"));
    assert_botocore_agrees(&with_irsa(&sts), SHOP, ROLE_KEYS);
    let [request] = sts.requests().try_into().unwrap();
    assert!(request.contains("WebIdentityToken=the-pods-token"), "{request}");
}

#[test]
fn a_refused_role_gives_the_reason_and_not_the_pods_token() {
    let refusal = "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>";
    let answer = with_irsa(&StandIn::answering(403, refusal));
    assert!(answer.contains("AccessDenied") && !answer.contains("the-pods-token"), "{answer}");
}

#[test]
fn pod_identity_asks_the_agent_with_the_pods_token() {
    let keys = r#"{"AccessKeyId": "ROLEKEY", "SecretAccessKey": "role-secret",
                   "Token": "role/session+token=", "Expiration": "2999-01-01T00:00:00Z"}"#;
    let (agent, pod_token) = (StandIn::answering(200, keys), file_with("the-pods-token"));
    let env = [
        ("AWS_CONTAINER_CREDENTIALS_FULL_URI", &*format!("{}/v1/credentials", agent.url)),
        ("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", pod_token.path().to_str().unwrap()),
    ];
    assert_botocore_agrees(&ours(HOST, &env), SHOP, ROLE_KEYS);
    let [request] = agent.requests().try_into().unwrap();
    assert!(request.contains("authorization: the-pods-token"), "{request}");
}
