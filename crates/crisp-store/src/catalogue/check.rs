//! Asks a projection's database whether its plan fits, and for a table, when to ask again.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Definition;
use crate::plan::Plan;
use crate::table::{Alarm, Facts, survey};
use crate::verify::{Verdict, verify};

/// With the loader's own interval, a changed table is noticed within a minute. The range spreads many tables out.
const SURVEY_SECONDS: std::ops::Range<u64> = 30..45;
/// Statements may fail for other reasons, and often.
const ALARM_REST: Duration = Duration::from_secs(1);

pub(super) enum Finding {
    Verdict(Verdict),
    /// The table calls for another plan.
    Changed(Arc<Facts>),
}

/// What a check knows beforehand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Known {
    Nothing,
    /// The plan was derived a moment ago.
    Table,
    /// The plan has been found to fit.
    Statements,
}

pub(super) async fn check(plan: &Plan, definition: &Definition, known: Known) -> Finding {
    // A paused projection's tables may be gone for a restore, and it must take effect all the same.
    if plan.spec.paused {
        return Finding::Verdict(Verdict::Fits);
    }
    let surveyed = match known {
        Known::Table => Ok(None),
        _ => survey(plan, &definition.projection).await,
    };
    let surveyed = match (surveyed, plan.journal()) {
        (Ok(None), Some(journal)) => journal.inspect(plan).await.map(|()| None),
        (surveyed, _) => surveyed,
    };
    Finding::Verdict(match surveyed {
        Ok(Some(facts)) => return Finding::Changed(facts),
        Ok(None) | Err(Verdict::Unreachable(_)) if known == Known::Statements => Verdict::Fits,
        Ok(None) => verify(plan).await,
        Err(verdict) => verdict,
    })
}

/// When a table that fits its plan is looked at again.
pub(super) struct Rounds {
    next: Instant,
    heeds_alarm_from: Instant,
}

impl Rounds {
    pub(super) fn new() -> Self {
        Self { next: next_round(), heeds_alarm_from: Instant::now() }
    }

    /// Says whether it is time, and if so takes the look for done.
    pub(super) fn take_turn(&mut self, alarm: &Alarm) -> bool {
        let now = Instant::now();
        let is_due = (now >= self.heeds_alarm_from && alarm.take()) || now >= self.next;
        if is_due {
            *self = Self { next: next_round(), heeds_alarm_from: now + ALARM_REST };
        }
        is_due
    }
}

fn next_round() -> Instant {
    Instant::now() + Duration::from_secs(rand::random_range(SURVEY_SECONDS))
}
