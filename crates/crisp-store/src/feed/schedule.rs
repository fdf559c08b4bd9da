//! When a feed polls next, and whether in full.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

#[derive(Clone, Copy, Debug)]
pub(super) struct Intervals {
    pub poll: Duration,
    /// The poll query binds `:since`.
    pub is_incremental: bool,
    pub resync: Option<Duration>,
}

/// What a feed is known to have missed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Missed {
    /// What the next poll of any kind finds.
    Changes,
    /// Perhaps what only a full poll finds.
    Anything,
}

#[derive(Debug)]
pub(super) struct Schedule {
    intervals: Intervals,
    /// The highest version that polls have read. Writes never move it.
    pub mark: Option<Arc<str>>,
    /// `None` while a poll runs, unless something was missed meanwhile.
    next_poll: Option<Instant>,
    next_full_poll: Option<Instant>,
    /// The wait after the last full poll, if it failed.
    backoff: Option<Duration>,
    began: Instant,
    /// As long after a poll as it took, so that writes and notifications cannot keep the database polling.
    rested: Instant,
}

impl Schedule {
    pub(super) fn new(intervals: Intervals) -> Self {
        let now = Instant::now();
        Self {
            intervals,
            mark: None,
            next_poll: None,
            next_full_poll: None,
            backoff: None,
            began: now,
            rested: now,
        }
    }

    /// The `:since` of an incremental poll, if one is possible.
    pub(super) fn since(&self) -> Option<Arc<str>> {
        self.mark.clone().filter(|_| self.intervals.is_incremental)
    }

    pub(super) fn due(&self) -> Option<Instant> {
        self.next_poll.into_iter().chain(self.next_full_poll).min().map(|due| due.max(self.rested))
    }

    pub(super) fn is_full_poll_due(&self) -> bool {
        self.next_full_poll.is_some_and(|due| due <= Instant::now())
    }

    pub(super) fn note(&mut self, missed: Missed) {
        let now = Some(Instant::now());
        self.next_poll = now;
        if missed == Missed::Anything {
            self.next_full_poll = now;
        }
    }

    pub(super) fn begin(&mut self, is_full: bool) {
        (self.next_poll, self.began) = (None, Instant::now());
        self.next_full_poll = self.next_full_poll.filter(|_| !is_full);
    }

    pub(super) fn end(&mut self, was_full: bool, succeeded: bool) {
        let (now, Intervals { poll, resync, .. }) = (Instant::now(), self.intervals);
        self.next_poll.get_or_insert(now + poll);
        self.rested = now + (now - self.began).min(poll);
        if was_full && self.since().is_some() {
            let longest = resync.unwrap_or(Duration::from_mins(1));
            self.backoff =
                (!succeeded).then(|| self.backoff.map_or(poll, |wait| wait * 2).min(longest));
            self.next_full_poll =
                self.next_full_poll.or(self.backoff.or(resync).map(|wait| now + wait));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_resync_backs_off_up_to_its_interval() {
        let seconds = Duration::from_secs;
        let mut schedule = Schedule::new(Intervals {
            poll: seconds(5),
            is_incremental: true,
            resync: Some(seconds(30)),
        });
        schedule.mark = Some("1".into());
        let waits = [false, false, false, false, true, false].map(|succeeded| {
            schedule.begin(true);
            schedule.end(true, succeeded);
            (schedule.next_full_poll.unwrap() - schedule.next_poll.unwrap()).as_secs() + 5
        });
        assert_eq!(waits, [5, 10, 20, 30, 30, 5]);
    }
}
