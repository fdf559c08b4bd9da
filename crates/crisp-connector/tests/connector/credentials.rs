//! Google credentials. Every address that a manager is given here is on loopback.

use std::fs;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use crisp_testbed::{Process, python_with_google_client, wait_until};
use serde_json::{Value, json};

use crate::support::Stage;

const NEW_KEY: &str = include_str!("credentials/new_key.py");

fn token_server() -> Option<(Process, String)> {
    let script = include_str!("credentials/token_server.py");
    let server = Process::spawn(python_with_google_client()?, ["-c", script], &[]);
    let url = server.wait_for_line(&["http://"]);
    Some((server, url))
}

fn topic(stage: &Stage) -> Value {
    let version = "pubsub.cnrm.cloud.google.com/v1beta1";
    let annotations = json!({"cnrm.cloud.google.com/reconcile-interval-in-seconds": "1"});
    let metadata = json!({"name": "orders", "annotations": annotations});
    stage.apply_one(json!({"apiVersion": version, "kind": "PubSubTopic", "metadata": metadata}))
}

fn last_token(stage: &Stage) -> Option<String> {
    Some(stage.mock.requests().pop()?.headers.remove("authorization")?.replace("Bearer ", ""))
}

fn last_payer(stage: &Stage) -> Option<String> {
    stage.mock.requests().pop()?.headers.remove("x-goog-user-project")
}

#[test]
fn a_key_signs_each_request_and_a_new_one_needs_no_restart() {
    let (Some(stage), Some(python)) = (Stage::new("key"), python_with_google_client()) else {
        return;
    };
    let private_key = Process::run(python, ["-c", NEW_KEY], &[]).stdout;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("key.json");
    let write = |email: &str| {
        let key = json!({"type": "service_account", "project_id": "p", "client_email": email,
            "private_key_id": "1", "private_key": private_key, "quota_project_id": "payer"});
        fs::write(folder.path().join("next"), key.to_string()).unwrap();
        fs::rename(folder.path().join("next"), &file).unwrap();
    };
    let claims = || -> Option<Value> {
        let payload = BASE64_URL_SAFE_NO_PAD.decode(last_token(&stage)?.split('.').nth(1)?);
        serde_json::from_slice(&payload.ok()?).ok()
    };
    write("first@example.com");
    let manager = stage.manager_with(&["--credentials-file", file.to_str().unwrap(), "-v=9"], &[]);
    stage.wait_for_reason(&topic(&stage), "UpToDate");
    let first = claims().unwrap();
    assert_eq!(first["iss"], "first@example.com");
    assert_eq!(first["scope"], "https://www.googleapis.com/auth/cloud-platform");
    assert_eq!(last_payer(&stage).unwrap(), "payer");

    write("second@example.com");
    wait_until("the new key", || claims().filter(|claims| claims["iss"] == "second@example.com"));
    let log = manager.output();
    assert!(!log.contains(&last_token(&stage).unwrap()) && !log.contains("PRIVATE KEY"), "{log}");
}

#[test]
fn federation_exchanges_a_token_and_recovers_from_a_refusal() {
    let (Some(stage), Some((_server, url))) = (Stage::new("federation"), token_server()) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let (file, subject) = (folder.path().join("key.json"), folder.path().join("token"));
    let configuration = json!({
        "type": "external_account",
        "audience": "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/a/providers/b",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "quota_project_id": "in-the-file",
        "token_url": format!("{url}/v1/token"),
        "service_account_impersonation_url": format!("{url}/v1/projects/-/serviceAccounts/a@example.com:generateAccessToken"),
        "credential_source": {"file": subject, "format": {"type": "json", "subject_token_field_name": "token"}},
    });
    fs::write(&file, configuration.to_string()).unwrap();
    fs::write(&subject, r#"{"misnamed": "hunter2"}"#).unwrap();
    let payer = [("GOOGLE_CLOUD_QUOTA_PROJECT", "payer")];
    let manager = stage.manager_with(&["--credentials-file", file.to_str().unwrap()], &payer);
    let topic = stage.wait_for_reason(&topic(&stage), "UpdateFailed");
    let shown = format!("{}{}", topic["status"], manager.wait_for_output("key.json"));
    assert!(shown.contains("`token`") && !shown.contains("hunter2"), "{shown}");

    fs::write(&subject, r#"{"token": "expired"}"#).unwrap();
    stage.wait_for(&topic, |live| live["status"].to_string().contains("invalid_grant"));
    assert_eq!(stage.mock.requests().len(), 0);

    fs::write(&subject, r#"{"token": "pod"}"#).unwrap();
    stage.wait_for_reason(&topic, "UpToDate");
    assert_eq!(last_token(&stage).unwrap(), "acting-exchanged-pod");
    assert_eq!(last_payer(&stage).unwrap(), "payer");
}

#[test]
fn a_metadata_server_is_asked_only_if_it_is_named_beside_an_endpoint() {
    let (Some(stage), Some((server, url))) = (Stage::new("metadata"), token_server()) else {
        return;
    };
    let discoverable = [
        ("GCE_METADATA_HOST", url.trim_start_matches("http://")),
        ("GOOGLE_APPLICATION_CREDENTIALS", "no-such-file.json"),
    ];
    let manager = stage.manager_with(&[], &discoverable);
    stage.wait_for_reason(&topic(&stage), "UpToDate");
    assert_eq!((last_token(&stage), server.stderr()), (None, String::new()));
    drop(manager);

    let payer = [("GOOGLE_CLOUD_QUOTA_PROJECT", "payer")];
    let _manager = stage.manager_with(&["--metadata-endpoint", &url], &payer);
    assert_eq!(wait_until("a token", || last_token(&stage)), "from-metadata");
    assert_eq!(last_payer(&stage).unwrap(), "payer");
}

#[test]
fn a_file_that_holds_no_credentials_stops_the_start_and_is_not_quoted() {
    let Some(stage) = Stage::new("bad-key") else { return };
    let file = tempfile::NamedTempFile::new().unwrap();
    for (content, cause) in [
        ("hunter2", "not JSON"),
        (r#"{"type": "hunter2"}"#, "its type must be"),
        (r#"{"type": "service_account", "private_key": "hunter2"}"#, "lacks the field"),
        (r#"{"type": "external_account", "credential_source": "hunter2"}"#, "not a valid"),
    ] {
        fs::write(&file, content).unwrap();
        let output =
            stage.manager_with(&["--credentials-file", file.path().to_str().unwrap()], &[]).wait();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        assert!(output.stderr.contains(cause) && !output.stderr.contains("hunter2"), "{output:?}");
    }
}
