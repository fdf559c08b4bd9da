//! Judges one object from its write until it is ready. Status older than the spec never counts.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::conventions::{
    self, Failure, State, UNOBSERVED, is_stale, observed_generation, witness,
};
use crate::identity::GroupKind;
use crate::traits::Readiness;

/// How long a failed state of unknown age must last.
/// A controller that will clear it does so sooner.
pub(super) const GRACE: Duration = Duration::from_secs(10);

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    Ready,
    /// Ready, with this warning.
    Doubtful(String),
    /// What is awaited, after the words "waiting for".
    Pending(String),
    /// It follows the object's name.
    Failed(String),
}

impl Verdict {
    pub(super) fn map_text(self, change: impl FnOnce(&str) -> String) -> Self {
        match self {
            Self::Ready => Self::Ready,
            Self::Doubtful(text) => Self::Doubtful(change(&text)),
            Self::Pending(text) => Self::Pending(change(&text)),
            Self::Failed(text) => Self::Failed(change(&text)),
        }
    }
}

pub(super) struct Vigil {
    kind: GroupKind,
    readiness: Option<Arc<Readiness>>,
    written_at: Instant,
    /// The failed state that the write found, for as long as it holds.
    inherited: Option<Inherited>,
}

/// No clock but ours is trusted, so a condition's time is only compared with itself.
#[derive(PartialEq)]
struct Inherited {
    last_transition: Option<Value>,
}

impl Vigil {
    /// `written` is the answer to the write.
    pub(super) fn new(
        kind: &GroupKind,
        readiness: Option<Arc<Readiness>>,
        written: &Value,
        now: Instant,
    ) -> Self {
        let mut vigil = Self { kind: kind.clone(), readiness, written_at: now, inherited: None };
        if let State::Failed(failure) = vigil.state(written) {
            vigil.inherited = Some(Inherited::of(&failure));
        }
        vigil
    }

    pub(super) fn judge(&mut self, object: &Value, now: Instant) -> Verdict {
        let failure = match self.state(object) {
            State::Ready => return Verdict::Ready,
            State::Pending(awaited) => {
                self.inherited = None;
                return Verdict::Pending(awaited);
            }
            State::Failed(failure) => failure,
        };
        let mut parts =
            [&object["status"], failure.condition.unwrap_or(witness(object))].into_iter();
        let is_current = parts.any(|part| observed_generation(part).is_some());
        let is_new = self.inherited.as_ref() != Some(&Inherited::of(&failure));
        if failure.is_final || is_current || is_new || now >= self.written_at + GRACE {
            return Verdict::Failed(failure.message);
        }
        Verdict::Pending(format!("an earlier failure to clear ({})", failure.message))
    }

    fn state<'a>(&self, object: &'a Value) -> State<'a> {
        if let Some(failure) = conventions::deletion(object) {
            return State::Failed(failure);
        }
        if self.readiness.is_none() && !conventions::is_awaited(&self.kind) {
            return State::Ready;
        }
        let state = match &self.readiness {
            Some(readiness) => declared_state(readiness, object),
            None => conventions::state(&self.kind, object),
        };
        let is_old = |part| is_stale(object, part);
        match state {
            _ if is_old(&object["status"]) => State::Pending(UNOBSERVED.to_owned()),
            State::Failed(failure) if failure.condition.is_some_and(is_old) => {
                State::Pending(UNOBSERVED.to_owned())
            }
            state => state,
        }
    }
}

impl Inherited {
    fn of(failure: &Failure) -> Self {
        Self { last_transition: failure.condition.map(|it| it["lastTransitionTime"].clone()) }
    }
}

fn declared_state<'a>(readiness: &Readiness, object: &'a Value) -> State<'a> {
    let is_current =
        |condition: Option<&Value>| !is_stale(object, condition.unwrap_or(witness(object)));
    if let Some(failure) = readiness.failures(object).find(|it| is_current(it.condition)) {
        return State::Failed(Failure {
            message: failure.message,
            condition: failure.condition,
            is_final: false,
        });
    }
    if !readiness.is_met(object) {
        return State::Pending(readiness.to_string());
    }
    if is_current(readiness.condition(object)) {
        State::Ready
    } else {
        State::Pending(UNOBSERVED.to_owned())
    }
}

#[cfg(test)]
mod tests;
