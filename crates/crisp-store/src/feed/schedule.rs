//! When a feed polls next, and whether in full.

use std::time::Duration;

use tokio::time::Instant;

use super::poll::PollKind;

/// How soon a failed poll is repeated while events wait for it.
const RETRY_INTERVAL: Duration = Duration::from_millis(250);

/// The longest rest between polls while events wait for one.
const HURRIED_REST: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug)]
pub(super) struct Intervals {
    pub poll: Duration,
    pub follower_poll: Duration,
    pub resync: Option<Duration>,
}

/// Whether this replica holds the lease.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Leader,
    Follower,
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
    began: Instant,
    /// `None` before the first poll.
    ended: Option<Instant>,
    /// A poll that is wanted before the interval is up.
    early_poll: Option<Instant>,
    next_full_poll: Option<Instant>,
    /// The wait after the last full poll, if it failed.
    backoff: Option<Duration>,
    is_hurried: bool,
    is_behind: bool,
}

impl Schedule {
    pub(super) fn new(intervals: Intervals) -> Self {
        let began = Instant::now();
        Self {
            intervals,
            began,
            ended: None,
            early_poll: None,
            next_full_poll: None,
            backoff: None,
            is_hurried: false,
            is_behind: false,
        }
    }

    pub(super) fn due(&self, role: Role) -> Instant {
        let Some(ended) = self.ended else { return self.began };
        let Intervals { poll, follower_poll, .. } = self.intervals;
        let regular = ended + if role == Role::Leader { poll } else { follower_poll };
        // As long after a poll as it took, so that writes and notifications cannot keep the database polling.
        let rested =
            ended + (ended - self.began).min(if self.is_hurried { HURRIED_REST } else { poll });
        self.early_poll
            .into_iter()
            .chain(self.next_full_poll)
            .fold(regular, Instant::min)
            .max(rested)
    }

    pub(super) fn is_full_poll_due(&self) -> bool {
        self.next_full_poll.is_some_and(|due| due <= Instant::now())
    }

    pub(super) fn note(&mut self, missed: Missed) {
        self.early_poll = Some(Instant::now());
        if missed == Missed::Anything {
            self.next_full_poll = self.early_poll;
        }
    }

    /// For events that wait for a poll.
    pub(super) fn hurry(&mut self) {
        self.note(Missed::Changes);
        self.is_hurried = true;
    }

    /// After a failed resync an incremental poll comes first, or failing ones could take every turn.
    pub(super) fn fall_behind(&mut self) {
        self.note(Missed::Changes);
        self.is_behind = true;
    }

    pub(super) fn is_behind(&self) -> bool {
        self.is_behind
    }

    pub(super) fn has_full_poll_failed(&self) -> bool {
        self.backoff.is_some()
    }

    pub(super) fn retry_soon(&mut self) {
        self.early_poll.get_or_insert(Instant::now() + RETRY_INTERVAL);
    }

    pub(super) fn begin(&mut self, kind: PollKind) {
        (self.early_poll, self.began) = (None, Instant::now());
        (self.is_hurried, self.is_behind) = (false, false);
        self.next_full_poll.take_if(|_| kind == PollKind::Full);
    }

    pub(super) fn succeed(&mut self, kind: PollKind) {
        self.ended = Some(Instant::now());
        self.backoff.take_if(|_| kind == PollKind::Full);
    }

    pub(super) fn fail(&mut self, kind: PollKind) {
        self.ended = Some(Instant::now());
        if kind == PollKind::Full {
            let Intervals { poll, resync, .. } = self.intervals;
            let longest = resync.unwrap_or(Duration::from_mins(1));
            self.backoff = Some(self.backoff.map_or(poll, |wait| wait * 2).min(longest));
        }
    }

    /// For a feed whose regular polls are incremental.
    pub(super) fn plan_resync(&mut self) {
        let wait = self.backoff.or(self.intervals.resync);
        self.next_full_poll =
            self.next_full_poll.or(self.ended.zip(wait).map(|(ended, wait)| ended + wait));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn schedule() -> Schedule {
        let [poll, follower_poll, resync] = [5, 60, 30].map(Duration::from_secs);
        Schedule::new(Intervals { poll, follower_poll, resync: Some(resync) })
    }

    #[test]
    fn a_failing_resync_backs_off_up_to_its_interval() {
        let mut schedule = schedule();
        let (fail, succeed) = (Schedule::fail as fn(&mut _, _), Schedule::succeed);
        let waits = [fail, fail, fail, fail, succeed, fail].map(|end| {
            schedule.begin(PollKind::Full);
            end(&mut schedule, PollKind::Full);
            schedule.plan_resync();
            (schedule.next_full_poll.unwrap() - schedule.ended.unwrap()).as_secs()
        });
        assert_eq!(waits, [5, 10, 20, 30, 30, 5]);
    }

    #[test]
    fn a_follower_waits_longer_unless_it_knows_of_a_change() {
        let mut schedule = schedule();
        schedule.succeed(PollKind::Full);
        let wait =
            |schedule: &Schedule, role| (schedule.due(role) - schedule.ended.unwrap()).as_secs();
        assert_eq!([Role::Leader, Role::Follower].map(|role| wait(&schedule, role)), [5, 60]);
        schedule.note(Missed::Changes);
        assert!(wait(&schedule, Role::Follower) < 60);
    }
}
