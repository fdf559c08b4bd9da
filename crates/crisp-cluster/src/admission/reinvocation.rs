//! Which of one plugin's mutations run a second time.

use std::collections::HashSet;
use std::sync::Arc;

use crisp_server::Review;
use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(super) enum ReinvocationPolicy {
    IfNeeded,
    #[default]
    #[serde(other)]
    Never,
}

#[derive(Default)]
pub(super) struct Reinvocation {
    pub round: usize,
    /// Those that asked for it, and after which nothing has changed yet.
    waiting: Vec<String>,
    due: HashSet<String>,
    /// The object as the plugin last left it.
    left: Option<Arc<Value>>,
}

impl Reinvocation {
    pub(super) fn begin(&mut self, round: usize, review: &Review) {
        self.round = round;
        if self.left.as_ref().is_some_and(|left| *left != review.objects.own().object) {
            self.note_change();
        }
    }

    pub(super) fn end(&mut self, review: &Review) {
        self.left = Some(Arc::clone(&review.objects.own().object));
    }

    /// Makes all that have run and asked for it due again.
    pub(super) fn note_change(&mut self) {
        self.due.extend(self.waiting.drain(..));
    }

    pub(super) fn is_due(&self, id: &str) -> bool {
        self.round == 0 || self.due.contains(id)
    }

    pub(super) fn ran(&mut self, id: String, policy: ReinvocationPolicy, changed: bool) {
        if changed {
            self.note_change();
        }
        if policy == ReinvocationPolicy::IfNeeded {
            self.waiting.push(id);
        }
    }
}
