//! Adds up what the store does for one request, which may take several reads and writes.

use std::cell::Cell;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crisp_api::{Reason, Status};
use crisp_projection::Verb;
use futures_util::future::join;

use super::{Observation, QueryResult};
use crate::plan::Plan;
use crate::{Error, Resource};

tokio::task_local! {
    static TALLY: Cell<Tally>;
}

#[derive(Clone, Copy)]
struct Tally {
    verb: Verb,
    started: Instant,
    rows: u64,
    waited: Duration,
    contended: bool,
    /// A [`Remainder`] will report it.
    is_handed_over: bool,
}

impl Tally {
    fn begin(verb: Verb) -> Self {
        let (rows, waited, contended, is_handed_over) = Default::default();
        Self { verb, started: Instant::now(), rows, waited, contended, is_handed_over }
    }

    fn report(self, plan: &Plan, result: QueryResult) {
        let Self { verb, started, rows, waited, contended, .. } = self;
        let result = match result {
            _ if std::thread::panicking() => QueryResult::Error,
            QueryResult::Conflict if contended => QueryResult::Contended,
            result => result,
        };
        plan.report(Observation::Request { verb, result, rows, started, waited });
    }
}

fn update(change: impl FnOnce(&mut Tally)) {
    let _ = TALLY.try_with(|cell| {
        let mut tally = cell.get();
        change(&mut tally);
        cell.set(tally);
    });
}

pub(super) fn verb() -> Option<Verb> {
    TALLY.try_with(|tally| tally.get().verb).ok()
}

pub(crate) fn count_read(rows: usize) {
    update(|tally| match tally.verb {
        Verb::Get => tally.rows = rows as u64,
        // A table's list may take many statements.
        Verb::List => tally.rows += rows as u64,
        _ => {}
    });
}

pub(super) fn wrote(rows: u64, contended: bool) {
    update(|tally| (tally.rows, tally.contended) = (tally.rows + rows, contended));
}

/// Counts its life as time spent waiting for the database.
pub(crate) struct Waiting(Instant);

impl Waiting {
    pub(crate) fn begin() -> Self {
        Self(Instant::now())
    }

    /// Runs both. Only the time by which `reads` outlast `work` counts as waiting.
    pub(crate) async fn beside<R, W>(
        reads: impl Future<Output = R>,
        work: impl Future<Output = W>,
    ) -> (R, W) {
        let before = TALLY.try_with(|tally| tally.get().waited).unwrap_or_default();
        let (read, (done, _waiting)) = join(reads, async { (work.await, Self::begin()) }).await;
        update(|tally| tally.waited = before);
        (read, done)
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        update(|tally| tally.waited += self.0.elapsed());
    }
}

impl Resource {
    /// Runs `request`, which serves `verb` on this resource, and reports it as one [`Observation::Request`].
    pub async fn observe<T>(
        &self,
        verb: Verb,
        request: Pin<&mut impl Future<Output = Result<T, Status>>>,
    ) -> Result<T, Status> {
        let observed = async {
            let mut guard = Ending { plan: &self.plan, result: QueryResult::Timeout };
            let answer = request.await;
            guard.finish(answer.as_ref().err());
            answer
        };
        TALLY.scope(Cell::new(Tally::begin(verb)), observed).await
    }

    /// Takes over the report of the current list, whose rows go on being read after its answer has begun.
    pub fn observe_remainder(&self) -> Remainder {
        let tally = TALLY.try_with(Cell::get).unwrap_or_else(|_| Tally::begin(Verb::List));
        update(|tally| tally.is_handed_over = true);
        Remainder { plan: Arc::clone(&self.plan), tally, result: QueryResult::Timeout }
    }
}

/// The rest of a streamed list. The whole list is reported when this drops.
pub struct Remainder {
    plan: Arc<Plan>,
    tally: Tally,
    result: QueryResult,
}

impl Remainder {
    /// Runs `read`, and counts its rows and its wait.
    pub async fn count<T>(&mut self, read: impl Future<Output = T>) -> T {
        let counted = async { (read.await, TALLY.with(Cell::get)) };
        let (outcome, tally) = TALLY.scope(Cell::new(self.tally), counted).await;
        self.tally = tally;
        outcome
    }

    pub fn finish(mut self, refusal: Option<&Status>) {
        self.result = refusal.map_or(QueryResult::Success, QueryResult::of_status);
    }
}

impl Drop for Remainder {
    fn drop(&mut self) {
        self.tally.report(&self.plan, self.result);
    }
}

struct Ending<'a> {
    plan: &'a Plan,
    result: QueryResult,
}

impl Ending<'_> {
    fn finish(&mut self, refusal: Option<&Status>) {
        self.result = refusal.map_or(QueryResult::Success, QueryResult::of_status);
    }
}

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        if let Ok(tally) = TALLY.try_with(Cell::get)
            && !tally.is_handed_over
        {
            tally.report(self.plan, self.result);
        }
    }
}

impl QueryResult {
    fn of_status(status: &Status) -> Self {
        match status.code {
            _ if status.reason == Some(Reason::SerializationFailure) => Self::Contended,
            404 => Self::NotFound,
            409 => Self::Conflict,
            429 => Self::Shed,
            400..500 => Self::Invalid,
            503 => Self::Unavailable,
            504 => Self::Timeout,
            _ => Self::Error,
        }
    }

    /// For work that no client asked for.
    pub(crate) fn of<T>(result: &Result<T, Error>) -> Self {
        match result {
            Ok(_) => Self::Success,
            Err(Error::Timeout(_)) => Self::Timeout,
            Err(Error::Unavailable(_) | Error::Paused | Error::Closed) => Self::Unavailable,
            Err(Error::Busy(_)) => Self::Shed,
            Err(Error::Contended(_)) => Self::Contended,
            Err(_) => Self::Error,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_read_beside_other_work_adds_no_wait_of_its_own() {
        const HOUR: Duration = Duration::from_secs(3600);
        let add_an_hour = async || update(|tally| tally.waited += HOUR);
        let waited = TALLY.scope(Cell::new(Tally::begin(Verb::List)), async {
            add_an_hour().await;
            Waiting::beside(add_an_hour(), async {}).await;
            TALLY.with(Cell::get).waited
        });
        assert!((HOUR..2 * HOUR).contains(&waited.await));
    }
}
