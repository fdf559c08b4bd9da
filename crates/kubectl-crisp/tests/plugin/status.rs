//! `status`, with the test writing what a server would.

use serde_json::{Value, json};

use crate::support::{PROJECTIONS, Stage, condition, json_of, stdout};

/// The shop, in which `totals` is healthy.
fn stage() -> Option<Stage<'static>> {
    let stage = Stage::shop()?;
    stage.register("books.example.com", true, true);
    let status = json!({
        "observedGeneration": 1,
        "servedPaths": ["/apis/books.example.com/v1/totals"],
        "conditions": [condition("Ready", "True", "Serving", "")],
    });
    stage.set_status("totals", &status);
    Some(stage)
}

fn findings(stage: &Stage, name: &str) -> Value {
    json_of(stage.crisp(&format!("status {name} -o json")))[0]["findings"].take()
}

#[test]
fn a_healthy_projection_shows_only_when_asked_for() {
    let Some(stage) = stage() else { return };
    let output = stage.crisp("status");
    assert_eq!(output.stderr, "1 of 4 projections healthy.\n");
    let printed = stdout(output);
    assert!(printed.starts_with("fleets (fleets.shop.example.com/v1)\n  ! no status"), "{printed}");
    assert!(printed.contains("! the APIService v1.shop.example.com is missing"), "{printed}");
    assert!(!printed.contains("totals"), "{printed}");

    let verbose = stdout(stage.crisp("status totals --verbose"));
    assert!(
        verbose.contains("\n    Ready is True (Serving)\n") && !verbose.contains('!'),
        "{verbose}"
    );
    let registration = json!({
        "groupVersion": "books.example.com/v1",
        "available": true,
        "reason": "Local",
        "message": "Local APIServices are always available",
        "error": "",
    });
    let expected = json!([{
        "name": "totals",
        "resources": ["totals.books.example.com/v1"],
        "generation": 1,
        "observedGeneration": 1,
        "conditions": [condition("Ready", "True", "Serving", "")],
        "servedPaths": ["/apis/books.example.com/v1/totals"],
        "registrations": [registration],
        "findings": [],
        "healthy": true,
    }]);
    assert_eq!(json_of(stage.crisp("status totals -o json")), expected);
}

#[test]
fn an_edit_that_no_server_has_taken_up_is_found() {
    let Some(stage) = stage() else { return };
    let version =
        |name, served| json!({"name": name, "served": served, "schemaFrom": {"name": "a.b.c"}});
    let versions = [version("v2", true), version("v3", false)];
    let edit = json!({"spec": {"paused": true, "resource": {"versions": versions}}});
    stage.patch(&format!("{PROJECTIONS}/totals"), &edit);
    let expected = json!([
        "spec.paused is set, so every request gets 503",
        "the status is of generation 1, and the spec is at 2",
        "version v2 is not served",
        "the APIService v2.books.example.com is missing, \
         so no request for the group version reaches crisp",
    ]);
    assert_eq!(findings(&stage, "totals"), expected);
}

#[test]
fn an_api_service_that_is_unavailable_or_unreadable_is_found() {
    let Some(stage) = stage() else { return };
    stage.register("shop.example.com", true, false);
    let found = findings(&stage, "fleets")[1].to_string();
    assert!(
        found.contains("v1.shop.example.com is unavailable (ServiceNotFound): service/absent"),
        "{found}"
    );

    let user =
        stage.user_who_may(&[(&["list"], "crisp.kubecrisp.io", &["customresourceprojections"])]);
    let report = json_of(stage.crisp_as(&user, "status totals -o json"))[0].take();
    assert_eq!(report["healthy"], false);
    assert!(
        report["registrations"][0]["error"].as_str().unwrap().contains("forbidden"),
        "{report}"
    );
}

#[test]
fn conditions_that_are_not_true_are_quoted_without_their_control_characters() {
    let Some(stage) = stage() else { return };
    let message = "no table \u{1b}[2J\u{9b}1m\rtotals\nHINT: make it";
    let conditions = [
        condition("Ready", "False", "CompilationFailed", message),
        condition("Registered", "Unknown", "Pending\u{7}", ""),
    ];
    stage.set_status("totals", &json!({"conditions": conditions}));
    let expected = r"totals (totals.books.example.com/v1)
  ! Ready is False (CompilationFailed): no table \u{1b}[2J\u{9b}1m\rtotals
      HINT: make it
  ! Registered is Unknown (Pending\u{7})
";
    assert_eq!(stdout(stage.crisp("status totals")), expected);

    let printed = stdout(stage.crisp("status totals -o json"));
    assert!(printed.chars().all(|c| c == '\n' || !c.is_control()), "{printed:?}");
    assert_eq!(
        serde_json::from_str::<Value>(&printed).unwrap()[0]["conditions"][0]["message"],
        message
    );
}
