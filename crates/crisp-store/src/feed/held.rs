//! Writes whose events wait for a poll.
//!
//! With tombstones, a client may resume on any replica from the version of its last event. So no event may run ahead
//! of a change with a lower version, and only a poll can tell whether there is one.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::entry::Entry;
use super::row_version;
use crate::Key;

/// After this long an event goes ahead of a slow poll.
const LONGEST_HOLD: Duration = Duration::from_secs(1);

/// A committed write. `before` is itself news if plain SQL changed the row since the last poll.
pub(super) struct Committed {
    pub key: Key,
    pub before: Option<Arc<Entry>>,
    pub after: Option<Arc<Entry>>,
}

impl Committed {
    /// The highest that its events show.
    pub(super) fn version(&self) -> Option<&str> {
        self.after.as_ref().or(self.before.as_ref())?.own_version()
    }
}

pub(super) struct HeldWrite {
    pub write: Committed,
    /// The running poll began after it, and so holds no older state of its row.
    pub precedes_poll: bool,
    since: Instant,
}

/// In the order of their commits.
#[derive(Default)]
pub(super) struct HeldWrites(Vec<HeldWrite>);

impl HeldWrites {
    pub(super) fn hold(&mut self, write: Committed) {
        self.0.push(HeldWrite { write, precedes_poll: false, since: Instant::now() });
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &HeldWrite> {
        self.0.iter()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &Key> {
        self.0.iter().map(|held| &held.write.key)
    }

    /// When the oldest has waited long enough.
    pub(super) fn due(&self) -> Option<Instant> {
        self.0.first().map(|oldest| oldest.since + LONGEST_HOLD)
    }

    pub(super) fn begin_poll(&mut self) {
        self.0.iter_mut().for_each(|held| held.precedes_poll = true);
    }

    pub(super) fn release_all(&mut self) -> Vec<Committed> {
        self.0.drain(..).map(|held| held.write).collect()
    }

    /// Those that run ahead of nothing, now that a poll has read up to `mark`.
    pub(super) fn release_through(&mut self, mark: Option<&str>) -> Vec<HeldWrite> {
        let mut waiting = HashSet::new();
        let is_released = |held: &mut HeldWrite| {
            let waits = held.runs_ahead_of(mark) || waiting.contains(&held.write.key);
            waiting.extend(waits.then(|| held.write.key.clone()));
            !waits
        };
        self.0.extract_if(.., is_released).collect()
    }
}

impl HeldWrite {
    pub(super) fn runs_ahead_of(&self, mark: Option<&str>) -> bool {
        let is_newer = |version| mark.is_none_or(|mark| row_version::is_newer(version, mark));
        !self.precedes_poll && self.write.version().is_none_or(is_newer)
    }
}
