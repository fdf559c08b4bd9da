//! Judges a projection. It is ready when discovery serves its kind, but the kind may be served by
//! its last good configuration or by a CRD, so its status has a say too.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::conventions::{self, UNOBSERVED, find, is_stale, quote};
use super::vigil::{GRACE, Verdict};

/// How long a kind that is served waits for the projection's first status.
const FIRST_STATUS: Duration = Duration::from_secs(2);
/// No table, Secret or CRD that comes later ends these.
const LASTING: [&str; 2] = ["GroupNotAllowed", "NameReservedByFile"];

pub(super) struct ProjectionVigil {
    /// The write, or the last look that found the kind unserved. The status may trail either.
    since: Instant,
    /// It was refused then. A Secret or a table clears that with no new generation.
    was_refused: bool,
    is_strict: bool,
}

impl ProjectionVigil {
    /// `written` is the answer to the write.
    pub(super) fn new(written: &Value, is_strict: bool, now: Instant) -> Self {
        let was_refused = !is_stale(written, &written["status"]) && refusal(written).is_some();
        Self { since: now, was_refused, is_strict }
    }

    /// `unserved` is what discovery lacks, after the words "waiting for".
    pub(super) fn judge(
        &mut self,
        object: &Value,
        unserved: Option<String>,
        now: Instant,
    ) -> Verdict {
        if let Some(failure) = conventions::deletion(object) {
            return Verdict::Failed(failure.message);
        }
        if is_stale(object, &object["status"]) {
            return Verdict::Pending(UNOBSERVED.to_owned());
        }
        let refusal = refusal(object);
        let why = refusal.map(quote).unwrap_or_default();
        let is_certain = !self.was_refused || now >= self.since + GRACE;
        let is_lasting = refusal.is_some_and(|it| LASTING.iter().any(|name| it["reason"] == *name));
        match (unserved, refusal) {
            (Some(_), _) if is_lasting && is_certain => {
                Verdict::Failed(format!("failed: condition Ready is False{why}."))
            }
            (Some(awaited), _) => {
                if !is_lasting {
                    (self.since, self.was_refused) = (now, refusal.is_some());
                }
                Verdict::Pending(awaited + &why)
            }
            // Discovery has just shown that it is routed.
            (None, Some(_)) if is_unrouted(object) => Verdict::Ready,
            (None, Some(_)) if !is_certain => {
                Verdict::Pending(format!("an earlier refusal to clear{why}"))
            }
            (None, Some(_)) if self.is_strict => {
                Verdict::Failed(format!("failed: its kind is served, but not as declared{why}."))
            }
            (None, Some(_)) => Verdict::Doubtful(format!(
                "its kind is served, but not as declared{why}; with --strict, this fails"
            )),
            (None, None) if find(object, "Ready").is_some() => Verdict::Ready,
            (None, None) if now < self.since + FIRST_STATUS => {
                Verdict::Pending(UNOBSERVED.to_owned())
            }
            (None, None) => Verdict::Doubtful(
                "it has no status, so something other than crisp may serve its kind".to_owned(),
            ),
        }
    }
}

fn refusal(object: &Value) -> Option<&Value> {
    find(object, "Ready").filter(|ready| ready["status"] != "True")
}

fn is_unrouted(object: &Value) -> bool {
    let has = |name, reason: &str| find(object, name).is_some_and(|it| it["reason"] == reason);
    has("Ready", "NotRegistered") && has("Registered", "NotRouted")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reporting(generation: u8, reason: &str) -> Value {
        let status = if reason == "Serving" { "True" } else { "False" };
        let conditions = json!([{"type": "Ready", "status": status, "reason": reason}]);
        let status = json!({"observedGeneration": generation, "conditions": conditions});
        json!({"metadata": {"generation": 2}, "status": status})
    }

    #[test]
    fn a_served_kind_is_ready_and_a_refusal_is_never_passed_over_in_silence() {
        let (new, old, serving) = (&json!({}), &reporting(1, "Serving"), &reporting(2, "Serving"));
        let previous = &reporting(2, "ServingPreviousConfiguration");
        let leaving = &json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}});
        let start = Instant::now();
        for (written, seen, is_served, seconds, verdict) in [
            (new, serving, true, 0, "Ready"),
            (new, serving, false, 0, "Pending"),
            (old, old, true, 60, "Pending"),
            (old, previous, true, 0, "Doubtful"),
            (previous, previous, true, 9, "Pending"),
            (previous, previous, true, 10, "Doubtful"),
            (previous, serving, true, 1, "Ready"),
            (new, new, true, 1, "Pending"),
            (new, new, true, 2, "Doubtful"),
            (new, &reporting(2, "CompilationFailed"), false, 60, "Pending"),
            (new, &reporting(2, "GroupNotAllowed"), false, 0, "Failed"),
            (leaving, leaving, true, 0, "Failed"),
        ] {
            let now = start + Duration::from_secs(seconds);
            let unserved = (!is_served).then(String::new);
            let found = ProjectionVigil::new(written, false, start).judge(seen, unserved, now);
            assert!(format!("{found:?}").starts_with(verdict), "{seen} at {seconds}: {found:?}");
        }
    }

    #[test]
    fn a_refusal_that_discovery_has_overtaken_gets_time_to_clear() {
        let (refused, start) = (&reporting(2, "CompilationFailed"), Instant::now());
        let mut vigil = ProjectionVigil::new(&json!({}), true, start);
        let looks = [(60, Some(String::new())), (69, None), (70, None)];
        let verdicts = looks.map(|(seconds, unserved)| {
            vigil.judge(refused, unserved, start + Duration::from_secs(seconds))
        });
        assert!(matches!(verdicts, [Verdict::Pending(_), Verdict::Pending(_), Verdict::Failed(_)]));
    }
}
