use serde_json::json;

use super::*;
use crate::fields::{items, text};

fn shown(verdict: Verdict) -> String {
    match verdict {
        Verdict::Ready => "ready".to_owned(),
        Verdict::Pending(awaited) => format!("waiting for {awaited}"),
        Verdict::Doubtful(message) | Verdict::Failed(message) => message,
    }
}

#[test]
fn objects_with_no_readiness_are_judged_by_convention() {
    let cases = crisp_api::document::read_value(include_bytes!("states.yaml")).unwrap().value;
    for mut object in items(&cases).to_vec() {
        object["metadata"]["generation"] = 2.into();
        let (kind, now) = (text(&object["kind"]), Instant::now());
        let (kind, group) = kind.split_once('.').unwrap_or((kind, ""));
        let mut vigil = Vigil::new(&GroupKind::new(group, kind), None, &object, now);
        let verdict = shown(vigil.judge(&object, now));
        assert!(verdict.starts_with(text(&object["is"])), "{object}: {verdict}");
    }
}

/// The first word of the verdict on each status, seen so many seconds after the write that gave the
/// first.
fn verdicts(statuses: &[(u64, &Value)]) -> Vec<String> {
    let readiness = json!({"condition": {"type": "Up", "status": "True"}, "failed": [
        {"path": "status.phase", "equals": "NoDisk"},
        {"condition": {"type": "Broken", "status": "True"}},
    ]});
    let readiness = Some(Arc::new(serde_json::from_value(readiness).unwrap()));
    let object = |status: &Value| json!({"metadata": {"generation": 2}, "status": status});
    let (kind, start) = (GroupKind::new("example.org", "Cache"), Instant::now());
    let mut vigil = Vigil::new(&kind, readiness, &object(statuses[0].1), start);
    let each = statuses.iter().map(|(seconds, status)| {
        let verdict = shown(vigil.judge(&object(status), start + Duration::from_secs(*seconds)));
        verdict.split([' ', ':']).next().unwrap().to_owned()
    });
    each.collect()
}

#[test]
fn a_failed_state_of_unknown_age_must_postdate_the_write_or_last_ten_seconds() {
    let (failed, busy) = (&json!({"phase": "NoDisk"}), &json!({"phase": "Busy"}));
    let up = &json!({"conditions": [{"type": "Up", "status": "True"}]});
    let broken = |time| {
        json!({
            "conditions": [{"type": "Broken", "status": "True", "lastTransitionTime": time}],
        })
    };
    assert_eq!(
        verdicts(&[(0, failed), (9, failed), (10, failed)]),
        ["waiting", "waiting", "failed"]
    );
    assert_eq!(verdicts(&[(0, failed), (9, up)]), ["waiting", "ready"]);
    assert_eq!(verdicts(&[(0, busy), (1, failed)]), ["waiting", "failed"]);
    assert_eq!(verdicts(&[(0, failed), (1, busy), (2, failed)]), ["waiting", "waiting", "failed"]);
    assert_eq!(
        verdicts(&[(0, &broken("a")), (1, &broken("a")), (2, &broken("b"))]),
        ["waiting", "waiting", "failed"]
    );
}

#[test]
fn a_status_that_names_its_generation_counts_only_for_that_one() {
    let failed = |generation| json!({"phase": "NoDisk", "observedGeneration": generation});
    let up = |generation| {
        json!({
            "conditions": [{"type": "Up", "status": "True", "observedGeneration": generation}],
        })
    };
    assert_eq!(
        verdicts(&[(0, &failed(1)), (60, &failed(1)), (61, &failed(2))]),
        ["waiting", "waiting", "failed"]
    );
    assert_eq!(verdicts(&[(0, &failed(2))]), ["failed"]);
    assert_eq!(verdicts(&[(0, &up(1)), (1, &up(2))]), ["waiting", "ready"]);
}

#[test]
fn a_path_is_as_old_as_the_newest_condition() {
    let readiness = json!({"path": "status.phase", "equals": "Up", "failed": [
        {"path": "status.phase", "equals": "NoDisk"},
    ]});
    let readiness = Arc::new(serde_json::from_value::<Readiness>(readiness).unwrap());
    let (kind, start) = (GroupKind::new("example.org", "Cache"), Instant::now());
    for (phase, generation, seconds, verdict) in [
        ("Up", 1, 0, "waiting"),
        ("Up", 2, 0, "ready"),
        ("NoDisk", 1, 60, "waiting"),
        ("NoDisk", 2, 0, "failed"),
    ] {
        let conditions = [generation, 1].map(|it| json!({"observedGeneration": it}));
        let status = json!({"phase": phase, "conditions": conditions});
        let object = json!({"metadata": {"generation": 2}, "status": status});
        let mut vigil = Vigil::new(&kind, Some(readiness.clone()), &object, start);
        let found = shown(vigil.judge(&object, start + Duration::from_secs(seconds)));
        assert!(found.starts_with(verdict), "{object}: {found}");
    }
}
